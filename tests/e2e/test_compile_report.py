"""What `compile` and `inspect` say, and the flags of the pipeline."""

import time

import pytest
from support import TEST_PLUGINS, call, entries_of, episode, lookup

GREETINGS = [episode(lookup(n), call("greet", {"id": f"C{100 + n}"})) for n in range(4)]
RECKLESS = ["--plugin", TEST_PLUGINS / "pass-reckless.so"]


def test_the_report_has_the_metrics(hame):
    report = hame.compile(GREETINGS, "--name", "hello")
    assert report["name"] == "hello"
    assert report["stats"] == {
        "meaningful_decisions": 2,
        "model_dependent_decisions": 0,
        "residual_decision_burden": 0,
        "deterministic_coverage": 1,
        "exact_dataflow_refs": 1,
        "inputs": ["email"],
        "replay_coverage": 1,
    }
    checked = report["verification"]
    assert (checked["status"], checked["replay_checks"], checked["episodes_reproduced"]) == (
        "passed",
        8,
        4,
    )
    assert "greet(id=lookup_result.id)" in hame.listing()
    assert "E4 4 episodes" in hame.listing()


@pytest.mark.parametrize(
    ("outcome", "flags", "success"),
    [
        ({"reward": -1}, [], False),
        ({"reward": "0"}, [], False),
        ({"reward": 0.99}, [], False),
        ({"reward": 0.5}, ["--min-reward", "0.5"], True),
        ({"reward": "1"}, [], True),
        ({"reward": 3}, [], True),
        ({"verdict": "PASS"}, [], True),
        ({"verdict": "fail"}, [], False),
        (None, [], None),
        (None, ["--assume-success"], True),
    ],
)
def test_success_is_a_reward_of_one_or_a_passing_verdict(hame, outcome, flags, success):
    hame.load([{"steps": [lookup(0)], "outcome": outcome}])
    assert hame.json("capture", "inspect", "c", *flags)["episodes"][0]["success"] is success


@pytest.mark.parametrize(
    "records",
    [[episode()], [episode(lookup(0), reward=0)], [episode(call(tool, {})) for tool in "abcde"]],
)
def test_with_nothing_to_check_it_says_so_and_hands_off(hame, records):
    checked = hame.compile(records)["verification"]
    assert (checked["status"], checked["replay_coverage"]) == ("unchecked", 0)
    assert "nothing was checked" in hame("compile", "c").stdout
    assert hame.run({})["status"] == "handoff"


def test_a_wrong_write_fails_verification_and_leaves_no_package(hame):
    hame.load(GREETINGS)
    passes = "--passes=normalize,lineage,candidates,consolidate,reckless,verify,package"
    report = hame.json("compile", "c", "-o", hame.package, passes, *RECKLESS, code=1)
    assert report["verification"]["status"] == "failed"
    assert "calls wipe" in report["verification"]["problems"][0]
    assert not hame.package.exists()


def test_a_replaced_pass_gets_its_options(hame):
    flags = ["--replace", "staticize=reckless", "--pass-option", "reckless.tool=peek"]
    report = hame.compile(GREETINGS, *flags, *RECKLESS, "--read-only", "peek")
    assert report["required_capabilities"] == ["peek"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--passes", "lineage,normalize"], "lineage needs episodes/1"),
        (["--passes", "normalize"], "needs report/1"),
        (["--replace", "nothing=other"], "PASS is one of normalize"),
        (["--pass-option", "staticize.speed=9"], "it has [sample, min-support, customers]"),
        (["--pass-option", "staticize.sample=many"], "whole number"),
        (["--pass-option", "sample"], "PASS.KEY=VALUE"),
        (["--dump-after", "nothing"], "no pass 'nothing'"),
    ],
)
def test_a_pipeline_that_cannot_work_is_refused(hame, flags, cause):
    hame.load(GREETINGS)
    assert cause in hame.refusal("compile", "c", *flags, code=2)


def test_dumps_are_stable_text(hame):
    hame.load(GREETINGS[:1])
    dump = hame("compile", "c", "--passes", "normalize,lineage", "--dump-after", "lineage").stdout
    assert dump == "# lineage/1 after lineage\nlookup#0.id -> greet#1.id\n"


def test_every_pass_is_timed_and_dumped_beside_the_one_document(hame):
    passes = ["normalize", "lineage", "candidates", "consolidate"]
    passes += ["staticize", "residualize", "verify", "package"]
    hame.load(GREETINGS)
    done = hame("compile", "c", "--json", "--time-passes", "--dump-after", ",".join(passes))
    assert done.stdout.startswith("{")
    for name in passes:
        assert f"after {name}\n" in done.stderr
        assert f"\n{name} " in done.stderr


def test_tools_are_writes_unless_declared(hame):
    tools = ["get_x", "cancel", "Edit", "Bash"]
    hame.compile([episode(*(call(tool, {}) for tool in tools))], "--read-only", "get_*")
    shown = hame.json("package", "inspect", hame.package)
    assert (shown["reads"], shown["writes"]) == (["get_x"], ["Bash", "Edit", "cancel"])


def test_the_same_log_gives_the_same_bytes_anywhere(hame):
    hame.compile(GREETINGS)
    first = hame.package.read_bytes()
    time.sleep(2)  # a ZIP file's clock ticks every two seconds
    hame.env.update(HAME_HOME=str(hame.folder / "other"), TZ="Pacific/Auckland")
    hame.compile(GREETINGS)
    assert hame.package.read_bytes() == first
    assert list(entries_of(hame.package)) == sorted(entries_of(hame.package))


def test_inspect_shows_flows_candidates_and_retries(hame):
    def noted(n):
        args = {"id": f"C{100 + n}", "mood": "abc"[n] * 3}
        return episode(lookup(n), call("note", args, error="busy"), call("note", args))

    hame.load(noted(n) for n in range(3))
    shown = hame.json("capture", "inspect", "c")
    first = shown["episodes"][0]
    assert (first["tool_calls"], first["retries"], first["exact_value_flows"]) == (3, 1, 2)
    assert first["flows"][0] == {"from": "lookup#0.id", "to": "note#1.id"}
    flow = shown["deterministic_candidates"][0]
    assert (flow["claim"]["source"], flow["grade"]) == ("lookup.id", "E2")
    assert {each["claim"]["argument"] for each in shown["residual_candidates"]} == {
        "email",
        "mood",
    }
    assert 'note fails with "busy": call it again' in hame("capture", "inspect", "c").stdout
