"""Full text for the desk: from a reference or a file to a text that can be read or saved."""

import asyncio
import hashlib
import time
from collections import OrderedDict
from pathlib import Path

from ..cache.store import Cache
from ..errors import FulltextUnavailableError, RefdeskError, ServiceError
from ..lookup.resolver import Resolver
from ..net.client import Client
from ..papers.paper import Paper
from ..papers.refs import ArxivRef, DoiRef, Ref, UrlRef, identifier_in, parse_ref
from ..text import shorten
from ..workspace import Workspace
from . import arxiv_files, web
from .attempts import Attempts, Copy
from .conversion import format_of
from .converter import Converter
from .identity import Wanted
from .landing import LandingPage, Page
from .local import local_file, read_bytes, text_of
from .open_copies import LinkPicker, OpenCopies
from .paper_text import PaperText
from .saving import SavedText, folder_name, write_files
from .shelf import Shelf

__all__ = ["LandingPage", "Library", "LinkPicker", "PaperText", "SavedText"]

_DEFAULT_FOLDER = "literature"
_TEXTS_IN_MEMORY = 8
_SECONDS_IN_MEMORY = 600.0
_NOT_WRITTEN = "No file was written: this server writes none for remote callers."
_FORMS = {"arxiv-source": "LaTeX source", "arxiv-html": "HTML", "arxiv-pdf": "PDF"}


class Library:
    def __init__(self, client: Client, cache: Cache, resolver: Resolver, *, isolated: bool) -> None:
        self._client = client
        self._settings = client.settings
        self._resolver = resolver
        self._shelf = Shelf(cache, client.settings)
        self._converter = Converter(client.settings, isolated=isolated)
        self._recent = OrderedDict[str, tuple[PaperText, float]]()
        self._writing = asyncio.Lock()

    async def close(self) -> None:
        await self._converter.close()

    async def text(self, ref: str | Path, workspace: Workspace, pick_link: LinkPicker | None) -> PaperText:
        if not (path := local_file(ref, workspace)):
            parsed = parse_ref(ref)
            return self._recalled(str(parsed)) or (await self._fetched(parsed, pick_link))[0]
        data = await asyncio.to_thread(read_bytes, path, workspace, self._settings)
        name = f"{path} {hashlib.sha256(data).hexdigest()}"
        if not (text := self._recalled(name)):
            text = text_of(path, data, await self._converter.convert(data, str(path)))
            if format_of(data) != "text":  # the files that TeX includes may change
                self._remember(name, text, _SECONDS_IN_MEMORY)
        return text

    async def save(
        self, ref: str | Path, out: str | Path | None, workspace: Workspace, pick_link: LinkPicker | None
    ) -> SavedText:
        parent = workspace.locate_for_writing(out or _DEFAULT_FOLDER) if workspace.root or out else None
        if path := local_file(ref, workspace):
            data = await asyncio.to_thread(read_bytes, path, workspace, self._settings)
            conversion = await self._converter.convert(data, str(path))
            text, sources = text_of(path, data, conversion), conversion.files
        else:
            text, sources = await self._fetched(parse_ref(ref), pick_link)
        summary = text.summary(self._settings.summary_max_chars)
        if parent is None:
            return SavedText(text, [], summary, [_NOT_WRITTEN, *text.warnings])
        folder = workspace.locate_for_writing(parent / folder_name(text.id))
        async with self._writing:
            files, warnings = await asyncio.to_thread(write_files, folder, text.markdown, sources)
        return SavedText(text, files, summary, [*warnings, *text.warnings])

    async def landing_page(self, ref: str) -> LandingPage:
        parsed = parse_ref(ref)
        if not isinstance(parsed, UrlRef | DoiRef):
            paper = await self._resolver.resolve(parsed)
            parsed = DoiRef(paper.doi) if paper.doi else identifier_in(paper.url) or UrlRef(paper.url)
        if isinstance(parsed, DoiRef):
            url = await web.target_of_doi(self._client, parsed.doi)
        elif isinstance(parsed, UrlRef) and parsed.url:
            url = parsed.url
        else:
            raise FulltextUnavailableError(f"No publisher's page is known for {shorten(ref)}.")
        response = (
            None
            if web.is_reference_site(url)
            else await web.get(self._client, url, from_doi=isinstance(parsed, DoiRef))
        )
        if not response or format_of(response.body) != "html" or response.redirect:
            raise FulltextUnavailableError(f"{shorten(url)} is no publisher's page. Ask for its full text.")
        limit = self._settings.landing_page_max_chars
        return await asyncio.to_thread(lambda: Page(response.url, response.body).minified(limit))

    async def _fetched(self, ref: Ref, pick_link: LinkPicker | None) -> tuple[PaperText, dict[str, bytes]]:
        """The text, and the source's files."""
        paper, name, remarks = None, str(ref), list[str]()
        if isinstance(ref, UrlRef):
            copy = await self._shelf.get(name, lambda: self._at_link(ref.url, pick_link))
        else:
            try:
                paper = await self._resolver.for_reading(ref)
            except ServiceError as problem:
                if not isinstance(ref, ArxivRef):
                    raise
                copy, remarks = self._without_record(ref, problem)
            else:
                copy, remarks = await self._of_paper(paper, ref, pick_link), _remarks(paper)
                # The arXiv id would not lead back to a publisher's copy.
                name = paper.id if copy.source in _FORMS else paper.best.id
        warnings = [*remarks, *copy.warnings, *copy.conversion.warnings]
        text = PaperText(
            copy.conversion.markdown,
            id=name,
            source=copy.source,
            origin=_origin(copy, paper),
            warnings=list(dict.fromkeys(warnings)),
        )
        for key in (str(ref), name):
            self._remember(key, text, min(self._shelf.lifetime(copy), _SECONDS_IN_MEMORY))
        return text, copy.conversion.files

    async def _of_paper(self, paper: Paper, ref: Ref, pick_link: LinkPicker | None) -> Copy:
        attempts = Attempts(self._converter, Wanted.of(paper))
        preprint = paper.preprint
        on_arxiv = ArxivRef(paper.arxiv_id, paper.version or (preprint.version if preprint else None))

        async def from_arxiv() -> Copy:
            copy = await arxiv_files.find_copy(self._client, on_arxiv, attempts)
            return attempts.concluded(copy, paper.id, _remarks(paper))

        async def from_publisher() -> Copy:
            copy = await OpenCopies(self._client, attempts, pick_link).of_paper(paper)
            return attempts.concluded(copy, paper.id, _remarks(paper))

        # With the arXiv id in the name, a publisher's copy gives way once a preprint is known.
        published = f"{paper.best.id} {paper.arxiv_id} as published"
        may_leave_arxiv = paper.published and not isinstance(ref, ArxivRef)
        settled = may_leave_arxiv and (entry := self._shelf.peek(published)) and entry.fresh
        if paper.arxiv_id and not settled:
            try:
                return await self._shelf.get(str(on_arxiv), from_arxiv)
            except RefdeskError:
                if not may_leave_arxiv:
                    raise
        return await self._shelf.get(published, from_publisher)

    def _without_record(self, ref: ArxivRef, problem: ServiceError) -> tuple[Copy, list[str]]:
        """Offline, or while the metadata services are down, the newest version that was fetched stands in."""
        version = ref.version or self._shelf.newest_version(ref.id)
        entry = self._shelf.peek(str(ArxivRef(ref.id, version)))
        if not entry:
            raise problem
        return entry.value, [f"There may be a newer version than this. {problem}"]

    async def _at_link(self, url: str, pick_link: LinkPicker | None) -> Copy:
        attempts = Attempts(self._converter, Wanted())
        copy = await OpenCopies(self._client, attempts, pick_link).at_link(url)
        return attempts.concluded(copy, shorten(url), [])

    def _recalled(self, name: str) -> PaperText | None:
        text, expires = self._recent.get(name, (None, 0.0))
        return text if time.monotonic() < expires else None

    def _remember(self, name: str, text: PaperText, seconds: float) -> None:
        self._recent[name] = text, time.monotonic() + seconds
        self._recent.move_to_end(name)
        while len(self._recent) > 2 * _TEXTS_IN_MEMORY:  # most have two names
            self._recent.popitem(last=False)


def _remarks(paper: Paper) -> list[str]:
    withdrawals = (note for note in paper.notes if "withdrawn" in note.lower())
    return list(filter(None, (paper.retraction, paper.withdrawal, *withdrawals, *paper.warnings)))


def _origin(copy: Copy, paper: Paper | None) -> str:
    if copy.source not in _FORMS:
        return f"From {shorten(copy.address, 200)}"
    origin = f"From the {_FORMS[copy.source]} of arXiv:{copy.address}."
    if paper and paper.published:
        return (
            f"{origin} This arXiv copy may differ from the published version ({shorten(paper.best.place)})."
        )
    return origin
