"""Words and names as arXiv's and DataCite's search engines split them.

Both split text at Unicode's word boundaries and keep accents, so `don't`, `qwen2.5`, `node.js`, `1,000` and
`Fréchet` are one word each. arXiv splits authors' names at spaces only, and drops their accents. A paper may
spell a word otherwise than the user did, so each function gives the spellings to ask for, likeliest first.

Every spelling is in lower case, with no punctuation but that inside a word. In double quotes it is never
query syntax.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from math import ceil
from typing import TypeVar

from ..matching.ranking import POOL
from ..matching.titles import STOP_WORDS, similarity, title_key
from ..papers.intent import PHRASE, FreeQuery, intent_of
from ..papers.people import split_people
from ..papers.query import MOST_NAME_WORDS, Query
from ..papers.record import Record
from ..papers.refs import TitleRef
from ..papers.words import fold, words
from ..tex.decoding import untex
from .batching import Ask
from .protocol import Answer

T = TypeVar("T")

MOST_WORDS = 40  # more than a title has, and few enough to keep a request short
NEAR_TITLE = 0.6
"""A hit that is less like a title was found for another title of the joint search."""
FEWEST_WORDS_TO_HALVE = 4
"""A half of one word would match too many titles."""

_LETTER, _RUN = r"[^\W\d_]", r"[\w\u0300-\u036f]+"
_JOINT = rf"(?<={_LETTER})['.:](?={_LETTER})|(?<=\d)['.,](?=\d)"
_WORD = rf"{_RUN}(?:(?:{_JOINT}){_RUN})*"
_HYPHENATED = rf"{_WORD}(?:-{_WORD})*"
_PIECE = rf'{PHRASE}|(?:\\"|\\[A-Za-z] |[^\s"])+'
"""A quoted phrase or a word. The quote or space in a TeX accent ends neither."""
_FOR_A_SPACE = r"[_:]|(?<!\d)\."
"""Joints that another writer may have left out or followed with a space."""
_ELIDED = ("o", "d", "l")
"""As in O'Roe, D'Roe and L'Roe."""
_CONSONANT = "[b-df-hj-np-tv-z]"
_UMLAUTS = {"ae": "ä", "oe": "ö", "ue": "ü"}
_UMLAUT_SPELLED_OUT = rf"(?<=[b-df-hj-npr-tv-z])[aou]e(?={_CONSONANT}\w)"
_ACCENTED = {
    "a": "áàâäãåăą", "c": "çčć", "d": "đ", "e": "éèêëěę", "g": "ğ", "i": "íîïı", "l": "ł", "n": "ñńň",
    "o": "óòôöõøő", "r": "ř", "s": "šśş", "u": "úüůű", "y": "ý", "z": "žżź",
}  # fmt: skip


def search_terms(text: str) -> list[list[str]]:
    """The spellings of each word or quoted phrase of a search, all of which must match."""
    pieces = re.findall(_PIECE, re.sub("[“”]", '"', text))
    kept = [piece for piece in pieces if words(piece) and " ".join(words(piece)) not in STOP_WORDS]
    if not kept and words(text):
        kept = [text]
    terms = _distinct(tuple(_term_spellings(piece)) for piece in kept)
    return [list(term) for term in terms[:MOST_WORDS]]


def hits_to_read(query: Query) -> int:
    """A wide search is rescored, in whole pools."""
    is_wide = isinstance(query, FreeQuery) and intent_of(query).is_wide
    return ceil(query.limit / POOL) * POOL if is_wide else query.limit


def title_phrases(ask: TitleRef) -> list[str]:
    """A title that has any of these may be the one. One typo spoils only one half of a loose title."""
    phrases = []
    for spelling in _spellings(ask.text, _WORD):
        found = spelling.split()
        middle = len(found) // 2
        if ask.loose and len(found) >= FEWEST_WORDS_TO_HALVE:
            phrases += [" ".join(found[:middle]), " ".join(found[middle:])]
        else:
            phrases.append(spelling)
    return _distinct(phrases)


def share_out(titles: Sequence[Ask], records: Sequence[Record], *, complete: bool) -> dict[Ask, Answer]:
    """Gives each title its part of a joint search.

    If that was cut short, a title without its match is left out.
    """
    answers: dict[Ask, Answer] = {}
    for ask in (ask for ask in titles if isinstance(ask, TitleRef)):
        key = title_key(ask.text)
        near = [r for r in records if key in title_key(r.title) or similarity(r.title, ask.text) > NEAR_TITLE]
        if (
            complete
            or ask.loose
            or len(titles) == 1
            or any(title_key(record.title) == key for record in near)
        ):
            answers[ask] = Answer(tuple(near))
    return answers


def arxiv_names(query: Query) -> list[str]:
    """Spellings of the first person named. All words of one must be in one author's name."""
    if not query.author_words:
        return []
    person = fold(_first_person(query))
    typed = _without_initials(re.findall(r"[^\W_]+(?:[-'][^\W_]+)*", person))
    parts = words(person)[:MOST_NAME_WORDS]
    names = [typed, _without_initials(re.findall(r"[^\W_]+(?:'[^\W_]+)*", person))]
    for place in range(len(parts) - 1):
        for joined in _joined(parts[place], parts[place + 1], is_whole_name=len(parts) == 2):
            names.append(_without_initials([*parts[:place], joined, *parts[place + 2 :]]))
    family = 0 if "," in person else len(typed) - 1
    names += [[*typed[:family], other, *typed[family + 1 :]] for other in _other_family_names(typed[family])]
    return _distinct(" ".join(name) for name in names)


def datacite_names(query: Query) -> list[list[str]]:
    """The spellings of each word of the first person named, all of which must match."""
    if not query.author_words:
        return []
    person = re.sub(r"[.:_]", " ", untex(_first_person(query)))
    clauses = []
    parts = _split(person, _WORD).split()
    before = dict(zip(parts[1:], parts, strict=False))
    for word in _without_initials(parts):
        bare = _split(fold(word), _WORD)
        others = _other_family_names(bare)
        if before.get(word) in _ELIDED:
            others.append(f"{before[word]}'{word}")
        accented = [spelling for base in (bare, _umlauts_read(bare)) for spelling in _with_one_accent(base)]
        clauses.append(_distinct([word, bare, *others, bare.replace("ss", "ß"), *accented]))
    return clauses


def _first_person(query: Query) -> str:
    return _with_plain_marks(split_people(query.author)[0])


def _with_plain_marks(text: str) -> str:
    """Keyboards and word processors have several apostrophes and hyphens."""
    return re.sub(r"(?<=\w)[’‘ʼ´`](?=\w)", "'", re.sub("[‐‑–]", "-", text))


def _split(text: str, word: str) -> str:
    found = re.findall(word, unicodedata.normalize("NFC", text).lower())
    return " ".join([one for one in found if words(one)][:MOST_WORDS])


def _spellings(text: str, word: str) -> list[str]:
    """arXiv keeps titles as their authors typed them: with accents, without, or in TeX."""
    text = _with_plain_marks(text)
    accented, folded = _split(untex(text), word), _split(fold(text), word)
    spaced = _split(re.sub(_FOR_A_SPACE, " ", folded), word)
    ungrouped = re.sub(r"(?<=\d),(?=\d{3}\b)", "", folded)
    curly = accented.replace("'", "’")
    braced = _split(folded.replace("_", "_{"), word)  # x_1 is also typed x_{1}
    return _distinct([accented, folded, _split(text, word), curly, spaced, ungrouped, braced])


def _term_spellings(piece: str) -> list[str]:
    """A search's word may be a name, so it keeps its hyphens. In titles and abstracts they split anyway."""
    spellings = _spellings(piece, _HYPHENATED)
    with_umlauts = _umlauts_read(spellings[0])
    if with_umlauts != spellings[0]:
        spellings += [with_umlauts, fold(with_umlauts)]
    spelled_out = spellings[0].translate({ord(umlaut): pair for pair, umlaut in _UMLAUTS.items()})
    return _distinct([*spellings, spelled_out])


def _umlauts_read(text: str) -> str:
    """Turns "mueller" into "müller"."""
    return re.sub(_UMLAUT_SPELLED_OUT, lambda pair: _UMLAUTS[pair[0]], text)


def _without_initials(name: Sequence[str]) -> list[str]:
    return [word for word in name if any(len(part) > 1 for part in words(word))][:MOST_NAME_WORDS]


def _joined(first: str, second: str, *, is_whole_name: bool) -> list[str]:
    """How two neighbouring parts of a name may be written as one word."""
    if first in _ELIDED:
        return [f"{first}'{second}"]
    if len(second) == 1 or (len(first) == 1 and first != "i"):  # an initial, but I-Lin is a given name
        return []
    # Run together, a given and a family name are somebody else's given name.
    return [f"{first}-{second}"] if is_whole_name else [f"{first}-{second}", first + second]


def _other_family_names(word: str) -> list[str]:
    """For a folded word: with an umlaut spelled out or not, and with an apostrophe or without."""
    others = [fold(_umlauts_read(word)), word.replace("'", "’"), word.replace("'", "")]
    for vowel in re.finditer(rf"(?<={_CONSONANT})[aou](?={_CONSONANT}\w)", word):
        others.append(f"{word[: vowel.end()]}e{word[vowel.end() :]}")
    if word.startswith(_ELIDED) and re.fullmatch(r"\w{5,}", word):
        others.append(f"{word[0]}'{word[1:]}")
    return [other for other in others if other != word]


def _with_one_accent(word: str) -> list[str]:
    """The word, then each way to accent one letter. Two accents would make hundreds of spellings."""
    spellings = [word]
    for place, letter in enumerate(word):
        spellings += [word[:place] + accented + word[place + 1 :] for accented in _ACCENTED.get(letter, "")]
    return spellings


def _distinct(spellings: Iterable[T]) -> list[T]:
    return [spelling for spelling in dict.fromkeys(spellings) if spelling]
