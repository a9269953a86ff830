"""`package proxy` on the wire, and through the providers' own Python clients."""

import gzip
import http.client
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import openai
import pytest
from clinic import (
    READS,
    TOOLS,
    Proxy,
    as_chat,
    chat_request,
    conversation,
    text_of,
    until,
    words_of,
)
from support import user, wait_until

STEPS = next(
    s
    for n in range(99)
    if len(s := conversation(n, "all")["steps"]) > 12 and "open_bill" not in str(s)
)
BEFORE_VISITS = until(STEPS, "open_visit")
VISITS = [(step["tool"], step["args"]) for step in STEPS if step.get("tool") == "open_visit"]
HELLO = "Use ada7@example.org, thanks."
SCHEMA = {"type": "object"}


def as_responses(steps):
    items = []
    for number, step in enumerate(steps):
        if "tool" in step:
            call = {
                "call_id": f"c{number}",
                "name": step["tool"],
                "arguments": json.dumps(step["args"]),
            }
            items.append({"type": "function_call", **call})
            items.append(
                {
                    "type": "function_call_output",
                    "call_id": f"c{number}",
                    "output": text_of(step["result"]),
                }
            )
        else:
            items.append({"role": step["role"], "content": words_of(step)})
    return items


def as_blocks(steps):
    messages = []
    for number, step in enumerate(steps):
        if "tool" in step:
            use = {
                "type": "tool_use",
                "id": f"c{number}",
                "name": step["tool"],
                "input": step["args"],
            }
            result = {
                "type": "tool_result",
                "tool_use_id": f"c{number}",
                "content": text_of(step["result"]),
            }
            messages += [
                {"role": "assistant", "content": [use]},
                {"role": "user", "content": [result]},
            ]
        else:
            messages.append({"role": step["role"], "content": words_of(step)})
    return messages


def clients(proxy, key="dummy-key-1"):
    options = {"api_key": key, "max_retries": 0}
    return openai.OpenAI(base_url=proxy.url + "/v1", **options), anthropic.Anthropic(
        base_url=proxy.url, **options
    )


FUNCTIONS = [{"type": "function", "name": name, "parameters": SCHEMA} for name in TOOLS]
CLAUDE = {
    "model": "m",
    "max_tokens": 9,
    "tools": [{"name": n, "input_schema": SCHEMA} for n in TOOLS],
}


@pytest.mark.parametrize("streams", [False, True])
def test_the_official_clients_get_its_calls(proxy, streams):
    gpt, claude = clients(proxy)

    def ask(api, final, **request):
        if not streams:
            return api.create(**request)
        with api.stream(**request) as stream:
            return getattr(stream, final)()

    chat = ask(gpt.chat.completions, "get_final_completion", **chat_request(BEFORE_VISITS))
    functions = [made.function for made in chat.choices[0].message.tool_calls]
    assert [(each.name, json.loads(each.arguments)) for each in functions] == VISITS
    assert chat.choices[0].finish_reason == "tool_calls"
    request = {"model": "m", "input": as_responses(BEFORE_VISITS), "tools": FUNCTIONS}
    response = ask(gpt.responses, "get_final_response", **request)
    assert [(each.name, json.loads(each.arguments)) for each in response.output] == VISITS
    message = ask(
        claude.messages, "get_final_message", messages=as_blocks(BEFORE_VISITS), **CLAUDE
    )
    assert ([(each.name, each.input) for each in message.content], message.stop_reason) == (
        VISITS,
        "tool_use",
    )
    assert proxy.forwarded == []


def test_the_official_clients_get_the_models_stream_and_its_errors(proxy):
    gpt, claude = clients(proxy)
    chunk = {"choices": [{"index": 0, "delta": {"content": "Hi"}}]}
    events = [f"data: {json.dumps(chunk)}\n\n".encode(), b"data: [DONE]\n\n"]
    proxy.provider.reply = (200, {"Content-Type": "text/event-stream"}, events)
    stream = gpt.chat.completions.create(**chat_request(STEPS[:1]), stream=True)
    assert [each.choices[0].delta.content for each in stream] == ["Hi"]
    proxy.provider.reply = (429, {"Retry-After": "7"}, [b'{"error": {"message": "slow"}}'])
    with pytest.raises(anthropic.RateLimitError, match="slow") as refusal:
        claude.messages.create(messages=as_blocks(STEPS[:1]), **CLAUDE)
    assert refusal.value.response.headers["retry-after"] == "7"
    assert "dummy-key-1" in str(proxy.forwarded[-1][2])


def test_a_client_can_go_on_by_the_id_of_a_response_that_the_provider_never_saw(proxy):
    def go_on(gpt, response, output):
        given = [
            {
                "type": "function_call_output",
                "call_id": response.output[0].call_id,
                "output": output,
            }
        ]
        return gpt.responses.create(
            model="m", previous_response_id=response.id, input=given, tools=FUNCTIONS
        )

    gpt, _ = clients(proxy)
    opening = [*as_responses(STEPS[:2]), {"role": "user", "content": HELLO}]
    first = gpt.responses.create(model="m", input=opening, tools=FUNCTIONS)
    second = go_on(gpt, first, "P123456")
    assert [each.output[0].name for each in (first, second)] == ["look_email", "open_file"]
    proxy.says({"id": "resp_real", "output": []})
    assert go_on(gpt, second, "Error: down").id == "resp_real"
    sent = json.loads(proxy.forwarded[-1][3])
    assert "previous_response_id" not in sent
    assert [item.get("type") for item in sent["input"][3:]] == [
        "function_call",
        "function_call_output",
    ] * 2
    go_on(clients(proxy, "another-key")[0], second, "x")
    assert json.loads(proxy.forwarded[-1][3])["previous_response_id"] == second.id


def named(tool):
    return {"type": "function", "function": {"name": tool}}


@pytest.mark.parametrize(
    ("fields", "count"),
    [
        ({"tool_choice": "required"}, len(VISITS)),
        ({"tool_choice": named("open_visit")}, 1),
        ({"tool_choice": named("book")}, 0),
        ({"tool_choice": "none"}, 0),
        (
            {
                "tool_choice": {
                    "type": "allowed_tools",
                    "allowed_tools": {"tools": [named("book")]},
                }
            },
            0,
        ),
        ({"tools": ["book"]}, 0),
        ({"n": 2}, 0),
        ({"model": "google/gemini-3-pro"}, 0),
        ({"thinking": {"type": "enabled"}}, 0),
    ],
)
def test_it_keeps_to_what_a_chat_request_allows(proxy, fields, count):
    assert len(proxy.own_calls(BEFORE_VISITS, **fields)) == count
    assert len(proxy.forwarded) == (count == 0)


def test_it_stays_out_where_its_turn_would_not_do(proxy):
    chat = chat_request(BEFORE_VISITS)
    stricter = {"name": "open_visit", "parameters": {"required": ["id", "reason"]}}
    thought = {"role": "assistant", "content": "Hm.", "reasoning_content": "..."}
    claude = {**CLAUDE, "messages": as_blocks(BEFORE_VISITS)}
    responses = {"input": as_responses(BEFORE_VISITS), "tools": FUNCTIONS}
    requests = [
        ("chat/completions", {**chat, "tools": [{"type": "function", "function": stricter}]}),
        ("chat/completions", {**chat, "messages": [thought, *chat["messages"]]}),
        ("chat/completions", {**chat, "messages": chat["messages"][:-1]}),
        ("messages", {**claude, "thinking": {"type": "enabled", "budget_tokens": 1024}}),
        ("messages", {**claude, "tool_choice": {"type": "none"}}),
        (
            "messages",
            {**claude, "messages": [*claude["messages"], {"role": "assistant", "content": "So"}]},
        ),
        ("messages/count_tokens", claude),
        ("responses", {**responses, "previous_response_id": "resp_1"}),
        ("responses", {**responses, "conversation": "conv_1"}),
    ]
    for route, request in requests:
        with proxy.send(request, f"/v1/{route}") as response:
            response.read()
    assert [json.loads(body) for *_, body in proxy.forwarded] == [
        request for _, request in requests
    ]


@pytest.mark.parametrize(
    ("method", "path", "headers", "body"),
    [
        ("POST", "/v1/chat/completions", {}, b'{ "messages" : [1, {"role": 2}], "n": 1.50 }'),
        ("POST", "/v1/chat/completions", {}, b"\xff not JSON"),
        ("POST", "/v1/chat/completions", {}, b"[" * 100_000),
        ("POST", "/v1/responses", {"Content-Encoding": "gzip"}, gzip.compress(b"{}")),
        (
            "POST",
            "/v1/files",
            {"Content-Type": "multipart/form-data; boundary=b"},
            b"--b\r\n\r\nx\r\n--b--",
        ),
        ("POST", "/v1/batches/1/cancel", {}, b""),
        ("GET", "/v1/models?after=a%20b&x=%2F", {"Range": "bytes=0-1"}, None),
        ("DELETE", "/other/route", {}, None),
    ],
    ids=range(8),
)
def test_all_else_passes_through_untouched(proxy, method, path, headers, body):
    reply = b'{"a" : 1.0}' * 999
    proxy.provider.reply = (
        418,
        {"X-Request-Id": "r1", "Content-Type": "application/json"},
        [reply],
    )
    headers = {**headers, "Authorization": "Bearer k"}
    with proxy.send(body, path, method, {**headers, "Accept-Encoding": "gzip, br"}) as response:
        assert (response.status, response.headers["X-Request-Id"], response.read()) == (
            418,
            "r1",
            reply,
        )
    [(seen_method, seen_path, seen_headers, seen_body)] = proxy.forwarded
    assert (seen_method, seen_path, seen_body) == (method, path, body or b"")
    assert all(seen_headers[name] == value for name, value in headers.items())


def test_a_stream_passes_as_it_comes_and_a_broken_one_stays_broken(proxy):
    heard = threading.Event()
    proxy.provider.reply = (
        200,
        {"Content-Type": "text/event-stream"},
        [b"data: 1\n", heard, None],
    )
    with proxy.send(chat_request(STEPS[:1], stream=True)) as response:
        assert response.readline() == b"data: 1\n"
        heard.set()
        with pytest.raises(http.client.IncompleteRead):
            response.read()


def test_a_provider_that_is_down_and_a_web_page_get_clear_answers(proxy):
    with proxy.send({}, headers={"Origin": "https://example.org"}) as response:
        assert response.status == 403
    proxy.provider.shutdown()
    proxy.provider.server_close()
    with proxy.send({}) as response:
        assert response.status == 502
        assert "the upstream did not answer" in json.load(response)["error"]["message"]


def test_conversations_at_once_do_not_mix(proxy):
    talks = [until(conversation(seed)["steps"], "open_file") for seed in range(500, 564)]
    with ThreadPoolExecutor(16) as pool:
        made = list(pool.map(proxy.own_calls, talks))
    assert made == [[("open_file", {"id": steps[-1]["result"]})] for steps in talks]
    with proxy.send(None, "/hame/stats", "GET") as response:
        figures = json.load(response)
    assert (figures["answered"], figures["forwarded"], figures["calls_served"]) == (64, 0, 64)
    assert figures["turns_saved"] > 55
    assert figures["net_tokens_saved"] > 64 * 100


def talk_through(proxy, steps):
    """As the agent would, with a model that says the next step."""
    for at, step in enumerate(steps):
        if step.get("role") != "user":
            proxy.says(
                {"choices": [{"message": as_chat(steps[: at + 1])[len(as_chat(steps[:at]))]}]}
            )
            assert proxy.own_calls(steps[:at]) == []


def test_a_shadow_only_measures(hame, clinic_package):
    proxy = Proxy(hame, clinic_package, "--read-only", READS, "--shadow")
    talk_through(proxy, STEPS)
    figures = proxy.stop()
    turns = sum(step.get("role") != "user" for step in STEPS)
    assert (figures["answered"], figures["forwarded"]) == (0, turns)
    assert figures["turns_saved"] == 2 + len(VISITS)


def test_a_team_can_start_with_no_logs_and_its_key_is_never_stored(hame):
    talks = [conversation(seed)["steps"] for seed in range(30)]
    talks[0][0] = user("My key is dummy-key-1.")
    for part in (talks[:15], talks[10:]):
        proxy = Proxy(hame, "--capture", "c")
        for steps in part:
            talk_through(proxy, steps)
        proxy.stop()
    wait_until(lambda: len(hame.export()) == 30)
    calls = [[(s["tool"], s["args"]) for s in steps if "tool" in s] for steps in talks]
    recorded = [[(s["tool"], s["args"]) for s in e["steps"] if "tool" in s] for e in hame.export()]
    assert recorded == calls
    assert [len(each["steps"]) for each in hame.export()] == [len(steps) for steps in talks]
    assert b"dummy-key-1" not in hame.stored_bytes()
    assert hame.json("compile", "c", "--assume-success", "--read-only", READS)["habits"] >= 4


@pytest.mark.parametrize(("base", "path"), [("", "/v1"), ("/", "/v1"), ("/api/v4/", "/api/v4")])
def test_a_base_url_is_taken_as_its_provider_writes_it(hame, clinic_package, base, path):
    proxy = Proxy(hame, clinic_package, "--read-only", READS, base=base)
    with proxy.send({}, "/v1/messages") as response:
        response.read()
    proxy.stop()
    assert proxy.forwarded[0][1] == f"{path}/messages"


def test_a_body_in_chunks_is_read_up_to_the_limit(proxy):
    body = json.dumps(chat_request(BEFORE_VISITS)).encode()
    with proxy.send(iter([body[:9], body[9:]])) as response:
        assert json.load(response)["choices"][0]["message"]["tool_calls"]
    with proxy.send(itertools.repeat(bytes(1 << 20), 1025)) as response:
        assert response.status == 413
    assert proxy.forwarded == []
