"""Packages that someone else compiled, or wrote by hand."""

import json

from support import ROOT, Hame

EXAMPLES = ROOT / "docs/examples"
TOOLS = """
import time
def note(name):
    def tool(**arguments):
        print(name, file=open("made", "a"))
        return list(range(arguments.get("rows", 0))) or time.sleep(arguments.get("sleep", 0))
    return tool
TOOLS = {name: note(name) for name in ("look", "change")}
"""
RUN = ["--tools", EXAMPLES / "tools.py", "--input", "email=noor@example.com"]


def compiled_elsewhere(tmp_path):
    (tmp_path / "maker").mkdir()
    user = Hame(tmp_path / "maker")
    user("capture", "import", EXAMPLES / "support.jsonl", "--capture", "c")
    user("compile", "c", "--out", user.package, "--read-only", "find_*,list_*", "--no-estimate")
    return user


def action(tool, store=None, **arguments):
    constants = {name: {"const": value} for name, value in arguments.items()}
    return {"type": "action", "tool": tool, "arguments": constants, "store": store}


def each_row(child, name="row"):
    return {"type": "for_each", "in": {"ref": "rows"}, "as": name, "child": child}


def by_hand(hame, *nodes, files=(), code=0):
    hame.write("tools.py", TOOLS)
    root = {"root": {"type": "sequence", "children": nodes}}
    for name, document in {
        "manifest.json": {"name": "p"},
        "behavior.json": root,
        **dict(files),
    }.items():
        hame.write(f"p/{name}", json.dumps(document))
    return hame("package", "pack", "p", code=code)


def run(hame, *flags, code=1):
    return hame.json("package", "run", hame.package, "--tools", "tools.py", *flags, code=code)


def made(hame):
    return (hame.folder / "made").read_text().split()
