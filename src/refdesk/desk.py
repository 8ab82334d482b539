"""The library's face. It wires the parts together and holds no policy of its own."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Hashable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from .cache import Cache
from .errors import InvalidInputError, RefdeskError
from .formats.citation import Citation, Wishes, cite, with_unique_keys
from .lookup.batch import Batch
from .lookup.jobs import Runner, time_left
from .lookup.resolver import Resolver
from .net.client import Client
from .papers.paper import Paper
from .papers.query import make_query
from .papers.refs import ArxivRef, parse_paper, parse_ref
from .settings import load_settings
from .sources.arxiv.source import Arxiv
from .sources.context import Context
from .sources.protocol import Answer, Source
from .sources.registry import Sources
from .text import shorten

if TYPE_CHECKING:
    from datetime import date

    from httpx2 import AsyncBaseTransport

    from .checking.checker import Checker
    from .checking.report import Fix, Report
    from .full_text.full_texts import FullTexts
    from .full_text.gallery import Pictures
    from .full_text.landing import LandingPage
    from .full_text.open_copies import LinkPicker
    from .full_text.paper_text import PaperText
    from .full_text.reference_list import ReferenceList
    from .full_text.saving import SavedText
    from .lookup.citations import CitingPapers
    from .lookup.search_result import SearchResult
    from .net.guard import HostResolver
    from .papers.reference import Reference
    from .workspace import Workspace

T = TypeVar("T")
StrPath = str | Path


class _HasWarnings(Protocol):
    @property
    def warnings(self) -> list[str]: ...


W = TypeVar("W", bound=_HasWarnings)


def _read_citation(text: str) -> "Reference | None":
    from .formats.printed.parser import is_citation, read_citation

    return read_citation(text) if is_citation(text) else None


def _or_the_users(workspace: "Workspace | None") -> "Workspace":
    from .workspace import Workspace

    return workspace or Workspace.of_user()


class Desk:
    """Use as `async with Desk() as desk:`. Keyword arguments are settings; see docs/settings.md.

    `transport` replaces the network, and `resolver` the look-up of host names. With `isolated`, as in a
    server, papers are converted in a subprocess that can be killed.
    """

    def __init__(
        self,
        *,
        transport: "AsyncBaseTransport | None" = None,
        resolver: "HostResolver | None" = None,
        isolated: bool = False,
        **settings: Any,
    ) -> None:
        self.settings = load_settings(settings)
        self.client = Client(self.settings, transport, resolver)
        self.cache = Cache(self.settings)
        self.context = Context(self.client, self.cache)
        self.sources = Sources(self.context)
        self._resolver = Resolver(self.sources, self.cache, _read_citation)
        self._runner = Runner()
        self._isolated = isolated

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._runner.close()
        if "_full_texts" in vars(self):
            await self._full_texts.close()
        await self.client.close()
        for source in self.sources.built_in:
            source.close()
        self.cache.close()

    def register_source(self, source: Source) -> Callable[[], None]:
        """Refuses a name that is taken. Returns a function that removes the source again."""
        return self.sources.register(source)

    async def within(
        self,
        timeout: float | None,
        work: Callable[[], Coroutine[Any, Any, T]],
        *,
        name: Hashable = None,
        version: Hashable = None,
        is_answer: Callable[[T], bool] = lambda _: True,
    ) -> T:
        """Raises `RateLimitedError` at the time-out, but lets the work go on.

        A call with the same `name` and `version` joins that work, or collects its result if that `is_answer`.
        Another `version` of the input replaces it.
        """
        outcomes = await self._runner.each(
            {version: work}, lambda work: work(), timeout=timeout, name=name, is_answer=is_answer
        )
        outcome = outcomes[version]
        if isinstance(outcome, RefdeskError):
            raise outcome
        return outcome

    def notices(self) -> list[str]:
        """What the user should hear about the set-up."""
        notices = [notice for source in self.sources.built_in for notice in source.notices()]
        return [self.cache.trouble, *notices] if self.cache.trouble else notices

    async def search(
        self,
        query: str = "",
        *,
        limit: int | None = None,
        offset: int = 0,
        author: str = "",
        venue: str = "",
        year: int | str | None = None,
        category: str = "",
        sort: str = "relevance",
        sources: Sequence[str] = (),
        since: "str | date | None" = None,
        also: str | Sequence[str] = (),
    ) -> "SearchResult":
        """One record a paper. An id, a link or a printed citation as the query gives that paper.

        `since` is a date or an age ("7d"). `also` has more phrasings, whose hits are fused into the one list.
        """
        from .lookup.search import search

        wanted = make_query(
            query, author=author, venue=venue, year=year, category=category, sort=sort, since=since, also=also
        )
        chosen = self.sources.to_search([sources] if isinstance(sources, str) else sources)
        limit = self.settings.search_max_results if limit is None else limit
        return self._noticed(await search(self._resolver, wanted, chosen, limit, offset))

    async def resolve(self, ref: str) -> Paper:
        """The paper, with its abstract if it is on arXiv, checked for a retraction."""
        paper = await self._resolver.resolve(parse_paper(ref), thorough=True)
        return await self._resolver.check_retraction(paper)

    async def resolve_many(self, refs: Sequence[str], *, timeout: float | None = None) -> Batch[Paper]:
        return self._noticed(
            await self._runner.batch(refs, self.resolve, timeout=timeout, name="resolve", field="paper")
        )

    async def bibtex(
        self,
        ref: str,
        *,
        preprint: bool = False,
        style: str | None = None,
        format: str | None = None,
        key: str | None = None,
    ) -> Citation:
        """The most authoritative entry, or with `preprint` the arXiv one."""
        Wishes(style, format, key).check()
        if preprint:
            paper = await self._resolver.resolve(parse_paper(ref), thorough=True)
        else:
            paper = await self._resolver.for_citing(parse_paper(ref))
        return cite(paper, preprint=preprint, style=style, format=format, key=key)

    async def bibtex_many(
        self,
        refs: Sequence[str],
        *,
        preprint: bool = False,
        style: str | None = None,
        format: str | None = None,
        key: str | None = None,
        add_to: StrPath | None = None,
        workspace: "Workspace | None" = None,
        timeout: float | None = None,
    ) -> Batch[Citation]:
        """The references share their requests. `add_to` appends the entries that a `.bib` file lacks.

        They look like the file's other entries, except where `style`, `format` or `key` is given.
        """
        wishes = Wishes(style, format, key)
        wishes.check(len(refs), is_for_a_file=bool(add_to))
        if add_to:
            from .checking.adding import add_to_file
            from .formats.bibtex.storage import BibStorage

            BibStorage(_or_the_users(workspace), self.settings).check_writable(add_to)
        batch = await self._runner.batch(
            refs,
            lambda r: self.bibtex(r, preprint=preprint, style=style, format=format, key=key),
            timeout=timeout,
            name=("bibtex", preprint, wishes, workspace, add_to),
        )
        batch = with_unique_keys(batch)
        if add_to:
            workspace = _or_the_users(workspace)
            batch = await asyncio.to_thread(add_to_file, batch, add_to, workspace, self.settings, wishes)
        return self._noticed(batch)

    async def arxiv_search(self, query: str, *, limit: int = 5) -> tuple[str, Answer]:
        """arXiv alone. A field query (`au:…`) is sent unchanged. Returns the query as sent, and its hits."""
        return await self.context.one(Arxiv).search_directly(query, limit)

    async def arxiv_get(self, ref: str) -> Answer:
        """arXiv alone. The first record is the version asked for."""
        from .lookup.asking import Asker

        parsed = parse_ref(ref)
        if not isinstance(parsed, ArxivRef):
            raise InvalidInputError(
                f"{shorten(ref)!r} is not an arXiv id, like 1706.03762v7 or hep-th/9901001."
            )
        asker = Asker(self.sources)
        return Answer(tuple(await asker.versions(parsed)), warnings=tuple(asker.shortfalls))

    async def fulltext(
        self,
        ref: StrPath,
        *,
        out: StrPath | None = None,
        pdf: bool = False,
        images: bool = True,
        workspace: "Workspace | None" = None,
        pick_link: "LinkPicker | None" = None,
    ) -> "SavedText":
        """Writes `paper.md` with its images and the source's text files to `<out>/<id>/`.

        `out` is `literature` by default. `pdf` adds `paper.pdf`.
        """
        return await self._full_texts.save(
            ref, out, _or_the_users(workspace), pick_link, pdf=pdf, images=images
        )

    async def fulltext_many(
        self,
        refs: Sequence[str],
        *,
        out: StrPath | None = None,
        pdf: bool = False,
        workspace: "Workspace | None" = None,
    ) -> "Batch[SavedText]":
        """Like `fulltext` for each. One that fails does not stop the others."""
        save = partial(self.fulltext, out=out, pdf=pdf, workspace=workspace)
        return self._noticed(await self._runner.batch(refs, save, timeout=None))

    async def read(
        self, ref: StrPath, *, workspace: "Workspace | None" = None, pick_link: "LinkPicker | None" = None
    ) -> "PaperText":
        """The text of a paper or a local file, with its outline, sections, passages and pages.

        Saves no file.
        """
        return await self._full_texts.text(ref, _or_the_users(workspace), pick_link)

    async def pictures(
        self, ref: StrPath, part: str, *, max_bytes: int | None = None, workspace: "Workspace | None" = None
    ) -> "Pictures":
        """Of a part such as "Figure 2", or of "PDF page 4", as PNG. To fit `max_bytes`, they may be JPEG."""
        return await self._full_texts.pictures(ref, part, _or_the_users(workspace), max_bytes)

    async def landing_page(self, ref: str) -> "LandingPage":
        """A publisher's page, bounded and minified."""
        return await self._full_texts.landing_page(ref)

    async def references(
        self,
        ref: StrPath,
        *,
        resolve: bool = True,
        offset: int = 0,
        limit: int | None = None,
        workspace: "Workspace | None" = None,
        timeout: float | None = None,
    ) -> "ReferenceList":
        """What a paper or a local file cites, in its order, each with the sentences that cite it.

        Only the references are sent to any service, never the paper's text; without `resolve`, nothing is.
        """
        from .full_text.reference_list import list_references, page_slice

        page, started = page_slice(offset, limit), time.monotonic()
        text = (await self._read_each([ref], _or_the_users(workspace), timeout))[ref]
        if isinstance(text, RefdeskError):
            raise text
        resolver = self._resolver if resolve else None
        found = await list_references(text, page, resolver, self._runner, time_left(timeout, started))
        return self._noticed(found)

    async def citations(
        self,
        ref: str,
        *,
        limit: int | None = None,
        offset: int = 0,
        year: int | str | None = None,
        sort: str = "cited",
    ) -> "CitingPapers":
        """The papers that cite it, the most `cited` or the `newest` first."""
        from .lookup.citations import citing_papers

        limit = self.settings.search_max_results if limit is None else limit
        found = await citing_papers(
            self._resolver, parse_paper(ref), limit=limit, offset=offset, year=year, sort=sort
        )
        return self._noticed(found)

    async def check(
        self,
        *files: StrPath,
        text: str | None = None,
        cited: StrPath | None = None,
        workspace: "Workspace | None" = None,
        timeout: float | None = None,
    ) -> "Report":
        """A verdict for every reference of the `.bib` files, papers (a file or an id) or `text`.

        Only the references are sent to any service, never a paper's text.
        """
        from .checking.inputs import load

        workspace = _or_the_users(workspace)
        read = partial(self._read_each, workspace=workspace, timeout=timeout)
        job = await load(self._checker, read, files, text, cited, workspace, self.settings)
        return self._noticed(await self._checker.check(job, timeout))

    async def fix(
        self,
        *files: StrPath,
        text: str | None = None,
        cited: StrPath | None = None,
        write: bool = False,
        only: str | Sequence[str] = (),
        skip: str | Sequence[str] = (),
        accept: str | Sequence[str] = (),
        upgrade: bool = True,
        workspace: "Workspace | None" = None,
        timeout: float | None = None,
    ) -> "Fix":
        """The edits that are certain, as a diff, and suggestions. Only `write` changes a file.

        `only` and `skip` choose entries by key, and `accept` makes those keys' suggestions too.
        """
        from .checking.fixing import Choice, fix
        from .formats.bibtex.storage import BibStorage

        workspace = _or_the_users(workspace)
        storage = BibStorage(workspace, self.settings)
        for path in files if write else ():
            storage.check_writable(path)
        job = await asyncio.to_thread(self._checker.load, files, text, cited, workspace, for_editing=True)
        choice = Choice(only, skip, accept, upgrade)
        return self._noticed(await fix(self._checker, job, choice, storage if write else None, timeout))

    async def _read_each(
        self, refs: Sequence[StrPath], workspace: "Workspace", timeout: float | None
    ) -> "dict[StrPath, PaperText | RefdeskError]":
        """What is late goes on into the cache, where a repeat finds it. A file is read as it then is."""
        read = partial(self.read, workspace=workspace)
        return await self._runner.each({ref: ref for ref in refs}, read, timeout=timeout)

    def _noticed(self, result: W) -> W:
        result.warnings.extend(self.notices())
        return result

    @cached_property
    def _full_texts(self) -> "FullTexts":
        from .full_text.full_texts import FullTexts

        return FullTexts(self.context, self._resolver, isolated=self._isolated)

    @cached_property
    def _checker(self) -> "Checker":
        from .checking.checker import Checker

        return Checker(self._resolver, self._runner, self.settings)
