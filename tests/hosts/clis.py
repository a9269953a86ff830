"""For each real CLI: how a user points it at a model server, and how its model calls tools."""

import json
import re

from support import BUILD
from wire_formats import Call

PROGRAMS = BUILD / "hosts/node_modules/.bin"
DELEGATE = "---\nname: reviewer\ndescription: Reviews\n---\nReview.\n"


class ClaudeCode:
    name, program, model = "claude-code", "claude", "sonnet"
    headless = "-p --allowedTools=Bash,Read,Write,Edit,Agent,mcp__demo"
    history = ".claude/projects"

    def configure(self, hame, url):
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_MAX_RETRIES": "0"}
        settings = {"env": {"ANTHROPIC_BASE_URL": url, **quiet}}
        hame.write(".claude/settings.json", json.dumps(settings))
        hame.env["ANTHROPIC_API_KEY"] = "dummy"

    def equip(self, hame, server):
        """Gives the project a delegate and an MCP server, as its user would."""
        hame.write("project/.claude/agents/reviewer.md", DELEGATE)
        hame.write("project/.mcp.json", json.dumps({"mcpServers": {"demo": server}}))

    def shell(self, command):
        return Call("Bash", {"command": command})

    def write(self, path, text):
        return Call("Write", {"file_path": str(path), "content": text})

    def edit(self, path, old, new):
        change = {"file_path": str(path), "old_string": old, "new_string": new}
        return [Call("Read", {"file_path": str(path)}), Call("Edit", change)]

    def server(self, server, tool, arguments):
        return Call(f"mcp__{server}__{tool}", arguments)

    def skill(self, name):
        return Call("Skill", {"skill": name})

    def fetch(self, url):
        return Call("WebFetch", {"url": url, "prompt": "Read it"})

    def delegate(self, name, prompt):
        task = {"subagent_type": name, "description": "A task", "prompt": prompt}
        return [Call("Agent", {**task, "run_in_background": False})]

    def report(self, text):
        return text


class Codex(ClaudeCode):
    name, program, model = "codex", "codex", "gpt-5.5"
    headless = "exec --trust --dangerously-bypass-hook-trust -s danger-full-access"
    history = ".codex"

    def configure(self, hame, url):
        config = f"""
            model_provider = "scripted"
            analytics.enabled = false
            features = {{ plugins = false, apps = false }}
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            env_key = "SCRIPTED_KEY"
            request_max_retries = 0
            stream_max_retries = 0
        """
        hame.write(".codex/config.toml", config)
        hame.env["SCRIPTED_KEY"] = "dummy"

    def equip(self, hame, server):
        delegate = 'name = "reviewer"\ndescription = "Reviews"\ndeveloper_instructions = "Review."'
        hame.write("project/.codex/agents/reviewer.toml", delegate)
        lines = [f"{key} = {json.dumps(value)}" for key, value in server.items()]
        hame.write(
            "project/.codex/config.toml",
            "\n".join(
                [
                    "[mcp_servers.demo]",
                    "required = true",
                    'default_tools_approval_mode = "approve"',
                    *lines,
                ]
            ),
        )

    def shell(self, command):
        return Call("exec_command", {"cmd": command})

    def write(self, path, text):
        return Call(
            "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch"
        )

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        return [Call("apply_patch", patch)]

    def server(self, server, tool, arguments):
        return Call(tool, arguments, f"mcp__{server}")

    def skill(self, name):
        return self.shell(f"cat ~/.agents/skills/{name}/SKILL.md")

    def fetch(self, url):
        return self.shell(f"curl {url}")

    def delegate(self, name, prompt):
        def wait(heard):
            agent = re.findall(r"agent_id\W+([0-9a-f-]{36})", heard)[-1]
            return Call("wait_agent", {"targets": [agent], "timeout_ms": 30000}, "multi_agent_v1")

        return [
            Call("spawn_agent", {"agent_type": name, "message": prompt}, "multi_agent_v1"),
            wait,
        ]


class GeminiCli(ClaudeCode):
    name, program, model = "gemini-cli", "gemini", "gemini-2.5-pro"
    headless = "--approval-mode yolo"
    history = ".gemini"

    def configure(self, hame, url):
        settings = """{
            // As people keep it.
            "privacy": {"usageStatisticsEnabled": false}, "general": {"maxAttempts": 1},
        }"""
        hame.write(".gemini/settings.json", settings)
        hame.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url}

    def equip(self, hame, server):
        hame.write(".gemini/agents/reviewer.md", DELEGATE)
        login = {"auth": {"selectedType": "gemini-api-key"}}
        hame.write(
            "project/.gemini/settings.json",
            json.dumps({"mcpServers": {"demo": server}, "security": login}),
        )
        hame.write(".gemini/settings.json", json.dumps({"security": login}))
        hame.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def write(self, path, text):
        return Call("write_file", {"file_path": path.name, "content": text})

    def edit(self, path, old, new):
        change = {"file_path": path.name, "old_string": old, "new_string": new}
        return [Call("replace", {**change, "instruction": "Change it"})]

    def server(self, server, tool, arguments):
        return Call(f"mcp_{server}_{tool}", arguments)

    def skill(self, name):
        return Call("activate_skill", {"name": name})

    def fetch(self, url):
        return Call("web_fetch", {"prompt": f"Read {url}"})

    def delegate(self, name, prompt):
        return [Call("invoke_agent", {"agent_name": name, "prompt": prompt})]

    def report(self, text):
        return Call("complete_task", {"result": text})


class OpenCode(ClaudeCode):
    name, program, model = "opencode", "opencode", "scripted/one"
    headless = "run --auto --title t"
    history = ".local/share/opencode"

    def configure(self, hame, url):
        one = {"cost": {"input": 3, "output": 15}, "limit": {"context": 200000, "output": 8000}}
        options = {"baseURL": f"{url}/v1", "apiKey": "{file:~/key.txt}"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"one": one}}
        config = {"enabled_providers": ["scripted"], "provider": {"scripted": provider}}
        hame.write(".config/opencode/opencode.jsonc", json.dumps(config))
        hame.write("key.txt", "dummy")
        hame.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1"}

    def equip(self, hame, server):
        hame.write(
            "project/.opencode/agents/reviewer.md",
            DELEGATE.replace("name: reviewer", "mode: subagent"),
        )
        local = {"type": "local", "command": [server["command"], *server["args"]]}
        hame.write("project/opencode.json", json.dumps({"$schema": "x", "mcp": {"demo": local}}))
        hame.env["npm_config_offline"] = "true"

    def shell(self, command):
        return Call("bash", {"command": command})

    def write(self, path, text):
        return Call("write", {"filePath": str(path), "content": text})

    def edit(self, path, old, new):
        change = {"filePath": str(path), "oldString": old, "newString": new}
        return [Call("read", {"filePath": str(path)}), Call("edit", change)]

    def server(self, server, tool, arguments):
        return Call(f"{server}_{tool}", arguments)

    def fetch(self, url):
        return Call("webfetch", {"url": url, "format": "text"})

    def skill(self, name):
        return Call("skill", {"name": name})

    def delegate(self, name, prompt):
        return [Call("task", {"subagent_type": name, "description": "A task", "prompt": prompt})]


CLIS = [ClaudeCode(), Codex(), GeminiCli(), OpenCode()]
