"""Text as a word index files it, so that tantivy only splits it at spaces. A change needs new formats."""

from ..papers.people import SUFFIXES
from ..papers.words import words

ASCII_FOLDING = bytes(
    ord(letter.lower() if letter.isalnum() or letter == "\n" else " ") for letter in map(chr, range(128))
) + bytes(range(128, 256))


def folded(text: str) -> str:
    """The `words` of each line, with spaces between them. Plain ASCII takes a quicker path."""
    if text.isascii() and not ("\\" in text or "{" in text or "}" in text or "$" in text):
        return text.encode().translate(ASCII_FOLDING).decode()
    if "\n" in text:
        return "\n".join(map(folded, text.split("\n")))
    return " ".join(words(text))


def person_term(name: str) -> str:
    """A folded name with the family name first, as in "roe,jane,q,0001", so that a prefix finds initials."""
    parts = name.split()
    if len(parts) == 2:
        return f"{parts[1]},{parts[0]}"
    place = len(parts) - 1
    while place > 0 and (parts[place].isdigit() or parts[place] in SUFFIXES):
        place -= 1
    return ",".join((*parts[place : place + 1], *parts[:place], *parts[place + 1 :]))
