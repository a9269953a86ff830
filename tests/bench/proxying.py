"""What `package proxy` adds to a request, beside the same one sent straight to the provider."""

import http.client
import json
import re
import statistics
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import logs


class Provider(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}")


def conversation(size: int, last_tool: str) -> bytes:
    """Generated episodes end to end, up to a result of `last_tool`."""
    messages: list[dict[str, Any]] = []
    for step in (step for line in logs.shop_lines(9999) for step in json.loads(line)["steps"]):
        if "tool" not in step:
            messages.append({"role": step["role"], "content": step["text"]})
            continue
        function = {"name": step["tool"], "arguments": json.dumps(step["args"])}
        call = {"id": f"c{len(messages)}", "type": "function", "function": function}
        result = {"tool_call_id": call["id"], "content": json.dumps(step["result"])}
        messages += [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", **result}]
        if step["tool"] == last_tool and len(json.dumps(messages)) >= size:
            break
    names = ("find_user", "get_user", "get_order")
    tools = [{"type": "function", "function": {"name": name}} for name in names]
    return json.dumps({"model": "m", "messages": messages, "tools": tools}).encode()


def median_seconds(port: int, body: bytes) -> float:
    link = http.client.HTTPConnection("127.0.0.1", port)
    times = []
    for _ in range(200):
        start = time.perf_counter()
        link.request("POST", "/v1/chat/completions", body)
        link.getresponse().read()
        times.append(time.perf_counter() - start)
    link.close()
    return statistics.median(times)


def added_seconds(hame: str, home: str) -> dict[str, float]:
    bodies = {
        "adds, where it forwards": conversation(100_000, "return_order"),
        "adds, where habits apply": conversation(100_000, "get_user"),
        "adds, where it forwards 1 MB": conversation(1_000_000, "return_order"),
    }
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        direct = provider.server_port
        words = [
            "package",
            "proxy",
            f"{home}/p.jdsl",
            "--port=0",
            f"--upstream=http://127.0.0.1:{direct}/v1",
        ]
        with subprocess.Popen(
            [hame, *words],
            env={"HOME": home},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as proxy:
            assert proxy.stderr
            port = int(re.findall(r"127.0.0.1:(\d+)", proxy.stderr.readline())[0])
            added = {
                what: median_seconds(port, body) - median_seconds(direct, body)
                for what, body in bodies.items()
            }
            proxy.terminate()
        provider.shutdown()
    return added
