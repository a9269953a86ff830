#!/usr/bin/env python3
"""Judges a weighted blend against the plain mean and the best member, and applies the winner.

Each member is a file of out-of-fold predictions: the id, and `prediction` or one other column.
A fold is scored with weights, and a best member, that were chosen without it. Prints JSON.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from operator import mul, sub
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "cv-protocol/scripts"))

from fold_scores import Validation, Vector, add_flags, gain, ranks
from prediction_tables import InputError, Table, run, write_table

SWEEPS = 2000
RIDGE = 1e-6
SIMPLEST_FIRST = ("best_member", "mean", "weighted")


def mix(weights: Vector, members: Sequence[Vector]) -> Vector:
    total = [0.0] * len(members[0])
    for weight, values in zip(weights, members, strict=True):
        if weight:
            total = [sum_ + weight * value for sum_, value in zip(total, values, strict=True)]
    return total


def moments(truth: Vector, members: Sequence[Vector], ranked: bool) -> tuple[list[Vector], Vector]:
    """One fold's share of A and b, where the weights minimise w'Aw/2 - b'w before scaling.

    Ranks are regressed on the target, since their scale does not matter. Otherwise A holds the
    products of the errors and b is constant, which gives the least squared error at a sum of 1.
    """
    if ranked:
        columns = [[rank - 0.5 for rank in values] for values in members]
        pull = [sum(map(mul, column, truth)) for column in columns]
    else:
        columns = [list(map(sub, values, truth)) for values in members]
        pull = [1.0] * len(members)
    lower = [[sum(map(mul, a, b)) for b in columns[: i + 1]] for i, a in enumerate(columns)]
    each = range(len(members))
    return [[lower[max(i, j)][min(i, j)] for j in each] for i in each], pull


def fit_weights(parts: list[tuple[list[Vector], Vector]]) -> Vector:
    """Non-negative least squares by coordinate descent, scaled to a sum of 1."""
    each = range(len(parts[0][1]))
    products = [[sum(a[i][j] for a, _ in parts) for j in each] for i in each]
    pull = [sum(b[i] for _, b in parts) for i in each]
    for i in each:
        products[i][i] = products[i][i] * (1 + RIDGE) + 1e-100  # a member may have no error
    weights = [0.0 for _ in each]
    for _ in range(SWEEPS):
        for i in each:
            step = (pull[i] - sum(map(mul, products[i], weights))) / products[i][i]
            weights[i] = max(0.0, weights[i] + step)
    total = sum(weights)
    return [weight / total if total else 1 / len(weights) for weight in weights]


class Blender:
    def __init__(self, validation: Validation, paths: list[Path], ranked: bool) -> None:
        self.validation = validation
        members = [validation.read(path) for path in paths]
        if ranked:
            members = [list(map(ranks, folds)) for folds in members]
        self.member_scores = [validation.scores(folds) for folds in members]
        self.folds = list(zip(*members, strict=True))
        self.parts = [moments(y, self.folds[k], ranked) for k, y in enumerate(validation.truth)]

    def weights(self, method: str, folds: Sequence[int]) -> Vector:
        count = len(self.member_scores)
        if method == "weighted":
            return fit_weights([self.parts[k] for k in folds])
        if method == "mean":
            return [1 / count] * count
        sign = self.validation.metric.sign
        merits = [sign * sum(scores[k] for k in folds) for scores in self.member_scores]
        return [float(i == merits.index(max(merits))) for i in range(count)]

    def held_out_scores(self, method: str) -> Vector:
        scores = []
        for k, truth in enumerate(self.validation.truth):
            known = range(k if self.validation.follows_time else len(self.folds))
            if others := [other for other in known if other != k]:
                guess = mix(self.weights(method, others), self.folds[k])
                scores.append(self.validation.metric.score(truth, guess))
        if len(scores) < 2:
            raise InputError("folds that follow time must be 3 or more to judge a blend")
        return scores


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("members", type=Path, nargs="+")
    add_flags(parser)
    parser.add_argument("--test", type=Path, nargs="+", help="test predictions, in the same order")
    parser.add_argument("--out", type=Path, help="where the blended test predictions go")
    flags = parser.parse_args()
    if len(set(flags.members)) < max(2, len(flags.members)):
        parser.error("give two members or more, each once")
    if bool(flags.test) != bool(flags.out) or len(flags.test or []) not in (0, len(flags.members)):
        parser.error("--test takes one file for each member, and goes with --out")

    validation, ranked = Validation(flags), flags.metric == "auc"
    blender = Blender(validation, flags.members, ranked)
    scores = {method: blender.held_out_scores(method) for method in SIMPLEST_FIRST}
    choice, comparisons = SIMPLEST_FIRST[0], {}
    for index, method in enumerate(SIMPLEST_FIRST):
        for simpler in SIMPLEST_FIRST[:index]:
            result = gain(validation.metric, scores[simpler], scores[method])
            comparisons[f"{method} over {simpler}"] = result
        if index and comparisons[f"{method} over {choice}"]["beyond_noise"]:
            choice = method
    weights = blender.weights(choice, range(len(blender.folds)))

    if flags.test:
        tables = [Table(path) for path in flags.test]
        ids = max(tables, key=len).ids(flags.id)
        tests = [validation.predictions(table, ids) for table in tables]
        blended = mix(weights, list(map(ranks, tests)) if ranked else tests)
        write_table(flags.out, [flags.id, flags.target], zip(ids, blended, strict=True))
    names = list(map(str, flags.members))
    report = {
        "members": dict(zip(names, map(fmean, blender.member_scores), strict=True)),
        "held_out": {method: fmean(values) for method, values in scores.items()},
        "comparisons": comparisons,
        "choice": choice,
        "weights": dict(zip(names, weights, strict=True)),
    }
    print(json.dumps(report, indent=2))
    return 0


if __name__ == "__main__":
    run(main)
