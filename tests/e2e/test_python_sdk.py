"""The Python client, from a wheel in a clean virtual environment, against the real program."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import textwrap
import zipfile

import pytest
from campaigns import RAISE, VALID
from harnesses import MANIFEST, write_harness
from learning import lesson, teach
from support import PROGRAM, ROOT, call, files_under, wait_until
from test_deploy import SECRET, VALUE, adaptation
from test_package import PING, ask

SOURCE = ROOT / "sdk/python"
PRELUDE = """\
import asyncio, os, sys, threading
from hame import *

def refusal(function, /, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except HameError as error:
        return error
    raise AssertionError("it was not refused")

TASK = dict(repo="repo", evaluation="evaluation", output="campaign", budget={"experiments": 1})
TASK |= dict(host="command", host_options={"run": f"sh {os.getcwd()}/agent.sh"})
"""


def pip(*words):
    command = [sys.executable, "-m", "pip", "--isolated", "-q", "--no-cache-dir"]
    subprocess.run([*command, *words, "--no-index", "--disable-pip-version-check"], check=True)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """An sdist, a wheel that is built from the folder, and a venv that has only the wheel."""
    folder = tmp_path_factory.mktemp("dist")
    sdist = [sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder]
    subprocess.run(sdist, cwd=SOURCE, check=True)
    pip("wheel", "--no-build-isolation", "--wheel-dir", folder, SOURCE)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    pip("--python", folder / "venv/bin/python", "install", *folder.glob("*.whl"))
    return folder


class Python:
    def __init__(self, hame, dist):
        self.hame = hame
        self.program = dist / "venv/bin/python"
        hame.env["HAME_PROGRAM"] = str(PROGRAM)

    def words(self, source):
        return "-I", "-Werror", self.hame.write("script.py", PRELUDE + textwrap.dedent(source))

    def __call__(self, source):
        return self.hame(*self.words(source), program=self.program)

    def start(self, source):
        return self.hame.start(*self.words(source), program=self.program, start_new_session=True)


@pytest.fixture
def python(hame, dist):
    return Python(hame, dist)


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


def test_the_specifications_capture(hame, python):
    shutil.copy(ROOT / "docs/examples/tools.py", hame.folder / "shop.py")
    hame("capture", "import", ROOT / "docs/examples/support.jsonl", "--capture", "support")
    hame("compile", "support", "--out", "support.jdsl", "--read-only", "find_*,list_*")
    python("""
        sys.path.append(".")
        from shop import TOOLS
        skill = load_package("support.jdsl")

        store = HarnessStore("elsewhere")
        coord = CaptureCoordinator(store)
        cap = coord.start(host="jdsl", adapter="runtime", capture_id="c")
        run = skill.run(
            tools=TOOLS,
            trace_sink=store.sink(cap),
            capture_id=cap,
            episode_id="ep_0",
            email="ada@example.com",
            request="cancel my order",
        )
        coord.mark_outcome(cap, "ep_0", reward=1.0)
        coord.finish(cap)

        assert (run.status, run.reason, run.episode_id) == ("success", None, "ep_0")
        assert run.blackboard["request"] == "cancel my order"
        assert coord.summary(cap)["outcomes"] == {"ep_0": {"reward": 1}}
        assert coord.lineage(cap)["episodes"][0]["retries"] == 1
        assert [each["status"] for each in store.captures()] == ["finished"]
        assert "no capture 'gone'" in str(refusal(coord.summary, "gone"))
        assert "no episode '-e'" in str(refusal(coord.mark_outcome, cap, "-e", verdict="pass"))
    """)
    assert [each["capture_id"] for each in hame.json("capture", "list")] == ["support"]
    hame.env["JDSL_HARNESS_HOME"] = str(hame.folder / "elsewhere")
    assert hame.calls()[-1]["args"]["to"] == "ada@example.com"


def test_a_run_calls_closures_and_says_how_it_ended(hame, python):
    guard = {"type": "guard_call", "predicate": "enough", "arguments": {"_arg0": {"ref": "out"}}}
    hame.pack({"type": "repeat", "child": PING, "until": guard, "max": 9}, ["ping"])
    python("""
        package, seen = load_package("p.jdsl"), []
        async def ping():
            seen.append(threading.current_thread())
            return "é" * 200_000 * len(seen)
        enough = {"enough": lambda out: len(out) > 400_000}
        run = package.run(tools=[ping], predicates=enough)
        assert run and len(run.blackboard["out"]) == 600_000
        assert seen == [threading.main_thread()] * 3

        run = package.run(tools={"ping": lambda: 1 / 0}, predicates=enough)
        assert not run and "ZeroDivisionError" in run.calls[0]["error"]
        run = package.run()
        assert (run.status, run.calls) == ("failure", []) and "ping" in run.reason
        assert "--capture" in str(refusal(package.run, episode_id="e"))
    """)


def test_ctrl_c_in_a_tool_ends_the_run(hame, python):
    hame.pack(PING, ["ping"])
    process = python.start("""
        def ping():
            print("begun", flush=True)
            threading.Event().wait(100)
        load_package("p.jdsl").run(tools=[ping])
    """)
    assert process.stdout.readline() == "begun\n"
    os.kill(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")
    assert hame.processes() == []


def test_inputs_keep_their_types_and_text_stays_text(hame, python):
    types = {"model": "string", "count": "integer", "rows": "array", "empty": "string"}
    inputs = [{"name": name, "type": kind} for name, kind in types.items()]
    hame.pack(PING, ["ping"], inputs=[*inputs, {"name": "loose"}])
    python("""
        package, tools = load_package("p.jdsl"), {"ping": lambda: 1}
        given = dict(count=-3, rows=["a,b", None], empty="", loose="007", request="--config=\\n'é")
        for text in "--help", "12", '"quoted"', "[a,b]":
            run = package.run(tools=tools, inputs={"model": text}, **given | {"loose": text})
            assert run.blackboard == {"model": text, **given, "loose": text, "out": 1}, run
        assert "integer" in str(refusal(package.run, tools=tools, count="many"))

        coord = CaptureCoordinator(HarnessStore())
        coord.finish(coord.start(capture_id="-c", note="", host="--config"))
        [capture] = coord.store.captures()
        assert (capture["capture_id"], capture["note"], capture["host"]) == ("-c", "", "--config")
    """)


def test_a_run_asks_a_model(hame, python, model):
    ask(hame, {"type": "string"})
    model.replies[:] = ["blue"]
    python("""
        url = os.environ.pop("OPENAI_BASE_URL")
        run = load_package("p.jdsl").run(model="small", model_url=url, model_plugin="openai")
        assert (run.blackboard, run.model_calls) == ({"out": "blue"}, 1), run
    """)
    assert [request["model"] for request in model.requests] == ["small"]


def test_the_gateway_records_calls_and_changes_none(hame, python):
    done = python("""
        import dataclasses, inspect
        gateway = ToolGateway(HarnessStore().sink("c"), "e")
        Point = dataclasses.make_dataclass("Point", ["x"])

        class Shop:
            @gateway.wrap
            def add(self, items, count=1, **more):
                items.append("changed")

        @gateway.wrap(name="where")
        async def locate(x):
            return Point(1 / x)

        gateway.user("Hello")
        Shop().add(["a"], colour="red")
        assert inspect.iscoroutinefunction(locate) and asyncio.run(locate(2)) == Point(0.5)
        try:
            asyncio.run(locate(x=0))
        except ZeroDivisionError:
            print("raised again")
        assert gateway.wrap(max)(1, 2) == 2
        assert list(gateway.wrap(lambda: (n for n in [1]), name="lazy")()) == [1]
        odd = {(1, 2): float("nan"), "text": "\\udc80"}
        odd["loop"] = odd
        assert gateway.wrap(lambda: odd, name="odd")() is odd
    """)
    assert (done.stdout, done.stderr) == ("raised again\n", "")
    [episode] = hame.export()
    assert episode["steps"][0] == {"role": "user", "content": "Hello"}
    calls = hame.calls()
    assert calls.pop(4)["result"].startswith("<generator")
    assert calls == [
        call("add", {"items": ["a"], "colour": "red"}),
        call("where", {"x": 2}, {"x": 0.5}),
        call("where", {"x": 0}, error="ZeroDivisionError: division by zero"),
        call("max", {"_arg0": 1, "_arg1": 2}, 2),
        call("odd", {}, {"(1, 2)": "nan", "text": "?", "loop": "..."}),
    ]
    assert hame.processes() == []


def test_threads_and_forks_record_their_own_episodes_and_finish_sees_all(hame, python):
    done = python("""
        import multiprocessing, warnings
        warnings.filterwarnings("ignore", ".*fork|subprocess")
        gateway = ToolGateway(HarnessStore().sink("c"))
        coord = CaptureCoordinator(HarnessStore())
        double = gateway.wrap(lambda n: 2 * n, name="double")

        def work(name):
            with gateway.episode(name):
                for n in range(300):
                    double(n)

        work("first")
        workers = [multiprocessing.get_context("fork").Process(target=work, args=["child"])]
        workers += [threading.Thread(target=work, args=[f"t{n}"]) for n in range(4)]
        [each.start() for each in workers], [each.join() for each in workers]
        work("late")
        coord.mark_outcome("c", "late", verdict="pass")
        work("last")
        coord.finish("c")
    """)
    assert done.stderr == ""
    expected = [call("double", {"n": n}, 2 * n) for n in range(300)]
    assert [each["steps"] == expected for each in hame.export()] == [True] * 8


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ('coord.finish("c")', "finished"),
        ('echo(0); sink.flush(); os.system("$HAME_PROGRAM capture finish c")', "finished"),
        ('os.remove("link")', "cannot start"),
    ],
)
def test_a_failure_to_record_warns_once_and_the_tool_goes_on(python, fault, said):
    done = python(f"""
        os.symlink(os.environ["HAME_PROGRAM"], "link")
        coord = CaptureCoordinator(HarnessStore(program="./link"))
        sink = coord.store.sink(coord.start(capture_id="c"))
        echo = ToolGateway(sink).wrap(lambda n: n)
        {fault}
        for _ in range(3):
            assert [echo(n) for n in range(200)] == list(range(200))
            sink.flush()
    """)
    [warning] = done.stderr.splitlines()
    assert warning.startswith("hame: not all calls are recorded in c: ")
    assert said in warning


def test_a_stalled_store_does_not_hold_the_tool_up(hame, python):
    hame.install()
    stalled = f'#!/bin/sh\nuntil [ -e go ]; do sleep 0.01; done\nexec {PROGRAM} "$@"\n'
    hame.write("stalled", stalled).chmod(0o755)
    python("""
        size = ToolGateway(HarnessStore(program="./stalled").sink("c")).wrap(lambda s: len(s))
        assert sum(size("x " * 5000) for _ in range(200)) == 2_000_000
        open("go", "w").close()
    """)
    assert len(hame.calls()) == 200
