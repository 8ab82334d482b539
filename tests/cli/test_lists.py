"""`--from` with lines that cannot be understood."""

import json

from refdesk.cli.main import main


def test_an_unclear_line_fails_alone_and_in_its_place(served, tmp_path, capsys):
    listing = tmp_path / "list.txt"
    listing.write_text("12345\n- [Lanterns](https://arxiv.org/abs/2101.00001)", "utf-8")
    assert main(["bibtex", "--from", str(listing), "--json"]) == 1
    unclear, found = json.loads(capsys.readouterr().out)["results"]
    assert (unclear["error"]["code"], "bibtex" in found) == ("LITERATURE_INVALID_REF", True)
    listing.write_text("12345", "utf-8")
    assert main(["bibtex", "--from", str(listing)]) == 2


def test_a_hidden_file_is_no_list(served, tmp_path, capsys):
    (tmp_path / ".env").write_text("TOKEN=a secret of ours", "utf-8")
    assert main(["bibtex", "--from", str(tmp_path / ".env")]) == 2
    assert "hidden file" in capsys.readouterr().err
