"""Whether a paper is the one that gave a method its nickname, judged by its own title and abstract."""

import re

from ..papers.record import Record
from ..papers.words import words
from .titles import STOP_WORDS, same_title

COINING_WORDS = ("called", "named", "dubbed", "termed", "coined", "propose", "introduce", "present")
"""What stands before a new name."""

_COINING = rf"\b(?:{'|'.join(COINING_WORDS)}|call|name|term|dub|referred to|denoted|namely)"
_CLAIM = r"\b(?:we|this (?:paper|work))\b[^.]{0,40}\b(?:propos|introduc|present|develop|design|describ)"
_OWN_NAME = r"(?:(?! (?:for|of|on|to|with|using|by|in|from|that|which) (?:\S+ ){2}).)*$"
_SHORTEST_ACRONYM = 3  # two initials fit too many titles

TITLED, COINED, USED_IN_TITLE, USED = 4, 3, 2, 1


def claim_to(nickname: str, record: Record) -> int:
    """One of the four grades above, or 0 if the paper does not use it as a name."""
    if same_title(nickname, re.split(r": | -+ | ?[–—] ?", record.title)[0]):
        return TITLED
    name = _pattern(nickname)
    uses = [m for m in re.finditer(name, record.abstract, re.IGNORECASE) if not m[0].islower()]
    in_title = re.search(name, record.title, re.IGNORECASE)
    is_spelled = _is_spelled_out(nickname, record.title)
    if any(_is_coined(use, is_spelled=is_spelled or bool(in_title)) for use in uses):
        return COINED
    if in_title or (is_spelled and uses):
        return USED_IN_TITLE
    return USED if uses else 0


def has_same_capitals(nickname: str, record: Record) -> bool:
    """LoRA is not LoRa. Capitals tell nothing if the user typed none."""
    if nickname.islower():
        return True
    return bool(re.search(_pattern(nickname), f"{record.title} {record.abstract}"))


def spellings_of_name(nickname: str) -> list[str]:
    """As typed first. A version number is written both apart and joined: "KiteNet V2", "KiteNetV2"."""
    apart = re.sub(r"(?<=[A-Za-z])(?=[Vv]\d+$)", " ", nickname)
    joined = re.sub(r"[ -](?=[Vv]?\d+$)", "", nickname)
    return list(dict.fromkeys(" ".join(words(name)) for name in (nickname, apart, joined)))


def _pattern(nickname: str) -> str:
    """With or without spaces and hyphens, but not as a part of a longer name."""
    parts = re.findall(r"[A-Z]?[a-z]+|[^\W\d_]|\d+|\+", nickname)
    return r"(?<![\w-])" + r"[ .-]?".join(map(re.escape, parts)) + r"s?(?![\w+]|-\w| ?v\d)"


def _is_coined(use: re.Match[str], *, is_spelled: bool) -> bool:
    sentence = use.string[: use.start()].rpartition(". ")[2]
    if re.search(rf"{_COINING}(?: (?:it|as|the|a|an|our|this|method|model))*\W*$", sentence, re.IGNORECASE):
        return True
    is_defined = sentence.endswith("(")
    if not is_defined:
        return False
    if is_spelled and re.search(r"(?i)\b(we|our|us)\b", sentence):
        return True
    # Further on in such a sentence stands what the new thing is built on, or used for.
    return bool(re.search(_CLAIM + _OWN_NAME, sentence, re.IGNORECASE))


def _is_spelled_out(acronym: str, title: str) -> bool:
    letters = "".join(words(acronym))
    every = "".join(word[0] for word in words(title))
    telling = "".join(word[0] for word in words(title) if word not in STOP_WORDS)
    return len(letters) >= _SHORTEST_ACRONYM and (letters in every or letters in telling)
