"""Recognising venues: strictly those in `venues.txt`, whose names are much alike, and leniently the rest."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from ..papers.record import Record
from ..papers.words import words
from ..tex.decoding import untex

WORDS_OF_A_TOPIC = 2  # so short a name starts others: "…on Machine Learning and Applications" is not ICML
SHARE_OF_A_NAME = 0.75  # one word in four may be a place, a date or a subtitle
WORDS_OF_A_SISTER = 3  # up to here, adding to one word makes another venue: "Nature Physics"
FEWEST_INITIALS = 3  # two fit by chance
PAGES_OF_AN_ABSTRACT = 3  # a full paper has more

_FILLERS = re.compile(r"of|the|on|and|in|for|an?|to|at|its|de|und|der")
_GENERIC = re.compile(
    r"procs?|proceedings?|intl?|international|conf|conference|annual|annu|symp|symposium|meeting|ieee|acm|cvf"
    r"|rsj|vol|volume|papers?|long|short|part|track|main|advances|adv|joint|journal|st|nd|rd|th|[ivx]+|\d+|.?"
    r"|first|second|third|\w*(four|fif|six|seven|eigh|nin|ten|teen|leven|tie)th|twenty|thirty|forty|fifty|pp"
    r"|twelfth|appear|press"
)
# Beside a venue's name, these make another's: "VLDB J.", "Semantic Web Conference".
_OFFSHOOTS = re.compile(r"j|journal|rec|record|explor|explorations|forum|chapter|semantic")
_SERIES = r"^(lncs|lnai|pmlr|ceur|eptcs)\b|lect\w* notes|proc\w* mach\w* learn\w* res|conf\w* proc\w* series"
_PERIODICAL = r"\b(proc|proceedings|conf|conference|symp|symposium|workshops?|journal|trans|transactions)\b"
_WORKSHOP = (
    r"(?i)workshop|\bws\b|@|tutorial|late.breaking|\bdemo(s|nstrations?)?\b|abstracts\b|abstract\W*$"
    r"|\b(CVPR|ICCV)W"
)
_LESSER_TRACK = _WORKSHOP + r"|findings|companion"
_SIDE_TRACK = _WORKSHOP + r"|companion|adjunct|student|doctoral|challenge|posters\b"
_LINES = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
_TABLE = [tuple(line.split(" | ")) for line in _LINES if line and not line.startswith("#")]


@lru_cache(maxsize=5000)
def _words(text: str) -> tuple[str, ...]:
    """A year that is glued on, as in "CVPR2019", is split off."""
    parts = re.findall(r"\d+|[^\d ]+", " ".join(words(text)))
    return tuple(part for part in parts if not _FILLERS.fullmatch(part))


@lru_cache(maxsize=5000)
def _telling(text: str) -> list[str]:
    return [word for word in _words(text) if not _GENERIC.fullmatch(word)]


def _abbreviates(a: str, b: str) -> bool:
    """Either way round. Both "Trans." and "Natl." count."""
    short, long = sorted((a, b), key=len)
    letters = iter(long)
    return long.startswith(short) or (short[:2] == long[:2] and all(letter in letters for letter in short))


def _share(name: str, other: str) -> float:
    """How much of the name the other has, in any order."""
    wanted, found = _telling(name), _telling(other)
    return sum(any(_abbreviates(a, b) for b in found) for a in wanted) / max(len(wanted), 1)


def _neighbours(text: str, name: str) -> Iterator[tuple[str, str]]:
    """The words before and after each mention. An acronym is not abbreviated: "ACM MM", "ACM MMSys"."""
    wanted, found = _words(name), ("", *_words(text), "")
    is_acronym = len(wanted) <= 1 or (name.isupper() and len(wanted) <= WORDS_OF_A_TOPIC)
    for start in range(1, len(found) - len(wanted)):
        if not wanted or found[start][0] != wanted[0][0]:
            continue
        run = found[start : start + len(wanted)]
        if run == wanted or (not is_acronym and all(map(_abbreviates, run, wanted))):
            yield found[start - 1], found[start + len(wanted)]


def _is_named_strictly(text: str, name: str) -> bool:
    is_there = any(_neighbours(text, name))
    if not is_there or len(_telling(name)) > WORDS_OF_A_TOPIC:
        return is_there
    for phrase in re.split(r"[,:;()–]| -|(?<=\w{8})\.", untex(text)):
        for before, after in _neighbours(phrase, name):
            goes_on = len(_words(name)) > 1 and _telling(after) and not is_workshop(after)
            if not (goes_on or _OFFSHOOTS.fullmatch(before) or _OFFSHOOTS.fullmatch(after)):
                return True
    return False


@lru_cache(maxsize=5000)
def _listed(text: str) -> frozenset[tuple[str, ...]]:
    """The table's rows that the text names."""
    return frozenset(row for row in _TABLE if any(_is_named_strictly(text, name) for name in row))


@lru_cache(maxsize=1000)
def venue_aliases(name: str) -> tuple[str, ...]:
    """The name, then the table's names for it. "EMNLP (Findings)" says more than "EMNLP", so it has none."""
    rows = [row for row in _listed(name) if not _telling(name) or _share(name, " ".join(row)) == 1]
    return (name, *rows[0]) if len(rows) == 1 else (name,)


def split_venues(typed: str) -> list[str]:
    """A filter may name several. One venue's name may have commas too, so those part only whole names."""
    venues = []
    for group in typed.split(";"):
        pieces = [piece.strip() for piece in group.split(",")]
        is_list = all(re.fullmatch(r"[\w&/-]*", piece) or _listed(piece) for piece in pieces)
        venues += pieces if is_list else [group.strip()]
    return list(filter(None, venues))


def filter_aliases(typed: str) -> tuple[str, ...]:
    """Every name of every venue in a filter."""
    return tuple(alias for venue in split_venues(typed) for alias in venue_aliases(venue))


def mentions(text: str, venue: str) -> bool:
    """Whether a record's venue or free text holds any name of the venue. Its workshops do."""
    listed = venue_aliases(venue)[1:]
    return any(_is_named_strictly(text, name) for name in listed) if listed else any(_neighbours(text, venue))


def names_venue_of(text: str, record: Record) -> bool:
    """Whether free text, such as arXiv's comment, names the place where the record appeared."""
    short = re.sub(r" \(.*| Workshops?$| Datasets and Benchmarks$", "", record.venue)
    return any(mentions(text, part) for part in {short, *short.split("/")})


def is_announced(venue: str, comment: str) -> bool:
    """Whether arXiv's comment or journal reference says that the paper appeared there."""
    if _listed(venue):
        return says_it_appeared(comment) and bool(_listed(venue) & _listed(comment))
    is_named = _share(venue, comment) >= SHARE_OF_A_NAME or _has_acronym_of(comment, venue)
    return says_it_appeared(comment) and is_named


def appeared_in(venue: str, record: Record) -> bool:
    """Whether the venue that a reference gives can be the record's."""
    stream = "".join(record.dblp_key.split("/")[1:2])
    names = [name for name in (record.venue.partition(" (")[0], record.booktitle or record.journal) if name]
    if is_beyond_comparing(venue, record):
        return True
    ours, theirs = _listed(venue), frozenset().union(*map(_listed, names))
    if record.dblp_key.startswith("conf/"):  # a journal may have a conference's stream name
        theirs |= _listed(stream)
    if ours and theirs:
        return bool(ours & theirs) and _is_same_track(venue, record)
    if not _telling(venue):  # such as "Proceedings of the IEEE"
        return any(mentions(name, venue) for name in names)
    if _share(record.series, venue) == 1 or _is_series(venue):
        return True  # a series in place of the proceedings is no rival venue
    if ours or (theirs and any(map(_OFFSHOOTS.fullmatch, _words(venue)))):
        return False
    if _telling(venue) in ([stream], list(_words(record.venue)[:1])):
        return True
    if theirs:  # all the words must fit, and one alone is a like acronym: "ICMLA"
        return len(_telling(venue)) > 1 and any(_share(venue, n) == _share(n, venue) == 1 for n in names)
    return any(_is_alike(venue, name) for name in names) or _has_acronym_of(stream.upper(), venue)


def _is_same_track(venue: str, record: Record) -> bool:
    """A major venue's workshops and findings are not its main track. Some venues began as workshops."""
    says_so = bool(re.search(_LESSER_TRACK, venue))
    if re.search(_LESSER_TRACK, record.venue):
        own_name = record.venue.partition("@")[0] if "@" in record.venue else ""
        return says_so or any(_neighbours(venue, own_name))
    is_main_track = _listed(record.venue) and not re.search(_LESSER_TRACK, record.booktitle)
    return not (says_so and is_main_track)


def _is_alike(a: str, b: str) -> bool:
    if _has_acronym_of(a, b) or _has_acronym_of(b, a):
        return True
    fewer, more = sorted((len(_telling(a)), len(_telling(b))))
    if fewer == 1 and more <= WORDS_OF_A_SISTER:
        return _share(a, b) == _share(b, a) == 1
    return max(_share(a, b), _share(b, a)) >= SHARE_OF_A_NAME


def _has_acronym_of(text: str, name: str) -> bool:
    """One that is a word of the name, or is made of its initials and skips at most one word."""
    for acronym in _telling(" ".join(re.findall(r"\b\w*[A-Z]\w*[A-Z]\w*", untex(text)))):
        initials = iter(word[0] for word in _words(name))
        is_long_enough = len(acronym) >= max(FEWEST_INITIALS, len(_telling(name)) - 1)
        if acronym in _words(name) or (is_long_enough and all(letter in initials for letter in acronym)):
            return True
    return False


def is_in_dblp(venue: str) -> bool:
    """Whether dblp would have any paper that appeared there."""
    return bool(_listed(venue)) and not is_workshop(venue)


def has_two_paginations(record: Record) -> bool:
    """These venues' papers are printed twice, by the organisers and by a publisher, on other pages."""
    since = {"NeurIPS": 2005, "CVPR": 2017, "ICCV": 2017, "WACV": 2020}
    return any((record.year or 0) >= since.get(row[0], 9999) for row in _listed(record.venue))


def is_beyond_comparing(venue: str, record: Record) -> bool:
    """No record confirms or refutes "To appear" or the macro \\apj, and a series names no meeting."""
    is_macro = re.fullmatch(r"\{?\\[A-Za-z]+\}?", venue)
    if is_macro or not (_telling(venue) or {"acm", "ieee"} & set(_words(venue))):
        return True
    if record.kind == "article" and _is_series(record.venue):
        return not _is_alike(venue, record.venue)
    return not (record.venue or record.booktitle or record.journal)


def _is_series(text: str) -> bool:
    return bool(re.search(_SERIES, " ".join(_words(text))))


def looks_like_a_venue(text: str) -> bool:
    """For a field that may as well hold a book's title or a remark."""
    return bool(_listed(text) or re.search(_PERIODICAL, " ".join(_words(text)))) or _is_series(text)


def is_workshop(venue: str) -> bool:
    return bool(re.search(_WORKSHOP, venue))


def is_brief(record: Record) -> bool:
    pages = re.fullmatch(r"(\d+)-+(\d+)", record.pages)
    return bool(pages and 0 <= int(pages[2]) - int(pages[1]) < PAGES_OF_AN_ABSTRACT)


def is_side_track(record: Record) -> bool:
    """A workshop paper, an abstract or the like, which a full paper of the same title outranks."""
    is_aside = bool(re.search(_SIDE_TRACK, record.venue)) or "Workshop" in record.booktitle
    return is_aside or is_brief(record) or record.kind not in ("inproceedings", "article")


def names_a_listed_venue(comment: str) -> bool:
    """Whether arXiv's comment says that the paper appeared at one of the table's venues."""
    return bool(comment.strip() and _listed(comment)) and says_it_appeared(comment)


def says_it_appeared(comment: str) -> bool:
    """False if arXiv's comment names a venue only as where the paper was sent, or was turned down."""
    if re.search(r"(?i)reject|declined|turned down|withdrawn from|not (been )?accepted", comment):
        return False
    return "accept" in comment.lower() or not re.search(r"(?i)submi(t|ssion)|under review", comment)


def years_in(text: str) -> set[int]:
    """The years that free text names, also when glued to a venue."""
    return {int(year) for year in re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", text)}
