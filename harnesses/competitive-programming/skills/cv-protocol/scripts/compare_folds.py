#!/usr/bin/env python3
"""Says whether a change beats its parent by more than the noise between paired folds.

Each file has out-of-fold predictions: the id, and `prediction` or one other column. Prints JSON.
"""

import argparse
import json
from pathlib import Path

from fold_scores import Validation, add_flags, gain
from prediction_tables import run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    add_flags(parser)
    flags = parser.parse_args()
    validation = Validation(flags)
    before = validation.scores(validation.read(flags.before))
    after = validation.scores(validation.read(flags.after))
    report = {"before": before, "after": after, **gain(validation.metric, before, after)}
    print(json.dumps(report, indent=2))
    return 0


if __name__ == "__main__":
    run(main)
