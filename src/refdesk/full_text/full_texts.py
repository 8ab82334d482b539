"""Full text for the desk: from a reference or a file to a text that can be read or saved."""

import asyncio
import sys
import time
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from msgspec import Struct
from msgspec.structs import replace

from ..convert.conversion import format_of
from ..convert.converter import Converter
from ..convert.markdown import image_addresses
from ..errors import FulltextUnavailableError, RateLimitedError, RefdeskError, ServiceError
from ..lookup.resolver import Resolver
from ..matching.merging import at_version, merge
from ..notes import Note, as_notes
from ..papers.paper import Paper
from ..papers.refs import ArxivRef, DoiRef, Ref, UrlRef, identifier_in, parse_ref
from ..sources.arxiv.source import Arxiv
from ..sources.context import Context
from ..text import shorten
from ..workspace import Workspace
from ..workspace.kinds import MARKDOWN
from . import arxiv_files, web
from .arxiv_files import SourceDownload
from .copies import ARXIV_FORMS, Copy, CopySearch
from .gallery import Gallery, Pictures
from .identity import Wanted
from .landing import LandingPage, ParsedPage
from .local import LocalFile, local_file, open_file, text_of
from .open_copies import LinkPicker, OpenCopies
from .originals import Original, Originals
from .paper_text import PaperText
from .saved_images import gather_images
from .saving import PAPER, PDF, BinaryFile, SavedText, digest, folder_name, write_files
from .text_cache import TextCache, stale_note

_DEFAULT_FOLDER = "literature"
_TEXTS_IN_MEMORY = 8
_SECONDS_IN_MEMORY = 600.0
_NOT_WRITTEN = "No file was written: this server writes none for remote callers."


class _Opened(Struct, frozen=True):
    text: PaperText
    original: Original
    sources: dict[str, bytes] = {}


class FullTexts:
    def __init__(self, context: Context, resolver: Resolver, *, isolated: bool) -> None:
        client, cache = context.client, context.cache
        self._arxiv = context.one(Arxiv)
        self._client = client
        self._settings = client.settings
        self._resolver = resolver
        self._converter = Converter(client.settings, isolated=isolated)
        self._cache = TextCache(cache, client.settings, self._converter)
        self._originals = Originals(client, cache)
        self._gallery = Gallery(self._originals, self._converter, client.settings)
        self._recent = OrderedDict[str, tuple[_Opened, float]]()
        self._writing = asyncio.Lock()
        self._fetching = WeakValueDictionary[str, asyncio.Lock]()

    async def close(self) -> None:
        await self._converter.close()

    async def text(self, ref: str | Path, workspace: Workspace, pick_link: LinkPicker | None) -> PaperText:
        return (await self._opened(ref, workspace, pick_link)).text

    async def pictures(
        self, ref: str | Path, part: str, workspace: Workspace, max_bytes: int | None
    ) -> Pictures:
        opened = await self._opened(ref, workspace, None)
        return await self._gallery.of_part(opened.text, opened.original, part, max_bytes or sys.maxsize)

    async def save(
        self,
        ref: str | Path,
        out: str | Path | None,
        workspace: Workspace,
        pick_link: LinkPicker | None,
        *,
        pdf: bool,
        images: bool,
    ) -> SavedText:
        parent = Path(out or _DEFAULT_FOLDER) if workspace.root or out else None
        if parent:  # so that a refusal comes before any request is spent
            workspace.locate_for_writing(parent / PAPER, MARKDOWN)
        path = local_file(ref, workspace)
        if path:
            opened = await self._converted(await self._local(path, workspace))
        else:
            opened = await self._fetched(parse_ref(ref), pick_link)
        text = opened.text
        summary = await asyncio.to_thread(text.summary, self._settings.summary_max_chars)
        if parent is None:
            return SavedText(text, [], summary, [Note(_NOT_WRITTEN), *text.notes])
        folder = workspace.locate(parent / folder_name(text.id))
        markdown, binaries, unsaved = text.markdown, list[BinaryFile](), list[str]()
        if images:
            markdown, binaries, unsaved = await gather_images(
                self._gallery, opened.original, markdown, folder
            )
        if pdf:
            try:
                binaries.insert(0, BinaryFile(PDF, await self._originals.content(opened.original.as_pdf())))
            except RefdeskError as problem:
                unsaved.insert(0, f"The PDF was not saved. {problem.text}")
        async with self._writing:
            files, warnings = await asyncio.to_thread(write_files, folder, markdown, opened.sources, binaries)
        return SavedText(text, files, summary, [*as_notes(warnings), *text.notes, *as_notes(unsaved)])

    async def landing_page(self, ref: str) -> LandingPage:
        parsed = parse_ref(ref)
        if not isinstance(parsed, UrlRef | DoiRef) or (isinstance(parsed, DoiRef) and parsed.is_short):
            paper = await self._resolver.resolve(parsed)
            parsed = DoiRef(paper.doi) if paper.doi else identifier_in(paper.url) or UrlRef(paper.url)
        if isinstance(parsed, DoiRef):
            url = await web.target_of_doi(self._client, parsed.doi)
        elif isinstance(parsed, UrlRef) and parsed.url:
            url = parsed.url
        else:
            raise FulltextUnavailableError(f"No publisher's page is known for {shorten(ref)}.")
        response = None
        if not web.is_reference_site(url):
            response = await web.get(self._client, url, from_doi=isinstance(parsed, DoiRef))
        if not response or format_of(response.body) != "html" or response.redirect:
            raise FulltextUnavailableError(f"{shorten(url)} is no publisher's page. Ask for its full text.")
        limit = self._settings.landing_page_max_chars
        return await asyncio.to_thread(lambda: ParsedPage(response.url, response.body).minified(limit))

    async def _opened(self, ref: str | Path, workspace: Workspace, pick_link: LinkPicker | None) -> _Opened:
        """Perhaps from memory, and then without its source's files."""
        path = local_file(ref, workspace)
        if not path:
            parsed = parse_ref(ref)
            return self._from_memory(str(parsed)) or await self._fetched(parsed, pick_link)
        file = await self._local(path, workspace)
        name = f"{path} {await asyncio.to_thread(digest, file.data)}"
        opened = self._from_memory(name)
        if opened:
            return _Opened(opened.text, replace(opened.original, data=file.data))
        opened = await self._converted(file)
        if format_of(file.data) != "text":  # the files that TeX includes may change
            self._keep_in_memory(name, opened, _SECONDS_IN_MEMORY)
        return opened

    async def _local(self, path: Path, workspace: Workspace) -> LocalFile:
        return await asyncio.to_thread(open_file, path, workspace, self._settings)

    async def _converted(self, file: LocalFile) -> _Opened:
        conversion = await self._converter.convert(file.data, str(file.path))
        original = Original(source=file.source, path=file.path, data=file.data)
        return _Opened(text_of(file, conversion), original, conversion.files)

    async def _fetched(self, ref: Ref, pick_link: LinkPicker | None) -> _Opened:
        paper, name = None, str(ref)
        if isinstance(ref, UrlRef):
            paper, copy = await self._by_link(ref, pick_link)
        elif isinstance(ref, ArxivRef):
            # Calls for one paper take turns, and so share one download.
            async with self._fetching.setdefault(ref.id, asyncio.Lock()):
                paper, copy = await self._by_arxiv_id(ref, pick_link)
        else:
            paper, copy = await self._of_paper(await self._resolver.for_reading(ref), ref, pick_link)
        if paper:
            # The arXiv id would not lead back to a publisher's copy.
            name = paper.id if copy.source in ARXIV_FORMS else paper.best.id
        remarks = _remarks(paper) if paper else []
        text = PaperText(
            copy.conversion.markdown,
            id=name,
            source=copy.source,
            origin=_origin(copy, paper),
            warnings=[*remarks, *copy.warnings, *copy.conversion.warnings],
            references=copy.conversion.references,
        )
        original = Original(source=copy.source, address=copy.address, base=copy.base, data=copy.data)
        has_images = copy.source == "arxiv-source" and copy.data and image_addresses(text.markdown)
        if copy.data and (original.is_pdf or has_images):
            self._originals.keep(original, copy.data)
        opened = _Opened(text, original, copy.conversion.files)
        for key in (str(ref), name):
            self._keep_in_memory(key, opened, min(self._cache.lifetime(copy), _SECONDS_IN_MEMORY))
        return opened

    async def _by_link(self, ref: UrlRef, pick_link: LinkPicker | None) -> tuple[Paper | None, Copy]:
        """What is at the link, or failing that another copy of the paper that it names."""
        try:
            return None, await self._cache.get(ref.url, lambda: self._at_link(ref.url, pick_link))
        except (FulltextUnavailableError, ServiceError):
            with suppress(RefdeskError):
                paper, copy = await self._of_paper(await self._resolver.for_reading(ref), ref, pick_link)
                which = f"The link gave no text, so this is another copy of its paper, {paper.id}."
                return paper, _with_warning(copy, Note(which, "stand-in"))
            raise

    async def _by_arxiv_id(self, ref: ArxivRef, pick_link: LinkPicker | None) -> tuple[Paper | None, Copy]:
        """The download does not wait for the record, which is needed only to judge the text."""
        cached = await self._cache.newest(ref)
        source = None if cached else SourceDownload(self._client, ref, patient=bool(ref.version))
        try:
            try:
                paper = await self._paper_for(ref, source)
            except ServiceError as problem:
                if not cached:
                    raise
                # Offline, or while the metadata services are down, the newest version at hand stands in.
                stale = stale_note("There may be a newer version than this.", problem)
                return None, _with_warning(cached.value, stale)
            return await self._of_paper(paper, ref, pick_link, source)
        finally:
            if source:
                source.cancel()

    async def _paper_for(self, ref: ArxivRef, source: SourceDownload | None) -> Paper:
        """DataCite's record will do if it is of the very version at hand. Otherwise arXiv must say."""
        is_known = self._resolver.is_remembered(ArxivRef(ref.id))
        record = None if is_known else await self._arxiv.quick_record(ref)
        paper = record and at_version(merge([record], asked=False), ref.version)
        if paper and paper.best.version:
            if self._cache.peek(str(_on_arxiv(paper))):
                return paper
            if source and await source.version() == paper.best.version:
                return paper
        return await self._resolver.for_reading(ref)

    async def _of_paper(
        self, paper: Paper, ref: Ref, pick_link: LinkPicker | None, source: SourceDownload | None = None
    ) -> tuple[Paper, Copy]:
        """Also gives the paper, of which more may have become known."""
        search = CopySearch(self._converter, Wanted.of(paper))
        may_leave_arxiv = paper.published and not isinstance(ref, ArxivRef)
        published = self._cache.peek(_as_published(paper)) if may_leave_arxiv else None
        if paper.arxiv_id and not (published and published.fresh):
            try:
                return paper, await self._from_arxiv(paper, search, source, patient=bool(paper.version))
            except RateLimitedError:
                if paper.version:  # only arXiv has versions
                    raise
                return await self._while_refused(paper, search, pick_link)
            except RefdeskError:
                if not may_leave_arxiv:
                    raise
        return paper, await self._from_publisher(paper, search, pick_link)

    async def _while_refused(
        self, paper: Paper, search: CopySearch, pick_link: LinkPicker | None
    ) -> tuple[Paper, Copy]:
        """The publisher's open copy. Only if there is none is arXiv's refusal waited out."""
        with suppress(RefdeskError):
            if paper.status == "unknown":
                paper = await self._resolver.for_citing(ArxivRef(paper.arxiv_id))
            if paper.published:
                search.wanted = Wanted.of(paper)
                copy = await self._from_publisher(paper, search, pick_link)
                which = (
                    f"arXiv is turning requests away, so this is the published version "
                    f"({shorten(paper.best.place)}), which may differ from arXiv:{paper.arxiv_id}."
                )
                return paper, _with_warning(copy, Note(which, "stand-in"))
        search.forget_arxiv()
        return paper, await self._from_arxiv(paper, search, None, patient=True)

    async def _from_arxiv(
        self, paper: Paper, search: CopySearch, source: SourceDownload | None, *, patient: bool
    ) -> Copy:
        ref = _on_arxiv(paper)

        async def fetch() -> Copy:
            download = source or SourceDownload(self._client, ref, patient=patient)
            copy = await arxiv_files.find_copy(self._client, ref, search, source=download)
            return search.result(copy, paper.id, _remarks(paper))

        return await self._cache.get(str(ref), fetch)

    async def _from_publisher(self, paper: Paper, search: CopySearch, pick_link: LinkPicker | None) -> Copy:
        async def fetch() -> Copy:
            copy = await OpenCopies(self._client, self._resolver.sources, search, pick_link).of_paper(paper)
            return search.result(copy, paper.id, _remarks(paper))

        return await self._cache.get(_as_published(paper), fetch)

    async def _at_link(self, url: str, pick_link: LinkPicker | None) -> Copy:
        search = CopySearch(self._converter, Wanted())
        copy = await OpenCopies(self._client, self._resolver.sources, search, pick_link).at_link(url)
        return search.result(copy, shorten(url), [])

    def _from_memory(self, name: str) -> _Opened | None:
        opened, expires = self._recent.get(name, (None, 0.0))
        return opened if time.monotonic() < expires else None

    def _keep_in_memory(self, name: str, opened: _Opened, seconds: float) -> None:
        """Without its files, which are large."""
        self._recent[name] = (
            _Opened(opened.text, replace(opened.original, data=b"")),
            time.monotonic() + seconds,
        )
        self._recent.move_to_end(name)
        while len(self._recent) > 2 * _TEXTS_IN_MEMORY:  # most have two names
            self._recent.popitem(last=False)


def _on_arxiv(paper: Paper) -> ArxivRef:
    preprint = paper.preprint
    return ArxivRef(paper.arxiv_id, paper.version or (preprint.version if preprint else None))


def _as_published(paper: Paper) -> str:
    """With the arXiv id in its cache key, a publisher's copy gives way once a preprint is known."""
    return f"{paper.best.id} {paper.arxiv_id} as published"


def _with_warning(copy: Copy, warning: Note) -> Copy:
    return replace(copy, warnings=(warning, *copy.warnings))


def _remarks(paper: Paper) -> list[Note]:
    withdrawals = (note for note in as_notes(paper.notes) if note.kind == "withdrawal")
    return as_notes(filter(None, (paper.retraction, paper.withdrawal, *withdrawals, *paper.shortfalls)))


def _origin(copy: Copy, paper: Paper | None) -> str:
    if copy.source not in ARXIV_FORMS:
        return f"From {shorten(copy.address, 200)}"
    origin = f"From the {ARXIV_FORMS[copy.source]} of arXiv:{copy.address}."
    if paper and paper.published:
        origin += f" This arXiv copy may differ from the published version ({shorten(paper.best.place)})."
    return origin
