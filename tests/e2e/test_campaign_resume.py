"""A campaign survives kills, interruptions and changes around it, or says why it cannot."""

import collections
import random
import shutil
import signal
import time

import pytest
from campaigns import RAISE, VALID, VOID, Campaign, by_attempt
from support import TEST_PLUGINS, Hame, files_under, wait_until

HANG = "[ -e $LEDGER/go ] || { touch half $LEDGER/hanging; sleep 100; }"


def eventful(folder):
    """A deterministic campaign with every kind of step, and attempts that end in each way."""
    folder.mkdir()
    campaign = Campaign(Hame(folder))
    campaign.hame.write("data/rows", "1\n")
    campaign.evaluator("echo held: $(cat value)", "holdout")
    campaign.harness("setup", "verification")
    campaign.inputs += ["--data", "data", "--holdout", "holdout"]
    campaign.agent(
        setup="mkdir -p prepared/p; echo 3 > prepared/p/step; echo Stated. > $HAME_OUTPUT",
        implementation="echo $N >> log; sleep 0.01\n"
        "echo $(($(cat value) + N * $(cat prepared/p/step) % 7 - 2)) > value\n"
        "[ $((N % 5)) = 4 ] && rm value; true",
        verification=f"if [ $N = 2 ]; then echo '{VOID}' > $HAME_OUTPUT; else {VALID}; fi",
    )
    return campaign


def outcome(campaign):
    trees = [campaign.git("rev-parse", f"{name}^{{tree}}") for name in campaign.column("branch")]
    solution = campaign.record("solution")
    assert campaign.git("rev-parse", "HEAD") == solution.pop("commit")
    assert campaign.git("status", "--porcelain") == ""
    measured = [
        (run["attempt"], run["series"], run["score"]) for run in campaign.journal("measured")
    ]
    ended = [entry["attempt"] for entry in campaign.journal("session_ended")]
    episodes = campaign.hame.export(solution["id"])
    return {
        "solution": solution | {"id": None, "harness": None},
        "attempts": campaign.column("parent", "state", "score"),
        "trees": trees,
        "measured": measured,
        "sessions": ended,
        "episodes": [
            (e["episode_id"], e.get("outcome")) for e in episodes if ".cut-" not in e["episode_id"]
        ],
    }


def test_a_hundred_kills_change_nothing_and_repeat_nothing(tmp_path):
    calm = eventful(tmp_path / "calm")
    began = time.monotonic()
    calm.build(experiments=6)
    lifetime = (time.monotonic() - began) / 5
    expected = outcome(calm)
    moments = random.Random(5)
    kills = 0
    while kills < 100:
        campaign = eventful(tmp_path / f"after-{kills}-{moments.random()}")
        journal = campaign.records / "journal.jsonl"
        kills_before = kills
        while True:
            is_launched = journal.exists() and b"\n" in journal.read_bytes()
            resume = ["build", "--output", campaign.root, "--resume"]
            engine = campaign.hame.start(
                *(resume if is_launched else campaign.words(experiments=6))
            )
            # They grow longer, so that even a slow step gets done.
            time.sleep(moments.uniform(0, lifetime * 1.05 ** (kills - kills_before)))
            engine.kill()
            said = engine.communicate()[1]
            if engine.returncode != -signal.SIGKILL:
                assert engine.returncode == 0, said
                break
            kills += 1
        assert outcome(campaign) == expected
        # Only the one step that a kill cut off is run again.
        runs, calm_runs = (
            len(c.logged("sessions") + c.logged("evaluation")) for c in (campaign, calm)
        )
        assert runs - calm_runs <= kills - kills_before
        cut = collections.Counter(
            e["kept_as"].split(".")[0] for e in campaign.journal("session_abandoned")
        )
        started = collections.Counter(campaign.logged("sessions"))
        assert all(count <= 1 + cut[name] for name, count in started.items())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
@pytest.mark.parametrize("during", ["session", "evaluation"])
def test_a_stopped_engine_leaves_no_process_and_spends_no_experiment(campaign, stop, during):
    hame = campaign.hame
    if during == "session":
        campaign.agent(implementation=by_attempt(RAISE, f"{RAISE}; {HANG}"))
    else:
        hang = f"LEDGER={campaign.ledger}; [ $(cat value) = 12 ] && {{ {HANG}; }}"
        campaign.evaluator(f"{hang}; echo score: $(cat value)")
    engine = hame.start(*campaign.words())
    wait_until((campaign.ledger / "hanging").exists)
    assert "another engine is running" in campaign.resume(code=1).stderr
    engine.send_signal(stop)
    said = engine.communicate(timeout=30)[1]
    if stop == signal.SIGKILL:
        wait_until(lambda: not hame.processes())
    else:
        assert (engine.returncode, hame.processes()) == (1, [])
        assert "--resume` goes on" in said
    expected = "dead" if stop == signal.SIGKILL else "stopped"
    assert hame.json("watch", campaign.root)["state"] == expected
    (campaign.ledger / "go").touch()
    campaign.resume()
    assert campaign.column("state", "score") == [("accepted", 11), ("accepted", 12)]
    assert campaign.files("attempt-2") == ["value"]


def test_resuming_a_finished_campaign_runs_nothing_even_after_a_move(campaign):
    campaign.hame.write("data/rows", "1")
    campaign.build("--data", "data", "--unconfined")
    before = files_under(campaign.ledger)
    for name in ("repo", "evaluation", "data"):
        shutil.rmtree(campaign.hame.folder / name)
    campaign.root = shutil.copytree(campaign.root, campaign.hame.folder / "moved")
    campaign.records = campaign.root / ".kapso"
    campaign.resume()
    assert files_under(campaign.ledger) == before
    campaign.resume("--budget-experiments", 3)
    assert campaign.delivered() == ("attempt-3", 13)


def test_the_clock_survives_a_resume_and_stops_between(campaign):
    campaign.agent(implementation=f"sleep 1; {RAISE}")
    campaign.build(experiments=1)
    first = campaign.record("status")["spent"]["minutes"]
    campaign.resume("--budget-minutes", first * 0.9, "--budget-experiments", 5)
    assert campaign.record("solution")["stop_reason"] == "budget_minutes"
    assert campaign.record("status")["spent"]["minutes"] >= first > 1 / 60
    assert len(campaign.column("state")) == 1


def refusal(campaign, *flags):
    before = files_under(campaign.root)
    said = campaign.resume(*flags, code=1).stderr
    assert files_under(campaign.root) == before
    return said


def test_a_resume_needs_the_launchs_harness(campaign):
    hame = campaign.hame
    folder = campaign.harness("ideation", files={"old.txt": "x"})
    campaign.build(experiments=1)
    recorded = campaign.record("launch")["harness"]["hash"]
    shutil.copytree(folder, hame.folder / "copy")
    hame.write("h/instructions/ideation.md", "edited")
    (folder / "old.txt").rename(folder / "new.txt")
    said = refusal(campaign)
    now = hame.json("harness", "check", "h")["hash"]
    expected = ["changed  instructions/ideation.md", "added    new.txt", "removed  old.txt"]
    assert all(part in said for part in [*expected, recorded, now, "git checkout"])
    shutil.rmtree(folder)
    assert "none is loaded; pass --harness" in refusal(campaign)
    campaign.resume("--harness", "copy", "--budget-experiments", 2)
    assert campaign.record("solution")["harness"] == campaign.record("launch")["harness"]


def test_a_resume_cannot_add_a_harness_or_change_the_task(campaign):
    campaign.build(experiments=1)
    campaign.harness()
    assert "a resume cannot add one" in refusal(campaign, "--harness", "h")
    campaign.resume("--brief", "brief.md", "--evaluation", "evaluation/", "--maximize")
    campaign.hame.write("brief.md", "Objective  Something else.")
    for flags in (
        ["--brief", "brief.md"],
        ["--evaluation", "repo"],
        ["--minimize"],
        ["--data", "h"],
    ):
        assert "a resume cannot change it" in refusal(campaign, *flags)


def test_an_edit_under_a_running_campaign_fails_the_next_session(campaign):
    page = campaign.harness() / "instructions/guardrails.md"
    campaign.agent(implementation=f"echo more >> {page}; {RAISE}")
    said = campaign.build("--unconfined", experiments=1, code=1).stderr
    assert campaign.record("launch")["harness"]["hash"] in said
    assert campaign.hame.json("harness", "check", "h")["hash"] in said
    assert "feedback/attempt-1" not in campaign.logged("sessions")
    page.write_text("Be careful.\n")
    campaign.resume()
    assert campaign.delivered() == ("attempt-1", 11)


def test_a_resume_loads_the_launchs_plugins_and_config(campaign):
    hame = campaign.hame
    plugin = hame.write("stage-restless.so", (TEST_PLUGINS / "stage-restless.so").read_bytes())
    (hame.folder / ".config/hame/config.yaml").rename(hame.folder / "mine.yaml")
    flags = ["--plugin", plugin.name, "--stage", "ideation=restless", "--config", "mine.yaml"]
    campaign.build(*flags, experiments=1)
    campaign.resume("--budget-experiments", 2)
    assert campaign.column("move") == ["restart"] * 2
    assert "attempt-2" in campaign.logged("sessions")
    plugin.write_bytes(plugin.read_bytes() + b"\0")
    assert f"{plugin}, which has changed" in refusal(campaign)
    campaign.resume("--accept-plugins", "--plugin", plugin)
    plugin.write_bytes(plugin.read_bytes() + b"\0")
    campaign.resume("--accept-plugins")
    plugin.unlink()
    assert "which is missing" in refusal(campaign)


def test_a_rebuilt_plugin_that_is_accepted_still_hides_the_stock_one(campaign):
    restless = (TEST_PLUGINS / "stage-restless.so").read_bytes()
    plugin = campaign.hame.write("mine/stage-ideation.so", restless)
    campaign.build("--plugin-dir", "mine", experiments=1)
    plugin.write_bytes(restless + b"\0")
    campaign.resume("--accept-plugins", "--budget-experiments", 2)
    assert campaign.column("move") == ["restart"] * 2


def test_half_a_line_is_dropped_and_a_damaged_one_is_named(campaign):
    campaign.build(experiments=1)
    journal = campaign.records / "journal.jsonl"
    whole = journal.read_text()
    journal.write_text(whole + '{"event": "meas')
    campaign.resume("--budget-experiments", 2)
    assert campaign.delivered() == ("attempt-2", 12)
    journal.write_text(whole.replace('"set_up"', '"later_kind"'))
    assert "journal.jsonl:3: the event `later_kind` is unknown" in refusal(campaign)


def test_a_mended_evaluator_is_not_passed_over_in_silence(campaign):
    campaign.build(experiments=1)
    campaign.evaluator("echo score: 1")
    assert "keeps its own copy; leave out" in refusal(campaign, "--evaluation", "evaluation")
    assert "keeps its own copy" in campaign.resume().stderr
