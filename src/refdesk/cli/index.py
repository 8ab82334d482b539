"""`refdesk index`: all of dblp or arXiv on the user's disk."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .common import current_settings, group, wants_json
from .output import in_bytes, note, out, print_json, print_warnings
from .status import OK, WRONG

if TYPE_CHECKING:
    from ..index.building import Plan, Status
    from ..index.store import IndexKind, IndexStore

_which = click.argument(
    "name", type=click.Choice(["dblp", "arxiv"], case_sensitive=False), default="dblp", metavar="[dblp|arxiv]"
)


@group
def index() -> None:
    """Keep all of dblp or arXiv on this disk, for instant and offline answers."""


@index.command()
@_which
@click.option(
    "--from",
    "dump",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Use this dblp.xml.gz, or this snapshot of arXiv from Kaggle, instead of downloading one.",
)
@click.option(
    "--category",
    "categories",
    multiple=True,
    metavar="C",
    help="Keep only this part of arXiv, such as cs or stat.ML. May be repeated.",
)
def build(name: str, dump: Path | None, categories: tuple[str, ...]) -> None:
    """Download the newest snapshot and index it, or update the index. The default is dblp.

    dblp's download is about 1.1 GB, and its index 2 GB; arXiv's are 5.4 GB and 3.5 GB. An old index is used
    until the new one is whole.
    """
    from ..index import building
    from ..net.client import Client
    from ..sources.arxiv.index.source import part_named
    from .waiting import showing_progress

    if categories and name != "arxiv":
        raise click.UsageError("Categories are arXiv's: use `refdesk index build arxiv --category C`.")
    store, part = _store(name), part_named(categories)
    announce = partial(_announce, store.kind)
    with showing_progress():
        if dump:
            found, changed = building.build_from(store, dump.expanduser(), announce, part), True
        else:
            found, changed = building.update(store, Client(current_settings()), announce, part)
    if wants_json():
        print_json(found.to_json() | {"updated": changed})
    else:
        out("" if changed else "Nothing is newer. ", _described(store.kind, found))
    if dump and store.kind.changes:
        note(f"{store.kind.command('build')} adds what has changed since {found.snapshot}.")


@index.command()
@_which
def status(name: str) -> int:
    """Show the index's date and size, and check it for damage. The default is dblp."""
    from ..index import building

    store = _store(name)
    found = building.status(store)
    if wants_json():
        print_json(found.to_json())
    elif found.trouble:
        print_warnings([found.trouble])
    elif found.snapshot:
        out(_described(store.kind, found))
    else:
        out(f"There is no index of {store.kind.label}. {store.kind.command('build')} makes one.")
    return WRONG if found.trouble else OK


@index.command()
@_which
def remove(name: str) -> None:
    """Delete the index, and any unfinished download. The default is dblp."""
    from ..index import building

    freed = building.remove(_store(name))
    if wants_json():
        print_json({"removed": bool(freed), "bytes": freed})
    else:
        out(f"Removed the index, freeing {in_bytes(freed)}." if freed else "There is no index.")


def _store(name: str) -> "IndexStore":
    from ..index.store import IndexStore
    from ..sources.arxiv.index.source import ARXIV_INDEX
    from ..sources.dblp.index.source import DBLP_INDEX

    return IndexStore(ARXIV_INDEX if name == "arxiv" else DBLP_INDEX, current_settings())


def _announce(kind: "IndexKind", plan: "Plan") -> None:
    if plan.download:
        of_day = f" of {plan.snapshot}" if plan.snapshot else ""
        note(f"Downloading {kind.label}'s snapshot{of_day}: {in_bytes(plan.download)}, deleted after use.")
    note(
        f"The index will take {'at most' if plan.part else 'about'} {in_bytes(plan.store)} in {plan.folder}."
    )


def _described(kind: "IndexKind", found: "Status") -> str:
    if kind.changes:
        within = f" in {', '.join(found.part)}" if found.part else ""
        held = f"of {kind.label}'s papers{within}, as of"
    else:
        held = f"publications from {kind.label}'s snapshot of"
    return (
        f"The index holds {found.publications:,} {held} {found.snapshot}: "
        f"{in_bytes(found.size)} in {found.folder}."
    )
