"""From an arXiv id, a DOI or a dblp key to the paper, with its other versions."""

from collections.abc import Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from ..errors import NotFoundError, ServiceError
from ..matching.linking import Link, is_settled, link
from ..matching.merging import at_version
from ..matching.titles import similarity
from ..matching.works import distinct, group_works, names, same_work
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import ArxivRef, DblpRef, DoiRef, PreprintTitleRef, Ref, TitleRef, UrlRef
from .asking import Asker, ambiguity

DAYS_TO_MIRROR = 90
"""A catalogue can take some weeks to list a new preprint."""
LIKENESS_OF_RETITLED = 0.5
"""A team's preprint and publication whose titles are less alike are taken for two works."""
_BORDERS_ON_COMPUTER_SCIENCE = ("stat.", "eess.", "math.OC")


async def by_arxiv_id(asker: Asker, ref: ArxivRef) -> Paper:
    absence = ""
    try:
        return await from_preprint(asker, await asker.versions(ref), ref.version)
    except (NotFoundError, ServiceError) as problem:
        if ref.version:  # only the archive knows of versions
            raise
        if isinstance(problem, ServiceError):
            asker.failures.append(problem)
        else:
            absence = problem.text
    pool = await asker.ask("catalogue", ref) or []
    if not any(names(ref, record) for record in pool):
        pool = await asker.newer([ref], []) or []
    named = [record for record in pool if names(ref, record)] or await asker.ask_in_turn(ref, "extra")
    if not named:
        asker.give_up(absence)
    if named[0].formal:
        return asker.merge([record for record in pool if same_work(named[0], record)] or named)
    # The archive's record may have a journal DOI that we have not seen. Offline, the index decides.
    paper = await from_preprint(asker, named[:1])
    is_certain = paper.published or absence or (asker.sources.settings.offline and not paper.candidates)
    return paper if is_certain else paper.unconfirmed()


async def settled_locally(asker: Asker, ref: ArxivRef) -> Paper | None:
    """The published paper from a local catalogue alone, if the archive could not change what is cited."""
    if not asker.is_free("catalogue"):
        return None
    pool = await asker.ask("catalogue", ref) or []
    listed = [record for record in pool if names(ref, record)]
    if not listed:
        return None
    pool += await asker.ask("catalogue", TitleRef(listed[0].title)) or ()
    if not is_settled(listed, distinct(pool)):
        return None
    cached = [record for source in asker.sources.of_role("archive") for record in source.known(ref).records]
    return await from_preprint(asker, [*cached, *listed][:1], eager=False)


async def from_preprint(
    asker: Asker,
    versions: Sequence[Record],
    version: int | None = None,
    *,
    eager: bool = True,
    asks_publishers: bool = True,
) -> Paper:
    """`versions` is one preprint's records: the one to show first, and the latest last.

    For a search's hit, `eager` is false, and the catalogue is asked once only. Without `asks_publishers`,
    a DOI that no catalogue has leaves the status unknown.
    """
    shown, latest = versions[0], versions[-1]
    titles = [PreprintTitleRef(record.title, is_mirrored=_is_mirrored(latest)) for record in versions]
    refs: list[Ref] = [ArxivRef(latest.arxiv_id), *titles, *map(DoiRef, latest.claimed_dois)]
    pool = await _first_pool(asker, versions, refs, asks_publishers=asks_publishers)
    if (
        eager
        and _is_near_computer_science(latest)
        and pool.is_whole
        and not (pool.link.publications or pool.mirrors)
    ):
        # No mirror leads to its authors' other papers, so similar titles have to.
        refs.append(PreprintTitleRef(latest.title, loose=True))
        pool.add(await asker.ask("catalogue", refs[-1]) or [])
    pool.add(await asker.newer(refs, [*pool.link.publications, shown, *pool.mirrors], eager=eager))
    paper = asker.merge([*pool.link.publications, shown, *pool.mirrors], asked=pool.is_whole)
    return at_version(replace(paper, candidates=pool.link.candidates), version, versions)


def is_final_for_hit(asker: Asker, preprint: Record, paper: Paper) -> bool:
    """Whether an eager look-up of the preprint's id would ask no more than a search has, to find `paper`."""
    if preprint.source not in (source.name for source in asker.sources.of_role("archive")):
        return False
    may_be_newer = asker.is_free("catalogue") and preprint.is_computer_science
    is_listed = any(record.is_catalogued for record in paper.records)
    return is_listed or not (may_be_newer or _is_near_computer_science(preprint))


def _is_near_computer_science(preprint: Record) -> bool:
    return any(category.startswith(_BORDERS_ON_COMPUTER_SCIENCE) for category in preprint.categories)


async def _first_pool(
    asker: Asker, versions: Sequence[Record], refs: Sequence[Ref], *, asks_publishers: bool = True
) -> "_Pool":
    """The catalogues' answers, and failing those the publishers' records of the DOIs among `refs`."""
    pool = _Pool(versions, await asker.ask("catalogue", *refs))
    if not pool.link.publications:
        dois = (ref for ref in refs if isinstance(ref, DoiRef))
        unlisted = [doi for doi in dois if not any(names(doi, record) for record in pool.records)]
        if unlisted:
            pool.add(await asker.ask("publisher", *unlisted) if asks_publishers else None)
    return pool


async def _from_other_preprint(asker: Asker, preprint: Record, *, thorough: bool) -> Paper:
    """A preprint outside the archive. Its record may name the publication, or a catalogue have its title."""
    refs: list[Ref] = [PreprintTitleRef(preprint.title), *map(DoiRef, preprint.claimed_dois)]
    pool = await _first_pool(asker, [preprint], refs)
    pool.add(await asker.newer(refs, [*pool.link.publications, preprint]))
    work = [*pool.link.publications, preprint]
    pinned = asker.merge(work).best if pool.link.publications else None
    paper = await with_preprint(asker, work, [], pinned, thorough=thorough)
    paper = replace(paper, candidates=pool.link.candidates)
    return paper if pool.is_whole else paper.unconfirmed()


class _Pool:
    """The records that may be a preprint's other versions, and which of them are."""

    def __init__(self, versions: Sequence[Record], records: list[Record] | None) -> None:
        self._versions = versions
        self.records: list[Record] = []
        self.mirrors: list[Record] = []
        self.link = Link()
        self.is_whole = True
        """Everyone who was asked has answered."""
        self.add(records)

    def add(self, records: list[Record] | None) -> None:
        self.is_whole &= records is not None
        if records:
            latest = self._versions[-1]
            self.records = distinct([*self.records, *records])
            self.mirrors = [r for r in self.records if r.is_mirror and r.arxiv_id == latest.arxiv_id]
            self.link = link(list(dict.fromkeys((latest, *self._versions, *self.mirrors))), self.records)


def _is_mirrored(preprint: Record) -> bool:
    is_new = preprint.submitted > str(date.today() - timedelta(days=DAYS_TO_MIRROR))
    return preprint.is_mirror or (preprint.is_computer_science and not is_new)


async def by_key_or_doi(asker: Asker, ref: DblpRef | DoiRef | UrlRef, *, thorough: bool) -> Paper:
    """A link is one under which a catalogue may list the paper."""
    if isinstance(ref, DoiRef) and ref.is_short:
        full = await asker.in_full(ref)
        if isinstance(full, ArxivRef):
            return await by_arxiv_id(asker, full)
        ref = full
    pool = await asker.ask("catalogue", ref) or []
    named = [record for record in pool if names(ref, record)]
    if not named:
        named = await asker.ask_in_turn(ref, "publisher", "registry", "extra")
    if not any(record.is_mirror for record in named):
        pool = await asker.newer([ref], named) or pool
        named = [record for record in pool if names(ref, record)] or named
    if not named:
        asker.give_up(
            f"{ref} is not in {asker.labels('catalogue', 'publisher', 'registry', 'extra', of=ref)}."
        )
    works = group_works(named)
    if len(works) > 1:
        raise ambiguity(f"{named[0].source} gives {ref}", [asker.merge(work) for work in works])
    record = works[0][0]
    if record.is_mirror:
        return await by_arxiv_id(asker, ArxivRef(record.arxiv_id))
    work = next(work for work in group_works([record, *pool]) if record in work)
    if record.is_other_preprint and not any(version.formal for version in work):
        return await _from_other_preprint(asker, record, thorough=thorough)
    return await with_preprint(asker, work, pool, record if record.formal else None, thorough=thorough)


async def with_preprint(
    asker: Asker, work: list[Record], pool: list[Record], pinned: Record | None, *, thorough: bool
) -> Paper:
    """A work from a catalogue or a publisher, with the archive's record where that could change the answer.

    If `thorough`, requests are spent on finding that record in any case.
    """
    paper = asker.merge(work, pinned=pinned)
    if paper.arxiv_id and not pinned and (not paper.published or paper.other_versions):
        return await by_arxiv_id(asker, ArxivRef(paper.arxiv_id))
    if not thorough:
        return paper
    copies = await preprints_of(asker, paper, paper.title)
    if not copies and not paper.arxiv_id:
        copies = await _retitled_copy(asker, paper.best, pool)
    return asker.merge([*work, *copies[:2]], pinned=pinned)


async def preprints_of(asker: Asker, paper: Paper, title: str) -> list[Record]:
    found = await asker.ask("archive", ArxivRef(paper.arxiv_id) if paper.arxiv_id else TitleRef(title))
    return [record for record in found or () if any(same_work(record, own) for own in paper.records)]


async def _retitled_copy(asker: Asker, publication: Record, pool: list[Record]) -> list[Record]:
    """Only the preprint's side has the evidence, so the likeliest one is resolved to see where it leads."""
    likeness = {record: similarity(record.title, publication.title) for record in pool if record.is_mirror}
    likeliest = max(likeness, key=likeness.__getitem__, default=None)
    if not likeliest or likeness[likeliest] <= LIKENESS_OF_RETITLED:
        return []
    paper = await by_arxiv_id(asker, ArxivRef(likeliest.arxiv_id))
    leads_here = any(record.id == publication.id for record in paper.records)
    return [record for record in paper.records if leads_here and not record.formal]
