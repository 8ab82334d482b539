"""Where the reference list comes from: a `.bbl` of BibTeX or biblatex, amsrefs entries, or `.bib` files."""

import posixpath
import re
import unicodedata
from collections import Counter
from typing import TYPE_CHECKING

from msgspec import Struct

from ...papers.people import parse_name, split_outside_braces
from ...tex.symbols import LETTERS, named_texts
from .citations import add_reference, drop_references_heading
from .counters import spell, step
from .engine import Engine, command
from .inline import without_fonts
from .paper import Reference
from .tokens import Tokens, pairs, untokenize, without_marks

if TYPE_CHECKING:
    from ...formats.bibtex.database import Entry

_IN_ORDER_OF_CITATION = (
    r"(?i)unsrt|ieee(?!trans)|aps|aip|elsarticle-num|jhep|utphys|nature|science|vancouver|iopart"
)
_NUMERIC_STYLES = r"(?i)(?:plain|abbrv|unsrt|alpha)(?:url)?$|ieee|splncs|siam|ams|numeric"
_SORTED_AS = named_texts("o o l l i i j j aa a ae ae oe oe ss ss")
_SPELT_OUT = {ord(letter): f"\\{name} " for name, letter in LETTERS.items()}
_MAX_NAMES, _NAMES_KEPT = 30, 10  # A collaboration's list would fill pages.
_FIELDS = (
    "title", "journal", "journaltitle", "booktitle", "volume", "pages", "publisher", "school", "institution",
    "howpublished", "note", "year",
)  # fmt: skip


class _Entry(Struct):
    """Names and fields are TeX."""

    key: str
    names: list[tuple[str, str]]
    """Given and family name."""
    fields: dict[str, str]
    kind: str = "misc"
    parsed: "Entry | None" = None
    """From a `.bib` file."""


@command("bibliographystyle")
def _style(tex: Engine, _: str) -> None:
    tex.paper.bibliography_style = tex.name()


@command("bibliography addbibresource")
def _bibliography(tex: Engine, _: str) -> None:
    tex.optional()
    tex.paper.bib_files += tex.names()
    tex.end_paragraph()
    drop_references_heading(tex)


@command("putbib")
def _putbib(tex: Engine, _: str) -> None:
    tex.optional()
    step(tex, "bibunit")
    read_bbl(tex, tex.sources.find(f"bu{tex.counters['bibunit']}", ".bbl"))


@command("printbibliography")
def _printbibliography(tex: Engine, _: str) -> None:
    tex.optional()


@command("@bbl")
def _bbl(tex: Engine, _: str) -> None:
    read_bbl(tex, tex.sources.find(tex.name(), ""))


def read_bbl(tex: Engine, path: str | None) -> None:
    if not path or path in tex.sources.seen:
        return
    source = tex.load(path)
    if "\\entry{" in source:
        options = tex.paper.packages.get("biblatex", "")
        tex.paper.numeric_citations = not re.search("authoryear|apa|chicago|harvard", options)
        entries = source.split("\\entry{")[1:]
        _add_entries(tex, [_biblatex_entry(tex, entry) for entry in entries])
    else:
        tex.execute(tex.lex(source))


def read_references(tex: Engine) -> None:
    """After the text, when it is known what is cited."""
    paper, sources = tex.paper, tex.sources
    if not paper.bib_files:
        return
    stem = posixpath.splitext(posixpath.basename(sources.main))[0]
    stems = [stem, *(name.removesuffix(".bib") for name in paper.bib_files), "main", "ms", "output"]
    read_bbl(tex, next(filter(None, (sources.find(name, ".bbl") for name in stems)), None))
    if not paper.references:
        _read_bib_files(tex)


def _biblatex_entry(tex: Engine, source: str) -> _Entry:
    verbatim = r"\\verb\{(\w+)\}\s*\\verb (\S*)\s*\\endverb"
    entry = _Entry(source.partition("}")[0].strip(), [], dict(re.findall(verbatim, source)))
    kind = re.match(r"[^}]*\}\s*\{(\w+)\}", source)
    entry.kind = kind[1] if kind else "misc"
    with tex.reading(tex.lex(re.sub(verbatim, "", source))):
        while tex.stack:
            token = tex.stack.pop()
            if token in ("\\field", "\\list"):
                name = tex.name()
                if token == "\\list":
                    tex.argument()
                entry.fields[name] = untokenize(tex.argument())
            elif token == "\\name" and tex.name() in ("author", "editor") and not entry.names:
                tex.argument()
                entry.names = _biblatex_names(tex, tex.argument() or tex.argument())
    return entry


def _groups(tex: Engine, tokens: Tokens) -> list[Tokens]:
    groups = []
    with tex.reading(tokens):
        while tex.skip_spaces() == "{":
            groups.append(tex.argument())
    return groups


def _biblatex_names(tex: Engine, tokens: Tokens) -> list[tuple[str, str]]:
    names = []
    for person in _groups(tex, tokens):
        parts = _groups(tex, person)
        if len(parts) > 3:  # Before biblatex 3.3, the parts of a name went by position.
            names.append((untokenize(parts[3]), untokenize(parts[1])))
        elif parts:
            fields = {key: untokenize(value) for key, value in pairs(parts[-1])}
            names.append((fields.get("given", ""), f"{fields.get('prefix', '')} {fields.get('family', '')}"))
    return names


@command("bib")
def _amsrefs_entry(tex: Engine, _: str) -> None:
    tex.take("*")
    entry = _Entry(tex.name(), [], {}, kind=tex.name())
    for key, value in pairs(tex.argument()):
        if key == "author":
            entry.names += _names(untokenize(value))
        elif key in ("book", "conference"):
            entry.fields["booktitle"] = untokenize(dict(pairs(value)).get("title", value))
        else:
            entry.fields[key] = untokenize(value)
    tex.paper.numeric_citations = True
    _add_entries(tex, [entry])


def _read_bib_files(tex: Engine) -> None:
    paper = tex.paper
    found: dict[str, _Entry] = {}
    report = {}
    for name in dict.fromkeys(paper.bib_files):
        path = tex.sources.find(name, ".bib", "")
        entries = _cited_entries(tex.load(path), paper.cited) if path else []
        found = {entry.key.lower(): entry for entry in entries} | found
        report[name] = f"{len(entries)} cited entries" if path else "missing"
    if "missing" in report.values():
        tex.warn(
            "Bibliography files: " + "; ".join(f"{name}: {result}" for name, result in report.items()) + "."
        )
    entries = []
    for key in paper.cited:
        entry = found.pop(key.lower(), None)
        if entry:
            entry.key = key
            entries.append(entry)
        elif key in paper.cited_notes:
            entries.append(_Entry(key, [], {}))
    entries += found.values()
    options = paper.packages.get("biblatex")
    style = paper.bibliography_style or options or ""
    if options is not None:
        paper.numeric_citations = not re.search("authoryear|apa|chicago|harvard", options)
    elif paper.numeric_citations is None:
        paper.numeric_citations = bool(re.match(_NUMERIC_STYLES, style))
    if not (
        re.search(_IN_ORDER_OF_CITATION + "|sorting=none", style) or paper.document_class.startswith("revtex")
    ):
        entries.sort(key=lambda entry: _sort_key(tex, entry))
    _add_entries(tex, entries)


def _sort_key(tex: Engine, entry: _Entry) -> tuple[list[str], str, str]:
    def purified(source: str) -> str:
        """BibTeX keeps letters, digits and spaces. Unlike Biber, it sorts what is not ASCII after z."""
        if "biblatex" in tex.paper.packages:
            source = unicodedata.normalize("NFD", source).translate(_SPELT_OUT)
        source = re.sub(
            r"\\([A-Za-z]+) *|\\.", lambda name: _SORTED_AS.get((name[1] or "").lower(), ""), source
        )
        return " ".join(re.sub(r"[^\w\s~-]", "", source).replace("-", " ").replace("~", " ").lower().split())

    names = [f"{purified(family)}  {purified(given)}" for given, family in entry.names]
    title = re.sub("^(?:a|an|the) ", "", purified(entry.fields.get("title", "")))
    names = [name.replace("others  ", "et al") for name in names]
    return names or [purified(entry.fields.get("key", title))], entry.fields.get("year", ""), title


def _cited_entries(source: str, cited: dict[str, None]) -> list[_Entry]:
    """Authors ship whole anthologies, so only what is cited is parsed."""
    from ...formats.bibtex.database import read_entries
    from ...formats.bibtex.file import BibFile

    wanted = {key.lower() for key in cited}
    needed = wanted | {key.lower() for key in re.findall(r"crossref *= *[{\"]([^{}\"\s]+)", source)}
    starts = list(re.finditer(r"@ *(\w+) *[{(]\s*+([^\s,=@]*+)", source))
    chosen = [
        source[start.start() : end]
        for start, end in zip(starts, [*(start.start() for start in starts[1:]), len(source)], strict=False)
        if start[1].lower() == "string" or "*" in wanted or start[2].lower() in needed
    ]
    return [
        _Entry(entry.key, _names(entry.first("author", "editor")), dict(entry.values), parsed=entry)
        for entry in read_entries([BibFile("", without_marks("\n".join(chosen)).encode(), "utf_8")])
        if entry.values and (entry.key.lower() in wanted or "*" in wanted)
    ]


def _names(field: str) -> list[tuple[str, str]]:
    from ...formats.bibtex.names import AND

    names = split_outside_braces(" ".join(field.split()), AND)
    people = [parse_name(name.strip()).given_family_suffix for name in names]
    return [(given, f"{family} {suffix}".strip()) for given, family, suffix in people if family]


def _plain(tex: Engine, source: str) -> str:
    return tex.render_plain(tex.lex(source)) if source.strip() else ""


def _add_entries(tex: Engine, entries: list[_Entry]) -> None:
    references = [_reference(tex, entry) for entry in entries]
    namesakes = Counter((reference.authors, reference.year) for reference in references)
    letters: Counter[tuple[str, str]] = Counter()
    for reference in references:
        label = (reference.authors, reference.year)
        if namesakes[label] > 1 and reference.year:
            letters[label] += 1
            reference.year += spell(letters[label], "alph")
        add_reference(tex, reference)


def _reference(tex: Engine, entry: _Entry) -> Reference:
    if entry.key in tex.paper.cited_notes:
        return Reference(entry.key, text=tex.paper.cited_notes[entry.key].text)
    fields = entry.fields
    fields.setdefault("year", fields.get("date", "")[:4])
    families = [_plain(tex, family) for _, family in entry.names[:3]]
    short = (
        " and ".join(families) if len(families) < 3 and "others" not in families else f"{families[0]} et al."
    )
    names = [*entry.names[:_NAMES_KEPT], ("", "others")] if len(entry.names) > _MAX_NAMES else entry.names
    people = ", ".join(" ".join(name).strip() for name in names).replace(", others", " et al.")
    title, *details = (
        fields.get(name, "").strip().replace("%", "\\%").replace("\\\\%", "\\%") for name in _FIELDS
    )
    parts = [tex.render(tex.lex(part)) for part in (people, title, ", ".join(filter(None, details)))]
    eprint = fields.get("eprint", "")
    if eprint and eprint not in parts[2]:
        archive = fields.get("eprinttype") or fields.get("archiveprefix", "arXiv")
        parts.append(_plain(tex, f"{archive}:{eprint}"))
    link = fields.get("doi") or fields.get("url")
    if link:
        scheme = "" if "://" in link else "doi:"
        parts.append(tex.render(tex.lex(f"{scheme}\\url{{{link.strip()}}}")))
    text = " ".join(
        part if without_fonts(part).endswith((".", "?")) else part + "." for part in parts if part
    )
    label = _plain(tex, fields.get("labelalpha") or fields.get("label", ""))
    year = _plain(tex, fields["year"]) or "n.d."
    return Reference(
        entry.key, label, short, year, text, title=parts[1], entry=entry.parsed or _as_parsed(entry)
    )


def _as_parsed(entry: _Entry) -> "Entry":
    """As if the entry of biblatex or amsrefs had come from a `.bib` file."""
    from ...formats.bibtex.database import Entry
    from ...formats.bibtex.file import BibFile
    from ...formats.bibtex.syntax import Block

    names = " and ".join(f"{family}, {given}".strip(", ") for given, family in entry.names)
    values = {}
    for name, value in (entry.fields | {"author": names}).items():
        spaced = re.sub(r"\\bib(?:name|init)delim[a-di]?\b\s*", " ", value)
        values[name] = re.sub(r"\\(?:bibrangedash|ndash)\b\s*", "--", spaced).strip()
    block = Block(entry.kind.lower(), entry.key, (), 0, 0, 0)
    return Entry(BibFile("", b"", "utf_8"), block, {name: value for name, value in values.items() if value})
