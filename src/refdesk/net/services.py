"""The services that refdesk talks to, and the pace that each one's operator asks for."""

from urllib.parse import urlsplit

from msgspec import Struct

from ..settings import Settings

_OPERATORS = (
    "arxiv.org",
    "dblp.org",
    "dagstuhl.de",
    "datacite.org",
    "crossref.org",
    "doi.org",
    "openalex.org",
)
_STATED_DELAYS = {"ijcai.org": 10.0, "usenix.org": 10.0}


class Service(Struct, frozen=True):
    name: str
    """Names the gate, which all of a user's processes share."""
    label: str
    """How messages name it."""
    url: str
    interval: float
    """The least number of seconds between two requests."""
    scale: float
    """The `pace` setting, as it applies here."""
    configured: bool = True
    """An endpoint from the settings, and so exempt from the address guard."""


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}"


def _is_under(host: str, domain: str) -> bool:
    return host == domain or host.endswith("." + domain)


class Services:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        export = settings.arxiv_api_url.removesuffix("/api/query")  # people also give the whole address
        self.arxiv_api = self._endpoint("arxiv-api", "arXiv", export, 3)
        self.arxiv_files = self._endpoint("arxiv-files", "arXiv's export host", export, 1)
        self.arxiv_web = self._endpoint("arxiv-web", "arXiv's main site", settings.arxiv_web_url, 15)
        self.dblp = self._endpoint("dblp-sparql", "dblp", settings.dblp_sparql_url, 10)
        self.dblp_snapshot = self._endpoint(
            "dblp-snapshot", "dblp's snapshot host", settings.dblp_snapshot_url, 1
        )
        # The host's web pages can be closed to programs while its files are open, so each has a cool-down.
        self.dblp_listing = self._endpoint(
            "dblp-listing", "dblp's list of snapshots", settings.dblp_snapshot_url, 1
        )
        # DataCite allows 500 requests in five minutes, and Crossref one list a second. Both get a margin.
        self.datacite = self._endpoint("datacite", "DataCite", settings.datacite_url, 0.7)
        self.crossref = self._endpoint("crossref", "Crossref", settings.crossref_url, 1.1)
        self.doi = self._endpoint("doi", "doi.org", settings.doi_url, 1)
        self.openalex = self._endpoint("openalex", "OpenAlex", settings.openalex_url, 1)

    def _endpoint(self, name: str, label: str, url: str, interval: float) -> Service:
        host = urlsplit(url).hostname or ""
        is_operator = any(_is_under(host.rstrip("."), domain) for domain in _OPERATORS)
        return Service(name, label, url, interval, max(self._settings.pace, 1.0 if is_operator else 0.0))

    def configured_at(self, url: str) -> Service | None:
        """A link to a configured endpoint passes that endpoint's gate."""
        linked = (self.arxiv_files, self.arxiv_web, self.doi, self.dblp_snapshot)
        others = (self.dblp, self.crossref, self.datacite, self.openalex)
        return next((s for s in (*linked, *others) if url.lower().startswith(origin_of(s.url) + "/")), None)

    def for_link(self, url: str) -> Service:
        """The gate for any other host."""
        parts = urlsplit(url)
        host = parts.hostname or ""
        interval = next((delay for domain, delay in _STATED_DELAYS.items() if _is_under(host, domain)), 1.0)
        scale = max(self._settings.pace, 0.0 if self._settings.allows_host(host) else 1.0)
        name = "".join(c if c.isascii() and (c.isalnum() or c in ".-") else "_" for c in parts.netloc.lower())
        return Service(f"host-{name[-100:]}", host, origin_of(url), interval, scale, configured=False)
