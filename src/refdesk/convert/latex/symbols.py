"""Commands that print a fixed text."""

import re

from ...tex.symbols import LETTERS, SIGNS, character_of, named_texts
from .inline import by_its_name
from .tokens import control_words

_FROM_PACKAGES = named_texts("""
    checkmark ✓ Checkmark ✓ CheckmarkBold ✓ faCheck ✓ XSolidBrush ✗ XSolid ✗ faTimes ✗ qed ∎ QED ∎ TeX TeX
    LaTeX LaTeX LaTeXe LaTeX2e BibTeX BibTeX AmS AMS arcdeg ° arcmin ′ arcsec ″ micron µm sun ☉ earth ⊕ degr °
    farcs .″ farcm .′ fdg .° fs .s bibrangedash – bibinitperiod . bibinithyphendelim .- bibrangessep ,
    textminus − textplus + textequals = textapprox ≈ textsim ∼ textleq ≤ textgeq ≥ textle ≤ textge ≥
    textmicro µ textplusminus ± textprime ′ permil ‰ uparrow ↑ downarrow ↓ bigstar ★ triangle △ emptyset ∅
    figurename Figure tablename Table appendixname Appendix abstractname Abstract refname References
    bibname Bibliography proofname Proof bysame ———
""")
_JOURNALS = named_texts("""
    aj AJ apj ApJ apjl ApJL apjs ApJS aap A&A aaps A&AS aapr A&ARv araa ARA&A mnras MNRAS pasp PASP pasj PASJ
    pasa PASA nat Nature apss Ap&SS ssr SSRv solphys SoPh icarus Icarus jcap JCAP physrep PhR baas BAAS
    jgr JGR grl GRL actaa AcA nar NewAR planss P&SS procspie Proc.~SPIE pra Phys.~Rev.~A prb Phys.~Rev.~B
    prc Phys.~Rev.~C prd Phys.~Rev.~D pre Phys.~Rev.~E prl Phys.~Rev.~Lett. rmp Rev.~Mod.~Phys.
    jcp J.~Chem.~Phys. ao Appl.~Opt.
""")
_SPACES = {"\\ ", "~"} | control_words("""
    , ; : > quad qquad enspace enskip thinspace space nobreakspace hfill hfil hss dotfill hrulefill
    bibnamedelima bibnamedelimb bibnamedelimc bibnamedelimd bibnamedelimi bibinitdelim addspace
""")
SYMBOLS = {
    **{"\\" + name: text for name, text in (LETTERS | SIGNS | _FROM_PACKAGES).items()},
    **{"\\" + name: text.replace("~", " ") for name, text in _JOURNALS.items()},
    **dict.fromkeys(_SPACES, " "),
}

_PICTOGRAMS = named_texts("""
    CIRCLE ● Circle ○ LEFTcircle ◐ RIGHTcircle ◑ LEFTCIRCLE ◖ RIGHTCIRCLE ◗ Square □ XBox ☒ CheckedBox ☑
    smiley ☺ frownie ☹ Smiley ☺ Frowny ☹ checked ✓ lightning ↯ Lightning ↯ UParrow ▲ DOWNarrow ▼ Letter ✉
    Envelope ✉ FiveStar ★ FiveStarOpen ☆ CircleSolid ● SquareSolid ■ TriangleUp ▲ TriangleDown ▼ XSolidBold ✖
    Checkedbox ☑ Crossedbox ☒ HollowBox ☐ faXmark ✗ faClose ✗ faRemove ✗ faStar ★ faStarO ☆ faCircleO ○
    faAdjust ◐ faEnvelope ✉ male ♂ female ♀
""")
"""Of wasysym, marvosym, bbding and fontawesome. Papers use these names for macros of their own too."""
_CIRCLED_NUMBERS = range(172, 212)  # Four sets of dingbats, each from one to ten.
_DINGBATS = named_texts("""
    37 ☎ 42 ☛ 43 ☞ 72 ★ 108 ● 110 ■ 115 ▲ 116 ▼ 117 ◆ 119 ◗ 168 ♣ 169 ♦ 170 ♥ 171 ♠ 213 → 214 ↔ 215 ↕ 73 ☆
""")
"""Those that Unicode does not keep in the font's own order."""
_DINGBAT_BLOCKS = {range(33, 127): "✁", range(161, 255): "❡"}


def symbol_of(name: str) -> str:
    """What a command prints that nothing defines. Empty if it is not known as a symbol."""
    known = _PICTOGRAMS.get(name) or character_of(name) or character_of(name.removeprefix("text"))
    return by_its_name(name[2:]) if not known and re.match("fa[A-Z]", name) else known


def dingbat(code: int) -> str:
    if code in _CIRCLED_NUMBERS:
        return f"({_CIRCLED_NUMBERS.index(code) % 10 + 1})"
    for codes, first in _DINGBAT_BLOCKS.items():
        if code in codes:
            return _DINGBATS.get(str(code)) or chr(ord(first) + codes.index(code))
    return "•"
