"""The sources' lists as one list of papers, whose start stays the same however deep they are read.

The lists are taken in steps. Each step ranks all that has been read so far, and adds the papers that are new.
"""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..matching.filters import passing
from ..matching.fusion import FusedRanker
from ..matching.merging import merge, with_records
from ..matching.ranking import Hit
from ..matching.works import group_works, names, same_work
from ..papers.paper import Paper
from ..papers.query import Query
from ..papers.record import Record
from ..papers.refs import TitleRef
from ..sources.protocol import BaseSource

STEP = 20

_Identity = tuple[str, tuple[str, ...]]


class Listing(Struct, frozen=True):
    """The start of one source's list of hits."""

    source: BaseSource
    records: Sequence[Record]
    total: int

    @property
    def has_more(self) -> bool:
        return self.total > len(self.records)

    def first(self, papers: int) -> "Listing":
        kept = self.records[: papers * self.source.profile.records_per_paper]
        return replace(self, records=kept, total=max(self.total, len(self.records)))


def list_papers(
    query: Query, ranker: FusedRanker, listings: Sequence[Listing], linked: Mapping[str, Paper], depth: int
) -> list[Paper]:
    """`linked` has the preprints among the hits as whole papers, by arXiv id."""
    listed: list[Paper] = []
    seen: set[_Identity] = set()
    for reach in range(STEP, depth + 1, STEP):
        read = [listing.first(reach) for listing in listings]
        for paper in ranker.rank(_hits(query, read, linked)):
            identities = set(map(_identity, paper.records))
            if seen.isdisjoint(identities) and _is_due(paper, query, read):
                listed.append(paper)
                seen |= identities
        if not any(listing.has_more for listing in read):
            break
    return listed


def _is_due(paper: Paper, query: Query, read: Sequence[Listing]) -> bool:
    """In date order, a paper waits while some source has not been read as far as its year."""
    reached = (listing.records[-1].year for listing in read if listing.records and listing.has_more)
    posted = min((r.year for r in paper.records if r.is_preprint and r.year), default=None)
    year = (posted if query.sort == "oldest" else None) or paper.year or 0
    return all(query.direction * year <= query.direction * last for last in reached if last)


def _hits(query: Query, read: Sequence[Listing], linked: Mapping[str, Paper]) -> list[Hit]:
    owners = _owners(query, read, linked)
    places: dict[int, tuple[Paper, dict[str, int]]] = {}
    for listing in read:
        for place, record in enumerate(listing.records):
            paper = owners.get(_identity(record))
            if paper:
                by_source = places.setdefault(id(paper), (paper, {}))[1]
                by_source.setdefault(listing.source.name, place // listing.source.profile.records_per_paper)
    shown = ((passing(paper, query), by_source) for paper, by_source in places.values())
    return [Hit(paper, list(by_source.values())) for paper, by_source in shown if paper]


def _owners(query: Query, read: Sequence[Listing], linked: Mapping[str, Paper]) -> dict[_Identity, Paper]:
    """The one paper that stands for each record."""
    authority = {listing.source.name: listing.source.profile.authority for listing in read}
    records = [record for listing in read for record in listing.records]
    postings: dict[str, list[Paper]] = {}  # a paper can be posted twice
    for paper in (linked[record.arxiv_id] for record in records if record.is_preprint):
        postings.setdefault(paper.best.id, []).append(paper)
    # Linking has had its say on the catalogues' records, but has not seen the other sources'.
    others = (each for each in read if each.source.profile.role not in ("archive", "catalogue"))
    unseen = [record for listing in others for record in listing.records]
    owners: dict[_Identity, Paper] = {}
    for first, *later in postings.values():
        twins = [record for record in unseen if any(same_work(record, own) for own in first.records)]
        paper = with_records(first, twins, authority)
        for record in (record for each in (paper, *later) for record in each.records):
            owners[_identity(record)] = paper
    more_preprints = any(each.has_more and each.source.profile.role == "archive" for each in read)
    for work in group_works(record for record in records if _identity(record) not in owners):
        other = _paper_of(work, query, authority, more_preprints=more_preprints)
        if other:
            owners |= dict.fromkeys(map(_identity, work), other)
    return owners


def _paper_of(
    work: list[Record], query: Query, authority: Mapping[str, int], *, more_preprints: bool
) -> Paper | None:
    """A work that no archive's list has."""
    # Otherwise every record of its title is among the catalogue's hits.
    may_hide_versions = bool(query.venue or query.first_year or query.last_year or query.sort != "relevance")
    may_be_preprint = work[0].arxiv_id or work[0].is_catalogued
    paper = merge(work, authority, asked=not (may_be_preprint and may_hide_versions))
    if paper.best.is_mirror:
        # Further down its list the archive has the paper itself, with its abstract and its publication.
        return None if more_preprints and not names(TitleRef(query.text), paper.best) else paper
    # Its arXiv id may lead to another of its publications, which only the archive's record names.
    return paper.called(paper.best.id)


def _identity(record: Record) -> _Identity:
    return record.id, () if record.refs else record.authors
