"""When two records are one work. A title alone joins nothing, and neither does an id."""

from collections.abc import Iterable

from ..papers.links import page_of
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import ArxivRef, DblpRef, DoiRef, Ref, TitleRef, UrlRef
from .people import authors_agree, name_keys
from .titles import same_title, title_key

_KEYED_AUTHORS = 20  # versions of a work share one of their first authors, and some have thousands


def names(ref: Ref, record: Record) -> bool:
    """Whether the record itself carries that id, title or link."""
    match ref:
        case ArxivRef():
            return record.arxiv_id == ref.id
        case DblpRef():
            return record.dblp_key == ref.key
        case DoiRef():
            return record.doi.lower() == ref.doi
        case TitleRef():
            return title_key(record.title) == title_key(ref.text)
        case UrlRef():
            return page_of(ref.url) in map(page_of, record.links)


def same_work(a: Record, b: Record) -> bool:
    """By id, or by title and authors. A publication under another title is for `linking` to find."""
    if a.arxiv_id and b.arxiv_id:
        return a.arxiv_id == b.arxiv_id
    if a.dblp_key and a.dblp_key == b.dblp_key:
        return True
    if not same_title(a.title, b.title):
        return False
    if a.doi and a.doi.lower() == b.doi.lower():
        return True
    # A venue does not print one paper twice: these are editorials, columns or yearly reports.
    if a.formal and b.formal and a.venue == b.venue and a.kind == b.kind and a.kind != "incollection":
        return False
    return authors_agree(a.authors, b.authors)


def is_carried(ref: Ref, records: Iterable[Record]) -> bool:
    """Like `names`, but the DOI that authors gave for their preprint counts too."""
    return any(names(ref, r) or (isinstance(ref, DoiRef) and ref.doi in r.claimed_dois) for r in records)


def is_one(a: Paper, b: Paper) -> bool:
    return not {record.id for record in a.records}.isdisjoint(record.id for record in b.records)


def distinct(records: Iterable[Record]) -> list[Record]:
    return list({(r.source, r.dblp_key or r.id, r.authors[:1]): r for r in records}.values())


def group_works(records: Iterable[Record]) -> list[list[Record]]:
    """Each group is one work, in order of first appearance."""
    groups: list[list[Record]] = []
    by_key: dict[str, list[list[Record]]] = {}
    for record in distinct(records):
        keys = _keys(record)
        nearby = {id(group): group for key in keys for group in by_key.get(key, ())}.values()
        group = next((group for group in nearby if _belongs(record, group)), None)
        if group is None:
            group = []
            groups.append(group)
        group.append(record)
        for key in keys:
            by_key.setdefault(key, []).append(group)
    return groups


def _keys(record: Record) -> list[str]:
    """Records of one work share at least one of these. Thousands are called "Editorial"."""
    title = title_key(record.title)
    signed = (f"{title} {key}" for name in record.authors[:_KEYED_AUTHORS] for key in name_keys(name))
    return [key for key in (record.arxiv_id, record.dblp_key, record.doi.lower(), *signed) if key]


def _belongs(record: Record, group: list[Record]) -> bool:
    """Preprints and publications join through any member; two publications must also fit each other."""
    rivals = (r for r in group if r.formal and record.formal and r.venue == record.venue)
    return all(same_work(record, r) for r in rivals) and any(same_work(record, member) for member in group)
