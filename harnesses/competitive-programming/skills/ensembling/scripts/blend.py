"""Fits blend weights, and judges the blend against the plain mean and the best member.

Each member is a CSV of the id and its out-of-fold `prediction`. A fold is scored by weights, and
by a best member, that were chosen without it.
"""

import argparse
import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from statistics import StatisticsError, correlation, fmean

from tabledata import Refusal, Table, positions_by, report
from tabledata.paired import Comparison, compare

Column = list[float]
STEPS = 20
LEAST_PROBABILITY = 1e-15


def ranks(values: Column) -> Column:
    """Each value's place between 0 and 1. Ties share their middle."""
    counts, places, below = Counter(values), {}, 0
    for value in sorted(counts):
        places[value] = (below + counts[value] / 2) / len(values)
        below += counts[value]
    return [places[value] for value in values]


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
        blend = [0.0] * len(self.truth)
        for weight, member in zip(weights, self.members, strict=True):
            if weight:
                blend = [old + weight * new for old, new in zip(blend, member, strict=True)]
        return metric.score(self.truth, blend)

    def fit(self, metric: Metric, rows: list[int], most_rows: int) -> Column:
        """Adds the most helpful member, again and again, and keeps the best blend on the way."""
        data = self.at(random.Random(0).sample(rows, min(len(rows), most_rows)))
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

    folds, every = [data.at(part) for part in parts], range(len(parts))
    equal = [1 / len(names)] * len(names)
    alone = [[float(other == name) for other in names] for name in names]
    solo = [[fold.score(metric, weights) for fold in folds] for weights in alone]

    def fit(known: Sequence[int]) -> Column:
        return data.fit(metric, [row for k in known for row in parts[k]], options.fit_rows)

    def best(known: Sequence[int]) -> int:
        merits = [metric.sign * sum(member[k] for k in known) for member in solo]
        return merits.index(max(merits))

    def named(weights: Column) -> dict[str, float]:
        return dict(zip(names, weights, strict=True))

    known = {k: [j for j in every if j < k or (j > k and not options.ordered)] for k in judged}
    fold_weights = {k: fit(known[k]) for k in judged}
    scores = {
        "best_member": [solo[best(known[k])][k] for k in judged],
        "plain_mean": [folds[k].score(metric, equal) for k in judged],
        "fitted": [folds[k].score(metric, fold_weights[k]) for k in judged],
    }

    def against(new: str, old: str) -> Comparison:
        pairs = zip(scores[new], scores[old], strict=True)
        return compare([metric.sign * (a - b) for a, b in pairs], len(parts))

    against_plain = against("fitted", "plain_mean")
    use = "fitted" if against_plain.verdict == "better" else "plain_mean"
    against_best = against(use, "best_member")
    if against_best.verdict != "better":
        use, weights = "best_member", alone[best(every)]
    else:
        weights = fit(every) if use == "fitted" else equal
    return {
        "members": named([fmean(member[k] for k in judged) for member in solo]),
        **{method: fmean(values) for method, values in scores.items()},
        "fitted_against_plain": asdict(against_plain),
        "blend_against_best": asdict(against_best),
        "weights_by_fold": list(map(named, fold_weights.values())),
        "error_correlation": {
            f"{names[a]} ~ {names[b]}": data.error_correlation(a, b)
            for a, b in combinations(range(len(names)), 2)
        },
        "use": use,
        "weights": named(weights),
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
