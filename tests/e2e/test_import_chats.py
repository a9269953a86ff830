"""Logs of OpenAI's and Anthropic's APIs."""

import json
import random

import pytest
from chat_logs import APIS, exchanges, history, random_conversation, steps

LONG = "call_0123456789abcdef"
TALK = [
    "Where is it?",
    ("", [(f"{LONG}1", "find", {"q": "a"}, {"id": 7}), (f"{LONG}2", "find", {"q": "b"}, [])]),
    ("It is here.", []),
    "Cancel it.",
    ("", [(f"{LONG}3", "cancel", {"id": 7}, {"ok": True})]),
    ("Done.", []),
]


def exported(hame, capture="c"):
    return [each["steps"] for each in hame.export(capture)]


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("seed", range(8))
def test_interleaved_requests_become_one_episode_for_each_conversation(hame, api, seed):
    chance = random.Random(seed)
    conversations = [random_conversation(chance, long_ids=seed % 2) for _ in range(12)]
    if not seed % 2:  # with the same opening and the same ids, nothing tells two apart
        conversations = [[f"I am {n}", *each[1:]] for n, each in enumerate(conversations)]
    queues = [
        exchanges(api, each, f"r{n}", streamed=n % 2) for n, each in enumerate(conversations)
    ]
    order = [n for n, queue in enumerate(queues) for _ in queue]
    chance.shuffle(order)
    records = [queues[n].pop(0) for n in order]
    hame.load(records[: len(records) // 2])
    assert hame.load(records)["unknown"] == hame.load(records)["events"] == 0
    assert sorted(exported(hame), key=json.dumps) == sorted(
        map(steps, conversations), key=json.dumps
    )


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    "saved",
    [
        lambda records: "\ufeff" + "\r\n\r\n".join(map(json.dumps, records)),
        lambda records: json.dumps(records),
        lambda records: json.dumps(records, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
        lambda records: "".join(json.dumps(record, indent=1) + "\n" for record in records),
    ],
)
def test_whole_conversations_in_any_layout_stay_apart(hame, api, saved):
    talks = [TALK, TALK, ['A "} ] \\', *TALK[1:3]]]
    hame(
        "capture",
        "import",
        hame.write("log", saved([history(api, each) for each in talks])),
        "-c",
        "c",
    )
    assert exported(hame) == [steps(each) for each in talks]


@pytest.mark.parametrize("api", ["chat", "anthropic"])
def test_a_bare_array_of_messages_is_a_conversation(hame, api):
    hame.load([history(api, TALK)["messages"], history(api, ["Other", *TALK[1:3]])["messages"]])
    assert exported(hame) == [steps(TALK), steps(["Other", *TALK[1:3]])]


def test_requests_alone_and_a_retry_are_one_episode(hame):
    records = [each["request"] for each in exchanges("chat", TALK)]
    failed = {"request": records[1], "response": {"error": {"message": "overloaded"}}}
    hame.load([records[0], failed, *exchanges("chat", TALK)[1:]])
    assert exported(hame) == [steps(TALK)]


def failed(record):
    return {"request": record["request"], "response": {"error": {"message": "overloaded"}}}


def discarded(record):
    return json.loads(json.dumps({**record, "response": {}})) | {
        "response": json.loads(json.dumps(record["response"]).replace(f"{LONG}3", f"{LONG}9"))
    }


DISORDERS = {
    "each request fails twice": lambda log: [x for r in log for x in (failed(r), failed(r), r)],
    "each is logged twice": lambda log: [x for r in log for x in (r, r)],
    "an answer is discarded": lambda log: [*log[:2], discarded(log[2]), *log[2:]],
    "newest first": lambda log: log[::-1],
    "a reward on each": lambda log: [{**r, "reward": 1} for r in log],
    "responses apart": lambda log: [x for r in log for x in (r["request"], r["response"])],
}


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("disorder", DISORDERS)
def test_a_disorderly_log_has_each_call_once(hame, api, disorder):
    log = hame.log(DISORDERS[disorder](exchanges(api, TALK)))
    hame("capture", "import", log, "-c", "c", "--format", api if api == "anthropic" else "openai")
    assert exported(hame) == [steps(TALK)]


@pytest.mark.parametrize("api", APIS)
def test_a_conversation_over_many_files_is_one_episode_and_a_bad_line_keeps_its_place(hame, api):
    for number, record in enumerate(exchanges(api, TALK)):
        hame.log([record], f"logs/{number}.jsonl")
    hame.log(exchanges(api, TALK), "logs/copy.jsonl")
    flags = ["-c", "c", "--format", api if api == "anthropic" else "openai"]
    hame("capture", "import", "logs", *flags)
    assert exported(hame) == [steps(TALK)]
    hame.log([exchanges(api, TALK)[2], {"messages": 3}], "logs/2.jsonl")
    assert "logs/2.jsonl:2: " in hame.refusal("capture", "import", "logs", *flags)


def test_messages_of_two_sessions_on_alternate_lines_stay_apart(hame):
    messages = history("chat", TALK)["messages"]
    hame.load([{**message, "session_id": name} for message in messages for name in "AB"])
    assert exported(hame) == [steps(TALK)] * 2


def test_streamed_calls_with_one_index_stay_apart(hame):
    parts = [{"index": 0, "id": n, "function": {"name": n, "arguments": "{}"}} for n in "fg"]
    chunks = [{"choices": [{"index": 0, "delta": {"tool_calls": [part]}}]} for part in parts]
    hame.load([{"request": exchanges("chat", TALK)[0]["request"], "response": chunks}])
    assert [(call["tool"], call["args"]) for call in hame.calls()] == [("f", {}), ("g", {})]


def test_a_history_that_the_client_trims_or_the_server_keeps_is_one_episode(hame):
    trimmed = exchanges("chat", TALK)
    for record in trimmed[1:]:
        del record["request"]["messages"][0]
    del trimmed[3]["request"]["messages"][:4]
    hame.load(trimmed, "trimmed")
    kept, known = exchanges("responses", TALK), 0
    for earlier, record in zip([None, *kept], kept, strict=False):
        whole = record["request"]["input"]
        record["request"] = {
            "input": whole[known:],
            "previous_response_id": earlier and earlier["response"]["id"],
        }
        known = len(whole) + len(record["response"]["output"])
    hame.load(kept, "kept")
    assert exported(hame, "trimmed") == exported(hame, "kept") == [steps(TALK)]


def test_conversations_that_share_an_example_stay_apart(hame):
    talks = [[*TALK[:3], f"Question {n}", (f"Answer {n}", [])] for n in range(3)]
    hame.load([exchanges("chat", each, f"r{n}")[-1] for n, each in enumerate(talks)])
    assert exported(hame) == [steps(each) for each in talks]


def test_a_name_a_reward_an_error_and_an_unanswered_call_are_kept(hame):
    record = history("anthropic", TALK[:2])
    record["messages"][2]["content"] = [
        {"type": "tool_result", "tool_use_id": f"{LONG}2", "content": "no", "is_error": True}
    ]
    hame.load([{**record, "conversation_id": "mine", "reward": 0}])
    (episode,) = hame.export()
    assert (episode["episode_id"], episode["outcome"]) == ("mine", {"reward": 0})
    assert [(call.get("unanswered"), call.get("error")) for call in hame.calls()] == [
        (True, None),
        (None, "no"),
    ]


def test_an_export_keeps_the_turns(hame):
    hame.load([history("chat", TALK)])
    hame.load(hame.export(), "again")
    assert exported(hame, "again") == [steps(TALK)]


def test_plain_talk_is_ambiguous_until_a_tool_or_the_flag_decides(hame):
    plain = [{"messages": [{"role": "user", "content": f"{n} " + "x" * 999}]} for n in range(300)]
    refusal = hame.refusal("capture", "import", hame.log(plain), "-c", "c")
    assert "could be anthropic or openai; say which with --format" in refusal
    assert hame.load([*plain, history("anthropic", TALK)])["episodes"] == 301
    wrong = hame.json(
        "capture",
        "import",
        hame.log([history("anthropic", TALK)]),
        "-c",
        "d",
        "--format",
        "openai",
    )
    assert wrong["unknown"] == 1
    assert "there are: anthropic, atif" in hame.refusal(
        "capture", "import", "x", "-c", "c", "--format", "x", code=2
    )


@pytest.mark.parametrize(
    "bad", ['{"messages": [{"role": ', '{"messages": 3}', "words", '{"a": 1,}']
)
def test_a_bad_line_is_named_and_can_be_skipped(hame, bad):
    good = [json.dumps(history("chat", [text, *TALK[1:3]])) for text in "ab"]
    log = hame.write("log.jsonl", "\n".join([good[0], bad, good[1]]))
    assert f"{log}:2: " in hame.refusal("capture", "import", log, "-c", "c")
    assert hame.json("capture", "list") == []
    done = hame.json("capture", "import", log, "-c", "c", "--skip-bad")
    assert (done["episodes"], done["skipped"]) == (2, 1)


def test_a_password_that_is_spoken_turns_before_its_use_is_redacted(hame):
    talk = [
        "It is hunter22",
        ("And your name?", []),
        "Ada",
        ("", [("1", "login", {"password": "hunter22"}, [])]),
    ]
    hame.load(exchanges("chat", talk))
    assert b"hunter22" not in hame.stored_bytes()
