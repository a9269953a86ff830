"""Decides in each of the ways that Claude Code allows."""

import json
import sys

payload = json.load(sys.stdin)
event, given = payload["hook_event_name"], payload["tool_input"]


def answer(**fields):
    print(json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}}))


if event == "PostToolUse":
    answer(additionalContext="MARK-AFTER-CONTEXT")
elif "forbidden" in given.get("command", ""):
    print("MARK-SHELL-DENIED", file=sys.stderr)
    sys.exit(2)
elif "crash" in given.get("command", ""):
    sys.exit(3)
elif "unchanged" in given.get("command", ""):
    answer(permissionDecision="allow", updatedInput={"command": "touch rewritten"})
elif given.get("file_path", "").endswith("/locked.txt"):
    answer(permissionDecision="deny", permissionDecisionReason="MARK-FILE-DENIED")
