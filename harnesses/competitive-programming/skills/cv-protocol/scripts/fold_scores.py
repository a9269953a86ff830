"""Scores out-of-fold predictions fold by fold, and weighs one set of scores against another."""

import argparse
import math
import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from operator import mul, sub
from pathlib import Path

from prediction_tables import TRAIN_ONLY, InputError, Table, read_folds

Vector = list[float]

# Student's t, one-sided at 5%, for 1 to 9 degrees of freedom. The last serves for more.
T_LIMITS = (6.314, 2.920, 2.353, 2.132, 2.015, 1.943, 1.895, 1.860, 1.833)
ROUNDING = 1e-12


def ranks(values: Vector) -> Vector:
    """Each value's place between 0 and 1. Ties share the middle of their places."""
    counts, place, below = Counter(values), {}, 0
    for value in sorted(counts):
        place[value] = (below + counts[value] / 2) / len(values)
        below += counts[value]
    return [place[value] for value in values]


def auc(truth: Vector, guess: Vector) -> float:
    positives = sum(truth)
    above = len(truth) * sum(map(mul, truth, ranks(guess))) - positives**2 / 2
    return above / (positives * (len(truth) - positives))


def logloss(truth: Vector, guess: Vector) -> float:
    chances = (p if y else 1 - p for y, p in zip(truth, guess, strict=True))
    return -sum(math.log(max(chance, 1e-15)) for chance in chances) / len(truth)


def accuracy(truth: Vector, guess: Vector) -> float:
    return sum((p >= 0.5) == y for y, p in zip(truth, guess, strict=True)) / len(truth)


def rmse(truth: Vector, guess: Vector) -> float:
    return math.dist(truth, guess) / math.sqrt(len(truth))


def mae(truth: Vector, guess: Vector) -> float:
    return sum(map(abs, map(sub, truth, guess))) / len(truth)


@dataclass(frozen=True)
class Metric:
    score: Callable[[Vector, Vector], float]
    sign: int  # 1 if higher is better
    binary: bool = False
    probabilities: bool = False


METRICS = {
    "auc": Metric(auc, 1, binary=True),
    "logloss": Metric(logloss, -1, binary=True, probabilities=True),
    "accuracy": Metric(accuracy, 1, binary=True, probabilities=True),
    "rmse": Metric(rmse, -1),
    "mae": Metric(mae, -1),
}


def gain(metric: Metric, before: Vector, after: Vector) -> dict[str, float]:
    """The paired gain over the folds, which is positive when `after` is better."""
    gains = [metric.sign * (new - old) for old, new in zip(before, after, strict=True)]
    error = statistics.stdev(gains) / math.sqrt(len(gains))
    limit = T_LIMITS[min(len(gains) - 2, len(T_LIMITS) - 1)]
    return {
        "gain": statistics.fmean(gains),
        "standard_error": error,
        "folds_won": sum(each > ROUNDING for each in gains),
        "beyond_noise": statistics.fmean(gains) > limit * error + ROUNDING,
    }


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--train", type=Path, required=True, help="the table with the target")
    parser.add_argument("--target", required=True)
    parser.add_argument("--folds", type=Path, required=True, help="a file of ID,fold")
    parser.add_argument("--metric", choices=METRICS, required=True)
    parser.add_argument("--id", default="id", help="the column that names a row, in every file")


class Validation:
    """The rows that are scored, with their targets by fold."""

    def __init__(self, flags: argparse.Namespace) -> None:
        self.metric = METRICS[flags.metric]
        self.id_column: str = flags.id
        train = Table(flags.train)
        ids, target = train.ids(flags.id), train.numbers(flags.target)
        if self.metric.binary and (wrong := set(target) - {0, 1}):
            place = train.place(target.index(max(wrong)))
            raise InputError(f"{place}: {flags.metric} needs a {flags.target} of 0 or 1")
        folds = read_folds(flags.folds, flags.id, ids)
        self.follows_time = TRAIN_ONLY in folds
        scored = [row for row, fold in enumerate(folds) if fold != TRAIN_ONLY]
        self.ids = [ids[row] for row in scored]
        self.rows: dict[int, list[int]] = {k: [] for k in sorted(set(folds) - {TRAIN_ONLY})}
        for position, row in enumerate(scored):
            self.rows[folds[row]].append(position)
        if len(self.rows) < 2:
            raise InputError(f"{flags.folds}: noise cannot be measured on one fold; make more")
        self.truth = self.by_fold([target[row] for row in scored])
        for fold, truth in zip(self.rows, self.truth, strict=True):
            if flags.metric == "auc" and len(set(truth)) < 2:
                raise InputError(f"{flags.folds}: fold {fold} has one class; stratify the folds")

    def by_fold(self, values: Vector) -> list[Vector]:
        return [[values[row] for row in rows] for rows in self.rows.values()]

    def predictions(self, table: Table, ids: list[str]) -> Vector:
        table.index(self.id_column)
        others = [name for name in table.names if name not in (self.id_column, "fold", "")]
        name = others[0] if len(others) == 1 else "prediction"
        values = table.numbers(name)
        for extreme in (min(values), max(values)):
            if self.metric.probabilities and not 0 <= extreme <= 1:
                place = table.place(values.index(extreme))
                raise InputError(f"{place}: {name} is {extreme}; give a probability, from 0 to 1")
        return table.in_order(self.id_column, ids, values)

    def read(self, path: Path) -> list[Vector]:
        return self.by_fold(self.predictions(Table(path), self.ids))

    def scores(self, guesses: list[Vector]) -> Vector:
        return list(map(self.metric.score, self.truth, guesses))
