"""Asks each service for a known paper, through the code that every other call uses, and says what works."""

import asyncio
import os
import platform
import re
import secrets
import ssl
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any, Literal
from urllib.request import getproxies

from msgspec import Struct

from .desk import Desk
from .errors import BadAnswerError, NotFoundError, RefdeskError, UnavailableError
from .full_text import arxiv_files, web
from .index import building
from .index.store import IndexKind, IndexStore
from .matching.titles import same_title
from .papers.paper import Paper
from .papers.query import Direct, Query
from .papers.record import Record
from .papers.refs import ArxivRef, DblpRef, DoiRef, PreprintTitleRef, TitleRef, UrlRef
from .papers.words import words
from .settings import VERSION, Settings
from .sources.arxiv.api import ArxivApi
from .sources.arxiv.index.source import ARXIV_INDEX
from .sources.batching import Ask, BatchingSource, bypass_cache
from .sources.crossref import Crossref
from .sources.datacite import DataCite
from .sources.dblp.index.source import DBLP_INDEX
from .sources.dblp.queries import FEW_TITLES
from .sources.dblp.source import Dblp
from .sources.doi_org import DoiOrg
from .sources.openalex import OpenAlex
from .sources.protocol import BaseSource, CiterQuery
from .sources.semantic_scholar import SemanticScholar


class Specimen(Struct, frozen=True, kw_only=True):
    """A conference paper that every service knows, and other works for what it cannot show."""

    title: str
    author: str
    venue: str
    year: int
    arxiv_id: str
    dblp_key: str
    doi: str
    retracted_doi: str
    link: str
    """One that dblp has for any paper."""
    arxiv_id_with_files: str


KNOWN = Specimen(
    title="BERT: Pre-training of Deep Bidirectional Transformers for Language Understanding",
    author="Devlin",
    venue="NAACL-HLT",
    year=2019,
    arxiv_id="1810.04805",
    dblp_key="conf/naacl/DevlinCLT19",
    doi="10.18653/v1/n19-1423",
    retracted_doi="10.1016/s0140-6736(97)11096-0",
    link="https://openreview.net/forum?id=nZeVKeeFYf9",
    arxiv_id_with_files="1706.03762",
)


class Check(Struct, frozen=True):
    service: str
    check: str
    detail: str = ""
    error: RefdeskError | None = None
    """A `ServiceError` if the service could not be asked; another if its answer was wrong."""

    def to_json(self) -> dict[str, Any]:
        shape = {"service": self.service, "check": self.check, "ok": not self.error, "detail": self.detail}
        return shape | ({"error": self.error.to_json()} if self.error else {})


class _Question(Struct, frozen=True):
    name: str
    asks: Sequence[Ask]
    """The answer to the first is judged."""
    is_expected: Callable[[Record], bool]
    expected: str = "the known paper"


async def examine(desk: Desk, known: Specimen = KNOWN) -> list[Check]:
    """Services are asked at the same time, each at its own pace. No answer comes from the cache."""
    token = bypass_cache.set(True)
    try:
        groups = await asyncio.gather(
            _arxiv(desk, known),
            _dblp(desk, known),
            _registries(desk, known),
            _others(desk, known),
            _citing(desk, known),
            _local(desk),
        )
    finally:
        bypass_cache.reset(token)
    return [finding for group in groups for finding in group]


def set_up(settings: Settings) -> dict[str, str]:
    """What a bug report needs to know of this installation. Settings are named, but no value is shown."""
    defaults = Settings()
    changed = [
        name for name in settings.__struct_fields__ if getattr(settings, name) != getattr(defaults, name)
    ]
    return {
        "refdesk": VERSION,
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "http": f"httpx2 {version('httpx2')}, {ssl.OPENSSL_VERSION}",
        "proxy": "yes" if getproxies().keys() - {"no"} else "no",
        "settings": ", ".join(changed) or "defaults",
        "time": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
    }


async def _finding(service: str, check: str, work: Awaitable[str]) -> Check:
    try:
        return Check(service, check, _anonymous(await work))
    except RefdeskError as error:
        error.text = _anonymous(error.text)
        return Check(service, check, error.message, error)


def _anonymous(text: str) -> str:
    """Findings get pasted in public, so they hold neither the user's name nor a password in a link."""
    home = os.path.expanduser(f"~{os.sep}")  # noqa: PTH111 (Path.home raises without a home)
    if home != os.sep:
        text = text.replace(home, f"~{os.sep}")
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def _lacking(expected: str) -> NotFoundError:
    return NotFoundError(f"It answered without {expected}. The service may have changed.")


async def _answered(source: BatchingSource, question: _Question, *, patient: bool = False) -> str:
    records = (await source.ask(question.asks, patient=patient))[0].records
    if not any(map(question.is_expected, records)):
        raise _lacking(question.expected)
    return ""


async def _in_turn(service: str, source: BatchingSource, questions: Sequence[_Question]) -> list[Check]:
    return [await _finding(service, question.name, _answered(source, question)) for question in questions]


def _preprint_questions(known: Specimen) -> list[_Question]:
    def is_it(record: Record) -> bool:
        return (
            record.arxiv_id == known.arxiv_id
            and same_title(record.title, known.title)
            and bool(record.authors)
        )

    return [
        _Question("by arXiv id", [ArxivRef(known.arxiv_id)], is_it),
        _Question("by title", [TitleRef(known.title)], is_it),
        _Question("search", [Query(text=known.title, author=known.author)], is_it),
    ]


async def _arxiv(desk: Desk, known: Specimen) -> list[Check]:
    """One thing at a time, as arXiv allows one connection."""
    questions = _preprint_questions(known)
    # arXiv's edge servers may serve a popular URL from their cache, and refuse any that they have not seen.
    unseen = Direct(text=f'ti:"{" ".join(words(known.title))}" OR ti:refdesk{secrets.token_hex(4)}')
    questions.append(_Question("uncached query", [unseen], questions[0].is_expected))
    findings = await _in_turn("arXiv", desk.context.one(ArxivApi), questions)
    routes: dict[Literal["export", "main"], str] = {"export": "export host", "main": "main site"}
    for route, name in routes.items():
        probe = arxiv_files.probe(desk.client, route, known.arxiv_id_with_files)
        findings.append(await _finding("arXiv", f"files, {name}", probe))
    return findings


def _dblp_questions(known: Specimen) -> list[_Question]:
    """One for each form of SPARQL. The first is the simplest, and holds only what all of them share."""

    def is_it(record: Record) -> bool:
        return record.dblp_key == known.dblp_key and record.year == known.year and bool(record.authors)

    def has_proceedings(record: Record) -> bool:
        return is_it(record) and bool(record.editors and record.pages) and record.booktitle != record.venue

    key, year = [DblpRef(known.dblp_key)], known.year
    # Only in a batch of many are titles looked up verbatim.
    verbatim = [PreprintTitleRef(known.title + " " * n, is_mirrored=True) for n in range(FEW_TITLES + 1)]
    filtered = Query(
        text=known.title, author=known.author, venue=known.venue, first_year=year, last_year=year
    )
    by_author = Query(author=known.author, first_year=year, last_year=year, limit=1)
    at_venue = Query(venue=known.venue, first_year=year, last_year=year, sort="newest", limit=1)
    return [
        _Question("by key", key, is_it),
        _Question("proceedings fields", key, has_proceedings, "the proceedings' title, editors or pages"),
        _Question("by DOI", [DoiRef(known.doi)], is_it),
        _Question("by arXiv id", [ArxivRef(known.arxiv_id)], is_it),
        _Question("by link", [UrlRef(known.link)], lambda record: known.link in record.links),
        _Question("exact title", verbatim, is_it),
        _Question("title range", [PreprintTitleRef(known.title)], is_it),
        _Question("word search", [TitleRef(known.title, loose=True)], is_it),
        _Question("by short name", [TitleRef(known.title.partition(":")[0], loose=True)], is_it),
        _Question("search with filters", [filtered], is_it),
        _Question(
            "search by author", [by_author], lambda record: record.year == year, "a paper by that name"
        ),
        _Question("search by venue", [at_venue], lambda record: record.year == year, "a paper of that venue"),
    ]


async def _dblp(desk: Desk, known: Specimen) -> list[Check]:
    """All forms travel in one request. If dblp rejects it, they are halved until the culprit stands alone."""

    async def together(questions: Sequence[_Question], *, patient: bool = True) -> list[Check]:
        source = desk.context.one(Dblp).live
        return await asyncio.gather(
            *(_finding("dblp", each.name, _answered(source, each, patient=patient)) for each in questions)
        )

    def were_rejected(findings: Sequence[Check]) -> bool:
        return all(isinstance(finding.error, BadAnswerError) for finding in findings)

    async def narrowed(questions: Sequence[_Question]) -> list[Check]:
        findings = []
        for half in (questions[: len(questions) // 2], questions[len(questions) // 2 :]):
            found = await together(half)
            findings += await narrowed(half) if len(half) > 1 and were_rejected(found) else found
        return findings

    questions = _dblp_questions(known)
    findings = await together(questions, patient=False)
    if not were_rejected(findings):
        return findings
    basics = await together(questions[:2])
    return findings if were_rejected(basics) else basics + await narrowed(questions[2:])


async def _registries(desk: Desk, known: Specimen) -> list[Check]:
    def is_it(record: Record) -> bool:
        return record.doi.lower() == known.doi and bool(record.authors)

    at_crossref = [
        _Question("by DOI", [DoiRef(known.doi)], is_it),
        _Question(
            "retractions", [DoiRef(known.retracted_doi)], lambda r: bool(r.retraction), "a known retraction"
        ),
    ]
    datacite, crossref = await asyncio.gather(
        _in_turn("DataCite", desk.context.one(DataCite), _preprint_questions(known)),
        _in_turn("Crossref", desk.context.one(Crossref), at_crossref),
    )
    return datacite + crossref


async def _others(desk: Desk, known: Specimen) -> list[Check]:
    async def redirect() -> str:
        return f"leads to {await web.target_of_doi(desk.client, known.doi)}"

    async def agency() -> str:
        (answer,) = await desk.context.one(DoiOrg).directory.ask([DoiRef(known.doi)], patient=False)
        if not answer.referral:
            raise _lacking("the known paper's agency")
        return answer.referral

    described = _Question("record", [DoiRef(known.doi)], lambda record: same_title(record.title, known.title))

    async def locations() -> str:
        if not await desk.context.one(OpenAlex).locations(known.doi):
            raise _lacking("the known paper's locations")
        return ""

    async def snapshot() -> str:
        return f"the newest is of {(await DBLP_INDEX.newest_release(desk.client)).day}"

    return list(
        await asyncio.gather(
            _finding("doi.org", "redirect", redirect()),
            _finding("doi.org", "agency", agency()),
            _finding("doi.org", described.name, _answered(desk.context.one(DoiOrg).descriptions, described)),
            _finding("OpenAlex", "by DOI", locations()),
            _finding("dblp snapshots", "listing", snapshot()),
        )
    )


async def _citing(desk: Desk, known: Specimen) -> list[Check]:
    record = Record(
        source="doctor", title=known.title, authors=(known.author,), doi=known.doi, arxiv_id=known.arxiv_id
    )

    async def listed(source: BaseSource) -> str:
        found = await source.citers(Paper(record.id, (record,), "unknown"), CiterQuery())
        if not found or not any(citer.record.title and citer.record.refs for citer in found.citers):
            raise _lacking("a paper that cites the known one")
        return ""

    sources: list[BaseSource] = [desk.context.one(OpenAlex)]
    if desk.settings.semantic_scholar_key:
        sources.append(desk.context.one(SemanticScholar))
    return await asyncio.gather(*(_finding(each.label, "citing papers", listed(each)) for each in sources))


async def _local(desk: Desk) -> list[Check]:
    async def index(kind: IndexKind) -> str:
        state = await asyncio.to_thread(building.status, IndexStore(kind, desk.settings))
        if state.trouble:
            raise UnavailableError(state.trouble)
        if not state.snapshot:
            return f"not built; {kind.command('build')} makes {kind.label}'s answers instant"
        within = f" in {', '.join(state.part)}" if state.part else ""
        return f"{state.publications:,} publications{within}, as of {state.snapshot}"

    async def cache() -> str:
        desk.cache.put("doctor", True, 0)  # reading alone works on a read-only disk
        usage = desk.cache.usage()
        if desk.cache.trouble:
            raise UnavailableError(desk.cache.trouble)
        return usage.path

    return [
        await _finding("local", "index", index(DBLP_INDEX)),
        await _finding("local", "arXiv index", index(ARXIV_INDEX)),
        await _finding("local", "cache", cache()),
    ]
