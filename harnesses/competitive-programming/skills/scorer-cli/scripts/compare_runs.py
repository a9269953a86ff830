#!/usr/bin/env python3
"""Compares two results files of run_seeds.py, seed by seed.

The last line is `verdict: WORD: why`, where WORD is better, worse, unclear or same, said of AFTER.
It exits with 1 only if the files cannot be compared.
"""

import argparse
import itertools
import json
import math
import random
import statistics
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

LEVEL = 0.05
DRAWS = 10_000
SEEDS_SHOWN = 5
# A true gain of this many standard errors passes the test four times in five.
DETECTABLE = 2.8
SIGNS = {"maximize": 1, "minimize": -1}


class Refusal(Exception):
    """Why the runs cannot be compared."""


@dataclass(frozen=True)
class Results:
    scores: dict[str, float | None]
    direction: str | None
    solution: str | None
    conditions: dict[str, object]

    def failed(self) -> list[str]:
        return [seed for seed, score in self.scores.items() if score is None]


def load(path: Path) -> Results:
    try:
        saved = json.loads(path.read_bytes())
        scores = {seed: case["score"] for seed, case in saved["cases"].items()}
        if not all(score is None or math.isfinite(score) for score in scores.values()):
            raise ValueError("a score is not finite")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Refusal(f"{path} is not a results file of run_seeds.py ({error})") from error
    conditions = {key: saved.get(key) for key in ("time_limit", "jobs")}
    return Results(scores, saved.get("direction"), saved.get("solution_sha256"), conditions)


def sign_of(flag: str | None, runs: list[Results]) -> int:
    named = {flag} if flag else {run.direction for run in runs if run.direction}
    if len(named) != 1 or not named <= SIGNS.keys():
        raise Refusal("the files do not settle the direction: give --direction maximize|minimize")
    return SIGNS[named.pop()]


def p_value(gains: list[float]) -> float:
    """A paired, two-sided test: how often random signs on the gains add up to as much.

    It assumes nothing about their distribution, so one huge seed cannot pass it alone.
    """
    sizes = [gain for gain in gains if gain]
    flips: Iterable[Sequence[int]]
    if 2 ** len(sizes) <= DRAWS:
        flips = itertools.product((1, -1), repeat=len(sizes))
    else:
        draw = random.Random(0)
        drawn = (draw.choices((1, -1), k=len(sizes)) for _ in range(DRAWS - 1))
        flips = itertools.chain([[1] * len(sizes)], drawn)
    seen = abs(sum(sizes)) * (1 - 1e-9)
    return statistics.fmean(
        abs(sum(sign * size for sign, size in zip(signs, sizes, strict=True))) >= seen
        for signs in flips
    )


def gain(old: float, new: float, relative: bool) -> float:
    if not relative:
        return new - old
    if old <= 0 or new <= 0:
        raise Refusal("--relative needs positive scores")
    return 100 * math.log(new / old)


def judge(gains: list[float], unit: str) -> str:
    if not any(gains):
        return "same: no seed's score changed"
    if len(gains) < 2:
        return "unclear: one seed shows nothing"
    mean, p = statistics.fmean(gains), p_value(gains)
    error = statistics.stdev(gains) / math.sqrt(len(gains))
    print(f"mean gain {mean:+.6g}{unit}, standard error {error:.3g}{unit}, p = {p:.2g}")
    if p < LEVEL:
        return f"{'better' if mean > 0 else 'worse'}: the difference is beyond noise"
    if abs(mean) < error / 10:
        return "unclear: the gains and the losses cancel"
    needed = max(2 * len(gains), math.ceil(len(gains) * (DETECTABLE * error / mean) ** 2))
    return f"unclear: it may be noise; if it is real, about {needed} seeds would show it"


def show_seeds(pairs: dict[str, tuple[float, float]], gains: dict[str, float]) -> None:
    wins = sorted((seed for seed in gains if gains[seed] > 0), key=lambda seed: -gains[seed])
    losses = sorted((seed for seed in gains if gains[seed] < 0), key=lambda seed: gains[seed])
    for word, seeds in (("win ", wins), ("loss", losses)):
        for seed in seeds[:SEEDS_SHOWN]:
            print(f"{word} seed {seed}  {pairs[seed][0]:.10g} -> {pairs[seed][1]:.10g}")
    ties = len(gains) - len(wins) - len(losses)
    print(f"{len(gains)} seeds: {len(wins)} won, {len(losses)} lost, {ties} tied")
    old, new = (statistics.fmean(side) for side in zip(*pairs.values(), strict=True))
    print(f"mean score {old:.10g} -> {new:.10g}")


def show_caveats(before: Results, after: Results) -> None:
    if alone := before.scores.keys() ^ after.scores.keys():
        print(f"note: seeds that are in only one run are left out: {len(alone)}")
    if before.solution and before.solution == after.solution:
        print("note: both runs are of the same source, so a difference is noise or a setting")
    for key, old in before.conditions.items():
        if old != after.conditions[key]:
            print(f"note: the runs differ in {key}: {old} and {after.conditions[key]}")


def compare(before: Results, after: Results, direction: str | None, relative: bool) -> str:
    sign = sign_of(direction, [before, after])
    if not before.scores.keys() & after.scores.keys():
        raise Refusal("the runs have no seed in common")
    show_caveats(before, after)
    pairs = {
        seed: (old, new)
        for seed, old in before.scores.items()
        if old is not None and (new := after.scores.get(seed)) is not None
    }
    gains = {seed: sign * gain(*pair, relative) for seed, pair in pairs.items()}
    if pairs:
        show_seeds(pairs, gains)
    verdict = judge(list(gains.values()), "%" if relative else "")
    if failed := after.failed():
        word = "unclear" if before.failed() else "worse"
        return f"{word}: the new run fails, first on seed {failed[0]}; mend that before all else"
    if mended := [seed for seed in before.failed() if seed in after.scores]:
        return f"better: the old run failed, first on seed {mended[0]}, and the new one is valid"
    return verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("before", type=Path, metavar="BEFORE")
    add("after", type=Path, metavar="AFTER")
    add("--direction", choices=list(SIGNS), help="by default, what the files say")
    add("--relative", action="store_true", help="compare ratios, so that seeds weigh alike")
    flags = parser.parse_args()
    try:
        verdict = compare(load(flags.before), load(flags.after), flags.direction, flags.relative)
    except (Refusal, OSError) as refusal:
        sys.exit(f"error: {refusal}")
    print(f"verdict: {verdict}")


if __name__ == "__main__":
    main()
