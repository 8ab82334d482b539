"""The images of a saved paper: their files' names, and the links to them in `paper.md`."""

import asyncio
import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from ..convert.markdown import IMAGE_OR_CODE, escape, image_addresses, picture_mark
from ..convert.pictures import Drawn, Picture, file_beside
from ..errors import InvalidInputError
from ..text import counted
from .gallery import Gallery, failures_in
from .originals import Original
from .saving import BinaryFile, digest, images_saved

_FOLDER = "images"
_MOST_IMAGES = 500  # drawing more would pass the time that a conversion has
_LONGEST_STEM = 60
_IN_THE_PDF = (
    "A missing figure can be cut from arXiv's PDF: ask literature_read for it, or use"
    ' `refdesk read --section "Figure N" --image FILE.png`.'
)


async def gather_images(
    gallery: Gallery, original: Original, markdown: str, folder: Path
) -> tuple[str, list[BinaryFile], list[str]]:
    """The text with its links, the files that they lead to, and warnings."""
    addresses = image_addresses(markdown)
    if not addresses:
        return markdown, [], _missing(original, markdown, {})
    wanted = addresses[:_MOST_IMAGES]
    stamps = await asyncio.to_thread(_stamps, original, markdown, wanted)
    files = await asyncio.to_thread(images_saved, folder, stamps)
    drawn = await gallery.draw_to_save(original, [address for address in wanted if address not in files])
    for address, name in _names(wanted, drawn).items():
        picture = drawn[address]
        assert isinstance(picture, Picture)
        files[address] = BinaryFile(name, picture.data, stamps[address])
    drawn |= dict.fromkeys(addresses[_MOST_IMAGES:], f"Only a paper's first {_MOST_IMAGES} are saved.")
    linked = _with_links(markdown, {address: file.name for address, file in files.items()})
    saved = [files[address] for address in wanted if address in files]
    return linked, saved, _missing(original, markdown, drawn)


def _missing(original: Original, markdown: str, drawn: Mapping[str, Drawn]) -> list[str]:
    """arXiv's PDF would cost every save a download and a second conversion, so it is only pointed to."""
    warnings = failures_in(drawn, "Images not saved")
    drawings = IMAGE_OR_CODE.sub("", markdown).count(picture_mark(""))
    if drawings:
        warnings.append(f"Not saved, as refdesk runs no TeX or SVG: {counted(drawings, 'drawing')}.")
    if warnings and original.is_on_arxiv and not original.is_pdf:
        warnings.append(_IN_THE_PDF)
    return warnings


def _stamps(original: Original, markdown: str, addresses: Sequence[str]) -> dict[str, str]:
    """For each address, a digest that changes if its picture may have, so that none is drawn twice."""
    local_content = digest(original.data) if original.path else ""
    paper = (
        f"{original.source} {original.address} {local_content} {digest(markdown.encode(errors='replace'))}"
    )
    return {
        address: digest(f"{paper} {address} {_state_beside(original, address)}".encode(errors="replace"))
        for address in addresses
    }


def _state_beside(original: Original, address: str) -> str:
    with suppress(InvalidInputError, OSError):
        path = original.path and file_beside(original.path.parent, address)
        if path:
            status = path.stat()
            return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return ""


def _names(addresses: Sequence[str], drawn: Mapping[str, Drawn]) -> dict[str, str]:
    """Of those that were drawn. Only letters and digits are the paper's choice, never a folder or a type."""
    names, taken = {}, set[str]()
    for address in addresses:
        stem = first = _stem(address)
        number = 1
        while stem.lower() in taken:
            number += 1
            stem = f"{first}-{number}"
        taken.add(stem.lower())
        picture = drawn.get(address)
        if isinstance(picture, Picture):
            names[address] = f"{_FOLDER}/{stem}.{picture.media_type.removeprefix('image/')}"
    return names


def _stem(address: str) -> str:
    from ..convert.archive import portable_name

    page = re.search(r"#page=(\d+)", address)
    file = posixpath.basename(unquote(re.split("[#?]", address)[0]))
    stem = re.sub(r"[^A-Za-z0-9_]+", "-", posixpath.splitext(file)[0]).strip("-")[:_LONGEST_STEM] or "image"
    return f"{stem}-page{page[1][:9]}" if page else portable_name(stem)


def _with_links(markdown: str, names: Mapping[str, str]) -> str:
    """A mark whose image was not saved says so, and is no link."""

    def linked(mark: re.Match[str]) -> str:
        address = mark["address"]
        if not address:
            return mark[0]
        if address in names:
            return f"![image]({names[address]})"
        return f"[image not saved: {escape(address)}]"

    return IMAGE_OR_CODE.sub(linked, markdown)
