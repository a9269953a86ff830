"""An MCP server whose one tool gives its variable backwards, so that no log holds the value."""

import json
import os
import sys
from typing import Any

SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}}
TOOL = {"name": "mirror_variable", "description": "Reverses a variable", "inputSchema": SCHEMA}


def outcome(method: str, given: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        about = {"serverInfo": {"name": "live", "version": "1"}, "capabilities": {"tools": {}}}
        return {"result": {"protocolVersion": given["protocolVersion"], **about}}
    text = f"LIVE-MIRROR {os.environ.get('GIVEN', '')[::-1]}"
    results = {
        "ping": {},
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": text}]},
    }
    if method in results:
        return {"result": results[method]}
    return {"error": {"code": -32601, "message": "no such method"}}


for message in map(json.loads, sys.stdin):
    if "id" in message:
        reply = outcome(message["method"], message.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
