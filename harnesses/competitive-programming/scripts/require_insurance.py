"""Sends a finish back once, unless the contest's site holds a submission."""

import os
from pathlib import Path
from typing import Any

from contest_hook import DATA, ask_once, is_leaderboard, object_in

HELD = ("pending", "scored")


def submissions() -> list[dict[str, Any]]:
    ledger = os.environ.get("HAME_CONTEST_LEDGER")
    listed = object_in(Path(ledger)).get("submissions") if ledger else None
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def objection() -> str | None:
    made = submissions()
    if not is_leaderboard() or any(each.get("state") in HELD for each in made):
        return None
    found = "The ledger shows no submission."
    if made:
        detail = made[-1].get("detail") or "no detail"
        found = (
            "No submission in the ledger is pending or scored: "
            f"the latest is {made[-1].get('state')} ({detail})."
        )
    return (
        f"{found} If the contest ended now, there would be no result. Before you finish, submit "
        f"the simplest valid entry as {DATA / 'SUBMISSION.md'} describes, and confirm with "
        "`hame contest status` that it is pending or scored. If you cannot, finish by saying why."
    )


if __name__ == "__main__":
    ask_once(objection)
