"""arXiv's metadata: the local index if there is one, else the API, else DataCite's copy."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...errors import InvalidInputError, ServiceError
from ...matching.works import names
from ...notes import Note
from ...papers.query import Direct, Query, make_query, today
from ...papers.record import Record
from ...papers.refs import ArxivRef, Ref, TitleRef, identifier_in
from ..batching import Ask
from ..context import Context
from ..datacite import DataCite
from ..protocol import Answer, BaseSource, Profile
from .index.source import ARXIV_INDEX, LocalArxiv

if TYPE_CHECKING:
    from .api import ArxivApi

SECONDS_FOR_DATACITE = 3
"""After as long as arXiv's pace, asking DataCite no longer saves time."""
INDEX_GOOD_FOR_DAYS = 45
"""As for dblp's, so that one monthly habit serves both."""


class Arxiv(BaseSource):
    name = "arxiv"
    profile = Profile(
        label="arXiv", role="archive", refs=(ArxivRef, TitleRef), filters=("category",), authority=3
    )

    def __init__(self, context: Context) -> None:
        self._context = context
        self._datacite = context.one(DataCite)
        self._offline = context.settings.offline
        self.index = LocalArxiv(context.settings)

    @cached_property
    def api(self) -> "ArxivApi":
        from .api import ArxivApi

        return self._context.one(ArxivApi)

    @cached_property
    def _patient_api(self) -> "ArxivApi":
        return self.api.second_line()

    def snapshot(self) -> date | None:
        return self.index.snapshot()

    async def search(self, query: Query) -> Answer:
        if not self.api.can_answer(query):
            return await super().search(query)
        return await self._search(query, query)

    def reads_free_queries(self) -> bool:
        return True

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        answers = self._from_index(refs)
        others = [ref for ref in refs if ref not in answers]
        if others:
            answers |= zip(others, await self._beyond_index(others), strict=True)
        return [answers[ref] for ref in refs]

    async def newer(self, refs: Sequence[Ref], found: Sequence[Record], *, eager: bool) -> list[Answer]:
        """Only titles are left to ask about, since `lookup` asks for an id that the index lacks."""
        titles = [ref for ref in refs if isinstance(ref, TitleRef)]
        if found or not titles or not self.snapshot():
            return []
        return await self._beyond_index(titles)

    def known(self, ref: Ref) -> Answer:
        return self._from_index([ref]).get(ref) or self.api.known(ref)

    def notices(self) -> list[str]:
        day = self.snapshot()
        if day and (today() - day).days > INDEX_GOOD_FOR_DAYS:
            return [
                f"The arXiv index is of {day}, and knows nothing of later versions, DOIs or withdrawals. "
                f"{ARXIV_INDEX.command('build')} updates it."
            ]
        return [self.index.trouble] if self.index.trouble else []

    def close(self) -> None:
        self.index.close()

    async def search_directly(self, text: str, limit: int) -> tuple[str, Answer]:
        """A field query goes to arXiv unchanged; plain words must all match. Also returns what was sent."""
        from .queries import is_field_query, search_expression

        if type(limit) is not int or limit < 1:
            raise InvalidInputError("The limit must be a whole number from 1 up.")
        query, ref = replace(make_query(text), limit=limit), identifier_in(text)
        if isinstance(ref, ArxivRef):
            (answer,) = await self.lookup([ref])
            return f"id:{ref.versioned}", replace(answer, total=len(answer.records))
        if is_field_query(query.text):
            direct = Direct(text=query.text, limit=limit)
            return query.text, (await self._ask([direct], [direct]))[0]
        expression = search_expression(query)
        return expression, await self._search(Direct(text=expression, limit=limit), query)

    async def quick_record(self, ref: ArxivRef) -> Record | None:
        """DataCite's copy, which costs no turn at arXiv's API, but may lag by a version.

        None if it cannot be had at once, or if arXiv has been asked already.
        """
        if self.known(ArxivRef(ref.id)).records:
            return None
        with suppress(ServiceError, TimeoutError):
            async with asyncio.timeout(SECONDS_FOR_DATACITE):
                (answer,) = await self._datacite.ask([ref], patient=False)
            if answer.records and not answer.warnings:
                return answer.records[0]
        return None

    async def _search(self, ask: Query, query: Query) -> Answer:
        """`ask` is for the API, and `query` says the same for the index and for DataCite."""
        day = self.snapshot()
        if not day or not self.index.can_search(query):
            return (await self._ask([ask], [query]))[0]
        notes = []
        if isinstance(ask, Direct):  # its answer has no field for the date
            notes = [Note(f"arXiv's papers are those of the local index of {day}.", service=self.label)]
        is_outside = not self.index.covers(query.category)
        if is_outside or _reaches_past(query, day):
            try:
                return (await self.api.ask([ask], patient=False))[0]
            except ServiceError as problem:
                lacking = f"has only {', '.join(self.index.part)}" if is_outside else "has nothing later"
                text = f"{problem.text} The local index of {day} was used, which {lacking}."
                notes = [Note(text, "stand-in", self.label, problem.retry_at)]
        try:
            answer = self.index.search(query)
        except ServiceError:  # a damaged index, of which `notices` tells
            return (await self._ask([ask], [query]))[0]
        return replace(answer, warnings=(*answer.warnings, *notes))

    def _from_index(self, refs: Sequence[Ref]) -> dict[Ref, Answer]:
        """The answers that need no request."""
        if not self.snapshot():
            return {}
        answers: dict[Ref, Answer] = {}
        with suppress(ServiceError):  # a damaged index, of which `notices` tells
            for ref in refs:
                if isinstance(ref, TitleRef):
                    answer = self.index.titled(ref)
                    if not self.index.part or any(names(ref, record) for record in answer.records):
                        answers[ref] = answer
                elif isinstance(ref, ArxivRef):
                    latest = self.index.with_id(ref.id)
                    if (
                        latest
                        and ref.version in (None, latest.version)
                        and not self._is_outdated(latest, refs)
                    ):
                        answers[ref] = Answer((latest,))
        return answers

    def _is_outdated(self, record: Record, refs: Sequence[Ref]) -> bool:
        """Whether a later version is being asked for, or has been seen."""
        seen = [other.version for other in self.api.known(ArxivRef(record.arxiv_id)).records]
        asked = [ref.version for ref in refs if isinstance(ref, ArxivRef) and ref.id == record.arxiv_id]
        return any((version or 0) > (record.version or 0) for version in (*seen, *asked))

    async def _beyond_index(self, refs: Sequence[Ref]) -> list[Answer]:
        try:
            return await self._ask(refs, refs)
        except ServiceError as problem:
            day = self.snapshot()
            if not day:
                raise
            raise problem.reworded(
                f"The local arXiv index of {day} does not have it. {problem.text}"
            ) from None

    async def _ask(self, asks: Sequence[Ask], stand_ins: Sequence[Ask]) -> list[Answer]:
        try:
            return await self.api.ask(asks, patient=False)
        except ServiceError as problem:
            note = Note(f"{problem.text} DataCite's copy of its metadata was used.", "stand-in", self.label)
        try:
            answers = await self._datacite.ask(stand_ins, patient=False)
            shortfall = self._shortfall(stand_ins, answers)
        except ServiceError as problem:
            shortfall = problem.text
        if not shortfall:
            return [replace(answer, warnings=(note, *answer.warnings)) for answer in answers]
        try:
            return await self._patient_api.ask(asks)
        except ServiceError as problem:
            if self._offline:
                raise
            text = f"{problem.text} This is no sign that a paper is missing. {shortfall}"
            raise problem.reworded(text) from None

    def _shortfall(self, asks: Sequence[Ask], answers: Sequence[Answer]) -> str:
        """Why DataCite's answers cannot stand in. Only arXiv can say that an id or version does not exist."""
        for ask, answer in zip(asks, answers, strict=True):
            if isinstance(ask, Direct):
                return "DataCite's copy of the metadata answers plain words, but no field queries."
            if isinstance(ask, Query) and not self._datacite.can_answer(ask):
                return "DataCite's copy of the metadata cannot list a whole archive. Add a word or an author."
            if isinstance(ask, ArxivRef) and not answer.records:
                if ask.version:
                    return f"DataCite has latest versions only, and not {ask.versioned}. Try {ask.id}."
                return f"DataCite's copy of the metadata, which can lag by hours, lacks {ask.id}."
        return ""


def _reaches_past(query: Query, day: date) -> bool:
    """Whether it is after what is new, and there may be newer papers than the index has."""
    wants_news = bool(query.since) or query.sort == "newest" or (query.first_year or 0) > day.year
    return wants_news and day < today() and (query.last_year or day.year) >= day.year
