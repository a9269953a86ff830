"""A category's mean target, as a feature that never holds a row's own label. Copy it in."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from statistics import fmean


def fit_encoder(
    levels: Sequence[Hashable], targets: Sequence[float], smoothing: float
) -> Callable[[Hashable], float]:
    """For rows outside the fit. Each level is pulled to the mean as if by `smoothing` rows."""
    prior, counts = fmean(targets), Counter(levels)
    sums: defaultdict[Hashable, float] = defaultdict(float)
    for level, target in zip(levels, targets, strict=True):
        sums[level] += target
    means = {key: (sums[key] + smoothing * prior) / (n + smoothing) for key, n in counts.items()}
    return lambda level: means.get(level, prior)


def encode_out_of_fold(
    levels: Sequence[Hashable], targets: Sequence[float], folds: Sequence[int], smoothing: float
) -> list[float]:
    """For the training rows themselves. `folds` is an inner split that keeps groups whole."""
    encoders = {}
    for fold in set(folds):
        rest = [row for row, other in enumerate(folds) if other != fold]
        encoders[fold] = fit_encoder(
            [levels[row] for row in rest], [targets[row] for row in rest], smoothing
        )
    return [encoders[fold](level) for level, fold in zip(levels, folds, strict=True)]
