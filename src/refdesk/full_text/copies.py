"""The search for a good copy of one paper: what was tried, the poor copies found, and the verdict."""

import re

from msgspec import Struct
from msgspec.structs import replace

from ..convert.conversion import Conversion
from ..convert.converter import Converter, InterruptedConversionError
from ..errors import ExtractionError, FulltextUnavailableError, RefdeskError, ServiceError, TooLargeError
from ..matching.titles import similarity
from ..text import shorten
from .identity import Wanted, fit
from .outline import sections_of

_SHORTEST_BODY = 200
_WAY_OUT = "If you can get the file, in a browser or from a library, give its path in place of the reference."


class Copy(Struct, kw_only=True):
    source: str
    address: str
    """The arXiv id, with the version if that is known, or the URL."""
    conversion: Conversion
    warnings: tuple[str, ...] = ()
    provisional: bool = False
    """A route that may give a better copy could not be asked."""


class WallError(FulltextUnavailableError):
    """A bot check, a sign-in page or a paywall."""


class Miss(Struct, frozen=True):
    place: str
    error: RefdeskError

    @property
    def may_pass(self) -> bool:
        """Whether another try might go better."""
        if isinstance(self.error, ServiceError):
            return not isinstance(self.error, TooLargeError)
        # arXiv sends no length, so only the file itself shows that a download broke off.
        is_cut_off = re.search(r"(archive|PDF|HTML file) is cut off", self.error.message)
        return bool(is_cut_off) or isinstance(self.error, InterruptedConversionError)

    @property
    def at_arxiv(self) -> bool:
        return self.place.startswith("arXiv")

    def __str__(self) -> str:
        return f"{self.place}: {self.error.text}"


class CopySearch:
    def __init__(self, converter: Converter, wanted: Wanted) -> None:
        self.wanted = wanted
        self.misses: list[Miss] = []
        self._converter = converter
        self._poor: list[tuple[Copy, Miss]] = []

    def afresh(self) -> "CopySearch":
        """For a try that is not worth telling if it fails."""
        return CopySearch(self._converter, self.wanted)

    def forget_arxiv(self) -> None:
        """Before arXiv is tried again."""
        self.misses = [miss for miss in self.misses if not miss.at_arxiv]

    def missed(self, place: str, error: RefdeskError) -> None:
        self.misses.append(Miss(place, error))

    def lacked(self, place: str, why: str) -> None:
        self.missed(place, FulltextUnavailableError(why))

    async def judge(
        self, place: str, data: bytes, source: str, address: str, *, vouched: bool
    ) -> Copy | None:
        """The copy, if it is good. `vouched`: whoever holds the paper says that this file is it."""
        try:
            conversion = await self._converter.convert(data)
        except ExtractionError as error:
            self.missed(place, error)
            return None
        copy = Copy(source=source, address=address, conversion=conversion)
        likeness, title = fit(self.wanted, conversion), shorten(conversion.title)
        if likeness == "other" or (likeness == "unsure" and not vouched):
            why = (
                f'It is another paper, "{title}".' if title else "Nothing in it shows that it is this paper."
            )
            self.missed(place, _RejectedError(why))
            return None
        flaws = [_damage_in(conversion)]
        if likeness == "unsure":
            flaws.append(f'Its title is "{title}", not the record\'s.' if title else "It shows no title.")
        if not any(flaws):
            return copy
        self.missed(place, _RejectedError(" ".join(filter(None, flaws))))
        self._poor.append((copy, self.misses[-1]))
        return None

    def concluded(self, copy: Copy | None, subject: str, remarks: list[str]) -> Copy:
        """The good copy, or else the least poor, with its warnings. Raises if there is none."""
        misses = self.misses
        if copy is None:
            if not self._poor:
                raise self._failure(subject, remarks)
            copy, own = self._least_poor()
            copy = replace(copy, warnings=(f"No better copy was found than this one. {own}",))
        else:
            own = None
            # One publisher's PDF is as good as another, but each of arXiv's forms is poorer than the last.
            misses = [miss for miss in misses if miss.at_arxiv]
        passed_over = [
            f"Could not use {miss}"
            for miss in misses
            if miss is not own and (miss.may_pass or type(miss.error) is not FulltextUnavailableError)
        ]
        return replace(
            copy, warnings=(*copy.warnings, *passed_over), provisional=any(miss.may_pass for miss in misses)
        )

    def _least_poor(self) -> tuple[Copy, Miss]:
        whole = [poor for poor in self._poor if not _damage_in(poor[0].conversion)]
        if not whole:
            return max(self._poor, key=lambda poor: len(poor[0].conversion.markdown))
        # The PDF, which comes last, is what readers see. A source with the same title is the same paper.
        title = whole[-1][0].conversion.title
        return next(p for p in whole if not title or similarity(p[0].conversion.title, title) > 0.8)

    def _failure(self, subject: str, remarks: list[str]) -> RefdeskError:
        errors = [miss.error for miss in self.misses]
        tried = " ".join(f"({number}) {miss}" for number, miss in enumerate(self.misses, 1))
        story = " ".join(filter(None, (*remarks, tried and f"Tried: {tried}")))
        outages = [
            miss.error for miss in self.misses if miss.at_arxiv and isinstance(miss.error, ServiceError)
        ]
        # A wall explains the publisher's other failures, but says nothing about arXiv's copy.
        if not any(isinstance(error, WallError) for error in errors):
            outages += [error for error in errors if isinstance(error, ServiceError)]
        if outages:
            verdict = f"The full text of {subject} could not be fetched, which says nothing about the paper."
            return outages[0].reworded(f"{verdict} {story}")
        if any(isinstance(error, ExtractionError) for error in errors):
            return ExtractionError(f"No copy of {subject} could be turned into text. {story}")
        return FulltextUnavailableError(f"No full text of {subject} is open to refdesk. {story} {_WAY_OUT}")


class _RejectedError(FulltextUnavailableError):
    """The file was read, and is poor or another paper."""


def _damage_in(conversion: Conversion) -> str:
    if conversion.damaged:
        return shorten(" ".join(conversion.warnings), 300) or "Its conversion is incomplete."
    markdown = conversion.markdown
    front = next((s.end for s in sections_of(markdown[:20_000])[:1] if s.heading == "Abstract"), 0)
    # Without any other heading, the abstract's section holds the whole paper.
    is_empty = len(markdown) - front < _SHORTEST_BODY and len(markdown) < 3000
    return "It holds little more than a title or an abstract." if is_empty else ""
