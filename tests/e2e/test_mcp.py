"""The proxy, the control plane and `package run --mcp`, with small servers of our own."""

import json
import subprocess
import sys

import pytest
from harnesses import servers
from support import PROBE, call, episode, wait_until

ECHO = {
    "command": "python3",
    "args": [str(PROBE / "servers/echo.py"), "-"],
    "env": {"DEMO_TOKEN": "${WORD:-}"},
}


def message(id_=None, method=None, **fields):
    named = {"method": method, "params": fields} if method else fields
    return {"jsonrpc": "2.0", **({} if id_ is None else {"id": id_}), **named}


def as_lines(*messages):
    return "".join(
        (each if isinstance(each, str) else json.dumps(each)) + "\n" for each in messages
    )


def proxy(hame, sent, answered, code=0):
    """The server reads all that is sent, and then prints what it is to answer."""
    hame.write("answers", answered)
    script = (
        "import sys; open('seen', 'wb').write(sys.stdin.buffer.read()); "
        f"print(open('answers').read(), end=''); sys.exit({code})"
    )
    done = hame(
        "capture",
        "mcp",
        "-c",
        "c",
        "--",
        "python3",
        "-c",
        script,
        "[a,b]",
        "--json",
        stdin=sent,
        code=code,
    )
    assert (done.stdout, (hame.folder / "seen").read_text()) == (answered, sent)


def test_every_byte_and_the_exit_code_pass_and_results_pair_by_id(hame):
    sent = as_lines(
        message(1, "tools/call", name="a", arguments={"n": 2**70}),
        "not JSON",
        '{ "id" : "1", "method": "tools/call", "params": {"name": "b"} }',
        [
            message(2, "tools/call", name="c"),
            message(3, "tools/call", name="d"),
            message(4, "ping"),
        ],
    )
    answered = as_lines(
        "a banner",
        message(1, "roots/list"),
        message("1", result={"content": [{"type": "text", "text": "[1.50]"}]}),
        [message(2, error={"code": -1, "message": "refused"}), message(4, result={})],
        message(1, result={"content": [{"type": "text", "text": "no"}], "isError": True}),
    )
    proxy(hame, sent, answered, code=7)
    assert hame.calls() == [
        {"tool": "a", "args": {"n": 2**70}, "error": "no"},
        {"tool": "b", "args": {}, "result": [1.5]},
        {"tool": "c", "args": {}, "error": "refused"},
        {"tool": "d", "args": {}, "unanswered": True},
    ]


def test_a_schemas_password_is_no_secret_and_a_calls_is(hame):
    schema = {"type": "object", "properties": {"password": {"type": "string", "title": "Phrase"}}}
    sent = as_lines(
        message(1, "tools/list"),
        message(2, "tools/call", name="login", arguments={"password": "hunter22"}),
    )
    listed = message(1, result={"tools": [{"name": "login", "inputSchema": schema}]})
    proxy(
        hame,
        sent,
        as_lines(
            listed, message(2, result={"content": [{"type": "text", "text": "a string hunter22"}]})
        ),
    )
    assert hame.calls()[0]["result"].startswith("a string <secret:")
    assert json.dumps(schema, separators=(",", ":")).encode() in hame.stored_bytes()
    assert b"hunter22" not in hame.stored_bytes()


def test_a_call_that_is_sent_again_with_more_input_is_one_call(hame):
    script = "import sys\nfor answer, _ in zip(sys.argv[1:], sys.stdin): print(answer, flush=True)"
    answers = [
        message(1, result={"resultType": "input_required"}),
        message(2, result={"structuredContent": {"ok": 1}}),
    ]
    words = ["capture", "mcp", "-c", "c", "--", "python3", "-c", script, *map(json.dumps, answers)]
    with hame.start(*words, stdin=subprocess.PIPE) as process:
        for request in (
            message(1, "tools/call", name="a"),
            message(2, "tools/call", name="a", inputResponses={}),
        ):
            print(json.dumps(request), file=process.stdin, flush=True)
            process.stdout.readline()
        assert process.wait(timeout=30) == 0, "the proxy ends with its server"
    assert hame.calls() == [{"tool": "a", "args": {}, "result": {"ok": 1}}]


def test_a_finished_capture_does_not_stop_the_calls_and_a_signal_ends_the_server(hame):
    script = "import sys, time; print(input(), flush=True); time.sleep(600)"
    with hame.start(
        "capture", "mcp", "-c", "c", "--", "python3", "-c", script, stdin=subprocess.PIPE
    ) as process:
        wait_until(lambda: hame.json("capture", "list"))
        hame("capture", "finish", "c")
        print(json.dumps(message(1, "tools/call", name="a")), file=process.stdin, flush=True)
        assert "tools/call" in process.stdout.readline()
        process.terminate()
        assert "cannot record" in process.stderr.read()
    assert hame.processes() == []


def test_a_url_that_refuses_gives_the_client_an_error(hame, model):
    model.replies = [401]
    done = hame(
        "capture",
        "mcp",
        "--",
        hame.env["OPENAI_BASE_URL"],
        stdin=as_lines(message(5, "tools/call", name="a")),
    )
    answer = json.loads(done.stdout)
    assert (answer["id"], "HTTP 401" in answer["error"]["message"]) == (5, True)


def test_the_control_plane_refuses_what_is_wrong_and_goes_on(hame):
    future = {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
    sent = as_lines(
        "{",
        message(1, "tools/list", _meta=future),
        message(2, "resources/list"),
        message(3, "tools/call", name="other"),
        message(None, "notifications/initialized"),
        message(4, "tools/call", name="jdsl_capture_summary"),
        message(5, "tools/call", name="jdsl_inspect", arguments={"capture_id": "--help"}),
    )
    *refused, missing, absent = map(
        json.loads, hame("harness", "mcp", stdin=sent).stdout.splitlines()
    )
    assert [each["error"]["code"] for each in refused] == [-32700, -32022, -32601, -32602]
    assert missing["result"]["isError"]
    assert "no capture '--help'" in absent["result"]["content"][0]["text"]


def compile_echo(hame, tool):
    hame.compile(
        [
            episode(call(tool, {"text": f"word-{n}"}, "ok"), inputs={"text": f"word-{n}"})
            for n in range(4)
        ]
    )


@pytest.mark.parametrize("tool", ["echo", "mcp__demo__echo", "mcp_demo_echo", "demo_echo"])
def test_a_run_binds_a_servers_tool_by_any_hosts_name_and_records_itself(hame, tool):
    compile_echo(hame, tool)
    hame.write(".env", "WORD=abc")
    config = hame.write("mcp.json", "\ufeff" + servers(demo={**ECHO, "autoApprove": []}))
    flags = ["--mcp", config, "--input", "text=new", "--capture", "runs", "--episode", "one"]
    assert hame.json("package", "run", hame.package, *flags)["episode_id"] == "one"
    recorded = call(tool, {"text": "new"}, "MARK-ECHO new - cba")
    assert hame.export("runs") == [
        {"episode_id": "one", "inputs": {"text": "new"}, "steps": [recorded]}
    ]
    assert hame.processes() == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (servers(), "missing capabilities: echo"),
        (servers(a=ECHO, b=ECHO), "`a` and `b` both have"),
        (servers(a={"command": sys.executable, "args": ["-c", ""]}), "`a` has ended"),
        (servers(a={**ECHO, "env": {"A": "${UNSET}"}}), "mcp.json:3: the variable UNSET"),
        (servers(a={}), "mcp.json:3: a server needs"),
        ("{\n,", "mcp.json:2: "),
    ],
)
def test_a_run_whose_servers_do_not_fit_makes_no_call(hame, text, words):
    compile_echo(hame, "echo")
    assert words in hame.refusal(
        "package", "run", hame.package, "--mcp", hame.write("mcp.json", text), "-i", "text=a"
    )


@pytest.mark.parametrize(
    ("hint", "declared", "is_made"),
    [(True, "", True), (None, "", False), (None, "echo", True), (False, "echo", False)],
)
def test_a_servers_word_on_its_tool_beats_a_packages(hame, hint, declared, is_made):
    hame.compile(
        [episode(call("echo", {"text": "a"}, "ok"))] * 4, "--read-only", declared or "none"
    )
    source = (PROBE / "servers/echo.py").read_text()
    listed = f'"annotations": {{"readOnlyHint": {hint}}}, "description"'
    script = hame.write("hinting.py", source.replace('"description"', listed))
    config = hame.write("mcp.json", servers(demo=ECHO | {"args": [str(script), "-"]}))
    flags = ["--mcp", config, "--dry-run", "--input", "text=a"]
    [only] = hame.json("package", "run", hame.package, *flags)["calls"]
    assert ("skipped" not in only) == is_made


def test_recorded_runs_of_python_tools_compile_again(hame):
    compile_echo(hame, "echo")
    for number in range(4):
        hame.run(
            {"echo": ValueError("no") if number == 3 else [number]},
            "--capture",
            "runs",
            text=f"new-{number}",
        )
    assert [each.get("result") or each["error"][-2:] for each in hame.calls("runs")] == [
        [0],
        [1],
        [2],
        "no",
    ]
    assert hame.json("compile", "runs", "--assume-success")["verification"]["status"] == "passed"
