"""The SPARQL that asks dblp many questions at once.

Each kind of question is a branch that finds records. The last steps then fetch each record whole, and every
property but the title is optional.
"""

from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

from msgspec import Struct

from ...matching.titles import may_be_name
from ...papers.links import spellings_of
from ...papers.query import Query
from ...papers.refs import ArxivRef, DblpRef, DoiRef, PreprintTitleRef, TitleRef, UrlRef
from ...tex.decoding import untex
from ..batching import Ask
from . import word_search
from .records import SHORTEST_OWN_TITLE, YEARS_BEFORE_PREPRINT
from .steps import Steps, iri, literal, union, values, year

RECORD_PREFIX = "https://dblp.org/rec/"
FEW_TITLES = 6
"""So many titles can each be given a dearer search, and the request is still cheap."""
MOST_OF_ONE_TITLE = 1000
SHALLOW_SEARCH = 40
"""Records: a first page. Such searches take a second or two, so all phrasings of one fit in a request."""
MOST_FOR_ONE_ID = 300
"""A prolific author, or a name that dblp has not yet split into people, has thousands of records."""
MOST_FOR_ALL_IDS = 3000
TEAM_SIZE = 8
"""Authors after these are not followed to their other records."""

_PROPERTIES = (
    "title bibtexType yearOfPublication publishedIn publishedInBook publishedInJournal "
    "publishedInJournalVolume publishedInJournalVolumeIssue pagination thesisAcceptedBySchool "
    "primaryDocumentPage documentPage isbn publishedBy publishedInSeries publishedInSeriesVolume "
    "publishedAsPartOf hasSignature"
)
_PARENT_PROPERTIES = "title publishedBy publishedInSeries publishedInSeriesVolume hasSignature"
_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_NOTHING = "<urn:none>"


class Branch(Struct, frozen=True):
    """Finds ?rec for ?ask, which is an ask's place in the batch."""

    steps: Steps
    places: Sequence[int]
    limit: int | None = None
    """If so many records come back, the rest were cut off. Earlier asks are served first."""


def cost(ask: Ask) -> float:
    """A share of what one request can carry, in time and in size."""
    if isinstance(ask, Query):
        return 1 / 10 if ask.limit <= SHALLOW_SEARCH else 1 / 4
    if isinstance(ask, TitleRef) and ask.loose:
        return 1 / 9 if " " in ask.text else 1 / 20  # each word costs its list of titles
    if isinstance(ask, PreprintTitleRef) and ask.is_mirrored:
        return 1 / 400
    return 1 / 80 if isinstance(ask, TitleRef | UrlRef) else 1 / 100


def build(asks: Sequence[Ask], branches: Sequence[Branch]) -> str:
    """A row is a search's total, or a record with its `lines` and the `finds` ("branch:ask") behind it."""
    finds = [
        branch.steps.bind(f'CONCAT("{number}:", STR(?ask))', "?find", "?rec ?find")
        for number, branch in enumerate(branches)
    ]
    found = union(finds).grouped("?rec", finds="GROUP_CONCAT(?find)")
    totals = [
        word_search.matches(ask).grouped("", total="COUNT(DISTINCT ?rec)").bind(str(place), "?search")
        for place, ask in enumerate(asks)
        if isinstance(ask, Query)
    ]
    if not totals:
        return _whole_records(found).query()
    return union([_whole_records(found), *totals], "?rec ?finds ?lines ?search ?total").query()


def _whole_records(found: Steps) -> Steps:
    """A line is a property, the property of the parent that it leads to, and the value, between tabs.

    One `?rec ?p ?o` reads a record from one block, where each property asked for by name would cost another.
    """
    own, both = "?rec ?finds ?p ?o", "?rec ?finds ?p ?o ?pp ?po"
    facts = found.join("?rec ?p ?o", own).where(f"?p IN ({_TYPE}, {_listed(_PROPERTIES)})")
    facts = facts.bind(f"IF(?p = dblp:publishedAsPartOf, ?o, {_NOTHING})", "?parent")
    facts = facts.optional("?parent ?pp ?po", both)
    facts = facts.bind(f"COALESCE(?pp, {_NOTHING})", "?of", "?rec ?finds ?p ?o ?of ?po")
    facts = facts.where(f"?of IN ({_NOTHING}, {_listed(_PARENT_PROPERTIES)})")
    facts = facts.bind("COALESCE(?po, ?o)", "?value", "?rec ?finds ?p ?of ?value")
    facts = facts.bind(f"IF(?p = dblp:hasSignature || ?of = dblp:hasSignature, ?value, {_NOTHING})", "?by")
    for path, variable in (
        ("dblp:signatureOrdinal", "?rank"),
        ("dblp:signatureDblpName", "?name"),
        ("a", "?role"),
    ):
        facts = facts.optional(f"?by {path} {variable}", f"{facts.variables} {variable}")
    # GROUP_CONCAT keeps no order, so each name carries its place; and it is unbound if any of its lines is.
    signature = (
        'CONCAT(COALESCE(STRAFTER(STR(?role), "#"), "Signature"), " ", COALESCE(STR(?rank), "0"), " ", ?name)'
    )
    line = (
        r'CONCAT(STRAFTER(STR(?p), "#"), "\t", STRAFTER(STR(?of), "#"), "\t", '
        f'COALESCE({signature}, STR(?value), ""))'
    )
    lines = facts.bind(line, "?line", "?rec ?finds ?line")
    return lines.grouped("?rec ?finds", lines=r'GROUP_CONCAT(?line; separator="\n")')


def _listed(properties: str) -> str:
    return ", ".join(f"dblp:{name}" for name in properties.split())


def branches_for(asks: Sequence[Ask]) -> list[Branch]:
    numbered = list(enumerate(asks))
    return [
        *_by_arxiv_id({place: ask for place, ask in numbered if isinstance(ask, ArxivRef)}),
        *_by_key_or_doi(
            {place: ask for place, ask in numbered if isinstance(ask, DblpRef | DoiRef | UrlRef)}
        ),
        *_by_title({place: ask for place, ask in numbered if isinstance(ask, TitleRef)}),
        *(
            _for_one(word_search.best_matches(ask), place)
            for place, ask in numbered
            if isinstance(ask, Query)
        ),
    ]


def _for_one(records: Steps, place: int, limit: int | None = None) -> Branch:
    if limit:
        records = records.first(limit, "?rec")
    return Branch(records.bind(str(place), "?ask", "?ask ?rec"), [place], limit)


def _capped(records: Steps, places: Sequence[int], likeliest: str = "") -> Branch:
    limit = min(MOST_FOR_ONE_ID * len(places), MOST_FOR_ALL_IDS)
    return Branch(records.first(limit, f"?ask {likeliest} ?rec"), places, limit)


def _by_arxiv_id(refs: Mapping[int, ArxivRef]) -> Iterator[Branch]:
    """The CoRR record, and what its team has published since shortly before it."""
    if not refs:
        return
    spellings = {
        "publishedInJournalVolume": ['"abs/{}"'],
        "doi": ["<https://doi.org/10.48550/ARXIV.{}>"],
        "documentPage": ["<http://arxiv.org/abs/{}>", "<https://arxiv.org/abs/{}>"],
    }
    routes = []
    for path, forms in spellings.items():
        rows = [
            (
                place,
                year(ref.year - YEARS_BEFORE_PREPRINT),
                form.format(ref.id.upper() if path == "doi" else ref.id),
            )
            for place, ref in refs.items()
            for form in forms
        ]
        routes.append(values("?ask ?since ?mark", rows).join(f"?seed dblp:{path} ?mark", "?ask ?since ?seed"))
    seeds = union(routes)
    yield Branch(seeds.bind("?seed", "?rec", "?ask ?rec"), list(refs))
    team = _by_same_team(seeds.join("?seed dblp:title ?own", "?ask ?since ?seed ?own"), "?ask ?since ?own")
    team = team.join("?rec dblp:yearOfPublication ?year", "?ask ?since ?rec ?shared ?year")
    yield _capped(team.where("?year >= ?since", "?ask ?rec ?shared ?year"), list(refs), "DESC(?shared) ?year")


def _by_key_or_doi(refs: Mapping[int, DblpRef | DoiRef | UrlRef]) -> Iterator[Branch]:
    """The record, those of exactly its title, and its team's preprints and titles of about its length."""
    keys = [(place, iri(RECORD_PREFIX + ref.key)) for place, ref in refs.items() if isinstance(ref, DblpRef)]
    dois = [
        (place, one) for place, ref in refs.items() if isinstance(ref, DoiRef) for one in _doi_iris(ref.doi)
    ]
    links = [
        (place, iri(link))
        for place, ref in refs.items()
        if isinstance(ref, UrlRef)
        for link in spellings_of(ref.url)
    ]
    titled = []
    if links:
        titled.append(values("?ask ?page", links).join("?seed dblp:documentPage ?page", "?ask ?seed"))
    if keys:
        titled.append(values("?ask ?seed", keys))
    if dois:
        titled.append(values("?ask ?doi", dois).join("?seed dblp:doi ?doi", "?ask ?seed"))
    if not titled:
        return
    seeds = union([route.join("?seed dblp:title ?own", "?ask ?own ?seed") for route in titled])
    yield Branch(seeds.bind("?seed", "?rec", "?ask ?rec"), list(refs))
    namesakes = seeds.where(f"STRLEN(?own) > {SHORTEST_OWN_TITLE}").join("?rec dblp:title ?own", "?ask ?rec")
    yield _capped(namesakes, list(refs))
    team = _by_same_team(seeds, "?ask ?own")
    team = team.join("?rec dblp:publishedIn ?in", f"{team.variables} ?in")
    team = team.bind("ABS(STRLEN(?own) - STRLEN(?theirs))", "?gap")
    yield _capped(
        team.where('?in = "CoRR" || ?gap <= 3', "?ask ?rec ?shared ?gap"), list(refs), "DESC(?shared) ?gap"
    )


def _doi_iris(doi: str) -> list[str]:
    """Whether dblp escapes a DOI's punctuation is not known."""
    escaped = iri("https://doi.org/" + quote(doi.upper(), safe="/()"), keep="%")
    return sorted({iri("https://doi.org/" + doi.upper()), escaped})


def _by_same_team(seeds: Steps, carried: str) -> Steps:
    """Records by the first or second author and one more of the team; for a team of two, by the first.

    dblp may file those authors under two persons each, so others will do if the titles start alike.
    `carried` holds ?own, the seed's title.
    """
    sized = seeds.optional("?seed dblp:numberOfCreators ?size", f"{carried} ?seed ?size")
    kept = f"{carried} ?needed"
    team = sized.bind("IF(COALESCE(?size, 3) <= 2, 1, 2)", "?needed", f"{kept} ?seed")
    team = team.join("?seed dblp:hasSignature ?by", f"{kept} ?by")
    team = team.join("?by dblp:signatureOrdinal ?rank", f"{kept} ?by ?rank").where(f"?rank <= {TEAM_SIZE}")
    team = team.join("?by dblp:signatureCreator ?person", f"{kept} ?rank ?person")
    records = team.join("?rec dblp:authoredBy ?person", f"{kept} ?rank ?rec")
    counted = records.grouped(f"{kept} ?rec", lead="MIN(?rank)", shared="COUNT(?rank)")
    shared = counted.where("?shared >= ?needed")
    titled = shared.join("?rec dblp:title ?theirs", f"{shared.variables} ?theirs")
    starts = [f"LCASE(SUBSTR({title}, 1, {SHORTEST_OWN_TITLE}))" for title in ("?own", "?theirs")]
    return titled.where(f"?lead <= ?needed || {' = '.join(starts)}", f"{carried} ?rec ?shared ?theirs")


def _by_title(refs: Mapping[int, TitleRef]) -> Iterator[Branch]:
    are_few = len(refs) <= FEW_TITLES
    few_are_typed = sum(not isinstance(ref, PreprintTitleRef) for ref in refs.values()) <= FEW_TITLES
    verbatim = {}
    for place, ref in refs.items():
        is_typed = not isinstance(ref, PreprintTitleRef)
        if ref.loose:
            yield from (_for_one(found, place) for found in word_search.by_halves(ref.text))
            if is_typed:
                yield from (_for_one(found, place) for found in word_search.by_word_starts(ref.text))
            if is_typed and may_be_name(ref.text):
                yield _for_one(word_search.by_name(ref.text), place)
            continue
        in_range = word_search.by_start(ref.text)
        if isinstance(ref, PreprintTitleRef) and ref.is_mirrored and not (are_few and in_range):
            verbatim[place] = untex(ref.text)  # its CoRR record leads to any other spelling
            continue
        if in_range:
            yield _for_one(in_range, place, MOST_OF_ONE_TITLE)
        if not in_range or (is_typed and few_are_typed):
            yield _for_one(word_search.by_words(ref.text), place)
    if verbatim:
        rows = [
            (place, literal(spelling + ending))
            for place, title in verbatim.items()
            for spelling in dict.fromkeys((title, title.capitalize()))
            for ending in ("", ".")
        ]
        yield _capped(values("?ask ?text", rows).join("?rec dblp:title ?text", "?ask ?rec"), list(verbatim))
