"""From a campaign to cards, to a campaign that uses them, and on to a deployment, on real CLIs."""

import json

from campaigns import RAISE
from learning import cards, kinds, lesson
from test_campaign import prepare, scripts
from test_deploy import VALUE, adaptation


def test_the_loop_closes(hame, cli, model):
    campaign = prepare(hame)
    campaign.host = ["--host", cli.name]
    hame.write("h/instructions/learning.md", "CUE_LEARNING\n")
    hame.write("h/instructions/deployment.md", "CUE_DEPLOYMENT\n")
    for module in ("setup", "verification"):
        (hame.folder / f"h/instructions/{module}.md").unlink()
    manifest = hame.folder / "h/harness.yaml"
    manifest.write_text(
        manifest.read_text().split("modules:")[0]
        + "modules: {implementation: {mcp_servers: [demo]}}"
    )

    def build(*sessions, flags=()):
        model.scripts = scripts(cli)
        model.scripts["CUE_IDEATION"] = ["Add one."]
        model.scripts["CUE_FEEDBACK"] *= len(sessions)
        model.scripts["CUE_IMPLEMENTATION"] = [
            step for each in sessions for step in [*each, "Done."]
        ]
        campaign.build(*flags, experiments=len(sessions))

    def learn(lessons):
        answer = hame.write("answer.json", json.dumps({"cards": lessons}))
        model.scripts["CUE_LEARNING"] = ["Mined.", cli.shell(f"cp {answer} $HAME_OUTPUT"), "Done."]
        return hame.json("learn", campaign.root)

    routine = [
        cli.shell("touch surveyed"),
        cli.server("demo", "echo", {"text": "ping"}),
        cli.shell(RAISE),
    ]
    build(routine, routine)
    first = learn([lesson()])
    assert first["no_procedure"] is None
    procedure = first["procedure"]
    (insight,) = set(cards(hame)) - {procedure}

    campaign.root = hame.folder / "second"
    campaign.records = campaign.root / ".kapso"
    uses = [
        cli.server("bank", "bank_get_card", {"id": insight}),
        cli.server("bank", f"bank_run_{procedure[10:]}", {}),
    ]
    build(uses, flags=["--experience", "mine"])
    heard = model.heard("CUE_IMPLEMENTATION")[-1]
    assert ("MARK-ADVICE" in heard, "MARK-ECHO ping" in heard) == (True, True)
    assert campaign.delivered() == ("attempt-1", 11)
    assert "surveyed" in campaign.files("attempt-1")
    learn([])
    after = cards(hame)
    assert (kinds(after[insight]), kinds(after[procedure])) == (["confirm"] * 2, ["confirm"] * 3)

    model.scripts["CUE_DEPLOYMENT"] = [cli.shell(adaptation(hame)), "Deployed."]
    try:
        hame("deploy", campaign.root)
        assert hame.json("deploy", campaign.root, "--call", json.dumps({"code": VALUE})) == 11
    finally:
        hame("deploy", campaign.root, "--stop")
