"""What has no size until it has arrived is cut off at the limits of docs/limits.md."""

import contextlib
import json
import socket
import sqlite3
import subprocess
import threading

import pytest
from daemon import Daemon, event
from harnesses import hook, run_command, servers, with_hooks
from support import episode, lookup

POST = b"POST /ingest HTTP/1.1\r\n"
REQUESTS = {
    "an address": (b"GET /", b"a", 431),
    "a header": (POST + b"A: ", b"a", 431),
    "many headers": (POST, b"A: b\r\n", 431),
    "a chunk's size": (POST + b"Transfer-Encoding: chunked\r\n\r\n", b"0", 413),
    "a body with no route": (b"PUT / HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n", b"a", 413),
}


def send_without_end(link, start, piece):
    with contextlib.suppress(OSError):
        link.sendall(start)
        while True:
            link.sendall(piece * 4096)


def status_of_endless(port, start, piece):
    with socket.create_connection(("127.0.0.1", port), timeout=60) as link:
        threading.Thread(target=send_without_end, args=(link, start, piece), daemon=True).start()
        return int(link.recv(12).split()[1])


@pytest.mark.parametrize(("start", "piece", "status"), REQUESTS.values(), ids=REQUESTS)
def test_the_daemon_ends_an_endless_request_and_goes_on(hame, start, piece, status):
    hame.start_capture()
    config = hame.write("c.yaml", "capture: {largest_request_mb: 0.1}")
    with Daemon(hame, "--config", config) as daemon:
        assert status_of_endless(daemon.port, start, piece) == status
        large = {f"X-{number}": "a" * 4000 for number in range(15)}
        assert daemon.ask("/ingest", event("annotation"), large) == (200, {"ok": True})


@pytest.mark.parametrize("megabytes", [2, 70])
def test_a_client_that_sends_everything_first_learns_of_the_limit(hame, megabytes):
    hame.start_capture()
    config = hame.write("c.yaml", "capture: {largest_request_mb: 1}")
    with Daemon(hame, "--config", config) as daemon:
        status, reply = daemon.ask("/ingest", b" " * (megabytes << 20))
    assert (status, "largest_request_mb" in reply["error"]) == (413, True)


def test_the_proxy_ends_endless_headers(proxy):
    assert status_of_endless(proxy.port, POST, b"A: b\r\n") == 431
    assert proxy.forwarded == []


def test_a_models_endless_reply_fails_the_call(hame):
    question = {"id": "q", "output": {"name": "x", "schema": {"type": "string"}}}
    hame.pack({"type": "predict", "signature": "q"}, signatures=[question])
    with socket.create_server(("127.0.0.1", 0)) as server:

        def answer():
            with server.accept()[0] as link:
                send_without_end(link, b"HTTP/1.1 200 OK\r\n\r\n", b" " * 256)

        threading.Thread(target=answer, daemon=True).start()
        hame.env["OPENAI_BASE_URL"] = f"http://127.0.0.1:{server.getsockname()[1]}/v1"
        assert "the reply is over 256 MiB" in json.dumps(hame.run({}, "--model=m"))


def test_a_servers_endless_line_ends_the_connection(hame):
    hame.install()
    hame.pack({"type": "done"})
    hame.write("mcp.json", servers(shop={"command": "cat", "args": ["/dev/zero"]}))
    assert "`shop`" in hame.refusal("package", "run", "p.jdsl", "--mcp", "mcp.json")


def test_a_hook_that_prints_without_end_is_ended(hame):
    hame.install()
    harness = with_hooks(hame, noisy=hook("SessionStart", "cat /dev/zero"))
    session = run_command(hame, "echo Done.", harness=harness)
    with open(session["folder"] + "/stream.jsonl") as stream:
        assert "it printed over 256 MiB" in stream.read()


@pytest.mark.parametrize("descriptor", [1, 2])
def test_a_job_that_prints_without_end_is_ended(campaign, descriptor):
    grow = f"import os, time; os.ftruncate({descriptor}, 3 << 30); time.sleep(600)"
    campaign.evaluator(f"[ $(cat value) = 10 ] || python3 -c '{grow}'; echo score: 10")
    campaign.build(experiments=1, code=None)
    assert "it printed over 2 GiB" in campaign.column("failure")[-1]


def test_logs_and_captures_have_a_size(hame):
    with hame.write("log", '{"steps": []}\n').open("a") as log:
        log.truncate(33 << 30)
    assert "over 64 GiB" in hame.refusal("capture", "import", "log", "log", "--capture", "c")
    hame.load([episode(lookup(1))])
    with next(hame.home.rglob("spools/*")).open("a") as spool:
        size = spool.truncate(64 << 30)
    with contextlib.closing(sqlite3.connect(next(hame.home.rglob("*.db")))) as database, database:
        database.execute("UPDATE captures SET spool_bytes = ?", [size])
    more = hame.log([episode(lookup(2))])
    assert "would be over 64 GiB" in hame.refusal("capture", "import", more, "--capture", "c")


def test_a_journal_has_a_size(campaign):
    campaign.build(experiments=1)
    with (campaign.records / "journal.jsonl").open("a") as journal:
        journal.truncate(2 << 30)
    assert "journal.jsonl is over 1 GiB" in campaign.hame.refusal("trace", campaign.root)


def test_a_folder_of_too_many_files_is_refused(hame, campaign):
    for folder in range(5):
        first = hame.write(f"repo/{folder}/first", "")
        for number in range(50_000):
            first.with_name(str(number)).hardlink_to(first)
    assert "repo has over 250,000 files" in hame.refusal("capture", "import", "repo", "-c", "c")
    assert "over 250,000 files" in campaign.build(code=1).stderr


def commit_bomb(campaign, levels, leaf):
    """A repository of a few objects, whose tree has 10 ** levels copies of one file."""
    folder = campaign.hame.write("bomb/leaf", leaf).parent
    campaign.git("init", "-q", "-b", "main", folder=folder)
    entry = "100644 blob " + campaign.git("hash-object", "-w", "leaf", folder=folder)
    for _ in range(levels):
        listing = "".join(f"{entry}\t{name}\n" for name in range(10))
        made = subprocess.check_output(["git", "mktree"], input=listing, cwd=folder, text=True)
        entry = "040000 tree " + made.strip()
    commit = campaign.git("commit-tree", "-m", "Many", made.strip(), folder=folder)
    campaign.git("update-ref", "refs/heads/main", commit, folder=folder)
    campaign.hame.install("git-upload-pack")
    return f"git+file://{folder}"


@pytest.mark.parametrize(
    ("verb", "levels", "leaf", "limit"),
    [
        ("harness", 12, "", "over 100,000 files or 4 GiB"),
        ("harness", 4, "a" * (1 << 20), "over 100,000 files or 4 GiB"),
        ("experience", 12, "", "over 250,000 files"),
    ],
    ids=["a harness's files", "a harness's bytes", "a bank's files"],
)
def test_a_small_repository_that_spells_a_huge_tree_is_refused(
    campaign, verb, levels, leaf, limit
):
    assert limit in campaign.hame.refusal(verb, "add", commit_bomb(campaign, levels, leaf))


# Stands in for a server. Like git's own, it writes the pack; a hole spares the disk the rest.
HELPER = """#!/usr/bin/env python3
import os, signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
with open(os.environ["GIT_DIR"] + "/objects/pack/tmp_pack_1", "wb", buffering=0) as pack:
    pack.seek((1 << 30) - 10)
    for _ in range(100):
        pack.write(b"a")
"""


@pytest.mark.parametrize("verb", ["harness", "experience"])
def test_a_fetch_ends_at_its_limit_and_leaves_nothing(hame, verb):
    hame.install("git")
    hame.write("bin/git-remote-endless", HELPER).chmod(0o755)
    hame.write(".gitconfig", '[url "endless://"]\ninsteadOf = file:///\n')
    assert "it is over 1 GiB" in hame.refusal(verb, "add", "git+file:///repository")
    assert list(hame.home.rglob("tmp_pack*")) == []


@pytest.mark.parametrize("verb", ["harness", "experience"])
def test_a_fetch_with_no_git_says_so(hame, verb):
    assert "cannot start git" in hame.refusal(verb, "add", "git+file:///repository")
