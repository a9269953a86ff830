"""`hame harness run` on the `command` host: the prompt, the records, hooks and secrets."""

import json
import os
import shutil
from pathlib import Path

import pytest
from harnesses import command_words, hook, listing, run_command, servers, with_hooks, write_harness
from support import PROBE, files_under, lines_of, wait_until


@pytest.fixture(autouse=True)
def project(hame):
    hame.install()


def test_the_prompt_and_the_records_are_as_specified(hame):
    hame.env["PROBE_SECRET"] = "planted-secret"
    hame.write("project/kapso_task.md", "The task")
    hame.write("project/prepared/model/weights", "")
    outcome = run_command(hame, "cat", harness=PROBE)
    parts = [
        "Do it.\n\n## Domain guidance (harness probe 0.1.0)\n\nMARK-GUARDRAILS\n\nMARK-PAGE",
        "### Skills\n\n- `greet`: MARK-SKILL-OFFER: how to greet.\n  Reach it with: read /",
        "### Delegates\n\n- `reviewer`: Reviews a change.",
        "### Tool servers\n\n- `demo`",
        "### Paths\n\n- Task statement: `kapso_task.md`",
        "`prepared/model`",
        "MARK-START-CONTEXT",
        "MARK-SENT-BACK",
    ]
    places = [outcome["answer"].index(part) for part in parts]
    assert places == sorted(places)

    folder = hame.project / ".kapso/sessions/implementation-1"
    record = json.loads((folder / "session.json").read_text())
    checked = hame.json("harness", "check", PROBE)
    assert record["harness"] == {
        key: checked[key] for key in ("name", "version", "hash", "source")
    }
    staged = {
        "module": "implementation",
        "host": "command",
        "pages": ["instructions/guardrails.md", "instructions/implementation.md"],
        "skills": ["greet"],
        "servers": ["demo"],
        "delegates": ["reviewer"],
        "hooks": ["witness", "guard", "not-yet"],
        "prepared": ["prepared/model"],
        "unfired_events": ["PostToolUse", "PreToolUse", "SubagentStart", "SubagentStop"],
    }
    record["unfired_events"].sort()
    assert {key: record[key] for key in staged} == staged
    assert [run["exit_code"] for run in record["runs"]] == [0, 0]
    stream = lines_of(folder / "stream.jsonl")
    assert {"type": "text", "text": "Do it."} in stream
    assert [line["reason"] for line in stream if line.get("outcome") == "blocked"] == [
        "MARK-SENT-BACK"
    ]


def test_a_module_gets_only_what_it_lists(hame):
    command = (
        'cat; echo "$HAME_MODULE"; ls ~/skills ~/agents; cat "$HAME_MCP_CONFIG" "$HAME_SESSION"'
    )
    answer = run_command(hame, command, "--module", "feedback", harness=PROBE)["answer"]
    assert "MARK-GUARDRAILS" in answer
    assert "\nfeedback\n" in answer
    assert not any(
        part in answer for part in ("MARK-PAGE", "greet", "reviewer", "demo", "witness")
    )


def test_an_unmet_need_of_the_module_is_refused_before_any_session(hame):
    refusal = hame.refusal(*command_words(hame, "touch ran", PROBE))
    assert "add PROBE_SECRET=... to .env" in refusal
    assert list(hame.project.iterdir()) == []


def test_the_output_file_and_a_failing_command(hame):
    outcome = run_command(hame, 'echo made > "$HAME_OUTPUT"; echo broke >&2; exit 3', code=1)
    assert outcome["failure"]["message"] == "it exited with 3: broke"
    assert Path(outcome["folder"], "out/output").read_text() == "made\n"


def test_a_resumed_command_is_told_everything_again_and_keeps_its_home(hame):
    first = run_command(hame, "echo kept > ~/note")
    again = run_command(hame, "cat - ~/note", "--resume", first["name"])["answer"]
    assert (again.count("Do it."), again.count("## Domain guidance")) == (2, 1)
    assert again.endswith("kept")
    assert run_command(hame, "true")["name"] == "implementation-2"
    assert "no session `x`" in hame.refusal(*command_words(hame, "true"), "--resume", "x")


def test_a_home_outlives_a_move_of_its_project_and_goes_a_month_after_its_records(hame):
    first = run_command(hame, "echo kept > ~/note; mkdir -m 500 ~/stubborn")
    (quarters,) = (hame.home / "sessions").iterdir()
    hame.project = hame.project.rename(hame.folder / "moved")
    run_command(hame, "true")
    assert run_command(hame, "cat ~/note", "--resume", first["name"] + "/")["answer"] == "kept"
    os.utime(quarters, (0, 0))
    run_command(hame, "true")
    assert quarters.exists()
    shutil.rmtree(hame.project / ".kapso")
    run_command(hame, "true")
    assert not quarters.exists()


def test_keys_are_masked_in_what_an_agent_says_and_plain_words_are_not(hame):
    hame.env |= {"STAGE": "production", "GITHUB_TOKEN": "planted-token"}
    config = hame.write("c.yaml", "sandbox: {variables: STAGE}")
    answer = run_command(hame, "echo $STAGE $GITHUB_TOKEN", "--config", config)["answer"]
    assert answer == "production ${GITHUB_TOKEN}"


@pytest.mark.parametrize(
    ("command", "runs", "logged"),
    [
        ("echo no >&2; exit 2", 4, "blocked"),
        ("""echo '{"decision": "block", "reason": "no"}'""", 4, "blocked"),
        ("""echo '{"decision": "block", "continue": false}'""", 1, "halted"),
        ("echo block", 1, "passed"),
        ("exit 1", 1, "failed"),
        ("kill -9 $$", 1, "failed"),
        ("x=absent.py; python3 ${PLUGIN_ROOT}/$x", 1, "failed"),
        ("python3 solve.py || exit 2", 4, "blocked"),
        ("echo 'if then' > bad.sh; bash -n bad.sh || exit 2", 4, "blocked"),
        ("if then", 1, "failed"),
        ("sleep 60; exit 2", 1, "timed_out"),
    ],
)
def test_a_stop_is_sent_back_a_bounded_number_of_times_and_a_crash_is_no_denial(
    hame, command, runs, logged
):
    harness = with_hooks(
        hame, stop=hook("Stop", command, timeout=0.2 if "sleep" in command else 30)
    )
    outcome = run_command(hame, "echo >> runs", harness=harness)
    assert (hame.project / "runs").read_text() == "\n" * runs
    stream = lines_of(Path(outcome["folder"], "stream.jsonl"))
    assert {line["outcome"] for line in stream if "outcome" in line} == {logged}
    assert (stream[-1]["type"] == "hame.gave_up") == (logged == "blocked")
    assert hame.processes() == []


def test_hooks_run_confined_in_the_manifests_order(hame):
    def mark(name):
        return hook(
            "SessionStart", f"sleep 0.0{9 - len(name)}; echo {name} >> order; touch ../out"
        )

    run_command(hame, "true", harness=with_hooks(hame, z=mark("z"), aaaaaaaa=mark("aaaaaaaa")))
    assert (hame.project / "order").read_text().split() == ["z", "aaaaaaaa"]
    assert not (hame.folder / "out").exists()


@pytest.mark.parametrize("quoted", ["%s/a", '"%s/a"', "'%s/a'", '"%s"/a'])
def test_the_harness_folder_stays_text_in_a_hook(hame, quoted):
    command = "cat " + quoted % "${PLUGIN_ROOT}"
    files = {"hooks/a/hook.json": hook("SessionStart", command), "a": "found"}
    folder = """it's "$(touch run)" `touch run`"""
    harness = write_harness(hame, {**files, "harness.yaml": listing(hooks=["a"])}, folder)
    assert run_command(hame, "cat", harness=harness)["answer"].endswith("found")
    assert not (hame.project / "run").exists()


def test_a_prompt_hook_can_refuse(hame):
    harness = with_hooks(hame, gate=hook("UserPromptSubmit", "echo not today >&2; exit 2"))
    assert (
        "not today"
        in run_command(hame, "touch ran", harness=harness, code=1)["failure"]["message"]
    )
    assert not (hame.project / "ran").exists()


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("KEY=planted-one", "planted-one"),
        ("\ufeff# note\r\n\r\nexport KEY = planted=one # note\r\nOTHER=", "planted=one"),
        ("KEY='planted \"# $one\\n'  # note", 'planted "# $one\\n'),
        ('KEY="planted\\n\\"one\nline"\nOTHER=1', 'planted\n"one\nline'),
    ],
)
def test_a_variable_reaches_the_session_and_no_file(hame, line, value):
    hame.write(".env", line + "\nUNUSED=other")
    files = {"mcp.json": servers(s={"command": "sh", "env": {"A": "${KEY}"}})}
    harness = write_harness(hame, {**files, "harness.yaml": listing(mcp_servers=["s"])})
    script = "import os, sys; k = os.environ['KEY']; print(k[::-1], k); sys.exit(k)"
    outcome = run_command(
        hame, f'echo "[$UNUSED]"; python3 -c "{script}"', harness=harness, code=1
    )
    assert outcome["answer"] == f"[]\n{value[::-1]} ${{KEY}}"
    for path, content in files_under(hame.folder, but=(".env",)).items():
        assert b"planted" not in content, path


@pytest.mark.parametrize("text", ["A=1\nKEY\n", "A=1\nKEY='open\n", "A=1\nMY KEY=1"])
def test_a_bad_dotenv_is_named_with_its_line(hame, text):
    path = hame.write(".env", text)
    assert f"{path}:2: " in hame.refusal("harness", "check", PROBE)


def test_output_is_on_disk_while_the_session_runs_and_a_flood_is_kept(hame):
    flood = "python3 -c 'print(\"x\" * 99 * 10**5); print(\"y\\n\" * 10**5)'; printf '\\377end'"
    command = f"echo early; until [ -e go ]; do sleep 0.01; done; {flood}"
    process = hame.start(*command_words(hame, command))
    stream = hame.project / ".kapso/sessions/implementation-1/stream.jsonl"
    wait_until(lambda: stream.exists() and "early" in stream.read_text())
    assert "is running" in hame.refusal(
        *command_words(hame, "true"), "--resume", stream.parent.name
    )
    (hame.project / "go").touch()
    process.communicate()
    lines = lines_of(stream)
    assert (len(lines), len(lines[1]["text"]), lines[-1]["text"]) == (
        10**5 + 4,
        99 * 10**5,
        "\ufffdend",
    )


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        ([], 1, "no agent CLI is on PATH"),
        (["--host", "codex"], 1, "npm install -g @openai/codex"),
        (["--host", "other"], 2, "there are: claude-code, codex"),
        (["--host", "command"], 2, "--host-option run="),
        (["--host", "command", "--host-option", "runs=x"], 2, "are: run, model"),
        (["--module", "coding"], 2, "implementation"),
    ],
)
def test_a_wrong_choice_is_refused_with_the_fix(hame, flags, code, words):
    assert words in hame.refusal("harness", "run", write_harness(hame), "Go", *flags, code=code)
    assert not (hame.folder / ".kapso").exists()


def test_doctor_says_what_the_machine_has(hame):
    hame.write("bin/codex", "#!/bin/sh\necho codex 1.2").chmod(0o755)
    hame.env["OPENAI_API_KEY"] = "planted"
    report = hame.json("doctor")
    found = {host["name"]: host["version"] for host in report["hosts"] if host["installed"]}
    assert found == {"codex": "codex 1.2", "command": ""}
    assert report["confinement"] == {"works": True}
    assert "runner-local" in report["plugins"]
    text = hame("doctor").stdout
    assert "has OPENAI_API_KEY" in text
    assert "planted" not in text
