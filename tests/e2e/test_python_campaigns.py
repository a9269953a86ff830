"""The Python client: its wheel, campaigns and deployments."""

import os
import re
import shutil
import signal
import tarfile
import zipfile

import pytest
from campaigns import RAISE, VALID
from harnesses import MANIFEST, write_harness
from learning import lesson, teach
from support import PROGRAM, ROOT, files_under, wait_until
from test_deploy import SECRET, VALUE, adaptation


@pytest.fixture
def deployable(hame, campaign):
    campaign.harness("deployment")
    campaign.build(experiments=1)
    yield campaign
    for each in hame.json("deploy", campaign.root, "--status")["deployments"]:
        hame("deploy", campaign.root, "--stop", "--deployment", each["number"])
    wait_until(lambda: hame.processes() == [])


def test_the_wheel_and_the_sdist_are_whole(dist):
    worker = (ROOT / "sdk/lib/run/worker.py").read_bytes()
    with zipfile.ZipFile(*dist.glob("*.whl")) as wheel:
        assert wheel.read("hame/_worker.py") == worker
        assert "hame/py.typed" in wheel.namelist()
    with tarfile.open(*dist.glob("*.tar.gz")) as sdist:
        version = re.search(r"Hame VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        assert sdist.extractfile(f"hame-{version}/hame/_worker.py").read() == worker
        assert all(member.isfile() for member in sdist)


def test_the_program_is_found_by_argument_then_variable_then_path(hame, python):
    hame.write("broken", "#!/bin/sh\nexit 7").chmod(0o755)
    python("""
        real = os.environ.pop("HAME_PROGRAM")
        assert "HAME_PROGRAM" in str(refusal(Hame))
        os.symlink(real, "bin/hame")
        assert HarnessStore().captures() == []
        os.environ["HAME_PROGRAM"] = "./broken"
        assert "exited with 7" in str(refusal(HarnessStore().captures))
        assert HarnessStore(program=real).captures() == []
        assert "'./gone'" in str(refusal(Hame, "./gone"))
    """)


def test_the_specifications_campaign(hame, campaign, python):
    trading = {"harness.yaml": MANIFEST.replace("demo", "trading")}
    write_harness(hame, trading | {"instructions/verification.md": "Check.\n"}, "trading")
    write_harness(hame)
    hame.write("kapso-brief.md", (hame.folder / "brief.md").read_text() + "Harness  ./h\n")
    hame.write("data/prices.csv", "1\n")
    campaign.agent(verification=VALID)
    done = python("""
        kapso = Hame()
        loaded = kapso.load_harness("./trading")
        built = kapso.build(Brief.read("kapso-brief.md"), data="data", **TASK)

        solution = Solution.open("campaign")
        assert solution == built
        source = os.path.abspath("trading")
        assert solution.harness == HarnessRef("trading", "0.1.0", loaded.hash, source)
        assert solution.verification == {"verdict": "valid", "summary": "Clean.", "findings": []}
        assert (solution.branch, solution.score, solution.start_score) == ("attempt-1", 11, 10)
        print(solution.explain())
    """)
    assert re.search(r"^Harness: +trading 0.1.0 \(\w{12}\)\nVerified: +valid", done.stdout, re.M)
    assert "attempt-1" in done.stderr

    teach(campaign, [lesson()])
    python("""
        kapso, solution = Hame(), Solution.open("campaign")
        kapso.load_harness("./h")
        assert "trading" in str(refusal(kapso.learn, solution))
        kapso.load_harness("./trading")
        learned = kapso.learn(solution, experience="mine")
        assert [card["title"] for card in learned.cards] == ["Add one"] and learned.commit
        assert kapso.learn(solution).commit is None
    """)


def test_a_campaign_with_no_harness_is_detached_and_resumed(hame, campaign, python):
    source = """
        solution = Hame().build("brief.md", **TASK | {"output": "-c"}, seed=0, detach=True)
        assert (solution.path.name, solution.harness) == ("-c", None)
    """
    python(source)
    wait_until(lambda: hame.processes() == [])
    done = python("""
        solution = Hame().build(output="-c", resume=True, budget={"experiments": 2})
        assert (solution.score, solution.verification, len(solution.attempts)) == (12, None, 2)
        print(solution.explain())
    """)
    assert "attempt-2" in done.stdout
    assert not re.search("Harness|Verified", done.stdout)


def test_refusals_have_the_programs_words(hame, campaign, python):
    write_harness(hame, {"harness.yaml": MANIFEST + "colour: red\n"})
    hame.write("bad.md", "Objective  Win.\nColour  red\n")
    hame.write("bad.yaml", "campaign: [")
    python("""
        kapso = Hame()
        assert "harness.yaml:5: " in str(refusal(kapso.load_harness, "./h"))
        assert "there is no harness `--help`" in str(refusal(kapso.load_harness, "--help"))
        assert kapso.harness is None
        assert "gone.md" in str(refusal(Brief.read, "gone.md"))
        assert "bad.md:2" in str(refusal(kapso.build, Brief.read("bad.md"), **TASK))
        assert "--lanes" in str(refusal(kapso.build, "brief.md", **TASK, lanes=0))
        assert "bad.yaml" in str(refusal(Hame(config="bad.yaml").build, "brief.md", **TASK))
        assert "there is no campaign" in str(refusal(Solution.open, "campaign"))
        assert "gone.jdsl" in str(refusal(load_package, "gone.jdsl"))
    """)


def test_a_campaign_that_waits_says_so_and_goes_on_after_a_reply(campaign, python):
    campaign.agent(implementation=f"grep -q -e --done $PROMPT || exec {campaign.ask} vpn; {RAISE}")
    python("""
        kapso = Hame()
        waiting = refusal(kapso.build, "brief.md", **TASK)
        assert type(waiting) is WaitingForUser and "vpn: log in" in str(waiting)
        assert (Solution.open("campaign").state, Solution.open("campaign").score) == (
            "waiting", None)
        assert "nothing yet" in Solution.open("campaign").explain()
        assert kapso.reply(*waiting.requests, "--done").score == 11
        assert kapso.requests("campaign") == []
    """)


def test_a_campaign_with_no_score_is_told_from_one_that_gave_up(campaign, python):
    campaign.agent(implementation="exit 1")
    python("""
        error = refusal(Hame().build, "brief.md", **TASK | {"budget": {"experiments": 9}})
        assert type(error) is HameError and "too_many_failures" in str(error)
        assert Solution.open("campaign").score == 10
    """)
    campaign.evaluator("exit 1")
    python("""
        assert type(refusal(Hame().build, "brief.md", **TASK | {"output": "other"})) is NoScore
    """)


@pytest.mark.parametrize("send", [os.killpg, os.kill], ids=["terminal", "notebook"])
def test_progress_comes_as_it_is_made_and_ctrl_c_stops_cleanly(hame, campaign, python, send):
    campaign.agent(implementation="touch $LEDGER/begun; sleep 100")
    process = python.start('Hame().build("brief.md", **TASK)')
    wait_until((campaign.ledger / "begun").exists)
    assert process.stderr.readline()
    send(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")
    assert campaign.trace()["stop_reason"] == "interrupted"
    wait_until(lambda: hame.processes() == [])


def test_a_deployment_is_driven_and_its_secret_is_on_no_command_line(hame, deployable, python):
    deployable.agent(deployment=f"env > $LEDGER/env; {adaptation(hame)}")
    spy = f'#!/bin/sh\necho "$@" >> {deployable.ledger}/words\nexec {PROGRAM} "$@"\n'
    hame.write("spy", spy).chmod(0o755)
    shutil.move(hame.folder / "h", hame.folder / "moved")
    python(f"""
        kapso = Hame("./spy")
        kapso.load_harness("./moved")
        env = {{"TOKEN": {SECRET!r}, "EMPTY": ""}}
        service = kapso.deploy(Solution.open("campaign"), target="local", env=env)
        assert service.call({{"code": {VALUE!r}}}) == 11
        assert service.call({{"code": "{{'error': 1}}"}}) == {{"error": 1}}
        assert service.call({{"code": "len('" + "x" * 300_000 + "')"}}) == 300_000
        assert (service.status(), "POST /call" in service.logs()) == ("running", True)
        service.stop()
        assert "is stopped" in str(refusal(service.call, {{}}))
        [found] = kapso.deployments("campaign")
        assert (found.status(), found.url) == ("stopped", service.url)
        assert "needs" in str(refusal(found.start))
        service.start()
        assert found.call({{"code": "[os.environ[n] for n in ('TOKEN', 'EMPTY')]"}}) == [
            {SECRET!r}, ""]
    """)
    assert "--env=TOKEN " in (deployable.ledger / "words").read_text()
    assert not any(SECRET.encode() in each for each in files_under(deployable.ledger).values())


def test_a_failed_deployment_raises(hame, deployable, python):
    deployable.agent(deployment=adaptation(hame, "#!/bin/sh\necho MARK-DIED; exit 3"))
    python("""
        error = refusal(Hame().deploy, "campaign", branch="attempt-1", options={"some": True})
        assert "deployment 1 failed" in str(error) and "MARK-DIED" in str(error)
    """)
    [record] = hame.json("deploy", deployable.root, "--status")["deployments"]
    assert record["options"] == {"some": "true"}
