"""Fits blend weights on out-of-fold predictions, and judges them against the plain mean.

Each member is a CSV of the id and `prediction`. A fold is scored by weights that never saw it.
"""

import argparse
import math
import random
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from statistics import StatisticsError, correlation, fmean

from tabledata import Refusal, Table, positions_by, report
from tabledata.paired import compare

Column = list[float]
STEPS = 20
LEAST_PROBABILITY = 1e-15


def ranks(values: Column) -> Column:
    """Each value's place between 0 and 1. Ties share their middle."""
    order = sorted(values)
    return [(bisect_left(order, v) + bisect_right(order, v)) / (2 * len(order)) for v in values]


def rmse(truth: Column, guess: Column) -> float:
    return math.dist(truth, guess) / math.sqrt(len(truth))


def mae(truth: Column, guess: Column) -> float:
    return fmean([abs(y - p) for y, p in zip(truth, guess, strict=True)])


def logloss(truth: Column, guess: Column) -> float:
    chances = (p if y else 1 - p for y, p in zip(truth, guess, strict=True))
    return -fmean([math.log(max(chance, LEAST_PROBABILITY)) for chance in chances])


def auc(truth: Column, guess: Column) -> float:
    share = fmean(truth)
    if share in (0, 1):
        raise Refusal("auc needs both classes in every fold and sample; stratify the folds")
    return (fmean(ranks(guess), truth) - share / 2) / (1 - share)


def accuracy(truth: Column, guess: Column) -> float:
    return fmean([(p >= 0.5) == y for y, p in zip(truth, guess, strict=True)])


@dataclass(frozen=True)
class Metric:
    score: Callable[[Column, Column], float]
    sign: int
    binary: bool = False
    probabilities: bool = False


METRICS = {
    "rmse": Metric(rmse, -1),
    "mae": Metric(mae, -1),
    "logloss": Metric(logloss, -1, binary=True, probabilities=True),
    "auc": Metric(auc, 1, binary=True),
    "accuracy": Metric(accuracy, 1, binary=True, probabilities=True),
}


@dataclass(frozen=True)
class Predictions:
    truth: Column
    members: list[Column]

    def at(self, rows: list[int]) -> "Predictions":
        truth, *members = ([each[row] for row in rows] for each in [self.truth, *self.members])
        return Predictions(truth, members)

    def score(self, metric: Metric, weights: Column) -> float:
        blend = [fmean(row, weights) for row in zip(*self.members, strict=True)]
        return metric.score(self.truth, blend)

    def fit(self, metric: Metric, most_rows: int) -> Column:
        """Adds the most helpful member, again and again, and keeps the best blend on the way."""
        size = len(self.truth)
        data = self.at(random.Random(0).sample(range(size), min(size, most_rows)))
        counts, blend = [0] * len(self.members), [0.0] * len(data.truth)
        path = []
        for step in range(1, STEPS + 1):
            trials = [
                [old + (new - old) / step for old, new in zip(blend, member, strict=True)]
                for member in data.members
            ]
            merits = [metric.sign * metric.score(data.truth, trial) for trial in trials]
            best = merits.index(max(merits))
            blend = trials[best]
            counts[best] += 1
            path.append((merits[best], [count / step for count in counts]))
        return max(path, key=lambda stop: stop[0])[1]

    def error_correlation(self, first: int, second: int) -> float | None:
        a, b = (
            [p - y for y, p in zip(self.truth, self.members[member], strict=True)]
            for member in (first, second)
        )
        try:
            return correlation(a, b)
        except StatisticsError:
            return None


def load(options: argparse.Namespace, metric: Metric) -> tuple[Predictions, list[list[int]]]:
    """The validated rows, joined by id, and each fold's positions among them."""
    folds = Table(options.folds)
    wanted = [row for row, fold in enumerate(folds.column("fold")) if fold]

    def joined(path: Path, name: str, allowed: Callable[[float], bool], rule: str) -> Column:
        table = Table(path)
        rows = table.rows_for(folds, wanted, options.id)
        values = table.numbers(name, rows)
        for row, value in zip(rows, values, strict=True):
            if not allowed(value):
                needs = f"{options.metric} needs {rule}"
                raise Refusal(f"{table.place(row)}: {name!r} is {value:g}, and {needs}")
        return values

    truth = joined(
        options.truth, options.target, lambda y: not metric.binary or y in (0, 1), "0 or 1"
    )
    members = [
        joined(path, "prediction", lambda p: not metric.probabilities or 0 <= p <= 1, "0 to 1")
        for path in options.members
    ]
    by_fold = positions_by(map(str, folds.numbers("fold", wanted)))
    parts = [by_fold[fold] for fold in sorted(by_fold, key=float)]
    return Predictions(truth, list(map(ranks, members)) if options.ranks else members), parts


def blend(options: argparse.Namespace) -> dict[str, object]:
    names, metric = list(map(str, options.members)), METRICS[options.metric]
    if len(names) < 2 or len(set(names)) < len(names):
        raise Refusal("a blend needs two or more members, each named once")
    if options.ranks and options.metric != "auc":
        raise Refusal("--ranks keeps only the order, so it suits only auc")
    if options.fit_rows < 1:
        raise Refusal("--fit-rows must be at least 1")
    data, parts = load(options, metric)
    judged = range(1 if options.ordered else 0, len(parts))
    if len(judged) < 2:
        raise Refusal(f"{options.folds}: it needs at least two folds, or three with --ordered")

    def scores(weights: Column) -> Column:
        return [data.at(parts[k]).score(metric, weights) for k in judged]

    def named(weights: Column) -> dict[str, float]:
        return dict(zip(names, weights, strict=True))

    fitted, fold_weights = [], []
    for k in judged:
        others = parts[:k] if options.ordered else parts[:k] + parts[k + 1 :]
        weights = data.at([row for part in others for row in part]).fit(metric, options.fit_rows)
        fold_weights.append(named(weights))
        fitted.append(data.at(parts[k]).score(metric, weights))
    equal = [1 / len(names)] * len(names)
    plain = scores(equal)
    gains = [metric.sign * (new - old) for old, new in zip(plain, fitted, strict=True)]
    comparison = compare(gains, len(parts))
    use_fitted = comparison.verdict == "better"
    return {
        "members": {name: fmean(scores([float(n == name) for n in names])) for name in names},
        "plain_mean": fmean(plain),
        "fitted": fmean(fitted),
        "fitted_against_plain": asdict(comparison),
        "weights_by_fold": fold_weights,
        "error_correlation": {
            f"{names[a]} ~ {names[b]}": data.error_correlation(a, b)
            for a, b in combinations(range(len(names)), 2)
        },
        "use": "fitted" if use_fitted else "plain_mean",
        "weights": named(data.fit(metric, options.fit_rows) if use_fitted else equal),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("members", type=Path, nargs="+")
    parser.add_argument("--truth", type=Path, required=True, help="a CSV with the id and target")
    parser.add_argument("--folds", type=Path, required=True, help="a CSV with the id and fold")
    parser.add_argument("--id", required=True)
    parser.add_argument("--target", required=True)
    parser.add_argument("--metric", choices=METRICS, required=True)
    parser.add_argument("--ranks", action="store_true", help="blend each member's ranks")
    parser.add_argument("--ordered", action="store_true", help="fit only on earlier folds")
    parser.add_argument("--fit-rows", type=int, default=20000, help="the most rows in one fit")
    report(lambda: blend(parser.parse_args()))
