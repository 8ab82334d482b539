"""The marks by which a text cites its references: labels in brackets, or names and years."""

import re
from collections.abc import Iterator, Sequence

from ..papers.reference import Reference
from ..papers.words import words
from .references import family_names, printed_year

Marker = tuple[int, int]
"""A place in the text, and the index of the reference that is cited there."""
_Form = tuple[tuple[str, ...], str]
"""The words of the names, and the year with its letter."""

_DASH = r" ?(?:[-–—−‐‑]|--) ?"
_BRACKETS = re.compile(rf"\[(\d{{1,4}})\]{_DASH}\[(\d{{1,4}})\]|\[(?!\^)([^\[\]]{{1,1500}})\](?!\(http)")
_RANGE = re.compile(rf"(\d{{1,4}}){_DASH}(\d{{1,4}})")
_LONGEST_RANGE = 100
_BEFORE_NUMBERS = re.compile(
    r"(?:[∈∉⊂⊆=×±←→{]|\b(?:intervals?|ranges?|ranging|shape|sizes?)(?: of| is| from| in)?|\bbetween"
    r"|\b(?:values?|lies?|scores?|uniformly) (?:in|from|within)|\b(?:scaled|normali[sz]ed|clipped) to) ?\Z"
)
_INDEXED = re.compile(r"(?:(?<![\w.'’-])[a-zA-Z]|[a-z]_\w+)\Z")
_LOOK_BACK = 30  # characters, for the words that announce an interval
_NUMBERS = r"\d[\d,; –-]{0,60}"
_ROUND_OR_RAISED = re.compile(rf"\(\*?({_NUMBERS})\*?\)|\$(?:\{{\}})?\^\{{?({_NUMBERS})\}}?\$")
_NAMES_A_FORMULA = re.compile(r"(?i)\b(?:eqn?s?\.?|equations?|formulae?|steps?|[ckm]?m) ?\Z")

_YEAR = r"(?:1[5-9]|20)\d\d"
_LETTERS = r"(?:[a-z](?:[,;] ?[a-z](?![\w.]))*+)?"
_YEARS = re.compile(rf"(?<![\w.–/-]){_YEAR}{_LETTERS}(?:(?:[,;]| and) ?{_YEAR}{_LETTERS}){{0,20}}(?!\w)")
_LABEL_WITH_YEAR = re.compile(rf"(.*?[^\W\d].*?)[, (\[]+({_YEAR}[a-z]?)\b.*")
_NAMES_LENGTH = 120  # characters before a year that may hold its names
_MOST_WORDS = 10  # in the names of one citation
_MOST_NAMESAKES = 5  # keeps the work linear
_GLUED_NAME = r"(?<=\w)(?=[A-Z][a-z])"  # "the datasetRoe (2020)", or Chinese, which has no spaces
_FILLERS = frozenset({"and", "s", "jr"})


def in_square_brackets(paragraph: str) -> str:
    """For a paper that cites as (3, 4) or by raised numbers. Of the same length, so that places stay."""

    def respell(found: re.Match[str]) -> str:
        if _NAMES_A_FORMULA.search(paragraph[max(found.start() - _LOOK_BACK, 0) : found.start()]):
            return found[0]
        return f"[{found[1] or found[2]}]".ljust(len(found[0]))

    return _ROUND_OR_RAISED.sub(respell, paragraph)


class Labels:
    """[3], [3, 5–7], [3]–[7], [RP20], [3, Theorem 2] and [see 3]."""

    def __init__(self, references: Sequence[Reference]) -> None:
        labels = [_squeezed(reference.label) for reference in references]
        # In an author-year list, a number is only what an entry without an author falls back on.
        is_numbered = 2 * sum(bool(_LABEL_WITH_YEAR.match(r.label)) for r in references) <= len(labels)
        self._places: dict[str, int] = {}
        for index, label in enumerate(labels):
            if label and (is_numbered or not label.isdecimal()):
                self._places.setdefault(label, index)

    def markers(self, prose: str) -> Iterator[Marker]:
        for found in _BRACKETS.finditer(prose):
            inside = found[3] or f"{found[1]}-{found[2]}"
            if not _is_mathematics(inside, prose[max(found.start() - _LOOK_BACK, 0) : found.start()]):
                yield from ((found.start(), index) for index in self._cited(inside))

    def _cited(self, inside: str) -> list[int]:
        cited: list[int] = []
        for group in inside.split(";"):
            if _squeezed(group) in self._places:
                cited.append(self._places[_squeezed(group)])
                continue
            has_note = False
            for piece in map(str.strip, re.split(r",| and ", group)):
                labels = self._labels(piece)
                if labels and not has_note:
                    cited += (self._places[label] for label in labels)
                elif re.fullmatch(r"[-−+]?[\d.]+%?|\$+|[.…]+|[A-Za-z]", piece) and not has_note:
                    return []  # a vector or an interval
                elif cited and re.search(r"\d", piece) and " " in piece:
                    has_note = True  # "Theorems 2, 3"
        return cited

    def _labels(self, piece: str) -> list[str]:
        piece = re.sub(r"^(?:(?i:see|also|e\.g\.|cf\.|refs?\.|in|and|for example|for instance) )+", "", piece)
        span = _RANGE.fullmatch(piece)
        labels = [_squeezed(piece)]
        if span and int(span[2]) - int(span[1]) <= _LONGEST_RANGE:
            labels = [str(number) for number in range(int(span[1]), int(span[2]) + 1)]
        return labels if all(label in self._places for label in labels) else []


def _squeezed(label: str) -> str:
    return re.sub(r"[\s*^{}$]", "", label).replace("⁺", "+")


def _is_mathematics(inside: str, before: str) -> bool:
    if re.match(r"\d+,", inside) and _BEFORE_NUMBERS.search(before):
        return True
    return bool(re.fullmatch(r"[\d, ]+", inside) and _INDEXED.search(before))


class AuthorYears:
    """Roe et al. (2020), (Roe and Poe, 2019; van Doe 2020a,b) and Roe [2018, 2019]."""

    def __init__(self, references: Sequence[Reference]) -> None:
        self._places: dict[_Form, list[int]] = {}
        others: dict[_Form, list[int]] = {}
        for index, reference in enumerate(references):
            for rank, form in enumerate(dict.fromkeys(_forms(reference))):
                (others if rank else self._places).setdefault(form, []).append(index)
        # A guess must fit one work only. A label that the paper itself gives twice stands for both.
        self._places = {form: found for form, found in others.items() if len(found) == 1} | self._places

    def markers(self, prose: str) -> Iterator[Marker]:
        if not self._places:
            return
        for found in _YEARS.finditer(prose):
            before = prose[max(found.start() - _NAMES_LENGTH, 0) : found.start()]
            if not _is_set_as_citation(before, prose[found.end() : found.end() + 1]):
                continue
            names = re.sub(r"(?<=[(\[])(?:e\.g\.|see|cf\.),? \Z", "", before)
            for year in _each_year(found[0]):
                cited = self._cited(names, year) or self._cited(re.sub(_GLUED_NAME, " ", names), year)
                yield from ((found.start(), index) for index in cited[:_MOST_NAMESAKES])

    def _cited(self, before: str, year: str) -> list[int]:
        """The longest run of names wins, so "Roe and Poe" is not taken for "Poe"."""
        names = _name_words(before)[-_MOST_WORDS:]
        keys = ((names[first:], year) for first in range(len(names)))
        return next((self._places[key] for key in keys if key in self._places), [])


def _is_set_as_citation(before: str, after: str) -> bool:
    """ "Acme 2020 was held" is not."""
    is_open = max(before.rfind("("), before.rfind("[")) > max(before.rfind(")"), before.rfind("]"))
    return is_open or after in (")", "]", ";") or before.rstrip("*. ").endswith(("et al", ","))


def _name_words(text: str) -> tuple[str, ...]:
    return tuple(word for word in words(text) if word not in _FILLERS)


def _each_year(text: str) -> Iterator[str]:
    year = ""
    for found in re.finditer(r"(\d{4})([a-z]?)|\b([a-z])\b", text):
        year = found[1] or year
        yield year + (found[2] or found[3] or "")


def _forms(reference: Reference) -> Iterator[_Form]:
    """How the text may name the work, likeliest first."""
    labelled = _LABEL_WITH_YEAR.match(reference.label[:_NAMES_LENGTH])
    if not labelled:
        return
    yield _name_words(labelled[1]), labelled[2]
    families = [_name_words(family) for family in family_names(reference)[:_MOST_WORDS]]
    if not families:
        return
    # Where a family name of several words begins is often a guess.
    for year in dict.fromkeys([labelled[2], printed_year(reference), labelled[2][:4]]):
        first = families[0][-1:]
        yield first + tuple(word for family in families[1:] for word in family), year
        if families[1:] or reference.authors.is_cut:
            yield (*first, "et", "al"), year
            yield (*first, "colleagues"), year
        for count in (2, 3):  # APA names more people where the first would not tell two works apart
            named = first + tuple(word for family in families[1:count] for word in family)
            if families[count:]:
                yield (*named, "et", "al"), year
