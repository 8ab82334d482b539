"""The sources of one desk: ours, those that a program registers, and those that packages offer."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ..errors import InvalidInputError, ServiceError
from ..papers.paper import Paper
from ..papers.query import Query
from ..papers.refs import Ref
from ..text import shorten
from .arxiv.source import Arxiv
from .context import Context
from .crossref import Crossref
from .datacite import DataCite
from .dblp.source import Dblp
from .doi_org import DoiOrg
from .openalex import OpenAlex
from .protocol import Answer, BaseSource, CiterQuery, Citers, Profile, Role, Source
from .semantic_scholar import SemanticScholar

T = TypeVar("T")

BUILT_IN: tuple[Callable[[Context], BaseSource], ...] = (
    Arxiv,
    Dblp,
    Crossref,
    DataCite,
    DoiOrg,
    OpenAlex,
    SemanticScholar,
)
"""Sources of one role are asked in this order."""
ENTRY_POINT = "refdesk.sources"


class Sources:
    def __init__(self, context: Context) -> None:
        self.settings = context.settings
        self.built_in = [context.one(kind) for kind in BUILT_IN]
        self._registered: dict[str, BaseSource] = {}

    @property
    def all(self) -> list[BaseSource]:
        """Offline, nothing says that someone else's source would stay off the network."""
        others = [] if self.settings.offline else [*self._offered, *self._registered.values()]
        return [*self.built_in, *filter(self.is_on, others)]

    def of_role(self, role: Role) -> list[BaseSource]:
        return [source for source in self.all if source.profile.role == role]

    def is_on(self, source: BaseSource) -> bool:
        """The `sources` setting chooses among those that are searched by default. A wrong name raises."""
        if not self.settings.sources:
            return True
        return source in self.to_search(()) or source.profile.searched != "by default"

    @property
    def authority(self) -> dict[str, int]:
        return {source.name: source.profile.authority for source in self.all}

    def register(self, source: Source) -> Callable[[], None]:
        name = source.name
        if name in self._by_name():
            raise InvalidInputError(f"A source named {name!r} is already registered.")
        guarded = self._registered[name] = _Foreign(source)

        def unregister() -> None:
            if self._registered.get(name) is guarded:
                del self._registered[name]

        return unregister

    def to_search(self, names: Sequence[str]) -> list[BaseSource]:
        known = {name: each for name, each in self._by_name().items() if each.profile.searched != "never"}
        spellings = {name.lower(): name for name in known}
        wanted = [
            name if name in known else spellings.get(name.strip().lower(), name)
            for name in map(str, names or self.settings.sources)
        ]
        for name in wanted:
            if name not in known:
                choices = ", ".join(known)
                where = "" if names else " (setting sources)"
                raise InvalidInputError(
                    f"There is no source {shorten(name)!r}{where}. Choose from {choices}."
                )
        if wanted:
            return [known[name] for name in dict.fromkeys(wanted)]
        return [source for source in self.all if source.profile.searched == "by default"]

    def _by_name(self) -> dict[str, BaseSource]:
        return {source.name: source for source in (*self.built_in, *self._offered)} | self._registered

    @cached_property
    def _offered(self) -> list[BaseSource]:
        """Each entry point is a callable that takes no arguments and returns a source."""
        if not _may_be_offered():
            return []
        from importlib.metadata import entry_points

        offered: list[BaseSource] = []
        for entry in entry_points(group=ENTRY_POINT):
            try:
                source = _Foreign(entry.load()())
            except Exception as problem:
                raise InvalidInputError(f"The source {entry.value} cannot be loaded: {problem}") from problem
            if any(source.name == other.name for other in (*self.built_in, *offered)):
                raise InvalidInputError(
                    f"The source {entry.value} takes the name {source.name!r}, which is in use."
                )
            offered.append(source)
        return offered


def _may_be_offered() -> bool:
    """Every look-up asks, and importing importlib.metadata takes longer than a cached one."""
    with suppress(OSError):
        listings = (path for folder in sys.path for path in Path(folder).glob("*-info/entry_points.txt"))
        return any(ENTRY_POINT.encode() in path.read_bytes() for path in listings)
    return True


class _Foreign(BaseSource):
    """Someone else's source: whatever it raises is an outage of that source alone."""

    def __init__(self, source: Source) -> None:
        self.name = source.name
        self.profile = getattr(source, "profile", Profile())
        self._source = source

    async def search(self, query: Query) -> Answer:
        return await self._guarded(
            lambda: self._source.search(query), lambda answer: isinstance(answer, Answer)
        )

    async def lookup(self, refs: Sequence[Ref]) -> list[Answer]:
        def is_one_each(answers: list[Answer]) -> bool:
            return [type(answer) for answer in answers] == [Answer] * len(refs)

        return await self._guarded(lambda: self._source.lookup(refs), is_one_each)

    async def open_copies(self, doi: str) -> dict[str, bool] | None:
        find = getattr(self._source, "open_copies", super().open_copies)
        return await self._guarded(lambda: find(doi.lower()), lambda links: isinstance(links, dict | None))

    async def citers(self, paper: Paper, query: CiterQuery) -> Citers | None:
        find = getattr(self._source, "citers", super().citers)
        return await self._guarded(lambda: find(paper, query), lambda found: isinstance(found, Citers | None))

    async def _guarded(self, call: Callable[[], Awaitable[T]], is_valid: Callable[[T], bool]) -> T:
        try:
            result = await call()
            if not is_valid(result):
                raise TypeError(f"it returned {result!r}, which the protocol does not allow")
        except Exception as problem:
            cause = shorten(str(problem) or type(problem).__name__, 200).rstrip(".")
            raise ServiceError(f"The source {self.name} failed: {cause}.", service=self.label) from problem
        return result
