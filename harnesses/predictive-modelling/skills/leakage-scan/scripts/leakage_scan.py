"""Scans code, features and splits for leakage, and prints its evidence as JSON.

It exits with 1 if there are findings, and with 2 if it refuses its input.
"""

import argparse
import os
import sys
from dataclasses import asdict
from pathlib import Path

from leakage_evidence import Evidence
from leakage_in_code import EVALUATOR, Forbidden, scan_code
from leakage_in_data import Columns, Side, scan_columns, scan_folds, scan_split
from tabledata import Refusal, Table, report


def scan(options: argparse.Namespace, evidence: Evidence) -> dict[str, object]:
    if not (options.code or options.train or options.features):
        raise Refusal("give --code, --train or --features")
    if (options.test or options.folds) and not options.train:
        raise Refusal("--test and --folds need --train")
    columns = Columns(options.id, options.target, options.group, options.time)

    if options.code:
        if not options.code.exists():
            raise Refusal(f"{options.code}: there is no such file or folder")
        labels = [EVALUATOR, *map(os.path.normpath, options.labels)]
        held_back = [path.name for path in [options.test, *options.held_back] if path]
        scan_code(options.code, Forbidden(labels, held_back), evidence)
    else:
        evidence.unchecked.append("the code, since there is no --code")

    if options.train:
        train = Table(options.train)
        scan_columns(train, columns, evidence, is_fitted=False)
        if options.test:
            sides = [Side(table, range(len(table.rows))) for table in (train, Table(options.test))]
            scan_split("train and test", sides[0], sides[1], columns, evidence)
            evidence.checked.append(f"the split between {options.train} and {options.test}")
        if options.folds:
            scan_folds(Table(options.folds), train, columns, evidence)

    if options.features:
        features = Table(options.features)
        scan_columns(features, columns, evidence, is_fitted=True)
        for name in options.late:
            if name in features.names:
                what = f"{features.path}: column {name!r} is known only after the outcome"
                evidence.add("late-feature", what)
    else:
        evidence.unchecked.append("the model's own features, since there is no --features")
    return asdict(evidence)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--code", type=Path, help="the solution's folder, or one file")
    parser.add_argument("--labels", action="append", default=[], help="a path of held-back labels")
    parser.add_argument(
        "--held-back", type=Path, action="append", default=[], help="a file of held-back rows"
    )
    parser.add_argument("--train", type=Path, help="the training rows")
    parser.add_argument("--test", type=Path, help="the held-back rows")
    parser.add_argument("--folds", type=Path, help="the folds of the training rows")
    parser.add_argument(
        "--features", type=Path, help="what the model is fitted on, and the target"
    )
    for column in ("id", "target", "group", "time"):
        parser.add_argument(f"--{column}", metavar="COLUMN")
    parser.add_argument("--late", action="append", default=[], help="a column known too late")
    found = Evidence()
    report(lambda: scan(parser.parse_args(), found))
    sys.exit(1 if found.findings else 0)
