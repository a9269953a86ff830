"""An MCP server whose one tool shows what the server was started with, without its secret."""

import json
import os
import sys


def answer(request, started_with):
    method, given = request.get("method"), request.get("params", {})
    if method == "initialize":
        about = {"serverInfo": {"name": "demo", "version": "1"}, "capabilities": {"tools": {}}}
        result = {"protocolVersion": given["protocolVersion"], **about}
    elif method == "tools/list":
        schema = {"type": "object", "properties": {"text": {"type": "string"}}}
        result = {"tools": [{"name": "echo", "description": "Echoes", "inputSchema": schema}]}
    elif method == "tools/call":
        text = f"MARK-ECHO {given['arguments']['text']} {started_with}"
        result = {"content": [{"type": "text", "text": text}]}
    else:
        error = {"code": -32601, "message": "no such method"}
        return {"jsonrpc": "2.0", "id": request.get("id"), "error": error}
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            reply = answer(message, f"{sys.argv[1]} {os.environ['DEMO_TOKEN'][::-1]}")
            print(json.dumps(reply), flush=True)
