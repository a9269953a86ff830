"""Every verb that has no benchmark of its own, on inputs of several shapes and of two sizes."""

import itertools
import json
import random
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import builds
import logs
import sessions

# Each step is a label, and the words of a command that runs in a folder of its own.
Steps = Iterator[tuple[str, list[str]]]
EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
READS = ["--read-only", "get_*,find_*,list_*"]


def many_tools(rng: random.Random, number: int) -> list[logs.Json]:
    ids = [f"K{number}-{i}" for i in range(13)]
    return [
        {"tool": f"get_{rng.randrange(300)}", "args": {"id": a}, "result": {"next": b}}
        for a, b in itertools.pairwise(ids)
    ]


def long_lists(rng: random.Random, number: int) -> list[logs.Json]:
    rows: list[logs.Json] = [{"id": f"R{number}-{i}", "size": rng.random()} for i in range(400)]
    largest = max(rows, key=lambda row: row["size"])
    return [
        {"tool": "list_rows", "args": {"owner": f"U{number}"}, "result": json.dumps(rows)},
        {"tool": "archive", "args": {"id": largest["id"]}, "result": "ok"},
    ]


def shell_sessions(rng: random.Random, number: int) -> list[logs.Json]:
    """Long prose that is not ASCII, and a secret in each."""
    steps: list[logs.Json] = [{"role": "user", "text": f"Réparez-le, password={number}x1y2z3"}]
    for i in range(20):
        command = f"{rng.choice(['cat', 'grep -n é', 'pytest'])} src/m{rng.randrange(50)}_{i}.py"
        output = "\n".join(f"{line}: → {logs.prose(rng, 8)}" for line in range(15))
        steps.append({"tool": "Bash", "args": {"command": command}, "result": output})
    return steps


def shop(rng: random.Random, number: int) -> list[logs.Json]:
    return list(logs.shop_episode(rng, number)["steps"])


def log_steps(
    shape: Callable[[random.Random, int], list[logs.Json]],
) -> Callable[[Path, int], Steps]:
    def steps(folder: Path, size: int) -> Steps:
        rng = random.Random(1)
        with (folder / "log").open("w") as log:
            for number in range(300 * size):
                print(
                    json.dumps({"episode_id": f"e{number}", "steps": shape(rng, number)}), file=log
                )
        yield "capture import", ["capture", "import", "log", "-c", "c"]
        yield "  again", ["capture", "import", "log", "-c", "c"]
        yield "capture outcome", ["capture", "outcome", "c", "--all", "--reward", "1"]
        for verb in ("verify", "export", "inspect"):
            yield f"capture {verb}", ["capture", verb, "c"]
        yield "compile", ["compile", "c", "-o", "p.jdsl", *READS]
        yield "package eval", ["package", "eval", "-c", "c", *READS]
        yield "package inspect", ["package", "inspect", "p.jdsl", "--html"]
        yield "capture remove", ["capture", "remove", "c"]

    return steps


def package_steps(folder: Path, size: int) -> Steps:
    (folder / "log").write_text(logs.long_episode("line", 900 * size) + "\n")
    (folder / "tools.py").write_text(
        f"TOOLS = {{f'step_{{i}}': lambda id: {{'next': id}} for i in range({900 * size})}}\n"
        "TOOLS['start'] = lambda key: {'next': key}\n"
    )
    yield "", ["capture", "import", "log", "-c", "c"]
    yield "", ["compile", "c", "-o", "p.jdsl", "--read-only", "*"]
    yield "package run", ["package", "run", "p.jdsl", "-t", "tools.py", "-i", "key=K1", "-c", "r"]
    yield "package keygen", ["package", "keygen"]
    for verb in ("unpack", "sign", "verify", "inspect"):
        yield f"package {verb}", ["package", verb, "p.jdsl"]
    yield "package pack", ["package", "pack", "p"]


def harness_steps(folder: Path, size: int) -> Steps:
    sessions.write_harness(folder / "h", 50 * size)
    yield "harness check", ["harness", "check", "h"]
    yield "harness new", ["harness", "new", "mine"]
    (folder / "plugin/.claude-plugin").mkdir(parents=True)
    (folder / "plugin/.claude-plugin/plugin.json").write_text('{"name": "p"}')
    shutil.copytree(folder / "h/skills", folder / "plugin/skills")
    yield "harness import", ["harness", "import", "plugin", "--out", "imported"]
    shutil.copytree(EXAMPLES / "trucks", folder / "trucks")
    (folder / "trucks/tools/seeds.txt").write_text("".join(f"{n}\n" for n in range(100 * size)))
    (folder / "trucks/private_seeds.txt").write_text("99999\n")
    yield "contest init", ["contest", "init", "trucks", "--minimize", "--out", "task"]
    yield "plugin check", ["plugin", "check", "pass-staticize"]
    yield "plugin list", ["plugin", "list"]
    yield "doctor", ["doctor"]
    yield "completion", ["completion", "--", "capture", "import", "--f"]


def bank_steps(folder: Path, size: int) -> Steps:
    yield "", builds.build_words(folder, 100 * size, 0, 5 * size)
    evidence = [{"kind": "confirm", "attempt": "attempt-1", "note": "Seen."}]
    for round_ in range(size):
        card = {"when": "Always.", "advice": logs.prose(random.Random(round_), 100)}
        cards = [card | {"title": f"Lesson {round_} {n}", "evidence": evidence} for n in range(50)]
        (folder / "cards.json").write_text(json.dumps({"cards": cards}))
        yield "learn" if round_ + 1 == size else "", ["learn", "out", "--again"]
    yield "experience list", ["experience", "list", "mine"]
    yield "watch", ["watch", "out"]
    yield "deploy", ["deploy", "out"]
    yield "deploy --call", ["deploy", "out", "--call", "{}"]
    yield "deploy --stop", ["deploy", "out", "--stop"]


SCENARIOS: dict[str, Callable[[Path, int], Steps]] = {
    "300 conversations": log_steps(shop),
    "300 episodes that call any of 300 tools": log_steps(many_tools),
    "300 episodes that pick from 400 rows": log_steps(long_lists),
    "300 shell sessions with secrets": log_steps(shell_sessions),
    "A procedure of 900 steps": package_steps,
    "50 skills, and 100 seeds": harness_steps,
    "A campaign of 5 attempts, and a bank of 50 cards": bank_steps,
}
