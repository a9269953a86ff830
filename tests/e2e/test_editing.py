"""Editing a package by hand: `unpack` and `pack`."""

import itertools
import json
import random
import re
import shutil
import zipfile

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
    behavior.write_text(text.replace('"root":', '"root": {},\n"root":'))
    assert "json:4: `root` is there twice" in hame.refusal("package", "pack", "p")
    behavior.write_text("// Mine.\n" + text)
    assert "remove its comments" in hame.refusal("package", "pack", "p")
    behavior.write_text(text, encoding="utf-16")
    assert "not UTF-8" in hame.refusal("package", "pack", "p")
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
        (action("look") | {"arguments": {"a": {"$object": ["a", 1, "b"]}}}, {}, "last key"),
        ({"type": "check", "key": "order.status", "equals": 1}, {}, "a variable's name"),
        (each_row(action("look")) | {"collect": {"all": "row.id"}}, {}, "a variable's name"),
        (
            action("look"),
            {"manifest.json": {"name": "p", "inputs": [{"name": "x", "type": "int"}]}},
            "one of string, integer",
        ),
        *(
            ({"type": "check", "key": "a", "equals": value}, {}, "use a `guard`")
            for value in ({"const": 1}, {"ref": "b"}, {"$count": [[1]]})
        ),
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


@pytest.mark.parametrize("nothing", [None, False, {}])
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


@pytest.mark.parametrize(
    ("take", "by", "row"),
    [("first", None, 3), ("last", None, 5), ("min", {"ref": "row"}, 3), ("index", 1, 4)],
)
def test_every_take_heeds_where(hame, take, by, row):
    select = {"type": "select", "from": {"ref": "rows"}, "store": "row", "take": take, "by": by}
    by_hand(hame, action("look", "rows", rows=6), select | {"where": {"gt": [{"ref": "row"}, 2]}})
    assert run(hame, code=0)["blackboard"]["row"] == row
    assert "where row > 2" in hame.json("package", "inspect", hame.package)["listing"]


@pytest.mark.parametrize(
    ("keys", "least"), [([None, 5, 1], 1), (["3", 5, 1], None), ([1, 1, 5], None)]
)
def test_the_least_row_does_not_depend_on_the_rows_order(hame, keys, least):
    select = {"type": "select", "from": {"ref": "rows"}, "store": "row", "take": "min"}
    inputs = {"name": "p", "inputs": [{"name": "rows"}]}
    by_hand(hame, select | {"by": {"ref": "row.n"}}, files={"manifest.json": inputs})
    for order in itertools.permutations({"n": key} for key in keys):
        outcome = run(hame, "--input", f"rows={json.dumps(order)}", code=0 if least else 1)
        assert outcome["blackboard"].get("row") == (least and {"n": least})


@pytest.mark.parametrize("word", ["Failed", "Échec", "Ошибка", "Λάθος"])
def test_letter_case_is_ignored_in_any_script(hame, word):
    check = {"type": "check", "key": "said", "equals": word.lower()}
    by_hand(hame, check, {"type": "guard", "expression": {"mentions": [{"ref": "said"}, word]}})
    run(hame, "--input", f"said={word.upper()}!", code=0)
    run(hame, "--input", f"said={word[1:]}")


def test_data_is_not_held_to_a_procedures_rules(hame):
    hame.write("p/data.json", '{"//": "a", "//": "b"}')
    by_hand(hame, action("look", odd={"$object": ["a"]}, refs=[{"ref": "a"}]))
    assert run(hame, code=0)["calls"][0]["args"]["odd"] == {"$object": ["a"]}


def test_a_listing_says_what_will_run(hame):
    retry = {"retry": {"attempts": 2, "when": {"exists": "busy"}}}
    greeting = {"type": "set", "store": "a", "value": {"$text": ["{x}", {"ref": "x"}]}}
    by_hand(hame, action("look") | retry, each_row(greeting) | {"optional": True})
    listing = hame.json("package", "inspect", hame.package)["listing"]
    assert all(part in listing for part in ("if it fails and", "rows or []", 'f"{{x}}{x}"'))


def test_data_is_packed_as_it_is_and_a_checkouts_line_ends_are_undone(hame):
    draw = random.Random(1)
    files = {f"{n}.bin": bytes(draw.choices(b"\r\n\0a\xff", k=n)) for n in range(12)}
    files |= {"lf.csv": b"a\nb\n", "crlf.csv": b"a\r\nb\r\n", "notes.txt": b"c\nd\n"}
    for name, content in files.items():
        hame.write(f"p/{name}", content)
    by_hand(hame, action("look"))
    hame("package", "unpack", hame.package, "again")
    assert {name: (hame.folder / "again" / name).read_bytes() for name in files} == files
    for name in "notes.txt", "manifest.json":
        text = (hame.folder / "again" / name).read_bytes()
        hame.write(f"again/{name}", text.replace(b"\n", b"\r\n"))
    hame("package", "verify", "again")
    hame("package", "pack", "again")
    assert (hame.folder / "again.jdsl").read_bytes() == hame.package.read_bytes()


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({}, "passed"),
        ({"default": "a@example.com"}, "unverified"),
        ({"type": "integer"}, "unverified"),
        ({"required": False}, "unverified"),
    ],
)
def test_edited_inputs_are_not_verified(hame, maker, change, status):
    hame("package", "unpack", maker.package)
    manifest = json.loads((hame.folder / "p/manifest.json").read_text())
    manifest["inputs"][0] |= change
    hame.write("p/manifest.json", json.dumps(manifest | {"version": "2"}, sort_keys=True))
    assert hame.json("package", "verify", "p")["status"] == status
    hame("package", "pack", "p")
    packed = json.loads(zipfile.ZipFile(hame.package).read("manifest.json"))
    assert packed["verification"]["status"] == status


def test_only_an_edit_loses_a_signature_and_the_evidence(hame, maker):
    shutil.copy(maker.package, hame.package)
    hame("package", "keygen")
    hame("package", "sign", hame.package)
    signed = hame.package.read_bytes()
    hame("package", "unpack", hame.package)
    behavior = json.loads((hame.folder / "p/behavior.json").read_text())
    hame.write("p/behavior.json", json.dumps(behavior))
    manifest = json.loads((hame.folder / "p/manifest.json").read_text())
    hame.write("p/manifest.json", json.dumps(manifest))
    hame("package", "pack", "p")
    assert hame.package.read_bytes() == signed
    hame.write("p/behavior.json", json.dumps(behavior).replace("lost parcels", "parcels"))
    assert "hame package pack" in hame.refusal("package", "inspect", "p")
    assert "which is signed" in hame.refusal("package", "pack", "p")
    hame("package", "pack", "p", "--out", "q.jdsl")
    assert " episodes" not in hame.json("package", "inspect", "q.jdsl")["listing"]
