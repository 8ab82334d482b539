"""Verbatim text and listings."""

import re
import textwrap

from ..document import Block, Code
from .captions import gather_float
from .engine import Engine, command
from .inline import code_span
from .sources import NAME_SHOWN
from .tokens import Tokens, pairs, tokenize, without_marks


@command("@literal")
def _literal(tex: Engine, _: str) -> None:
    index = tex.evaluate(tex.argument())
    if not 0 <= index < len(tex.sources.literals):
        return
    literal = tex.sources.literals[index]
    name, text = literal.environment, literal.text
    tex.charge(len(text))
    if not name:
        tex.text.append(tex.pieces.finished(code_span(text)))
    elif name not in tex.sources.hidden:
        header = re.match(r" *(?:\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\])? *(?:\{([^\n]*)\})? *\n?", text)
        assert header
        if name.startswith("filecontents"):
            tex.sources.generated[header[2] or ""] = text[header.end() :]
        elif name.lower().startswith("verbatim") and name != "Verbatim":
            _listing(tex, text, [], "")
        else:
            options = tokenize(" ".join((header[1] or "").split()))
            _listing(tex, text[header.end() :], options, (header[2] or "") if name == "minted" else "")


@command("lstinputlisting verbatiminput VerbatimInput inputminted")
def _input_listing(tex: Engine, token: str) -> None:
    options = tex.optional() or []
    language = tex.name() if token == "\\inputminted" else ""
    name = tex.name()
    path = tex.sources.find(name, "", ".tex")
    if path:
        text = tex.load(path)
        tex.charge(len(text))
        _listing(tex, without_marks(text), options, language)
    else:
        tex.warn(f"The listing {name[:NAME_SHOWN]} is missing.")


def _listing(tex: Engine, text: str, options: Tokens, language: str) -> None:
    settings = dict(pairs(options))
    language = language or "".join(settings.get("language", [])).strip()
    lines = textwrap.dedent(text).strip("\n").rstrip()
    blocks: list[Block] = [Code(tex.pieces.finished(lines), language.lower() if language.isalnum() else "")]
    caption = settings.get("caption")
    if caption:
        label = ["\\label", "{", *settings.get("label", []), "}"]
        blocks += tex.render_blocks(["\\captionof", "{", "lstlisting", "}", "{", *caption, "}", *label])
    tex.add(*gather_float(blocks))
