"""Records tests/data/hosts, from which the default suite tests the adapters. After a change of
the pinned versions, run `./dev test hosts -o python_files=record_fixtures.py`."""

import json
import re
from pathlib import Path

from clis import PROGRAMS
from support import ROOT, lines_of
from test_sessions import run

# Starts the CLI with each staged hook command changed to keep its payload.
WRAPPER = """#!/bin/sh
grep -rl 'harness hook' "$HOME" | while read -r staged; do
  sed -i 's#"\\(/[^"]* harness hook\\)#"{ cat; echo; } | tee -a payloads.jsonl | \\1#' "$staged"
done
exec %s "$@"
"""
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
