"""The numbered parts of a paper, found without refdesk's readers, for `parts.py`.

- LaTeX: a label is put into each environment of the source, and pdflatex says which number it gets.
- HTML: LaTeXML's own tags.
- PDF: the lines of pdftotext that open as a caption does.
"""

import gzip
import re
import subprocess
import tarfile
import tempfile
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

DECIMAL = re.compile(r"(?<![\d.])\d+\.\d+(?!\d|\.\d)")
LENGTH = re.compile(r"[\d.]+\s*(?:pt|cm|mm|em|ex|in\b|\\\w*(?:width|height|skip))")
SILENT = re.compile(
    r"\\(?:\w*cite\w*|\w*ref|label|begin|end|includegraphics|\w*color|[hv]space|url|footnote|tag|\w*phantom"
    r"|scalebox|resizebox|setlength|rule|cline|cmidrule|multirow|renewcommand\s*\{?\\\w+\}?)"
    r"\*?\s*(?:\[[^\]]*\])*(?:\{[^{}]*\})"
)
ALIAS = re.compile(
    r"\\(?:(?:re)?newcommand|def)\s*\{?\\([A-Za-z]+)\}?\s*\{\s*(\\(?:begin|end)\{[\w*]+\})\s*\}"
)
ROWS = ("align", "eqnarray", "gather", "flalign", "alignat")
USUAL_STATEMENTS = ("theorem", "lemma", "proposition", "corollary", "definition", "remark", "example")
MOST_STAND_INS = 40  # packages that this machine lacks
PATIENCE = 6  # seconds of CPU; without its packages, a source may loop
# So that the numbers do not depend on packages that may be missing.
PLAINER = {
    r"(?s)\\begin\{subfigure\}.*?\\end\{subfigure\}": r"\\mbox{}",
    r"(?s)\\begin\{comment\}.*?\\end\{comment\}": "",
    r"\\begin\{wrap(figure|table)\}(?:\[[^\]]*\]|\{[^{}]*\})*": r"\\begin{\1}",
    r"\\(begin|end)\{(?:wrap|sideways)(figure|table)": r"\\\1{\2",
    r"\\begin\{appendices\}": r"\\appendix",
    r"\\end\{appendices\}": "",
}
INNERMOST_DRAWING = r"(?s)\\begin\{tikzpicture\}(?:(?!\\begin\{tikzpicture\}).)*?\\end\{tikzpicture\}"
STAND_INS = {
    "sty": r"\DeclareOption*{}\ProcessOptions",
    "cls": r"\DeclareOption*{}\ProcessOptions\LoadClass{article}\RequirePackage{amsmath}",
    "tex": "",
}
# No page is put out, since a missing font would end the run. So labels are written at once.
NO_PAGES = r"""\PassOptionsToPackage{demo}{graphicx}\makeatletter
\def\shipout{\deadcycles=0 \setbox0=}
\long\def\protected@write#1#2#3{\begingroup#2\let\protect\@unexpandable@protect
\edef\reserved@a{\immediate\write#1{#3}}\let\protect\noexpand\reserved@a\endgroup}\makeatother
"""


def words_of(text):
    return re.findall(r"[a-z]{3,}|[\u4e00-\u9fff]", text.lower())


def symbols_of(tex):
    """Letters and digits, which the author's macros leave alone."""
    return re.findall(r"[A-Za-z0-9]", re.sub(r"\\[A-Za-z]+|\\.", " ", LENGTH.sub(" ", SILENT.sub(" ", tex))))


def part(kind, name, words=(), values=(), symbols=()):
    return {
        "kind": kind,
        "name": name,
        "words": list(words),
        "values": list(values),
        "symbols": list(symbols),
    }


def from_html(path):
    page = LexborHTMLParser(path.read_bytes())
    for note in page.css("button, .ltx_note, .ltx_ERROR, .ltx_phantom, annotation, annotation-xml"):
        note.decompose(recursive=False)
    parts = []
    for tag in page.css(".ltx_tag_table, .ltx_tag_figure, .ltx_tag_equation, .ltx_tag_theorem"):
        name = " ".join(tag.text().split()).strip(":. ")
        kind = re.search(r"ltx_tag_(\w+)", tag.attrs["class"])[1]
        if kind == "equation":
            row = enclosing(tag, "ltx_eqn_row", "ltx_equation")
            tex = " ".join(math.attrs.get("alttext") or "" for math in row.css("math"))
            parts.append(part(kind, f"Equation {name}", symbols=symbols_of(tex.replace("%\n", ""))))
        elif re.fullmatch(r"[^(]+ \S*[\dIVX]\S*", name):
            holder = enclosing(tag, "ltx_theorem" if kind == "theorem" else "ltx_caption")
            cells = holder.parent.css(".ltx_td") if kind == "table" else []
            captions = holder.parent.css(".ltx_tag_table")
            values = [value for cell in cells for value in DECIMAL.findall(cell.text())]
            words = words_of(re.sub(r"(?s)<math.*?</math>|<[^>]*>|&\w+;", " ", holder.html))
            # Of two tables in one element, the page does not say which is whose.
            parts.append(part(kind, name, words[1:], values if len(captions) == 1 else ()))
    return parts


def enclosing(node, *names):
    while node.parent and not set(names) & set((node.attrs.get("class") or "").split()):
        node = node.parent
    return node


def from_pdf(path):
    text = subprocess.run(
        ["pdftotext", path, "-"], capture_output=True, check=True, timeout=60
    ).stdout.decode()
    caption = (
        r"(?m)^\f?(Table|TABLE|Figure|FIGURE|Fig\.|FIG\.) ?((?:[A-Z]\.?)?\d+|[IVX]+)(:|\.(?=\s)| \||$)\s*(.*)"
    )
    found = {}
    for match in re.finditer(caption, text):
        kind = "table" if match[1][0] == "T" else "figure"
        before = text[: match.start()].rsplit("\n", 2)[-2:][0]
        ends_a_sentence = match[3] in (".", "") and re.search(r"\b(?:in|see|and|of|to|from|by)$", before)
        name = f"{kind.title()} {match[2]}"
        if not ends_a_sentence and (name not in found or match[3] in (":", " |")):
            found[name] = part(kind, name, words_of(match[4])[:-1])  # the last may be hyphenated
    return list(found.values())


def from_latex(path, main):
    """Only those that pdflatex reaches."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if tarfile.is_tarfile(path):
            with tarfile.open(path) as archive:
                archive.extractall(folder, filter="data")
        else:
            main = "main.tex"
            (folder / main).write_bytes(gzip.decompress(path.read_bytes()))
        sources = {file: without_comments(file) for file in folder.rglob("*.tex")}
        for alias, meaning in ALIAS.findall("\n".join(sources.values())):
            for file, source in sources.items():
                sources[file] = meaning.join(re.split(rf"\\{alias}(?![A-Za-z])", ALIAS.sub("", source)))
        statements = {name: name.title() for name in USUAL_STATEMENTS}
        declared = r"\\(?:sp)?newtheorem\s*\{(\w+)\}\s*(?:\[\w+\])?\s*\{(?:\\\w+\s*)?([A-Z][\w ]*)\}"
        statements |= dict(re.findall(declared, "\n".join(sources.values())))
        parts = []
        for file, source in sources.items():
            file.write_text(labelled(source, statements, parts, folder), errors="surrogateescape")
        numbers = typeset(next(folder.rglob(Path(main).name)))
    return [each | {"name": f"{each['name']} {numbers[n]}"} for n, each in enumerate(parts) if numbers.get(n)]


def without_comments(file):
    """And without labels, of which a formula may have only one."""
    source = re.sub(r"(?<!\\)%.*", "%", file.read_text(errors="surrogateescape"))
    replaced = 1
    while replaced:
        source, replaced = re.subn(INNERMOST_DRAWING, r"\\mbox{}", source)
    for unusual, usual in PLAINER.items():
        source = re.sub(unusual, usual, source)
    return re.sub(r"\\label\s*\{[^{}#]*\}", r"\\relax ", source)


def labelled(source, statements, parts, folder):
    marks = []

    def mark(offset, found):
        # Where an environment fails, a label takes the section's number. The counter's name shows that.
        counter = "" if found["kind"] == "equation" else r"\csname @currentcounter\endcsname"
        marks.append((offset, f"\\label{{part:{len(parts)}:{counter}}}"))
        parts.append(found)

    for found in re.finditer(r"(?s)\\begin\{((?:long)?(table|figure)\*?)\}(.*?)\\end\{\1\}", source):
        body = re.sub(r"(?s)\\begin\{(sub\w+)\}.*?\\end\{\1\}", hide_captions, found[3])
        captions = list(re.finditer(r"\\caption\s*(?:\[[^\]]*\])?\s*\{", body))
        for caption in captions:
            end = closing(body, caption.end())
            cells = cells_in(body, folder) if found[2] == "table" and len(captions) == 1 else ()
            mark(
                found.start(3) + end,
                part(found[2], found[2].title(), prose(body[caption.end() : end]), cells),
            )
    for found in re.finditer(rf"(?s)\\begin\{{({'|'.join(statements)})\}}(.*?)\\end\{{\1\}}", source):
        title = re.match(r"(?s)\s*\[(?:\{.*?\}|[^\]])*\]|", found[2])
        mark(found.start(2) + title.end(), part("theorem", statements[found[1]].strip(), prose(found[2])))
    for found in re.finditer(
        rf"(?s)\\begin\{{(equation|multline|{'|'.join(ROWS)})\}}(.*?)\\end\{{\1\}}", source
    ):
        start = 0
        for end in row_ends(found[2]) if found[1] in ROWS else [len(found[2])]:
            row = found[2][start:end]
            if symbols_of(row) and not re.search(r"\\(?:nonumber|notag|nn|non|no|tag|nonum)\b", row):
                mark(found.start(2) + end, part("equation", "Equation", symbols=symbols_of(row)))
            start = end
    for offset, text in sorted(marks, reverse=True):
        source = source[:offset] + text + source[offset:]
    return source


def hide_captions(found):
    return found[0].replace("\\caption", "\\CAPTION")


def closing(text, start):
    depth = 1
    for brace in re.compile(r"\\.|[{}]").finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return brace.start()
    return len(text)


def row_ends(body):
    depth = 0
    for token in re.finditer(r"\\begin\b|\\end\b|\\.|[{}]", body):
        depth += {"{": 1, "\\begin": 1, "}": -1, "\\end": -1}.get(token[0], 0)
        if token[0] == "\\\\" and not depth:
            yield token.start()
    yield len(body)


def prose(tex):
    maths = r"(?s)\$\$.*?\$\$|\$.*?\$|\\\[.*?\\\]|\\\(.*?\\\)"
    maths += r"|\\begin\{((?:equation|align|eqn|gather|mult|tikz)[\w*]*)\}"
    tex = re.sub(maths + r".*?\\end\{\1\}", " ", tex.replace("\\$", ""))
    return words_of(re.sub(r"\\[A-Za-z]+", " ", LENGTH.sub(" ", SILENT.sub(" ", tex))))


def cells_in(body, folder):
    for name in re.findall(r"\\input\{([^}]+)\}", body):
        body += "".join(map(without_comments, folder.glob(name.removesuffix(".tex") + ".tex")))
    start = re.search(r"\\begin\{(?:tabu|NiceTab|tblr)", body)
    grid = body[start.start() : body.rfind("\\end{tabu")] if start else ""
    return DECIMAL.findall(LENGTH.sub(" ", SILENT.sub(" ", grid)))


def typeset(main):
    """The numbers by part. A missing package is stood in for by an empty one."""
    command = ["prlimit", f"--cpu={PATIENCE}", "pdflatex", "-draftmode", "-no-shell-escape", "-no-mktex=tfm"]
    command += ["-interaction=nonstopmode", "-jobname=parts", "parts-start"]
    (main.parent / "parts-start.tex").write_text(f"{NO_PAGES}\\input{{{main.name}}}")
    (main.parent / "microtype.sty").write_text(STAND_INS["sty"])
    for _ in range(MOST_STAND_INS):
        output = subprocess.run(command, cwd=main.parent, capture_output=True, check=False).stdout
        missing = re.search(
            r"[Ff]ile `([\w-]+)(?:\.(sty|cls|tex))?'(?: not found|\.\n)", output.decode("latin-1")
        )
        file = missing and main.parent / f"{missing[1]}.{missing[2] or 'tex'}"
        if not file or file.exists():
            break
        file.write_text(STAND_INS[missing[2] or "tex"])
    aux = "".join(file.read_text(errors="replace") for file in main.parent.rglob("*.aux"))
    found = re.findall(
        r"\\newlabel\{part:(\d+):(?!\w*section|\w*paragraph|chapter|equation|enum)\w*\}\{\{(.*?)\}\{", aux
    )
    return {int(index): re.sub(r"\\[a-zA-Z]+|[{}\s]", "", number) for index, number in found}
