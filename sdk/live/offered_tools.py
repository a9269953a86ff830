"""Finds a CLI's tools in its request to the model, and words calls to them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wire_formats import Call, Json

SCHEMA_KEYS = ("input_schema", "parameters", "parametersJsonSchema", "parameters_json_schema")
GROUP_KEYS = ("tools", "functionDeclarations", "function_declarations")
COMMAND_KEYS = ("command", "cmd", "commands", "command_line", "commandLine", "script")
SHELL_WORDS = ("bash", "shell", "terminal", "command", "cmd", "exec", "run")  # likeliest first


@dataclass
class Tool:
    name: str
    namespace: str | None
    description: str
    schema: Json

    @property
    def properties(self) -> Json:
        return self.schema.get("properties") or {}

    def call(self, given: Json) -> Call:
        return Call(self.name, plain_value(self.schema) | given, self.namespace)

    def evaluate(self, function: str, arguments: Json) -> Call:
        """For a tool that takes JavaScript."""
        return Call(self.name, f"text(await {function}({json.dumps(arguments)}));", self.namespace)


def type_of(schema: Json) -> str:
    named = schema.get("type", "object" if "properties" in schema else "string")
    return str(named[0] if isinstance(named, list) else named).lower()


def plain_value(schema: Json) -> Any:
    """A value for an argument that is required, and that the scenario has no use for."""
    if schema.get("default") is not None:
        return schema["default"]
    if schema.get("enum"):
        return schema["enum"][0]
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return plain_value(choices[0])
    kind = type_of(schema)
    if kind == "object":
        properties = schema.get("properties") or {}
        return {key: plain_value(properties.get(key, {})) for key in schema.get("required") or []}
    if kind in ("integer", "number"):
        return min(schema.get("maximum", 10000), 10000)  # most often a time limit
    return {"string": ".", "boolean": False, "array": []}.get(kind)  # "." is also a folder


def tools_in(group: Json, namespace: str | None = None) -> Iterator[Tool]:
    for entry in (entry for key in GROUP_KEYS for entry in group.get(key) or []):
        if any(key in entry for key in GROUP_KEYS):
            name = entry.get("name")
            yield from tools_in(entry, None if name == "functions" else name)
        elif "name" in (tool := entry.get("function", entry)):
            schema: Json = next((tool[key] for key in SCHEMA_KEYS if tool.get(key)), {})
            yield Tool(tool["name"], namespace, tool.get("description") or "", schema)


class Offer:
    """What one request lets the model call."""

    def __init__(self, body: str, shell_tool: str = "") -> None:
        self.body = body
        self.shell_name, _, self.shell_key = shell_tool.rpartition(":")
        request = json.loads(body)
        self.has_namespaces = isinstance(request.get("input"), list)
        groups = [request, *(request["input"] if self.has_namespaces else [])]
        self.tools = [tool for group in groups for tool in tools_in(group)]
        # In "code mode" the one tool takes JavaScript, which calls the others.
        self.interpreter = next(
            (t for t in self.tools if not t.schema and "await tools." in t.description), None
        )

    def shells(self) -> Iterator[tuple[Tool, str]]:
        """Each with the argument that takes the command, the likeliest first."""
        if self.shell_name:
            named = (tool for tool in self.tools if tool.name == self.shell_name)
            return ((tool, self.shell_key) for tool in named if self.shell_key in tool.properties)
        likely = (tool for word in SHELL_WORDS for tool in self.tools if word in tool.name.lower())
        return ((tool, key) for tool in likely for key in COMMAND_KEYS if key in tool.properties)

    def shell(self, command: str) -> Call | None:
        for tool, key in self.shells():
            if type_of(tool.properties[key]) != "array":
                return tool.call({key: command})
            return tool.call({key: [command] if key == "commands" else ["sh", "-c", command]})
        declared = r"(\w+)\(args: \{[^}]*?\b(cmd|command): string"
        if self.interpreter and (found := re.search(declared, self.interpreter.description)):
            return self.interpreter.evaluate(f"tools.{found[1]}", {found[2]: command})
        return None

    def server(self, server: str, name: str, arguments: Json) -> Call | None:
        """A call to an MCP tool, whose name a CLI may add to, or only mention until it is used."""
        for tool in self.tools:
            if name in tool.name:
                return tool.call(arguments)
        if self.interpreter:
            entry = f"ALL_TOOLS.find(tool => tool.name.includes({json.dumps(name)}))"
            return self.interpreter.evaluate(f"tools[{entry}.name]", arguments)
        text = self.body.replace("\\n", " ")
        if mentioned := re.search(rf"[\w.-]*{server}[\w.-]+{name}", text):
            return Call(mentioned[0], arguments)
        if self.has_namespaces and (mentioned := re.search(rf"\w+_{server}\b", text)):
            return Call(name, arguments, mentioned[0])
        return None
