"""The Python client, from a wheel in a clean virtual environment, against the real program."""

import subprocess
import sys
import textwrap

from support import PROGRAM, ROOT

SOURCE = ROOT / "sdk/python"
PRELUDE = """\
import asyncio, os, sys, threading
from hame import *

def refusal(function, /, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except HameError as error:
        return error
    raise AssertionError("it was not refused")

TASK = dict(repo="repo", evaluation="evaluation", output="campaign", budget={"experiments": 1})
TASK |= dict(host="command", host_options={"run": f"sh {os.getcwd()}/agent.sh"})
"""


def pip(*words):
    command = [sys.executable, "-m", "pip", "--isolated", "-q", "--no-cache-dir"]
    subprocess.run([*command, *words, "--no-index", "--disable-pip-version-check"], check=True)


def build_dist(folder):
    """An sdist, a wheel that is built from the folder, and a venv that has only the wheel."""
    sdist = [sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder]
    subprocess.run(sdist, cwd=SOURCE, check=True)
    pip("wheel", "--no-build-isolation", "--wheel-dir", folder, SOURCE)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    pip("--python", folder / "venv/bin/python", "install", *folder.glob("*.whl"))
    return folder


class Python:
    def __init__(self, hame, dist):
        self.hame = hame
        self.program = dist / "venv/bin/python"
        hame.env["HAME_PROGRAM"] = str(PROGRAM)

    def words(self, source):
        return "-I", "-Werror", self.hame.write("script.py", PRELUDE + textwrap.dedent(source))

    def __call__(self, source):
        return self.hame(*self.words(source), program=self.program)

    def start(self, source):
        return self.hame.start(*self.words(source), program=self.program, start_new_session=True)
