"""The paired t-test for scores on folds, with Nadeau and Bengio's correction."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

ALPHA = 0.05
ROUNDING = 1e-12


@dataclass(frozen=True)
class Comparison:
    verdict: str
    gain: float
    standard_error: float
    p_value: float
    wins: int
    losses: int


def upper_tail(t: float, freedom: int) -> float:
    """The chance that Student's t exceeds `t`, by the finite series for whole degrees."""
    angle = math.atan(t / math.sqrt(freedom))
    odd = freedom % 2
    term, total = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    series = math.sin(angle) * total
    within = (angle + series) * 2 / math.pi if odd else series
    return max(0.0, (1 - within) / 2)


def compare(gains: Sequence[float], folds: int, tried: int = 1) -> Comparison:
    """Judges two or more gains, from one or more repeats of a split into `folds`."""
    gains = [0.0 if abs(each) < ROUNDING else each for each in gains]
    gain = statistics.fmean(gains)
    # Folds share training rows, so their gains vary less than independent ones would.
    error = statistics.stdev(gains) * math.sqrt(1 / len(gains) + 1 / (folds - 1))
    t = abs(gain) / error if error else (math.inf if gain else 0.0)
    p_value = min(1.0, upper_tail(t, len(gains) - 1) * (tried if gain > 0 else 1))
    verdict = "unclear" if p_value > ALPHA else "better" if gain > 0 else "worse"
    wins, losses = sum(each > 0 for each in gains), sum(each < 0 for each in gains)
    return Comparison(verdict, gain, error, p_value, wins, losses)
