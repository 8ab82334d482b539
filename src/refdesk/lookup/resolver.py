"""From a reference to one paper: what is remembered, or else what the sources say."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from msgspec.structs import replace

from ..cache import DAY, MONTH, Cache
from ..errors import AmbiguousError, InvalidInputError, NotFoundError
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.reference import Reference
from ..papers.refs import ArxivRef, CitationRef, DoiRef, Ref, TitleRef
from ..sources.registry import Sources

T = TypeVar("T")


class Resolver:
    def __init__(
        self, sources: Sources, cache: Cache, read_citation: Callable[[str], Reference | None]
    ) -> None:
        """`read_citation` takes a printed citation apart, and gives None for a mere title."""
        self._read_citation = read_citation
        self.sources = sources
        self._cache = cache

    async def resolve(self, ref: Ref, *, thorough: bool = False) -> Paper:
        """`thorough` also looks for a publication's preprint, which can cost a request more."""
        try:
            return await self.resolve_as_typed(ref, thorough=thorough)
        except (NotFoundError, InvalidInputError, AmbiguousError) as problem:
            from .by_name import with_named_papers

            raise await with_named_papers(self, ref, problem) from None

    async def resolve_as_typed(self, ref: Ref, *, thorough: bool = False) -> Paper:
        """Like `resolve`, but a failure starts no search for candidates."""
        reference = self.citation_in(ref)
        if not reference:
            return await self.by_ref(ref, thorough=thorough)
        paper = await self.identify(reference)
        if thorough and not _has_archives_record(paper):
            from .routes import with_archived_copy

            return await with_archived_copy(self.sources, paper)
        return paper

    def citation_in(self, ref: Ref) -> Reference | None:
        return self._read_citation(ref.text) if isinstance(ref, CitationRef) else None

    async def identify(self, reference: Reference) -> Paper:
        """The paper that a whole citation means."""
        from .by_reference import ReferenceLookup
        from .identifying import paper_meant

        lookup = ReferenceLookup(self, reference)
        await lookup.run()
        paper = paper_meant(lookup)
        if not paper.notes:
            self.remember_shown(paper)
        return paper

    async def by_ref(self, ref: Ref, *, thorough: bool = False, year: int | None = None) -> Paper:
        """Like `resolve`, but a title is only ever a title. `year` is the one that a citation gives."""
        paper = self._remembered(ref)
        if not paper or (thorough and not _has_archives_record(paper)):
            from .routes import look_up

            paper = await look_up(self.sources, ref, thorough=thorough, year=year)
            if not (isinstance(ref, TitleRef) and ref.authors):
                self._remember(str(ref), paper)
                # A note may be about how it was typed, and only the archive's record says where its id leads.
                if not paper.notes and (not paper.arxiv_id or _has_archives_record(paper)):
                    self._remember_by_id(paper)
        return await self._finished(paper, is_pinned=not isinstance(ref, ArxivRef | TitleRef))

    async def for_citing(self, ref: Ref) -> Paper:
        """Like `resolve`, but an arXiv id whose publication a local catalogue settles costs no request.

        Such an answer may lack the archive's record, so it is not remembered for the other verbs.
        """
        if isinstance(ref, ArxivRef) and not ref.version and not self._remembered(ref):
            from .routes import look_up_locally

            paper = await look_up_locally(self.sources, ref)
            if paper:
                return await self._finished(paper, is_pinned=False)
        return await self.resolve(ref)

    async def for_reading(self, ref: Ref) -> Paper:
        """Like a thorough `resolve`, but a preprint's id is not followed to its publication."""
        is_versioned = isinstance(ref, ArxivRef) and ref.version
        paper = None if is_versioned else self._remembered(ref)
        if paper and paper.arxiv_id:
            return paper
        from .routes import preprint_alone, version_to_read

        if isinstance(ref, ArxivRef):
            return await preprint_alone(self.sources, ref)
        return version_to_read(await self.resolve(ref, thorough=True), ref)

    async def for_hit(self, preprint: Record, *, asks_publishers: bool) -> Paper:
        """For a preprint that a search has found. What is left unknown is not remembered."""
        ref = ArxivRef(preprint.arxiv_id)
        paper = self._remembered(ref)
        if not paper or preprint not in paper.records:
            from .routes import look_up_hit

            paper, is_final = await look_up_hit(self.sources, preprint, asks_publishers=asks_publishers)
            if is_final:
                self._remember(str(ref), paper)
        return paper

    async def check_retraction(self, paper: Paper) -> Paper:
        """If the publisher's record cannot be had, the paper has a warning and `retraction_unchecked`."""
        if not paper.doi:
            return paper
        from .asking import Asker

        asker = Asker(self.sources)
        registered = await asker.ask("publisher", DoiRef(paper.doi.lower()))
        if registered is None:
            notes = (replace(n, text=f"Retractions could not be checked. {n.text}") for n in asker.shortfalls)
            return replace(paper.lacking(*notes), retraction_unchecked=True)
        return _with_retraction(paper, registered).lacking(*asker.shortfalls)

    def publishers_records(self, paper: Paper) -> tuple[Record, ...]:
        """Those in the cache. Nobody is asked."""
        publishers = self.sources.of_role("publisher") if paper.doi else []
        return tuple(r for source in publishers for r in source.known(DoiRef(paper.doi.lower())).records)

    async def _finished(self, paper: Paper, *, is_pinned: bool) -> Paper:
        """With what is not remembered: the records of extra sources, and a retraction heard of since."""
        if self.sources.of_role("extra"):
            from .routes import with_extra_records

            paper = await with_extra_records(self.sources, paper, is_pinned=is_pinned)
        return _with_retraction(paper, self.publishers_records(paper))

    def is_remembered(self, ref: Ref) -> bool:
        return self._remembered(ref) is not None

    def remember_shown(self, paper: Paper) -> None:
        """So that citing a search's hit costs no request. Only a catalogue's key is sure to give the same."""
        if paper.best.is_catalogued and paper.id == paper.best.id:
            self._remember_by_id(paper)

    def keep_page(self, name: str, page: object, lifetime: float) -> None:
        self._cache.put(self._prefix() + name, page, lifetime)

    def kept_page(self, name: str, kind: type[T]) -> T | None:
        cached = self._cache.get(self._prefix() + name, kind)
        return cached.value if cached and cached.fresh else None

    def has_settled(self, hits: Iterable[Paper]) -> bool:
        """Whether a look-up has since come to another status for one of these."""
        prefix = self._prefix()
        for hit in hits:
            if hit.arxiv_id and not hit.published:
                known = self._cache.get(prefix + str(ArxivRef(hit.arxiv_id)), Paper)
                if known and known.fresh and known.value.status != hit.status:
                    return True
        return False

    def _remember_by_id(self, paper: Paper) -> None:
        """A mirror lacks what the archive knows."""
        if not paper.best.is_mirror and not self._remembered(paper.id):
            self._remember(paper.id, paper)

    def _remember(self, name: str, paper: Paper) -> None:
        """Not an answer that lacks a source's word, nor one from a source that may be removed."""
        is_ours = set(paper.sources) <= {source.name for source in self.sources.built_in}
        if is_ours and not paper.shortfalls and paper.status != "unknown":
            self._cache.put(self._prefix() + name, paper, MONTH if paper.published else DAY)

    def _remembered(self, ref: Ref | str) -> Paper | None:
        if isinstance(ref, TitleRef) and ref.authors:
            return None
        cached = self._cache.get(self._prefix() + str(ref), Paper)
        return cached.value if cached and cached.fresh else None

    def _prefix(self) -> str:
        """A conclusion holds for one choice of sources and endpoints, and one state of their local copies."""
        sources, in_use = self.sources, self.sources.all
        snapshots = ",".join(str(day) for day in (source.snapshot() for source in in_use) if day)
        guests = [s.name for s in in_use if s not in sources.built_in and s.profile.role != "extra"]
        mark = sources.settings.endpoint_mark()
        return f"paper{mark} {snapshots or 'live'} {','.join([*sources.settings.sources, *guests])} "


def _has_archives_record(paper: Paper) -> bool:
    return any(record.is_preprint for record in paper.records)


def _with_retraction(paper: Paper, registered: Iterable[Record]) -> Paper:
    retracted = tuple(record for record in registered if record.retraction and record not in paper.records)
    return replace(paper, records=(*paper.records, *retracted)) if retracted else paper
