"""The inbox, usage limits, logins and metered budgets."""

import json

import pytest
from campaigns import RAISE, by_attempt
from harnesses import hook, listing
from support import wait_until

# Speaks Claude Code's stream. Each file in the ledger's `faults` fails one implementation run.
CLAUDE = """\
#!/usr/bin/env python3
import json, os, sys, time
from pathlib import Path
ledger, module, words = Path("{ledger}"), os.environ["HAME_MODULE"], sys.argv
how = "--resume" if "--resume" in words else "--session-id"
session = words[words.index(how) + 1]
with open(ledger / "runs", "a") as runs:
    print(module, how, session, file=runs)
print(json.dumps(dict(type="system", subtype="init", session_id=session)))
used = dict(inputTokens=90, outputTokens=10, costUSD={usd})
result = dict(type="result", subtype="success", result="Add one.", modelUsage=dict(m=used))
faults = sorted(ledger.glob("faults/*"))
if module == "implementation" and faults:
    status = int(faults[0].read_text())
    faults[0].unlink()
    if status == 0:
        usage = dict(id="m", usage=dict(input_tokens=7))
        print(json.dumps(dict(type="assistant", session_id=session, message=usage)), flush=True)
        time.sleep(100)
    limit = dict(status="rejected", resetsAt=int(time.time()) + 4)
    print(json.dumps(dict(type="rate_limit_event", rate_limit_info=limit)))
    result |= dict(is_error=True, api_error_status=status, result="refused")
elif module == "implementation":
    Path("value").write_text(str(int(Path("value").read_text()) + 1))
elif module == "feedback":
    Path(os.environ["HAME_OUTPUT"]).write_text('{{"valid": true}}')
print(json.dumps(result))
"""


def on_claude(campaign, *faults, usd=0.25):
    hame = campaign.hame
    hame.write("bin/claude", CLAUDE.format(ledger=campaign.ledger, usd=usd)).chmod(0o755)
    for number, status in enumerate(faults):
        hame.write(f"ledger/faults/{number}", str(status))
    campaign.host = []


def implementation_runs(campaign):
    return [run.split()[1:] for run in campaign.logged("runs") if run.startswith("implementation")]


def asks_once(campaign, key="login:broker"):
    return f"grep -q MARK-REPLY $PROMPT || {{ touch begun; {campaign.ask} {key}; exit; }}; {RAISE}"


def test_a_request_stops_the_campaign_and_a_reply_continues_the_session(campaign):
    hame = campaign.hame
    campaign.agent(implementation=by_attempt(asks_once(campaign), RAISE))
    assert "Request 1 from attempt-1: login:broker" in campaign.build().stdout
    status = campaign.record("status")
    assert (status["state"], status["stop_reason"]) == ("waiting", "waiting_for_user")
    assert campaign.column("state") == ["waiting"]
    [request] = hame.json("inbox")["requests"]
    assert (request["campaign"], request["fix"]) == (str(campaign.root), "log in")
    assert f"hame inbox reply {campaign.root} 1" in hame("inbox", campaign.root).stdout
    campaign.resume()
    assert campaign.logged("sessions").count("attempt-1") == 1

    for secret in ("sk-ant-api03-" + "a1B2" * 12, "BROKER_API_KEY=9f8e7d6c5b4a3f2e1d0c"):
        assert "looks like a credential" in hame.refusal("inbox", "reply", f"use {secret}")
    assert "no request 2 is open" in hame.refusal("inbox", "reply", campaign.root, 2, "done")
    assert "no text" in hame.refusal("inbox", "reply", campaign.root, code=2)
    hame("inbox", "reply", "[MARK-REPLY, done]")
    assert "[MARK-REPLY, done]" in campaign.prompt("attempt-1")
    assert len(campaign.record("sessions/attempt-1/session")["runs"]) == 2
    assert campaign.files("attempt-1") == ["begun", "value"]
    assert campaign.delivered() == ("attempt-2", 12)
    assert hame("inbox").stdout == "No request is open.\n"


def test_setup_can_ask_too(campaign):
    campaign.harness("setup")
    campaign.agent(setup=asks_once(campaign))
    campaign.build()
    assert campaign.record("status")["phase"] == "harness_setup"
    campaign.hame("inbox", "reply", campaign.root, "MARK-REPLY")
    assert campaign.delivered() == ("attempt-2", 12)


def test_a_request_pauses_only_its_lane(campaign):
    hame = campaign.hame
    last = f"until [ -e $LEDGER/feedback_attempt-1 ]; do sleep 0.05; done; {RAISE}"
    campaign.agent(implementation=by_attempt(asks_once(campaign), RAISE, RAISE, last))
    engine = hame.start(*campaign.words("--lanes", 2, experiments=4))
    wait_until(
        lambda: "attempt-4" in campaign.logged("sessions") and hame.json("inbox")["requests"]
    )
    assert campaign.column("state") == ["waiting", "accepted", "accepted", "running"]
    assert "running campaign has your reply" in hame("inbox", "reply", 1, "MARK-REPLY").stdout
    engine.communicate(timeout=60)
    assert campaign.column("state") == ["accepted"] * 4


def test_the_launch_names_the_first_installed_host_and_who_pays(campaign):
    on_claude(campaign)
    login = campaign.hame.write(".claude/.credentials.json", "{}")
    said = campaign.build("--model", "big", experiments=0).stderr
    assert f"Host: claude-code, model big, billed to the login in {login}\n" in said
    campaign.hame.env["ANTHROPIC_API_KEY"] = "dummy"
    assert "billed to the key ANTHROPIC_API_KEY" in campaign.resume().stderr


def test_the_config_chooses_host_and_model_by_module(campaign):
    on_claude(campaign)
    campaign.configure(
        hosts={"command": {"run": f"sh {campaign.hame.folder}/agent.sh"}},
        campaign={"modules": {"ideation": {"host": "command", "model": "small"}}},
    )
    campaign.build(experiments=1)
    names = ("ideation/iter1/member1", "attempt-1")
    sessions = [campaign.record(f"sessions/{name}/session") for name in names]
    assert [(s["host"], s["model"]) for s in sessions] == [
        ("command", "small"),
        ("claude-code", ""),
    ]


def test_a_usage_limit_pauses_the_campaign_and_its_clock(campaign):
    on_claude(campaign, 429)
    assert "is at its usage limit" in campaign.build(experiments=1).stderr
    assert campaign.column("state") == ["accepted"]
    [(_, first), second] = implementation_runs(campaign)
    assert second == ["--resume", first]
    [paused] = campaign.journal("session_paused")
    continued = next(entry for entry in campaign.journal("session_began") if entry["continues"])
    assert continued["at"][:19] > paused["at"][:19]
    assert continued["clock"] - paused["clock"] < 2, "the wait itself was over 3 s"


def test_a_lost_login_goes_to_the_inbox(campaign):
    on_claude(campaign, 401)
    assert "log in to claude-code again" in campaign.build(experiments=1).stdout
    campaign.hame("inbox", "reply", "logged in")
    assert campaign.column("state") == ["accepted"]
    assert implementation_runs(campaign)[1][0] == "--resume"


@pytest.mark.parametrize(("how", "flag"), [("terminate", "--resume"), ("kill", "--session-id")])
def test_a_session_that_was_cut_off_is_charged_and_goes_on(campaign, how, flag):
    on_claude(campaign, 0)
    stream = campaign.records / "sessions/attempt-1/stream.jsonl"
    engine = campaign.hame.start(*campaign.words(experiments=1))
    wait_until(lambda: stream.exists() and "input_tokens" in stream.read_text())
    getattr(engine, how)()
    engine.communicate()
    campaign.resume()
    assert implementation_runs(campaign)[1][0] == flag
    assert campaign.record("status")["spent"]["tokens"] == 307
    assert campaign.delivered() == ("attempt-1", 11)


@pytest.mark.parametrize(("dial", "cap"), [("usd", 1.7), ("tokens", 700)])
def test_dollars_and_tokens_are_capped_across_resumes(campaign, dial, cap):
    on_claude(campaign)
    campaign.build(f"--budget-{dial}", cap, experiments=1)
    campaign.resume("--budget-experiments", 9)
    status = campaign.record("status")
    assert (status["spent"]["usd"], status["spent"]["tokens"]) == (1.5, 600)
    assert status["stop_reason"] == f"budget_{dial}"


def test_a_dollar_cap_that_reads_nothing_stops_the_campaign(campaign):
    on_claude(campaign, usd=0)
    campaign.build("--budget-usd", 5, code=1)
    assert campaign.record("status")["stop_reason"] == "unmetered"
    assert len(campaign.logged("runs")) == 1


def test_a_host_that_skips_the_hooks_fails_the_session(campaign):
    on_claude(campaign)
    guard = hook("PreToolUse", "exit 2")
    campaign.harness(
        files={"harness.yaml": listing(hooks=["guard"]), "hooks/guard/hook.json": guard}
    )
    campaign.build(experiments=1)
    assert "did not load the harness's hooks" in json.dumps(campaign.column("failure"))
    assert campaign.delivered() == ("start", 10)


def test_a_reply_outlives_a_stop(campaign):
    hang = "[ -e $LEDGER/hanging ] || { touch $LEDGER/hanging; sleep 100; }"
    campaign.agent(implementation=f"{asks_once(campaign)}; {hang}")
    campaign.build(experiments=1)
    engine = campaign.hame.start("inbox", "reply", "MARK-REPLY")
    wait_until((campaign.ledger / "hanging").exists)
    engine.terminate()
    engine.communicate()
    campaign.resume()
    assert campaign.delivered() == ("attempt-1", 11)
