"""Runs clang-tidy on each source that is new or changed since it last passed on this machine.

A source counts as changed if it, a header of the project that it includes, its flags or the
checks have. What passed is remembered in $XDG_CACHE_HOME/hame-tidy, so checkouts share it.
"""

import hashlib
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG, TIDY = "clang++-22", "clang-tidy-22"
# Reading these is a third of a source's time, so it is done once.
COMMON_HEADERS = (
    "algorithm chrono filesystem functional map memory ranges set thread unordered_map variant "
    "fmt/format.h"
)
ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hame-tidy"


def fingerprint(entry: dict[str, str], tool_version: bytes) -> str:
    flags = shlex.split(entry["command"])
    del flags[flags.index("-o") : flags.index("-o") + 2]
    rule = subprocess.check_output([*flags, "-MM"], cwd=entry["directory"], text=True)
    digest = hashlib.sha256(tool_version + " ".join(flags).replace(str(ROOT), "").encode())
    for path in [str(ROOT / ".clang-tidy"), *shlex.split(rule.replace("\\\n", " "))[1:]]:
        digest.update(Path(entry["directory"], path).read_bytes())
    return digest.hexdigest()


def language_flags(entry: dict[str, str]) -> tuple[str, ...]:
    """Those in which a source must agree with a precompiled header."""
    return tuple(re.findall(r" (-(?:f|std=|pthread|DNDEBUG|DFMT_)\S*)", entry["command"]))


def precompile(flags: tuple[str, ...], folder: Path) -> str:
    header = folder / "common.hpp"
    header.write_text("".join(f"#include <{name}>\n" for name in COMMON_HEADERS.split()))
    made = f"{header}.pch"
    subprocess.run([CLANG, *flags, "-fpch-instantiate-templates", header, "-o", made], check=True)
    return made


def passes(entry: dict[str, str], options: list[str], stamp: Path) -> bool:
    command = [TIDY, "--quiet", *options, entry["file"]]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(build: str) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    tool_version = subprocess.check_output([TIDY, "--version"])
    usual = statistics.mode(map(language_flags, entries))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        prints = pool.map(lambda entry: fingerprint(entry, tool_version), entries)
        stamps = {PASSED / each: entry for each, entry in zip(prints, entries, strict=True)}
        unchecked = [stamp for stamp in stamps if not stamp.exists()]
        header = precompile(usual, Path(folder)) if unchecked else ""

        def check(stamp: Path) -> bool:
            entry = stamps[stamp]
            shared = ["--extra-arg=-O0", "--extra-arg=-include-pch", f"--extra-arg={header}"]
            options = ["-p", build, *(shared if language_flags(entry) == usual else [])]
            return passes(entry, options, stamp)

        failures = list(pool.map(check, unchecked)).count(False)
    print(f"clang-tidy: {len(entries) - failures} of {len(entries)} sources are clean")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
