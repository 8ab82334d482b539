"""From a link to the paper whose id it holds or implies, or that a catalogue lists under it."""

from urllib.parse import unquote

from ..errors import InvalidInputError, NotFoundError
from ..matching.works import names
from ..papers.links import arxiv_id_in, dois_in, spellings_of
from ..papers.paper import Paper
from ..papers.refs import FORMS, ArxivRef, DoiRef, UrlRef, identifier_in
from ..text import shorten
from .asking import Asker
from .by_id import by_arxiv_id, by_key_or_doi


async def by_link(asker: Asker, link: UrlRef, *, thorough: bool) -> Paper:
    ids = [identifier_in(text) for text in (arxiv_id_in(link.url), *dois_in(link.url))]
    for ref in ids:
        if isinstance(ref, ArxivRef):
            return await by_arxiv_id(asker, ref)
    readings: list[DoiRef | UrlRef] = [ref for ref in ids if isinstance(ref, DoiRef)]
    if spellings_of(link.url):
        readings.append(link)
    for reading in await _likeliest_first(asker, readings):
        try:
            return await by_key_or_doi(asker, reading, thorough=thorough)
        except NotFoundError:
            # Otherwise it may be our reading of the link that is wrong.
            is_plain = isinstance(reading, DoiRef) and unquote(link.url).lower().endswith(reading.doi)
            if is_plain and len(readings) == 1:
                raise
    raise InvalidInputError(f"refdesk cannot tell which paper {shorten(link.url)} names. {FORMS}")


async def _likeliest_first(asker: Asker, readings: list[DoiRef | UrlRef]) -> list[DoiRef | UrlRef]:
    """One request asks the catalogue about all of them. A local copy goes first, though it has no links."""
    if len(readings) <= 1:
        return readings
    dois = [ref for ref in readings if isinstance(ref, DoiRef)]
    for asked in (dois, readings) if asker.is_free("catalogue") else (readings,):
        found = await asker.ask("catalogue", *asked) or []
        listed = [ref for ref in asked if any(names(ref, record) for record in found)]
        if listed:
            return listed[:1]
    return readings
