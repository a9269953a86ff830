"""`hame harness serve`, started and called as a shim would."""

import http.client
import json


class Daemon:
    def __init__(self, hame, *flags, port=0):
        self.process = hame.start("harness", "serve", "--port", port, "--json", *flags)
        about = json.loads(self.process.stdout.readline())
        self.port = int(about["url"].rsplit(":", 1)[1])
        self.token = hame.env.get("JDSL_CAPTURE_TOKEN")
        with open(about["token_file"]) as file:
            self.own_token = file.read()
        hame.env["JDSL_INGEST_URL"] = about["url"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def ask(self, path, body=None, headers=()):
        """The status and the reply. A header that is None is left out."""
        given = {"X-JDSL-Capture-Token": self.token, **dict(headers)}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            sent = {name: value for name, value in given.items() if value is not None}
            connection.request("GET" if body is None else "POST", path, data, sent)
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        finally:
            connection.close()


def event(kind, episode="e", capture="c", **payload):
    return {"kind": kind, "capture_id": capture, "episode_id": episode, "payload": payload}


def before(call_id, tool="look", session="s", **arguments):
    ids = {"session_id": session, "tool_use_id": call_id}
    return {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments, **ids}


def after(call_id, response, tool="look", session="s", **arguments):
    return {
        **before(call_id, tool, session, **arguments),
        "hook_event_name": "PostToolUse",
        "tool_response": response,
    }
