"""The blocks of a run's log, printed to stderr. Copy it into the solution."""

import hashlib
import math
import resource
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from statistics import fmean

Columns = Mapping[str, Sequence[object]]
SHOWN = 5


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@contextmanager
def stage(name: str) -> Iterator[None]:
    start = time.monotonic()
    try:
        yield
    finally:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        say(f"stage {name}: {time.monotonic() - start:.1f} s, peak {peak} MiB")


def in_sample(group: object, share: float) -> bool:
    """Python's own `hash` would choose other groups in each run."""
    return int.from_bytes(hashlib.sha256(str(group).encode()).digest()[:4]) < share * 2**32


def is_missing(value: object) -> bool:
    return value is None or str(value) == "" or (isinstance(value, float) and math.isnan(value))


def explore(columns: Columns) -> None:
    say("== exploration ==")
    for name, values in columns.items():
        present = [value for value in values if not is_missing(value)]
        levels = Counter(map(str, present))
        numbers = sorted(value for value in present if isinstance(value, int | float))
        if len(numbers) == len(present) and len(levels) > SHOWN:
            quartiles = (numbers[(len(numbers) - 1) * quarter // 4] for quarter in range(5))
            shape = "min to max by quarters " + " ".join(f"{each:g}" for each in quartiles)
        else:
            shape = ", ".join(f"{level[:30]!r} x{n}" for level, n in levels.most_common(SHOWN))
        missing = f"{len(values) - len(present)} of {len(values)} missing"
        say(f"{name}: {missing}, {len(levels)} distinct; {shape}")


def error_analysis(ids: Sequence[object], losses: Sequence[float], slices: Columns) -> None:
    mean = fmean(losses)
    say(f"== error analysis ==\nmean loss {mean:.4g} over {len(losses)} rows")
    parts: defaultdict[str, list[float]] = defaultdict(list)
    for name, values in slices.items():
        for value, loss in zip(values, losses, strict=True):
            parts[f"{name}={value}"].append(loss)
    excess = {name: sum(part) - mean * len(part) for name, part in parts.items()}
    for name in sorted(excess, key=lambda name: -excess[name])[:SHOWN]:
        if excess[name] > 0:
            size = f"{len(parts[name])} rows, mean {fmean(parts[name]):.4g}"
            say(f"slice {name}: {size}, excess {excess[name]:.4g}")
    for key, loss in sorted(zip(ids, losses, strict=True), key=lambda row: -row[1])[:SHOWN]:
        say(f"worst {key}: {loss:.4g}")
