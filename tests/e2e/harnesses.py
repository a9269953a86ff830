"""Small harnesses, written file by file."""

import json

MANIFEST = "schema_version: 1\nname: demo\nversion: 0.1.0\ndescription: A demo.\n"
SKILL = "---\nname: greet\ndescription: Greets.\n---\nSay hello.\n"
DELEGATE = "---\nname: critic\ndescription: Criticises.\n---\nFind faults.\n"


def servers(**defined):
    return json.dumps({"mcpServers": defined}, indent=1)


def hook(event, command, matcher=None, **fields):
    group = {"hooks": [{"type": "command", "command": command, **fields}]}
    return json.dumps({"hooks": {event: [{"matcher": matcher or "", **group}]}}, indent=1)


def listing(module="implementation", **lists):
    lines = [f"    {key}: {json.dumps(names)}\n" for key, names in lists.items()]
    return f"{MANIFEST}modules:\n  {module}:\n{''.join(lines)}"


def write_harness(hame, files=(), folder="h"):
    """A harness that passes its check, with `files` added, replaced or, for None, left out."""
    whole = {
        "harness.yaml": MANIFEST,
        "instructions/guardrails.md": "Be careful.\n",
        **dict(files),
    }
    for name, content in whole.items():
        if content is not None:
            hame.write(f"{folder}/{name}", content)
    return hame.folder / folder


def with_hooks(hame, **hooks):
    files = {f"hooks/{name}/hook.json": text for name, text in hooks.items()}
    return write_harness(hame, {"harness.yaml": listing(hooks=list(hooks)), **files})


def run_command(hame, command, *flags, harness=None, code=0):
    """Runs a session of the `command` host in the user's project."""
    return hame.json(*command_words(hame, command, harness), *flags, code=code)


def command_words(hame, command, harness=None):
    harness = harness or write_harness(hame)
    host = ["--host", "command", "--host-option", f"run={command}"]
    return ["harness", "run", harness, "Do it.", "--dir", hame.project, *host]
