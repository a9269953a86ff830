"""The commands that the README and the tutorials show, run as written on the packaged Hame."""

import re
import shutil

import pytest
from campaigns import ACCEPT, VALID
from support import ROOT
from test_scored_contest import IN_TURN

EXAMPLES = ROOT / "docs/examples"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

# It stands for the reader, who stops the servers, does some work, and has a cheaper agent.
HAME = """\
#!/usr/bin/env bash
case "$1 $2" in
  "package proxy") timeout --preserve-status --signal INT 1 {hame} "$@" ;;
  "capture start") {hame} "$@" && {hame} capture import runs.jsonl --capture work ;;
  "harness run") {hame} "$@" --host-option run=cat ;;
  "build "*) {hame} "${{@/claude-code/command}}" --budget-experiments 1 ;;
  "contest init") {hame} "$@" && sed -i 's/"$@"/& --budget-experiments 1/' task/build.sh ;;
  *) {hame} "$@" ;;
esac
"""


AGENT = f"""\
[ -e kapso_datasets/statement.md ] || exec python3 {EXAMPLES}/tours/search.py
case $HAME_MODULE in
  implementation) cp SOLUTION main.py ;;
  verification) {VALID} ;;
  feedback) {ACCEPT} ;;
  *) echo Noted. | tee $HAME_OUTPUT ;;
esac
"""


def blocks_of(page):
    return re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)


@pytest.fixture
def reader(user, prefix):
    user.install("timeout")
    (user.folder / "bin/hame").unlink()
    user.write("bin/hame", HAME.format(hame=prefix / "bin/hame")).chmod(0o755)
    shutil.copytree(EXAMPLES, user.folder / "docs/examples")
    shutil.copytree(EXAMPLES / "tours", user.folder, dirs_exist_ok=True)
    for name in ("runs.jsonl", "logs/runs.jsonl"):
        user.write(name, (EXAMPLES / "support.jsonl").read_text())
    shutil.copy(EXAMPLES / "tools.py", user.folder)
    user.write("server.py", "")
    solution = user.write("main.py", IN_TURN)
    agent = "sh " + str(user.write("agent.sh", AGENT.replace("SOLUTION", str(solution))))
    user.write(
        ".config/hame/config.yaml", f"hosts:\n  default: command\n  command:\n    run: {agent}"
    )
    return user


def follow(reader, blocks):
    # Each block starts in the same folder.
    script = "".join(f"(\n{block})\n" for block in blocks)
    return reader("-exc", script, program=shutil.which("bash")).stdout


def test_the_readme(reader):
    blocks = [block for block in blocks_of(ROOT / "README.md") if not block.startswith("./dev")]
    try:
        shown = follow(reader, blocks)
    finally:
        reader("deploy", "tours", "--stop", code=None)
    assert len(blocks) >= 6
    assert "Status: success" in shown
    assert shown.count("Delivered: attempt-1") == 2


@pytest.mark.parametrize(
    ("page", "said"), [("habits.md", "model turns saved"), ("campaigns.md", "attempt-1")]
)
def test_a_tutorial(reader, page, said):
    assert said in follow(reader, blocks_of(ROOT / "docs" / page)[:1])


def test_every_flag_in_the_manual_exists(user):
    commands = [
        words.split()
        for page in PAGES
        for words in re.findall(
            r"(?m)(?:^|`)hame ([^`#|\n]*)", page.read_text().replace("\\\n", "")
        )
    ]
    assert len(commands) > 100
    unknown = []
    for words in commands:
        words = words[: [*words, "--"].index("--")]
        for at, word in enumerate(words):
            if flag := re.match(r"\[?(--[\w-]+)", word):
                known = user("completion", "--", *words[:at], "--").stdout.split()
                unknown += [] if flag[1] in [*known, "--version"] else [(flag[1], words)]
    assert unknown == []


def test_every_link_of_the_installed_manual_leads_somewhere(prefix):
    def anchors(page):
        titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    pages = [*prefix.glob("share/doc/hame/**/*.md")]
    assert len(pages) > 25
    broken = []
    for page in pages:
        for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []
