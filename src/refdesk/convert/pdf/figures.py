"""Give each figure's caption its region of the page, and take the words that stand in it out of the text."""

from msgspec.structs import replace

from ..document import Picture
from . import regions
from .captions import CAPTION, SUBCAPTION, captioned, is_figure_caption
from .characters import Joiner, clean
from .headings import NUMBER
from .layout import SENTENCE_END
from .model import Body, Box, Page, Prose, Segment, is_full_prose, same_size, share_column
from .regions import RULE, grown, holds, holds_middle, hull

_HEAD_ZONE, _HEAD_RULE_ZONE = 0.07, 0.13  # of the page's height: a logo, and the rule under a running head
_TABLE_RULES = 0.8  # how far outside its text a table's rules lie
_MOST_FIGURES = 24  # on a page; more captions are a list of figures


def take_figures(
    segments: list[Segment], page: Page, body: Body, joiner: Joiner, prose: Prose
) -> list[Segment]:
    """The segments of a page, where a figure's caption now stands for the whole figure."""
    segments = [part for segment in segments for part in _parted(segment)]
    captions = [segment for segment in segments if _is_caption(segment)]
    if not captions or len(captions) > _MOST_FIGURES:
        return segments
    for caption in captions:
        segments = _with_whole_caption(segments, caption)
    sheet = _Sheet(segments, page, body)
    taken: set[int] = set()
    for caption, region in sheet.regions([segment for segment in segments if _is_caption(segment)]):
        inside = [segment for segment in sheet.words_in(region) if id(segment) not in taken]
        taken.update(map(id, inside))
        words = " ".join(joiner.join(segment.texts) for segment in inside)
        picture = Picture(regions.address(region, caption.page, page), words)
        caption.block = captioned(caption.lines, [picture], prose)
    return [segment for segment in segments if id(segment) not in taken]


def _is_caption(segment: Segment) -> bool:
    return segment.role == "caption" and is_figure_caption(segment.lines[0])


def _parted(segment: Segment) -> list[Segment]:
    """Short captions that stand side by side are read as one line."""
    line = segment.lines[0]
    if len(segment.lines) > 1 or not line.cells or not _is_caption(segment):
        return [segment]
    lines = [
        replace(line, text=clean(c.text), left=c.left, right=c.right, run_in=0, cells=[]) for c in line.cells
    ]
    if not all(map(is_figure_caption, lines)):
        return [segment]
    return [replace(segment, lines=[caption]) for caption in lines]


def _with_whole_caption(segments: list[Segment], caption: Segment) -> list[Segment]:
    """A caption may have several paragraphs, and that of a wide figure two columns."""
    start = next((index + 1 for index, segment in enumerate(segments) if segment is caption), len(segments))
    end = start
    for segment in segments[start:]:
        first, last = segment.lines[0], caption.lines[-1]
        is_second_column = (
            len(caption.lines) > 1
            and abs(first.y - caption.lines[0].y) < first.size / 2
            and first.left > last.right
            and first.size == last.size
            and len(segment.lines) <= len(caption.lines)
            and not SENTENCE_END.search(last.text)
        )
        if segment.role != "text" or CAPTION.match(first.text):
            break
        if segment.opens_block and not is_second_column:
            break
        caption.lines = [*caption.lines, *segment.lines]
        end += 1
    return segments[:start] + segments[end:]


class _Sheet:
    """A page's text, parted into walls, which no figure crosses, and what may be a figure's words."""

    def __init__(self, segments: list[Segment], page: Page, body: Body) -> None:
        self._body = body
        self._boxes = {id(segment): regions.text_box(segment.lines, page) for segment in segments}
        self._drawings = [box for box in page.drawings if not _is_of_running_head(box, page)]
        captions = [segment for segment in segments if segment.role == "caption"]
        self._has_table = not all(map(_is_caption, captions))
        places = [self._boxes[id(caption)] for caption in captions]
        # What also covers a caption is a background, or a figure's own that was trimmed away.
        self._frames = [
            box
            for box in self._drawings
            if min(box.width, box.height) > body.size
            and any(share_column(box, caption) for caption in places)
            and not any(holds_middle(box, caption) for caption in places)
        ]
        self._walls: list[Box] = []
        self._words: list[Segment] = []
        for segment in segments:
            box = self._boxes[id(segment)]
            if not self._is_wall(segment):
                self._words.append(segment)
            elif segment.role == "table":
                self._walls.append(grown(box, _TABLE_RULES * body.size))
            elif segment.role == "text" and not segment.block:
                # A paragraph may run round a figure.
                self._walls += map(regions.line_box, segment.lines)
            else:
                self._walls.append(box)
        self._labels = [self._boxes[id(segment)] for segment in self._words if not self._is_text(segment)]

    def _is_framed(self, segment: Segment) -> bool:
        box = self._boxes[id(segment)]
        return any(holds(grown(frame, self._body.size), box) for frame in self._frames)

    def _is_wall(self, segment: Segment) -> bool:
        if segment.role == "caption" or segment.block:
            return True
        if segment.role == "table":
            return self._has_table and not self._is_framed(segment)
        first, body = segment.lines[0], self._body
        if first.turned or SUBCAPTION.match(first.text):
            return False
        is_heading = first.font.bold and first.size >= body.size and NUMBER.match(first.text)
        is_prose = same_size(segment.size, body.size) and any(
            line.font == body.font and is_full_prose(line.text) for line in segment.lines
        )
        return bool(is_heading or is_prose or segment.role == "footnote") and not self._is_framed(segment)

    def regions(self, captions: list[Segment]) -> list[tuple[Segment, Box]]:
        """Each caption first claims what is straight over it, so that neighbours do not take each other's."""
        size = self._body.size
        claims: list[tuple[Segment, Box, Box]] = []
        for caption in sorted(captions, key=lambda caption: self._boxes[id(caption)].top):
            claim = self._claim(caption, [figure for _, _, figure in claims])
            if claim:
                claims.append((caption, *claim))
        found = []
        for caption, room, figure in claims:
            box = self._boxes[id(caption)]
            others = [other.within(its_room) for one, its_room, other in claims if one is not caption]
            room = regions.widened(room, hull([figure, box]), self._walls + others)
            figure = regions.with_panels(figure, room, self._drawings)
            if share_column(figure, box):
                between = hull([figure, Box(figure.left, box.top, figure.right, box.top)]).within(room)
                figure = hull([figure, *(self._boxes[id(words)] for words in self.words_in(between))])
            found.append((caption, regions.with_labels(figure, room, self._labels, size)))
        return found

    def _claim(self, caption: Segment, claimed: list[Box]) -> tuple[Box, Box] | None:
        """The room in which the figure lies, and the first part of it."""
        box, size = self._boxes[id(caption)], self._body.size
        if caption.lines[0].turned:
            # A sideways figure has the page to itself.
            return (hull(self._drawings), hull(self._drawings)) if self._drawings else None
        walls = [wall for wall in self._walls if wall is not box]
        free = [drawn for drawn in self._drawings if not any(holds(other, drawn) for other in claimed)]
        over = regions.above(box, walls)
        for room, contents in (
            (over, free),
            (regions.beside(box, walls, free), free),
            (over, free + self._labels),
            (regions.below(box, walls), free),
        ):
            figure = room and regions.drawn_in(room, box, contents, size)
            if room and figure:
                return room, figure
        return None

    def _is_text(self, segment: Segment) -> bool:
        """A paragraph's short last line or a heading may be close to a figure, but is in the text's type."""
        first, body = segment.lines[0], self._body
        if first.turned or SUBCAPTION.match(first.text):
            return False
        if first.font == body.font:
            return same_size(first.size, body.size) and SENTENCE_END.search(segment.text) is not None
        return first.font.bold and first.size >= body.size

    def words_in(self, region: Box) -> list[Segment]:
        """A table that is only called a figure keeps its rows."""
        inside = [segment for segment in self._words if holds_middle(region, self._boxes[id(segment)])]
        is_ruled_only = all(min(box.width, box.height) < RULE for box in self._drawings if box.meets(region))
        return [segment for segment in inside if not (is_ruled_only and segment.role == "table")]


def _is_of_running_head(box: Box, page: Page) -> bool:
    is_long_rule = box.height < RULE and box.width > page.height / 2
    return box.bottom < (_HEAD_RULE_ZONE if is_long_rule else _HEAD_ZONE) * page.height
