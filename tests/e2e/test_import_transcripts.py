"""Hosts' own transcripts, as the real CLIs wrote them, and folders."""

import json
import shutil

import pytest
from support import ROOT, call, episode

HOSTS = ["claude-code", "codex", "gemini-cli", "opencode"]


def history(host):
    return ROOT / "tests/data/hosts" / host / "history"


def main_transcript(folder):
    return max(
        (path for path in folder.rglob("*") if path.is_file()),
        key=lambda path: path.stat().st_size,
    )


@pytest.mark.parametrize("host", HOSTS)
def test_a_history_folder_gives_each_call_with_its_result(hame, host):
    done = hame.json("capture", "import", history(host), "-c", "c")
    assert (done["episodes"], done["unknown"], done["repeated_events"], done["other_files"]) == (
        2,
        0,
        0,
        0,
    )
    calls = hame.calls()
    assert not any("unanswered" in each for each in calls)
    assert {"id": 12345678901234567890123} in [each.get("result") for each in calls]
    assert ["oops" in each["error"] for each in calls if "error" in each] == [True]
    assert hame.json("capture", "import", history(host), "-c", "c")["events"] == 0


@pytest.mark.parametrize("host", HOSTS[:3])
def test_a_transcript_brings_its_delegates_and_adds_only_what_it_has_grown_by(hame, host):
    hame("capture", "import", history(host), "-c", "whole")
    path = main_transcript(shutil.copytree(history(host), hame.folder / "history"))
    lines = path.read_text().split("\n")
    for count in (len(lines) // 2, len(lines)):
        path.write_text("\ufeff" + "\r\n".join(lines[:count]))
        hame("capture", "import", path, "-c", "c")
    assert sorted(hame.export(), key=json.dumps) == sorted(hame.export("whole"), key=json.dumps)


@pytest.mark.parametrize(
    ("host", "name"),
    [("claude-code", '"assistant"'), ("codex", '"response_item"'), ("gemini-cli", '"gemini"')],
)
def test_a_changed_format_is_counted_and_an_empty_parse_is_an_error(hame, host, name):
    text = main_transcript(history(host)).read_text()
    changed = hame.write(
        "changed.jsonl", text.replace(name, '"novel"').replace('"user"', '"person"')
    )
    assert "holds no episode" in hame.refusal("capture", "import", changed, "-c", "c")
    changed.write_text(text + '{"type": "novel"}\n')
    assert hame.json("capture", "import", changed, "-c", "c")["unknown"] == 1


def test_a_folder_of_many_formats_imports_whole_and_names_what_it_passes_over(hame):
    shutil.copytree(history("codex"), hame.folder / "logs/deep/.codex")
    for name in ("a", "b"):
        hame.log([episode(call("look", {}, 1))] * 2, f"logs/{name}.jsonl")
    hame.write("logs/settings.json", '{"input": {"theme": "dark"}}')
    hame.write("logs/picture.png", b"\x89PNG\0")
    said = hame("capture", "import", "logs", "-c", "c").stdout
    assert "Imported 4 episodes" in said
    assert "Passed over 2 files with no episode, the first logs/picture.png" in said
    assert hame.json("capture", "import", "logs", "-c", "d", "--format", "codex")["episodes"] == 2
    (hame.folder / "empty").mkdir()
    assert "holds no episode" in hame.refusal("capture", "import", "empty", "-c", "c")
