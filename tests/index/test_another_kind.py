"""index/ knows no source: a kind of index that is not dblp's is downloaded, built and served beside it."""

import hashlib
from datetime import date

from fakes import Reply

from refdesk.index import building
from refdesk.index.store import IndexInService, IndexKind, IndexStore, Release, date_in
from refdesk.net.client import Client
from refdesk.settings import load_settings

DAY = date(2024, 3, 4)
DUMP = b"PK\nfirst\nsecond"


async def newest_release(client):
    service = client.services.add("almanac", "The almanac", "http://almanac.invalid", 1)
    md5 = hashlib.md5(DUMP).hexdigest()
    return Release(DAY, service, service.url + "/latest", f"almanac-{DAY}.zip", md5, len(DUMP))


def write(dump, folder, part):
    lines = dump.read_text().split()[1:]
    (folder / "lines").write_text(" ".join(lines))
    return len(lines), date_in(dump.name)


ALMANAC = IndexKind(
    label="almanac",
    folder="almanac-index",
    format=7,
    size_ratio=1,
    plain_size_ratio=1,
    signature=b"PK",
    newest_release=newest_release,
    write=write,
)


class Almanac(IndexInService):
    def open_reader(self, folder, snapshot):
        return (folder / "lines").open()


def test_another_kind_of_index(world, index):
    world.pages["almanac", "/latest"] = Reply(200, DUMP)
    settings, plans = load_settings(), []
    store = IndexStore(ALMANAC, settings)
    built, changed = building.update(store, Client(settings, world.transport()), plans.append)
    assert (built.snapshot, built.publications, changed) == (DAY, 2, True)
    assert (built.folder.name, store.manifest().format, plans[0].download) == ("almanac-index", 7, len(DUMP))
    almanac = Almanac(ALMANAC, settings)
    assert almanac.read(lambda file: file.read()) == "first second"
    almanac.close()
    assert index.snapshot() is None
