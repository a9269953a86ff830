"""The four adapters, with a script in place of each CLI that plays what the real one printed."""

import json
import tomllib

import pytest
from harnesses import listing, servers, write_harness
from support import PROBE, PROGRAM, ROOT, lines_of, wait_until

RECORDED = ROOT / "tests/data/hosts"
PROGRAMS = {
    "claude-code": "claude",
    "codex": "codex",
    "gemini-cli": "gemini",
    "opencode": "opencode",
}
LOGINS = {
    "claude-code": ".claude/.credentials.json",
    "codex": ".codex/auth.json",
    "gemini-cli": ".gemini/oauth_creds.json",
    "opencode": ".local/share/opencode/auth.json",
}
SETTINGS = {
    "claude-code": (".claude/settings.json", '{"model": "mine",\n"hooks": {"Stop": "personal"}}'),
    "codex": (".codex/config.toml", 'model = "mine"\n[mcp_servers.personal]\ncommand = "x"'),
    "gemini-cli": (".gemini/settings.json", '{"model": "mine", // a, }\n"hooks": "personal",}'),
    "opencode": (".config/opencode/opencode.json", '{"model": "mine",\n"mcp": {"personal": {}}}'),
}


@pytest.fixture(params=PROGRAMS)
def host(request, hame):
    hame.install("head")
    return request.param


def words(hame, host, script, harness=None):
    hame.write(
        f"bin/{PROGRAMS[host]}", f"#!/bin/sh\ndone={RECORDED / host}/done.jsonl\n{script}"
    ).chmod(0o755)
    return [
        "harness",
        "run",
        harness or write_harness(hame),
        "Go",
        "--host",
        host,
        "--dir",
        hame.project,
    ]


def play(hame, host, script, *flags, harness=None, code=0):
    return hame.json(*words(hame, host, script, harness), *flags, code=code)


def test_a_stream_gives_the_answer_the_usage_and_an_id_to_resume_with(hame, host):
    script = 'echo "$@" > arguments; cat > prompt; echo not JSON; cat $done'
    outcome = play(hame, host, script, "--model", "big", "--host-option", "args=--one two")
    usage = outcome["usage"]
    assert outcome["answer"] == "Done."
    assert (usage["input_tokens"], usage["cache_read_tokens"], usage["output_tokens"]) == (
        120,
        80,
        40,
    )
    assert (usage["usd"] is None) == (host in ("codex", "gemini-cli"))
    assert outcome["session"] in (RECORDED / host / "done.jsonl").read_text().split('"')
    assert all(
        given in (hame.project / "arguments").read_text() for given in ("--model big", "--one two")
    )
    play(hame, host, script, "--resume", outcome["name"])
    assert outcome["session"] in (hame.project / "arguments").read_text().split()
    assert (hame.project / "prompt").read_text() == "Go"


@pytest.mark.parametrize(("cause", "gemini_exit"), [("login", 401 % 256), ("limit", 429 % 256)])
def test_a_failure_has_its_cause(hame, host, cause, gemini_exit):
    script = (
        f"cat {RECORDED / host}/{cause}.jsonl; exit {gemini_exit if host == 'gemini-cli' else 1}"
    )
    assert play(hame, host, script, code=1)["failure"]["cause"] == cause


@pytest.mark.parametrize("script", ["true", "head -c -40 $done", "cat $done; exit 9", "echo '[]'"])
def test_a_stream_that_does_not_close_well_is_a_failure(hame, host, script):
    assert play(hame, host, script, code=1)["failure"]["cause"] == "crash"


def test_a_host_that_skips_the_hooks_fails_the_session(hame, host):
    hame.env["PROBE_SECRET"] = "x"
    assert play(hame, host, "cat $done", harness=PROBE, code=1)["failure"]["cause"] == "hooks"


def test_recorded_payloads_reach_hooks_in_one_shape_and_get_the_hosts_answer(hame, host):
    hame.env["PROBE_SECRET"] = "x"
    call = f'{PROGRAM} harness hook "${{HAME_SESSION%/*}}/hooks.json" {host}'
    payloads = RECORDED / host / "payloads.jsonl"
    loop = f"""while read -r line; do printf %s "$line" | {call}; done < {payloads}"""
    play(hame, host, f"{loop} > answers; cat $done", harness=PROBE)
    seen = lines_of(hame.project / "witness.jsonl")
    calls = [
        (p["tool_name"], p["tool_input"]) for p in seen if p["hook_event_name"] == "PreToolUse"
    ]
    assert [name for name, _ in calls[:4]] == ["Write", "Bash", "Bash", "mcp__demo__echo"]
    assert calls[0][1]["file_path"] == "/home/user/project/locked.txt"
    result = next(p["tool_response"] for p in seen if p["hook_event_name"] == "PostToolUse")
    assert result["stdout"].strip() == "hello"
    answers = lines_of(hame.project / "answers")
    denials = [each.get("deny" if host == "opencode" else "reason") for each in answers]
    assert [reason for reason in denials if reason][:2] == [
        "MARK-FILE-DENIED",
        "MARK-SHELL-DENIED",
    ]


def test_the_users_model_comes_along_and_their_hooks_and_servers_do_not(hame, host):
    name, text = SETTINGS[host]
    hame.write(name, "\ufeff" + text.replace("\n", "\r\n"))
    play(hame, host, f"cat ~/{name} > staged; cat $done")
    staged = (hame.project / "staged").read_text()
    assert (tomllib if host == "codex" else json).loads(staged)["model"] == "mine"
    assert "personal" not in staged
    path = hame.write(name, text.replace("\n", "\n]\n"))
    assert f"{path}:2: " in hame.refusal(*words(hame, host, "true"))


def test_a_servers_arguments_stay_text(hame, host):
    odd = ["it's", 'a "b" \\', "$HOME `id` $(id)", "${not a variable}", "", "x\ny"]
    arguments = ["-c", "import os, sys; print([*sys.argv[1:], os.environ['A']])", *odd, "${KEY}"]
    server = {"command": "python3", "args": arguments, "env": {"A": "${UNSET:-'$x\"} ${KEY}"}}
    files = {"mcp.json": servers(s=server), "harness.yaml": listing(mcp_servers=["s"])}
    hame.env["KEY"] = "a' $b"
    play(hame, host, "~/servers/s > got; cat $done", harness=write_harness(hame, files))
    assert (
        hame.project / "got"
    ).read_text() == f"""{[*odd, "a' $b", "'$x" + chr(34) + " a' $b"]}\n"""


def test_a_key_in_dotenv_is_used_only_where_there_is_no_login(hame, host):
    names = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENCODE_API_KEY"]
    hame.write(".env", "".join(f"{name}=x\n" for name in names))
    for expected in (1, 0):
        play(hame, host, "env | grep -c _API_KEY > keys; cat $done")
        assert int((hame.project / "keys").read_text()) == expected
        hame.write(LOGINS[host], "{}")


def test_another_hosts_key_is_not_passed_on(hame, host):
    keys = {
        "claude-code": "ANTHROPIC_API_KEY",
        "codex": "OPENAI_API_KEY",
        "gemini-cli": "GEMINI_API_KEY",
    }
    hame.env |= dict.fromkeys(keys.values(), "x")
    play(hame, host, "env | grep _API_KEY > keys; cat $done")
    passed = {line[:-2] for line in (hame.project / "keys").read_text().split()}
    assert passed == ({keys[host]} if host in keys else set(keys.values()))


OLD = {"oauth": {"access": "a1", "refresh": "r1"}}
NEW = {"oauth": {"access": "a2", "refresh": "r2", "expires": 5}}


def rewrite(host, login):
    path = f"~/{LOGINS[host]}"
    return f"echo '{json.dumps(login)}' > ~/draft; mv ~/draft {path}"


def test_a_refresh_on_either_side_reaches_the_other_during_the_session(hame, host):
    own = hame.write(LOGINS[host], json.dumps(OLD))
    wait = f"until grep -q r3 ~/{LOGINS[host]}; do sleep 0.01; done"
    process = hame.start(*words(hame, host, f"{rewrite(host, NEW)}; {wait}; cat $done"))
    wait_until(lambda: json.loads(own.read_text()) == NEW)
    assert own.stat().st_mode & 0o077 == 0
    own.write_text('{"oauth": {"refresh": "r3"}}')
    process.communicate(timeout=30)
    assert process.returncode == 0
    assert b'"r3"' not in hame.stored_bytes()


@pytest.mark.parametrize(
    "login", [{}, [], {"oauth": {"access": "", "refresh": None}}, {**OLD, "other": {"url": "x"}}]
)
def test_a_session_cannot_log_the_user_out_or_add_an_account(hame, host, login):
    own = hame.write(LOGINS[host], json.dumps(OLD))
    play(hame, host, f"{rewrite(host, login)}; cat $done")
    assert own.read_text() == json.dumps(OLD)


def test_a_refresh_that_a_killed_hame_missed_is_saved_by_the_next_session(hame, host):
    own = hame.write(LOGINS[host], json.dumps(OLD))
    process = hame.start(*words(hame, host, "touch started; sleep 600"))
    wait_until((hame.project / "started").exists)
    process.kill()
    process.communicate()
    wait_until(lambda: hame.processes() == [])
    (copy,) = hame.home.glob(f"sessions/*/home/{LOGINS[host]}")
    copy.write_text(json.dumps(NEW))
    play(hame, host, f"cat ~/{LOGINS[host]} > used; cat $done")
    assert json.loads(own.read_text()) == json.loads((hame.project / "used").read_text()) == NEW
    assert not copy.exists()
