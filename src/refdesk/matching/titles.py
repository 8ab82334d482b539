"""Comparing titles: strictly to join records, and leniently to judge a citation of a known paper."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..papers.record import Record
from ..papers.words import MOST_REMEMBERED, words
from ..tex.decoding import untex

STOP_WORDS = frozenset(
    "a an and are as at be but by for from if in into is it no not of on or such that the their then there "  # noqa: SIM905
    "these they this to via was will with".split()
)
"""Search engines drop these, so asking for one on its own finds nothing."""

_NUMBERING = r"\d+|\b(?:[ivx]{1,4}|[b-z])\b"
_ASIDE = r"(?:\([^()]*\)|\[[^\[\]]*\])[\s.]*$|\(\w+\)|(?i:^(?:brief announcement|poster|demo|position) ?:)"
_LABEL = r"^\S+: "
_SUBTITLE = r"(?<=\w\w)\)?(?: ?[:?!]|(?<!\bvs)\.| -+)\s|\s?(?:[–—]|---)\s?(?=\D)"
_MATHS = r"\$[^$]*\$|\\\(.*?\\\)|\\ensuremath\{[^{}]*\}"
_SYMBOLS = (
    r"(?<![^\0-\x7f])[^\0-\x7f]{1,3}(?![^\0-\x7f])|\\unicode\{\d+\}|\\textbackslash\}?[A-Za-z]*"
    r"|(?:\\cyrchar)?\\(?:text(?!it|bf|sc|tt|rm)[a-z]+|[A-Z][A-Za-z]+)"
)
_BRITISH = r"(?<=[iy])[sz](?=e|ation|ing)|(?<=o)u(?=r)|(?<=l)l(?=ing|ed|er)"
_ACRONYM = r"\b(?:\w*[A-Z]{2}\w*|(?=\w{3,6}\b)\w*[A-Z]\w*[A-Z]\w*)"  # also "ResNet", but not "SphereFace"
_MOST_SYMBOLS = 6  # each is a gap in a pattern, and many gaps are slow to match
_SHORTEST_WITH_TYPO = 12  # letters: in a shorter title, one letter often makes another title
_SHORTEST_NEGATED = 6  # letters: "a" before a long word negates it, as in "asynchronous"
_MOST_WORDS_OF_NAME = 4  # a longer start of a title is found as a part of it
_SIMILAR = 0.7  # unrelated titles on one topic score less
_CANDIDATE, _PART_BONUS = 0.68, 0.5  # with the bonus, a tenth of a title is enough to offer it


def key_of_words(folded: Iterable[str]) -> str:
    """The dblp index is filed under this, so a change needs a new index format."""
    return "".join([word for word in folded if word != "and"])


@lru_cache(maxsize=MOST_REMEMBERED)
def title_key(title: str) -> str:
    """Equal for titles that differ only in case, spacing, punctuation, accents, TeX, or "&" for "and"."""
    return key_of_words(words(title)) or title.strip()


def same_title(a: str, b: str) -> bool:
    """The strict level, where "PointNet++" is not "PointNet"."""
    return title_key(a) == title_key(b) and ("++" in a) == ("++" in b)


def is_title_of(typed: str, record: Record) -> bool:
    """The lenient level: spelling and symbols may differ, or one side have an aside or lack a subtitle."""
    if title_key(typed) in map(title_key, (record.title, *record.other_titles)):
        return True
    ours, theirs = untex(typed), untex(record.title)
    our_forms = [re.sub(_ASIDE, "", ours), re.sub(_LABEL, "", ours)]
    their_forms = [re.sub(_ASIDE, "", theirs), theirs]
    if len(content_words(main_title(theirs))) > 1:
        their_forms.append(main_title(theirs))
    if not record.is_catalogued and record.formal:  # publishers often deposit no subtitle
        our_forms.append(main_title(ours))
    return (
        _spelling_key(theirs) in map(_spelling_key, our_forms)
        or _spelling_key(ours) in map(_spelling_key, their_forms)
        or _differs_in_symbols(typed, record.title)
        or _differs_in_symbols(record.title, typed)
    )


def main_title(title: str) -> str:
    return re.split(_SUBTITLE, title)[0]


def _spelling_key(title: str) -> str:
    return re.sub(_BRITISH, "", title_key(title))


def _differs_in_symbols(marked: str, other: str) -> bool:
    """Formulas have many spellings, and encodings damage letters. The words around them must still agree."""
    keys = [key_of_words(words(piece)) for piece in re.split(f"{_MATHS}|{_SYMBOLS}", marked)]
    if len(keys) - 1 > _MOST_SYMBOLS or similarity(marked, other) < _SIMILAR:
        return False
    gap = ".{0,15}?" if re.search(_MATHS, marked) else ".{0,2}?"  # a formula in words, or one letter's bytes
    return bool(re.fullmatch(gap.join(map(re.escape, keys)), title_key(other)))


def content_words(text: str) -> list[str]:
    """The words worth searching for: all of them, if there is nothing but stop words."""
    return [word for word in words(text) if word not in STOP_WORDS] or list(words(text))


def similarity(a: str, b: str) -> float:
    """From 0 to 1, by shared letters in order."""
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(title_key(a), title_key(b))


def numbering(title: str) -> list[str]:
    """The numbers, numerals and single letters that tell "Part II" or "GPT-4" from their siblings."""
    return re.findall(_NUMBERING, " ".join(words(title)))


def is_typo_of(typed: str, title: str) -> bool:
    """One letter added, dropped, changed or swapped, where that cannot make it the title of another work."""
    from rapidfuzz.distance import OSA

    ours, theirs = "".join(words(typed)), "".join(words(title))
    if len(theirs) < _SHORTEST_WITH_TYPO or OSA.distance(ours, theirs, score_cutoff=1) > 1:
        return False
    extra, missing = set(words(typed)) - set(words(title)), set(words(title)) - set(words(typed))
    if any("a" + word in extra | missing and len(word) >= _SHORTEST_NEGATED for word in extra | missing):
        return False
    is_plural = {word.removesuffix("s") for word in extra} == {word.removesuffix("s") for word in missing}
    if (extra & _acronyms(typed) or missing & _acronyms(title)) and ours != theirs and not is_plural:
        return False
    # A slip in "of" or "in" leaves a stray letter, which is no numbering.
    return numbering(typed) == numbering(title) or (missing or extra) <= STOP_WORDS


def _acronyms(title: str) -> set[str]:
    """The words in which one letter makes another thing, as with CNN and GNN."""
    text = untex(title)
    if text.isupper():
        return set()
    return {word for found in re.findall(_ACRONYM, text) for word in words(found)}


def may_be_name(typed: str) -> bool:
    return ":" not in typed and 0 < len(words(typed)) <= _MOST_WORDS_OF_NAME


def is_name_in(typed: str, title: str) -> bool:
    """Whether it is what stands before the title's colon, as in "LoRA: Low-Rank Adaptation"."""
    name, colon, _ = title.partition(":")
    return bool(colon) and same_title(typed, name)


def nearest_titles(typed: str, records: Sequence[Record]) -> list[Record]:
    """Those worth offering, likeliest first: of that name, of a similar title, or holding the text."""

    def closeness(record: Record) -> float:
        bonus = _PART_BONUS if title_key(typed) in title_key(record.title) else 0
        return similarity(typed, record.title) + bonus

    # "LoRA" is not "LoRa", and later papers borrow the name of the first.
    named = [record for record in records if is_name_in(typed, record.title)]
    named.sort(key=lambda record: (not record.title.startswith(typed), record.year or 0))
    return named + sorted((r for r in records if closeness(r) > _CANDIDATE), key=closeness, reverse=True)


def titles_within(text: str, records: Iterable[Record]) -> list[Record]:
    """Those whose title is part of the text, the longest first. A short one may be there by chance."""
    within = [record for record in records if title_key(record.title) in title_key(text)]
    telling = (record for record in within if len(title_key(record.title)) >= _SHORTEST_WITH_TYPO)
    return sorted(telling, key=lambda record: -len(record.title))
