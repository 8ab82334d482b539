"""Shortcuts for the LaTeX reader's tests."""

from refdesk.convert.document import Paragraph
from refdesk.convert.latex.reader import read_latex


def source(body, preamble="", document_class="article"):
    return (
        f"\\documentclass{{{document_class}}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )


def read_files(files, main=None):
    return read_latex({name: text.encode() for name, text in files.items()}, main)


def read(body, preamble="", document_class="article", files=None):
    return read_files({"main.tex": source(body, preamble, document_class), **(files or {})}, "main.tex")


def prose(document):
    return "\n".join(block.text for block in document.blocks if isinstance(block, Paragraph))
