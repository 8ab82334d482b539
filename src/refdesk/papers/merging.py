"""One Paper from the records of one work, with the most authoritative first."""

from collections.abc import Iterable, Sequence

from .matching import distinct
from .paper import Paper, Status
from .record import Record
from .titles import same_title
from .venues import is_side_track, names_venue_of


def merge(
    records: Iterable[Record],
    *,
    asked: bool = True,
    pinned: Record | None = None,
    version: int | None = None,
    candidates: Iterable[Record] = (),
) -> Paper:
    """`asked`: every source that could know of a publication has answered.

    `pinned` is cited whatever its rank.
    """
    unique = distinct(records)
    preprint = next((record for record in unique if record.is_arxiv), None)
    ranked = sorted(unique, key=lambda record: _authority(record, preprint))
    best = pinned or ranked[0]
    status: Status = "published" if best.formal else "preprint" if asked else "unknown"
    paper = Paper(
        id=best.id,
        records=(best, *(record for record in ranked if record != best)),
        status=status,
        version=version,
        candidates=tuple(candidates),
    )
    # The arXiv id is the one name that lasts through publication, but only if it leads back to this record.
    leads_back = best == ranked[0] and (preprint is not None or not paper.other_versions)
    if paper.arxiv_id and leads_back:
        paper = paper.called(f"arxiv:{paper.arxiv_id}" + (f"v{version}" if version else ""))
    return paper.noting(*_notes(paper))


def later_withdrawal(versions: Sequence[Record]) -> list[str]:
    """Withdrawal is per version.

    A note for the reader of `versions[0]`, if the latest one looks withdrawn.
    """
    shown, latest = versions[0], versions[-1]
    withdrawal = shown.version != latest.version and merge([latest]).withdrawal
    return [f"About the latest version, v{latest.version}: {withdrawal}"] if withdrawal else []


def _authority(record: Record, preprint: Record | None) -> tuple[object, ...]:
    """Formal dblp, the publisher's record, arXiv, then the CoRR mirror."""
    if not record.formal:
        return (2 if record.is_arxiv else 3 if record.is_mirror else 4, record.arxiv_id)
    by_doi = bool(preprint and record.doi.lower() in preprint.claimed_dois)
    by_reference = bool(preprint and names_venue_of(preprint.journal_ref, record))
    earliest_full_paper = (is_side_track(record), record.year or 9999, record.kind != "inproceedings")
    return (0 if record.dblp_key else 1, not by_doi, not by_reference, *earliest_full_paper, record.id)


def _notes(paper: Paper) -> list[str]:
    preprint = paper.preprint
    if not preprint:
        return []
    if paper.published:
        retitled = not same_title(preprint.title, paper.best.title)
        return [
            f'The title changed: "{preprint.title}" on arXiv, "{paper.best.title}" as published.'
        ] * retitled
    claim = preprint.journal_ref or ", ".join(f"doi:{doi}" for doi in preprint.claimed_dois)
    return [f"Its arXiv record names a publication that could not be confirmed: {claim}"] * bool(claim)
