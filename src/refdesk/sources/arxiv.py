"""arXiv's query API."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote_plus

from ..cache.store import DAY, WEEK, Cache
from ..errors import BadAnswerError, InvalidInputError
from ..net.client import Client
from ..net.messages import Request, Response
from ..papers.folding import fold, typed_words, words
from ..papers.query import Query
from ..papers.record import Record
from ..papers.refs import ArxivRef, DoiRef, TitleRef, identifier_in
from ..papers.titles import STOP_WORDS, similarity, title_key
from ..text import one_line, shorten
from .batching import Ask, BatchingSource
from .protocol import Answer

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MOST_IDS = 200
MOST_QUERY_BYTES = 3600
"""The whole request line may not pass 4,094."""
MOST_WORDS = 40
HITS_PER_TITLE = 4
FIELD_QUERY = r"(^|\b(AND|OR|ANDNOT) )\(*(?i:all|ti|au|abs|co|jr|cat|rn|id):"

_ATOM, _ARXIV = "{http://www.w3.org/2005/Atom}", "{http://arxiv.org/schemas/atom}"
_TOTAL = "{http://a9.com/-/spec/opensearch/1.1/}totalResults"
_UNDIVIDED_ARCHIVES = r"gr-qc|hep-\w+|math-ph|nucl-\w+|quant-ph|cmp-lg"


class Direct(Query, frozen=True):
    """A search on behalf of the `arxiv_*` tools: `text` is in arXiv's own syntax, and their limits apply."""


class Arxiv(BatchingSource):
    name = "arxiv"

    def __init__(self, client: Client, cache: Cache) -> None:
        super().__init__(client, cache, client.services.arxiv_api)

    def can_answer(self, ask: Ask) -> bool:
        if isinstance(ask, Query):
            return bool(isinstance(ask, Direct) or words(ask.text) or ask.author_words or ask.category)
        return isinstance(ask, ArxivRef) or (isinstance(ask, TitleRef) and bool(words(ask.text)))

    def _pick(self, asks: Sequence[Ask]) -> Sequence[Ask]:
        first = asks[0]
        if isinstance(first, ArxivRef):
            return [ask for ask in asks if isinstance(ask, ArxivRef)][:MOST_IDS]
        if not isinstance(first, TitleRef):
            return [first]
        batch: list[Ask] = []
        size = 0
        for ask in (ask for ask in asks if isinstance(ask, TitleRef)):
            size += len(quote_plus(_title_clause(ask) + " OR "))
            if batch and size > MOST_QUERY_BYTES:
                break
            batch.append(ask)
        return batch

    def _compose(self, batch: Sequence[Ask]) -> Request:
        first, settings = batch[0], self._client.settings
        params: dict[str, str | int]
        if isinstance(first, Query):
            text = first.text if isinstance(first, Direct) else search_expression(first)
            params = {"search_query": text, "max_results": first.limit}
            if first.sort != "relevance":
                params |= {
                    "sortBy": "submittedDate",
                    "sortOrder": "descending" if first.sort == "newest" else "ascending",
                }
        elif isinstance(first, ArxivRef):
            params = {
                "id_list": ",".join(a.versioned for a in batch if isinstance(a, ArxivRef)),
                "max_results": len(batch),
            }
        else:
            clauses = " OR ".join(_title_clause(ask) for ask in batch if isinstance(ask, TitleRef))
            params = {"search_query": clauses, "max_results": 20 + HITS_PER_TITLE * len(batch)}
        if len(quote_plus(str(params.get("search_query", "")))) > MOST_QUERY_BYTES:
            raise InvalidInputError("The query is too long for arXiv. Use fewer words.")
        # One id is the `arxiv_get` case; a stall there is better spent on DataCite.
        is_small = isinstance(first, Direct) or (isinstance(first, ArxivRef) and len(batch) == 1)
        return Request(
            url=self._service.url + "/api/query",
            params=params,
            accept="application/atom+xml, application/xml;q=0.9, */*;q=0.5",
            timeout=settings.arxiv_timeout if is_small else settings.timeout,
            limit="arxiv_max_bytes" if is_small else "api_max_bytes",
        )

    def _read(self, batch: Sequence[Ask], response: Response) -> Mapping[Ask, Answer]:
        records, total = read_feed(response)
        first = batch[0]
        if total and not records:
            raise BadAnswerError(f"an empty page, though it counts {total} hits")
        # A search finds latest versions, which also answers a later look-up by id.
        answers: dict[Ask, Answer] = {ArxivRef(r.arxiv_id, r.version): Answer((r,)) for r in records}
        if isinstance(first, ArxivRef):
            newest = {record.arxiv_id: record for record in sorted(records, key=lambda r: r.version or 0)}
            for ask in (ask for ask in batch if isinstance(ask, ArxivRef)):
                answers.setdefault(
                    ask, Answer(() if ask.version or ask.id not in newest else (newest[ask.id],))
                )
            return answers
        answers |= {ArxivRef(record.arxiv_id): Answer((record,)) for record in records}
        if isinstance(first, Query):
            return answers | {first: Answer(tuple(records), total)}
        return answers | share_out(batch, records, complete=total <= len(records))

    def _lifetime(self, ask: Ask, answer: Answer) -> float:
        return WEEK if answer.records and not isinstance(ask, Query) else DAY


def share_out(titles: Sequence[Ask], records: Sequence[Record], *, complete: bool) -> dict[Ask, Answer]:
    """Gives each title its part of a joint search.

    If that was cut short, a title without its match is left out.
    """
    answers: dict[Ask, Answer] = {}
    for ask in (ask for ask in titles if isinstance(ask, TitleRef)):
        key = title_key(ask.text)
        near = [r for r in records if key in title_key(r.title) or similarity(r.title, ask.text) > 0.6]
        if (
            complete
            or ask.loose
            or len(titles) == 1
            or any(title_key(record.title) == key for record in near)
        ):
            answers[ask] = Answer(tuple(near))
    return answers


def title_phrases(ask: TitleRef) -> list[str]:
    """One typo spoils only one half of a title."""
    found = words(ask.text)[:MOST_WORDS]
    if not ask.loose or len(found) < 4:
        return [" ".join(found)]
    return [" ".join(found[: len(found) // 2]), " ".join(found[len(found) // 2 :])]


def _title_clause(ask: TitleRef) -> str:
    phrases = title_phrases(ask)
    if not ask.loose:  # arXiv keeps titles as authors typed them, TeX included
        phrases.append(" ".join(typed_words(ask.text)[:MOST_WORDS]))
    return " OR ".join(f'ti:"{phrase}"' for phrase in dict.fromkeys(phrases) if phrase)


def search_terms(text: str) -> list[str]:
    """Phrases and words that must all match. Nothing in them can be read as query syntax."""
    pieces = re.findall(r'"[^"]*"|[^\s"]+', fold(text))
    terms = [" ".join(words(piece)) for piece in pieces]
    kept = [term for term in terms if term and term not in STOP_WORDS]
    return list(dict.fromkeys(kept))[:MOST_WORDS] or ([" ".join(words(text))] if words(text) else [])


def search_expression(query: Query) -> str:
    """arXiv joins bare words with OR and defines no precedence, so every term is scoped and bracketed."""
    clauses = []
    if terms := search_terms(query.text):
        quoted = [f'"{term}"' if " " in term else term for term in terms]
        every = " AND ".join(f"all:{term}" for term in quoted)
        is_title = len(terms) > 1 and '"' not in query.text and len(words(query.text)) <= MOST_WORDS
        # Lifts a paper of that very title into the page.
        clauses.append(f"(({every}) OR {_title_clause(TitleRef(query.text))})" if is_title else every)
    if query.author_words:
        clauses.append(f'au:"{" ".join(query.author_words)}"')
    if category := query.category:
        is_exact = "." in category or re.fullmatch(_UNDIVIDED_ARCHIVES, category)
        clauses.append(f"cat:{category}" if is_exact else f"(cat:{category}.* OR cat:{category})")
    if query.first_year or query.last_year:
        clauses.append(
            f"submittedDate:[{query.first_year or 1991}01010000 TO {query.last_year or 2099}12312359]"
        )
    return " AND ".join(clauses)


def read_feed(response: Response) -> tuple[list[Record], int]:
    from xml.etree.ElementTree import fromstring

    feed = fromstring(response.body)
    entries = feed.findall(_ATOM + "entry")
    for entry in entries:
        if "/api/errors" in _text(entry, _ATOM + "id"):
            complaint = shorten(_text(entry, _ATOM + "summary"), 200)
            if response.status == 400:
                raise InvalidInputError(f"arXiv rejected the query: {complaint}")
            raise BadAnswerError(complaint)
    if response.status != 200 or feed.tag != _ATOM + "feed":
        raise BadAnswerError(f"HTTP {response.status} without a feed")
    return list(_records(entries)), int(_text(feed, _TOTAL) or len(entries))


def claimed_dois(text: str) -> tuple[str, ...]:
    found = (identifier_in(piece) for piece in text.split())
    return tuple(ref.doi for ref in found if isinstance(ref, DoiRef))


def _text(element: "Element", tag: str) -> str:
    return one_line(element.findtext(tag) or "")


def _records(entries: "list[Element]") -> Iterator[Record]:
    for entry in entries:
        ref = identifier_in(_text(entry, _ATOM + "id"))
        if not isinstance(ref, ArxivRef):
            raise BadAnswerError("an entry without an arXiv id")
        submitted = _text(entry, _ATOM + "published")
        subjects = (*entry.findall(_ARXIV + "primary_category"), *entry.findall(_ATOM + "category"))
        names = (_text(author, _ATOM + "name") for author in entry.findall(_ATOM + "author"))
        yield Record(
            source="arxiv",
            arxiv_id=ref.id,
            version=ref.version,
            title=_text(entry, _ATOM + "title"),
            authors=tuple(name for name in names if words(name)),
            year=int(submitted[:4]) if submitted else None,
            submitted=submitted,
            updated=_text(entry, _ATOM + "updated"),
            abstract=_text(entry, _ATOM + "summary"),
            categories=tuple(dict.fromkeys(filter(None, (subject.get("term") for subject in subjects)))),
            comment=_text(entry, _ARXIV + "comment"),
            journal_ref=_text(entry, _ARXIV + "journal_ref"),
            claimed_dois=claimed_dois(_text(entry, _ARXIV + "doi")),
        )
