"""A model server that plays scripts, in the wire formats of the four hosts.

A request is answered with the next step of the script whose cue stands last in its user text. A
step is text to say, an HTTP status to fail with, or a Call.
"""

import json
import re
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

# What every reply claims to have used. The cached tokens are among those read.
READ, CACHED, WRITTEN = 100, 40, 20


@dataclass
class Call:
    name: str
    arguments: dict | str  # text for a tool that takes it raw
    namespace: str | None = None


def messages_events(step, request):
    usage = {"input_tokens": READ - CACHED, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    opening = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": step.name}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        block["input"], reason = {}, "tool_use"
    else:
        block, reason = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": step}
    message = {**opening, "model": request["model"], "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    closing = {"delta": {"stop_reason": reason}, "usage": {"output_tokens": WRITTEN}}
    yield {"type": "message_delta", **closing}
    yield {"type": "message_stop"}


def responses_events(step, _request):
    unique = uuid.uuid4().hex
    if isinstance(step, Call):
        item = {"call_id": f"call_{unique}", "name": step.name, "namespace": step.namespace}
        if isinstance(step.arguments, str):
            item |= {"type": "custom_tool_call", "input": step.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step.arguments)}
    else:
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    usage = {"input_tokens": READ, "output_tokens": WRITTEN, "total_tokens": READ + WRITTEN}
    usage["input_tokens_details"] = {"cached_tokens": CACHED}
    yield {"type": "response.created", "response": {"id": unique}}
    yield {"type": "response.output_item.done", "item": {"id": f"item_{unique}", **item}}
    yield {"type": "response.completed", "response": {"id": unique, "usage": usage}}


def chat_events(step, _request):
    delta = {"content": step}
    if isinstance(step, Call):
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": uuid.uuid4().hex, "function": function}]}
    usage = {"prompt_tokens": READ, "completion_tokens": WRITTEN}
    usage["prompt_tokens_details"] = {"cached_tokens": CACHED}
    reason = "tool_calls" if isinstance(step, Call) else "stop"
    yield {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}


def gemini_events(step, _request):
    part = {"text": step}
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.name, "args": step.arguments}}
    usage = {"promptTokenCount": READ, "candidatesTokenCount": WRITTEN}
    usage |= {"cachedContentTokenCount": CACHED, "totalTokenCount": READ + WRITTEN}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield {"candidates": [candidate], "usageMetadata": usage}


ROUTES = {
    "/messages": messages_events,
    "/responses": responses_events,
    "/chat/completions": chat_events,
    ":streamGenerateContent": gemini_events,
}


def user_text(request):
    """What users and parent agents said, without what tools returned."""
    texts = []
    for turn in request.get("messages") or request.get("contents") or request["input"]:
        if turn.get("role") == "user" or turn.get("type") == "agent_message":
            parts = turn.get("content") or turn.get("parts")
            texts += [parts] if isinstance(parts, str) else [p.get("text", "") for p in parts]
    return "\n".join(texts)


@dataclass
class Request:
    cue: str
    text: str  # the whole body
    credential: str


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        path = self.path.split("?")[0]
        events = next((ROUTES[end] for end in ROUTES if path.endswith(end)), None)
        if path in self.server.model.pages:
            given = json.loads(text) if text.startswith("{") else dict(parse_qsl(text))
            page = self.server.model.pages[path](given, self.headers)
            is_notice = "jsonrpc" in given and "id" not in given
            self.reply(202 if is_notice else 200, "application/json", json.dumps(page))
        elif events is None:
            self.reply(404, "application/json", "{}")
        else:
            self.play(events, text)

    def do_GET(self):
        self.reply(405, "application/json", "{}")

    def play(self, events, text):
        request = json.loads(text)
        step = self.server.model.next_step(request, text, self.headers)
        if isinstance(step, int):
            error = {"code": step, "type": "scripted", "message": f"scripted failure {step}"}
            self.reply(step, "application/json", json.dumps({"error": error}))
            return
        frames = [
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in events(step, request)
        ]
        ending = "data: [DONE]\n\n" if events is chat_events else ""
        self.reply(200, "text/event-stream", "".join(frames) + ending)

    def reply(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@dataclass
class ScriptedModel:
    scripts: dict = field(default_factory=dict)  # cues start with CUE_; a last step repeats
    pages: dict = field(
        default_factory=dict
    )  # other paths, each with a function of body and headers
    requests: list = field(default_factory=list)

    def __enter__(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.model = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def next_step(self, request, text, headers):
        cue = ["", *re.findall(r"CUE_[A-Z]+", user_text(request))][-1]
        key = headers["Authorization"] or headers["X-Api-Key"] or headers["X-Goog-Api-Key"]
        self.requests.append(Request(cue, text, key))
        steps = self.scripts.get(cue, ["There is no script."])
        step = steps.pop(0) if len(steps) > 1 else steps[0]
        return step(text) if callable(step) else step

    def heard(self, cue):
        """The body of each request that got a step of this script."""
        return [request.text for request in self.requests if request.cue == cue]
