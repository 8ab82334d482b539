"""dblp's SPARQL endpoint. Queries run for real, with QLever's word index and caseless ranges spelled out."""

import json
import re
import unicodedata

import pyoxigraph


def answer(query, listings):
    """A whole word must have its accents, and `word*` need not."""

    def with_words(match):
        variable, wanted = match[1], match[2].split()
        if variable == "?name":
            texts = {name for listing in listings for name in (*listing.authors, *listing.editors)}
        else:
            texts = set(map(_title, listings))
        found = [text for text in sorted(texts) if all(_has_word(text, word) for word in wanted)]
        return f"VALUES {variable} {{ {' '.join(map(json.dumps, found))} }}"

    query = re.sub(
        r'\?\w+ ql:contains-entity (\?\w+) \. \?\w+ ql:contains-word "([^"]*)" \.', with_words, query
    )
    query = re.sub(r'\?text (>=|<) "', r'LCASE(?text) \1 "', query)
    store = pyoxigraph.Store()
    store.load(_PREFIXES + "".join(map(_turtle, listings)), pyoxigraph.RdfFormat.TURTLE)
    return store.query(query).serialize(format=pyoxigraph.QueryResultsFormat.JSON)


def _has_word(text, word):
    found = re.findall(r"[^\W_]+", text.lower())
    if word.endswith("*"):
        return any(_unaccented(each).startswith(_unaccented(word[:-1])) for each in found)
    return word in found


def _unaccented(word):
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def _title(listing):
    return listing.title if listing.title[-1] in "?!" else listing.title + "."


_PREFIXES = (
    "@prefix : <https://dblp.org/rdf/schema#> . @prefix b: <http://purl.org/net/nknouf/ns/bibtex#> .\n"
)


def _signatures(names, role):
    people = ((place, name, re.sub(r"[^a-z]", "", name.lower())) for place, name in enumerate(names, 1))
    return [
        f":{role.lower()}edBy <https://dblp.org/pid/{pid}> ; :hasSignature [ a :{role}Signature ; "
        f":signatureOrdinal {place} ; :signatureDblpName {json.dumps(name)} ; "
        f":signatureCreator <https://dblp.org/pid/{pid}> ]"
        for place, name, pid in people
    ]


def _turtle(listing):
    texts = {
        "title": _title(listing),
        "publishedIn": listing.venue,
        "publishedInBook" if listing.booktitle else "publishedInJournal": listing.venue,
        "publishedInJournalVolume": listing.volume,
        "pagination": listing.pages,
    }
    facts = [f":{name} {json.dumps(text)}" for name, text in texts.items() if text]
    facts += [f":bibtexType b:{'Inproceedings' if listing.booktitle else 'Article'}"]
    facts += [f':yearOfPublication "{listing.year}"^^<http://www.w3.org/2001/XMLSchema#gYear>']
    facts += [f":numberOfCreators {len(listing.authors)}"]
    facts += _signatures(listing.authors, "Author") + ["a :Informal"] * (listing.venue == "CoRR")
    if listing.doi:
        facts.append(f":doi <https://doi.org/{listing.doi.upper()}>")
    if link := listing.link or (listing.doi and f"https://doi.org/{listing.doi}"):
        facts.append(f":primaryDocumentPage <{link}> ; :documentPage <{link}>")
    if listing.booktitle:
        volume = [f":title {json.dumps(listing.booktitle)}", *_signatures(listing.editors, "Editor")]
        facts.append(f":publishedAsPartOf <https://dblp.org/rec/{listing.key}-volume>")
        facts[-1] += f" . <https://dblp.org/rec/{listing.key}-volume> {' ; '.join(volume)}"
    return f"<https://dblp.org/rec/{listing.key}> {' ; '.join(facts)} .\n"
