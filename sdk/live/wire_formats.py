"""A model's reply in each of four APIs: whole, and as the events of a stream."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

# What every reply claims to have used. The cached tokens are among those read.
READ, CACHED, WRITTEN = 100, 40, 20


@dataclass
class Call:
    name: str
    arguments: Json | str  # text for a tool that takes it raw
    namespace: str | None = None


@dataclass
class Reply:
    whole: Json
    events: list[Json]
    ending: str = ""  # what follows the last event


def messages(said: Call | str, model: str) -> Reply:
    block: Json
    empty: Json
    if isinstance(said, Call):
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": said.name}
        empty, block = block | {"input": {}}, block | {"input": said.arguments}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(said.arguments)}
    else:
        empty, block = {"type": "text", "text": ""}, {"type": "text", "text": said}
        delta = {"type": "text_delta", "text": said}
    stop = {"stop_reason": "tool_use" if isinstance(said, Call) else "end_turn"}
    usage = {"input_tokens": READ - CACHED, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    written = {"output_tokens": WRITTEN}
    message: Json = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    message |= {"model": model, "content": [], "usage": usage}
    events: list[Json] = [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": written},
        {"type": "message_stop"},
    ]
    return Reply(message | stop | {"content": [block], "usage": usage | written}, events)


def responses(said: Call | str, model: str) -> Reply:
    unique = uuid.uuid4().hex
    item: Json = {"id": f"item_{unique}", "status": "completed"}
    if isinstance(said, Call):
        item |= {"call_id": f"call_{unique}", "name": said.name, "namespace": said.namespace}
        if isinstance(said.arguments, str):
            item |= {"type": "custom_tool_call", "input": said.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(said.arguments)}
    else:
        content = [{"type": "output_text", "text": said, "annotations": []}]
        item |= {"type": "message", "role": "assistant", "content": content}
    usage: Json = {"input_tokens": READ, "output_tokens": WRITTEN, "total_tokens": READ + WRITTEN}
    usage["input_tokens_details"] = {"cached_tokens": CACHED}
    opening = {"id": unique, "object": "response", "created_at": 0, "model": model, "output": []}
    whole = opening | {"status": "completed", "output": [item], "usage": usage}
    events: list[Json] = [{"type": "response.created", "response": opening}]
    if isinstance(said, Call):
        events.append({"type": "response.output_item.added", "output_index": 0, "item": item})
    else:
        empty: Json = item | {"content": []}
        place = {"item_id": item["id"], "output_index": 0, "content_index": 0}
        events.append({"type": "response.output_item.added", "output_index": 0, "item": empty})
        part = {"type": "output_text", "text": "", "annotations": []}
        events.append({"type": "response.content_part.added", **place, "part": part})
        events.append({"type": "response.output_text.delta", **place, "delta": said})
    events.append({"type": "response.output_item.done", "output_index": 0, "item": item})
    events.append({"type": "response.completed", "response": whole})
    return Reply(whole, events)


def chat(said: Call | str, model: str) -> Reply:
    message: Json = {"role": "assistant", "content": said}
    if isinstance(said, Call):
        function = {"name": said.name, "arguments": json.dumps(said.arguments)}
        call = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
        message |= {"content": None, "tool_calls": [call]}
    usage: Json = {"prompt_tokens": READ, "completion_tokens": WRITTEN}
    usage |= {"total_tokens": READ + WRITTEN, "prompt_tokens_details": {"cached_tokens": CACHED}}
    stop = {"index": 0, "finish_reason": "tool_calls" if isinstance(said, Call) else "stop"}
    head = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 0}
    head["model"] = model
    events = [
        head | {"choices": [{"index": 0, "delta": message}]},
        head | {"choices": [stop | {"delta": {}}], "usage": usage},
    ]
    whole = {"object": "chat.completion", "choices": [stop | {"message": message}], "usage": usage}
    return Reply(head | whole, events, "data: [DONE]\n\n")


def gemini(said: Call | str, _model: str) -> Reply:
    part: Json = {"text": said}
    if isinstance(said, Call):
        part = {"functionCall": {"name": said.name, "args": said.arguments}}
    usage = {"promptTokenCount": READ, "candidatesTokenCount": WRITTEN}
    usage |= {"cachedContentTokenCount": CACHED, "totalTokenCount": READ + WRITTEN}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    whole = {"candidates": [candidate], "usageMetadata": usage}
    return Reply(whole, [whole])


Format = Callable[[Call | str, str], Reply]

# By how a request's path ends.
FORMATS: dict[str, Format] = {
    "/messages": messages,
    "/responses": responses,
    "/chat/completions": chat,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}
