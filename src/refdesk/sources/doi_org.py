"""doi.org: short DOIs, and the DOIs of agencies other than Crossref and DataCite."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

import msgspec

from ..cache import DAY, MONTH, WEEK
from ..errors import BadAnswerError
from ..net.messages import Request, Response
from ..papers.links import link_to_doi
from ..papers.record import Record
from ..papers.refs import DoiRef, Ref
from .batching import Ask, BatchingSource
from .context import Context
from .markup import inline_markup, plain
from .protocol import Answer, BaseSource, Profile

MOST_PATH_BYTES = 4000
"""Half of what web servers commonly allow a request line."""
_ASKED_DIRECTLY = ("Crossref", "DataCite")
_NO_SUCH_HANDLE = 100
_NOT_ACCEPTABLE = 406
_KINDS = {
    "article-journal": "article",
    "journal-article": "article",
    "paper-conference": "inproceedings",
    "proceedings-article": "inproceedings",
    "chapter": "incollection",
    "book-chapter": "incollection",
    "book": "book",
}


class DoiOrg(BaseSource):
    name = "doi.org"
    profile = Profile(role="registry", refs=(DoiRef,), searched="never", authority=1)

    def __init__(self, context: Context) -> None:
        self.directory = _Directory(context, context.client.services.doi)
        self.descriptions = _Descriptions(context, context.client.services.doi)

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        """Most DOIs that get here do not exist, and one request says so of them all."""
        listed = await self.directory.ask(refs)
        return await asyncio.gather(*map(self._described, refs, listed))

    async def _described(self, ref: Ref, listed: Answer) -> Answer:
        is_absent = self.directory.can_answer(ref) and not listed.referral
        if is_absent or (isinstance(ref, DoiRef) and ref.is_short):
            return listed
        answer = Answer()
        if listed.referral not in _ASKED_DIRECTLY:
            (answer,) = await self.descriptions.ask([ref])
        if answer.records or not listed.referral:
            return answer
        return Answer(warnings=(f"{ref} exists, but its agency, {listed.referral}, gave no record of it.",))


class _Agency(msgspec.Struct, rename="upper"):
    doi: str
    ra: str = ""


class _Value(msgspec.Struct):
    type: str
    data: dict[str, Any] = {}


class _Handle(msgspec.Struct, rename="camel"):
    response_code: int
    values: list[_Value] = []


class _Directory(BatchingSource):
    """Refers a DOI to its agency, and a short DOI to the one that it stands for."""

    name = "doi.org directory"
    profile = Profile(label="doi.org")

    def can_answer(self, ask: Ask) -> bool:
        """The list is separated by commas."""
        return isinstance(ask, DoiRef) and "," not in ask.doi

    def _pick(self, asks: Sequence[Ask]) -> Sequence[Ask]:
        if _is_short(asks[0]):
            return asks[:1]
        batch, size = list[Ask](), 0
        for ask in (ask for ask in asks if not _is_short(ask)):
            size += len(_path(ask)) + 1
            if batch and size > MOST_PATH_BYTES:
                break
            batch.append(ask)
        return batch

    def _compose(self, batch: Sequence[Ask]) -> Request:
        route = "api/handles" if _is_short(batch[0]) else "doiRA"
        url = f"{self.service.url}/{route}/{','.join(map(_path, batch))}"
        return Request(url=url, accept="application/json")

    def _read(self, batch: Sequence[Ask], response: Response) -> Mapping[Ask, Answer]:
        if _is_short(batch[0]):
            handle = msgspec.json.decode(response.body, type=_Handle)
            if response.status != 200 and handle.response_code != _NO_SUCH_HANDLE:
                raise BadAnswerError(f"HTTP {response.status}")
            aliases = (
                str(value.data.get("value", "")) for value in handle.values if value.type == "HS_ALIAS"
            )
            return {batch[0]: Answer(referral=next(aliases, ""))}
        agencies = msgspec.json.decode(response.body, type=list[_Agency])
        return {ask: Answer(referral=agency.ra) for ask, agency in zip(batch, agencies, strict=True)}

    def _lifetime(self, ask: Ask, answer: Answer) -> float:
        return MONTH if answer.referral else DAY


class _Descriptions(BatchingSource):
    """An agency's CSL-JSON, to which doi.org redirects. One without any sends us to the paper's page."""

    name = "doi.org"
    profile = Profile()

    def can_answer(self, ask: Ask) -> bool:
        return isinstance(ask, DoiRef)

    def _pick(self, asks: Sequence[Ask]) -> Sequence[Ask]:
        return asks[:1]

    def _compose(self, batch: Sequence[Ask]) -> Request:
        return Request(
            url=f"{self.service.url}/{_path(batch[0])}",
            accept="application/vnd.citationstyles.csl+json",
            expects=lambda status, _: status == _NOT_ACCEPTABLE,
            origin_changes=self._client.settings.max_redirects,
        )

    def _read(self, batch: Sequence[Ask], response: Response) -> Mapping[Ask, Answer]:
        if response.status != 200 or not response.body.lstrip().startswith(b"{"):
            return {batch[0]: Answer()}
        record = _record(_doi(batch[0]), msgspec.json.decode(response.body, type=_Item))
        return {batch[0]: Answer((record,) if record.title else ())}

    def _lifetime(self, ask: Ask, answer: Answer) -> float:
        return WEEK if answer.records else DAY


def _is_short(ask: Ask) -> bool:
    return isinstance(ask, DoiRef) and ask.is_short


def _doi(ask: Ask) -> str:
    return ask.doi if isinstance(ask, DoiRef) else ""


def _path(ask: Ask) -> str:
    return quote(_doi(ask))


_Text = str | int | list[str] | None
"""Agencies differ in whether a field is a text, a number or a list."""


class _Person(msgspec.Struct, rename="kebab"):
    given: _Text = None
    non_dropping_particle: _Text = None
    family: _Text = None
    suffix: _Text = None
    literal: _Text = None
    name: _Text = None

    @property
    def family_name(self) -> str:
        return _joined(self.non_dropping_particle, self.family) or _joined(self.literal or self.name)

    @property
    def whole_name(self) -> str:
        return _joined(self.given, self.family_name, self.suffix)


class _Item(msgspec.Struct, rename="kebab"):
    doi: _Text = msgspec.field(name="DOI", default=None)
    type: _Text = None
    title: _Text = None
    author: list[_Person] | None = None
    editor: list[_Person] | None = None
    issued: dict[str, Any] | None = None
    container_title: _Text = None
    volume: _Text = None
    issue: _Text = None
    page: _Text = None
    publisher: _Text = None


def _text(value: _Text) -> str:
    if isinstance(value, list):
        return next(iter(value), "")
    return str(value or "")


def _joined(*values: _Text) -> str:
    return plain(" ".join(map(_text, values)))


def _year(date: dict[str, Any]) -> int | None:
    year = str(((date.get("date-parts") or [[]])[0] or [date.get("raw")])[0])[:4]
    return int(year) if year.isdecimal() else None


def _record(asked: str, item: _Item) -> Record:
    doi = _text(item.doi) if _text(item.doi).lower() == asked else asked
    venue = _joined(item.container_title)
    # Some agencies give no type for a journal's article.
    kind = _KINDS.get(_text(item.type), "article" if item.volume else "misc")
    if not venue and kind != "book":
        kind = "misc"
    authors = [person for person in item.author or () if person.whole_name]
    return Record(
        source=DoiOrg.name,
        title=_joined(item.title),
        title_markup=inline_markup(_text(item.title)),
        authors=tuple(person.whole_name for person in authors),
        family_names=tuple(person.family_name or person.whole_name for person in authors),
        editors=tuple(person.whole_name for person in item.editor or ()),
        year=_year(item.issued or {}),
        formal=_text(item.type) not in ("posted-content", "preprint"),
        kind=kind,
        venue=venue or _joined(item.publisher),
        journal=venue if kind == "article" else "",
        booktitle=venue if kind in ("inproceedings", "incollection") else "",
        volume=_joined(item.volume),
        number=_joined(item.issue),
        pages=_joined(item.page),
        publisher=_joined(item.publisher) if kind != "article" else "",
        doi=doi,
        links=(link_to_doi(doi),),
    )
