import pytest
from latex.typeset import read

from refdesk.convert.document import Float, Table


def rows(body, preamble=""):
    (table,) = read(body, preamble).blocks
    return ["|".join(row) for row in table.rows]


def tabular(columns, body, preamble=""):
    return rows(rf"\begin{{tabular}}{{{columns}}}{body}\end{{tabular}}", preamble)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\multirow{2}{*}{Oak}&1\\&2\\&3", ["Oak|1", "Oak|2", "|3"]),
        (r"&1\\\multirow{-2}{*}{Oak}&2\\&3\\\multirow{-2.2}{*}{Elm}&4", ["Oak|1", "Oak|2", "Elm|3", "Elm|4"]),
        (r"\multirow{9}{*}{Oak}&1\\&2\\\midrule&3", ["Oak|1", "Oak|2", "|3"]),
        (r"\multirowcell{3}{Oak}&1\\Elm&2\\&3", ["Oak|1", "Elm|2", "|3"]),
        (r"\multicolumn{2}{c}{Trees}\\Oak&1", ["Trees|", "Oak|1"]),
    ],
)
def test_a_label_is_in_each_row_that_it_covers(body, expected):
    assert tabular("lc", r"Kind&Age\\\hline" + body) == ["Kind|Age", *expected]


@pytest.mark.parametrize(
    "table",
    [
        r"\begin{tabular}{lcc}\multirow{2}{*}{Run}&\multicolumn{2}{c}{Dev}\\&P&R\\\hline A&1&2\end{tabular}",
        r"\begin{tabular}{lcc}&\multicolumn{2}{c}{Dev}\\\hline Run&P&R\\\hline A&1&2\end{tabular}",
        r"\begin{tabular}{lccc}&&\multicolumn{2}{c}{Dev}\\Run&&P&R\\A&&1&2\end{tabular}",
        r"\begin{tblr}{lcc}\SetCell[r=2]{l}Run&\SetCell[c=2]{c}Dev&\\&P&R\\A&1&2\end{tblr}",
        r"\begin{tblr}{colspec={lcc},cell{1}{2}={c=2}{c}}&Dev&\\Run&P&R\\A&1&2\end{tblr}",
        r"\begin{NiceTabular}{lcc}[hvlines]\Block{2-1}{Run}&\Block[l]{1-*}{Dev}\\&P&R\\A&1&2\end{NiceTabular}",
    ],
)
def test_a_header_of_several_rows_names_each_column(table):
    assert rows(table) == ["Run|Dev / P|Dev / R", "A|1|2"]


def test_data_never_joins_the_header():
    body = r"\multicolumn{2}{c}{Run}&Score\\A&fast&1\\B&slow&2\\\hline C&fast&3"
    assert tabular("llc", body) == ["Run|Run|Score", "A|fast|1", "B|slow|2", "C|fast|3"]


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        ("r@{.}l", "12&5", "12.5"),
        (r"r@{$\pm$}l", "90 & 3", r"90$\pm$3"),
        (r"r!{/}l", "1&2", "1/2"),
        (r"@{(}c@{\%)}", "7", "(7%)"),
        (r">{\$}c<{k}", "7", r"\$7k"),
        (r"@{\extracolsep{4pt}}c@{\hspace{3pt}}c", "1&2", "1|2"),
        (r"D{,}{\pm}{-1}", "90,3", r"90$\pm$3"),
        (r"S[round-mode=places,round-precision=1]>{$}c<{$}", "1.26&x", "1.3|$x$"),
        ("S[round-mode=places]", "{2020}", "2020"),
        ("cHP{2cm}", "1&secret&2", "1|2%"),
    ],
)
def test_what_the_preamble_prints(columns, cells, expected):
    types = r"\newcolumntype{H}{>{\setbox0=\hbox\bgroup}c<{\egroup}@{}}\newcolumntype{P}[1]{p{#1}<{\%}}"
    assert tabular(columns, cells, types) == [expected]


def test_symbols_stay_different():
    cells = r"\CIRCLE&\LEFTcircle&\ding{51}&\ding{115}&\faLock&\Mundus&\pie{25}&\pie{75}&\bigstrut"
    pie = r"\newcommand\pie[1]{\tikz{\fill (0,0) arc (0:#1:1);}}"
    assert tabular("*9c", cells, pie) == ["●|◐|✓|▲|⟨Lock⟩|⟨Mundus⟩|⟨pie 25⟩|⟨pie 75⟩"]


def test_a_long_table_ends_with_its_foot_and_always_counts():
    document = read(
        r"\begin{longtable}{ll}a&b\\\endhead more&\\\endfoot sum&3\\\endlastfoot 1&2\\\end{longtable}"
        r"\begin{longtblr}[caption={T}]{ll}c&d\end{longtblr}"
    )
    assert document.blocks == [
        Table([["a", "b"], ["1", "2"], ["sum", "3"]]),
        Float("Table 2", "T", [Table([["c", "d"]])]),
    ]
