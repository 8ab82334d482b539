"""Whatever a title or a name holds, the entry goes through real BibTeX and LaTeX."""

import random
import shutil

import pypdfium2
import pytest
from typesetting import compile_errors

from refdesk.formats.bibtex.render import RenderedEntry, render
from refdesk.papers.record import Record
from refdesk.tex import commands

pytestmark = pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("bibtex")), reason="needs TeX")

COMMANDS = sorted(
    f"\\{name}"
    for table in vars(commands).values()
    if isinstance(table, frozenset | dict) and "__import__" not in table
    for name in table
)
TYPED = r"""
    \{ \} \( \) \[ \] \\ \, \! \| \_ \' \" \c \k \left( \right) \left\{ \right. \sqrt[3] $$ ^^5c
    \input \end{document} \def \csname \par \ensuremath \unknown \'e {\"o} \k{a} \'{\i}
    {\hat{x}^2} x^2\rm x' \mathbb{R} \left[x\right] AB and
"""
PIECES = [*"{{{}}}$$$$^^__''  &%#~\\<>|\"`[](),-@x2éąÞễơαΩℝ≠≲²面Ж💃’—\u0301\u200b\xa0", *TYPED.split()]


def noise(chance, most=14):
    pools = (PIECES, PIECES, PIECES, COMMANDS)
    return "".join(chance.choice(chance.choice(pools)) for _ in range(chance.randint(1, most)))


def noisy_records(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        title, name = chance.choice(("{}", "${}$")).format(noise(chance)), noise(chance, 5)
        yield Record(
            source="arxiv", arxiv_id="2101.00001", title=title, authors=(name, "Jane Roe"), year=2021
        )
        other = dict.fromkeys(("booktitle", "pages", "publisher", "volume", "doi"), noise(chance, 5))
        yield Record(
            source="crossref",
            dblp_key=chance.choice(("", "conf/a/Roe21")),
            formal=True,
            kind="inproceedings",
            title=title,
            title_markup=chance.choice(("", f"<i>{name}<sup>{noise(chance, 4)}</i>")),
            authors=(f"Jane {name}", "Max Poe"),
            family_names=chance.choice(((), (name, "Poe"))),
            links=(f"https://example.org/{noise(chance, 5)}",),
            year=2021,
            **other,
        )


def entries_of(records):
    """Each gets a year of its own, as styles run out of letters for one author's year."""
    entries = enumerate(map(render, records), 1000)
    return [str(RenderedEntry(entry.kind, f"k{n}", entry.fields | {"year": str(n)})) for n, entry in entries]


def preprint(title):
    return Record(source="arxiv", arxiv_id="2101.00001", title=title, authors=("Jane Roe",), year=2021)


@pytest.mark.parametrize("setup", ["plain", "abbrvnat with hyperref"])
def test_noise_and_every_known_command(setup, tmp_path):
    known = [preprint(f"A {name}{{x}}{{y}} and ${name}{{x}}{{y}}$") for name in COMMANDS]
    assert compile_errors(entries_of([*known, *noisy_records(1, 60)]), setup, tmp_path) == []


def test_a_title_reads_no_file_and_keeps_its_capitals(tmp_path):
    (tmp_path / "secret.tex").write_text("Swordfish", encoding="utf-8")
    titles = [r"A \input{secret} $\input{secret}$ ^^5cinput secret }", r"On LoRA and $\Sigma$-Protocols"]
    assert compile_errors(entries_of(map(preprint, titles)), "plain", tmp_path) == []
    with pypdfium2.PdfDocument(tmp_path / "paper.pdf") as pdf:
        text = pdf[0].get_textpage().get_text_range()
    assert "Swordfish" not in text
    assert "On LoRA and Σ-protocols" in text
    assert "arXiv:2101.00001" in text


def test_links_print_as_they_are(tmp_path):
    link = "https://example.org/~a_b?c=1&d=%20#e"
    record = Record(source="crossref", title="Mazes", kind="article", doi="10.5555/a_b", links=(link,))
    assert compile_errors(entries_of([record]), "plainnat", tmp_path) == []
    with pypdfium2.PdfDocument(tmp_path / "paper.pdf") as pdf:
        text = "".join(pdf[0].get_textpage().get_text_range().split())
    assert link in text
    assert "10.5555/a_b" in text
