"""Search by meaning: how near each hit is to the query, by the vectors of a sentence encoder."""

import asyncio
from array import array
from collections.abc import Callable, Sequence
from hashlib import sha256
from importlib.util import find_spec
from operator import mul
from statistics import fmean

from ..cache import MONTH, Cache
from ..papers.record import Record
from ..settings import Settings
from ..text import one_line, shorten

_VECTOR_FORMAT = 1
_EXTRA = ("onnxruntime", "tokenizers", "huggingface_hub")
_SECONDS_BEFORE_RETRY = 600  # a hub that cannot be reached would hold up every search


class EncoderError(Exception):
    """Its text is a sentence for the user."""


class Meaning:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self.model = settings.semantic_model
        self._offline = settings.offline
        self._cache = cache
        self._encode: Callable[[str], Sequence[float]] | None = None
        self._turn = asyncio.Lock()

    async def closeness(self, text: str, records: Sequence[Record]) -> dict[str, float]:
        """By arXiv id, each record's cosine with the text, less the mean of them all."""
        async with self._turn:  # one search's texts already keep every core busy
            sought, *found = await self._vectors([text, *(f"{r.title}. {r.abstract}" for r in records)])
        cosines = [sum(map(mul, sought, vector)) for vector in found]
        usual = fmean(cosines)
        return {record.arxiv_id: cosine - usual for record, cosine in zip(records, cosines, strict=True)}

    async def _vectors(self, texts: Sequence[str]) -> list["array[float]"]:
        keys = [f"vector {_VECTOR_FORMAT} {self.model} {sha256(text.encode()).hexdigest()}" for text in texts]
        kept = {key: self._cache.get(key, bytes) for key in keys}
        packed = {key: entry.value for key, entry in kept.items() if entry and entry.fresh}
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in packed}
        if missing:
            encode = await self._encoder()
            vectors = await asyncio.to_thread(list, map(encode, missing.values()))
            packed |= {key: array("f", v).tobytes() for key, v in zip(missing, vectors, strict=True)}
            self._cache.put_many((key, packed[key], MONTH) for key in missing)
        return [array("f", packed[key]) for key in keys]

    async def _encoder(self) -> Callable[[str], Sequence[float]]:
        if not self._encode:
            key = f"encoder trouble {self.model} {self._offline}"
            trouble = self._cache.get(key, str)
            if trouble and trouble.fresh:
                raise EncoderError(trouble.value)
            try:
                self._encode = await asyncio.to_thread(self._load)
            except Exception as problem:  # the three libraries' errors have no other base
                cause = shorten(one_line(str(problem)), 200)
                text = f"Hits are ranked by their words alone, since {self.model} cannot be loaded. {cause}"
                self._cache.put(key, text, _SECONDS_BEFORE_RETRY)
                raise EncoderError(text) from None
        return self._encode

    def _load(self) -> Callable[[str], Sequence[float]]:
        from .encoder import Encoder

        encoder = Encoder(self.model, offline=self._offline)
        encoder.vector("A model of another kind fails here, and not in a search.")
        return encoder.vector


def is_available(settings: Settings) -> bool:
    return settings.semantic_model not in ("", "off") and all(map(find_spec, _EXTRA))
