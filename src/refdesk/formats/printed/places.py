"""Reads what follows a citation's title: the venue, its numbers and the year."""

import re

from msgspec import Struct

from ...matching.venues import looks_like_a_venue
from ..bibtex.references import is_informal
from .authors import YEAR
from .identifiers import GAP

MONTH = (
    r"(?i:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?)"
)
PUBLISHER = re.compile(
    r"(?:The )?(?:Springer|Elsevier|(?:John )?Wiley|Addison|Prentice|McGraw|Morgan (?:Kaufmann|&)|Kluwer"
    r"|Routledge|Pearson"
    r"|O.Reilly|Birkh|North.Holland|World Scientific|Curran|Citeseer|Chapman|Dover|Penguin|Sage\b|SAGE\b"
    r"|Athena Sci"
    r"|(?:[\w&]{1,20} ){1,4}(?i:press|publishers?|publishing|publications|books|verlag)\b)"
)
_SOCIETY = (
    r"(?:IEEE(?: Computer Society)?|ACM|PMLR|SIAM|AAAI Press|Association for Comput\w+ \w+|OpenReview\.net)"
    r"(?:[,.;]|$| \()"
)
_DASH = r" ?(?:[–—]|-{1,2}) ?"
_PAGES = rf"[A-Za-z]?\d{{1,7}}(?::\d+)?(?:{_DASH}[A-Za-z]?\d{{1,7}}(?::\d+)?)?P?(?!\w)"
_RANGE = rf"\d{{1,6}}{_DASH}\d{{1,6}}\b"
_DATED = rf"\((?:{MONTH}[ /–-]*){{0,2}}{YEAR}[a-z]?\)"
_ISSUE = r"\d{1,5}(?:[–/-]\d{1,2})?"
_JOURNAL_NUMBERS = [
    re.compile(pattern)
    for pattern in (
        rf"{YEAR}(?: \w{{3}}(?: \d\d?)?)? ?[;,] ?(?P<volume>\d+) ?(?:\((?P<number>{_ISSUE})\))?: ?"
        rf"(?P<pages>{_PAGES})",
        rf"(?P<volume>\d+)(?:, (?:no\. )?(?P<number>{_ISSUE}))? {_DATED}[,:] (?P<pages>{_PAGES})",
        rf"(?P<volume>\d+)(?: ?\(|\.)(?P<number>{_ISSUE})\)? {_DATED}[,:]? (?:pp?\. ?)?(?P<pages>{_PAGES})",
        rf"(?P<volume>\d+) ?\((?!{YEAR})[A-Za-z][\w .]{{1,12}}\): ?(?P<pages>{_PAGES})",
        rf"(?P<volume>\d+) ?{_DATED},? ?(?:no\. ?(?P<number>{_ISSUE}),? )?(?P<pages>{_PAGES})",
        rf"(?P<volume>\d+) ?\((?!{YEAR})(?P<number>{_ISSUE})\)"
        rf"(?:(?:: ?|,? ?(?!{YEAR}(?!\d|{_DASH}))|, {YEAR}, pp?\. ?)(?P<pages>{_PAGES}))?",
        rf"(?!{YEAR},)(?P<volume>\d+)"
        rf"(?:: ?|, (?={_RANGE}|\w+ \({YEAR}|\w+, {YEAR}|(?!{YEAR})\w+(?:\.?$|[,;.]? \D))| (?={_RANGE}))"
        rf"(?P<pages>{_PAGES})",
        rf"(?!{YEAR})(?P<volume>\d+)(?:, (?P<number>{_ISSUE}))?(?: ?{_DATED}|, {YEAR})\.?(?! ?\d|, p)",
    )
]
_EDITORS = re.compile(r".{0,400}?(?:\((?i:eds?|editors?)\.?\)[,.:]?|, (?:editors?|[Ee]ds?\.)[,:]) ")
_VENUE_END = re.compile(
    rf"[,.:;]? ?(?:[(\[]?(?:\b(?:[Vv]ol(?:ume)?|[Pp]ages?|[Pp]p?|[Nn]o|ser)\b\.? ?(?:\d|(?<=ser\. ))|{GAP}"
    r"|\bURL\b|\bISBN|\bISSN"
    rf"|\b[Ee]d(?:\.|ited) by)|{_DATED}|\([^()]{{0,60}},[^()]{{0,60}}\)|(?<![\w–-]){_RANGE})"
    rf"|[,.;] \(?(?:\d+\b(?! [A-Z])|{MONTH}(?: \d|,))"
    rf"|(?: |(?<=[A-Za-z.]))(?<!\d)(?!{YEAR}[,.)])\d+(?= ?[(:,]|\.\d+ \(| \d|\.?$)(?!: [A-Z])"
    rf"|(?P<stop>\.) |(?P<comma>,) "
)
_ABBREVIATED = re.compile(
    r"(?i)\b(?:proc|conf|int|intl|symp|trans|ann|annu|assoc|comput|natl?|j|inf|syst|lang|res)$"
)
_MORE_OF_A_NAME = re.compile(
    r"(?:[^,.\d]{1,30}, ){0,2}(?:[^,.\d]{0,30} )?(?:and|&) "
    r"|[^,.]{0,40}(?:Workshop|Transactions|Conference|Symposium|Journal)"
)
_LEADING_YEAR = re.compile(rf"^\(?{YEAR}[a-z]?\)?[.,]? (?=\D)(?!IEEE|ACM|Int|Conf)")
_DAYS = re.compile(rf"\b(?:\d\d?{_DASH}\d\d? {MONTH}|{MONTH} \d\d?{_DASH}\d\d?\b)")
_WITHIN = re.compile(r"(?:[Ii]n:? )+(?!press|prep)|In(?=[A-Z])")
_NO_NAME = re.compile(
    rf"(?i)accessed|retrieved|available|online\W*$|url\b|[(\[]|{MONTH}(?: \d|$)|(?:vol(?:ume)?|pages|pp)\b"
    r"|to appear|in press|lecture notes|lncs|graduate texts"
)
_MEETING = re.compile(
    r"(?i)\bproc(?:\b|eed)(?!.{0,12}(?:IEEE$|ACM on|Nat|R\.|Royal|VLDB))|\bconf|sympos|workshop"
    r"|\bn(?:eur)?ips\b|neural inf"
)
_PERIODICAL = re.compile(
    r"\b(?:Journal|Transactions|Reviews?|Bulletin|Letters|Magazine|Surveys|Annals|Quarterly)\b"
)
_LATER_VENUE = re.compile(r"\. In:? [A-Z]|\d\):\d")
"""Shows a paper, even if its title was cut too early for the venue to be read."""
_KINDS = (
    ("phdthesis", r"(?i)\b(?:thesis|dissertation)\b"),
    (
        "techreport",
        r"(?i)\btech(?:nical|\.)? ?(?:rep(?:ort)?|note|memo)\b|(?:working|white) ?paper|research report"
        r"|\bRFC ?\d",
    ),
    (
        "software",
        r"(?i)(?:\[|computer )software\b|software (?:available|package)|package version|github|\bversion \d",
    ),
    ("online", r"(?i)\bblog\b|wikipedia"),
    ("book", r"(?i)\bISBN\b|\b(?:\d\w\w|second|third) (?:edn?\b|edition)"),
)
_WORDS_OF_AN_ABBREVIATION = 2
_LETTERS_OF_AN_ABBREVIATION = 9
"""A stop after more than these ends the name, as a rule."""


class Place(Struct, frozen=True):
    kind: str = "misc"
    venue: str = ""
    volume: str = ""
    number: str = ""
    pages: str = ""
    year: int | None = None


def read_place(whole: str, emphasised: tuple[str, ...]) -> Place:
    text = _LEADING_YEAR.sub("", whole.lstrip(" .,;:"))
    within = _WITHIN.match(text)
    if within:
        text = text[within.end() :]
        editors = _EDITORS.match(text)
        text = text[editors.end() :] if editors and not looks_like_a_venue(editors[0]) else text
    span = next(filter(text.startswith, emphasised), "")
    has_section = re.match(r"\.? [A-Z]\b", text[len(span) :])  # as in "*Phys. Lett.* B"
    name = span if span and not has_section else _name(text)
    after = text[len(name) :].lstrip(" .,;:")
    numbers = _numbers(after)
    year = _year(whole, numbers.get("pages", ""))
    is_marked = within or span or numbers or _PERIODICAL.search(name)
    if not _may_be_a_venue(name, numbers) or not (is_marked or looks_like_a_venue(name)):
        return Place(kind=_kind(whole), year=year)
    is_journal = "number" in numbers or _PERIODICAL.search(name)
    if not _MEETING.search(name) and (is_journal or not within):
        return Place(kind="article", venue=name, year=year, **numbers)
    # The volume of proceedings may be a series', the meeting's or a part's.
    is_chapter = PUBLISHER.search(after) and not looks_like_a_venue(name)
    kind = "incollection" if is_chapter else "inproceedings"
    return Place(kind=kind, venue=name, year=year, pages=numbers.get("pages", ""))


def _may_be_a_venue(name: str, numbers: dict[str, str]) -> bool:
    is_publisher = (PUBLISHER.match(name) or re.match(_SOCIETY, name)) and "pages" not in numbers
    if is_publisher or _NO_NAME.match(name) or is_informal(name):
        return False
    return bool(re.search(r"[^\W\d]{2}|A&A", name))


def _name(text: str) -> str:
    piece = 0
    for end in _VENUE_END.finditer(text):
        rest = text[end.end() :]
        if end["comma"] and _MORE_OF_A_NAME.match(rest) and not re.match(_SOCIETY, rest):
            continue
        if end["stop"] and _is_abbreviation(text[piece : end.start()], rest):
            piece = end.end()
            continue
        return text[: end.start()].strip(" .,;:")
    return text.strip(" .,;:")


def _is_abbreviation(piece: str, rest: str) -> bool:
    if PUBLISHER.match(rest) or (re.match(_SOCIETY, rest) and not piece.endswith("Proc")):
        return False
    *others, last = piece.split(" ")
    is_short = len(others) < _WORDS_OF_AN_ABBREVIATION and len(last) <= _LETTERS_OF_AN_ABBREVIATION
    is_word = last.isalpha() and (len(last) == 1 or not last.isupper())
    return bool(_ABBREVIATED.search(last)) or (is_word and (is_short or bool(re.match(r"\w{1,8}\.", rest))))


def _numbers(text: str) -> dict[str, str]:
    """From what follows the venue's name."""
    text = _DAYS.sub("", text)
    for pattern in _JOURNAL_NUMBERS:
        found = pattern.match(text)
        if found:
            return {field: _tidy(value) for field, value in found.groupdict().items() if value}
    labelled = {
        "volume": re.search(r"\b[Vv]ol(?:ume|\.)? ?(\d+)\b(?!:)", text),
        "number": re.search(rf"\b(?:[Nn]o\.|number) ?({_ISSUE})\b", text),
        "pages": re.search(rf"\b(?:[Pp]ages?|[Pp]p\.?|p\.) ?({_PAGES})", text)
        or re.search(rf"(?:^|(?<=[,.] ))({_RANGE})(?=\.|$|, {YEAR}\W*$)", text),
    }
    return {field: _tidy(found[1]) for field, found in labelled.items() if found}


def _tidy(numbers: str) -> str:
    return re.sub(_DASH, "-", numbers)


def _year(text: str, pages: str) -> int | None:
    text = re.sub(r"(?i)(?:accessed|retrieved|visited|IS[SB]N)\b[^\0(]{0,30}", "", text)
    enclosed = re.search(rf"\((?:{MONTH} )?({YEAR})[a-z]?\)", text)
    if enclosed:
        return int(enclosed[1])
    before_a_note = re.search(rf", (?:{MONTH} )?({YEAR})[a-z]?\. [^,]*$", text)
    if before_a_note and before_a_note[1] != pages:
        return int(before_a_note[1])
    years = re.findall(rf"(?<![\w:–/-])(?<!\d\.)({YEAR})[a-z]?(?![\w–/-]|\.\d)", text)
    if pages in years:
        years.remove(pages)
    return int(years[-1]) if years else None


def _kind(text: str) -> str:
    """Of a work that names no venue."""
    if _LATER_VENUE.search(text):
        return "article"
    kind = next((kind for kind, sign in _KINDS if re.search(sign, text)), "")
    return kind or ("book" if PUBLISHER.search(text) else "misc")
