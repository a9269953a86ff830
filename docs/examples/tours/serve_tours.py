#!/usr/bin/env python3
"""What the stand-in leaves as `serve` when it deploys: {"points": [[X, Y], ...]} gives a tour."""

import json
import os
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Tours(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply(200 if self.path == "/health" else 404, {})

    def do_POST(self) -> None:
        try:
            points = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["points"]
            lines = [f"{float(x)} {float(y)}" for x, y in points]
            case = "\n".join([str(len(lines)), *lines])
            tour = subprocess.check_output("./solve", input=case, text=True, timeout=10)
        except (KeyError, TypeError, ValueError, subprocess.SubprocessError):
            self.reply(400, {"error": "`points` must be a list of [x, y]"})
        else:
            self.reply(200, {"tour": [int(index) for index in tour.split()]})

    def reply(self, status: int, document: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


ThreadingHTTPServer((os.environ["HOST"], int(os.environ["PORT"])), Tours).serve_forever()
