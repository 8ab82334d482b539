"""Whether the venue that an entry names is the one where a record appeared."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ..papers.record import Record
from ..papers.words import words
from ..tex.decoding import untex
from .venues import mentions, says_it_appeared, venue_aliases

_WELL_KNOWN = {
    "NeurIPS": "neur* inf* proc*",
    "ICML": "int* conf* mach* learn*",
    "ICLR": "learn* rep*",
    "AAAI": "nat* conf* artif* intel*|ass* adv* artif* intel*",
    "IJCAI": "int* joint conf* artif* intel*",
    "ECAI": "eur* conf* artif* intel*",
    "AISTATS": "artif* intel* stat*",
    "UAI": "uncert* artif* intel*",
    "COLT": "conf* learn* theory|comput* learn* theory",
    "CoRL": "conf* robot learn*",
    "CVPR": "comp* vis* pat* rec*",
    "ICCV": "int* conf* comp* vis*",
    "ECCV": "eur* conf* comp* vis*",
    "WACV": "appl* comp* vis*",
    "BMVC": "brit* mach* vis*",
    "MICCAI": "med* im* comp* comp* assis*",
    "ACL": "meet* assoc* comp* ling*",
    "NAACL": "north americ* chap*|nations americas chap*",
    "EACL": "eur* chap*",
    "EMNLP": "emp* meth* nat* lang*",
    "COLING": "int* conf* comp* ling*",
    "ICASSP": "acoust* speech sig* proc*",
    "Interspeech": "int* speech comm* assoc*",
    "KDD": "int* conf* knowl* disc* data min*",
    "WWW": "world wide web conf*|conf* world wide web|web conf*",
    "SIGIR": "res* dev* inf* retr*",
    "WSDM": "web search data min*",
    "CIKM": "inf* knowl* manag*",
    "ICRA": "int* conf* robot* autom*",
    "IROS": "intel* robots syst*",
    "STOC": "symp* theory comput*",
    "FOCS": "symp* found* comp* sci*",
    "SODA": "symp* discr* alg*",
    "JMLR": "j* mach* learn* res*",
    "TMLR": "trans* mach* learn* res*",
    "TACL": "trans* assoc* comp* ling*",
    "TPAMI": "pat* anal* mach* intel*",
    "IJCV": "int* j* comp* vis*",
}
"""Venues that dblp holds in full, with names so alike that shared words prove nothing."""
_FILLERS = frozenset(
    {"of", "the", "on", "and", "in", "for", "a", "an", "to", "at", "its", "de", "und", "der"}
)
_SERIES = r"^(lncs|lnai|pmlr|ceur)\b|lect\w* notes|proc\w* mach\w* learn\w* res|conf\w* proc\w* series"
_GENERIC = re.compile(
    r"proc|proceedings?|procs|int|intl|international|conf|conference|annual|annu|symp|symposium|meeting|ieee|acm"
    r"|cvf|rsj|vol|volume|papers?|long|short|part|track|main|advances|adv|joint|st|nd|rd|th|[ivx]+|\d+|.|pp"
    r"|first|second|third|\w+(?<!heal)(?<!ear)(?<!grow)(?<!ma)th|twenty|thirty|forty|fifty|appear|press"
)


@lru_cache(maxsize=5000)
def _words(text: str) -> tuple[str, ...]:
    """A year that is glued on, as in "CVPR2019", is split off."""
    return tuple(
        part for word in words(text) for part in re.findall(r"\d+|\D+", word) if part not in _FILLERS
    )


@lru_cache(maxsize=1)
def _patterns() -> dict[str, re.Pattern[str]]:
    patterns = {}
    for name, spelt_out in _WELL_KNOWN.items():
        acronyms = [alias.lower() for alias in venue_aliases(name) if alias.isalpha()]
        patterns[name] = re.compile(r"\b({})\b".format("|".join((*acronyms, spelt_out.replace("*", r"\w*")))))
    return patterns


@lru_cache(maxsize=5000)
def well_known(text: str) -> frozenset[str]:
    line = " ".join(_words(text))
    found = {name for name, pattern in _patterns().items() if pattern.search(line)}
    for longer, shorter in (("NAACL", "ACL"), ("EACL", "ACL"), ("CVPR", "ICCV"), ("TACL", "ACL")):
        if longer in found:
            found.discard(shorter)
    return frozenset(found)


def is_in_dblp(venue: str) -> bool:
    """Whether dblp would have any paper that appeared there."""
    return bool(well_known(venue)) and not is_workshop(venue)


def is_workshop(venue: str) -> bool:
    return bool(re.search(r"(?i)workshop|\bws\b|@|tutorial|late.breaking|\bdemo|abstracts?\b", venue))


def is_announced(venue: str, comment: str) -> bool:
    """Whether arXiv's comment or journal reference says that the paper appeared there."""
    if not says_it_appeared(comment):
        return False
    known, telling = well_known(venue), _telling(_words(venue))
    if known:
        return bool(known & well_known(comment))
    has_name = _share(telling, _telling(_words(comment))) >= 0.75
    return has_name or any(_stands_for(acronym, venue) for acronym in _acronyms(comment))


def appeared_in(venue: str, record: Record) -> bool:
    stream = "".join(record.dblp_key.split("/")[1:2])
    return _fits(venue, record.venue, record.booktitle or record.journal, stream, record.series)


@lru_cache(maxsize=20_000)
def _fits(venue: str, short: str, full: str, stream: str, series: str) -> bool:
    if not (short or full) or re.fullmatch(r"\{?\\[A-Za-z]+\}?", venue):  # a macro such as \apj
        return True
    known, theirs = well_known(venue), well_known(short) | well_known(full) | well_known(stream)
    if known and theirs:
        return bool(known & theirs)
    names = [name for name in (*venue_aliases(re.sub(r" \(.*", "", short)), full) if name]
    ours = _telling(_words(venue))
    if not ours or _is_series(venue, series) or ours in ([stream], list(_words(short)[:1])):
        return True
    acronyms = ours if len(ours) == 1 and venue.islower() else _acronyms(venue)
    if any(_stands_for(acronym, name) for acronym in acronyms for name in (*names, stream)):
        return True
    spelt_out = [_telling(_words(name)) for name in names]
    if known or theirs:
        return any(_share(ours, name) == _share(name, ours) == 1 for name in spelt_out) or (
            not known and any(mentions(venue, name) for name in names)
        )
    their_acronyms = [*_acronyms(short), *[stream] * (stream != short.lower())]
    return any(_is_alike(ours, name) for name in spelt_out) or any(
        _stands_for(acronym, venue) for acronym in their_acronyms
    )


def _acronyms(text: str) -> list[str]:
    found = (word for word in re.findall(r"[^\W\d_]+", untex(text)) if sum(map(str.isupper, word)) > 1)
    return _telling([word.lower() for word in found])


def _telling(found: Sequence[str]) -> list[str]:
    return [word for word in found if not _GENERIC.fullmatch(word) and word != "journal"]


def _stands_for(acronym: str, name: str) -> bool:
    """It is a word of the name, or is made of its words' initials."""
    found = _words(name)
    if acronym in found:
        return True
    initials = iter(word[0] for word in found if not word.isdigit())
    return (
        len(acronym) > 2 and len(_telling(found)) <= len(acronym) + 1 and all(c in initials for c in acronym)
    )


def _abbreviates(a: str, b: str) -> bool:
    """Both "Trans." and "Natl." count."""
    short, long = sorted((a, b), key=len)
    letters = iter(long)
    return long.startswith(short) or (short[:2] == long[:2] and all(letter in letters for letter in short))


def _share(some: Sequence[str], others: Sequence[str]) -> float:
    return sum(any(_abbreviates(a, b) for b in others) for a in some) / max(len(some), 1)


def _is_alike(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Either may add a place, a date or a subtitle, but "Nature" is not "Nature Physics"."""
    shares = _share(ours, theirs), _share(theirs, ours)
    if min(len(ours), len(theirs)) == 1 and max(len(ours), len(theirs)) <= 3:
        return min(shares) == 1
    return max(shares) >= 0.75


def _is_series(venue: str, series: str) -> bool:
    """A series in place of the proceedings is no rival venue."""
    ours = _words(venue)
    return _share(_telling(_words(series)), ours) == 1 or bool(re.search(_SERIES, " ".join(ours)))
