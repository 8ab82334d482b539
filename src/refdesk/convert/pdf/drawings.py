"""Ask pdfium where a page has drawn something other than text: paths, images and embedded figures."""

from collections.abc import Iterable, Iterator
from ctypes import byref, c_float
from typing import Any

import pypdfium2.raw as pdfium

from .calls import unchecked
from .model import Box

_MOST_OBJECTS = 4000  # of a page or a form; of more, an even sample shows the outline of a chart as well
_WRAPPER_SHARE = 0.6  # of the page's area; a larger form may hold the page itself, or a cropped slide
_BACKGROUND_SHARE = 0.95  # of a form's area; a stroke may stick out
_DEEPEST_FORM = 2  # wrappers in wrappers
_CLIP_POINTS = 5  # of a rectangle

_get_object = unchecked(pdfium.FPDFPage_GetObject, pdfium.FPDF_PAGEOBJECT)
_get_type = unchecked(pdfium.FPDFPageObj_GetType)
_get_bounds = unchecked(pdfium.FPDFPageObj_GetBounds)


def read_drawings(page: Any, bounds: tuple[float, float, float, float]) -> list[Box]:
    """The box of each. An embedded figure is one box. `bounds` are the page's left, bottom, right and top."""
    left, bottom, right, top = bounds
    largest = _WRAPPER_SHARE * (right - left) * (top - bottom)
    count = pdfium.FPDFPage_CountObjects(page)
    objects = (_get_object(page, index) for index in _sample(count))
    return [Box(box.left, top - box.bottom, box.right, top - box.top) for box in _boxes(objects, largest, 0)]


def _sample(count: int) -> range:
    return range(0, count, 1 + max(count, 0) // _MOST_OBJECTS)


def _boxes(objects: Iterator[Any], largest: float, depth: int) -> Iterator[Box]:
    """In pdfium's coordinates, so that a box's `top` is its lower edge on the page."""
    for drawn in objects:
        kind = _get_type(drawn)
        box = None if kind == pdfium.FPDF_PAGEOBJ_TEXT else _bounds(drawn)
        if box is None:
            continue
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            yield box
            continue
        parts = [box]
        if kind == pdfium.FPDF_PAGEOBJ_FORM and box.width * box.height > largest and depth < _DEEPEST_FORM:
            count = pdfium.FPDFFormObj_CountObjects(drawn)
            inner = (pdfium.FPDFFormObj_GetObject(drawn, index) for index in _sample(count))
            parts = _placed(drawn, _boxes(inner, largest, depth + 1))
        elif kind == pdfium.FPDF_PAGEOBJ_FORM:
            parts = _cropped(drawn, box)
        clip = _clip(drawn) or box
        yield from (part.within(clip) for part in parts if part.meets(clip))


def _cropped(form: Any, box: Box) -> list[Box]:
    """A cropped slide still counts its whole background. That is drawn first, and clipped to what is left."""
    first = pdfium.FPDFFormObj_GetObject(form, 0)
    bounds, clip = _bounds(first), _clip(first)
    if bounds is None or clip is None:
        return [box]
    background, visible = _placed(form, [bounds, clip])
    is_background = background.width * background.height > _BACKGROUND_SHARE * box.width * box.height
    return [box.within(visible) if is_background and box.meets(visible) else box]


def _bounds(drawn: Any) -> Box | None:
    left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
    if not _get_bounds(drawn, byref(left), byref(bottom), byref(right), byref(top)):
        return None
    return Box(left.value, bottom.value, right.value, top.value)


def _placed(form: Any, boxes: Iterable[Box]) -> list[Box]:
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
    x, y = c_float(), c_float()
    points = []
    for index in range(count):
        pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFClipPath_GetPathSegment(clip, last, index), x, y)
        points.append((x.value, y.value))
    return _around(points)


def _around(points: list[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))
