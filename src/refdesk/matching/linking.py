"""From a preprint to its publications.

Papers are often retitled on publication, and the same team's sequel looks just the same. So another title is
linked only on further evidence; with less, it is offered as a candidate. The weights are rounded from a
logistic fit on two thirds of the labelled pairs, and `benchmarks/linking.py` measures them on all.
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

POINTS_TO_LINK = 9.5
POINTS_TO_OFFER = 5.0
LEAD_TO_LINK = 2.0
"""Over the next likeliest work."""
MOST_CANDIDATES = 3
OVERLAP_OF_RIVAL = 1.3
"""Two titles of the same words overlap by 2. From here, the team's other paper may be the same work."""
OVERLAP_OF_JOURNAL_VERSION = 0.5
"""After a conference paper, the whole team's article needs less: a journal version often gets a new title."""

_NAMES_A_VENUE = r"[A-Z]{3,}|NeurIPS|(?i:accepted|appear|proceedings)"
_SEQUEL_MARK = (
    r"\+\+|\b(?:II|III|IV)\b|[vV][2-9]\b|\b[2-9](?:\.0)?:|(?i:\bpart \w+|revisited|errat|corrigend|addend)"
)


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
    found = _retitled(preprint, formal, [r for r in pool if r.is_mirror and r not in preprint])
    latest = preprint[0]
    claimed = [
        r for r in formal if r.doi.lower() in latest.claimed_dois and authors_agree(r.authors, latest.authors)
    ]
    return (
        found if found.publications else Link(candidates=tuple(dict.fromkeys((*claimed, *found.candidates))))
    )


def is_settled(listed: Sequence[Record], pool: Sequence[Record]) -> bool:
    """Whether dblp's records of an arXiv id lead to one publication, whatever arXiv's record may add.

    It adds a DOI, a journal reference and the latest title. These choose among several versions, and can
    bring in one under another title, such as the journal version of a conference paper.
    """
    publications = link(listed, pool).publications
    if len(publications) != 1:
        return False
    other_preprints = [record for record in pool if record.is_mirror and record not in listed]
    return not any(
        _is_rival(listed, publications[0], record) and not any(same_work(r, record) for r in other_preprints)
        for record in pool
        if record.formal and record not in publications
    )


def _is_rival(listed: Sequence[Record], publication: Record, other: Record) -> bool:
    """Whether arXiv's record may name `other` in place of `publication`."""
    own = listed[0]
    if (other.year or 0) < (own.year or 0):
        return False
    overlap = _kept_share(listed, other) + _known_share(listed, other)
    may_extend_it = publication.kind != "article" and other.kind == "article"
    if may_extend_it and shared_authors(own.authors, other.authors) == len(own.authors):
        return overlap >= OVERLAP_OF_JOURNAL_VERSION
    return overlap >= OVERLAP_OF_RIVAL and authors_agree(own.authors, other.authors)


def _is_certainly(preprint: Sequence[Record], publication: Record) -> bool:
    if publication.arxiv_id or publication.doi.lower() not in preprint[0].claimed_dois:
        return any(same_work(version, publication) for version in preprint)
    # Authors do mistype DOIs, and do paste that of their other paper.
    if max(similarity(version.title, publication.title) for version in preprint) > 0.9:
        return True
    on_topic = _kept_share(preprint, publication) + _known_share(preprint, publication) >= 0.9
    return on_topic and any(authors_agree(version.authors, publication.authors) for version in preprint)


def _retitled(
    preprint: Sequence[Record], formal: Sequence[Record], other_preprints: Sequence[Record]
) -> Link:
    unclaimed = [
        record
        for record in formal
        if not record.arxiv_id
        and _kept_share(preprint, record) + _known_share(preprint, record) >= 0.6
        and any(authors_agree(version.authors, record.authors) for version in preprint)
        and not any(same_work(other, record) for other in other_preprints)
    ]
    scored = [
        (max(_points(preprint, record, other_preprints) for record in work), work)
        for work in group_works(unclaimed)
    ]
    scored.sort(key=lambda entry: -entry[0])
    if scored:
        (points, work), runner_up = scored[0], scored[1][0] if len(scored) > 1 else 0
        if points >= max(POINTS_TO_LINK, runner_up + LEAD_TO_LINK) and _is_corroborated(preprint, work[0]):
            return Link(tuple(work))
    offered = [min(work, key=is_side_track) for points, work in scored if points >= POINTS_TO_OFFER]
    return Link(candidates=tuple(offered[:MOST_CANDIDATES]))


def _is_corroborated(preprint: Sequence[Record], publication: Record) -> bool:
    """Title and authors alone never link, unless the titles are all but the same."""
    latest = preprint[0]
    marks = [re.findall(_SEQUEL_MARK, record.title) for record in (latest, publication)]
    return marks[0] == marks[1] and (
        names_venue_of(_claims(latest), publication)
        or (bool(latest.abstract) and _known_share(preprint, publication) == 1)
        or any(similarity(version.title, publication.title) > 0.93 for version in preprint)
    )


def _points(preprint: Sequence[Record], publication: Record, other_preprints: Sequence[Record]) -> float:
    likeness = max(similarity(version.title, publication.title) for version in preprint)
    has_likelier_preprint = any(similarity(r.title, publication.title) > likeness for r in other_preprints)
    return (
        1.5 * likeness
        - 2 * has_likelier_preprint
        + _topic_points(preprint, publication)
        + max(_team_points(version, publication) for version in preprint)
        + _place_points(preprint[0], publication)
    )


def _topic_points(preprint: Sequence[Record], publication: Record) -> float:
    new_words = len(_stems(publication.title) - _vocabulary(preprint))
    before, after = _coined_name(preprint[0].title), _coined_name(publication.title)
    return (
        5 * _kept_share(preprint, publication)
        - 1.5 * min(new_words, 4)
        + 2 * (bool(after) and before == after)
        - 1 * (after not in "".join(words(f"{preprint[0].title} {preprint[0].abstract}")))
        - 1 * (before not in title_key(publication.title))
    )


def _team_points(version: Record, publication: Record) -> float:
    shared = shared_authors(version.authors, publication.authors, lenient=True)
    return (
        3.5 * (shared == max(len(version.authors), len(publication.authors)))
        + 2 * shared_authors(version.authors[:1], publication.authors[:1], lenient=True)
        + 0.35 * min(shared, 5)
    )


def _place_points(latest: Record, publication: Record) -> float:
    claims = _claims(latest)
    years = years_in(claims)
    is_named = names_venue_of(claims, publication)
    is_other_year = bool(years) and publication.year not in years
    delay = (publication.year or 0) - (latest.year or 0)
    return (
        1.5 * (is_named and not is_other_year)
        - 2 * (not is_named and bool(re.search(_NAMES_A_VENUE, claims)))
        - 2.5 * is_other_year
        - 3.5 * (delay < 0)
        - 1.5 * min(max(delay - 1, 0), 3)
        - 1.5 * (publication.kind == "article")
    )


def _claims(latest: Record) -> str:
    return f"{latest.comment} {latest.journal_ref}"


def _stems(text: str) -> set[str]:
    return {word.replace("network", "net")[:5].rstrip("s") for word in content_words(text)}


def _vocabulary(preprint: Sequence[Record]) -> set[str]:
    return _stems(preprint[0].abstract).union(*(_stems(version.title) for version in preprint))


def _kept_share(preprint: Sequence[Record], publication: Record) -> float:
    """How much of the preprint's title the publication's has."""
    published = _stems(publication.title)
    return max(len(stems & published) / max(len(stems), 1) for stems in (_stems(v.title) for v in preprint))


def _known_share(preprint: Sequence[Record], publication: Record) -> float:
    """How much of the publication's title the preprint's title and abstract have."""
    published = _stems(publication.title)
    return len(published & _vocabulary(preprint)) / max(len(published), 1)


def _coined_name(title: str) -> str:
    """The "LoRA" of "LoRA: Low-Rank Adaptation"."""
    head, colon, _ = title.partition(":")
    return title_key(head) if colon and len(head.split()) <= 2 else ""
