"""A paper outside arXiv: its open link, its venue's rule, OpenAlex, its landing page, a model's pick."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from urllib.parse import quote, urldefrag

from msgspec import Struct
from msgspec.structs import replace

from ..convert.conversion import format_of
from ..errors import FulltextUnavailableError, InvalidInputError, RefdeskError, ServiceError
from ..net.client import Client
from ..net.messages import Response
from ..papers.paper import Paper
from ..papers.refs import ArxivRef, DoiRef, identifier_in
from ..sources.registry import Sources
from ..text import shorten
from . import arxiv_files, web
from .copies import AccessDeniedError, Copy, CopySearch
from .landing import ParsedPage, link_in_answer, link_prompt
from .web import pdf_by_rule

LinkPicker = Callable[[str], Awaitable[str]]
"""Puts a prompt to a model that has no tools, and gives its answer as free text."""

_MOST_LINKS = 3
"""Tried from one record, one page or OpenAlex."""
_MOST_VISITS = 16  # pages link to pages without end
_PARAGRAPH = 300  # characters; shorter lines are menus, captions and the like
_WHOLE_ARTICLE = 15_000
"""Characters before the references, fewer than which a web page may be a preview."""


class _Candidate(Struct, frozen=True):
    url: str
    vouched: bool
    """The record, the user or the publisher says that this is the paper. Otherwise its title must."""
    may_be_page: bool = True
    """False for a link to a file, where a web page can only be a paywall or a sign-in page."""
    from_doi: bool = False


class OpenCopies:
    """One search, which fetches no page twice."""

    def __init__(
        self, client: Client, sources: Sources, search: CopySearch, pick_link: LinkPicker | None
    ) -> None:
        self._sources = sources
        self._client = client
        self._search = search
        self._pick_link = pick_link
        self._visited: set[str] = set()
        self._doubted: set[str] = set()
        """Files whose title did not bear out a guess. The publisher's word may yet."""
        self._pages: list[tuple[ParsedPage, bytes]] = []

    async def of_paper(self, paper: Paper) -> Copy | None:
        if paper.arxiv_id:
            self._visited.add(f"arxiv:{paper.arxiv_id}")
        # Another publication of the work, such as its journal version, is another text.
        records = [record for record in paper.records if record not in paper.other_versions]
        open_links = [record.open_link for record in records if record.open_link]
        links = list(paper.best.links[:_MOST_LINKS])
        if paper.doi:
            links.insert(0, f"https://doi.org/{quote(paper.doi)}")
        direct = [pdf_by_rule(link) or link for link in open_links] + list(map(pdf_by_rule, links))
        return (
            await self._first([_Candidate(link, vouched=True) for link in direct if link])
            or await self._from_sources(paper.doi)
            or await self._first([_Candidate(link, vouched=True) for link in (*open_links, *links)])
            or await self._from_model()
        )

    async def at_link(self, url: str) -> Copy | None:
        """Raises `InvalidInputError` if the link itself may not be followed."""
        copy = await self._first([_Candidate(link, vouched=True) for link in (pdf_by_rule(url), url) if link])
        if not copy and not self._pages:
            for failure in self._search.failures:
                if isinstance(failure.error, InvalidInputError):
                    raise failure.error
        return copy or await self._from_model() or await self._page_itself()

    async def _first(self, candidates: list[_Candidate]) -> Copy | None:
        for candidate in candidates:
            try:
                copy = await self._visit(candidate)
                if copy:
                    return copy
            except RefdeskError as problem:
                self._search.failed(shorten(candidate.url), problem)
        return None

    async def _visit(self, candidate: _Candidate) -> Copy | None:
        ref = identifier_in(candidate.url)
        name = str(ref or urldefrag(candidate.url).url)
        if name in self._visited and not (candidate.vouched and name in self._doubted):
            return None
        if len(self._visited) >= _MOST_VISITS:
            raise FulltextUnavailableError(f"Left out, after {_MOST_VISITS} other addresses.")
        self._visited.add(name)
        self._doubted.discard(name)
        if isinstance(ref, ArxivRef):
            return await arxiv_files.find_copy(self._client, ref, self._search, vouched=candidate.vouched)
        if isinstance(ref, DoiRef):
            target = await web.target_of_doi(self._client, ref.doi)
            links = filter(None, (pdf_by_rule(target), target))
            return await self._first([replace(candidate, url=link, from_doi=True) for link in links])
        if web.is_reference_site(candidate.url):
            raise FulltextUnavailableError("It is no link to a paper's text.")
        response = await web.get(self._client, candidate.url, from_doi=candidate.from_doi)
        if response.redirect:
            return await self._first([replace(candidate, url=response.redirect)])
        self._visited.add(response.url)
        return await self._read(candidate, response)

    async def _read(self, candidate: _Candidate, response: Response) -> Copy | None:
        kind = format_of(response.body)
        if kind == "pdf":
            where = shorten(candidate.url)
            if not candidate.vouched:
                self._doubted.add(candidate.url)
            return await self._search.try_file(
                where, response.body, "publisher-pdf", response.url, vouched=candidate.vouched
            )
        if kind != "html":
            raise FulltextUnavailableError("It is neither a PDF nor a web page.")
        if not candidate.may_be_page:
            raise AccessDeniedError(
                "The site sent a web page in place of the PDF: probably a paywall or a sign-in page."
            )
        page = await asyncio.to_thread(ParsedPage, response.url, response.body)
        declared, guessed = page.declared_links(), await asyncio.to_thread(page.guessed_links)
        if page.refresh and not declared and not guessed:
            return await self._first([replace(candidate, url=page.refresh)])
        self._pages.append((page, response.body))
        if page.declared_title:
            self._expect((page.declared_title,))
        copy = await self._first(_files(declared, candidate))
        self._expect(page.titles)
        if not declared and not guessed:
            raise FulltextUnavailableError("The page links no PDF.")
        if not copy and len(guessed) > 1 and not self._search.wanted.titles:
            raise FulltextUnavailableError("The page links several PDFs, and names no paper.")
        return copy or await self._first(_files(guessed, replace(candidate, vouched=False)))

    def _expect(self, titles: tuple[str, ...]) -> None:
        """For a bare link, the page's title is all there is to check a file against."""
        self._search.wanted = replace(self._search.wanted, titles=self._search.wanted.titles or titles)

    async def _from_sources(self, doi: str) -> Copy | None:
        if not doi:
            return None
        links: dict[str, bool] = {}
        for source in self._sources.all:
            try:
                found = await source.open_copies(doi)
            except ServiceError as problem:
                self._search.failed(source.label, problem)
                continue
            if found == {}:
                self._search.found_nothing(source.label, "It knows no open copy.")
            links = links | (found or {})
        # The DOI's own page is for the next step, where the publisher's word counts.
        elsewhere = [link for link in links if identifier_in(link) != DoiRef(doi.lower())]
        return await self._first(
            [_Candidate(link, vouched=False, may_be_page=not links[link]) for link in elsewhere[:_MOST_LINKS]]
        )

    async def _from_model(self) -> Copy | None:
        if not self._pick_link or not self._pages:
            return None
        page, settings, where = self._pages[-1][0], self._client.settings, "A model's reading of the page"
        short = await asyncio.to_thread(page.minified, settings.landing_page_max_chars)
        try:
            async with asyncio.timeout(settings.download_timeout):
                answer = await self._pick_link(link_prompt(short, next(iter(self._search.wanted.titles), "")))
        except Exception as problem:  # The host's model can fail in any way, and is only a last resort.
            self._search.found_nothing(
                where, f"It failed ({shorten(str(problem) or type(problem).__name__)})."
            )
            return None
        link = link_in_answer(answer, page)
        if not link or link in self._visited:
            self._search.found_nothing(where, "It found no other link.")
            return None
        return await self._first([_Candidate(link, vouched=False, may_be_page=False)])

    async def _page_itself(self) -> Copy | None:
        """Some articles are only web pages. Behind a paywall, a long page is a preview with references."""
        if not self._pages or self._search.was_denied:
            return None
        page, body = self._pages[-1]
        trial = self._search.afresh()
        copy = await trial.try_file(page.url, body, "publisher-html", page.url, vouched=False)
        if not copy:
            return None
        text = re.split(r"(?im)^#+ (?:\d+\.? )?(?:references|bibliography)", copy.conversion.markdown)[0]
        prose = sum(len(line) for line in text.splitlines() if len(line) > _PARAGRAPH)
        if prose < _WHOLE_ARTICLE or "section snippets" in text.lower():
            return None
        return replace(copy, warnings=("No PDF was found, so this is the text of the web page itself.",))


def _files(links: list[str], like: _Candidate) -> list[_Candidate]:
    return [replace(like, url=pdf_by_rule(link) or link, may_be_page=False) for link in links[:_MOST_LINKS]]
