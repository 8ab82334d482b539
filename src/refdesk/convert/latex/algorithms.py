"""Pseudocode: algorithmic, algpseudocode and algorithm2e, as indented lines."""

from ..document import Block, Caption, Code, Paragraph
from .engine import Engine, Listing, command, environment
from .floats import open_float
from .macros import Macro, compile_rule, parse_table
from .tokens import FROZEN

_MAX_INDENT = 20  # Deeper than any real algorithm: its blocks are not being closed.
_STATEMENTS = parse_table(r"""
State STATE : - \@line
Statex item : o \par #1\space
If IF : om \@line if #2 then\@indent
ElsIf ELSIF : om \@dedent\@line else if #2 then\@indent
Else ELSE : o \@dedent\@line else\@indent
For FOR : om \@line for #2 do\@indent
ForAll FORALL : om \@line for all #2 do\@indent
While WHILE : om \@line while #2 do\@indent
Loop LOOP : - \@line loop\@indent
Repeat REPEAT : - \@line repeat\@indent
Until UNTIL : m \@dedent\@line until #1
Function : mm \@line function #1(#2)\@indent
FUNCTION : m \@line function #1\@indent
Procedure : mm \@line procedure #1(#2)\@indent
EndIf ENDIF : - \@end{if}
EndFor ENDFOR : - \@end{for}
EndWhile ENDWHILE : - \@end{while}
EndLoop ENDLOOP : - \@end{loop}
EndFunction ENDFUNCTION : - \@end{function}
EndProcedure : - \@end{procedure}
Require REQUIRE : - \par\algorithmicrequire\space
Ensure ENSURE : - \par\algorithmicensure\space
algorithmicrequire : - Require:
algorithmicensure : - Ensure:
Input INPUT : - \par Input:\space
Output OUTPUT : - \par Output:\space
Return : - return\space
RETURN : - \@line return\space
PRINT : - \@line print\space
Comment COMMENT : m \space▷ #1
Call : mm #1(#2)
TO : - to\space
OR : - or\space
NOT : - not\space
TRUE : - true\space
FALSE : - false\space
""")


@environment("algorithm algorithm* algorithm2e procedure function")
def _algorithm(tex: Engine, name: str) -> None:
    tex.optional()
    open_float(tex, "algorithm")
    options = tex.paper.packages.get("algorithm2e")
    if options is not None:
        tex.open_group(name + " lines")
        tex.define("\\;", Macro(["\\ifmmode", "\\;" + FROZEN, "\\else", "\\par", "\\fi"]))
        numbered = "linesnumbered" in options or "\\@linesnumbered" in tex.macros
        _open_listing(tex, Listing(numbered, counts_every_line=True, counts_this_line=True))


@environment("algorithmic")
def _algorithmic(tex: Engine, _: str) -> None:
    numbered = tex.evaluate(tex.optional() or []) > 0
    with_algorithm2e = "algorithm2e" in tex.paper.packages
    for name, rule in _STATEMENTS.items():
        if name not in tex.macros or (with_algorithm2e and "@" in rule):
            tex.define(name, compile_rule(rule))
    tex.define("\\AND", Macro([" and "]))
    silent = any("noend" in tex.paper.packages.get(name, "") for name in ("algorithmic", "algpseudocode"))
    tex.define("\\@end", compile_rule("m \\@dedent" + ("" if silent else "\\@line end #1")))
    _open_listing(tex, Listing(numbered, counts_every_line=False, counts_this_line=False))


def _open_listing(tex: Engine, listing: Listing) -> None:
    def close() -> None:
        tex.end_paragraph()
        blocks: list[Block] = []
        lines = []
        for block in tex.collect():
            if isinstance(block, Caption | Code):
                blocks.append(block)
            else:
                lines.append(block.text if isinstance(block, Paragraph) else tex.flatten([block]))
        tex.add(*blocks, *([Code("\n".join(lines))] if lines else []))

    tex.end_paragraph()
    tex.update(listing=listing, start_item=None, grid=None)
    tex.divert()
    tex.on_close(close)


@command("@line @indent @dedent")
def _line(tex: Engine, token: str) -> None:
    tex.end_paragraph()
    listing = tex.context.listing
    if not listing:
        return
    if token != "\\@line":
        listing.depth = min(max(listing.depth + (1 if token == "\\@indent" else -1), 0), _MAX_INDENT)
    else:
        listing.counts_this_line = True


@command("@unnumbered")
def _unnumbered(tex: Engine, _: str) -> None:
    tex.end_paragraph()
    listing = tex.context.listing
    if listing:
        listing.counts_this_line = False


@command(
    "SetKw SetKwData SetKwArray SetKwFunction SetKwInput SetKwInOut SetKwFor SetKwBlock SetKwProg "
    "SetKwComment SetKwRepeat"
)
def _keyword(tex: Engine, token: str) -> None:
    kind = token.removeprefix("\\SetKw")
    name = tex.name().lstrip("\\")
    count = {"For": 3, "Prog": 3, "Block": 2, "Comment": 2, "Repeat": 2}.get(kind, 1)
    first, second, third = [*(tex.render_plain(tex.argument()) for _ in range(count)), "", ""][:3]
    rule = {
        "": f"- {first}\\space",
        "Function": f"g {first}\\ifblank{{#1}}{{}}{{(#1)}}",
        "Array": f"g {first}\\ifblank{{#1}}{{}}{{[#1]}}",
        "Data": f"- {first}\\xspace",
        "For": f"pmm \\@line {first} #2 {second}\\@body{{#3}}\\@end{{{third}}}",
        "Prog": f"mm \\@line {first} #1{second}\\@body{{#2}}\\@end{{{third}}}",
        "Block": f"pm \\@line {first} #1\\@body{{#2}}\\@end{{{second}}}",
        "Repeat": f"mm \\@line {first}\\@body{{#2}}\\@line {second} #1\\par",
        "Comment": f"som \\space {first} #3 {second}\\par",
    }.get(kind, f"m \\@unnumbered {first}: #1\\par")
    tex.define("\\" + name, compile_rule(rule))
    if kind == "For":
        tex.define("\\l" + name, compile_rule(f"mm \\@line {first} #1 {second} #2\\par"))
