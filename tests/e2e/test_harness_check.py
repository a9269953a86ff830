"""Each rule of `hame harness check`, and its report."""

import os
import random
import re
import shutil
import sys

import pytest
from harnesses import DELEGATE, MANIFEST, SKILL, hook, listing, servers, write_harness
from support import PROBE

YAML, MCP, HOOK = "harness.yaml", "mcp.json", "hooks/a/hook.json"
GREET, CRITIC = "skills/greet/SKILL.md", "agents/critic.md"
KEY = "sk-" + "a1" * 12


def stdio(**fields):
    return servers(s={"command": "sh", **fields})


def http(**fields):
    return servers(s={"type": "http", "url": "https://example.com/mcp", **fields})


FAILURES = [
    (YAML, None, 1, "no such file"),
    (YAML, "", 1, "mapping"),
    (YAML, "name: [a\nversion: 1\n", 2, "does not parse"),
    (YAML, MANIFEST.replace("schema_version: 1", "schema_version: 2"), 1, "schema_version: 1"),
    (YAML, MANIFEST.replace("schema_version: 1\n", ""), 1, "`schema_version` is missing"),
    (YAML, MANIFEST.replace("name: demo", "name: Demo"), 2, "lower-case"),
    (YAML, MANIFEST.replace("0.1.0", ""), 3, "`version` is missing"),
    (YAML, MANIFEST.replace("A demo.", "[a]"), 4, "must be text"),
    (YAML, MANIFEST + "name: other\n", 5, "set twice"),
    (YAML, MANIFEST + "author: me\n", 5, "unknown key `author`"),
    (YAML, MANIFEST + "modules: {coding: {}}\n", 5, "unknown module `coding`"),
    (YAML, MANIFEST + "modules: [setup]\n", 5, "mapping"),
    (YAML, MANIFEST + "modules: &a {setup: *a}\n", 5, "nested too deep"),
    (YAML, listing(tools=[]), 7, "unknown key `tools`"),
    (YAML, listing(skills="greet"), 7, "must be a list"),
    (YAML, listing(skills=["../x"]), 7, "there is no skills/../x/SKILL.md"),
    (YAML, listing(agents=["x"]), 7, "there is no agents/x.md"),
    (YAML, listing(hooks=["x"]), 7, "there is no hooks/x/hook.json"),
    (YAML, listing(mcp_servers=["x"]), 7, "no such server"),
    (YAML, MANIFEST + "environment:\n  python: absent.txt\n", 6, "is not there"),
    (YAML, MANIFEST + "environment:\n  python: ../bin\n", 6, "leaves the harness"),
    (YAML, MANIFEST + "environment:\n  gpu: maybe\n", 6, "true or false"),
    (YAML, MANIFEST + "environment:\n  cpu: 2\n", 6, "unknown key `cpu`"),
    ("instructions/guardrails.md", None, 1, "no page"),
    ("instructions/setup.md", "Text".encode("utf-16"), 1, "save it as UTF-8"),
    ("instructions/setup.md", "x" * 2**20 + "x", 1, "over 1 MiB"),
    (GREET, "Say hello.\n", 1, "front matter is missing"),
    (GREET, "---\nname: greet\n", 1, "front matter is missing"),
    (GREET, "---\nname: greet\ndescription:\n---\n", 3, "`description` is missing"),
    (CRITIC, DELEGATE.replace("name: critic", "name: other"), 2, "write `name: critic`"),
    (CRITIC, DELEGATE.replace("description: Criticises.\n", ""), 1, "`description` is missing"),
    (CRITIC, DELEGATE.replace("Find faults.", ""), 1, "no prompt"),
    (MCP, '{\n"mcpServers": {\n"s": {},\n}}', 4, "does not parse"),
    (MCP, "[" * 1000, 1, "nested too deep"),
    (MCP, "{}", 1, "`mcpServers` must be a mapping"),
    (MCP, servers(s={}), 3, "`command` is missing"),
    (MCP, servers(**{"a b": {"command": "sh"}}), 3, "a server's name"),
    (MCP, servers(s={"command": "python3 server.py"}), 4, "put the rest in `args`"),
    (MCP, servers(s={"command": "${PLUGIN_ROOT}/absent"}), 4, "is not there"),
    (MCP, servers(s={"type": "sse", "url": "https://example.com"}), 4, "`type` must be"),
    (MCP, stdio(args="x"), 5, "must be a list"),
    (MCP, stdio(url="https://example.com"), 4, "unknown key `command`"),
    (MCP, stdio(args=["--config=${PLUGIN_ROOT}/absent"]), 6, "is not there"),
    (MCP, stdio(args=["${PLUGIN_ROOT}/../bin"]), 6, "leaves the harness"),
    (MCP, stdio(cwd=".."), 5, "leaves the harness"),
    (MCP, stdio(env={"A;B": "1"}), 6, "cannot be a name"),
    (MCP, stdio(env={"BROKER_API_KEY": "hunter22"}), 6, "literal credential"),
    (MCP, stdio(env={"SERVICE_TOKEN": "${A:-hunter22}"}), 6, "literal credential"),
    (MCP, stdio(env={"OTHER": KEY}), 6, "literal credential"),
    (MCP, stdio(args=["--api-key", "hunter22"]), 7, "literal credential"),
    (MCP, http(headers={"Authorization": "Bearer hunter22"}), 7, "literal credential"),
    (MCP, http(url="https://me:hunter22@example.com"), 5, "literal credential"),
    (MCP, http(url="example.com"), 5, "must start with"),
    (MCP, http(url="https://${HOST}/mcp"), 5, "not filled in `url`"),
    (HOOK, "{", 1, "does not parse"),
    (HOOK, '{"hooks": {"Stop": {}}}', 1, "must be a list"),
    (HOOK, '{"hooks": {"Stop": [{"matcher": ""}]}}', 1, 'add "hooks"'),
    (HOOK, hook("Finish", "true"), 3, "unknown event `Finish`"),
    (HOOK, hook("PreToolUse", "true", "(Bash"), 5, "not a pattern"),
    (HOOK, hook("Stop", "true", type="prompt"), 8, "only commands"),
    (HOOK, hook("Stop", " "), 9, "`command` is missing"),
    (HOOK, hook("Stop", "true", timeout="5"), 10, "number of seconds"),
    (HOOK, hook("Stop", 'sh "${PLUGIN_ROOT}"/absent.sh; true'), 9, "/absent.sh is not there"),
    (HOOK, hook("Stop", "cat ${PLUGIN_ROOT}/../bin/*"), 9, "leaves the harness"),
    (HOOK, hook("Stop", "$CLAUDE_PLUGIN_ROOT/absent.sh"), 9, "is not there"),
    (YAML, MANIFEST.replace("A demo.", "A: demo"), 4, "in quotes"),
    (HOOK, hook("Stop", f"notify --key {KEY}"), 9, "literal credential"),
]


@pytest.mark.parametrize(
    ("name", "content", "line", "words"), FAILURES, ids=lambda v: f"{v!r:.40}"
)
def test_a_failure_names_its_file_and_line(hame, name, content, line, words):
    report = hame("harness", "check", write_harness(hame, {name: content}), code=1).stdout
    assert re.search(f"^  fail   {name}:{line}: .*{re.escape(words)}", report, re.M), report
    assert "hunter22" not in report
    assert KEY not in report


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (MCP, stdio(env={"LOG_LEVEL": "debug", "API_KEY": "${KEY}", "USE_TOKEN": "true"})),
        (MCP, stdio(args=["--header", "Authorization: Bearer ${KEY}", "--sort-by", "price"])),
        (MCP, stdio(env={"CREDENTIALS": "/etc/service.json"}, cwd="${PLUGIN_ROOT}")),
        (MCP, http(headers={"Authorization": "Bearer ${KEY}", "Accept": "application/json"})),
        (HOOK, hook("Stop", 'TOKEN="$OTHER_TOKEN" sh -c "cat ${PLUGIN_ROOT}/harness.yaml && ls"')),
        (HOOK, hook("PreToolUse", "cat ${PLUGIN_ROOT}/instructions/*.md", "^(?!Read).*")),
    ],
)
def test_what_only_looks_wrong_passes(hame, name, content):
    hame("harness", "check", write_harness(hame, {name: content}))


@pytest.mark.parametrize(
    ("files", "place", "words"),
    [
        ({GREET: SKILL}, f"{GREET}:1", "no module lists `greet`"),
        ({CRITIC: DELEGATE}, f"{CRITIC}:1", "no module lists `critic`"),
        ({MCP: stdio()}, f"{MCP}:1", "no module lists `s`"),
        ({HOOK: hook("Stop", "true")}, f"{HOOK}:1", "no module lists `a`"),
        ({GREET: SKILL, YAML: listing(skills=["greet"])}, f"{YAML}:7", "never names the skill"),
        (
            {"instructions/setup.md": "line\n" * 41},
            "instructions/setup.md:41",
            "41 lines, over 40",
        ),
        ({"instructions/coding.md": "Text"}, "instructions/coding.md:1", "no session gets"),
        ({"instructions/setup.md": b"a\ncaf\xe9"}, "instructions/setup.md:2", "not UTF-8"),
        ({HOOK: hook("Stop", f"cat {HOOK}")}, f"{HOOK}:9", "session's directory"),
        ({HOOK: hook("Stop", "${PLUGIN_ROOT}/harness.yaml")}, f"{HOOK}:9", "not executable"),
    ],
)
def test_a_warning_lets_the_harness_load(hame, files, place, words):
    report = hame("harness", "check", write_harness(hame, files)).stdout
    assert re.search(f"^  warn   {place}: .*{words}", report, re.M), report


def test_the_config_sets_the_longest_page(hame):
    harness = write_harness(hame, {"instructions/setup.md": "line\n" * 41})
    config = hame.write("c.yaml", "harness: {page_warning_lines: 41}")
    assert hame.json("harness", "check", harness, "--config", config)["findings"] == []


def test_all_findings_come_in_one_run(hame):
    files = {YAML: listing(skills=["x"]) + "extra: 1\n", GREET: "", CRITIC: "", MCP: "", HOOK: ""}
    report = hame.json("harness", "check", write_harness(hame, files), code=1)
    failed = [each["file"] for each in report["findings"] if each["level"] == "fail"]
    assert failed == [CRITIC, YAML, YAML, HOOK, MCP, GREET]


@pytest.mark.parametrize("link", [GREET, "skills/greet", "skills", "notes/deep/file", YAML])
def test_a_link_that_leaves_the_folder_fails_and_is_not_read(hame, link):
    outside = write_harness(hame, {GREET: "", "notes/deep/file": ""}, "outside")
    harness = write_harness(hame)
    (harness / link).parent.mkdir(parents=True, exist_ok=True)
    (harness / link).unlink(missing_ok=True)
    (harness / link).symlink_to(outside / link)
    findings = hame.json("harness", "check", harness, code=1)["findings"]
    (failure,) = [each for each in findings if each["level"] == "fail"]
    assert (failure["file"], "leaves the harness" in failure["message"]) == (link, True)


def test_a_pipe_or_a_broken_link_fails_and_an_inner_link_does_not(hame):
    harness = write_harness(hame)
    (harness / "instructions/setup.md").symlink_to("guardrails.md")
    hame("harness", "check", harness)
    os.mkfifo(harness / "instructions/feedback.md")
    (harness / "loop").symlink_to("loop")
    report = hame("harness", "check", harness, code=1).stdout
    assert "neither a file nor a folder" in report
    assert "leads nowhere" in report


def test_a_file_in_other_letter_case_is_named(hame):
    harness = write_harness(hame, {"skills/greet/skill.md": SKILL})
    assert "rename skill.md" in hame("harness", "check", harness, code=1).stdout
    (harness / YAML).rename(harness / "Harness.yml")
    assert "rename Harness.yml" in hame("harness", "check", harness, code=1).stdout


def test_needs_name_the_fix_and_the_modules(hame):
    manifest = listing("deployment", mcp_servers=["broker"], hooks=["a"])
    broker = {"command": "no-broker", "env": {"K": "${BROKER_API_KEY}", "O": "${OPTIONAL:-}"}}
    files = {
        YAML: manifest + "environment: {python: requirements.txt, commands: [no-such], gpu: true}",
        "requirements.txt": "\ufeff# pins\r\npip>=9999  # far off\r\n-r more.txt\r\npip\r\n",
        "more.txt": "absent_one[x]==1 \\\n --hash=sha256:00\nabsent_two; python_version < '3'\n",
        MCP: servers(broker=broker),
        HOOK: hook("Stop", "no-linter --strict"),
    }
    harness = write_harness(hame, files)
    (hame.folder / "bin/python3").unlink()
    (hame.folder / "bin/python3").symlink_to(shutil.which("sh"))
    assert "cannot check the requirements" in hame("harness", "check", harness).stdout
    hame.env["PATH"] = os.path.dirname(sys.executable)
    report = hame("harness", "check", harness).stdout
    needs = [
        line for line in report.split("\n") if line.startswith("  needs  ") and "GPU" not in line
    ]
    fix = f"python3 -m pip install -r {harness}/requirements.txt"
    everywhere = "[setup, ideation, implementation, verification, feedback, learning, deployment]"
    assert re.fullmatch(rf"  needs  python: pip>=9999 \(installed [\d.]+\): {fix}  .*", needs[0])
    assert [line.removeprefix("  needs  ") for line in needs[1:]] == [
        f"python: absent_one==1 (not installed): {fix}  {everywhere}",
        f"no-such (command): install no-such, or put it on PATH  {everywhere}",
        "no-linter (command, for the a hook): install no-linter, or put it on PATH  [deployment]",
        "no-broker (command, for the broker server): install no-broker, or put it on PATH"
        "  [deployment]",
        "BROKER_API_KEY (env, for the broker server): add BROKER_API_KEY=... to .env"
        "  [deployment]",
    ]
    has_gpu = any(os.path.exists(f"/dev/{name}") for name in ("nvidiactl", "kfd", "dxg"))
    assert ("a GPU" in report) != has_gpu
    hame.write(".env", "export BROKER_API_KEY='x'\n")
    assert "BROKER_API_KEY" not in hame("harness", "check", harness).stdout


def test_the_hash_follows_paths_and_bytes_and_nothing_else(hame):
    def hash_of(folder, files):
        return hame.json("harness", "check", write_harness(hame, files, folder))["hash"]

    litter = {".git/HEAD": "x", "s/__pycache__/a.pyc": "x", ".kapso/sessions/a": "x"}
    assert hash_of("a", {"s/a": "1"}) == hash_of("b", {"s/a": "1", **litter})
    others = [{"s/a": "1"}, {"s/a": "2"}, {"s/b": "1"}, {"s/a1": ""}, {"s/a": "1", "s/b": ""}]
    assert len({hash_of(f"c{i}", files) for i, files in enumerate(others)}) == len(others)


def test_a_new_harness_passes_with_no_warning_and_overwrites_nothing(hame):
    assert "check ok (0 skills, 0 agents, 0 servers, 0 hooks)\nname     mine 0.1.0\n" in (
        hame("harness", "new", "deep/mine/").stdout
    )
    assert hame.json("harness", "check", "deep/mine")["findings"] == []
    assert "already there" in hame.refusal("harness", "new", "deep/mine")
    assert "lower-case" in hame.refusal("harness", "new", "My Harness", code=2)


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_harness_gets_a_report(hame, seed):
    chance = random.Random(seed)
    harness = shutil.copytree(PROBE, hame.folder / "h")
    pieces = [b"", b"\n", b"{", b"]", b'"', b": ", b"- ", b"\xff", b"null", b"${", b"---\n", b"*a"]
    for path in sorted(harness.rglob("*.[yjm]*")):
        data = path.read_bytes()
        at = chance.randrange(len(data))
        path.write_bytes(data[:at] + chance.choice(pieces) + data[at + chance.randrange(9) :])
    done = hame("harness", "check", harness, "--json", code=None)
    assert done.stderr == ""
    assert ('"ok": true' in done.stdout) == (done.returncode == 0)
