"""Finding plugins, the config, and the installed tree."""

import json
import shutil
import subprocess

import pytest
from support import BUILD, PROGRAM, ROOT, TEST_PLUGINS

GREET = TEST_PLUGINS / "command-plugin-greet.so"


def test_every_verb_and_pass_is_a_library_with_one_symbol(hame):
    plugins = hame.json("plugin", "list")
    assert sum(plugin["kind"] == "pass" for plugin in plugins) == 10
    for plugin in plugins:
        assert plugin["path"].endswith(f"/{plugin['kind']}-{plugin['name']}.so")
        symbols = subprocess.check_output(
            ["nm", "-D", "--defined-only", plugin["path"]], text=True
        )
        assert symbols.split()[2:] == ["hame_plugin_entry"]


def test_the_longest_verb_wins(hame):
    assert hame("plugin", "greet", "you", "--plugin", GREET).stdout == "hello you {}\n"
    assert "KIND" in hame(f"--plugin={GREET}", "plugin", "list").stdout


def test_the_first_folder_wins_and_the_working_directory_is_not_one(hame):
    def path_found(*flags):
        listed = hame.json("plugin", "list", *flags)
        return next(plugin["path"] for plugin in listed if plugin["name"] == "compile")

    def shadow(folder):
        return str(hame.write(f"{folder}/command-compile.so", GREET.read_bytes()))

    shadow(".")
    hame.env["HAME_PLUGIN_PATH"] = f":{hame.folder}/env:"
    assert path_found().startswith(str(BUILD))
    for folder in ("home/plugins", "env"):
        assert shadow(folder) == path_found()
    assert shadow("flag") == path_found("--plugin-dir", "flag")
    assert shadow("file") == path_found(
        "--plugin-dir", "flag", "--plugin", "file/command-compile.so"
    )


def test_no_library_is_loaded_from_the_working_directory(hame):
    for library in "libc.so.6", "libstdc++.so.6", "libcrypto.so.3":
        hame.write(library, "Left by an agent.")
    assert hame("plugin", "list").stderr == ""
    hook = hame("--help", program=PROGRAM.with_name("hame-hook"), code=None)
    assert "shared libraries" not in hook.stderr


def test_a_plugin_that_does_not_fit_is_refused_by_name(hame):
    future = TEST_PLUGINS / "command-future.so"
    assert f"{future} was built for plugin ABI 99" in hame.refusal("future", "--plugin", future)
    mute = ["--plugin", TEST_PLUGINS / "pass-mute.so"]
    assert "pass-mute.so does not implement pass/1" in hame.refusal(
        "compile", "c", "--passes=mute", *mute
    )
    hame.write("home/plugins/pass-junk.so", "junk")
    assert "pass-junk.so" in hame("plugin", "list").stderr


def test_a_config_is_merged_over_the_users(hame):
    hame.write(".config/hame/config.yaml", "\ufeffa: {b: 1, c: '2'}\r\nd: true\r\n")
    extra = hame.write("extra.yaml", "a: {b: [x]}")
    shown = hame("plugin", "greet", "--plugin", GREET, "--config", extra).stdout
    assert json.loads(shown.split(" ", 2)[2]) == {"a": {"b": ["x"], "c": "2"}, "d": True}


@pytest.mark.parametrize(("text", "line"), [("a: 1\nb: [}", 2), ("a: 1\n\na: 2", 3), ("words", 1)])
def test_a_bad_config_is_named_with_its_line(hame, text, line):
    config = hame.write("c.yaml", text)
    assert f"{config}:{line}: " in hame.refusal("plugin", "list", "--config", config)


@pytest.mark.parametrize(
    "words", [["nothing"], ["capture"], ["capture", "no"], ["compile"], ["compile", "c", "--no"]]
)
def test_wrong_usage_exits_with_two_and_one_document(hame, words):
    assert "--help" in hame.json(*words, code=2)["error"]


def test_the_installed_tree_can_be_moved(hame):
    prefix = hame.folder / "prefix"
    subprocess.run(
        ["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True
    )
    moved = shutil.move(prefix, hame.folder / "moved")
    listed = json.loads(hame("plugin", "list", "--json", program=moved / "bin/hame").stdout)
    assert {plugin["path"].rsplit("/", 1)[0] for plugin in listed} == {f"{moved}/lib/hame/plugins"}


def test_the_demo_serves_a_new_customer_and_runs_a_campaign():
    shown = subprocess.run(
        [ROOT / "dev", "demo"], check=True, capture_output=True, text=True
    ).stdout
    assert "for order in" in shown
    assert "Status: success\n" in shown
    assert "a small search program" in shown
    assert "Delivered: attempt-7" in shown
