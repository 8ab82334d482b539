"""`refdesk index`: all of dblp on the user's disk."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .common import current_settings, group, wants_json
from .output import in_bytes, note, out, print_json, print_warnings
from .status import OK, WRONG

if TYPE_CHECKING:
    from ..index.building import Plan, Status
    from ..index.store import IndexStore


@group
def index() -> None:
    """Keep all of dblp on this disk, for instant and offline answers."""


@index.command()
@click.option(
    "--from",
    "dump",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Use this dblp.xml.gz instead of downloading one.",
)
def build(dump: Path | None) -> None:
    """Download dblp's newest snapshot and index it, or update the index.

    The download is about 1.1 GB, and the index about 2 GB. An old index is used until the new one is whole.
    """
    from ..index import building
    from ..net.client import Client
    from .waiting import showing_progress

    with showing_progress():
        if dump:
            found, changed = building.build_from(_store(), dump.expanduser(), _announce), True
        else:
            found, changed = building.update(_store(), Client(current_settings()), _announce)
    if wants_json():
        print_json(found.to_json() | {"updated": changed})
    else:
        out("" if changed else "Nothing is newer. ", _described(found))


@index.command()
def status() -> int:
    """Show the index's date and size, and check it for damage."""
    from ..index import building

    found = building.status(_store())
    if wants_json():
        print_json(found.to_json())
    elif found.trouble:
        print_warnings([found.trouble])
    else:
        out(_described(found) if found.snapshot else "There is no index. `refdesk index build` makes one.")
    return WRONG if found.trouble else OK


@index.command()
def remove() -> None:
    """Delete the index, and any unfinished download."""
    from ..index import building

    freed = building.remove(_store())
    if wants_json():
        print_json({"removed": bool(freed), "bytes": freed})
    else:
        out(f"Removed the index, freeing {in_bytes(freed)}." if freed else "There is no index.")


def _store() -> "IndexStore":
    from ..index.store import IndexStore
    from ..sources.dblp.index.source import DBLP_INDEX

    return IndexStore(DBLP_INDEX, current_settings())


def _announce(plan: "Plan") -> None:
    if plan.download:
        note(f"Downloading dblp's snapshot of {plan.snapshot}: {in_bytes(plan.download)}, deleted after use.")
    note(f"The index will take about {in_bytes(plan.store)} in {plan.folder}.")


def _described(found: "Status") -> str:
    return (
        f"The index holds {found.publications:,} publications from dblp's snapshot of {found.snapshot}: "
        f"{in_bytes(found.size)} in {found.folder}."
    )
