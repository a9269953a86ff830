"""`hame experience`: people who share a bank through a git repository."""

import pytest
from campaigns import RAISE, Campaign
from learning import ask_bank, cards, cite, kinds, learn, lesson, next_campaign
from support import Hame


@pytest.fixture
def remote(campaign, tmp_path):
    campaign.git("init", "-q", "--bare", "team.git", folder=tmp_path)
    return tmp_path / "team.git"


def colleague(tmp_path, name):
    (tmp_path / name).mkdir()
    return Campaign(Hame(tmp_path / name))


def test_people_who_share_at_once_lose_nothing(tmp_path, remote):
    people = [colleague(tmp_path, name) for name in "abc"]
    for number, person in enumerate(people):
        person.build(experiments=1)
        learn(person, [lesson(advice=f"Advice {number}, under the same title.")])
    sharing = [p.hame.start("experience", "share", "--to", remote) for p in people]
    assert [each.wait() for each in sharing] == [0, 0, 0]
    for person in people:
        person.hame("experience", "update")
    card = min(cards(people[0].hame))

    for number, person in enumerate(people[:2]):
        next_campaign(person, "second", ask_bank(person.hame, "bank_get_card", id=card) + RAISE)
        learn(person, [{"id": card, "when": f"When {number}.", "evidence": [cite()]}])
    assert "with work to share" in people[0].hame("experience", "list").stdout
    for person in [*people[:2], *people]:
        person.hame("experience", "share")
    first, *others = (cards(person.hame) for person in people)
    assert others == [first, first]
    assert (len(first), kinds(first[card])) == (3, ["confirm"] * 3)
    assert [text["when"] for text in [*first[card]["earlier_texts"][1:], first[card]]] == [
        "When 0.",
        "When 1.",
    ]


def test_a_campaign_takes_a_bank_by_its_address_and_teaches_that_one(tmp_path, campaign, remote):
    campaign.build(experiments=1)
    learn(campaign, [lesson()])
    campaign.hame("experience", "share", "--to", remote)
    other = colleague(tmp_path, "other")
    next_campaign(
        other, "c", ask_bank(other.hame, "bank_index") + RAISE, banks=[f"file://{remote}"]
    )
    assert "Add one" in other.logged("bank")[0]
    assert learn(other, [lesson(title="More")])["bank"] == "team"
    assert len(cards(other.hame, "team")) == 2
    other.hame("experience", "add", remote, "--name", "Copy")
    assert len(cards(other.hame, "copy")) == 1


def commit_to(campaign, remote, name, text):
    clone = campaign.hame.folder / "clone"
    if not clone.exists():
        campaign.git("clone", "-q", remote, clone, folder=remote)
        campaign.git("checkout", "-q", "-B", "main", folder=clone)
        if campaign.git("ls-remote", folder=clone):
            campaign.git("pull", "-q", "origin", "main", folder=clone)
    campaign.hame.write(f"clone/{name}", text)
    for words in (["add", "."], ["commit", "-qm", "by hand"], ["push", "-q", "origin", "main"]):
        campaign.git(*words, folder=clone)


def test_a_damaged_note_costs_only_itself(hame, campaign, remote):
    campaign.build(experiments=1)
    learn(campaign, [lesson()])
    hame("experience", "share", "--to", remote)
    commit_to(campaign, remote, "cards/broken/a.json", "{")
    assert "cards/broken/a.json is passed over" in hame("experience", "update").stderr
    assert len(cards(hame)) == 1


@pytest.mark.parametrize("branch", ["main", "master"])
def test_what_is_no_bank_is_refused_and_left_alone(hame, campaign, remote, branch):
    campaign.build(experiments=1)
    learn(campaign, [lesson()])
    commit_to(campaign, remote, "main.c", "int main;")
    campaign.git("branch", "-M", "main", branch, folder=remote)
    before = campaign.git("show-ref", folder=remote)
    assert "other than a bank" in hame("experience", "share", "--to", remote, code=1).stderr
    assert "other than a bank" in hame("experience", "add", remote, code=1).stderr
    assert campaign.git("show-ref", folder=remote) == before
    assert "cannot fetch" in hame("experience", "add", "./absent", code=1).stderr
    assert "pass --to" in hame("experience", "share", code=2).stderr
    assert "no bank `typo`" in hame("experience", "list", "typo", code=1).stderr
    with_login = hame("experience", "add", "https://me:hunter2@localhost/b", code=2).stderr
    assert ("no login" in with_login, "hunter2" in with_login) == (True, False)
    assert [bank["name"] for bank in hame.json("experience", "list")["banks"]] == ["mine"]
