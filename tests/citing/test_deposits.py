"""What publishers deposit at Crossref, as a record and as an entry."""

import msgspec
import pytest

from refdesk.formats.bibtex.render import render
from refdesk.formats.citation import cite
from refdesk.papers.paper import Paper
from refdesk.sources import crossref
from refdesk.tex.decoding import untex


def deposited(title="Lanterns", **fields):
    work = {"DOI": "10.5555/a", "type": "journal-article", "title": [title]} | fields
    work = {name.replace("_", "-"): value for name, value in work.items()}
    return crossref._record(msgspec.convert(work, crossref._Work))


def math(inside):
    prefixed = inside.replace("<", "<mml:").replace("<mml:/", "</mml:")
    return f'<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML">{prefixed}</mml:math>'


ROOT = math("<msqrt><mi>s</mi></msqrt>")


@pytest.mark.parametrize(
    ("mathml", "text", "tex"),
    [
        ("<mi>ν</mi><mo>=</mo><mfrac><mn>7</mn><mn>3</mn></mfrac>", "ν=7/3", r"\nu=\frac{7}{3}"),
        ("<mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow></mfrac>", "1/(n+1)", r"\frac{1}{n+1}"),
        ("<msup><mn>10</mn><mrow><mo>−</mo><mn>3</mn></mrow></msup>", "10⁻³", "10^{-3}"),
        ("<msubsup><mi>B</mi><mi>s</mi><mn>0</mn></msubsup>", "B_s⁰", "B_{s}^{0}"),
        ("<mi>t</mi><mover><mi>t</mi><mo>¯</mo></mover>", "tt\u0304", r"t\overline{t}"),
        ("<mi>a</mi><mo>&lt;</mo><mfenced><mi>b</mi><mi>c</mi></mfenced>", "a<(b,c)", "a<(b,c)"),
        (
            "<mmultiscripts><mi>He</mi><mprescripts/><none/><mn>3</mn></mmultiscripts>",
            "³He",
            r"{}^{3}\mathrm{He}",
        ),
        ("<semantics><mi>k</mi><annotation>$k$</annotation></semantics>", "k", "k"),
        ("\n <mroot>\n <mi>x</mi>\n <mn>3</mn>\n </mroot>\n", "³√x", r"{}^{3}\sqrt{x}"),
    ],
)
def test_mathml_keeps_its_structure_and_gets_its_spaces(mathml, text, tex):
    record = deposited(f"Flow at{math(mathml)}in wax")
    assert record.title == f"Flow at {text} in wax"
    assert render(record).fields["title"] == f"Flow at {{${tex}$}} in wax"
    assert record.other_titles[0].startswith("Flow at $")


@pytest.mark.parametrize(
    "formula",
    [
        rf"$$\sqrt{{s}}$$ {ROOT}",
        rf"{ROOT}$$\sqrt{{s}}$$",
        rf"<inline-formula><alternatives><tex-math>\sqrt{{s}}</tex-math>{ROOT}</alternatives></inline-formula>",
        r'<formula formulatype="inline"><tex Notation="TeX">$\sqrt{s}$</tex></formula>',
        r"<tex-math>\documentclass{minimal}\begin{document}$$\sqrt{s}$$\end{document}</tex-math>",
        ROOT.replace("<", "&lt;").replace(">", "&gt;"),
    ],
)
def test_a_formula_is_written_once(formula):
    assert render(deposited(f"Wax at {formula} only")).fields["title"] == r"Wax at {$\sqrt{s}$} only"


@pytest.mark.parametrize(
    ("title", "meant"),
    [
        ("<i>In Situ</i>Growth of<i>Lanterna alba</i>in wax", "In Situ Growth of Lanterna alba in wax"),
        ("CO<sub>2</sub>uptake by H<sub>2</sub>O", "CO2 uptake by H2O"),
        ("Decay of<sup>14</sup>C in Bi<sub>2</sub>Se<sub>3</sub>Films", "Decay of 14C in Bi2Se3 Films"),
        ("TiO\n  <sub>2</sub>\n  -based H\n  <sub>2</sub>\n  O lamps", "TiO2-based H2O lamps"),
        ("Moths (\n  <i>Lanterna</i>\n  ) and\n  <i>k</i>\n  -means", "Moths (Lanterna) and k-means"),
        ("SO\n <sub>4</sub>\n <sup>2-</sup>\n in wax", "SO42- in wax"),
        ("The <i>k</i>th <i>p</i>H of <i>cis</i>platin", "The kth pH of cisplatin"),
        ("L<scp>antern</scp>: <b>W</b>icks", "Lantern: Wicks"),
        ("Wax<br/>and <em>wicks</em>", "Wax and wicks"),
        ("When a<b and c>d", "When a<b and c>d"),
        ("MoS" + math("<msub><mrow/><mn>2</mn></msub>") + "films", "MoS₂ films"),
    ],
)
def test_spaces_around_tags(title, meant):
    assert deposited(title).title == meant


def test_every_title_counts_and_the_first_with_words_is_cited():
    record = deposited(original_title=["Laternen"])
    assert (record.title, record.other_titles) == ("Lanterns", ("Laternen",))
    work = {"DOI": "10.5555/a", "title": [" ", "Wicks", "Dochte"], "subtitle": ["", "A study"]}
    record = crossref._record(msgspec.convert(work, crossref._Work))
    assert (record.title, record.other_titles) == ("Wicks: A study", ("Dochte",))


@pytest.mark.parametrize(
    "labelled",
    [
        *("RETRACTED: {}", "RETRACTED ARTICLE: {}", "Retraction: {}", "Retraction Note to: {}"),
        *("[Retracted] {}", "{} [Retracted]", "{} (Retracted Article)", "WITHDRAWN: {}", "RETRACTED {}"),
        *("Notice of Retraction: {}", "Notice of Retraction {}", "Retracted—{}", "{} – RETRACTED"),
        *("Retraction notice to “{}” [J. Wax 3 (2019) 1]", "<b>Retracted:</b> {}", "REMOVED: {}"),
        *("{} (Retracted article. See vol. 3, pg. 1, 2020)", "Retraction of “{}”", "Retraction. {}"),
    ],
)
def test_a_label_of_retraction_is_no_part_of_the_title(labelled):
    record = deposited(labelled.format("Wax cures rust"))
    assert record.retraction
    assert record.title == "Wax cures rust"


@pytest.mark.parametrize(
    "title",
    [
        *("Retraction of the eyelid", "Retracted papers: a survey", "Withdrawn children at school"),
        *("Clot retraction: a review", "Retraction-based optimisation", "Withdrawal: a nurse's guide"),
        *("RETRACTED NIPPLES IN MOTHS", "Why papers are retracted", "Retraction notices: who writes them?"),
    ],
)
def test_a_paper_about_retraction_is_not_retracted(title):
    record = deposited(title)
    assert (record.title, record.retraction) == (title, "")


@pytest.mark.parametrize(
    ("family", "suffix", "written"),
    [
        ("Poe", "Jr.", "Poe, Jr., Max"),
        ("van Poe", "3rd", "van Poe, III, Max"),
        ("Poe Jr.", "Jr", "Poe, Jr., Max"),
        ("Poe", "PhD", "Poe, Max"),
    ],
)
def test_suffixes(family, suffix, written):
    record = deposited(author=[{"given": "Max", "family": family, "suffix": suffix}])
    assert render(record).fields["author"] == written


@pytest.mark.parametrize(
    ("fields", "server"),
    [
        ({"institution": [{"name": "bioRxiv"}], "group_title": "Zoology"}, "bioRxiv"),
        ({"resource": {"primary": {"URL": "http://medrxiv.org/lookup/1"}}}, "medRxiv"),
        ({"resource": {"primary": {"URL": "https://www.ssrn.com/abstract=1"}}}, "SSRN"),
        ({"publisher": "Center for Open Science", "group_title": "WaxArXiv"}, "WaxArXiv"),
        ({"publisher": "Example Press", "group_title": "Zoology"}, "Example Press"),
    ],
)
def test_a_preprint_names_its_server_and_its_publication(fields, server):
    relation = {"is-preprint-of": [{"id-type": "doi", "id": "10.5555/B"}]}
    record = deposited(type="posted-content", relation=relation, **fields)
    assert untex(render(record).fields["howpublished"]) == server
    assert record.claimed_dois == ("10.5555/b",)


def test_lost_letters_are_told_as_such():
    record = deposited(author=[{"given": "J\ufffdrg", "family": "Roe"}])
    citation = cite(Paper(id=record.id, records=(record,), status="published"))
    assert "Roe, J?rg" in citation.bibtex
    assert "lost" in citation.note
    assert "XeLaTeX" not in citation.note
