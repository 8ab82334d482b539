"""Find the headings: by the bookmarks, by numbers that count up, and by type like theirs."""

import re
from collections import Counter, defaultdict

from msgspec.structs import replace

from .layout import CAPTION
from .model import Body, Bookmark, Font, Passage, same_size

NUMBER = re.compile(
    r"(?:§ ?)?((?:(?i:appendix|chapter|section) )?(?:\d{1,2}|[IVX]{1,5}|[A-Z])(?:\.\d{1,2}){0,3})"
    r"([.:)]\s*|\s+(?:[|—–] )?)(?=[^\W\d_]|[\d“\"(]\S*[A-Za-z])"
)
_REFERENCES = re.compile(
    r"references?(?: and notes| cited)?|bibliography|literature(?: cited)?|works cited"
    r"|literatur(?:verzeichnis)?|références|参考文献",
    re.IGNORECASE,
)
_USUAL = re.compile(
    r"(?:introduction|background|related works?|(?:materials and )?methods|results(?: and discussion)?"
    r"|discussion|conclusions?|summary|limitations|acknowledge?ments?|appendi(?:x|ces)(?: [A-Z])?"
    rf"|ethics statement|supplementary materials?|{_REFERENCES.pattern})[.:]?",
    re.IGNORECASE,
)
# Of the usual names, those that a paper with numbered sections also gives to a mere paragraph.
_INNER = re.compile(r"background|methods|results|discussion|summary", re.IGNORECASE)
_SENTENCE = re.compile(r"^(?:.{80}|.{40,}\.$)", re.DOTALL)
_YEAR = re.compile(r"\b(?:19|20)\d\d")
_STATEMENT = re.compile(
    r"(?:theorem|lemma|proposition|corollary|definition|remark|example|proof|claim|case|step|assumption)\b"
    r"(?: [A-Z]?[\d.]+|\.|$)|key ?words|index terms|ccs concepts",
    re.IGNORECASE,
)
_NOT_A_TITLE = re.compile(r"[=@]|… |[,;-]$")
_ROMAN = [
    tens + units
    for tens in ("", "X")
    for units in ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
]

Style = tuple[Font, int, bool]
Place = tuple[int, ...]
"""A number as counters, such as (3, 1). Appendix A counts as section 101."""


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).lower()


def mark_headings(passages: list[Passage], bookmarks: list[Bookmark], body: Body) -> list[Passage]:
    """The same passages with headings marked, and parted from text that they run into."""
    parted = [(passage, _part_run_in(passage, body)) for passage in passages]
    passages = [part for _, parts in parted for part in parts]
    _mark_bookmarked(passages, bookmarks, body)
    candidates = [index for index, passage in enumerate(passages) if _could_be_heading(passage, body)]
    _mark_numbered([passages[index] for index in candidates if _is_titled(passages, index, body)], body)
    _mark_by_style(passages, candidates, body)
    return [part for whole, parts in parted for part in (parts if parts[0].level else [whole])]


def is_references(passage: Passage) -> bool:
    return _REFERENCES.fullmatch(_title(passage).rstrip(".:")) is not None


def _style(passage: Passage) -> Style:
    return passage.lines[0].font, round(passage.lines[0].size * 2), _title(passage).isupper()


def _title(passage: Passage) -> str:
    text = passage.text.replace("\n", " ")
    number = NUMBER.match(text)
    return text[number.end() :] if number else text


def _part_run_in(passage: Passage, body: Body) -> list[Passage]:
    """ "2.1. Title. Text goes on" becomes two passages, if the title is in other type."""
    first = passage.lines[0]
    if passage.role != "text" or first.font == body.font:
        return [passage]
    number = NUMBER.match(first.text)
    if not (
        (number and ("." in number[1] or ")" in number[2])) or _USUAL.fullmatch(first.text[: first.lead])
    ):
        return [passage]
    for index, line in enumerate(passage.lines[:2]):
        if line.font == first.font and 0 < line.lead < len(line.text) and line.text[line.lead - 1] in ".:":
            title = replace(line, text=line.text[: line.lead], lead=0)
            rest = replace(line, text=line.text[line.lead :].lstrip(), lead=0, font=body.font)
            return [
                replace(passage, lines=[*passage.lines[:index], title]),
                replace(
                    passage, lines=[rest, *passage.lines[index + 1 :]], opens_block=False, indented=False
                ),
            ]
        if line.lead:
            break
    return [passage]


def _mark(passage: Passage, level: int, number: str = "") -> None:
    passage.role, passage.level, passage.number = "heading", level, number


def _mark_bookmarked(passages: list[Passage], bookmarks: list[Bookmark], body: Body) -> None:
    """A bookmark counts only if its words are printed, as a passage of their own, where it points."""
    printed: defaultdict[str, list[Passage]] = defaultdict(list)
    for passage in passages if bookmarks else ():
        if passage.role == "text" and len(passage.lines) <= 4:
            for key in {letters(passage.text), letters(_title(passage))}:
                printed[key].append(passage)
    for bookmark in bookmarks:
        if CAPTION.match(bookmark.title) or bookmark.page is None:
            continue
        number = NUMBER.match(bookmark.title)
        keys = {letters(bookmark.title), letters(bookmark.title[number.end() if number else 0 :])} - {""}
        near = [
            passage
            for key in sorted(keys)
            for passage in printed[key][:200]
            if passage.role == "text" and 0 <= passage.page - bookmark.page <= 1
        ]
        if near:
            best = max(near, key=lambda p: (_stands_out(p, body), bool(NUMBER.match(p.text)), -p.page))
            number = NUMBER.match(best.text)
            # "A Study of" opens with a word, if the bookmark has it and the next word is no title's first.
            is_word = number and number[0] in ("A ", "I ") and letters(best.text) == letters(bookmark.title)
            _mark(best, bookmark.level, number[1] if number and not is_word else "")


def _stands_out(passage: Passage, body: Body) -> bool:
    first = passage.lines[0]
    return first.font != body.font or first.size > 1.08 * body.size or _title(passage).isupper()


def _could_be_heading(passage: Passage, body: Body) -> bool:
    first = passage.lines[0]
    if passage.role == "heading":
        return True
    if passage.role != "text" or len(passage.lines) > 3 or first.turned or first.size < 0.78 * body.size:
        return False
    title = _title(passage)
    return (
        len(title) < 200
        and 2 * len(letters(title)) > max(len(title), 3)
        and len(first.cells) <= 2
        and not _NOT_A_TITLE.search(title)
        and not _STATEMENT.match(passage.text)
    )


def _is_titled(passages: list[Passage], index: int, body: Body) -> bool:
    """Whether a numbered passage is set like a heading, and not like an item of a list."""
    passage = passages[index]
    if passage.role == "heading":
        return True
    first, title = passage.lines[0], _title(passage)
    if not _stands_out(passage, body):
        alone = passage.opens_block and all(after.opens_block for after in passages[index + 1 : index + 2])
        return (
            alone and len(passage.lines) == 1 and len(title) < 70 and title[0].isupper() and title[-1] != "."
        )
    mixed = first.lead and passage.lines[-1].lead and len(title) - first.lead > 25
    return not mixed and (
        first.font.bold or passage.opens_block or first.size > body.size or title[-1] == ":"
    )


def _places(number: str, mark: str, before: Place, roman: bool) -> list[Place]:
    """What a printed number could mean, after the heading at `before`."""
    head, *rest = number.split()[-1].split(".")
    tail = tuple(map(int, rest))
    if head.isdecimal():
        if roman and not tail:
            return [(*before[:2], int(head))] if len(before) > 1 else []
        return [] if mark.startswith(")") else [(int(head), *tail)]
    places = [(_ROMAN.index(head), *tail)] if roman and head in _ROMAN else []
    if len(head) == 1:
        count = ord(head) - ord("A") + 1
        if roman and not tail and " " not in number and before:
            places.append((before[0], count))
        places.append((100 + count, *tail))
    return places


def _steps(before: Place, place: Place) -> int:
    """How far the counters move from one heading to the next: 1 if none is missed, 0 if they go back."""
    if place <= before:
        return 0
    depth = next(
        (i for i, (old, new) in enumerate(zip(before, place, strict=False)) if old != new), len(before)
    )
    old = before[depth] if depth < len(before) else 0
    if depth == 0 and old < 100 < place[0]:
        if not before:
            return 0
        old = 100
    return place[depth] - old + sum(place[depth + 1 :])


def _mark_numbered(candidates: list[Passage], body: Body) -> None:
    """Keep the best chain of numbers that count up. Lists and stray lines do not fit into it."""
    numbered = [(passage, found) for passage in candidates if (found := NUMBER.match(passage.text))]
    roman = sum(found[1] in ("I", "II", "III") for _, found in numbered) >= 2
    # For each place reached: the score of the best chain to it, and that chain as a linked list.
    best: dict[Place, tuple[float, _Link | None]] = {(): (0.0, None)}
    for passage, found in numbered:
        first = passage.lines[0]
        weight = 1 + first.font.bold + 2 * (first.size > 1.05 * body.size) + 3 * (passage.role == "heading")
        weight += _title(passage).isupper()
        for before, (score, chain) in list(best.items()):
            for place in _places(found[1], found[2], before, roman):
                steps = _steps(before, place)
                if 0 < steps <= 4 and (steps == 1 or place[0] < 100 or len(place) > 1 or before[0] > 100):
                    total = score + weight - 0.9 * (steps - 1)
                    if total > best.get(place, (0.0,))[0]:
                        best[place] = total, _Link(passage, found[1], len(place), chain)
        if len(best) > 24:
            best = dict(sorted(best.items(), key=lambda item: -item[1][0])[:16])
    score, link = max(best.values(), key=lambda item: item[0])
    while link and score >= 3:
        _mark(link.passage, link.level, link.number)
        link = link.before


class _Link:
    def __init__(self, passage: Passage, number: str, level: int, before: "_Link | None") -> None:
        self.passage, self.number, self.level, self.before = passage, number, level, before


def _opens_prose(passages: list[Passage], index: int, body: Body) -> bool:
    """Whether running text follows, at once or after one more heading. Labels in a figure have none."""
    for after in passages[index + 1 : index + 3]:
        if after.role == "heading" or (same_size(after.size, body.size) and _SENTENCE.search(after.text)):
            return after.role in ("heading", "text") and not after.text[0].islower()
        if not _stands_out(after, body):
            return False
    return False


def _mark_by_style(passages: list[Passage], candidates: list[int], body: Body) -> None:
    """Headings without a number: the usual names, then whatever is in a heading's type."""
    levels = {_style(p): p.level for p in reversed(passages) if p.role == "heading"}
    is_outlined = sum(passage.role == "heading" for passage in passages) >= 3
    loose = []
    for index in candidates:
        passage = passages[index]
        if passage.role != "text":
            continue
        if is_references(passage):
            if any(_YEAR.search(after.text) for after in passages[index + 1 : index + 6]):
                _mark(passage, 1)
        elif not _stands_out(passage, body) or not _opens_prose(passages, index, body):
            continue
        elif _USUAL.fullmatch(_title(passage)) and (not is_outlined or not _INNER.match(passage.text)):
            _mark(passage, levels.get(_style(passage), 1))
        elif passage.opens_block and _is_whole_title(passage):
            loose.append(passage)
        if passage.level and not is_outlined and _stands_out(passage, body):
            levels.setdefault(_style(passage), 1)
    counts = Counter(map(_style, loose))
    for style in sorted(
        counts.keys() - levels.keys(), key=lambda s: (-s[1], not s[2], not s[0].bold, s[0].name)
    ):
        font, size, capitals = style[0], style[1] / 2, style[2]
        strong = size > 1.1 * body.size or (font.bold and size > 0.94 * body.size)
        weak = not is_outlined and (capitals or font.italic)
        if (strong or weak) and (counts[style] >= 2 or size > 1.15 * body.size):
            levels[style] = 1 + max((n for other, n in levels.items() if other[1] >= style[1]), default=0)
    for passage in loose:
        if level := levels.get(_style(passage)):
            _mark(passage, level)


def _is_whole_title(passage: Passage) -> bool:
    text = passage.text
    in_one_font = not any(line.lead for line in passage.lines)
    return in_one_font and not text[0].islower() and text[-1] not in ".:" and text.count(",") < 3
