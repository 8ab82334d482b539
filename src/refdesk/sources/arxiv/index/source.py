"""arXiv's index as a source, and where its snapshot and its changes come from."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from ....index.store import Changes, IndexInService, IndexKind, Part, Release
from ....matching.titles import STOP_WORDS
from ....net.client import Client
from ....papers.categories import check_category
from ....papers.query import Query, make_query
from ....papers.record import Record
from ....papers.refs import TitleRef
from ....papers.words import words
from ....settings import Settings
from ...protocol import Answer

if TYPE_CHECKING:
    from .reader import Reader

_FILE_NAME = "arxiv-metadata-oai-snapshot.json"
_DATASET = "Cornell-University/arxiv"
_USUAL_SIZE = 5_400_000_000
_BY_HAND = (
    f"Download the snapshot in a browser from https://www.kaggle.com/datasets/{_DATASET}, "
    "and run `refdesk index build arxiv --from FILE`. The zip need not be unpacked."
)


class LocalArxiv(IndexInService["Reader"]):
    def __init__(self, settings: Settings) -> None:
        super().__init__(ARXIV_INDEX, settings)

    def open_reader(self, folder: Path, snapshot: date) -> "Reader":
        from .reader import Reader

        return Reader(folder, snapshot)

    def covers(self, category: str) -> bool:
        """Whether it has every paper of that category, or without one, of arXiv."""
        from .layout import is_in

        return is_in([category], self.part)

    def can_search(self, query: Query) -> bool:
        """Stop words are not filed."""
        return not words(query.text) or not STOP_WORDS.issuperset(words(query.text))

    def search(self, query: Query) -> Answer:
        from .searching import search

        return self.read(lambda reader: search(reader, query))

    def with_id(self, arxiv_id: str) -> Record | None:
        """The latest version, as of the index's date."""
        return self.read(lambda reader: reader.with_id(arxiv_id))

    def titled(self, ref: TitleRef) -> Answer:
        from .searching import look_up_title

        return self.read(lambda reader: look_up_title(reader, ref))


def part_named(typed: Sequence[str]) -> Part:
    """Each is a category or an archive, or several with commas between them."""
    part = {make_query("any", category=name).category for each in typed for name in each.split(",")}
    for name in part:
        check_category(name)
    return tuple(sorted(part))


async def _newest_release(client: Client) -> Release:
    service = client.services.arxiv_snapshot
    url = f"{service.url}/api/v1/datasets/download/{_DATASET}/{_FILE_NAME}"
    return Release(None, service, url, _FILE_NAME, "", _USUAL_SIZE, _BY_HAND)


def _write(dump: Path, folder: Path, part: Part) -> tuple[int, date]:
    from .writer import write_index

    return write_index(dump, folder, part)


async def _fetch_changes(client: Client, since: date, folder: Path) -> date:
    from .updates import fetch_changes

    return await fetch_changes(client, since, folder)


def _apply_changes(fetched: Path, folder: Path, part: Part) -> tuple[int, int]:
    from .writer import apply_changes

    return apply_changes(fetched, folder, part)


ARXIV_INDEX = IndexKind(
    label="arXiv",
    argument=" arxiv",
    folder="arxiv-index",
    format=1,
    size_ratio=2.0,
    plain_size_ratio=0.65,
    signature=b"{",
    newest_release=_newest_release,
    write=_write,
    changes=Changes(_fetch_changes, _apply_changes),
)
