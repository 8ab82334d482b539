"""From a preprint to its publications.

Papers are often retitled on publication, and the same team's sequel looks just the same. So another title is
linked only on further evidence; with less, it is offered as a candidate.
"""

import re
from collections.abc import Sequence

from msgspec import Struct

from ..papers.record import Record
from ..papers.words import words
from .people import authors_agree, shared_authors
from .titles import content_words, similarity, title_key
from .venues import is_side_track, names_venue_of, years_in
from .works import group_works, same_work

POINTS_TO_LINK = 9.5  # high, for a wrong link cites the wrong paper
POINTS_TO_OFFER = 5.0  # low, for a wrong offer costs a glance
LEAD_TO_LINK = 2.0  # over the next likeliest work
MOST_CANDIDATES = 3  # as many as a reader will compare
MOST_NEW_WORDS, MOST_SHARED_AUTHORS, MOST_YEARS_LATE = 4, 5, 3  # so that no count outweighs all other clues
# Two titles of the same words overlap by 2.
OVERLAP_OF_RIVAL = 1.3  # from here, the team's other paper may be the same work
OVERLAP_OF_JOURNAL_VERSION = 0.5  # less, for the whole team's later article often gets a new title
OVERLAP_OF_CANDIDATE = 0.6  # below this, it is on another topic
OVERLAP_WITH_DOI = 0.9  # more than a candidate's, for a DOI links without points
LIKENESS_OF_REWORDED = 0.93  # the titles differ by a few letters
LIKENESS_WITH_DOI = 0.9  # by a word: with the DOI, enough even if the authors are spelt otherwise
STEM_LENGTH = 5  # joins "learns" and "learning"

_NAMES_A_VENUE = r"[A-Z]{3,}|NeurIPS|(?i:accepted|appear|proceedings)"
_SEQUEL_MARK = (
    r"\+\+|\b(?:II|III|IV)\b|[vV][2-9]\b|\b[2-9](?:\.0)?:|(?i:\bpart \w+|revisited|errat|corrigend|addend)"
)


class Clue(Struct, frozen=True):
    name: str
    weight: float
    amount: float


class Link(Struct, frozen=True):
    publications: tuple[Record, ...] = ()
    candidates: tuple[Record, ...] = ()
    """Not linked, for lack of evidence."""


def link(preprint: Sequence[Record], pool: Sequence[Record]) -> Link:
    """`preprint` is the records of one arXiv paper, arXiv's latest first. `pool` may hold anything."""
    formal = [record for record in pool if record.formal]
    certain = [record for record in formal if _is_certainly(preprint, record)]
    if certain:
        return Link(tuple(r for r in formal if r in certain or any(same_work(r, other) for other in certain)))
    found = _retitled(preprint, pool)
    claimed = [r for r in formal if r.doi.lower() in preprint[0].claimed_dois and _is_by_team(preprint, r)]
    offered = tuple(dict.fromkeys((*claimed, *found.candidates)))
    return found if found.publications else Link(candidates=offered)


def is_settled(listed: Sequence[Record], pool: Sequence[Record]) -> bool:
    """Whether dblp's records of an arXiv id lead to one publication, whatever arXiv's record may add.

    It adds a DOI, a journal reference and the latest title. These choose among several versions, and can
    bring in one under another title, such as the journal version of a conference paper.
    """
    publications = link(listed, pool).publications
    if len(publications) != 1:
        return False
    others = [record for record in _unclaimed(listed, pool) if record not in publications]
    return not any(_is_rival(listed, publications[0], record) for record in others)


def _is_rival(listed: Sequence[Record], publication: Record, other: Record) -> bool:
    """Whether arXiv's record may name `other` in place of `publication`."""
    own = listed[0]
    if (other.year or 0) < (own.year or 0):
        return False
    may_extend_it = publication.kind != "article" and other.kind == "article"
    if may_extend_it and shared_authors(own.authors, other.authors) == len(own.authors):
        return _overlap(listed, other) >= OVERLAP_OF_JOURNAL_VERSION
    return _overlap(listed, other) >= OVERLAP_OF_RIVAL and authors_agree(own.authors, other.authors)


def _is_certainly(preprint: Sequence[Record], publication: Record) -> bool:
    if publication.arxiv_id or publication.doi.lower() not in preprint[0].claimed_dois:
        return any(same_work(version, publication) for version in preprint)
    if preprint[0].is_other_preprint and _is_by_team(preprint, publication):
        return True  # the server itself has matched the two
    # Authors do mistype DOIs, and do paste that of their other paper.
    is_on_topic = _overlap(preprint, publication) >= OVERLAP_WITH_DOI and _is_by_team(preprint, publication)
    return is_on_topic or _likeness(preprint, publication) > LIKENESS_WITH_DOI


def _unclaimed(preprint: Sequence[Record], pool: Sequence[Record]) -> list[Record]:
    """The publications that are no other preprint's."""
    others = [record for record in pool if record.is_mirror and record not in preprint]
    return [record for record in pool if record.formal and not any(same_work(r, record) for r in others)]


def contenders(preprint: Sequence[Record], pool: Sequence[Record]) -> list[Record]:
    on_topic = [r for r in _unclaimed(preprint, pool) if _overlap(preprint, r) >= OVERLAP_OF_CANDIDATE]
    return [record for record in on_topic if not record.arxiv_id and _is_by_team(preprint, record)]


def _retitled(preprint: Sequence[Record], pool: Sequence[Record]) -> Link:
    def points(record: Record) -> float:
        return sum(clue.weight * clue.amount for clue in clues(preprint, record, pool))

    scored = [(max(map(points, work)), work) for work in group_works(contenders(preprint, pool))]
    scored.sort(key=lambda entry: -entry[0])
    if scored:
        best, work = scored[0]
        has_lead = all(best >= score + LEAD_TO_LINK for score, _ in scored[1:])
        if best >= POINTS_TO_LINK and has_lead and _is_corroborated(preprint, work[0]):
            return Link(tuple(work))
    offered = [min(work, key=is_side_track) for score, work in scored if score >= POINTS_TO_OFFER]
    return Link(candidates=tuple(offered[:MOST_CANDIDATES]))


def _is_corroborated(preprint: Sequence[Record], publication: Record) -> bool:
    """Title and authors alone never link, unless the titles are all but the same."""
    latest = preprint[0]
    marks = [re.findall(_SEQUEL_MARK, record.title) for record in (latest, publication)]
    return marks[0] == marks[1] and (
        names_venue_of(f"{latest.comment} {latest.journal_ref}", publication)
        or (bool(latest.abstract) and _stems(publication.title) <= _vocabulary(preprint))
        or _likeness(preprint, publication) > LIKENESS_OF_REWORDED
    )


def clues(preprint: Sequence[Record], publication: Record, pool: Sequence[Record]) -> list[Clue]:
    """The weights are rounded from a logistic fit; `benchmarks/fit_linking.py` sets a new one beside them."""
    latest, title, team = preprint[0], publication.title, publication.authors
    likeness, claims = _likeness(preprint, publication), f"{latest.comment} {latest.journal_ref}"
    name_before, name_after = _coined_name(latest.title), _coined_name(title)
    authors = max((v.authors for v in preprint), key=lambda own: shared_authors(own, team, lenient=True))
    shared = shared_authors(authors, team, lenient=True)
    others = [record for record in pool if record.is_mirror and record not in preprint]
    is_named = names_venue_of(claims, publication)
    is_other_year = bool(years_in(claims)) and publication.year not in years_in(claims)
    delay = (publication.year or 0) - (latest.year or 0)
    return [
        Clue("title likeness", 1.5, likeness),
        Clue("share of title kept", 5, _kept_share(preprint, publication)),
        Clue("new words", -1.5, min(len(_stems(title) - _vocabulary(preprint)), MOST_NEW_WORDS)),
        Clue("coined name added", -1, name_after not in "".join(words(f"{latest.title} {latest.abstract}"))),
        Clue("coined name dropped", -1, name_before not in title_key(title)),
        Clue("likelier preprint", -2, _likeness(others, publication) > likeness),
        Clue("same team", 3.5, shared == max(len(authors), len(team))),
        Clue("same first author", 2, shared_authors(authors[:1], team[:1], lenient=True)),
        Clue("shared authors", 0.35, min(shared, MOST_SHARED_AUTHORS)),
        Clue("venue named", 1.5, is_named and not is_other_year),
        Clue("other venue named", -2, not is_named and bool(re.search(_NAMES_A_VENUE, claims))),
        Clue("other year named", -2.5, is_other_year),
        Clue("published earlier", -3.5, delay < 0),
        Clue("years late", -1.5, min(max(delay - 1, 0), MOST_YEARS_LATE)),
        Clue("journal article", -1.5, publication.kind == "article"),
    ]


def _is_by_team(preprint: Sequence[Record], publication: Record) -> bool:
    return any(authors_agree(version.authors, publication.authors) for version in preprint)


def _likeness(preprint: Sequence[Record], publication: Record) -> float:
    return max((similarity(version.title, publication.title) for version in preprint), default=0)


def _stems(text: str) -> set[str]:
    return {word.replace("network", "net")[:STEM_LENGTH].rstrip("s") for word in content_words(text)}


def _vocabulary(preprint: Sequence[Record]) -> set[str]:
    return _stems(preprint[0].abstract).union(*(_stems(version.title) for version in preprint))


def _kept_share(preprint: Sequence[Record], publication: Record) -> float:
    """How much of the preprint's title the publication's has."""
    published = _stems(publication.title)
    return max(len(stems & published) / max(len(stems), 1) for stems in (_stems(v.title) for v in preprint))


def _overlap(preprint: Sequence[Record], publication: Record) -> float:
    """The share kept, plus how much of the publication's title the preprint's title and abstract have."""
    stems = _stems(publication.title)
    return _kept_share(preprint, publication) + len(stems & _vocabulary(preprint)) / max(len(stems), 1)


def _coined_name(title: str) -> str:
    """The "LoRA" of "LoRA: Low-Rank Adaptation"."""
    head, colon, _ = title.partition(":")
    return title_key(head) if colon and len(head.split()) <= 2 else ""
