"""Clients of the daemon, of `hame-hook` and of the MCP proxy. They share the machine with what
they time, so they do as little as they can."""

import json
import selectors
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

Environment = dict[str, str]


def payload(number: int) -> bytes:
    call = {
        "tool_name": "Bash",
        "tool_input": {"command": f"ls {number}"},
        "tool_use_id": f"t{number}",
    }
    result = {"tool_response": {"stdout": "a line of the output\n" * 20}}
    return json.dumps(
        {"hook_event_name": "PostToolUse", "session_id": f"s{number % 8}", **call, **result}
    ).encode()


@contextmanager
def daemon(hame: str, environment: Environment) -> Iterator[Environment]:
    command = [hame, "harness", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        assert process.stdout
        try:
            yield {**environment, "JDSL_INGEST_URL": json.loads(process.stdout.readline())["url"]}
        finally:
            process.terminate()


def hook_seconds(hame: str, environment: Environment) -> float:
    times = []
    for number in range(200):
        start = time.perf_counter()
        done = subprocess.run(
            [f"{hame}-hook", "claude-code"],
            env=environment,
            input=payload(number),
            capture_output=True,
            check=True,
        )
        times.append(time.perf_counter() - start)
        assert not done.stderr, done.stderr
    return statistics.median(times)


def post_events(
    environment: Environment, clients: int, keep_alive: bool, seconds: float = 3
) -> list[float]:
    """The events a second that each client got acknowledged, with one in each request."""
    address = ("127.0.0.1", int(environment["JDSL_INGEST_URL"].rsplit(":", 1)[1]))
    event = {
        "kind": "tool.call.started",
        "capture_id": environment["JDSL_CAPTURE_ID"],
        "episode_id": "e",
    }
    body = json.dumps(
        {**event, "payload": {"tool": {"host_name": "look"}, "arguments": {"q": "x" * 200}}}
    )
    headers = (
        f"X-JDSL-Capture-Token: {environment['JDSL_CAPTURE_TOKEN']}\r\nContent-Length: {len(body)}"
    )
    opening = f"POST /ingest HTTP/1.{int(keep_alive)}\r\nHost: 127.0.0.1"
    request = f"{opening}\r\n{headers}\r\n\r\n{body}".encode()
    selector, counts = selectors.DefaultSelector(), [0] * clients

    def connect(client: int) -> None:
        connection = socket.socket()
        connection.connect(address)
        selector.register(connection, selectors.EVENT_READ, (client, connection))
        connection.sendall(request)

    for client in range(clients):
        connect(client)
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        for key, _ in selector.select(1):
            client, connection = key.data
            reply = connection.recv(4096)
            if reply.endswith(b"\r\n\r\n"):
                continue
            assert reply.endswith(b'{"ok":true}'), reply
            counts[client] += 1
            if keep_alive:
                connection.sendall(request)
            else:
                selector.unregister(connection)
                connection.close()
                connect(client)
    for key in selector.get_map().values():
        key.data[1].close()
    return [count / seconds for count in counts]


def mcp_call_seconds(
    command: list[str], environment: Environment, call: object, said: bytes, count: int
) -> float:
    times = []
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdin and process.stdout
        for number in range(count):
            line = (
                json.dumps(
                    {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": call}
                )
                + "\n"
            )
            start = time.perf_counter()
            process.stdin.write(line.encode())
            process.stdin.flush()
            assert said in process.stdout.readline()
            times.append(time.perf_counter() - start)
    return statistics.median(times)


GATEWAY = """
import statistics, time, hame
store = hame.HarnessStore()
gateway = hame.ToolGateway(store.sink(hame.CaptureCoordinator(store).start()))
find = gateway.wrap(lambda email: {"id": "C1"})
times = []
with gateway.episode("e"):
    for number in range(5000):
        start = time.perf_counter()
        find(f"u{number}@example.com")
        times.append(time.perf_counter() - start)
print(statistics.median(times))
"""


def gateway_seconds(hame: str, environment: Environment) -> float:
    client = {"HAME_PROGRAM": hame, "PYTHONPATH": str(Path(__file__).parents[2] / "sdk/python")}
    command = [sys.executable, "-Bc", GATEWAY]
    return float(subprocess.check_output(command, env=environment | client))
