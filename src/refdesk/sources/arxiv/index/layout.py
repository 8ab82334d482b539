"""Format 1 of arXiv's index: its files, how records are packed, and how text is stemmed for the word index.

The snapshot's records are in one file, and each update's in another. The word index knows which are current.
Text is stored as it came, and is tidied only when it is read. A change to `stems` needs a new format.
"""

from collections.abc import Sequence

import msgspec

from ....index.folding import ASCII_FOLDING, folded
from ....index.tables import line_of, packed
from ....matching.stems import stems
from ....matching.titles import STOP_WORDS
from ....papers.record import Record
from ....papers.refs import claimed_dois
from ....papers.words import words
from ....tex.accents import with_accents
from ....text import one_line

WORDS_FOLDER = "words"
PER_BLOCK = 16
PER_FILE = 1 << 28
"""A record's number is its file's number times this, plus its block's times `PER_BLOCK`, plus its place."""
START, END = "^", "$"
"""Stand around a title's stems. `START` also marks the first author's names."""
_EFFORT = 1  # more makes the blocks a tenth smaller, and takes half as long again
_MOST_REMEMBERED = 400_000  # words, or about 70 MB
_LONGEST_NAME = 40  # characters before a title's colon


class StoredRecord(msgspec.Struct, array_like=True, gc=False):
    id: str
    version: int
    submitted: int
    """As 20170612175734, in UTC."""
    updated: int
    categories: str
    authors: list[str]
    title: str
    abstract: str
    comment: str
    journal_ref: str
    dois: str


_decode = msgspec.json.Decoder(StoredRecord).decode


def records_file(number: int) -> str:
    return f"entries-{number}.bin"


def pack(records: Sequence[StoredRecord]) -> list[bytes]:
    return packed(records, PER_BLOCK, _EFFORT)


def unpack(block: bytes, place: int) -> StoredRecord:
    return _decode(line_of(block, place))


def make_record(stored: StoredRecord, as_of: str) -> Record:
    """The one that the API gave on that day."""
    submitted = _in_iso(stored.submitted)
    return Record(
        source="arxiv",
        arxiv_id=stored.id,
        version=stored.version,
        title=_tidy(stored.title),
        authors=tuple(name for name in map(_tidy, stored.authors) if words(name)),
        year=int(submitted[:4]),
        submitted=submitted,
        updated=_in_iso(stored.updated),
        abstract=_tidy(stored.abstract),
        categories=tuple(dict.fromkeys(stored.categories.split())),
        comment=_tidy(stored.comment),
        journal_ref=_tidy(stored.journal_ref),
        claimed_dois=claimed_dois(stored.dois),
        as_of=as_of,
    )


def _tidy(text: str) -> str:
    return with_accents(one_line(text))


def _in_iso(moment: int) -> str:
    digits = f"{moment:014}"
    return f"{digits[:4]}-{digits[4:6]}-{digits[6:8]}T{digits[8:10]}:{digits[10:12]}:{digits[12:]}Z"


def is_in(categories: Sequence[str], part: Sequence[str]) -> bool:
    """Each of `part` is a category or an archive. An empty part is all of arXiv."""
    return not part or any(name in part or name.partition(".")[0] in part for name in categories)


class _Stems(dict[bytes, str]):
    """Looking a word up is several times quicker than working its stem out."""

    def __missing__(self, piece: bytes) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        kept = " ".join([word for word in words(piece.decode()) if word not in STOP_WORDS])
        self[piece] = " ".join(stems(kept))
        return self[piece]


_stems_of = _Stems().__getitem__


def stemmed(text: str) -> str:
    """The stems of all but the stop words, with spaces between them."""
    return " ".join(map(_stems_of, folded(text.replace("\n", " ")).encode().split()))


def roughly_stemmed(text: str) -> str:
    """For abstracts, whose TeX would take longer than all else: a command counts as a word."""
    return " ".join(map(_stems_of, with_accents(text).encode().translate(ASCII_FOLDING).split()))


def name_term(name: str) -> str:
    """What a title like "KiteNet: Flying Far" is filed under, for its "KiteNet"."""
    return "=" + "".join(words(name)) if 0 < len(name) <= _LONGEST_NAME else ""
