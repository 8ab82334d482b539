"""One Paper from the records of one work, with the most authoritative first."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from ..notes import Note, as_notes
from ..papers.paper import Paper, Status
from ..papers.record import Record
from .titles import same_title
from .venues import is_side_track, names_venue_of
from .works import distinct


def merge(
    records: Iterable[Record],
    authority: Mapping[str, int] = {},
    *,
    asked: bool = True,
    pinned: Record | None = None,
) -> Paper:
    """`authority` is by source name. `pinned` is cited whatever its rank.

    `asked`: every source that could know of a publication has answered.
    """
    unique = distinct(records)
    preprint = next((record for record in unique if record.is_preprint), None)
    ranked = sorted(unique, key=lambda record: _rank(record, authority.get(record.source, 0), preprint))
    paper = _led_by(pinned or ranked[0], ranked, "preprint" if asked else "unknown")
    # The arXiv id is the one name that lasts through publication, but only if it leads back to this record.
    leads_back = paper.best == ranked[0] and (preprint is not None or not paper.other_versions)
    return paper.called(f"arxiv:{paper.arxiv_id}") if paper.arxiv_id and leads_back else paper


def shown_as(paper: Paper, version: Record) -> Paper:
    """The paper, as another of its publications."""
    return _led_by(version, paper.records, paper.status).lacking(*paper.shortfalls)


def with_records(
    paper: Paper, more: Sequence[Record], authority: Mapping[str, int], *, is_pinned: bool = False
) -> Paper:
    """`is_pinned`: a publication that leads the paper goes on doing so."""
    if not any(record not in paper.records for record in more):
        return paper
    pinned = paper.best if is_pinned and paper.published else None
    merged = merge([*paper.records, *more], authority, asked=paper.status != "unknown", pinned=pinned)
    if merged.best == paper.best:
        return replace(paper, records=merged.records)
    kept = [note for note in as_notes(paper.notes) if note.kind not in ("retitled", "unconfirmed")]
    return at_version(merged, paper.version).noting(*kept).lacking(*paper.shortfalls)


def at_version(paper: Paper, version: int | None, versions: Sequence[Record] = ()) -> Paper:
    """The paper as its preprint was at `version`, if one was asked for. The latest of `versions` is last."""
    if not version:
        return paper
    name = f"{paper.id}v{version}" if paper.id == f"arxiv:{paper.arxiv_id}" else paper.id
    paper = replace(paper, id=name, version=version)
    for latest in versions[1:]:  # withdrawal is per version
        if latest.withdrawal:
            text = f"About the latest version, v{latest.version}: {latest.withdrawal}"
            paper = paper.noting(Note(text, "withdrawal"))
    return paper


def _led_by(best: Record, records: Sequence[Record], informal: Status) -> Paper:
    others = (record for record in records if record != best)
    paper = Paper(id=best.id, records=(best, *others), status="published" if best.formal else informal)
    preprint = paper.preprint
    server = preprint.venue if preprint and preprint.is_other_preprint else "arXiv"
    server = server or "preprint server"
    if preprint and paper.published and not same_title(preprint.title, best.title):
        text = f'The title changed: "{preprint.title}" on {server}, "{best.title}" as published.'
        return paper.noting(Note(text, "retitled"))
    if preprint and not paper.published and paper.names_a_publication:
        claim = preprint.journal_ref or ", ".join(f"doi:{doi}" for doi in preprint.claimed_dois)
        text = f"Its {server} record names a publication that could not be confirmed: {claim}"
        return paper.noting(Note(text, "unconfirmed"))
    return paper


def _rank(record: Record, authority: int, preprint: Record | None) -> tuple[object, ...]:
    """Publications, then preprints, then their mirrors, then other reports."""
    if not record.formal:
        return 1, not record.is_preprint, not record.is_mirror, record.arxiv_id, -authority
    by_doi = bool(preprint and record.doi.lower() in preprint.claimed_dois)
    by_reference = bool(preprint and names_venue_of(preprint.journal_ref, record))
    earliest_full_paper = (is_side_track(record), record.year or 9999, record.kind != "inproceedings")
    return 0, -authority, not by_doi, not by_reference, *earliest_full_paper, record.id
