"""What `Resolver` asks the sources when it does not remember the answer. A cached call skips this import."""

from ..matching.merging import at_version, merge, with_records
from ..matching.works import names, same_work
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import ArxivRef, DblpRef, DoiRef, Ref, TitleRef, UrlRef
from ..sources.registry import Sources
from .asking import Asker
from .by_id import by_arxiv_id, by_key_or_doi, from_preprint, is_final_for_hit, preprints_of, settled_locally
from .by_link import by_link
from .by_title import TitleLookup


async def look_up(sources: Sources, ref: Ref, *, thorough: bool, year: int | None) -> Paper:
    asker = Asker(sources)
    match ref:
        case ArxivRef():
            paper = await by_arxiv_id(asker, ref)
        case DblpRef() | DoiRef():
            paper = await by_key_or_doi(asker, ref, thorough=thorough)
        case TitleRef():
            paper = await TitleLookup(asker, ref, thorough=thorough, year=year).paper()
        case UrlRef():
            paper = await by_link(asker, ref, thorough=thorough)
    return paper.lacking(*asker.shortfalls)


async def look_up_locally(sources: Sources, ref: ArxivRef) -> Paper | None:
    asker = Asker(sources)
    paper = await settled_locally(asker, ref)
    return paper.lacking(*asker.shortfalls) if paper else None


async def look_up_hit(sources: Sources, preprint: Record, *, asks_publishers: bool) -> tuple[Paper, bool]:
    """Also says whether a look-up of its id would give the same."""
    asker = Asker(sources)
    paper = await from_preprint(asker, [preprint], eager=False, asks_publishers=asks_publishers)
    return paper.lacking(*asker.shortfalls), is_final_for_hit(asker, preprint, paper)


async def preprint_alone(sources: Sources, ref: ArxivRef) -> Paper:
    asker = Asker(sources)
    versions = await asker.versions(ref)
    paper = asker.merge(versions[:1], asked=False)
    return at_version(paper, ref.version, versions).lacking(*asker.shortfalls)


def version_to_read(paper: Paper, ref: Ref) -> Paper:
    """The preprint outside the archive, unless the reference names the publication."""
    preprints = [record for record in paper.records if record.is_other_preprint]
    if preprints and paper.published and not paper.arxiv_id and not names(ref, paper.best):
        return merge(preprints, asked=False).lacking(*paper.shortfalls)
    return paper


async def with_archived_copy(sources: Sources, paper: Paper) -> Paper:
    asker = Asker(sources)
    preprints = await preprints_of(asker, paper, paper.title)
    return with_records(paper, preprints[:1], sources.authority, is_pinned=True).lacking(*asker.shortfalls)


async def with_extra_records(sources: Sources, paper: Paper, *, is_pinned: bool) -> Paper:
    asker = Asker(sources)
    found = await asker.ask("extra", *paper.refs, TitleRef(paper.title, authors=paper.authors)) or ()
    versions = [record for record in found if any(same_work(record, own) for own in paper.records)]
    return with_records(paper, versions, sources.authority, is_pinned=is_pinned).lacking(*asker.shortfalls)
