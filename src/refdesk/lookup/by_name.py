"""A nickname, or authors and a year, is no reference. A search can still offer the paper that is meant."""

from ..errors import AmbiguousError, NotFoundError, RefdeskError, ServiceError
from ..matching.nicknames import Claim, claim_to
from ..matching.ranking import Ranker
from ..matching.titles import is_name_in
from ..matching.works import names
from ..papers.intent import intent_of
from ..papers.query import make_query
from ..papers.refs import Ref, TitleRef
from ..papers.words import words
from ..text import shorten
from .resolver import Resolver
from .search import search_words

MOST_OFFERED = 3
_ADVICE = "The likeliest paper is listed first, which is a guess. Ask again with the id of the one you mean."
_WAY_OUT = "Search for its words, or give its DOI or a whole citation with its authors."


async def with_named_papers(resolver: Resolver, ref: Ref, problem: RefdeskError) -> RefdeskError:
    """The error of a look-up that found nothing, with a search's best hits first among its candidates."""
    if not isinstance(ref, TitleRef) or not words(ref.text):
        return problem
    if any(names(ref, record) for paper in problem.candidates for record in paper.records):
        return problem  # it is the title of several works
    query = make_query(ref.text)
    intent = intent_of(query)
    if not (intent.nickname or intent.is_mention):
        is_dead_end = isinstance(problem, NotFoundError) and not problem.candidates and type(ref) is TitleRef
        return problem.reworded(f"{problem.text} {_WAY_OUT}") if is_dead_end else problem
    try:
        found = await search_words(resolver, query, resolver.sources.to_search(()), MOST_OFFERED, 0)
    except ServiceError as outage:
        return problem.reworded(f"{problem.text} A search for it failed. {outage.text}", problem.candidates)
    ranker = Ranker(query)
    named = [paper for paper in found.papers if not ranker.is_partial(paper)]
    if not named:
        return problem
    if intent.nickname:
        # What outranks the papers that use a name is its origin, which need not use it itself.
        named = list(dict.fromkeys([*found.papers[: found.papers.index(named[0])], *named]))
    refs = {own for paper in named for own in paper.refs}
    others = [paper for paper in problem.candidates if refs.isdisjoint(paper.refs)]
    candidates = [*named, *others]
    if (
        intent.nickname
        and max(claim_to(intent.nickname, record) for record in named[0].records) < Claim.COINED
    ):
        # A catalogue's search gives its shortest titles, but the look-up has those that start with the name.
        titled = [paper for paper in others if is_name_in(intent.nickname, paper.title)]
        candidates = list(dict.fromkeys([*titled, *candidates]))
    advice = " ".join([_ADVICE, *found.warnings])
    if isinstance(problem, NotFoundError):
        return problem.reworded(f"{problem.text} {advice}", candidates)
    return AmbiguousError(f"{shorten(ref.text)!r} is no exact reference. {advice}", candidates=candidates)
