"""Records tests/data/hosts, from which the default suite tests the adapters. After a change of
the pinned versions, run `./dev test hosts -o python_files=record_fixtures.py`."""

import json
import re
import shutil
import sqlite3
import subprocess
from pathlib import Path

from clis import PROGRAMS
from support import ROOT, lines_of
from test_capture import SERVER, use_cli
from test_sessions import run

# Starts the CLI with each staged hook command changed to keep its payload.
WRAPPER = """#!/bin/sh
grep -rl 'harness hook' "$HOME" | while read -r staged; do
  sed -i 's#"\\(/[^"]* harness hook\\)#"{ cat; echo; } | tee -a payloads.jsonl | \\1#' "$staged"
done
exec %s "$@"
"""
UNREAD = ("api-request", "attachment", "world_state", "turn_context", "token_usage")
BULK = ("tools", "slash_commands", "skills", "agents", "plugins", "subagent_stats", "capabilities")


def keep(hame, cli, name, records):
    lines = [{key: record[key] for key in record if key not in BULK} for record in records]
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    path = ROOT / "tests/data/hosts" / cli.name / name
    path.parent.mkdir(parents=True, exist_ok=True)
    for folder in (str(hame.folder), re.sub(r"[\W_]", "-", str(hame.folder)), str(ROOT)):
        text = text.replace(folder, "/home/user" if "/" in folder else "-home-user")
    path.write_text(text)


def stream_of(outcome):
    records = lines_of(Path(outcome["folder"], "stream.jsonl"))
    return [record for record in records if not record["type"].startswith("hame.")]


def test_streams(hame, cli, model):
    hame("harness", "new", "bare")
    model.scripts = {
        "CUE_DONE": [cli.shell("true"), "Done."],
        "CUE_LOGIN": [401],
        "CUE_LIMIT": [429],
    }
    for cue, code in (("DONE", 0), ("LOGIN", 1), ("LIMIT", 1)):
        outcome = run(hame, cli, f"CUE_{cue}", harness="bare", code=code)
        keep(hame, cli, f"{cue.lower()}.jsonl", stream_of(outcome))


def test_payloads(hame, cli, model):
    wrapper = hame.write("wrapper", WRAPPER % (PROGRAMS / cli.program))
    wrapper.chmod(0o755)
    steps = [cli.write(hame.project / "locked.txt", "one"), cli.shell("echo hello")]
    steps += [cli.shell("touch forbidden"), cli.server("demo", "echo", {"text": "ping"})]
    model.scripts = {"CUE_MAIN": [*steps, "Done."]}
    run(hame, cli, "CUE_MAIN", "--host-option", f"program={wrapper}")
    payloads = lines_of(hame.project / "payloads.jsonl")
    keep(
        hame,
        cli,
        "payloads.jsonl",
        [each for each in payloads if "prompt" not in each or "stop_hook_active" in each],
    )


def without_prompts(value):
    """Long texts are the vendors' own prompts, which are not ours to keep."""
    if isinstance(value, dict):
        return {key: without_prompts(held) for key, held in value.items()}
    if isinstance(value, list):
        return [without_prompts(held) for held in value]
    if isinstance(value, str) and len(value) > 240:
        tag = re.match(r"<\w+>", value)
        return f"{tag[0]}cut</>" if tag else "cut"
    return value


def test_history(hame, cli, model):
    subprocess.run(["git", "init", "-q", hame.project], env=hame.env, check=True)
    cli.equip(hame, SERVER)
    use_cli(hame, cli, model)
    shutil.rmtree(ROOT / "tests/data/hosts" / cli.name / "history", ignore_errors=True)
    folder = hame.folder / cli.history
    if cli.name == "opencode":
        database = sqlite3.connect(folder / "opencode.db")
        for (session,) in database.execute("SELECT id FROM session").fetchall():
            command = [PROGRAMS / cli.program, "export", session]
            exported = subprocess.check_output(command, cwd=hame.project, env=hame.env)
            keep(hame, cli, f"history/{session}.json", [without_prompts(json.loads(exported))])
    for path in folder.rglob("*.jsonl"):
        if "CUE_" in path.read_text():
            kept = [line for line in lines_of(path) if not line.get("type", "").startswith(UNREAD)]
            depth = {"claude-code": 1, "codex": 4, "gemini-cli": 3}[cli.name]
            name = Path("history", *path.relative_to(folder).parts[depth:])
            keep(hame, cli, name, map(without_prompts, kept))
