"""Ask pdfium where a page has drawn something other than text: paths, images and embedded figures."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium

from .model import Box

_MOST_OBJECTS = 4000  # of a page or a form; of more, an even sample shows the outline of a chart as well
_WRAPPER_SHARE = 0.6  # of the page's area; a larger form may hold the page itself, or a cropped slide
_DEEPEST_FORM = 2  # wrappers in wrappers
_CLIP_POINTS = 5  # of a rectangle


def read_drawings(page: Any, bounds: tuple[float, float, float, float]) -> list[Box]:
    """The box of each. An embedded figure is one box. `bounds` are the page's left, bottom, right and top."""
    left, bottom, right, top = bounds
    largest = _WRAPPER_SHARE * (right - left) * (top - bottom)
    count = pdfium.FPDFPage_CountObjects(page)
    objects = (pdfium.FPDFPage_GetObject(page, index) for index in _sample(count))
    return [Box(box.left, top - box.bottom, box.right, top - box.top) for box in _boxes(objects, largest, 0)]


def _sample(count: int) -> range:
    return range(0, count, 1 + max(count, 0) // _MOST_OBJECTS)


def _boxes(objects: Iterator[Any], largest: float, depth: int) -> Iterator[Box]:
    """In pdfium's coordinates, so that a box's `top` is its lower edge on the page."""
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    for drawn in objects:
        kind = pdfium.FPDFPageObj_GetType(drawn)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT or not pdfium.FPDFPageObj_GetBounds(
            drawn, left, bottom, right, top
        ):
            continue
        box = Box(left.value, bottom.value, right.value, top.value)
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            yield box
            continue
        parts = [box]
        if kind == pdfium.FPDF_PAGEOBJ_FORM and box.width * box.height > largest and depth < _DEEPEST_FORM:
            count = pdfium.FPDFFormObj_CountObjects(drawn)
            inner = (pdfium.FPDFFormObj_GetObject(drawn, index) for index in _sample(count))
            parts = _placed(drawn, _boxes(inner, largest, depth + 1))
        clip = _clip(drawn) or box
        yield from (part.within(clip) for part in parts if part.meets(clip))


def _placed(form: Any, boxes: Iterator[Box]) -> list[Box]:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(form, matrix)
    a, b, c, d, e, f = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f
    placed = []
    for box in boxes:
        corners = (box.left, box.top), (box.right, box.bottom)
        placed.append(_around([(a * x + c * y + e, b * x + d * y + f) for x, y in corners]))
    return placed


def _clip(drawn: Any) -> Box | None:
    """The rectangle to which an image or a form is trimmed, if there is one."""
    clip = pdfium.FPDFPageObj_GetClipPath(drawn)
    last = pdfium.FPDFClipPath_CountPaths(clip) - 1
    count = pdfium.FPDFClipPath_CountPathSegments(clip, last)
    if not 0 < count <= _CLIP_POINTS:
        return None
    x, y = ctypes.c_float(), ctypes.c_float()
    points = []
    for index in range(count):
        pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFClipPath_GetPathSegment(clip, last, index), x, y)
        points.append((x.value, y.value))
    return _around(points)


def _around(points: list[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))
