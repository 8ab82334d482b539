"""The services that refdesk talks to, and the pace that each one's operator asks for."""

from urllib.parse import urlsplit

from msgspec import Struct

from ..settings import Settings, mark_of

_OPERATORS = (
    "arxiv.org",
    "kaggle.com",
    "dblp.org",
    "dagstuhl.de",
    "datacite.org",
    "crossref.org",
    "doi.org",
    "openalex.org",
    "semanticscholar.org",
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
    answer_mark: str = ""
    """Keeps the cached answers of a changed endpoint apart."""
    refusal_mark: str = ""
    """Keeps its cool-down apart, unless it is on the default endpoint's host."""


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}"


def _is_under(host: str, domain: str) -> bool:
    return host == domain or host.endswith("." + domain)


class Services:
    """The hosts that files come from. Each source adds the service that it asks."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._changed = settings.changed_endpoints()
        self._configured: list[Service] = []
        self.arxiv_files = self.add("arxiv-files", "arXiv's export host", settings.arxiv_host_url, 1)
        self.arxiv_web = self.add("arxiv-web", "arXiv's main site", settings.arxiv_web_url, 15)
        self.arxiv_snapshot = self.add("arxiv-snapshot", "Kaggle", settings.arxiv_snapshot_url, 1)
        # arXiv has one pace for this and its query API, so the two share a gate.
        self.arxiv_oai = self.add("arxiv-api", "arXiv's OAI-PMH service", settings.oai_pmh_url, 3)
        self.dblp_snapshot = self.add("dblp-snapshot", "dblp's snapshot host", settings.dblp_snapshot_url, 1)
        # The host's web pages can be closed to programs while its files are open, so each has a cool-down.
        self.dblp_listing = self.add(
            "dblp-listing", "dblp's list of snapshots", settings.dblp_snapshot_url, 1
        )
        self.doi = self.add("doi", "doi.org", settings.doi_url, 1)

    def add(self, name: str, label: str, url: str, interval: float) -> Service:
        host = urlsplit(url).hostname or ""
        is_operator = any(_is_under(host.rstrip("."), domain) for domain in _OPERATORS)
        scale = max(self._settings.pace, 1.0 if is_operator else 0.0)
        changed = [setting for setting, value in self._changed.items() if value == url]
        mark = mark_of(url) if changed else ""
        is_usual_host = any(urlsplit(getattr(Settings(), setting)).hostname == host for setting in changed)
        refusal_mark = "" if is_usual_host else mark
        self._configured.append(
            Service(name, label, url, interval, scale, answer_mark=mark, refusal_mark=refusal_mark)
        )
        return self._configured[-1]

    def configured_at(self, url: str) -> Service | None:
        """A link to a configured endpoint passes that endpoint's gate."""
        return next((s for s in self._configured if url.lower().startswith(origin_of(s.url) + "/")), None)

    def for_link(self, url: str) -> Service:
        """The gate for any other host."""
        parts = urlsplit(url)
        host = parts.hostname or ""
        interval = next((delay for domain, delay in _STATED_DELAYS.items() if _is_under(host, domain)), 1.0)
        scale = max(self._settings.pace, 0.0 if self._settings.allows_host(host) else 1.0)
        name = "".join(c if c.isascii() and (c.isalnum() or c in ".-") else "_" for c in parts.netloc.lower())
        return Service(f"host-{name[-100:]}", host, origin_of(url), interval, scale, configured=False)
