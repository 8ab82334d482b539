"""Title, authors and abstract."""

import re
from collections.abc import Callable

from ..document import Heading, Paragraph, Table
from .engine import Engine, command, environment
from .inline import BREAK, is_blank, without_fonts
from .macros import compile_rule
from .tokens import FROZEN, Tokens, pairs

_BETWEEN_AUTHORS = frozenset(("\\and", "\\And", "\\AND", "\\IEEEauthorblockN", "\\alignauthor"))
_FIRST_HEADING_WITHIN = 50  # Blocks. Looking further at each address would take quadratic time.
_NOT_A_NAME = re.compile(
    r"[@\d\x03]|\b(?:univ|institut|depart|dept|school|college|labs?\b|laborat|cent(?:er|re)\b|facult|academy|research|inc\b|"
    r"corporat|member\b|fellow\b|ieee|e-?mail|google|microsoft|equal|correspond|usa\b|china\b)",
)


def _when_defined(tex: Engine, action: Callable[[], None]) -> None:
    if tex.sources.in_layout_style:
        return  # A placeholder, such as "Anonymous submission".
    if tex.muted:
        tex.paper.postponed.append(action)
    else:
        action()


@command("title @title icmltitle Title TITLE mlsystitle aistatstitle subtitle")
def _title(tex: Engine, token: str) -> None:
    tex.take("*")
    tex.optional()
    if token == "\\@title" and tex.upcoming() != "{":
        return
    tokens, paper = tex.argument(), tex.paper

    def read() -> None:
        title = tex.render_plain(tokens)
        if token == "\\subtitle":
            if title:
                paper.title = f"{paper.title.removesuffix(':')}: {title}"
        elif paper.title and any(isinstance(block, Heading) for block in tex.blocks):
            tex.add(Heading(1, title))  # A supplement.
        else:
            paper.title = title or paper.title

    _when_defined(tex, read)


@command("author @author authors icmlauthor name Author aistatsauthor mlsysauthor")
def _author(tex: Engine, token: str) -> None:
    tex.take("*")
    tex.optional()
    if tex.upcoming() != "{":
        return
    tokens = tex.argument()
    if token in ("\\icmlauthor", "\\mlsysauthor"):
        tex.argument()
    elif tex.paper.document_class.startswith("lipics"):
        _affiliation(tex, token)
        tex.call(token, compile_rule("ggg"))
    _when_defined(tex, lambda: _read_authors(tex, tokens))


def _read_authors(tex: Engine, tokens: Tokens) -> None:
    """In each part of an author block, names come first, and then lines of addresses."""
    tokens = ["\\@nextauthor" if token in _BETWEEN_AUTHORS else token for token in tokens]
    mark = len(tex.undo)
    tex.define("\\@nextauthor", compile_rule("- \\par\\textbar\\textbar\\par"))
    for separator in ("\\quad", "\\qquad", "\\hfill", "\\enspace"):
        tex.define(separator, compile_rule("- ,"))
    tex.define("\\hspace", compile_rule("sm ,"))
    tex.define("\\footnote", compile_rule("om \\thanks{#2}"))
    tex.define("\\footnotemark", compile_rule("o"))
    blocks = tex.render_blocks(tokens)
    tex.restore(mark)
    lines: list[str] = []
    for block in blocks:
        rows = [",".join(row) for row in block.rows] if isinstance(block, Table) else [tex.flatten([block])]
        lines += (line for row in rows for line in row.split(BREAK) if not is_blank(line))
    first, in_names = True, True
    for line in lines:
        text = without_fonts(tex.pieces.drop_formulas(tex.pieces.drop_pictures(line), ","))
        if text == "||":
            first = in_names = True
            continue
        names = list(filter(None, (part.strip(" *†‡") for part in re.split(r"[,;&]|\band\b", text))))
        good = [name for name in names if not _NOT_A_NAME.search(name.lower())]
        continues = good == names and all(" " in name for name in names) and not text.startswith(",")
        in_names = first or (in_names and continues and (len(names) > 1 or "," in lines[0]))
        if in_names:
            tex.paper.authors += good or names[:1]
        else:
            tex.paper.author_notes.append(tex.pieces.drop_pictures(line))
        first = False


@command(
    "thanks affiliation @affiliation affil affiliations institute address email emails emailAdd ead "
    "curraddr urladdr altaffiliation altaffiltext additionalaffiliation authornote titlenote "
    "correspondingauthor homepage IEEEauthorblockA IEEEcompsocitemizethanks cortext fntext tnotetext "
    "icmlaffiliation icmlcorrespondingauthor funding dedicatory offprints affaddr addr"
)
def _affiliation(tex: Engine, token: str) -> None:
    tex.take("*")
    tex.optional()
    if token in ("\\icmlaffiliation", "\\altaffiltext"):
        tex.argument()
    if tex.upcoming() != "{":
        tex.text.append(BREAK)  # In some styles the address simply follows.
        return
    tokens = tex.argument()
    if token == "\\icmlcorrespondingauthor":
        tokens += " ", *tex.argument()
    fields = dict(pairs(tokens))
    if "organization" in fields:
        tokens = [token for value in fields.values() if value for token in (", ", *value)][1:]
    in_body = any(isinstance(block, Heading) for block in tex.blocks[:_FIRST_HEADING_WITHIN])
    if in_body and token in ("\\email", "\\address"):
        tex.push([" ", "{", *tokens, "}", " "])
    else:
        _when_defined(tex, lambda: tex.paper.author_notes.append(tex.render(tokens)))


@environment("abstract abstract* sciabstract")
def _abstract(tex: Engine, name: str) -> None:
    if tex.muted:
        tex.push(["\\abstract" + FROZEN, "{", *tex.environment_body(name), "}"])
        return

    def close() -> None:
        blocks = tex.collect()
        if tex.paper.abstract:
            tex.add(*blocks)
        else:
            tex.paper.abstract = blocks

    tex.optional()
    tex.divert()
    tex.on_close(close)


@command("abstract Abstract ABSTRACT")
def _abstract_command(tex: Engine, _: str) -> None:
    if tex.upcoming() != "{":
        tex.add(Paragraph("Abstract"))
        return
    tokens = tex.argument()
    while tex.paper.document_class == "aa" and tex.upcoming() == "{":
        tokens += "\\par", *tex.argument()
    _when_defined(tex, lambda: tex.execute(["\\begin{abstract}", "{", "}", *tokens]))
