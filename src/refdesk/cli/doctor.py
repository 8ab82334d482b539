"""`refdesk doctor`."""

from . import status
from .common import command, wants_json, with_desk
from .output import Part, note, print_json


@command
def doctor() -> int:
    """Ask each service for a known paper, and say what works."""
    from ..doctor import examine
    from .tables import print_table

    findings = with_desk(examine)
    errors = [finding.error for finding in findings if finding.error]
    if wants_json():
        print_json({"ok": not errors, "checks": [finding.to_json() for finding in findings]})
    else:
        rows: list[list[Part]] = [
            [
                ("failed", "red") if each.error else ("ok", "green"),
                each.service,
                each.check,
                (each.detail, "dim"),
            ]
            for each in findings
        ]
        print_table(rows, columns=3)
        note(f"{len(errors)} of {len(findings)} checks failed." if errors else "Everything works.")
    return status.worst(
        status.UNCHECKED if status.of_error(e) == status.UNCHECKED else status.WRONG for e in errors
    )
