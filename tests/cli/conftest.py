import json
from typing import NamedTuple

import pytest

from refdesk.cli.main import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def refdesk(capsys):
    """Runs a command in this process."""
    return lambda *words: Ran(main([str(word) for word in words]), *capsys.readouterr())
