import json
import sys

if not json.load(sys.stdin)["stop_hook_active"]:
    print(json.dumps({"decision": "block", "reason": "MARK-SENT-BACK"}))
