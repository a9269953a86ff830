"""Runs clang-tidy on each source that is new or changed since it last passed on this machine.

A source counts as changed if it, a header of the project that it includes, its flags or the
checks have. What passed is remembered in $XDG_CACHE_HOME/hame-tidy, so checkouts share it.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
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


def passes(entry: dict[str, str], build: str, tool_version: bytes) -> bool:
    stamp = PASSED / fingerprint(entry, tool_version)
    if stamp.exists():
        return True
    command = [TIDY, "--quiet", "-p", build, entry["file"]]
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
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda entry: passes(entry, build, tool_version), entries))
    print(f"clang-tidy: {results.count(True)} of {len(results)} sources are clean")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
