"""dblp's SPARQL endpoint. Queries run for real, with QLever's word index and caseless ranges spelled out."""

import json
import re

import pyoxigraph


def answer(query, listings):
    def word_filters(match):
        return " ".join(
            rf'FILTER(REGEX({match[1]}, "(^|\\W){word}(\\W|$)", "i"))' for word in match[2].split()
        )

    query = re.sub(
        r'\?\w+ ql:contains-entity (\?\w+) \. \?\w+ ql:contains-word "([^"]*)" \.', word_filters, query
    )
    query = re.sub(r'\?text (>=|<) "', r'LCASE(?text) \1 "', query)
    store = pyoxigraph.Store()
    store.load(_PREFIXES + "".join(map(_turtle, listings)), pyoxigraph.RdfFormat.TURTLE)
    return store.query(query).serialize(format=pyoxigraph.QueryResultsFormat.JSON)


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
        "title": listing.title + "." * (listing.title[-1] not in "?!"),
        "yearOfPublication": str(listing.year),
        "publishedIn": listing.venue,
        "publishedInBook" if listing.booktitle else "publishedInJournal": listing.venue,
        "publishedInJournalVolume": listing.volume,
        "pagination": listing.pages,
    }
    facts = [f":{name} {json.dumps(text)}" for name, text in texts.items() if text]
    facts += [f":bibtexType b:{'Inproceedings' if listing.booktitle else 'Article'}"]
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
