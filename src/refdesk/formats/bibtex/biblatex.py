"""biblatex's dialect: its names for BibTeX's entry types and fields."""

from collections.abc import Collection

from .render import RenderedEntry

FIELD_NAMES = {
    "year": "date",
    "journal": "journaltitle",
    "school": "institution",
    "archivePrefix": "eprinttype",
    "primaryClass": "eprintclass",
}
_KINDS = {
    "phdthesis": ("thesis", "phdthesis"),
    "mastersthesis": ("thesis", "mathesis"),
    "techreport": ("report", "techreport"),
}
"""The entry type, and the field `type`."""
_LISTS = ("publisher", "institution")


def is_biblatex(names: Collection[str]) -> bool:
    """By an entry's field names. Some BibTeX exports add a `date` to the `year`."""
    return "journaltitle" in names or ("year" not in names and "date" in names)


def in_biblatex(entry: RenderedEntry) -> RenderedEntry:
    kind = entry.kind
    fields = {FIELD_NAMES.get(name, name): value for name, value in entry.fields.items()}
    if "eprinttype" in fields and kind == "misc":
        kind = "online"
        fields["eprinttype"] = fields["eprinttype"].lower()
        fields.pop("howpublished", None)  # biblatex prints the eprint itself
    if kind in _KINDS:
        kind, fields["type"] = _KINDS[kind]
    for name in fields.keys() & _LISTS:  # biber would read "Roe and Sons" as two publishers
        fields[name] = fields[name].replace(" and ", " {and} ")
    return RenderedEntry(kind, entry.key, fields)
