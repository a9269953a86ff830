"""Editing a package by hand: `unpack` and `pack`."""

import json
import re
import shutil

import pytest
from strangers import RUN, action, by_hand, each_row, made, run


def test_a_procedure_is_edited_by_hand(hame, maker):
    hame("package", "unpack", maker.package)
    hame("package", "pack", "p")
    assert hame.package.read_bytes() == maker.package.read_bytes()
    assert "is not empty" in hame("package", "unpack", maker.package, code=1).stderr

    behavior = hame.folder / "p/behavior.json"
    text = behavior.read_text()
    hame.write(
        "p/behavior.json", "\ufeff" + text.replace("lost parcels", "parcels").replace("\n", "\r\n")
    )
    hame.write("p/.behavior.json.swp", "")
    hame("package", "pack", "p")
    assert hame.json("package", "verify", hame.package)["status"] == "unverified"
    assert "Your parcels" in hame("package", "run", hame.package, *RUN).stdout

    packed = hame.package.read_bytes()
    behavior.write_text(text.replace('"root"', "root"))
    assert "p/behavior.json:3:" in hame("package", "pack", "p", code=1).stderr
    behavior.write_text(text.replace('"for_each"', '"foreach"'))
    assert "must be one of" in hame("package", "pack", "p", code=1).stderr
    assert hame.package.read_bytes() == packed


def test_no_misspelt_key_or_variable_is_packed(hame, maker):
    hame("package", "unpack", maker.package)
    text = (hame.folder / "p/behavior.json").read_text()
    words = re.finditer(r'(\w+)":|"ref": "(\w+)', text)
    # Only nodes are tried, and an argument's name is the tool's affair.
    free = {"format", "root", "email", "customer_id", "order_id", "amount", "to", "subject"}
    ends = [word.end(word.lastindex) for word in words if word[1] not in free]
    assert len(ends) > 50
    for end in ends:
        hame.write("p/behavior.json", text[:end] + "x" + text[end:])
        assert "node " in hame.refusal("package", "pack", "p")


@pytest.mark.parametrize(
    "slip", [{"retry": 3}, {"arguments": [1]}, {"store": 5}, {"retry": {"attempt": 2}}]
)
def test_a_field_of_the_wrong_type_is_not_packed(hame, slip):
    said = by_hand(hame, action("look") | slip, code=1).stderr
    assert 'behavior.json: node "action": ' in said and "has no effect" in said


QUESTION = {
    "id": "q",
    "instruction": "Why?",
    "output": {"name": "a", "schema": {"type": "string"}},
}
ASK = {"type": "predict", "signature": "q"}


@pytest.mark.parametrize(
    ("node", "files", "said"),
    [
        (ASK, {"signatures/q.json": QUESTION | {"input": {"x": {}}}}, 'q.json: "input"'),
        (ASK, {"signatures/q.json": QUESTION | {"inputs": ["x"]}}, 'q.json: "inputs"'),
        (ASK | {"type": "react"}, {"signatures/q.json": QUESTION}, '"type": "react"'),
        (action("look") | {"arguments": {"ids": [{"ref": "a"}]}}, {}, "use `$list`"),
        *(
            (
                action("look"),
                {"manifest.json": {"name": "p", "inputs": [{"name": "x"} | slip]}},
                "manifest.json: ",
            )
            for slip in ({"requird": True}, {"required": "true"})
        ),
        (
            each_row(action("look", "got")) | {"collect": {"all": "gott"}},
            {"manifest.json": {"name": "p", "inputs": [{"name": "rows"}]}},
            "reads `gott`",
        ),
        (
            action("look"),
            {
                "habits.json": {
                    "format": "hame.habits.v1",
                    "read_only": ["look"],
                    "habits": [{"tool": "look", "aftr": [["a"]]}],
                }
            },
            'habits.json: "aftr"',
        ),
        (action("look"), {"notes.json": "a" * 2_400_000}, "notes.json"),
        (action("look"), {"a\\b.json": ""}, "leaves its folder"),
    ],
)
def test_a_slip_in_any_file_is_not_packed(hame, node, files, said):
    assert said in by_hand(hame, node, files=files, code=1).stderr
    assert not hame.package.exists()


@pytest.mark.parametrize("nothing", [None, False])
def test_no_recovery_is_not_an_empty_one(hame, nothing):
    by_hand(hame, action("look", rows="many") | {"on_error": nothing})
    assert run(hame)["status"] == "failure"


def test_a_run_with_no_time_ends_quietly(hame):
    by_hand(hame, action("look"))
    said = hame.refusal("package", "run", hame.package, "-t", "tools.py", "--max-seconds", "0")
    assert "Traceback" not in said


def test_a_default_may_be_spelled_out(hame):
    loop = each_row(action("change")) | {"optional": False, "locals": [], "until": None}
    by_hand(hame, action("look", "rows", rows=2) | {"retry": {"attempts": 1}}, loop)
    run(hame, code=0)
    assert made(hame) == ["look", "change", "change"]


@pytest.mark.parametrize(
    ("indexes", "said"), [(1, "is not a list"), ({"ref": "x"}, "has no value")]
)
def test_indexes_that_are_no_list_fail_the_run(hame, indexes, said):
    loop = each_row(action("change")) | {"indexes": indexes}
    by_hand(hame, action("look", "rows", rows=2), loop)
    assert said in run(hame)["reason"]


def test_a_picture_is_packed_as_it_is(hame):
    picture = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
    hame.write("p/logo.png", picture)
    by_hand(hame, action("look"))
    hame("package", "unpack", hame.package, "again")
    hame("package", "verify", "again")
    assert (hame.folder / "again/logo.png").read_bytes() == picture


def test_only_an_edit_loses_a_signature_and_the_evidence(hame, maker):
    shutil.copy(maker.package, hame.package)
    hame("package", "keygen")
    hame("package", "sign", hame.package)
    signed = hame.package.read_bytes()
    hame("package", "unpack", hame.package)
    behavior = json.loads((hame.folder / "p/behavior.json").read_text())
    hame.write("p/behavior.json", json.dumps(behavior))
    hame("package", "pack", "p")
    assert hame.package.read_bytes() == signed
    hame.write("p/behavior.json", json.dumps(behavior).replace("lost parcels", "parcels"))
    assert "hame package pack" in hame.refusal("package", "inspect", "p")
    assert "which is signed" in hame.refusal("package", "pack", "p")
    hame("package", "pack", "p", "--out", "q.jdsl")
    assert " episodes" not in hame.json("package", "inspect", "q.jdsl")["listing"]
