"""The one table of what TeX's accents, letters and symbols print. Names have no backslash.

Rare symbols come from pylatexenc, which is loaded only when one is asked for.
"""

from functools import cache


def named_texts(pairs: str) -> dict[str, str]:
    """Reads a name and its text, in turns."""
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


ACCENTS = named_texts("""
    ' \u0301 ` \u0300 " \u0308 ^ \u0302 ~ \u0303 = \u0304 . \u0307 c \u0327 v \u030c H \u030b r \u030a
    u \u0306 k \u0328 d \u0323 b \u0331
""")
LETTERS = named_texts("o ø O Ø l ł L Ł ss ß ae æ AE Æ oe œ OE Œ aa å AA Å i ı")
T1_LETTERS = named_texts("dh ð DH Ð dj đ DJ Đ th þ TH Þ ng ŋ NG Ŋ")
GREEK = named_texts("""
    alpha α beta β gamma γ delta δ epsilon ε zeta ζ eta η theta θ iota ι kappa κ lambda λ mu μ nu ν xi ξ
    pi π rho ρ sigma σ tau τ upsilon υ phi φ chi χ psi ψ omega ω
""")
GREEK_CAPITALS = {name.title(): letter.upper() for name, letter in GREEK.items()}
SIGNS = named_texts(r"""
    % % & & # # $ $ _ _ { { } } textbackslash \ textasciitilde ~ textasciicircum ^ textunderscore _ textbar |
    textless < textgreater > textbraceleft { textbraceright } lbrack [ rbrack ] textdollar $ slash / ldots …
    dots … textellipsis … textendash – textemdash — endash – emdash — textbullet • bullet • cdot · j ȷ
    textquoteleft ‘ textquoteright ’ lq ‘ rq ’ textquotedblleft “ textquotedblright ” textquotesingle '
    textquotedbl " guillemotleft « guillemotright » og « fg » glqq „ grqq “ S § P ¶ dag † ddag ‡ dagger †
    textdagger † copyright © textcopyright © textregistered ® texttrademark ™ pounds £ euro € texteuro €
    textdegree ° degree ° textmu µ textpm ± pm ± times × texttimes × textperiodcentered · texttildelow ~
""")
"""What papers use in running text."""
_FORMULA_SIGNS = named_texts("""
    ell ℓ infty ∞ vert | lbrace { rbrace } in ∈ surd √ sum ∑ rightarrow → varepsilon ε
""")
SCRIPTS = {
    "^": str.maketrans("0123456789+-=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾"),
    "_": str.maketrans("0123456789+-=()", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎"),
}
CHARACTERS = LETTERS | T1_LETTERS | GREEK | GREEK_CAPITALS | SIGNS | _FORMULA_SIGNS


def character_of(name: str) -> str:
    """What a command prints. Empty if it is no symbol."""
    return CHARACTERS.get(name) or _rare_characters().get("\\" + name, "")


def command_of(character: str) -> str:
    """pylatexenc's spelling of a character, such as `\\leq`. Empty if it has none."""
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    spelling: str = get_builtin_uni2latex_dict().get(ord(character), "")
    return spelling.removeprefix("\\ensuremath").strip("{}")


@cache
def _rare_characters() -> dict[str, str]:
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    # Of several characters with one spelling, the first counts.
    return {command_of(chr(code)): chr(code) for code in reversed(get_builtin_uni2latex_dict())}
