"""arXiv's metadata, with DataCite's copy standing in when arXiv refuses or stalls."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from ...errors import ServiceError
from ...notes import Note
from ...papers.query import Query, make_query
from ...papers.record import Record
from ...papers.refs import ArxivRef, Ref, TitleRef, identifier_in
from ..batching import Ask
from ..context import Context
from ..datacite import DataCite
from ..protocol import Answer, BaseSource, Profile
from .api import FIELD_QUERY, ArxivApi, Direct, search_expression

SECONDS_FOR_DATACITE = 3
"""After as long as arXiv's pace, asking DataCite no longer saves time."""


class Arxiv(BaseSource):
    name = "arxiv"
    profile = Profile(
        label="arXiv", role="archive", refs=(ArxivRef, TitleRef), filters=("category",), authority=3
    )

    def __init__(self, context: Context) -> None:
        self.api = context.one(ArxivApi)
        self._patient_api = self.api.second_line()
        self._datacite = context.one(DataCite)
        self._offline = context.settings.offline

    async def search(self, query: Query) -> Answer:
        if not self.api.can_answer(query):
            return await super().search(query)
        return (await self._ask([query], [query]))[0]

    def reads_free_queries(self) -> bool:
        return True

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        return await self._ask(refs, refs)

    def known(self, ref: Ref) -> Answer:
        return self.api.known(ref)

    async def search_directly(self, text: str, limit: int) -> tuple[str, Answer]:
        """A field query goes to arXiv unchanged; plain words must all match. Also returns what was sent."""
        query, ref = replace(make_query(text), limit=limit), identifier_in(text)
        if isinstance(ref, ArxivRef):
            (answer,) = await self.lookup([ref])
            return f"id:{ref.versioned}", replace(answer, total=len(answer.records))
        if re.search(FIELD_QUERY, query.text):
            direct = Direct(text=query.text, limit=limit)
            return query.text, (await self._ask([direct], [direct]))[0]
        expression = search_expression(query)
        return expression, (await self._ask([Direct(text=expression, limit=limit)], [query]))[0]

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
