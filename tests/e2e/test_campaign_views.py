"""`watch`, `trace` and `report`."""

import os
import pty
import signal
import subprocess

import pytest
from campaigns import RAISE
from support import PROGRAM, wait_until

HELD = f"touch $LEDGER/began; until [ -e $LEDGER/go ]; do sleep 0.05; done; {RAISE}"


@pytest.mark.parametrize("verb", ["watch", "trace", "report", "inbox"])
def test_a_folder_with_no_campaign_is_named(hame, verb):
    assert f"there is no campaign in {hame.folder}/nowhere" in hame.refusal(verb, "nowhere")


def test_watch_follows_a_campaign_on_a_terminal(campaign):
    campaign.agent(implementation=HELD)
    engine = campaign.hame.start(*campaign.words())
    wait_until((campaign.ledger / "began").exists)
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [PROGRAM, "watch", campaign.root], env=campaign.hame.env, stdout=terminal
    ):
        shown = b""
        while b"Lane 1:    attempt-1, implementation" not in shown:
            shown += os.read(screen, 4096)
        (campaign.ledger / "go").touch()
        while b"Delivered: attempt-2" not in shown:
            shown += os.read(screen, 4096)
    engine.communicate()
    assert b"State:     finished" in shown.split(b"\x1b[J")[-1]


def test_watch_tells_a_stalled_engine(campaign):
    campaign.agent(implementation=HELD)
    engine = campaign.hame.start(*campaign.words())
    wait_until((campaign.ledger / "began").exists)
    engine.send_signal(signal.SIGSTOP)
    os.waitpid(engine.pid, os.WUNTRACED)
    os.utime(campaign.records / "status.json", (0, 0))
    assert "stalled" in campaign.hame("watch", campaign.root).stdout
    engine.send_signal(signal.SIGCONT)
    wait_until(lambda: campaign.hame.json("watch", campaign.root)["state"] == "running")
    (campaign.ledger / "go").touch()
    engine.communicate()


def test_an_agents_text_cannot_drive_the_terminal(campaign):
    campaign.agent(ideation="printf 'Go \\033]0;title\\007 \\377 on.'", implementation="exit 1")
    built = campaign.build(experiments=1)
    shown = [campaign.hame(verb, campaign.root).stdout for verb in ("trace", "watch")]
    assert "Go ?]0;title? \ufffd on." in shown[0]
    assert "\x1b" not in "".join([built.stderr, *shown])


@pytest.mark.parametrize("scores", [("0", "0"), ("1e99", "-1e99"), ("1e-320", "0"), ("x", "y")])
def test_a_report_can_be_drawn_from_any_scores(campaign, scores):
    campaign.hame.write("repo/value", scores[0])
    campaign.agent(implementation=f"echo {scores[1]} > value")
    campaign.build(experiments=1, code=None)
    campaign.hame("report", campaign.root, "--out", "r.html")
    page = (campaign.hame.folder / "r.html").read_text()
    assert 'id="attempt-1"' in page
    assert "nan" not in page
