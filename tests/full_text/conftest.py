"""Invented papers in every form, and ways to put them where the fakes serve them."""

import gzip
import io
import tarfile

import pytest
from fakes import HTML, Reply

from refdesk.workspace import Workspace

TITLE = "Sparse Lanterns for Night Vision"
PROSE = "Lanterns are counted by hand in most of the places that we have visited, and kept in a ledger. " * 4


class Make:
    title = TITLE

    @staticmethod
    def tex(title=TITLE, body="", author="Jane Roe and Max Poe"):
        body = body or f"\\section{{Introduction}}\n{PROSE}\n\\section{{Method}}\nWe trim the wick."
        return (
            f"\\documentclass{{article}}\n\\title{{{title}}}\n\\author{{{author}}}\n\\begin{{document}}\n"
            "\\maketitle\n\\begin{abstract}Few lanterns suffice.\\end{abstract}\n"
            f"{body}\n\\end{{document}}\n"
        ).encode()

    @staticmethod
    def tar(files):
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w") as archive:
            for name, data in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        return gzip.compress(buffer.getvalue())

    def source(self, *args, **kwargs):
        return self.tar({"main.tex": self.tex(*args, **kwargs)})

    @staticmethod
    def html(title=TITLE, extra=""):
        return (
            f'<!DOCTYPE html><html><body><div>Support arXiv today</div>{extra}<article class="ltx_document">'
            f'<h1 class="ltx_title_document">{title}</h1><section class="ltx_section">'
            f'<h2 class="ltx_title ltx_title_section">Introduction</h2><p class="ltx_p">{PROSE} '
            '<math alttext="x^{2}"><msup><mi>x</mi><mn>2</mn></msup></math>'
            "</p></section></article></body></html>"
        ).encode()

    @staticmethod
    def pdf(title=TITLE, lines=8, references=()):
        body = [f"Line {n} tells how lanterns are counted by hand in most places and" for n in range(lines)]
        content = f"BT /F 18 Tf 72 750 Td ({title}) Tj ET\n" * bool(title) + "".join(
            f"BT /F 10 Tf 72 {700 - 12 * n} Td ({line}) Tj ET\n" for n, line in enumerate(body)
        )
        if references:
            content += "BT /F 14 Tf 72 560 Td (References) Tj ET\n" + "".join(
                f"BT /F 9 Tf 72 {560 - 20 * n} Td ([{n}] {text}) Tj ET\n"
                for n, text in enumerate(references, 1)
            )
        objects = (
            "<</Type/Catalog/Pages 2 0 R>>",
            "<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 612 792]>>",
            "<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
            "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        )
        numbered = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
        return f"%PDF-1.4\n{numbered}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()

    @staticmethod
    def page(body="", head=""):
        return Reply(
            200, f"<!doctype html><html><head>{head}</head><body>{body}</body></html>".encode(), HTML
        )


@pytest.fixture
def make():
    return Make()


@pytest.fixture
def offer(world):
    """`offer(src=..., pdf=...)` puts a paper's files on arXiv. A value is bytes or a `Reply`.

    As on arXiv, the bare id gives the newest version, and the file's name says which that is.
    """

    def put(name="2101.00001v2", host="arxiv_api", **forms):
        names = [name, *(p.id for p in world.preprints if name == f"{p.id}v{p.version}")]
        named = {"Content-Disposition": f'attachment; filename="arXiv-{name}.gz"'}
        for form, given in forms.items():
            reply = given if isinstance(given, Reply) else Reply(200, given, named)
            world.pages |= {(host, f"/{form}/{each}"): reply for each in names}

    return put


@pytest.fixture
def downloads(world):
    """The requests for arXiv's files so far, as "export src" or "main pdf"."""
    hosts = {"arxiv_api": "export", "arxiv_web": "main"}
    return lambda: [
        f"{hosts[call.service]} {call.path.split('/')[1]}"
        for call in world.calls
        if call.service in hosts and call.path != "/api/query"
    ]


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "project").mkdir()
    return Workspace(tmp_path / "project")
