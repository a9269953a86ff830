"""Sends a finish back once, unless the present solution has a score on every seed."""

import shlex
import sys
from pathlib import Path

from contest_hook import ask_once, is_leaderboard, object_in

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "skills/scorer-cli/scripts"))
import run_seeds

SEEDS_SHOWN = 5


def some_of(seeds: list[str]) -> str:
    return ", ".join(seeds[:SEEDS_SHOWN]) + (", ..." if len(seeds) > SEEDS_SHOWN else "")


def shortfall(seeds: list[str]) -> str | None:
    results = object_in(run_seeds.RESULTS)
    cases = results.get("cases")
    if not isinstance(cases, dict):
        return f"There is no scorer run: {run_seeds.RESULTS} is absent or cannot be read."
    if results.get("solution_sha256") != run_seeds.solution_digest(Path.cwd()):
        return "The solution's source files have changed since the last scorer run."
    if missed := [seed for seed in seeds if not isinstance(cases.get(seed), dict)]:
        return f"The last run left out {len(missed)} of {len(seeds)} seeds: {some_of(missed)}."
    if failed := [seed for seed in seeds if cases[seed].get("score") is None]:
        return (
            f"The last run failed on {len(failed)} of {len(seeds)} seeds: {some_of(failed)}. "
            f"One failed seed fails the attempt; {run_seeds.RESULTS} has the errors."
        )
    return None


def objection() -> str | None:
    if is_leaderboard():
        return None
    try:
        seeds = run_seeds.read_seeds(run_seeds.SEEDS)
    except (OSError, run_seeds.Failure):
        return None
    if not (fault := shortfall(seeds)):
        return None
    return (
        f"{fault} Before you finish, score the final solution on every seed of {run_seeds.SEEDS}: "
        f"run `python3 {shlex.quote(run_seeds.__file__)}` from the workspace root, and mend what "
        "fails. If the scorer itself is broken, finish by saying so, with its error."
    )


if __name__ == "__main__":
    ask_once(objection)
