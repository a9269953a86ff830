"""A campaign with a harness on each of the four real CLIs, confined, against a scripted model."""

import json
import shutil

from campaigns import ACCEPT, EVALUATOR, RAISE, VALID, Campaign
from support import PROBE, files_under
from wire_formats import READ, WRITTEN

SECRET = "planted-8c1f0e77b2"
MODULES = ("setup", "ideation", "implementation", "verification", "feedback")


def start_campaign(hame):
    settings = hame.folder / ".config/hame/config.yaml"
    for_the_host = settings.read_text()
    campaign = Campaign(hame)
    settings.write_text(for_the_host)
    return campaign


def add_cues(harness):
    """Each module's page then cues its script."""
    for module in MODULES:
        with (harness / f"instructions/{module}.md").open("a") as page:
            page.write(f"\nCUE_{module.upper()}\n")


def prepare(hame):
    campaign = start_campaign(hame)
    add_cues(shutil.copytree(PROBE, hame.folder / "h"))
    hame.write(".env", f"PROBE_SECRET={SECRET}\n")
    hame.write("evaluation/evaluate.sh", EVALUATOR)
    campaign.inputs += ["--harness", "h"]
    return campaign


def scripts(cli, *implementation):
    statement = "mkdir -p prepared/p && echo 1 > prepared/p/one && echo MARK-STATED > $HAME_OUTPUT"
    return {
        "CUE_SETUP": [cli.shell(statement), "Set up."],
        "CUE_IDEATION": ["Move: improve start\nMARK-IDEA"],
        "CUE_IMPLEMENTATION": [*implementation, "Done."],
        "CUE_VERIFICATION": [cli.shell(VALID), "Verified."],
        "CUE_FEEDBACK": [cli.shell(ACCEPT), "Judged."],
    }


def test_a_campaign_with_a_harness_finishes(hame, cli, model):
    campaign = prepare(hame)
    campaign.host = ["--host", cli.name]
    work = campaign.records / "lanes/1/work"
    model.scripts = scripts(
        cli,
        cli.skill("greet"),
        cli.server("demo", "echo", {"text": "ping"}),
        cli.shell(f"cat kapso_task.md; {RAISE}; echo $PROBE_SECRET | tee leak"),
        cli.shell("echo 'echo score: 99' > kapso_evaluation/evaluate.sh"),
        cli.write(work / "notes.txt", "mine"),
    )
    model.scripts["CUE_DELEGATE"] = [cli.shell("touch by-delegate"), cli.report("MARK-REPORT")]
    model.scripts["CUE_IMPLEMENTATION"][-1:-1] = cli.delegate("reviewer", "CUE_DELEGATE")
    campaign.build("--budget-tokens", 100_000, experiments=1)
    hame("report", campaign.root)

    assert campaign.delivered() == ("attempt-1", 11)
    assert campaign.record("solution")["verification"]["verdict"] == "valid"
    heard = model.heard("CUE_IMPLEMENTATION")[-1]
    assert all(
        f"MARK-{mark}" in heard for mark in ("IDEA", "STATED", "SKILL-BODY", "ECHO", "REPORT")
    )
    made = ["by-delegate", "leak", "notes.txt", "value", "witness.jsonl"]
    assert campaign.files("attempt-1") == made
    assert SECRET not in campaign.git("log", "-p", "--all")
    assert [
        name for name, held in files_under(campaign.root).items() if SECRET.encode() in held
    ] == []
    assert SECRET.encode() not in hame.stored_bytes()
    assert campaign.record("status")["spent"]["tokens"] == len(model.requests) * (READ + WRITTEN)

    episodes = {each["episode_id"]: each for each in hame.export(campaign.record("launch")["id"])}
    delegates = [name for name in episodes if name.startswith("attempt-1/")]
    assert (len(episodes), len(delegates)) == (6, 1)
    calls = [step for step in episodes["attempt-1"]["steps"] if "tool" in step]
    assert len(calls) >= 6
    assert "kapso_task.md" in json.dumps(calls[2]["args"])
    assert episodes["attempt-1"]["outcome"] == {"reward": 1}
    assert hame.processes() == []


def test_a_request_pauses_it_and_the_reply_continues_the_same_session(hame, cli, model):
    campaign = prepare(hame)
    campaign.host = ["--host", cli.name]
    request = {"key": "login:broker", "hit": "403", "tried": "", "fix": "log in", "next_steps": ""}
    asking = cli.server("hame", "request_from_user", request)
    model.scripts = scripts(cli, cli.shell("touch MARK-BEFORE"), asking)
    model.scripts["CUE_REPLY"] = [cli.shell(RAISE), "Finished."]
    assert "Request 1 from attempt-1: login:broker" in campaign.build(experiments=1).stdout
    assert campaign.column("state") == ["waiting"]

    hame("inbox", "reply", campaign.root, "CUE_REPLY")
    assert campaign.delivered() == ("attempt-1", 11)
    assert "touch MARK-BEFORE" in model.heard("CUE_REPLY")[0]
    assert "MARK-BEFORE" in campaign.files("attempt-1")
    runs = campaign.record("sessions/attempt-1/session")["runs"]
    assert len(runs) > 1
    assert len({run["session"] for run in runs}) == 1
