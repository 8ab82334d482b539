"""dblp's SPARQL endpoint, the one live route that is open to programs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

from ...cache import DAY, WEEK, Cached
from ...errors import BadAnswerError
from ...net.messages import Request, Response
from ...net.services import Service
from ...papers.links import spellings_of
from ...papers.query import Query
from ...papers.record import Record
from ...papers.refs import ArxivRef, PreprintTitleRef, TitleRef, UrlRef
from ...papers.words import words
from ..arxiv.api import ArxivApi
from ..batching import Ask, BatchingSource
from ..context import Context
from ..datacite import DataCite
from ..protocol import Answer, Profile
from . import queries
from .records import worth_keeping
from .results import read_record, read_rows

SERVER_TIME_LIMIT = 30.0
_WAIT_FOR_COMPANY = 0.7  # of an interval; a whole one would save nothing
_LEAST_WAIT = 2  # seconds, for when the pace is scaled down
_FULL_LOAD = 1.001  # the costs of a full request add up to 1, but for rounding
_COMPLAINT_BYTES = 2000  # at the end of an answer that was broken off
_TOO_HEAVY = (b"Operation timed out", b"time estimate exceeded", b"Tried to allocate")
_BROKE_OFF = b"!!!!>>#"


class LiveDblp(BatchingSource):
    name = "dblp"
    profile = Profile()

    def __init__(self, context: Context, service: Service) -> None:
        super().__init__(context, service)
        self._leading_here = (context.one(ArxivApi), context.one(DataCite))
        """Their answers to look-ups raise questions for dblp."""
        self._branches: Sequence[queries.Branch] = ()
        """Those of the request under way."""

    def can_answer(self, ask: Ask) -> bool:
        if isinstance(ask, Query):
            return bool(words(ask.text) or ask.author_words or ask.venue)
        if isinstance(ask, UrlRef):
            return bool(spellings_of(ask.url))
        return not isinstance(ask, TitleRef) or bool(words(ask.text))

    def _cached(self, ask: Ask) -> Cached[Answer] | None:
        """The answer about a typed title, which is searched for harder, also serves for a preprint's."""
        cached = super()._cached(ask)
        if cached or not isinstance(ask, PreprintTitleRef):
            return cached
        typed = TitleRef(ask.text).in_one_spelling()
        return super()._cached(TitleRef(typed.text, loose=ask.loose))

    def _expects_company(self, waited: float) -> bool:
        """A few seconds spent waiting here save ten at the gate."""
        longest = max(_WAIT_FOR_COMPANY * self.service.interval * self.service.scale, _LEAST_WAIT)
        if waited >= longest or not any(source.has_lookups() for source in self._leading_here):
            return False
        return all(load < 1 for load in accumulate(map(queries.cost, self._waiting)))

    def _pick(self, asks: Sequence[Ask]) -> Sequence[Ask]:
        batch, load = [], 0.0
        for ask in asks:
            load += queries.cost(ask)
            if load > _FULL_LOAD:
                break
            batch.append(ask)
        return batch

    def _compose(self, batch: Sequence[Ask]) -> Request:
        self._branches = queries.branches_for(batch)
        timeout = self._client.settings.timeout
        if timeout >= SERVER_TIME_LIMIT:  # whoever hangs up with the server never hears why it gave up
            timeout = max(timeout, SERVER_TIME_LIMIT + 5)
        return Request(
            url=self.service.url,
            form={"query": queries.build(batch, self._branches)},
            accept="application/sparql-results+json",
            timeout=timeout,
            expects=_is_too_heavy,
        )

    def _read(self, batch: Sequence[Ask], response: Response) -> Mapping[Ask, Answer]:
        if _is_too_heavy(response.status, response.body):
            return {}
        if response.status != 200:
            raise BadAnswerError(f"HTTP {response.status}")
        found: dict[int, dict[str, Record]] = defaultdict(dict)
        counts: dict[int, Counter[int]] = defaultdict(Counter)
        totals: dict[int, int] = {}
        for row in read_rows(response.body):
            if "total" in row:
                totals[int(row["search"])] = int(row["total"])
            elif "rec" in row:  # grouping nothing can give one empty row
                record = read_record(row["rec"], row.get("lines", ""))
                for find in row.get("finds", "").split():
                    branch, place = map(int, find.split(":"))
                    found[place][record.dblp_key] = record
                    counts[branch][place] += 1
        capped, unserved = _cut_off(self._branches, counts)
        return {
            ask: _answer(ask, list(found[place].values()), totals.get(place, 0), is_capped=place in capped)
            for place, ask in enumerate(batch)
            if place not in unserved
        }

    def _lifetime(self, ask: Ask, answer: Answer) -> float:
        """Any answer may lack a later publication. What is concluded from it is kept for one more day."""
        is_lasting = not isinstance(ask, Query) and (answer.records or isinstance(ask, ArxivRef))
        return WEEK - DAY if is_lasting else DAY


def _is_too_heavy(status: int, body: bytes) -> bool:
    """QLever says so in its error, or after the answer if it had already begun to send one."""
    if status == 200:
        body = body[-_COMPLAINT_BYTES:].partition(_BROKE_OFF)[2]
    return status in (200, 429, 500) and any(complaint in body for complaint in _TOO_HEAVY)


def _cut_off(
    branches: Sequence[queries.Branch], counts: Mapping[int, Counter[int]]
) -> tuple[set[int], set[int]]:
    """The asks that have had all the records that one ask gets, and those that others crowded out."""
    capped, unserved = set[int](), set[int]()
    for number, branch in enumerate(branches):
        served = counts[number]
        if branch.limit and served.total() >= branch.limit:
            last = max(served)
            if served[last] >= queries.MOST_FOR_ONE_ID:
                capped.add(last)
            else:
                unserved.add(last)
            unserved.update(place for place in branch.places if place > last)
    return capped, unserved


def _answer(ask: Ask, records: list[Record], total: int, *, is_capped: bool) -> Answer:
    records = [record for record in records if record.title]
    if not isinstance(ask, Query):
        kept = worth_keeping(ask, sorted(records, key=lambda record: record.dblp_key))
        if not is_capped:
            return Answer(kept)
        what = "of that title" if isinstance(ask, TitleRef) else "by these authors or of this title"
        return Answer(
            kept, warnings=(f"dblp has too many records {what} to list; {len(records):,} were read.",)
        )
    if not records and not words(ask.text) and not ask.author:
        advice = 'Add a word to the search, or spell it as dblp does ("Theor. Comput. Sci.").'
        return Answer(
            warnings=(f"Without the local index, dblp finds a venue alone only by its exact name. {advice}",)
        )
    # Grouping loses the order in which the search chose its records.
    records.sort(key=lambda r: (ask.direction * (r.year or 0), len(r.title), r.dblp_key))
    return Answer(tuple(records), max(total, len(records)))
