"""What a paper cites: each reference with the sentences that cite it, and the paper that it means."""

import asyncio
from typing import Any

from msgspec import Struct

from ..errors import InvalidInputError, RefdeskError
from ..lookup.jobs import Runner
from ..lookup.resolver import Resolver
from ..notes import worded
from ..papers.paper import Paper
from ..papers.reference import Reference
from ..tex.decoding import untex
from .paper_text import PaperText
from .sentences import Mention


class CitedWork(Struct, frozen=True):
    """If it was looked up, one of `paper` and `error` is set."""

    reference: Reference
    cited_in: list[Mention]
    paper: Paper | None = None
    error: RefdeskError | None = None

    def to_json(self) -> dict[str, Any]:
        reference = self.reference
        shape: dict[str, Any] = {
            "label": reference.label,
            "text": reference.text,
            "title": untex(reference.title) or None,
            "authors": list(reference.authors.names),
            "year": reference.year,
            "citedIn": [{"section": each.section, "sentence": each.sentence} for each in self.cited_in],
        }
        outcomes = {"paper": self.paper, "error": self.error}
        return shape | {name: outcome.to_json() for name, outcome in outcomes.items() if outcome}


class ReferenceList(Struct, frozen=True):
    source: str
    """Which copy of the paper was read, as `PaperText.source`."""
    references: list[CitedWork]
    """In the paper's order."""
    total: int
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        references = [each.to_json() for each in self.references]
        return {
            "source": self.source,
            "total": self.total,
            "references": references,
            "warnings": self.warnings,
        }


def page_slice(offset: int, limit: int | None) -> slice:
    if type(offset) is not int or offset < 0 or not (limit is None or (type(limit) is int and limit > 0)):
        raise InvalidInputError("The offset must be a whole number from 0, and the limit one from 1.")
    return slice(offset, limit and offset + limit)


async def list_references(
    text: PaperText, page: slice, resolver: Resolver | None, runner: Runner, timeout: float | None
) -> ReferenceList:
    """Without a resolver, no service is asked about them."""
    cited = await asyncio.to_thread(lambda: text.cited)
    works = [CitedWork(reference, list(mentions)) for reference, mentions in cited[page]]
    notes = list(text.notes)
    if resolver:
        outcomes = await runner.each(
            {repr(work.reference): work.reference for work in works},
            resolver.identify,
            timeout=timeout,
            name=("references", text.id, page.start, page.stop),
            is_answer=lambda paper: not paper.shortfalls,
        )
        for place, work in enumerate(works):
            outcome = outcomes[repr(work.reference)]
            if isinstance(outcome, Paper):
                works[place] = CitedWork(work.reference, work.cited_in, paper=outcome)
                notes += outcome.shortfalls
            else:
                works[place] = CitedWork(work.reference, work.cited_in, error=outcome)
    return ReferenceList(text.source, works, len(cited), worded(notes))
