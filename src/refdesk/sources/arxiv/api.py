"""arXiv's query API."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING
from urllib.parse import quote_plus

from msgspec.structs import asdict

from ...cache import DAY, WEEK, Cached
from ...errors import BadAnswerError, InvalidInputError
from ...matching.nicknames import COINING_WORDS, spellings_of_name
from ...matching.ranking import MOST_KEYWORDS
from ...matching.titles import similarity, title_key
from ...net.messages import Request, Response
from ...papers.intent import FreeQuery, Intent, intent_of
from ...papers.query import Query
from ...papers.record import Record
from ...papers.refs import ArxivRef, DoiRef, TitleRef, identifier_in
from ...papers.words import words
from ...text import one_line, shorten
from ..batching import Ask, BatchingSource, TooHeavyError
from ..context import Context
from ..protocol import Answer, Profile
from ..terms import MOST_WORDS, arxiv_names, hits_to_read, search_terms, title_phrases
from .suspects import Suspects

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MOST_IDS = 200
MOST_QUERY_BYTES = 3600
"""The whole request line may not pass 4,094."""
HITS_PER_TITLE = 4
NEAR_TITLE = 0.6
"""A hit that is less like a title was found for another title of the joint search."""
FIELD_QUERY = r"(^|\b(AND|OR|ANDNOT) )\(*(?i:all|ti|au|abs|co|jr|cat|rn|id):"

_ATOM, _ARXIV = "{http://www.w3.org/2005/Atom}", "{http://arxiv.org/schemas/atom}"
_TOTAL = "{http://a9.com/-/spec/opensearch/1.1/}totalResults"
_ERROR_ID = "/api/errors"
_UNDIVIDED_ARCHIVES = r"gr-qc|hep-\w+|math-ph|nucl-\w+|quant-ph|cmp-lg"


class Direct(Query, frozen=True):
    """A search on behalf of the `arxiv_*` tools: `text` is in arXiv's own syntax, and their limits apply."""


class BadIdError(TooHeavyError):
    """One id of a list makes arXiv fail. It is not refusing us, and not down."""


class ArxivApi(BatchingSource):
    name = "arxiv"
    profile = Profile(label="arXiv")

    def __init__(self, context: Context, suspects: Suspects | None = None) -> None:
        services = context.client.services
        super().__init__(context, services.add("arxiv-api", self.label, services.arxiv_files.url, 3))
        self._context = context
        self._suspects = suspects or Suspects()

    def second_line(self) -> "ArxivApi":
        """Another queue at the same gate, so that asks which wait out a refusal hold up no others."""
        return ArxivApi(self._context, self._suspects)

    def can_answer(self, ask: Ask) -> bool:
        if isinstance(ask, Query):
            return bool(isinstance(ask, Direct) or words(ask.text) or ask.author_words or ask.category)
        return isinstance(ask, ArxivRef) or (isinstance(ask, TitleRef) and bool(words(ask.text)))

    def _cached(self, ask: Ask) -> Cached[Answer] | None:
        """One word cannot be widened, so the whole list of its strict search is the same answer."""
        cached = super()._cached(ask)
        if cached or not isinstance(ask, FreeQuery) or not (ask.text.isalpha() and ask.text.islower()):
            return cached
        strict = super()._cached(Query(**asdict(ask)))
        return strict if strict and strict.value.total <= len(strict.value.records) else None

    def _pick(self, asks: Sequence[Ask]) -> Sequence[Ask]:
        first = asks[0]
        if isinstance(first, ArxivRef):
            ids = self._suspects.next_list(_ids(asks))[:MOST_IDS]
            while not _fits(_id_list(ids)):  # old ids, such as astro-ph/0501436, are twice as long
                ids = ids[:-1]
            return ids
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
            params = {"search_query": text, "max_results": hits_to_read(first)}
            if first.sort != "relevance":
                params |= {
                    "sortBy": "submittedDate",
                    "sortOrder": "descending" if first.sort == "newest" else "ascending",
                }
        elif isinstance(first, ArxivRef):
            params = {"id_list": _id_list(_ids(batch)), "max_results": len(batch)}
        else:
            clauses = " OR ".join(_title_clause(ask) for ask in batch if isinstance(ask, TitleRef))
            params = {"search_query": clauses, "max_results": 20 + HITS_PER_TITLE * len(batch)}
        if not _fits(str(params.get("search_query", ""))):
            raise InvalidInputError("The query is too long for arXiv. Use fewer words.")
        # One id is the `arxiv_get` case; a stall there is better spent on DataCite.
        is_small = isinstance(first, Direct) or (isinstance(first, ArxivRef) and len(batch) == 1)
        may_hold_bad_id = isinstance(first, ArxivRef) and self._suspects.may_explain(_ids(batch))
        return Request(
            url=self.service.url + "/api/query",
            params=params,
            accept="application/atom+xml, application/xml;q=0.9, */*;q=0.5",
            timeout=settings.arxiv_timeout if is_small else settings.timeout,
            limit="arxiv_max_bytes" if is_small else "api_max_bytes",
            expects=_is_internal_error if may_hold_bad_id else None,
        )

    def _read(self, batch: Sequence[Ask], response: Response) -> Mapping[Ask, Answer]:
        if _is_internal_error(response.status, response.body):
            self._suspects.note_failure(_ids(batch))
            raise BadIdError(f"arXiv failed (HTTP 500) when asked for {_ids(batch)[0].versioned}.")
        records, total = read_feed(response)
        self._suspects.note_answer()
        first = batch[0]
        if total and not records:
            raise BadAnswerError(f"an empty page, though it counts {total} hits")
        # A search finds latest versions, which also answers a later look-up by id.
        answers: dict[Ask, Answer] = {ArxivRef(r.arxiv_id, r.version): Answer((r,)) for r in records}
        if isinstance(first, ArxivRef):
            newest = {record.arxiv_id: record for record in sorted(records, key=lambda r: r.version or 0)}
            for ask in _ids(batch):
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

    def _smaller_batch(self, problem: Exception) -> int:
        if isinstance(problem, BadIdError) and len(self._batch) > 1:
            return MOST_IDS  # `_pick` splits it, knowing better where
        return super()._smaller_batch(problem)


def _ids(asks: Sequence[Ask]) -> list[ArxivRef]:
    return [ask for ask in asks if isinstance(ask, ArxivRef)]


def _id_list(ids: Sequence[ArxivRef]) -> str:
    return ",".join(ref.versioned for ref in ids)


def _is_internal_error(status: int, body: bytes) -> bool:
    """The API's own error feed. Any other 500 comes from a server in front of it."""
    return status == 500 and _ERROR_ID.encode() in body


def _fits(expression: str) -> bool:
    return len(quote_plus(expression)) <= MOST_QUERY_BYTES


def share_out(titles: Sequence[Ask], records: Sequence[Record], *, complete: bool) -> dict[Ask, Answer]:
    """Gives each title its part of a joint search.

    If that was cut short, a title without its match is left out.
    """
    answers: dict[Ask, Answer] = {}
    for ask in (ask for ask in titles if isinstance(ask, TitleRef)):
        key = title_key(ask.text)
        near = [r for r in records if key in title_key(r.title) or similarity(r.title, ask.text) > NEAR_TITLE]
        if (
            complete
            or ask.loose
            or len(titles) == 1
            or any(title_key(record.title) == key for record in near)
        ):
            answers[ask] = Answer(tuple(near))
    return answers


def is_one_category(name: str) -> bool:
    """As opposed to an archive that is divided into several."""
    return "." in name or bool(re.fullmatch(_UNDIVIDED_ARCHIVES, name))


def _title_clause(ask: TitleRef) -> str:
    clauses = [f'ti:"{phrase}"' for phrase in title_phrases(ask)]
    while len(clauses) > 1 and not _fits(" OR ".join(clauses)):
        clauses.pop()
    return " OR ".join(clauses)


def _any_of(field: str, spellings: Sequence[str]) -> str:
    clauses = [f"{field}:{one}" if one.isalnum() else f'{field}:"{one}"' for one in spellings]
    return clauses[0] if len(clauses) == 1 else f"({' OR '.join(clauses)})"


def search_expression(query: Query) -> str:
    """arXiv joins bare words with OR and defines no precedence, so every term is scoped and bracketed."""
    if isinstance(query, FreeQuery):
        return _free_expression(query)
    terms, filters = search_terms(query.text), _filters(query)
    every = [_any_of("all", spellings) for spellings in terms]
    if len(terms) > 1 and not re.search('["“]', query.text) and len(words(query.text)) <= MOST_WORDS:
        # Lifts a paper of that very title into the page.
        lifted = " AND ".join(
            [f"(({' AND '.join(every)}) OR {_title_clause(TitleRef(query.text))})", *filters]
        )
        if _fits(lifted):
            return lifted
    return " AND ".join([*every, *filters])


def _free_expression(query: FreeQuery) -> str:
    if query.also:
        return " OR ".join(f"({_free_expression(phrasing)})" for phrasing in query.phrasings)
    intent, filters = intent_of(query), _filters(query)
    if intent.is_wide:
        clauses = _wide_clauses(query.text, intent)
    else:
        clauses = [search_expression(Query(text=text)) for text in intent.alternatives]
    while True:
        either = " OR ".join(f"({clause})" for clause in clauses)
        expression = " AND ".join([f"({either})", *filters])
        if _fits(expression) or not intent.is_wide or len(clauses) == 1:
            return expression
        clauses.pop()


def _wide_clauses(text: str, intent: Intent) -> list[str]:
    """A paper needs one of these, and each adds to its score. Those that can best be spared are last."""
    terms = search_terms(intent.topic)
    clauses = []
    if intent.year:
        people = [clause for name in intent.authors for clause in _filters(Query(author=name))]
        years = _filters(Query(first_year=intent.year - 1, last_year=intent.year))
        clauses += [" AND ".join([*people, *years])] if people else []
    if 1 < len(words(text)) <= MOST_WORDS:
        clauses.append(_title_clause(TitleRef(text)))
    # A hyphenated word would be a phrase, and outweigh the rest. So would the title, with abs: only once.
    for spellings in search_terms(re.sub("[-/]", " ", intent.topic)):
        if spellings != [str(intent.year)]:  # it would crowd out the cited author
            clauses.append(" OR ".join(_any_of(field, spellings) for field in ("ti", "abs", "abs")))
    if 0 < len(terms) <= MOST_KEYWORDS:  # one of them may be an author's name
        clauses.append(" AND ".join(_any_of("all", spellings) for spellings in terms))
    if intent.nickname:
        names = spellings_of_name(intent.nickname)
        clauses += [f'ti:"{name}" OR abs:"{name}"' for name in names]
        clauses += [_any_of("abs", [f"{word} {name}" for word in COINING_WORDS]) for name in names]
    return clauses or [search_expression(Query(text=text))]


def _filters(query: Query) -> list[str]:
    names, category = arxiv_names(query), query.category
    clauses = [_any_of("au", names)] if names else []
    if category:
        clauses.append(
            f"cat:{category}" if is_one_category(category) else f"(cat:{category}.* OR cat:{category})"
        )
    if query.first_year or query.last_year:
        clauses.append(
            f"submittedDate:[{query.first_year or 1991}01010000 TO {query.last_year or 2099}12312359]"
        )
    if query.since:
        clauses.append(f"submittedDate:[{query.since:%Y%m%d}0000 TO 209912312359]")
    return clauses


def read_feed(response: Response) -> tuple[list[Record], int]:
    from xml.etree.ElementTree import fromstring

    feed = fromstring(response.body)
    entries = feed.findall(_ATOM + "entry")
    for entry in entries:
        if _ERROR_ID in _text(entry, _ATOM + "id"):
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
