"""For a reference, the records that may be that work: the same ones as the live route gives."""

from ....matching.people import shared_authors
from ....papers.query import Query
from ....papers.record import Record
from ....papers.refs import ArxivRef, DblpRef, DoiRef, Ref, TitleRef
from ..records import SHORTEST_OWN_TITLE, YEARS_BEFORE_PREPRINT, worth_keeping
from .entries import StoredRecord
from .reader import Reader
from .typos import within_one_typo

_CANDIDATES = 12


def look_up(reader: Reader, ref: Ref) -> tuple[Record, ...]:
    if isinstance(ref, TitleRef):
        found = _near_titles(reader, ref.text) if ref.loose else list(reader.titled(ref.text))
    elif isinstance(ref, ArxivRef | DblpRef | DoiRef):
        found = _with_other_versions(reader, ref)
    else:
        return ()
    distinct = {record.dblp_key: record for record in found}
    return worth_keeping(ref, [distinct[key] for key in sorted(distinct)])


def _with_other_versions(reader: Reader, ref: ArxivRef | DblpRef | DoiRef) -> list[Record]:
    found: list[Record] = []
    for seed in reader.named(ref):
        found.append(record := reader.record(seed))
        if not isinstance(ref, ArxivRef) and len(seed.title) > SHORTEST_OWN_TITLE:
            found += reader.titled(record.title)
        if not seed.authors:
            continue
        if isinstance(ref, ArxivRef):
            numbers = reader.words.by_team(seed.authors, since=ref.year - YEARS_BEFORE_PREPRINT)
        else:
            numbers = reader.words.by_team(seed.authors, preprints=True)
        found += (reader.record(e) for e in map(reader.entry, numbers) if _is_by_team(e, seed.authors))
    return found


def _is_by_team(entry: StoredRecord, team: tuple[str, ...]) -> bool:
    """The word index knows names only in part, and without their accents."""
    if len(team) <= 2:
        return team[0] in entry.authors
    return any(lead in entry.authors for lead in team[:2]) and shared_authors(team, entry.authors) > 1


def _near_titles(reader: Reader, text: str) -> list[Record]:
    """Every title within one typo, and those that share the most telling words."""
    mistyped = [record for title in within_one_typo(reader, text) for record in reader.titled(title)]
    numbers = reader.words.resembling(Query(text=text, limit=_CANDIDATES), all_words=bool(mistyped))
    return [*mistyped, *(reader.record(reader.entry(number)) for number in numbers)]
