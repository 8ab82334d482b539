"""Arguments as models send them."""

import pytest

from refdesk.errors import InvalidInputError
from refdesk.tools.params import parse
from refdesk.tools.registry import TOOLS


def parsed(tool, arguments):
    return parse(TOOLS[f"literature_{tool}"].params, arguments)


@pytest.mark.parametrize(
    ("tool", "sent", "meant"),
    [
        ("bibtex", {"queries": '["a, b", 2101.00010]'}, {"queries": ["a, b", "2101.00010"]}),
        ("bibtex", {"queries": "['a', 'b']", "query": "null"}, {"queries": ["a", "b"]}),
        ("bibtex", {"queries": "[Re] Maps, Mazes"}, {"queries": ["[Re] Maps, Mazes"]}),
        ("bibtex", {"query": 2101.00001, "queries": [], "style": ""}, {"query": "2101.00001"}),
        ("bibtex", {"add_to": "a.bib", "style": "Short"}, {"addTo": "a.bib", "style": "short"}),
        ("bibtex", {"query": ["a"], "preprint": "False"}, {"query": "a"}),
        ("read", {"query": "a", "section": 3.2, "page": 0, "find": ""}, {"query": "a", "section": "3.2"}),
        (
            "search",
            {"year": 2021.0, "max_results": "", "abstracts": "Yes"},
            {"year": "2021", "abstracts": True},
        ),
        ("check", {"path": ["a.bib", "b.bib"], "only": '["k", "l"]'}, {"path": "a.bib,b.bib", "only": "k,l"}),
        ("fulltext", {"query": "a", "runInBackground": False}, {"query": "a", "run_in_background": "false"}),
    ],
)
def test_what_has_one_meaning_is_accepted(tool, sent, meant):
    assert parsed(tool, sent) == parsed(tool, meant)


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        *(({"query": number}, "lost a zero") for number in (2101.0001, 1412.698, 704.0001, 1412.0698)),
        ({"queries": [2101.0001]}, "lost a zero"),
        ({"queries": '["a", "b"'}, "not valid JSON"),
        ({"addTo": "a.bib", "add_to": "b.bib"}, "twice"),
        ({"query": ["a", "b"]}, "query"),
        ({"preprint": "perhaps"}, "preprint"),
    ],
)
def test_what_is_unclear_is_refused(sent, cause):
    with pytest.raises(InvalidInputError, match=cause):
        parsed("bibtex", sent)
