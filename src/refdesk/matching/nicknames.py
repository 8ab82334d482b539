"""How one paper uses a method's nickname, judged by its own title, abstract and comment."""

import re
from enum import IntEnum

from ..papers.record import Record
from ..papers.words import words
from .titles import STOP_WORDS, same_title

COINING_WORDS = ("called", "named", "dubbed", "termed", "coined", "propose", "introduce", "present")
"""What stands before a new name."""

_COINING = rf"\b(?:(?:{'|'.join(COINING_WORDS)})s?|call|name|term|dub|referred to|denoted|namely)"
_BETWEEN = r"(?: (?:it|as|the|a|an|our|this|method|model))*\W*$"
_CLAIM = (
    r"\b(?:we|this (?:paper|work))\b[^.]{0,40}\b(?:propos|introduc|present|develop|design|describ|releas)"
)
_OWN_NAME = r"(?:(?! (?:for|of|on|to|with|using|by|in|from|that|which) (?:\S+ ){2}).)*$"
_LONGER_NAME = r"(?: [\w-]+){1,2} \([A-Z]"  # "Kite in Kite (KiK)"
_SHORTEST_ACRONYM = 3  # two initials fit too many titles
_LINK = r"(?:https?://|github\.com/)\S+"


class Claim(IntEnum):
    NONE = 0
    USED = 1
    USED_IN_TITLE = 2
    COINED = 3
    TITLED = 4


def claim_to(nickname: str, record: Record) -> Claim:
    if same_title(nickname, re.split(r": | -+ | ?[–—] ?", record.title)[0]):
        return Claim.TITLED
    name = _pattern(nickname)
    uses = list(re.finditer(name, record.abstract, re.IGNORECASE))
    if nickname.isalpha():
        uses = [use for use in uses if not use[0].islower()]  # "clip" is only a word
    in_title = re.search(name, record.title, re.IGNORECASE)
    is_spelled = has_initials(nickname, record.title)
    if any(_is_coined(use, is_spelled=is_spelled or bool(in_title)) for use in uses):
        return Claim.COINED
    if in_title or (is_spelled and uses):
        return Claim.USED_IN_TITLE
    return Claim.USED if uses else Claim.NONE


def names_its_project(nickname: str, record: Record) -> bool:
    """Whether the paper links a site or a repository of just that name."""
    links = re.findall(_LINK, f"{record.abstract} {record.comment}")
    name = "".join(words(nickname))
    return any("".join(words(part)) == name for link in links for part in re.split(r"[/.]", link))


def has_same_capitals(nickname: str, record: Record) -> bool:
    """LoRA is not LoRa. Capitals tell nothing if the user typed none, or one for each word."""
    if nickname.islower() or (nickname.istitle() and " " in nickname):
        return True
    return bool(re.search(_pattern(nickname), f"{record.title} {record.abstract}"))


def long_form(nickname: str, record: Record) -> str:
    """The "residual networks" of "deep residual networks (ResNets)", or nothing."""
    for use in re.finditer(rf"\({_pattern(nickname)}\)", record.abstract, re.IGNORECASE):
        before = words(re.split(r"[.,;:()] ", record.abstract[: use.start()])[-1])
        letters = "".join(words(nickname))
        for size in range(2, len(letters) + 2):
            form = " ".join(before[-size:])
            unread = iter(form)
            if form[:1] == letters[:1] and all(letter in unread for letter in letters):
                return form
    return ""


def has_initials(acronym: str, title: str) -> bool:
    letters = "".join(words(acronym))
    every = "".join(word[0] for word in words(title))
    telling = "".join(word[0] for word in words(title) if word not in STOP_WORDS)
    return len(letters) >= _SHORTEST_ACRONYM and (letters in every or letters in telling)


def spellings_of_name(nickname: str) -> list[str]:
    """As typed first. A version is written in several ways: "KiteNet V2", "KiteNetV2", "KiteNet2"."""
    apart = re.sub(r"(?<=[A-Za-z])(?=[Vv]\d+$)", " ", nickname)
    joined = re.sub(r"[ -](?=[Vv]?\d+$)", "", nickname)
    bare = re.sub(r"(?<=[A-Za-z])[Vv](?=\d+$)", "", joined)
    without_signs = re.sub(r"(?<=[a-z]{2})pp$", "", nickname)  # for ++, as in a file's name
    return list(
        dict.fromkeys(" ".join(words(name)) for name in (nickname, apart, joined, bare, without_signs))
    )


def _pattern(nickname: str) -> str:
    """With or without spaces and hyphens, but not as a part of a longer name."""
    parts = re.findall(r"[A-Z]?[a-z]+|[^\W\d_]|\d+|\+", nickname)
    return r"(?<![\w-])" + r"[ .-]?".join(map(re.escape, parts)) + r"s?(?![\w+]|-\w| ?v\d)"


def _is_coined(use: re.Match[str], *, is_spelled: bool) -> bool:
    if re.match(_LONGER_NAME, use.string[use.end() :]):
        return False
    sentence = use.string[: use.start()].rpartition(". ")[2]
    if re.search(rf"{_COINING}(?:{_BETWEEN}|(?: \S+){{1,4}},? or $)|\bour $", sentence, re.IGNORECASE):
        return True
    is_defined = sentence.endswith("(")
    if not is_defined:
        return False
    if is_spelled and re.search(r"(?i)\b(we|our|us)\b", sentence):
        return True
    # Further on in such a sentence stands what the new thing is built on, or used for.
    return bool(re.search(_CLAIM + _OWN_NAME, sentence, re.IGNORECASE))
