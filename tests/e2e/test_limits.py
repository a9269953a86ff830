"""An input past its limit, as docs/limits.md has them, is refused by name and crashes nothing."""

import json
import os
import resource

import pytest
from harnesses import MANIFEST, SKILL, servers, write_harness
from support import HOOK, episode, lookup

HUGE = 1 << 40  # a sparse file of this size
DEEP = "[" * 100_000 + "]" * 100_000
DEEP_OBJECT = f'{{"hooks": {{"Stop": {DEEP}}}}}'
WIDE = json.dumps(dict.fromkeys(range(20_001)))
BOMB = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
TEXT_BOMB = f"a: &a {'x' * 500_000}\nb: [{'*a,' * 90_000}]\n"

CONFIG = "plugin list --config c.yaml"
CHECK = "harness check h"
RUN = "package run p.jdsl --mcp mcp.json"
INSTALL = "capture start --host gemini-cli --install"
CODEX = "harness run h Go --host codex --dir project"
CONTEST = "contest init trucks --minimize --seconds 1 --out task"
FORMATS = ["jsonl", "openai", "anthropic", "otel", "atif", "claude-code", "codex", "gemini-cli"]
TOO_DEEP = f'{{"a": {DEEP}}}\n'

FILES = [
    (CONFIG, "c.yaml", HUGE, "over 1 MiB"),
    (CONFIG, "c.yaml", BOMB, "over a million values"),
    (CONFIG, "c.yaml", f"a: &a {'x' * 500_000}\nb: [{'*a,' * 90_000}]", "or 32 MiB"),
    (CONFIG, "c.yaml", f"a: {DEEP}", "more than 64 deep"),
    (CHECK, "h/harness.yaml", MANIFEST + f"a: {DEEP}", "over 64 levels"),
    (CHECK, "h/harness.yaml", MANIFEST + BOMB, "over 32 times"),
    (CHECK, "h/harness.yaml", MANIFEST + TEXT_BOMB, "over 32 times"),
    (CHECK, "h/harness.yaml", MANIFEST + f"a: [{'1,' * 100_000}]", "over 100,000 values"),
    (CHECK, "h/weights", HUGE, "over 1 GiB"),
    (CHECK, "h/skills/greet/SKILL.md", "---\n" + "a: b\n" * 999 + SKILL[4:], "1,000 lines"),
    ("harness import plugin --out new", "plugin/plugin.json", DEEP_OBJECT, "over 64 levels"),
    (RUN, ".env", HUGE, "over 1 MiB"),
    (RUN, "mcp.json", HUGE, "over 64 MiB"),
    (RUN, "mcp.json", DEEP, "over 64 levels"),
    (RUN, "mcp.json", f"[{'{},' * 1_000_001}0]", "over 1,000,000 values"),
    (INSTALL, ".gemini/settings.json", HUGE, "over 64 MiB"),
    (INSTALL, ".gemini/settings.json", DEEP_OBJECT, "over 64 levels"),
    (INSTALL, ".gemini/settings.json", WIDE, "over 20,000 keys"),
    (CODEX, ".codex/config.toml", HUGE, "over 1 MiB"),
    (CODEX, ".codex/config.toml", f"a = {DEEP}", "over 256 deep"),
    (CODEX, ".codex/config.toml", "a." * 100_000 + "a = 1", "over 64 parts"),
    ("capture import log --capture d", "log", 1 << 30, "over 256 MiB"),
    *(
        (f"capture import log --capture d --format {name}", "log", TOO_DEEP, "512 deep")
        for name in [*FORMATS, "opencode"]
    ),
    ("capture outcome c --from labels.csv", "labels.csv", HUGE, "over 64 MiB"),
    ("package trust their.pub", "their.pub", HUGE, "over 64 KiB"),
    ("package trust", "home/trusted/their.pub", HUGE, "over 256 MiB"),
    (CONTEST, "trucks/statement.md", HUGE, "over 16 MiB"),
    (CONTEST, "trucks/seeds.txt", HUGE, "over 16 MiB"),
    (CONTEST, "trucks/data.json", DEEP, "over 64 levels"),
    ("contest init trucks.zip --out task", "trucks.zip", HUGE, "over 2048 MiB"),
    ("contest submit entry.csv --message m", "entry.csv", HUGE, "over 1 GiB"),
    ("contest submit kernel --message m", "kernel/kernel-metadata.json", DEEP, "over 64 levels"),
]


def little_memory():
    """So that a limit which is lost fails its test, and not the machine."""
    if not any("SAN_OPTIONS" in name for name in os.environ):  # a sanitizer maps terabytes
        resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))


def refusal(hame, *words, **options):
    done = hame(*words, code=1, preexec_fn=little_memory, **options)
    return done.stdout + done.stderr


def plant(hame, name, content):
    with hame.write(name, "").open("w") as file:
        file.truncate(content) if isinstance(content, int) else file.write(content)


@pytest.mark.parametrize(
    ("command", "name", "content", "limit"), FILES, ids=[f"{row[1]}, {row[3]}" for row in FILES]
)
def test_a_file_past_its_limit_is_refused_by_name(hame, command, name, content, limit):
    hame.install()
    hame.write("bin/codex", "#!/bin/sh\n").chmod(0o755)
    write_harness(hame)
    hame.pack({"type": "done"})
    hame.write("trucks/statement.md", "Load them.")
    hame.write("trucks/seeds.txt", "1")
    if "outcome" in command:
        hame.load([episode(lookup(1))])
    plant(hame, name, content)
    said = refusal(hame, *command.split())
    (hame.folder / name).unlink()
    assert name.removeprefix("h/") in said
    assert limit in said


def test_an_endless_stdin_is_refused(hame):
    hame.install()
    write_harness(hame)
    hame.start_capture()
    with open("/dev/zero") as endless:
        for words, options, code in [
            (["harness", "run", "h", "-", "--host", "command"], {}, 1),
            (["claude-code"], {"program": HOOK}, 0),
        ]:
            process = hame.start(*words, stdin=endless, preexec_fn=little_memory, **options)
            assert "stdin is over 256 MiB" in process.communicate(timeout=120)[1]
            assert process.returncode == code


@pytest.mark.parametrize(
    ("rules", "answer", "fits"),
    [
        ({"pattern": "^a+$"}, "aaa", True),
        ({"pattern": "^(a|b)+$"}, "a" * 200_000, True),
        ({"pattern": "^(a+)+$"}, "a" * 60 + "b", False),
        ({"allOf": [{"$ref": "#"}]}, "a", False),
    ],
    ids=["plain", "long answer", "backtracking", "endless reference"],
)
def test_a_schema_cannot_crash_or_hang_a_run(hame, model, rules, answer, fits):
    question = {"id": "q", "output": {"name": "x", "schema": {"type": "string", **rules}}}
    hame.pack({"type": "predict", "signature": "q"}, signatures=[question])
    model.replies = [answer, " "]
    run = hame.run({}, "--model=m")
    assert (run["status"] == "success") == fits
    assert fits or "over 2 seconds" in model.requests[1]["messages"][-1]["content"]


SERVER = """
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    if asked["method"] == "tools/list":
        print('{"id": %d, "result": %s}' % (asked["id"], eval(sys.argv[1])), flush=True)
    elif "id" in asked:
        print(json.dumps({"id": asked["id"], "result": {}}), flush=True)
"""


@pytest.mark.parametrize(
    ("result", "limit"),
    [
        ("'[' * 100_000 + ']' * 100_000", "512 deep"),
        ("json.dumps({'tools': [], 'nextCursor': str(asked['id'])})", "over 1,000 pages"),
    ],
)
def test_a_server_past_its_limit_is_named(hame, result, limit):
    hame.pack({"type": "done"})
    hame.write("mcp.json", servers(shop={"command": "python3", "args": ["-c", SERVER, result]}))
    said = refusal(hame, *RUN.split())
    assert "`shop`" in said
    assert limit in said


def test_a_banks_notes_have_limits(hame, campaign):
    team = hame.write("team/bank.json", json.dumps({"format": "hame.bank.v1"})).parent
    campaign.git("init", "-q", "-b", "main", folder=team)

    def commit_notes(count):
        for number in range(count):
            plant(hame, f"team/cards/a/{number}.json", 2 << 20)
        campaign.git("add", ".", folder=team)
        campaign.git("commit", "-qm", "Notes", folder=team)

    plant(hame, "team/cards/a/deep.json", DEEP)
    commit_notes(1)
    hame("experience", "add", "./team")
    warned = hame("experience", "list", "team").stderr
    assert "0.json is passed over: it is over 1 MiB" in warned
    assert "deep.json is passed over" in warned
    commit_notes(129)
    hame("experience", "update", code=None)
    assert "over 256 MiB" in refusal(hame, "experience", "list", "team")
