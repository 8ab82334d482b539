"""Exit statuses, and which outcome gives which."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ..errors import InvalidInputError, RefdeskError, ServiceError

if TYPE_CHECKING:
    from ..lookup.batch import Batch
    from ..papers.paper import Paper

OK = 0
WRONG = 1
"""Something was not found, ambiguous or wrong."""
BAD_USAGE = 2
UNCHECKED = 3
# As a shell reports SIGINT and SIGPIPE.
INTERRUPTED = 130
CLOSED_PIPE = 141


def worst(statuses: Iterable[int]) -> int:
    return max(statuses, key=(OK, UNCHECKED, WRONG, BAD_USAGE).index, default=OK)


def of_error(error: RefdeskError) -> int:
    if isinstance(error, InvalidInputError):
        return BAD_USAGE
    return UNCHECKED if isinstance(error, ServiceError) else WRONG


def of_paper(paper: "Paper") -> int:
    return UNCHECKED if paper.status == "unknown" or paper.retraction_unchecked else OK


def of_batch(batch: "Batch[Any]", of_value: Callable[[Any], int] = lambda value: OK) -> int:
    """A malformed reference is bad usage only if there is nothing else."""
    statuses = {of_error(each.error) if each.error else of_value(each.value) for each in batch.results}
    if statuses == {BAD_USAGE}:
        return BAD_USAGE
    return worst(WRONG if status == BAD_USAGE else status for status in statuses)
