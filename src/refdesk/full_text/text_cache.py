"""Converted papers in the cache: one copy for each arXiv version, publication or link."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from weakref import WeakValueDictionary

from msgspec.structs import replace

from ..cache import DAY, MONTH, Cache, Cached
from ..convert.conversion import CONVERTER_VERSION
from ..convert.converter import Converter
from ..errors import ExtractionError, RefdeskError, ServiceError
from ..notes import Note
from ..papers.refs import ArxivRef, identifier_in
from ..settings import Settings
from .copies import Copy

_KEY_START = "text 0.1.0"
"""Not the current release: a change here, or in the limits that follow it, would lose every cached text."""
_LIMITS = "download_max_bytes archive_max_bytes archive_max_members convert_max_bytes pdf_max_pages"
_NEWEST = "newest"
_VERSIONS = range(CONVERTER_VERSION, 0, -1)
_OLD_TEXT = "An earlier refdesk made this text: it has no figures, and some of its numbers may be wrong."
_RETRY_AFTER = 300.0
"""Seconds before the better route is asked again. Meanwhile, a call that timed out can collect its copy."""


class TextCache:
    def __init__(self, cache: Cache, settings: Settings, converter: Converter) -> None:
        self._converter = converter
        self._cache = cache
        self._settings = settings
        # Raising a limit can bring a better form within reach.
        self._limits = [getattr(settings, name) for name in _LIMITS.split()]
        self._locks = WeakValueDictionary[str, asyncio.Lock]()

    async def get(self, name: str, fetch: Callable[[], Awaitable[Copy]]) -> Copy:
        """From the cache, or else from `fetch`, which runs once at a time for a name."""
        asked_at = time.time()
        async with self._locks.setdefault(name, asyncio.Lock()):
            cached = self._current(name) or await self._converted_again(name)
            if cached and (cached.fresh or cached.age < time.time() - asked_at):
                return cached.value
            try:
                copy = await fetch()
            except RefdeskError as problem:
                if cached and not isinstance(problem, ServiceError):
                    raise
                cached = cached or self._earlier(name)
                if not cached:
                    raise
                stale = stale_note(
                    f"This copy was fetched {cached.age_in_words} ago, and was not renewed.", problem
                )
                return replace(cached.value, warnings=(*cached.value.warnings, stale), provisional=True)
            self._put(name, copy)
            return copy

    def peek(self, name: str) -> Cached[Copy] | None:
        return self._current(name) or self._earlier(name)

    async def newest(self, ref: ArxivRef) -> Cached[Copy] | None:
        """The version asked for, or else the newest that has been fetched."""
        name = str(ArxivRef(ref.id, ref.version or self._newest_version(ref.id)))
        return self._current(name) or await self._converted_again(name) or self._earlier(name)

    def lifetime(self, copy: Copy) -> float:
        if copy.provisional:
            return _RETRY_AFTER * self._settings.pace
        # A version's source never changes, but arXiv adds HTML, and a link may come to serve another file.
        return 12 * MONTH if copy.source == "arxiv-source" else MONTH

    def _current(self, name: str) -> Cached[Copy] | None:
        return self._cache.get(self._key(name), Copy)

    def _earlier(self, name: str) -> Cached[Copy] | None:
        """The text of an earlier converter. It says so, and is never fresh."""
        for version in _VERSIONS[1:]:
            cached = self._cache.get(self._key(name, version), Copy)
            if cached:
                marked = replace(cached.value, warnings=(*cached.value.warnings, Note(_OLD_TEXT, "stale")))
                return Cached(marked, cached.age, fresh=False)
        return None

    async def _converted_again(self, name: str) -> Cached[Copy] | None:
        """From the source files that were cached with an earlier converter's text, which takes no request."""
        for version in _VERSIONS[1:]:
            cached = self._cache.get(self._key(name, version), Copy)
            if cached and cached.value.conversion.files and not cached.value.provisional:
                from ..convert.archive import pack

                with suppress(ExtractionError):
                    conversion = await self._converter.convert(pack(cached.value.conversion.files))
                    if cached.value.conversion.damaged or not conversion.damaged:
                        copy = replace(cached.value, conversion=conversion)
                        self._put(name, copy)
                        return replace(cached, value=copy)
        return None

    def _key(self, name: str, version: int = CONVERTER_VERSION) -> str:
        """Any service may have pointed to a publication's copy. arXiv's come from its own hosts."""
        is_arxiv = name.startswith(("arxiv:", _NEWEST))
        endpoints = ("arxiv_api_url", "arxiv_web_url") if is_arxiv else ()
        return f"{self._settings.endpoint_mark(*endpoints)}{_KEY_START} {version} {self._limits} {name}"

    def _newest_version(self, arxiv_id: str) -> int | None:
        known = (self._cache.get(self._key(f"{_NEWEST} {arxiv_id}", version), int) for version in _VERSIONS)
        return max((cached.value for cached in known if cached), default=None)

    def _put(self, name: str, copy: Copy) -> None:
        size = len(copy.conversion.markdown) + sum(map(len, copy.conversion.files.values()))
        if not self._cache.has_room_for(size):
            return
        copy = replace(copy, data=b"")
        ref, asked = identifier_in(copy.address), identifier_in(name)
        if isinstance(asked, ArxivRef) and not asked.version:  # the record did not name the newest version
            self._cache.put(self._key(name), copy, min(self.lifetime(copy), DAY))
            if ref == asked:
                return
        if isinstance(ref, ArxivRef) and isinstance(asked, ArxivRef) and ref.version:
            name = str(ref)
            if ref.version >= (self._newest_version(ref.id) or 0):
                self._cache.put(self._key(f"{_NEWEST} {ref.id}"), ref.version, MONTH)
        self._cache.put(self._key(name), copy, self.lifetime(copy))


def stale_note(text: str, outage: RefdeskError) -> Note:
    return replace(outage.note, text=f"{text} {outage.text}", kind="stale")
