"""Reads the people at the start of a citation, and the year that may follow them."""

import re

from msgspec import Struct

from ...papers.people import PARTICLES, AuthorList

UPPER = "A-ZÀ-ÖØ-ÞĀ-žȘȚΑ-ΩА-Я"
YEAR = r"(?:1[6-9]|20)\d\d"

_PARTICLE = "(?:{})".format(
    "|".join(sorted(PARTICLES | {"d[aeiou]", "l[ae]", "[ae]l", "y", "e", "zu", "af", "op"}))
)
_LETTERS = r"(?:[^\W\d_]|[’'`´¨ˇ˜¸˘\u0300-\u036f]|(?:- ?|–)(?=[^\W\d_])| (?=[á-ÿ][a-z]{2})){1,40}+"
"""A PDF may have a space after a hyphen, or before an accent."""
_WORD = rf"(?!AND\b)(?:d[’']|[ae]l-)?[{UPPER}]{_LETTERS}"
_FAMILY = rf"(?:{_PARTICLE} ){{0,3}}{_WORD}(?: (?:{_PARTICLE} ){{0,2}}{_WORD}){{0,2}}"
_SUFFIX = r"(?:,? (?:Jr\b\.?|Sr\b\.?|III?\b|3rd\b))?"
_INITIAL = rf"(?:[{UPPER}]|Th|Ch|Ph)(?:-[^\W\d])?\."
_INITIALS = rf"{_INITIAL}(?:(?: ?-? ?{_INITIAL}| ?-?[a-z]\.)){{0,4}}"
_BARE_INITIALS = rf"[{UPPER}](?:[ -]?[{UPPER}]){{0,3}}(?![\w’'-])"
_ENDS = rf"(?= ?[,;:.(\[“\"‘]| and | AND | ?& | et\.? al| {YEAR}|$)"
_ANY_WORD = (
    rf"(?!(?:and|AND|et|of|for|the|in|on|with|to|from|an?|is|are|via|using) )(?:[^\W\d_]{_LETTERS}|[{UPPER}])"
)

_STRAY_STOP = rf"{_WORD}\. (?=(?:[B-Z]|A\.)\.? {_WORD}(?:, [{UPPER}]|,? and [{UPPER}]))|Yu\. (?=[A-Z]\.)"

# Roe, J. A.
_INVERTED = re.compile(
    rf"(?P<family>{_FAMILY}){_SUFFIX}, (?P<given>{_INITIALS}(?: {_BARE_INITIALS}(?=[,;]))?"
    rf"(?: {_PARTICLE}(?=[,.;]))?|{_BARE_INITIALS}{_ENDS}){_SUFFIX}"
)
# Roe JA
_VANCOUVER = re.compile(
    rf"(?P<family>{_FAMILY}) (?P<given>{_INITIALS}(?=[,;:]| and | &| et al| \(?{YEAR})"
    rf"|{_BARE_INITIALS}{_ENDS}){_SUFFIX}"
)
_TWO_AS_IN_VANCOUVER = re.compile(rf"{_FAMILY} (?!AI){_BARE_INITIALS}, {_FAMILY} {_BARE_INITIALS}[,.]")
# Roe, Jane
_SPELLED_OUT = re.compile(
    rf"(?P<family>(?:(?<= and )|(?<=; )){_FAMILY}|(?:{_PARTICLE} ){{0,2}}{_WORD}), "
    rf"(?P<given>{_WORD}(?: {_WORD})?(?: {_INITIALS}| {_BARE_INITIALS})?)"
    rf"(?:(?<=\.)|{_ENDS})"
)
# Jane A. Roe
_GIVEN_FIRST = re.compile(
    rf"(?P<name>(?>{_INITIALS} ?|(?:Md|St|Dr|Mohd)\. |{_STRAY_STOP}|\({_WORD}\) |{_ANY_WORD} ){{0,6}}"
    rf"(?:{_WORD}(?: {_INITIALS}(?=, | and ))?|(?<=\. )[^\W\d]{_LETTERS}(?=,)"
    rf"|(?<=\w )[{UPPER}](?=,|\. {YEAR}))){_SUFFIX}{_ENDS}"
)
# Anything short, such as a user name
_LOOSE = re.compile(
    rf"(?P<name>(?:{_INITIALS} ?)?(?:[\w’'@:-]{{1,30}} ){{0,3}}[\w’'@-]{{1,30}})(?=, |\. {YEAR}[a-z]?\. )"
    r"|(?<=, and )[a-z]{2,30}(?=\. )"
)
_UNPARTED = re.compile(rf"(?:,? and |,? & |, |^)(?P<name>{_INITIALS} ?(?:{_PARTICLE} ){{0,2}}{_WORD})(?= )")
"""The last name, with no mark between it and the title."""
_ORGANISATION = re.compile(rf"(?P<name>[\w@&/.-]{{2,30}}?)(?=[.,] [“\"]|\. |,? \({YEAR})")
_SEPARATOR = re.compile(
    r"(?P<last>[,;]? (?:and|AND|und) |[,;]? ?& ?)|[,;] ?(?::?, )?(?:(?:\.\.\.|…|\. \. \.),? ?(?:& )?)?"
)
_OTHERS = re.compile(r"[,; ]{0,4}(?:and |& )?(?:et\.? ?al\b|ET AL\b|(?:\d+ )?others\b)")
_EDITORS = re.compile(r"[,.]? ?(?:\((?i:eds?|editors?)\.?\)|editors?\b|[Ee]ds?[.,])")
_COLLABORATION = re.compile(r"(?:[\w-]{1,20} ){1,4}[Cc]ollaborations?, (?=[A-Z]\.)")
_OF_COLLABORATION = re.compile(r"\.? ?[(\[][\w ,-]{1,60}[Cc]ollaborations?[)\]]")
_JOURNAL = re.compile(r"(?:[A-Z][a-z]{0,12}\.? ){2,7}\d")
"""Such as "J. Opt. 3", which starts like a name."""
_DITTO = re.compile(r"[—–_-]{2,}|—")
_DATE = re.compile(
    rf"[.,:;]{{0,2}} ?(?:[(\[](?:[A-Z][a-z]{{2,8}}\.? )?(?P<enclosed>{YEAR})[a-z]?"
    r"(?:[,/ ][\w ,.–-]{0,24})?[)\]]"
    rf"|(?P<bare>{YEAR})(?:[a-z]|(?:-\d\d){{1,2}})?(?=[.,:;]|$| [“\"])|[(\[]?n\. ?d\.(?:-?[a-z])?[)\]]?)"
)
_UP_TO_DATE = re.compile(
    rf"(?:[^.“\"?\0]|(?<!\w\w)\.){{2,600}}?(?=\. {YEAR}[a-z]?\. \S|\.? \({YEAR}[a-z]?\)\. \S)"
)
_STYLES = (
    (_INVERTED, _INVERTED, _GIVEN_FIRST),
    (_VANCOUVER, _VANCOUVER, _GIVEN_FIRST),
    (_SPELLED_OUT, _SPELLED_OUT, _GIVEN_FIRST),
    (_GIVEN_FIRST, _GIVEN_FIRST, _LOOSE),
)
"""The form of the first name, the usual form of the others, and a form that an odd one may have.

The style that reads furthest wins, and of equals the first.
"""
_MOST_ODD_NAMES = 3
"""In a row. More are the parts of a title."""
_WORDS_OF_A_FAMILY_NAME = 3
_NAMES_PER_SMALL_WORD = 4
"""Few names have a word in lower case, but most titles do."""


class Head(Struct, frozen=True):
    authors: AuthorList
    year: int | None
    rest: str
    ends_in_comma: bool
    """Commas, not stops, may then part the other fields too."""
    is_sure: bool
    """Initials, a year or "et al." show that these are people, and not the start of a title."""


def read_head(text: str) -> Head:
    collaboration = _COLLABORATION.match(text)
    start = collaboration.end() if collaboration else 0
    styles = _plain_style(text) or _STYLES
    names, end = max((_read_list(text, start, style) for style in styles), key=lambda read: read[1])
    if not names:
        names, end = _without_people(text)
    unparted = _UNPARTED.match(text, end if names else start)
    if unparted:
        names, end = [*names, unparted["name"]], unparted.end()
    others = _OTHERS.match(text, end) if names else None
    end = others.end() if others else end
    for remark in (_OF_COLLABORATION, _EDITORS):
        found = remark.match(text, end)
        end = found.end() if found and names else end
    date = _DATE.match(text, end)
    wider = None if date or others else _UP_TO_DATE.match(text)
    if wider and wider.end() > end and _is_all_names(wider[0][end:]):
        names, end = _rough_names(wider[0]), wider.end()
        date = _DATE.match(text, end)
    is_cut = bool(others or re.search(r"…|\.\.\.|\. \. \.", text[:end]))
    has_initials = bool(re.search(rf"\b[{UPPER}]\b", text[:end]))
    year = date and (date["enclosed"] or date["bare"])
    end = date.end() if date else end
    return Head(
        authors=AuthorList(tuple(names), is_cut),
        year=int(year) if year else None,
        rest=text[end:].lstrip(" .,:;"),
        ends_in_comma=text[end : end + 2].lstrip(".").startswith(","),
        is_sure=bool(names and (date or others or has_initials)),
    )


def _plain_style(text: str) -> list[tuple[re.Pattern[str], ...]]:
    """Two names that start with the family's settle it. Another style would read on into the title."""
    first = _INVERTED.match(text)
    separator = _SEPARATOR.match(text, first.end()) if first else None
    if separator and _INVERTED.match(text, separator.end()):
        return [style for style in _STYLES if style[0] is _INVERTED]
    return [style for style in _STYLES if style[0] is _VANCOUVER and _TWO_AS_IN_VANCOUVER.match(text)]


def _read_list(text: str, start: int, style: tuple[re.Pattern[str], ...]) -> tuple[list[str], int]:
    first, usual, odd = style
    name = first.match(text, start)
    if not name or not _may_lead(name, text):
        return [], 0
    names, end = [_spelled(name)], name.end()
    sure_count, sure_end = 1, end
    uses_initials = first is not _SPELLED_OUT and bool(re.search(rf"^[{UPPER}]\.", names[0]))
    is_closed = False
    while True:
        separator = _SEPARATOR.match(text, end)
        if _OTHERS.match(text, end) or (_DATE.match(text, end) and not text.startswith(",", end)):
            return names, end
        if not separator or (is_closed and not separator["last"]):
            break
        if _JOURNAL.match(text, separator.end()) and len(names) > sure_count:
            break
        name = usual.match(text, separator.end()) or odd.match(text, separator.end())
        name = name or _LOOSE.match(text, separator.end())
        if not name or name[0][0].isdigit():
            break
        names.append(_spelled(name))
        end = name.end()
        is_usual = name.re is usual and (not uses_initials or "." in name[0])
        # An odd one may be the title's first words, unless more names follow.
        if is_usual or (separator["last"] and _may_close(name, len(names) - sure_count)):
            sure_count, sure_end = len(names), end
            is_closed = bool(separator["last"])
        elif len(names) - sure_count > _MOST_ODD_NAMES and first is not _INVERTED:
            break
    # "Roe, J. Moths" is not Roe and J. Moths.
    is_inverted = first is _GIVEN_FIRST and sure_count == 2 and not is_closed and _INVERTED.match(text, start)
    return ([], 0) if is_inverted else (names[:sure_count], sure_end)


def _may_close(name: re.Match[str], odd_names: int) -> bool:
    return name.string.startswith(".", name.end()) or (odd_names == 1 and name.re is not _LOOSE)


def _may_lead(name: re.Match[str], text: str) -> bool:
    if name.re is _SPELLED_OUT:  # "Roe, Jane" but not "OpenAI, Jane Roe"
        given = re.sub(rf" [{UPPER}]\b\.?", "", name["given"])
        return " " not in given or text.startswith(" and", name.end())
    if name.re is _VANCOUVER:  # "Roe J. A title" but not "Jane A. Roe, ..." or "Meta AI"
        other = _GIVEN_FIRST.match(text, name.start())
        is_middle = (
            other
            and other.end() > name.end()
            and len(other[0][name.end() :].split()) <= _WORDS_OF_A_FAMILY_NAME
        )
        return not is_middle and name["given"] != "AI"
    if name.re is _GIVEN_FIRST:
        small = [word for word in name[0].split() if word.islower() and not re.fullmatch(_PARTICLE, word)]
        is_listed = _SEPARATOR.match(text, name.end()) or _DATE.match(text, name.end())
        is_heading = text.startswith(":", name.end()) and "." not in name[0]
        return not is_heading and (not small or "." in name[0] or bool(len(small) == 1 and is_listed))
    return True


def _spelled(name: re.Match[str]) -> str:
    if "name" in name.re.groupindex:
        return re.sub(r"\.(?=\w\w)", ". ", _joined(name["name"] or name[0]))
    given = name["given"]
    if given.isupper() and "." not in given:
        given = " ".join(f"{letter}." for letter in given if letter.isalpha())
    return f"{_joined(name['family'])}, {given}"


def _joined(name: str) -> str:
    return re.sub(r"(?<=-) |(?<=[a-z]) (?=[á-ÿ])", "", name)


def _without_people(text: str) -> tuple[list[str], int]:
    ditto = _DITTO.match(text)
    if ditto:
        return [], ditto.end()
    found = _ORGANISATION.match(text)
    return ([found[0]], found.end()) if found else ([], 0)


def _is_all_names(text: str) -> bool:
    small = re.findall(r"\b(?!and\b|for\b|the\b)[a-z]{3,}", text)
    return len(small) <= 1 + text.count(",") // _NAMES_PER_SMALL_WORD and not re.search(r"\d|: ", text)


def _rough_names(text: str) -> list[str]:
    """For a list that no style fits. Initials go with the name before them."""
    names: list[str] = []
    for piece in filter(None, map(str.strip, re.split(r"[,;&]| and ", text))):
        if names and re.fullmatch(rf"[{UPPER}. -]{{1,8}}", piece):
            names[-1] += f", {piece}"
        else:
            names.append(piece)
    return names
