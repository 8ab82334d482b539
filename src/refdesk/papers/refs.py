"""References: the one parser for whatever a user or a model calls a paper."""

import re
import unicodedata
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from ..errors import InvalidInputError
from ..text import one_line, shorten
from .links import ANTHOLOGY_ID, arxiv_id_in, is_arxiv_mirror, without_preprint_version

MAX_LENGTH = 2048
ARXIV_DOI_PREFIX = "10.48550/arxiv."
FORMS = (
    "Give a title, an arXiv id (1706.03762), a DOI (10.1109/CVPR.2016.90), "
    "a dblp key (conf/cvpr/HeZRS16) or a link to one of them."
)


class ArxivRef(Struct, frozen=True):
    id: str
    version: int | None = None

    @property
    def versioned(self) -> str:
        return f"{self.id}v{self.version}" if self.version else self.id

    @property
    def year(self) -> int:
        """The year in the id, which is that of the first version."""
        digits = int(self.id.rpartition("/")[2][:2])
        return digits + (1900 if digits > 90 else 2000)

    def __str__(self) -> str:
        return f"arxiv:{self.versioned}"


class DoiRef(Struct, frozen=True):
    doi: str
    """In lower case."""

    @property
    def is_short(self) -> bool:
        """Such as 10/gdcfkn, which doi.org keeps as another name for a DOI."""
        return self.doi.startswith("10/")

    def __str__(self) -> str:
        return f"doi:{self.doi}"


class DblpRef(Struct, frozen=True):
    key: str

    def __str__(self) -> str:
        return f"dblp:{self.key}"


class TitleRef(Struct, frozen=True):
    text: str
    loose: bool = False
    """Asks a source for near misses as well, which costs more."""
    authors: tuple[str, ...] = ()
    """If known, tells works of one title apart."""

    def in_one_spelling(self) -> "TitleRef":
        """So that all who type the title share one question and one cache entry."""
        return TitleRef((self.text if "\\" in self.text else self.text.lower()).rstrip(". "))

    def __str__(self) -> str:
        return f"title:{self.text}"


class CitationRef(TitleRef, frozen=True):
    """Typed without `title:`, and seems to have authors, a year, pages or an id in it. It may be a title."""

    def __str__(self) -> str:
        return self.text


class PreprintTitleRef(TitleRef, frozen=True):
    """A title as arXiv has it, asked for beside its id. It has no typo, so a cheaper search will do."""

    is_mirrored: bool = False
    """dblp should have a record under the id, which leads to the authors' other papers."""


class UrlRef(Struct, frozen=True):
    """A page or file that is not at arXiv or a mirror of it, dblp or doi.org. It may still name a paper."""

    url: str

    def __str__(self) -> str:
        return self.url


Ref = ArxivRef | DoiRef | DblpRef | TitleRef | UrlRef

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))
_ARXIV_ID = (
    r"(?ai)(?:(?P<month>\d{4})\.(?P<number>\d{4,5})|(?P<archive>[a-z]+(?:-[a-z]+)?)(?:\.[a-z-]{2,})?/(?P<old>\d{7}))"
    r"(?:v(?P<version>\d{1,4}))?(?:\.pdf)?(?: ?\[[a-z.-]+\])?"
)
_LOOKS_LIKE_ARXIV = r"\d{4}\.\d\S*|[a-z-]+(\.[A-Za-z-]+)?/\d{5,}\S*"
_DOI = r"10\.\d{4,9}(\.\d+)*/\S+"
_DBLP_KEY = r"(?a)(conf|journals|books|series|phd|ms|reference|tr|data|dblpnote|persons|www)(/[\w.+=@-]+)+"
_SHORT_DOI = r"(?ai)10/[a-z\d]{3,10}"
_KNOWN_SITE = r"(?i)(\w+\.)*(arxiv\.org|(?:short)?doi\.org|dblp\.(?:org|uni-trier\.de|dagstuhl\.de))(/|$)"
_LINK_WITHOUT_SCHEME = r"([a-z\d-]+\.)+(org|com|net|edu|gov|info|press|io|co|cc|ai|de|uk)/\S+"
_OTHER_ID = (
    r"(?i:(pmid|pmcid|pubmed|isbn(-1[03])?|issn|corpus ?id|s2cid|ssrn|oclc|hdl|mag)"
    r"[ :#]*(pmc)?\d[\d x./-]{4,}"
    r"|(urn|hdl|openalex|bibcode):\S+|(pmc|mr|w|hal-)\d{6,}(v\d+)?|[\da-f]{40})"
    r"|\d{7,}X?|(\d+-){3,4}[\dX]|\d{4}[A-Za-z&]{2}[\w&.]{7}[\d.]{4}\d[A-Z]"
)
"""Ids that no source of ours can look up. The last is a bibcode."""
_SIGNS_OF_CITATION = (
    r"\bet\.? al\b|https?://|\b10\.\d{4,9}/|(?i:arxiv) ?:? ?(\d{4}\.\d|[a-z-]+/\d)|\bpp\. ?\d"
    r"|\((19|20)\d\d[a-z]?\)[.,:]? \w|^[^.,]*+[.,].*[ (\[](1[89]|20)\d\d[a-z]?\b|\w\. In:? [A-Z]"
    r"|^(\[\w+\] ?|\d+\. )?(([A-Z]\.[ -]?)+[A-Z]\w+(,| and|\.) |[A-Z]\w+, [A-Z]\.)"
    r"|^[A-Z]\w+( (and|&) [A-Z]\w+)?,? (\((19|20)\d\d\)$|(19|20)\d\d[a-z]?\. )"
)
_WRAPPERS = {"<": ">", '"': '"', "'": "'", "“": "”", "`": "`", "(": ")", "[": "]", "{": "}"}


def parse_ref(text: object) -> Ref:
    """Raises `InvalidInputError` for what is empty, too long, or meant as an id but malformed."""
    if not isinstance(text, str):
        raise InvalidInputError(f"A reference must be text, not {type(text).__name__}. {FORMS}")
    if len(text) > MAX_LENGTH:
        raise InvalidInputError(
            f"A reference may have {MAX_LENGTH:,} characters; this one has {len(text):,}."
        )
    typed = one_line(text).translate(_INVISIBLE).strip()
    is_marked = typed[:6].lower() == "title:"
    identifier = None if is_marked else _identifier(_bare(typed))
    if identifier:
        return identifier
    title = typed[6:].strip() if is_marked else typed
    if not any(character.isalnum() for character in title):
        raise InvalidInputError(f"The reference is empty. {FORMS}")
    return CitationRef(title) if not is_marked and looks_like_citation(title) else TitleRef(title)


def parse_paper(text: str) -> Ref:
    """Like `parse_ref`, where no file will do. The name of one would be sent to the services as a title."""
    ref = parse_ref(text)
    if isinstance(ref, TitleRef) and "." in text and not text.strip().lower().startswith("title:"):
        from ..workspace.kinds import reads_as_file_name

        if reads_as_file_name(ref.text):
            raise InvalidInputError(
                f"{shorten(text)!r} looks like a file, and a paper's name is needed here. {FORMS} "
                "On the command line, --from FILE reads a list of them. Put title: before such a title."
            )
    return ref


def _bare(text: str) -> str:
    """Without the brackets and punctuation of the sentence that it was copied from, or full-width forms."""
    bare = unicodedata.normalize("NFKC", text).rstrip(".,;")
    while len(bare) > 1 and _WRAPPERS.get(bare[0]) == bare[-1]:
        bare = bare[1:-1].strip().rstrip(".,;")
    if bare.endswith(")") and "(" not in bare:
        bare = bare[:-1]
    return re.sub(r"(?<=\]) +\d{1,2} [A-Z][a-z]{2} \d{4}$", "", bare)  # the stamp in an arXiv PDF's margin


def _identifier(text: str) -> Ref | None:
    if text[:1].isdigit() and re.fullmatch(_ARXIV_ID, text):  # the commonest needs no other pattern compiled
        return _arxiv(text)
    prefixed = re.fullmatch(r"(?i)(arxiv|doi|dblp|corr)(?: preprint)?( ?: ?| )(\S+(?: \[\S+\])?)", text)
    if prefixed:
        scheme, separator, rest = prefixed[1].lower(), prefixed[2], prefixed[3]
        # "DOI Lookup" is a title; "doi:lookup" is a malformed id.
        if ":" in separator or re.search(r"\d\.\d|/", rest):
            found = _identifier(rest.removeprefix("abs/"))
            if found is None or isinstance(found, UrlRef):
                raise _malformed(text, {"doi": "DOI", "dblp": "dblp key"}.get(scheme, "arXiv id"))
            return found
    if text.lower() in ("arxiv:", "doi:", "dblp:"):
        raise _malformed(text, "id")
    if re.match(r"(?i)[a-z][a-z+.-]*://", text):
        return _from_url(text)
    if (re.match(_KNOWN_SITE, text) and " " not in text) or re.fullmatch(_LINK_WITHOUT_SCHEME, text):
        return _from_url("https://" + text)
    if re.fullmatch(ANTHOLOGY_ID, text):
        return UrlRef(f"https://aclanthology.org/{text.capitalize()}")
    if re.fullmatch(_OTHER_ID, text):
        raise InvalidInputError(f"{shorten(text)!r} is a kind of id that refdesk cannot look up. {FORMS}")
    if re.fullmatch(_ARXIV_ID, text) or re.fullmatch(_LOOKS_LIKE_ARXIV, text):
        return _arxiv(text)
    if re.fullmatch(r"10\.\d{3,}\S*", text) or re.fullmatch(_SHORT_DOI, text):
        return _doi(text)
    if re.fullmatch(_DBLP_KEY, text):
        return DblpRef(text.removesuffix(".bib"))
    return _arxiv(text[4:]) if re.fullmatch(r"abs/\S+", text) else None


def _malformed(text: str, what: str) -> InvalidInputError:
    return InvalidInputError(f"{shorten(text)!r} is not a valid {what}. {FORMS}")


def _arxiv(text: str) -> ArxivRef:
    match = re.fullmatch(_ARXIV_ID, text)
    if not match:
        raise _malformed(text, "arXiv id")
    version = int(match["version"]) if match["version"] else None
    month, number = (
        (match["month"], match["number"]) if match["month"] else (match["old"][:4], match["old"][4:])
    )
    if not 1 <= int(month[2:]) <= 12 or not int(number) or version == 0:
        raise _malformed(text, "arXiv id")
    if match["archive"]:
        return ArxivRef(f"{match['archive'].lower()}/{match['old']}", version)
    if month < "0704":
        raise _malformed(text, "arXiv id")
    if month >= "1501" and len(number) == 4:
        # More likely a digit lost from the end than a leading zero, so padding would give another paper.
        raise InvalidInputError(
            f"{text!r} is not a valid arXiv id: since 2015 they have five digits after the dot."
        )
    if month < "1501" and len(number) == 5:
        number = number.removeprefix("0")
    return ArxivRef(f"{month}.{number}", version)


def _doi(text: str) -> ArxivRef | DoiRef:
    doi = re.sub(r"\{?\\([_%&#])\}?", r"\1", text).lower()
    if "/" not in doi:
        doi = unquote(doi)
    if doi.startswith(ARXIV_DOI_PREFIX):
        return _arxiv(doi.removeprefix(ARXIV_DOI_PREFIX))
    if not re.fullmatch(_DOI, doi) and not re.fullmatch(_SHORT_DOI, doi):
        raise _malformed(text, "DOI")
    return DoiRef(without_preprint_version(doi))


def _from_url(url: str) -> Ref:
    try:
        parts = urlsplit(url)
    except ValueError:
        raise _malformed(url, "URL") from None
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        raise InvalidInputError(
            "A link must be http or https, with a host and without a user name or password."
        )
    site = re.match(_KNOWN_SITE, parts.hostname)
    path = unquote(parts.path).strip("/")
    if not site:
        mirrored = arxiv_id_in(url) if is_arxiv_mirror(url) else ""
        return _arxiv(mirrored) if mirrored else UrlRef(url)
    if site[2] == "arxiv.org":
        return _arxiv(
            re.sub(r"^(abs|pdf|html|src|e-print|format|ps|bibtex|ftp/arxiv/papers/\d{4})/", "", path)
        )
    if site[2].endswith("doi.org"):
        if path.isalnum():
            return _doi(f"10/{path}")
        return _doi(f"{path}#" if url.endswith("-#") else path)  # some of Wiley's DOIs end so
    key = re.sub(r"^rec/((bibtex|bib\d?|html|xml|rdf)/)?|\.(html|bib|xml|rdf|nt|ttl|ris|txt)$", "", path)
    if not path.startswith("rec/") or not re.fullmatch(_DBLP_KEY, key):
        raise _malformed(url, "link to a dblp record")
    return DblpRef(key)


def identifier_in(text: str) -> ArxivRef | DoiRef | DblpRef | None:
    """The id that a link or a field of a record is, if it is one."""
    try:
        ref = parse_ref(text)
    except InvalidInputError:
        return None
    return ref if isinstance(ref, ArxivRef | DoiRef | DblpRef) else None


def looks_like_citation(text: str) -> bool:
    """Whether there seems to be more to it than a title: authors, a year, pages or an id."""
    return bool(re.search(_SIGNS_OF_CITATION, text))


def claimed_dois(text: str) -> tuple[str, ...]:
    """Those in a field that authors fill in."""
    found = (identifier_in(piece) for piece in text.split())
    return tuple(ref.doi for ref in found if isinstance(ref, DoiRef))
