"""Logs as people and programs really write them, and a store that survives them."""

import hashlib
import json
import os
import resource
import signal
import time

import pytest
from support import call, episode, lookup, user

RECORD = episode(user("a\u2028b"), lookup(1), call("pay", {"n": 2}, error="no"), episode_id="e")
LINE = json.dumps(RECORD, ensure_ascii=False)


def event(kind, number, name="e", **fields):
    return {
        "kind": kind,
        "capture_id": "cap",
        "episode_id": name,
        "event_id": f"{name}{number}",
        **fields,
    }


def started(number, tool, **fields):
    return event("tool.call.started", number, payload={"tool": {"host_name": tool}}, **fields)


def test_export_gives_back_what_was_imported(hame):
    record = {**RECORD, "task": "t", "inputs": {"a": 1}, "meta": {"m": 2}}
    hame.load([record])
    assert hame.export() == [record]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LINE + "\n",
        LINE + "\r\n",
        f"\n  \n{LINE}\n\r\n",
        LINE,
        json.dumps(RECORD),
        LINE.replace('{"n": 2}', json.dumps('{"n": 2}')),
        LINE.replace('"role": "user"', '"role": "User", "name": "Ada"'),
        LINE.replace('"content"', '"text"').replace('"args"', '"arguments"'),
        LINE.replace('"tool"', '"name"').replace('"result"', '"output"'),
    ],
)
def test_a_file_as_it_is_really_saved_is_the_same_as_a_clean_one(hame, text):
    hame("capture", "import", hame.write("log", text), "-c", "c")
    assert hame.export() == [RECORD]
    assert hame.load([RECORD])["events"] == 0


def test_importing_again_adds_only_what_is_new(hame):
    records = [episode(lookup(n)) for n in range(3)]
    hame.load(records[:2])
    assert hame.load(records)["episodes"] == 1
    assert hame.load(records)["events"] == 0
    assert len(hame.export()) == 3


def test_episodes_with_one_id_or_none_are_kept_apart(hame):
    hame.load([RECORD, {**RECORD, "task": "t"}, RECORD, episode(lookup(1)), episode(lookup(1))])
    ids = [each["episode_id"] for each in hame.export()]
    assert ids == ["e", "e~2", "e~3", "episode-4", "episode-5"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (LINE[:-9].encode(), "not JSON"),
        (b'{"steps": "\xff"}', "not UTF-8"),
        (LINE.encode("utf-16"), "UTF-16"),
        (b"{}\r{}", "lone CR"),
        (b"[1]", "must be a JSON object"),
        (b'{"steps": {}}', "`steps` must be an array"),
        (b'{"Steps": []}', "lower case"),
        (b'{"steps": [{"tool": "t", "args": [1]}]}', "step 1: its arguments must be an object"),
        (b'{"steps": [], "outcome": 1}', "`outcome` must be an object"),
        (b'{"kind": "annotation"}', "`episode_id`"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(hame, bad, cause):
    log = hame.write("log", b"\n".join([LINE.encode(), bad, b'{"steps": []}']))
    refusal = hame.refusal("capture", "import", log, "-c", "c")
    assert f"{log}:2: " in refusal
    assert cause in refusal
    assert hame.json("capture", "list") == []
    counts = hame.json("capture", "import", log, "-c", "c", "--skip-bad")
    assert (counts["episodes"], counts["skipped"]) == (2, 1)


def test_unknown_records_are_counted_and_an_empty_parse_is_an_error(hame):
    assert hame.load([{"steps": [{"thought": "hm"}]}, {"type": "summary"}])["unknown"] == 2
    for records in ([], [{"type": "summary"}]):
        assert "holds no episode" in hame.refusal(
            "capture", "import", hame.log(records), "-c", "d"
        )


def test_numbers_keep_their_digits_and_what_is_written_is_json(hame):
    numbers = "[18446744073709551617,0.1234567890123456789012345,1.0,1e400,"
    log = hame.write("log", '{"steps": [{"tool": "t", "result": ' + numbers + "NaN]}]}")
    hame("capture", "import", log, "-c", "c")
    assert numbers + "null]" in hame("capture", "export", "c").stdout
    for line in next(hame.home.rglob("*.jsonl")).read_text().splitlines():
        json.loads(line, parse_constant=pytest.fail)


@pytest.mark.parametrize("depth", [509, 510, 511, 512])
def test_whatever_is_let_in_can_be_read_back(hame, depth):
    payload = '{"a":' + "[" * depth + "]" * depth + "}"
    line = f'{{"kind": "annotation", "episode_id": "e", "payload": {payload}}}'
    is_in = (
        hame("capture", "import", hame.write("log", line), "-c", "c", code=None).returncode == 0
    )
    assert is_in == (depth <= 510)
    hame("capture", "verify", "c", code=0 if is_in else 1)


def test_a_large_result_is_kept_as_a_blob_that_is_checked(hame):
    hame.load([episode(call("read", {}, "x" * 3_000_000))])
    assert len(hame.export()[0]["steps"][0]["result"]) == 3_000_000
    next(hame.home.rglob("blobs/*")).write_text("{}")
    assert "event 3 has its payload in" in hame.refusal("capture", "verify", "c")


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (
            lambda lines: [line.replace("C101", "C102") for line in lines],
            "event 4 (tool.call.completed",
        ),
        (lambda lines: lines[:2] + lines[3:], "event 3 "),
        (lambda lines: [lines[1], lines[0], *lines[2:]], "event 1 "),
        (lambda lines: lines[:-1], "event 8 is missing"),
    ],
)
def test_an_edited_spool_is_refused_naming_the_event(hame, edit, named):
    hame.load([RECORD])
    hame("capture", "verify", "c")
    spool = next(hame.home.rglob("*.jsonl"))
    spool.write_text("".join(line + "\n" for line in edit(spool.read_text().split("\n")[:-1])))
    for verb in (["capture", "verify"], ["capture", "inspect"], ["compile"]):
        assert named in hame.refusal(*verb, "c")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_an_import_that_is_stopped_midway_leaves_nothing_and_can_be_repeated(hame, stop):
    hame.load([RECORD])
    spool = next(hame.home.rglob("*.jsonl"))
    records = [episode(lookup(n, pad="x " * 3000)) for n in range(2000)]
    os.mkfifo(hame.folder / "pipe")
    process = hame.start("capture", "import", "pipe", "-c", "c")
    with open(hame.folder / "pipe", "wb") as pipe:
        pipe.write(hame.log(records).read_bytes())
        pipe.flush()
        deadline = time.monotonic() + 60
        while spool.stat().st_size < 1_000_000:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        process.send_signal(stop)
        process.communicate(timeout=60)
    assert hame.export() == [RECORD]
    assert hame.load(records)["episodes"] == 2000
    hame("capture", "verify", "c")


def test_a_disk_that_fills_up_is_named_and_the_store_stays_as_it_was(hame):
    hame.load([RECORD])
    spool = next(hame.home.rglob("*.jsonl"))
    before = spool.read_bytes()
    log = hame.log(episode(lookup(n, pad="x " * 1000)) for n in range(1000))

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    done = hame("capture", "import", log, "-c", "c", code=1, preexec_fn=limit_files)
    assert f"cannot write {spool}: File too large" in done.stderr
    assert spool.read_bytes() == before
    assert hame.export() == [RECORD]
    assert "No space left on device" in hame.refusal("compile", "c", "--out", "/dev/full")


def test_imports_at_the_same_time_all_arrive(hame):
    logs = [hame.log([episode(lookup(10 * k + n)) for n in range(10)], f"{k}") for k in range(6)]
    processes = [hame.start("capture", "import", log, "-c", "c") for log in logs]
    assert [process.communicate()[1] for process in processes] == [""] * 6
    assert len(hame.export()) == 60


def test_canonical_results_pair_by_id_and_an_unanswered_call_shows(hame):
    events = [
        started(1, "a"),
        started(2, "denied"),
        started(3, "b"),
        started(1, "other", name="f"),
    ]
    events += [
        event("tool.call.completed", 4, parent_event_id="e1", payload={"result": "A"}),
        event("tool.call.failed", 5, parent_event_id="e3", payload={"error": "B"}),
    ]
    assert hame.load(events + events[:2])["repeated_events"] == 2
    assert hame.load(events)["events"] == 0
    unanswered = {"tool": "denied", "args": {}, "unanswered": True}
    assert hame.export()[0]["steps"] == [call("a", {}, "A"), unanswered, call("b", {}, error="B")]


@pytest.mark.parametrize(("numbers", "order"), [([2, 0, 1], "bca"), ([0, 1, 0], "abc")])
def test_sequence_numbers_order_events_unless_the_recorder_restarted(hame, numbers, order):
    hame.load(started(i, "abc"[i], sequence=number) for i, number in enumerate(numbers))
    assert "".join(step["tool"] for step in hame.export()[0]["steps"]) == order


def test_a_canonical_event_that_does_not_match_its_hash_is_refused(hame):
    def spelled(fields):
        return json.dumps(fields, sort_keys=True, separators=(",", ":"))

    fields = started(1, "look")
    line = spelled(
        {**fields, "event_hash": "sha256:" + hashlib.sha256(spelled(fields).encode()).hexdigest()}
    )
    hame("capture", "import", hame.write("log", line), "-c", "c")
    edited = hame.write("log", line.replace("look", "wipe"))
    assert 'event "e1" does not match' in hame.refusal("capture", "import", edited, "-c", "d")


def test_outcomes_and_finishing(hame):
    hame.load([RECORD])
    hame("capture", "finish", "c")
    hame("capture", "outcome", "c", "e", "--reward", "-1")
    assert hame.export()[0]["outcome"] == {"reward": -1}
    assert [(c["status"], c["episodes"]) for c in hame.json("capture", "list")] == [
        ("finished", 1)
    ]
    assert "is finished" in hame.refusal("capture", "import", hame.log([episode()]), "-c", "c")
    assert "no episode 'x'" in hame.refusal("capture", "outcome", "c", "x", "--reward", "1")
    assert "no capture 'd'" in hame.refusal("capture", "outcome", "d", "e", "--reward", "1")
    hame("capture", "outcome", "c", "e", "--reward", "good", code=2)


def test_the_store_can_share_a_folder_with_jdsl(hame):
    hame.env["JDSL_HARNESS_HOME"] = str(hame.write("jdsl/harness.db", "theirs").parent)
    hame.load([RECORD], capture="../escape")
    assert sorted(os.listdir(hame.folder / "jdsl")) == ["hame-store", "harness.db"]
    assert (hame.folder / "jdsl/hame-store").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("edited", [[], [700], [40, 1500], [1100, 1101, 1599]])
def test_a_long_spool_is_read_in_order_and_its_first_edit_is_named(hame, edited):
    records = [episode(call("look", {"n": n}, f"{n} " * 2000)) for n in range(320)]
    hame.load(records)
    spool = hame.home / "hame-store/spools/1.jsonl"
    lines = spool.read_text().splitlines(keepends=True)
    for number in edited:
        lines[number - 1] = lines[number - 1].replace('"episode-', '"Episode-')
    spool.write_text("".join(lines))
    if edited:
        assert f"1.jsonl:{edited[0]}: " in hame.refusal("capture", "verify", "c")
    else:
        assert [each["steps"] for each in hame.export()] == [each["steps"] for each in records]
