"""Reads what follows a citation's title: the venue, its numbers and the year."""

import re

from msgspec import Struct

from ...matching.venues import looks_like_a_venue
from ..bibtex.references import is_informal
from .authors import YEAR
from .identifiers import GAP

MONTH = r"(?i:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?)"
PUBLISHER = re.compile(
    r"(?:The )?(?:Springer|Elsevier|(?:John )?Wiley|Addison|Prentice|McGraw|Morgan (?:Kaufmann|&)|Kluwer|Routledge|Pearson"
    r"|O.Reilly|Birkh|North.Holland|World Scientific|Curran|Citeseer|Chapman|Dover|Penguin|Sage\b|SAGE\b|Athena Sci"
    r"|(?:[\w&]{1,20} ){1,4}(?i:press|publishers?|publishing|publications|books|verlag)\b)"
)
_SOCIETY = r"(?:IEEE(?: Computer Society)?|ACM|PMLR|SIAM|AAAI Press|Association for Comput\w+ \w+|OpenReview\.net)(?:[,.;]|$| \()"
_DASH = r" ?(?:[–—]|-{1,2}) ?"
_PAGES = rf"[A-Za-z]?\d{{1,7}}(?::\d+)?(?:{_DASH}[A-Za-z]?\d{{1,7}}(?::\d+)?)?(?![\w])"
_RANGE = rf"\d{{1,6}}{_DASH}\d{{1,6}}\b"
_DATED = rf"\((?:{MONTH}[ /–-]*){{0,2}}{YEAR}[a-z]?\)"
_ISSUE = r"\d{1,5}(?:[–/-]\d{1,2})?"
_JOURNAL_NUMBERS = [
    re.compile(pattern)
    for pattern in (
        rf"{YEAR}(?: \w{{3}}(?: \d\d?)?)? ?[;,] ?(?P<volume>\d+) ?(?:\((?P<number>{_ISSUE})\))?: ?(?P<pages>{_PAGES})",
        rf"(?P<volume>\d+)(?:, (?:no\. )?(?P<number>{_ISSUE}))? {_DATED}[,:] (?P<pages>{_PAGES})",
        rf"(?P<volume>\d+) ?{_DATED},? ?(?:no\. ?(?P<number>{_ISSUE}),? )?(?P<pages>{_PAGES})",
        rf"(?P<volume>\d+) ?\((?!{YEAR})(?P<number>{_ISSUE})\)"
        rf"(?:(?:: ?|,? ?(?!{YEAR}(?!\d|{_DASH}))|, {YEAR}, pp?\. ?)(?P<pages>{_PAGES}))?",
        rf"(?!{YEAR},)(?P<volume>\d+)(?:: ?|, (?={_RANGE}|\w+ \({YEAR}|(?!{YEAR})\w+\.?$)| (?={_RANGE}))(?P<pages>{_PAGES})",
    )
]
_EDITORS = re.compile(r".{0,400}?(?:\((?i:eds?|editors?)\.?\)[,.:]?|, (?:editors?|[Ee]ds?\.)[,:]) ")
_VENUE_END = re.compile(
    rf"[,.:;]? ?(?:[(\[]?(?:\b(?:[Vv]ol(?:ume)?|[Pp]ages?|[Pp]p?|[Nn]o|ser)\b\.? ?(?:\d|(?<=ser\. ))|{GAP}|\bURL\b|\bISBN|\bISSN"
    rf"|\b[Ee]d(?:\.|ited) by)|{_DATED}|\([^()]{{0,60}},[^()]{{0,60}}\)|(?<![\w–-]){_RANGE})"
    rf"|[,.;] \(?(?:\d+\b(?! [A-Z])|{MONTH}(?: \d|,))|(?: |(?<=[A-Za-z.]))(?<!\d)(?!{YEAR}[,.)])\d+(?= ?[(:,]| \d|\.?$)(?!: [A-Z])"
    rf"|(?P<stop>\.) |(?P<comma>,) "
)
_ABBREVIATED = re.compile(
    r"(?i)\b(?:proc|conf|int|intl|symp|trans|ann|annu|assoc|comput|natl?|j|inf|syst|lang|res)$"
)
_MORE_OF_A_NAME = re.compile(
    r"(?:[^,.\d]{1,30}, ){0,2}(?:[^,.\d]{0,30} )?(?:and|&) |[^,.]{0,40}(?:Workshop|Transactions|Conference|Symposium|Journal)"
)
_KINDS = (
    ("phdthesis", r"(?i)\b(?:thesis|dissertation)\b"),
    (
        "techreport",
        r"(?i)\btech(?:nical|\.)? ?(?:rep(?:ort)?|note|memo)\b|(?:working|white) ?paper|research report|\bRFC ?\d",
    ),
    ("software", r"(?i)\bsoftware\b|package version|github|\bversion \d"),
    ("online", r"(?i)\bblog\b|wikipedia"),
    ("book", r"(?i)\bISBN\b|\b(?:\d\w\w|second|third) (?:edn?\b|edition)"),
)
_WORDS_OF_AN_ABBREVIATION = 2
_LETTERS_OF_AN_ABBREVIATION = 9


class Place(Struct, frozen=True):
    kind: str = "misc"
    venue: str = ""
    volume: str = ""
    number: str = ""
    pages: str = ""
    year: int | None = None


def read_place(text: str, emphasised: tuple[str, ...]) -> Place:
    text = re.sub(rf"^\(?{YEAR}[a-z]?\)?[.,]? (?=\D)(?!IEEE|ACM|Int|Conf)", "", text.lstrip(" .,;:")), text
    text, whole = text[0], text[1]
    within = re.match(r"(?:[Ii]n:? )+(?!press|prep)|In(?=[A-Z])", text)
    text = text[within.end() :] if within else text
    editors = _EDITORS.match(text) if within else None
    if editors and not looks_like_a_venue(editors[0]):
        text = text[editors.end() :]
    name = next((span for span in emphasised if text.startswith(span)), "") or _name(text)
    after = text[len(name) :].lstrip(" .,;:")
    numbers = _numbers(after)
    year = _year(whole, numbers.get("pages", ""))
    is_name = bool(re.search(r"[^\W\d]{2}", name)) and not is_informal(name) and not re.match(_NO_NAME, name)
    is_publisher = bool(PUBLISHER.match(name) or re.match(_SOCIETY, name)) and not numbers.get("volume")
    is_numbered = "volume" in numbers and "pages" in numbers
    if not is_name or is_publisher or not (within or is_numbered or looks_like_a_venue(name)):
        return Place(kind=_kind(whole), year=year)
    is_meeting = bool(within or re.search(r"(?i)\bproc|conf|sympos|workshop", name))
    if is_meeting and not re.search(r"(?i)\bvol", after):
        numbers = {"pages": numbers.get("pages", "")}
    kind = "inproceedings" if is_meeting else "article"
    if within and not looks_like_a_venue(name) and PUBLISHER.search(after):
        kind = "incollection"
    return Place(kind=kind, venue=name, year=year, **numbers)


_NO_NAME = (
    rf"(?i)accessed|retrieved|available|online\W*$|url\b|[(\[]|{MONTH}(?: \d|$)|(?:vol(?:ume)?|pages|pp)\b"
)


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
    text = re.sub(r"(?i)(?:accessed|retrieved|visited|IS[SB]N)\b[^\0]{0,30}", "", text)
    enclosed = re.search(rf"\((?:{MONTH} )?({YEAR})[a-z]?\)", text)
    years = re.findall(rf"(?<![\w:–/-])(?<!\d\.)({YEAR})[a-z]?(?![\w–/-]|\.\d)", text)
    if pages in years:
        years.remove(pages)
    if enclosed:
        return int(enclosed[1])
    return int(years[-1]) if years else None


def _kind(text: str) -> str:
    """Of a work that names no venue."""
    kind = next((kind for kind, sign in _KINDS if re.search(sign, text)), "")
    return kind or ("book" if PUBLISHER.search(text) else "misc")
