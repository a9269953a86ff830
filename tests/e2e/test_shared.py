"""Real traces, and packages that jdsl wrote. They are not in this repository."""

import json

import pytest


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
    for particular in ("#W", "@", "555-123", "C1001", "L1002", "John"):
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
