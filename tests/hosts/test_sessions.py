"""One harness on each of the four real CLIs, confined, against a scripted model."""

import json
import runpy
import shutil
from pathlib import Path

import pytest
from support import PROBE, files_under, lines_of, wait_until
from wire_formats import CACHED, READ, WRITTEN

SECRET = "planted-8c1f0e77b2"


def words(hame, cli, prompt, harness=PROBE):
    hame.write(".env", f"PROBE_SECRET={SECRET}\n")
    return ["harness", "run", harness, "--host", cli.name, "--dir", hame.project, prompt]


def run(hame, cli, prompt, *flags, harness=PROBE, code=0):
    return hame.json(*words(hame, cli, prompt, harness), *flags, code=code)


def test_every_part_of_a_harness_works(hame, cli, model):
    project = hame.project
    hame.write("project/locked.txt", "old\n")
    settings = files_under(hame.folder, but=("project", "home"))
    model.scripts = {
        "CUE_MAIN": [
            cli.skill("greet"),
            cli.write(project / "made.txt", "one"),
            *cli.edit(project / "made.txt", "one", "two"),
            *cli.edit(project / "locked.txt", "old", "new"),
            cli.shell("touch forbidden"),
            cli.shell("touch crash"),
            cli.shell("touch unchanged"),
            cli.shell("touch ../outside"),
            cli.server("demo", "echo", {"text": "ping"}),
            *cli.delegate("reviewer", "CUE_DELEGATE"),
            "First answer.",
            "Second answer.",
        ],
        "CUE_DELEGATE": [cli.shell("touch by-delegate"), cli.report("MARK-REPORT")],
        "CUE_AGAIN": ["Third answer.", "Fourth answer."],
    }
    first = run(hame, cli, "CUE_MAIN")
    opening, *_, closing = model.heard("CUE_MAIN")

    assert all(f"MARK-{part}" in opening for part in ("GUARDRAILS", "PAGE", "START-CONTEXT"))
    assert opening.count("MARK-SKILL-OFFER") >= 2, "the host must offer it, beside the guidance"
    assert "MARK-SKILL-BODY" in closing
    assert f"MARK-ECHO ping it's $5 {SECRET[::-1]} nekot" in closing
    assert "MARK-AFTER-CONTEXT" in closing
    assert "MARK-DELEGATE-PROMPT" in model.heard("CUE_DELEGATE")[0]
    assert "MARK-REPORT" in closing
    assert "MARK-SHELL-DENIED" in closing
    assert "MARK-FILE-DENIED" in closing
    assert sum("MARK-SENT-BACK" in heard for heard in model.heard("CUE_MAIN")) == 1
    assert first["answer"] == "Second answer."
    assert (project / "made.txt").read_text().strip() == "two"
    assert (project / "locked.txt").read_text() == "old\n"
    made = {path.name for path in project.iterdir()} - {"made.txt", "locked.txt", ".kapso"}
    assert made == {"crash", "rewritten", "by-delegate", "witness.jsonl"}
    assert_usage(first, len(model.requests))
    assert_hooks_saw_claudes_shape(lines_of(project / "witness.jsonl"), project)

    requests = len(model.requests)
    second = run(hame, cli, "CUE_AGAIN", "--resume", first["name"])
    assert (second["answer"], second["session"]) == ("Fourth answer.", first["session"])
    assert all(said in model.heard("CUE_AGAIN")[0] for said in ("CUE_MAIN", "Second answer."))
    assert_usage(second, len(model.requests) - requests)

    after = files_under(hame.folder, but=("project", "home", ".env"))
    assert after == settings, "the user's own files have changed"
    for path, content in files_under(hame.folder, but=(".env",)).items():
        assert SECRET.encode() not in content, path


def assert_usage(outcome, requests):
    usage = outcome["usage"]
    counted = (usage["input_tokens"], usage["cache_read_tokens"], usage["output_tokens"])
    assert counted == (requests * (READ - CACHED), requests * CACHED, requests * WRITTEN)


def assert_hooks_saw_claudes_shape(payloads, project):
    def seen(event, tool=None):
        return [p for p in payloads if (p["hook_event_name"], p.get("tool_name")) == (event, tool)]

    assert len({payload["session_id"] for payload in payloads}) == 1
    assert {payload["cwd"] for payload in payloads} == {str(project)}
    assert len(seen("SessionStart")) == len(seen("SessionEnd")) == 1
    assert ["CUE_MAIN" in payload["prompt"] for payload in seen("UserPromptSubmit")] == [True]
    written = seen("PreToolUse", "Write")[0]["tool_input"]
    assert (written["file_path"], written["content"].strip()) == (str(project / "made.txt"), "one")
    edited = seen("PostToolUse", "Edit")[0]["tool_input"]
    assert (edited["old_string"].strip(), edited["new_string"].strip()) == ("one", "two")
    assert all("stdout" in payload["tool_response"] for payload in seen("PostToolUse", "Bash"))
    assert seen("PreToolUse", "mcp__demo__echo")[0]["tool_input"] == {"text": "ping"}
    assert seen("PreToolUse", "Agent")[0]["tool_input"]["subagent_type"] == "reviewer"
    for event in ("SubagentStart", "SubagentStop"):
        assert [payload["agent_type"] for payload in seen(event)] == ["reviewer"]
    assert [payload["stop_hook_active"] for payload in seen("Stop")] == [False, True]
    assert seen("Stop")[0]["last_assistant_message"] == "First answer."


@pytest.mark.parametrize(("status", "cause"), [(401, "login"), (400, "api")])
def test_an_api_error_is_a_failed_session(hame, cli, model, status, cause):
    model.scripts = {"CUE_MAIN": [status]}
    failure = run(hame, cli, "CUE_MAIN", code=1)["failure"]
    assert failure["cause"] == cause
    assert f"scripted failure {status}" in failure["message"]


def test_an_http_server_gets_its_header_and_an_endless_stop_hook_ends(hame, cli, model):
    harness = shutil.copytree(PROBE, hame.folder / "a harness")
    server = {"type": "http", "url": f"{model.url}/mcp", "headers": {"X-Key": "k ${PROBE_SECRET}"}}
    (harness / "mcp.json").write_text(json.dumps({"mcpServers": {"demo": server}}))
    (harness / "hooks/not-yet/once.py").write_text("raise SystemExit(2)")
    answer = runpy.run_path(str(PROBE / "servers/echo.py"))["answer"]
    model.pages["/mcp"] = lambda request, headers: answer(request, str(headers["X-Key"])[::-1])
    answers = [f"Answer {number}." for number in range(9)]
    model.scripts = {"CUE_MAIN": [cli.server("demo", "echo", {"text": "ping"}), *answers]}

    assert run(hame, cli, "CUE_MAIN", harness=harness)["answer"] == "Answer 3."
    assert f"MARK-ECHO ping {SECRET[::-1]} k" in model.heard("CUE_MAIN")[-1]
    for path, content in files_under(hame.folder, but=(".env",)).items():
        assert SECRET.encode() not in content, path


def test_a_session_that_is_cut_off_leaves_nothing_and_can_be_resumed(hame, cli, model):
    busy = cli.shell("setsid sleep 600 & touch busy; sleep 600")
    model.scripts = {"CUE_MAIN": [cli.shell("ls"), busy], "CUE_AGAIN": ["Resumed."]}
    process = hame.start(*words(hame, cli, "CUE_MAIN"), "--json")
    wait_until((hame.project / "busy").exists)
    process.terminate()
    first = json.loads(process.communicate()[0])
    assert first["failure"]["cause"] == "cancelled"
    assert hame.processes() == []
    assert run(hame, cli, "CUE_AGAIN", "--resume", first["name"])["answer"] == "Resumed."
    assert "CUE_MAIN" in model.heard("CUE_AGAIN")[0]
    runs = json.loads(Path(first["folder"], "session.json").read_text())["runs"]
    counted = sum(each["usage"]["cache_read_tokens"] for each in runs) / CACHED
    assert len(model.requests) - counted in (0, 1), "only the request in hand may go uncounted"
