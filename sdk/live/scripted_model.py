"""A model server on loopback that plays scripts.

A request is answered with the next step of the script whose cue stands last in its user text, or
of the script "" if there is no cue. A step is text to say, an HTTP status to fail with, a Call, or
a function of the request's body that gives one of these.
"""

import json
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from wire_formats import FORMATS, Call, Format, Json

Move = Call | str | int
Step = Move | Callable[[str], Move]


@dataclass
class Request:
    cue: str
    text: str  # the whole body
    credential: str | None


def user_text(request: Json) -> str:
    """What users and parent agents said, without what tools returned."""
    turns = request.get("messages") or request.get("contents") or request.get("input") or []
    if isinstance(turns, str):
        return turns
    texts = []
    for turn in turns:
        if turn.get("role") == "user" or turn.get("type") == "agent_message":
            parts = turn.get("content") or turn.get("parts") or []
            texts += [parts] if isinstance(parts, str) else [p.get("text", "") for p in parts]
    return "\n".join(texts)


class ScriptedModel:
    def __init__(self) -> None:
        self.scripts: dict[str, list[Step]] = {}  # cues start with CUE_; a last step repeats
        self.pages: dict[str, Callable[[Json, Message], Json]] = {}  # other paths to POST to
        self.requests: list[Request] = []
        self.unserved: list[str] = []  # the method and path of each request that is neither
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, self))
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self) -> "ScriptedModel":
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.server.shutdown()
        self.server.server_close()

    def next_move(self, request: Json, text: str, headers: Message) -> Move:
        cue = ["", *re.findall(r"CUE_[A-Z]+", user_text(request))][-1]
        key = headers["Authorization"] or headers["X-Api-Key"] or headers["X-Goog-Api-Key"]
        self.requests.append(Request(cue, text, key))
        steps = self.scripts.get(cue, ["There is no script."])
        step = steps.pop(0) if len(steps) > 1 else steps[0]
        return step(text) if callable(step) else step

    def heard(self, cue: str) -> list[str]:
        """The body of each request that got a step of this script."""
        return [request.text for request in self.requests if request.cue == cue]


class Handler(BaseHTTPRequestHandler):
    def __init__(self, model: ScriptedModel, *connection: Any) -> None:
        self.model = model
        super().__init__(*connection)

    def do_POST(self) -> None:
        text = self.body().decode(errors="replace")
        path = self.path.split("?")[0]
        wire_format = next((FORMATS[end] for end in FORMATS if path.endswith(end)), None)
        if path in self.model.pages:
            given = json.loads(text) if text.startswith("{") else dict(parse_qsl(text))
            page = self.model.pages[path](given, self.headers)
            is_notice = "jsonrpc" in given and "id" not in given
            self.send(202 if is_notice else 200, json.dumps(page))
        elif wire_format is None or not text.lstrip().startswith("{"):
            self.refuse(404)
        else:
            self.play(wire_format, text)

    def do_GET(self) -> None:
        self.refuse(405)

    def body(self) -> bytes:
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline().split(b";")[0], 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def play(self, wire_format: Format, text: str) -> None:
        request = json.loads(text)
        move = self.model.next_move(request, text, self.headers)
        if isinstance(move, int):
            error = {"code": move, "type": "scripted", "message": f"scripted failure {move}"}
            self.send(move, json.dumps({"error": error}))
            return
        reply = wire_format(move, request.get("model", ""))
        if not request.get("stream") and ":stream" not in self.path:
            self.send(200, json.dumps(reply.whole))
            return
        frames = [
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in reply.events
        ]
        self.send(200, "".join(frames) + reply.ending, "text/event-stream")

    def refuse(self, status: int) -> None:
        self.model.unserved.append(f"{self.command} {self.path.split('?')[0]}")
        self.send(status, "{}")

    def send(self, status: int, text: str, kind: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass
