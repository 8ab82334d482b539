"""Takes off what is around a citation: Markdown, its label, back-references, and the faults of PDF text."""

import html
import re
import unicodedata

_LABEL = re.compile(
    r"(?:[-•] )?(?:\\?\[([^\[\]]{1,60}?)\\?\](?!\()\.? ?|\(?(\d{1,3})\\?[.)] ?(?=\D)|(\d{1,3}) (?=[A-Z]))?"
)
_LINK = re.compile(r"(?<!\\)\[((?:\\.|[^\[\]\\]){0,500})\]\(<?((?:[^\s()<>]|\([^\s()]{0,50}\)){1,500})>?\)")
_EMPHASIS = re.compile(r"\$[^$]{1,200}\$|\\.|(\*{1,3})(?=[^\s*])((?:\\.|\$[^$]{1,200}\$|[^*\\]){1,400}+)\1")
_ESCAPE = re.compile(r"(\$[^$]{1,200}\$)|\\([*_\[\]#<>`|~&$.-])|`|</?(?:su[bp]|i|b|em)>|<(?=http)")
_BACK_REFERENCES = re.compile(
    r"(?i)[(\[]?\b(?:cited|cit\.|referenced) on (?:pages?|pp?\.)[\d\s,–and-]{1,200}[.)\]]*"
    r"|(?<=[a-z]{2}\.) Page \d+$|↑[\d ,]+$"
)
_BARE_BACK_REFERENCES = re.compile(
    r"(?:(?<=\d{4}\.)|(?<=\d{4}[a-z]\.)|(?<=\d\)\.)) \d{1,2}(?:, \d{1,2}){0,30}$"
)
_WRAPPED = re.compile(r'^["“]([^"“”]*+)["”]?$')
_SAME = str.maketrans(
    {"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ﬃ": "ffi", "ﬄ": "ffl", "‐": "-", "‑": "-", "−": "-", "，": ", "}
    | dict.fromkeys("\u00ad\u200b\ufeff\0")
)


def split_label(text: str) -> tuple[str, str]:
    found = _LABEL.match(text)
    if not found:
        return "", text
    return next(filter(None, found.groups()), ""), text[found.end() :].lstrip(". ")


def plain(text: str) -> tuple[str, tuple[str, ...]]:
    """The text without Markdown, with its links' targets at the end, and the parts that were emphasised."""
    targets: list[str] = []
    emphasised: list[str] = []

    def unlink(link: re.Match[str]) -> str:
        targets.append(link[2])
        return link[1]

    def unmark(mark: re.Match[str]) -> str:
        if not mark[1]:
            return mark[0]
        emphasised.append(_respaced(_unescaped(mark[2])).strip(" .,"))
        return mark[2]

    text = unicodedata.normalize("NFC", text.translate(_SAME))
    text = re.sub(r"``([^`]{1,400}?)''", r"“\1”", text)
    text = _LINK.sub(unlink, text)
    if "*" in text:
        text = _EMPHASIS.sub(unmark, text)
    text = _WRAPPED.sub(r"\1", text).lstrip("* ")
    text = _BARE_BACK_REFERENCES.sub("", _BACK_REFERENCES.sub("", _unescaped(text)).strip())
    return " ; ".join([_respaced(text), *targets]), tuple(filter(None, emphasised))


def _unescaped(text: str) -> str:
    text = _ESCAPE.sub(lambda found: found[1] or found[2] or "", text)
    return re.sub(r"&(?:amp|quot|lt|gt|apos);", lambda found: html.unescape(found[0]), text)


def _respaced(text: str) -> str:
    """Mends "beam ,Phys .Rev .D85 ( 2012)1" and "J. Roe,M. Poe"."""
    text = re.sub(r"(?<=\w) \.(?=[A-Z]|arXiv|\d+ ?\()", ". ", text)
    text = re.sub(r" (?=[,)\]]|[.;:](?: |$))|(?<=[(\[]) ", "", text)
    return re.sub(r",(?=[^\W\d])", ", ", text)
