"""Looks for columns that give the target away, and for splits whose sides are not apart."""

import random
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low, mode

from leakage_evidence import Evidence
from tabledata import Refusal, Table, as_number, positions_by

# The share of a constant's error that one column must remove, to be a finding or a lead.
GIVEAWAY, SUSPECT = 0.98, 0.9
MOST_CLASSES = 20
MOST_ROWS = 20000
LEAST_MISSES = 10
MOSTLY_DISTINCT = 0.99


@dataclass(frozen=True)
class Columns:
    id: str | None
    target: str | None
    group: str | None
    time: str | None


@dataclass(frozen=True)
class Side:
    table: Table
    rows: Sequence[int]

    def cells(self, name: str) -> list[tuple[str, int]]:
        column = self.table.filled(name)
        return [(column[row], row) for row in self.rows]

    def times(self, name: str) -> list[tuple[float, int]]:
        column = self.table.times(name)
        return [(column[row], row) for row in self.rows]


class Target:
    """Measures how well a column predicts the target, from one half of the units to the other."""

    def __init__(self, table: Table, name: str, group: str | None) -> None:
        cells = table.filled(name)
        levels = positions_by(cells)
        numbers = {level: n for level in levels if (n := as_number(level)) is not None}
        is_numeric = len(numbers) == len(levels)
        self.is_class = len(levels) <= MOST_CLASSES or not is_numeric
        order = sorted(numbers, key=numbers.__getitem__) if is_numeric else sorted(levels)
        rank = {level: place for place, level in enumerate(order)}
        self.ranks = [rank[cell] for cell in cells]  # so that outliers do not decide

        keys = table.filled(group) if group else map(str, range(len(cells)))
        units = list(positions_by(keys).values())
        random.Random(0).shuffle(units)
        self.halves = [[row for u in units[h::2] for row in u][:MOST_ROWS] for h in (0, 1)]
        rows = self.halves[0] + self.halves[1]
        usual = self.typical(rows)
        self.base_error = sum(self.error(row, usual) for row in rows)
        misses = sum(self.ranks[row] != usual for row in rows)
        self.is_measurable = all(self.halves) and misses >= LEAST_MISSES

    def typical(self, rows: list[int]) -> int:
        ranks = [self.ranks[row] for row in rows]
        return mode(ranks) if self.is_class else median_low(ranks)

    def error(self, row: int, guess: int) -> int:
        return int(self.ranks[row] != guess) if self.is_class else (self.ranks[row] - guess) ** 2

    def explained_by(self, cells: list[str]) -> float:
        """Predicts each row by the rows with its value, or else with the nearest number."""
        error = 0
        for known, unseen in (self.halves, self.halves[::-1]):
            levels = positions_by(cells[row] for row in known)
            guesses = {key: self.typical([known[i] for i in at]) for key, at in levels.items()}
            line = sorted((n, g) for k, g in guesses.items() if (n := as_number(k)) is not None)
            usual = self.typical(known)
            for row in unseen:
                guess = guesses.get(cells[row])
                if guess is None and line and (number := as_number(cells[row])) is not None:
                    at = bisect_left(line, (number, 0))
                    _, guess = min((abs(n - number), g) for n, g in line[max(at - 1, 0) : at + 1])
                error += self.error(row, usual if guess is None else guess)
        return 1 - error / self.base_error


def scan_columns(table: Table, columns: Columns, evidence: Evidence, *, is_fitted: bool) -> None:
    if not columns.target:
        evidence.unchecked.append(f"{table.path}: its columns, since there is no --target")
        return
    target = Target(table, columns.target, columns.group)
    if not target.is_measurable:
        evidence.unchecked.append(f"{table.path}: its columns, since too few targets differ")
        return
    for name in table.names:
        if name in (columns.target, columns.group):
            continue
        cells = table.column(name)
        if sum(as_number(cell) is None for cell in set(cells)) > len(cells) / 2:
            reason = "it is mostly distinct text, such as numbers with units or separators"
            evidence.unchecked.append(f"{table.path}: the order in {name!r}, since {reason}")
        share = target.explained_by(cells)
        if share >= SUSPECT:
            what = (
                f"{table.path}: column {name!r} alone removes {share:.1%} of a constant's error "
                f"in predicting {columns.target!r} on unseen rows"
            )
            is_sure = is_fitted and share >= GIVEAWAY and name != columns.id
            evidence.add("feature-gives-target-away", what, sure=is_sure)
    evidence.checked.append(f"each column of {table.path} against {columns.target!r}")


def scan_split(split: str, train: Side, valid: Side, columns: Columns, evidence: Evidence) -> None:
    for rule, name in (
        ("rows-on-both-sides", columns.id),
        ("groups-on-both-sides", columns.group),
    ):
        if name:
            trained = dict(reversed(train.cells(name)))
            if shared := [(key, row) for key, row in valid.cells(name) if key in trained]:
                key, row = shared[0]
                places = f"{train.table.place(trained[key])} and {valid.table.place(row)}"
                count = f"{len(shared)} of {len(valid.rows)} validated rows"
                evidence.add(
                    rule, f"{split}: {count} share {name!r} with training: {key!r} at {places}"
                )
    if columns.time and train.rows and valid.rows:
        last, late_row = max(train.times(columns.time))
        first, early_row = min(valid.times(columns.time))
        if last > first:
            places = f"{train.table.place(late_row)} is later than {valid.table.place(early_row)}"
            evidence.add("trains-on-the-future", f"{split}: by {columns.time!r}, {places}")
    scan_copies(split, train, valid, columns, evidence)


def scan_copies(
    split: str, train: Side, valid: Side, columns: Columns, evidence: Evidence
) -> None:
    names = sorted({*train.table.names} & {*valid.table.names} - {columns.id, columns.target})

    def contents(side: Side) -> list[tuple[tuple[str, ...], int]]:
        columns = (map(side.table.column(name).__getitem__, side.rows) for name in names)
        return list(zip(zip(*columns, strict=True), side.rows, strict=False))

    trained = dict(contents(train))
    copies = [(trained[cells], row) for cells, row in contents(valid) if cells in trained]
    # Where training rows often equal one another, equal rows across the split mean nothing.
    if copies and len(trained) >= MOSTLY_DISTINCT * len(train.rows):
        places = f"{train.table.place(copies[0][0])} and {valid.table.place(copies[0][1])}"
        what = f"{split}: {len(copies)} validated rows equal a training row, as at {places}"
        evidence.add("rows-on-both-sides", what, sure=False)


def scan_folds(folds: Table, table: Table, columns: Columns, evidence: Evidence) -> None:
    if not columns.id:
        raise Refusal("--folds needs --id")
    rows = table.rows_for(folds, range(len(folds.rows)), columns.id)
    splits = {name: folds.column(name) for name in folds.names if name.startswith("role_")}
    if not splits:
        numbers = folds.column("fold")
        for fold in sorted(set(numbers) - {""}):
            splits[f"fold {fold}"] = ["valid" if each == fold else "train" for each in numbers]
    for name, roles in splits.items():
        at = positions_by(roles)
        train, valid = (Side(table, [rows[i] for i in at.get(r, [])]) for r in ("train", "valid"))
        scan_split(f"{folds.path}, {name}", train, valid, columns, evidence)
    evidence.checked.append(f"the {len(splits)} splits of {folds.path}")
