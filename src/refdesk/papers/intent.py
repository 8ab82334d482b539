"""What the text of a search asks for: alternatives, a topic, a paper's nickname, or its authors and year."""

import re

from msgspec import Struct
from msgspec.structs import asdict, replace

from .query import Query
from .words import words

MOST_WORDS_OF_NICKNAME = 3
MOST_KEYWORDS = 4
"""Up to here, papers with all the words come first. Few papers repeat a longer text whole."""
PHRASE = r'(?<!\\)["“](?:\\"|[^"“”])*["”]'
"""With its quotes. The quote of a TeX accent neither opens nor closes one."""

_FILLER = frozenset(
    "about also am any anyone article articles been being can could did do does especially exist exists "  # noqa: SIM905
    "find give had has have how i i'm including its know literature looking me might my paper papers "
    "particularly please point provide publication publications recommend research should show some "
    "specifically studies study suggest tell than them those us was we were what what's when where whether "
    "which who why work works would you your".split()
)
"""The words with which one asks, as opposed to those that say what about."""
_ASKING = r"(?:(?:please|can you|could you|find|show|get|give|me|what is|what's|which is|where is|which) )*"
_PAPER = r"(?:(?:original|first|seminal) )?(?:paper|article|preprint)"
_FRAMES = (
    rf"{_ASKING}(?:the )?{_PAPER} (?:(?:that|which) )?(?:first )?"
    r"(?:introduc|propos|present)(?:ed|es|ing) (?:the )?(.+?)[?.]?",
    rf"{_ASKING}(?:the (?:original |first )?|(?=(?-i:\S*[A-Z])))(.+?) {_PAPER}[?.]?",
    r"what is (?:an? |the )?(.+?)\??",
)
_FIRST_VERSION = r"(?<=\w\w)[ -]?[Vv]1$"  # it had no number when it came out
_SURNAME = r"[^\W\d_][\w'’-]+"
_YEAR = r",? \(?(?P<year>(?:19|20)\d\d)[a-z]?\)?"
_CITED = rf"\(?\b(?P<first>{_SURNAME})(?: et\.? al\b\.?| & (?P<second>{_SURNAME})){_YEAR}(?!\w)"


class FreeQuery(Query, frozen=True):
    """A search whose text is read by `intent_of`. As another type, it shares no cache key with `Query`."""


class Intent(Struct, frozen=True, kw_only=True):
    alternatives: tuple[str, ...]
    """The text, split at each `OR`."""
    is_wide: bool = False
    """A paper need not have all the words."""
    topic: str = ""
    """The text without the words of asking."""
    nickname: str = ""
    authors: tuple[str, ...] = ()
    """Family names, as in a citation in running text."""
    year: int | None = None
    is_citation: bool = False
    """The authors can be nothing else. "Roe 2017" could also be a contest, and "Roe and Poe 2017" a topic."""

    @property
    def is_mention(self) -> bool:
        """Such as "Roe et al. 2017 kites", as opposed to a whole citation."""
        return bool(self.year) and len(words(self.topic)) <= MOST_KEYWORDS


def intent_of(query: Query) -> Intent:
    text = query.text
    alternatives = _alternatives(text)
    if len(alternatives) > 1 or query.sort != "relevance" or has_quotes(text) or not words(text):
        return Intent(alternatives=alternatives, topic=" ".join(alternatives))
    wide = Intent(alternatives=alternatives, is_wide=True, topic=_without_filler(text) or text)
    named = _unframed(text)
    cited = re.search(_CITED, named)
    if cited:
        rest = _without_filler(f"{named[: cited.start()]} {named[cited.end() :]}")
        authors = tuple(filter(None, (cited["first"], cited["second"])))
        return replace(wide, topic=rest, authors=authors, year=int(cited["year"]), is_citation=True)
    cited = re.fullmatch(rf"(?P<first>{_SURNAME})(?: and (?P<second>{_SURNAME}))?{_YEAR}", named)
    if cited:
        authors = tuple(filter(None, (cited["first"], cited["second"])))
        return replace(wide, authors=authors, year=int(cited["year"]))
    size = len(named.split())
    if size == 1 or (size <= MOST_WORDS_OF_NICKNAME and (named != text or not named.islower())):
        return replace(wide, topic=named, nickname=re.sub(_FIRST_VERSION, "", named))
    return wide


def plain_queries(query: Query) -> list[Query]:
    """What to ask of a source at which all words must match. Its hits are those of any of these.

    The text is always asked as typed too, since it may be a title.
    """
    if query.also:
        return list(dict.fromkeys(plain for each in query.phrasings for plain in plain_queries(each)))
    intent, plain = intent_of(query), Query(**asdict(query))
    if intent.year and not (query.author or query.first_year or query.last_year):
        # A preprint and its publication are often a year apart, and either may be the one cited.
        years = {"first_year": intent.year - 1, "last_year": intent.year + 1}
        subject = intent.topic if intent.is_citation else ""
        return [replace(plain, text=subject, author=intent.authors[0], **years), plain]
    texts = [intent.topic, query.text] if intent.nickname else intent.alternatives
    return [replace(plain, text=text) for text in dict.fromkeys(texts)]


def has_quotes(text: str) -> bool:
    """One that is never closed counts too."""
    return '"' in text or "“" in text


def phrases_in(text: str) -> list[str]:
    return [quoted[1:-1] for quoted in re.findall(PHRASE, text) if words(quoted)]


def without_phrases(text: str) -> str:
    return re.sub(PHRASE, " ", text)


def _alternatives(text: str) -> tuple[str, ...]:
    """`OR` counts in capitals only, and not inside quotes."""
    parts = [""]
    for piece in re.findall(rf'{PHRASE}|\s+|[^\s"“]+|["“]', text):
        if piece == "OR":
            parts.append("")
        else:
            parts[-1] += piece
    if len(parts) == 1 or not all(map(words, parts)):
        return (text,)
    return tuple(dict.fromkeys(part.strip() for part in parts))


def _unframed(text: str) -> str:
    """Turns "the LoRA paper" into "LoRA"."""
    for frame in _FRAMES:
        match = re.fullmatch(frame, text, re.IGNORECASE)
        if match and words(match[1]) and match[1].lower() not in ("a", "the"):
            return match[1]
    return text


def _without_filler(text: str) -> str:
    kept = (word for word in text.split() if word.lower().strip(",.?!:;").replace("’", "'") not in _FILLER)
    return " ".join(filter(words, kept))
