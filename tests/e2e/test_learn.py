"""`hame learn`, and campaigns that are served what it wrote."""

import json
import random
import shutil
import time

import pytest
from campaigns import RAISE, VALID, VOID, by_attempt
from harnesses import MANIFEST, hook, listing
from learning import (
    CHORES,
    ask_bank,
    cards,
    cite,
    kinds,
    learn,
    lesson,
    next_campaign,
    teach,
    traced,
)
from support import files_under

LOWER = "echo 1 > value"


def in_bank(campaign, *words):
    return campaign.git(*words, folder=campaign.hame.home / "experience/mine")


def manifests(campaign):
    names = in_bank(campaign, "ls-tree", "-r", "--name-only", "main", "trajectories").split()
    return [json.loads(in_bank(campaign, "show", f"main:{name}")) for name in names]


def test_the_loop_closes(hame, campaign):
    campaign.agent(implementation=traced(CHORES))
    campaign.build(experiments=3)
    first = learn(campaign, [lesson(cite(1, score=11), cite(2), reliability=1, state="active")])
    assert "MARK-MINED" in campaign.prompt("learning/1/2")
    assert in_bank(campaign, "rev-list", "--count", "main") == "1"
    procedure = first["procedure"]
    (insight,) = set(cards(hame)) - {procedure}
    before = cards(hame)[insight]
    assert (before["state"], before["reliability"]) == ("candidate", 0.67)
    assert [(e["score"], e["parent_score"]) for e in before["evidence"]] == [(11, 10), (12, 11)]

    tool = "bank_run_" + procedure.split("-")[1]
    uses = ask_bank(hame, "bank_index") + ask_bank(hame, "bank_get_card", id=insight)
    uses += ask_bank(hame, "bank_get_card_with_evidence", id=procedure) + ask_bank(hame, tool)
    next_campaign(campaign, "second", uses + RAISE)
    index, read, with_evidence, run = map(json.loads, campaign.logged("bank"))
    assert {card["id"] for card in index["cards"]} == {insight, procedure}
    assert (read["advice"], "evidence" in read) == ("MARK-ADVICE", False)
    assert (with_evidence["tool"], len(with_evidence["evidence"])) == (tool, 3)
    assert [call["args"]["command"] for call in run["calls"]] == CHORES
    assert "surveyed" in campaign.files("attempt-1")

    assert "there is one" in learn(campaign, [])["no_procedure"]
    after = cards(hame)
    assert (kinds(after[insight]), kinds(after[procedure])) == (["confirm"] * 3, ["confirm"] * 4)
    assert {(card["state"], card["reliability"]) for card in after.values()} == {("active", 0.75)}


def test_learning_twice_changes_nothing_until_the_campaign_goes_on(hame, campaign):
    campaign.build(experiments=1)
    commit = learn(campaign, [lesson()])["commit"]
    sessions = campaign.logged("sessions")
    assert learn(campaign, [lesson(title="Another")])["commit"] is None
    assert (in_bank(campaign, "rev-parse", "main"), campaign.logged("sessions")) == (
        commit,
        sessions,
    )
    campaign.resume("--budget-experiments", 2)
    learn(campaign, [lesson(cite(1), cite(2))])
    (card,) = cards(hame).values()
    assert (len(card["evidence"]), card["reliability"]) == (2, 0.67)


def test_only_what_the_journal_bears_out_gets_in(hame, campaign):
    campaign.harness("verification")
    verdict = by_attempt(VALID, VALID, f"echo '{VOID}' > $HAME_OUTPUT", "true")
    campaign.agent(implementation=by_attempt(RAISE, LOWER, RAISE), verification=verdict)
    campaign.build(experiments=4)
    refused = {
        "no finished attempt `attempt-9`": lesson(cite(9)),
        "has 11, and not 11.4": lesson(cite(1, score=11.4)),
        "no gain, so it cannot confirm advice": lesson(cite(2)),
        "has no score, and not 12": lesson(cite(3, score=12), warns=True),
        "is unverified": lesson(cite(4)),
        "a gain, so it cannot confirm a warning": lesson(cite(1), warns=True),
        "needs a `confirm`": lesson(cite(2, "weaken")),
        "`kind` must be": lesson(cite(1, "prove")),
        "no card `invented`": lesson(id="invented"),
        "`advice` must have": lesson(advice=" "),
        "`scope` must be": lesson(scope="harness:other"),
    }
    sound = lesson(cite(2, score=1), cite(3), title="Do not lower it", warns=True)
    result = learn(campaign, [*refused.values(), sound])
    assert all(said in fault for said, fault in zip(refused, result["left_out"], strict=True))
    assert "attempt-9" in campaign.prompt("learning/1/3")
    assert [card["title"] for card in cards(hame).values()] == ["Do not lower it"]


def test_a_bad_answer_is_asked_for_again_and_none_changes_nothing(hame, campaign):
    campaign.build(experiments=1)
    assert "line 1 of" in learn(campaign, "not JSON", code=1)["error"]
    assert "needs `cards`" in learn(campaign, {"lessons": []}, code=1)["error"]
    assert "`evidence` must be a list" in learn(campaign, [lesson(evidence=1)], code=1)["error"]
    assert hame.json("experience", "list")["banks"][0]["head"] == ""
    result = learn(
        campaign,
        '{"cards": 3}',
        [lesson(cite(7))],
        "\ufeff" + json.dumps({"cards": [lesson(cite(score="11"), id=None)]}),
    )
    assert (len(result["cards"]), result["left_out"]) == (1, [])


def test_a_card_that_does_not_help_goes_cold_and_is_no_longer_served(hame, campaign):
    campaign.build(experiments=1)
    (card,) = (each["id"] for each in learn(campaign, [lesson()])["cards"])
    read = ask_bank(hame, "bank_get_card", id=card) + LOWER
    history = []
    for number, unused in enumerate([[], [{"card": card, "attempt": "attempt-1"}], [], []]):
        next_campaign(campaign, f"c{number}", read)
        learn(campaign, {"cards": [], "unused": unused})
        history.append((cards(hame)[card]["state"], cards(hame)[card]["reliability"]))
    assert history == [("candidate", 0.5), ("candidate", 0.5), ("cold", 0.4), ("cold", 0.4)]
    assert "no such card" in campaign.logged("bank")[-1]


def test_cards_are_refined_superseded_refuted_and_kept_to_their_scope(hame, campaign):
    campaign.harness()
    campaign.build(experiments=1)
    titles = ["refined", "superseded", "refuted"]
    learn(
        campaign, [*(lesson(title=each) for each in titles), lesson(title="own", scope="harness")]
    )
    ids = {card["title"]: name for name, card in cards(hame).items()}
    next_campaign(campaign, "second", by_attempt(RAISE, LOWER), 2)
    changes = [
        {"id": ids["refined"], "when": "It is very low.", "evidence": [cite(2, "refine")]},
        lesson(title="better", supersedes=[ids["superseded"]]),
        {"id": ids["refuted"], "evidence": [cite(2, "refute")]},
    ]
    learn(campaign, changes)
    now = cards(hame)
    assert [now[ids[each]]["state"] for each in titles] == ["candidate", "superseded", "cold"]
    assert now[ids["refined"]]["earlier_texts"][0]["when"] == "The value is low."
    assert "It is very low." in hame("experience", "list", "mine", ids["refined"]).stdout
    del campaign.inputs[-2:]
    next_campaign(campaign, "third", ask_bank(hame, "bank_index", query="very") + RAISE)
    served = json.loads(campaign.logged("bank")[0])["cards"]
    assert [card["title"] for card in served] == ["refined", "better"]


def test_the_bank_is_pinned_at_the_launch(hame, campaign):
    campaign.build(experiments=1)
    commit = learn(campaign, [lesson()])["commit"]
    hame.write("brief.md", (hame.folder / "brief.md").read_text() + "Experience  mine\n")
    next_campaign(campaign, "second", ask_bank(hame, "bank_index") + RAISE, banks=[])
    assert campaign.record("launch")["experience"][0]["commit"] == commit
    shutil.rmtree(hame.home / "experience")
    assert "--experience differs" in campaign.resume("--experience", "other", code=1).stderr
    campaign.resume("--budget-experiments", 2)
    assert [len(json.loads(line)["cards"]) for line in campaign.logged("bank")] == [1, 1]


def test_a_procedure_cannot_do_what_the_hooks_deny(hame, campaign):
    campaign.agent(implementation=traced(CHORES))
    campaign.build()
    procedure = learn(campaign, [])["procedure"]
    deny = hook("PreToolUse", "! grep -q surveyed || { echo MARK-DENIED >&2; exit 2; }", "Bash")
    campaign.harness(files={"harness.yaml": listing(hooks=["no"]), "hooks/no/hook.json": deny})
    next_campaign(campaign, "second", ask_bank(hame, f"bank_run_{procedure[10:]}") + RAISE)
    assert "MARK-DENIED" in campaign.logged("bank")[0]
    assert "surveyed" not in campaign.files("attempt-1")
    learn(campaign, [])
    assert kinds(cards(hame)[procedure])[-1] == "weaken"


@pytest.mark.parametrize(
    ("implementation", "said"),
    [
        (RAISE, "no calls that verify"),
        (traced(["cat '$PWD'/value"]), "this campaign's folder"),
        (traced(["echo '$N$N'"]), "not for the same commands"),
    ],
)
def test_it_says_when_no_procedure_verifies(hame, campaign, implementation, said):
    campaign.agent(implementation=implementation)
    campaign.build(experiments=3)
    teach(campaign, [])
    assert said in hame("learn", campaign.root).stdout
    assert cards(hame) == {}


def test_the_manifest_has_the_learning_harness_only_if_it_differs(hame, campaign):
    campaign.harness("learning")
    campaign.build(experiments=1)
    learn(campaign, [])
    assert "PAGE-learning" in campaign.prompt("learning/1/1")
    assert "PAGE-learning" in campaign.prompt("learning/1/2")
    campaign.resume("--budget-experiments", 2)
    hame.write("h/harness.yaml", MANIFEST.replace("0.1.0", "0.2.0"))
    learn(campaign, [])
    first, second = manifests(campaign)
    assert first["harness"] == second["harness"] == campaign.record("launch")["harness"]
    assert ("learning_harness" in first, second["learning_harness"]["version"]) == (False, "0.2.0")


def test_neither_the_holdout_nor_a_key_reaches_the_bank(hame, campaign):
    key = "sk-planted-4f1c9e0b77d2a6"
    hame.write(".env", f"SOME_API_KEY={key}\n")
    hame.write("holdout/evaluate.sh", "echo MARK-HELD; echo score: 1")
    campaign.build("--holdout", "holdout", experiments=1)
    peek = f"cat {hame.folder}/holdout/* {campaign.records}/holdout/* attempts/*/diff.patch"
    teach(campaign, [lesson(advice=f"Use {key}")], before=f"{peek} > $LEDGER/peek")
    hame("learn", campaign.root)
    seen = "".join(campaign.logged("peek"))
    assert ("+11" in seen, "MARK-HELD" in seen) == (True, False)
    assert key not in in_bank(campaign, "log", "-p", "main")


def test_a_kill_at_any_moment_leaves_the_bank_whole(hame, campaign):
    campaign.agent(implementation=traced(CHORES))
    campaign.build()
    teach(campaign, [lesson()])
    began = time.monotonic()
    hame("learn", campaign.root)
    whole, records = (
        time.monotonic() - began,
        files_under(campaign.records, ["sessions", "learning"]),
    )
    draw = random.Random(8)
    for _ in range(25):
        shutil.rmtree(hame.home / "experience")
        learner = hame.start("learn", campaign.root)
        time.sleep(whole * draw.choice([draw.uniform(0, 1), draw.uniform(0.85, 1)]))
        learner.kill()
        learner.wait()
        assert len(cards(hame)) in (0, 2)
        hame("learn", campaign.root)
        assert (len(cards(hame)), in_bank(campaign, "rev-list", "--count", "main")) == (2, "1")
        in_bank(campaign, "fsck", "--strict", "--no-dangling")
    assert files_under(campaign.records, ["sessions", "learning"]) == records


def test_sound_cards_outlast_a_malformed_last_answer_and_again_adds_no_evidence(hame, campaign):
    campaign.build(experiments=1)
    learn(campaign, [lesson(), lesson(title="Other"), lesson(cite(9))], "{")
    one, other = cards(hame)
    swaps = [lesson(id=a, supersedes=[b]) for a, b in [(one, other), (other, one)]]
    assert "if it is superseded" in learn(campaign, swaps, flags=["--again"])["left_out"][0]
    now = cards(hame)
    assert [(now[each]["state"], kinds(now[each])) for each in (one, other)] == [
        ("candidate", ["confirm"]),
        ("superseded", ["confirm"]),
    ]
