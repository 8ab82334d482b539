"""Finds the pictures that a paper's text points to, in its PDF, its archive or its folder."""

import posixpath
from base64 import b64encode
from collections.abc import Collection
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct

from ..errors import ExtractionError, InvalidInputError
from ..settings import Settings
from ..workspace import Workspace
from ..workspace.kinds import IMAGE

_NOT_THERE = "The source has no such file."


class Picture(Struct, frozen=True):
    data: bytes
    media_type: str
    """`image/png`, `image/jpeg`, `image/gif` or `image/webp`."""
    width: int
    height: int

    def __repr__(self) -> str:
        return f"Picture({self.media_type}, {self.width} x {self.height}, {len(self.data):,} bytes)"

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()

    def to_json(self) -> dict[str, str | int]:
        return {"mediaType": self.media_type, "width": self.width, "height": self.height}


Drawn = Picture | str
"""Or why there is none."""


class PictureOrder(Struct, kw_only=True):
    holder: Literal["file", "archive", "folder"]
    """`data` is itself the image or the PDF; it is an archive; or the files are in `folder`."""
    data: bytes = b""
    folder: str = ""
    addresses: list[str]
    max_bytes: int | None = None
    """Of each picture, which is then bounded in pixels too. Without it, a plain image stays as it is."""


def draw(order: PictureOrder, settings: Settings) -> list[Drawn]:
    """One for each address. Raises `ExtractionError` for a broken archive."""
    members: dict[str, bytes] = {}
    if order.holder == "archive":
        members = _members(order, settings)
    return [_drawn(order, address, members, settings) for address in order.addresses]


def _drawn(order: PictureOrder, address: str, members: dict[str, bytes], settings: Settings) -> Drawn:
    from .images import picture_of

    try:
        if order.holder == "folder":
            data = _read_beside(Path(order.folder), address, settings)
        elif order.holder == "archive":
            data = members.get(address, b"")
        else:
            data = order.data
        if not data:
            return _NOT_THERE
        return picture_of(data, address, max_pixels=settings.image_max_pixels, max_bytes=order.max_bytes)
    except (ExtractionError, InvalidInputError) as problem:
        return problem.text
    except MemoryError:
        return "Drawing it takes too much memory (setting convert_max_bytes)."
    except Exception as problem:  # Decoders fail in many ways, and one image must not cost the others.
        return f"It could not be drawn ({type(problem).__name__})."


def _spellings(address: str) -> list[str]:
    """The names that the file may have, best first. pdfTeX leaves a PDF beside each EPS that it has used."""
    written = address.partition("#page=")[0]
    names = []
    for name in dict.fromkeys((unquote(written), written)):
        if IMAGE.includes(name):
            stem = posixpath.splitext(name)[0]
            if name.lower().endswith(".eps"):
                names.append(f"{stem}-eps-converted-to.pdf")
            names.append(name)
        else:
            names += [name + suffix for suffix in (".pdf", *IMAGE.suffixes)]
    return [posixpath.normpath(name) for name in names]


def _members(order: PictureOrder, settings: Settings) -> dict[str, bytes]:
    """By address."""
    from .archive import unpack

    wanted = {posixpath.basename(name) for address in order.addresses for name in _spellings(address)}
    files = unpack(
        order.data,
        max_bytes=settings.archive_max_bytes,
        max_members=settings.archive_max_members,
        images=wanted,
    )
    images = {name: data for name, data in files.items() if data and IMAGE.includes(name)}
    return {address: images.get(_member_at(address, images), b"") for address in order.addresses}


def _member_at(address: str, names: Collection[str]) -> str:
    """A text that was converted without its images names them as TeX does, without their folder."""
    spellings = _spellings(address)
    exact = next((name for name in spellings if name in names), "")
    deeper = [name for name in names if name.endswith(tuple(f"/{each}" for each in spellings))]
    if exact or len(set(map(posixpath.dirname, deeper))) != 1:
        return exact
    return next(name for spelling in spellings for name in deeper if name.endswith(f"/{spelling}"))


def file_beside(folder: Path, address: str) -> Path | None:
    """The image in or below the folder. Raises `InvalidInputError` if it would be hidden or outside."""
    inside = Workspace(folder)
    for name in _spellings(address):
        try:
            path = inside.locate(posixpath.join(".", name))  # in a paper, ~ is not the home
        except InvalidInputError:
            raise InvalidInputError("It is hidden, or outside the paper's folder.") from None
        if inside.has_file(path):
            return path
    return None


def _read_beside(folder: Path, address: str, settings: Settings) -> bytes:
    if "://" in address or address.startswith("//"):
        raise InvalidInputError("It is on the web, and nothing is fetched for a local file.")
    path = file_beside(folder, address)
    if not path:
        return b""
    return Workspace(folder).read(
        path, IMAGE, max_bytes=settings.download_max_bytes, setting="download_max_bytes"
    )
