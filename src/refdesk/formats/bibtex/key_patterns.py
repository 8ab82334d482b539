"""How a file's keys follow from their entries, and a new key made the same way."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...matching.titles import content_words
from ...papers.people import parse_name, split_outside_braces
from ...papers.words import fold
from ...tex.decoding import untex
from .names import AND

Pattern = tuple[str, ...]
"""Names of parts, such as `("roe", "", "2020", "", "sparse")`. Each is named by an example of itself."""
Shape = Sequence[Sequence[str]]
"""The parts that may stand in each place of a key."""

_NAMES = ("roe", "Roe", "vanroe", "vanRoe", "roe-etal", "RoeEtAl")
_YEARS = ("2020", "20")
_TOPICS = (
    "sparse", "Sparse", "SparseLanternsNight", "SparseLanterns", "sparselanternsnightvision", "low-light", "",
)  # fmt: skip
_JOINTS = ("", "_", ":", "-", ".")
_SHAPES = ((_NAMES, _JOINTS, _YEARS, _JOINTS, _TOPICS), (_NAMES, _JOINTS, _TOPICS, _JOINTS, _YEARS))
_START = (_NAMES, _JOINTS, _YEARS)
_OWN_WORDS = re.compile(r"(?!\d).*")
"""Where each key ends in words of the user's choice, its start is still a habit."""
_PREFERRED = (*_NAMES, *_YEARS, *_TOPICS, *_JOINTS)
"""Of patterns that explain as many keys, the one with the commoner parts wins."""
_TIE_BREAKER = re.compile(r"[a-z]?|-\d")
_INSPIRES_LETTERS = re.compile(r"(?<=:\d{4})[a-z]{3}$")
"""INSPIRE ends its keys in three random letters."""
_SMALL_WORDS = frozenset(
    "a about across after against along among an and around as at before between beyond but by do during "  # noqa: SIM905
    "for from in into is like near nor of off on onto or over so than the through to toward towards under "
    "up upon versus via with within without yet".split()
)
"""Reference managers leave these out of a key."""
_LEAST_SHARE = 1 / 3  # keys are often typed by hand, so even a file's main pattern explains only some
_LONGEST_TEXT = 300  # characters of a title or of a list of names: a key needs only their start


def learn_pattern(entries: Sequence[tuple[str, dict[str, str]]]) -> Pattern:
    """From keys and their entries' fields. Empty if no pattern explains enough of them."""
    keys = [(_INSPIRES_LETTERS.sub("", key), _parts(fields)) for key, fields in entries]
    return _commonest(keys, _SHAPES, _TIE_BREAKER) or _commonest(keys, [_START], _OWN_WORDS)


def _commonest(
    keys: Sequence[tuple[str, dict[str, str]]], shapes: Sequence[Shape], ending: re.Pattern[str]
) -> Pattern:
    votes: Counter[Pattern] = Counter()
    for key, parts in keys:
        votes.update({pattern for shape in shapes for pattern in _explanations(key, shape, parts, ending)})
    ranked = sorted(votes, key=lambda pattern: (-votes[pattern], [_PREFERRED.index(p) for p in pattern]))
    if ranked and votes[ranked[0]] >= _LEAST_SHARE * len(keys):
        return ranked[0]
    return ()


def key_by(pattern: Pattern, fields: dict[str, str]) -> str:
    """Empty if the entry has no name in Latin letters to start it with."""
    parts = _parts(fields)
    if not pattern or not parts[pattern[0]]:
        return ""
    return "".join(parts[name] for name in pattern).strip("".join(_JOINTS))


def _explanations(
    key: str, shape: Shape, parts: dict[str, str], ending: re.Pattern[str]
) -> Iterator[Pattern]:
    if not shape:
        if ending.fullmatch(key):
            yield ()
        return
    for name in shape[0]:
        is_missing = name and not parts[name]
        if key.startswith(parts[name]) and not is_missing:
            for rest in _explanations(key.removeprefix(parts[name]), shape[1:], parts, ending):
                yield (name, *rest)


def _parts(fields: dict[str, str]) -> dict[str, str]:
    people = fields.get("author") or fields.get("editor", "")
    found = re.search(r"\d{4}", fields.get("year") or fields.get("date", ""))
    year = found[0] if found else ""
    return {
        **{joint: joint for joint in _JOINTS},
        **_name_parts(people[:_LONGEST_TEXT]),
        "2020": year,
        "20": year[2:],
        **_topic_parts(untex(fields.get("title", "")[:_LONGEST_TEXT])),
    }


def _name_parts(people: str) -> dict[str, str]:
    names = [" ".join(name.split()) for name in split_outside_braces(people, AND)]
    families = [_latin_words(untex(parse_name(name).given_family_suffix[1])) for name in names if name]
    if not families or not families[0]:
        return dict.fromkeys(_NAMES, "")
    last, whole = families[0][-1], "".join(families[0])
    company = []
    if len(families) > 2:
        company = ["EtAl"]
    elif len(families) == 2:
        company = families[1]
    return {
        "roe": last.lower(),
        "Roe": _capitalised(last),
        "vanroe": whole.lower(),
        "vanRoe": whole,
        "roe-etal": "-".join([*families[0], *company]).lower(),
        "RoeEtAl": whole + "".join(company),
    }


def _topic_parts(title: str) -> dict[str, str]:
    first = next(iter(_latin_words(" ".join(content_words(title)))), "")
    telling = [_capitalised(word) for word in _latin_words(title) if word.lower() not in _SMALL_WORDS]
    return {
        "sparse": first,
        "Sparse": "".join(telling[:1]),
        "SparseLanterns": "".join(telling[:2]),
        "SparseLanternsNight": "".join(telling[:3]),
        "sparselanternsnightvision": "".join(telling[:4]).lower(),
        "low-light": "".join(telling[:1]).lower(),  # a hyphenated word counts as one
    }


def _latin_words(text: str) -> list[str]:
    """ASCII letters and digits, in the case that they had."""
    if not text.isascii():
        text = "".join(fold(letter).capitalize() if letter.isupper() else fold(letter) for letter in text)
    return re.sub(r"[^A-Za-z0-9\s]", "", text.replace("/", " ")).split()


def _capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]
