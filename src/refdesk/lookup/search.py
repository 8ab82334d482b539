"""One search over several sources: what its text asks for, who can answer it, and which pages are kept."""

import time
from collections.abc import Sequence
from contextlib import suppress

from msgspec import json
from msgspec.structs import replace

from ..cache import DAY, expiries_read
from ..errors import InvalidInputError, NotFoundError, RefdeskError
from ..papers.intent import intent_of
from ..papers.paper import Paper
from ..papers.query import Query, check_limit
from ..papers.refs import Ref, TitleRef, parse_ref
from ..papers.words import words
from ..sources.protocol import BaseSource
from ..sources.registry import Sources
from .resolver import Resolver
from .search_result import DEEPEST, SearchResult

MOST_ALTERNATIVES = 8  # each is a search of its own at a catalogue
_PAGE_FORMAT = 1
"""Raise it when the order changes, too."""


async def search(
    resolver: Resolver, query: Query, sources: Sequence[BaseSource], limit: int, offset: int
) -> SearchResult:
    """Raises `ServiceError` only if nothing was found and a source could not be asked."""
    check_limit(limit)
    if type(offset) is not int or not 0 <= offset <= DEEPEST - limit:
        raise InvalidInputError(
            f"The offset must be a whole number from 0 to {DEEPEST - limit}. Narrow the search to go deeper."
        )
    refs = [parse_ref(each.text) for each in query.phrasings if words(each.text)]
    if not all(isinstance(ref, TitleRef) for ref in refs):
        if query.also:
            raise InvalidInputError("An id or a link names one paper, so it goes with no other phrasing.")
        return await _search_by_id(resolver, refs[0], query, offset)
    if sum(len(intent_of(each).alternatives) for each in query.phrasings) > MOST_ALTERNATIVES:
        raise InvalidInputError(
            f"A search may have at most {MOST_ALTERNATIVES} alternatives, joined by OR or given in also."
        )
    is_bare = query == Query(text=query.text)
    if is_bare and not intent_of(query).is_mention and resolver.citation_in(refs[0]):
        with suppress(RefdeskError):  # its words may still find something
            return _only(await resolver.resolve_as_typed(refs[0]), offset)
    if query.text.lower().startswith("title:"):
        query = replace(query, text=query.text.partition(":")[2])
    return await search_words(resolver, query, sources, limit, offset)


async def search_words(
    resolver: Resolver, query: Query, sources: Sequence[BaseSource], limit: int, offset: int
) -> SearchResult:
    """A page that every source had its say on is kept, for as long as all that it was made from."""
    asked = json.encode([query, [each.name for each in sources], limit, offset])
    name = f"page {_PAGE_FORMAT} {asked.decode()}"
    may_keep = _may_keep(resolver.sources)
    page = resolver.kept_page(name, SearchResult) if may_keep else None
    if not page or resolver.has_settled(page.papers):
        from .paging import make_page

        with expiries_read() as expiries:
            page, is_whole = await make_page(resolver, query, _able_sources(query, sources), limit, offset)
        if may_keep and is_whole:
            resolver.keep_page(name, page, min([DAY, *(expiry - time.time() for expiry in expiries)]))
    return replace(page, warnings=[*page.warnings, *_left_out(query, sources)])


def _may_keep(sources: Sources) -> bool:
    """Someone else's source may change at any time, and a local archive without changing its date."""
    has_local_archive = any(source.snapshot() for source in sources.of_role("archive"))
    return not has_local_archive and all(source in sources.built_in for source in sources.all)


def _able_sources(query: Query, sources: Sequence[BaseSource]) -> Sequence[BaseSource]:
    if query.category:
        sources = [source for source in sources if "category" in source.profile.filters]
        if not sources:
            raise InvalidInputError("Categories are arXiv's, so that source must be searched.")
    if query.since:
        # A catalogue's entry of this year may have been a preprint for years.
        dated = [source for source in sources if source.profile.role != "catalogue"]
        if not dated:
            raise InvalidInputError(
                f"{sources[0].label} knows only years. Give a year in place of a first day."
            )
        return dated
    return sources


def _left_out(query: Query, sources: Sequence[BaseSource]) -> list[str]:
    if not query.since or query.category:
        return []
    return [
        f"{source.label} knows only years, so papers that it alone has are left out. "
        "To see them, give a year in place of a first day."
        for source in sources
        if source.profile.role == "catalogue"
    ]


async def _search_by_id(resolver: Resolver, ref: Ref, query: Query, offset: int) -> SearchResult:
    from ..matching.filters import is_new

    try:
        paper = await resolver.resolve(ref, thorough=bool(query.since))  # its preprint has its date
    except NotFoundError as absence:
        return SearchResult([], 0, truncated=False, warnings=[absence.message])
    if not is_new(paper, query):
        return SearchResult([], 0, truncated=False, warnings=[f"{paper.id} may be older than {query.since}."])
    return _only(paper, offset)


def _only(paper: Paper, offset: int) -> SearchResult:
    return SearchResult([paper][offset:], 1, truncated=False, offset=offset, warnings=list(paper.warnings))
