"""A store, campaign, bank and package of each release open whole, and can be worked on."""

import json
import tarfile

import pytest
from clinic import Proxy, conversation, until
from learning import cards, learn, lesson
from released import FOLDER, views


def has_all_of(new, old):
    if isinstance(old, dict):
        return all(key in new and has_all_of(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(has_all_of, new, old, strict=True))
    return new == old


@pytest.fixture(params=sorted(FOLDER.glob("*.tar.xz")), ids=lambda path: path.name)
def released(hame, campaign, request):
    with tarfile.open(request.param) as archive:
        archive.extractall(hame.folder, filter="tar")
    return json.loads((hame.folder / "views.json").read_text())


def test_it_shows_what_it_showed(hame, released):
    shown = views(hame)
    assert [words for words in released if not has_all_of(shown[words], released[words])] == []


def test_its_capture_grows_and_compiles(hame, released):
    assert hame.load([conversation(99)])["episodes"] == 1
    hame("capture", "verify", "c")
    assert hame.json("compile", "c")["verification"]["status"] == "passed"


def test_its_package_makes_a_read(hame, released):
    proxy = Proxy(hame, hame.package)
    try:
        assert proxy.own_calls(until(conversation(99)["steps"], "open_file"))
    finally:
        proxy.stop()


def test_its_campaign_resumes_and_its_bank_learns(hame, campaign, released):
    campaign.resume(*campaign.host, "--accept-plugins", "--budget-experiments", 4)
    assert campaign.delivered() == ("attempt-4", 14)
    before = set(cards(hame))
    learn(campaign, [lesson(title="Add another")])
    assert before < set(cards(hame))
