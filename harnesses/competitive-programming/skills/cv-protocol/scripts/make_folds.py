"""Splits a CSV table into folds that keep groups whole, or that train only on the past.

It writes the id, `fold`, and for each fold K a column `role_K` of train, valid or skip.
"""

import argparse
import csv
import random
from collections import Counter
from pathlib import Path

from tabledata import Refusal, Table, positions_by, report

Roles = list[str]


def grouped(groups: list[str], strata: list[str], folds: int, seed: int) -> list[Roles]:
    """Gives each group, the largest first, to the fold that has least of the group's strata."""
    members = [rows for _, rows in sorted(positions_by(groups).items())]
    random.Random(seed).shuffle(members)
    members.sort(key=len, reverse=True)
    totals = Counter(strata)
    held: list[Counter[str]] = [Counter() for _ in range(folds)]
    sizes = [0] * folds
    roles = [["train"] * len(groups) for _ in range(folds)]
    for rows in members:
        own = Counter(strata[row] for row in rows)
        crowding = [sum(n * fold[s] / totals[s] ** 2 for s, n in own.items()) for fold in held]
        *_, chosen = min(zip(crowding, sizes, range(folds), strict=True))
        held[chosen].update(own)
        sizes[chosen] += len(rows)
        for row in rows:
            roles[chosen][row] = "valid"
    return roles


def ordered(groups: list[str], times: list[float], folds: int, gap: float) -> list[Roles]:
    """Cuts time into one block more than `folds`. Rows of the same time stay together."""
    counts = Counter(times)
    starts: list[float] = []
    passed = 0
    for position, time in enumerate(sorted(counts)):
        wanted = folds - len(starts)
        is_due = passed * (folds + 1) >= len(times) * (len(starts) + 1)
        if position and wanted and (is_due or len(counts) - position <= wanted):
            starts.append(time)
        passed += counts[time]
    if len(starts) < folds:
        raise Refusal(f"{folds} folds need {folds + 1} distinct times, not {len(counts)}")
    roles = []
    rows = list(zip(groups, times, strict=True))
    for start, end in zip(starts, [*starts[1:], float("inf")], strict=True):
        validated = {group for group, time in rows if start <= time < end}
        fold = ["valid" if start <= time < end else "skip" for time in times]
        for row, (group, time) in enumerate(rows):
            if time < start - gap and group not in validated:
                fold[row] = "train"
        roles.append(fold)
    return roles


def make_folds(options: argparse.Namespace) -> dict[str, object]:
    if options.folds < 2:
        raise Refusal("--folds must be at least 2")
    if not options.gap >= 0 or (options.gap and not options.time):
        raise Refusal("--gap needs --time, and cannot be negative")
    if options.out.exists() and options.out.samefile(options.table):
        raise Refusal(f"--out would overwrite {options.table}")
    table = Table(options.table)
    ids = list(table.index(options.id))
    groups = table.filled(options.group) if options.group else ids
    strata = table.filled(options.stratify) if options.stratify else [""] * len(ids)
    if options.time:
        roles = ordered(groups, table.times(options.time), options.folds, options.gap)
    else:
        roles = grouped(groups, strata, options.folds, options.seed)

    summary = []
    for number, fold in enumerate(roles):
        sizes = {role: fold.count(role) for role in ("train", "valid", "skip")}
        if not sizes["train"] or not sizes["valid"]:
            cause = "too few groups for that many folds, or --gap or --group leaves no past"
            raise Refusal(f"{table.path}: fold {number} would have {sizes}: {cause}")
        mix = Counter(s for s, role in zip(strata, fold, strict=True) if role == "valid")
        summary.append({**sizes, "strata": dict(sorted(mix.items()))} if strata[0] else {**sizes})

    options.out.parent.mkdir(parents=True, exist_ok=True)
    with options.out.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([options.id, "fold", *(f"role_{k}" for k in range(options.folds))])
        for key, *own in zip(ids, *roles, strict=True):
            writer.writerow([key, own.index("valid") if "valid" in own else "", *own])
    return {"rows": len(ids), "groups": len(set(groups)), "folds": summary}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--id", required=True, help="the column that tells rows apart")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--group", help="the column of the repeated unit")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--stratify", help="a column of classes to spread evenly")
    kind.add_argument("--time", help="a column of numbers or ISO dates")
    parser.add_argument("--gap", type=float, default=0, help="time left out before each fold")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    report(lambda: make_folds(parser.parse_args()))
