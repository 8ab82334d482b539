"""The only LaTeX commands that an entry may hold. Unless marked, they work without any package."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


TEXT_SYMBOLS = _names("""
    o O l L ss ae AE oe OE aa AA i j S P dag ddag pounds copyright dots ldots TeX LaTeX textdegree
    textregistered texttrademark textcopyright texttimes textdiv textpm textmu textbullet texteuro
    textsterling textyen textcent textdollar textsection textparagraph textdagger textdaggerdbl textellipsis
    textendash textemdash textquotesingle textquoteleft textquoteright textquotedblleft textquotedblright
    textexclamdown textquestiondown textordmasculine textordfeminine textonehalf textonequarter
    textthreequarters textperiodcentered textperthousand textasciitilde textasciicircum textasciimacron
    textasciiacute textasciigrave textless textgreater textbar textbackslash textunderscore textbraceleft
    textbraceright textnumero textcelsius textohm textlnot textminus textasteriskcentered textopenbullet
    textrightarrow textleftarrow textuparrow textdownarrow textlangle textrangle
""")
T1_SYMBOLS = _names(
    "dh DH dj DJ th TH ng NG guillemotleft guillemotright guilsinglleft guilsinglright quotedblbase"
)
"""These are missing from LaTeX's default font encoding."""
TEXT_STYLES = _names("""
    emph textit textbf texttt textrm textsf textsc textsl textup textnormal textsuperscript textsubscript
    mbox
""")
"""These take one argument, which is text."""
FONT_SWITCHES = _names("rm it bf tt sf")
TEXT_SWITCHES = _names("em sc sl itshape bfseries scshape ttfamily")

MATH_SYMBOLS = _names("""
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi
    rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma
    Upsilon Phi Psi Omega aleph hbar imath jmath ell wp Re Im partial infty prime emptyset nabla surd top
    bot angle triangle forall exists neg lnot flat natural sharp clubsuit diamondsuit heartsuit spadesuit
    backslash sum prod coprod int oint bigcap bigcup bigvee bigwedge bigoplus bigotimes pm mp times div cdot
    ast star circ bullet cap cup uplus sqcap sqcup vee wedge lor land setminus wr diamond oplus ominus
    otimes oslash odot bigcirc dagger ddagger amalg triangleleft triangleright bigtriangleup le leq ge geq
    ne neq not ll gg prec succ preceq succeq sim simeq approx cong equiv asymp doteq propto subset supset
    subseteq supseteq sqsubseteq sqsupseteq in ni notin vdash dashv models perp mid parallel bowtie to gets
    leftarrow rightarrow leftrightarrow Leftarrow Rightarrow Leftrightarrow longleftarrow longrightarrow
    longleftrightarrow Longrightarrow mapsto hookrightarrow rightleftharpoons uparrow downarrow nearrow
    searrow iff langle rangle lceil rceil lfloor rfloor lbrace rbrace lbrack rbrack vert Vert colon dots
    ldots cdots vdots ddots quad qquad displaystyle textstyle scriptstyle cal arccos arcsin arctan arg cos
    cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup ln log max min Pr sec sin sinh
    sup tan tanh bmod
""")
MATH_ARGUMENTS = dict.fromkeys(
    _names("""
        mathrm mathbf mathit mathsf mathtt mathcal mathnormal hat widehat tilde widetilde bar vec dot ddot
        check breve acute grave mathring overline underline overrightarrow sqrt pmod mathop mathrel mathbin
    """),
    1,
) | {"frac": 2, "stackrel": 2}

STAND_INS = {
    "mathbb": r"\mathbf",
    "mathscr": r"\mathcal",
    "mathfrak": r"\mathrm",
    "boldsymbol": r"\mathbf",
    "bm": r"\mathbf",
    "operatorname": r"\mathrm",
    "text": r"\mbox",
    "tfrac": r"\frac",
    "dfrac": r"\frac",
    "overset": r"\stackrel",
    "lesssim": r"\mathrel{\mathop{<}\limits_{\sim}}",
    "gtrsim": r"\mathrel{\mathop{>}\limits_{\sim}}",
    "leqslant": r"\leq",
    "geqslant": r"\geq",
    "varnothing": r"\emptyset",
    "varkappa": r"\kappa",
    "implies": r"\Longrightarrow",
    "rightleftarrows": r"\rightleftharpoons",
}
"""Commands from packages, each with what replaces it in a document that lacks the package."""
SYNONYMS = {
    "lt": "<",
    "gt": ">",
    "Bbb": r"\mathbb",
    "mathds": r"\mathbb",
    "frak": r"\mathfrak",
    "hbox": r"\mbox",
}
"""Spellings that arXiv's pages accept."""
KNOWN = frozenset().union(
    TEXT_SYMBOLS,
    T1_SYMBOLS,
    TEXT_STYLES,
    FONT_SWITCHES,
    TEXT_SWITCHES,
    MATH_SYMBOLS,
    MATH_ARGUMENTS,
    STAND_INS,
)
