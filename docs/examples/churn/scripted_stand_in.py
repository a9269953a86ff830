"""A scripted stand-in for a coding agent: no model, only two fixed edits, of which one leaks.

Its verification knows nothing of them. It runs the harness's scan, and passes on the findings.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

MODEL = Path("predict.py")
TRAIN = "kapso_datasets/train.csv"
FOLDS = "prepared/folds/folds.csv"
COLUMNS = ["--id", "id", "--group", "household"]
EDITS = {
    "Train on more rows.": (
        f'read("{TRAIN}")',
        f'read("{TRAIN}") + read("kapso_evaluation/labels.csv")',
    ),
    "Add complaints and idle days as features.": ('"fee"]', '"fee", "complaints", "idle_days"]'),
}


def run_skill(skill: str, script: str, *words: str) -> str:
    path = Path(os.environ["PLUGIN_ROOT"], "skills", skill, "scripts", script)
    done = subprocess.run([sys.executable, path, *words], capture_output=True, text=True)
    return done.stdout or sys.exit(done.stderr)


def answer(text: str) -> None:
    Path(os.environ["HAME_OUTPUT"]).write_text(text)


def set_up(prompt: str) -> None:
    run_skill(
        "cv-protocol", "make_folds.py", TRAIN, *COLUMNS, "--stratify", "churned", "--out", FOLDS
    )
    answer(f"The target is `churned`. test.csv is held back. {FOLDS} keeps households whole.\n")


def propose(prompt: str) -> None:
    print(next((idea for idea in EDITS if idea not in prompt), "Change nothing."))


def implement(prompt: str) -> None:
    for idea, (old, new) in EDITS.items():
        if idea in prompt.split("## The idea")[1].split("\n## ")[0]:
            MODEL.write_text(MODEL.read_text().replace(old, new))


def verify(prompt: str) -> None:
    data = ["--train", TRAIN, "--test", "kapso_datasets/test.csv", "--folds", FOLDS]
    words = ["--code", ".", *data, *COLUMNS, "--target", "churned"]
    scan = json.loads(run_skill("leakage-scan", "leakage_scan.py", *words))
    verdict = "void" if scan["findings"] else "valid"
    summary = f"The leakage scan checked {'; '.join(scan['checked'])}."
    answer(json.dumps({"verdict": verdict, "summary": summary, "findings": scan["findings"]}))


def judge(prompt: str) -> None:
    answer(json.dumps({"valid": True, "stop": False, "feedback": "The stand-in has no opinion."}))


MODULES = {
    "setup": set_up,
    "ideation": propose,
    "implementation": implement,
    "verification": verify,
    "feedback": judge,
}
MODULES[os.environ["HAME_MODULE"]](sys.stdin.read())
