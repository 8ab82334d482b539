"""Settings: arguments, then `REFDESK_<NAME>`, then `config.toml`, validated once."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from .errors import InvalidInputError, UnavailableError

VERSION = "0.2.0"
ENV_PREFIX = "REFDESK_"
MB = 1_000_000
_NEAR_MISS = 0.8  # similarity of two names that differ by a letter or two
_WORTH_SUGGESTING = 0.6  # a wrong guess costs nothing once the name is known to be wrong
_SECRETS = ("_key", "_token")
_NO_PART_IN_LOOKUPS = ("_snapshot_url", "oai_pmh_url", "semantic_scholar_url")

Count = Annotated[int, Meta(gt=0)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Factor = Annotated[float, Meta(ge=0, le=1000)]


class Settings(Struct, frozen=True, kw_only=True):
    """Each setting is described in docs/settings.md."""

    home: str = ""
    offline: bool = False
    sources: tuple[str, ...] = ()
    allow_hosts: tuple[str, ...] = ()
    pace: Factor = 1.0
    mailto: str = ""
    user_agent: str = ""
    http_token: str = ""
    openalex_key: str = ""
    semantic_scholar_key: str = ""

    arxiv_api_url: str = "https://export.arxiv.org"
    arxiv_web_url: str = "https://arxiv.org"
    arxiv_snapshot_url: str = "https://www.kaggle.com"
    oai_pmh_url: str = "https://oaipmh.arxiv.org/oai"
    dblp_sparql_url: str = "https://sparql.dblp.org/sparql"
    dblp_snapshot_url: str = "https://drops.dagstuhl.de"
    datacite_url: str = "https://api.datacite.org"
    crossref_url: str = "https://api.crossref.org"
    doi_url: str = "https://doi.org"
    openalex_url: str = "https://api.openalex.org"
    semantic_scholar_url: str = "https://api.semanticscholar.org"

    deadline: Seconds = 50.0
    timeout: Seconds = 30.0
    arxiv_timeout: Seconds = 15.0
    download_timeout: Seconds = 60.0
    convert_timeout: Seconds = 120.0
    backoff: Seconds = 3.0
    tries: Count = 5
    max_redirects: Annotated[int, Meta(ge=0)] = 5

    search_max_results: Count = 10
    summary_max_chars: Count = 4000
    landing_page_max_chars: Count = 20_000
    max_url_length: Count = 2048
    api_max_bytes: Count = 20 * MB
    arxiv_max_bytes: Count = 2 * 1024 * 1024
    download_max_bytes: Count = 100 * MB
    archive_max_bytes: Count = 1000 * MB
    archive_max_members: Count = 20_000
    convert_max_bytes: Count = 4000 * MB
    pdf_max_pages: Count = 3000
    image_max_pixels: Count = 64_000_000
    bib_max_bytes: Count = 200 * MB
    cache_max_bytes: Count = 1000 * MB

    def __repr__(self) -> str:
        """Without secrets, as it may be logged."""
        shown = (f"{name}={getattr(self, name)!r}" for name in _TYPES if not name.endswith(_SECRETS))
        return f"Settings({', '.join(shown)})"

    def allows_host(self, host: str) -> bool:
        return _host_key(host) in map(_host_key, self.allow_hosts)

    def changed_endpoints(self) -> dict[str, str]:
        """By setting. What they say is kept apart from what the default ones say."""
        defaults = Settings()
        urls = {name: getattr(self, name) for name in _TYPES if name.endswith("_url")}
        urls["arxiv_api_url"] = self.arxiv_host_url
        urls["semantic_scholar_url"] = self.semantic_scholar_host_url
        return {name: url for name, url in urls.items() if url != getattr(defaults, name)}

    @property
    def arxiv_host_url(self) -> str:
        return self.arxiv_api_url.removesuffix("/api/query")  # people also give the whole address

    @property
    def semantic_scholar_host_url(self) -> str:
        return self.semantic_scholar_url.removesuffix("/graph/v1")

    def endpoint_mark(self, *names: str) -> str:
        """For the key of something that came from these settings' endpoints, or by default from any.

        It is empty for the default endpoints.
        """
        changed = self.changed_endpoints()
        names = names or tuple(name for name in changed if not name.endswith(_NO_PART_IN_LOOKUPS))
        urls = [f"{name}={changed[name]}" for name in names if name in changed]
        return mark_of(" ".join(urls)) if urls else ""

    def folder(self, kind: Literal["config", "cache", "data", "state"]) -> Path:
        """Where refdesk keeps one kind of file. It may not exist yet."""
        if self.home:
            home = Path(self.home).expanduser().absolute()
            return home if kind == "config" else home / kind
        from platformdirs import PlatformDirs

        folder: Path = getattr(PlatformDirs("refdesk", appauthor=False), f"user_{kind}_path")
        return folder

    def lock_folder(self, name: str) -> Path:
        """Processes must agree on their locks even when the home folder is read-only."""
        import getpass
        import tempfile

        preferred = self.folder("state") / name
        with suppress(OSError):
            preferred.mkdir(parents=True, exist_ok=True)
            if os.access(preferred, os.W_OK):
                return preferred
        with suppress(OSError, KeyError):
            spare = Path(tempfile.gettempdir(), f"refdesk-{name}-{getpass.getuser()}")
            spare.mkdir(mode=0o700, exist_ok=True)
            if not spare.is_symlink():
                spare.chmod(0o700)  # fails on another user's folder
                return spare
        raise UnavailableError(f"Cannot keep locks in {preferred}. Set REFDESK_HOME to a writable folder.")


_TYPES: dict[str, Any] = Settings.__annotations__


def mark_of(address: str) -> str:
    """A digest, as an address may hold a password."""
    from hashlib import sha256

    return "@" + sha256(ascii(address).encode()).hexdigest()[:16]


def without_mark(key: str) -> str:
    """A cache key as it is for the default endpoints. A mark stands in its first word."""
    return re.sub(r"^(\w*)@[0-9a-f]{16}", r"\1", key)


def load_settings(arguments: Mapping[str, Any] = {}) -> Settings:
    """Raises `InvalidInputError`, naming the setting and where it came from. None means "not given"."""
    given = _from_environment() | _validated(arguments, "an argument")
    config_file = Settings(home=given.get("home", "")).folder("config") / "config.toml"
    return Settings(**(_from_file(config_file) | given))


def _from_environment() -> dict[str, Any]:
    values = {
        name.removeprefix(ENV_PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(ENV_PREFIX) and value
    }
    # Scripts may use the prefix for names of their own, so only a near miss counts as misspelt.
    ours = {name: value for name, value in values.items() if name in _TYPES or _nearest(name, _NEAR_MISS)}
    return _validated(ours, f"the environment ({ENV_PREFIX}…)")


def _from_file(path: Path) -> dict[str, Any]:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises in an unreadable home)
        return {}
    try:
        values = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, msgspec.DecodeError) as problem:
        raise InvalidInputError(f"Cannot read {path}: {problem}") from None
    return _validated(values, str(path))


def _nearest(name: str, cutoff: float) -> str:
    from difflib import get_close_matches

    return next(iter(get_close_matches(name, _TYPES, 1, cutoff)), "")


def _validated(values: Mapping[str, Any], origin: str) -> dict[str, Any]:
    checked = {}
    for name, value in values.items():
        if name not in _TYPES:
            guess = _nearest(name, _WORTH_SUGGESTING)
            advice = f" Did you mean {guess}?" if guess else ""
            raise InvalidInputError(f"Unknown setting {name!r} in {origin}.{advice}")
        if value is not None:
            try:
                checked[name] = _converted(name, value)
            except (msgspec.ValidationError, ValueError) as problem:
                raise InvalidInputError(f"Bad value for the setting {name} in {origin}: {problem}") from None
    return checked


def _host_key(host: str) -> str:
    """The same for every spelling of one host."""
    from ipaddress import IPv6Address

    host = host.strip().lower().rstrip(".")
    try:
        if ":" in host:
            return str(IPv6Address(host.removeprefix("[").removesuffix("]")))
        return host if host.isascii() else host.encode("idna").decode()
    except ValueError:
        return host


def _allowed_host(value: str) -> str:
    """Refuses what no link's host could equal."""
    from ipaddress import ip_address

    host = _host_key(value)
    is_name = re.fullmatch(r"([\w-]+\.)*[\w-]+", host) and not host.replace(".", "").isdigit()
    with suppress(ValueError):
        if value.isascii() and "%" not in host and (is_name or ip_address(host)):
            return host
    raise ValueError(
        f"{value!r} is not a host. Give one ASCII name or IP address, with no scheme, port, path, range or *"
    )


def _converted(name: str, value: Any) -> Any:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str) and _TYPES[name] == tuple[str, ...]:
        value = [part.strip() for part in value.split(",") if part.strip()]
    value = msgspec.convert(value, _TYPES[name], strict=False)
    if name == "allow_hosts":
        return tuple(map(_allowed_host, value))
    if name.endswith("_url"):
        if not value.startswith(("http://", "https://")):
            raise ValueError("it must start with http:// or https://")
        return value.rstrip("/")
    if name.endswith("_key"):
        value = value.strip()  # as pasted, or read from a file
    is_sent = name in ("user_agent", "mailto") or name.endswith("_key")
    if is_sent and not (value.isascii() and value.isprintable()):
        raise ValueError("it is sent in a header, so it must be plain ASCII")
    return value
