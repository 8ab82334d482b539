"""arXiv's metadata, with DataCite's copy standing in when arXiv refuses or stalls."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ..errors import NotFoundError, ServiceError, without_retry_time
from ..papers.query import Query, make_query
from ..papers.record import Record
from ..papers.refs import ArxivRef, Ref, identifier_in
from ..sources.arxiv import FIELD_QUERY, Arxiv, Direct, search_expression
from ..sources.batching import Ask, UnsearchableError
from ..sources.datacite import DataCite
from ..sources.protocol import Answer


class Preprints:
    name = "arxiv"

    def __init__(self, arxiv: Arxiv, datacite: DataCite, *, offline: bool) -> None:
        self._arxiv = arxiv
        self._patient_arxiv = arxiv.second_line()
        self._datacite = datacite
        self._offline = offline

    async def search(self, query: Query) -> Answer:
        if not self._arxiv.can_answer(query):
            raise UnsearchableError("arXiv cannot be searched for that.")
        return (await self._ask([query], [query]))[0]

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        return await self._ask(refs, refs)

    async def search_directly(self, text: str, limit: int) -> tuple[str, Answer]:
        """A field query goes to arXiv unchanged; plain words must all match. Also returns what was sent."""
        query = replace(make_query(text), limit=limit)
        if isinstance(ref := identifier_in(text), ArxivRef):
            (answer,) = await self.lookup([ref])
            return f"id:{ref.versioned}", replace(answer, total=len(answer.records))
        if re.search(FIELD_QUERY, query.text):
            direct = Direct(text=query.text, limit=limit)
            return query.text, (await self._ask([direct], [direct]))[0]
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
        try:
            answers = await self._datacite.ask(stand_ins, patient=False)
            shortfall = self._shortfall(stand_ins, answers)
        except ServiceError as problem:
            shortfall = str(problem)
        if not shortfall:
            warning = f"{without_retry_time(refusal.message)} DataCite's copy of its metadata was used."
            return [replace(answer, warnings=(warning, *answer.warnings)) for answer in answers]
        try:
            return await self._patient_arxiv.ask(asks)
        except ServiceError as problem:
            if self._offline:
                raise
            raise type(problem)(f"{problem} This is no sign that a paper is missing. {shortfall}") from None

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
