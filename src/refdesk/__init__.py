"""Find, cite and read papers from arXiv and dblp. See docs/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .blocking import (
        bibtex,
        bibtex_many,
        check,
        citations,
        fix,
        fulltext,
        fulltext_many,
        landing_page,
        pictures,
        read,
        references,
        resolve,
        resolve_many,
        search,
    )
    from .checking.report import Edit, Finding, Fix, Report
    from .convert.pictures import Picture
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
    from .formats.citation import Citation
    from .full_text.gallery import Pictures
    from .full_text.landing import LandingPage
    from .full_text.paper_text import PaperText
    from .full_text.parts import Part
    from .full_text.reference_list import CitedWork, ReferenceList
    from .full_text.saving import SavedText
    from .full_text.sentences import Mention
    from .lookup.batch import Batch, Outcome
    from .lookup.citations import CitingPapers, SourceCount
    from .lookup.search_result import SearchResult
    from .matching.comparison import Problem
    from .notes import Note
    from .papers.paper import Paper
    from .papers.query import Query
    from .papers.record import Record
    from .papers.reference import Reference
    from .papers.refs import ArxivRef, DblpRef, DoiRef, Ref, TitleRef, UrlRef
    from .sources.protocol import Answer, Citer, CiterQuery, Citers, Profile, Source
    from .workspace import Workspace

__all__ = [
    "AmbiguousError", "Answer", "ArxivRef", "Batch", "Citation", "CitedWork", "Citer", "CiterQuery",
    "Citers", "CitingPapers", "DblpRef", "Desk", "DoiRef", "Edit", "ExtractionError", "Finding", "Fix",
    "FulltextUnavailableError", "InvalidInputError", "LandingPage", "Mention", "NotFoundError", "Note",
    "Outcome", "Paper", "PaperText", "Part", "Picture", "Pictures", "Problem", "Profile", "Query", "Record",
    "Ref", "RefdeskError", "Reference", "ReferenceList", "Report", "SavedText", "SearchResult",
    "ServiceError", "Source", "SourceCount", "TitleRef", "UrlRef", "Workspace", "bibtex", "bibtex_many",
    "check", "citations", "fix", "fulltext", "fulltext_many", "landing_page", "pictures", "read",
    "references", "resolve", "resolve_many", "search",
]  # fmt: skip

_NAMES_BY_MODULE = {
    "blocking": "bibtex bibtex_many check citations fix fulltext fulltext_many landing_page pictures read "
    "references resolve resolve_many search",
    "checking.report": "Edit Finding Fix Report",
    "convert.pictures": "Picture",
    "desk": "Desk",
    "errors": "AmbiguousError ExtractionError FulltextUnavailableError InvalidInputError NotFoundError "
    "RefdeskError ServiceError",
    "formats.citation": "Citation",
    "full_text.gallery": "Pictures",
    "full_text.landing": "LandingPage",
    "full_text.paper_text": "PaperText",
    "full_text.saving": "SavedText",
    "full_text.parts": "Part",
    "full_text.sentences": "Mention",
    "full_text.reference_list": "CitedWork ReferenceList",
    "lookup.citations": "CitingPapers SourceCount",
    "lookup.batch": "Batch Outcome",
    "lookup.search_result": "SearchResult",
    "matching.comparison": "Problem",
    "notes": "Note",
    "papers.paper": "Paper",
    "papers.query": "Query",
    "papers.record": "Record",
    "papers.reference": "Reference",
    "papers.refs": "ArxivRef DblpRef DoiRef Ref TitleRef UrlRef",
    "sources.protocol": "Answer Citer CiterQuery Citers Profile Source",
    "workspace": "Workspace",
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    """Names load on first use, so that the command line pays only for what it runs."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
