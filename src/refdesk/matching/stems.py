"""A text's words as search compares them."""

from collections.abc import Callable
from functools import cache, lru_cache

from ..papers.words import words

_MOST_REMEMBERED = 1000  # the titles, abstracts and authors of one search's hits


@lru_cache(maxsize=_MOST_REMEMBERED)
def stems(text: str) -> tuple[str, ...]:
    return tuple(_stemmer()(" ".join(words(text))))


@cache
def _stemmer() -> Callable[[str], list[str]]:
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    return TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.stemmer("english")).build().analyze
