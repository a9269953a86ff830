"""The four forms of a reference, and the store. Git's own `insteadOf` and `GIT_SSH_COMMAND` lead
each remote address to a local repository."""

import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harnesses import MANIFEST, write_harness
from support import BUILD

GIT = shutil.which("git")


class Remote:
    def __init__(self, hame):
        self.hame, self.folder = hame, hame.folder / "remote/acme/harnesses"
        self.folder.mkdir(parents=True)
        self.url = f"git+file://{self.folder}"
        self.git("init", "-q", "-b", "main")

    def git(self, *words):
        who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        command = [GIT, *who, *words]
        return subprocess.check_output(
            command, cwd=self.folder, env=self.hame.env, text=True
        ).strip()

    def publish(self, version):
        manifest = {"harness.yaml": MANIFEST.replace("0.1.0", version)}
        write_harness(self.hame, manifest, "remote/acme/harnesses/trading")
        self.git("add", "-A")
        self.git("commit", "-qm", version)
        return self.git("rev-parse", "HEAD")


def fetched(hame):
    """The listed sources, without the bundled ones, whose source is their name."""
    return [row["source"] for row in hame.json("harness", "list") if row["source"] != row["name"]]


@pytest.fixture
def remote(hame):
    hame.install("git", "git-upload-pack")
    base = hame.folder / "remote"
    settings = (
        f'[url "file://{base}/"]\ninsteadOf = https://github.com/\n[core]\nautocrlf = true\n'
    )
    hame.write(".gitconfig", settings + "safecrlf = false\n")
    hame.write("bin/ssh", f'#!/bin/sh\ncd {base}; for last; do :; done; sh -c "$last"').chmod(
        0o755
    )
    made = Remote(hame)
    made.first = made.publish("1.0.0")
    made.git("tag", "-a", "v1", "-m", "v1")
    made.git("branch", "release/one")
    made.publish("2.0.0")
    return made


@pytest.mark.parametrize(
    ("reference", "version"),
    [
        ("git+https://github.com/acme/harnesses@v1#trading", "1.0.0"),
        ("git+https://github.com/acme/harnesses#trading", "2.0.0"),
        ("acme/harnesses@v1#trading", "1.0.0"),
        ("acme/harnesses#./trading/", "2.0.0"),
        ("acme/harnesses@HEAD#trading", "2.0.0"),
        ("acme/harnesses@release/one#trading", "1.0.0"),
        ("acme/harnesses@{first}#trading", "1.0.0"),
        ("acme/harnesses@{first:.8}#trading", "1.0.0"),
        ("git+ssh://git@example.com{folder}@v1#trading", "1.0.0"),
        ("git@example.com:acme/harnesses@v1#trading", "1.0.0"),
        ("git@example.com:acme/harnesses#trading", "2.0.0"),
        ("httpd@example.com:acme/harnesses#trading", "2.0.0"),
    ],
)
def test_a_git_reference_is_fetched_once(hame, remote, reference, version):
    reference = reference.format(first=remote.first, folder=remote.folder)
    added = hame.json("harness", "add", reference)
    assert added["version"] == version
    remote.git("checkout", "-q", "v1" if version == "1.0.0" else "main")
    if version == "2.0.0":
        assert added["hash"] == hame.json("harness", "check", remote.folder / "trading")["hash"]
    shutil.rmtree(remote.folder)
    assert hame.json("harness", "check", reference) == added
    assert hame.json("harness", "check", added["source"]) == added
    assert fetched(hame) == [added["source"]]


def test_only_a_branch_moves(hame, remote):
    moving, fixed = ["", "@main"], ["@v1", f"@{remote.first}", f"@{remote.first[:7]}"]
    references = [f"{remote.url}{revision}#trading" for revision in moving + fixed]
    for reference in references:
        hame("harness", "add", reference)
    remote.publish("3.0.0")
    remote.git("tag", "-f", "v1")
    assert hame.json("harness", "add", references[0])["version"] == "2.0.0"
    versions = [hame.json("harness", "update", each)["version"] for each in references]
    assert versions == ["3.0.0", "3.0.0", "1.0.0", "1.0.0", "1.0.0"]
    for reference in references[1:]:
        hame("harness", "remove", reference)
    assert hame.json("harness", "update", "demo")["source"] == references[0]


def test_a_failed_update_keeps_what_was_there(hame, remote):
    reference = f"{remote.url}#trading"
    hame("harness", "add", reference)
    remote.git("rm", "-rq", "trading")
    remote.git("commit", "-qm", "Gone")
    assert "has no harness.yaml" in hame.refusal("harness", "update", reference)
    assert hame.json("harness", "check", reference)["version"] == "2.0.0"


def test_remove_deletes_one_clone_and_refuses_a_directory(hame, remote):
    config = hame.write("c.yaml", "harness: {store: ~/elsewhere}")
    for reference in ("acme/harnesses#trading", "acme/harnesses@v1#trading"):
        hame("harness", "add", reference, "--config", config)
    hame("harness", "remove", "git+https://github.com/acme/harnesses#trading", "--config", config)
    assert len(list((hame.folder / "elsewhere").glob("*/harness"))) == 1
    assert "has not been fetched" in hame.refusal("harness", "remove", "acme/harnesses#trading")
    assert "used in place" in hame.refusal("harness", "remove", write_harness(hame))
    assert (hame.folder / "h/harness.yaml").exists()


@pytest.mark.parametrize(
    ("reference", "code", "words"),
    [
        ("acme/harnesses@v9#trading", 1, "check the address and the revision"),
        ("acme/harnesses@abcdef12#trading", 1, "check the address and the revision"),
        ("acme/absent#trading", 1, "git ls-remote"),
        ("acme/harnesses@v1", 1, "name the harness's folder after a #"),
        ("acme/harnesses#outside", 1, "has no harness.yaml"),
        ("acme/harnesses#a/../..", 2, "leaves the repository"),
        ("acme/harnesses@--upload-pack=x", 2, "needs a branch"),
        ("git+ext://a/b", 2, "names no repository"),
        ("https://github.com/acme/harnesses", 2, "starts with `git+`"),
        ("acme/harnesses", 1, "there is no harness"),
    ],
)
def test_a_bad_reference_leaves_nothing(hame, remote, reference, code, words):
    (remote.folder / "outside").symlink_to(write_harness(hame))
    remote.publish("3.0.0")
    assert words in hame.refusal("harness", "add", reference, code=code)
    assert fetched(hame) == []


def test_a_private_repository_opens_with_gits_own_credentials(hame, remote):
    remote.git("update-server-info")

    class Private(SimpleHTTPRequestHandler):
        def __init__(self, *given):
            super().__init__(*given, directory=remote.folder / ".git")

        def do_GET(self):
            if self.headers["Authorization"] == "Basic bWU6aHVudGVyMjI=":
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="private"')
            return self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Private) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"127.0.0.1:{server.server_port}"
        hame.env["GIT_TERMINAL_PROMPT"] = "0"
        assert "cannot fetch" in hame.refusal("harness", "add", f"git+http://{address}/.#trading")
        done = hame("harness", "add", f"git+http://me:hunter22@{address}/.@v1#trading")
        assert b"hunter22" not in (done.stdout + done.stderr).encode() + hame.stored_bytes()
        hame.write(".gitconfig", "[credential]\nhelper = store\n")
        hame.write(".git-credentials", f"http://me:hunter22@{address}\n")
        assert hame.json("harness", "add", f"git+http://{address}/.#trading")["version"] == "2.0.0"
        server.shutdown()


def test_eight_processes_can_name_one_reference_at_once(hame, remote):
    started = [hame.start("harness", "check", f"{remote.url}#trading") for _ in range(8)]
    results = [process.communicate() for process in started]
    assert len({out for out, _ in results}) == 1
    assert sum("Fetching" in err for _, err in results) == 1


def test_a_bundled_harness_loads_by_name_and_the_list_gives_each_state(hame):
    program = hame.folder / "prefix/bin/hame"
    program.parent.mkdir(parents=True)
    shutil.copy(BUILD / "bin/hame", program)
    (hame.folder / "prefix/lib").symlink_to(BUILD / "lib")
    needy = MANIFEST + "environment: {commands: [no-such]}"
    for name, manifest in {"fine": MANIFEST, "needy": needy, "broken": "name: x"}.items():
        write_harness(hame, {"harness.yaml": manifest}, f"prefix/share/hame/harnesses/{name}")
    assert "source   fine\n" in hame("harness", "check", "fine", program=program).stdout
    rows = hame("harness", "list", program=program).stdout.split("\n")[1:-1]
    states = [row.split("bundled")[1].strip() for row in rows]
    assert states == ["fails check", "ready", "needs no-such (command)"]
