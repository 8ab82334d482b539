"""Venues whose PDFs lie at an address that follows from the paper's page or DOI."""

import re

_ANTHOLOGY = r"https?://(?:www\.)?(?:aclanthology\.org|aclweb\.org/anthology)"
_RULES = (
    (_ANTHOLOGY + r"/([\w.-]+?)(?:\.pdf)?/?", r"https://aclanthology.org/\1.pdf"),
    (
        r"(https?://[\w.]+\.(?:neurips|nips|iclr)\.cc/.+)/hash/(\w+)-Abstract([\w-]*)\.html",
        r"\1/file/\2-Paper\3.pdf",
    ),
    (r"(https?://openaccess\.thecvf\.com/.+)/html/(.+)\.html", r"\1/papers/\2.pdf"),
    (r"(https?://(?:www\.)?jmlr\.org/papers)/v(\d+)/([\w-]+)\.html", r"\1/volume\2/\3/\3.pdf"),
    (r"(https?://openreview\.net)/forum\?id=([\w-]+)", r"\1/pdf?id=\2"),
    # Open Journal Systems, which AAAI uses, links a viewer in place of the file.
    (r"(https?://.+/article)/view/(\d+/\d+)", r"\1/download/\2"),
)
_IJCAI = (
    r"(?i)https?://(?:(?:www\.)?ijcai\.org/proceedings/|(?:dx\.)?doi\.org/10\.24963/ijcai\.)(\d{4})/(\d{1,4})"
)
_ACL_DOI = r"(?i)https?://(?:dx\.)?doi\.org/10\.(?:18653|3115)/v1/([a-z]\d\d-\d{4}|\d{4}\.[a-z\d-]+\.\d+)"


def pdf_by_rule(link: str) -> str:
    """Empty if no rule applies. PMLR, USENIX and DROPS have none: their pages name the file."""
    if match := re.fullmatch(_IJCAI, link):
        return f"https://www.ijcai.org/proceedings/{match[1]}/{int(match[2]):04}.pdf"
    if match := re.fullmatch(_ACL_DOI, link):
        # A DOI has no letter case, but the Anthology's paths have: N19-1423, and 2021.naacl-main.208.
        return f"https://aclanthology.org/{match[1].capitalize()}.pdf"
    for pattern, template in _RULES:
        if match := re.fullmatch(pattern, link):
            return match.expand(template)
    return ""
