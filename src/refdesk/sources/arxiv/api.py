"""arXiv's query API: which questions share a request, and which of its hits answer each."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote_plus

from msgspec.structs import asdict

from ...cache import DAY, WEEK, Cached
from ...errors import BadAnswerError, InvalidInputError
from ...net.messages import Request, Response
from ...papers.intent import FreeQuery
from ...papers.query import Direct, Query
from ...papers.refs import ArxivRef, TitleRef
from ...papers.words import words
from ..batching import Ask, BatchingSource, TooHeavyError
from ..context import Context
from ..protocol import Answer, Profile
from ..terms import hits_to_read, share_out
from .feed import is_internal_error, read_feed
from .queries import MOST_QUERY_BYTES, fits, search_expression, title_clause
from .suspects import Suspects

MOST_IDS = 200
HITS_PER_TITLE = 4
SPARE_HITS = 20  # a title is also a phrase in other titles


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
            while not fits(_id_list(ids)):  # old ids, such as astro-ph/0501436, are twice as long
                ids = ids[:-1]
            return ids
        if not isinstance(first, TitleRef):
            return [first]
        batch: list[Ask] = []
        size = 0
        for ask in (ask for ask in asks if isinstance(ask, TitleRef)):
            size += len(quote_plus(title_clause(ask) + " OR "))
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
            clauses = " OR ".join(title_clause(ask) for ask in batch if isinstance(ask, TitleRef))
            params = {"search_query": clauses, "max_results": SPARE_HITS + HITS_PER_TITLE * len(batch)}
        if not fits(str(params.get("search_query", ""))):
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
            expects=is_internal_error if may_hold_bad_id else None,
        )

    def _read(self, batch: Sequence[Ask], response: Response) -> Mapping[Ask, Answer]:
        if is_internal_error(response.status, response.body):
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
                latest = None if ask.version else newest.get(ask.id)
                answers.setdefault(ask, Answer((latest,) if latest else ()))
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
