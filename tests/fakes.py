"""Stand-ins for every service, on invented papers. A `World` answers in process, or over loopback."""

import json
import re
import threading
import time
import unicodedata
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

import fake_dblp
import httpx2

SERVICES = (
    "arxiv_api",
    "arxiv_web",
    "arxiv_snapshot",
    "oai_pmh",
    "dblp_sparql",
    "dblp_snapshot",
    "datacite",
    "crossref",
    "doi",
    "openalex",
    "semantic_scholar",
)
HTML = {"Content-Type": "text/html"}


class Reply(NamedTuple):
    status: int = 200
    body: bytes = b""
    headers: dict = {}  # noqa: RUF012


REFUSALS = {
    "429": Reply(429, b"Rate exceeded."),
    "200-rate-exceeded": Reply(200, b"Rate exceeded."),
    "403": Reply(403, b"<html>Forbidden</html>", HTML),
    "406": Reply(406),
    "500": Reply(500, b"<html>Oops</html>", HTML),
    "503": Reply(503, b"<html>Busy</html>", HTML),
    "wall": Reply(200, b'<!doctype html><html><script id="anubis_challenge"></script></html>', HTML),
    "empty": Reply(200),
    "garbage": Reply(200, b"<html><body>Welcome to the hotel's network</body></html>", HTML),
}


@dataclass
class Preprint:
    id: str
    title: str
    authors: list
    abstract: str = "We study the problem and solve it."
    version: int = 1
    category: str = "cs.LG"
    comment: str = ""
    journal_ref: str = ""
    doi: str = ""
    earlier_titles: dict = field(default_factory=dict)

    @property
    def year(self):
        digits = int(self.id.rpartition("/")[2][:2])
        return digits + (1900 if digits > 90 else 2000)

    def mirror(self):
        key = "journals/corr/abs-" + re.sub(r"[./]", "-", self.id)
        title, link = self.earlier_titles.get(1, self.title), f"https://arxiv.org/abs/{self.id}"
        return Listing(key, title, self.authors, self.year, "CoRR", volume=f"abs/{self.id}", link=link)


@dataclass
class Listing:
    """A dblp record. It is a conference paper if it has a `booktitle`."""

    key: str
    title: str
    authors: list
    year: int
    venue: str
    booktitle: str = ""
    editors: list = field(default_factory=list)
    volume: str = ""
    pages: str = ""
    doi: str = ""
    link: str = ""


@dataclass
class Deposit:
    """A Crossref record."""

    doi: str
    title: str
    authors: list
    year: int
    journal: str
    retracted: bool = False
    type: str = "journal-article"
    more: dict = field(default_factory=dict)
    """Further fields, as Crossref names them."""


@dataclass
class Work:
    """A paper as OpenAlex or Semantic Scholar has it."""

    id: str
    title: str
    authors: list
    year: int = 2023
    doi: str = ""
    arxiv_id: str = ""
    venue: str = ""
    cites: tuple = ()
    cited_by: int = 0

    @property
    def links(self):
        return [f"http://arxiv.org/abs/{self.arxiv_id}"] if self.arxiv_id else []

    def at_openalex(self):
        places = [{"landing_page_url": link, "source": {"type": "repository"}} for link in self.links]
        return {
            "id": f"https://openalex.org/{self.id}",
            "doi": f"https://doi.org/{self.doi}" if self.doi else None,
            "title": self.title,
            "type": "article" if self.venue else "preprint",
            "publication_year": self.year,
            "publication_date": f"{self.year}-01-01",
            "authorships": [{"raw_author_name": name} for name in self.authors],
            "locations": [{"raw_source_name": self.venue or None}, *places],
            "cited_by_count": self.cited_by,
        }

    def at_semantic_scholar(self):
        return {
            "title": self.title,
            "year": self.year,
            "venue": self.venue,
            "authors": [{"name": name} for name in self.authors],
            "externalIds": {"DOI": self.doi or None, "ArXiv": self.arxiv_id or None},
            "citationCount": self.cited_by,
        }


class Call(NamedTuple):
    service: str
    path: str
    params: dict
    headers: dict
    time: float


ROE_POE = ["Jane Roe", "Max Poe"]


class World:
    """Change the lists and `pages` freely, also while serving."""

    def __init__(self):
        self.preprints = [
            Preprint("2101.00001", "Sparse Lanterns for Night Vision", ROE_POE, version=2),
            Preprint("2202.00002", "Folding Maps without Creases", ["Ana Doe", "Jörg Müller"], version=3),
            Preprint(
                "2303.00003",
                "Tidal Locking in Small Moons",
                ["Lee Noe"],
                category="astro-ph.EP",
                doi="10.5555/moons",
            ),
            Preprint("hep-th/9901001", "Strings of Beads", ["Kim Zoe"], category="hep-th"),
        ]
        self.listings = [
            Listing(
                "conf/iclv/RoeP21",
                "Sparse Lanterns for Night Vision",
                ["Jane Roe 0001", "Max Poe"],
                2021,
                "ICLV",
                booktitle="Proceedings of the 5th International Conference on Low Vision, ICLV 2021",
                editors=["Eve Loe", "Ian Coe"],
                pages="10-19",
                doi="10.5555/ICLV.2021.7",
            ),
            Listing(
                "journals/jgt/Soe19",
                "Counting Paths in Garden Mazes",
                ["Sam Soe"],
                2019,
                "J. Garden Theory",
                volume="12",
                pages="1-30",
                doi="10.5555/JGT.12.1",
            ),
            *(preprint.mirror() for preprint in self.preprints[:2]),
        ]
        self.deposits = [
            Deposit("10.5555/moons", "Tidal Locking in Small Moons", ["Lee Noe"], 2024, "Moon Letters"),
            Deposit(
                "10.5555/gone", "Cold Fusion in Teacups", ["Bob Foe"], 2010, "Kitchen Physics", retracted=True
            ),
        ]
        self.works = []
        """OpenAlex's."""
        self.scholar_citers = {}
        """Semantic Scholar's lists of `Work`s, by an id such as "ARXIV:2101.00001"."""
        self.pages = {}
        """Anything else to serve: `pages["arxiv_api", "/src/2101.00001v2"] = Reply(200, data)`. In process,
        any other host is a service under its own name; over loopback there is also "publisher"."""
        self.other_dois = {}
        """The CSL-JSON of other agencies' DOIs; None where the agency has none."""
        self.short_dois = {}
        self.bad_ids = set()
        """A list with one of these, as asked for, makes arXiv fail."""
        self.calls = []
        self._faults = {}

    def fail(self, service, reply, count=None):
        """`reply` is a `Reply`, a name in REFUSALS, or None to end the fault."""
        self._faults[service] = [REFUSALS.get(reply) if isinstance(reply, str) else reply, count]

    def asked(self, service=None):
        return [call for call in self.calls if service in (None, call.service)]

    def answer(self, service, target, body, headers):
        url = urlsplit(target)
        path, params = unquote(url.path), dict(parse_qsl(url.query or body.decode()))
        self.calls.append(Call(service, path, params, headers, time.monotonic()))
        fault = self._faults.get(service, [None, 0])
        if fault[0] and fault[1] != 0:
            fault[1] = fault[1] and fault[1] - 1
            return fault[0]
        routes = {
            ("arxiv_api", "/api/query"): self._arxiv,
            ("dblp_sparql", "/sparql"): self._sparql,
            ("datacite", "/dois"): self._datacite,
            ("crossref", "/works"): self._crossref,
            ("openalex", "/works"): self._openalex,
        }
        cited = path.removeprefix("/graph/v1/paper/").removesuffix("/citations")
        if service == "semantic_scholar" and cited in self.scholar_citers:
            return self._semantic_scholar(self.scholar_citers[cited], params, headers)
        if service == "doi" and (path.startswith(("/doiRA/", "/api/")) or "csl" in headers.get("accept", "")):
            return self._doi_org(path)
        if (service, path) in self.pages:
            return self.pages[service, path]
        return (
            routes[service, path](params)
            if (service, path) in routes
            else Reply(404, b"<html>None</html>", HTML)
        )

    def transport(self):
        """For `Desk(transport=...)`, with the endpoints that conftest.py sets."""

        def handle(request):
            host = request.headers["host"]
            service = host.removesuffix(".invalid").replace("-", "_") if host.endswith(".invalid") else host
            reply = self.answer(
                service, request.url.raw_path.decode(), request.content, dict(request.headers)
            )
            return httpx2.Response(reply.status, content=reply.body, headers=reply.headers)

        return httpx2.MockTransport(handle)

    @contextmanager
    def serving(self):
        """Yields the environment that points refdesk here. `urls` then holds each service's address."""
        servers = {
            name: ThreadingHTTPServer(("127.0.0.1", 0), self._handler(name))
            for name in (*SERVICES, "publisher")
        }
        self.urls = {name: f"http://127.0.0.1:{server.server_port}" for name, server in servers.items()}
        for server in servers.values():
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield endpoints(self.urls) | {"REFDESK_ALLOW_HOSTS": "127.0.0.1"}
        finally:
            for server in servers.values():
                server.shutdown()
                server.server_close()

    def _handler(self, service):
        world = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                reply = world.answer(
                    service, self.path, body, {k.lower(): v for k, v in self.headers.items()}
                )
                self.send_response(reply.status)
                for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(reply.body)

            do_POST = do_GET  # noqa: N815

            def log_message(self, *_):
                pass

        return Handler

    def _matching(self, query):
        """Enough of arXiv's and DataCite's grammar: scoped terms, AND, OR and brackets."""

        def holds(preprint, name, term):
            if name == "submittedDate":
                return int(term[1:5]) <= preprint.year <= int(term.partition("TO ")[2][:4])
            if name in ("cat", "subjects.subject"):
                return preprint.category.startswith(term.rstrip("*"))
            is_author = any(_name_words(term) <= _name_words(author) for author in preprint.authors)
            if name == "au" or (name == "all" and is_author):
                return is_author
            people = " ".join(preprint.authors)
            texts = {
                "ti": preprint.title,
                "abs": preprint.abstract,
                "all": f"{preprint.title} {preprint.abstract}",
                "titles.title": preprint.title,
                "creators.name": people,
                None: f"{preprint.title} {preprint.abstract} {people}",
            }
            return _spaced(term) in _spaced(texts[name])

        def spread(group):
            return "(" + re.sub(r'"[^"]*"', lambda phrase: f"{group[1]}:{phrase[0]}", group[2]) + ")"

        query = re.sub(r"([\w.]+):\(([^()]*)\)", spread, query)
        term = r'(?!AND|OR)\b([\w.]+):("[^"]*"|\[[^\]]*\]|[^\s()]+)|("[^"]*")'

        def fits(preprint):
            truths = re.sub(term, lambda m: str(holds(preprint, m[1], (m[2] or m[3]).strip('"'))), query)
            assert re.fullmatch(r"(True|False|AND|OR|[() ])+", truths), f"unscoped words in {query}"
            return eval(truths.replace("AND", "and").replace("OR", "or"))

        return [preprint for preprint in self.preprints if fits(preprint)]

    def _arxiv(self, params):
        if self.bad_ids & set(params.get("id_list", "").split(",")):
            return INTERNAL_ERROR
        if "id_list" in params:
            asked = [re.fullmatch(r"(.+?)(?:v(\d+))?", one).groups() for one in params["id_list"].split(",")]
            hits = [
                (p, int(v or p.version)) for name, v in asked[::-1] for p in self.preprints if p.id == name
            ]
            hits = [(preprint, version) for preprint, version in hits if version <= preprint.version]
        else:
            hits = [(preprint, preprint.version) for preprint in self._matching(params["search_query"])]
        entries = "".join(_entry(*hit) for hit in hits[: int(params.get("max_results", 10))])
        return Reply(200, feed(entries, len(hits)))

    def _datacite(self, params):
        if "ids" in params:
            hits = [p for p in self.preprints if f"10.48550/arxiv.{p.id}" in params["ids"].split(",")]
        else:
            hits = self._matching(params["query"])
        data = [
            {
                "attributes": {
                    "doi": f"10.48550/arxiv.{p.id}",
                    "titles": [{"title": p.title}],
                    "creators": [{"name": ", ".join(name.rsplit(" ", 1)[::-1])} for name in p.authors],
                    "publicationYear": p.year,
                    "version": str(p.version),
                    "subjects": [{"subject": f"A Subject ({p.category})", "subjectScheme": "arXiv"}],
                    "descriptions": [{"description": p.abstract, "descriptionType": "Abstract"}],
                }
            }
            for p in hits[: int(params["page[size]"])]
        ]
        return _json({"data": data, "meta": {"total": len(hits)}})

    def _crossref(self, params):
        dois = re.findall(r"doi:([^,]+)", params.get("filter", ""))
        items = [
            {
                "DOI": d.doi,
                "type": d.type,
                "title": [d.title],
                "author": [
                    dict(zip(("given", "family"), name.split(" ", 1), strict=True)) for name in d.authors
                ],
                "issued": {"date-parts": [[d.year]]},
                "container-title": [d.journal],
                "updated-by": [{"type": "retraction", "DOI": d.doi + "-notice"}] * d.retracted,
            }
            | d.more
            for d in self.deposits
            if d.doi.lower() in dois or not dois
        ]
        return _json({"message": {"items": items, "total-results": len(items)}})

    def _openalex(self, params):
        tests = {
            "doi": lambda work, values: work.doi in values,
            "locations.landing_page_url": lambda work, values: set(work.links) & set(values),
            "cites": lambda work, values: set(work.cites) & set(values),
            "from_publication_date": lambda work, values: f"{work.year}-01-01" >= values[0],
            "to_publication_date": lambda work, values: f"{work.year}-01-01" <= values[0],
        }
        hits = self.works
        for part in params["filter"].split(","):
            name, _, values = part.partition(":")
            hits = [work for work in hits if tests[name](work, values.split("|"))]
        order = params.get("sort", "-cited_by_count").removeprefix("-")
        rows = sorted((work.at_openalex() for work in hits), key=lambda row: row[order], reverse=True)
        start = int(params.get("cursor", "*").replace("*", "0"))
        end = start + int(params["per_page"])
        return _json({"meta": {"count": len(rows), "next_cursor": str(end)}, "results": rows[start:end]})

    def _semantic_scholar(self, citers, params, headers):
        if "x-api-key" not in headers:
            return REFUSALS["429"]
        limit = int(params["limit"])
        data = [{"citingPaper": work.at_semantic_scholar()} for work in citers[:limit]]
        return _json({"data": data, "next": limit} if len(citers) > limit else {"data": data})

    def _doi_org(self, path):
        if path.startswith("/doiRA/"):
            agencies = {d.doi.lower(): "Crossref" for d in self.deposits} | dict.fromkeys(
                self.other_dois, "mEDRA"
            )
            dois = path.removeprefix("/doiRA/").split(",")
            absent = {"status": "DOI does not exist"}
            return _json([{"DOI": d} | ({"RA": agencies[d]} if d in agencies else absent) for d in dois])
        if path.startswith("/api/handles/"):
            full = self.short_dois.get(path.removeprefix("/api/handles/"))
            if not full:
                return Reply(404, b'{"responseCode": 100}')
            return _json({"responseCode": 1, "values": [{"type": "HS_ALIAS", "data": {"value": full}}]})
        item = self.other_dois.get(path[1:])
        return _json(item) if item else Reply(404, b"<html>None</html>", HTML)

    def _sparql(self, params):
        return Reply(200, fake_dblp.answer(params["query"], self.listings))


def endpoints(urls):
    return {
        f"REFDESK_{name.upper()}_URL": urls[name] + "/sparql" * (name == "dblp_sparql") for name in SERVICES
    }


def feed(entries, total):
    return (
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom" '
        f'xmlns:os="http://a9.com/-/spec/opensearch/1.1/"><os:totalResults>{total}</os:totalResults>{entries}</feed>'
    ).encode()


INTERNAL_ERROR = Reply(
    500, feed("<entry><id>https://arxiv.org/api/errors</id><title>Error</title></entry>", 1)
)


def _spaced(text):
    """Unicode's word boundaries: some marks join two letters, and some two digits. Accents stay."""
    inside = r"\w|(?<=[^\W\d_])['’.:](?=[^\W\d_])|(?<=\d)['’.,](?=\d)"
    return " " + " ".join(re.findall(f"(?:{inside})+", text.lower())) + " "


def _name_words(name):
    """arXiv splits a name at spaces only, and drops accents, periods and commas."""
    return set(re.sub(r"[.,\u0300-\u036f]", "", unicodedata.normalize("NFD", name.casefold())).split())


def _json(value):
    return Reply(200, json.dumps(value).encode(), {"Content-Type": "application/json"})


def _entry(preprint, version):
    fields = {
        "id": f"http://arxiv.org/abs/{preprint.id}v{version}",
        "title": preprint.earlier_titles.get(version, preprint.title),
        "summary": preprint.abstract,
        "published": f"{preprint.year}-01-05T10:00:00Z",
        "updated": f"{preprint.year + version - 1}-01-05T10:00:00Z",
        "arxiv:comment": preprint.comment,
        "arxiv:journal_ref": preprint.journal_ref,
        "arxiv:doi": preprint.doi,
    }
    body = "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in fields.items() if text)
    body += "".join(f"<author><name>{escape(name)}</name></author>" for name in preprint.authors)
    return f'<entry>{body}<arxiv:primary_category term="{preprint.category}"/></entry>'
