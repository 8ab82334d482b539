"""`refdesk cache`."""

from contextlib import closing
from typing import TYPE_CHECKING

from ..errors import InvalidInputError
from .common import current_settings, group, wants_json
from .output import in_bytes, out, print_json

if TYPE_CHECKING:
    from ..cache import Cache, Usage


@group
def cache() -> None:
    """Show or empty the cache of answers and papers."""


@cache.command()
def info() -> None:
    """Say where the cache is, and how full."""
    with _opened() as store:
        usage = _usage(store)
    if wants_json():
        print_json(
            {"path": usage.path, "entries": usage.entries, "bytes": usage.bytes, "maxBytes": usage.max_bytes}
        )
    else:
        out(f"{usage.entries:,} entries, {in_bytes(usage.bytes)} of at most {in_bytes(usage.max_bytes)}")
        out(usage.path)


@cache.command()
def clear() -> None:
    """Empty the cache. The index and saved papers stay."""
    with _opened() as store:
        before = _usage(store)
        store.clear()
        after = _usage(store)
    if after.entries >= before.entries > 0:
        raise InvalidInputError(f"The cache at {after.path} is in use, and was not emptied. Try again.")
    removed, freed = before.entries - after.entries, max(before.bytes - after.bytes, 0)
    if wants_json():
        print_json({"removed": removed, "bytes": freed})
    else:
        out(f"Removed {removed:,} entries, {in_bytes(freed)}.")


def _opened() -> "closing[Cache]":
    from ..cache import Cache

    return closing(Cache(current_settings()))


def _usage(store: "Cache") -> "Usage":
    usage = store.usage()
    if store.trouble:
        raise InvalidInputError(store.trouble)
    return usage
