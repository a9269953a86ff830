"""The scripts of scorer-cli, and each block of code in the contest skills."""

import hashlib
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys

import pytest
from support import ROOT, wait_until

SKILLS = ROOT / "harnesses/competitive-programming/skills"
RUN_SEEDS = SKILLS / "scorer-cli/scripts/run_seeds.py"
COMPARE = SKILLS / "scorer-cli/scripts/compare_runs.py"

# Like AtCoder's vis, it writes a picture, and exits with 0 whatever the answer.
SCORER = """#!/bin/sh
touch vis.html
read answer < "$2"
case $answer in
  quiet) ;;
  [1-9]*) echo "Score = $answer" >&2 ;;
  *) echo "Illegal answer"; echo "Score = 0" ;;
esac
"""
TESTER = """
import subprocess, sys
done = subprocess.run(sys.argv[1:], input=input() + "\\n", stdout=subprocess.PIPE, text=True)
if done.stdout:
    print("Score =", done.stdout.strip(), file=sys.stderr)
"""
INTERACTIVE = {"scorer": None, "tester": ["python3", "kapso_datasets/tools/tester.py"]}


def script(hame, path, *words, code=0):
    done = hame(path, *words, program=sys.executable, code=code)
    assert not done.stderr.startswith("Traceback")
    return done.stderr if code else done.stdout


def executable(hame, name, text):
    hame.write(name, text).chmod(0o755)


def describe(hame, **fields):
    scorer = ["kapso_datasets/tools/vis", "{input}", "{output}"]
    contest = {"schema_version": 1, "kind": "scored", "direction": "maximize", "seconds": 60}
    contest |= {"memory_mb": 256, "scorer": scorer, "tester": None, **fields}
    hame.write("kapso_datasets/contest.json", json.dumps(contest))


def results(hame, name="scorer_results.json"):
    return json.loads((hame.folder / name).read_text())


@pytest.fixture
def task(hame):
    hame.env["PATH"] += os.pathsep + os.environ["PATH"]
    describe(hame)
    executable(hame, "kapso_datasets/tools/vis", SCORER)
    hame.write("kapso_datasets/tools/tester.py", TESTER)
    hame.write("kapso_datasets/seeds.txt", "1\n2\n\n6\n")
    for seed in "126":
        hame.write(f"kapso_datasets/in/{seed}.txt", seed + "\n")
    hame.write("main.py", "print(input())")
    return hame


def test_a_lone_copy_builds_main_cpp_first_and_scores_every_seed(task):
    source = '#include <cstdio>\nint main() { int n; scanf("%d", &n); printf("%d\\n", 2 * n); }'
    task.write("main.cpp", source)
    copy = shutil.copy(RUN_SEEDS, task.write("kapso_evaluation/evaluate.py", ""))
    before = set(os.listdir(task.folder))
    assert script(task, copy, "--result", "r.json").splitlines()[-1] == "score: 6.0"
    assert results(task, "r.json") == {"score": 6, "cases": {"1": 2, "2": 4, "6": 12}}
    assert results(task)["cases"]["6"]["scores"] == [12]
    assert set(os.listdir(task.folder)) - before == {"r.json", "scorer_results.json"}


def test_a_failed_build_leaves_no_earlier_results(task):
    script(task, RUN_SEEDS, "--result", "r.json")
    task.write("main.cpp", "int main() { undeclared; }")
    assert "undeclared" in script(task, RUN_SEEDS, "--result", "r.json", code=1)
    assert not list(task.folder.glob("*.json"))


def test_run_follows_its_build_script(task):
    (task.folder / "main.py").unlink()
    assert "there is no solution" in script(task, RUN_SEEDS, code=1)
    task.write("build", "printf '#!/bin/sh\\necho 7\\n' > run; chmod +x run")
    assert script(task, RUN_SEEDS).endswith("score: 7.0\n")


@pytest.mark.parametrize("direction", ["maximize", "minimize"])
@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ("print('bad')", "invalid: the scorer gave 0: Illegal answer"),
        ("print('quiet')", "invalid: the scorer printed no score"),
        ("print(5); exit(3)", "crashed (exit status 3)"),
        ("import os; os.abort()", "crashed (Aborted)"),
        ("bytearray(400 << 20); print(5)", "MemoryError"),
    ],
)
def test_one_bad_case_fails_the_run(task, direction, fault, why):
    describe(task, direction=direction)
    task.write("main.py", f"if input() == '2': {fault}\nelse: print(5)")
    said = script(task, RUN_SEEDS, code=1)
    assert "1 of 3 seeds failed" in said and why in said
    run = results(task)
    assert (run["score"], run["cases"]["1"]["score"]) == (None, 5)
    assert why in run["cases"]["2"]["error"]


@pytest.mark.parametrize("judge", [{}, INTERACTIVE])
def test_a_late_solution_is_killed_with_its_children(task, judge):
    describe(task, seconds=0.5, **judge)
    task.write("main.py", "import os, time\nos.fork()\ntime.sleep(600)")
    assert "seed 1: out of time" in script(task, RUN_SEEDS, "--jobs", 3, code=1)
    wait_until(lambda: not task.processes())


def test_seeds_run_side_by_side(task):
    meet = "open(input() + '.here', 'w')\nwhile len(glob.glob('*.here')) < 3: time.sleep(0.01)"
    task.write("main.py", f"import glob, time\n{meet}\nprint(1)")
    script(task, RUN_SEEDS, "--jobs", 3)


def test_repeats_of_other_inputs_are_averaged(task):
    task.write("more/9.txt", "")
    task.write("main.py", "f = open('count', 'a'); f.write('x'); print(f.tell())")
    flags = ["--seeds", task.write("few", "9"), "--inputs", "more", "--repeats", 3, "--jobs", 1]
    assert script(task, RUN_SEEDS, *flags).endswith("score: 2.0\n")
    assert results(task)["cases"]["9"]["scores"] == [1, 2, 3]


def test_only_the_tester_scores_an_interactive_solution(task):
    describe(task, **INTERACTIVE)
    assert script(task, RUN_SEEDS).endswith("score: 3.0\n")
    task.write("main.py", "import sys; print('Score = 99', file=sys.stderr)")
    assert "the tester printed no score" in script(task, RUN_SEEDS, code=1)
    task.write("main.py", "print(input()); exit(3)")
    assert "crashed (exit status 3)" in script(task, RUN_SEEDS, code=1)


def test_flags_stand_in_for_a_missing_descriptor(task):
    (task.folder / "kapso_datasets/contest.json").unlink()
    said = script(task, RUN_SEEDS, code=1)
    assert "no kapso_datasets/contest.json" in said and "--scorer" in said
    flags = ["--seconds", 60, "--scorer", "kapso_datasets/tools/vis {input} {output}"]
    assert script(task, RUN_SEEDS, *flags).endswith("score: 3.0\n")


def test_a_tester_may_print_its_score_on_stdout_but_an_echo_of_the_solution_loses(task):
    describe(task, scorer=None, tester=["sh", "-c", '"$@" >/dev/null; echo Score = 4', "-"])
    assert script(task, RUN_SEEDS).endswith("score: 4.0\n")
    describe(task, scorer=None, tester=["sh", "-c", 'echo Score = 4 >&2; "$@"', "-"])
    task.write("main.py", "print('Score = 99')")
    assert script(task, RUN_SEEDS).endswith("score: 4.0\n")


def test_a_scorer_may_be_a_script_at_the_root(task):
    task.write("score.sh", r"printf 'Score = 8\r\n'")
    assert script(task, RUN_SEEDS, "--scorer", "sh score.sh").endswith("score: 8.0\n")


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"kind": "leaderboard"}, "scored"),
        ({"seconds": "2"}, "seconds must be"),
        ({"scorer": None}, "a scorer or a tester"),
        ({"scorer": ["absent"]}, "cannot start absent"),
        ({"scorer": ["sh", "-c", "echo Score = 5; exit 1"]}, "ended with exit status 1"),
    ],
)
def test_a_bad_descriptor_is_explained(task, fields, why):
    describe(task, **fields)
    assert why in script(task, RUN_SEEDS, code=1)


@pytest.mark.parametrize(("seeds", "why"), [("", "lists no seed"), ("7", "seed 7 has no input")])
def test_a_bad_seed_list_is_explained(task, seeds, why):
    task.write("kapso_datasets/seeds.txt", seeds)
    assert why in script(task, RUN_SEEDS, code=1)


def compare(hame, before, after, *flags, code=0, direction="maximize"):
    for name, scores in (("a", before), ("b", after)):
        cases = {seed: {"score": score} for seed, score in enumerate(scores)}
        hame.write(name, json.dumps({"direction": direction, "cases": cases}))
    return script(hame, COMPARE, "a", "b", *flags, code=code)


@pytest.mark.parametrize("count", [8, 40])
def test_pairing_finds_a_small_gain_among_very_different_seeds(hame, count):
    before = [1000 * n for n in range(1, count + 1)]
    after = [score + 1 for score in before]
    assert "verdict: better" in compare(hame, before, after, "--direction", "maximize")
    assert "verdict: worse" in compare(hame, before, after, "--direction", "minimize")
    noisy = [score + (-1) ** n * n for n, score in enumerate(before)]
    assert "verdict: unclear" in compare(hame, before, noisy, "--direction", "maximize")


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ([10, 10, 10], [20, 20, 20], "mean gain +10, standard error 0, p = 0.25"),
        ([5, 5, 5], [4, 5, 7], "win  seed 2  5 -> 7\nloss seed 0  5 -> 4\n3 seeds: 1 won, 1 lost"),
        ([5] * 20, [9000] + [4, 6] * 9 + [4], "verdict: unclear"),
        ([5, 5], [4, 6], "verdict: unclear: the gains and the losses cancel"),
        ([5, 5], [5, 5], "verdict: same"),
        ([5, 5], [9], "left out: 1"),
        ([5, 5], [9, None], "verdict: worse: the new run fails, first on seed 1"),
        ([5, None], [4, 4], "verdict: better: the old run failed"),
        ([None], [None], "verdict: unclear: the new run fails"),
    ],
)
def test_a_comparison_gives_its_figures_and_a_verdict(hame, before, after, said):
    assert said in compare(hame, before, after)


def test_a_relative_comparison_weighs_small_seeds_like_large_ones(hame):
    before, after = [10] * 11 + [10_000], [12] * 11 + [9_900]
    assert "verdict: unclear" in compare(hame, before, after)
    assert "verdict: better" in compare(hame, before, after, "--relative")


def test_runs_that_cannot_be_compared_are_explained(hame):
    assert "--direction" in compare(hame, [1], [2], code=1, direction=None)
    assert "no seed" in compare(hame, [1], [], code=1)
    assert "positive" in compare(hame, [1], [-1], "--relative", code=1)
    assert "not a results file" in compare(hame, [1], ["2"], code=1)
    assert "absent" in script(hame, COMPARE, "a", "absent", code=1)


# The languages of each skill's blocks, all of which the tests below run.
BLOCKS = {
    "contest-economics": "sh python",
    "contest-preflight": "python",
    "cpp-performance": "cpp cpp cpp cpp cpp",
    "heuristic-patterns": "cpp cpp",
    "hf-model-fetch": "sh python",
    "kaggle-cli": "python json",
    "olympiad-playbook": "python",
    "scorer-cli": "sh sh sh",
}


def blocks(skill):
    return re.findall(r"(?sm)^ *```(\w*)\n(.*?)^ *```$", (SKILLS / skill / "SKILL.md").read_text())


def code_of(skill, language):
    return "".join(code for kind, code in blocks(skill) if kind == language)


def function(skill, name):
    defined = {}
    exec(code_of(skill, "python"), defined)
    return defined[name]


def run_shell(hame, skill, **variables):
    hame.env |= {"PLUGIN_ROOT": str(SKILLS.parent), "TMPDIR": str(hame.folder), **variables}
    return hame("-euc", code_of(skill, "sh"), program="/bin/sh").stdout


def test_no_block_of_code_is_left_untested():
    assert {skill: " ".join(kind for kind, _ in blocks(skill)) for skill in BLOCKS} == BLOCKS


def test_the_scoring_commands_compare_a_solution_with_itself(task):
    said = run_shell(task, "scorer-cli")
    assert "of the same source" in said and "0 won, 0 lost, 3 tied" in said


def test_the_submitting_commands_go_to_the_ticket_office(hame):
    executable(hame, "bin/hame", '#!/bin/sh\necho "$# $*"')
    submit, status = run_shell(hame, "contest-economics", LOCAL="7", EXPECTED="6").splitlines()
    assert submit.startswith("5 contest submit submission.csv --message ")
    assert status == "3 contest status --wait"


def test_a_model_is_fetched_by_commit_and_its_files_are_recorded(hame):
    executable(hame, "bin/hf", '#!/bin/sh\necho "$*"')
    said = run_shell(hame, "hf-model-fetch", REPO="a/b", COMMIT="c0ffee", NAME="b")
    assert said.startswith("download a/b --revision c0ffee --local-dir prepared/models/b ")
    hame.write("m/.cache/lock", "")
    hame.write("m/part/weights", "1")
    for _ in range(2):
        function("hf-model-fetch", "pin")(hame.folder / "m", "a/b", "c0ffee", "mit", "rule 2")
    pinned = results(hame, "m/PIN.json")
    assert pinned["files"] == {"part/weights": hashlib.sha256(b"1").hexdigest()}


def test_a_board_four_times_as_large_has_half_the_noise():
    def accuracy(labels, guesses):
        return statistics.fmean(a == b for a, b in zip(labels, guesses, strict=True))

    noise = function("contest-economics", "board_noise")
    truth, old, new = [1] * 100, [1, 0] * 50, [0, 1] * 50
    assert noise(accuracy, truth, old, new, 100) == pytest.approx(0.1, rel=0.2)
    assert noise(accuracy, truth, old, new, 400) == pytest.approx(0.05, rel=0.2)
    assert noise(accuracy, truth, old, old, 100) == 0


def test_the_preflight_names_what_each_kind_of_root_lacks(task):
    preflight = code_of("contest-preflight", "python")
    task.write("kapso_datasets/in/2.txt", "")
    assert script(task, "-c", preflight) == "['statement.md', 'in/2.txt']\n"
    describe(task, kind="leaderboard")
    task.write("kapso_datasets/statement.md", "Predict.")
    (task.folder / "kapso_datasets/data").mkdir()
    assert script(task, "-c", preflight) == "['RULES.md', 'SUBMISSION.md', 'data']\n"


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        ("\ufeffid,y\r\n02,1\r\n01,0\r\n\r\n", []),
        ("id,label\n01,0\n02,1", ["the header differs"]),
        ("id,y\n1,0\n2,1", ["the ids differ"]),
        ("id,y\n01,0,0\n02,1", ["a row has the wrong length"]),
        ("id,y\n01,NaN\n02,1", ["a value is missing or infinite"]),
        ("id,y\n01,1\n02,1", ["every prediction is the same"]),
        ("", ["the header differs", "the ids differ"]),
    ],
)
def test_the_format_check_finds_each_fault(hame, text, faults):
    sample, file = hame.write("sample.csv", "id,y\n01,0\n02,0\n"), hame.write("s.csv", text)
    assert function("kaggle-cli", "format_faults")(sample, file) == faults


def test_the_kernels_metadata_is_private_offline_and_attached():
    metadata = json.loads(code_of("kaggle-cli", "json"))
    assert metadata["is_private"] and not metadata["enable_internet"]
    assert metadata["competition_sources"] == ["SLUG"]
    assert metadata["id"].endswith("/" + metadata["title"].replace(" ", "-"))


def test_shifted_class_shares_are_recovered():
    draw = random.Random(0)
    signals = [draw.random() < (0.8 if row < 1800 else 0.2) for row in range(2000)]
    predicted = [[0.8, 0.2] if signal else [0.2, 0.8] for signal in signals]
    shares, rows = function("olympiad-playbook", "adapt_to_shares")(predicted, [0.5, 0.5])
    assert shares == pytest.approx([0.9, 0.1], abs=0.04)
    assert all(first > second for first, second in rows)


def test_the_cpp_blocks_work_when_pasted_into_one_file(tmp_path):
    pasted = code_of("cpp-performance", "cpp") + code_of("heuristic-patterns", "cpp")
    (tmp_path / "blocks.hpp").write_text(pasted)
    flags = ["-std=c++23", "-Wall", "-Wextra", "-Werror", "-D_GLIBCXX_ASSERTIONS", f"-I{tmp_path}"]
    program = tmp_path / "searches"
    subprocess.run(["g++", *flags, ROOT / "tests/data/searches.cpp", "-o", program], check=True)
    said = subprocess.run([program], capture_output=True, text=True, check=True, timeout=60).stdout
    assert dict(line.split(": ") for line in said.splitlines()) == {
        "the clock runs": "1",
        "first random number": "e220a8397b1dcdaf",
        "draws are even": "1",
        "marks": "101",
        "cooled tour": "58",
        "a hot run returns its record": "1",
        "greedy load": "6",
        "beam load": "10",
    }
