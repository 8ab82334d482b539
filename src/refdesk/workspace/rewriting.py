"""Changing a file so that it keeps its owner, group, mode and links, and a kill loses none of its content.

A new file is renamed over the old one where it can be made its equal. Otherwise the old one is changed in
place, and holds a spare copy of its content at its end for as long as that takes. Callers hold the lock.
"""

import errno
import os
import re
import sys
import zlib
from contextlib import suppress
from pathlib import Path

SCRATCH_NAMES = ".refdesk-*.tmp"

_NO_EQUAL_POSSIBLE = (errno.EPERM, errno.EACCES, errno.EINVAL, errno.EBUSY, errno.ENOTSUP)
"""Another user's file, a closed folder, an owner unknown in this container, or a file that is a mount."""
_SPARE_NOTICE = b"\n% refdesk was stopped while rewriting this file. A spare copy follows. Format 1: "
_SPARE_LINE = re.compile(re.escape(_SPARE_NOTICE) + rb"old (\d{1,12}) (\w{8}), new (\d{1,12}) (\w{8})\n")


def replace(path: Path, data: bytes) -> None:
    if not path.exists():
        _rename_over(path, data, None)
        return
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    status = path.stat()
    if status.st_nlink == 1:
        try:
            _rename_over(path, data, status)
            return
        except OSError as problem:
            if problem.errno not in _NO_EQUAL_POSSIBLE:
                raise
    _change_in_place(path, data)


def recover(path: Path) -> None:
    """Clears away what a killed writer left."""
    with suppress(OSError):
        _scratch_for(path).unlink()
    if not path.is_file():
        return
    data = path.read_bytes()
    content = without_spare(data)
    if len(content) < len(data):
        os.truncate(path, len(content))


def without_spare(data: bytes) -> bytes:
    """The old or the new content of a file that is, or was, being changed in place."""
    line = _SPARE_LINE.search(data)
    if not line:
        return data
    upper, spare = data[: line.start()], data[line.end() :]
    old, new = upper[: int(line[1])], upper[: int(line[3])]
    if _checksum(old) == line[2] and old.startswith(spare) and not upper[len(old) :].strip():
        return old
    if _checksum(new) == line[4] and _checksum(spare) == line[2] and upper[len(new) :].strip() in spare:
        return new
    # Half written, or edited since: only the user can tell which part to keep.
    raise OSError(
        errno.EIO,
        'a rewrite was cut short. Its earlier content is below the line "% refdesk was stopped"; '
        "delete that line and the part that you do not want",
    )


def _checksum(data: bytes) -> bytes:
    return b"%08x" % zlib.crc32(data)


def _scratch_for(path: Path) -> Path:
    """Always the same for one file, so that the next writer finds it."""
    return path.with_name(SCRATCH_NAMES.replace("*", _checksum(os.fsencode(path.name)).decode()))


def _rename_over(path: Path, data: bytes, status: os.stat_result | None) -> None:
    import shutil

    scratch = _scratch_for(path)
    scratch.unlink(missing_ok=True)
    mode = 0o600 if status else 0o666  # private until it has the old file's rights
    try:
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if status:
                if sys.platform != "win32":
                    os.fchown(file.fileno(), status.st_uid, status.st_gid)
                shutil.copystat(path, scratch)  # also access lists; writing then renews the time
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    except BaseException:
        with suppress(OSError):
            scratch.unlink()
        raise


def _change_in_place(path: Path, new: bytes) -> None:
    old = path.read_bytes()
    if new.startswith(old):
        _append(path, len(old), new[len(old) :])
        return
    room = b" " * max(len(new) - len(old), 0)
    sizes = b"old %d %s, new %d %s\n" % (len(old), _checksum(old), len(new), _checksum(new))
    _append(path, len(old), b"".join((room, _SPARE_NOTICE, sizes, old)))
    with path.open("r+b") as file:
        file.write(new)
        file.flush()
        os.fsync(file.fileno())
        file.truncate(len(new))


def _append(path: Path, size: int, addition: bytes) -> None:
    """On a full disk the file is left at its old size."""
    try:
        with path.open("r+b") as file:
            file.seek(size)
            file.write(addition)
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        os.truncate(path, size)
        raise
