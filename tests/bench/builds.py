"""Campaigns whose agent and evaluator take no time, so that all of the time is the engine's."""

import itertools
import json
import os
from pathlib import Path

AGENT = """\
case $HAME_MODULE in
ideation) echo Add one. ;;
implementation) read value < value; echo $((value + 1)) > value; echo $value >> d1/f1.txt ;;
verification) echo '{"verdict": "valid", "summary": "Clean."}' > $HAME_OUTPUT ;;
feedback) echo '{"valid": true, "stop": false, "feedback": "Fine."}' > $HAME_OUTPUT ;;
learning) cp "${0%/*}/cards.json" $HAME_OUTPUT ;;
deployment) cp "${0%/*}/service.py" serve; chmod +x serve; echo {} > $HAME_OUTPUT ;;
esac
"""


def build_words(folder: Path, files: int, data_megabytes: int, attempts: int) -> list[str]:
    """Each attempt wins, and so has the most steps: four sessions and two evaluations."""
    texts = {
        "brief.md": "Objective  Raise the value.\nBaseline  0\nTarget  1e9\n",
        "repo/value": "0\n",
        "evaluation/evaluate.sh": "read value < value; echo score: $value\n",
        "agent.sh": AGENT,
        "service.py": Path(__file__).with_name("service.py").read_text(),
        "h/harness.yaml": "schema_version: 1\nname: h\nversion: 1.0.0\ndescription: Verifies.\n",
        "h/instructions/verification.md": "Check it.\n",
        "data/README": "",
    }
    texts |= {f"repo/d{n % 50}/f{n}.txt": f"line {n}\n" * 500 for n in range(files)}
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    for number in range(data_megabytes):
        (folder / f"data/{number}.bin").write_bytes(os.urandom(1 << 20))
    names = {"brief": "brief.md", "harness": "h", "output": "out"}
    names |= {name: name for name in ("repo", "evaluation", "data")}
    paths = [f"--{flag}={folder / name}" for flag, name in names.items()]
    host = ["--host=command", f"--host-option=run=sh {folder}/agent.sh"]
    return ["build", *paths, *host, f"--budget-experiments={attempts}"]


def attempt_seconds(folder: Path) -> list[float]:
    """From each attempt's beginning to the next one's."""
    entries = map(json.loads, (folder / "out/.kapso/journal.jsonl").read_text().splitlines())
    beginnings = [entry["clock"] for entry in entries if entry["event"] == "attempt_began"]
    return [later - earlier for earlier, later in itertools.pairwise(beginnings)]
