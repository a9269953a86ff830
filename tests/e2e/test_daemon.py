"""The daemon: jdsl's protocol, its guards, and that what it acknowledges is kept."""

import http.client
import random
import signal
import socket
import sqlite3
import threading
import time

import pytest
from daemon import Daemon, after, before, event
from support import lines_of

OK = (200, {"ok": True})


@pytest.fixture
def daemon(hame):
    hame.start_capture()
    with Daemon(hame) as running:
        yield running


def test_jdsls_shims_are_understood(hame, daemon):
    envelope = {
        "schema": "jdsl.opencode-hook.v1",
        "session_id": "o",
        "tool": "look",
        "call_id": "1",
    }
    wrapped = {"structuredContent": {"result": [1]}, "content": []}
    posts = [
        (
            "/hook/claude?cap=c",
            {"hook": "UserPromptSubmit", "session_id": "s", "user_prompt": "Hi"},
        ),
        ("/hook/claude?cap=c", before("1", q=1)),
        ("/hook/claude?cap=c", after("1", wrapped, q=1)),
        ("/hook/claude?cap=c", {"hook_event_name": "Notification", "session_id": "s"}),
        (
            "/hook/gemini?cap=c",
            {"event": "BeforeTool", "sessionId": "g", "name": "look", "args": {"q": 1}},
        ),
        (
            "/hook/gemini?cap=c",
            {"hook": "AfterTool", "sessionId": "g", "name": "look", "result": "[1]"},
        ),
        ("/hook/opencode?cap=c", {**envelope, "hook": "tool.execute.before", "args": {"q": 1}}),
        (
            "/hook/opencode?cap=c",
            {
                **envelope,
                "hook": "tool.execute.after",
                "result": [{"type": "text", "text": "[1]"}],
            },
        ),
        (
            "/ingest",
            {
                **event("tool.call.started", tool={"host_name": "look"}, arguments={"q": 1}),
                "sequence": 9,
            },
        ),
        (
            f"/ingest?token={daemon.token}",
            {**event("tool.call.completed", result=[1]), "sequence": 2},
        ),
        ("/ingest", event("capture.started", "_capture")),
    ]
    for path, body in posts:
        headers = {"X-JDSL-Capture-Token": None} if "token=" in path else {"Origin": "null"}
        assert daemon.ask(path, body, headers) == OK
    assert hame.calls() == [{"tool": "look", "args": {"q": 1}, "result": [1]}] * 4
    assert [each["episode_id"] for each in hame.export()] == ["s", "g", "o", "e"]
    assert hame.export()[0]["steps"][0] == {"role": "user", "content": "Hi"}


ROUTES = [
    ("/ingest", event("annotation")),
    ("/hook/claude?cap=c", before("1")),
    ("/captures", None),
    ("/capture/start", {}),
    ("/capture/c/summary", None),
    ("/capture/c/lineage", None),
    ("/capture/c/outcome", {"episode_id": "e", "reward": 1}),
    ("/capture/c/finish", {}),
]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"X-JDSL-Capture-Token": None}, 401),
        ({"X-JDSL-Capture-Token": "wrong"}, 401),
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "http://localhost.example.com"}, 403),
        ({"Host": "example.com:8848"}, 403),
    ],
)
def test_every_route_is_guarded(hame, daemon, headers, status):
    assert {daemon.ask(path, body, headers)[0] for path, body in ROUTES} == {status}
    assert [(each["events"], each["status"]) for each in hame.json("capture", "list")] == [
        (0, "open")
    ]


def test_a_token_opens_only_its_own_capture(hame, daemon):
    daemon.token = hame.json("capture", "start", "--capture", "other")["capture_token"]
    assert {daemon.ask(path, body)[0] for path, body in ROUTES if path != "/captures"} == {401}
    assert [each["capture_id"] for each in daemon.ask("/captures")[1]["captures"]] == ["other"]
    assert daemon.token.encode() not in hame.stored_bytes()


def test_a_capture_from_start_to_finish(hame, daemon):
    daemon.token = daemon.own_token
    started = daemon.ask("/capture/start", {"host": "mine", "note": "A note"})[1]
    daemon.token, route = started["capture_token"], f"/capture/{started['capture_id']}"
    assert daemon.ask("/hook/claude-code", after("1", {"id": "C-1234"})) == OK
    assert daemon.ask("/hook/claude-code", after("2", "ok", "use", customer="C-1234")) == OK
    assert daemon.ask(f"{route}/outcome", {"episode_id": "s", "verdict": "pass"}) == OK
    assert (
        "has no episode"
        in daemon.ask(f"{route}/outcome", {"episode_id": "t", "reward": 1})[1]["error"]
    )
    summary = daemon.ask(f"{route}/summary")[1]
    assert (summary["events"], summary["fidelity"], summary["outcomes"]) == (
        5,
        "F2",
        {"s": {"verdict": "pass"}},
    )
    assert daemon.ask(f"{route}/lineage")[1]["episodes"][0]["exact_value_flows"] == 1
    assert daemon.ask(f"{route}/finish", b"")[1]["ok"]
    assert "is finished" in daemon.ask("/hook/claude-code", before("3"))[1]["error"]
    (listed,) = daemon.ask("/captures")[1]["captures"]
    assert (listed["host"], listed["note"], listed["status"]) == ("mine", "A note", "finished")


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/ingest", b"", 400),
        ("/ingest", b"[]", 400),
        ("/ingest", {"capture_id": "c"}, 400),
        ("/hook/claude?cap=c", b'{"a": "\xff"}', 400),
        ("/hook/claude?cap=c", {"hook_event_name": "PreToolUse"}, 400),
        ("/hook/nobody?cap=c", {}, 404),
        ("/nothing", {}, 404),
        ("/nothing", None, 404),
    ],
)
def test_a_bad_request_is_refused_and_the_daemon_goes_on(daemon, path, body, status):
    assert daemon.ask(path, body)[0] == status
    assert daemon.ask("/ingest", event("annotation")) == OK


def test_many_events_a_minute_and_a_large_result_are_kept(hame, daemon):
    large = "x" * (5 << 20)
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    for number in range(300):
        assert (
            daemon.ask(
                "/hook/claude?cap=c", after(str(number), large if number == 7 else "ok"), form
            )
            == OK
        )
    assert [call["result"] for call in hame.calls()] == ["ok"] * 7 + [large] + ["ok"] * 292


def test_the_limits_are_the_configs(hame):
    hame.start_capture()
    config = hame.write("c.yaml", "capture: {events_per_minute: 2, largest_request_mb: 0.001}")
    with Daemon(hame, "--config", config) as daemon:
        assert daemon.ask("/ingest", event("annotation", text="x" * 2000))[0] == 413
        assert {daemon.ask("/ingest", event("annotation"))[0] for _ in range(5)} == {200, 429}


def test_it_is_loopback_only_and_keeps_its_port_to_itself(hame, daemon):
    hame.refusal("harness", "serve", "--host", "0.0.0.0", code=2)
    assert "--port" in hame.refusal("harness", "serve", "--port", daemon.port)


def test_idle_connections_and_a_busy_store_hold_no_event_up(hame, daemon):
    idle = [socket.create_connection(("127.0.0.1", daemon.port)) for _ in range(100)]
    writer = sqlite3.connect(hame.home / "hame-store/store.db", isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    assert daemon.ask("/hook/claude?cap=c", after("1", "ok")) == OK
    writer.close()
    for connection in idle:
        connection.close()
    assert len(hame.calls()) == 1


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_order_and_chain_go_on_after_a_restart(hame, how):
    hame.start_capture()
    for payloads in ([before("a"), after("b", 2)], [after("a", 1), after("c", 3)]):
        with Daemon(hame) as daemon:
            assert [daemon.ask("/hook/claude?cap=c", payload) for payload in payloads] == [OK, OK]
            daemon.process.send_signal(how)
            daemon.process.wait()
    assert [call["result"] for call in hame.calls()] == [1, 2, 3]
    hame("capture", "verify", "c")


def test_every_acknowledged_event_outlives_200_kills_under_8_writers(hame):
    hame.start_capture()
    chance = random.Random(1)
    current, acknowledged, done = [Daemon(hame)], [[] for _ in range(8)], threading.Event()

    def write(writer):
        while not done.is_set():
            number = len(acknowledged[writer])
            body = {
                **event("annotation", f"w{writer}", n=number),
                "event_id": f"{writer}-{number}",
            }
            try:
                if current[0].ask("/ingest", body) == OK:
                    acknowledged[writer].append(number)
            except OSError, http.client.HTTPException, ValueError:
                time.sleep(0.002)

    threads = [threading.Thread(target=write, args=(writer,)) for writer in range(8)]
    for thread in threads:
        thread.start()
    for _ in range(200):
        # Some kills fall while a new daemon moves what the last one left into the spool.
        with current[0]:
            time.sleep(chance.choice([0, 0.002, 0.01, 0.04]) * chance.random())
        current[0] = Daemon(hame)
    done.set()
    for thread in threads:
        thread.join()
    with current[0]:
        hame("capture", "verify", "c")
    stored = [line["event"] for line in lines_of(hame.home / "hame-store/spools/1.jsonl")]
    for writer, numbers in enumerate(acknowledged):
        own = [each["payload"]["n"] for each in stored if each["episode"] == f"w{writer}"]
        assert len(numbers) > 20
        assert own in (numbers, [*numbers, len(numbers)])
