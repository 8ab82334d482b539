"""A search, as every source receives it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import MAXYEAR, UTC, date, datetime, timedelta
from typing import Literal, Self, get_args

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from ..errors import InvalidInputError
from ..text import one_line, shorten
from .people import split_people
from .refs import MAX_LENGTH
from .words import words

Sort = Literal["relevance", "newest", "oldest"]
SORTS: tuple[Sort, ...] = get_args(Sort)
MOST_RESULTS = 100  # on one page
MOST_NAME_WORDS = 6  # more than a name has, and few enough to keep a request short
MOST_PHRASINGS = 4
"""Beside the query itself. The words of all of them have to fit in one request."""
_DAYS_IN = {"d": 1, "w": 7}


class Query(Struct, frozen=True, kw_only=True):
    text: str = ""
    """Plain words, all of which must match. Words in double quotes are a phrase."""
    author: str = ""
    venue: str = ""
    """One, or several with semicolons or commas between them."""
    first_year: int | None = None
    last_year: int | None = None
    category: str = ""
    """An arXiv category (cs.LG) or archive (cs)."""
    sort: Sort = "relevance"
    limit: int = 10
    """How many records to return."""
    # A search's cache key is its JSON, which leaves out what is `UNSET`. So older keys stay as they were.
    since: date | UnsetType = UNSET
    """Only what first appeared on this day (in UTC) or later. `UNSET` is false."""
    also: tuple[str, ...] | UnsetType = UNSET
    """More phrasings of `text`. Only a `FreeQuery` takes them to a source, whose hits are those of any."""

    @property
    def phrasings(self) -> list[Self]:
        """This search once for each of its texts."""
        return [replace(self, text=text, also=UNSET) for text in (self.text, *(self.also or ()))]

    @property
    def author_words(self) -> list[str]:
        """What a source can search for: the first person named, without initials."""
        people = split_people(self.author)
        return [word for word in words(people[0]) if len(word) > 1][:MOST_NAME_WORDS] if people else []

    @property
    def direction(self) -> int:
        """Multiplied by a year, gives the order asked for."""
        return {"relevance": 0, "newest": -1, "oldest": 1}[self.sort]

    def allows_year(self, year: int | None) -> bool:
        if self.first_year is None and self.last_year is None:
            return True
        return year is not None and (self.first_year or 0) <= year <= (self.last_year or MAXYEAR)

    def allows_date(self, when: str) -> bool:
        """`when` is in ISO 8601. A month or a year passes only if all of it does."""
        if not self.since:
            return True
        first_day = when + "-01-01"[max(len(when) - len("2020"), 0) :]
        return bool(when) and first_day >= self.since.isoformat()


class Direct(Query, frozen=True):
    """A search on behalf of the `arxiv_*` tools: `text` is in arXiv's own syntax, and their limits apply."""


def make_query(
    text: str,
    *,
    author: str = "",
    venue: str = "",
    year: int | str | None = None,
    category: str = "",
    sort: str = "",
    since: str | date | None = None,
    also: str | Sequence[str] = (),
) -> Query:
    """Checks what a user typed. `year` is 2020, 2019-2022, 2019- or -2022."""
    typed = {"query": text, "author": author, "venue": venue, "category": category, "sort": sort}
    for name, value in typed.items():
        if not isinstance(value, str) or len(value) > MAX_LENGTH:
            raise InvalidInputError(f"The {name} must be text of at most {MAX_LENGTH:,} characters.")
    texts = _phrasings(text, also)
    text = texts[0]
    if not (words(text) or words(author) or words(venue) or category.strip()):
        raise InvalidInputError("The query is empty. Give some words, an author, a venue or a category.")
    dated = re.fullmatch(r"(.*\S) ((?:19|20)\d\d)", venue.strip())  # "NeurIPS 2020", as we print it
    if dated:
        venue, year = dated[1], year or dated[2]
    first_year, last_year = year_range(year)
    first_day = _first_day(since) if since not in (None, "") else UNSET
    order = _sort(sort)
    if first_day and order == "relevance" and not words(text):  # there is nothing to be relevant to
        order = "newest"
    return Query(
        text=text,
        author=one_line(author),
        venue=one_line(venue).strip(",; "),
        first_year=first_year,
        last_year=last_year,
        category=_category(category.strip()),
        sort=order,
        since=first_day,
        also=tuple(texts[1:]) or UNSET,
    )


def _phrasings(text: str, also: str | Sequence[str]) -> list[str]:
    """Without repeats and blanks. Never empty."""
    others = [also] if isinstance(also, str) else also or ()
    is_list = isinstance(others, Sequence)
    if not is_list or not all(isinstance(other, str) and len(other) <= MAX_LENGTH for other in others):
        raise InvalidInputError(f"Each phrasing in also must be text of at most {MAX_LENGTH:,} characters.")
    texts = list(dict.fromkeys(one_line(each) for each in (text, *others) if words(each)))
    if len(texts) - 1 > MOST_PHRASINGS:
        raise InvalidInputError(f"A search takes at most {MOST_PHRASINGS} more phrasings in also.")
    return texts or [one_line(text)]


def today() -> date:
    """arXiv's dates are in UTC."""
    return datetime.now(UTC).date()


def _first_day(since: object) -> date:
    typed = str(since.date() if isinstance(since, datetime) else since).strip().lower()
    ago = re.fullmatch(r"(?a)(\d{1,4}) ?(d|days?|w|weeks?)", typed)
    if ago:
        return today() - timedelta(days=int(ago[1]) * _DAYS_IN[ago[2][0]])
    parts = re.fullmatch(r"(?a)(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", typed)
    day = None
    if parts:
        with suppress(ValueError):
            day = date(int(parts[1]), int(parts[2] or 1), int(parts[3] or 1))
    if not day:
        raise InvalidInputError(f"Since {shorten(typed)!r} is not a date like 2026-12-25, or an age like 7d.")
    if day > today() + timedelta(days=1):  # east of Greenwich, it may be tomorrow already
        raise InvalidInputError(f"Since {day} is in the future.")
    return day


def check_limit(limit: object) -> None:
    if type(limit) is not int or not 1 <= limit <= MOST_RESULTS:
        raise InvalidInputError(f"The limit must be a whole number from 1 to {MOST_RESULTS}.")


def year_range(year: object) -> tuple[int | None, int | None]:
    if year is None or year == "":
        return None, None
    match = re.fullmatch(r"(?a)(\d{4})?(-+|–|\.\.|:|to)?(\d{4})?", str(year).replace(" ", ""))
    if match and (match[1] or match[3]) and (match[2] or not match[3]):
        first = int(match[1]) if match[1] else None
        last = int(match[3]) if match[3] else None
        if not match[2]:  # one year
            last = first
        if (first or 0) <= (last or MAXYEAR):
            return first, last
    raise InvalidInputError(f"The year {shorten(str(year))!r} is not like 2020, 2019-2022, 2019- or -2022.")


def _category(category: str) -> str:
    match = re.fullmatch(r"([A-Za-z-]+)(?:\.\*|\.([A-Za-z-]+))?", category)
    if not category:
        return ""
    if not match:
        raise InvalidInputError(f"The category {shorten(category)!r} is not like cs.LG, hep-th or math.")
    archive, subject = match[1].lower(), match[2]
    if not subject:
        return archive
    return f"{archive}.{subject.lower() if archive in ('cond-mat', 'physics') else subject.upper()}"


def _sort(typed: str) -> Sort:
    name = {"": "relevance", "date": "newest", "year": "newest"}.get(typed.lower(), typed.lower())
    for sort in SORTS:
        if sort == name:
            return sort
    raise InvalidInputError(f"Cannot sort by {shorten(typed)!r}. Choose from {', '.join(SORTS)}.")
