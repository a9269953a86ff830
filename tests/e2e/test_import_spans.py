"""OpenTelemetry spans, and trajectories in ATIF."""

import json
import random

import pytest

ASKED = [("a", "find", {"q": "x"}), ("b", "find", {"q": "y"})]
EXPECTED = [
    {"role": "user", "content": "Look"},
    {"tool": "find", "args": {"q": "x"}, "turn": 1, "result": {"got": "x"}},
    {"tool": "find", "args": {"q": "y"}, "turn": 1, "result": {"got": "y"}},
    {"role": "assistant", "content": "Found"},
]


def got(given):
    return json.dumps({"got": given["q"]})


def genai():
    def parts(role, *listed):
        return {"role": role, "parts": list(listed)}

    user = parts("user", {"type": "text", "content": "Look"})
    asked = parts(
        "assistant",
        *({"type": "tool_call", "id": i, "name": n, "arguments": a} for i, n, a in ASKED),
    )
    shown = [
        parts("tool", {"type": "tool_call_response", "id": i, "response": got(a)})
        for i, _, a in ASKED
    ]
    talks = [
        ([user], asked),
        ([user, asked, *shown], parts("assistant", {"type": "text", "content": "Found"})),
    ]
    first, last = (
        {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": json.dumps(seen),
            "gen_ai.output.messages": json.dumps([reply]),
        }
        for seen, reply in talks
    )
    tools = [
        {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": n,
            "gen_ai.tool.call.arguments": json.dumps(a),
            "gen_ai.tool.call.result": got(a),
        }
        for _, n, a in ASKED[::-1]
    ]
    return [first, *tools, last]


def openinference():
    user = {
        "openinference.span.kind": "LLM",
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": "Look",
    }
    first, last = dict(user), {**user, "llm.output_messages.0.message.content": "Found"}
    for at, (id_, name, given) in enumerate(ASKED):
        call = f"llm.output_messages.0.message.tool_calls.{at}.tool_call"
        first |= {
            f"{call}.id": id_,
            f"{call}.function.name": name,
            f"{call}.function.arguments": json.dumps(given),
        }
        shown = f"llm.input_messages.{at + 2}.message"
        last |= {
            f"{shown}.role": "tool",
            f"{shown}.tool_call_id": id_,
            f"{shown}.content": got(given),
        }
    tools = [
        {
            "openinference.span.kind": "TOOL",
            "tool.name": n,
            "input.value": repr(a),
            "output.value": got(a),
        }
        for _, n, a in ASKED
    ]
    return [first, *tools, last]


def flat(spans, trace="t"):
    return [
        {
            "context": {"trace_id": trace, "span_id": f"{trace}{n}"},
            "start_time": f"2027-01-01T00:00:{2 * n:02}Z",
            "end_time": f"2027-01-01T00:00:{2 * n + 1:02}Z",
            "attributes": each,
        }
        for n, each in enumerate(spans)
    ]


def otlp(spans, trace="t"):
    def span(n, attributes):
        times = {"startTimeUnixNano": str(998 + 2 * n), "endTimeUnixNano": 999 + 2 * n}
        listed = [
            {"key": key, "value": {"stringValue": value}} for key, value in attributes.items()
        ]
        return {"traceId": trace, "spanId": f"{trace}{n}", **times, "attributes": listed}

    return [
        {"resourceSpans": [{"scopeSpans": [{"spans": [span(n, each)]}]}]}
        for n, each in enumerate(spans)
    ]


@pytest.mark.parametrize("layout", [flat, otlp])
@pytest.mark.parametrize("convention", [genai, openinference])
@pytest.mark.parametrize("with_tool_spans", [True, False])
def test_spans_in_any_order_and_sent_twice_give_each_call_once(
    hame, layout, convention, with_tool_spans
):
    spans = convention() if with_tool_spans else convention()[::3]
    records = 2 * [*layout([*spans, {"http.method": "GET"}]), *layout(spans, "u")]
    random.Random(1).shuffle(records)
    assert hame.load(records)["unknown"] == hame.load(records)["events"] == 0
    assert [each["steps"] for each in hame.export()] == [EXPECTED, EXPECTED]


def test_traces_of_one_conversation_are_one_episode(hame):
    first, second = (
        flat([{**span, "session.id": "talk"} for span in genai()], trace) for trace in "tu"
    )
    for span in second:
        span["start_time"], span["end_time"] = (
            span[key].replace("T00", "T01") for key in ("start_time", "end_time")
        )
    hame.load([*second, *first])
    assert [(each["episode_id"], len(each["steps"])) for each in hame.export()] == [("talk", 8)]


def test_a_tools_span_alone_keeps_pythons_values_and_its_failure(hame):
    given = {"text": 'it\'s "so"\n', "none": None, "yes": True, "pair": (1, 2.5)}
    (span,) = flat(
        [{"openinference.span.kind": "TOOL", "tool.name": "t", "input.value": repr(given)}]
    )
    hame.load([{**span, "status": {"status_code": "ERROR", "description": "broke"}}])
    assert hame.calls() == [{"tool": "t", "args": {**given, "pair": [1, 2.5]}, "error": "broke"}]


@pytest.mark.parametrize(
    "attributes",
    [
        {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "find"},
        {"openinference.span.kind": "TOOL", "tool.name": "find", "input.value": "__REDACTED__"},
        {"gen_ai.operation.name": "chat", "gen_ai.request.model": "m"},
    ],
)
def test_spans_with_no_arguments_name_the_setting(hame, attributes):
    refusal = hame.refusal("capture", "import", hame.log(otlp([attributes])), "-c", "c")
    assert "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true" in refusal
    assert "OPENINFERENCE_HIDE_INPUTS" in refusal


def trajectory(*more, **fields):
    calls = [{"tool_call_id": i, "function_name": n, "arguments": a} for i, n, a in ASKED]
    results = [{"source_call_id": i, "content": got(a)} for i, _, a in ASKED[::-1]]
    listed = [
        {"source": "system", "message": "Be good"},
        {"source": "user", "message": [{"type": "text", "text": "Look"}]},
        {
            "source": "agent",
            "message": "",
            "tool_calls": calls,
            "observation": {"results": results},
        },
        {
            "source": "agent",
            "message": "Found",
            "observation": {"results": [{"content": "A screen"}]},
        },
        *more,
    ]
    numbered = [{"step_id": n + 1, **step} for n, step in enumerate(listed)]
    return {"schema_version": "ATIF-v1.7", "session_id": "s", "steps": numbered, **fields}


def test_trajectories_with_one_id_stay_apart_and_copied_calls_count_once(hame):
    copied = {**trajectory()["steps"][2], "is_copied_context": True}
    hame.write(
        "runs/a.json",
        json.dumps(trajectory(subagent_trajectories=[trajectory(session_id="sub")]), indent=1),
    )
    hame.write(
        "runs/b/c.json", json.dumps(trajectory(copied, {"source": "user", "message": "More"}))
    )
    hame("capture", "import", "runs", "-c", "c")
    exported = {each["episode_id"]: each["steps"] for each in hame.export()}
    assert exported == {
        "s": EXPECTED,
        "sub": EXPECTED,
        "s~2": [*EXPECTED, {"role": "user", "content": "More"}],
    }


def test_a_trace_over_many_files_has_each_call_once(hame):
    for number, span in enumerate(flat(genai())):
        hame.log([span], f"spans/{number}.json")
    hame("capture", "import", "spans", "-c", "c")
    assert [each["steps"] for each in hame.export()] == [EXPECTED]


def test_openllmetrys_tool_spans_have_arguments_and_a_result(hame):
    entity = {"name": "find", "input": '{"args": [], "kwargs": {"q": 1}}', "output": "[2]"}
    attributes = {f"traceloop.entity.{key}": value for key, value in entity.items()}
    hame.load(otlp([{"traceloop.span.kind": "tool", **attributes}]))
    assert hame.calls() == [{"tool": "find", "args": {"q": 1}, "result": [2]}]
