#!/usr/bin/env python3
"""Gives each row of a table a fold, and writes ID,fold.

Rows that share a value of any --group column stay together. With --time the folds are blocks in
order: fold k is predicted from the folds below k, and fold -1 is only ever trained on.
"""

import argparse
import random
from bisect import bisect_right
from collections import Counter, defaultdict
from pathlib import Path

from prediction_tables import TRAIN_ONLY, InputError, Table, run, write_table

MOST_CLASSES = 20  # a numeric target with more values is cut into bands
BANDS = 10


def linked_rows(table: Table, columns: list[str]) -> list[list[int]]:
    """The sets of rows that the columns join, directly or through others. A blank joins none."""
    parent = list(range(len(table)))

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    for name in columns:
        first: dict[str, int] = {}
        for row, value in enumerate(table.column(name)):
            if value:
                parent[root(row)] = root(first.setdefault(value, row))
    groups = defaultdict(list)
    for row in range(len(table)):
        groups[root(row)].append(row)
    return list(groups.values())


def strata_of(table: Table, name: str | None) -> list[str]:
    values = table.column(name) if name else [""] * len(table)
    if len(set(values)) <= MOST_CLASSES:
        return values
    try:
        numbers = list(map(float, values))
    except ValueError:
        return values
    ordered = sorted(numbers)
    edges = [ordered[len(ordered) * band // BANDS] for band in range(1, BANDS)]
    return [str(bisect_right(edges, number)) for number in numbers]


def grouped_folds(groups: list[list[int]], strata: list[str], count: int, seed: int) -> list[int]:
    """Largest group first, each to the fold that has the least of its classes."""
    if len(groups) < count:
        raise InputError(
            f"there are {len(groups)} separate groups for {count} folds; "
            "lower --folds, or drop a --group that links nearly every row"
        )
    random.Random(seed).shuffle(groups)
    groups.sort(key=len, reverse=True)
    totals = Counter(strata)
    held = {stratum: [0] * count for stratum in totals}
    sizes, folds = [0] * count, [0] * len(strata)
    for rows in groups:
        if len(rows) == 1:
            crowding: list[int] | list[float] = held[strata[rows[0]]]
        else:
            own = Counter(strata[row] for row in rows).items()
            crowding = [sum(n * held[s][k] / totals[s] ** 2 for s, n in own) for k in range(count)]
        fold = min(zip(crowding, sizes, range(count), strict=True))[2]
        sizes[fold] += len(rows)
        for row in rows:
            folds[row] = fold
            held[strata[row]][fold] += 1
    return folds


def time_folds(times: list[float], count: int) -> list[int]:
    """Blocks of about equal size. Rows of one moment are never parted."""
    moments = sorted(Counter(times).items())
    if len(moments) <= count:
        raise InputError(f"{count} folds need {count + 1} distinct times or more; lower --folds")
    fold_at, fold, size, left = {}, TRAIN_ONLY, 0, len(times)
    for index, (time, rows) in enumerate(moments):
        blocks_after = count - 1 - fold
        full = size + rows / 2 > left / (blocks_after + 1)
        if size and blocks_after and (full or len(moments) - index == blocks_after):
            fold, left, size = fold + 1, left - size, 0
        fold_at[time] = fold
        size += rows
    return [fold_at[time] for time in times]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--id", default="id", help="the column that names a row")
    parser.add_argument("--group", action="append", default=[], help="a repeated unit; repeatable")
    parser.add_argument("--stratify", help="the column to balance, usually the target")
    parser.add_argument("--time", help="a column of numbers or ISO dates")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, required=True)
    flags = parser.parse_args()
    if flags.folds < 2:
        parser.error("--folds must be 2 or more")
    if flags.time and (flags.group or flags.stratify):
        parser.error("--time alone decides the folds; drop --group and --stratify")
    if flags.out.resolve() == flags.table.resolve():
        parser.error("--out would replace the table; name another file")

    table = Table(flags.table)
    ids = table.ids(flags.id)
    strata = strata_of(table, flags.stratify)
    if flags.time:
        folds = time_folds(table.times(flags.time), flags.folds)
    else:
        folds = grouped_folds(linked_rows(table, flags.group), strata, flags.folds, flags.seed)
    write_table(flags.out, [flags.id, "fold"], zip(ids, folds, strict=True))
    for fold, size in sorted(Counter(folds).items()):
        print(f"fold {fold}: {size} rows")
    spread = Counter(stratum for stratum, _ in set(zip(strata, folds, strict=True)))
    if thin := sorted(s for s, found in spread.items() if found < flags.folds):
        print(f"warning: some fold has no row of {flags.stratify} class {', '.join(thin[:10])}")
    return 0


if __name__ == "__main__":
    run(main)
