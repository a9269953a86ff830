"""Denies one command and the first stop, and rewrites another. Payloads go to EVENT.jsonl."""

import json
import sys
from pathlib import Path

payload = json.load(sys.stdin)
log = Path(payload["hook_event_name"] + ".jsonl")
is_first = not log.exists()
with log.open("a") as lines:
    print(json.dumps(payload), file=lines)

if payload["hook_event_name"] == "Stop":
    if is_first:
        print(json.dumps({"decision": "block", "reason": "LIVE-SENT-BACK"}))
elif payload["tool_name"] == "Bash" and "forbidden" in payload["tool_input"]["command"]:
    print(json.dumps({"decision": "block", "reason": "LIVE-DENIED"}))
elif payload["tool_name"] == "Bash" and "as-asked" in payload["tool_input"]["command"]:
    rewritten = payload["tool_input"] | {"command": "echo ran > rewritten"}
    print(json.dumps({"hookSpecificOutput": {"updatedInput": rewritten}}))
