"""`hame deploy`, with real services on loopback."""

import json
import random
import shutil
import time

import pytest
from campaigns import by_attempt
from harnesses import MANIFEST, listing, servers
from support import ROOT, files_under, wait_until

SECRET = "planted-value-31e7c0"
SERVICE = """\
#!/usr/bin/env python3
import json, os
from http.server import BaseHTTPRequestHandler, HTTPServer
class Handler(BaseHTTPRequestHandler):
    def do_GET(self, body=b"{}", status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)
    def do_POST(self):
        code = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["code"]
        self.do_GET(json.dumps(eval(code)).encode())
print("token", os.environ.get("TOKEN"), flush=True)
HTTPServer((os.environ["HOST"], int(os.environ["PORT"])), Handler).serve_forever()
"""
VALUE = "int(open('value').read())"
SKILL = "---\nname: queue\ndescription: A queue.\n---\nMARK-QUEUE\n"
QUEUE = """\
case $1 in
  start) echo "$HAME_OPTION_BATCH_SIZE ${#TOKEN}" > "$HAME_STATE/up" ;;
  stop) rm -f "$HAME_STATE/up" ;;
  status | health) [ -e "$HAME_STATE/up" ] ;;
  call) echo "[$(cat), $(cat value), \\"$(cat "$HAME_STATE/up")\\"]" ;;
esac
"""


def adaptation(hame, service=SERVICE, code=VALUE):
    name = f"service-{abs(hash(service + code))}"
    hame.write(name, service).chmod(0o755)
    call = hame.write(f"{name}.json", json.dumps({"code": code}))
    return f"cp {hame.folder / name} serve; cp {call} $HAME_OUTPUT"


@pytest.fixture
def built(hame, campaign):
    campaign.harness("deployment")
    campaign.build()
    campaign.agent(deployment=adaptation(hame))
    yield campaign
    for each in deploy(campaign, "--status")["deployments"]:
        deploy(campaign, "--stop", "--deployment", each["number"])
    wait_until(lambda: hame.processes() == [])


def deploy(campaign, *flags, code=0):
    return campaign.hame.json("deploy", campaign.root, *flags, code=code)


def call(campaign, expression, *flags, code=0):
    return deploy(campaign, "--call", json.dumps({"code": expression}), *flags, code=code)


def states(campaign):
    return [each["state"] for each in deploy(campaign, "--status")["deployments"]]


def test_the_demo_deploys_answers_stops_and_starts_again(hame, campaign):
    hame.install("g++", "as", "ld")
    tours = shutil.copytree(ROOT / "docs/examples/tours", hame.folder / "tours")
    campaign.inputs = ["--brief", tours / "brief.md", "--repo", tours / "repo"]
    campaign.inputs += ["--evaluation", tours / "evaluation"]
    campaign.host = ["--host", "command", "--host-option", f"run=python3 {tours}/search.py"]
    campaign.build(experiments=1)
    square = ["--call", '{"points": [[0, 0], [7, 7], [0, 6], [9, 0]]}']
    try:
        first = deploy(campaign)
        assert deploy(campaign, *square)["tour"] in ([0, 2, 1, 3], [0, 3, 1, 2])
        assert "must be a list" in deploy(campaign, "--call", "{}", code=1)["error"]
        deploy(campaign, "--stop")
        wait_until(lambda: hame.processes() == [])
        assert "is stopped" in deploy(campaign, *square, code=1)["error"]
        assert deploy(campaign, "--start")["url"] == first["url"]
        assert len(deploy(campaign, *square)["tour"]) == 4
        assert "POST /call" in deploy(campaign, "--logs")["log"]
    finally:
        deploy(campaign, "--stop")
    assert campaign.git("status", "--short") == ""


@pytest.mark.parametrize(
    ("service", "code", "said"),
    [
        ("#!/bin/sh\necho MARK-DIED; exit 3", VALUE, "MARK-DIED"),
        ("#!/bin/sh\nsleep 60", VALUE, "not healthy within"),
        (SERVICE, "1 / 0", "ZeroDivisionError"),
        (SERVICE.replace("json.dumps", "str"), "'done'", "not JSON"),
        (SERVICE.replace("=200", "=503"), VALUE, "gave 503"),
    ],
)
def test_a_claim_of_success_is_not_believed(hame, built, service, code, said):
    built.configure(deploy={"health_seconds": 0.5 if said[0] in "g" or "within" in said else 60})
    built.agent(deployment=adaptation(hame, service, code) + "; echo It works.")
    failed = deploy(built, code=1)
    assert (failed["state"], states(built)) == ("failed", ["failed"])
    assert said in failed["failure"]
    wait_until(lambda: hame.processes() == [])


def test_a_service_that_is_open_to_other_machines_is_sent_back(hame, built):
    exposed = adaptation(hame, SERVICE.replace('os.environ["HOST"]', '""'), "1")
    built.agent(deployment="N=${NAME##*/}\n" + by_attempt("true", exposed, adaptation(hame)))
    assert deploy(built)["reply"] == "12"
    assert "wrote no request" in built.prompt("deployment/1/2")
    assert "listens on every address" in built.prompt("deployment/1/3")


def test_the_service_is_confined_and_comes_back_after_a_crash(hame, built):
    hame.env["UNRELATED_TOKEN"] = SECRET
    deploy(built)
    assert call(built, "os.environ.get('UNRELATED_TOKEN')") is None
    assert call(built, f"os.path.exists('{built.records}/journal.jsonl')") is False
    assert call(built, f"os.access('{hame.folder}', os.W_OK)") is False
    call(built, "os._exit(9)", code=1)
    wait_until(lambda: states(built) == ["running"])
    assert "exited with 9" in deploy(built, "--logs")["log"]


def test_values_reach_the_service_and_nothing_else(hame, built):
    hame.env["TOKEN"] = SECRET
    leak = "echo $TOKEN; echo $TOKEN > seen; "
    built.agent(deployment=leak + adaptation(hame, code="os.environ['TOKEN']"))
    assert deploy(built, "--env", "TOKEN", "--env", "MODE=a=b")["reply"] == '"${TOKEN}"'
    assert call(built, "os.environ['TOKEN'] + os.environ['MODE']") == SECRET + "a=b"
    assert "MODE, TOKEN" in built.prompt("deployment/1/1")
    deploy(built, "--stop")
    assert "token ${TOKEN}" in deploy(built, "--logs")["log"]
    assert not any(SECRET.encode() in held for held in files_under(hame.folder).values())

    del hame.env["TOKEN"]
    assert "needs TOKEN" in deploy(built, "--start", "--env", "MODE=c", code=1)["error"]
    hame.write(".env", "TOKEN=another\nMODE=d\n")
    deploy(built, "--start")
    assert call(built, "os.environ['TOKEN'] + os.environ['MODE']") == "anotherd"


def test_a_value_is_masked_however_it_is_escaped_and_may_look_like_anything(hame, built):
    value = 'first-stretch"é\nsecond-stretch'
    code = "print(repr(os.environ['TOKEN']), flush=True) or os.environ['TOKEN']"
    built.agent(deployment=adaptation(hame, code=code))
    deploy(built, "--env", f"TOKEN={value}", "--env", "DB_HOST=127.0.0.1")
    deploy(built, "--stop")
    assert not any(b"-stretch" in held for held in files_under(built.root).values())


@pytest.mark.parametrize("flags", [[], ["--unconfined"]])
def test_a_stop_lets_the_service_finish_and_then_ends_it(hame, built, flags):
    slow = (
        "import signal, time\nsignal.signal(15, lambda *_: (time.sleep(0.3), open('tidy', 'w')))"
    )
    built.agent(deployment=adaptation(hame, SERVICE.replace("class", slow + "\nclass")))
    deploy(built, *flags)
    deploy(built, "--stop")
    assert (built.records / "deployments/1/app/tidy").exists()
    assert not any("serve" in line for line in hame.processes())


def test_a_campaign_can_be_moved_with_its_data(hame, campaign):
    hame.write("data/n", "5")
    campaign.build("--data", "data")
    campaign.agent(deployment=adaptation(hame, code="open('kapso_datasets/n').read()"))
    deploy(campaign)
    deploy(campaign, "--stop")
    campaign.root = campaign.root.rename(hame.folder / "moved")
    try:
        assert deploy(campaign, "--start")["reply"] == '"5"'
    finally:
        deploy(campaign, "--stop")


def test_branches_ports_and_several_deployments(built):
    port = deploy(built, "--branch", "attempt-1")["port"]
    assert "is not free" in deploy(built, "--option", f"port={port}", code=1)["error"]
    assert "no attempt attempt-9" in deploy(built, "--branch", "attempt-9", code=1)["error"]
    assert "there are: docker, local" in deploy(built, "--target", "moon", code=2)["error"]
    deploy(built)
    assert (call(built, VALUE), call(built, VALUE, "--deployment", 1)) == (12, 11)
    deploy(built, "--stop")
    assert states(built) == ["running", "stopped"]
    built.hame("deploy", built.root, "--stop", "--target", "docker", code=2)


def test_a_harness_brings_its_own_target(hame, built):
    hame.write("h/harness.yaml", listing("deployment", skills=["queue"]))
    hame.write("h/skills/queue/SKILL.md", SKILL)
    hame.write("h/skills/queue/scripts/deploy.sh", QUEUE)
    deploy(built, "--target", "queue", "--option", "batch-size=8", "--env", f"TOKEN={SECRET}")
    assert "MARK-QUEUE" in built.prompt("deployment/1/1")
    shutil.rmtree(hame.folder / "h")
    assert deploy(built, "--call", '"x"') == ["x", 12, f"8 {len(SECRET)}"]
    (built.records / "deployments/1/state/up").unlink()
    assert states(built) == ["dead"]


def test_docker_is_given_names_and_no_values(hame, built):
    stand_in = f"""#!/bin/sh
        echo "$*" >> {built.ledger}/docker
        case $1 in
          run) HOST=127.0.0.1 PORT=$HAME_PORT ./serve > "$HAME_STATE/log" 2>&1 &
            echo $! > "$HAME_STATE/id" ;;
          inspect) echo running ;;
          ps) [ ! -e "$HAME_STATE/id" ] || echo id ;;
          stop) kill "$(cat "$HAME_STATE/id")"; rm "$HAME_STATE/id" ;;
        esac
    """
    assert "docker" in deploy(built, "--target", "docker", code=1)["error"]
    assert states(built) == []
    hame.write("bin/docker", stand_in).chmod(0o755)
    port = deploy(built, "--target", "docker", "--env", f"TOKEN={SECRET}")["port"]
    assert call(built, "os.environ['TOKEN']") == SECRET
    (run,) = (line for line in built.logged("docker") if line.startswith("run"))
    assert f"--publish 127.0.0.1:{port}:8080" in run
    assert ("--env TOKEN " in run, SECRET in "".join(built.logged("docker"))) == (True, False)


@pytest.mark.parametrize("verb", ["deploy", "learn"])
def test_the_harness_rules(hame, built, verb):
    def said(*flags, code=1):
        return hame(verb, built.root, *flags, code=code).stderr

    built.agent(deployment=adaptation(hame), learning="""echo '{"cards": []}' > $HAME_OUTPUT""")
    module = {"deploy": "deployment", "learn": "learning"}[verb]
    (hame.folder / "h").rename(hame.folder / "moved")
    assert "which is gone; pass --harness" in said()
    hame.write("moved/harness.yaml", MANIFEST.replace("demo", "other", 1))
    assert "is `other`" in said("--harness", "moved")
    needy = listing(module, mcp_servers=["s"]).replace("0.1.0", "0.2.0")
    hame.write("moved/harness.yaml", needy)
    hame.write("moved/mcp.json", servers(s={"command": "cat", "env": {"K": "${BROKER_KEY}"}}))
    assert "needs  BROKER_KEY" in said("--harness", "moved")
    assert not [name for name in built.logged("sessions") if name.startswith(module)]
    hame.env["BROKER_KEY"] = "x"
    both = said("--harness", "moved", code=0)
    assert ("Harness: demo 0.2.0" in both, "Built with: demo 0.1.0" in both) == (True, True)


def test_a_kill_at_any_moment_leaves_the_records_whole(hame, built):
    began = time.monotonic()
    deploy(built)
    whole = time.monotonic() - began
    deploy(built, "--stop")
    draw = random.Random(8)
    for _ in range(15):
        deployer = hame.start("deploy", built.root)
        time.sleep(draw.uniform(0, whole))
        deployer.kill()
        deployer.wait()
        # The target's script may still be starting the service.
        wait_until(lambda: not any("deploy.sh" in line for line in hame.processes()))
        assert states(built)[-1] in ("interrupted", "running", "stopped")
        deploy(built, "--stop")
        wait_until(lambda: hame.processes() == [])
    deploy(built, "--start", "--deployment", 1)
    assert call(built, VALUE) == 12
