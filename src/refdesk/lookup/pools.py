"""From an archive's hits for a wide search to the best of them, and to the ranker that judged them."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..errors import ServiceError
from ..matching.fusion import FusedRanker
from ..matching.ranking import POOL, Ranker
from ..notes import Note
from ..papers.intent import intent_of
from ..papers.query import Query
from ..papers.record import Record
from ..papers.words import words
from ..sources.protocol import Answer, BaseSource
from .meaning import EncoderError, Meaning

RERANKED_BY_MEANING = 50
_EARLIEST = 50
"""So many of the first papers to spell a nickname out are read."""


class Pools:
    def __init__(self, meaning: Meaning | None) -> None:
        self._meaning = meaning
        self._rankers: dict[str, Ranker] = {}
        self._notes: list[Note] = []

    def ranker(self, query: Query) -> FusedRanker:
        return FusedRanker(query, [self._rankers.get(each.text) or Ranker(each) for each in query.phrasings])

    async def best_of(self, answer: Answer, source: BaseSource, query: Query) -> Answer:
        """Only the best are kept, since each costs a question to the catalogue."""
        records, pool = answer.records, answer.records[:POOL]
        for phrasing in query.phrasings:
            self._rankers[phrasing.text] = Ranker(phrasing, pool)
        if not query.also:
            records = await self._with_origin(answer, source, query)
        for phrasing in query.phrasings:
            await self._add_meaning(phrasing, pool)
        best = self.ranker(query).rescored(records)[: query.limit]
        notes = tuple(dict.fromkeys([*answer.warnings, *self._notes]))
        return replace(answer, records=tuple(best), total=max(answer.total, len(records)), warnings=notes)

    async def _with_origin(self, answer: Answer, source: BaseSource, query: Query) -> tuple[Record, ...]:
        """The paper behind "ResNet" speaks only of residual networks, as the hits spell that name out."""
        records, origins = answer.records, self._rankers[query.text].origins
        long_form = origins.untraced_long_form(has_more=answer.total > POOL) if origins else ""
        if not origins or not long_form:
            return records
        field = query.category or origins.usual_archive()
        oldest = replace(query, text=f'"{long_form}"', category=field, sort="oldest", limit=_EARLIEST)
        try:
            earliest = (await source.search(oldest)).records
        except ServiceError as problem:
            text = f"{problem.text} The paper that introduced the name may be missing."
            self._notes.append(replace(problem.note, text=text))
            return records
        pool = records[:POOL]
        known = {record.arxiv_id for record in pool}
        added = [record for record in earliest if record.arxiv_id not in known]
        ranker = self._rankers[query.text] = Ranker(query, pool, added)
        first = ranker.rescored([*pool, *added])[0]
        return (first, *(record for record in records if record.arxiv_id != first.arxiv_id))

    async def _add_meaning(self, phrasing: Query, pool: Sequence[Record]) -> None:
        intent, ranker = intent_of(phrasing), self._rankers[phrasing.text]
        is_name = intent.year or len(words(intent.topic)) < 2
        if not self._meaning or is_name or not pool:
            return
        try:
            best = ranker.rescored(pool)[:RERANKED_BY_MEANING]
            ranker.closeness = await self._meaning.closeness(phrasing.text, best)
        except EncoderError as problem:
            self._notes.append(Note(str(problem)))
