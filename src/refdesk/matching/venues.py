"""Recognising a venue in what people write."""

import re
from functools import lru_cache

from ..papers.record import Record
from ..papers.words import words

_ALIASES = (
    ("NeurIPS", "NIPS", "Neural Information Processing Systems"),
    ("ICML", "International Conference on Machine Learning"),
    ("ICLR", "International Conference on Learning Representations"),
    ("CVPR", "Computer Vision and Pattern Recognition"),
    ("ICCV", "International Conference on Computer Vision"),
    ("ECCV", "European Conference on Computer Vision"),
    ("NAACL", "NAACL-HLT", "HLT-NAACL"),
    ("KDD", "SIGKDD"),
    ("WWW", "TheWebConf", "The Web Conference"),
    ("ACM Multimedia", "ACM MM", "ACMMM"),
    ("SIGMOD", "SIGMOD Conference"),
    ("VLDB", "PVLDB", "Proc. VLDB Endow."),
    ("JMLR", "J. Mach. Learn. Res."),
    ("TMLR", "Trans. Mach. Learn. Res."),
    ("JAIR", "J. Artif. Intell. Res."),
    ("TACL", "Trans. Assoc. Comput. Linguistics"),
    ("TPAMI", "PAMI", "IEEE Trans. Pattern Anal. Mach. Intell."),
    ("IJCV", "Int. J. Comput. Vis."),
    ("TKDE", "IEEE Trans. Knowl. Data Eng."),
    ("CACM", "Commun. ACM"),
    ("JACM", "J. ACM"),
)
_FILLERS = frozenset({"of", "the", "on", "and", "in", "for"})
_SIDE_TRACK = (
    r"(?i)workshop|@|companion|adjunct|abstract|\bdemo|student|doctoral|tutorial|tiny papers|challenge"
    r"|^CVPRW|^ICCVW|posters\b"
)


@lru_cache(maxsize=1000)
def venue_aliases(name: str) -> tuple[str, ...]:
    def is_it(alias: str) -> bool:
        return mentions(name, alias) and len(_venue_words(name)) == len(_venue_words(alias))

    group = next((group for group in _ALIASES if any(map(is_it, group))), ())
    return tuple(dict.fromkeys((name, *group)))


def _venue_words(text: str) -> list[str]:
    """A year that is glued on, as in "CVPR2019", is split off."""
    return [part for word in words(text) for part in re.findall(r"\d+|\D+", word) if part not in _FILLERS]


def mentions(text: str, name: str) -> bool:
    """Whether a venue's name is in the text. In a name of several words, either side may abbreviate them."""
    wanted, found = _venue_words(name), _venue_words(text)
    if len(wanted) <= 1:
        return bool(wanted) and wanted[0] in found
    return any(
        all(a.startswith(b) or b.startswith(a) for a, b in zip(wanted, found[start:], strict=False))
        for start in range(len(found) - len(wanted) + 1)
    )


def names_venue_of(text: str, record: Record) -> bool:
    """Whether free text, such as arXiv's comment, names the place where the record appeared."""
    short = re.sub(r" \(.*| Workshops?$| Datasets and Benchmarks$", "", record.venue)
    names = [alias for part in {short, *short.split("/")} for alias in venue_aliases(part)]
    return any(mentions(text, name) for name in names)


def says_it_appeared(comment: str) -> bool:
    """False if arXiv's comment names a venue only as where the paper was sent, or was turned down."""
    if re.search(r"(?i)reject|declined|turned down|withdrawn from|not (been )?accepted", comment):
        return False
    return "accept" in comment.lower() or not re.search(r"(?i)submi(t|ssion)|under review", comment)


def years_in(text: str) -> set[int]:
    """The years that free text names, also when glued to a venue."""
    return {int(year) for year in re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", text)}


def is_at(record: Record, venue: str) -> bool:
    """For a search filter."""
    return record.formal and any(mentions(record.venue, name) for name in venue_aliases(venue))


def is_brief(record: Record) -> bool:
    pages = re.fullmatch(r"(\d+)-+(\d+)", record.pages)
    return bool(pages and 0 <= int(pages[2]) - int(pages[1]) < 3)


def is_side_track(record: Record) -> bool:
    """A workshop paper, an abstract or the like, which a full paper of the same title outranks."""
    return (
        is_brief(record)
        or record.kind not in ("inproceedings", "article")
        or bool(re.search(_SIDE_TRACK, record.venue) or "Workshop" in record.booktitle)
    )
