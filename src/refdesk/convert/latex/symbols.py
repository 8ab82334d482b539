"""Commands that print a character or a word."""

from functools import cache

_PAIRS = r"""
% % & & # # $ $ _ _ { { } } textbackslash \ textasciitilde ~ textasciicircum ^ textunderscore _ textbar |
textless < textgreater > textbraceleft { textbraceright } lbrack [ rbrack ] textdollar $ slash / ldots …
dots … textellipsis … textendash – textemdash — endash – emdash — textbullet • bullet • cdot ·
textquoteleft ‘ textquoteright ’ lq ‘ rq ’ textquotedblleft “ textquotedblright ” textquotesingle '
textquotedbl " guillemotleft « guillemotright » og « fg » glqq „ grqq “ S § P ¶ dag † ddag ‡ dagger †
textdagger † copyright © textcopyright © textregistered ® texttrademark ™ pounds £ euro € texteuro €
textdegree ° degree ° ss ß ae æ AE Æ oe œ OE Œ aa å AA Å o ø O Ø l ł L Ł i ı j ȷ textmu µ textpm ± pm ±
times × texttimes × checkmark ✓ Checkmark ✓ CheckmarkBold ✓ faCheck ✓ XSolidBrush ✗ XSolid ✗ faTimes ✗
qed ∎ QED ∎ textperiodcentered · TeX TeX LaTeX LaTeX LaTeXe LaTeX2e BibTeX BibTeX AmS AMS arcdeg °
arcmin ′ arcsec ″ micron µm sun ☉ earth ⊕ degr ° farcs .″ farcm .′ fdg .° fs .s bibrangedash –
bibinitperiod . bibinithyphendelim .- bibrangessep , figurename Figure tablename Table
appendixname Appendix abstractname Abstract refname References bibname Bibliography proofname Proof
bysame ——— texttildelow ~ aj AJ apj ApJ apjl ApJL apjs ApJS aap A&A aaps A&AS aapr A&ARv araa ARA&A
mnras MNRAS pasp PASP pasj PASJ pasa PASA nat Nature apss Ap&SS ssr SSRv solphys SoPh icarus Icarus
jcap JCAP physrep PhR baas BAAS jgr JGR grl GRL actaa AcA nar NewAR planss P&SS procspie Proc.~SPIE
pra Phys.~Rev.~A prb Phys.~Rev.~B prc Phys.~Rev.~C prd Phys.~Rev.~D pre Phys.~Rev.~E prl Phys.~Rev.~Lett.
rmp Rev.~Mod.~Phys. jcp J.~Chem.~Phys. ao Appl.~Opt.
"""
_SPACES = (
    ", ; : > quad qquad enspace enskip thinspace space nobreakspace hfill hfil hss dotfill hrulefill "
    "newblock bibnamedelima bibnamedelimb bibnamedelimc bibnamedelimd bibnamedelimi bibinitdelim addspace"
)


def named_texts(pairs: str) -> dict[str, str]:
    """Reads a command's name and its text, in turns."""
    words = pairs.split()
    return {"\\" + name: text.replace(".~", ". ") for name, text in zip(words[::2], words[1::2], strict=True)}


SYMBOLS = {
    **named_texts(_PAIRS),
    **dict.fromkeys(("\\" + name for name in _SPACES.split()), " "),
    "\\ ": " ",
    "~": " ",
}

ACCENTS = {
    "\\" + name: chr(code)
    for name, code in zip(
        "`'^~=u.\"rHvdckbt",
        (
            0x300,
            0x301,
            0x302,
            0x303,
            0x304,
            0x306,
            0x307,
            0x308,
            0x30A,
            0x30B,
            0x30C,
            0x323,
            0x327,
            0x328,
            0x331,
            0x361,
        ),
        strict=True,
    )
}
DINGBATS = {
    51: "✓",
    52: "✔",
    53: "✕",
    54: "✖",
    55: "✗",
    56: "✘",
    72: "★",
    73: "☆",
    108: "●",
    109: "❍",
    110: "■",
}


@cache
def _rare_symbols() -> dict[str, str]:
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    table: dict[str, str] = {}
    for code, tex in get_builtin_uni2latex_dict().items():
        table.setdefault(tex.removeprefix("\\ensuremath").strip("{}"), chr(code))
    return table


def rare_symbol(token: str) -> str:
    """From pylatexenc's table, which most papers never need. Empty if it is not there."""
    table = _rare_symbols()
    return table.get(token) or table.get(token.replace("\\text", "\\"), "")
