"""Says whether a change beats its parent on the same folds: better, worse or unclear.

Each file is a CSV of fold and score, and perhaps repeat. The test is one-sided, at 5%.
"""

import argparse
from dataclasses import asdict
from pathlib import Path

from tabledata import Refusal, Table, report
from tabledata.paired import compare


def compare_runs(options: argparse.Namespace) -> dict[str, object]:
    if options.tried < 1:
        raise Refusal("--tried must be at least 1")
    parent, change = Table(options.parent), Table(options.change)
    key = ["repeat", "fold"] if "repeat" in parent.names + change.names else ["fold"]
    before = parent.numbers("score")
    after = change.numbers("score", change.rows_for(parent, range(len(before)), *key))
    parent.rows_for(change, range(len(change.rows)), *key)  # refuses a fold that the parent lacks
    repeats = len(set(parent.column("repeat"))) if "repeat" in key else 1
    folds = len(before) // repeats
    if folds < 2:
        raise Refusal(f"{parent.place(0)}: a comparison needs at least two folds")
    sign = 1 if options.maximize else -1
    gains = [sign * (new - old) for old, new in zip(before, after, strict=True)]
    by_fold = dict(zip(parent.index(*key), gains, strict=True))
    return {**asdict(compare(gains, folds, options.tried)), "gain_by_fold": by_fold}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parent", type=Path)
    parser.add_argument("change", type=Path)
    direction = parser.add_mutually_exclusive_group(required=True)
    direction.add_argument("--maximize", action="store_true")
    direction.add_argument("--minimize", action="store_true")
    parser.add_argument("--tried", type=int, default=1, help="variants that this was the best of")
    report(lambda: compare_runs(parser.parse_args()))
