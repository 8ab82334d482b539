"""From a title, perhaps with its authors, to the one paper that has it."""

import asyncio
import re

from ..errors import AmbiguousError, InvalidInputError, RefdeskError
from ..matching.people import shared_authors
from ..matching.titles import content_words, is_typo_of, nearest_titles, titles_within
from ..matching.works import group_works, names
from ..notes import Note
from ..papers.paper import Paper
from ..papers.record import Record
from ..papers.refs import FORMS, CitationRef, TitleRef
from ..sources.protocol import Role
from ..text import shorten
from .asking import MOST_CANDIDATES, Asker, ambiguity
from .by_id import from_preprint, with_preprint

SHORT_TITLE_WORDS = 3
"""A shorter title may also be that of a preprint outside computer science, which no catalogue mirrors."""
UNIQUE_TITLE_WORDS = 6
"""Two teams do not hit on so long a title by chance."""
_PIECES_TRIED = 3  # of a citation: its authors, title and venue


class TitleLookup:
    """Asks more, and dearer, questions only while no paper fits."""

    def __init__(self, asker: Asker, ref: TitleRef, *, thorough: bool, year: int | None) -> None:
        """`year` is the one that a citation gives."""
        self._year = year
        self._asker = asker
        self._ref = ref
        self._thorough = thorough
        self._exact = ref.in_one_spelling()
        self._loose = TitleRef(ref.text, loose=True)
        self._seen: list[Record] = []

    async def paper(self) -> Paper:
        asker, ref = self._asker, self._ref
        papers = await self._exactly_titled()
        if not self._fitting(papers):
            corrected = await self._nearly_titled()
            papers = self._fitting(corrected) or papers or corrected
        if ref.authors and not self._fitting(papers) and not self._is_taken():
            papers = self._fitting(await self._from_publishers()) or papers
        papers = self._fitting(papers) or papers or self._merged(await asker.ask_in_turn(ref, "extra"))
        # A preprint has been followed as far as it leads.
        is_followed = any(paper.preprint and paper.arxiv_id for paper in papers)
        if not is_followed and not asker.has_indexed(self._year):
            newer = await asker.newer([self._exact, self._loose], [r for p in papers for r in p.records])
            if newer:
                self._seen += newer
                papers = await self._papers_of(self._hits_among(newer)) or papers
        if len(papers) > 1:
            raise ambiguity(f"The title {shorten(ref.text)!r} belongs", papers)
        if not papers and isinstance(ref, CitationRef) and not asker.shortfalls:
            raise await self._citation_error()
        if not papers:
            absence = f"No paper titled {shorten(ref.text)!r} is in {places_for_title(asker, ref)}."
            asker.give_up(absence, nearest_titles(ref.text, self._seen))
        if any(names(ref, record) for record in papers[0].records):
            return papers[0]
        return papers[0].noting(
            Note(f'No paper has exactly the title typed, which was read as "{papers[0].title}".')
        )

    async def _citation_error(self) -> RefdeskError:
        """That no paper has all this for a title says nothing of the paper that is meant."""
        text = self._ref.text
        pieces = sorted(re.split(r'[.?!] |["“”]', text), key=len, reverse=True)[:_PIECES_TRIED]
        titles = [TitleRef(piece.strip(", ")) for piece in pieces if len(piece.split()) >= SHORT_TITLE_WORDS]
        self._seen += await self._asker.ask("catalogue", *titles) or ()
        candidates = self._asker.candidates(
            [*titles_within(text, self._seen), *nearest_titles(text, self._seen)]
        )
        problem = f"{shorten(text)!r} looks like a whole citation, which refdesk cannot take apart."
        if candidates:
            return AmbiguousError(
                f"{problem} Ask again with the id of the one you mean.", candidates=candidates
            )
        return InvalidInputError(f"{problem} {FORMS}")

    async def _exactly_titled(self) -> list[Paper]:
        """The archive goes first, so that one request to the catalogue can also ask about its hits."""
        asker, ref = self._asker, self._ref
        is_distinctive = ref.authors or len(content_words(ref.text)) >= SHORT_TITLE_WORDS
        if ref.authors or asker.is_free("catalogue"):
            self._seen += await asker.ask("catalogue", self._exact) or ()
            listed = self._named(self._seen)
            if is_distinctive and self._fitting(self._merged(listed)):
                return await self._papers_of(listed)
        preprints = await asker.ask("archive", self._exact) or []
        exact = self._named(preprints)[:MOST_CANDIDATES]
        found, linked = await asyncio.gather(
            asker.ask("catalogue", self._exact), asyncio.gather(*(from_preprint(asker, [r]) for r in exact))
        )
        self._seen += [*preprints, *(found or ())]
        if found is None and not is_distinctive and asker.is_on("catalogue"):
            asker.give_up("", exact)  # the catalogue may well hold other works of that title
        covered = {record for paper in linked for record in paper.records}
        others = [record for record in self._named(found or []) if record not in covered]
        if not linked:
            return await self._papers_of(others)
        # A paper that was posted twice is still one work.
        firsts: dict[str, Paper] = {}
        for paper in linked:
            firsts.setdefault(paper.best.id, paper)
        return [*firsts.values(), *self._merged(others, asked=False)]

    async def _nearly_titled(self) -> list[Paper]:
        """Other punctuation, or one typo."""
        roles: tuple[Role, ...] = ("catalogue", "archive")
        for role in roles:
            found = await self._asker.ask(role, self._loose)
            if found is None and role == "catalogue":
                break  # it may hold the title exactly as typed
            self._seen += found or ()
            hits = self._hits_among(self._seen)
            if hits:
                return await self._papers_of(hits)
        return []

    def _is_taken(self) -> bool:
        """Whether the title is surely one paper's alone. A journal's review does repeat its book's title."""
        is_long = len(content_words(self._ref.text)) >= UNIQUE_TITLE_WORDS
        return is_long and any(r.is_catalogued and r.kind == "inproceedings" for r in self._named(self._seen))

    async def _from_publishers(self) -> list[Paper]:
        """They answer any words with hits, so they are searched only with authors to check those by."""
        self._seen += await self._asker.ask("publisher", self._ref) or ()
        return self._merged([record for record in self._named(self._seen) if not record.is_catalogued])

    async def _papers_of(self, records: list[Record]) -> list[Paper]:
        """Requests are spent only on a work that will be the answer."""
        papers = self._merged(records, asked=False)
        chosen = self._fitting(papers) or papers
        if len(chosen) != 1:
            return chosen
        return [
            await with_preprint(
                self._asker, list(chosen[0].records), self._seen, None, thorough=self._thorough
            )
        ]

    def _named(self, records: list[Record]) -> list[Record]:
        return [record for record in records if names(self._ref, record)]

    def _hits_among(self, records: list[Record]) -> list[Record]:
        return self._named(records) or [r for r in records if is_typo_of(self._ref.text, r.title)]

    def _merged(self, records: list[Record], *, asked: bool = True) -> list[Paper]:
        return [self._asker.merge(work, asked=asked) for work in group_works(records)]

    def _fitting(self, papers: list[Paper]) -> list[Paper]:
        """With authors given, the works that share the most of them. "++" is no mere punctuation here."""
        ref = self._ref
        papers = [paper for paper in papers if ("++" in paper.title) == ("++" in ref.text)] or papers
        if not ref.authors:
            return papers
        counts = [
            max(shared_authors(ref.authors, r.authors or r.editors, lenient=True) for r in paper.records)
            for paper in papers
        ]
        return [paper for paper, count in zip(papers, counts, strict=True) if count and count == max(counts)]


def places_for_title(asker: Asker, ref: TitleRef) -> str:
    """Who has been asked before a title is called absent."""
    if ref.authors:
        return asker.labels("catalogue", "archive", "publisher", "extra", of=ref)
    return asker.labels("catalogue", "archive", "extra", of=ref)
