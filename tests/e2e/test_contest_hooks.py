"""The hooks of the harness competitive-programming, run as their hook.json files say."""

import json
import subprocess
import sys

import pytest
from harnesses import run_command
from support import ROOT

HARNESS = ROOT / "harnesses/competitive-programming"
RUN_SEEDS = HARNESS / "skills/scorer-cli/scripts/run_seeds.py"
STOP = {"hook_event_name": "Stop", "stop_hook_active": False}
AGAIN = {**STOP, "stop_hook_active": True}
RAW = "kaggle competitions submit demo -f submission.csv -m first"
API = "import kaggle; kaggle.api.competition_submit('s.csv', 'm', 'demo')"


def fire(hame, name, payload):
    """The hook's reason for blocking, or None. It must not crash."""
    ((group,),) = json.loads((HARNESS / f"hooks/{name}/hook.json").read_text())["hooks"].values()
    done = subprocess.run(
        ["/bin/sh", "-c", group["hooks"][0]["command"]],
        input=json.dumps(payload),
        cwd=hame.folder,
        env={**hame.env, "PLUGIN_ROOT": str(HARNESS)},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stdout) == (2 if done.stderr else 0, ""), done.stderr
    return done.stderr or None


def shell(hame, command):
    payload = {"hook_event_name": "PreToolUse", "tool_input": {"command": command}}
    return fire(hame, "deny-shell-submit", {**payload, "tool_name": "Bash"})


def run_scorer(hame, *flags, code=0):
    hame(RUN_SEEDS, *flags, program=sys.executable, code=code)


def resave(hame, name, encoding="utf-8-sig"):
    text = (hame.folder / name).read_text()
    hame.write(name, f"\n{text}\n\n".replace("\n", "\r\n").encode(encoding))


def rounds_of_a_session(hame, command):
    """How often the agent runs, if each time it does just this."""
    hame.install()
    (hame.folder / "kapso_datasets").rename(hame.project / "kapso_datasets")
    run_command(hame, f"echo >> rounds; {command}", harness=HARNESS)
    return len((hame.project / "rounds").read_text())


def record(hame, *states):
    entries = [{"id": n, "state": state, "detail": "bad header"} for n, state in enumerate(states)]
    hame.write("ledger.json", json.dumps({"schema_version": 1, "submissions": entries}))


@pytest.fixture
def scored(hame):
    scorer = ["/bin/sh", "-c", 'read n < "$1"; echo "Score = $n"', "scorer", "{output}"]
    contest = {"kind": "scored", "seconds": 60, "scorer": scorer}
    hame.write("kapso_datasets/contest.json", json.dumps(contest))
    hame.write("kapso_datasets/seeds.txt", "1\n2\n")
    for seed in "12":
        hame.write(f"kapso_datasets/in/{seed}.txt", seed)
    hame.write("main.py", "print(input())")
    return hame


@pytest.fixture
def board(hame):
    hame.write("kapso_datasets/contest.json", '{"kind": "leaderboard"}')
    hame.write("kapso_datasets/SUBMISSION.md", "Use hame contest submit.")
    hame.env["HAME_CONTEST_LEDGER"] = str(hame.folder / "ledger.json")
    return hame


def test_a_finish_with_no_scorer_run_is_sent_back_once(scored):
    reason = fire(scored, "require-scorer-run", STOP)
    assert "kapso_datasets/seeds.txt" in reason and "run_seeds.py" in reason
    assert fire(scored, "require-scorer-run", AGAIN) is None


def test_a_run_over_every_seed_counts_until_the_sources_change(scored):
    run_scorer(scored)
    scored.write("notes.md", "Not a source.")
    assert fire(scored, "require-scorer-run", STOP) is None
    scored.write("helper.py", "")
    assert "have changed" in fire(scored, "require-scorer-run", STOP)


def test_a_run_over_some_seeds_does_not_count(scored):
    run_scorer(scored, "--seeds", scored.write("few.txt", "1\n"))
    assert "left out 1 of 2 seeds: 2." in fire(scored, "require-scorer-run", STOP)


def test_a_run_with_a_failed_case_does_not_count(scored):
    scored.write("main.py", "print(int(input()) - 1)")
    run_scorer(scored, code=1)
    assert "failed on 1 of 2 seeds: 1." in fire(scored, "require-scorer-run", STOP)


@pytest.mark.parametrize("text", ["", "{", "[]", '{"cases": 3}', '{"cases": {"1": 5, "2": 5}}'])
def test_a_malformed_results_file_does_not_count(scored, text):
    scored.write("scorer_results.json", text)
    assert fire(scored, "require-scorer-run", STOP)


def test_a_seed_list_is_enough_to_ask_for_a_run_and_an_empty_one_is_not(hame):
    hame.write("kapso_datasets/seeds.txt", "1\n")
    assert fire(hame, "require-scorer-run", STOP)
    hame.write("kapso_datasets/seeds.txt", "\n")
    assert fire(hame, "require-scorer-run", STOP) is None


def test_a_finish_with_no_submission_is_sent_back_once(board):
    assert "SUBMISSION.md" in fire(board, "require-insurance", STOP)
    assert fire(board, "require-insurance", AGAIN) is None
    del board.env["HAME_CONTEST_LEDGER"]
    assert fire(board, "require-insurance", STOP)


@pytest.mark.parametrize("states", [["pending"], ["scored"], ["refused", "scored", "failed"]])
def test_a_submission_that_the_site_holds_is_insurance(board, states):
    record(board, *states)
    assert fire(board, "require-insurance", STOP) is None


@pytest.mark.parametrize("state", ["refused", "failed", "reserved", None, ["scored"]])
def test_any_other_submission_is_no_insurance(board, state):
    record(board, state)
    assert f"{state} (bad header)" in fire(board, "require-insurance", STOP)


@pytest.mark.parametrize("text", ["", "[]", '{"submissions": 1}', '{"submissions": [null]}'])
def test_a_malformed_ledger_is_no_insurance(board, text):
    board.write("ledger.json", text)
    assert fire(board, "require-insurance", STOP)


@pytest.mark.parametrize(
    "command",
    [
        RAW,
        "kaggle c submit -c demo -k me/kernel -v 3 -f submission.csv -m x",
        "kaggle -W --debug competitions submit demo -f s.csv -m x",
        "'kaggle' \"competitions\" \\\n  submit demo -f s.csv -m x",
        f"~/.local/bin/{RAW}",
        f"$HOME/venv/bin/{RAW}",
        "$(which kaggle) c submit demo -f s.csv -m x",
        f"python -m {RAW}",
        f"/usr/bin/python3.11 -u -W ignore -m{RAW}",
        f"python3 venv/bin/{RAW}",
        f"KAGGLE_CONFIG_DIR=/a/b {RAW}",
        f"/usr/bin/env -u X A=1 {RAW}",
        f"sudo -u me timeout -k 5 60s nohup {RAW} &",
        f"uv run --with kaggle {RAW}",
        f"uvx {RAW}",
        f"ls *.csv | xargs -I F {RAW}",
        f"bash -c '{RAW}'",
        f"bash -euo pipefail -c 'cd out; {RAW}'",
        f"timeout 9 sh -lc \"bash -c '{RAW}'\"",
        f"eval '{RAW}'",
        f"python3 train.py && {RAW}",
        f"echo go;{RAW}|tee log",
        f"false || (cd out && {RAW})",
        f"# it's time\n2>&1 >log {RAW}",
        f"for f in a b; do {RAW}; done",
        f"if ! {RAW}; then echo no; fi",
        f"send() {{ {RAW}; }}; send",
        f'echo "sent: $({RAW})"',
        f"echo `{RAW}`",
        f"echo '{RAW}' | sh",
        f"bash <<'END'\n{RAW}\nEND",
        f"cat > notes <<END\nit's done\nEND\n{RAW}",
        f"hame contest submit s.csv --message x || {RAW}",
        f'python3 -c "{API}"',
        f"python3 - <<END\n{API}\nEND",
        'python -c "from kaggle import api; api.competition_submit_code($ARGUMENTS)"',
        f"cat <<END | python3\n{API}\nEND",
        f"cd out &&\r\n{RAW}\r\n",
        f"cat > notes <<END\nSent: $({RAW})\nEND",
        "curl -X POST https://www.kaggle.com/api/v1/competitions/submissions/submit/demo",
        f"python -c 'import os; os.system(\"{RAW}\")'",
        f'python -c "import subprocess; subprocess.run({RAW.split()})"',
    ],
)
def test_a_raw_submission_is_denied(board, command):
    reason = shell(board, command)
    assert "hame contest submit" in reason and "SUBMISSION.md" in reason


@pytest.mark.parametrize(
    "command",
    [
        "hame contest submit submission.csv --message first",
        f"timeout 600 hame contest submit kernel --message 'not {RAW}'",
        "hame contest status --wait",
        "kaggle competitions submissions demo",
        "kaggle c submission-limits demo",
        "kaggle competitions list -s submit",
        "kaggle competitions submit --help",
        "kaggle kernels push -p kernel",
        f"echo {RAW}",
        f"echo 'a; {RAW}' '$({RAW})' > notes",
        f"timeout 5 echo {RAW}",
        f"bash -c 'echo {RAW}'",
        f"grep -rn '{RAW}' . | head",
        "grep -n 'api.competition_submit(' send.py",
        f'git commit -m "Do not run\n{RAW}"',
        f"ls # && {RAW}",
        f"cat > notes.md <<'END'\n{RAW}\nEND",
        f'python3 -c "print({API!r})"',
        "python3 -c 'import kaggle; kaggle.api.competition_submissions(\"demo\")'",
        "python3 train.py",
        f"git commit -m \"$(cat <<'END'\nDon't run `{RAW}`\nEND\n)\"",
        "python3 -c 'def create_submission(): pass\ncreate_submission()'",
        "echo 'never closed",
        'echo "$(( ) ` \\',
        "python3 -m",
        "python3 -c 'a\0b' \ud800",
        pytest.param("(" * 5000, id="deep"),
        "",
    ],
    ids=ascii,
)
def test_other_commands_are_allowed(board, command):
    assert shell(board, command) is None


def test_a_raw_submission_is_allowed_where_no_procedure_is_named(board):
    (board.folder / "kapso_datasets/SUBMISSION.md").unlink()
    assert shell(board, RAW) is None


def test_the_leaderboard_hooks_pass_on_a_scored_contest(scored):
    assert fire(scored, "require-insurance", STOP) is None
    assert shell(scored, RAW) is None


def test_the_scorer_hook_passes_on_a_leaderboard(board):
    board.write("kapso_datasets/seeds.txt", "wheat\n")
    assert fire(board, "require-scorer-run", STOP) is None


@pytest.mark.parametrize("name", ["require-scorer-run", "require-insurance", "deny-shell-submit"])
def test_a_hook_passes_where_there_is_no_contest(hame, name):
    payload = {**STOP, "tool_input": {"command": RAW}}
    assert fire(hame, name, payload) is None
    hame.write("kapso_datasets/contest.json", b"\xff{")
    assert fire(hame, name, payload) is None


def test_a_root_with_only_seeds_is_satisfied_by_a_run_with_flags(scored):
    (scored.folder / "kapso_datasets/contest.json").unlink()
    assert fire(scored, "require-scorer-run", STOP)
    run_scorer(scored, "--seconds", 60, "--scorer", "/bin/sh -c 'echo Score = 1'")
    assert fire(scored, "require-scorer-run", STOP) is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_scored_root_may_be_saved_on_windows(scored, encoding):
    for name in ("seeds.txt", "contest.json"):
        resave(scored, f"kapso_datasets/{name}", encoding)
    run_scorer(scored)
    resave(scored, "scorer_results.json", encoding)
    assert fire(scored, "require-scorer-run", STOP) is None


def test_a_leaderboard_root_may_be_saved_on_windows(board):
    resave(board, "kapso_datasets/contest.json")
    assert fire(board, "require-insurance", STOP)
    record(board, "pending")
    resave(board, "ledger.json")
    assert fire(board, "require-insurance", STOP) is None


@pytest.mark.parametrize(("then", "rounds"), [("true", 2), (f"python3 {RUN_SEEDS}", 1)])
def test_a_session_goes_back_once_unless_it_ran_the_scorer(scored, then, rounds):
    assert rounds_of_a_session(scored, f"echo 'print(input())' > main.py; {then}") == rounds


@pytest.mark.parametrize(("state", "rounds"), [("refused", 2), ("pending", 1)])
def test_a_session_goes_back_once_unless_it_is_insured(board, state, rounds):
    record(board, state)
    assert rounds_of_a_session(board, "true") == rounds
