"""One conversation, as each API would have logged it.

A conversation is a list of turns: a user's text, or a reply, which is (text, calls). A call is
(id, tool, arguments, result).
"""

import json


def chat_messages(turn):
    if isinstance(turn, str):
        return [{"role": "user", "content": turn}], []
    text, calls = turn
    asked = [
        {"id": id_, "type": "function", "function": {"name": tool, "arguments": json.dumps(given)}}
        for id_, tool, given, _ in calls
    ]
    results = [
        {"role": "tool", "tool_call_id": id_, "content": json.dumps(got)}
        for id_, _, _, got in calls
    ]
    return [{"role": "assistant", "content": text or None, "tool_calls": asked}], results[::-1]


def responses_items(turn):
    if isinstance(turn, str):
        return [{"role": "user", "content": [{"type": "input_text", "text": turn}]}], []
    text, calls = turn
    said = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
    }
    asked = [
        {"type": "function_call", "call_id": id_, "name": tool, "arguments": json.dumps(given)}
        for id_, tool, given, _ in calls
    ]
    results = [
        {"type": "function_call_output", "call_id": id_, "output": json.dumps(got)}
        for id_, _, _, got in calls
    ]
    return [{"type": "reasoning"}, said, *asked], results[::-1]


def anthropic_messages(turn):
    if isinstance(turn, str):
        return [{"role": "user", "content": turn}], []
    text, calls = turn
    asked = [
        {"type": "tool_use", "id": id_, "name": tool, "input": given}
        for id_, tool, given, _ in calls
    ]
    results = [
        {
            "type": "tool_result",
            "tool_use_id": id_,
            "content": [{"type": "text", "text": json.dumps(got)}],
        }
        for id_, _, _, got in calls
    ]
    reply = {"role": "assistant", "content": [{"type": "text", "text": text}, *asked]}
    return [reply], [{"role": "user", "content": results[::-1]}] if calls else []


def as_stream(events):
    return (
        "".join(f"data: {json.dumps(event)}\r\n\r\n" for event in events) + "data: [DONE]\r\n\r\n"
    )


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def chat_response(id_, reply, streamed):
    if not streamed:
        return {"id": id_, "choices": [{"index": 0, "message": reply[0]}]}
    deltas = [{"content": part} for part in halves(reply[0]["content"] or "")]
    for index, call in enumerate(reply[0]["tool_calls"]):
        first, rest = halves(call["function"]["arguments"])
        opening = {**call, "index": index, "function": {**call["function"], "arguments": first}}
        deltas += [
            {"tool_calls": [opening]},
            {"tool_calls": [{"index": index, "function": {"arguments": rest}}]},
        ]
    return as_stream({"id": id_, "choices": [{"index": 0, "delta": delta}]} for delta in deltas)


def responses_response(id_, reply, streamed):
    whole = {"id": id_, "object": "response", "output": reply}
    return (
        as_stream(
            [{"type": "response.created"}, {"type": "response.completed", "response": whole}]
        )
        if streamed
        else whole
    )


def anthropic_response(id_, reply, streamed):
    if not streamed:
        return {"id": id_, **reply[0], "stop_reason": "end_turn"}
    events = [{"type": "message_start", "message": {"id": id_}}]
    for index, block in enumerate(reply[0]["content"]):
        key, whole = (
            ("text", block["text"])
            if "text" in block
            else ("partial_json", json.dumps(block["input"]))
        )
        events.append({"index": index, "content_block": {**block, "text": "", "input": {}}})
        events += [{"index": index, "delta": {key: part}} for part in halves(whole)]
    return as_stream(events)


APIS = {
    "chat": ("messages", chat_messages, chat_response),
    "responses": ("input", responses_items, responses_response),
    "anthropic": ("messages", anthropic_messages, anthropic_response),
}


def history(api, conversation):
    key, write, _ = APIS[api]
    return {key: [item for turn in conversation for part in write(turn) for item in part]}


def exchanges(api, conversation, name="r", streamed=False):
    """A record for each reply of the model, with all that went before in its request."""
    _, write, respond = APIS[api]
    return [
        {
            "request": history(api, conversation[:at]),
            "response": respond(f"{name}-{at}", write(turn)[0], streamed),
        }
        for at, turn in enumerate(conversation)
        if not isinstance(turn, str)
    ]


def steps(conversation):
    """What `capture export` should print."""
    expected, turn_number = [], 0
    for turn in conversation:
        if isinstance(turn, str):
            expected.append({"role": "user", "content": turn})
            continue
        text, calls = turn
        turn_number += bool(calls)
        expected += [{"role": "assistant", "content": text}] if text else []
        together = {"turn": turn_number} if len(calls) > 1 else {}
        expected += [
            {"tool": tool, "args": given, **together, "result": got}
            for _, tool, given, got in calls
        ]
    return expected


def random_conversation(chance, long_ids):
    """Openings, and with short ids whole first turns, are often those of other conversations."""
    conversation = [chance.choice(["Hi", "Hello\u2028there"])]
    for _ in range(chance.randint(1, 3)):
        for _ in range(chance.randint(1, 2)):
            calls = [
                (
                    f"call_{chance.getrandbits(96):024x}" if long_ids else f"call_{index}",
                    chance.choice(["find", "list"]),
                    {"n": chance.randrange(3), "big": 2**70},
                    {"got": chance.random()},
                )
                for index in range(chance.randint(1, 3))
            ]
            conversation.append((chance.choice(["", "One moment."]), calls))
        conversation += [(f"Answer {chance.random()}", []), "More"]
    return conversation[:-1]
