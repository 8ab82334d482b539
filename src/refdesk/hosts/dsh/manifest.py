"""All that the shim must know before Python runs. After changing a tool, write it out again:

python -m refdesk.hosts.dsh.manifest dsh/manifest.json
"""

import json
import sys
from pathlib import Path

from ...errors import InvalidInputError, UnavailableError
from ...tools.registry import TOOLS
from .service import METHODS

_ERRORS = {
    "noUv": (
        UnavailableError.code,
        "refdesk needs uv, which could not be started ({cause}). Ask the user to install it "
        "(https://docs.astral.sh/uv/getting-started/installation/; for example `pipx install uv` or "
        "`brew install uv`) and restart dsh, or to give its path as `uv` in the plugin's row.",
    ),
    "stopped": (
        UnavailableError.code,
        "refdesk's Python worker stopped ({cause}). The next call starts a new one.\n{output}",
    ),
    "closed": (UnavailableError.code, "The refdesk plugin has been unloaded."),
    "noSuchTool": (InvalidInputError.code, "refdesk has no tool {name}. Choose from {names}."),
}
_TEXTS = {
    "starting": "Starting Python; the first start also installs it",
    "picturesRefused": "The harness did not take the pictures ({cause}). literature_fulltext saves them.",
    "jobStarted": "Started background job {id}. Collect it with job_output (wait: true) before you finish: "
    "a job that is still running when the session ends is cancelled. job_kill stops it.",
}


def manifest() -> str:
    content = {
        "tools": [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in TOOLS.values()
        ],
        "methods": list(METHODS),
        "errors": {name: {"code": code, "message": message} for name, (code, message) in _ERRORS.items()},
        "texts": _TEXTS,
    }
    return json.dumps(content, indent=2) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(manifest(), encoding="utf-8", newline="\n")
