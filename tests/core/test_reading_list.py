"""Lists of references as people keep them."""

import pytest

from refdesk.errors import InvalidInputError
from refdesk.formats.reading_list import read_list

ID, DOI, TITLE = "2101.00001", "10.5555/iclv.7", "Lanterns, Wicks and Lenses"
WILEY = "10.5555/(SICI)1097-4571(199601)47:1<23::AID-X2>3.0.CO;2-2"


def read(text):
    return [item.error.message if item.error else item.text for item in read_list(text)[0]]


@pytest.mark.parametrize(
    "line",
    [
        *(f"{marker} {ID}" for marker in ("1.", "12)", "(3)", "[4]", "- [x]", "  *", "5.\t", "6")),
        *(f"{ID}{rest}" for rest in (" # read", " % read", " (the first)", ",Lanterns,2021", "; a", "\tb")),
        f"- [Lanterns, at Night]({ID}) - good",
        f'"{TITLE}",{ID}',
        f"{TITLE}, {ID}",
    ],
)
def test_an_id_is_found_on_its_line(line):
    assert read(f"# To read\n\n{line}\n---") == [ID]


@pytest.mark.parametrize(
    "title",
    [
        *(TITLE, "C# for Lantern Makers", "#Lanterns at Night", "The # of Lanterns", "50 % Less Soot"),
        *("100% Wax", "3D Lanterns", "10,000 Lanterns", "2.5 Ways to Trim", "1001 Wicks", "L(2,1)-Labels"),
        *("Title, Abstract, and Other Lanterns", "Wicks; or, Lenses", "Sharing data/model", "[Re] Lanterns"),
        *(f"Comment on Lanterns, arXiv:{ID}", "Lanterns in 2019, 2020", '"Dim" Lanterns', WILEY),
    ],
)
def test_a_title_stays_whole(title):
    assert read(f"{title}\n2. {title}  # good") == [title, title]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_each_row_gives_its_best_id(delimiter):
    rows = [
        ["Key", "Title", "Publication Title", "Url", "DOI", "Abstract Note", "Extra"],
        ["AB12", "Maps", "J. Maps", f"https://arxiv.org/abs/{ID}", DOI, "", ""],
        ["AB13", "Maps", "", "https://press.example/1", "", "", f"arXiv:{ID} [cs]"],
        ["AB14", TITLE, "J. Maps", "https://press.example/2", "n/a", f"Unlike\n{DOI}", ""],
        ["AB15", "", "J. Maps", "", "", "", ""],
    ]
    text = "\r\n".join(delimiter.join(f'"{cell}"' for cell in row) for row in rows)
    assert read(text) == [DOI, f"arXiv:{ID} [cs]", TITLE, "Line 6 has no id, link or title."]


def test_markdown():
    table = f"| Paper | Year |\n|---|---|\n| [Maps](https://doi.org/{DOI}) | 2021 |\n| {TITLE} | 2020 |"
    assert read(table) == [f"https://doi.org/{DOI}", TITLE]
    assert read(f"## Lamps\n* [{TITLE}](https://lab.example/a)\n* **{TITLE}**") == [TITLE, TITLE]


def test_what_stands_above_a_header_is_reported():
    items, (warning,) = read_list(f"My reading\n\ndoi,year\n{DOI},2021")
    assert ([item.text for item in items], "My reading" in warning) == ([DOI], True)


@pytest.mark.parametrize(
    "text",
    [f"title,year\n{TITLE},2021", 'title,year\n"Maps,2021\nMazes,2020', "\nJane Roe\tMaps", "\n2101,00001"],
)
def test_an_unclear_line_is_an_error_of_its_own(text):
    (problem,) = read(text)
    assert problem.startswith("Line 2 ")


def test_a_bibliography_is_no_list():
    with pytest.raises(InvalidInputError, match="bibliography"):
        read_list("@misc{k,\n title={Maps}}")
