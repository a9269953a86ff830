"""The generated episodes, as each importer's format has them."""

import json
import uuid
from collections.abc import Callable, Iterator

from logs import Json


def is_call(step: Json) -> bool:
    return "tool" in step


def with_ids(episode: Json) -> Iterator[tuple[str, Json]]:
    for step in episode["steps"]:
        yield uuid.uuid4().hex, step


def chat_messages(episode: Json) -> Iterator[Json]:
    for id_, step in with_ids(episode):
        if is_call(step):
            function = {"name": step["tool"], "arguments": json.dumps(step["args"])}
            yield {"role": "assistant", "tool_calls": [{"id": id_, "function": function}]}
            yield {"role": "tool", "tool_call_id": id_, "content": json.dumps(step["result"])}
        else:
            yield {"role": step["role"], "content": step["text"]}


def block_messages(episode: Json) -> Iterator[Json]:
    for id_, step in with_ids(episode):
        if is_call(step):
            use = {"type": "tool_use", "id": id_, "name": step["tool"], "input": step["args"]}
            result = {
                "type": "tool_result",
                "tool_use_id": id_,
                "content": json.dumps(step["result"]),
            }
            yield {"role": "assistant", "content": [use]}
            yield {"role": "user", "content": [result]}
        else:
            yield {"role": step["role"], "content": [{"type": "text", "text": step["text"]}]}


def openai_requests(episode: Json) -> Iterator[Json]:
    messages = list(chat_messages(episode))
    for at, message in enumerate(messages):
        if message["role"] == "assistant":
            response = {"id": uuid.uuid4().hex, "choices": [{"message": message}]}
            yield {"request": {"messages": messages[:at]}, "response": response}


def otel(episode: Json) -> Iterator[Json]:
    trace, spans = uuid.uuid4().hex, []
    for at, (id_, step) in enumerate(with_ids(episode)):
        if is_call(step):
            fields = {
                "name": step["tool"],
                "call.arguments": json.dumps(step["args"]),
                "call.result": json.dumps(step["result"]),
            }
            fields = {f"tool.{key}": value for key, value in fields.items()} | {
                "operation.name": "execute_tool"
            }
        else:
            said = [{"role": step["role"], "parts": [{"type": "text", "content": step["text"]}]}]
            side = "input" if step["role"] == "user" else "output"
            fields = {"operation.name": "chat", f"{side}.messages": json.dumps(said)}
        attributes = [
            {"key": f"gen_ai.{key}", "value": {"stringValue": text}}
            for key, text in fields.items()
        ]
        times = {
            "startTimeUnixNano": str(10**18 + 2 * at),
            "endTimeUnixNano": str(10**18 + 2 * at + 1),
        }
        spans.append({"traceId": trace, "spanId": id_[:16], **times, "attributes": attributes})
    yield {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def atif(episode: Json) -> Iterator[Json]:
    steps = []
    for at, (id_, step) in enumerate(with_ids(episode)):
        entry: Json = {
            "step_id": at + 1,
            "source": "user" if step.get("role") == "user" else "agent",
            "message": step.get("text", ""),
        }
        if is_call(step):
            entry["tool_calls"] = [
                {"tool_call_id": id_, "function_name": step["tool"], "arguments": step["args"]}
            ]
            entry["observation"] = {
                "results": [{"source_call_id": id_, "content": json.dumps(step["result"])}]
            }
        steps.append(entry)
    yield {"schema_version": "ATIF-v1.7", "session_id": episode["episode_id"], "steps": steps}


def claude_code(episode: Json) -> Iterator[Json]:
    for message in block_messages(episode):
        yield {
            "type": message["role"],
            "sessionId": episode["episode_id"],
            "uuid": str(uuid.uuid4()),
            "message": message,
        }


def codex(episode: Json) -> Iterator[Json]:
    yield {"type": "session_meta", "payload": {"id": episode["episode_id"]}}
    for id_, step in with_ids(episode):
        items: list[Json] = [
            {
                "type": "message",
                "role": step.get("role"),
                "content": [{"type": "input_text", "text": step.get("text")}],
            }
        ]
        if is_call(step):
            items = [
                {
                    "type": "function_call",
                    "call_id": id_,
                    "name": step["tool"],
                    "arguments": json.dumps(step["args"]),
                },
                {
                    "type": "function_call_output",
                    "call_id": id_,
                    "output": json.dumps(step["result"]),
                },
            ]
        yield from ({"type": "response_item", "payload": item} for item in items)


def gemini_cli(episode: Json) -> Iterator[Json]:
    yield {"sessionId": episode["episode_id"], "projectHash": "0"}
    for id_, step in with_ids(episode):
        message: Json = {
            "id": id_,
            "type": "user" if step.get("role") == "user" else "gemini",
            "content": step.get("text", ""),
        }
        if is_call(step):
            response = {"functionResponse": {"response": {"output": json.dumps(step["result"])}}}
            message["toolCalls"] = [
                {"id": id_, "name": step["tool"], "args": step["args"], "result": [response]}
            ]
        yield message


def opencode(episode: Json) -> Iterator[Json]:
    messages = []
    for id_, step in with_ids(episode):
        part: Json = {"id": id_, "type": "text", "text": step.get("text")}
        if is_call(step):
            state = {
                "status": "completed",
                "input": step["args"],
                "output": json.dumps(step["result"]),
            }
            part = {"id": id_, "type": "tool", "tool": step["tool"], "callID": id_, "state": state}
        messages.append({"info": {"role": step.get("role", "assistant")}, "parts": [part]})
    yield {"info": {"id": episode["episode_id"]}, "messages": messages}


Writer = Callable[[Json], Iterator[Json]]

LOGS: dict[str, Writer] = {
    "openai, conversations": lambda episode: iter([{"messages": list(chat_messages(episode))}]),
    "openai, requests": openai_requests,
    "anthropic": lambda episode: iter([{"messages": list(block_messages(episode))}]),
    "otel": otel,
    "atif": atif,
}

# A folder, with a file for each session.
TRANSCRIPTS: dict[str, Writer] = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini-cli": gemini_cli,
    "opencode": opencode,
}
