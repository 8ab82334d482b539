"""From an image file, or a part of a PDF's page, to a picture that any viewer or model can show."""

import io
import re
from typing import TYPE_CHECKING

from PIL import Image

from ..errors import ExtractionError
from .conversion import format_of
from .pictures import Picture

if TYPE_CHECKING:
    import pypdfium2 as pdfium

_READ = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
"""Pillow would hand other formats, such as EPS, to programs that run them."""
_SHOWN_EVERYWHERE = ("PNG", "JPEG", "GIF", "WEBP")
_LONGEST_SIDE = 1568  # pixels; models scale a larger picture down
_MOST_PIXELS_A_POINT = 4  # 288 dpi, at which the smallest print is sharp
_JPEG_QUALITY = 85
_SHRINKING = 0.75
_OPAQUE = 255
_SIXTEEN_BITS_TO_EIGHT = 1 / 257
_PLACE = re.compile(r"#page=(\d{1,9})(?:&box=(-?\d{1,9}),(-?\d{1,9}),(-?\d{1,9}),(-?\d{1,9}))?$")
_PROGRAMS = {
    rb"\s*%!|\xc5\xd0\xd3\xc6": "It is PostScript, which refdesk does not run.",
    rb"(?s).*<svg": "It is SVG, which can hold scripts.",
}
_HEAD = 1024


def picture_of(data: bytes, address: str, *, max_pixels: int, max_bytes: int | None) -> Picture:
    """By content. Of a PDF, `address` names the page and the region. Raises `ExtractionError`.

    With `max_bytes`, the picture is also bounded in pixels. Without, a plain image stays as it is.
    """
    if format_of(data) == "pdf":
        return _encoded(_rendered(data, address, max_pixels), max_bytes)
    for signature, why_not in _PROGRAMS.items():
        if re.match(signature, data[:_HEAD]) and b"\0" not in data[:4]:
            raise ExtractionError(why_not)
    try:
        with Image.open(io.BytesIO(data), formats=_READ) as image:
            _check_size(image.size, max_pixels)
            image.load()
            if not max_bytes and image.format in _SHOWN_EVERYWHERE and not _is_transparent(image):
                return Picture(data, f"image/{image.format.lower()}", *image.size)
            return _encoded(_on_white(image), max_bytes)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_many_pixels(max_pixels) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise ExtractionError("It is damaged, or no PNG, JPEG, GIF, WebP, BMP, TIFF or PDF.") from None


def _check_size(size: tuple[int, int], max_pixels: int) -> None:
    if size[0] * size[1] > max_pixels:
        raise _too_many_pixels(max_pixels)


def _too_many_pixels(max_pixels: int) -> ExtractionError:
    return ExtractionError(f"It has more than {max_pixels:,} pixels (setting image_max_pixels).")


def _is_transparent(image: Image.Image) -> bool:
    if not image.has_transparency_data:
        return False
    return image.convert("RGBA").getchannel("A").getextrema() != (_OPAQUE, _OPAQUE)


def _on_white(image: Image.Image) -> Image.Image:
    """Viewers put transparency on black, where black print is lost."""
    if image.mode.startswith("I;16"):  # Pillow would clip it to white
        image = image.point(lambda level: level * _SIXTEEN_BITS_TO_EIGHT).convert("L")
    if not image.has_transparency_data:
        return image.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")


def _encoded(image: Image.Image, max_bytes: int | None) -> Picture:
    """As PNG if that fits, since it keeps print sharp. Else as JPEG, as large as fits."""
    if max_bytes:
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    picture = _saved_as(image, "png")
    side = max(image.size)
    while max_bytes and len(picture.data) > max_bytes and side:
        image.thumbnail((side, side))
        picture = _saved_as(image, "jpeg", quality=_JPEG_QUALITY)
        side = int(side * _SHRINKING)
    return picture


def _saved_as(image: Image.Image, format: str, **options: int) -> Picture:
    file = io.BytesIO()
    image.info.clear()  # a profile for CMYK or grey does not fit the new colours
    image.save(file, format, **options)
    return Picture(file.getvalue(), f"image/{format}", *image.size)


def _rendered(data: bytes, address: str, max_pixels: int) -> Image.Image:
    import pypdfium2 as pdfium

    from .pdf.reader import PDFIUM_LOCK

    place = _PLACE.search(address)
    if "#page=" in address and not place:
        raise ExtractionError("It is not clear which page of the file is meant.")
    number = int(place[1]) if place else 1
    with PDFIUM_LOCK:
        try:
            with pdfium.PdfDocument(data) as pdf:
                if not 1 <= number <= len(pdf):
                    raise ExtractionError(f"There is no page {number}: the PDF's last is {len(pdf)}.")
                page = pdf[number - 1]
                if place and place[2]:
                    page.set_cropbox(*map(float, place.groups()[1:]))
                return _drawn(page, max_pixels)
        except (pdfium.PdfiumError, ValueError):
            raise ExtractionError("It is a PDF that is damaged or encrypted.") from None


def _drawn(page: "pdfium.PdfPage", max_pixels: int) -> Image.Image:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    for embedded in page.get_objects([FPDF_PAGEOBJ_IMAGE]):
        _check_size(embedded.get_px_size(), max_pixels)
    longest = max(*page.get_size(), 1)
    # One pixel less, as the size is rounded up.
    bitmap = page.render(scale=min((_LONGEST_SIDE - 1) / longest, _MOST_PIXELS_A_POINT), draw_annots=False)
    try:
        image: Image.Image = bitmap.to_pil().convert("RGB")
        return image
    finally:
        bitmap.close()
