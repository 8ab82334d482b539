import gzip
from xml.sax.saxutils import escape

import pytest

from refdesk.index import building
from refdesk.index.store import IndexStore
from refdesk.settings import load_settings
from refdesk.sources.dblp.index.source import DBLP_INDEX, LocalDblp

PROLOGUE = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<!DOCTYPE dblp SYSTEM "dblp.dtd">\n<dblp>\n'


class Dumps:
    """Writes small dumps, and builds the test's index from them."""

    def __init__(self, folder):
        self._folder = folder

    @staticmethod
    def record(key, title, authors=("Jane Roe",), year=2020, kind="article", **fields):
        if kind == "article":
            fields.setdefault("journal", "J. Garden Theory")
        pairs = [*(("author", name) for name in authors), ("title", title + "."), ("year", year)]
        pairs += [(tag, one) for tag, v in fields.items() for one in (v if isinstance(v, list) else [v])]
        body = "".join(f"<{tag}>{escape(str(text))}</{tag}>\n" for tag, text in pairs if text)
        label = ' publtype="informal"' * (fields.get("journal") == "CoRR")
        return f'<{kind} mdate="2024-05-06" key="{key}"{label}>\n{body}</{kind}>'

    @classmethod
    def preprint(cls, arxiv_id, title, authors, year):
        key = "journals/corr/abs-" + arxiv_id.replace(".", "-")
        link = f"https://arxiv.org/abs/{arxiv_id}"
        return cls.record(key, title, authors, year, journal="CoRR", volume=f"abs/{arxiv_id}", ee=link)

    @classmethod
    def of_listings(cls, listings):
        """The same records as the fake SPARQL endpoint has."""
        for one in listings:
            link = one.link or (one.doi and f"https://doi.org/{one.doi}")
            shared = {"volume": one.volume, "pages": one.pages, "ee": link}
            about = one.key, one.title, one.authors, one.year
            if one.booktitle:
                parent = one.key + "-volume"
                yield cls.record(*about, "inproceedings", booktitle=one.venue, crossref=parent, **shared)
                yield cls.record(parent, one.booktitle, (), one.year, "proceedings", editor=one.editors)
            else:
                yield cls.record(*about, journal=one.venue, **shared)

    @staticmethod
    def xml(*records):
        return (PROLOGUE + "".join(records) + "\n</dblp>\n").encode("ascii", "xmlcharrefreplace")

    def write(self, *records, name="dblp.xml.gz"):
        (self._folder / name).write_bytes(gzip.compress(self.xml(*records)))
        return self._folder / name

    def build(self, *records, name="dblp.xml.gz"):
        store = IndexStore(DBLP_INDEX, load_settings())
        return building.build_from(store, self.write(*records, name=name), lambda plan: None)


@pytest.fixture
def dumps(tmp_path):
    return Dumps(tmp_path)


@pytest.fixture
def index():
    index = LocalDblp(load_settings())
    yield index
    index.close()
