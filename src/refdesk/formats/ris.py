"""A CSL item in RIS, for EndNote, Mendeley and the like."""

from typing import Any

_TYPES = {
    "article-journal": "JOUR",
    "paper-conference": "CPAPER",
    "chapter": "CHAP",
    "book": "BOOK",
    "thesis": "THES",
    "report": "RPRT",
}
_TAGS = {
    "title": "TI",
    "container-title": "T2",
    "collection-title": "T3",
    "volume": "VL",
    "issue": "IS",
    "number": "AN",
    "genre": "M3",
    "publisher": "PB",
    "DOI": "DO",
    "ISBN": "SN",
    "URL": "UR",
    "note": "N1",
}


def ris_record(item: dict[str, Any]) -> str:
    other = "UNPB" if "number" in item else "GEN"
    lines = [("TY", _TYPES.get(item["type"], other)), ("ID", item["id"])]
    lines += [("AU", _name(name)) for name in item.get("author", ())]
    lines += [("A2", _name(name)) for name in item.get("editor", ())]
    lines += [(tag, item[name]) for name, tag in _TAGS.items() if name in item]
    if "issued" in item:
        lines.append(("PY", item["issued"]["date-parts"][0][0]))
    if "page" in item:
        ends = item["page"].split("-")
        is_range = len(ends) == 2 and all(ends)
        lines += zip(("SP", "EP"), ends if is_range else [item["page"]], strict=False)
    return "\n".join(f"{tag}  - {value}" for tag, value in [*lines, ("ER", "")])


def _name(name: dict[str, str]) -> str:
    """RIS has "Family, Given, Suffix". A final comma keeps readers from splitting an organisation."""
    if "literal" in name:
        return name["literal"] + "," if " " in name["literal"] else name["literal"]
    family = f"{name.get('non-dropping-particle', '')} {name['family']}".strip()
    return ", ".join(filter(None, (family, name["given"], name.get("suffix"))))
