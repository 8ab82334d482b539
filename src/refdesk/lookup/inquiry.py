"""Pursues one reference through the sources, keeping track of who could not be asked."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NoReturn

from ..errors import AmbiguousError, InvalidInputError, NotFoundError, ServiceError, UnavailableError
from ..papers.linking import is_settled, link
from ..papers.matching import distinct, group_works, names, same_work
from ..papers.merging import later_withdrawal, merge
from ..papers.names import shared_authors
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import (
    FORMS,
    ArxivRef,
    DblpRef,
    DoiRef,
    PreprintTitleRef,
    Ref,
    TitleRef,
    UrlRef,
    doi_in_link,
)
from ..papers.titles import content_words, is_typo_of, nearest_titles, similarity
from ..sources.protocol import Source
from ..text import shorten
from .registry import Sources

MOST_CANDIDATES = 8
DAYS_TO_MIRROR = 90
SHORT_TITLE_WORDS = 3
"""So short a title may also be that of an arXiv paper outside computer science, which dblp does not
mirror."""


class Inquiry:
    def __init__(self, sources: Sources, dblp: Source, *, thorough: bool = False) -> None:
        """A thorough inquiry also spends requests on finding a publication's arXiv copy."""
        self._sources = sources
        self._dblp = dblp
        self._thorough = thorough
        self._failures: list[ServiceError] = []
        self._warnings: list[str] = []

    async def pursue(self, ref: Ref | Record) -> Paper:
        """A record is a search's hit on arXiv, for which dblp is asked once only."""
        match ref:
            case Record():
                paper = await self._from_preprint([ref], may_ask_again=False)
            case ArxivRef():
                paper = await self._by_arxiv_id(ref)
            case DblpRef() | DoiRef():
                paper = await self._by_key_or_doi(ref)
            case TitleRef():
                paper = await self._by_title(ref)
            case UrlRef() if doi := doi_in_link(ref.url):
                paper = await self._by_key_or_doi(doi)
            case _:
                raise InvalidInputError(
                    f"{shorten(str(ref))} is not a link to arXiv, dblp or doi.org. {FORMS}"
                )
        return paper.warning(*self._shortfalls)

    async def settle(self, ref: ArxivRef) -> Paper | None:
        """The published paper without a request to arXiv, if its record could not change what is cited."""
        pool = await self._ask(self._dblp, ref) or []
        listed = [record for record in pool if names(ref, record)]
        if not listed:
            return None
        pool += await self._ask(self._dblp, _plain(TitleRef(listed[0].title))) or ()
        if not is_settled(listed, distinct(pool)):
            return None
        cached = self._sources.arxiv_api.known(ref).records
        return await self.pursue((*cached, *listed)[0])

    @property
    def _shortfalls(self) -> list[str]:
        return [*map(str, self._failures), *self._warnings]

    async def _from_preprint(
        self, versions: Sequence[Record], version: int | None = None, *, may_ask_again: bool = True
    ) -> Paper:
        """`versions` is one arXiv paper's records: the one to show first, and the latest last."""
        shown, latest = versions[0], versions[-1]
        dois = [DoiRef(doi) for doi in latest.claimed_dois]
        titles = [PreprintTitleRef(record.title, is_mirrored=_is_mirrored(latest)) for record in versions]
        pool = await self._ask(self._dblp, ArxivRef(latest.arxiv_id), *titles, *dois)
        asked, pool = pool is not None, pool or []
        mirrors = [record for record in pool if record.is_mirror and record.arxiv_id == latest.arxiv_id]
        preprint = list(dict.fromkeys((latest, *versions, *mirrors)))
        found = link(preprint, pool)
        if not found.publications and (unknown := [d for d in dois if not any(names(d, r) for r in pool)]):
            registered = await self._ask(self._sources.crossref, *unknown)
            asked = asked and registered is not None
            pool += registered or ()
            found = link(preprint, pool)
        if asked and not found.publications and not mirrors and may_ask_again and _borders_on_dblp(latest):
            # No CoRR record leads to its authors' other papers, so similar titles have to.
            near = await self._ask(self._dblp, PreprintTitleRef(latest.title, loose=True))
            found = link(preprint, distinct([*pool, *(near or ())]))
        records = [*found.publications, shown, *mirrors]
        paper = merge(records, asked=asked, version=version, candidates=found.candidates)
        return paper.noting(*later_withdrawal(versions))

    async def _ask(self, source: Source, *refs: Ref) -> list[Record] | None:
        """None if the source could not be asked."""
        try:
            self._require(source)
            answers = await source.lookup(list(dict.fromkeys(refs)))
        except ServiceError as problem:
            self._failures.append(problem)
            return None
        self._warnings += [warning for answer in answers for warning in answer.warnings]
        return distinct(record for answer in answers for record in answer.records)

    def _require(self, source: Source) -> None:
        if not self._sources.is_on(source.name):
            raise UnavailableError(f"{source.name} was not asked, because the setting sources leaves it out.")

    async def _ask_others(self, ref: Ref) -> list[Record]:
        found = [record for source in self._sources.others for record in await self._ask(source, ref) or ()]
        return [record for record in found if names(ref, record)]

    def _give_up(self, message: str, near: Iterable[Record] = ()) -> NoReturn:
        """Absence is only claimed when everyone has answered, and not from an old or second-hand copy."""
        candidates = [merge(group, asked=False) for group in group_works(near)[:MOST_CANDIDATES]]
        if self._shortfalls:
            error = type(self._failures[0]) if self._failures else UnavailableError
            caveat = [] if self._failures else ["Nothing was found, but not every source had its say."]
            raise error(" ".join(dict.fromkeys([*caveat, *self._shortfalls])), candidates=candidates)
        raise NotFoundError(message, candidates=candidates)

    async def _by_arxiv_id(self, ref: ArxivRef) -> Paper:
        absence = ""
        try:
            self._require(self._sources.arxiv)
            answer = await self._sources.arxiv.get(ref)
            self._warnings += answer.warnings
            return await self._from_preprint(answer.records, ref.version)
        except (NotFoundError, ServiceError) as problem:
            if ref.version:  # dblp knows nothing of versions
                raise
            if isinstance(problem, ServiceError):
                self._failures.append(problem)
            else:
                absence = str(problem)
        pool = await self._ask(self._dblp, ref) or []
        named = [record for record in pool if names(ref, record)] or await self._ask_others(ref)
        if not named:
            self._give_up(absence)
        if named[0].formal:
            return merge([record for record in pool if same_work(named[0], record)] or named)
        # Without arXiv's record there may be a journal DOI that we have not seen, unless it is the offline
        # index's word.
        paper = await self._from_preprint(named[:1])
        is_certain = paper.published or absence or (self._sources.settings.offline and not paper.candidates)
        return paper if is_certain else paper.unconfirmed()

    async def _by_key_or_doi(self, ref: DblpRef | DoiRef) -> Paper:
        pool = await self._ask(self._dblp, ref) or []
        named = [record for record in pool if names(ref, record)]
        for source in (self._sources.crossref, self._sources.datacite) if isinstance(ref, DoiRef) else ():
            named = named or await self._ask(source, ref) or []
        named = named or await self._ask_others(ref)
        if not named:
            self._give_up(
                f"{ref} is not in {'dblp, Crossref or DataCite' if isinstance(ref, DoiRef) else 'dblp'}."
            )
        works = group_works(named)
        if len(works) > 1:
            raise _ambiguity(f"dblp gives the DOI {ref}", [merge(work) for work in works])
        record = works[0][0]
        if record.is_mirror:
            return await self._by_arxiv_id(ArxivRef(record.arxiv_id))
        work = next(work for work in group_works([record, *pool]) if record in work)
        return await self._completed(work, pool, pinned=record if record.formal else None)

    async def _completed(self, work: list[Record], pool: list[Record], pinned: Record | None = None) -> Paper:
        """A work that dblp or Crossref gave, with its arXiv record where that could change the answer."""
        paper = merge(work, pinned=pinned)
        if paper.arxiv_id and not pinned and (not paper.published or paper.other_versions):
            return await self._by_arxiv_id(ArxivRef(paper.arxiv_id))
        if not self._thorough:
            return paper
        ask = ArxivRef(paper.arxiv_id) if paper.arxiv_id else TitleRef(paper.title)
        copies = [
            r for r in await self._ask(self._sources.arxiv, ask) or () if any(same_work(r, w) for w in work)
        ]
        if not copies and not paper.arxiv_id:
            copies = await self._retitled_copy(paper.best, pool)
        return merge([*work, *copies[:2]], pinned=pinned)

    async def _retitled_copy(self, publication: Record, pool: list[Record]) -> list[Record]:
        """Only the preprint's side has the evidence, so the likeliest preprint is resolved to see
        where it leads."""
        mirrors = [
            record
            for record in pool
            if record.is_mirror and similarity(record.title, publication.title) > 0.5
        ]
        if not mirrors:
            return []
        likeliest = max(mirrors, key=lambda record: similarity(record.title, publication.title))
        paper = await self._by_arxiv_id(ArxivRef(likeliest.arxiv_id))
        leads_here = any(record.id == publication.id for record in paper.records)
        return [record for record in paper.records if leads_here and not record.formal]

    async def _by_title(self, ref: TitleRef) -> Paper:
        seen: list[Record] = []
        papers = await self._exactly_titled(ref, seen)
        if not _fitting(ref, papers):
            papers = _fitting(ref, corrected := await self._nearly_titled(ref, seen)) or papers or corrected
        if ref.authors and not _fitting(ref, papers):
            # Crossref's title search is only safe with authors to check its hits against.
            seen += await self._ask(self._sources.crossref, ref) or ()
            registered = [
                merge(work) for work in group_works(r for r in seen if names(ref, r) and not r.dblp_key)
            ]
            papers = _fitting(ref, registered) or papers
        papers = (
            _fitting(ref, papers)
            or papers
            or [merge(work) for work in group_works(await self._ask_others(ref))]
        )
        if len(papers) > 1:
            raise _ambiguity(f"The title {shorten(ref.text)!r} belongs", papers)
        if not papers:
            places = "dblp, on arXiv or at Crossref" if ref.authors else "dblp or on arXiv"
            self._give_up(
                f"No paper titled {shorten(ref.text)!r} is in {places}.", nearest_titles(ref.text, seen)
            )
        if any(names(ref, record) for record in papers[0].records):
            return papers[0]
        return papers[0].noting(
            f'No paper has exactly the title typed, which was read as "{papers[0].title}".'
        )

    async def _exactly_titled(self, ref: TitleRef, seen: list[Record]) -> list[Paper]:
        """Live, arXiv goes first, so that one request to dblp can ask about the title and about
        arXiv's hits."""
        plain = _plain(ref)
        is_distinctive = ref.authors or len(content_words(ref.text)) >= SHORT_TITLE_WORDS
        if ref.authors or self._dblp is self._sources.index:
            seen += await self._ask(self._dblp, plain) or ()
            works = group_works(record for record in seen if names(ref, record))
            if is_distinctive and _fitting(ref, [merge(work) for work in works]):
                return await self._papers_of(ref, works, seen)
        preprints = await self._ask(self._sources.arxiv, plain) or []
        exact = [record for record in preprints if names(ref, record)][:MOST_CANDIDATES]
        listed, linked = await asyncio.gather(
            self._ask(self._dblp, plain), asyncio.gather(*(self._from_preprint([record]) for record in exact))
        )
        seen += [*preprints, *(listed or ())]
        if listed is None and not is_distinctive and self._sources.is_on("dblp"):
            self._give_up("", exact)  # dblp may well hold other works of that title
        covered = {record.dblp_key for paper in linked for record in paper.records}
        works = group_works(
            record for record in listed or () if names(ref, record) and record.dblp_key not in covered
        )
        if not linked:
            return await self._papers_of(ref, works, seen)
        # A paper that was posted twice is still one work.
        papers = list({paper.best.id: paper for paper in reversed(linked)}.values())[::-1]
        return papers + [merge(work, asked=False) for work in works]

    async def _nearly_titled(self, ref: TitleRef, seen: list[Record]) -> list[Paper]:
        """Other punctuation, or one typo."""
        loose = TitleRef(ref.text, loose=True)
        for source in (self._dblp, self._sources.arxiv):
            found = await self._ask(source, loose)
            seen += found or ()
            hits = [record for record in seen if names(ref, record)]
            if found is None and source is self._dblp:
                break  # it may hold the title exactly as typed
            if hits := hits or [record for record in seen if is_typo_of(ref.text, record.title)]:
                return await self._papers_of(ref, group_works(hits), seen)
        return []

    async def _papers_of(self, ref: TitleRef, works: list[list[Record]], pool: list[Record]) -> list[Paper]:
        """Requests are spent only on a work that will be the answer."""
        papers = [merge(work, asked=False) for work in works]
        chosen = _fitting(ref, papers) or papers
        return [await self._completed(list(chosen[0].records), pool)] if len(chosen) == 1 else chosen


def _is_mirrored(preprint: Record) -> bool:
    """dblp lists arXiv's papers in computer science, though it can take some weeks to."""
    is_new = preprint.submitted > str(date.today() - timedelta(days=DAYS_TO_MIRROR))
    return preprint.is_mirror or (not is_new and any(c.startswith("cs.") for c in preprint.categories))


def _borders_on_dblp(preprint: Record) -> bool:
    return any(category.startswith(("stat.", "eess.", "math.OC")) for category in preprint.categories)


def _plain(ref: TitleRef) -> TitleRef:
    """One spelling, so that arXiv's and the user's make one question and one cache entry."""
    return TitleRef((ref.text if "\\" in ref.text else ref.text.lower()).rstrip(". "))


def _fitting(ref: TitleRef, papers: list[Paper]) -> list[Paper]:
    """With authors given, the works that share the most of them. "++" is no mere punctuation here."""
    papers = [paper for paper in papers if ("++" in paper.title) == ("++" in ref.text)] or papers
    if not ref.authors:
        return papers
    counts = [
        max(
            shared_authors(ref.authors, record.authors or record.editors, lenient=True)
            for record in paper.records
        )
        for paper in papers
    ]
    return [paper for paper, count in zip(papers, counts, strict=True) if count and count == max(counts)]


def _ambiguity(subject: str, papers: list[Paper]) -> AmbiguousError:
    shown = f" The first {MOST_CANDIDATES * 3} are listed." if len(papers) > MOST_CANDIDATES * 3 else ""
    message = f"{subject} to {len(papers)} different works. Ask again with the id of the one you mean.{shown}"
    return AmbiguousError(message, candidates=papers[: MOST_CANDIDATES * 3])
