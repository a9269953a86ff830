#!/usr/bin/env python3
"""Builds the solution in this directory, and runs the contest's scorer on every seed.

The solution is main.cpp, or else main.py, or else an executable `run`, after an optional `build`.
The settings come from kapso_datasets/contest.json, and a flag overrides each. Every case goes into
scorer_results.json. If all are valid, the last line is `score: MEAN`; otherwise it exits with 1.
"""

# This file is also copied on its own to be a campaign's evaluator: it must import no neighbour.

import argparse
import contextlib
import hashlib
import json
import math
import os
import re
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DATA = Path("kapso_datasets")
CONTEST = DATA / "contest.json"
SEEDS = DATA / "seeds.txt"
RESULTS = Path("scorer_results.json")

BUILD_SECONDS = 300
SCORER_SECONDS = 60
FAILURES_SHOWN = 10
LOG_BYTES = 1 << 20
SCORE = re.compile(r"^\s*Score\s*=\s*(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)\s*$", re.MULTILINE)

NOT_THE_SOLUTION = {DATA.name, "kapso_evaluation", "prepared", "target", "node_modules"}
C_SOURCES = {".cpp", ".cc", ".cxx", ".c", ".hpp", ".hh", ".h", ".inc"}
OTHER_SOURCES = {".py", ".rs", ".toml", ".go", ".java", ".kt", ".cs", ".js", ".ts", ".nim", ".sh"}


class Failure(Exception):
    """Why a case, or the whole run, has no score."""


@dataclass(frozen=True)
class Settings:
    direction: str | None
    seconds: float
    memory_mb: float
    scorer: list[str] | None
    tester: list[str] | None


@dataclass(frozen=True)
class Run:
    score: float | None
    seconds: float
    error: str | None


def read_seeds(path: Path) -> list[str]:
    saved = path.read_bytes()
    seeds = list(dict.fromkeys(saved.decode(json.detect_encoding(saved), "replace").split()))
    if not seeds:
        raise Failure(f"{path} lists no seed")
    return seeds


def solution_digest(root: Path) -> str:
    """A SHA-256 over the names and bytes of the files that the solution may be built from."""
    if (root / "main.cpp").is_file():
        kinds = C_SOURCES
    elif (root / "main.py").is_file():
        kinds = {".py"}
    else:
        kinds = C_SOURCES | OTHER_SOURCES | {"run", "build", "Makefile"}
    digest = hashlib.sha256()
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in NOT_THE_SOLUTION)
        for path in (Path(folder, name) for name in sorted(names)):
            if (path.suffix or path.name) in kinds and path.is_file():
                digest.update(os.fsencode(path.relative_to(root)) + b"\0")
                digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def read_settings(flags: argparse.Namespace) -> Settings:
    given: dict[str, Any] = {}
    if CONTEST.exists():
        try:
            given = json.loads(CONTEST.read_bytes())
        except ValueError as error:
            raise Failure(f"{CONTEST} is not JSON: {error}") from error
        if not isinstance(given, dict) or given.get("kind") != "scored":
            raise Failure(f'{CONTEST} does not describe a contest whose kind is "scored"')
    elif not (flags.scorer or flags.tester) or flags.seconds is None:
        raise Failure(
            f"there is no {CONTEST} here. Run this from the workspace root, or give the "
            "statement's settings as flags: --seconds S, --scorer 'COMMAND {input} {output}' or "
            "--tester COMMAND, and perhaps --memory-mb N and --direction maximize|minimize"
        )
    if flags.scorer or flags.tester:
        given |= {"scorer": flags.scorer, "tester": flags.tester}
    for key in ("direction", "seconds", "memory_mb"):
        if getattr(flags, key) is not None:
            given[key] = getattr(flags, key)
    given.setdefault("memory_mb", 1024)
    for key in ("seconds", "memory_mb"):
        if not isinstance(given.get(key), int | float) or not 0 < given[key] < 1e9:
            raise Failure(f"{key} must be a positive number")
    judge = given.get("tester") or given.get("scorer")
    if not judge or not isinstance(judge, list) or not all(isinstance(w, str) for w in judge):
        raise Failure(f"{CONTEST} must give a scorer or a tester, as a list of words")
    return Settings(
        given.get("direction"),
        given["seconds"],
        given["memory_mb"],
        given.get("scorer"),
        given.get("tester"),
    )


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def execute(
    words: list[str],
    limit: float,
    out: Path,
    err: Path,
    stdin: Path = Path(os.devnull),
    cwd: Path | None = None,
) -> tuple[int, float]:
    """Returns a command's status and seconds. Its process group does not outlive it."""
    with stdin.open("rb") as given, out.open("ab") as printed, err.open("ab") as logged:
        began = time.monotonic()
        try:
            process = subprocess.Popen(
                words, stdin=given, stdout=printed, stderr=logged, cwd=cwd, process_group=0
            )
        except OSError as error:
            raise Failure(f"cannot start {words[0]}: {error.strerror}") from error
    alarm = threading.Timer(limit, kill_group, [process.pid])
    alarm.start()
    try:
        # It is not reaped yet, so that its id cannot go to another group before the kill.
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        seconds = time.monotonic() - began
    finally:
        alarm.cancel()
        alarm.join()
        kill_group(process.pid)
    return process.wait(), seconds


def text_of(path: Path) -> str:
    """A log, or the end of a long one."""
    if not path.exists():
        return ""
    with path.open("rb") as log:
        log.seek(max(0, path.stat().st_size - LOG_BYTES))
        return log.read().decode(errors="replace")


def last_words(log: Path) -> str:
    """The end of a log on one line, to follow a reason."""
    tail = " | ".join(text_of(log).strip()[-300:].splitlines())
    return f": {tail}" if tail else ""


def ending(status: int) -> str:
    return f"exit status {status}" if status >= 0 else signal.strsignal(-status) or "a signal"


def build(scratch: Path) -> list[str]:
    """Returns the solution's command."""
    step = None
    if Path("main.cpp").is_file():
        program = str(scratch / "solution")
        step, command = ["g++", "-std=c++23", "-O2", "-o", program, "main.cpp"], [program]
    elif Path("main.py").is_file():
        command = [sys.executable, "-B", os.path.abspath("main.py")]
    else:
        command = [os.path.abspath("run")]
        if Path("build").is_file():
            step = ["./build"] if os.access("build", os.X_OK) else ["/bin/sh", "build"]
    if step:
        log = scratch / "build.log"
        status, seconds = execute(step, BUILD_SECONDS, log, log)
        if status:
            why = f"over {BUILD_SECONDS} s" if seconds >= BUILD_SECONDS else ending(status)
            raise Failure(f"the build failed ({why}):\n{text_of(log)[:4000]}")
    if not (os.path.isfile(command[0]) and os.access(command[0], os.X_OK)):
        raise Failure("there is no solution here: no main.cpp, main.py or executable `run`")
    return command


def limited(solution: list[str], settings: Settings, log: Path, status: Path) -> list[str]:
    """The solution's command under the contest's limits, which must not bind a tester.

    Its stderr goes to `log`, so that a score which it prints is not taken for the tester's. A
    tester may ignore a crash, so under one the solution's exit status is written to `status`.
    """
    kilobytes = int(settings.memory_mb * 1024)
    start = f'"$@" 2>{shlex.quote(str(log))}'
    script = [
        f"ulimit -c 0; ulimit -d {kilobytes}; ulimit -s {kilobytes // 4}",
        f"ulimit -f {2 * kilobytes}",  # in blocks of 512 bytes: an endless print fills no disk
        "export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1",
        f"{start}; s=$?; echo $s >{shlex.quote(str(status))}; exit $s"
        if settings.tester
        else f"exec {start}",
    ]
    return ["/bin/sh", "-c", "\n".join(script), "solution", *solution]


def scorer_command(words: list[str], case: Path, output: Path) -> list[str]:
    """The scorer's words, for a working directory that is not the workspace."""
    paths = {w for w in words if ("/" in w or Path(w).suffix) and os.path.exists(w)}
    anchored = (os.path.abspath(w) if w in paths else w for w in words)
    return [w.replace("{input}", str(case)).replace("{output}", str(output)) for w in anchored]


def score_in(report: Path, status: int, judge: str) -> float:
    if status:
        raise Failure(f"invalid: the {judge} ended with {ending(status)}{last_words(report)}")
    scores = [float(number) for number in SCORE.findall(text_of(report))]
    if not scores or not math.isfinite(scores[-1]):
        raise Failure(f"invalid: the {judge} printed no score{last_words(report)}")
    if scores[-1] == 0:
        raise Failure(f"invalid: the {judge} gave 0{last_words(report)}")
    return scores[-1]


def run_case(case: Path, solution: list[str], settings: Settings) -> Run:
    seconds = 0.0
    with tempfile.TemporaryDirectory(prefix="case-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        output, log, report, noted = (scratch / n for n in ("out", "log", "report", "status"))
        words = [*(settings.tester or []), *limited(solution, settings, log, noted)]
        try:
            status, seconds = execute(words, settings.seconds, output, report, stdin=case)
            if seconds >= settings.seconds:
                raise Failure(f"out of time: over {settings.seconds:g} s")
            if settings.tester:
                own = text_of(noted).strip()
                if own not in ("", "0"):
                    said = last_words(log) + last_words(report)
                    raise Failure(f"crashed (exit status {own}){said}")
                # A tester's stdout may echo the solution's, so a score on its stderr wins.
                if (
                    not status
                    and not SCORE.search(text_of(report))
                    and SCORE.search(text_of(output))
                ):
                    report = output
                return Run(score_in(report, status, "tester"), seconds, None)
            if status:
                raise Failure(f"crashed ({ending(status)}){last_words(log)}")
            report = scratch / "scored"
            words = scorer_command(settings.scorer or [], case, output)
            status, _ = execute(words, SCORER_SECONDS, report, report, cwd=scratch)
            return Run(score_in(report, status, "scorer"), seconds, None)
        except Failure as failure:
            return Run(None, seconds, str(failure))


def summarise(runs: list[Run]) -> dict[str, Any]:
    """One seed's entry. A seed that failed in any repeat has no score."""
    error = next((run.error for run in runs if run.error), None)
    return {
        "score": None if error else statistics.fmean(run.score or 0 for run in runs),
        "scores": [run.score for run in runs],
        "seconds": round(max(run.seconds for run in runs), 3),
        "error": error,
    }


def measure(flags: argparse.Namespace) -> dict[str, Any]:
    settings = read_settings(flags)
    inputs = {seed: flags.inputs.absolute() / f"{seed}.txt" for seed in read_seeds(flags.seeds)}
    for seed, path in inputs.items():
        if not path.is_file():
            raise Failure(f"seed {seed} has no input: {path} is not there")
    with tempfile.TemporaryDirectory(prefix="build-") as scratch:
        solution = build(Path(scratch))
        digest = solution_digest(Path.cwd())
        pool = ThreadPoolExecutor(flags.jobs)
        try:
            started = {
                seed: [
                    pool.submit(run_case, path, solution, settings) for _ in range(flags.repeats)
                ]
                for seed, path in inputs.items()
            }
            cases = {s: summarise([run.result() for run in runs]) for s, runs in started.items()}
        finally:
            pool.shutdown(cancel_futures=True)
    scores = [case["score"] for case in cases.values()]
    return {
        "schema_version": 1,
        "solution_sha256": digest,
        "direction": settings.direction,
        "time_limit": settings.seconds,
        "repeats": flags.repeats,
        "jobs": flags.jobs,
        "score": None if None in scores else statistics.fmean(scores),
        "cases": cases,
    }


def as_text(results: dict[str, Any]) -> str:
    """JSON with one line for each seed, since the file shows in an attempt's diff."""
    head = json.dumps({key: value for key, value in results.items() if key != "cases"})
    rows = (f" {json.dumps(seed)}: {json.dumps(case)}" for seed, case in results["cases"].items())
    return head[:-1] + ', "cases": {\n' + ",\n".join(rows) + "\n}}\n"


def announce(results: dict[str, Any], result_file: Path | None) -> None:
    cases = results["cases"]
    failed = [f"seed {seed}: {case['error']}" for seed, case in cases.items() if case["error"]]
    if failed:
        heading = f"{len(failed)} of {len(cases)} seeds failed; {RESULTS} has them all"
        raise Failure("\n".join([heading, *failed[:FAILURES_SHOWN]]))
    for seed, case in cases.items():
        print(f"seed {seed}  {case['score']:.15g}  {case['seconds']:.3f} s")
    slowest = max(case["seconds"] for case in cases.values())
    print(f"{len(cases)} seeds; the slowest took {slowest:.3f} s of {results['time_limit']:g} s")
    if result_file:
        scores = {seed: case["score"] for seed, case in cases.items()}
        result_file.write_text(json.dumps({"score": results["score"], "cases": scores}) + "\n")
    print(f"score: {results['score']!r}")


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    cores = len(os.sched_getaffinity(0))
    add("--seeds", type=Path, default=SEEDS, metavar="FILE", help="one seed a line")
    add("--inputs", type=Path, default=DATA / "in", metavar="DIR", help="where SEED.txt is")
    add("--repeats", type=count, default=1, metavar="N", help="runs of each seed, averaged")
    add("--jobs", type=count, default=cores, metavar="N", help="runs at once; one a core")
    add("--result", type=Path, metavar="FILE", help="also write the mean and the cases here")
    add("--direction", choices=["maximize", "minimize"])
    add("--seconds", type=float, help="the limit on a case's wall time")
    add("--memory-mb", type=float, help="the limit on what the solution allocates")
    judge = parser.add_mutually_exclusive_group().add_argument
    judge("--scorer", type=shlex.split, metavar="COMMAND", help="with {input} and {output}")
    judge("--tester", type=shlex.split, metavar="COMMAND", help="for an interactive problem")
    return parser.parse_args()


def main() -> None:
    flags = parse_flags()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        for stale in filter(None, (RESULTS, flags.result)):
            stale.unlink(missing_ok=True)
        results = measure(flags)
        RESULTS.write_text(as_text(results))
        announce(results, flags.result)
    except (Failure, OSError) as failure:
        sys.exit(f"error: {failure}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
