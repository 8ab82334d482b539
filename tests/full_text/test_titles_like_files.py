"""A title may end like a file's name."""

import pytest

from refdesk.full_text.local import local_file
from refdesk.workspace import Workspace


@pytest.mark.parametrize(
    ("ref", "is_file"),
    [
        ("A Study of lanterns.txt", False),
        ("Input/Output in LANTERNS.md", False),
        ("Why Lantern Makers Love manual.pdf", False),
        ("my draft.pdf", True),
        ("papers/A Study of Lanterns.txt", True),
        ("A Saved Study.txt", True),
    ],
)
def test_a_title_is_no_missing_file(tmp_path, ref, is_file):
    (tmp_path / "papers").mkdir()
    (tmp_path / "A Saved Study.txt").touch()
    assert bool(local_file(ref, Workspace(tmp_path))) == is_file
