"""Sets entries one to a page, and compares each page with its record. The typesetting benchmark uses this.

What a title should print is worked out by pylatexenc, not by refdesk. Letters, digits, a name's accents and
the signs of formulas are compared; case, spaces and punctuation are the style's.
"""

import html
import re
import subprocess
import unicodedata
from collections import Counter
from typing import NamedTuple
from urllib.parse import unquote

from pylatexenc.latex2text import LatexNodes2Text

NATBIB = r"\usepackage[numbers]{natbib}"
STYLES = {
    "plainnat": NATBIB,
    "abbrv": "",
    "IEEEtran": "",
    "ACM-Reference-Format": NATBIB,
    "biber": r"\usepackage[maxnames=9999,sorting=none]{biblatex}\addbibresource{refs.bib}"
    r"\defbibenvironment{bibliography}{}{}{\clearpage}",
}
WITH_INITIALS = ("abbrv", "IEEEtran")
LAYOUT = r"\usepackage[paperwidth=400cm,paperheight=100cm]{geometry}\pagestyle{empty}\hyphenpenalty=10000"
NO_DASHES = '@IEEEtranBSTCTL{control, CTLdash_repeated_names = "no"}\n'
SUFFIX = r"[JS]r\.?|II|III|IV"
LOOKALIKES = str.maketrans("ıȷ∆µ∣‖∗∊Łł", "ijΔμ|∥*∈Ll")
BITMAP_SLOTS = str.maketrans({"×": "Ö", "÷": "ö", "Đ": "Ð", "đ": "", "™": "", "◦": ""})
"""Without cm-super these glyphs are bitmaps, which read back as their place in the font, or as nothing."""
DRAWN_ACCENTS = "\u0323\u0328\u0331"
"""The dot, hook and bar below a letter do not read back as accents."""
ACCENT_GLYPHS = str.maketrans("ˆˇ`¯", "\u0302\u030c\u0300\u0304")


class Page(NamedTuple):
    text: str
    links: list[str]


def typeset(entries, style, folder):
    """The programs' errors, and each entry's page by its place in `entries`."""

    def run(*command):
        return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")

    numbered = [re.sub(r"\{.*,", f"{{k{n},", entry, count=1) for n, entry in enumerate(entries)]
    control = NO_DASHES if style == "IEEEtran" else ""
    (folder / "refs.bib").write_text(control + "\n\n".join(numbered), encoding="utf-8")
    listing = rf"\bibliographystyle{{{style}}}\bibliography{{refs}}"
    if style == "biber":
        listing = r"\printbibliography"
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}{LAYOUT}{STYLES[style]}\usepackage{{hyperref}}"
        rf"\begin{{document}}Text.\nocite{{*}}{listing}\end{{document}}",
        encoding="utf-8",
    )
    latex = ("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper")
    run(*latex)
    sorter = run("biber" if style == "biber" else "bibtex", "paper")
    errors = [sorter.stdout[-1500:]] if sorter.returncode else []
    bbl = (folder / "paper.bbl").read_bytes()
    (folder / "paper.bbl").write_bytes(re.sub(rb"(?m)^\\bibitem", rb"\\clearpage\g<0>", bbl))
    errors += re.findall(r"(?m)^! .*(?:\n.*){0,5}", run(*latex).stdout)
    order = re.findall(rb"(?ms)^ *\\(?:bibitem|entry)\b.*?\{k(\d+)\}", bbl)
    texts = run("pdftotext", "-raw", "paper.pdf", "-").stdout.split("\f")[:-1]
    links = [[] for _ in texts]
    for page, link in re.findall(
        r"(?m)^ *(\d+) +Annotation +(.*)", run("pdfinfo", "-url", "paper.pdf").stdout
    ):
        links[int(page) - 1].append(link)
    # The heading may have a page of its own.
    pages = list(map(Page, texts, links))[-len(order) :]
    return errors, dict(zip(map(int, order), pages, strict=False))


def faults_in(page, record, style):
    """Each is its kind, and what the page should have shown."""
    if page is None:
        return [("missing", record.title)]
    faults = [
        *_wrong_names(page, record, style),
        *_wrong_title(page, record),
        *_wrong_links(page, record, style),
    ]
    return [(_kind(kind, wanted, page), wanted) for kind, wanted in faults]


def _kind(kind, wanted, page):
    """pdfLaTeX has no glyphs for other scripts, phonetic letters and emoji, as the entry's note says."""
    is_marked = page.text.count("?") > wanted.count("?") and not wanted.isascii()
    return "no glyph" if is_marked else kind


def _skeleton(text):
    text = text.translate(BITMAP_SLOTS).replace("∘", "")
    signs = unicodedata.normalize("NFKD", text.translate(ACCENT_GLYPHS)).translate(LOOKALIKES).casefold()
    return "".join(
        sign
        for sign in signs
        if sign in "$\\/%&#" or (unicodedata.category(sign) in ("Ll", "Lo", "Nd", "Sm") and sign not in "~−")
    )


def _accents(text):
    signs = unicodedata.normalize("NFKD", text.translate(ACCENT_GLYPHS)).replace("\u0326", "\u0327")
    return Counter(sign for sign in signs if unicodedata.combining(sign) and sign not in DRAWN_ACCENTS)


def _as_text(tex):
    if not re.search(r"\\|\$.*\$", tex):
        return tex
    tex = re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", tex).replace(r"\mbox", r"\textrm")
    tex = re.sub(r"(\\[A-Za-z]+)(?=[^ -~])", r"\1 ", tex)
    tex = re.sub(r"\\([CNQRZ])(?![A-Za-z])", r"{\1}", tex)  # the usual macros for sets of numbers
    # A fraction's bar is a rule, and no character.
    return LatexNodes2Text().latex_to_text(re.sub(r"\\[dt]?frac(?![a-z])", "", tex))


def _wrong_names(page, record, style):
    text, place = _skeleton(page.text), 0
    for name in map(_as_text, record.authors):
        *given, family = name.replace(",", " ").split()
        if given and re.fullmatch(SUFFIX, family):
            family = given.pop() + family
        pattern = "".join(_given(word, style) for word in given) + re.escape(_skeleton(family))
        found = re.compile(pattern).search(text, place)
        if not found:
            yield "name", name
            return
        place = found.end()
        if _accents(family if style in WITH_INITIALS else name) - _accents(page.text):
            yield "accent", name
            return


def _given(word, style):
    whole = re.escape(_skeleton(word))
    if style not in WITH_INITIALS:
        return whole
    first, *others = [re.escape(_skeleton(part)[:1]) for part in re.split(r"[-.]", word)]
    return f"(?:{whole}|{first}{''.join(f'(?:{initial})?' for initial in others)})"


def _wrong_title(page, record):
    text, title = _skeleton(page.text), _skeleton(_as_text(record.title))
    if title in text:
        return
    # A superscript is set before the subscript that is typed first.
    letters = sorted(title)
    windows = (text[start : start + len(title)] for start in range(len(text)))
    if not re.search(r"_.*\^|\^.*_", record.title) or letters not in map(sorted, windows):
        yield "title", record.title


def _wrong_links(page, record, style):
    own = {*record.links, f"https://doi.org/{record.doi}", f"https://arxiv.org/abs/{record.arxiv_id}"}
    allowed = {unquote(html.unescape(link)).lower() for link in own}
    for link in page.links:
        if unquote(link).lower() not in allowed:
            yield "link", link
            return
    if style != "abbrv" and not page.links and (record.links or record.arxiv_id):
        yield "no link", record.id
