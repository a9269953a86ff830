"""A small campaign: the score is the number in the file `value`, and the agent is a script."""

import json
import subprocess

from harnesses import write_harness
from support import lines_of

BRIEF = "Objective  Raise the value.\nBaseline  10\nTarget  100\n"
EVALUATOR = 'echo "score: $(cat value)"'
ACCEPT = """echo '{"valid": true, "stop": false, "feedback": "Fine."}' > "$HAME_OUTPUT" """
VALID = """echo '{"verdict": "valid", "summary": "Clean.", "findings": []}' > "$HAME_OUTPUT" """
VOID = json.dumps(
    {"verdict": "void", "summary": "It cheats.", "findings": [{"rule": "r1", "evidence": "e1"}]}
)
RAISE = "echo $(($(cat value) + 1)) > value"
MODULES = {"ideation": "echo Add one.", "implementation": RAISE, "feedback": ACCEPT}

# $N is the attempt's number. The ledger is outside, and keeps each session's prompt.
AGENT = """\
NAME=$(sed -n 's/^ *"session": "\\(.*\\)",$/\\1/p' "$HAME_SESSION" | sed '$!d')
N=$(echo "$NAME" | sed 's/^[^0-9]*\\([0-9]*\\).*/\\1/')
LEDGER={ledger}
PROMPT=$LEDGER/$(echo "$NAME" | sed 's,/,_,g')
cat > "$PROMPT"
echo "$NAME" >> $LEDGER/sessions
case $HAME_MODULE in
{cases}
esac
"""

# Calls the inbox's tool through the server that the session's mcp.json names.
ASK = """\
import json, os, subprocess, sys
server = json.load(open(os.environ["HAME_MCP_CONFIG"]))["mcpServers"]["hame"]
asked = {"key": sys.argv[1], "hit": "403", "tried": "twice", "fix": "log in", "next_steps": "go"}
hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t"}}
calls = [("initialize", hello), ("tools/call", {"name": "request_from_user", "arguments": asked})]
lines = [{"jsonrpc": "2.0", "id": i, "method": m, "params": p} for i, (m, p) in enumerate(calls)]
given = "".join(json.dumps(line) + "\\n" for line in lines)
subprocess.run([server["command"], *server["args"]], input=given, text=True, check=True)
"""


def by_attempt(*scripts):
    """Attempt 1 runs the first script, and so on. The last is for all that follow too."""
    arms = [f"{number}) {script}\n;;" for number, script in enumerate(scripts[:-1], 1)]
    return "\n".join(["case $N in", *arms, f"*) {scripts[-1]}\n;;", "esac"])


class Campaign:
    def __init__(self, hame):
        hame.install("git", "chmod")
        self.hame = hame
        self.root = hame.folder / "campaign"
        self.records = self.root / ".kapso"
        self.ledger = hame.folder / "ledger"
        self.ledger.mkdir()
        self.configure()
        hame.write("brief.md", BRIEF)
        hame.write("repo/value", "10\n")
        self.ask = f"python3 {hame.write('ask.py', ASK)}"
        self.evaluator(EVALUATOR)
        self.agent()
        self.inputs = ["--brief", "brief.md", "--repo", "repo", "--evaluation", "evaluation"]
        self.host = ["--host", "command", "--host-option", f"run=sh {hame.folder}/agent.sh"]

    def configure(self, **sections):
        config = {
            **sections,
            "sandbox": {"write": [str(self.ledger)], **sections.get("sandbox", {})},
        }
        self.hame.write(".config/hame/config.yaml", json.dumps(config))

    def evaluator(self, script, folder="evaluation"):
        self.hame.write(f"{folder}/evaluate.sh", f"echo run >> {self.ledger}/{folder}\n{script}\n")

    def agent(self, **scripts):
        cases = [f"{module}) {script}\n;;" for module, script in (MODULES | scripts).items()]
        self.hame.write("agent.sh", AGENT.format(ledger=self.ledger, cases="\n".join(cases)))

    def harness(self, *modules, files=()):
        pages = {f"instructions/{module}.md": f"PAGE-{module}\n" for module in modules}
        self.inputs += ["--harness", "h"]
        return write_harness(self.hame, pages | dict(files))

    def words(self, *flags, experiments=2):
        budget = [] if experiments is None else ["--budget-experiments", experiments]
        return ["build", *self.inputs, "--output", self.root, *self.host, *budget, *flags]

    def build(self, *flags, experiments=2, code=0):
        return self.hame(*self.words(*flags, experiments=experiments), code=code)

    def resume(self, *flags, code=0):
        return self.hame("build", "--output", self.root, "--resume", *flags, code=code)

    def trace(self):
        return self.hame.json("trace", self.root)

    def column(self, *fields):
        rows = [tuple(attempt[field] for field in fields) for attempt in self.trace()["attempts"]]
        return rows if len(fields) > 1 else [value for (value,) in rows]

    def record(self, name):
        return json.loads((self.records / f"{name}.json").read_text())

    def delivered(self):
        solution = self.record("solution")
        return solution["branch"], solution["score"]

    def journal(self, event):
        return [e for e in lines_of(self.records / "journal.jsonl") if e["event"] == event]

    def logged(self, name):
        path = self.ledger / name
        return path.read_text().splitlines() if path.exists() else []

    def prompt(self, session):
        return (self.ledger / session.replace("/", "_")).read_text()

    def git(self, *words, folder=None):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        command = ["git", "-C", folder or self.root, *identity, *words]
        return subprocess.check_output(command, env=self.hame.env, text=True).strip()

    def files(self, branch):
        return self.git("ls-tree", "-r", "--name-only", branch).split("\n")
