"""Proves a host adapter on its real CLI, against a scripted model, for `hame plugin check --live`.

Prints a JSON array of {check, result, detail}, or else says why it could not run and exits 1.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from checks import judge
from isolation import adopt_orphans, isolated
from scenario import Scenario
from scripted_model import ScriptedModel
from workplace import CannotRun, Subject, Workplace

INSIDE = "--inside-sandbox"


def assignments(flag: str, words: list[str]) -> dict[str, str]:
    for word in words:
        if word.find("=") < 1:
            raise CannotRun(f"{flag} takes KEY=VALUE, and not `{word}`")
    return dict(word.split("=", 1) for word in words)


def absolute(path: str) -> str:
    return path and os.path.abspath(os.path.expanduser(path))


def read_subject() -> Subject:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--hame", "--host", "--facts"):
        parser.add_argument(flag, required=True)
    for flag in ("--plugin", "--model", "--home", "--shell-tool"):
        parser.add_argument(flag, default="")
    for flag in ("--host-option", "--env"):
        parser.add_argument(flag, action="append", default=[], metavar="KEY=VALUE")
    given = parser.parse_args()
    if given.home and not os.path.isdir(given.home):
        raise CannotRun(f"--home takes a folder, and {given.home} is none")
    if given.shell_tool and not all(given.shell_tool.rpartition(":")):
        raise CannotRun(f"--shell-tool takes TOOL:ARGUMENT, and not `{given.shell_tool}`")
    options = assignments("--host-option", given.host_option)
    if "/" in options.get("program", ""):
        options["program"] = absolute(options["program"])
    return Subject(
        hame=absolute(shutil.which(given.hame) or given.hame),
        host=given.host,
        facts=json.loads(given.facts),
        plugin=absolute(given.plugin),
        options=options,
        model=given.model,
        variables=assignments("--env", given.env),
        home=absolute(given.home),
        shell_tool=given.shell_tool,
    )


def users_files(subject: Subject) -> list[Path]:
    """The real user's logins and settings for the host, but not a folder that holds its CLI."""
    program = shutil.which(subject.options.get("program") or subject.facts.get("program", ""))
    needed = [Path(program), Path(program).resolve()] if program else []
    logins = [login["user"] for login in subject.facts.get("logins", [])]
    paths = [Path(path) for path in [*subject.facts.get("settings", []), *logins]]
    return [path for path in paths if not any(each.is_relative_to(path) for each in needed)]


def run_isolated(subject: Subject) -> int:
    if not shutil.which("bwrap"):
        raise CannotRun("bwrap is not on PATH; install the package bubblewrap")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the folder is deleted
    with tempfile.TemporaryDirectory(prefix="hame-live-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        command = [sys.executable, "-B", os.path.abspath(__file__), INSIDE, str(folder)]
        done = subprocess.run(
            isolated(command, folder, users_files(subject)),
            input=json.dumps(asdict(subject)).encode(),
            env={"PATH": os.pathsep.join(map(os.path.abspath, os.get_exec_path()))},
        )
    return 1 if done.returncode else 0


def run_checks(folder: Path) -> int:
    subject = Subject(**json.load(sys.stdin))
    adopt_orphans()
    with ScriptedModel() as model:
        print(json.dumps(judge(Scenario(Workplace(subject, folder, model)))))
    return 0


def main() -> int:
    try:
        if sys.argv[1:2] == [INSIDE]:
            return run_checks(Path(sys.argv[2]))
        return run_isolated(read_subject())
    except (CannotRun, OSError, json.JSONDecodeError) as error:
        print(error, file=sys.stderr)
    except KeyboardInterrupt:
        pass
    return 1


if __name__ == "__main__":
    sys.exit(main())
