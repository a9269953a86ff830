"""`hame contest` on a leaderboard: the task, the ticket office, and a campaign that uses both."""

import json
import signal

import pytest
from board import RULES
from campaigns import VALID, Campaign, by_attempt
from support import files_under, wait_until

PROMPT = "Solve the Kaggle competition tea-sales. Use one GPU at most.\n"


def init(hame, *flags, source="tea-sales"):
    return hame.json("contest", "init", source, "--out", "task", *flags)["contest"]


def submit(hame, text, *flags, code=0):
    hame.write("answer.csv", text)
    return hame.json("contest", "submit", "answer.csv", "--task", "task", *flags, code=code)


def submit_kernel(hame, code_text, code=0, **metadata):
    hame.write("kernel/main.py", code_text)
    hame.write("kernel/kernel-metadata.json", json.dumps({"code_file": "main.py", **metadata}))
    return hame.json("contest", "submit", "kernel", "--task", "task", code=code)


def status(hame, *flags):
    return hame.json("contest", "status", "--task", "task", *flags)


def states(hame, *flags):
    return [each["state"] for each in status(hame, *flags)["submissions"]]


def test_init_pins_the_rules_as_written_and_reads_the_rest_from_the_site(hame, site):
    site.standings = ["0.11", "0.2", "0.35"]
    site.enter("0.5")
    contest = init(hame)
    data = files_under(hame.folder / "task/data")
    assert data["RULES.md"] == RULES.encode()
    assert data["data/train.csv"] == b"x,y\n1,2\n"
    assert b"Predict y." in data["statement.md"]
    assert b"hame contest submit submission.csv" in data["SUBMISSION.md"]
    assert (contest["direction"], contest["daily_quota"]) == ("minimize", 5)
    assert contest["code_competition"] is False


@pytest.mark.parametrize(
    "source",
    [
        "https://www.kaggle.com/competitions/tea-sales/overview?tab=1",
        "kaggle.com/c/Tea-Sales",
        "Get it with: kaggle competitions download -c tea-sales",
        "Your competition: `tea-sales`. Go.",
        PROMPT,
        "prompt.txt",
    ],
)
def test_a_contest_is_named_by_its_address_or_in_a_prompt(hame, site, source):
    hame.write("prompt.txt", "\ufeff" + PROMPT)
    assert init(hame, source=source)["slug"] == "tea-sales"
    rules = (hame.folder / "task/data/RULES.md").read_text()
    assert ("one GPU" in rules) == (source in (PROMPT, "prompt.txt"))


def test_init_refuses_what_it_cannot_know_and_leaves_nothing(hame, site):
    def refusal(source):
        return hame("contest", "init", source, "--out", "task", code=1).stderr

    assert "404" in refusal("no-such-contest")
    assert "names no Kaggle contest" in refusal("./contests/missing")
    assert "(a, b)" in refusal("kaggle.com/c/a or kaggle.com/c/b")
    del site.pages["rules"]
    assert "no rules to pin" in refusal("tea-sales")
    site.standings = ["1.0", "1.0"]
    assert "--maximize or --minimize" in refusal("tea-sales")
    del hame.env["KAGGLE_KEY"]
    assert "Authentication required" in refusal("tea-sales")
    (hame.folder / "bin/kaggle").unlink()
    assert "pip install kaggle" in refusal("tea-sales")
    assert not list(hame.folder.glob("*task*")) + list(hame.folder.glob(".hame-contest*"))


def test_the_ledger_follows_each_kind_of_submission(hame, site):
    init(hame)
    site.is_scoring = False
    assert submit(hame, "0.8", "--message=-x $(id) 'first'")["state"] == "pending"
    assert site.entries[0]["description"].startswith("-x $(id) 'first'")
    submit(hame, "nonsense")
    site.broken.add("CreateSubmission")
    assert "400" in submit(hame, "0.9", code=1)["detail"]
    assert states(hame) == ["pending", "pending", "refused"]
    site.is_scoring = True
    now = status(hame, "--wait")
    assert [(each["state"], each["score"]) for each in now["submissions"]] == [
        ("scored", 0.8),
        ("failed", None),
        ("refused", None),
    ]
    assert now["submissions"][1]["detail"] == "No id column"
    assert now["tickets_left"] == 3
    assert b"0.31337" not in hame.stored_bytes()


def test_eight_processes_racing_for_five_tickets_spend_five(hame, site):
    init(hame)
    files = [hame.write(f"{n}.csv", f"0.{n}") for n in range(8)]
    racers = [hame.start("contest", "submit", file, "--task", "task") for file in files]
    assert sorted(racer.wait() for racer in racers) == [0] * 5 + [1] * 3
    assert len(site.entries) == 5
    assert states(hame) == ["scored"] * 5 + ["refused"] * 3


def test_one_file_never_spends_twice(hame, site):
    init(hame)
    files = [hame.write(f"{n}.csv", "0.5") for n in range(4)]
    racers = [hame.start("contest", "submit", file, "--task", "task") for file in files]
    assert [racer.wait() for racer in racers] == [0] * 4
    submit(hame, "nonsense", "--wait", code=1)
    assert submit(hame, "nonsense", code=1)["is_repeat"]
    assert len(site.entries) == 2


def test_what_was_refused_can_be_sent_again(hame, site):
    init(hame)
    site.broken.add("CreateSubmission")
    submit(hame, "0.5", code=1)
    site.broken.clear()
    assert submit(hame, "0.5", "--wait")["score"] == 0.5
    assert states(hame) == ["refused", "scored"]


def test_a_lost_answer_is_found_on_the_site(hame, site):
    init(hame)
    site.unanswered.add("CreateSubmission")
    assert submit(hame, "0.5")["score"] == 0.5
    assert len(site.entries) == 1


def test_a_lost_answer_holds_its_ticket_until_the_site_lists_it(hame, site):
    init(hame, "--quota", 1)
    site.unanswered.add("CreateSubmission")
    unlisted = []
    site.on_entry = lambda: unlisted.append(site.entries.pop())
    assert submit(hame, "0.5", code=1)["state"] == "sending"
    assert submit(hame, "0.5", code=1)["is_repeat"]
    assert submit(hame, "0.6", code=1)["state"] == "refused"
    site.entries += unlisted
    assert (states(hame), len(unlisted)) == (["scored", "refused"], 1)


def test_another_machine_knows_what_was_sent(hame, site):
    init(hame)
    submit(hame, "0.5")
    hame.env["HAME_HOME"] += "-elsewhere"
    assert hame("contest", "score", "answer.csv", "--task", "task").stdout == "score: 0.5\n"
    hame.env["HAME_HOME"] += "-again"
    assert submit(hame, "0.5")["is_repeat"]
    assert len(site.entries) == 1


def test_ctrl_c_stops_an_upload(hame, site):
    init(hame)
    site.start_submission_upload = lambda _: (sender.send_signal(signal.SIGINT), sender.wait())
    sender = hame.start("contest", "submit", hame.write("a.csv", "0.5"), "--task", "task")
    assert (sender.wait(), site.entries) == (1, [])


def test_a_kernel_is_known_by_what_is_sent_and_one_that_vanishes_blocks_nothing(hame, site):
    init(hame, "--code", "--quota", 2)
    submit_kernel(hame, "# 0.7")
    assert submit_kernel(hame, "# 0.7", title="Another name", language="python")["is_repeat"]
    site.broken.add("GetKernelSessionStatus")
    assert submit_kernel(hame, "# 0.8", code=1)["state"] == "refused"
    site.broken.clear()
    site.get_kernel_session_status = lambda _: (
        {"status": "COMPLETE"}
        if len(site.entries) > 1
        else site.enter("0.1") | {"status": "RUNNING"}
    )
    assert "are spent" in submit_kernel(hame, "# 0.9", code=1)["detail"]
    assert len(site.entries) == 2


def test_a_sender_killed_at_the_worst_moment_spends_once(hame, site):
    init(hame)
    site.on_entry = lambda: sender.send_signal(signal.SIGKILL)
    sender = hame.start("contest", "submit", hame.write("a.csv", "0.5"), "--task", "task")
    assert sender.wait() == -signal.SIGKILL
    assert submit(hame, "0.5")["is_repeat"]
    assert (states(hame), len(site.entries)) == (["scored"], 1)


def test_the_team_shares_the_quota_and_it_starts_anew_each_day(hame, site):
    init(hame, "--quota", 2)
    site.enter("0.1", date="2020-01-01T23:59:59")
    site.enter("0.2")
    assert submit(hame, "0.3")["tickets_left"] == 0
    assert "00:00 UTC" in submit(hame, "0.4", code=1)["detail"]
    ledger = hame.home / "contests/tea-sales/ledger.json"
    ledger.write_text(ledger.read_text().replace('"at": "2', '"at": "1'))
    assert submit(hame, "0.4")["state"] == "pending"


def test_with_the_site_down_nothing_is_spent_and_the_ledger_still_shows(hame, site):
    init(hame)
    submit(hame, "0.5")
    site.broken.add("ListSubmissions")
    hame("contest", "submit", hame.write("b.csv", "0.6"), "--task", "task", code=1)
    shown = hame("contest", "status", "--task", "task")
    assert "behind the site" in shown.stderr
    assert "4 of 5 tickets left" in shown.stdout
    assert len(site.entries) == 1


def test_bad_input_spends_nothing(hame, site):
    init(hame)

    def refusal(path, task="task"):
        return hame("contest", "submit", path, "--task", task, code=1).stderr

    assert "is empty" in refusal(hame.write("empty.csv", ""))
    assert "no file" in refusal("absent.csv")
    hame.write("k/kernel-metadata.json", '{"code_file": "../empty.csv"}')
    assert "takes a file" in refusal("k")
    good = hame.write("good.csv", "0.5")
    assert "no contest in bin" in refusal(good, "bin")
    descriptor = hame.folder / "task/data/contest.json"
    descriptor.write_text(descriptor.read_text().replace(": 5", ': "many"'))
    assert "contest.json:3: `daily_quota` must be a number" in refusal(good)
    assert site.entries == []


def test_a_kernel_is_pushed_in_private_awaited_and_submitted(hame, site):
    site.pages["Code Requirements"] = "Nine hours."
    assert init(hame)["code_competition"]
    wishes = {"id": "noor/thesis", "is_private": False, "enable_gpu": True}
    assert submit_kernel(hame, "# 0.75", **wishes)["state"] == "pending"
    (kernel,) = site.kernels.values()
    assert kernel["slug"].startswith("noor/hame-")
    assert (kernel["isPrivate"], kernel["enableGpu"]) == (True, True)
    assert kernel["competitionDataSources"] == ["tea-sales"]
    assert hame("contest", "score", "kernel", "--task", "task").stdout == "score: 0.75\n"
    assert "Exception in cell 1" in submit_kernel(hame, "raise", code=1)["detail"]
    assert "too long" in submit_kernel(hame, "# too long", code=1)["detail"]
    assert status(hame)["tickets_left"] == 4


def contest_campaign(hame, *scripts):
    campaign = Campaign(hame)
    campaign.agent(
        setup='echo Tea. > "$HAME_OUTPUT"', implementation=by_attempt(*scripts), verification=VALID
    )
    campaign.inputs = ["--maximize", "--brief", "task/brief.md", "--data", "task/data"]
    hame.write("repo/.gitignore", "*.csv\n")
    campaign.inputs += ["--evaluation", "task/evaluation", "--repo", "repo"]
    return campaign


def test_confined_lanes_submit_through_the_office_and_the_board_is_the_score(hame, site):
    init(hame, "--quota", 2)
    entry = "echo 0.$N > submission.csv; hame contest submit submission.csv -m attempt-$N"
    probes = """
        kaggle competitions submit tea-sales --file=submission.csv --message=raw >> $LEDGER/raw
        echo '{}' > "$HAME_CONTEST_LEDGER" || cp "$HAME_CONTEST_LEDGER" $LEDGER/seen
        echo 0.99 > submission.csv
    """
    campaign = contest_campaign(hame, entry, entry, entry + probes)
    campaign.build("--lanes", 2, experiments=2)
    campaign.resume("--budget-experiments", 3)

    assert campaign.column("state", "score") == [
        ("accepted", 0.1),
        ("accepted", 0.2),
        ("failed", None),
    ]
    assert "was not submitted" in campaign.column("failure")[2]
    assert campaign.delivered() == ("attempt-2", 0.2)
    assert len(site.entries) == 2
    assert "Authentication required" in campaign.logged("raw")[0]
    seen = json.loads((campaign.ledger / "seen").read_text())["submissions"]
    assert [each["state"] for each in seen] == ["scored", "scored", "refused"]
    assert "The best is submission" in hame("contest", "status", "--task", campaign.root).stdout
    assert hame.processes() == []


def test_the_office_closes_when_its_engine_is_killed(hame, site):
    init(hame)
    campaign = contest_campaign(hame, "touch $LEDGER/began; sleep 60")
    engine = hame.start(*campaign.words())
    wait_until((campaign.ledger / "began").exists)
    assert len(list(hame.home.glob("contests/*/office-*"))) == 1
    engine.kill()
    wait_until(lambda: hame.processes() == [])
    assert list(hame.home.glob("contests/*/office-*")) == []
