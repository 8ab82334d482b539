"""The cache: typed values by key in one SQLite file, shared by a user's processes.

It never fails a call. A broken file is started afresh, and without a usable file it lives in memory.
"""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

import msgspec

from .notes import in_words
from .settings import Settings, without_mark

T = TypeVar("T")

FORMAT = 1
"""Part of the file's name, so that releases with different formats never share a file."""
DAY = 86_400.0
WEEK = 7 * DAY
MONTH = 30 * DAY
SPARE = "spare "
"""Starts the key of a large entry that can be fetched again. These are the first to go."""

_SCHEMA = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS entry (
    key TEXT NOT NULL UNIQUE, stored REAL NOT NULL, expires REAL NOT NULL, value BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS marks_began AS SELECT {now} AS time;
"""
_MEMORY_BYTES = 50_000_000
_BROKEN = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

_expiries: ContextVar[list[float] | None] = ContextVar("expiries", default=None)


@contextmanager
def expiries_read() -> Iterator[list[float]]:
    """When the fresh entries that are read meanwhile expire. What is made of them lasts no longer."""
    expiries: list[float] = []
    token = _expiries.set(expiries)
    try:
        yield expiries
    finally:
        _expiries.reset(token)


class Cached(msgspec.Struct, Generic[T]):
    value: T
    age: float
    fresh: bool

    @property
    def age_in_words(self) -> str:
        if self.age < 2 * 3600:
            return in_words(self.age)
        count, unit = (self.age / DAY, "days") if self.age >= 2 * DAY else (self.age / 3600, "hours")
        return f"{count:.0f} {unit}"


class Usage(msgspec.Struct):
    path: str
    entries: int
    bytes: int
    max_bytes: int


class Cache:
    def __init__(self, settings: Settings) -> None:
        self.path = settings.folder("cache") / f"cache-{FORMAT}.sqlite3"
        self.trouble = ""
        """Why nothing is being kept on disk, if that is so."""
        self._max_bytes = settings.cache_max_bytes
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str, kind: type[T]) -> Cached[T] | None:
        """Expired entries are returned too, for when a service is down."""
        select = "SELECT stored, expires, value FROM entry WHERE key = ?"
        row = self._run(lambda db: db.execute(select, (key,)).fetchone()) or self._from_before_marks(key)
        if row:
            with suppress(msgspec.DecodeError, TypeError):
                now, expiries = time.time(), _expiries.get()
                if expiries is not None and now < row[1]:
                    expiries.append(row[1])
                return Cached(msgspec.msgpack.decode(row[2], type=kind), now - row[0], now < row[1])
        return None

    def put(self, key: str, value: object, lifetime: float) -> None:
        self.put_many([(key, value, lifetime)])

    def put_many(self, items: Iterable[tuple[str, object, float]]) -> None:
        now = time.time()
        rows = [(key, now, now + lifetime, msgspec.msgpack.encode(value)) for key, value, lifetime in items]

        def write(db: sqlite3.Connection) -> None:
            with db:
                db.executemany("INSERT OR REPLACE INTO entry VALUES (?, ?, ?, ?)", rows)
            self._shrink(db)

        if rows:
            self._run(write)

    def has_room_for(self, size: int) -> bool:
        """False for an entry that would push everything else out."""
        return size <= self._max_bytes // 4

    def is_first_time(self, event: str) -> bool:
        """True once a month."""
        cached = self.get(f"event {event}", bool)
        if cached and cached.fresh:
            return False
        self.put(f"event {event}", True, MONTH)
        return True

    def usage(self) -> Usage:
        def measure(db: sqlite3.Connection) -> tuple[int, int]:
            return db.execute("SELECT count(*) FROM entry").fetchone()[0], _used_bytes(db)

        entries, size = self._run(measure) or (0, 0)
        return Usage(str(self.path), entries, size, self._max_bytes)

    def clear(self) -> None:
        self._run(lambda db: db.executescript("DELETE FROM entry; VACUUM; PRAGMA wal_checkpoint(TRUNCATE);"))

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _from_before_marks(self, key: str) -> Any:
        """Release 0.1's keys do not say which endpoint answered. For a changed one, they count as expired."""
        bare = without_mark(key)
        select = "SELECT stored, 0, value FROM entry, marks_began WHERE key = ? AND stored < time"
        return bare != key and self._run(lambda db: db.execute(select, (bare,)).fetchone())

    def _shrink(self, db: sqlite3.Connection) -> None:
        """Drops the oldest spare entry, or else the oldest tenth, until the cap is met.

        A replaced row gets a new rowid, so rowid is age.
        """
        cap = min(self._max_bytes, _MEMORY_BYTES) if self.trouble else self._max_bytes
        oldest = "SELECT rowid FROM entry ORDER BY rowid LIMIT (SELECT count(*) / 10 + 1 FROM entry)"
        oldest_spare = f"SELECT min(rowid) FROM entry WHERE key GLOB '{SPARE}*'"
        while _used_bytes(db) > cap:
            with db:
                drops = (f"DELETE FROM entry WHERE rowid IN ({rows})" for rows in (oldest_spare, oldest))
                if not any(db.execute(drop).rowcount for drop in drops):
                    return
            db.executescript("PRAGMA incremental_vacuum;")

    def _run(self, action: Callable[[sqlite3.Connection], Any]) -> Any:
        for _ in range(3):  # as it is; after starting a broken file afresh; in memory
            try:
                self._connection = self._connection or self._connect()
                return action(self._connection)
            except (sqlite3.Error, OSError) as problem:
                code = getattr(problem, "sqlite_errorcode", 0) & 0xFF
                if code == sqlite3.SQLITE_BUSY:
                    time.sleep(0.02)  # another process is creating the file, which no busy time-out covers
                    continue
                self.close()
                if code not in _BROKEN or not self._discard():
                    self.trouble = (
                        f"The cache at {self.path} cannot be used ({problem}), so answers are not kept."
                    )
        return None

    def _connect(self) -> sqlite3.Connection:
        if not self.trouble:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        db = sqlite3.connect(":memory:" if self.trouble else self.path, timeout=3, check_same_thread=False)
        try:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'marks_began'").fetchone():
                db.executescript(_SCHEMA.format(now=time.time()))
            db.execute("PRAGMA synchronous = NORMAL")
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _discard(self) -> bool:
        try:
            for suffix in ("", "-wal", "-shm"):
                self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)
        except OSError:
            return False
        return True


def _used_bytes(db: sqlite3.Connection) -> int:
    pages, free, size = (
        db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)
