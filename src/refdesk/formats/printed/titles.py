"""Finds where a citation's title ends, and the place of publication starts."""

import re

from ...matching.venues import looks_like_a_venue
from .authors import UPPER, YEAR
from .identifiers import GAP
from .places import MONTH, PUBLISHER

_QUOTED = re.compile(r"(?:[“\"„«]|``|‘‘|''|’’|[‘'])")
_CLOSING = re.compile(r"(?P<before>[,.?!]?) ?(?:[”\"“»]|''|’’|[’'](?!\w))(?P<after>[,.;]?) ?")
_MARK = re.compile(
    rf"[.?!][”\"’]?(?: |$|(?=In\b|{GAP})|(?<=[a-z]{{3}}\.)(?=[A-Z][a-z]+ |IEEE|ACM))|[,;] | (?=[(\[{GAP}]|{YEAR} |In: |[Ii]n Proc)|{GAP}"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[Vv]s|e\.g|i\.e|et al|etc|Mr|Mrs|Ms|Dr|St|[Nn]o|Inc|Jr|approx|v)|\.[^\W\d]|\.\.|\. \.)$"
)
_DETAILS = re.compile(
    rf"[(\[]?(?:{GAP}|(?:{MONTH} )?(?:\d\d?,? )?{YEAR}[a-z]?(?:[.,;)\]{GAP}]|$| {GAP}| URL| ar[Xx]iv)"
    r"|(?i:arxiv\b|corr\b|(?:bio|med)rxiv|preprint|(?:vol(?:ume)?|pages?|pp?|chapter|no)\b\.? ?\d|tech(?:nical|\.) rep"
    r"|ph\.? ?d\b|(?:master|doctoral|bachelor).{0,3} (?:thesis|dissertation)|\d\w\w ed|to appear|submitted|unpublished"
    r"|in press|in preparation|available (?:at|on|from)|retrieved|accessed|online\]|url\b|in:|in proc|proc\.|proceedings of)"
    rf"|[Ii]n (?=[{UPPER}\d])(?!-))"
)
_NUMBERED = re.compile(
    rf"[{UPPER}](?:[^\W\d]|[ &:/’'()-]|\.(?<![a-z]{{9}}\.)){{1,90}}?[,.]? ?"
    rf"(?:[Vv]ol(?:ume|\.)? ?\d|pp\. ?\d|pages \d|\(?\d+ ?(?:[,:;(.)]|$| \d))"
)
_UNTITLED = re.compile(
    rf"(?:(?:[{UPPER}][^\W\d]{{0,14}}\.? ?|(?:of|and|&|de) ){{1,7}},? ?(?:\({YEAR}\),? ?)?\d+ ?(?:\(\d{{1,2}}\))?"
    rf"(?:[,:] ?(?:no\. ?\d+,? )?(?:\({YEAR}\) ?)?[A-Z]?\d|,? ?\({YEAR}\),? ?[A-Z]?\d| \d)"
    rf"|\(?(?:{YEAR}\)?[,.]? )?\[?(?:(?i:arxiv )?(?i:preprint |e-prints,? ))?{GAP})"
)
_ENDS_A_SENTENCE = re.compile(r"(?:\w{9}|\w \w{7,}|\w \w{2,} \w{5,})\. [A-Z]\w|\w{4}\. (?:ACM|IEEE|Nature|Science)\b")
"""What tells "Paper Lanterns. Optics 3, 45" from "New J. Opt. 3, 45"."""
_LONGEST_WORD = 12
"""No abbreviation is longer."""


def split_title(text: str, emphasised: tuple[str, ...], by_commas: bool) -> tuple[list[str], str]:
    """The likely titles, the likeliest first, and what follows that one."""
    journal = _UNTITLED.match(text)
    if journal and not _ENDS_A_SENTENCE.search(journal[0]):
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
        return bool(
            _DETAILS.match(rest)
            or (
                re.match(rf"{YEAR} [A-Z].* \d", rest)
                and "." not in before
                and rest.endswith(tuple("0123456789"))
            )
        )
    if sign == ".":
        if _ABBREVIATION.search(before):
            return bool(_DETAILS.match(rest)) or (
                not before.lower().endswith("vs") and _is_place(rest, emphasised)
            )
        return True if not rest[0].islower() or _is_place(rest, emphasised) or not _has_more(rest) else None
    if sign in "?!":
        return _is_place(rest, emphasised) or None
    if _DETAILS.match(rest):
        return True
    if by_commas:
        return _is_place(rest, emphasised) or rest.startswith("in ") or None
    return _is_place(rest, emphasised) and not _has_more(rest)


def _has_more(text: str) -> bool:
    """Whether a place starts after a later stop."""
    stops = re.finditer(r"(?<=\w{3}|..[)\d])[.?!] ", text[:300])
    return any(
        _is_place(text[stop.end() :], ()) and not re.match(rf"[\d{GAP}]|pp|URL", text[stop.end() :])
        for stop in stops
    )


def _is_place(text: str, emphasised: tuple[str, ...]) -> bool:
    if _DETAILS.match(text) or text.startswith(emphasised) or PUBLISHER.match(text):
        return True
    piece = re.split(r"[,?!]|(?<=\w{5})\. ", text[:200], maxsplit=1)[0]
    if re.search(rf"\. (?:In\b|ar[Xx]iv|CoRR)", piece) or not piece[:1].isupper():
        return False
    numbered = _NUMBERED.match(text)
    is_journal = numbered and not re.search(rf"(?<=\w{{5}})\. \w.*[a-z] [a-z]|, {YEAR}\W", numbered[0])
    return bool(is_journal and _is_mostly_capitals(numbered[0] if numbered else "")) or looks_like_a_venue(
        piece
    )


def _is_mostly_capitals(text: str) -> bool:
    return len(re.findall(r"\b[a-z]{4,}", text)) <= len(re.findall(r"\b[A-Z]", text))


def _longer(text: str, mark: re.Match[str], emphasised: tuple[str, ...]) -> list[int]:
    """A title may have two sentences."""
    rest = text[mark.end() :]
    if mark[0][0] != "." or _is_place(rest, emphasised):
        return []
    stop = re.search(r"(?<=\w\w)[.?!] ", rest)
    return [mark.end() + stop.end()] if stop and _has_more(rest) else []
