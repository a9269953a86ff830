"""Real traces, and packages that jdsl wrote. They are not in this repository."""

import json

import pytest
from support import HOOK


def compile_traces(hame, shared, domain, keep=lambda _: True, declare_reads=True):
    lines = (shared / f"traces/{domain}.jsonl").read_text(encoding="utf-8").splitlines()
    reads = json.loads((shared / "traces/read-only.json").read_text())[domain]
    flags = ["--read-only", ",".join(reads)] if declare_reads else []
    return hame.compile(filter(keep, map(json.loads, lines)), *flags)["verification"]


@pytest.mark.parametrize("declare_reads", [True, False])
@pytest.mark.parametrize("domain", ["retail", "telecom", "workbench"])
def test_real_traces_compile_and_verify(hame, shared, domain, declare_reads):
    assert compile_traces(hame, shared, domain, declare_reads=declare_reads)["status"] == "passed"
    hame("package", "verify", hame.package)
    for particular in ("#W", "@example", "555-123", "C1001", "L1002", "John"):
        assert particular not in hame.package_text()
    if domain == "retail":
        assert "for order in user_details.orders" in hame.listing()


def test_telecom_reproduces_three_times_the_commonest_sequence(hame, shared):
    checked = compile_traces(hame, shared, "telecom", lambda each: each["meta"]["mode"] == "solo")
    assert (checked["successful_episodes"], checked["commonest_sequence_episodes"]) == (47, 5)
    assert checked["episodes_reproduced"] >= 15
    assert "if details.data_used_gb >" in hame.listing()


def test_jdsl_packages_give_jdsls_results(hame, shared, model):
    samples = shared / "jdsl-samples"
    for expected in json.loads((samples / "expected_runs.json").read_text()):
        hame.package = samples / expected["package"]
        model.replies = [expected["model_reply"]]
        flags = ["--model=m"] if expected["model_reply"] else []
        run = hame.run_with((samples / "tools.py").read_text(), *flags, **expected["inputs"])
        assert run["status"] == ("success" if expected["status"] == "success" else "failure")
        is_refused = expected["package"] == "retail_varying.jdsl"
        assert run["blackboard"] == ({} if is_refused else expected["blackboard"])


@pytest.mark.parametrize(
    ("log", "email", "order"),
    [
        ("retail.jsonl", "ada@example.com", "O1"),
        ("retail_varying.jsonl", "ada@example.com", "O1"),
        ("retail_recovery.jsonl", "down@example.com", "G1"),
        ("retail_predict.spool.jsonl", "ada@example.com", "O2"),
    ],
)
def test_jdsls_logs_compile_and_run(hame, shared, model, log, email, order):
    hame("capture", "import", shared / "jdsl-samples" / log, "-c", "c")
    hame("compile", "c", "-o", hame.package)
    model.replies = ["1"]
    tools = (shared / "jdsl-samples/tools.py").read_text()
    run = hame.run_with(tools, "--model=m", email=email, request="the second")
    assert (run["status"], run["calls"][-1]["args"]) == ("success", {"order_id": order})


def test_every_log_and_transcript_gives_each_call_with_its_result(hame, shared):
    # Counted by reading the files. In code mode, a script's own calls count in its place.
    expected = {
        "formats/anthropic-messages": 2,
        "formats/atif": 2,
        "formats/claude-code": 34,
        "formats/codex": 5,
        "formats/gemini-cli": 6,
        "formats/openai-chat": 23,
        "formats/otel": 7,
        "hosts/samples/claude": 12,
        "hosts/samples/codex": 19,
        "hosts/samples/gemini": 13,
        "hosts/samples/opencode": 11,
    }
    for folder, calls in expected.items():
        files = (shared / folder).rglob("*.json*" if "formats" in folder else "transcript*")
        done = hame.json("capture", "import", *files, "--capture", folder)
        assert (len(hame.calls(folder)), done["unknown"]) == (calls, 0), folder
        unanswered = [call["tool"] for call in hame.calls(folder) if "unanswered" in call]
        assert unanswered == (["finish"] if "atif" in folder else []), "that log has no result"


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini-cli", "opencode"])
def test_recorded_hooks_give_the_calls_of_the_transcript(hame, shared, host):
    folder = shared / "hosts/samples" / host.split("-")[0]
    hame.start_capture()
    for payload in (folder / "hooks.jsonl").read_text().splitlines():
        assert hame(host, program=HOOK, stdin=payload).stderr == ""
    hame("capture", "import", *folder.glob("transcript*"), "--capture", "later")
    live, later = (
        [(call["tool"], call["args"]) for call in hame.calls(each)] for each in ("c", "later")
    )
    # OpenCode's export has one session, and so not its delegate's call.
    assert sorted(live[:-1] if host == "opencode" else live, key=str) == sorted(later, key=str)
