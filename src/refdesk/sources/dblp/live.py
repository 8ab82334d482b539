"""dblp's SPARQL endpoint, the one live route that is open to programs."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from urllib.parse import unquote

import msgspec

from ...cache.store import DAY, WEEK, Cache
from ...errors import BadAnswerError
from ...net.client import Client
from ...net.messages import Request, Response
from ...papers.folding import words
from ...papers.query import Query
from ...papers.record import Record
from ...papers.refs import ArxivRef, DblpRef, DoiRef, TitleRef
from ...text import one_line
from ..batching import Ask, BatchingSource
from ..protocol import Answer
from . import queries
from .records import Fields, make_record, worth_keeping


class _Cell(msgspec.Struct, gc=False):
    value: str


class _Results(msgspec.Struct):
    bindings: list[dict[str, _Cell]]


class _Reply(msgspec.Struct):
    results: _Results


class LiveDblp(BatchingSource):
    name = "dblp"

    def __init__(self, client: Client, cache: Cache, more_is_coming: Callable[[], bool]) -> None:
        """`more_is_coming` says whether look-ups are under way elsewhere that will lead to questions here."""
        super().__init__(client, cache, client.services.dblp)
        self._more_is_coming = more_is_coming

    def can_answer(self, ask: Ask) -> bool:
        if isinstance(ask, Query):
            return bool(words(ask.text) or ask.author_words or ask.venue)
        return (
            bool(words(ask.text))
            if isinstance(ask, TitleRef)
            else isinstance(ask, ArxivRef | DblpRef | DoiRef)
        )

    def _expects_company(self, waited: float) -> bool:
        """A few seconds spent waiting here save ten at the gate."""
        longest = max(0.7 * self._service.interval * self._service.scale, 2)
        return waited < longest and self._more_is_coming() and sum(map(queries.cost, self._waiting)) < 1

    def _pick(self, asks: Sequence[Ask]) -> Sequence[Ask]:
        batch, load = [], 0.0
        for ask in asks:
            load += queries.cost(ask)
            if load > 1.001:
                break
            batch.append(ask)
        return batch

    def _compose(self, batch: Sequence[Ask]) -> Request:
        return Request(
            url=self._service.url,
            form={"query": queries.build(batch)},
            accept="application/sparql-results+json",
            expects=_timed_out,
        )

    def _read(self, batch: Sequence[Ask], response: Response) -> Mapping[Ask, Answer]:
        if _timed_out(response.status, response.body):
            return {}
        if response.status != 200:
            raise BadAnswerError(f"HTTP {response.status}")
        found: dict[int, list[Record]] = defaultdict(list)
        totals: dict[int, int] = {}
        rows = [
            defaultdict(str, {name.removesuffix("_"): cell.value for name, cell in cells.items()})
            for cells in msgspec.json.decode(response.body, type=_Reply).results.bindings
        ]
        # Grouping loses the order in which a search chose its records.
        for row in sorted(rows, key=lambda row: (len(row["title"]), row["rec"])):
            if row["rec"]:
                record = _record(row)
                for place in _split(row["ask"]):
                    found[int(place)].append(record)
            else:
                totals |= {
                    int(name[5:]): int(count) for name, count in row.items() if name.startswith("total")
                }
        return {ask: _answer(ask, found[place], totals.get(place, 0)) for place, ask in enumerate(batch)}

    def _lifetime(self, ask: Ask, answer: Answer) -> float:
        """Any answer may lack a later publication. What is concluded from it is kept for one more day."""
        is_lasting = not isinstance(ask, Query) and (answer.records or isinstance(ask, ArxivRef))
        return WEEK - DAY if is_lasting else DAY


def _timed_out(status: int, body: bytes) -> bool:
    return status == 429 and b"Operation timed out" in body


def _answer(ask: Ask, records: list[Record], total: int) -> Answer:
    if not isinstance(ask, Query):
        is_cut = isinstance(ask, TitleRef) and len(records) >= queries.HITS_PER_RANGE
        warning = f"dblp has too many records of that title to list; {len(records):,} were read."
        by_key = sorted(records, key=lambda record: record.dblp_key)
        return Answer(worth_keeping(ask, by_key), warnings=(warning,) * is_cut)
    if not records and not words(ask.text) and not ask.author:
        advice = 'Add a word to the search, or spell it as dblp does ("Theor. Comput. Sci.").'
        return Answer(
            warnings=(f"Without the local index, dblp finds a venue alone only by its exact name. {advice}",)
        )
    records.sort(key=lambda record: ask.direction * (record.year or 0))
    return Answer(tuple(records), max(total, len(records)))


def _split(joined: str) -> list[str]:
    return [part for part in joined.split(queries.SEPARATOR) if part]


def _people(joined: str) -> tuple[str, ...]:
    """Each is like "2 Jane Roe"."""
    signatures = (part.strip().partition(" ") for part in _split(joined))
    return tuple(name for _, name in sorted((int(place), name) for place, _, name in signatures if name))


def _record(row: Mapping[str, str]) -> Record:
    kind = row["kind"].rpartition("#")[2].lower() or "misc"
    in_book = kind in ("inproceedings", "incollection")
    own = Fields(
        key=unquote(row["rec"].removeprefix(queries.RECORD_PREFIX)),
        kind=kind,
        title=one_line(row["title"]),
        year=row["year"][:4],
        authors=_people(row["author"]),
        editors=_people(row["editor"]),
        booktitle=row["book"] or (row["venue"] if in_book else ""),
        journal=row["journal"] or (row["venue"] if kind == "article" else ""),
        series=row["series"],
        volume=row["volume"] or row["part"],
        number=row["number"],
        pages=row["pages"],
        publisher=row["publisher"],
        school=row["school"],
        isbn=row["isbn"].removeprefix("urn:isbn:"),
        links=tuple(dict.fromkeys(filter(None, (row["link"], *sorted(_split(row["page"])))))),
        informal="#Informal" in row["class"],
        withdrawn="#Withdrawn" in row["class"],
    )
    parent = Fields(
        key="",
        kind="proceedings",
        title=one_line(row["ptitle"]),
        editors=_people(row["peditor"]),
        series=row["pseries"],
        volume=row["ppart"],
        publisher=row["ppublisher"],
    )
    return make_record(own, parent if parent.title else None)
