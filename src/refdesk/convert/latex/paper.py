"""What is learnt about a paper while it is read, apart from its running text."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from ..document import Block, Labelled
from .tokens import Tokens

if TYPE_CHECKING:
    from ...formats.bibtex.database import Entry


class Anchor(Struct):
    r"""What a `\label` at this place would point to."""

    kind: str = ""
    number: str = ""
    title: str = ""


class Theorem(Struct):
    title: Tokens
    counter: str
    """Empty if unnumbered."""


class Reference(Struct):
    key: str
    label: str = ""
    """As the style prints it, such as "RP20". Empty for a running number."""
    authors: str = ""
    year: str = ""
    text: str = ""
    number: int = 0
    title: str = ""
    """Where the source marks it."""
    blocks: list[str] = []
    r"""The text before its first `\newblock`, and before its second."""
    block_start: int = 0
    entry: "Entry | None" = None
    """Where the source gives every field."""


class Term(Struct):
    """An acronym or an entry of the glossary."""

    short: Tokens
    long: Tokens
    used: bool = False


class Paper(Struct):
    document_class: str = ""
    """Empty for plain TeX."""
    packages: dict[str, str] = {}
    """With their options; the class is among them."""
    began: bool = False
    ended: bool = False
    postponed: list[Callable[[], None]] = []
    """Front matter given in the preamble, where its macros may not be defined yet."""

    title: str = ""
    authors: list[str] = []
    author_notes: list[str] = []
    abstract: list[Block] = []
    footnotes: list[Labelled] = []
    note_prefix: str = ""
    unfilled_footnotes: list[Labelled] = []
    notes_are_references: bool = False
    cited_notes: dict[str, Labelled] = {}

    counters_within: dict[str, list[str]] = {}
    in_appendix: bool = False
    has_chapters: bool = False
    theorems: dict[str, Theorem] = {}
    labels: dict[str, Anchor] = {}
    kind_names: dict[str, str] = {}
    undefined_labels: list[str] = []
    referred: set[str] = set()
    """The labels that earn an equation its number, where only those that are referred to have one."""
    referred_before: set[str] | None = None
    """The same from a first reading, if there was one."""
    hides_numbers: bool = False
    terms: dict[str, Term] = {}
    boxes: dict[str, Tokens] = {}
    maths_symbols: set[str] = set()
    """Commands that have been seen to need no work in a formula."""
    proof_trees: list[Tokens] = []
    proof_label: Tokens = []
    drawn_symbol: str = ""
    """The macro that makes the next drawing."""
    missing_files: int = 0

    references: dict[str, Reference] = {}
    numbered_references: int = 0
    open_reference: Reference | None = None
    cited: dict[str, None] = {}
    """Keys, in the order of their first citation."""
    numeric_citations: bool | None = None
    bibliography_style: str = ""
    bib_files: list[str] = []
