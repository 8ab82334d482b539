"""Publishers deposit titles with HTML or JATS tags in them."""

import html
import re

from ..text import one_line

_TAG = r"</?[A-Za-z][\w:-]*(?:\s[^<>]*)?/?>"
_KEPT = r"(</?(?:i|sub|sup|tt)>)"


def plain(text: str) -> str:
    # Some deposits escape their entities twice.
    return one_line(html.unescape(html.unescape(re.sub(_TAG, "", text))))


def inline_markup(text: str) -> str:
    """For `Record.title_markup`: escaped XML with only the tags that BibTeX can show, or "" without any."""
    pieces = re.split(_KEPT, one_line(text))
    if len(pieces) == 1:
        return ""
    pieces[::2] = (html.escape(html.unescape(re.sub(_TAG, "", piece)), quote=False) for piece in pieces[::2])
    return "".join(pieces)
