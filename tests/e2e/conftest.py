import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from board import site_with_stand_in
from campaigns import Campaign
from clinic import READS, Proxy, conversation
from python_client import Python, build_dist
from strangers import compiled_elsewhere
from support import SHARED, Hame


@pytest.fixture
def hame(tmp_path):
    return Hame(tmp_path)


@pytest.fixture
def campaign(hame):
    return Campaign(hame)


@pytest.fixture(scope="session")
def clinic_package(tmp_path_factory):
    user = Hame(tmp_path_factory.mktemp("clinic"))
    user.compile(map(conversation, range(200)), "--read-only", READS, "--no-estimate")
    return user.package


@pytest.fixture
def proxy(hame, clinic_package):
    running = Proxy(hame, clinic_package, "--read-only", READS)
    yield running
    running.stop()


@pytest.fixture
def shared():
    if not (SHARED / "traces").is_dir():
        pytest.skip("set HAME_SHARED to a folder with traces/ and jdsl-samples/")
    return SHARED


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    return build_dist(tmp_path_factory.mktemp("dist"))


@pytest.fixture
def python(hame, dist):
    return Python(hame, dist)


class ScriptedModel(BaseHTTPRequestHandler):
    """Takes the next of its replies: text, a message, an HTTP status, or seconds to stall.
    A text that ends with … was cut off."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**body, "key": self.headers["Authorization"]})
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if isinstance(reply, float):
            time.sleep(reply)
            return
        choice = {"message": {"content": reply} if isinstance(reply, str) else reply}
        if isinstance(reply, str) and reply.endswith("…"):
            choice["finish_reason"] = "length"
        answer = {"choices": [choice]}
        if isinstance(reply, int):
            answer = {"error": {"message": f"refused {self.headers['Authorization']}"}}
        data = json.dumps(answer).encode()
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def model(hame):
    server = ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel)
    server.requests, server.replies = [], []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    hame.env["OPENAI_BASE_URL"] = f"http://127.0.0.1:{server.server_port}/v1"
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def site(hame):
    board = site_with_stand_in(hame)
    yield board
    board.close()


@pytest.fixture
def maker(tmp_path):
    return compiled_elsewhere(tmp_path)
