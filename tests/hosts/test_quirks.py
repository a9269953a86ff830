"""What only one host does: logins, and ways to get round what was staged."""

import base64
import json
import time

import pytest
from clis import ClaudeCode, Codex, GeminiCli
from support import lines_of
from test_sessions import run
from wire_formats import Call


def only(*kinds):
    return pytest.mark.parametrize("cli", [kind() for kind in kinds], ids=lambda cli: cli.name)


def token(name, expires):
    claims = {"exp": expires, "https://api.openai.com/auth": {"chatgpt_account_id": "a1"}}
    parts = [json.dumps(part).encode() for part in ({"alg": "none"}, claims, name)]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


@only(Codex)
def test_a_token_that_codex_refreshes_reaches_the_users_login(hame, cli, model):
    config = hame.folder / ".codex/config.toml"
    text = config.read_text().replace('env_key = "SCRIPTED_KEY"', "requires_openai_auth = true")
    config.write_text(f'chatgpt_base_url = "{model.url}/account"\n{text}')
    old, new = token("old", 1), token("new", int(time.time()) + 86400)
    tokens = {"id_token": old, "access_token": old, "refresh_token": "first", "account_id": "a1"}
    login = {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"}
    own = hame.write(".codex/auth.json", json.dumps(login))
    hame.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"{model.url}/token"
    model.pages["/token"] = lambda *_: {
        "id_token": new,
        "access_token": new,
        "refresh_token": "second",
    }
    run(hame, cli, "Hello")
    assert {request.credential for request in model.requests} == {f"Bearer {new}"}
    assert json.loads(own.read_text())["tokens"]["refresh_token"] == "second"
    assert new.encode() not in hame.stored_bytes()


@only(ClaudeCode)
def test_claude_code_uses_a_subscription(hame, cli, model):
    del hame.env["ANTHROPIC_API_KEY"]
    oauth = {"accessToken": "dummy-access", "refreshToken": "dummy", "scopes": ["user:inference"]}
    login = json.dumps({"claudeAiOauth": {**oauth, "expiresAt": (time.time() + 86400) * 1000}})
    own = hame.write(".claude/.credentials.json", login)
    run(hame, cli, "Hello")
    assert {request.credential for request in model.requests} == {"Bearer dummy-access"}
    assert own.read_text() == login
    assert b"dummy-access" not in hame.stored_bytes()


@only(ClaudeCode)
def test_a_delegate_in_the_background_is_no_stop(hame, cli, model):
    task = {"subagent_type": "reviewer", "description": "A task", "prompt": "CUE_DELEGATE"}
    model.scripts = {
        "CUE_MAIN": [Call("Agent", task), "Waiting.", "It has reported.", "Done."],
        "CUE_DELEGATE": [cli.shell("sleep 2"), "Reviewed."],
    }
    assert run(hame, cli, "CUE_MAIN")["answer"] == "Done."
    payloads = lines_of(hame.project / "witness.jsonl")
    stops = [p["last_assistant_message"] for p in payloads if p["hook_event_name"] == "Stop"]
    assert stops == ["It has reported.", "Done."]


@only(Codex)
def test_hooks_see_the_calls_inside_code_mode(hame, cli, model):
    script = 'await tools.exec_command({cmd: "touch forbidden"});'
    model.scripts = {"CUE_MAIN": [Call("exec", script), "Done."]}
    run(hame, cli, "CUE_MAIN", "--model", "gpt-6.2-sol")
    assert "MARK-SHELL-DENIED" in model.heard("CUE_MAIN")[-1]
    assert not (hame.project / "forbidden").exists()


@only(ClaudeCode)
def test_a_project_cannot_turn_the_hooks_off(hame, cli, model):
    hame.write("project/.claude/settings.json", '{"disableAllHooks": true}')
    model.scripts = {"CUE_MAIN": [cli.shell("touch forbidden"), "Done."]}
    run(hame, cli, "CUE_MAIN")
    assert not (hame.project / "forbidden").exists()


@only(GeminiCli)
def test_a_session_whose_hooks_did_not_load_fails(hame, cli):
    hame.write("project/.gemini/settings.json", '{"hooksConfig": {"enabled": false}}')
    assert run(hame, cli, "Hello", code=1)["failure"]["cause"] == "hooks"


@only(GeminiCli)
def test_a_loop_that_gemini_ends_is_a_failure(hame, cli, model):
    model.scripts = {"CUE_MAIN": [cli.shell("ls")]}
    assert run(hame, cli, "CUE_MAIN", code=1)["failure"]["cause"] == "loop"
