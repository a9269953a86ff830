"""What the tests of learning share: sessions that write cards, and ones that use them."""

import json

from campaigns import RAISE, by_attempt

# call.py SERVER TOOL [JSON]: prints the result, or else its error.
CALL = """\
import json, os, subprocess, sys
server = json.load(open(os.environ["HAME_MCP_CONFIG"]))["mcpServers"][sys.argv[1]]
asked = {"name": sys.argv[2], "arguments": json.loads([*sys.argv, "{}"][3])}
line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked}) + "\\n"
words = [server["command"], *server["args"]]
said = json.loads(subprocess.check_output(words, input=line, text=True))
print(said["result"]["content"][0]["text"] if "result" in said else said)
"""
CHORES = ["cat value", "ls kapso_evaluation; touch surveyed"]


def traced(commands):
    steps = [{"tool": "Bash", "args": {"command": each}, "result": "ok"} for each in commands]
    return f"echo '{json.dumps({'steps': steps})}' > $HAME_TRACE; {RAISE}"


def cite(attempt=1, kind="confirm", **fields):
    return {"kind": kind, "attempt": f"attempt-{attempt}", "note": "Seen.", **fields}


def lesson(*evidence, title="Add one", **fields):
    text = {"title": title, "when": "The value is low.", "advice": "MARK-ADVICE"}
    return {**text, "evidence": list(evidence or [cite()]), **fields}


def teach(campaign, *answers, before=""):
    """The update sessions give these answers in turn. One that is a list has only cards."""
    copies = ["echo MARK-MINED"]
    for number, answer in enumerate(answers):
        document = {"cards": answer} if isinstance(answer, list) else answer
        text = document if isinstance(document, str) else json.dumps(document)
        copies.append(f"cp {campaign.hame.write(f'answer{number}', text)} $HAME_OUTPUT")
    campaign.agent(learning=f"{before}\nN=${{NAME##*/}}\n{by_attempt(*copies)}")


def learn(campaign, *answers, flags=(), code=0):
    teach(campaign, *answers)
    return campaign.hame.json("learn", campaign.root, *flags, code=code)


def next_campaign(campaign, name, implementation=RAISE, experiments=1, banks=("mine",)):
    campaign.root = campaign.hame.folder / name
    campaign.records = campaign.root / ".kapso"
    campaign.hame.write("call.py", CALL)
    campaign.agent(implementation=implementation)
    campaign.build(*(f"--experience={bank}" for bank in banks), experiments=experiments)


def ask_bank(hame, tool, **arguments):
    return f"python3 {hame.folder}/call.py bank {tool} '{json.dumps(arguments)}' >> $LEDGER/bank; "


def cards(hame, bank="mine"):
    return {card["id"]: card for card in hame.json("experience", "list", bank)["cards"]}


def kinds(card):
    return [entry["kind"] for entry in card["evidence"]]
