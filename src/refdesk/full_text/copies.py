"""The search for a good copy of one paper: what was tried, the poor copies found, and the result."""

from contextlib import suppress
from itertools import groupby
from urllib.parse import urljoin

from msgspec import Struct
from msgspec.structs import replace

from ..convert.conversion import Conversion
from ..convert.converter import Converter, InterruptedConversionError
from ..convert.document import CutOffError
from ..errors import ExtractionError, FulltextUnavailableError, RefdeskError, ServiceError, TooLargeError
from ..matching.titles import similarity
from ..notes import Note
from ..text import shorten
from .identity import Wanted, fit
from .outline import sections_of

ARXIV_FORMS = {"arxiv-source": "LaTeX source", "arxiv-html": "HTML", "arxiv-pdf": "PDF"}
AT_ARXIV = "arXiv's "
"""How the name of a place there starts."""
_SHORTEST_BODY = 200  # characters after the abstract; fewer are a stub
_LONGEST_ABSTRACT = 3000  # without any other heading, the abstract's section holds the whole paper
_SAME_TITLE = 0.8  # similarity; two forms of one paper differ in formulas and footnote marks
_WAY_OUT = "If you can get the file, in a browser or from a library, give its path in place of the reference."


class Copy(Struct, kw_only=True):
    source: str
    address: str
    """The arXiv id, with the version if that is known, or the URL."""
    conversion: Conversion
    warnings: tuple[Note | str, ...] = ()
    """Cached ones are plain text, without a time to try again."""
    provisional: bool = False
    """A route that may give a better copy could not be asked."""
    base: str = ""
    """What the links of a web page are relative to."""
    data: bytes = b""
    """The file, if it has just been downloaded. It is not cached with the text."""


class AccessDeniedError(FulltextUnavailableError):
    """A bot check, a sign-in page or a paywall."""


class Failure(Struct, frozen=True):
    where: str
    error: RefdeskError
    at_arxiv: bool

    @property
    def is_transient(self) -> bool:
        """Whether another try might go better."""
        if isinstance(self.error, ServiceError):
            return not isinstance(self.error, TooLargeError)
        # arXiv sends no length, so only the file itself shows that a download broke off.
        return isinstance(self.error, CutOffError | _CutOffCopyError | InterruptedConversionError)

    def __str__(self) -> str:
        return f"{self.where}: {self.error.text}"


class CopySearch:
    def __init__(self, converter: Converter, wanted: Wanted) -> None:
        self.wanted = wanted
        self.failures: list[Failure] = []
        self._converter = converter
        self._poor: list[tuple[Copy, Failure]] = []

    @property
    def was_denied(self) -> bool:
        return any(isinstance(failure.error, AccessDeniedError) for failure in self.failures)

    def afresh(self) -> "CopySearch":
        """For a try that is not worth telling if it fails."""
        return CopySearch(self._converter, self.wanted)

    def forget_arxiv(self) -> None:
        """Before arXiv is tried again."""
        self.failures = [failure for failure in self.failures if not failure.at_arxiv]

    def failed(self, where: str, error: RefdeskError, *, at_arxiv: bool = False) -> None:
        self.failures.append(Failure(where, error, at_arxiv))

    def found_nothing(self, where: str, why: str, *, at_arxiv: bool = False) -> None:
        self.failed(where, FulltextUnavailableError(why), at_arxiv=at_arxiv)

    async def try_file(
        self, where: str, data: bytes, source: str, address: str, *, vouched: bool, url: str = ""
    ) -> Copy | None:
        """The copy, if it is good. `vouched`: whoever holds the paper says that this file is it.

        `url` is where it came from, if `address` is an id.
        """
        at_arxiv = source in ARXIV_FORMS
        try:
            conversion = await self._converter.convert(data)
        except ExtractionError as error:
            self.failed(where, error, at_arxiv=at_arxiv)
            return None
        copy = Copy(source=source, address=address, conversion=conversion, base=url or address, data=data)
        with suppress(ValueError):
            copy.base = urljoin(copy.base, conversion.base)
        likeness, title = fit(self.wanted, conversion), shorten(conversion.title)
        if likeness == "other" or (likeness == "unsure" and not vouched):
            why = "Nothing in it shows that it is this paper."
            if title:
                why = f'It is another paper, "{title}".'
            self.failed(where, _RejectedError(why), at_arxiv=at_arxiv)
            return None
        flaws = [_damage_in(conversion)]
        if likeness == "unsure":
            flaws.append(f'Its title is "{title}", not the record\'s.' if title else "It shows no title.")
        if not any(flaws):
            return copy
        rejection = _CutOffCopyError if conversion.cut_off else _RejectedError
        self.failed(where, rejection(" ".join(filter(None, flaws))), at_arxiv=at_arxiv)
        self._poor.append((copy, self.failures[-1]))
        return None

    def result(self, copy: Copy | None, subject: str, remarks: list[Note]) -> Copy:
        """The good copy, or else the least poor, with its warnings. Raises if there is none."""
        failures = self.failures
        if copy is None:
            if not self._poor:
                raise self._error(subject, remarks)
            copy, own = self._least_poor()
            copy = replace(copy, warnings=(f"No better copy was found than this one. {own}",))
        else:
            own = None
            # One publisher's PDF is as good as another, but each of arXiv's forms is poorer than the last.
            failures = [failure for failure in failures if failure.at_arxiv]
        passed_over = [
            f"Could not use {failure}"
            for failure in failures
            if failure is not own
            and (failure.is_transient or type(failure.error) is not FulltextUnavailableError)
        ]
        return replace(
            copy,
            warnings=(*copy.warnings, *passed_over),
            provisional=any(failure.is_transient for failure in failures),
        )

    def _least_poor(self) -> tuple[Copy, Failure]:
        whole = [poor for poor in self._poor if not _damage_in(poor[0].conversion)]
        if not whole:
            return max(self._poor, key=lambda poor: len(poor[0].conversion.markdown))
        # The PDF, which comes last, is what readers see. A source with the same title is the same paper.
        title = whole[-1][0].conversion.title
        return next(p for p in whole if not title or similarity(p[0].conversion.title, title) > _SAME_TITLE)

    def _error(self, subject: str, remarks: list[Note]) -> RefdeskError:
        errors = [failure.error for failure in self.failures]
        remarked, tried = [note.text for note in remarks], _tried(self.failures)
        details = " ".join([*remarked, *tried])
        from_arxiv = [failure.error for failure in self.failures if failure.at_arxiv]
        # A paywall explains the publisher's other failures, but says nothing about arXiv's copy.
        telling = from_arxiv if self.was_denied else from_arxiv + errors
        outages = [error for error in telling if isinstance(error, ServiceError)]
        if outages:
            verdict = f"The full text of {subject} could not be fetched, which says nothing about the paper."
            return outages[0].reworded(f"{verdict} {details}")
        if any(isinstance(error, ExtractionError) for error in errors):
            return ExtractionError(f"No copy of {subject} could be turned into text. {details}")
        verdict = f"No full text of {subject} is open to refdesk."
        return FulltextUnavailableError(" ".join([verdict, *remarked, _WAY_OUT, *tried]))


def _tried(failures: list[Failure]) -> list[str]:
    """Places that failed in the same way, one after another, are told together."""
    told = []
    for number, (why, alike) in enumerate(groupby(failures, lambda failure: failure.error.text), 1):
        first, *others = (failure.where for failure in alike)
        if first.startswith(AT_ARXIV):
            others = [place.removeprefix(AT_ARXIV) for place in others]
        told.append(f"({number}) {', '.join([first, *others])}: {why}")
    return ["Tried:", *told] if told else []


class _RejectedError(FulltextUnavailableError):
    """The file was read, and is poor or another paper."""


class _CutOffCopyError(_RejectedError):
    """The file was read, but its end is missing."""


def _damage_in(conversion: Conversion) -> str:
    if conversion.damaged:
        return shorten(" ".join(conversion.warnings), 300) or "Its conversion is incomplete."
    markdown = conversion.markdown
    front = next((s.end for s in sections_of(markdown[:20_000])[:1] if s.heading == "Abstract"), 0)
    is_empty = len(markdown) - front < _SHORTEST_BODY and len(markdown) < _LONGEST_ABSTRACT
    return "It holds little more than a title or an abstract." if is_empty else ""
