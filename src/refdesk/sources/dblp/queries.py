"""The SPARQL that asks dblp many questions at once.

Each question is a branch of one UNION that binds `?ask` and `?rec`. The outer query then fetches each record
whole. Only plain joins, title ranges and the word index are used, and every property but the title is
optional.
"""

import json
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from ...papers.folding import typed_words, untex, words
from ...papers.names import split_people
from ...papers.query import Query
from ...papers.refs import ArxivRef, DblpRef, DoiRef, TitleRef
from ...papers.titles import STOP_WORDS, content_words, title_key
from ..batching import Ask

RECORD_PREFIX = "https://dblp.org/rec/"
SEPARATOR = " ;; "
MOST_WORDS = 12
MOST_SEARCH_WORDS = 40
PREFIX_LENGTH = 48
HITS_PER_RANGE = 1000
HITS_PER_WORD_SEARCH = 25
TITLES_WORTH_WORD_SEARCHES = 6
"""A word search also finds a title with other punctuation, but costs ten times as much as a range."""

_OWN = {
    "kind": "bibtexType",
    "year": "yearOfPublication",
    "venue": "publishedIn",
    "book": "publishedInBook",
    "journal": "publishedInJournal",
    "volume": "publishedInJournalVolume",
    "number": "publishedInJournalVolumeIssue",
    "pages": "pagination",
    "school": "thesisAcceptedBySchool",
    "link": "primaryDocumentPage",
    "isbn": "isbn",
}
_SHARED = {"publisher": "publishedBy", "series": "publishedInSeries", "part": "publishedInSeriesVolume"}
_SHORT_PREFIX = r"(re|pre|non|co|bi|de|in|on|few|low|one|two|sub|end|top|out)\w{4}|\w*\d"
# GROUP_CONCAT keeps no order, so each name carries its place.
_LISTS = {name: f"STR(?{name})" for name in ("ask", "class", "page")} | {
    name: f'CONCAT(STR(?{name}Place), " ", ?{name}Name)' for name in ("author", "editor", "peditor")
}


def literal(text: str) -> str:
    """JSON's escapes are SPARQL's too.

    SPARQL reads \\u before anything else, so no backslash may be left to start one.
    """
    return json.dumps(" ".join(text.replace("\\", " ").split()), ensure_ascii=False)


def _iri(url: str, keep: str = "") -> str:
    """Valid whatever is in it, since one bad IRI would sink the whole batch."""
    start, mark, rest = quote(url, safe=":/?#@!$&'()*+,;=~" + keep).partition("#")
    return f"<{start}{mark}{rest.replace('#', '%23')}>"


def cost(ask: Ask) -> float:
    """A share of what one request can carry, in time and in size."""
    if isinstance(ask, Query):
        return 0.25
    if isinstance(ask, TitleRef):
        return 1 / 9 if ask.loose else 1 / 80
    return 1 / 100


def build(asks: Sequence[Ask]) -> str:
    branches = "\nUNION ".join(f"{{ {branch} }}" for branch in _branches(asks))
    singles = ["title", "ptitle", *_OWN, *_SHARED, *(f"p{name}" for name in _SHARED)]
    columns = [f"(SAMPLE(?{name}) AS ?{name}_)" for name in singles]
    columns += [
        f'(GROUP_CONCAT(DISTINCT {item}; separator="{SEPARATOR}") AS ?{name}_)'
        for name, item in _LISTS.items()
    ]
    own = " ".join(f"OPTIONAL {{ ?rec dblp:{path} ?{name} }}" for name, path in (_OWN | _SHARED).items())
    parent = " ".join(f"OPTIONAL {{ ?parent dblp:{path} ?p{name} }}" for name, path in _SHARED.items())
    records = f"""SELECT ?rec {" ".join(columns)} WHERE {{
{{ SELECT DISTINCT ?ask ?rec WHERE {{ {branches} }} }}
?rec dblp:title ?title . {own}
OPTIONAL {{ ?rec dblp:publishedAsPartOf ?parent . ?parent dblp:title ?ptitle . {parent}
  {_people("?parent", "Editor", "peditor")} }}
{_people("?rec", "Editor", "editor")}
{_people("?rec", "Author", "author")}
OPTIONAL {{ ?rec dblp:documentPage ?page }}
OPTIONAL {{ ?rec a ?class }}
}} GROUP BY ?rec"""
    counts = [
        f"UNION {{ SELECT (COUNT(DISTINCT ?rec) AS ?total{place}) WHERE {{ {_matches(ask)} }} }}"
        for place, ask in enumerate(asks)
        if isinstance(ask, Query)
    ]
    return f"""PREFIX dblp: <https://dblp.org/rdf/schema#>
PREFIX ql: <http://qlever.cs.uni-freiburg.de/builtin-functions/>
SELECT * WHERE {{ {{ {records} }} {" ".join(counts)} }}"""


def _people(subject: str, role: str, name: str) -> str:
    return (
        f"OPTIONAL {{ {subject} dblp:hasSignature ?{name} . ?{name} a dblp:{role}Signature ; "
        f"dblp:signatureOrdinal ?{name}Place ; dblp:signatureDblpName ?{name}Name }}"
    )


def _branches(asks: Sequence[Ask]) -> Iterator[str]:
    yield from _by_arxiv_id([(place, ask) for place, ask in enumerate(asks) if isinstance(ask, ArxivRef)])
    if keys := [f"({n} {_iri(RECORD_PREFIX + a.key)})" for n, a in enumerate(asks) if isinstance(a, DblpRef)]:
        yield from _with_other_versions(f"VALUES (?ask ?seed) {{ {' '.join(keys)} }}")
    if dois := [
        f"({n} {iri})" for n, a in enumerate(asks) if isinstance(a, DoiRef) for iri in _doi_iris(a.doi)
    ]:
        yield from _with_other_versions(f"VALUES (?ask ?doi) {{ {' '.join(dois)} }} ?seed dblp:doi ?doi .")
    few_titles = sum(isinstance(ask, TitleRef) for ask in asks) <= TITLES_WORTH_WORD_SEARCHES
    for place, ask in enumerate(asks):
        if isinstance(ask, Query):
            yield f"{{ {_search(ask)} }} BIND({place} AS ?ask)"
        elif isinstance(ask, TitleRef):
            patterns = _near_title(ask.text) if ask.loose else _title(ask.text, by_words=few_titles)
            yield from (f"{pattern} BIND({place} AS ?ask)" for pattern in patterns)


def _doi_iris(doi: str) -> list[str]:
    """Whether dblp escapes a DOI's punctuation is not known."""
    escaped = _iri("https://doi.org/" + quote(doi.upper(), safe="/()"), keep="%")
    return sorted({_iri("https://doi.org/" + doi.upper()), escaped})


def _by_arxiv_id(refs: list[tuple[int, ArxivRef]]) -> Iterator[str]:
    """The CoRR record, and what its team has published since shortly before it."""
    if not refs:
        return
    spellings = {
        "publishedInJournalVolume": ['"abs/{}"'],
        "doi": ["<https://doi.org/10.48550/ARXIV.{}>"],
        "documentPage": ["<http://arxiv.org/abs/{}>", "<https://arxiv.org/abs/{}>"],
    }
    seeds = []
    for path, forms in spellings.items():
        rows = " ".join(
            f'({place} {form.format(ref.id.upper() if path == "doi" else ref.id)} "{ref.year - 2}")'
            for place, ref in refs
            for form in forms
        )
        seeds.append(f"{{ VALUES (?ask ?mark ?since) {{ {rows} }} ?seed dblp:{path} ?mark . }}")
    seed = f"{{ SELECT DISTINCT ?ask ?seed ?since WHERE {{ {' UNION '.join(seeds)} }} }}"
    yield f"{seed} BIND(?seed AS ?rec)"
    yield from _by_same_team(seed, "?rec dblp:yearOfPublication ?when . FILTER(STR(?when) >= ?since)")


def _with_other_versions(seed: str) -> Iterator[str]:
    """The record, those of exactly its title, its authors' preprints, and their titles of about its
    length."""
    same_title = "?seed dblp:title ?same . ?rec dblp:title ?same ."
    yield f"{seed} {same_title} FILTER(?rec = ?seed || STRLEN(?same) > 20)"
    yield from _by_same_team(
        seed,
        "?seed dblp:title ?own . ?rec dblp:title ?theirs . ?rec dblp:publishedIn ?where . "
        'FILTER(?where = "CoRR" || ABS(STRLEN(?own) - STRLEN(?theirs)) <= 3)',
    )


def _by_same_team(seed: str, condition: str) -> Iterator[str]:
    """Records of the seed's first or second author. A larger team must have one more member on them."""
    lead = (
        "VALUES ?place { 1 2 } ?seed dblp:hasSignature ?lead . ?lead dblp:signatureOrdinal ?place . "
        "?lead dblp:signatureCreator ?author . ?rec dblp:authoredBy ?author ."
    )
    other = "?rec dblp:authoredBy ?other . ?seed dblp:authoredBy ?other . FILTER(?other != ?author)"
    yield f"{seed} {lead} {other} {condition}"
    yield f"{seed} ?seed dblp:numberOfCreators ?size . {lead} FILTER(?size <= 2 && ?place = 1) {condition}"


def _title(text: str, *, by_words: bool) -> Iterator[str]:
    """The index sorts titles without regard to case, so a range finds those that start in a given way."""
    typed = " ".join(untex(text).lower().split())
    # Stop before what dblp may spell otherwise, and end on a character that can be raised by one.
    start = re.split(r"[$\\^_{]", text.lower())[0] if "$" in text else typed
    start = re.sub(r"(?<=.{20})[^a-z0-9 ].*", "", start[:PREFIX_LENGTH])
    prefix = re.sub(r"[^a-y0-8]+$", "", start)
    is_telling = bool(prefix) and len(prefix) >= min(len(typed) - 3, 16)
    if is_telling:
        tests = [f"?text >= {literal(prefix)}", f"?text < {literal(prefix[:-1] + chr(ord(prefix[-1]) + 1))}"]
        if len(prefix) < 40 and "$" not in text:  # thousands of titles may start so
            tests.append(f"STRLEN(?text) >= {len(typed) - 4} && STRLEN(?text) <= {len(typed) + 6}")
        matches = f"?rec dblp:title ?text . FILTER({' && '.join(tests)})"
        yield f"{{ SELECT ?rec WHERE {{ {matches} }} LIMIT {HITS_PER_RANGE} }}"
    if by_words or not is_telling:
        yield _nearest_in_length(_index_words(text)[:MOST_WORDS], len(typed))


def _near_title(text: str) -> Iterator[str]:
    """Searches of which one survives a mistyped word, and one that survives words run together."""
    found, length = _index_words(text), len(untex(text))
    if len(found) == 3:
        parts = [found[:2], found[1:], found[::2]]
    else:
        # A letter swapped with a space spoils two words, so the halves do not touch if a word can be spared.
        parts = [found[: len(found) // 2], found[len(found) // 2 + (len(found) > 4) :]]
    if "-" not in text:
        parts.append(_word_starts(text))
    return (_nearest_in_length(part[:MOST_WORDS], length) for part in parts if part)


def _word_starts(text: str) -> list[str]:
    """What can be relied on if hyphens were dropped: "SelfSupervised" may be one word or two."""
    compounds = {} if text.isupper() else {word.lower(): word for word in re.findall(r"\w+[A-Z]\w*", text)}
    starts = []
    for word in _index_words(text):
        if word in compounds:
            if re.match(r"[A-Za-z][a-z]{2}", compounds[word]):
                starts.append(word[:3] + "*")
        elif not re.match(_SHORT_PREFIX, word):
            starts.append(word[:4] + "*" if len(word) > 6 else word)
    return starts


def _index_words(text: str) -> list[str]:
    """How the word index treats accents and symbols is not known, so words that have them are left
    out if possible."""
    as_typed = set(typed_words(untex(text)))
    found = list(dict.fromkeys(content_words(text)))
    return [word for word in found if word in as_typed] or found


def _has_words(found: Sequence[str], variable: str = "text") -> str:
    index = f"?{variable}Index"
    return f"{index} ql:contains-entity ?{variable} . {index} ql:contains-word {literal(' '.join(found))} ."


def _nearest_in_length(found: Sequence[str], length: int) -> str:
    return (
        f"{{ SELECT ?rec WHERE {{ ?rec dblp:title ?text . {_has_words(found)} }} "
        f"ORDER BY ABS(STRLEN(?text) - {length + 1}) ?rec LIMIT {HITS_PER_WORD_SEARCH} }}"
    )


def _spellings(text: str, shortest: int = 1) -> list[list[str]]:
    """The words as typed and, if that differs, without accents."""
    both = (typed_words(untex(text)), words(text))
    kept = ([w for w in one if len(w) >= shortest and w not in STOP_WORDS] or list(one) for one in both)
    return [
        list(one)
        for one in dict.fromkeys(tuple(dict.fromkeys(one))[:MOST_SEARCH_WORDS] for one in kept)
        if one
    ]


def _either(patterns: Sequence[str]) -> str:
    return " UNION ".join(f"{{ {pattern} }}" for pattern in patterns) if len(patterns) > 1 else patterns[0]


def _matches(query: Query) -> str:
    titled, signed = (
        "?rec dblp:title ?text .",
        "?rec dblp:hasSignature ?by . ?by dblp:signatureDblpName ?name .",
    )
    found = _spellings(query.text)
    names = _spellings(split_people(query.author)[0], shortest=2) if query.author_words else []
    patterns = [_either([f"{titled} {_has_words(one)}" for one in found] or [titled])]
    if names:
        patterns.append(_either([f"{signed} {_has_words(one, 'name')}" for one in names]))
    for phrase in re.findall(r'"([^"]*)"', query.text):
        forms = dict.fromkeys("[^a-z0-9]+".join(one) for one in (typed_words(untex(phrase)), words(phrase)))
        patterns.append(f'FILTER(REGEX(?text, {literal("|".join(forms))}, "i"))')
    if query.venue:
        patterns.append((_venue_filter if found or names else _at_venue)(query.venue_names))
    if query.first_year or query.last_year or query.sort != "relevance":
        first, last = query.first_year or 1000, query.last_year or 9999
        patterns.append(
            "?rec dblp:yearOfPublication ?when . "
            f'FILTER(STR(?when) >= "{first:04}" && STR(?when) <= "{last:04}")'
        )
    return " ".join(patterns)


def _venue_filter(venues: Sequence[str]) -> str:
    """A rough first cut. dblp abbreviates journals, so only the start of each word is looked for."""
    tests = []
    for venue in venues:
        parts = [word for word in content_words(venue) if word != "journal"]
        starts = [word[:3] for word in parts] if len(parts) > 1 else parts or [""]
        tests.append(" && ".join(f"CONTAINS(LCASE(?in), {literal(start)})" for start in starts[:MOST_WORDS]))
    return f"?rec dblp:publishedIn ?in . FILTER({' || '.join(tests)})"


def _at_venue(venues: Sequence[str]) -> str:
    """With nothing else to narrow the search, a filter would read every record, so the venue is looked up."""
    spellings = " ".join(literal(form) for venue in venues for form in sorted({venue, venue.upper()}))
    streams = " ".join(
        _iri(f"https://dblp.org/streams/{kind}/{title_key(venue)}")
        for venue in venues
        for kind in ("conf", "journals")
    )
    return (
        f"{{ VALUES ?in {{ {spellings} }} ?rec dblp:publishedIn ?in . }} "
        f"UNION {{ VALUES ?stream {{ {streams} }} ?rec dblp:publishedInStream ?stream . }}"
    )


def _search(query: Query) -> str:
    """The word index does not rank. Of titles that hold all the words, the shortest are most about them."""
    by_year = {"relevance": "", "newest": "DESC(STR(?when)) ", "oldest": "STR(?when) "}[query.sort]
    order = f"ORDER BY {by_year}STRLEN(?text) ?rec LIMIT {query.limit}"
    return f"SELECT DISTINCT ?rec WHERE {{ {_matches(query)} }} {order}"
