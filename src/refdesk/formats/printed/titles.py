"""Finds where a citation's title ends, and the place of publication starts."""

import re

from ...matching.venues import looks_like_a_venue
from .authors import UPPER, YEAR
from .identifiers import GAP
from .places import MONTH, PUBLISHER

_QUOTED = re.compile(r"(?:[“\"„«]|``|‘‘|''|’’|[‘'])")
_CLOSING = re.compile(r"(?P<before>[,.?!]?) ?(?:[”\"“»]|''|’’|[’'](?!\w))(?P<after>[,.;]?) ?")
# Where a title could end.
_MARK = re.compile(
    rf"[.?!][”\"’]?(?: |$|(?=In\b|{GAP})|(?<=[a-z]{{3}}\.)(?=[A-Z][a-z]+ |IEEE|ACM))|[,;] "
    rf"| (?=[(\[{GAP}]|{YEAR} |In: |[Ii]n Proc)|{GAP}"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[Vv]s|e\.g|i\.e|et al|etc|Mr|Mrs|Ms|Dr|St|[Nn]o|Inc|Jr|approx|v)|\.[^\W\d]|\.\.|\. \.)$"
)
# What can only follow a title: a date, a locator, or the words that lead to a venue.
_DETAILS = re.compile(
    rf"[(\[]?(?:{GAP}|(?:{MONTH} )?(?:\d\d?,? )?{YEAR}[a-z]?(?:[.,;)\]{GAP}]|$| {GAP}| URL| ar[Xx]iv)"
    r"|(?i:arxiv\b|corr\b|(?:bio|med)rxiv|preprint|(?:vol(?:ume)?|pages?|pp?|chapter|no)\b\.? ?\d"
    r"|tech(?:nical|\.) rep"
    r"|ph\.? ?d\b|(?:master|doctoral|bachelor).{0,3} (?:thesis|dissertation)|\d\w\w ed|to appear|submitted"
    r"|unpublished"
    r"|in press|in preparation|available (?:at|on|from)|retrieved|accessed|online\]|url\b|in:|in proc"
    r"|proc\.|proceedings of)"
    rf"|[Ii]n (?=[{UPPER}\d])(?!-))"
)
# A name and then numbers, as a journal has.
_NUMBERED = re.compile(
    rf"[{UPPER}](?:[^\W\d]|[ &:/’'()-]|\.(?<![a-z]{{9}}\.)){{1,90}}?[,.]? ?"
    rf"(?:[Vv]ol(?:ume|\.)? ?\d|pp\. ?\d|pages \d|\(?\d+ ?(?:[,:;(.)]|$| \d))"
)
# A journal or an id comes at once, as in physics.
_UNTITLED = re.compile(
    rf"(?:(?:[{UPPER}][^\W\d]{{0,14}}+\.? ?|(?<=\. [A-Z]): |(?:of|and|&|de) ){{1,7}},? ?"
    rf"(?:\({YEAR}\),? ?)?\d+ ?"
    r"(?:\(\d{1,2}\))?"
    rf"(?:[,:] ?(?!{YEAR}[a-z]?(?:\.|$))(?:no\. ?\d+,? )?(?:\({YEAR}\) ?)?[A-Z]?\d"
    rf"|,? ?\({YEAR}\),? ?[A-Z]?\d| \d)"
    rf"|\(?(?:{YEAR}\)?[,.]? )?\[?(?:(?i:arxiv )?(?i:preprint |e-prints,? ))?{GAP})"
)
_AS_IN_ASTRONOMY = re.compile(
    r"(?:(?:Journal|Transactions) of [^\d]{1,60}|(?:[A-Z][A-Za-z&.]{0,14}+ ?|(?:of|and|&) ){1,6}+), \d+, "
    rf"(?!{YEAR}\.)[A-Z]?\d+P?\b(?![–-])"
)
_NOT_YET = re.compile(
    r"(?i)\(?(?:in preparation|in press|(?:private|personal) communication|unpublished"
    r"|to be published)\b[\W\d]*$"
)
_ENDS_A_SENTENCE = re.compile(
    r"(?:\w{9}|\w \w{7,}|\w \w{2,} \w{5,})\. [A-Z]\w|\w{4}\. (?:ACM|IEEE|Nature|Science)\b"
)
"""What tells "Paper Lanterns. Optics 3, 45" from "New J. Opt. 3, 45"."""
_SHORT_TITLE = re.compile(
    r"(?!Astron|Angew|Commun|Comput|Inorg|Physica|Nature|Science|IEEE|ACM|SIAM|Acta|Journal|Nuovo"
    r"|Solid State)"
    r"(?:\w{5,}|\w+(?: \w+){0,5} \w{3,})(?<!phys)\. [A-Z]"
)
"""A title, unless it is how a journal's abbreviation starts."""
_AS_IN_SCOPUS = re.compile(rf"{YEAR} [A-Z][^,]* \d+--\d")
"""Only spaces part the fields."""
_DATED_VOLUME = re.compile(rf"[{UPPER}][^,\d]{{1,90}}\d+(?: ?\(\d+\)|, \w+)? \({YEAR}\)")
_NO_JOURNAL = re.compile(rf"(?<=\w{{5}})\. \w.*[a-z] [a-z]|, {YEAR}\W")
_STOP = re.compile(r"(?<=\w{3}|..[)\d])[.?!] ")
_LOOK_AHEAD = 200
"""Characters: enough for the rest of a title, or for a venue's name."""
_LONGEST_WORD = 12
"""No abbreviation is longer."""


def split_title(text: str, emphasised: tuple[str, ...], by_commas: bool) -> tuple[list[str], str]:
    """The likely titles, the likeliest first, and what follows that one."""
    if _NOT_YET.match(text) or (by_commas and _AS_IN_ASTRONOMY.match(text)):
        return [], text
    journal = _UNTITLED.match(text)
    is_short_title = not by_commas and _SHORT_TITLE.match(text)
    if journal and not is_short_title and not _ENDS_A_SENTENCE.search(journal[0]):
        return [], text
    marked = _quoted(text) or _in_italics(text, emphasised)
    if marked:
        return [_trimmed(marked[0])], marked[1]
    doubtful: list[int] = []
    for mark in _MARK.finditer(text, 1):
        ends = _ends_title(text, mark, emphasised, by_commas)
        end = mark.end() if mark[0][0] in "?!" else mark.start()
        if ends is None:
            doubtful.append(end)
        elif ends:
            rest = text[mark.end() :]
            others = [*doubtful[::-1], *_longer(text, mark, emphasised)]
            return [_trimmed(text[:bound]) for bound in (end, *others[:2])], rest
    return [_trimmed(text[:bound]) for bound in (len(text), *doubtful[::-1][:2])], ""


def _trimmed(title: str) -> str:
    return title.replace(GAP, "").strip(" .,;:([")


def _quoted(text: str) -> tuple[str, str] | None:
    """Not a quotation with which a title only starts."""
    opening = _QUOTED.match(text)
    if not opening:
        return None
    for closing in _CLOSING.finditer(text, opening.end() + 1):
        title, rest = text[opening.end() : closing.end("before")], text[closing.end() :]
        is_nested = title.count("“") > title.count("”") or (
            opening[0] in '“"' and closing[0].strip(" ,.?!;") == "’"
        )
        is_punctuated = closing["after"] or closing["before"] in (",", ".")
        if not is_nested and (is_punctuated or not rest or _is_place(rest, ())):
            return title, rest
    return None


def _in_italics(text: str, emphasised: tuple[str, ...]) -> tuple[str, str] | None:
    for span in emphasised:
        if text.startswith(span) and text[len(span) : len(span) + 2].strip()[:1] in ("", ",", ".", "("):
            return span, text[len(span) :].lstrip(" ,.")
    return None


def _ends_title(text: str, mark: re.Match[str], emphasised: tuple[str, ...], by_commas: bool) -> bool | None:
    """None if it may, but more likely does not."""
    sign, rest = mark[0][0], text[mark.end() :]
    before = text[max(0, mark.start() - _LONGEST_WORD) : mark.start()]
    if sign == GAP or not rest:
        return True
    if sign == " ":
        return bool(_DETAILS.match(rest) or _AS_IN_SCOPUS.match(rest) or PUBLISHER.match(rest, 1))
    if sign in ",;" and not by_commas:
        return bool(_DETAILS.match(rest)) or (_is_place(rest, emphasised) and not _has_more(rest))
    if before.lower().endswith(" vs"):
        return False
    if _is_place(rest, emphasised):
        return True
    if sign in ",;" and _DATED_VOLUME.match(rest):
        return True
    if sign in ",;":
        return None if rest[0].isupper() else rest.startswith("in ")
    if sign == "." and _ABBREVIATION.search(before):
        return False
    may_go_on = sign in "?!" or (rest[0].islower() and _has_more(rest))
    return None if may_go_on else True


def _has_more(text: str) -> bool:
    """Whether a venue starts after a later stop."""
    rests = (text[stop.end() :] for stop in _STOP.finditer(text[:_LOOK_AHEAD]))
    return any(_is_place(rest, ()) and not re.match(rf"[\d{GAP}]|pp|URL", rest) for rest in rests)


def _is_place(text: str, emphasised: tuple[str, ...]) -> bool:
    if _DETAILS.match(text) or text.startswith(emphasised) or PUBLISHER.match(text):
        return True
    piece = re.split(r"[,?!]|(?<=\w{5})\. ", text[:_LOOK_AHEAD], maxsplit=1)[0]
    if re.search(r"\. (?:In\b|ar[Xx]iv|CoRR)", piece) or not piece[:1].isupper():
        return False
    numbered = _NUMBERED.match(text)
    if numbered and _is_mostly_capitals(numbered[0]) and not _NO_JOURNAL.search(numbered[0]):
        return True
    return looks_like_a_venue(piece)


def _is_mostly_capitals(text: str) -> bool:
    return len(re.findall(r"\b[a-z]{4,}", text)) <= len(re.findall(r"\b[A-Z]", text))


def _longer(text: str, mark: re.Match[str], emphasised: tuple[str, ...]) -> list[int]:
    """A title may have two sentences."""
    rest = text[mark.end() :]
    if mark[0][0] != "." or _is_place(rest, emphasised):
        return []
    stop = re.search(r"(?<=\w\w)[.?!] ", rest)
    return [mark.end() + stop.end()] if stop and _has_more(rest) else []
