"""Builds SPARQL in steps, the one shape that keeps QLever from reading whole tables.

QLever works bottom-up, and skips blocks only where one triple is joined to a result that it already has. So
each step is a sub-select that adds a single triple or a single test to the step before it.
"""

import json
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from msgspec import Struct

PREFIXES = """PREFIX dblp: <https://dblp.org/rdf/schema#>
PREFIX ql: <http://qlever.cs.uni-freiburg.de/builtin-functions/>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""


class Steps(Struct, frozen=True):
    """`keep`, in each method, names the variables that the next step gets."""

    pattern: str
    variables: str

    def join(self, triple: str, keep: str) -> "Steps":
        return _select(keep, f"{self.pattern} {triple} .")

    def optional(self, triple: str, keep: str) -> "Steps":
        """The triple's subject must be bound in every row, or it matches the whole graph."""
        return _select(keep, f"{self.pattern} OPTIONAL {{ {triple} }}")

    def where(self, test: str, keep: str = "") -> "Steps":
        return _select(keep or self.variables, f"{self.pattern} FILTER({test})")

    def bind(self, expression: str, variable: str, keep: str = "") -> "Steps":
        keep = keep or f"{self.variables} {variable}"
        return _select(keep, f"{self.pattern} BIND({expression} AS {variable})")

    def grouped(self, by: str, **aggregates: str) -> "Steps":
        columns = " ".join(f"({expression} AS ?{name})" for name, expression in aggregates.items())
        grouping = f" GROUP BY {by}" if by else ""
        names = " ".join(f"?{name}" for name in aggregates)
        return Steps(f"{{ SELECT {by} {columns} WHERE {{ {self.pattern} }}{grouping} }}", f"{by} {names}")

    def first(self, limit: int, order: str) -> "Steps":
        return _select(self.variables, self.pattern, f" ORDER BY {order} LIMIT {limit}")

    def query(self) -> str:
        return f"{PREFIXES}SELECT {self.variables} WHERE {{ {self.pattern} }}"


def _select(variables: str, body: str, modifiers: str = "") -> Steps:
    return Steps(f"{{ SELECT DISTINCT {variables} WHERE {{ {body} }}{modifiers} }}", variables)


def values(variables: str, rows: Iterable[Sequence[object]]) -> Steps:
    """A table to start from. Its cells are SPARQL already."""
    cells = " ".join(f"({' '.join(map(str, row))})" for row in rows)
    return Steps(f"VALUES ({variables}) {{ {cells} }}", variables)


def with_words(words: Sequence[str], variable: str) -> Steps:
    """The titles or names that have all the words, from the word index."""
    wanted = literal(" ".join(words))
    return _select(variable, f"?entry ql:contains-entity {variable} . ?entry ql:contains-word {wanted} .")


def titles_starting(prefix: str, limit: int) -> Steps:
    """The index sorts titles without regard to case or accents, so this is a range.

    It is the one filter that belongs beside its triple. The prefix's last character is raised by one.
    """
    end = prefix[:-1] + chr(ord(prefix[-1]) + 1)
    body = f"?rec dblp:title ?text . FILTER(?text >= {literal(prefix)} && ?text < {literal(end)})"
    return Steps(f"{{ SELECT ?rec ?text WHERE {{ {body} }} LIMIT {limit} }}", "?rec ?text")


def union(branches: Sequence[Steps], keep: str = "") -> Steps:
    if len(branches) == 1 and not keep:
        return branches[0]
    return _select(keep or branches[0].variables, "\nUNION ".join(branch.pattern for branch in branches))


def literal(text: str) -> str:
    """JSON's escapes are SPARQL's too.

    SPARQL reads \\u before anything else, so no backslash may be left to start one.
    """
    return json.dumps(" ".join(text.replace("\\", " ").split()), ensure_ascii=False)


def iri(url: str, keep: str = "") -> str:
    """Valid whatever is in it, since one bad IRI would sink the whole batch."""
    start, mark, rest = quote(url, safe=":/?#@!$&'()*+,;=~" + keep).partition("#")
    return f"<{start}{mark}{rest.replace('#', '%23')}>"


def year(number: int) -> str:
    return f'"{number:04}"^^xsd:gYear'
