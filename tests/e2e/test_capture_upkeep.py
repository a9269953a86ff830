"""Labelling, deleting, and opening a store of an earlier format."""

import os
import shutil
import sqlite3

import pytest
from support import ROOT, call, episode, lookup


@pytest.fixture
def three(hame):
    hame.load(
        [{"episode_id": name, "steps": [call("look", {}, 1)]} for name in ("a1", "a2", "b, c")]
    )


def outcomes(hame):
    return [each.get("outcome") for each in hame.export()]


def test_compile_says_what_to_do_when_nothing_is_labelled(hame, three):
    said = hame("compile", "c").stdout
    assert "--assume-success" in said
    assert "hame capture outcome c" in said


def test_many_episodes_are_labelled_at_once_or_none_is(hame, three):
    assert "has no episode 'x'" in hame.refusal(
        "capture", "outcome", "c", "a1", "x", "--reward", "1"
    )
    assert outcomes(hame) == [None] * 3
    assert hame.json("capture", "outcome", "c", "a*", "--reward", "-1")["episodes"] == 2
    hame("capture", "outcome", "c", "--unlabelled", "--verdict", "pass")
    assert outcomes(hame) == [{"reward": -1}, {"reward": -1}, {"verdict": "pass"}]
    hame("capture", "outcome", "c", "--all", "--reward", "1")
    assert outcomes(hame) == [{"reward": 1}] * 3
    assert "--all" in hame.refusal("capture", "outcome", "c", "--reward", "1", code=2)


@pytest.mark.parametrize(
    "text", ['a1,0.5\n"b, c",Pass', "\ufeffepisode;label\r\n\r\na1; 0.5;\r\nb, c\tPass\r\n"]
)
def test_labels_come_from_a_file(hame, three, text):
    hame("capture", "outcome", "c", "--from", hame.write("labels.csv", text))
    assert outcomes(hame) == [{"reward": 0.5}, None, {"verdict": "Pass"}]


@pytest.mark.parametrize("line", ["a2", "a2,good", "x,1", "a2;0,5"])
def test_a_bad_label_is_named_with_its_line(hame, three, line):
    assert "labels.csv:2: " in hame.refusal(
        "capture", "outcome", "c", "--from", hame.write("labels.csv", f"a1,1\n{line}")
    )
    assert outcomes(hame) == [None] * 3


def test_remove_leaves_no_byte_of_a_capture_and_all_of_another(hame):
    shared, own = "shared " * 50_000, "private " * 50_000
    hame.load(
        [episode(call("look", {}, shared), call("look", {}, own), episode_id="private-name")],
        "gone",
    )
    hame.load([episode(call("look", {}, shared))], "kept")
    assert "no capture 'x'" in hame.refusal("capture", "remove", "gone", "x")
    assert hame.json("capture", "remove", "gone")["files"] == 2
    assert b"private" not in hame.stored_bytes()
    assert hame.calls("kept")[0]["result"] == shared
    assert (
        hame.load([episode(call("look", {}, 1), episode_id="private-name")], "gone")[
            "renamed_episodes"
        ]
        == 0
    )


def test_gc_deletes_strays_and_old_captures_only_when_asked(hame):
    for capture in ("old", "new"):
        hame.load([episode(call("look", {}, 1))], capture)
    os.utime(hame.home / "hame-store/spools/1.jsonl", (0, 0))
    for stray in ("spools/9.jsonl", "blobs/abc", "inbox/abc.jsonl"):
        hame.write(f"home/hame-store/{stray}", "x")
    assert hame.json("capture", "gc") == {"removed": [], "files": 3, "bytes": 3}
    assert hame.json("capture", "gc", "--older-than", "30")["removed"] == ["old"]
    hame("capture", "verify", "new")


def test_a_store_of_format_1_opens_whole(hame):
    store = shutil.copytree(ROOT / "tests/data/store-1", hame.home / "hame-store")
    database = sqlite3.connect(store / "store.db")
    database.executescript((store / "store.sql").read_text())
    database.close()
    listed = [
        (each["capture_id"], each["status"], each["events"])
        for each in hame.json("capture", "list")
    ]
    assert listed == [("old", "open", 7), ("closed", "finished", 7)]
    assert hame.calls("closed")[0]["result"] == {"id": 12345678901234567890123}
    assert hame.json("capture", "import", store / "log.jsonl", "-c", "old")["events"] == 0
    hame("capture", "start", "--capture", "old")
    hame("capture", "verify", "old")


@pytest.mark.parametrize("text", ["e1 pass", '{"episode_id": "e1", "reward": 1}', "id,label", ""])
def test_a_label_that_is_not_understood_is_refused(hame, text):
    hame.load([{"episode_id": "e1", "steps": [lookup(1)]}])
    assert "labels" in hame.refusal(
        "capture", "outcome", "c", "--from", hame.write("labels", text)
    )
    assert "pass or fail" in hame.refusal("capture", "outcome", "c", "e1", "--verdict=pss", code=2)
    assert outcomes(hame) == [None]
