"""Published skills and plugins, as people really wrote them."""

import json

import pytest
from harnesses import SKILL, hook, listing, run_command, servers, write_harness
from support import files_under


@pytest.mark.parametrize(
    ("front", "description", "warns"),
    [
        ("name: greet\ndescription: Greets.\nlicense: MIT\nmetadata:\n  a: [1]", "Greets.", False),
        ("description: >-\n  Greets\n  people.\nname: 'greet'", "Greets people.", False),
        (
            "name: greet\n\n# A note\ndescription: |\n  One.\n  Two: three.",
            "One.\nTwo: three.",
            False,
        ),
        ("name: greet\ndescription:\n  Greets\n  people.\ntags:\n- a", "Greets people.", False),
        ("name: greet\ndescription: Use when: greeting.", "Use when: greeting.", True),
        ("name: greet\ndescription: [Draft] Greets.", "[Draft] Greets.", True),
        ('name: greet\ndescription: "Hi" is what it says', '"Hi" is what it says', True),
        ("name: greet\ndescription: Greets.\nargument-hint: [who] [how]", "Greets.", True),
        ("name: Greeting Helper\ndescription: Greets.", "Greets.", True),
        ("description: Greets.", "Greets.", True),
        (
            "description: Greets.\n<example>\nuser: hi\nname: greet",
            "Greets. <example> user: hi",
            True,
        ),
        ("name: greet\ndescription: " + "é" * 1100, "é" * 1024, True),
    ],
    ids=lambda value: f"{value!r:.50}",
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_published_skill_is_staged_so_that_any_host_loads_it(
    hame, front, description, warns, saved
):
    hame.install()
    files = {
        "harness.yaml": saved(listing(skills=["greet"])),
        "instructions/implementation.md": saved("Use greet.\n"),
        "skills/greet/SKILL.md": saved(f"---\n{front}\n--- \nBody\n---\nmore\n"),
        "skills/greet/scripts/run.sh": "echo rides along",
    }
    harness = write_harness(hame, files)
    assert bool(hame.json("harness", "check", harness)["findings"]) == warns
    command = "cd ~/skills/greet; cat SKILL.md; sh scripts/run.sh"
    staged = run_command(hame, command, harness=harness)["answer"]
    assert staged.startswith("---\n")
    assert '\nname: "greet"\n' in staged
    assert f"\ndescription: {json.dumps(description, ensure_ascii=False)}\n" in staged
    assert staged.endswith("\n---\nBody\n---\nmore\nrides along")


def write_plugin(hame, files):
    for name, content in files.items():
        hame.write(f"plugin/{name}", content)
    return hame.folder / "plugin"


def test_a_claude_code_plugin_becomes_a_harness_that_runs(hame):
    hame.install()
    hooks = json.loads(hook("SessionStart", 'sh "${CLAUDE_PLUGIN_ROOT}/scripts/start.sh"'))
    hooks["hooks"]["Notification"] = hooks["hooks"]["SessionStart"]
    hooks["hooks"]["Stop"] = [{"hooks": [{"type": "prompt", "prompt": "Is it done?"}]}]
    only_push = {"type": "command", "command": "exit 2", "if": "Bash(git push*)"}
    with_words = {"type": "command", "command": "cat", "args": ["${CLAUDE_PLUGIN_ROOT}/a b"]}
    hooks["hooks"]["UserPromptSubmit"] = [{"hooks": [only_push, with_words]}]
    inline = {"old": {"type": "sse", "url": "https://example.com"}}
    manifest = {"name": "My.Tools", "description": 'Has: "all"', "agents": "./more/Second One.md"}
    plugin = write_plugin(
        hame,
        {
            ".claude-plugin/plugin.json": json.dumps({**manifest, "mcpServers": inline}),
            ".mcp.json": json.dumps(
                {"db": {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/a.sh"]}}
            ),
            ".env": "KEY=private",
            "a.sh": "",
            "a b": "From the words",
            "skills/greet/examples/demo/SKILL.md": SKILL,
            "scripts/start.sh": 'cat "$CLAUDE_PLUGIN_ROOT/skills/common/note.txt"',
            "hooks/hooks.json": json.dumps(hooks),
            "skills/greet/SKILL.md": SKILL,
            "skills/bare/SKILL.md": "# Does a bare thing\n",
            "skills/common/note.txt": "From the hook",
            "commands/git/Commit.md": "---\ndescription: Commits.\n---\nCommit $ARGUMENTS\n",
            "agents/review.md": "---\nname: code-reviewer\ndescription: Use when: asked\n"
            "---\nReview.",
            "more/Second One.md": "Be second.",
        },
    )
    before = files_under(plugin)
    report = hame.json("harness", "import", plugin)
    assert (report["name"], report["description"]) == ("my-tools", 'Has: "all"')
    assert [report[kind] for kind in ("skills", "agents", "servers", "hooks")] == [3, 2, 1, 2]
    assert report["findings"] == []
    notes = "\n".join(report["notes"])
    assert all(left in notes for left in ("Notification", "Stop", "`old`", "`if`"))
    assert files_under(plugin) == before
    assert not (hame.folder / "my-tools/.env").exists()
    prompt = run_command(hame, "cat", harness="my-tools")["answer"]
    parts = (
        "`bare`: Does a bare thing",
        "`git-commit`: Commits.",
        "`second-one`",
        "From the hook",
        "From the words",
    )
    assert all(part in prompt for part in parts)
    assert "already there" in hame.refusal("harness", "import", plugin)


def test_an_agent_plugins_plugin_keeps_its_servers_folder(hame):
    hame.install()
    server = {"type": "stdio", "command": "./bin/serve", "env": {"DATA": "${PLUGIN_DATA}/x"}}
    files = {"plugin.json": '{"name": "p", "version": "2.1"}', "mcp.json": servers(s=server)}
    plugin = write_plugin(hame, {**files, "bin/serve": "", "skills/greet/SKILL.md": SKILL})
    (plugin / "bin/serve").chmod(0o755)
    report = hame.json("harness", "import", plugin, "--out", "made")
    assert (report["version"], report["findings"], report["needs"]) == ("2.1", [], [])
    staged = json.loads(run_command(hame, 'cat "$HAME_MCP_CONFIG"', harness="made")["answer"])
    assert staged["mcpServers"]["s"]["command"] == str(hame.folder / "made/bin/serve")
    assert staged["mcpServers"]["s"]["cwd"] == str(hame.folder / "made")


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"README.md": ""}, "is not a plugin"),
        ({"plugin.json": '{\n"name": }'}, "plugin.json:2: "),
        ({"plugin.json": '{"hooks": "../h/harness.yaml"}'}, "leaves the"),
        ({"hooks/hooks.json": "[]"}, "hooks.json:1: "),
    ],
)
def test_a_plugin_that_cannot_be_read_leaves_no_folder(hame, files, words):
    assert words in hame.refusal("harness", "import", write_plugin(hame, files), "--out", "made")
    assert list(hame.folder.glob("made*")) == []
