"""Reads CSV tables, and names the file and line of whatever it refuses."""

import csv
import gc
import io
import json
import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path

SECONDS_A_DAY = 86400


class Refusal(Exception):
    """What is wrong with the input, in words for the user."""


def as_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in text else None


def as_days(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / SECONDS_A_DAY


def positions_by(keys: Iterable[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for position, key in enumerate(keys):
        found.setdefault(key, []).append(position)
    return found


def records(path: Path) -> list[tuple[int, list[str]]]:
    """Each record that is not blank, with the line on which it starts."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Refusal(f"{path}:{line}: this is not UTF-8; save it as UTF-8") from None
    csv.field_size_limit(sys.maxsize)
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, skipinitialspace=True)
    found, line = [], 1
    try:
        for record in reader:
            cells = list(map(str.strip, record))
            if any(cells):
                found.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise Refusal(f"{path}:{line}: {error}") from None
    return found


class Table:
    def __init__(self, path: Path) -> None:
        self.path = path
        found = records(path)
        if len(found) < 2:
            raise Refusal(f"{path}:1: it needs a header and at least one row")
        (self.header_line, self.names), *body = found
        self.lines = [line for line, _ in body]
        self.rows = [cells for _, cells in body]
        self.columns: dict[str, list[str]] = {}
        header = f"{path}:{self.header_line}"
        if len(self.names) < 2:
            raise Refusal(f"{header}: the header must be column names with commas between them")
        for name, count in Counter(self.names).items():
            if name and count > 1:
                raise Refusal(f"{header}: the column {name!r} is there {count} times")
        for row, cells in enumerate(self.rows):
            if len(cells) != len(self.names):
                sizes = f"{len(cells)} fields, but the header has {len(self.names)}"
                raise Refusal(f"{self.place(row)}: {sizes}")
            if cells == self.names:
                raise Refusal(f"{self.place(row)}: the header is repeated")

    def place(self, row: int) -> str:
        return f"{self.path}:{self.lines[row]}"

    def column(self, name: str) -> list[str]:
        if name not in self.names:
            known = ", ".join(map(repr, self.names))
            raise Refusal(f"{self.path}:{self.header_line}: no column {name!r}, only {known}")
        if name not in self.columns:
            index = self.names.index(name)
            self.columns[name] = [cells[index] for cells in self.rows]
        return self.columns[name]

    def filled(self, name: str) -> list[str]:
        cells = self.column(name)
        if "" in cells:
            raise Refusal(f"{self.place(cells.index(''))}: {name!r} is empty")
        return cells

    def index(self, *names: str) -> dict[str, int]:
        """The row of each key. The named columns together must tell the rows apart."""
        rows: dict[str, int] = {}
        for row, key in enumerate(map("/".join, zip(*map(self.filled, names), strict=True))):
            if rows.setdefault(key, row) != row:
                repeat = f"{'/'.join(names)} {key!r} is also on line {self.lines[rows[key]]}"
                raise Refusal(f"{self.place(row)}: {repeat}")
        return rows

    def rows_for(self, other: "Table", rows: Iterable[int], *names: str) -> list[int]:
        """This table's row for each of those rows of `other`, joined on the named columns."""
        own = self.index(*names)
        if all(self.column(name) == other.column(name) for name in names):
            return list(rows)
        keys = list(other.index(*names))
        found = []
        for row in rows:
            if keys[row] not in own:
                missing = f"{'/'.join(names)} {keys[row]!r} is not in {self.path}"
                raise Refusal(f"{other.place(row)}: {missing}")
            found.append(own[keys[row]])
        return found

    def numbers(self, name: str, rows: Iterable[int] | None = None) -> list[float]:
        return self._parsed(name, rows, as_number, "a finite number such as 1234.5")

    def times(self, name: str) -> list[float]:
        """Numbers as they are, or ISO dates as days. The first row says which."""
        if as_number(self.column(name)[0]) is not None:
            return self.numbers(name)
        return self._parsed(name, None, as_days, "a date written as YYYY-MM-DD")

    def _parsed(
        self,
        name: str,
        rows: Iterable[int] | None,
        parse: Callable[[str], float | None],
        kind: str,
    ) -> list[float]:
        cells, values = self.column(name), []
        for row in range(len(cells)) if rows is None else rows:
            value = parse(cells[row])
            if value is None:
                raise Refusal(f"{self.place(row)}: {name!r} is {cells[row]!r}, not {kind}")
            values.append(value)
        return values


def report(work: Callable[[], object]) -> None:
    """Prints what `work` returns as JSON, or exits with 2 if it refuses its input."""
    gc.disable()  # it would walk a large table's rows again and again, and they hold no cycles
    try:
        print(json.dumps(work(), indent=1))
    except (Refusal, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
