"""The official MCP SDKs and the reference filesystem server, with Hame between or opposite."""

import json
import shutil
from pathlib import Path

import pytest
from clis import PROGRAMS
from support import PROGRAM, Hame, entries_of


@pytest.fixture
def hame(tmp_path):
    user = Hame(tmp_path)
    user.install("node")
    (tmp_path / "node_modules").symlink_to(PROGRAMS.parent)
    for script in Path(__file__).parent.glob("*.mjs"):
        shutil.copy(script, tmp_path)
    user.env["WORD"] = "sesame"
    return user


def talk(hame, sdk, command, *rounds):
    done = hame("mcp_client.mjs", sdk, *command, program="node", stdin=json.dumps(rounds))
    return json.loads(done.stdout)


def proxied(*server, flags=()):
    return [PROGRAM, "capture", "mcp", "--capture", "c", *flags, "--", *server]


def test_the_filesystem_server_works_through_the_proxy_unchanged(hame):
    server = [PROGRAMS / "mcp-server-filesystem", hame.project]
    note, large = str(hame.project / "note.txt"), "é\u2028" * 400_000
    rounds = [
        [("write_file", {"path": note, "content": large})],
        [("read_text_file", {"path": note}), ("list_directory", {"path": str(hame.project)})],
        [("read_text_file", {"path": note + ".absent"})],
    ]
    direct = talk(hame, "handshake", server, *rounds)
    assert talk(hame, "handshake", proxied(*server), *rounds) == direct
    calls = hame.calls()
    assert [(call["tool"], call["args"]) for call in calls] == [
        call for each in rounds for call in each
    ]
    assert calls[1]["result"] == {"content": large}
    assert "ENOENT" in calls[3]["error"]
    dump = hame("compile", "c", "--passes", "normalize", "--dump-after", "normalize").stdout
    assert all(
        f' {effect} "{tool}"' in dump
        for effect, tool in [("write", "write_file"), ("read", "list_directory")]
    )


@pytest.fixture(params=["stdio", "stateless", "sessions"])
def hotels(request, hame):
    """The SDK that can talk to the server, and the server as an entry of mcp.json."""
    if request.param == "stdio":
        yield "stateless", {"command": "node", "args": ["mcp_server.mjs", "stdio"]}
        return
    with hame.start("mcp_server.mjs", request.param, program="node") as process:
        entry = {
            "type": "http",
            "url": process.stdout.readline().strip(),
            "headers": {"X-Key": "open ${WORD}"},
        }
        yield ("handshake" if request.param == "sessions" else "stateless"), entry
        process.terminate()
        assert ("closed" in process.stdout.read()) == (request.param == "sessions")


def test_what_the_proxy_records_compiles_and_runs_on_the_same_server(hame, hotels):
    sdk, entry = hotels
    server = [entry["url"]] if "url" in entry else [entry["command"], *entry["args"]]
    command = proxied(*server, flags=["--header", "X-Key: open ${WORD}"])
    for city in ("Oslo", "São Paulo", "Lima", "Kyoto"):
        seen = talk(
            hame, sdk, command, [("find", {"city": city})], [("book", {"id": f"id-of-{city}"})]
        )
        assert json.loads(seen["results"][1]["content"][0]["text"]) == {"booked": f"id-of-{city}"}
    hame("capture", "outcome", "c", "--all", "--reward", "1")
    overlapping = [
        ("find", {"city": "Slow", "wait": 300}),
        ("find", {"city": "Fast"}),
        ("book", {"id": "full"}),
    ]
    talk(hame, sdk, command, overlapping)
    outcomes = [call.get("result") or call["error"] for call in hame.calls()[-3:]]
    assert outcomes == [{"id": "id-of-Slow"}, {"id": "id-of-Fast"}, '"no room"']

    hame("compile", "c", "--out", hame.package)
    book, find = json.loads(entries_of(hame.package)["tools.json"])["tools"]
    assert (book["effects"]["read_only"], find["effects"]["read_only"]) == (False, True)
    assert "city" in find["input_schema"]["properties"]
    config = hame.write("mcp.json", json.dumps({"mcpServers": {"hotels": entry}}))
    run = hame.json(
        "package",
        "run",
        hame.package,
        "--mcp",
        config,
        "--input",
        "city=Zürich",
        "--capture",
        "again",
    )
    assert [call["result"] for call in hame.calls("again")] == [
        {"id": "id-of-Zürich"},
        {"booked": "id-of-Zürich"},
    ]
    assert run["status"] == "success"
    assert b"sesame" not in hame.stored_bytes()


@pytest.mark.parametrize("sdk", ["handshake", "stateless"])
def test_the_control_plane_speaks_both_revisions(hame, sdk):
    hame.load([{"episode_id": "e", "steps": [{"tool": "look", "args": {}, "result": 1}]}])
    one = {"capture_id": "c"}
    names = [
        "capture_start",
        "capture_mark_outcome",
        "capture_summary",
        "inspect",
        "compile",
        "capture_finish",
    ]
    arguments = [{"note": "n"}, {**one, "episode_id": "e", "reward": 1}, one, one, one, one]
    rounds = [[(f"jdsl_{name}", given)] for name, given in zip(names, arguments, strict=True)]
    seen = talk(hame, sdk, [PROGRAM, "harness", "mcp"], *rounds)
    assert {tool["name"] for tool in seen["tools"]} == {f"jdsl_{name}" for name in names}
    started, _, summary, inspected, compiled, finished = (
        each["structuredContent"] for each in seen["results"]
    )
    assert len(started["capture_token"]) == 43
    assert summary["outcomes"] == {"e": {"reward": 1}}
    assert inspected["episodes"][0]["success"]
    assert (compiled["verification"]["status"], finished["ok"]) == ("passed", True)
