"""What a typed title or a search asks of dblp's sorted titles and its word index.

That index splits at every character that is no letter or digit, and does not rank. A whole word must have
its accents, and `word*` need not.
"""

import re
from collections.abc import Iterator, Sequence

from ...matching.titles import STOP_WORDS, content_words, title_key
from ...matching.venues import filter_aliases
from ...papers.intent import phrases_in
from ...papers.people import split_people
from ...papers.query import Query
from ...papers.words import typed_words, words
from ...tex.decoding import untex
from .steps import Steps, iri, literal, titles_starting, union, values, with_words, year

PREFIX_LENGTH = 48
TELLING_PREFIX = 16
"""A shorter start may be that of tens of thousands of titles."""
MOST_IN_RANGE = 50_000
"""Their lengths are measured, which takes the server about a microsecond each."""
HITS_PER_WORD_SEARCH = 25
MOST_OF_ONE_NAME = 100
WORDS_OF_A_TITLE = 5
"""Each word costs the server its whole list of titles, and so many single a title out."""
MOST_SEARCH_WORDS = 40
SHORTEST_PREFIX = 4
"""A shorter word starts too many others to be asked for as `word*`."""

_COMMONEST_WORDS = frozenset(
    "algorithm analysis approach based data deep design detection efficient image language large learning "  # noqa: SIM905
    "method model models multi network networks neural system systems time using".split()
)
_SHORT_PREFIX = r"(re|pre|non|co|bi|de|in|on|few|low|one|two|sub|end|top|out)\w{4}|\w*\d"
_ACCENTED = "[^ -~]"
_GAP = "[^a-z0-9]"


def by_start(title: str) -> Steps | None:
    """The records whose title starts like this one. None if too little of its start can be relied on."""
    typed = " ".join(untex(title).lower().split())
    # Stop before what dblp may spell otherwise, and end on a character that can be raised by one.
    start = re.split(r"[$\\^_{]", title.lower())[0] if "$" in title else typed
    start = re.sub(r"(?<=.{20})[^a-z0-9 ].*", "", start[:PREFIX_LENGTH])
    prefix = re.sub(r"[^a-y0-8]+$", "", start)
    if not prefix or len(prefix) < min(len(typed) - 3, TELLING_PREFIX):
        return None
    found = titles_starting(prefix, MOST_IN_RANGE)
    if len(prefix) < 40 and "$" not in title:  # thousands of titles may start so
        return found.where(f"STRLEN(?text) >= {len(typed) - 4} && STRLEN(?text) <= {len(typed) + 6}")
    return found


def by_words(title: str) -> Steps:
    """Also finds a title with other punctuation, but costs several times as much as a range."""
    return _nearest_in_length(_index_words(title), title)


def by_halves(title: str) -> Iterator[Steps]:
    """Searches of which one survives a mistyped word."""
    found = _index_words(title)
    if len(found) == 3:
        parts = [found[:2], found[1:], found[::2]]
    else:
        # A letter swapped with a space spoils two words, so the halves do not touch if a word can be spared.
        middle = len(found) // 2
        parts = [found[:middle], found[middle + 1 :] if len(found) > 4 else found[middle:]]
    return (_nearest_in_length(part, title) for part in parts if part)


def by_word_starts(title: str) -> Iterator[Steps]:
    """What can be relied on if hyphens were dropped: "SelfSupervised" may be one word or two."""
    if "-" in title:
        return
    compounds = {} if title.isupper() else {w.lower(): w for w in re.findall(r"\w+[A-Z]\w*", title)}
    starts = []
    for word in _index_words(title):
        if word in compounds:
            if re.match(r"[A-Za-z][a-z]{2}", compounds[word]):
                starts.append(word[:3] + "*")
        elif word in _COMMONEST_WORDS or not re.match(_SHORT_PREFIX, word):
            starts.append(word[:4] + "*" if len(word) > 6 and word not in _COMMONEST_WORDS else word)
    if starts:
        yield _nearest_in_length(starts, title)


def by_name(name: str) -> Steps:
    """The records whose title has this before its colon. Punctuation's place in a range is not known."""
    start = literal(untex(name).lower() + ":")
    titles = with_words(_index_words(name), "?text").where(f"STRSTARTS(LCASE(?text), {start})")
    return titles.join("?rec dblp:title ?text", "?rec ?text").first(MOST_OF_ONE_NAME, "?rec")


def _index_words(title: str) -> list[str]:
    """dblp may spell accents and symbols otherwise, so words that have them are left out if possible."""
    as_typed = set(typed_words(untex(title)))
    found = list(dict.fromkeys(content_words(title)))
    return [word for word in found if word in as_typed] or found


def _nearest_in_length(found: Sequence[str], title: str) -> Steps:
    rarest = sorted(found, key=lambda word: (word in _COMMONEST_WORDS, -len(word)))[:WORDS_OF_A_TITLE]
    distance = f"ABS(STRLEN(?text) - {len(untex(title)) + 1})"
    titles = with_words(rarest, "?text").join("?rec dblp:title ?text", "?rec ?text")
    return titles.first(HITS_PER_WORD_SEARCH, f"{distance} ?rec")


def matches(query: Query) -> Steps:
    """Every record that may fit, with its title as ?text. The search starts from the rarest thing given."""
    title_words = _spellings(query.text)
    person = split_people(query.author)[0] if query.author_words else ""
    if title_words:
        found = _having(title_words, "?text").join("?rec dblp:title ?text", "?rec ?text")
    else:
        found = _signed_by(person) if person else _at_venue(filter_aliases(query.venue))
        found = found.join("?rec dblp:title ?text", "?rec ?text")
    for phrase in phrases_in(query.text):
        forms = dict.fromkeys((typed_words(untex(phrase)), words(phrase)))
        found = found.where(" || ".join(_holds("?text", *form) for form in forms))
    if query.first_year or query.last_year or query.sort != "relevance":
        found = found.join("?rec dblp:yearOfPublication ?year", "?rec ?text ?year")
        found = found.where(
            f"?year >= {year(query.first_year or 1000)} && ?year <= {year(query.last_year or 9999)}"
        )
    kept = found.variables
    if query.venue and (title_words or person):
        found = found.join("?rec dblp:publishedIn ?in", f"{kept} ?in").where(
            _venue_test(filter_aliases(query.venue)), kept
        )
    if person and title_words:  # cheaper than a second word search
        found = found.join("?rec dblp:hasSignature ?by", f"{kept} ?by")
        found = found.join("?by dblp:signatureDblpName ?name", f"{kept} ?name")
        found = found.where(" || ".join(_holds_all("?name", one) for one in _name_spellings(person)), kept)
    return found


def best_matches(query: Query) -> Steps:
    """Of titles that hold all the words, the shortest are most about them."""
    by_year = {"relevance": "", "newest": "DESC(?year) ", "oldest": "?year "}[query.sort]
    return matches(query).first(query.limit, f"{by_year}STRLEN(?text) ?rec")


def _spellings(text: str) -> list[tuple[str, ...]]:
    """The words as typed and, if that differs, folded."""
    found = []
    for spelling in (typed_words(untex(text)), words(text)):
        telling = [word for word in spelling if word not in STOP_WORDS] or spelling
        found.append(tuple(dict.fromkeys(telling))[:MOST_SEARCH_WORDS])
    return [spelling for spelling in dict.fromkeys(found) if spelling]


def _name_spellings(person: str) -> list[tuple[str, ...]]:
    """Without initials. "Schoelkopf" may be Schölkopf, and the other way round."""
    written_out = person.lower().translate(str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"}))
    contracted = re.sub(r"(?<=[aou])e(?=\w)", "", person.lower())
    spellings = (typed_words(untex(person)), *map(words, (person, written_out, contracted)))
    return list(dict.fromkeys(tuple(w for w in one if len(w) > 1) or one for one in spellings))


def _having(spellings: Sequence[Sequence[str]], variable: str) -> Steps:
    """Words are asked for as prefixes, to which accents do not matter; a test then drops longer words."""
    branches = []
    for spelling in spellings:
        prefixes = [
            word for word in spelling if len(word) >= SHORTEST_PREFIX and word not in _COMMONEST_WORDS
        ]
        found = with_words([f"{word}*" if word in prefixes else word for word in spelling], variable)
        branches.append(found.where(_holds_all(variable, prefixes)) if prefixes else found)
    return union(branches)


def _holds_all(variable: str, found: Sequence[str]) -> str:
    return " && ".join(_holds(variable, word) for word in found)


def _holds(variable: str, *phrase: str) -> str:
    """A test for these words in a row, in which any letter may have an accent."""
    spelled = ("".join(f"({letter}|{_ACCENTED})" for letter in word) for word in phrase)
    pattern = f"(^|{_GAP}){f'{_GAP}+'.join(spelled)}({_GAP}|$)"
    return f'REGEX({variable}, {literal(pattern)}, "i")'


def _signed_by(person: str) -> Steps:
    signatures = _having(_name_spellings(person), "?name").join("?by dblp:signatureDblpName ?name", "?by")
    return signatures.join("?rec dblp:hasSignature ?by", "?rec")


def _venue_test(venues: Sequence[str]) -> str:
    """A rough first cut. dblp abbreviates journals, so only the start of each word is looked for."""
    tests = []
    for venue in venues:
        parts = [word for word in content_words(venue) if word != "journal"]
        starts = [word[:3] for word in parts] if len(parts) > 1 else parts or [""]
        tests.append(" && ".join(f"CONTAINS(LCASE(?in), {literal(s)})" for s in starts[:MOST_SEARCH_WORDS]))
    return " || ".join(tests)


def _at_venue(venues: Sequence[str]) -> Steps:
    """With nothing else to narrow the search, a test would read every record, so the venue is looked up."""
    spellings = [[literal(form)] for venue in venues for form in sorted({venue, venue.upper()})]
    streams = [
        [iri(f"https://dblp.org/streams/{kind}/{title_key(venue)}")]
        for venue in venues
        for kind in ("conf", "journals")
    ]
    by_name = values("?in", spellings).join("?rec dblp:publishedIn ?in", "?rec")
    by_stream = values("?stream", streams).join("?rec dblp:publishedInStream ?stream", "?rec")
    return union([by_name, by_stream])
