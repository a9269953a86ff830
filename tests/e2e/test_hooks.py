"""`hame-hook`, and a capture's hooks in a project."""

import json
import os
import re
import select
import signal
import socket
import sqlite3
import subprocess

import pytest
from daemon import Daemon, after, before
from support import HOOK, ROOT, files_under, lines_of
from test_redaction import BODY, TEXTS

FILES = {
    "claude-code": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "gemini-cli": ".gemini/settings.json",
    "opencode": ".opencode/plugins/hame-capture.js",
}


def send(hame, payload, host="claude-code"):
    done = hame(
        host, program=HOOK, stdin=payload if isinstance(payload, str) else json.dumps(payload)
    )
    assert done.stdout == "{}\n"
    return done.stderr


@pytest.fixture(params=["daemon", "no daemon"])
def recording(request, hame):
    hame.start_capture()
    if request.param == "daemon":
        with Daemon(hame):
            # With another store, only the daemon can keep the events.
            yield lambda payload, host="claude-code": send_elsewhere(hame, payload, host)
    else:
        yield lambda payload, host="claude-code": send(hame, payload, host)


def send_elsewhere(hame, payload, host):
    hame.env["JDSL_HARNESS_HOME"] = str(hame.folder / "elsewhere")
    errors = send(hame, payload, host)
    del hame.env["JDSL_HARNESS_HOME"]
    return errors


def test_calls_pair_by_id_and_a_denied_one_is_unanswered(hame, recording):
    for payload in [
        before("a", n=1),
        before("denied", n=2),
        before("b", n=3),
        after("a", "one", n=1),
    ]:
        assert recording(payload) == ""
    recording({**before("b", n=3), "hook_event_name": "PostToolUseFailure", "error": "broke"})
    recording(after("missed", '{"n": 123456789012345678901234567890}', n=4))
    recording({**after("d", "mine"), "agent_id": "helper"})
    assert [{**call, "args": call["args"].get("n")} for call in hame.calls()] == [
        {"tool": "look", "args": 1, "result": "one"},
        {"tool": "look", "args": 2, "unanswered": True},
        {"tool": "look", "args": 3, "error": "broke"},
        {"tool": "look", "args": 4, "result": {"n": 123456789012345678901234567890}},
        {"tool": "look", "args": None, "result": "mine"},
    ]
    assert [each["episode_id"] for each in hame.export()] == ["s", "s/helper"]


def test_calls_with_no_ids_pair_by_their_arguments(hame, recording):
    for event, n in [
        ("BeforeTool", 1),
        ("BeforeTool", 2),
        ("BeforeTool", 1),
        ("AfterTool", 2),
        ("AfterTool", 1),
    ]:
        payload = {
            "hook_event_name": event,
            "session_id": "s",
            "tool_name": "look",
            "tool_input": {"n": n},
        }
        recording({**payload, "tool_response": {"llmContent": f"got {n}"}}, "gemini-cli")
    assert [call.get("result") for call in hame.calls()] == [None, "got 2", "got 1"]


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini-cli"])
def test_recorded_payloads_become_calls(hame, recording, host):
    for payload in lines_of(ROOT / "tests/data/hosts" / host / "payloads.jsonl"):
        assert recording(payload, host) == ""
    denied, greeted, forbidden, echoed = hame.calls()
    assert denied["unanswered"] and forbidden["unanswered"]
    assert "hello" in json.dumps(greeted["result"])
    assert echoed["result"].startswith("MARK-ECHO ping")


def test_planted_keys_are_in_no_byte_of_the_store_or_a_package(hame, recording):
    for number, key in enumerate(TEXTS):
        session = f"s{number}"
        recording(
            {
                "hook_event_name": "UserPromptSubmit",
                "session_id": session,
                "prompt": f"Use\n{key} now",
            }
        )
        recording(after("1", {"found": [key]}, session=session, given=key))
    waiting = hame.stored_bytes()
    hame("compile", "c", "--assume-success", "--out", hame.package)
    everything = waiting + hame.stored_bytes() + hame.package_text().encode()
    assert len(hame.calls()) == len(TEXTS) > 12
    assert BODY[:16].encode() not in everything


@pytest.mark.parametrize("secret", ["opaque9f8e7d6c5b4a", 'w"ith é\\ 7 marks'])
def test_a_secret_is_known_in_the_later_events_of_its_episode(hame, recording, secret):
    recording(after("1", {"access_token": secret}))
    recording(after("2", {"said": f"the {secret}, again"}, given=secret))
    assert b"9f8e7d" not in hame.stored_bytes()
    assert b"7 marks" not in hame.stored_bytes()
    first, second = hame.calls()
    assert first["result"]["access_token"] in second["args"].values()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can listen as another user")
def test_another_users_listener_gets_nothing(hame):
    hame.start_capture()
    os.seteuid(65534)
    try:
        listener = socket.create_server(("127.0.0.1", 0))
    finally:
        os.seteuid(0)
    with listener:
        hame.env["JDSL_INGEST_URL"] = f"http://127.0.0.1:{listener.getsockname()[1]}"
        send(hame, after("1", "ok"))
        assert select.select([listener], [], [], 0)[0] == []
    assert len(hame.calls()) == 1


def test_an_event_that_a_stalled_daemon_takes_late_is_there_once(hame):
    hame.start_capture()
    hame.env["JDSL_HOOK_TIMEOUT"] = "0.05"
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Again"}
    with Daemon(hame) as daemon:
        daemon.process.send_signal(signal.SIGSTOP)
        for _ in range(2):
            send(hame, prompt)
        daemon.process.send_signal(signal.SIGCONT)
        assert daemon.ask("/hook/claude?cap=c", after("1", "ok"))[0] == 200
        daemon.process.terminate()
        daemon.process.wait()
    assert [step.get("content") for step in hame.export()[0]["steps"]] == ["Again", "Again", None]


def test_it_does_not_wait_for_an_import(hame):
    hame.start_capture()
    writer = sqlite3.connect(hame.home / "hame-store/store.db", isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    send(hame, after("1", "ok"))
    assert len(list((hame.home / "hame-store/inbox").iterdir())) == 1
    writer.close()
    assert len(hame.calls()) == 1


def test_hooks_at_the_same_time_all_arrive_while_the_capture_is_read(hame):
    hame.start_capture()
    started = []
    for number in range(40):
        with hame.write(
            f"{number}.json", json.dumps(after(str(number), number))
        ).open() as payload:
            started.append(hame.start("claude-code", program=HOOK, stdin=payload))
        if number % 8 == 0:
            started.append(hame.start("capture", "verify", "c"))
    said = "".join(process.communicate()[1] for process in started)
    assert re.fullmatch(r"(reading \d+%\n)*", said)  # a busy machine shows progress
    assert sorted(call["result"] for call in hame.calls()) == list(range(40))


def test_what_a_killed_writer_left_in_the_inbox_costs_no_other_event(hame):
    hame.start_capture()
    send(hame, after("1", 1))
    (waiting,) = (hame.home / "hame-store/inbox").iterdir()
    waiting.write_bytes(waiting.read_bytes() + waiting.read_bytes()[:-9])
    send(hame, after("2", 2))
    assert [call["result"] for call in hame.calls()] == [1, 2]


@pytest.mark.parametrize(
    ("payload", "host", "variables", "words"),
    [
        ("not JSON", "claude-code", {}, "one JSON object"),
        (before("1"), "nobody", {}, "no plugin host-nobody"),
        (
            before("1"),
            "claude-code",
            {"JDSL_CAPTURE_TOKEN": "wrong"},
            "is not that of the capture",
        ),
        (
            before("1"),
            "claude-code",
            {"JDSL_CAPTURE_TOKEN": "", "JDSL_CAPTURE_ID": "x"},
            "is not in",
        ),
        (before("1"), "claude-code", {"HAME_HOME": "/dev/null/x"}, "cannot make the store"),
        (before("1"), "claude-code", {"JDSL_CAPTURE_ID": ""}, ""),
        ("", "--help", {}, "Usage"),
    ],
)
def test_it_never_fails_the_agent_and_says_why_on_stderr(hame, payload, host, variables, words):
    hame.start_capture()
    own, hame.env = hame.env, hame.env | variables
    assert words in send(hame, payload, host)
    hame.env = own
    assert hame.calls() == []


def install(hame, host, *flags):
    return hame.json(
        "capture", "start", "--host", host, "--install", "--dir", hame.project, *flags
    )["capture_id"]


@pytest.mark.parametrize("host", FILES)
def test_finish_leaves_a_project_as_it_was(hame, host):
    hame.install()
    first = install(hame, host)
    assert list(files_under(hame.project)) == [FILES[host]]
    second = install(hame, host)
    hame("capture", "finish", first)
    assert list(files_under(hame.project)) == [FILES[host]]
    hame("capture", "remove", second)
    assert list(hame.project.iterdir()) == list((hame.home / "hooks").iterdir()) == []


def test_the_users_settings_stay_and_the_hook_needs_no_variables(hame):
    hame.install()
    mine = {
        "z": 1,
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]},
        "a": 2,
    }
    text = "\ufeff// A note\r\n" + json.dumps(mine)
    file = hame.write(f"project/{FILES['claude-code']}", text)
    config = hame.write("it's.yaml", "capture: {redact: {keys: [pin]}}")
    install(hame, "claude-code", "--capture", "c", "--config", config.name)
    settings = json.loads(file.read_text())
    assert (list(settings), settings["hooks"]["Stop"][0]) == (list(mine), mine["hooks"]["Stop"][0])
    command = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    payload = json.dumps(after("1", "ok", pin="4711"))
    subprocess.run(command, shell=True, env={}, input=payload, text=True, check=True)
    assert hame.calls()[0]["args"]["pin"].startswith("<secret:")
    hame("capture", "finish", "c")
    assert file.read_bytes() == text.encode()

    later = install(hame, "claude-code")
    file.write_text(json.dumps({**json.loads(file.read_text()), "added": True}))
    hame("capture", "finish", later)
    assert json.loads(file.read_text()) == {**mine, "added": True}


@pytest.mark.parametrize(
    ("text", "words"), [('{\n"a": }', ":2: "), ('{"hooks": []}', "`hooks` must")]
)
def test_settings_that_cannot_be_read_are_left_alone(hame, text, words):
    file = hame.write(FILES["gemini-cli"], text)
    assert words in hame.refusal("capture", "start", "--host", "gemini-cli", "--install")
    assert (file.read_text(), hame.json("capture", "list")) == (text, [])
