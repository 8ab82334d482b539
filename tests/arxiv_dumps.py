"""Kaggle's snapshot and OAI-PMH's pages, on the invented preprints of `fakes`."""

import json
from datetime import UTC, datetime
from xml.sax.saxutils import escape

from fakes import Reply

from refdesk.index import building
from refdesk.index.store import IndexStore
from refdesk.settings import load_settings
from refdesk.sources.arxiv.index.source import ARXIV_INDEX

TODAY = datetime.now(UTC).date()
FROZEN = "2024-05-06"
KAGGLE_PATH = "/api/v1/datasets/download/Cornell-University/arxiv/arxiv-metadata-oai-snapshot.json"


def arxiv_store():
    return IndexStore(ARXIV_INDEX, load_settings())


def version_dates(preprint):
    return [f"Tue, 5 Jan {preprint.year + n} 10:00:00 GMT" for n in range(preprint.version)]


def snapshot(preprints, day=FROZEN):
    lines = (
        {
            "id": p.id,
            "authors": ", ".join(p.authors),
            "title": p.title.replace(" ", "\n  ", 1),
            "comments": p.comment or None,
            "journal-ref": p.journal_ref or None,
            "doi": p.doi or None,
            "categories": p.category,
            "abstract": f"  {p.abstract}\n",
            "versions": [{"version": f"v{n}", "created": d} for n, d in enumerate(version_dates(p), 1)],
            "update_date": str(day),
            "authors_parsed": [[*name.rsplit(" ", 1)[::-1], ""] for name in p.authors],
        }
        for p in preprints
    )
    return "".join(json.dumps(line) + "\n" for line in lines).replace("\\u00f6", '\\\\\\"o').encode()


def build_arxiv(folder, preprints, day=FROZEN, part=()):
    (folder / "snapshot.json").write_bytes(snapshot(preprints, day))
    return building.build_from(arxiv_store(), folder / "snapshot.json", lambda plan: None, part)


def changed(preprint, day="2024-06-01"):
    fields = {
        "title": preprint.title,
        "authors": ", ".join(preprint.authors),
        "categories": preprint.category,
        "doi": preprint.doi,
        "abstract": preprint.abstract,
    }
    body = "".join(f"<version><date>{created}</date></version>" for created in version_dates(preprint))
    body += "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in fields.items() if text)
    return (
        f"<record><header><identifier>oai:arXiv.org:{preprint.id}</identifier><datestamp>{day}</datestamp>"
        f'</header><metadata><arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/">{body}</arXivRaw></metadata></record>'
    )


def deleted(arxiv_id, day="2024-06-01"):
    identifier = f"<identifier>oai:arXiv.org:{arxiv_id}</identifier>"
    return f'<record><header status="deleted">{identifier}<datestamp>{day}</datestamp></header></record>'


def oai_page(*records, token="", error="", day=TODAY):
    listing = f"<ListRecords>{''.join(records)}<resumptionToken>{token}</resumptionToken></ListRecords>"
    body = f"<error code='{error}'>No.</error>" if error else listing
    opening = (
        f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><responseDate>{day}T10:00:00Z</responseDate>'
    )
    return Reply(200, f"{opening}{body}</OAI-PMH>".encode())
