import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refdesk.formats.bibtex.fields import address, from_markup, person, protected
from refdesk.formats.bibtex.render import render
from refdesk.formats.bibtex.tex_titles import from_tex
from refdesk.matching.titles import same_title
from refdesk.papers.record import Record
from refdesk.tex.decoding import untex
from refdesk.tex.escaping import paired


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("Logic & Practice", r"Logic {\&} Practice"),
        ("100% Recall with α-Nets", r"100{\%} Recall with {\(\alpha\)}-Nets"),
        ("A Study of BERT: A Sequel", "A Study of {BERT:} {A} Sequel"),
        ("LoRA: DRAM, RL? 3D-IDS: (KDF) C++ U.S.", "LoRA: DRAM, RL? 3D-IDS: {(KDF)} {C++} {U.S.}"),
        (r"The $\ell_0$ Norm", r"The {\$}{\textbackslash}ell{\_}0{\$} Norm"),
        ("Martí Çelik Søren", r"Mart{\'{i}} {\c{C}}elik S{\o}ren"),
        ("Cafe\u0301 x² ﬁne\u200b", r"Caf{\'{e}} x{\({^2}\)} fine"),
        ("Les ponts: l’histoire", "Les ponts: l'histoire"),
        ("Maps 地图 集", r"Maps {{\ifdefined\Uchar{地图 集}\else?\fi}}"),
    ],
)
def test_text_as_dblp_writes_it(text, latex):
    assert protected(text, as_dblp=True) == latex


def test_other_sources_get_every_acronym_protected_and_no_ordinary_word():
    assert protected("LoRA and Q-Learning With DRAM, in 3D") == "{LoRA} and {Q}-Learning With {DRAM}, in {3D}"


def test_markup_is_closed_whatever_its_tags_do():
    latex = from_markup("</sub>H<sub>2</sub> &amp; <i>k<b>", protected)
    assert latex == r"{H}\({}_{\mbox{2}}\) {\&} \emph{k}"


@pytest.mark.parametrize(
    ("title", "latex"),
    [
        (r"On $\Sigma$-Protocols", r"On {$\Sigma$}-Protocols"),
        (r"$O(\sqrt{T}\log n)$ regret", r"{$O(\sqrt{T}\log n)$} regret"),
        (r"In $\left(\frac{a_1}{b}\right)^2$", r"In {$\left(\frac{a_1}{b}\right)^2$}"),
        (r"Cats \& dogs & 5% of #1", r"Cats {\&} dogs {\&} 5{\%} of {\#}1"),
        (r"Schr\"odinger and Erd{\H o}s", r"Schr{\"{o}}dinger and Erd{\H{o}}s"),
        (r"An \emph{in vivo} \alpha test", r"An \emph{in vivo} {$\alpha$} test"),
        (r"In $\mathbb{R}^d$", r"In {{\providecommand{\mathbb}{\mathbf}$\mathbb{R}^d$}}"),
        (r"In $\R^d$ with \ours", r"In {$\mathrm{R}^d$} with ours"),
        (r"From $5 to $10", r"From {\$}5 to {\$}10"),
        (r"Stars at z~6", r"Stars at z{\textasciitilde}6"),
        (r"Read \input{secret}", "Read input {secret}"),
        ("Asking n^{2+o(1)} a_b", r"Asking n{$^{2+o(1)}$} a{\_}b"),
        (r"$x^a^b$", "{$x^a{}^b$}"),
        ("End}, note = {x", r"End{\ensuremath{\rbrace}}, note = {\ensuremath{\lbrace}}x"),
    ],
)
def test_tex_in_a_title(title, latex):
    assert paired(from_tex(title)) == latex


@pytest.mark.parametrize("title", ["Þór and Wałęsa", "地图 maps", r"In $\mathbb{R}^d$", "Jörg’s α-Nets & Co"])
def test_an_escaped_title_is_still_the_same_title(title):
    assert same_title(from_tex(title), title)


@pytest.mark.parametrize(
    ("name", "family", "latex"),
    [
        ("Ana Ruiz Soto", "Ruiz Soto", "Ruiz Soto, Ana"),
        ("Ana Ruiz Soto", "", "Ana Ruiz Soto"),
        ("Maze Research Council", "Maze Research Council", "{Maze Research Council}"),
        ("Lanterns and Lamps Inc", "", "{Lanterns and Lamps Inc}"),
        ("The Lantern Collaboration", "", "{The Lantern Collaboration}"),
        ("Max Poe, Jr.", "", "Poe, Jr., Max"),
        ("Max van Poe III", "", "van Poe, III, Max"),
        ("Max Poe Ruiz II", "Poe Ruiz", "Poe Ruiz, II, Max"),
        ("Mei-lan Roe", "", "Mei{-}lan Roe"),
        ("Apollo II", "", "Apollo II"),
        (r"J\"org Roe", "", r"J{\"{o}}rg Roe"),
        ("Jane Roe (Oslo)", "", "Jane Roe {(}Oslo{)}"),
        ("et al.", "", "others"),
    ],
)
def test_names(name, family, latex):
    assert person(name, family) == latex


def test_addresses():
    assert address("https://example.org/~a_b?c=1&d=%20#e") == "https://example.org/~a_b?c=1&d=%20#e"
    assert address("10.5555/}\\input") == "10.5555/%7D%5Cinput"


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"{}$\\^_ aB%é面", r"\input", r"\left\{", r"\emph", r"\("])).map("".join))
def test_no_text_closes_its_field_or_keeps_a_foreign_command(text):
    for latex in (paired(from_tex(text)), paired(protected(text)), person(text)):
        depth = 0
        for brace in re.findall("[{}]", latex):
            depth += 1 if brace == "{" else -1
            assert depth >= 0
        assert depth == 0
        assert not re.search(r"\\input|\^\^|(?<!\\)%|\\$", latex)
    assert not re.search(r"[{}\\^ ]", address(text))


def test_deep_and_long_titles_are_survived():
    assert "x" in from_tex("{" * 900 + "x" + "}" * 900)
    assert "x" in from_tex("$" + r"\hat" * 400 + " x$")
    assert from_tex("{" * 100_000).count("{") == 100_000


def dblp_title(title, markup=""):
    record = Record(source="dblp", dblp_key="conf/a/Roe21", formal=True, title=title, title_markup=markup)
    return render(record).fields["title"]


@pytest.mark.parametrize("formula", [r"$\ell_1$", r"$$\ell_1$$", r"\(\ell_1\)"])
def test_a_formula_from_dblp_is_set(formula):
    assert dblp_title(f"On {formula}-Nets") == r"On {$\ell_1$}-Nets"


def test_formulas_as_dblp_has_changed_them():
    assert dblp_title("In $L2$", "In $L<sup>2</sup>$") == "In {$L^{2}$}"
    assert dblp_title(r"In $\mathcalO(n log n)$") == r"In {$\mathcal{O}(n log n)$}"


@pytest.mark.parametrize(
    "title",
    ["From $5 to $10", "For $5-$10", "Ca$h or Cra$h", "The $1 and $N Pens", "5$ or 10$", r"In C:\Users"],
)
def test_prices_and_paths_stay_text(title):
    assert dblp_title(title) == protected(title, as_dblp=True)


@pytest.mark.parametrize(
    ("exported", "text"),
    [
        (r"Ro\ifmmode \acute{n}\else \'{n}\fi{}ski", "Roński"),
        (r"\ifmmode \check{S}\else \v{S}\fi{}oi\ifmmode \acute{c}\else \'{c}\fi{}", "Šoić"),
        (r"\ifmmode \mbox{\c{S}}\else \c{S}\fi{}oe", "Şoe"),
        (r"R\ifmmode \imath \else \i \fi{}za 2\ifmmode\times\else\texttimes\fi{}2", "Rıza 2×2"),
    ],
)
def test_an_accent_exported_for_both_modes(exported, text):
    assert untex(exported) == text
    assert untex(from_tex(exported)) == text
