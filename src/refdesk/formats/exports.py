"""The exports of reference managers that refdesk does not read.

Taken for a printed list, their tags would end up in titles, and real papers would be called invented.
"""

import re

from ..errors import InvalidInputError

EXPORT_AS_BIBTEX = "From a reference manager, export the library as BibTeX or BibLaTeX, and check that file."

_LOOKED_AT = 20_000  # characters
_SIGNS = {
    "RIS": r"(?m)^TY {1,2}- ",
    "JSON": r'\A\s*(?:\[\s*)?\{\s*"[\w-]+"\s*:',
    "EndNote's tagged format": r"(?m)^%0 [A-Z].*\n%[A-Z] ",
    "PubMed's tagged format": r"(?m)^PMID- \d",
}
_CELL = r'(?:[^\n]*[\t,;])?"?{name}"? *(?:[\t,;]|\r?$)'
_TABLE_HEADER = "(?im)" + "".join(
    f"(?={_CELL.format(name=name)})" for name in ("authors?", "(?:article |document )?title")
)


def refuse_export(text: str, subject: str = "This") -> None:
    start = text[:_LOOKED_AT].removeprefix("\ufeff")
    for name, sign in _SIGNS.items():
        if re.search(sign, start):
            raise InvalidInputError(f"{subject} is {name}, which refdesk does not read. {EXPORT_AS_BIBTEX}")


def refuse_export_or_table(text: str, subject: str = "This") -> None:
    """A table's rows can be cited, but not checked."""
    refuse_export(text, subject)
    if re.match(_TABLE_HEADER, text[:_LOOKED_AT].removeprefix("\ufeff")):
        raise InvalidInputError(
            f"{subject} is a table, which cannot be checked. {EXPORT_AS_BIBTEX} "
            "`refdesk bibtex --from FILE` cites a table's rows."
        )
