"""The title of a reference that a BibTeX style has set in blocks: people, title, and where it appeared."""

import re

_LONGEST = 1000  # characters
_PLACE = r"(?i:in[: ]|url\b|arxiv|available|accessed|doi\b)|.*(?:://|\(\d{4}\)|\*\*\d)"
_MONTH = r"(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? |\d\d? )?"


def title_in_block(people: str, block: str) -> str:
    """From the first two blocks, in inline Markdown. Empty where the second holds something else, or may."""
    # Some styles set the title in the first block, with the people.
    if len(block) > _LONGEST or re.search(r"“|\*(?!et al)\w", people):
        return ""
    # A book's title may have its series after it, and an article's its journal.
    marked = re.match(r"\*([^*]+)\*(?:\.?$|, (?:volume|chapter|pages|number)\b)|“(.+)”[.,]?$", block)
    if marked:
        return plain_title(marked[1] or marked[2])
    title = re.split(r"(?<=[.?!]) (?:In )?\*", block)[0]
    title = re.sub(rf", {_MONTH}\d{{4}}[a-z]?\.$", "", title)
    if re.match(_PLACE, title) or re.search(r"^[*“]|, \*", title):
        return ""
    return plain_title(title)


def plain_title(markdown: str) -> str:
    """Formulas stay, as in BibTeX."""
    return re.sub(r"(\$[^$]*\$)|\\([*_`\[\]<])|[*`]", r"\1\2", markdown).strip(" .,“”")
