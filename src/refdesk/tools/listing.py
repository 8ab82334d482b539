"""Shared by the finding and citing tools. Many clients show the model the value, so it is kept short."""

from typing import Any

from ..papers.paper import Paper

MOST_AUTHORS = 50


def present(value: dict[str, Any]) -> dict[str, Any]:
    """Callers of the tools expect an unknown field to be absent, not null."""
    return {name: field for name, field in value.items() if field is not None}


def paper_value(paper: Paper) -> dict[str, Any]:
    return present(paper.to_json())


def with_few_authors(paper: dict[str, Any], count_field: str, most: int = MOST_AUTHORS) -> dict[str, Any]:
    """For lists of papers, where one collaboration's thousands of names would crowd out the rest."""
    authors = paper["authors"]
    if len(authors) <= most:
        return paper
    return paper | {"authors": authors[:most], count_field: len(authors)}


def without(value: dict[str, Any], *fields: str) -> dict[str, Any]:
    return {name: part for name, part in value.items() if name not in fields}
