#!/usr/bin/env python3
"""The least service that `hame deploy` accepts."""

import os
from http.server import BaseHTTPRequestHandler, HTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"{}")

    do_POST = do_GET


HTTPServer((os.environ["HOST"], int(os.environ["PORT"])), Handler).serve_forever()
