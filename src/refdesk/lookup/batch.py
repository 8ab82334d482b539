"""Many references at once, each with its own outcome."""

from collections.abc import Sequence
from typing import Any, Generic, Protocol, TypeVar

from msgspec import Struct

from ..errors import RateLimitedError, RefdeskError
from ..notes import Note


class Reportable(Protocol):
    @property
    def shortfalls(self) -> Sequence[Note]: ...

    def to_json(self) -> dict[str, Any]: ...


R = TypeVar("R", bound=Reportable)


class PendingError(RateLimitedError):
    """The deadline came first. The work goes on, and the same call collects it."""


class Outcome(Struct, Generic[R], frozen=True):
    """Exactly one of `value` and `error` is set."""

    query: str
    value: R | None = None
    error: RefdeskError | None = None


class Batch(Struct, Generic[R], frozen=True):
    results: list[Outcome[R]]
    """In input order."""
    warnings: list[str]
    field: str = ""
    """The name under which `to_json` nests each value, if it does."""

    def to_json(self) -> dict[str, Any]:
        return {"results": list(map(self._outcome_json, self.results)), "warnings": self.warnings}

    def _outcome_json(self, outcome: Outcome[R]) -> dict[str, Any]:
        if outcome.value is None:
            return {"query": outcome.query, "error": outcome.error and outcome.error.to_json()}
        shape = outcome.value.to_json()
        return {"query": outcome.query} | ({self.field: shape} if self.field else shape)
