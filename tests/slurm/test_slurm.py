"""Campaigns whose evaluations are jobs of a real Slurm."""

import signal
import time

import pytest
from campaigns import EVALUATOR, by_attempt
from support import files_under, wait_until

SECRET = "planted-5d27c0e1aa"


def hold_first_attempt(campaign):
    """Its evaluation says which job it is, and then waits for the file `go`."""
    held = f"""
        if [ $(cat value) = 11 ]; then
          echo $SLURM_JOB_ID >> {campaign.ledger}/held
          until [ -e {campaign.ledger}/go ]; do sleep 0.05; done
        fi
    """
    campaign.evaluator(held + EVALUATOR)


def start_held(campaign, *flags):
    hold_first_attempt(campaign)
    engine = campaign.hame.start(*campaign.words(*flags, experiments=1))
    wait_until(
        lambda: campaign.logged("held") and (campaign.records / "lanes/1/detached").exists()
    )
    return engine


def release(campaign):
    (campaign.ledger / "go").touch()


def failures(campaign):
    return [run["failure"] for run in campaign.journal("measured") if run["failure"]]


def test_a_campaign_runs_confined_with_the_resources_of_the_config(hame, campaign, cluster):
    resources = {"partition": "other", "cpus": 2, "memory": "300M", "gpus": 1, "time": "0:30:00"}
    campaign.configure(runners={"slurm": resources}, sandbox={"variables": ["API_TOKEN"]})
    hame.write(".env", f"API_TOKEN={SECRET}\n")
    hame.write("holdout/evaluate.sh", "echo score: $((2 * $(cat value)))")
    campaign.root = hame.folder / "my 100%j campaign's"
    campaign.records = campaign.root / ".kapso"
    campaign.evaluator(f"""
        echo $SLURM_JOB_ID $SLURM_JOB_GPUS ${{#API_TOKEN}} >> {campaign.ledger}/jobs
        echo $API_TOKEN; touch {hame.folder}/escaped
        {EVALUATOR} || exit 3
        [ $(cat value) != bad ] || exit 3
    """)
    campaign.agent(implementation=by_attempt("echo 12 > value", "echo bad > value"))
    campaign.build("--lanes", 2, "--holdout", "holdout")

    assert campaign.delivered() == ("attempt-1", 12)
    assert campaign.record("solution")["holdout"]["score"] == 24
    assert "exited with 3" in campaign.column("failure")[1]
    job, gpu, length = campaign.logged("jobs")[-1].split()
    assert (gpu, int(length)) == ("0", len(SECRET))
    asked = cluster("squeue", "-h", "-t", "all", "-j", job, "-o", "%P %C %m %l")
    assert asked == "other 2 300M 30:00"
    assert not (hame.folder / "escaped").exists()
    assert not any(SECRET.encode() in held for held in files_under(campaign.root).values())


def test_queue_time_is_not_charged_and_running_time_is(hame, campaign, cluster):
    campaign.configure(campaign={"evaluation_minutes": 0.04})
    campaign.evaluator(f"[ $(cat value) = 10 ] || sleep 60\n{EVALUATOR}")
    cluster.set_queue("DOWN")
    engine = hame.start(*campaign.words(experiments=1))
    wait_until(lambda: cluster.jobs() == ["PENDING"])
    time.sleep(3)
    cluster.set_queue("UP")
    assert engine.wait() == 0
    assert campaign.delivered() == ("start", 10)
    assert "still running after 2.4 s" in campaign.column("failure")[0]


@pytest.mark.parametrize("flags", [[], ["--unconfined"]])
def test_a_resume_takes_over_the_job_of_a_killed_engine(hame, campaign, cluster, flags):
    engine = start_held(campaign, *flags)
    engine.kill()
    engine.wait()
    assert cluster.jobs() == ["RUNNING"]
    resumed = hame.start("build", "--output", campaign.root, "--resume")
    assert any("taken over" in line for line in resumed.stderr)
    release(campaign)
    assert resumed.wait() == 0
    assert campaign.delivered() == ("attempt-1", 11)
    of_attempt = [run for run in campaign.journal("measured") if run["attempt"] == 1]
    assert len(campaign.logged("held")) == len(of_attempt)


def test_a_job_that_ended_with_no_engine_is_not_run_again(campaign, cluster):
    engine = start_held(campaign)
    engine.kill()
    engine.wait()
    release(campaign)
    wait_until(lambda: cluster.jobs() == [])
    assert "differs from the launch" in campaign.resume("--runner", "local", code=1).stderr
    campaign.resume()
    assert campaign.delivered() == ("attempt-1", 11)
    assert len(campaign.logged("evaluation")) == len(campaign.journal("measured"))


def test_a_stop_cancels_running_and_queued_jobs(hame, campaign, cluster):
    engine = start_held(campaign)
    engine.send_signal(signal.SIGINT)
    assert (engine.wait(), cluster.jobs()) == (1, [])

    cluster.set_queue("DOWN")
    engine = hame.start("build", "--output", campaign.root, "--resume")
    wait_until(lambda: cluster.jobs() == ["PENDING"])
    engine.terminate()
    assert (engine.wait(), cluster.jobs()) == (1, [])

    cluster.set_queue("UP")
    release(campaign)
    campaign.resume()
    assert (campaign.delivered(), failures(campaign)) == (("attempt-1", 11), [])


def test_a_lost_node_is_no_failure_of_the_attempt(campaign, cluster):
    engine = start_held(campaign)
    cluster("scontrol", "update", "NodeName=node", "State=DOWN", "Reason=test")
    assert any("NODE_FAIL" in line for line in engine.stderr)
    cluster("scontrol", "update", "NodeName=node", "State=RESUME")
    wait_until(lambda: len(campaign.logged("held")) == 2)
    release(campaign)
    assert engine.wait() == 0
    assert (campaign.delivered(), failures(campaign)) == (("attempt-1", 11), [])


def test_a_controller_that_restarts_loses_nothing(campaign, cluster):
    engine = start_held(campaign)
    cluster.end("slurmctld")
    release(campaign)
    try:
        assert any("Slurm does not answer" in line for line in engine.stderr)
    finally:
        cluster.launch("slurmctld", "-D")
    assert "evaluated again" not in engine.communicate()[1]
    assert (campaign.delivered(), failures(campaign)) == (("attempt-1", 11), [])


def test_jobs_that_keep_being_lost_stop_the_campaign_and_score_nothing(campaign):
    campaign.evaluator("scancel $SLURM_JOB_ID; sleep 60")
    assert "in 4 tries" in campaign.build("--unconfined", code=1).stderr
    assert campaign.journal("measured") == []


def test_what_the_cluster_would_refuse_is_refused_at_the_launch(hame, campaign):
    for settings, said in [
        ({"partition": "absent"}, "invalid partition"),
        ({"memory": "9T"}, "node configuration is not available"),
        ({"gpu": 1}, "runners.slurm.gpu is not a setting"),
    ]:
        campaign.configure(runners={"slurm": settings})
        assert said in campaign.build(code=1).stderr
    (hame.folder / "bin/sbatch").unlink()
    assert "needs `sbatch` on PATH" in campaign.build(code=1).stderr
    assert not campaign.root.exists()


def test_the_runner_passes_the_plugin_check(hame):
    hame.install("seq")
    (report,) = hame.json("plugin", "check", "runner-slurm", "--seconds", 60)["plugins"]
    assert {check["result"] for check in report["checks"]} == {"ok"}
