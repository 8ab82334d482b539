"""Find the headings: by the bookmarks, by numbers that count up, and by type like theirs."""

import re
from collections import Counter, defaultdict

from msgspec.structs import replace

from .captions import CAPTION
from .model import FULL_LINE, LARGER, Body, Bookmark, Font, Segment, same_size

NUMBER = re.compile(
    r"(?:§ ?)?((?:(?i:appendix|chapter|section) )?(?:\d{1,2}|[IVX]{1,5}|[A-Z])(?:\.\d{1,2}){0,3})"
    r"([.:)]\s*|\s+(?:[|—–] )?)(?=[^\W\d_]|[\d“\"(]\S*[A-Za-z])"
)
_REFERENCES = re.compile(
    r"(?:(?:supplementa(?:ry|l)|additional|appendix|methods(?:-only)?|selected|cited|list of|notes and) )?"
    r"(?:references?(?: (?:and|&) notes| cited| list| for (?:the )?appendix)?|bibliography)"
    r"|literature(?: cited)?|works cited|literatur(?:verzeichnis)?|références|bibliographie"
    r"|refer[eê]ncias|bibliograf[ií]a|(?:список )?литератур[аы]|参考文献",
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
_STOP = re.compile(r"[.:](?= \S)")
_NOT_A_TITLE = re.compile(r"[=@]|… |[,;-]$")
_ROMAN = [
    tens + units
    for tens in ("", "X")
    for units in ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
]

_APPENDIX = 100  # added to an appendix's letter, so that it follows every section
_MOST_LINES, _LONGEST_TITLE = 3, 200  # lines and characters; more is a paragraph
_MOST_BOOKMARKED_LINES = 4  # a bookmark is evidence enough for one more
_MOST_NAMESAKES = 200  # segments with a bookmark's words; searching more would take quadratic time
_LONGEST_PLAIN_TITLE = 70  # characters; in the body's type, a longer line is an item of a list
_SHORTEST_RUN_IN = 8  # letters; shorter bookmarks name an abstract, a proof or a figure
_SMALLEST = 0.78  # of the body's size: small capitals
_STANDS_OUT, _LARGE, _DISPLAY = 1.08, 1.1, 1.15  # of the body's size; the less other evidence, the larger
_SMALLEST_BOLD = 0.94  # of the body's size; smaller bold type labels a figure
_MOST_STEPS, _STEP_COST = 4, 0.9  # a chain survives a few missed headings, at almost one heading's worth each
_LEAST_SCORE = 3  # one or two plain numbered lines are no outline
_MOST_CHAINS, _CHAINS_KEPT = 24, 16  # a beam, which keeps the search linear

Style = tuple[Font, int, bool]
Place = tuple[int, ...]
"""A number as counters, such as (3, 1). Appendix A counts as section 101."""
_Chain = tuple[Segment, int, str, "_Chain | None"]
"""A heading, its level and number, and the chain before it."""


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).lower()


def mark_headings(segments: list[Segment], bookmarks: list[Bookmark], body: Body) -> list[Segment]:
    """The same segments with headings marked, and parted from text that they run into."""
    titles: defaultdict[int | None, list[str]] = defaultdict(list)
    for bookmark in bookmarks:
        titles[bookmark.page].append(letters(bookmark.title))
    parted = [
        (segment, _part_bookmarked(segment, titles[segment.page], body) or _part_run_in(segment, body))
        for segment in segments
    ]
    segments = [part for _, parts in parted for part in parts]
    _mark_bookmarked(segments, bookmarks, body)
    candidates = [index for index, segment in enumerate(segments) if _could_be_heading(segment, body)]
    _mark_numbered([segments[index] for index in candidates if _is_titled(segments, index, body)], body)
    _mark_by_style(segments, candidates, body)
    return [part for whole, parts in parted for part in (parts if parts[0].level else [whole])]


def raise_to_top(segments: list[Segment]) -> None:
    """Where the title or a masthead held the top level, the sections take it."""
    headings = [segment for segment in segments if segment.role == "heading"]
    top = min((heading.level for heading in headings), default=1)
    for heading in headings:
        heading.level -= top - 1


def is_references(segment: Segment) -> bool:
    return _REFERENCES.fullmatch(_title(segment).strip(".:■•▪ ")) is not None


def _style(segment: Segment) -> Style:
    return segment.lines[0].font, round(segment.lines[0].size * 2), _title(segment).isupper()


def has_usual_name(segment: Segment) -> bool:
    """Such as "1 Introduction"."""
    return bool(_USUAL.fullmatch(_title(segment)))


def _title(segment: Segment) -> str:
    text = " ".join(segment.texts)
    number = NUMBER.match(text)
    return text[number.end() :] if number else text


def _part_run_in(segment: Segment, body: Body) -> list[Segment]:
    """ "2.1. Title. Text goes on" becomes two segments, if the title is in other type."""
    first = segment.lines[0]
    if segment.role != "text" or first.font == body.font:
        return [segment]
    number = NUMBER.match(first.text)
    is_subsection = number and ("." in number[1] or ")" in number[2])
    if not is_subsection and not _USUAL.fullmatch(first.text[: first.run_in]):
        return [segment]
    for index, line in enumerate(segment.lines[:2]):
        if (
            line.font == first.font
            and 0 < line.run_in < len(line.text)
            and line.text[line.run_in - 1] in ".:"
        ):
            return _parted(segment, index, line.run_in, body)
        if line.run_in:
            break
    return [segment]


def _part_bookmarked(segment: Segment, titles: list[str], body: Body) -> list[Segment]:
    """Where a font does not say that it is bold, a bookmark still shows how far a run-in heading goes."""
    if not titles or segment.role != "text" or segment.lines[0].font == body.font:
        return []
    before = ""
    for index, line in enumerate(segment.lines[:_MOST_LINES]):
        for stop in _STOP.finditer(line.text):
            opening = before + letters(line.text[: stop.end()])
            if len(opening) > _SHORTEST_RUN_IN and opening in titles:
                return _parted(segment, index, stop.end(), body)
        before += letters(line.text)
    return []


def _parted(segment: Segment, index: int, cut: int, body: Body) -> list[Segment]:
    """The heading, which ends at this character of this line, and the text."""
    line = segment.lines[index]
    title = replace(line, text=line.text[:cut], run_in=0)
    rest = replace(line, text=line.text[cut:].lstrip(), run_in=0, font=body.font)
    return [
        replace(segment, lines=[*segment.lines[:index], title]),
        replace(segment, lines=[rest, *segment.lines[index + 1 :]], opens_block=False, indented=False),
    ]


def _make_heading(segment: Segment, level: int, number: str = "") -> None:
    segment.role, segment.level, segment.number = "heading", level, number
    segment.lines[0].text = segment.lines[0].text.lstrip("■▪ ")


def _mark_bookmarked(segments: list[Segment], bookmarks: list[Bookmark], body: Body) -> None:
    """A bookmark counts only if its words are printed, as a segment of their own, where it points."""
    printed: defaultdict[str, list[Segment]] = defaultdict(list)
    for segment in segments if bookmarks else ():
        if segment.role == "text" and len(segment.lines) <= _MOST_BOOKMARKED_LINES:
            for key in set(map(letters, {" ".join(segment.texts), _title(segment)})):
                printed[key].append(segment)
    for bookmark in bookmarks:
        if CAPTION.match(bookmark.title) or bookmark.page is None:
            continue
        number = NUMBER.match(bookmark.title)
        keys = {letters(bookmark.title), letters(bookmark.title[number.end() if number else 0 :])} - {""}
        near = [
            segment
            for key in sorted(keys)
            for segment in printed[key][:_MOST_NAMESAKES]
            if segment.role == "text" and 0 <= segment.page - bookmark.page <= 1
        ]
        if near:
            best = max(near, key=lambda p: (_stands_out(p, body), bool(NUMBER.match(p.text)), -p.page))
            number = NUMBER.match(best.text)
            # "A Study of" opens with a word, if the bookmark has it and the next word is no title's first.
            is_word = number and number[0] in ("A ", "I ") and letters(best.text) == letters(bookmark.title)
            _make_heading(best, bookmark.level, number[1] if number and not is_word else "")


def _stands_out(segment: Segment, body: Body) -> bool:
    first = segment.lines[0]
    return first.font != body.font or first.size > _STANDS_OUT * body.size or _title(segment).isupper()


def _could_be_heading(segment: Segment, body: Body) -> bool:
    first = segment.lines[0]
    if segment.role == "heading":
        return True
    if (
        segment.role != "text"
        or len(segment.lines) > _MOST_LINES
        or first.turned
        or first.size < _SMALLEST * body.size
    ):
        return False
    title = _title(segment)
    return (
        len(title) < _LONGEST_TITLE
        and 2 * len(letters(title)) > max(len(title), 3)
        and len(first.cells) <= 2
        and not _NOT_A_TITLE.search(title)
        and not _STATEMENT.match(segment.text)
    )


def _is_titled(segments: list[Segment], index: int, body: Body) -> bool:
    """Whether a numbered segment is set like a heading, and not like an item of a list."""
    segment = segments[index]
    if segment.role == "heading":
        return True
    first, title = segment.lines[0], _title(segment)
    if not _stands_out(segment, body):
        alone = segment.opens_block and all(after.opens_block for after in segments[index + 1 : index + 2])
        is_short = len(segment.lines) == 1 and len(title) < _LONGEST_PLAIN_TITLE
        return alone and is_short and title[0].isupper() and title[-1] != "."
    mixed = first.run_in and segment.lines[-1].run_in and len(title) - first.run_in > FULL_LINE
    return not mixed and (
        first.font.bold or segment.opens_block or first.size > body.size or title[-1] == ":"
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
        places.append((_APPENDIX + count, *tail))
    return places


def _steps(before: Place, place: Place) -> int:
    """How far the counters move from one heading to the next: 1 if none is missed, 0 if they go back."""
    if place <= before:
        return 0
    depth = next(
        (i for i, (old, new) in enumerate(zip(before, place, strict=False)) if old != new), len(before)
    )
    old = before[depth] if depth < len(before) else 0
    if depth == 0 and old < _APPENDIX < place[0]:
        if not before:
            return 0
        old = _APPENDIX
    return place[depth] - old + sum(place[depth + 1 :])


def _mark_numbered(candidates: list[Segment], body: Body) -> None:
    """Keep the best chain of numbers that count up. Lists and stray lines do not fit into it."""
    matched = ((segment, NUMBER.match(segment.text)) for segment in candidates)
    numbered = [(segment, found) for segment, found in matched if found]
    roman = sum(found[1] in ("I", "II", "III") for _, found in numbered) >= 2
    # For each place reached: the score of the best chain to it, and that chain as a linked list.
    best: dict[Place, tuple[float, _Chain | None]] = {(): (0.0, None)}
    for segment, found in numbered:
        first = segment.lines[0]
        weight = 1 + first.font.bold + 2 * (first.size > LARGER * body.size) + 3 * (segment.role == "heading")
        weight += _title(segment).isupper()
        for before, (score, chain) in list(best.items()):
            for place in _places(found[1], found[2], before, roman):
                steps = _steps(before, place)
                may_skip = place[0] < _APPENDIX or len(place) > 1 or (before and before[0] > _APPENDIX)
                if steps == 1 or (1 < steps <= _MOST_STEPS and may_skip):
                    total = score + weight - _STEP_COST * (steps - 1)
                    if total > best.get(place, (0.0,))[0]:
                        best[place] = total, (segment, len(place), found[1], chain)
        if len(best) > _MOST_CHAINS:
            best = dict(sorted(best.items(), key=lambda item: -item[1][0])[:_CHAINS_KEPT])
    score, chain = max(best.values(), key=lambda item: item[0])
    while chain and score >= _LEAST_SCORE:
        segment, level, number, chain = chain
        _make_heading(segment, level, number)


def _opens_prose(segments: list[Segment], index: int, body: Body) -> bool:
    """Whether running text follows, at once or after one more heading. Labels in a figure have none."""
    for after in segments[index + 1 : index + 3]:
        if after.role == "heading" or (same_size(after.size, body.size) and _SENTENCE.search(after.text)):
            return after.role in ("heading", "text") and not after.text[0].islower()
        if not _stands_out(after, body):
            return False
    return False


def _mark_by_style(segments: list[Segment], candidates: list[int], body: Body) -> None:
    """Headings without a number: the usual names, then whatever is in a heading's type."""
    levels = {_style(p): p.level for p in reversed(segments) if p.role == "heading"}
    is_outlined = sum(segment.role == "heading" for segment in segments) >= 3
    loose = []
    for index in candidates:
        segment = segments[index]
        if segment.role != "text":
            continue
        if is_references(segment):
            if any(_YEAR.search(after.text) for after in segments[index + 1 : index + 6]):
                _make_heading(segment, 1)
        elif not _stands_out(segment, body) or not _opens_prose(segments, index, body):
            continue
        elif has_usual_name(segment) and (not is_outlined or not _INNER.match(segment.text)):
            _make_heading(segment, levels.get(_style(segment), 1))
        elif segment.opens_block and _is_whole_title(segment):
            loose.append(segment)
        if segment.level and not is_outlined and _stands_out(segment, body):
            levels.setdefault(_style(segment), 1)
    counts = Counter(map(_style, loose))
    for style in sorted(
        counts.keys() - levels.keys(), key=lambda s: (-s[1], not s[2], not s[0].bold, s[0].name)
    ):
        font, size, capitals = style[0], style[1] / 2, style[2]
        strong = size > _LARGE * body.size or (font.bold and size > _SMALLEST_BOLD * body.size)
        weak = not is_outlined and (capitals or font.italic)
        if (strong or weak) and (counts[style] >= 2 or size > _DISPLAY * body.size):
            levels[style] = 1 + max((n for other, n in levels.items() if other[1] >= style[1]), default=0)
    for segment in loose:
        level = levels.get(_style(segment))
        if level:
            _make_heading(segment, level)


def _is_whole_title(segment: Segment) -> bool:
    text = segment.text
    in_one_font = not any(line.run_in for line in segment.lines)
    return in_one_font and not text[0].islower() and text[-1] not in ".:" and text.count(",") < 3
