"""`hame plugin check --live` on the real CLIs, whole and broken, and on one that it never met."""

import pytest
from clis import PROGRAMS, ClaudeCode, Codex
from support import Hame, files_under

# Starts the CLI without a flag and its value.
WRAPPER = """#!/bin/bash
words=()
while (($#)); do
  case $1 in {flags}) shift ;; *) words+=("$1") ;; esac
  shift
done
{before}
exec {program} "${{words[@]}}"
"""

# It does not stream, and has a shell of its own design and no MCP.
STRANGER = """
import json, os, subprocess, sys, urllib.request
properties = {"cmd": {"type": "array"}, "risk": {"enum": ["low", "high"]}}
schema = {"type": "object", "properties": properties, "required": ["cmd", "risk"]}
tools = [{"type": "function", "function": {"name": "use_terminal", "parameters": schema}}]
messages = [{"role": "user", "content": sys.stdin.read()}]

def ask(**more):
    body = json.dumps({"messages": messages, **more}).encode()
    reply = urllib.request.urlopen(os.environ["STRANGER_URL"] + "/chat/completions", body)
    return json.load(reply)["choices"][0]["message"]

assert "USERS_OWN" not in os.environ
title = ask()
while (said := ask(tools=tools)).get("tool_calls"):
    given = json.loads(said["tool_calls"][0]["function"]["arguments"])
    assert given["risk"] == "low"
    output = subprocess.run(given["cmd"], capture_output=True, text=True).stdout
    messages += [said, {"role": "tool", "content": output}]
print(said["content"])
"""


def only(kind):
    return pytest.mark.parametrize("cli", [kind()], ids=[kind.name])


@pytest.fixture
def author(tmp_path):
    user = Hame(tmp_path)
    user.install("node", "rg", "git", "ps", "pgrep")
    (tmp_path / "tmp").mkdir()
    user.env |= {"TMPDIR": str(tmp_path / "tmp"), "USERS_OWN": "variable"}
    return user


def check(author, host, *flags, code=0):
    """The live checks, by their results and then their names."""
    report = author.json("plugin", "check", f"host-{host}", "--live", *flags, code=code)
    checks = report["plugins"][0]["checks"]
    first = [each["check"] for each in checks].index("the CLI reaches the model")
    found = {"ok": {}, "fail": {}, "skip": {}}
    for each in checks[first:]:
        found[each["result"]][each["check"]] = each["detail"]
    assert author.processes() == []
    assert list((author.folder / "tmp").iterdir()) == []
    return found


def flags_for(author, cli, program=None, model=None):
    """Sets the CLI up in a folder for --home, as its user would in a real home."""
    (author.folder / "setup").mkdir()
    setup = Hame(author.folder / "setup")
    (setup.folder / "bin/python3").unlink()
    setup.env = {}
    cli.configure(setup, "{url}")
    flags = ["--home", "setup", "--model", model or cli.model]
    flags += ["--host-option", f"program={program or PROGRAMS / cli.program}"]
    return flags + [f"--env={name}={value}" for name, value in setup.env.items()]


def check_broken(author, cli, flags, before=""):
    text = WRAPPER.format(flags=flags, before=before, program=PROGRAMS / cli.program)
    author.write("wrapper", text).chmod(0o755)
    return check(author, cli.name, *flags_for(author, cli, "./wrapper"), code=1)["fail"]


def test_a_stock_adapter_passes_every_check(author, cli):
    flags = flags_for(author, cli)
    for name in (".claude/settings.json", ".codex/config.toml", ".gemini/settings.json"):
        author.write(name, "whoever reads this fails {")
    before = files_under(author.folder, but=("home",))
    found = check(author, cli.name, *flags)
    assert (found["fail"], found["skip"], len(found["ok"])) == ({}, {}, 16)
    assert found["ok"]["a PreToolUse hook rewrites a command"] == ""
    assert files_under(author.folder, but=("home",)) == before


@only(Codex)
def test_tools_are_found_inside_code_mode(author, cli):
    found = check(author, cli.name, *flags_for(author, cli, model="gpt-6.2-sol"))
    assert (found["ok"]["a shell command runs"], found["skip"]) == ("with `exec`", {})


@only(ClaudeCode)
def test_hooks_that_are_claimed_but_not_loaded_fail(author, cli):
    failed = check_broken(author, cli, "--settings")
    assert "`hook_command`" in failed.pop("a PreToolUse hook denies a command")
    assert "out of `hook_events`" in failed.pop("a Stop hook sends the agent back")
    assert "SessionStart" in failed.pop("the final answer is read")
    assert failed == {}


@only(ClaudeCode)
def test_a_hook_that_misses_a_servers_tool_fails(author, cli):
    only_bash = """sed -i '/"PreToolUse"/{n;s/{/{"matcher": "Bash",/}' $(grep -rl PreToolUse ~)"""
    [detail] = check_broken(author, cli, "--none", only_bash).values()
    assert "`mcp__liveserver__mirror_variable`" in detail


@only(ClaudeCode)
def test_a_lost_resume_server_and_skill_fail(author, cli):
    failed = check_broken(author, cli, "--resume|--mcp-config", 'rm -rf "$HOME/.claude/skills"')
    assert "`resume`" in failed.pop("a resume continues the conversation")
    assert "`servers`" in failed.pop("an MCP server's tool is called")
    assert "`skills_folder`" in failed.pop("a skill is offered or readable")
    assert failed == {}


@only(ClaudeCode)
def test_a_secret_in_a_file_fails_although_the_file_is_deleted(author, cli):
    failed = check_broken(author, cli, "--none", 'echo "# $LIVE_SECRET" | tee -a ~/servers/* >&-')
    assert "servers/liveserver" in failed.pop(
        "a server's variable is filled in, and is in no file"
    )
    assert failed == {}


def test_an_unknown_cli_is_held_to_its_facts(author):
    run = f"run=python3 {author.write('stranger.py', STRANGER)}"
    found = check(author, "command", "--host-option", run, "--env", "STRANGER_URL={url}", code=1)
    assert list(found["fail"]) == ["an MCP server's tool is called"]
    assert "use_terminal" in found["fail"]["an MCP server's tool is called"]
    assert found["ok"]["a skill is offered or readable"] == "read"
    assert found["ok"]["a Stop hook sends the agent back"] == "fired by Hame"
    assert "`hook_events`" in found["skip"]["a PreToolUse hook denies a command"]
    assert "`meters`" in found["skip"]["tokens are metered"]


def test_a_shell_with_names_of_its_own_is_named_by_a_flag(author):
    source = STRANGER.replace("use_terminal", "sh").replace('"cmd"', '"line"')
    flags = ["--host-option", f"run=python3 {author.write('stranger.py', source)}"]
    flags += ["--env", "STRANGER_URL={url}"]
    lost = check(author, "command", *flags, code=1)
    assert "--shell-tool" in lost["fail"]["a shell command runs"]
    assert "a skill is offered or readable" in lost["skip"]
    found = check(author, "command", *flags, "--shell-tool", "sh:line", code=1)
    assert found["ok"]["a shell command runs"] == "with `sh`"
    assert found["ok"]["a skill is offered or readable"] == "read"


def test_a_cli_that_asks_no_model_fails_once_with_what_it_said(author):
    found = check(author, "command", "--host-option", "run=echo No account >&2; exit 3", code=1)
    [detail] = found["fail"].values()
    assert "{url}" in detail
    assert "No account" in detail
    assert found["ok"] == {}


def test_a_cli_that_is_not_installed_is_named(author):
    done = author("plugin", "check", "host-codex", "--live", code=1)
    assert "npm install" in done.stdout + done.stderr
