"""`hame plugin check` and `inspect`, the config's choice of plugins, and the frozen ABI."""

import json
import re

import pytest
from harnesses import DELEGATE, SKILL, hook, listing, servers, write_harness
from support import PROGRAM, ROOT, TEST_PLUGINS, call, entries_of, episode, lines_of, lookup

RECKLESS = TEST_PLUGINS / "pass-reckless.so"


def faulty(hame, name):
    return hame.write(f"{name}.so", (TEST_PLUGINS / "stage-faulty.so").read_bytes())


def test_every_stock_plugin_passes(hame):
    hame.install("seq")
    names = [f"{each['kind']}-{each['name']}" for each in hame.json("plugin", "list")]
    reports = hame.json("plugin", "check", *names)["plugins"]
    assert [report["plugin"] for report in reports if report["ok"]] == names
    skipped = {c["detail"][:30] for r in reports for c in r["checks"] if c["result"] == "skip"}
    assert skipped == {"pass --sample FILE", "it cannot run here: the runner"}
    sample = ROOT / "docs/examples/support.jsonl"
    assert "skip" not in hame("plugin", "check", "importer-jsonl", "--sample", sample).stdout


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("stage-stillborn", "it loads: it crashes (Aborted)"),
        ("stage-eager", "must return NULL"),
        ("stage-crashes", "it comes to a result: it crashes (Segmentation fault)"),
        ("stage-hangs", "it hangs"),
        ("stage-exits", "it ends the process"),
        ("stage-prints", "it prints on stdout"),
        ("stage-endless", "over 32 sessions"),
        ("stage-orphan", "`can_be_parent` is false"),
        ("stage-garbles", "parse error"),
        ("stage-moody", "the same step"),
        ("stage-mistypes", "a step has no field `promt`"),
        ("stage-ideation", "must end with a `proposal`"),
        ("importer-repeats", "the second would be dropped"),
        ("importer-shapeless", "a call's payload must be"),
        ("importer-rambles", "`details` must be"),
        ("host-bare", "the sample is not generic JSONL"),
        ("runner-forgets", "a resume would lose it"),
        ("model-wordless", "a string as `text`"),
        ("pass-idle", "procedure/1"),
        ("pass-moody", "the same bytes"),
        ("pass-nonsense", "fail  the stock passes take what it makes"),
        ("importer-greedy", "other importers' files"),
        ("host-boasts", "its facts have reach.server"),
        ("host-escapes", "`../x` must be a relative path"),
        ("runner-hollow", "is NULL"),
        ("model-absent", "does not implement model/1"),
        ("gadget-unheard", "`gadget` is no kind"),
    ],
)
def test_a_fault_is_named(hame, name, said):
    seconds = 0.5 if "hangs" in name else 60
    flags = ["--seconds", seconds, "--sample", hame.write("sample", "Called a.\n")]
    assert said in hame("plugin", "check", faulty(hame, name), *flags, code=1).stdout
    assert hame.processes() == []


def test_a_stage_is_held_to_its_module(hame):
    words = ["plugin", "check", faulty(hame, "stage-blank"), "--module"]
    hame(*words, "implementation")
    assert "`proposal`" in hame(*words, "ideation", code=1).stdout


def test_a_pass_that_learns_from_masked_episodes_fails(hame):
    said = hame("plugin", "check", TEST_PLUGINS / "pass-peeking.so", code=1).stdout
    assert re.findall(r"fail  ([\w ]+)", said) == ["it learns nothing from masked episodes"]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("stage-mute", ["--stage", "ideation=mute"]),
        ("stage-garbles", ["--stage", "ideation=garbles"]),
        ("runner-mute", ["--runner", "mute"]),
        ("host-mute", None),
    ],
)
def test_a_plugin_that_fails_in_a_campaign_is_named(hame, campaign, name, flags):
    campaign.host = campaign.host if flags else ["--host", "mute"]
    said = campaign.build("--plugin", faulty(hame, name), *flags or [], code=1).stderr
    assert f"the plugin {name} " in said


@pytest.mark.parametrize("share", [0.01, 0.3, 0.9])
def test_a_plugin_that_is_cut_short_is_named_and_passed_over(hame, share):
    whole = RECKLESS.read_bytes()
    hame.write("mine/command-cut.so", whole[: int(share * len(whole))])
    assert "command-cut.so is cut short" in hame("--plugin-dir", "mine", "plugin", "list").stderr


def test_a_log_that_only_a_disabled_importer_reads_is_refused(hame):
    hame.write(".config/hame/config.yaml", "plugins: {disabled: [importer-jsonl]}")
    log = ROOT / "docs/examples/support.jsonl"
    assert "plugins.disabled" in hame.refusal("capture", "import", log, "--capture", "c")


@pytest.mark.parametrize("words", ["runner local", "command plugin"])
def test_a_new_plugin_cannot_hide_what_its_test_needs(hame, words):
    assert "another name" in hame("plugin", "new", *words.split(), code=2).stderr


def test_inspect_shows_what_a_plugin_needs_makes_and_takes(hame):
    shown = hame.json("plugin", "inspect", RECKLESS)
    assert [shown[key] for key in ("needs", "makes", "options")] == [
        ["calls/1"],
        ["procedure/1"],
        ["tool"],
    ]
    assert hame.json("plugin", "inspect", "host-codex")["interfaces"] == ["host/1", "importer/1"]
    assert re.search(r"options +run", hame("plugin", "inspect", "host-command").stdout)
    assert "says why" in hame("plugin", "inspect", faulty(hame, "stage-stillborn"), code=1).stderr


@pytest.mark.parametrize(
    "typed", ["claude-code", "Host-Claude-Code", "host-claude_code", "host-claude-code.so"]
)
def test_a_plugin_that_is_nearly_named_as_disabled_is_not_left_on(hame, typed):
    hame.write(".config/hame/config.yaml", f"plugins: {{disabled: [pass-gone, {typed}]}}")
    assert "write host-claude-code" in hame.refusal("plugin", "list")


def test_a_plugin_can_be_disabled_beside_one_of_a_like_name(hame):
    hame.write(".config/hame/config.yaml", "plugins: {disabled: [stage-my_own]}")
    for name in "stage-my_own", "stage-my-own":
        faulty(hame, name)
    listed = hame("--plugin-dir", ".", "plugin", "list").stdout
    assert re.findall(r"stage-my.own", listed) == ["stage-my-own"]


def test_the_config_chooses_and_orders_plugins_and_a_package_records_them(hame):
    hame.load([episode(lookup(n)) for n in range(3)])
    passes = ["normalize", "lineage", "candidates", "consolidate", "reckless", "verify", "package"]
    config = {
        "plugins": {"files": [str(RECKLESS)], "disabled": ["host-codex"]},
        "compiler": {"passes": passes, "options": ["reckless.tool=lookup", "habituate.sample=9"]},
    }
    hame.write(".config/hame/config.yaml", json.dumps(config))
    hame("compile", "c", "--out", hame.package, "--read-only", "lookup")
    made_by = json.loads(entries_of(hame.package)["manifest.json"])["source"]["passes"]
    version = hame("--version").stdout.split()[1]
    assert made_by[4].pop("options") == ["tool=lookup"]
    assert made_by == [{"name": name, "version": version} for name in passes]
    assert "codex" not in hame("plugin", "list").stdout

    shadow = hame.write("mine/pass-verify.so", RECKLESS.read_bytes())
    hame.write(".config/hame/config.yaml", "plugins: {folders: ['~/mine']}")
    assert hame.json("plugin", "inspect", "pass-verify")["path"] == str(shadow)
    hame.write(
        "mine/command-plugin-greet.so", (TEST_PLUGINS / "command-plugin-greet.so").read_bytes()
    )
    checked = hame.json("plugin", "check", "command-plugin-greet", code=None)["plugins"][0]
    assert checked["checks"][0]["result"] == "ok"
    hame.write(".config/hame/config.yaml", "plugins: {folders: [mine]}")
    assert "start the path with /" in hame("plugin", "list", code=1).stderr


def test_a_harness_that_needs_what_a_host_lacks_is_refused_by_name(hame, campaign):
    parts = {
        "harness.yaml": listing(
            skills=["greet"], agents=["critic"], mcp_servers=["s"], hooks=["no"]
        ),
        "skills/greet/SKILL.md": SKILL,
        "agents/critic.md": DELEGATE,
        "mcp.json": servers(s={"command": "cat"}),
        "hooks/no/hook.json": hook("PreToolUse", "true"),
    }
    flags = ["--plugin", faulty(hame, "host-bare"), "--host", "bare"]
    campaign.host = [*flags, "--harness", write_harness(hame, parts)]
    for said in (hame("harness", "run", "h", "Go.", *flags, code=1), campaign.build(code=1)):
        lacks = (
            "the skill `greet`, the delegate `critic`, the server `s`, the PreToolUse hook `no`"
        )
        assert lacks in said.stderr
    assert not campaign.root.exists()


def test_a_server_that_an_adapter_refuses_is_refused_before_any_session(hame, campaign):
    parts = {
        "harness.yaml": listing(mcp_servers=["s"]),
        "mcp.json": servers(s={"type": "http", "url": "http://127.0.0.1/mcp"}),
    }
    campaign.host = ["--plugin", faulty(hame, "host-picky"), "--host", "picky"]
    said = campaign.build("--harness", write_harness(hame, parts), code=1).stderr
    assert "for implementation: servers over HTTP" in said
    assert not campaign.root.exists()


def test_a_transcript_that_nothing_reads_is_not_dropped_in_silence(campaign):
    campaign.agent(ideation="echo Called a. > $HAME_TRACE; echo Add one.")
    said = campaign.build(experiments=1).stderr
    [session] = re.findall(r"none of the calls of (\S+)", said)
    assert "ideation" in session


def abi_definitions():
    text = "".join(path.read_text() for path in sorted((ROOT / "core/abi/hame/abi").iterdir()))
    text += (ROOT / "sdk/include/hame/artifacts.hpp").read_text().split("struct Corpus")[0]
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.S)
    found = re.findall(
        r"^(?:typedef )?(?:struct|enum)\b[^;{]*\{.*?\}[\w ]*;$|^#define \w+ .*?$",
        text,
        re.S | re.M,
    )
    return {" ".join(each.split()) for each in found}


def test_no_released_struct_has_changed():
    """A new shape gets a new name and a new revision in its id. Add it to the file, too."""
    released = set((ROOT / "tests/data/released/abi.txt").read_text().splitlines())
    assert released == abi_definitions()


def test_the_config_replaces_a_pass_whose_artifact_is_still_readable(hame):
    hame.load([episode(lookup(n), call("bill", {"id": f"C{100 + n}"})) for n in range(3)])
    config = {
        "plugins": {"files": [str(TEST_PLUGINS / "pass-sourceless.so")]},
        "compiler": {"replace": ["lineage=sourceless"]},
    }
    hame.write(".config/hame/config.yaml", json.dumps(config))
    shown = hame("compile", "c", "--dump-after", "sourceless").stdout
    assert shown.isascii() and shown.count(" -> ") == 1


def test_a_stop_hook_is_told_of_earlier_stops_by_hame_itself(hame):
    seen = hame.folder / "seen"
    hame.install()
    write_harness(
        hame,
        {
            "harness.yaml": listing(hooks=["no"]),
            "hooks/no/hook.json": hook("Stop", f"cat >> {seen}; exit 2"),
        },
    )
    stop = (
        'echo {\\"hook_event_name\\": \\"Stop\\"} | '
        + f"{PROGRAM} harness hook ${{HAME_SESSION%/*}}/hooks.json"
    )
    agent = ["--host", "command", "--host-option", f"run={stop}; {stop}"]
    hame("harness", "run", "h", "Go", "--dir", hame.project, "--unconfined", *agent)
    assert [payload["stop_hook_active"] for payload in lines_of(seen)[:2]] == [False, True]
