"""Mend what typesetting does to words: ligatures, loose accents, raised digits and hyphens at line ends."""

import re
import unicodedata
from collections import Counter
from functools import cached_property
from itertools import pairwise

RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISE = str.maketrans("0123456789−–-+.", RAISED_DIGITS + "⁻⁻⁻⁺·")
_LOWER = str.maketrans(RAISED_DIGITS, "0123456789")
_NUMBER = re.compile(r"[\d−–+](?:[\d−–+,.-]|(?<=,) )*(?<=\d)")

# Where TeX's fonts keep ligatures. They come through as control codes if a font has no Unicode map.
_TEX_CODES = "\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f"
_TEX_LIGATURES = dict(zip(map(ord, _TEX_CODES), ["ff", "fi", "fl", "ffi", "ffl"] * 2, strict=True))
_TEX_CODE = re.compile(f"[{_TEX_CODES}]")
_TEX_WORD = re.compile(f"[A-Za-z{_TEX_CODES}]+")
_ACCENTS = dict(
    zip("´¨ˆ˜ˇ˘˚˝¸`¯", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u030b\u0327\u0300\u0304", strict=True)
)
ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_PRESENTATION_FORMS = re.compile("[\ufb00-\ufb06\U0001d400-\U0001d7ff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NO_MEANING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\uffff]")
# TeX draws these signs in two parts, and a stroke before the relation that it crosses out.
_NEGATED, _MAPS_TO = re.compile("\u0338 ?([=<>≤≥≡≈∼≃∈⊂⊆⊃⊇→∃])"), re.compile("↦ ?−?→")
_LEADER = re.compile(r"(?: ?\.){6,} ?")
_ODD = re.compile("[^ -~‘’“”–—−×α-ω]")
_WORD = re.compile(r"[^\W\d_⁰¹²³⁴-⁹]+")
_PAIR = re.compile(r"(?<![^\W\d_])(?=([^\W\d_]+-[^\W\d_]+))")
_LEFT = re.compile(r"(?:[^\W\d_]+-)?[^\W\d_]*$")
_RIGHT = re.compile(r"[^\W\d_]*(?:-(?=\w))?")
_ADDRESS = re.compile(r"https?:|www\.|10\.\d{4}/")
_REST_OF_ADDRESS = re.compile(
    r"(?!https?:|www\.|doi:|arXiv:)(?:\S*(?:/|[\w-][._]\w\w)|[.-]\w|(?:html?|pdf|org|com)\b)"
)
_AFTER_ADDRESS = re.compile(r"https?:|www\.|doi:|arXiv:|(?:19|20)\d\d[a-z]?[.,;)]*(?: |$)|[(\[]")
_LAST_OF_PATH = re.compile(r"\S*(?:\d|\w[-:]\w)|\w+[.,]?$|\w+, (?:19|20)\d\d")
_LAST_OF_NAME = re.compile(r"\d{4}|[a-z]+\d|[a-z]+\.?$")
_ARXIV_ID = re.compile(r"(?:arXiv:|abs/)\d{4}\.\d{4,5}(?!\d)", re.IGNORECASE)
_LONGEST_ARXIV_ID = 16  # characters, with "arXiv:"
# English words that are also the first or last syllables of longer ones.
_PREFIX = re.compile(
    "a|al|an|any|are|as|at|back|be|by|can|con|de|dead|dis|do|down|ex|every|for|fore|frame|further|he|her|here|how"
    "|im|in|inter|is|it|key|like|man|may|me|mean|more|net|never|no|not|of|on|or|other|out|over|per|pre|pro"
    "|re|so|some|sub|the|there|through|to|un|under|up|us|we|what|when|where|with"
)
_ENDING = re.compile(
    "(?:[ai]bilit(?:y|ies)|[ai]bl[ey]|age|al|ally|alit(?:y|ies)|i[sz](?:ation|ed?|ing)|[ai]?tion(?:al|ally)?"
    "|ical(?:ly)?|an|as|at|be|ed|er|ing(?:ly)?|in|ion|is|it|ities|less(?:ly)?|ment(?:al|ary|ation)?|ness"
    "|on|or|out|ward|ship|fully)s?"
)
# Parts that nearly always take a hyphen.
_OPENER = re.compile(
    "self|non|multi|well|cross|fine|first|second|third|high|low|long|short|large|small|two|three|half"
)
_CLOSER = re.compile(
    "aware|based|dependent|dimensional|driven|free|grained|independent|induced|known|level|like|order"
    "|oriented|related|scale|specific|tuned|tuning|type"
)

_TOO_FEW_TO_TELL = 100  # lines; so short a text does not show whether it divides words


def raised(text: str) -> str:
    """A number in superscript digits. Other text stays as it is, and so does the length."""
    return text.translate(_RAISE) if _NUMBER.fullmatch(text) else text


def lowered(text: str) -> str:
    return text.translate(_LOWER)


def _is_unspaced(character: str) -> bool:
    """Whether it belongs to a script that is written without spaces."""
    return "\u3000" <= character <= "\u9fff" or "\uff00" <= character <= "\uffef"


def clean(text: str) -> str:
    if ". . . . . ." in text or "......" in text:
        text = _LEADER.sub(" … ", text).strip()
    if text.endswith(("\ufffe", "\xad", "\u2010", "\u2011")):
        text = text[:-1] + "-"
    if (text.isascii() and text.isprintable()) or not _ODD.search(text):
        return text
    if _SURROGATE.search(text):
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    if _TEX_CODE.search(text):
        text = _TEX_WORD.sub(_with_ligatures, text)
    text = _PRESENTATION_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    if "\u0338" in text or "↦" in text:
        text = _NEGATED.sub(lambda found: unicodedata.normalize("NFC", found[1] + "\u0338"), text)
        text = _MAPS_TO.sub("↦", text)
    if "\x0f" in text:
        # A bullet in TeX's symbol font, and an epsilon in its italic one.
        text = re.sub("^\x0f ", "• ", text).replace("\x0f", "ϵ")
    return " ".join(_NO_MEANING.sub("", text.replace("\uf0b7", "•")).split())


def _with_ligatures(word: re.Match[str]) -> str:
    """Beside a single letter, the same codes are more likely a formula's Greek."""
    return word[0].translate(_TEX_LIGATURES) if sum(map(str.isalpha, word[0])) > 1 else word[0]


def accented(letter: str, accent: str) -> str:
    """The one character that joins the two, or nothing if there is none."""
    joined = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
    return joined if len(joined) == 1 else ""


class Joiner:
    """Joins lines, telling a divided word from a compound that happened to break at its hyphen.

    The evidence is the paper's own vocabulary, which suits any language and any field's jargon.
    """

    def __init__(self, lines: list[str]) -> None:
        # The halves of divided words are not words.
        pieces = "\n".join(map(str.lower, lines)).split("-\n")
        tokens: Counter[str] = Counter()
        for index, piece in enumerate(pieces):
            tokens.update(piece.split()[index > 0 : -1 if index + 1 < len(pieces) else None])
        self._counts: Counter[str] = Counter({token: n for token, n in tokens.items() if token.isalpha()})
        for token in tokens.keys() - self._counts.keys():
            for word in _WORD.findall(token) + (_PAIR.findall(token) if "-" in token else []):
                self._counts[word] += tokens[token]
        ends = [(left, right) for left, right in pairwise(lines) if left.endswith("-")]
        divided = sum(self._seen_whole(*_halves(left, right)) for left, right in ends)
        # Word processors seldom divide words, so there a hyphen is the author's.
        self._divides_words = len(lines) < _TOO_FEW_TO_TELL or 10 * divided >= len(ends) > 0

    @cached_property
    def _stems(self) -> set[str]:
        return {word[:-cut] for word in self._counts if len(word) > 5 for cut in (1, 2, 3)}

    def join(self, lines: list[str]) -> str:
        parts = lines[:1]
        in_address = False
        for before, line in pairwise(lines):
            _, space, word = before.rpartition(" ")
            in_address = (in_address and not space) or _ADDRESS.search(word) is not None
            if (in_address and _address_goes_on(word, line)) or _is_cut_arxiv_id(word, line):
                parts.append(line)
                continue
            in_address = False
            if len(word) > 1 and word[-1] == "-":
                if re.match(r"(and|or) \S+-", line):
                    parts.append(" ")
                elif self._is_divided(before, line):
                    parts[-1] = before[:-1]
            elif _needs_space(word, line):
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
        if second[0].isupper() or first[-1].isupper() or len(first) == 1:
            return False
        if _ENDING.fullmatch(right) and not (in_compound and right in counts):
            return True
        if _CLOSER.fullmatch(right) and not _PREFIX.fullmatch(left):
            return False
        if _OPENER.fullmatch(left) and (len(right) > 4 or right in counts) and "light" not in right:
            return False
        if len(right) > 3 and self._is_known(left + right):
            return True
        if _PREFIX.fullmatch(left) and not in_compound:
            return self._divides_words or right not in counts
        return self._divides_words and not self._are_words(left, right, 2 if in_compound else 3)

    def _is_known(self, word: str) -> bool:
        """Whether the paper has this word, perhaps with another ending."""
        stems = {word, word.removesuffix("s"), word.removesuffix("ed"), word.removesuffix("ing"), word[:-1]}
        return word in self._counts or any(
            len(stem) > 4 and (stem in self._counts or stem in self._stems) for stem in stems
        )

    def _are_words(self, left: str, right: str, shortest: int) -> bool:
        if min(len(left), len(right)) < shortest:
            return False
        if self._is_known(right):
            return left in self._counts or (len(left) > 5 and len(right) > 4)
        is_participle = len(right) > 5 and right.endswith(("ed", "ing")) and left[-1] != right[0]
        return is_participle and len(left) > 3 and (left in self._counts or left.endswith("ly"))


def _address_goes_on(word: str, line: str) -> bool:
    if word.endswith(("-", "_", "=", ":", "//", "?", "&", "#", "~")) or _REST_OF_ADDRESS.match(line):
        return True
    if _AFTER_ADDRESS.match(line):
        return False
    if word.endswith("/"):
        return _LAST_OF_PATH.match(line) is not None
    return word.endswith(".") and _LAST_OF_NAME.match(line) is not None


def _is_cut_arxiv_id(word: str, line: str) -> bool:
    if not line[:1].isdecimal():
        return False
    tail = word[-_LONGEST_ARXIV_ID:]
    return any(found.start() < len(tail) < found.end() for found in _ARXIV_ID.finditer(tail + line))


def _needs_space(word: str, line: str) -> bool:
    """Not after a dash that touches its word, nor within Chinese or Japanese."""
    if len(word) > 1 and word[-1] in "–—":
        return False
    return not (word and line and _is_unspaced(word[-1]) and _is_unspaced(line[0]))


def _halves(before: str, after: str) -> tuple[str, str]:
    """The letters on each side of a line's last hyphen, with any further hyphen that they touch."""
    left, right = _LEFT.search(before[-40:-1].rpartition(" ")[2]), _RIGHT.match(after)
    return left[0] if left else "", right[0] if right else ""
