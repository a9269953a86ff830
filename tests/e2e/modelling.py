"""Runs the scripts of the predictive-modelling harness, from its source."""

import csv
import json
import subprocess
import sys

from support import ROOT

HARNESS = ROOT / "harnesses/predictive-modelling"


class Scripts:
    def __init__(self, folder):
        self.folder = folder

    def python(self, *words, code=0, stdin=b""):
        command = [sys.executable, "-B", *map(str, words)]
        done = subprocess.run(command, cwd=self.folder, input=stdin, capture_output=True)
        out, err = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == code and "Traceback" not in err, out + err
        return out, err

    def run(self, script, flags, code=0):
        """The script's JSON, or its refusal."""
        [path] = HARNESS.glob(f"skills/*/scripts/{script}.py")
        out, err = self.python(path, *flags.split(), code=code)
        return err if code == 2 else json.loads(out)

    def table(self, name, header, rows):
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        (self.folder / name).write_text("\n".join(lines) + "\n")

    def rows(self, name):
        with (self.folder / name).open(newline="") as file:
            return list(csv.DictReader(file))
