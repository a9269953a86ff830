"""What the hooks share. They run in the session's directory, which is the task root."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

DATA = Path("kapso_datasets")
BLOCK = 2


def object_in(path: Path) -> dict[str, Any]:
    """The JSON object in a file, or an empty one if the file is absent or holds something else."""
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def is_leaderboard() -> bool:
    return object_in(DATA / "contest.json").get("kind") == "leaderboard"


def decide(objection: Callable[[dict[str, Any]], str | None]) -> None:
    """Blocks the event on stdin if there is an objection to it."""
    if reason := objection(json.loads(sys.stdin.buffer.read())):
        print(reason, file=sys.stderr)
        sys.exit(BLOCK)


def ask_once(objection: Callable[[], str | None]) -> None:
    """Sends a stop back, unless one already was: a broken scorer or site must trap no session."""
    decide(lambda event: None if event.get("stop_hook_active") else objection())
