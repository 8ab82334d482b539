"""One page of a search."""

from typing import Any

from msgspec import Struct

from ..papers.paper import Paper

DEEPEST = 1000
"""No page reaches past so many papers."""
WIDENED = "The search was widened: some of these papers lack some of the words."


class SearchResult(Struct, frozen=True):
    papers: list[Paper]
    total: int
    """How many papers match. Exact if `total_is_exact`; otherwise the largest count that a source gave."""
    truncated: bool
    """There are more after this page."""
    total_is_exact: bool = True
    offset: int = 0
    missing_sources: list[str] = []
    """Those that could not be asked."""
    warnings: list[str] = []
    widened: bool = False
    """Some papers on this page lack some of the words."""
    passages: dict[str, str] = {}
    """By a paper's id, the sentence of its abstract that fits the query best, if any does."""
    arxiv_snapshot: str = ""
    """The date of the local arXiv index, unless arXiv itself gave the hits."""

    @property
    def remarks(self) -> list[str]:
        """What `widened` and `arxiv_snapshot` say, for a reader of text."""
        lines = [WIDENED] if self.widened else []
        if self.arxiv_snapshot:
            lines.append(f"The local arXiv index has papers up to {self.arxiv_snapshot}.")
        return lines

    def paper_json(self, paper: Paper) -> dict[str, Any]:
        passage = self.passages.get(paper.id)
        return paper.to_json() | ({"passage": passage} if passage else {})

    def to_json(self) -> dict[str, Any]:
        return {
            "total": self.total,
            "totalIsExact": self.total_is_exact,
            "truncated": self.truncated,
            "widened": self.widened,
            "offset": self.offset,
            "papers": [self.paper_json(paper) for paper in self.papers],
            "missingSources": self.missing_sources,
            "warnings": self.warnings,
        } | ({"arxivSnapshot": self.arxiv_snapshot} if self.arxiv_snapshot else {})
