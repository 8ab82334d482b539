"""The sources' lists as one list of papers, whose start stays the same however deep they are read.

The lists are taken in steps. Each step ranks all that has been read so far, and adds the papers that are new.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from ..papers.filters import passing
from ..papers.matching import group_works, names, same_work
from ..papers.merging import merge
from ..papers.paper import Paper
from ..papers.query import Query
from ..papers.ranking import Hit, rank
from ..papers.record import Record
from ..papers.refs import TitleRef
from ..sources.protocol import Answer

STEP = 20

_Mark = tuple[str, tuple[str, ...]]


def records_per_paper(source_name: str) -> int:
    """In dblp, a publication and its CoRR mirror are two records."""
    return 2 if source_name == "dblp" else 1


def list_papers(
    query: Query, answers: Mapping[str, Answer], linked: Mapping[str, Paper], depth: int
) -> list[Paper]:
    """`answers` is by source name. `linked` has the arXiv hits among them as whole papers, by arXiv id."""
    listed: list[Paper] = []
    seen: set[_Mark] = set()
    for reach in range(STEP, depth + 1, STEP):
        read = {
            name: replace(
                answer,
                records=answer.records[: reach * records_per_paper(name)],
                total=max(answer.total, len(answer.records)),
            )
            for name, answer in sorted(answers.items())
        }
        for paper in rank(_hits(query, read, linked), query):
            marks = set(map(_mark, paper.records))
            if seen.isdisjoint(marks) and _is_due(paper, query, read):
                listed.append(paper)
                seen |= marks
        if not any(map(_has_more, read.values())):
            break
    return listed


def _has_more(answer: Answer) -> bool:
    return answer.total > len(answer.records)


def _is_due(paper: Paper, query: Query, read: Mapping[str, Answer]) -> bool:
    """In date order, a paper waits while some source has not been read as far as its year."""
    reached = (answer.records[-1].year for answer in read.values() if answer.records and _has_more(answer))
    posted = min((record.year for record in paper.records if record.is_arxiv and record.year), default=None)
    year = (posted if query.sort == "oldest" else None) or paper.year or 0
    return all(query.direction * year <= query.direction * last for last in reached if last)


def _hits(query: Query, read: Mapping[str, Answer], linked: Mapping[str, Paper]) -> list[Hit]:
    owners = _owners(query, read, linked)
    hits: dict[int, Hit] = {}
    for name, answer in read.items():
        counted = set()
        for place, record in enumerate(answer.records):
            if (paper := owners.get(_mark(record))) and id(paper) not in counted:
                counted.add(id(paper))
                hits.setdefault(id(paper), Hit(paper, [])).places.append(place // records_per_paper(name))
    return [Hit(paper, hit.places) for hit in hits.values() if (paper := passing(hit.paper, query))]


def _owners(query: Query, read: Mapping[str, Answer], linked: Mapping[str, Paper]) -> dict[_Mark, Paper]:
    """The one paper that stands for each record."""
    records = [record for answer in read.values() for record in answer.records]
    on_arxiv = [linked[record.arxiv_id] for record in records if record.is_arxiv]
    firsts = {paper.best.id: paper for paper in reversed(on_arxiv)}  # a paper can be posted twice
    owners = {_mark(record): firsts[paper.best.id] for paper in on_arxiv for record in paper.records}
    for work in group_works(record for record in records if _mark(record) not in owners):
        twins = (
            paper for paper in firsts.values() if not work[0].dblp_key and same_work(work[0], paper.best)
        )
        if paper := next(twins, None) or _paper_of(work, query, read.get("arxiv")):
            owners |= dict.fromkeys(map(_mark, work), paper)
    return owners


def _paper_of(work: list[Record], query: Query, from_arxiv: Answer | None) -> Paper | None:
    """A work that arXiv's list does not have."""
    # Otherwise every record of its title is among dblp's hits.
    may_hide_versions = bool(query.venue or query.first_year or query.last_year or query.sort != "relevance")
    paper = merge(work, asked=not (work[0].arxiv_id and may_hide_versions))
    if paper.best.is_mirror:
        # Further down its list arXiv has the paper itself, with an abstract and links to its publication.
        comes_later = from_arxiv and _has_more(from_arxiv) and not names(TitleRef(query.text), paper.best)
        return None if comes_later else paper
    return paper.called(paper.best.id) if may_hide_versions else paper


def _mark(record: Record) -> _Mark:
    return record.id, () if record.arxiv_id or record.dblp_key or record.doi else record.authors
