"""`package eval`, `package serve`, and the `anthropic` model."""

import json
import random
import threading
from http.server import ThreadingHTTPServer

import pytest
from clinic import READS, Provider, conversation
from strangers import by_hand
from support import ROOT, call, episode, lookup, user

EXAMPLES = ROOT / "docs/examples"


def values(figures, column="package"):
    return {name: figure["value"] for name, figure in figures[column].items()}


def test_a_package_is_scored_on_a_held_out_capture(hame, clinic_package):
    held = [conversation(seed) for seed in range(1000, 1040)]
    hame.load([*held, {**conversation(1), "outcome": {"reward": 0}}])
    figures = hame.json("package", "eval", clinic_package, "--capture", "c")
    calls = sum("tool" in step for each in held for step in each["steps"])
    got = values(figures)
    assert figures["episodes"] == 40
    assert got["calls_served"] == pytest.approx(1 - 40 / calls, abs=1e-4)
    assert (got["wasted_reads"], got["wrong_writes"]) == (0, 0)
    assert 0 < got["net_tokens_saved"] < 1
    assert got["turns_saved"] > values(figures, "baseline")["turns_saved"] > 0
    served, wrong = (figures["package"][name] for name in ("calls_served", "wrong_writes"))
    assert served["low"] < served["value"] < served["high"]
    assert wrong["high"] == pytest.approx(3 / 40)


def test_two_pipelines_are_compared_on_the_same_folds(hame):
    hame.load(map(conversation, range(60)))
    words = ["package", "eval", "--capture", "c", "--read-only", READS, "--folds", 3, "--against"]
    same = hame.json(*words, "stock")
    assert same["difference"]["turns_saved"] == {"value": 0, "low": 0, "high": 0}
    other = hame.json(*words, "--pass-option habituate.min-tasks=99")
    assert other["difference"]["calls_served"]["low"] > 0.5
    assert values(other, "against")["calls_served"] == 0
    assert "Difference" in hame(*words, "stock").stdout
    assert "there is no plugin pass-nope.so" in hame.refusal(*words, "normalize,nope")


def test_one_customers_episodes_stay_together(hame):
    def visit(n, again):
        found = call("look_name", {"name": "Ada", "zip": f"9{n:04}"}, f"C{100 + n}")
        first = (
            call("look_email", {"email": f"u{n}@example.com"}, f"C{100 + n}") if again else found
        )
        return episode(user(f"Hello {again}"), first, call("book", {}, "ok"))

    hame.load(visit(n, again) for n in range(7) for again in range(3))
    assert hame.json("package", "eval", "c")["tasks"] == 7
    hame.load((visit(1, again) for again in range(9)), "one")
    assert "of one task or one customer" in hame.refusal("package", "eval", "one")
    assert "no estimate for others" in hame("compile", "one").stdout


def test_compile_says_what_to_expect_even_when_that_is_nothing(hame):
    dice = random.Random(1)
    hame.load(
        episode(user("Go."), call("look_up", {"q": dice.random()}, 1), task=n) for n in range(30)
    )
    report = hame.json("compile", "c", "--read-only", READS)
    assert values(report["cross_validation"])["turns_saved"] == report["habits"] == 0
    assert (
        "model turns saved             0.0%" in hame("compile", "c", "--read-only", READS).stdout
    )
    assert "cross_validation" not in hame.json("compile", "c", "--no-estimate")


def picking(hame):
    """A package in which a model picks the order. Returns the right picks for `held`."""

    def pick(n):
        orders = [{"id": f"O{10 * n + i}"} for i in range(3)]
        at = random.Random(n).randrange(3)
        return episode(
            user("Cancel it."), lookup(n, orders=orders), call("cancel", orders[at], "ok")
        )

    hame.compile(map(pick, range(40)), "--read-only", "lookup")
    hame.load(map(pick, range(100, 120)), "held")
    return [random.Random(n).randrange(3) for n in range(100, 120)]


def test_a_models_picks_are_scored_against_the_recorded_ones(hame, model):
    right = picking(hame)
    model.replies = ['{"answer": 0}']
    figures = hame.json("package", "eval", hame.package, "--capture", "held", "--model", "m")
    assert (figures["picks"], values(figures)["picks_right"]) == (20, right.count(0) / 20)


def test_the_anthropic_model_answers_a_question(hame):
    picking(hame)
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        hame.env["ANTHROPIC_BASE_URL"] = f"http://127.0.0.1:{server.server_port}"
        hame.env["ANTHROPIC_API_KEY"] = "dummy-key"
        answer = {"content": [{"type": "tool_use", "name": "answer", "input": {"answer": 1}}]}
        server.requests, server.reply = [], (200, {}, [json.dumps(answer).encode()])
        results = {"lookup": {"orders": [{"id": "A"}, {"id": "B"}]}}
        flags = ["--model", "m", "--model-plugin", "anthropic"]
        run = hame.run(results, *flags, request="The second.")
        cut_off = json.dumps(answer | {"stop_reason": "max_tokens"}).encode()
        server.reply = (200, {}, [cut_off])
        assert hame.run(results, *flags, request="The second.")["status"] == "failure"
        server.reply = (401, {}, [b'{"error": {"message": "bad dummy-key"}}'])
        refused = hame.run(results, *flags, request="The second.")
        server.shutdown()
    assert run["calls"][-1] == {"tool": "cancel", "args": {"id": "B"}}
    _, path, headers, body = server.requests[0]
    assert (path, headers["X-Api-Key"]) == ("/v1/messages", "dummy-key")
    assert json.loads(body)["tool_choice"] == {"type": "tool", "name": "answer"}
    assert "bad ***; check ANTHROPIC_API_KEY" in refused["reason"]


def test_a_procedure_is_served_as_one_tool(hame):
    hame("capture", "import", EXAMPLES / "support.jsonl", "--capture", "c")
    hame(
        "compile",
        "c",
        "--name",
        "lost parcels",
        "--out",
        hame.package,
        "--read-only",
        "find_*,list_*",
    )
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t"}}
    calls = [{"name": "lost_parcels", "arguments": a} for a in ({"email": "noor@example.com"}, {})]
    asked = [("initialize", hello), ("tools/list", {}), *(("tools/call", each) for each in calls)]
    lines = [
        {"jsonrpc": "2.0", "id": i, "method": m, "params": p} for i, (m, p) in enumerate(asked)
    ]
    words = ["package", "serve", hame.package]
    given = "".join(json.dumps(line) + "\n" for line in lines)
    printed = hame(
        *words, "--tools", EXAMPLES / "tools.py", "--capture", "runs", stdin=given
    ).stdout
    _, listed, done, refused = (json.loads(line)["result"] for line in printed.splitlines())
    [tool] = listed["tools"]
    assert (tool["inputSchema"]["required"], tool["annotations"]["readOnlyHint"]) == (
        ["email"],
        False,
    )
    assert done["structuredContent"]["status"] == "success"
    assert len(done["structuredContent"]["calls"]) == len(hame.calls("runs")) > 2
    assert refused["isError"]
    assert "missing capabilities" in hame.refusal(*words)


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_served_input_with_no_type_stays_as_it_came(hame, is_declared):
    given = ["12345", "true", "null", '"a"', "[1]", "", 7, False, ["1"], {"a": None}]
    arguments = {f"a={n}": value for n, value in enumerate(given)}
    manifest = {"name": "p", "inputs": [{"name": name} for name in arguments if is_declared]}
    by_hand(hame, {"type": "done"}, files={"manifest.json": manifest})
    call = {"id": 1, "method": "tools/call", "params": {"name": "p", "arguments": arguments}}
    printed = hame("package", "serve", hame.package, stdin=json.dumps(call) + "\n").stdout
    assert json.loads(printed)["result"]["structuredContent"]["blackboard"] == arguments


def test_an_output_replaces_only_a_file_of_its_own_kind(hame):
    hame.compile(map(conversation, range(5)), "--no-estimate")
    hame("package", "unpack", hame.package)
    mine = hame.write("mine.py", "TOOLS = {}")
    for words in "compile c --out", "package pack p --out", "package inspect p --html":
        assert "mine.py is there" in hame.refusal(*words.split(), mine)
        assert mine.read_text() == "TOOLS = {}"
        made = hame.write("made", "")
        hame(*words.split(), made)
        hame(*words.split(), made)


def test_slips_are_named_and_cost_no_file(hame):
    hame.compile(map(conversation, range(30)), "--read-only", READS, "--no-estimate")
    before = hame.package.read_bytes()
    hame("package", "inspect", hame.package, "--html", "./p.jdsl", code=1)
    assert hame.package.read_bytes() == before
    assert "no package absent.jdsl" in hame("package", "eval", "absent.jdsl", code=1).stderr
    assert "Name them with --read-only" in hame("package", "eval", "c").stdout
    assert "does not match them: " in hame("compile", "c", "--read-only", "fnd_*").stdout
    refused = hame("compile", "c", "--pass-option", "habituate.min-percent=900", code=None)
    assert "at most 100" in refused.stderr
