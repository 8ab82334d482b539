"""The passage of an abstract that shows why a search found the paper."""

import re
from collections import Counter

from ..papers.intent import intent_of
from ..papers.query import Query
from .stems import stems
from .titles import content_words

LONGEST_PASSAGE = 200
"""Characters: most sentences fit, and ten passages are about as long as the rest of a page."""

_SENTENCE_END = r"(?<=[.?!])(?<!\bal\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.) (?=[A-Z])"
_WORDS_BEFORE = 4  # a match is easier to read with a little of what leads up to it


def sought_stems(query: Query) -> set[str]:
    topics = " ".join(intent_of(phrasing).topic for phrasing in query.phrasings)
    return set(stems(" ".join(content_words(topics))))


def matching_passage(abstract: str, sought: set[str]) -> str:
    """The sentence with the most of those stems, of which the abstract's rarest count most. Empty if none."""
    sentences = re.split(_SENTENCE_END, " ".join(abstract.split()))
    held = [sought.intersection(stems(sentence)) for sentence in sentences]
    holders = Counter(stem for found in held for stem in found)
    if not holders:
        return ""
    merits = [(len(found), -sum(holders[stem] for stem in found)) for found in held]
    return _excerpt(sentences[merits.index(max(merits))], sought)


def _excerpt(sentence: str, sought: set[str]) -> str:
    """Of a sentence that is too long, the part with the most of those stems."""
    if len(sentence) <= LONGEST_PASSAGE:
        return sentence
    parts = sentence.split()
    matches = [place for place, part in enumerate(parts) if sought.intersection(stems(part))]
    starts = [place - _WORDS_BEFORE for place in matches if place > _WORDS_BEFORE]
    tails = [sentence, *("…" + " ".join(parts[start:]) for start in starts)]
    return max(map(_cut, tails), key=lambda excerpt: len(sought.intersection(stems(excerpt))))


def _cut(text: str) -> str:
    if len(text) <= LONGEST_PASSAGE:
        return text
    return text[: LONGEST_PASSAGE - 1].rsplit(" ", 1)[0] + "…"
