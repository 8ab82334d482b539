"""arXiv's metadata, with DataCite's copy standing in when arXiv refuses or stalls."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ..errors import NotFoundError, ServiceError, without_retry_time
from ..papers.query import Query, make_query
from ..papers.record import Record
from ..papers.refs import ArxivRef, Ref, identifier_in
from ..sources.arxiv import FIELD_QUERY, Arxiv, Direct, search_expression
from ..sources.batching import Ask
from ..sources.datacite import DataCite
from ..sources.protocol import Answer


class Preprints:
    name = "arxiv"

    def __init__(self, arxiv: Arxiv, datacite: DataCite, *, offline: bool) -> None:
        self._arxiv = arxiv
        self._datacite = datacite
        self._offline = offline

    async def search(self, query: Query) -> Answer:
        is_plain = self._datacite.can_answer(query) and not (query.first_year or query.last_year)
        if is_plain and self._arxiv.can_answer(query):
            return (await self._ask([query], [query]))[0]
        return await self._arxiv.search(query)  # DataCite's copy would pass over a filter

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        return await self._ask(refs, refs)

    async def search_directly(self, text: str, limit: int) -> tuple[str, Answer]:
        """A field query goes to arXiv unchanged; plain words must all match. Also returns what was sent."""
        query = replace(make_query(text), limit=limit)
        if isinstance(ref := identifier_in(text), ArxivRef):
            (answer,) = await self.lookup([ref])
            return f"id:{ref.versioned}", replace(answer, total=len(answer.records))
        if re.search(FIELD_QUERY, query.text):
            return query.text, await self._arxiv.search(Direct(text=query.text, limit=limit))
        expression = search_expression(query)
        return expression, (await self._ask([Direct(text=expression, limit=limit)], [query]))[0]

    async def get(self, ref: ArxivRef) -> Answer:
        """The version asked for, then the latest if that is another. Raises `NotFoundError`."""
        answers = await self.lookup(list(dict.fromkeys((ref, ArxivRef(ref.id)))))
        found: list[Record] = list(dict.fromkeys(record for answer in answers for record in answer.records))
        if not found:
            raise NotFoundError(f"arXiv has no paper {ref.id}.")
        if not answers[0].records:
            raise NotFoundError(
                f"arXiv's {ref.id} has no version {ref.version}; the latest is v{found[0].version}."
            )
        return Answer(
            tuple(found), warnings=tuple(warning for answer in answers for warning in answer.warnings)
        )

    async def _ask(self, asks: Sequence[Ask], stand_ins: Sequence[Ask]) -> list[Answer]:
        try:
            return await self._arxiv.ask(asks, patient=False)
        except ServiceError as problem:
            refusal = problem
        trouble = ""
        try:
            answers = await self._datacite.ask(stand_ins, patient=False)
            # Only arXiv can say that an id or a version does not exist.
            if all(
                answer.records or not isinstance(ask, ArxivRef)
                for ask, answer in zip(asks, answers, strict=True)
            ):
                warning = f"{without_retry_time(refusal.message)} DataCite's copy of its metadata was used."
                return [replace(answer, warnings=(warning, *answer.warnings)) for answer in answers]
        except ServiceError as problem:
            trouble = "" if self._offline else f" {problem}"
        try:
            return await self._arxiv.ask(asks)
        except ServiceError as problem:
            raise type(problem)(f"{problem}{trouble}") from None
