"""Sets entries with real `bibtex` and `pdflatex`. The rendering benchmark uses this too."""

import re
import subprocess

SETUPS = {
    "plain": ("plain", ""),
    "alpha": ("alpha", ""),
    "plainnat": ("plainnat", r"\usepackage[T1]{fontenc}\usepackage{natbib,url}"),
    "abbrvnat with hyperref": (
        "abbrvnat",
        r"\usepackage[T1]{fontenc}\usepackage{amsmath,amssymb,natbib,hyperref}",
    ),
}


def compile_errors(entries, setup, folder, engine="pdflatex"):
    """What either program complains of. The document is left in `folder` as `paper.*`."""
    style, preamble = SETUPS[setup]
    (folder / "refs.bib").write_text("\n\n".join(entries) + "\n", encoding="utf-8")
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}{preamble}\begin{{document}}Text.\nocite{{*}}"
        rf"\bibliographystyle{{{style}}}\bibliography{{refs}}\end{{document}}",
        encoding="utf-8",
    )
    latex = [engine, "-interaction=nonstopmode", "-no-shell-escape", "paper"]
    for command in (latex, ["bibtex", "paper"], latex, latex):
        run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
        if run.returncode:
            return re.findall(r"(?m)^! .*(?:\n.*){0,8}?\nl\.\d+.*", run.stdout) or [run.stdout[-2000:]]
    items = (folder / "paper.bbl").read_text(encoding="utf-8", errors="replace").count(r"\bibitem")
    return [] if items == len(entries) else [f"{items} items were set, of {len(entries)}"]
