"""What a link says of its paper: an arXiv id, a DOI, or the page under which a catalogue lists it."""

import re
from urllib.parse import unquote, urlsplit

ANTHOLOGY_ID = r"[A-Za-z]\d\d-\d{4}|\d{4}\.[a-z][a-z\d-]*\.\d+"
_ANTHOLOGY = r"(?:aclanthology\.(?:org|info)|aclweb\.org/anthology)"

_ARXIV_MIRRORS = (
    r"(?:[\w-]+\.)*(?:alphaxiv\.org|ar5iv\.org|arxiv-vanity\.com|arxiv-sanity(?:-lite)?\.com|scirate\.com"
    r"|papers\.cool|emergentmind\.com|paperswithcode\.com|semanticscholar\.org|adsabs\.harvard\.edu"
    r"|xxx\.lanl\.gov)/|(?:huggingface|hf)\.co/papers/"
)
_ARXIV_ID = r"(?:\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?(?!\w|\.\d)"
_NEW_ARXIV_ID = rf"(?=\d){_ARXIV_ID}"
_ARXIV_BIBCODE = r"/\d{4}arXiv(\d{4})\.?(\d{4,5})[A-Z.]"

_PREPRINT_NUMBER = r"(?:\d{4}\.\d\d\.\d\d\.)?\d{6,8}"
_BIORXIV_DOI = rf"(10\.(?:1101|64898)/{_PREPRINT_NUMBER})(?:v\d+)?(?:[./][a-z].*)?"
_VIEW = (
    r"(?:/(?:abstract|abs|full|fulltext|full-text|e?pdf|epub|html|xml|meta|summary|references|figures|tables"
    r"|metrics|citedby|suppinfo|download)(?:/\d)?|\.(?:pdf|html?|xml|epub|full|abstract|short|long)|\+html|/)+$"
)
_IMPLIED_DOIS = (
    (rf"{_ANTHOLOGY}/({ANTHOLOGY_ID})$", (r"10.18653/v1/\1", r"10.3115/v1/\1")),
    (
        rf"(?:bio|med)rxiv\.org/content/(?:\w+/)?early/[\d/]+/({_PREPRINT_NUMBER})",
        (r"10.1101/\1", r"10.64898/\1"),
    ),
    (r"nature\.com/articles/([\w.-]+?)(?:_reference)?(?:\.e?pdf|\.ris)?(?:[/?]|$)", (r"10.1038/\1",)),
    (r"nature\.com/\w+/journal/.+/([\w.-]+)\.(?:html|pdf)", (r"10.1038/\1",)),
    (r"elifesciences\.org/(?:articles|reviewed-preprints)/(\d+)", (r"10.7554/elife.\1",)),
    (r"pubs\.rsc\.org/\w+/content/article\w+/\d{4}/\w+/(\w+)", (r"10.1039/\1",)),
    (r"(?:papers\.)?ssrn\.com/.*abstract(?:_?id)?=(\d+)", (r"10.2139/ssrn.\1",)),
    (r"zenodo\.org/records?/(\d+)", (r"10.5281/zenodo.\1",)),
    (r"jstor\.org/stable/(?:pdf/)?(\d+)(?:\.pdf|\?|$)", (r"10.2307/\1",)),
    (r"researchsquare\.com/article/(rs-\d+/v\d+)", (r"10.21203/rs.3.\1",)),
    (r"preprints\.org/manuscript/(\d+\.\d+)/(v\d+)", (r"10.20944/preprints\1.\2",)),
    (r"ijcai\.org/proceedings/(\d{4})/(\d+)$", (r"10.24963/ijcai.\1/\2",)),
)

_PROCEEDINGS_SITES = (
    r"(?:[\w-]+\.)*(?:openreview\.net|mlr\.press|(?:neurips|icml|iclr)\.cc|thecvf\.com|ecva\.net|nist\.gov"
    r"|dagstuhl\.de|hal\.science|(?:jmlr|jair|aclanthology|aaai|ijcai|usenix|vldb|iacr|ceur-ws|isca-speech"
    r"|isca-archive|mlsys|auai|cidrdb|bmva|ifaamas|ndss-symposium|roboticsproceedings|lrec-conf|dl\.acm"
    r"|ieeexplore\.ieee|cv-foundation|openproceedings)\.org)/."
)
"""Only links to these are shown to a catalogue. Any other may be private."""
_TO_PAGE = (
    (r"^openreview\.net/(?:forum|pdf|attachment)\?(?:.*&)?id=([\w-]+).*", r"openreview.net/forum?id=\1"),
    (rf"^{_ANTHOLOGY}/(?:\w+/)*({ANTHOLOGY_ID})(?:v\d)?(?:\.\w+)?$", r"aclanthology.org/\1"),
    (r"^(?:papers|proceedings)\.(?:nips|neurips)\.cc/(?:paper_files/)?", "proceedings.neurips.cc/"),
    (r"(\.cc/.+)/file/(\w+)-Paper([\w-]*)\.pdf$", r"\1/hash/\2-Abstract\3.html"),
    (r"(\.cc/paper/\d+-[\w-]+)\.pdf$", r"\1"),
    (r"^raw\.githubusercontent\.com/mlresearch/(v\d+)/main/assets/", r"proceedings.mlr.press/\1/"),
    (r"^(?:proceedings\.)?mlr\.press/(\w+)/([\w-]+)(?:[/.].*)?$", r"proceedings.mlr.press/\1/\2.html"),
    (r"(thecvf\.com/.+)/papers/(.+)\.pdf$", r"\1/html/\2.html"),
    (r"^jmlr\.(?:org|csail\.mit\.edu)/papers/v(?:olume)?(\d+)/([\w-]+).*", r"jmlr.org/papers/v\1/\2.html"),
    (r"^ijcai\.org/[Pp]roceedings/(\d{4})/0*(\d+)(?:\.pdf)?$", r"ijcai.org/proceedings/\1/\2"),
    (r"^aaai\.org/ojs/", "ojs.aaai.org/"),
    (r"^(ojs\.aaai\.org/.+/article)/(?:view|download)/(\d+).*", r"\1/view/\2"),
    (r"^(eprint\.iacr\.org/\d+/\d+)\.pdf$", r"\1"),
    (r"^(ieeexplore\.ieee\.org)/(?:(?:abstract/)?document/|.*arnumber=)(\d+).*", r"\1/document/\2"),
    # ACM's 10.5555 only looks like a DOI.
    (r"^dl\.acm\.org/doi/(?:\w+/)?10\.5555/(?:\d+\.)?(\d+)$", r"dl.acm.org/citation.cfm?id=\1"),
)
"""From a file, or an older address, to the paper's page. Each rule gets the result of those before it."""
_OTHER_ADDRESSES = {
    "openreview.net/forum": ("openreview.net/pdf",),
    "aclanthology.org/": ("aclweb.org/anthology/",),
    "ojs.aaai.org/": ("aaai.org/ojs/",),
    "proceedings.neurips.cc/": (
        "proceedings.neurips.cc/paper_files/",
        "papers.nips.cc/",
        "papers.nips.cc/paper_files/",
    ),
}


def page_of(url: str) -> str:
    """Equal for the links to one paper at one site. It has no scheme."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    page = parts.netloc.lower().removeprefix("www.") + unquote(parts.path).rstrip("/")
    # Other parameters say how the reader got there.
    if re.search(r"(?i)(id|number|abstract)=", parts.query):
        page += "?" + unquote(parts.query)
    for pattern, template in _TO_PAGE:
        page = re.sub(pattern, template, page)
    return page


def spellings_of(url: str) -> list[str]:
    """How a catalogue may have the link. Empty unless it is to a site of proceedings."""
    page = page_of(url)
    if not re.match(_PROCEEDINGS_SITES, page):
        return []
    pages = [page]
    for start, others in _OTHER_ADDRESSES.items():
        if page.startswith(start):
            pages += [other + page.removeprefix(start) for other in others]
    starts = ("https://", "http://", "https://www.", "http://www.")
    return [start + each + end for each in pages for start in starts for end in ("", "/")]


def is_arxiv_mirror(url: str) -> bool:
    return bool(re.match(_ARXIV_MIRRORS, page_of(url)))


def arxiv_id_in(url: str) -> str:
    """At a site that is no known mirror, the link must call it arXiv's."""
    text = unquote(url)
    bibcode = re.search(_ARXIV_BIBCODE, text)
    if bibcode:
        return f"{bibcode[1]}.{bibcode[2]}"
    found = re.search(rf"(?i:\barxiv)(?:\.org)?(?:/abs|/pdf|/papers?|_?id)?[:/=.]({_ARXIV_ID})", text)
    if not found and is_arxiv_mirror(url):
        found = re.search(rf"(?:/(?:abs|pdf|html|papers?)/|[/=](?={_NEW_ARXIV_ID}))({_ARXIV_ID})", text)
    return found[1] if found else ""


def without_preprint_version(doi: str) -> str:
    """bioRxiv and medRxiv put the version and the view after a DOI that has neither."""
    found = re.fullmatch(_BIORXIV_DOI, doi)
    return found[1] if found else doi


def link_to_doi(doi: str) -> str:
    return "https://doi.org/" + doi.replace("#", "%23").replace("?", "%3F")


def dois_in(url: str) -> list[str]:
    """The DOIs that the link may hold or imply, the likeliest first."""
    page = page_of(url)
    if not page:
        return []
    for pattern, templates in _IMPLIED_DOIS:
        found = re.match(pattern, page)
        if found:
            return [found.expand(template).lower() for template in templates]
    parts = urlsplit(url.lower())
    for place in (parts.path.partition(";jsessionid")[0], *parts.query.split("&")):
        found = re.search(r"(?<![\w.])10\.\d{4,9}/\S+", unquote(unquote(place)))
        if found:
            return _readings(without_preprint_version(found[0]))
    return []


def _readings(text: str) -> list[str]:
    """Nothing marks a DOI's end in a path. A view, a file's name or the publisher's own number may follow."""
    doi = re.sub(_VIEW, "", text)
    shorter = re.sub(r"(?<=\d)(?:/[a-z_-]+)+$", "", doi)
    if doi.startswith("10.1093/"):  # Oxford's. Elsewhere, such a number ends the DOI.
        shorter = re.sub(r"/\d{6,}(?:/[^/]+)?$", "", shorter)
    return list(dict.fromkeys((doi, shorter)))
