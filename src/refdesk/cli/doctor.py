"""`refdesk doctor`."""

from . import status
from .common import command, wants_json, with_desk
from .output import Part, note, print_json, print_table


@command
def doctor() -> int:
    """Ask each service for a known paper, and say what works. The output is fit for a bug report."""
    from ..desk import Desk
    from ..doctor import Check, examine, set_up

    async def work(desk: Desk) -> tuple[dict[str, str], list[Check]]:
        return set_up(desk.settings), await examine(desk)

    facts, checks = with_desk(work)
    errors = [check.error for check in checks if check.error]
    if wants_json():
        print_json({"ok": not errors, "setUp": facts, "checks": [check.to_json() for check in checks]})
    else:
        rows: list[list[Part]] = [
            [
                ("failed", "red") if each.error else ("ok", "green"),
                each.service,
                each.check,
                (each.detail, "dim"),
            ]
            for each in checks
        ]
        print_table([[name, fact] for name, fact in facts.items()], columns=1)
        print_table(rows, columns=3)
        note(f"{len(errors)} of {len(checks)} checks failed." if errors else "Everything works.")
    return status.worst(
        status.UNCHECKED if status.of_error(e) == status.UNCHECKED else status.WRONG for e in errors
    )
