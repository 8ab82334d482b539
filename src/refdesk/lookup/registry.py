"""The sources of one desk: ours, those that a program registers, and those that packages offer."""

from collections.abc import Callable, Sequence
from functools import cached_property

from ..cache.store import Cache
from ..errors import InvalidInputError, RefdeskError, ServiceError
from ..net.client import Client
from ..papers.query import Query
from ..papers.refs import Ref
from ..sources.arxiv import Arxiv
from ..sources.crossref import Crossref
from ..sources.datacite import DataCite
from ..sources.dblp.index.source import LocalDblp
from ..sources.dblp.live import LiveDblp
from ..sources.protocol import Answer, Source
from ..text import shorten
from .preprints import Preprints

ENTRY_POINT = "refdesk.sources"
SEARCHED_BY_DEFAULT = ("arxiv", "dblp")
BUILT_IN = (*SEARCHED_BY_DEFAULT, "crossref", "datacite")


class _Foreign:
    """Someone else's source: whatever it raises is an outage of that source alone."""

    def __init__(self, source: Source) -> None:
        self.name = source.name
        self._source = source

    async def search(self, query: Query) -> Answer:
        try:
            return await self._source.search(query)
        except Exception as problem:
            raise self._outage(problem) from problem

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        try:
            return await self._source.lookup(refs)
        except Exception as problem:
            raise self._outage(problem) from problem

    def _outage(self, problem: Exception) -> RefdeskError:
        return ServiceError(
            f"The source {self.name} failed: {shorten(str(problem) or type(problem).__name__, 200)}"
        )


class Sources:
    def __init__(self, client: Client, cache: Cache) -> None:
        self.settings = client.settings
        arxiv = Arxiv(client, cache)
        self.arxiv_api = arxiv
        self.datacite = DataCite(client, cache)
        self.arxiv = Preprints(arxiv, self.datacite, offline=self.settings.offline)
        self.crossref = Crossref(client, cache)
        self.index = LocalDblp(self.settings)
        self.live_dblp = LiveDblp(client, cache, lambda: arxiv.has_lookups() or self.datacite.has_lookups())
        self._registered: dict[str, Source] = {}

    def is_on(self, name: str) -> bool:
        """Crossref and DataCite answer for DOIs whatever the `sources` setting says."""
        return name in ("crossref", "datacite") or not self.settings.sources or name in self.settings.sources

    @property
    def dblp(self) -> Source:
        return self.index if self.index.snapshot() else self.live_dblp

    @property
    def others(self) -> list[Source]:
        """Offline, nothing says that they would stay off the network."""
        found = (self._offered | self._registered).values()
        return [source for source in found if self.is_on(source.name) and not self.settings.offline]

    def register(self, source: Source) -> Callable[[], None]:
        name = source.name
        if name in (*BUILT_IN, *self._offered, *self._registered):
            raise InvalidInputError(f"A source named {name!r} is already registered.")
        guarded = self._registered[name] = _Foreign(source)

        def unregister() -> None:
            if self._registered.get(name) is guarded:
                del self._registered[name]

        return unregister

    def to_search(self, names: Sequence[str]) -> list[Source]:
        ours: list[Source] = [self.arxiv, self.dblp, self.crossref, self.datacite]
        given = map(str, names or self.settings.sources)
        wanted = [name.lower() if name.lower() in BUILT_IN else name for name in given]
        if not wanted:
            return [*ours[: len(SEARCHED_BY_DEFAULT)], *self.others]
        known = {source.name: source for source in ours} | self._offered | self._registered
        for name in wanted:
            if name not in known:
                raise InvalidInputError(
                    f"There is no source {shorten(name)!r}. Choose from {', '.join(known)}."
                )
        return [known[name] for name in dict.fromkeys(wanted)]

    @cached_property
    def _offered(self) -> dict[str, Source]:
        """Each entry point is a callable that takes no arguments and returns a source."""
        from importlib.metadata import entry_points

        offered: dict[str, Source] = {}
        for entry in entry_points(group=ENTRY_POINT):
            try:
                source = _Foreign(entry.load()())
            except Exception as problem:
                raise InvalidInputError(f"The source {entry.value} cannot be loaded: {problem}") from problem
            if source.name in (*BUILT_IN, *offered):
                raise InvalidInputError(
                    f"The source {entry.value} takes the name {source.name!r}, which is in use."
                )
            offered[source.name] = source
        return offered
