"""From an archive's hits for a wide search to the best of them, and to the ranker that judged them."""

from msgspec.structs import replace

from ..errors import ServiceError
from ..matching.fusion import FusedRanker
from ..matching.ranking import POOL, Ranker
from ..papers.query import Query
from ..sources.protocol import Answer, BaseSource

_EARLIEST = 50
"""So many of the first papers to spell a nickname out are read."""


class Pools:
    def __init__(self) -> None:
        self._rankers: dict[str, Ranker] = {}

    def ranker(self, query: Query) -> FusedRanker:
        return FusedRanker(query, [self._rankers.get(each.text) or Ranker(each) for each in query.phrasings])

    async def best_of(self, answer: Answer, source: BaseSource, query: Query) -> Answer:
        """Only the best are kept, since each costs a question to the catalogue."""
        for phrasing in query.phrasings:
            self._rankers[phrasing.text] = Ranker(phrasing, answer.records[:POOL])
        if not query.also:
            answer = await self._with_origin(answer, source, query)
        best = self.ranker(query).rescored(answer.records)[: query.limit]
        return replace(answer, records=tuple(best), total=max(answer.total, len(answer.records)))

    async def _with_origin(self, answer: Answer, source: BaseSource, query: Query) -> Answer:
        """The paper behind "ResNet" speaks only of residual networks, as the hits spell that name out."""
        origins = self._rankers[query.text].origins
        long_form = origins.untraced_long_form(has_more=answer.total > POOL) if origins else ""
        if not origins or not long_form:
            return answer
        field = query.category or origins.usual_archive()
        oldest = replace(query, text=f'"{long_form}"', category=field, sort="oldest", limit=_EARLIEST)
        try:
            earliest = (await source.search(oldest)).records
        except ServiceError as problem:
            text = f"{problem.text} The paper that introduced the name may be missing."
            return replace(answer, warnings=(*answer.warnings, replace(problem.note, text=text)))
        pool = answer.records[:POOL]
        known = {record.arxiv_id for record in pool}
        added = [record for record in earliest if record.arxiv_id not in known]
        ranker = self._rankers[query.text] = Ranker(query, pool, added)
        first = ranker.rescored([*pool, *added])[0]
        others = (record for record in answer.records if record.arxiv_id != first.arxiv_id)
        return replace(answer, records=(first, *others))
