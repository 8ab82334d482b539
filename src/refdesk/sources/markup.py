"""Publishers deposit titles with HTML or JATS tags in them."""

import html
import re

from ..text import one_line

_TAG = r"</?[A-Za-z][\w:-]*(?:\s[^<>]*)?/?>"
_TAG_NAMES = r"i|b|em|strong|italic|bold|sub|sup|sc|scp|tt|title|(?:mml|jats):[\w-]+"
_ESCAPED_TAG = rf"&(?:amp;)?lt;(/?(?:{_TAG_NAMES}))&(?:amp;)?gt;"
"""Only names that are surely tags, since a title may well be about a "<canvas>"."""
_KEPT = r"(</?(?:i|sub|sup|tt)>)"


def plain(text: str) -> str:
    return one_line(_unescaped(re.sub(_TAG, "", _with_real_tags(text))))


def _with_real_tags(text: str) -> str:
    return re.sub(_ESCAPED_TAG, r"<\1>", text)


def _unescaped(text: str) -> str:
    """Some deposits escape their entities twice."""
    return html.unescape(html.unescape(text))


def inline_markup(text: str) -> str:
    """For `Record.title_markup`: escaped XML with only the tags that BibTeX can show, or "" without any."""
    pieces = re.split(_KEPT, one_line(_with_real_tags(text)))
    if len(pieces) == 1:
        return ""
    pieces[::2] = (html.escape(_unescaped(re.sub(_TAG, "", piece)), quote=False) for piece in pieces[::2])
    return "".join(pieces)
