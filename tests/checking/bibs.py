"""Entries about the papers in `fakes.World`."""

LANTERNS = {
    "title": "Sparse Lanterns for Night Vision",
    "author": "Roe, Jane and Poe, Max",
    "booktitle": "ICLV",
    "year": "2021",
}
AS_PREPRINT = {"kind": "article", "booktitle": None, "journal": "arXiv preprint arXiv:2101.00001"}
MAPS = AS_PREPRINT | {
    "title": "Folding Maps without Creases",
    "author": "Ana Doe and Jörg Müller",
    "journal": "arXiv:2202.00002",
    "year": "2022",
}


def entry(key="roe", kind="inproceedings", **changes):
    """The lantern paper, but for the changes. None drops a field."""
    fields = ",\n".join(f"  {name} = {{{value}}}" for name, value in (LANTERNS | changes).items() if value)
    return f"@{kind}{{{key},\n{fields}\n}}\n"
