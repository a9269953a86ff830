"""Runs each fuzzer from generated seeds. Exits 1 on a finding, whose input stays in the build."""

import argparse
import io
import itertools
import json
import os
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import formats

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "docs/examples"
HOSTS = ROOT / "tests/data/hosts"
RELEASED = ROOT / "tests/data/released"


def briefs() -> Iterator[bytes]:
    yield from (path.read_bytes() for path in EXAMPLES.glob("*/brief.md"))
    yield b"Objective  Go.\nBaseline  1e3 ms\nTarget  5%\nBudget  3 experiments, $5, 2 hours\n"


def references() -> Iterator[bytes]:
    yield b"git+https://user:secret@example.com/a/b.git@v1#c/d"
    yield b"owner/repo@HEAD#folder/../x"
    yield b"git+file:///a/b/"
    yield b"git@example.com:a/b.git@v2"


def expressions() -> Iterator[bytes]:
    yield b'orders[$index].a[*]["b c"][-1][~]'
    yield b'{"and": [{"eq": [{"ref": "x.a[0]"}, 1.0]}, {"not": {"exists": {"ref": "y.b"}}}]}'
    yield b'{"or": [{"in": [{"const": "x"}, {"ref": "x.a"}]}, {"lt": [{"ref": "x.c"}, 2]}]}'


def packages() -> Iterator[bytes]:
    for path in RELEASED.glob("*.tar.xz"):
        with tarfile.open(path) as release:
            file = release.extractfile("p.jdsl")
            packed = file.read() if file else b""
        yield packed
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            names = ["manifest.json", "behavior.json", "habits.json"]
            names += [name for name in archive.namelist() if name.startswith("signatures/")]
            entries = {name: json.loads(archive.read(name)) for name in names}
        yield json.dumps(entries).encode()
        yield json.dumps(entries | {"habits.json": None}).encode()


def logs() -> Iterator[bytes]:
    steps = [
        {"role": "user", "text": "I am ada@example.com, password=hunter22"},
        {"tool": "find", "args": {"email": "ada@example.com"}, "result": {"ids": [1, 2.5]}},
        {"role": "assistant", "text": "Found."},
    ]
    line = json.dumps({"episode_id": "e1", "steps": steps, "outcome": {"reward": 1}})
    yield f"jsonl\n{line}".encode()
    yield b"jsonl\n" + (ROOT / "tests/data/store-1/log.jsonl").read_bytes()
    for name, writer in (formats.LOGS | formats.TRANSCRIPTS).items():
        records = [json.dumps(record) for record in writer(json.loads(line))]
        yield "\n".join([name.split(",")[0], *records]).encode()
    for path in HOSTS.glob("*/history/*.json*"):
        host, lines = f"{path.parents[1].name}\n".encode(), path.read_bytes().splitlines(True)
        yield from (host + b"".join([lines[0], *pair]) for pair in itertools.pairwise(lines[1:]))
        yield host + b"".join(line.strip(b" ") for line in lines)


def documents() -> Iterator[bytes]:
    yield rb'{"a" : [1, -2.50e+3, true, null], "b\"\u00e9": {"": "\ud83d\ude00 \\"}}'
    yield b'{"a": "b": ["c": 1]]}}'
    yield b' [NaN, "x", {"a": 1, "a": 1.0}]\n'


def payloads() -> Iterator[bytes]:
    for path in HOSTS.glob("*/payloads.jsonl"):
        for line in path.read_text().splitlines():
            yield f"{path.parent.name}\n{line}".encode()


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "brief": briefs,
    "reference": references,
    "expression": expressions,
    "package": packages,
    "importer": logs,
    "hook": payloads,
    "json": documents,
}
LONGEST_INPUTS = {"importer": 4096}  # longer ones are slow, and reach little more


def survives(build: Path, name: str, seconds: int) -> bool:
    folder = build / "fuzz" / name
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[name]()):
        (folder / f"corpus/seed-{number}").write_bytes(seed)
    limits = [
        f"-max_total_time={seconds}",
        "-timeout=10",
        f"-max_len={LONGEST_INPUTS.get(name, 0)}",
    ]
    done = subprocess.run(
        [build / f"tests/fuzz-{name}", "corpus", *limits],
        cwd=folder,
        env={
            "HOME": str(folder),
            "PATH": os.environ["PATH"],
            "UBSAN_OPTIONS": "print_stacktrace=1",
        },
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        check=False,
    )
    lines = done.stderr.splitlines()
    finding = [line for line in lines if not line.startswith("#")][-60:]
    print(f"{name}: " + "\n".join([*finding, f"in {folder}"] if done.returncode else lines[-1:]))
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("seconds", type=int, nargs="?", default=180)
    parser.add_argument("names", nargs="*", default=list(SEEDS))
    options = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = pool.map(lambda name: survives(options.build, name, options.seconds), options.names)
        return int(not all(list(runs)))


if __name__ == "__main__":
    sys.exit(main())
