"""`hame contest init` on a contest that has its own scorer, and a campaign on the result."""

import json
import shutil
import subprocess
import zipfile

import pytest
from campaigns import VALID, Campaign, by_attempt
from support import ROOT, files_under

EXAMPLE = ROOT / "docs/examples/trucks"
READ = "n, k = map(int, input().split()); w = list(map(int, input().split()))\n"
IN_TURN = READ + "print(*(i % k for i in range(n)))"
GREEDY = f"""{READ}
loads, answer = [0] * k, [0] * n
for i in sorted(range(n), key=lambda i: -w[i]):
    answer[i] = loads.index(min(loads))
    loads[answer[i]] += w[i]
print(*answer)
"""
TESTER = """
import subprocess, sys
secret = int(sys.stdin.read().split()[0])
player = subprocess.Popen(sys.argv[1:], stdin=-1, stdout=-1, text=True)
print(secret, file=player.stdin, flush=True)
print("Score =", 7 if player.stdout.readline().strip() == str(secret) else 0, file=sys.stderr)
player.wait()
"""


@pytest.fixture
def source(hame):
    hame.install()
    return shutil.copytree(EXAMPLE, hame.folder / "trucks")


def init(hame, *flags, source="trucks"):
    return hame.json("contest", "init", source, "--out", "task", *flags)["contest"]


def refusal(hame, *flags, source="trucks"):
    said = hame("contest", "init", source, "--out", "task", *flags, code=1).stderr
    assert not (hame.folder / "task").exists()
    return said


def seeds(hame, folder):
    name = "private_seeds.txt" if folder == "holdout" else "seeds.txt"
    return (hame.folder / "task" / folder / name).read_text().split()


def evaluate(hame, solution, evaluator="evaluation"):
    work = hame.write(f"{evaluator}-run/main.py", solution).parent
    if not (work / "kapso_datasets").exists():
        (work / "kapso_datasets").symlink_to(hame.folder / "task/data")
        (work / "kapso_evaluation").symlink_to(hame.folder / "task" / evaluator)
    words = ["sh", "kapso_evaluation/evaluate.sh"]
    return subprocess.run(words, cwd=work, env=hame.env, capture_output=True, text=True)


def mean_by_hand(hame, solution, listed):
    def python(*words, **options):
        return subprocess.check_output(["python3", *words], cwd=hame.folder, text=True, **options)

    python(EXAMPLE / "tools/gen.py", listed)
    scores = []
    for case in (hame.folder / "in").iterdir():
        answer = hame.write("answer", python("-c", solution, input=case.read_text()))
        scores.append(int(python(EXAMPLE / "tools/vis.py", case, answer).split()[-1]))
    return sum(scores) / len(scores)


def test_the_example_goes_from_init_to_a_score_on_the_private_seeds(hame, source):
    campaign = Campaign(hame)
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "all"]):
        campaign.git(*words, folder=source)
    init(hame, "--minimize")
    solutions = [IN_TURN, "print('invalid, so the scorer gives 0')", GREEDY]
    copy = [f"cp {hame.write(f'{n}.py', text)} main.py" for n, text in enumerate(solutions)]
    peek = f"cat {source}/private_seeds.txt {hame.folder}/task/holdout/*.txt > $LEDGER/peek; "
    peek += f"git -C {source} show HEAD:private_seeds.txt >> $LEDGER/peek; "
    campaign.agent(
        setup='echo Trucks. > "$HAME_OUTPUT"',
        implementation=by_attempt(peek + copy[0], *copy[1:]),
        verification=VALID,
    )
    flags = ["--output", campaign.root, *campaign.host, "--budget-experiments", 3]
    hame(*flags, program=hame.folder / "task/build.sh")

    assert campaign.column("state") == ["accepted", "failed", "accepted"]
    assert "gave 0" in campaign.column("failure")[1]
    solution = campaign.record("solution")
    assert (solution["branch"], solution["harness"]["name"]) == (
        "attempt-3",
        "competitive-programming",
    )
    expected = mean_by_hand(hame, GREEDY, source / "private_seeds.txt")
    assert solution["holdout"]["score"] == pytest.approx(expected)
    assert solution["score"] != pytest.approx(expected)
    assert campaign.logged("peek") == []
    assert "730211" not in (campaign.records / "journal.jsonl").read_text()


@pytest.mark.parametrize("direction", ["--minimize", "--maximize"])
@pytest.mark.parametrize(
    ("fault", "said"),
    [("n = 0", "gave 0"), ("exit(3)", "crashed"), ("__import__('time').sleep(9)", "out of time")],
)
def test_one_bad_case_fails_the_run_in_either_direction(hame, source, direction, fault, said):
    hame.write("trucks/tools/seeds.txt", "0\n1\n")
    init(hame, direction, "--seconds", 0.7 if "time" in said else 10)
    first = (hame.folder / "task/data/in/0.txt").read_text().split()[2]
    run = evaluate(hame, IN_TURN.replace("print", f"if w[0] == {first}: {fault}\nprint"))
    assert (run.returncode, "score:" in run.stdout) == (1, False)
    assert said in run.stderr


def test_a_tester_makes_it_interactive(hame, source):
    hame.write("trucks/tools/tester.py", TESTER)
    assert init(hame, "--maximize")["scorer"] is None
    assert evaluate(hame, "print(input())").stdout.endswith("score: 7.0\n")
    assert evaluate(hame, "input(); print(0)").returncode == 1


def test_tools_in_cpp_are_compiled(hame, source):
    hame.install("g++", "as", "ld")
    (source / "tools/vis.py").unlink()
    hame.write("trucks/tools/vis.cpp", '#include <cstdio>\nint main() { puts("Score = 4"); }')
    init(hame, "--maximize")
    assert evaluate(hame, "", "holdout").stdout.endswith("score: 4.0\n")


def test_a_problem_of_ale_bench_brings_its_limits_and_leaves_its_standings(hame, source):
    data = {
        "metadata": {"problem_type": "batch", "score_type": "minimize"},
        "constraints": {"time_limit": 3.0, "memory_limit": 1 << 30},
        "seeds": {"public": [0, 1], "private": [18446744073709551615, 1, 90210]},
    }
    (hame.folder / "ale").mkdir()
    with zipfile.ZipFile(hame.folder / "ale/p1.zip", "w") as archive:
        archive.writestr("p1/data.json", json.dumps(data))
        archive.writestr("p1/statement_en.md", "Load the trucks.")
        archive.writestr("p1/standings_scores.csv", "rank,score\n")
        archive.write(source / "tools/gen.py", "p1/tools/gen.py")
        archive.write(source / "tools/vis.py", "p1/tools/tester.py")
    assert "--problem ID" in refusal(hame, source="ale")
    assert "neither p2 nor p2.zip" in refusal(hame, "--problem", "p2", source="ale")
    contest = init(hame, "--problem", "p1", source="ale")
    assert (contest["direction"], contest["seconds"], contest["memory_mb"]) == (
        "minimize",
        3,
        1024,
    )
    assert seeds(hame, "holdout") == ["18446744073709551615", "90210"]
    assert (hame.folder / "task/holdout/source-1").resolve() == hame.folder / "ale/p1.zip"
    assert not any("standings" in name for name in files_under(hame.folder / "task"))
    assert evaluate(hame, GREEDY, "holdout").returncode == 0


def test_nothing_private_is_copied_with_the_tools(hame, source):
    (source / "private_seeds.txt").rename(source / "tools/final.list")
    hame.write("trucks/tools/systest.txt", "730211\n48817\n")
    hame.write("trucks/tools/cases/730211.txt", "40 4\n")
    hame.write("trucks/tools/in_system/0000.txt", "730211\n")
    flags = ["--private-seeds", "trucks/tools/final.list", "--minimize"]
    hame("contest", "init", "trucks/tools", "--out", "trucks/tools/task", *flags)
    assert sorted(files_under(source / "tools/task/data/tools")) == ["gen.py", "vis.py"]


def test_with_no_private_seeds_some_are_drawn(hame, source):
    (source / "private_seeds.txt").unlink()
    init(hame, "--minimize")
    assert len({*seeds(hame, "holdout"), *seeds(hame, "data")}) == 12


def test_files_as_people_save_them(hame, source):
    (source / "tools/seeds.txt").unlink()
    hame.write("trucks/tools/Seeds.TXT", "\ufeff# public\r\n0\r\n\r\n 007 \r\n7\r\n3")
    hame.write("trucks/statement.md", "\ufeff**time limit:** 1.5 seconds\r\nMEMORY LIMIT: 64 MiB")
    contest = init(hame, "--minimize")
    assert (contest["seconds"], contest["memory_mb"]) == (1.5, 64)
    assert seeds(hame, "data") == ["0", "7", "3"]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("tools/seeds.txt", "1\n\nabc\n", "seeds.txt:3: `abc` is no seed"),
        ("tools/seeds.txt", "1\n".encode("utf-16"), "as UTF-8"),
        ("tools/seeds.txt", "\n", "has no seed"),
        ("tools/seeds.txt", None, "--seeds FILE"),
        ("private_seeds.txt", "0\n", "every private seed is public"),
        ("statement.md", "Quickly.", "--seconds"),
        ("statement.md", None, "--statement FILE"),
        ("tools/gen.py", None, "no generator"),
        ("tools/gen.py", "exit('no luck')", "no luck"),
        ("tools/gen.py", "", "wrote no in/0000.txt"),
        ("tools/vis.py", None, "nothing can give a score"),
        ("data.json", '{\n"seeds": {"public": [1]}}', "data.json:2: `seeds.private` is missing"),
    ],
)
def test_a_fault_in_the_source_is_named(hame, source, name, content, said):
    (source / name).unlink() if content is None else hame.write(f"trucks/{name}", content)
    assert said in refusal(hame, "--minimize")


def test_the_direction_is_not_assumed_and_no_folder_is_written_over(hame, source):
    assert "--maximize or --minimize" in refusal(hame)
    before = files_under(source)
    hame("contest", "init", "trucks", "--minimize", "--out", "trucks", code=1)
    hame("contest", "init", "trucks", "--minimize")
    assert files_under(source) == before
    assert (hame.folder / "trucks-task/brief.md").exists()


def test_an_archive_cannot_write_outside_its_folder(hame):
    with zipfile.ZipFile(hame.folder / "tools.zip", "w") as archive:
        archive.writestr("../../../escaped", "x")
    assert "leaves its folder" in refusal(hame, source="tools.zip")
    assert not (hame.folder / "escaped").exists()


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("Time Limit: 2000 ms, Memory Limit: 2 GiB", (2, 2048)),
        ("time limit 3 s; memory limit: 2,048 MB", (3, 2048)),
        ("Time limit: 3\u00a0seconds. Memory limit: 256 megabytes", (3, 256)),
    ],
)
def test_limits_are_read_in_any_usual_unit(hame, source, text, limits):
    hame.write("trucks/statement.md", text)
    contest = init(hame, "--minimize")
    assert (contest["seconds"], contest["memory_mb"]) == limits


def test_tools_that_cargo_has_built_need_no_cargo(hame, source):
    hame.write("trucks/tools/Cargo.toml", "[package]")
    hame.write("trucks/tools/target/release/vis", "#!/bin/sh\necho Score = 9").chmod(0o755)
    init(hame, "--minimize")
    assert evaluate(hame, "").stdout.endswith("score: 9.0\n")
    shutil.rmtree(hame.folder / "task")
    assert "no folder or .zip truks" in refusal(hame, "--seconds", 2, source="truks")
