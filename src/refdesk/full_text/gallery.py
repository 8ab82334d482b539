"""The pictures of a paper's figure, or of a page of its PDF."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urljoin

from msgspec import Struct

from ..convert.conversion import format_of
from ..convert.converter import Converter
from ..convert.markdown import image_addresses, picture_mark
from ..convert.pictures import Drawn, Picture, PictureOrder
from ..errors import FulltextUnavailableError, NotFoundError, RefdeskError
from ..settings import Settings
from ..text import shorten
from .originals import Original, Originals
from .paper_text import PaperText, text_of_parts
from .part_names import pdf_page_named, read_name
from .saving import listed

if TYPE_CHECKING:
    from .parts import Part

MOST_PICTURES = 8
"""Of one part. Each costs a model up to 1,600 tokens."""
_CAPTION_LETTERS = 150  # that are compared
_SAME_CAPTION = 70  # percent; formulas and citations differ between two forms of a paper


class Pictures(Struct, frozen=True):
    label: str
    """Such as "Figure 2" or "PDF page 4"."""
    pictures: list[Picture]
    """In the paper's order."""
    warnings: list[str]
    """Which are missing, and why."""

    def to_json(self) -> dict[str, Any]:
        pictures = [picture.to_json() for picture in self.pictures]
        return {"part": self.label, "pictures": pictures, "warnings": self.warnings}


def has_picture(label: str, text: str) -> bool:
    """Every figure has one in print, even if it is made of formulas or words."""
    name = read_name(label)
    return bool(name and name.noun == "figure") or picture_mark("") in text or bool(image_addresses(text))


class Gallery:
    def __init__(self, originals: Originals, converter: Converter, settings: Settings) -> None:
        self._originals = originals
        self._converter = converter
        self._settings = settings

    async def of_part(
        self, text: PaperText, original: Original, wanted: str, max_bytes: int | None
    ) -> Pictures:
        """`max_bytes` bounds all together. Raises `RefdeskError` for a part or a page that is not there."""
        page = pdf_page_named(wanted)
        if page is not None:
            return await self._of_page(original.as_pdf(), page, max_bytes)
        parts = await asyncio.to_thread(text.parts, wanted)
        label, content = parts[0].label, text_of_parts(parts)
        addresses = image_addresses(content)
        is_drawing = picture_mark("") in content
        drawn = await self.draw(original, addresses[:MOST_PICTURES], max_bytes)
        warnings = failures_in(drawn, "No picture of")
        if is_drawing:
            warnings.append(f"{label} has a drawing in TeX or SVG, which refdesk does not run.")
        if addresses[MOST_PICTURES:]:
            warnings.append(
                f"Of {len(addresses)} images, those after the first {MOST_PICTURES} are left out."
            )
        if not addresses and not is_drawing:
            warnings.append(f"{label} names no image file.")
        if warnings and original.is_on_arxiv and not original.is_pdf:
            try:
                return await self._from_pdf(original.as_pdf(), wanted, parts, max_bytes)
            except RefdeskError as problem:
                warnings.append(f"arXiv's PDF could not stand in. {problem.text}")
        return Pictures(label, _pictures_in(drawn), warnings)

    async def draw(
        self, original: Original, addresses: Sequence[str], max_bytes: int | None = None
    ) -> dict[str, Drawn]:
        """By address. A failure is a picture's own outcome."""
        if not addresses:
            return {}
        share = max_bytes and max_bytes // len(addresses)
        if original.source in ("arxiv-html", "publisher-html"):
            return await self._from_web(original.base, addresses, share)
        try:
            data = await self._originals.content(original)
            order = PictureOrder(holder="archive", data=data, addresses=list(addresses), max_bytes=share)
            if original.is_pdf:
                order.holder = "file"
            elif original.path and format_of(data) != "archive":
                order.holder, order.data, order.folder = "folder", b"", str(original.path.parent)
            return dict(zip(addresses, await self._converter.draw(order), strict=True))
        except RefdeskError as problem:
            return dict.fromkeys(addresses, problem.text)

    async def draw_to_save(self, original: Original, addresses: Sequence[str]) -> dict[str, Drawn]:
        """From arXiv's main site, a paper's images would keep its text waiting for minutes."""
        if self._originals.is_on_main_site(original):
            return dict.fromkeys(addresses, "arXiv's main site is too slow for more than a figure at a time.")
        return await self.draw(original, addresses)

    async def _from_web(self, base: str, addresses: Sequence[str], share: int | None) -> dict[str, Drawn]:
        """Each image waits for its host's pace, so together they get the time of one download."""
        drawn: dict[str, Drawn] = {}
        stop_at = time.monotonic() + self._settings.download_timeout
        for address in addresses:
            try:
                data = await self._originals.image(urljoin(base, address), may_ask=time.monotonic() < stop_at)
                order = PictureOrder(holder="file", data=data, addresses=[""], max_bytes=share)
                (drawn[address],) = await self._converter.draw(order)
            except RefdeskError as problem:
                drawn[address] = problem.text
            except ValueError:
                drawn[address] = "It is no usable link."
        return drawn

    async def _of_page(self, pdf: Original, page: int, max_bytes: int | None) -> Pictures:
        data = await self._originals.content(pdf)
        order = PictureOrder(holder="file", data=data, addresses=[f"#page={page}"], max_bytes=max_bytes)
        (picture,) = await self._converter.draw(order)
        if isinstance(picture, str):
            raise NotFoundError(picture)
        return Pictures(f"PDF page {page}", [picture], [])

    async def _from_pdf(
        self, pdf: Original, wanted: str, own: "list[Part]", max_bytes: int | None
    ) -> Pictures:
        """The part of that name, if its caption shows that it is the same."""
        label = own[0].label
        markdown = await self._originals.markdown(pdf, self._converter)
        text = PaperText(markdown, id=pdf.address, source=pdf.source)
        try:
            printed = text_of_parts(await asyncio.to_thread(text.parts, wanted))
        except NotFoundError:
            printed = ""
        addresses = image_addresses(printed)[:MOST_PICTURES]
        if not addresses or not _have_one_caption(own[0].text, printed):
            raise FulltextUnavailableError(f'{label} was not found in it. Ask for a page, as "PDF page 4".')
        drawn = await self.draw(pdf, addresses, max_bytes)
        for outcome in drawn.values():
            if isinstance(outcome, str):
                raise FulltextUnavailableError(outcome)
        return Pictures(label, _pictures_in(drawn), [])


def _pictures_in(drawn: Mapping[str, Drawn]) -> list[Picture]:
    return [outcome for outcome in drawn.values() if isinstance(outcome, Picture)]


def _have_one_caption(one: str, other: str) -> bool:
    from rapidfuzz.fuzz import ratio

    # Without the label, which the two share in any case, and without TeX's commands.
    captions = (
        re.sub(r"^\W*\*\*.*?\*\*|\\[a-z]+", "", text.partition("\n")[0].lower()) for text in (one, other)
    )
    first, second = (re.sub(r"[\W\d_]", "", caption)[:_CAPTION_LETTERS] for caption in captions)
    return ratio(first, second) >= _SAME_CAPTION


def failures_in(drawn: Mapping[str, Drawn], what: str) -> list[str]:
    """One warning for each cause."""
    by_cause = defaultdict[str, list[str]](list)
    for address, outcome in drawn.items():
        if isinstance(outcome, str):
            by_cause[outcome].append(shorten(unquote(address)))
    return [f"{what}: {listed(addresses)}. {cause}" for cause, addresses in by_cause.items()]
