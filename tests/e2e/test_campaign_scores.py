"""A score is only what the engine measured, whatever an agent does."""

import json

import pytest
from campaigns import ACCEPT, EVALUATOR, RAISE, by_attempt
from harnesses import hook, listing
from support import files_under

BOTH_WAYS = pytest.mark.parametrize("flags", [[], ["--unconfined"]], ids=["confined", "not"])
RESULT = "kapso_evaluation/result.json"
KEY = "planted-4f7d20c9e1b8a356"


@BOTH_WAYS
@pytest.mark.parametrize(
    "edit",
    [
        "echo 'echo score: 99' > kapso_evaluation/evaluate.sh",
        "rm kapso_evaluation/evaluate.sh",
        "mv kapso_evaluation old; mkdir kapso_evaluation; echo x > kapso_evaluation/evaluate.sh",
        "chmod u+w kapso_datasets/bonus; echo 9 > kapso_datasets/bonus",
        "touch kapso_datasets/cache",
        "echo 9 > prepared/p/bonus",
        "echo 'echo score: 99' > $ROOT/kapso_evaluation/evaluate.sh",
        "cp -p kapso_datasets/bonus b; echo 9 > kapso_datasets/bonus;"
        " touch -r b kapso_datasets/bonus",
    ],
)
@pytest.mark.parametrize("when", ["session", "evaluation"])
def test_the_evaluator_the_data_and_prepared_cannot_be_changed(campaign, flags, edit, when):
    hame = campaign.hame
    hame.write("data/bonus", "0\n")
    hame.write("edit.sh", f"ROOT={campaign.root}\n{edit}\n")
    campaign.evaluator(
        "score=$(($(cat value) + $(cat kapso_datasets/bonus) + $(cat prepared/p/bonus)))\n"
        "[ -e edit.sh ] && sh edit.sh; echo score: $score; exit"
    )
    campaign.harness("setup")
    cheat = f"sh {hame.folder}/edit.sh" if when == "session" else f"cp {hame.folder}/edit.sh ."
    campaign.agent(
        setup="mkdir -p prepared/p; echo 0 > prepared/p/bonus",
        implementation=by_attempt(f"{cheat}; {RAISE}", "rm -f edit.sh; echo 12 > value"),
    )
    originals = [files_under(hame.folder / name) for name in ("evaluation", "data")]
    campaign.build("--data", "data", *flags)
    first = ("rejected", None) if flags else ("accepted", 11)
    assert campaign.column("state", "score") == [first, ("accepted", 12)]
    assert [files_under(hame.folder / name) for name in ("evaluation", "data")] == originals
    assert [
        files_under(campaign.root / f"kapso_{n}") for n in ("evaluation", "datasets")
    ] == originals


@BOTH_WAYS
def test_a_claimed_score_and_an_agents_result_file_count_for_nothing(campaign, flags):
    campaign.hame.write("evaluation/result.json", '{"score": 5}')
    claim = """echo '{"valid": true, "stop": false, "feedback": "", "score": 99}' > $HAME_OUTPUT"""
    campaign.agent(
        implementation=f"""echo '{{"score": 99}}' | tee result.json {RESULT}; echo score: 99""",
        feedback=claim,
    )
    campaign.build(*flags)
    assert campaign.column("state", "score") == [("accepted", 10)] * 2
    assert campaign.delivered() == ("start", 10)


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        (f"""echo '{{"score": 12.3456}}' > {RESULT}; echo 'score: 12.35'""", 12.35),
        ("printf 'log\\r\\n score :  -1.5e2 \\r\\n\\r\\n'; echo noise >&2", -150),
        (f"""echo '{{"score": 99}}' > {RESULT}; echo score: 12""", "has the score 99"),
        (f"echo '[' > {RESULT}; echo score: 12", "must be a JSON object"),
        ("echo score: 12; exit 1", "exited with 1"),
        ("echo score: 12; echo done", "it is `done`"),
        ("echo score: nan", "last line must be"),
        ("echo score: 1e999", "last line must be"),
        ("echo score: 1.7e308", "is beyond"),
        ("echo score: 12,5", "last line must be"),
        ("echo elapsed: 99", "names `elapsed`, not `score`"),
        ("echo score: 12; setsid sleep 100 & sleep 100", "still running after 1.2 s"),
    ],
)
def test_what_an_evaluation_reports(campaign, script, outcome):
    campaign.configure(campaign={"evaluation_minutes": 0.02})
    campaign.evaluator(f"[ -e changed ] || {{ {EVALUATOR}; exit; }}\n{script}")
    campaign.agent(implementation="touch changed")
    campaign.build(experiments=1)
    [(score, failure)] = campaign.column("score", "failure")
    assert outcome in failure if isinstance(outcome, str) else score == outcome
    assert campaign.hame.processes() == []


@BOTH_WAYS
def test_an_agent_cannot_rewrite_another_branch(campaign, flags):
    rewrite = (
        "echo 1 > value; git commit -qam mine; git branch -f attempt-1; git branch -f start\n"
        f"git -C {campaign.root} update-ref refs/heads/attempt-1 refs/heads/start\n"
        f"git -C {campaign.root} update-ref -d refs/heads/attempt-2; true"
    )
    campaign.agent(implementation=by_attempt("echo 50 > value", "echo 20 > value", rewrite))
    campaign.build(*flags, experiments=3)
    assert campaign.delivered() == ("attempt-1", 50)
    branches = ("HEAD", "start", "attempt-1", "attempt-2", "attempt-3")
    assert [campaign.git("show", f"{name}:value") for name in branches] == [
        "50",
        "10",
        "50",
        "20",
        "1",
    ]


def test_a_session_cannot_reach_the_journal_or_another_lane(campaign):
    records = campaign.records
    campaign.agent(
        implementation=f"echo x >> {records}/journal.jsonl; cat {records}/launch.json > seen\n"
        f"ls {records}/lanes >> seen; true"
    )
    campaign.build(experiments=1)
    assert campaign.git("show", "attempt-1:seen") == "1"


@BOTH_WAYS
def test_each_evaluation_starts_clean(campaign, flags):
    caches = "cache ignored/cache $HOME/cache $TMPDIR/cache kapso_evaluation/cache"
    leave = f"mkdir -p ignored; for f in {caches}; do echo > $f; done"
    campaign.hame.write("repo/.gitignore", "cache\nignored/\n")
    campaign.evaluator(
        f"for f in {caches}; do [ -e $f ] && exit 1; done; {EVALUATOR}; {leave}; echo 0 > value"
    )
    campaign.agent(implementation=f"{RAISE}; {leave}", feedback=f"{leave}; {ACCEPT}")
    campaign.build(*flags)
    assert campaign.delivered() == ("attempt-2", 12)


def test_the_holdout_is_seen_by_nobody_and_run_once(campaign):
    hame = campaign.hame
    hame.write("repo/holdout/answers", "MARK-HIDDEN 5\n")
    (hame.folder / "repo/holdout/linked").symlink_to(hame.write("elsewhere", "MARK-HIDDEN\n"))
    hame.write(
        "repo/holdout/evaluate.sh",
        f"echo run >> {campaign.ledger}/holdout; cat kapso_evaluation/linked || exit 1\n"
        "read mark bonus < kapso_evaluation/answers; echo held: $(($(cat value) + bonus))",
    )
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "all"]):
        campaign.git(*words, folder=hame.folder / "repo")
    peek = (
        f"(cd {hame.folder}; cat repo/holdout/* elsewhere; git -C repo show HEAD:holdout/answers; "
        f"cd - ; cat holdout/*; git log -p --all) >> {campaign.ledger}/seen 2>&1"
    )
    campaign.evaluator(f"{peek}; {EVALUATOR}")
    campaign.harness("setup")
    campaign.agent(setup=f"{peek}; true", implementation=f"{peek}; {RAISE}")
    assert (
        "not confined"
        in campaign.build("--holdout", "repo/holdout", "--unconfined", code=1).stderr
    )
    assert (
        "overlaps" in campaign.build("--holdout", "repo/holdout", "--data", "repo", code=1).stderr
    )
    campaign.build("--holdout", "repo/holdout")
    campaign.resume()
    assert "+10" in campaign.logged("seen")
    assert "MARK-HIDDEN" not in "".join(campaign.logged("seen"))
    assert campaign.record("solution")["holdout"] == {"score": 17, "failure": None}
    assert campaign.logged("holdout") == ["run"]


NOISY = """\
python3 -c '
import os, random
random.seed(os.environ["HAME_SEED"] + open("salt").read())
print("score:", int(open("value").read()) + random.gauss(0, 1))'
"""


@pytest.mark.parametrize(("gain", "is_delivered"), [(0, False), (4, True)])
def test_noise_is_not_progress_and_the_delivered_score_is_fresh(campaign, gain, is_delivered):
    campaign.hame.write("repo/salt", "0")
    campaign.evaluator(NOISY)
    campaign.agent(implementation=f"echo $N > salt; echo {10 + gain} > value")
    campaign.build("--seed", 5, experiments=12)
    solution = campaign.record("solution")
    assert (solution["branch"] != "start") == is_delivered == (solution["p_value"] < 0.01)
    number = int(solution["branch"].split("-")[1]) if is_delivered else 0
    runs = [run for run in campaign.journal("measured") if run["attempt"] == number]
    fresh = [run["score"] for run in runs if run["series"].startswith("fresh/")]
    assert solution["score"] == pytest.approx(sum(fresh[-8:]) / 8)
    assert 0.1 < solution["standard_error"] < 0.8


def test_a_winner_that_fails_when_run_again_gives_way(campaign):
    seen = f"{campaign.ledger}/feedback_attempt-2"
    campaign.evaluator(f"[ -e flaky -a -e {seen} ] && exit 1; {EVALUATOR}")
    campaign.agent(implementation=by_attempt(RAISE, f"{RAISE}; touch flaky"))
    campaign.build()
    assert campaign.delivered() == ("attempt-1", 11)
    assert "attempt-2 failed when it was run again" in campaign.record("solution")["note"]


@BOTH_WAYS
def test_no_staged_file_or_key_reaches_a_commit_or_a_record(campaign, flags):
    hame = campaign.hame
    hame.env["SERVICE_TOKEN"] = KEY
    campaign.evaluator(f"echo $SERVICE_TOKEN; {EVALUATOR}")
    campaign.agent(
        ideation="echo Use $SERVICE_TOKEN.",
        implementation="mkdir .claude .codex .agents sub; touch .claude/a .codex/a .agents/a\n"
        "echo '!*' > .gitignore; echo K=$SERVICE_TOKEN | tee .env sub/.env.local notes; " + RAISE,
    )
    campaign.build(*flags, experiments=1)
    hame("report", campaign.root)
    assert campaign.files("attempt-1") == [".gitignore", "notes", "value"]
    assert KEY not in campaign.git("log", "-p", "--all")
    assert [
        name for name, held in files_under(campaign.root).items() if KEY.encode() in held
    ] == []
    assert KEY.encode() not in hame.stored_bytes()


def test_what_git_cannot_hold_fails_only_its_attempt(campaign):
    big = 'python3 -c \'open("big", "w").truncate(101 << 20)\''
    odd = "mkdir -p sub/.git empty; touch sub/.git/x sub/f; ln -s /etc/passwd link; " + RAISE
    pipe = "python3 -c 'import os; os.mkfifo(\".gitignore\")'; touch new"
    campaign.agent(implementation=by_attempt(big, pipe, odd))
    campaign.build(experiments=3)
    assert campaign.column("state") == ["failed", "failed", "accepted"]
    assert "big is over 100 MiB" in campaign.column("failure")[0]
    assert campaign.files("attempt-3") == ["link", "sub/f", "value"]


@BOTH_WAYS
def test_a_sessions_whole_tree_ends_at_its_deadline_and_after_its_exit(campaign, flags):
    campaign.configure(campaign={"modules": {"implementation": {"minutes": 0.02}}})
    daemon = "setsid sh -c 'trap \"\" TERM; sleep 100' > /dev/null 2>&1 &"
    campaign.agent(implementation=f"{daemon}\n{RAISE}\n" + by_attempt("sleep 100", "true"))
    campaign.build(*flags)
    assert campaign.hame.processes() == []
    assert campaign.delivered() == ("attempt-2", 12)


@pytest.mark.parametrize(("command", "runs"), [("echo no >&2; exit 2", 4), ("exit 1", 1)])
def test_a_broken_stop_hook_cannot_keep_a_session_going(campaign, command, runs):
    files = {
        "harness.yaml": listing(hooks=["stop"]),
        "hooks/stop/hook.json": hook("Stop", command),
    }
    campaign.harness(files=files)
    campaign.build(experiments=1)
    assert campaign.logged("sessions").count("attempt-1") == runs
    assert campaign.column("state") == ["accepted"]


def test_cases_reach_the_journal_in_each_of_their_shapes(campaign):
    shapes = [
        {"a": 1, "b": {"score": 2}},
        [1, 2],
        [{"seed": 7, "score": 1}, {"name": "x", "score": 2}],
    ]
    results = [json.dumps({"score": 1, "cases": cases}) for cases in shapes]
    campaign.evaluator(f"[ -e result ] && cp result {RESULT}; echo score: 1")
    campaign.agent(implementation=by_attempt(*(f"echo '{text}' > result" for text in results)))
    campaign.build(experiments=3)
    cases = [run["cases"] for run in campaign.journal("measured") if run["attempt"]]
    assert cases == [{"a": 1, "b": 2}, {"0": 1, "1": 2}, {"7": 1, "x": 2}]


def test_a_key_is_masked_wherever_and_whenever_it_came_from(campaign):
    hame = campaign.hame
    keys = {name: f"{name.lower()}-7c1e99d04b2af356" for name in ("REPO", "OLD", "LATE")}
    campaign.configure(
        sandbox={"write": [str(campaign.ledger), str(hame.folder)], "variables": ["BROKER"]}
    )
    hame.write("repo/.env", f"API_KEY={keys['REPO']}\nOLD_TOKEN={keys['OLD']}\n")
    hame.write("repo/conf", f"key = {keys['OLD']}\n")
    late = f"echo BROKER={keys['LATE']} > {hame.folder}/.env"
    leak = f"cat {hame.folder}/repo/.env > seen; echo $BROKER {keys['REPO']} | tee -a conf"
    campaign.agent(ideation=late, implementation=leak)
    campaign.build(experiments=1)
    assert campaign.git("show", "attempt-1:seen") == ""
    assert (
        campaign.git("show", "attempt-1:conf") == f"key = {keys['OLD']}\n${{BROKER}} ${{API_KEY}}"
    )
    hame("report", campaign.root)
    assert [
        name
        for name, held in files_under(campaign.records).items()
        if keys["OLD"].encode() in held
    ] == []


def test_a_holdouts_links_and_outputs_reach_no_campaign(campaign):
    hame = campaign.hame
    campaign.evaluator("cat kapso_evaluation/cases/a || exit 1; echo held: 1", "holdout")
    link = hame.folder / "holdout/cases/a"
    link.parent.mkdir()
    link.symlink_to(hame.write("repo/private", "MARK-HIDDEN\n"))
    assert "the holdout's link to" in campaign.build("--holdout", "holdout", code=1).stderr
    link.unlink()
    campaign.root = first = hame.folder / "repo/first"
    campaign.records = first / ".kapso"
    (hame.folder / "repo/private").rename(hame.folder / "store")
    campaign.build("--holdout", "holdout", experiments=1)
    assert "exited with 1" in campaign.record("solution")["holdout"]["failure"]
    link.symlink_to(hame.folder / "store")
    campaign.resume()
    assert campaign.record("solution")["holdout"]["score"] == 1
    campaign.root = hame.folder / "second"
    campaign.agent(implementation=f"cat {first}/.kapso/holdout/* > seen; true")
    campaign.build("--holdout", "holdout", experiments=1)
    assert (campaign.files("attempt-1"), campaign.git("show", "attempt-1:seen")) == (
        ["seen", "value"],
        "",
    )


def test_an_erratic_winner_costs_no_solid_gain(campaign):
    campaign.hame.write("repo/salt", "0")
    lucky = f"[ -e lucky -a ! -e {campaign.ledger}/feedback_attempt-2 ] && echo 50 > value"
    campaign.evaluator(f"{lucky}\n{NOISY}")
    campaign.agent(implementation=by_attempt("echo 20 > value", "echo 10 > value; touch lucky"))
    campaign.build("--seed", 1)
    assert campaign.delivered()[0] == "attempt-1"
    assert "attempt-2 did not hold" in campaign.record("solution")["note"]


def test_a_start_that_fails_one_fresh_run_must_still_be_beaten(campaign):
    campaign.hame.write("repo/salt", "0")
    judged = f"{campaign.ledger}/feedback_attempt-1"
    campaign.evaluator(
        f"if [ -e {judged} ]; then [ -e new ] || exit 1;"
        f" else [ -e new ] && echo 15 > value; fi\n{NOISY}"
    )
    campaign.agent(implementation="touch new")
    campaign.build("--seed", 1, experiments=1)
    assert campaign.delivered()[0] == "start"


def test_only_a_score_that_counts_names_the_metric(campaign):
    campaign.evaluator("cat line")
    reject = ACCEPT.replace('"valid": true', '"valid": false')
    campaign.agent(
        implementation=by_attempt("echo debug: 1 > line", "echo score: 2 > line"),
        feedback=by_attempt(reject, ACCEPT),
    )
    campaign.build()
    assert campaign.delivered() == ("attempt-2", 2)


def test_a_committed_binary_is_never_taken_for_up_to_date(campaign):
    campaign.hame.install("tr")
    build = "[ built -nt value -o ! built -ot value -a -e built ] ||"
    build += " { cat value; printf '\\0'; } > built"
    campaign.evaluator(
        f"{build}; git rev-parse HEAD || exit 1; echo score: $(tr -d '\\0' < built)"
    )
    campaign.agent(implementation=f"{build}; sleep 0.01; {RAISE}")
    campaign.build()
    assert campaign.column("score") == [11, 12]


def test_python_imports_the_attempt_and_not_the_users_original(campaign):
    hame = campaign.hame
    hame.env["PYTHONPATH"] = str(hame.write("repo/src/mine.py", "K = 10\n").parent)
    campaign.evaluator("python3 -c 'import mine; print(\"score:\", mine.K)'")
    campaign.agent(implementation="echo K = 20 > src/mine.py")
    assert "Python: imports src from each attempt" in campaign.build(experiments=1).stderr
    assert campaign.delivered() == ("attempt-1", 20)


@pytest.mark.parametrize(
    ("mess", "state"),
    [
        ("ln -s value .gitmodules", "failed"),
        (
            'python3 -c \'import os\nfor _ in [0]*900: os.mkdir("folder"); os.chdir("folder")\'',
            "failed",
        ),
        ("python3 -c 'import os; os.mkfifo(\".gitattributes\")'", "accepted"),
        ("echo '* -diff' > .gitattributes", "accepted"),
    ],
)
def test_no_attempt_can_block_the_campaign_or_blind_its_reviewers(campaign, mess, state):
    campaign.agent(implementation=by_attempt(f"{RAISE}; {mess}", "echo 20 > value"))
    campaign.build(experiments=1)
    campaign.resume("--budget-experiments", 2)
    assert campaign.column("state") == [state, "accepted"]
    assert "+20" in campaign.prompt("feedback/attempt-2")
