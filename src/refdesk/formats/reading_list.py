"""Lists of references as people keep them: lines, bullets, Markdown and tables."""

import csv
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ..errors import InvalidInputError
from ..papers.links import arxiv_id_in, dois_in, spellings_of
from ..papers.refs import MAX_LENGTH, DblpRef, TitleRef, UrlRef, identifier_in, parse_ref
from ..text import one_line, shorten
from .exports import refuse_export

_DELIMITERS = "\t,;|"
_ID_COLUMN = r"(doi|arxiv|dblp)( ?(id|key|link|url|number))?|eprint|(paper )?(id|identifier|url|link)s?|extra"
_TITLE_COLUMN = r"((article|document|paper|item) )?title|references?|refs?|papers?|citation|query"
_OTHER_COLUMN = r"authors?|year|notes?|comments?|venue|journal|key|status"
_ROWS_ABOVE_A_HEADER = 10  # a sheet's name, a date and the like
_WORDS_IN_A_TITLE = 3  # a link's label with fewer is usually "pdf" or a nickname
_MARKER = r"^(?:(?:[-*+•‣◦▪·–—>]|\d{1,3}[.)]|\(\d{1,3}\)|\[(?:\d+|[ xX])\])\s+|\d{1,3}[.)](?=[A-Z][a-z]))+"
_NO_REFERENCE = r"(#+|%+|//)(\s.*)?|[#%]\d+\.\d\S*(\s.*)?|<!--.*-->|```\w*|[-=*_|:,;\s\"]*|sep=.|[^:]{1,40}:"
# Not the sign in "The # of Lanterns", "# P-hard" or "50 % Less".
_COMMENT = r"(?:\s\s|\t)[#%]|(?<!\b[Tt]he)\s#+(?:$|\s(?!of\b|P\b|SAT\b))|(?<![\d\s])\s%(?:\s|$)|\s//\s|\s<!--"
_LINK = r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(<?((?:[^\s()<>]|\([^\s()]*\)|<[^\s<>]*>)+)>?(?: \"[^\"]*\")?\)"
_ABOUT_ANOTHER_PAPER = r"(?i)(a )?(comments?|reply|response|erratum|corrigendum|addendum|note) (on|to|for)\b"


class Item(Struct, frozen=True):
    text: str
    """The reference, or the line that could not be understood."""
    error: InvalidInputError | None = None


class _UnclearError(Exception):
    pass


class _Header(Struct, frozen=True):
    place: int
    delimiter: str
    columns: list[str]


def read_list(text: str) -> tuple[list[Item], list[str]]:
    """The references in order, and warnings."""
    lines = re.split(r"\r\n?|\n", text.replace("\ufeff", ""))
    refuse_export(text)
    if re.search(r"(?m)^@\w+[{(][^\s,]*,", text):
        raise InvalidInputError("This is a bibliography, not a list. `refdesk check` reads a .bib file.")
    header = _header_in(lines)
    items: list[Item] = []
    if header:
        items += _table_items(lines, header)
        skipped = [line for line in lines[: header.place] if not _holds_nothing(line)]
        return items, [f"Above the table's header, {shorten(line)!r} was left out." for line in skipped]
    for number, line in enumerate(lines, 1):
        try:
            items += map(Item, _references_on(line))
        except _UnclearError as problem:
            items.append(_unclear(number, line, str(problem)))
    return items, []


def _unclear(number: int, line: str, problem: str) -> Item:
    return Item(shorten(one_line(line), 200), InvalidInputError(f"Line {number} {problem}."))


def _holds_nothing(line: str) -> bool:
    return bool(re.fullmatch(_NO_REFERENCE, line.strip()))


def _column_name(cell: str) -> str:
    return one_line(cell.replace("_", " ")).strip('*#":,; ').lower()


def _is_reference_column(name: str) -> bool:
    return bool(re.fullmatch(f"{_ID_COLUMN}|{_TITLE_COLUMN}", name))


def _cells(line: str, delimiter: str) -> list[str]:
    # The semicolon near the end of an old DOI of Wiley's divides nothing.
    line = re.sub(r"(?i)(?<=\.co);(?=2-)", "\0", line)
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [one_line(cell.replace("\0", ";")) for cell in cells]


def _header_in(lines: Sequence[str]) -> _Header | None:
    """A title such as "Title, Abstract and Keywords" is none, if the next row has another width."""
    for place, line in enumerate(lines[:_ROWS_ABOVE_A_HEADER]):
        if len(line) > csv.field_size_limit() or any(map(identifier_in, re.split(r"[\s,;|]", line))):
            return None
        below = next((each for each in lines[place + 1 :] if not _holds_nothing(each)), "")
        for delimiter in _DELIMITERS:
            columns = [_column_name(cell) for cell in _cells(line, delimiter)]
            is_prose = any(name.startswith(("and ", "or ")) for name in columns)
            if is_prose or len(columns) < 2 or not any(map(_is_reference_column, columns)):
                continue
            known = [
                name for name in columns if _is_reference_column(name) or re.fullmatch(_OTHER_COLUMN, name)
            ]
            if len(known) > 1 or len(_cells(below[:MAX_LENGTH], delimiter)) == len(columns):
                return _Header(place, delimiter, columns)
    return None


def _table_items(lines: Sequence[str], header: _Header) -> Iterator[Item]:
    rows = csv.reader(
        (line + "\n" for line in lines[header.place + 1 :]),
        delimiter=header.delimiter,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if header.delimiter == "|" else csv.QUOTE_MINIMAL,
        strict=header.delimiter != "\t",  # so that an open quote does not swallow the rows after it
    )
    while True:
        place = header.place + 1 + rows.line_num
        try:
            row = next(rows, None)
            if row is None:
                return
            is_comment = lines[place].startswith("# ")
            if is_comment or not any(map(str.isalnum, "".join(row))):
                continue
            if list(map(_column_name, row)) != header.columns:
                yield Item(_best_in_row(list(map(one_line, row)), header.columns))
        except csv.Error as problem:
            end = header.place + 1 + rows.line_num
            yield _unclear(
                place + 1, lines[place], f"starts a broken row, which ends on line {end} ({problem})"
            )
        except _UnclearError as problem:
            yield _unclear(place + 1, lines[place], str(problem))


def _best_in_row(row: list[str], columns: list[str]) -> str:
    """An id, else the title, else a link. Notes and abstracts may name other papers, and are not read."""
    named = [(name, cell) for name, cell in zip(columns, row, strict=False) if cell]
    named.sort(key=lambda pair: not pair[0].startswith(("doi", "arxiv", "dblp", "eprint")))
    ids = [cell for name, cell in named if re.fullmatch(_ID_COLUMN, name)]
    titles = [cell for name, cell in named if re.fullmatch(_TITLE_COLUMN, name)]
    for cell in ids:
        found = _id_in(cell[:MAX_LENGTH])
        if found:
            return found
    if any(row[len(columns) :]):
        raise _UnclearError("has more cells than the header. Put quotes around a title that holds a comma")
    if titles:
        return _reference_in(titles[0][: MAX_LENGTH + 1])
    for cell in ids:
        if _is_meant_as_id(cell):
            return cell
    raise _UnclearError("has no id, link or title")


def _references_on(line: str) -> list[str]:
    if len(line) > MAX_LENGTH:
        raise _UnclearError(f"has more than {MAX_LENGTH:,} characters")
    if _holds_nothing(line) or _is_reference_column(_column_name(line)):
        return []
    line = re.sub(_MARKER, "", line.strip())
    quoted = line.rfind('"') + 1 if line.startswith('"') else 0
    line = line[:quoted] + re.split(_COMMENT, line[quoted:])[0]
    line = line.strip(",; \t")
    if line.lower().startswith("title:") or re.fullmatch(r"https?://[^\s,;]*", line):
        return [one_line(line)]
    for delimiter in _DELIMITERS:
        cells = [cell for cell in _cells(line, delimiter) if cell]
        ids = [cell for cell in cells if _is_id(cell)]
        if len(cells) < 2 or re.search(_LINK, line):
            continue
        if ids and not re.match(_ABOUT_ANOTHER_PAPER, line.lstrip('"')):
            return ids if ids == cells else ids[:1]
        if _is_row(line, delimiter, cells):
            return [_only_text(cells)]
    return [_reference_in(one_line(line))]


def _is_row(line: str, delimiter: str, cells: list[str]) -> bool:
    """Titles hold commas too, but with a space after them, or within a formula or a number."""
    if delimiter == "\t" or re.match(rf'"([^"]|"")*"[{delimiter}]\S', line):
        return True
    if f'{delimiter}"' in line and line.endswith('"'):
        return True
    has_year = any(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells)
    return f"{delimiter} " not in line and (has_year or (cells[0].isdigit() and cells[1][0].isalpha()))


def _only_text(cells: list[str]) -> str:
    texts = [cell for cell in cells if any(map(str.isalpha, cell))]
    if len(texts) != 1:
        raise _UnclearError("has several cells and no id. Add a header that names the column Title")
    return _reference_in(texts[0])


def _reference_in(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = text[1:-1].replace('""', '"')
    text = re.sub(r"^(\*\*?|__?|`)(.+)\1$", r"\2", text)
    found = "" if re.match(_ABOUT_ANOTHER_PAPER, text) else _id_in(text)
    if found:
        return found
    link = re.search(_LINK, text)
    if link:
        is_title = len(link[1].split()) >= _WORDS_IN_A_TITLE and not re.search(r"et al|\d{4}\)?$", link[1])
        return link[1].strip("*_") if is_title else link[2]
    if _is_meant_as_id(text.partition(" ")[0]):
        return text.partition(" ")[0]
    if not any(map(str.isalpha, text)):
        raise _UnclearError("is neither an id nor a title. Put title: before a title without letters")
    return text


def _id_in(text: str) -> str:
    """The whole text, a link's target or label, or the first or last word."""
    if _is_id(text):
        return text
    linked = [part for label, target in re.findall(_LINK, text) for part in (target, label)]
    words = re.sub(r"(?i)\b(arxiv|doi|dblp): ", r"\1:", text).split()
    for part in (*linked, *words[:1], *words[-1:]):
        part = part.strip("*:,")
        is_prose = isinstance(identifier_in(part), DblpRef) and part.count("/") < 2  # as in "data/model"
        if _is_id(part) and not is_prose:
            return part
    return ""


def _is_id(text: str) -> bool:
    try:
        ref = parse_ref(text)
    except InvalidInputError:
        return False
    if isinstance(ref, UrlRef):
        return " " not in text and bool(arxiv_id_in(ref.url) or dois_in(ref.url) or spellings_of(ref.url))
    return not isinstance(ref, TitleRef) and ("://" not in text or " " not in text)


def _is_meant_as_id(text: str) -> bool:
    """Also a link, and a malformed id, whose error the parser then gives."""
    try:
        return isinstance(parse_ref(text), UrlRef)
    except InvalidInputError:
        return any(map(str.isdigit, text))
