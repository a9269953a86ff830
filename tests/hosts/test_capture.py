"""Each real CLI, run by its user in a project that has a capture's hooks."""

import json
import subprocess

from clis import PROGRAMS
from support import PROBE, files_under

SERVER = {
    "command": "env",
    "args": ["DEMO_TOKEN=", "python3", str(PROBE / "servers/echo.py"), "-"],
}


def use_cli(hame, cli, model):
    """A session with writes, a failing command, an MCP call and a delegate."""
    path = hame.project / "made.txt"
    model.scripts = {
        "CUE_MAIN": [
            cli.write(path, "one"),
            *cli.edit(path, "one", "two"),
            cli.shell("""echo '{"id": 12345678901234567890123}'"""),
            cli.shell("echo oops; exit 3"),
            cli.server("demo", "echo", {"text": "ping"}),
            *cli.delegate("reviewer", "CUE_DELEGATE"),
            "Done.",
        ],
        "CUE_DELEGATE": [cli.shell("echo by-delegate"), cli.report("Reviewed.")],
    }
    command = [PROGRAMS / cli.program, *cli.headless.split(), "--model", cli.model]
    options = {"cwd": hame.project, "env": hame.env, "capture_output": True, "timeout": 120}
    done = subprocess.run(command, input=b"CUE_MAIN", **options)
    assert done.returncode == 0, done.stderr.decode()


def summary(calls):
    return sorted(
        (call["tool"], json.dumps(call["args"], sort_keys=True), "error" in call) for call in calls
    )


def test_hooks_and_the_transcript_give_the_same_calls(hame, cli, model):
    subprocess.run(["git", "init", "-q", hame.project], env=hame.env, check=True)
    cli.equip(hame, SERVER)
    before = files_under(hame.project)
    started = hame.json(
        "capture", "start", "-c", "live", "--host", cli.name, "--install", "--dir", hame.project
    )
    assert started["capture_token"].encode() not in b"".join(files_under(hame.folder).values())
    use_cli(hame, cli, model)
    hame("capture", "finish", "live")
    after = files_under(hame.project)
    assert {name: after[name] for name in before} == before
    assert not any(b"hame-hook" in content for content in after.values())

    imported = hame.json("capture", "import", hame.folder / cli.history, "--capture", "later")
    assert (imported["episodes"], imported["unknown"], imported["repeated_events"]) == (2, 0, 0)
    live, later = hame.calls("live"), hame.calls("later")
    assert summary(live) == summary(later)
    for calls in (live, later):
        assert not any(call.get("unanswered") for call in calls)
        assert ["oops" in call["error"] for call in calls if "error" in call] == [True]
        results = json.dumps([call.get("result") for call in calls])
        assert all(
            part in results
            for part in ("12345678901234567890123", "MARK-ECHO ping", "by-delegate")
        )
    for capture in ("live", "later"):
        said = [
            (step.get("role"), step.get("content", "").strip())
            for each in hame.export(capture)
            for step in each["steps"]
        ]
        assert {("user", "CUE_MAIN"), ("assistant", "Done.")} <= set(said)
