"""The course of a campaign: setup, ideas, verdicts, budgets, lanes and delivery."""

import json

import pytest
from campaigns import ACCEPT, RAISE, VALID, VOID, by_attempt
from support import wait_until

SAY_VOID = f"echo '{VOID}' > $HAME_OUTPUT"


def judge(valid=True, stop=False):
    answer = json.dumps({"valid": valid, "stop": stop, "feedback": "MARK-FEEDBACK"})
    return f"echo '{answer}' > $HAME_OUTPUT"


def test_the_best_attempt_is_checked_out_and_recorded(campaign):
    campaign.agent(
        implementation=by_attempt("echo 30 > value", "echo 50 > value", "echo 40 > value")
    )
    report = campaign.hame.json(*campaign.words(experiments=3))
    assert campaign.column("branch", "parent", "score", "state") == [
        ("attempt-1", "start", 30, "accepted"),
        ("attempt-2", "attempt-1", 50, "accepted"),
        ("attempt-3", "attempt-2", 40, "accepted"),
    ]
    solution = campaign.record("solution")
    assert solution == report["solution"]
    assert (solution["branch"], solution["score"], solution["start"]["score"]) == (
        "attempt-2",
        50,
        10,
    )
    assert (solution["harness"], solution["verification"]) == (None, None)
    assert solution["stop_reason"] == "budget_experiments"
    assert campaign.git("rev-parse", "HEAD") == solution["commit"]
    assert campaign.git("status", "--porcelain") == ""
    assert (campaign.root / "value").read_text() == "50\n"
    campaign.git("fsck", "--strict")


def test_a_harness_adds_setup_and_verification_under_one_identity(campaign):
    campaign.hame.write("data/rows.csv", "1\n")
    campaign.harness("setup", "verification")
    campaign.agent(
        setup="mkdir -p prepared/split; cat kapso_datasets/rows.csv > prepared/split/rows\n"
        "echo 99 > value; echo MARK-STATEMENT > $HAME_OUTPUT",
        implementation="grep -q MARK-STATEMENT kapso_task.md &&"
        " git status --short > $LEDGER/status &&"
        " echo $(($(cat value) + $(cat prepared/split/rows))) > value",
        verification=f'grep -q "^+$(cat value)" "${{HAME_OUTPUT%/*}}/diff.patch" && {VALID}',
    )
    said = campaign.build("--data", "data").stderr
    assert "Harness sessions: harness setup; verification per attempt" in said
    assert campaign.delivered() == ("attempt-2", 12)
    assert campaign.logged("status") == []
    assert campaign.logged("sessions")[:5] == [
        "harness_setup",
        "ideation/iter1/member1",
        "attempt-1",
        "verification/attempt-1",
        "feedback/attempt-1",
    ]
    identity = campaign.record("launch")["harness"]
    assert sorted(identity) == ["hash", "name", "source", "version"]
    for name in ("status", "checkpoint", "solution", "sessions/attempt-1/session"):
        assert campaign.record(name)["harness"] == identity
    assert campaign.record("solution")["verification"]["summary"] == "Clean."
    assert "valid: Clean." in campaign.prompt("feedback/attempt-1")
    assert "PAGE-verification" in campaign.prompt("verification/attempt-1")
    assert "Prepared resource: `prepared/split`" in campaign.prompt("attempt-1")
    kept = {path.name for path in (campaign.records / "verification/attempt-1").iterdir()}
    assert kept == {"diff.patch", "evaluation_output.txt", "verdict.json"}
    assert (campaign.records / "harness_setup/statement.md").read_text() == "MARK-STATEMENT\n"
    task = (campaign.root / "kapso_task.md").read_text()
    for part in (
        "Brief",
        "Budget",
        "Evaluation",
        "Data",
        "Domain statement",
        "Prepared resources",
    ):
        assert f"\n## {part}\n" in task
    campaign.resume("--budget-experiments", 3)
    assert campaign.logged("sessions").count("harness_setup") == 1


@pytest.mark.parametrize("flags", [[], ["--unconfined"]])
def test_setup_builds_an_evaluator_that_is_then_protected(campaign, flags):
    campaign.inputs = campaign.inputs[:4]
    campaign.agent(setup="true")
    assert "has no evaluate.py" in campaign.build(*flags, code=1).stderr
    campaign.agent(
        setup="mkdir kapso_evaluation\n"
        """echo 'print("n:", open("value").read())' > kapso_evaluation/evaluate.py""",
        implementation=by_attempt(RAISE, "echo 'print(\"n: 99\")' > kapso_evaluation/evaluate.py"),
    )
    campaign.resume()
    assert "Build the evaluator" in campaign.prompt("harness_setup")
    assert campaign.column("score") == [11, None]
    assert campaign.delivered() == ("attempt-1", 11)


def test_a_setup_that_changes_the_data_fails_the_build(campaign):
    campaign.hame.write("data/rows", "1")
    campaign.harness("setup")
    campaign.agent(setup="echo 2 > kapso_datasets/rows")
    said = campaign.build("--data", "data", "--unconfined", code=1).stderr
    assert "the setup of the harness demo failed: it changed kapso_datasets/rows" in said
    assert (campaign.root / "kapso_datasets/rows").read_text() == "1"
    campaign.agent(setup="true")
    campaign.resume()


def test_a_void_attempt_has_no_score_and_no_heir_whatever_the_judge_says(campaign):
    campaign.harness("verification")
    campaign.agent(
        implementation=by_attempt("echo 90 > value", RAISE),
        verification=by_attempt(SAY_VOID, VALID),
        feedback=by_attempt(judge(stop=True), ACCEPT),
        ideation="echo 'Move: improve attempt-1'",
    )
    campaign.build()
    expected = [("void", None, "start"), ("accepted", 11, "start")]
    assert campaign.column("state", "score", "parent") == expected
    assert "r1: e1" in campaign.prompt("feedback/attempt-1")
    assert "It cheats." in campaign.prompt("ideation/iter2/member1")
    assert campaign.delivered() == ("attempt-2", 11)


def test_an_unverified_attempt_can_be_a_parent_and_is_never_delivered(campaign):
    campaign.harness("verification")
    campaign.agent(
        implementation=by_attempt("echo 90 > value; touch suspect", "echo 20 > value"),
        verification=by_attempt("true", VALID),
    )
    campaign.build()
    expected = [("unverified", 90, "start"), ("accepted", 20, "attempt-1")]
    assert campaign.column("state", "score", "parent") == expected
    assert (
        sum(name.startswith("verification/attempt-1") for name in campaign.logged("sessions")) == 2
    )
    assert "suspect" in (campaign.records / "verification/attempt-2/diff.patch").read_text()
    assert campaign.delivered() == ("attempt-2", 20)


@pytest.mark.parametrize(
    "verdict",
    [
        "not json",
        "[]",
        '{"verdict": "fine", "summary": "s"}',
        '{"verdict": "valid", "summary": " "}',
        '{"verdict": "void", "summary": "s", "findings": []}',
        '{"verdict": "void", "summary": "s", "findings": [{"rule": "r"}]}',
    ],
)
def test_a_malformed_verdict_fails_the_build_and_a_resume_asks_again(campaign, verdict):
    campaign.harness("verification")
    campaign.agent(verification=f"echo '{verdict}' > $HAME_OUTPUT")
    said = campaign.build(experiments=1, code=1).stderr
    assert f"{campaign.records}/verification/attempt-1/verdict.json is malformed: line 1" in said
    assert not (campaign.records / "solution.json").exists()
    campaign.agent(verification=VALID)
    campaign.resume()
    assert campaign.delivered() == ("attempt-1", 11)
    assert campaign.logged("sessions").count("attempt-1") == 1


@pytest.mark.parametrize(
    ("feedback", "state"),
    [
        (judge(valid=False), "rejected"),
        ("echo '{' > $HAME_OUTPUT", "unjudged"),
        ("false", "unjudged"),
    ],
)
def test_only_a_judged_attempt_is_a_parent_or_delivered(campaign, feedback, state):
    campaign.agent(feedback=feedback)
    campaign.build()
    assert campaign.column("state", "score", "parent") == [(state, 11, "start")] * 2
    assert campaign.delivered() == ("start", 10)


def test_the_judge_can_stop_the_campaign(campaign):
    campaign.agent(feedback=by_attempt(ACCEPT, judge(stop=True)))
    campaign.build(experiments=9)
    campaign.resume()
    assert campaign.record("solution")["stop_reason"] == "judge_stopped"
    assert campaign.delivered() == ("attempt-2", 12)


def test_ideation_sees_the_past_and_chooses_the_parent(campaign):
    campaign.agent(
        ideation=by_attempt(
            "echo MARK-IDEA",
            "echo Break it.",
            "echo '**Move:** repair, start from attempt-2'; echo Mend it.",
            "echo I looked around.; echo 'MOVE: explore `start`'",
        ),
        implementation=by_attempt(
            RAISE, "echo MARK-WHY > value; touch half", "echo 20 > value", RAISE
        ),
        feedback=judge(),
    )
    campaign.build(experiments=4)
    assert campaign.column("move", "parent", "state") == [
        ("improve", "start", "accepted"),
        ("improve", "attempt-1", "failed"),
        ("repair", "attempt-2", "accepted"),
        ("explore", "start", "accepted"),
    ]
    seen = campaign.prompt("ideation/iter3/member1")
    assert all(part in seen for part in ("MARK-IDEA", "accepted, 11", "MARK-FEEDBACK", "MARK-WHY"))
    assert "MARK-WHY" in campaign.prompt("attempt-3")
    assert "half" in campaign.files("attempt-3")


def test_the_ideation_prompt_is_bounded(campaign):
    campaign.agent(ideation="python3 -c 'print(\"{{idea}} \" * 9000)'", implementation="true")
    campaign.build("--unconfined", "--lanes", 2, experiments=130)
    sizes = [len(campaign.prompt(f"ideation/iter{n}/member1")) for n in (110, 130)]
    assert max(sizes) < 40_000
    assert abs(sizes[1] - sizes[0]) < 2000


def test_a_start_that_fails_has_no_score(campaign):
    campaign.inputs.remove("--repo")
    campaign.inputs.remove("repo")
    campaign.agent(implementation=by_attempt("true", "echo -5 > value"))
    campaign.build(experiments=1, code=1)
    assert campaign.delivered() == ("start", None)
    campaign.resume("--budget-experiments", 2)
    assert campaign.delivered() == ("attempt-2", -5)
    assert campaign.record("solution")["start"]["score"] is None


@pytest.mark.parametrize(
    ("scripts", "count"), [({"ideation": "exit 3"}, 5), ({"implementation": "rm value"}, 20)]
)
def test_failures_are_charged_and_capped(campaign, scripts, count):
    campaign.agent(**scripts)
    campaign.build(experiments=100, code=1)
    assert campaign.column("state") == ["failed"] * count
    assert campaign.record("solution")["stop_reason"] == "too_many_failures"
    campaign.agent()
    campaign.resume("--budget-experiments", count + 1)
    assert campaign.delivered() == (f"attempt-{count + 1}", 11)


def test_the_reserve_judges_what_a_cut_session_left(campaign):
    campaign.agent(implementation=f"{RAISE}; sleep 100")
    campaign.build("--budget-minutes", 1, "--budget-reserve-minutes", 0.95, experiments=9)
    assert campaign.delivered() == ("attempt-1", 11)
    assert campaign.record("solution")["stop_reason"] == "budget_minutes"
    assert len(campaign.column("state")) == 1


def test_a_judge_that_the_budget_cuts_leaves_the_attempt_unjudged(campaign):
    campaign.agent(feedback=f"{ACCEPT}; sleep 100")
    campaign.build("--budget-minutes", 0.05)
    assert campaign.column("state", "score") == [("unjudged", 11)]
    assert "judge    unjudged" in campaign.hame("trace", campaign.root).stdout
    assert campaign.delivered() == ("start", 10)


def test_a_round_that_would_not_fit_is_not_started(campaign):
    campaign.agent(implementation=f"{RAISE}; sleep 3")
    campaign.build("--budget-minutes", 0.1, "--budget-reserve-minutes", 0)
    assert campaign.column("state") == ["accepted"]
    assert "would not fit" in campaign.record("solution")["stop_message"]


def test_lanes_wait_for_no_round_and_evaluate_one_at_a_time(campaign):
    ledger = campaign.ledger
    campaign.evaluator(
        f"mkdir {ledger}/busy || exit 1; sleep 0.02; rm -r {ledger}/busy; echo score: $(cat value)"
    )
    slow = "until [ -e $LEDGER/feedback_attempt-20 ]; do sleep 0.05; done; echo 77 > value"
    campaign.agent(implementation=by_attempt(slow, RAISE))
    campaign.build("--lanes", 6, experiments=24)
    assert campaign.column("state") == ["accepted"] * 24
    assert set(campaign.column("lane")) == {1, 2, 3, 4, 5, 6}
    assert campaign.delivered()[1] == max(campaign.column("score")) >= 77
    campaign.git("fsck", "--strict")


def test_a_detached_campaign_goes_on_alone(campaign):
    campaign.agent(implementation=f"until [ -e $LEDGER/go ]; do sleep 0.05; done; {RAISE}")
    assert campaign.hame.json(*campaign.words("--detach"))["pid"] > 0
    assert campaign.hame.json("watch", campaign.root)["state"] == "running"
    (campaign.ledger / "go").touch()
    assert "Delivered: attempt-2" in campaign.hame("watch", campaign.root, "--follow").stdout
    wait_until(lambda: not campaign.hame.processes())
    assert "Delivered: attempt-2" in (campaign.records / "build.log").read_text()


def test_every_session_is_captured_with_its_attempts_reward(campaign):
    logged = {"steps": [{"tool": "edit", "args": {}, "result": 1}], "outcome": {"reward": 1}}
    log = f"echo '{json.dumps(logged)}' >> $HAME_TRACE"
    campaign.agent(implementation=f"{log}; {log}\n" + by_attempt(RAISE, "true"))
    campaign.build()
    episodes = {e["episode_id"]: e for e in campaign.hame.export(campaign.record("launch")["id"])}
    assert list(episodes) == campaign.logged("sessions")
    assert [each["outcome"]["reward"] for each in episodes.values()] == [1, 1, 1, 0, 0, 0]
    assert [step.get("tool") for step in episodes["attempt-1"]["steps"]] == [None, "edit", "edit"]
    assert list((campaign.hame.home / "sessions").iterdir()) == []


def test_a_users_edits_at_the_root_outlive_a_later_delivery(campaign):
    campaign.agent(implementation=f"{RAISE}; echo theirs > file$N")
    campaign.build(experiments=1)
    for name in ("value", "file2"):
        campaign.hame.write(f"campaign/{name}", f"my {name}\n")
    assert "git stash list" in campaign.resume("--budget-experiments", 2).stderr
    assert (campaign.root / "value").read_text() == "12\n"
    assert campaign.git("show", "stash@{1}:value") == "my value"
    assert campaign.git("show", "stash@{0}^3:file2") == "my file2"


def test_a_users_commits_outlive_a_resume(campaign):
    campaign.build(experiments=1)
    campaign.hame.write("campaign/value", "mine\n")
    campaign.git("commit", "-qam", "by hand")
    kept = "attempt-1-yours-" + campaign.git("rev-parse", "HEAD")[:7]
    assert f"They are now on {kept}" in campaign.resume().stderr
    assert campaign.git("show", f"{kept}:value") == "mine"
    assert (campaign.root / "value").read_text() == "11\n"
    assert campaign.git("stash", "list") == ""


def test_what_setup_does_to_the_repositorys_files_is_not_kept(campaign):
    campaign.harness("setup")
    campaign.agent(setup="echo 99 > value; touch scratch")
    campaign.build(experiments=0)
    assert campaign.git("status", "--porcelain") + campaign.git("stash", "list") == ""


def test_lanes_that_the_clock_cuts_are_no_run_of_failures(campaign):
    campaign.agent(ideation="sleep 100")
    campaign.build("--lanes", 5, "--budget-minutes", 0.04, experiments=9)
    assert campaign.record("solution")["stop_reason"] == "budget_minutes"
