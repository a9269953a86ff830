"""What `hame build` reads, says and refuses before its first session."""

import pytest
from campaigns import BRIEF
from harnesses import MANIFEST, servers
from support import TEST_PLUGINS, files_under


def refusal(campaign, *flags, code=1):
    message = campaign.build(*flags, code=code).stderr
    assert not campaign.root.exists()
    return message


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "  \n\n"),
        lambda text: "# My task\n" + text.upper().replace("  ", "\xa0 "),
        lambda text: text.replace("  ", ":\t", 1).replace("=", " = "),
    ],
)
def test_a_brief_reads_the_same_however_it_was_saved(campaign, resave):
    text = "Objective  Cut\n  the value.\nMeasured by  x\nBaseline  10\nTarget  1\n"
    campaign.hame.write("brief.md", resave(text + "Budget  minutes=9, experiments=0\n"))
    campaign.build(experiments=None)
    launch = campaign.record("launch")
    assert launch["brief"]["objective"].lower() == "cut\nthe value."
    assert (launch["maximize"], launch["budget"]["minutes"]) == (False, 9)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BRIEF + "Deadline  soon\n", "brief.md:4: `Deadline  soon` starts no field"),
        (BRIEF + "\nbaseline  3\n", "brief.md:5: `Baseline` was already set on line 2"),
        (BRIEF + "Rules\n- not indented\n", "brief.md:5:"),
        ("Target  3\n", "brief.md:1: the brief has no objective"),
        ("  Objective  x\n", "brief.md:1: an indented line"),
        (BRIEF + "Budget  hours=2\n", "brief.md:4: `hours=2` is not a dial"),
        (BRIEF + "Budget  tokens=1,000\n", "brief.md:4:"),
        (BRIEF + "Budget  experiments=1.5\n", "brief.md:4: the budget's experiments must be"),
        (BRIEF.encode("utf-16"), "save the brief as UTF-8"),
        (BRIEF + "x" * 2**20, "over 1 MiB"),
    ],
    ids=range(10),
)
def test_a_bad_brief_is_refused_by_line(campaign, text, expected):
    campaign.hame.write("brief.md", text)
    assert expected in refusal(campaign)


@pytest.mark.parametrize(
    ("baseline", "target", "maximize"),
    [
        ("9120 (nearest neighbour)", "7800", False),
        ("9,120 with greedy", "10,000.", True),
        ("-3.5", "\u22121", True),
        (".5", "0.9 or higher", True),
        ("1e3", "under 999", False),
        ("80 ms", "20ms", False),
        ("71%", ">= 90%", True),
        ("900 ms", "1 s", None),
        ("0.71", "60%", None),
        ("900", "1.2k", None),
        ("100", "20 better than that", None),
        ("50%", "10% higher", None),
        ("0,9", "0,95", None),
        ("1:50", "1:30", None),
        ("5", "5", None),
        ("unknown", "7800", None),
        ("10", "", None),
    ],
)
def test_the_direction_is_never_assumed(campaign, baseline, target, maximize):
    campaign.hame.write("brief.md", f"Objective  x\nBaseline  {baseline}\nTarget  {target}\n")
    if maximize is None:
        assert "--maximize or --minimize" in refusal(campaign)
    else:
        campaign.build(experiments=0)
        assert campaign.record("launch")["maximize"] is maximize


def test_a_flag_beats_the_briefs_direction(campaign):
    campaign.build("--minimize")
    assert campaign.delivered() == ("start", 10)


def test_each_dial_comes_from_the_flag_the_record_the_brief_or_the_config(campaign):
    campaign.configure(
        campaign={"budget": {"minutes": 50, "experiments": 9, "reserve_minutes": 2}}
    )
    campaign.hame.write("brief.md", BRIEF + "Budget  minutes=40 experiments=8\n")
    assert (
        "Budget: minutes=40 experiments=1 reserve_minutes=2"
        in campaign.build(experiments=1).stderr
    )
    campaign.configure(campaign={"budget": {"reserve_minutes": 7}})
    assert (
        "minutes=40 experiments=2 reserve_minutes=2"
        in campaign.resume("--budget-experiments", 2).stderr
    )
    assert campaign.delivered() == ("attempt-2", 12)


def test_the_default_budget_is_modest(campaign):
    assert "Budget: minutes=60 experiments=10" in campaign.build(experiments=None).stderr
    assert len(campaign.column("state")) == 10


@pytest.mark.parametrize("dial", ["usd", "tokens"])
def test_a_cap_that_cannot_be_measured_is_refused(campaign, dial):
    assert f"does not report {dial}" in refusal(campaign, f"--budget-{dial}", 5)


@pytest.mark.parametrize(
    "flags",
    [
        ["--budget-minutes", "0"],
        ["--budget-minutes", "nan"],
        ["--budget-minutes", 5, "--budget-reserve-minutes", 5],
        ["--lanes", 0],
        ["--stage", "ideas=x"],
        ["--maximize", "--minimize"],
        ["--data", "nowhere"],
    ],
)
def test_wrong_usage(campaign, flags):
    assert refusal(campaign, *flags, code=2)


def test_a_typo_in_the_config_is_refused(campaign):
    campaign.configure(campaign={"modules": {"ideation": {"modle": "x"}}})
    assert "campaign.modules.ideation.modle is not a setting" in refusal(campaign)


@pytest.mark.parametrize(
    "path", [".claude/settings.json", ".agents/a", ".codex/c", "kapso_task.md", "prepared/p"]
)
def test_a_repository_that_tracks_a_staged_path_is_refused(campaign, path):
    repo = campaign.hame.write(f"repo/{path}", "x").parents[path.count("/")]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "all"]):
        campaign.git(*words, folder=repo)
    assert f"tracks {path.split('/')[0]}" in refusal(campaign)
    campaign.git("rm", "-rq", "--cached", path, folder=repo)
    campaign.build(experiments=0)
    assert campaign.files("start") == ["value"]


def test_the_start_is_the_users_files_as_they_are_and_those_are_never_touched(campaign):
    hame = campaign.hame
    repo = hame.folder / "repo"
    for name in ("kept.log", "gone", "sub/run.sh", ".env", "data/big", "ignored.log"):
        hame.write(f"repo/{name}", name)
    hame.write("repo/.gitignore", "*.log\n")
    for words in (["init", "-q"], ["add", "."], ["add", "-f", "kept.log"], ["commit", "-qm", "a"]):
        campaign.git(*words, folder=repo)
    (repo / "gone").unlink()
    hame.write("repo/new", "not yet added")
    hame.write("repo/value", "20\n")
    before = files_under(repo)
    campaign.root = repo / "out"
    campaign.records = campaign.root / ".kapso"
    campaign.build("--data", "repo/data/")
    assert campaign.files("attempt-2") == [".gitignore", "kept.log", "new", "sub/run.sh", "value"]
    assert campaign.delivered() == ("attempt-2", 22)
    assert files_under(repo, but=["out"]) == before


def test_an_output_that_holds_anything_is_refused(campaign):
    campaign.hame.write("campaign/notes", "mine")
    assert "is not empty" in campaign.build(code=1).stderr
    assert "no campaign to resume" in campaign.resume(code=1).stderr
    assert files_under(campaign.root) == {"notes": b"mine"}
    (campaign.root / "notes").unlink()
    campaign.build(experiments=0)
    assert "pass --resume" in campaign.build(code=1).stderr


def test_the_evaluator_is_found_or_named(campaign):
    hame = campaign.hame
    (hame.folder / "evaluation/evaluate.sh").rename(hame.folder / "evaluation/one.sh")
    hame.write("evaluation/two.sh", 'echo "other: $1"')
    assert "--evaluate" in refusal(campaign)
    campaign.build("--evaluate", "sh kapso_evaluation/two.sh 7", experiments=0)
    assert campaign.delivered() == ("start", 7)


def test_only_the_needs_of_a_builds_modules_refuse_it(campaign):
    def needing(module):
        server = {"command": "sh", "env": {"K": "${BROKER_KEY}"}}
        manifest = f"{MANIFEST}modules: {{{module}: {{mcp_servers: [broker]}}}}\n"
        return {"harness.yaml": manifest, "mcp.json": servers(broker=server)}

    campaign.harness(files=needing("feedback"))
    assert "needs  BROKER_KEY" in refusal(campaign)
    campaign.hame.write("h/harness.yaml", needing("deployment")["harness.yaml"])
    assert "[deployment] (advisory" in campaign.build().stderr


def test_the_flag_wins_over_the_briefs_harness(campaign):
    campaign.hame.write("brief.md", BRIEF + "Harness  ./nowhere\n")
    assert "there is no harness `./nowhere`" in refusal(campaign)
    campaign.harness()
    assert "Harness: demo 0.1.0" in campaign.build(experiments=0).stderr


def test_a_stage_can_be_replaced(campaign):
    plugin = TEST_PLUGINS / "stage-restless.so"
    assert "there is no plugin stage-restless.so" in refusal(
        campaign, "--stage", "ideation=restless"
    )
    campaign.build("--plugin", plugin, "--stage", "ideation=restless")
    assert campaign.column("parent", "move", "score") == [("start", "restart", 11)] * 2
    assert not any(name.startswith("ideation") for name in campaign.logged("sessions"))


def test_an_agent_can_be_named_from_the_working_directory(campaign):
    campaign.host[-1] = "run=sh agent.sh"
    assert "Evaluator: bash kapso_evaluation/evaluate.sh" in campaign.build().stderr
    assert campaign.delivered() == ("attempt-2", 12)


def test_a_launch_that_cannot_copy_its_files_can_be_repeated(campaign):
    link = campaign.hame.folder / "evaluation/link"
    link.symlink_to("nowhere")
    assert "leads nowhere" in campaign.build("--detach", code=1).stderr
    link.unlink()
    campaign.build()
