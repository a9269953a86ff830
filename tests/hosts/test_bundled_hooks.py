"""The bundled harnesses' hooks fire on each of the four real CLIs."""

import json
import shutil

import pytest
from board import site_with_stand_in
from campaigns import ACCEPT, VALID
from support import BUILD
from test_campaign import add_cues, start_campaign

WEB_RULE = "This session works without the web"


@pytest.fixture
def site(hame):
    board = site_with_stand_in(hame)
    yield board
    board.close()


def run(hame, cli, harness, module="implementation"):
    flags = ["--module", module, "--host", cli.name, "--dir", hame.project]
    return hame.json("harness", "run", harness, *flags, "CUE_MAIN")


def test_a_finish_with_no_scorer_run_is_sent_back_once(hame, cli, model):
    hame.write("project/kapso_datasets/seeds.txt", "0\n1\n")
    model.scripts = {"CUE_MAIN": ["First answer.", "Second answer.", "Third answer."]}
    assert run(hame, cli, "competitive-programming")["answer"] == "Second answer."
    assert "There is no scorer run" in model.heard("CUE_MAIN")[-1]


def test_a_raw_submission_is_denied_and_the_insurance_goes_through_the_office(
    hame, cli, model, site
):
    campaign = start_campaign(hame)
    hame("contest", "init", "tea-sales", "--out", "task")
    add_cues(
        shutil.copytree(BUILD / "share/hame/harnesses/competitive-programming", hame.folder / "h")
    )
    model.scripts = {
        "CUE_SETUP": [cli.shell("echo Tea. > $HAME_OUTPUT"), "Set up."],
        "CUE_IDEATION": ["Guess."],
        "CUE_IMPLEMENTATION": [
            cli.shell("touch raw; kaggle competitions submit tea-sales -f a.csv -m raw"),
            "First answer.",
            cli.shell("echo 0.5 > submission.csv; hame contest submit submission.csv -m first"),
            "Second answer.",
        ],
        "CUE_VERIFICATION": [cli.shell(VALID), "Verified."],
        "CUE_FEEDBACK": [cli.shell(ACCEPT), "Judged."],
    }
    flags = ["--host", cli.name, "--harness", "h", "--budget-experiments", 1]
    hame("--output", campaign.root, *flags, program=hame.folder / "task/build.sh")

    heard = model.heard("CUE_IMPLEMENTATION")[-1]
    assert "This would submit to the contest directly" in heard
    assert "The ledger shows no submission" in heard
    assert campaign.delivered() == ("attempt-1", 0.5)
    assert (campaign.files("attempt-1"), len(site.entries)) == (["submission.csv"], 1)


@pytest.mark.parametrize("module", ["implementation", "verification"])
def test_the_web_is_kept_out(hame, cli, model, module):
    # The hook takes this for another machine. It is the scripted model's own address.
    url = model.url.replace("127.0.0.1", "127.1")
    steps = [cli.shell(f"touch fetched; curl {url}"), cli.fetch(url), cli.shell("touch local")]
    model.scripts = {"CUE_MAIN": [*steps, "Done."]}
    run(hame, cli, "predictive-modelling", module)
    heard = model.heard("CUE_MAIN")
    assert heard[-1].count(WEB_RULE) == 2
    assert [path.name for path in hame.project.glob("[a-z]*")] == ["local"]
    if cli.name == "codex":
        run(hame, cli, "predictive-modelling", "ideation")
        first, *_, last = (json.loads(text)["tools"] for text in model.heard("CUE_MAIN"))
        assert [tool["type"] for tool in last if tool not in first] == ["web_search"]
