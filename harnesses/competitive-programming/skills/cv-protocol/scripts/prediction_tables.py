"""Reads and writes the CSV files of a prediction task: data, folds and predictions."""

import csv
import gc
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path

TRAIN_ONLY = -1  # the fold of the earliest rows, when folds follow time


class InputError(Exception):
    """A fault in a file or a flag, with its place and its fix."""


class Table:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: list[list[str]] = []
        self.lines: list[int] = []
        self.read()
        if len(self.rows) < 2:
            raise InputError(f"{path}: it needs a header and at least one row")
        self.names = [name.strip() for name in self.rows.pop(0)]
        self.header = f"{path}:{self.lines.pop(0)}"
        if len(self.names) == 1 and set(self.names[0]) & set(";\t|"):
            raise InputError(f"{self.header}: save it with commas between the fields")
        for name in filter(None, self.names):
            if self.names.count(name) > 1:
                raise InputError(f"{self.header}: two columns are named {name!r}; rename one")
        for row, fields in enumerate(self.rows):
            if len(fields) != len(self.names):
                raise InputError(
                    f"{self.place(row)}: {len(fields)} fields, but the header on {self.header} "
                    f"has {len(self.names)}; put the header first, and quote a field with a comma"
                )

    def read(self) -> None:
        csv.field_size_limit(sys.maxsize)
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, strict=True, skipinitialspace=True)
            line = 1
            try:
                for fields in reader:
                    if any(fields) and (fields[0].strip() or "".join(fields).strip()):
                        self.rows.append(fields)
                        self.lines.append(line)
                    line = reader.line_num + 1
            except csv.Error as error:
                raise InputError(f"{self.path}:{line}: {error}; check the quotes") from None
            except UnicodeDecodeError:
                raise InputError(f"{self.path}: save it as CSV in UTF-8") from None

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, row: int) -> str:
        return f"{self.path}:{self.lines[row]}"

    def index(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"{self.header}: no column {name!r}; it has {', '.join(self.names)}")
        return self.names.index(name)

    def column(self, name: str) -> list[str]:
        index = self.index(name)
        return [fields[index].strip() for fields in self.rows]

    def parsed(self, name: str, parse: Callable[[str], float], wanted: str) -> list[float]:
        values = []
        for row, text in enumerate(self.column(name)):
            try:
                value = parse(text)
            except ValueError:
                value = math.nan
            if not math.isfinite(value):
                raise InputError(f"{self.place(row)}: {name} is {text!r}; it must be {wanted}")
            values.append(value)
        return values

    def numbers(self, name: str) -> list[float]:
        return self.parsed(name, float, "a finite number, such as 0.25")

    def times(self, name: str) -> list[float]:
        return self.parsed(name, moment, "a number or an ISO date, such as 2031-01-25")

    def ids(self, name: str) -> list[str]:
        ids = self.column(name)
        if len(set(ids)) < len(ids):
            first: dict[str, int] = {}
            for row, key in enumerate(ids):
                if first.setdefault(key, row) != row:
                    raise InputError(
                        f"{self.place(row)}: {name} {key!r} is also on line "
                        f"{self.lines[first[key]]}; --id must name a column that never repeats"
                    )
        return ids

    def in_order(self, name: str, wanted: list[str], values: list[float]) -> list[float]:
        """The values, one for each row here, in the order of the wanted ids."""
        if self.column(name) == wanted:
            return values
        by_id = dict(zip(self.ids(name), values, strict=True))
        try:
            return [by_id[key] for key in wanted]
        except KeyError as error:
            raise InputError(f"{self.path}: no row has {name} {error}; add it") from None


def moment(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        time = datetime.fromisoformat(f"{text}-01" if len(text) == len("2031-01") else text)
        return time.timestamp() if time.tzinfo else (time - datetime(1970, 1, 1)).total_seconds()


def read_folds(path: Path, id_column: str, ids: list[str]) -> list[int]:
    table = Table(path)
    folds = table.parsed("fold", int, "a whole number")
    return list(map(int, table.in_order(id_column, ids, folds)))


def write_table(path: Path, names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(names)
        writer.writerows(rows)


def run(main: Callable[[], int]) -> None:
    """Runs a script, which exits with 2 for bad input."""
    gc.disable()  # it would walk a million rows again and again, and they hold no cycles
    try:
        sys.exit(main())
    except InputError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(f"{error.filename}: {error.strerror}; check the path", file=sys.stderr)
    sys.exit(2)
