"""The names of a paper's parts, as papers print them and as people type them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from .outline import Section, in_arabic, number_and_name

FLOATS = {
    "table": "tab tbl tabelle tableau tabla",
    "figure": "fig abbildung abb figura",
    "algorithm": "alg algo",
    "listing": "lst",
    "scheme": "",
}
STATEMENTS = {
    "theorem": "thm th theo",
    "lemma": "lem lemmata",
    "proposition": "prop",
    "corollary": "cor coro corollaries",
    "definition": "def defn",
    "assumption": "assump",
    "conjecture": "conj",
    "remark": "rem rmk",
    "example": "",
    "claim": "",
}
_OTHERS = {"equation": "eq eqn equ formula formulae", "footnote": "fn", "reference": "ref citation"}
_KINDS = {
    spelling + plural: kind
    for kind, others in (FLOATS | STATEMENTS | _OTHERS).items()
    for spelling in (kind, *others.split())
    for plural in ("", "s")
}
_SUPPLEMENTARY = ("supplementary", "supplemental", "suppl", "supp")

NUMBER = (
    r"(?:(?:[A-Z]{1,3}[.-]?)?\d{1,4}|[IVX]{1,6}|[A-Z])(?:\.(?:\d{1,3}|[A-Z]\b)){0,4}"
    r"(?:(?<=\d)\.?[A-Za-z])?['′]?"
)
_WORDS = r"[^\W\d_]+(?:\.? [^\W\d_]+){0,3}?"
_NAME = (
    rf"(?i)(?P<kind>{_WORDS})(?:\.? |\.|(?=[\d(\[]))(?:#|no\. ?)?[(\[]?(?P<number>{NUMBER}(?:-\d+)?)[)\]]?"
    r"(?: ?\((?P<panel>[a-z])\))?"
)
_NUMBER_FIRST = r"(?i)(?P<number>S\d{1,3}) (?P<kind>Table|Fig|Figure)(?P<panel>)"
_BY_SIGNS = {
    "footnote": r"\[\^(\w{1,20})\]",
    "reference": r"(?i)(?:(?:refs?|references?)\.? ?)?\[([^\[\]]{1,100})\]",
    "equation": r"(?i)(?:(?:eqn?|equation)\.? ?)?\(([^()\s]{1,20})\)",
}

_DASH = r" ?(?:[-–—−‐‑]|--|to|through) ?"
_ITEM = rf"[(\[]?{NUMBER}(?!\w|\.\d)[)\]]?(?: ?\([a-z]\))?"
_LIST = rf"{_ITEM}(?:(?:{_DASH}|,? (?:and|or|&) |, ?){_ITEM}){{0,20}}"
_RANGE_OR_NUMBER = rf"(?<![a-z])({NUMBER})(?:[)\]]?{_DASH}[(\[]?({NUMBER}))?"
# A bare "(2)" may as well count the items of a sentence.
_BEFORE_BARE_EQUATION = (
    r"in|into|by|from|of|see|to|with|via|[a-z]+ing|inequality|identity|problem|condition|bound|objective|loss"
    r"|system|estimate|relation|constraint|expression"
)
_OF_ANOTHER_WORK = re.compile(r" (?:of|in|from) (?:\[|\w+ et al)")
_INSIDE_CITATION = re.compile(r"\[[^\[\]]+, \Z")
_ABOUT = re.compile(r"(?i)\b(?:of|for|to|in|on|from) ")
_LOOK_BACK = 60  # characters, for the start of a citation


class Name(Struct, frozen=True):
    kind: str
    """Spelt out, in lower case, such as "table" or "extended data figure"."""
    number: str
    """In capitals, with "A.1" as "A1"."""

    @property
    def noun(self) -> str:
        return self.kind.rpartition(" ")[2]

    @property
    def is_known(self) -> bool:
        """Papers also coin their own kinds, such as "Finding", but those may be words of a heading."""
        return self.noun in _KINDS

    @property
    def whole(self) -> "Name":
        """Figure 2 for Figure 2b."""
        return Name(self.kind, re.sub(r"(?<=\d)\.?[A-Z]$", "", self.number))

    @property
    def arabic(self) -> "Name":
        return Name(self.kind, in_arabic(self.number))


def named(kind: str, number: str) -> Name:
    words = [_KINDS.get(word, word) for word in kind.lower().replace(".", " ").split()]
    number = re.sub(r"[\s${}\\]", "", number).upper().replace("′", "'")
    number = re.sub(r"^(?![IVX]{2})([A-Z]+)[.-](?=\d)", r"\1", number)
    if words[1:] and words[0] in _SUPPLEMENTARY:
        return Name(" ".join(words[1:]), "S" + number.removeprefix("S"))
    return Name(" ".join(words), number)


def read_name(text: str) -> Name | None:
    """From a label, or from what a user typed."""
    text = " ".join(text.replace("~", " ").split()).strip("*#.: ")
    text = re.sub(r"(?i)^the ", "", text)
    for kind, pattern in _BY_SIGNS.items():
        found = re.fullmatch(pattern, text)
        if found:
            return named(kind, found[1])
    found = re.fullmatch(_NAME, text) or re.fullmatch(_NUMBER_FIRST, text)
    return named(found["kind"], found["number"] + (found["panel"] or "")) if found else None


def is_heading_of(wanted: str, section: Section) -> bool:
    """Whether the heading is spelt just so."""
    names = (section.heading, number_and_name(section.heading)[1])
    return wanted.strip("#.: ").casefold() in (name.strip(".: ").casefold() for name in names)


def headings_naming(name: Name, sections: Sequence[Section]) -> list[Section]:
    """Such as "4.1 Example 2: a beam", but not "Proof of Theorem 2"."""
    return [
        section
        for section in sections
        if any(not _ABOUT.search(section.heading, 0, at) for at in places_naming(name, section.heading))
    ]


def pdf_page_named(text: str) -> int | None:
    """The 4 of "PDF page 4"."""
    found = re.fullmatch(r"(?i)\s*pdf[ -]?(?:page|p\.?) ?(\d{1,9})\W*", text)
    return int(found[1]) if found else None


def places_naming(name: Name, prose: str) -> Iterator[int]:
    """Where a paragraph refers to a part, also within "Tables 2-4" or "Figs. 1 and 3"."""
    if name.kind == "footnote":
        yield from (found.start() for found in re.finditer(rf"(?i)\[\^{re.escape(name.number)}\]", prose))
        return
    for found in _mention_pattern(name.kind).finditer(prose):
        before = prose[max(found.start() - _LOOK_BACK, 0) : found.start()]
        if _OF_ANOTHER_WORK.match(prose, found.end()) or _INSIDE_CITATION.search(before):
            continue
        kind = (found[1] or "") + name.noun
        for first, last in re.findall(_RANGE_OR_NUMBER, found[2]):
            if _covers(named(kind, first), named(kind, last or first), name):
                yield found.start()
                break


@lru_cache(maxsize=32)
def _mention_pattern(kind: str) -> re.Pattern[str]:
    """Group 1 is what qualifies the noun, such as "Supplementary", and group 2 the numbers."""
    qualifier, _, noun = kind.rpartition(" ")
    nouns = [spelling for spelling, own in _KINDS.items() if own == noun] or [f"{re.escape(noun)}s?"]
    if kind == "equation":
        nouns.append(rf"(?:{_BEFORE_BARE_EQUATION})(?= \()")
    qualifiers = "|".join(filter(None, [*_SUPPLEMENTARY, "extended data", re.escape(qualifier)]))
    return re.compile(rf"\b(?i:((?:{qualifiers})\.? )?(?:{'|'.join(nouns)}))\.?\** ?\**({_LIST})")


def _covers(first: Name, last: Name, name: Name) -> bool:
    if name in (first, first.whole, last, last.whole):
        return True
    ends = [re.fullmatch(r"(.*?)(\d+)", each.whole.arabic.number) for each in (first, name, last)]
    low, own, high = ends
    if not (low and own and high) or first.kind != name.kind or first == last:
        return False
    return low[1] == own[1] == high[1] and int(low[2]) <= int(own[2]) <= int(high[2])
