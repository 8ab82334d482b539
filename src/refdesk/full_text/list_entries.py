"""Part a reference list in Markdown or plain text into its entries. Prose, code and notes give none."""

import re
from itertools import pairwise

from ..papers.reference import Reference
from ..text import one_line

_HEADING = re.compile(
    r"(?im)^(#{1,6} +)?[*_ ]{0,8}(?:(?:\d{1,2}|[IVX]{1,4})\.? +)?"
    r"(?:references?(?: and notes| cited| list)?|bibliography|(?:works|literature) cited"
    r"|literatur(?:verzeichnis)?|références|bibliographie|referencias|参考文献)[*_:. ]{0,8}$"
)
_APPENDIX = r"(?:Appendix|APPENDIX|Appendices|Supplementary|Acknowledge?ments?)\b[^\n,]{0,60}$"
_FENCED = r"(?ms)^(?:```|~~~).*?(?:^(?:```|~~~)|\Z)"
_NO_ENTRY = re.compile(r"#{1,6} |[-=*_]{3,}\s*$|\[\^[^\]]{1,20}\]:|\||\d{1,3}\s*$")
"""Headings, rules, footnotes, tables and page numbers."""
_MOST = 0.8  # of the lines or entries: enough to show how a list is laid out
_BULLET = re.compile(r"[-*+•·–▪◦]\s+")
_BRACKETED = re.compile(r"\\?\[([^\[\]\\]{1,100})\\?\](?!\():?\s*")
_NUMBERED = re.compile(r"\(?(\d{1,4})(?:\\?[.)]\s+|[.)](?=[A-Z])|\t|\s+(?=[A-Z]))\s*")
_LARGEST_GAP = 3  # between labels; a number further on is a volume or a page that starts a line
_EARLIEST_YEAR = 1500
_YEAR = r"(?<![\d.])(?:1[5-9]|20)\d\d(?!\d)"
_LOCATOR = r"\b10\.\d{4,9}/\S|(?i:arxiv)\W{1,3}(?:org/\w+/)?\d{4}\.\d{4}"
_WORD = r"[^\W\d_][\w'’-]{0,30}"
_PARTICLES = r"(?:(?:v[ao]n|de[rnl]?|d[aiu]|l[ae]|te[rn]) ){0,2}"
_NAME = rf"{_PARTICLES}(?![a-z]){_WORD}"
_OPENS_WITH_PEOPLE = re.compile(
    rf"""[*_]{{0,2}}(?:
    (?![a-z])[^\W\d_]\.[ -]?(?![a-z]{{4}})[^\W\d_]                     # J. Roe
    | (?:{_NAME}[ ]){{0,2}}{_NAME},?[ ][A-Z]{{1,3}}[.,:( ]             # Roe, J. or Roe J
    | {_NAME},[ ]{_NAME}(?:[ ]{_NAME})?(?:[.,;]|[ ]\(|[ ]and[ ])       # Roe, Jane
    | (?:{_NAME}\.?[ ]){{1,3}}{_NAME}(?:[.,:;]|[ ]\(|[ ]and[ ]|[ ]&)   # Jane Roe
    | (?:{_NAME},?[ ]){{1,3}}(?:et[ ]al|\(\d{{4}})                     # Roe et al.
    | {_NAME}\.[ ]\(?\d{{4}}                                           # Acme. 2020
    )""".replace(_PARTICLES, _PARTICLES.replace(" ", "[ ]")),
    re.VERBOSE,
)
_PROSE = r"\b(?:we|I(?= [a-z])|our|is|are|was|were|has|have|had|that|this|it|should|will|said|showed)\b"
_PROSE_WORDS = 3  # a title may be a sentence, but seldom has so many
_FEWEST_WORDS = 4
_LONGEST_ENTRY = 20_000  # characters: some works have a thousand authors


def entries_under_heading(markdown: str) -> list[Reference]:
    """The longest list, since a table of contents has such a line too."""
    text = re.sub(_FENCED, "", markdown)
    found = list(_HEADING.finditer(text))
    longest: list[Reference] = []
    for place, heading in enumerate(found, 1):
        part = text[heading.end() : found[place].start() if place < len(found) else len(text)]
        depth = len((heading[1] or "######").strip())
        entries = _entries(re.split(rf"(?m)^(?:#{{1,{depth}}} |{_APPENDIX})", part, maxsplit=1)[0])
        likely = [entry.text for entry in entries if _may_be_citation(entry.text)]
        # A manual's "References" are often only links.
        if any(map(_is_dated, likely)) and 2 * len(likely) >= len(entries) > len(longest):
            longest = [entry for entry in entries if entry.label or _may_be_entry(entry.text)]
    return longest


def entries_in_list(text: str) -> list[Reference]:
    """Without a heading to say so, most of the text must look like citations."""
    text = re.sub(_FENCED, "", text)
    entries = _entries(text)
    cited = sum(len(entry.text) for entry in entries if _is_citation(entry.text))
    if 2 * cited <= len(one_line(text)):
        return []
    return [entry for entry in entries if entry.label or _may_be_entry(entry.text)]


def _is_dated(text: str) -> bool:
    return bool(re.search(f"{_YEAR}|{_LOCATOR}", text))


def _may_be_citation(text: str) -> bool:
    is_placed = _is_dated(text) or "://" in text
    return is_placed and len(text) <= _LONGEST_ENTRY and len(re.findall(_PROSE, text)) < _PROSE_WORDS


def _may_be_entry(text: str) -> bool:
    is_undated = bool(_OPENS_WITH_PEOPLE.match(text)) and ". " in text and not re.search(_PROSE, text)
    return is_undated or (_may_be_citation(text) and not text.endswith(":"))


def _is_citation(text: str) -> bool:
    if not _may_be_citation(text):
        return False
    if re.search(_LOCATOR, text):
        return True
    return len(text.split()) >= _FEWEST_WORDS and bool(
        re.search(_YEAR, text) and _OPENS_WITH_PEOPLE.match(text)
    )


def _entries(text: str) -> list[Reference]:
    lines = ["" if _NO_ENTRY.match(line.strip()) else line.rstrip() for line in text.split("\n")]
    starts = max(_bracketed(lines), _numbered(lines), _bulleted(lines), key=len)
    unmarked = _unmarked(lines)
    if len(starts) <= 1 and 2 * len(starts) < len(unmarked):
        starts = unmarked
    entries = []
    for start, end in pairwise([*starts, len(lines)]):
        label, first = starts[start]
        entries.append(Reference(label=label, text=_joined([first, *lines[start + 1 : end]])))
    return [entry for entry in entries if entry.text]


def _joined(lines: list[str]) -> str:
    """An entry ends with its paragraph, unless a page break has cut it short."""
    kept: list[str] = []
    for above, line in pairwise(["", *map(str.strip, lines)]):
        if line and kept and not above and not (kept[-1].endswith((",", "-")) or line[0].islower()):
            break
        if line:
            kept.append(line)
    return one_line(re.sub(r"(?<=\w[-–/])\n(?=\w)", "", "\n".join(kept)))


_Starts = dict[int, tuple[str, str]]
"""By line: the label of the entry that starts there, and the rest of the line."""


def _bracketed(lines: list[str]) -> _Starts:
    starts = {}
    for index, line in enumerate(lines):
        bare = _without_bullet(line)
        found = _BRACKETED.match(bare)
        # "[Online]" and "[cs.CL]" may start a wrapped line, and "[x]" is a ticked box.
        if found and (re.search(r"\d", found[1]) or (found[1][1:] and not lines[index - 1])):
            starts[index] = found[1], bare[found.end() :]
    return starts


def _numbered(lines: list[str]) -> _Starts:
    starts: _Starts = {}
    last = 0
    for index, line in enumerate(lines):
        found = _NUMBERED.match(line.lstrip())
        if not found or int(found[1]) >= _EARLIEST_YEAR:
            continue
        number = int(found[1])
        rest = line.lstrip()[found.end() :]
        is_next = 0 < number - last <= _LARGEST_GAP or (number == 1 and _OPENS_WITH_PEOPLE.match(rest))
        if not starts or is_next or _is_citation(rest):
            # In Markdown, every item may be written "1."
            last = last + 1 if number == 1 else number
            starts[index] = str(last), rest
    before = lines[: min(starts, default=0)]
    return {} if any(_is_citation(line.strip()) for line in before) else starts


def _without_bullet(line: str) -> str:
    found = _BULLET.match(line.lstrip())
    return line.lstrip()[found.end() if found else 0 :]


def _bulleted(lines: list[str]) -> _Starts:
    return {i: ("", _without_bullet(line)) for i, line in enumerate(lines) if _BULLET.match(line.lstrip())}


def _unmarked(lines: list[str]) -> _Starts:
    """By the layout where it agrees with the wording: paragraphs, hanging indents, or one entry a line."""
    filled = [index for index, line in enumerate(lines) if line]
    indents = {index: len(lines[index]) - len(lines[index].lstrip()) for index in filled}
    margin = min(indents.values(), default=0)
    by_wording = _starts_by_wording(lines)
    by_paragraph = [index for index in filled if index == 0 or not lines[index - 1]]
    by_margin = [index for index in filled if indents[index] == margin]
    starts = by_wording
    if len(by_paragraph) >= _MOST * len(by_wording):
        starts = by_paragraph
    if sum(_is_citation(lines[index].strip()) for index in by_margin) >= _MOST * len(by_margin):
        starts = by_margin
    if len(by_margin) <= _MOST * len(filled) and filled[:1] == by_margin[:1] and len(by_margin) > 1:
        starts = by_margin
    return {index: ("", lines[index]) for index in starts}


def _starts_by_wording(lines: list[str]) -> list[int]:
    starts = []
    is_dated = False
    for index, (above, line) in enumerate(pairwise(["", *lines])):
        if line and (not above or (is_dated and _starts_another(above, line.lstrip()))):
            starts.append(index)
            is_dated = False
        is_dated = is_dated or _is_dated(line)
    return starts


def _starts_another(above: str, line: str) -> bool:
    if re.search(r"(?:[,:&-]|\b(?:and|In|in|of|on|the|for))$", above[-5:]) or line.startswith("In "):
        return False
    if re.match(r"(?i:proc|advances|journal|association|international)", line):
        return False
    if re.search(rf"{_YEAR}[a-z]?\)?\.$", above[-8:]) and re.search(_YEAR, line):
        return bool(_OPENS_WITH_PEOPLE.match(line)) or _may_be_citation(above)
    ends = bool(re.search(r"[.)\]\d]$|https?://\S+$", above[-200:]))
    return bool(_OPENS_WITH_PEOPLE.match(line)) and (ends or _is_citation(line))


def is_note(text: str) -> bool:
    """Physics journals number a paper's notes among its references."""
    if _is_dated(text) or "://" in text or _OPENS_WITH_PEOPLE.match(text):
        return False
    return len(re.findall(_PROSE, text)) >= _PROSE_WORDS


def is_list_heading(paragraph: str) -> bool:
    return bool(_HEADING.match(paragraph))


def is_listed_entry(paragraph: str) -> bool:
    """For a paragraph after the list's heading, where captions and an untitled appendix may stand too."""
    if _BRACKETED.match(paragraph) or _NUMBERED.match(paragraph):
        return True
    return not paragraph.startswith(("**", "|")) and _may_be_entry(paragraph)
