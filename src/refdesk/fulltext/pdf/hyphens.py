"""Join lines, telling a word that was divided from a compound that happened to break at its hyphen.

The evidence is the paper's own vocabulary, which suits any language and any field's jargon.
"""

import re
from collections import Counter
from itertools import pairwise

_PUNCTUATION = ".,;:!?()[]{}\"'“”‘’*⁰¹²³⁴⁵⁶⁷⁸⁹"
_LEFT = re.compile(r"(?:[^\W\d_]+-)?[^\W\d_]*$")
_RIGHT = re.compile(r"[^\W\d_]*(?:-(?=\w))?")
_ADDRESS = re.compile(
    r"(?:https?:|www\.|doi\.org|\b10\.\d{4}/)\S*(?:[/=_-]|(?<=http):|(?<=https):|(\.))$|https?:$"
)
_UNSPACED_SCRIPT = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]{2}")
# English words that are also the first or last syllables of longer ones.
_PREFIXES = frozenset(
    """a al an any are as at back be by can con de dis do down ex every for fore frame further he her here how im
    in inter is it key like man may me mean more net never no not of on or other out over per pre pro re so some
    sub the there through to under up us we what when where with""".split()
)
_SUFFIXES = frozenset(
    "able ability age al ally an as at be ed er ing in ion ions is it less ment on or out ward".split()
)
# Parts that nearly always take a hyphen.
_OPENERS = frozenset(
    "self well cross fine first second third high low long short large small two three half".split()
)
_CLOSERS = frozenset(
    """aware based dependent dimensional driven free grained independent induced known level like order
    oriented related scale specific tuned tuning type""".split()
)


class Joiner:
    def __init__(self, lines: list[str]) -> None:
        text = "\n".join(lines).lower()
        # The halves of divided words are not words.
        whole = re.sub(r"-\n\S*", "-? ", text)
        self._counts: Counter[str] = Counter()
        for token, count in Counter(whole.split()).items():
            if not token.endswith("-?"):
                parts = token.strip(_PUNCTUATION).split("-")
                for word in (*parts, *map("-".join, pairwise(parts))):
                    self._counts[word] += count
        self._stems = {word[:-cut] for word in self._counts if "-" not in word for cut in (1, 2, 3)}
        ends = [(left, right) for left, right in pairwise(lines) if left.endswith("-")]
        divided = sum(self._seen_whole(*_halves(left, right)) for left, right in ends)
        # Word processors seldom divide words, so there a hyphen is the author's.
        self._divides_words = len(lines) < 100 or 4 * divided >= len(ends)

    def join(self, lines: list[str]) -> str:
        parts = lines[:1]
        for line in lines[1:]:
            before = parts[-1]
            address = _ADDRESS.search(before[-200:].rpartition(" ")[2])
            if address and (not address[1] or re.match(r"[a-z\d]\S*[/.\d]", line)):
                pass
            elif before.endswith("-") and before[-2:-1].strip():
                if re.match(r"(and|or) \S+-", line):
                    parts.append(" ")
                elif self._is_divided(before, line):
                    parts[-1] = before[:-1]
            elif not (re.fullmatch(r"\S[–—]", before[-2:]) or _UNSPACED_SCRIPT.match(before[-1:] + line[:1])):
                parts.append(" ")
            parts.append(line)
        return "".join(parts)

    def _seen_whole(self, left: str, right: str) -> bool:
        word = (left.rpartition("-")[2] + right.rstrip("-")).lower()
        return word in self._counts

    def _is_divided(self, before: str, after: str) -> bool:
        first, second = _halves(before, after)
        in_compound = "-" in first + second
        first, second = first.rpartition("-")[2], second.rstrip("-")
        if not first or not second:
            return False
        left, right = first.lower(), second.lower()
        counts = self._counts
        whole, compound = counts[left + right], counts[f"{left}-{right}"]
        if whole or compound:
            return whole > compound
        if (second[0].isupper() != first[-1].isupper()) or len(first) == 1:
            return False
        if right in _SUFFIXES and not in_compound:
            return True
        word = left + right
        if len(right) > 3 and any(w in counts or w in self._stems for w in (word, word[:-1])):
            return True
        if right in _CLOSERS and left not in _PREFIXES:
            return False
        if left in _OPENERS and (len(right) > 4 or right in counts):
            return False
        if left in counts and right in counts and len(right) > 1:
            return not in_compound and (left in _PREFIXES or len(left) < 3 or len(right) < 3)
        return self._divides_words


def _halves(before: str, after: str) -> tuple[str, str]:
    """The letters on each side of a line's last hyphen, with any further hyphen that they touch."""
    left, right = _LEFT.search(before[-40:-1].rpartition(" ")[2]), _RIGHT.match(after)
    return left[0] if left else "", right[0] if right else ""
