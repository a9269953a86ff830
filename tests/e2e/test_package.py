"""Loading packages, binding tools, and asking a model."""

import json
import zipfile

import pytest
from support import call, entries_of, episode, lookup

PING = {"type": "action", "tool": "ping", "store": "out"}


def ask(hame, schema, kind="predict", tools=()):
    signature = {
        "id": "q",
        "kind": kind,
        "output": {"name": "out", "schema": schema},
        "tools": tools,
    }
    hame.pack({"type": kind, "signature": "q"}, tools, [signature])


def emptied_list(entries):
    entries["manifest.json"] = json.dumps({**json.loads(entries["manifest.json"]), "files": {}})


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (emptied_list, "is not listed"),
        (lambda entries: entries.update({"extra.py": ""}), "extra.py is not listed"),
        (lambda entries: entries.update({"behavior.json": "{}"}), "behavior.json does not match"),
        (lambda entries: entries.pop("tools.json"), "has no tools.json"),
        (lambda entries: entries.pop("manifest.json"), "has no manifest.json"),
    ],
)
def test_an_edited_package_is_refused(hame, edit, cause):
    hame.compile([episode(lookup(0))])
    entries = entries_of(hame.package)
    edit(entries)
    hame.repack(entries)
    for verb in ("verify", "inspect", "run"):
        assert cause in hame.refusal("package", verb, hame.package)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.99])
def test_a_truncated_archive_is_named_as_such(hame, share):
    hame.compile([episode(lookup(0))])
    data = hame.package.read_bytes()
    hame.package.write_bytes(data[: int(share * len(data))])
    assert f"{hame.package} is not a sound package" in hame.refusal(
        "package", "verify", hame.package
    )


def test_a_folder_is_a_package_too(hame):
    hame.compile([episode(lookup(0))])
    for name, data in entries_of(hame.package).items():
        hame.write(f"folder/{name}", data.replace(b"\n", b"\r\n"))
    hame("package", "verify", "folder")
    assert zipfile.ZipFile(hame.package).testzip() is None


def test_a_package_that_failed_verification_does_not_run(hame):
    hame.pack(PING, ["ping"], verification={"status": "failed"})
    hame("package", "verify", hame.package, code=1)
    run = hame.run({})
    assert (run["status"], run["calls"]) == ("failure", [])


def test_what_is_missing_is_refused_before_anything_runs(hame):
    hame.compile([episode(lookup(n), call("buy", {"qty": n + 2})) for n in range(3)])
    run = hame.run_with("TOOLS = {'lookup': dict}", email="a", qty=1)
    assert ("missing capabilities: buy" in run["reason"], run["calls"]) == (True, [])
    run = hame.run({})
    assert ("--input qty=" in run["reason"], run["calls"]) == (True, [])
    words = ["package", "run", hame.package, "-t", "tools.py", "-i", "email=a", "-i", "qty=few"]
    assert "integer" in hame.refusal(*words, code=2)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1\ndef broken(:", "tools.py:2: SyntaxError"),
        ("\n\nimport nowhere", "tools.py:3: ModuleNotFoundError"),
        ("tools = {}", "no TOOLS"),
        ("TOOLS = {'ping': lambda: 1 / 0}", "ping failed: ZeroDivisionError"),
        ("import os\nTOOLS = {'ping': lambda: os._exit(3)}", "ended while it was running ping"),
    ],
)
def test_a_fault_in_the_tools_is_named(hame, source, cause):
    hame.pack(PING, ["ping"])
    assert cause in hame.run_with(source)["reason"]


def test_tools_share_one_process_and_may_print_or_be_async(hame):
    guard = {"type": "guard_call", "predicate": "is_big", "arguments": {"_arg0": {"ref": "out"}}}
    hame.pack({"type": "repeat", "child": PING, "until": guard, "max": 9}, ["ping"])
    hame.write("json.py", "raise SystemExit('the working directory was imported from')")
    source = """
        count = 2**70
        async def ping():
            global count
            print("noise")
            count += 1
            return count
        TOOLS = {"ping": ping}
    """
    assert "missing capabilities: is_big" in hame.run_with(source)["reason"]
    run = hame.run_with(source + "    PREDICATES = {'is_big': lambda n: n > 2**70 + 1}")
    assert run["blackboard"] == {"out": 2**70 + 2}


@pytest.mark.parametrize(
    ("schema", "replies", "answer"),
    [
        ({"type": "integer"}, [" 7\n"], 7),
        ({"type": "integer"}, ['```json\n{"answer": 7}\n```'], 7),
        ({"type": "integer", "minimum": 0}, ["-1", "2"], 2),
        ({"type": "integer"}, ["1.5", "one", "1"], None),
        ({"type": "boolean"}, ["Yes."], True),
        ({"type": "string"}, ["42"], "42"),
        ({"type": "string"}, [" "], None),
        ({"type": "string"}, ["Refund all but…", "Refund one."], "Refund one."),
        ({"type": "string", "enum": ["a", "b"]}, ["c", "b"], "b"),
        ({"type": "integer"}, [429, 503, "7"], 7),
        ({"type": "integer"}, [400, "7"], 7),
    ],
)
def test_an_answer_is_validated_and_tried_once_more(hame, model, schema, replies, answer):
    ask(hame, schema)
    model.replies = replies
    run = hame.run({}, "--model=m")
    assert run["blackboard"].get("out") == answer
    assert run["model_calls"] <= 2


def test_a_server_that_stalls_is_tried_again_and_then_given_up(hame, model):
    config = hame.write("c.yaml", "models: {openai: {timeout: 0.3, attempts: 2}}")
    ask(hame, {"type": "integer"})
    model.replies = [2.0]
    assert "Timeout" in hame.run({}, "--model=m", "--config", config)["reason"]
    assert len(model.requests) == 2


def test_a_refused_key_is_not_shown_or_tried_again(hame, model):
    hame.env["OPENAI_API_KEY"] = "dummy-key"
    ask(hame, {"type": "integer"})
    model.replies = [401]
    reason = hame.run({}, "--model=m")["reason"]
    assert "401" in reason
    assert "dummy-key" not in reason
    assert [request["key"] for request in model.requests] == ["Bearer dummy-key"]


@pytest.mark.parametrize(("reply", "status"), [("yes", "success"), ("perhaps", "failure")])
def test_a_conversations_last_word_must_fit_its_schema(hame, model, reply, status):
    ask(hame, {"type": "string", "enum": ["yes", "no"]}, "react", ["look"])
    model.replies = [reply]
    assert hame.run_with("TOOLS = {'look': print}", "--model=m")["status"] == status


def test_a_last_word_that_was_cut_off_is_no_answer(hame, model):
    ask(hame, {"type": "string"}, "react", ["look"])
    model.replies = ["Refund all but…"]
    assert "cut off" in hame.run_with("TOOLS = {'look': print}", "--model=m")["reason"]


@pytest.mark.parametrize(
    ("result", "kept"),
    [
        *(
            (items, [0, 1])
            for items in (
                "map(int, '01')",
                "range(2)",
                "frozenset({0, 1})",
                "{0: 0, 1: 1}.keys()",
                "{0: 0, 1: 1}.values()",
                "__import__('array').array('i', [0, 1])",
            )
        ),
        ("b'ok'", "ok"),
        ("__import__('collections').UserString('ok')", "ok"),
        ("__import__('decimal').Decimal('1.50')", "1.50"),
    ],
)
def test_a_result_that_is_not_json_keeps_its_content(hame, result, kept):
    hame.pack(PING, ["ping"])
    assert hame.run_with(f"TOOLS = {{'ping': lambda: {result}}}")["blackboard"] == {"out": kept}


def test_react_lets_the_model_call_only_its_tools(hame, model):
    def calling(name):
        return {"tool_calls": [{"id": "1", "function": {"name": name, "arguments": '{"n": 2}'}}]}

    ask(hame, {"type": "string"}, "react", ["maths.double"])
    source = (
        "def double(n: int):\n    return 2 * n\nTOOLS = {'maths.double': double, 'wipe': print}"
    )
    model.replies = [calling("wipe"), calling("maths_double"), " four "]
    assert hame.run_with(source, "--model=m")["blackboard"] == {"out": "four"}
    last = model.requests[-1]
    assert [m["content"] for m in last["messages"] if m["role"] == "tool"] == [
        "error: there is no such tool",
        "4",
    ]
    assert last["tools"][0]["function"]["parameters"]["properties"] == {"n": {"type": "integer"}}
    model.replies = [calling("maths_double")]
    assert "6 turns" in hame.run_with(source, "--model=m")["reason"]
