"""Cheap calls of pdfium, for what is asked once for each character or drawing."""

import ctypes
from typing import Any


def unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    """The same function, which neither checks its arguments nor lets other threads run.

    Each of those takes longer than the call. An argument has to be an `int` or a value of ctypes.
    """
    return ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
