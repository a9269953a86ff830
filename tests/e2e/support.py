"""Drives the built `hame` program as a user would, in a home of its own."""

import contextlib
import hashlib
import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HAME_BUILD", ROOT / "build"))
PROGRAM = BUILD / "bin/hame"
HOOK = BUILD / "bin/hame-hook"
TEST_PLUGINS = BUILD / "tests/plugins"
PROBE = ROOT / "tests/data/probe"
SHELL_TOOLS = "sh bash env cat touch sleep mkdir ls mv rm ln cp grep sed tee id uname setsid bwrap"
SHARED = Path(os.environ.get("HAME_SHARED", ROOT.parent / "shared"))


def call(tool, args, result=None, error=None):
    return {"tool": tool, "args": args, **({"error": error} if error else {"result": result})}


def user(text):
    return {"role": "user", "content": text}


def episode(*steps, reward=1, **fields):
    return {"steps": list(steps), "outcome": {"reward": reward}, **fields}


def lookup(n, **fields):
    """The call with which customer number `n` is found."""
    return call("lookup", {"email": f"u{n}@example.com"}, {"id": f"C{100 + n}", **fields})


def made(run):
    """A run's calls after the first, as (tool, arguments)."""
    return [(each["tool"], each["args"]) for each in run["calls"][1:]]


def entries_of(package):
    with zipfile.ZipFile(package) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def lines_of(path):
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def files_under(folder, but=()):
    """The bytes of each plain file, apart from those under the top-level names in `but`."""
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
        and not path.is_symlink()
        and path.relative_to(folder).parts[0] not in but
    }


class Hame:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.package = folder / "p.jdsl"
        (folder / "bin").mkdir()
        (folder / "bin/python3").symlink_to(os.path.realpath(sys.executable))
        self.env = {"HOME": str(folder), "HAME_HOME": str(self.home), "PATH": str(folder / "bin")}
        self.env["JDSL_INGEST_URL"] = "none"  # so that no hook calls a daemon of this machine
        self.env |= {name: value for name, value in os.environ.items() if "SAN_OPTIONS" in name}

    def install(self, *programs):
        """Makes a project folder, and puts what sessions need on this user's PATH."""
        self.project = self.folder / "project"
        self.project.mkdir(exist_ok=True)
        for name in [*SHELL_TOOLS.split(), *programs]:
            if not (self.folder / "bin" / name).exists():
                (self.folder / "bin" / name).symlink_to(shutil.which(name))

    def processes(self):
        """The command lines of this user's processes, which all have its PATH."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if self.env["PATH"].encode() in (process / "environ").read_bytes():
                    found.append((process / "cmdline").read_text().replace("\0", " "))
        return found

    def start(self, *words, program=PROGRAM, **options):
        return subprocess.Popen(
            [program, *map(str, words)],
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def __call__(self, *words, code=0, stdin="", **options):
        process = self.start(*words, stdin=subprocess.PIPE, **options)
        out, err = process.communicate(stdin, timeout=120)
        assert code is None or process.returncode == code, out + err
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def json(self, *words, code=0):
        return json.loads(self(*words, "--json", code=code).stdout)

    def refusal(self, *words, code=1):
        return self(*words, code=code).stderr

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def log(self, records, name="log.jsonl"):
        return self.write(name, "".join(json.dumps(record) + "\n" for record in records))

    def load(self, records, capture="c"):
        return self.json("capture", "import", self.log(records), "--capture", capture)

    def export(self, capture="c"):
        lines = self("capture", "export", capture).stdout.split("\n")[:-1]
        return [json.loads(line) for line in lines]

    def calls(self, capture="c"):
        return [step for each in self.export(capture) for step in each["steps"] if "tool" in step]

    def start_capture(self, *flags):
        """The capture `c`, with this user's variables set for hooks."""
        token = self.json("capture", "start", "--capture", "c", *flags)["capture_token"]
        self.env |= {"JDSL_CAPTURE_ID": "c", "JDSL_CAPTURE_TOKEN": token}
        return token

    def compile(self, records, *flags):
        self.load(records)
        return self.json("compile", "c", "--out", self.package, *flags)

    def listing(self):
        return self.json("package", "inspect", self.package)["listing"]

    def package_text(self):
        return b"".join(entries_of(self.package).values()).decode()

    def stored_bytes(self):
        return b"".join(path.read_bytes() for path in self.home.rglob("*") if path.is_file())

    def run(self, results, *flags, **inputs):
        """Runs the package. A tool returns its entry in `results`, or takes its turn in a tuple of
        them; an exception is raised. Any other tool returns "ok"."""
        names = self.json("package", "inspect", self.package)["required_capabilities"]
        source = f"""
            RESULTS = {results!r}
            def bind(name):
                def tool(**arguments):
                    result = RESULTS.get(name, "ok")
                    if isinstance(result, tuple):
                        RESULTS[name] = result[1:] or result
                        result = result[0]
                    if isinstance(result, Exception):
                        raise result
                    return result
                return tool
            TOOLS = {{name: bind(name) for name in {names!r}}}
        """
        return self.run_with(source, *flags, **{"email": "new@example.com", **inputs})

    def run_with(self, source, *flags, **inputs):
        tools = self.write("tools.py", textwrap.dedent(source))
        given = [f"--input={name}={value}" for name, value in inputs.items()]
        words = ["package", "run", self.package, "--tools", tools, "--json", *given, *flags]
        done = self(*words, code=None)
        run = json.loads(done.stdout)
        assert (done.returncode == 0) == (run["status"] == "success")
        return run

    def pack(self, root, tools=(), signatures=(), others=(), **manifest):
        """Writes a package by hand, as jdsl would."""
        entries = {f"signatures/{each['id']}.json": json.dumps(each) for each in signatures}
        entries |= {"behavior.json": json.dumps({"root": root}), **dict(others)}
        files = {
            name: "sha256:" + hashlib.sha256(text.encode()).hexdigest()
            for name, text in entries.items()
        }
        head = {"name": "p", "required_capabilities": list(tools), "files": files, **manifest}
        self.repack({**entries, "manifest.json": json.dumps(head)})

    def repack(self, entries):
        with zipfile.ZipFile(self.package, "w") as archive:
            for name, content in entries.items():
                archive.writestr(name, content)
