"""What the built-in sources of one desk share."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..cache import Cache
from ..net.client import Client

T = TypeVar("T")


class Context:
    def __init__(self, client: Client, cache: Cache) -> None:
        self.client = client
        self.cache = cache
        self.settings = client.settings
        self._made: dict[object, Any] = {}

    def one(self, kind: Callable[["Context"], T]) -> T:
        """The desk's only instance of a source, so that all who ask a service share its queue."""
        if kind not in self._made:
            self._made[kind] = kind(self)
        made: T = self._made[kind]
        return made
