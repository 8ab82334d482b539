"""A text's words as search compares them."""

from collections.abc import Callable
from functools import cache, lru_cache

from ..papers.words import words


@lru_cache(maxsize=2000)
def stems(text: str) -> tuple[str, ...]:
    return tuple(_stemmer()(" ".join(words(text))))


@cache
def _stemmer() -> Callable[[str], list[str]]:
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    return TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.stemmer("english")).build().analyze
