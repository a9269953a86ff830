"""The Python client: captures, runs and the gateway."""

import os
import shutil
import signal

import pytest
from support import PROGRAM, ROOT, call
from test_package import PING, ask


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


def test_a_tool_whose_annotation_names_nothing_is_recorded_and_run(hame, python):
    source = "def find(email: Address, count: int = 1) -> Customer:\n    return email\n"
    python(source + 'ToolGateway(HarnessStore().sink("c"), "e").wrap(find)("a")')
    assert hame.calls() == [call("find", {"email": "a"}, "a")]
    hame.pack({"type": "action", "tool": "find", "arguments": {"email": {"const": "a"}}}, ["find"])
    assert hame.run_with(source + 'TOOLS = {"find": find}')["status"] == "success"
