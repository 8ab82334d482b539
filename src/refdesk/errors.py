"""Every error that refdesk raises on purpose. `code` is the stable name that programs match on.

RefdeskError
├── InvalidInputError           a reference, argument, file or setting that cannot be used
├── NotFoundError               the sources answered, and hold no such paper
├── AmbiguousError              several works fit; see `candidates`
├── FulltextUnavailableError    no copy of the text can be had
├── ExtractionError             a file could not be turned into text
├── InternalError               a fault in refdesk, kept from sinking a batch or a server
└── ServiceError                could not ask: says nothing about the paper
    ├── RateLimitedError        told to wait, or still waiting at the deadline
    ├── UnavailableError        unreachable, blocked, or refdesk is offline
    │   ├── BlockedError        a 403 or a bot check
    │   └── TimedOutError
    ├── TooLargeError           the answer passed a size limit
    └── BadAnswerError          the answer was not in the service's format
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from .notes import Note


class RefdeskError(Exception):
    code: ClassVar[str]

    def __init__(
        self, text: str, *, candidates: Sequence[Any] = (), service: str = "", retry_at: float | None = None
    ) -> None:
        super().__init__(text)
        self.text = text
        """The message without the time to wait, which does not keep."""
        self.candidates = tuple(candidates)
        """The `Paper`s that may have been meant."""
        self.service = service
        self.retry_at = retry_at
        """When that service may be asked again, by the wall clock."""

    @property
    def note(self) -> Note:
        return Note(
            self.text, "outage" if isinstance(self, ServiceError) else "remark", self.service, self.retry_at
        )

    @property
    def message(self) -> str:
        return str(self.note)

    def __str__(self) -> str:
        return self.message

    def reworded(self, text: str, candidates: Sequence[Any] = ()) -> Self:
        """The same kind of error, about the same service."""
        return type(self)(text, candidates=candidates, service=self.service, retry_at=self.retry_at)

    def to_json(self) -> dict[str, Any]:
        shape: dict[str, Any] = {"code": self.code, "message": self.message}
        if self.candidates:
            shape["candidates"] = [paper.to_json() for paper in self.candidates]
        return shape


class InvalidInputError(RefdeskError):
    code = "LITERATURE_INVALID_REF"


class NotFoundError(RefdeskError):
    code = "LITERATURE_NO_RESULT"


class AmbiguousError(RefdeskError):
    code = "LITERATURE_AMBIGUOUS"


class FulltextUnavailableError(RefdeskError):
    code = "LITERATURE_FULLTEXT_UNAVAILABLE"


class ExtractionError(RefdeskError):
    code = "LITERATURE_EXTRACTION_FAILED"


class InternalError(RefdeskError):
    code = "LITERATURE_INTERNAL_ERROR"

    @classmethod
    def caused_by(cls, problem: Exception) -> "InternalError":
        """Also logs the traceback, which goes to stderr by default."""
        import logging

        logging.getLogger("refdesk").error("A call failed", exc_info=problem)
        return cls(f"A fault in refdesk stopped this call ({type(problem).__name__}: {str(problem)[:300]}).")


class ServiceError(RefdeskError):
    """The message names the service."""

    code = "LITERATURE_FETCH_FAILED"


class RateLimitedError(ServiceError):
    code = "LITERATURE_RATE_LIMITED"


class UnavailableError(ServiceError):
    code = "LITERATURE_PROVIDER_UNAVAILABLE"


class BlockedError(UnavailableError):
    pass


class TimedOutError(UnavailableError):
    pass


class TooLargeError(ServiceError):
    pass


class BadAnswerError(ServiceError):
    pass
