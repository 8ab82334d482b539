"""For a reference, the records that may be that work: the same ones as the live route gives."""

from ....papers.folding import words
from ....papers.query import Query
from ....papers.record import Record
from ....papers.refs import ArxivRef, DblpRef, DoiRef, Ref, TitleRef
from ....papers.titles import title_key
from ..records import plain_title, worth_keeping
from .marks import title_marks
from .reader import Reader

_YEARS_BEFORE_PREPRINT = 2
_SHORTEST_OWN_TITLE = 20
"""Thousands of records share titles such as "Editorial", and they are not versions of one another."""
_MOST_TITLES_COMPARED = 300
_CANDIDATES = 12


def look_up(reader: Reader, ref: Ref) -> tuple[Record, ...]:
    if isinstance(ref, TitleRef):
        found = near_titles(reader, ref.text) if ref.loose else list(reader.titled(ref.text))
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
        if not isinstance(ref, ArxivRef) and len(seed.title) > _SHORTEST_OWN_TITLE:
            found += reader.titled(record.title)
        if not seed.authors:
            continue
        if isinstance(ref, ArxivRef):
            numbers = reader.words.by_first_author(seed.authors, since=ref.year - _YEARS_BEFORE_PREPRINT)
        else:
            numbers = reader.words.by_first_author(seed.authors, preprints=True)
        # The word index knows names without their accents.
        found += (reader.record(e) for e in map(reader.entry, numbers) if seed.authors[0] in e.authors)
    return found


def near_titles(reader: Reader, text: str) -> list[Record]:
    """Every title within one typo, and those that share the most telling words."""
    numbers = reader.words.resembling(Query(text=text, limit=_CANDIDATES))
    titles = [reader.record(reader.entry(number)) for number in numbers]
    return [*(record for title in within_one_typo(reader, text) for record in reader.titled(title)), *titles]


def within_one_typo(reader: Reader, text: str) -> list[str]:
    """Distinct titles, found by the half of the text that the typo has left whole."""
    from rapidfuzz.distance import OSA

    key, spelled = title_key(text), "".join(words(text))
    # Keys leave out "and", so a slip that makes or breaks that word moves up to four letters.
    slack = 4 if any("and" in word or OSA.distance(word, "and") == 1 for word in words(text)) else 1
    lengths = range(max(len(key) - slack, 1), len(key) + slack + 1)
    halves = [reader.marked(mark) for length in lengths for mark in title_marks(key, length)]
    compared: set[int] = set()
    titles, left = [], _MOST_TITLES_COMPARED
    for number in (number for half in sorted(halves, key=len) for number in half):
        if number in compared:
            continue
        title = plain_title(reader.entry(number).title)
        is_near = min(OSA.distance(key, title_key(title)), OSA.distance(spelled, "".join(words(title)))) <= 1
        titles += [title] * is_near
        copies = reader.perhaps_titled(title)
        compared.update(copies if len(copies) > 10 else [number])
        if not (left := left - 1):
            break
    return list({title_key(title): title for title in titles}.values())
