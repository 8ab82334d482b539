"""Find, cite and read papers from arXiv and dblp. See docs/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .blocking import (
        bibtex,
        bibtex_many,
        check,
        fix,
        fulltext,
        landing_page,
        read,
        resolve,
        resolve_many,
        search,
    )
    from .desk import Desk
    from .errors import (
        AmbiguousError,
        ExtractionError,
        FulltextUnavailableError,
        InvalidInputError,
        NotFoundError,
        RefdeskError,
        ServiceError,
    )
    from .papers.paper import Paper
    from .papers.query import Query
    from .papers.record import Record
    from .sources.protocol import Answer, Source
    from .workspace import Workspace

__all__ = [
    "AmbiguousError",
    "Answer",
    "Desk",
    "ExtractionError",
    "FulltextUnavailableError",
    "InvalidInputError",
    "NotFoundError",
    "Paper",
    "Query",
    "Record",
    "RefdeskError",
    "ServiceError",
    "Source",
    "Workspace",
    "bibtex",
    "bibtex_many",
    "check",
    "fix",
    "fulltext",
    "landing_page",
    "read",
    "resolve",
    "resolve_many",
    "search",
]

_HOMES = (
    "errors",
    "workspace",
    "papers.record",
    "papers.paper",
    "papers.query",
    "sources.protocol",
    "desk",
    "blocking",
)


def __getattr__(name: str) -> Any:
    """Names load on first use, so that the command line pays only for what it runs."""
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"{__name__}.{home}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
