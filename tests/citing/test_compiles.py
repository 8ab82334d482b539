"""Whatever a title or a name holds, the entry goes through real BibTeX and LaTeX."""

import json
import random
import shutil
import subprocess

import pypdfium2
import pytest
from printed import STYLES, faults_in, typeset
from typesetting import compile_errors

from refdesk.formats.bibtex.render import RenderedEntry, render
from refdesk.papers.record import Record
from refdesk.tex import commands

pytestmark = pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("bibtex")), reason="needs TeX")

COMMANDS = sorted(
    f"\\{name}"
    for table in vars(commands).values()
    if isinstance(table, frozenset | dict) and "__import__" not in table and table is not commands.KNOWN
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


@pytest.mark.parametrize("style", STYLES)
def test_the_pdf_shows_the_record_and_a_misprint_is_seen(style, tmp_path):
    if not all(map(shutil.which, ("biber", "pdftotext"))):
        pytest.skip("needs biber and poppler")
    record = Record(
        source="dblp",
        dblp_key="journals/a/Poe21",
        formal=True,
        kind="article",
        title=r"On $\alpha_2$-Nets & Wax",
        authors=("Max Poé III", "Jane van Roe"),
        journal="Wax",
        year=2021,
        doi="10.5555/a_b",
        links=("https://doi.org/10.5555/a_b",),
    )
    entry = render(record)
    misprints = {"author": "Max Poe III", "title": r"On {\$}alpha2{\$}-Nets {\&} Wax"}
    misprints |= {"url": "https://doi.org/10.5555/ab", "doi": "10.5555/ab"}
    wrong = RenderedEntry(entry.kind, entry.key, entry.fields | misprints)
    errors, pages = typeset([str(entry), str(wrong)], style, tmp_path)
    assert errors == []
    assert faults_in(pages[0], record, style) == []
    assert len(faults_in(pages[1], record, style)) == (2 if style == "abbrv" else 3)


@pytest.mark.parametrize("style", ["plainnat", "biber"])
def test_letters_and_signs_that_biber_would_change(style, tmp_path):
    if not all(map(shutil.which, ("biber", "pdftotext"))):
        pytest.skip("needs biber and poppler")
    names = ("Martí Roę", "Thị Nguyễn", "Ǎn Poĩ", "Ḥan Roệ", "Mei-lan Poe-i-Roe", "Su-a Roe-poe")
    record = Record(source="crossref", title="If a < b > c ^ d, pay $5", authors=names, year=2021)
    errors, pages = typeset([str(render(record))], style, tmp_path)
    assert errors == []
    assert faults_in(pages[0], record, style) == []


@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
def test_pandoc_reads_the_letters_that_are_hidden_from_biber():
    record = Record(source="crossref", title="On thị, ǎn, roę and việt", authors=("Thị Roę",), year=2021)
    command = ["pandoc", "--from=bibtex", "--to=csljson"]
    read = subprocess.run(command, input=str(render(record)).encode(), capture_output=True, check=True)
    (item,) = json.loads(read.stdout)
    assert (item["title"], item["author"]) == (record.title, [{"family": "Roę", "given": "Thị"}])
