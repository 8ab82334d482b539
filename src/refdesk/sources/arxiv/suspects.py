"""Finds the id that makes arXiv fail a whole list with HTTP 500, and tells that from an outage."""

from collections.abc import Sequence

from ...papers.refs import ArxivRef

MOST_FAILURES = 2
"""One bad id fails no more lists in a row than the whole and one part, since the other part is next."""


class Suspects:
    def __init__(self) -> None:
        self._suspects: frozenset[ArxivRef] = frozenset()
        """The last list that failed."""
        self._failed_in_a_row: set[frozenset[ArxivRef]] = set()

    def next_list(self, waiting: Sequence[ArxivRef]) -> Sequence[ArxivRef]:
        """Ids that are not suspected go first, and then the more innocent part of the rest."""
        cleared = [ref for ref in waiting if ref not in self._suspects]
        if cleared:
            return cleared
        highest = max(map(_risk, waiting))
        return [ref for ref in waiting if _risk(ref) < highest] or waiting[: max(len(waiting) // 2, 1)]

    def may_explain(self, failed: Sequence[ArxivRef]) -> bool:
        """Whether a bad id could be the cause if this list fails. Otherwise it is an outage."""
        return len(self._failed_in_a_row | {frozenset(failed)}) <= MOST_FAILURES

    def note_failure(self, failed: Sequence[ArxivRef]) -> None:
        self._suspects = frozenset(failed)
        self._failed_in_a_row.add(self._suspects)

    def note_answer(self) -> None:
        self._failed_in_a_row.clear()


def _risk(ref: ArxivRef) -> tuple[bool, bool]:
    """The failure has been reported for a numbered version of an old-style id."""
    return ref.version is not None, "/" in ref.id
