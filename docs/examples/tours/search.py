"""A stand-in for a coding agent: no model, only a search over three constants of solve.cpp.

It raises each constant of the best solver in turn, and leaves it to the engine to keep a change.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CONSTANTS = ["reversal_passes", "starts", "longest_shift"]
SOLVER = Path("solve.cpp")


def propose(prompt: str) -> None:
    name = CONSTANTS[prompt.count("Idea: Set ") % len(CONSTANTS)]
    [value] = re.findall(rf"{name} = (\d+)", SOLVER.read_text())
    print(f"Set {name} to {3 * int(value) + 1}.")


def implement(prompt: str) -> None:
    name, value = re.findall(r"Set (\w+) to (\d+)", prompt)[0]
    SOLVER.write_text(re.sub(rf"{name} = \d+", f"{name} = {value}", SOLVER.read_text()))


def judge(prompt: str) -> None:
    edits = re.findall(r"^[-+](?![-+]).*", prompt.split("## The diff")[1].split("\n## ")[0], re.M)
    valid = all("constexpr int" in edit for edit in edits)
    feedback = "Only a constant changed." if valid else "More than a constant changed."
    answer = {"valid": valid, "stop": False, "feedback": feedback}
    Path(os.environ["HAME_OUTPUT"]).write_text(json.dumps(answer))


def learn(_: str) -> None:
    Path(os.environ["HAME_OUTPUT"]).write_text('{"cards": []}')
    print("A search has no lessons.")


def deploy(_: str) -> None:
    subprocess.run(["g++", "-std=c++23", "-O2", "-o", "solve", SOLVER], check=True)
    shutil.copy(Path(__file__).with_name("serve_tours.py"), "serve")
    Path("serve").chmod(0o755)
    Path(os.environ["HAME_OUTPUT"]).write_text('{"points": [[0, 0], [9, 9], [0, 9], [9, 0]]}')


MODULES = {
    "ideation": propose,
    "implementation": implement,
    "feedback": judge,
    "learning": learn,
    "deployment": deploy,
}
MODULES[os.environ["HAME_MODULE"]](sys.stdin.read())
