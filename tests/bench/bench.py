"""Times Hame against its goals. Exits 1 if one is missed."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import builds
import formats
import live
import logs
import proxying
import sessions
import sweep

READ_ONLY = "get_*,find_*,list_*"


@dataclass
class Cost:
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, hame: str, folder: Path) -> None:
        self.hame = hame
        self.folder = folder
        self.missed = False

    def run(self, home: str, *words: str) -> Cost:
        # A child starts with its parent's peak of memory, so that is reset.
        Path("/proc/self/clear_refs").write_text("5")
        start = time.perf_counter()
        with subprocess.Popen(
            [self.hame, *words],
            env=environment_in(home),
            cwd=home,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            assert process.stderr
            errors = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"hame {' '.join(words)} failed: {errors}")
        return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)

    def write(self, lines: Iterable[str]) -> Path:
        log = self.folder / "log.jsonl"
        with log.open("w", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)
            file.flush()
            os.fsync(file.fileno())
        return log

    def log_to_package(self, log: Path) -> list[Cost]:
        with tempfile.TemporaryDirectory(dir=self.folder) as home:
            return [
                self.run(home, "capture", "import", str(log), "--capture", "c"),
                self.run(home, "capture", "inspect", "c", "--json"),
                self.run(home, "compile", "c", "-o", f"{home}/p.jdsl", "--read-only", READ_ONLY),
            ]

    def report(self, what: str, figure: float, unit: str, goal: float | None = None) -> None:
        """The goal is the least for a rate, and the most for anything else."""
        is_missed = goal is not None and (figure < goal if unit.endswith("/s") else figure > goal)
        verdict = "" if goal is None else f"goal {goal:g}" + (": MISSED" if is_missed else "")
        self.missed |= is_missed
        print(f"  {what:<40}{figure:9.2f} {unit:<4} {verdict}", flush=True)

    def large_log(self, title: str, lines: Iterable[str], has_goals: bool) -> None:
        log = self.write(lines)
        print(f"{title} ({log.stat().st_size / 1e6:.0f} MB)")
        parse = min(python_parse(log) for _ in range(3))
        costs = min((self.log_to_package(log) for _ in range(3)), key=total_seconds)
        self.report("Python's json.loads of each line", parse, "s")
        for verb, cost in zip(("import", "inspect", "compile"), costs, strict=True):
            self.report(verb, cost.seconds, "s")
        self.report(
            "together, over Python", total_seconds(costs) / parse, "x", 4 if has_goals else None
        )
        peak = max(cost.megabytes for cost in costs)
        self.report("peak memory", peak, "MB", 400 if has_goals else None)

    def long_episodes(self) -> None:
        print("One long episode: import, inspect and compile")
        for steps in (2000, 20000):
            for shape in ("loop", "pages", "line"):
                costs = self.log_to_package(self.write([logs.long_episode(shape, steps)]))
                goal = 0.5 if steps == 2000 else None
                self.report(f"{steps} steps, {shape}", total_seconds(costs), "s", goal)

    def median_ms(self, *words: str, times: int = 50) -> float:
        return 1000 * statistics.median(
            self.run(str(self.folder), *words).seconds for _ in range(times)
        )

    def harnesses(self) -> None:
        print("Harnesses (median of 50)")
        for skills in (15, 150):
            harness = str(sessions.write_harness(self.folder / f"harness-{skills}", skills))
            check = self.median_ms("harness", "check", harness)
            self.report(f"check, {skills} skills", check, "ms", 15 if skills == 15 else None)
            for host in sessions.HOSTS:
                words = sessions.run_words(self.folder, harness, host)
                staging = self.median_ms(*words, "--unconfined") - check
                goal = 20 if skills == 15 else None
                self.report(f"  a session beyond that, {host}", staging, "ms", goal)
            self.report("  all of it, confined", self.median_ms(*words), "ms")

    def importers(self, count: int) -> None:
        print(f"Importers ({count} episodes; best of 3)")
        episodes = [json.loads(line) for line in logs.shop_lines(count)]
        for name, writer in formats.LOGS.items():
            self.time_import(
                name, self.write(json.dumps(r) for each in episodes for r in writer(each))
            )
        for name, writer in formats.TRANSCRIPTS.items():
            history = self.folder / "history"
            history.mkdir()
            for at in range(0, count, 10):  # a session is ten episodes long
                steps = [step for each in episodes[at : at + 10] for step in each["steps"]]
                records = writer({"episode_id": f"s{at}", "steps": steps})
                (history / f"{at}.jsonl").write_text(
                    "".join(json.dumps(r) + "\n" for r in records)
                )
            os.sync()
            self.time_import(name, history)
            shutil.rmtree(history)

    def time_import(self, name: str, path: Path) -> None:
        megabytes = sum(file.stat().st_size for file in [path, *path.glob("*")]) / 1e6
        costs = []
        for _ in range(3):
            with tempfile.TemporaryDirectory(dir=self.folder) as home:
                costs.append(self.run(home, "capture", "import", str(path), "--capture", "c"))
        self.report(
            f"{name} ({megabytes:.0f} MB)",
            megabytes / min(cost.seconds for cost in costs),
            "MB/s",
            60,
        )

    def live_capture(self) -> None:
        print("Live capture")
        home = str(self.folder / "live")
        alone = {"HOME": home, "HAME_HOME": home, "PATH": os.environ["PATH"], "DEMO_TOKEN": ""}
        started = json.loads(
            subprocess.check_output([self.hame, "capture", "start", "--json"], env=alone)
        )
        alone |= {
            "JDSL_CAPTURE_ID": started["capture_id"],
            "JDSL_CAPTURE_TOKEN": started["capture_token"],
        }
        with live.daemon(self.hame, alone) as served:
            pass
        # Nothing listens on that port now.
        self.report(
            "hame-hook, with no daemon", 1000 * live.hook_seconds(self.hame, served), "ms", 15
        )
        with live.daemon(self.hame, alone) as served:
            self.report(
                "hame-hook, with the daemon", 1000 * live.hook_seconds(self.hame, served), "ms", 2
            )
            self.report("8 clients", sum(live.post_events(served, 8, True)), "/s", 10000)
            self.report(
                "8 clients, a connection for each event",
                sum(live.post_events(served, 8, False)),
                "/s",
            )
            rates = live.post_events(served, 64, True)
            self.report("64 clients", sum(rates), "/s")
            self.report(
                "  the fastest, over the slowest", max(rates) / max(min(rates), 1e-9), "x", 3
            )
        server = [sys.executable, str(sessions.DATA / "probe/servers/echo.py"), "-"]
        echo = {"name": "echo", "arguments": {"text": "word " * 50}}
        proxied, direct = (
            live.mcp_call_seconds(command, alone, echo, b"MARK-ECHO", 2000)
            for command in ([self.hame, "capture", "mcp", "--", *server], server)
        )
        self.report("the MCP proxy adds to a call", 1000 * (proxied - direct), "ms", 0.5)
        self.report(
            "a call of a Python function", 1000 * live.gateway_seconds(self.hame, alone), "ms"
        )

    def mcp_servers(self) -> None:
        print("Hame's MCP servers, on the sample log (median of 30 calls)")
        with tempfile.TemporaryDirectory(dir=self.folder) as home:
            self.run(home, "capture", "import", f"{sweep.EXAMPLES}/support.jsonl", "-c", "c")
            self.run(home, "compile", "c", "-o", "p.jdsl", "--read-only", READ_ONLY)
            serve = ["package", "serve", f"{home}/p.jdsl", "-t", f"{sweep.EXAMPLES}/tools.py"]
            for words, tool, arguments, said in [
                (serve, "behavior", {"email": "noor@example.com"}, b"success"),
                (["harness", "mcp"], "jdsl_capture_summary", {"capture_id": "c"}, b"episodes"),
            ]:
                call = {"name": tool, "arguments": arguments}
                seconds = live.mcp_call_seconds(
                    [self.hame, *words], environment_in(home), call, said, 30
                )
                self.report(" ".join(words[:2]), 1000 * seconds, "ms")

    def proxy(self) -> None:
        print("The proxy, with a 100 KB conversation")
        with tempfile.TemporaryDirectory(dir=self.folder) as home:
            self.run(
                home, "capture", "import", str(self.write(logs.shop_lines(400))), "--capture", "c"
            )
            self.run(home, "compile", "c", "-o", f"{home}/p.jdsl", "--read-only", READ_ONLY)
            for what, seconds in proxying.added_seconds(self.hame, home).items():
                self.report(what, 1000 * seconds, "ms", None if "1 MB" in what else 2)

    def campaigns(self) -> None:
        for files, megabytes, attempts in [(1000, 0, 1001), (1000, 1024, 21), (10000, 0, 21)]:
            print(f"Campaign: {files} files, {megabytes} MB of data, {attempts} attempts")
            with tempfile.TemporaryDirectory(dir=self.folder) as home:
                cost = self.run(home, *builds.build_words(Path(home), files, megabytes, attempts))
                seconds = builds.attempt_seconds(Path(home))
                goal = 250 if files == 1000 else None
                first, last = (1000 * statistics.mean(s) for s in (seconds[:20], seconds[-20:]))
                self.report("an attempt, of the first 20", first, "ms", goal)
                if len(seconds) > 20:
                    self.report("an attempt, of the last 20", last, "ms", goal)
                self.report("launch and delivery", cost.seconds - sum(seconds), "s")
                self.report("memory", cost.megabytes, "MB")
                for verb in ("trace", "report"):
                    self.report(verb, 1000 * self.run(home, verb, f"{home}/out").seconds, "ms")

    def sweep_once(
        self, scenario: Callable[[Path, int], sweep.Steps], size: int
    ) -> dict[str, Cost]:
        with tempfile.TemporaryDirectory(dir=self.folder) as home:
            return {label: self.run(home, *words) for label, words in scenario(Path(home), size)}

    def every_verb(self) -> None:
        for title, scenario in sweep.SCENARIOS.items():
            print(f"{title}; then ten times as many")
            small, large = (self.sweep_once(scenario, size) for size in (1, 10))
            for label in filter(None, small):
                costs = f"{1000 * small[label].seconds:6.0f};{1000 * large[label].seconds:6.0f} ms"
                self.report(
                    f"{label:<16}{costs},{large[label].megabytes:4.0f} MB",
                    large[label].seconds / small[label].seconds,
                    "x",
                    15,
                )

    def start_up(self) -> None:
        print("Start-up (median of 100)")
        for words, goal in ((["--version"], 5), (["capture", "list"], None)):
            self.report("hame " + " ".join(words), self.median_ms(*words, times=100), "ms", goal)


def environment_in(home: str) -> dict[str, str]:
    # This Python comes first, and not a slow shim for it.
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    return {"HOME": home, "HAME_HOME": f"{home}/state", "PATH": path}


def total_seconds(costs: list[Cost]) -> float:
    return sum(cost.seconds for cost in costs)


def python_parse(log: Path) -> float:
    start = time.perf_counter()
    with log.open(encoding="utf-8") as file:
        for line in file:
            json.loads(line)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hame", required=True)
    parser.add_argument("--episodes", type=int, default=20000, help="the goals are for 20000")
    parser.add_argument("--traces", type=Path, help="also time copies of this generic JSONL log")
    parts = ["start", "harness", "live", "import", "compile", "proxy", "campaign", "sweep"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    count = options.episodes
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(os.path.abspath(options.hame), Path(folder))
        if "start" in options.only:
            bench.start_up()
        if "harness" in options.only:
            bench.harnesses()
        if "live" in options.only:
            bench.live_capture()
            bench.mcp_servers()
        if "import" in options.only:
            bench.importers(count // 2)
        if "compile" in options.only:
            bench.long_episodes()
            bench.large_log(f"{count} generated episodes", logs.shop_lines(count), count == 20000)
        if "proxy" in options.only:
            bench.proxy()
        if "campaign" in options.only:
            bench.campaigns()
        if "sweep" in options.only:
            bench.every_verb()
        if options.traces:
            copies = logs.disguised_lines(options.traces, count)
            bench.large_log(f"{count} episodes from {options.traces.name}", copies, count == 20000)
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
