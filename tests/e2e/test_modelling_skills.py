"""The code in the skills that both bundled harnesses share."""

import json
import math
import random
import re
import shlex
from collections import Counter
from datetime import date, timedelta

import pytest
from modelling import HARNESS, Scripts

BLEND = "--truth truth.csv --folds folds.csv --id id --target y"


@pytest.fixture
def scripts(tmp_path):
    return Scripts(tmp_path)


def make_folds(scripts, flags):
    scripts.run("make_folds", f"t.csv --id id --out folds.csv {flags}")
    return [a | b for a, b in zip(scripts.rows("t.csv"), scripts.rows("folds.csv"), strict=True)]


def side(rows, fold, role, column):
    return [row[column] for row in rows if row[f"role_{fold}"] == role]


def test_grouped_folds_keep_groups_whole_and_spread_a_rare_class(scripts):
    generator = random.Random(1)
    groups = [generator.randrange(120) for _ in range(600)]
    scripts.table("t.csv", "id,g,y", [(i, g, int(g < 10)) for i, g in enumerate(groups)])
    rows = make_folds(scripts, "--group g --stratify y")
    for fold in range(5):
        assert not {*side(rows, fold, "train", "g")} & {*side(rows, fold, "valid", "g")}
        assert side(rows, fold, "valid", "y").count("1") >= 7
    assert all(112 <= size <= 128 for size in Counter(row["fold"] for row in rows).values())
    assert rows == make_folds(scripts, "--group g --stratify y")
    assert rows != make_folds(scripts, "--group g --stratify y --seed 1")


@pytest.mark.parametrize("flags", ["", "--group g"])
def test_ordered_folds_train_only_on_the_past_before_the_gap(scripts, flags):
    days = [n // 4 for n in range(240)]
    random.Random(1).shuffle(days)
    dated = [(i, date(2020, 1, 1) + timedelta(day), day, day // 7) for i, day in enumerate(days)]
    scripts.table("t.csv", "id,when,day,g", dated)
    rows = make_folds(scripts, f"--time when --gap 2 {flags}")
    for fold in range(5):
        train, valid = ([*map(int, side(rows, fold, role, "day"))] for role in ("train", "valid"))
        assert len(valid) == 40 and max(train) + 2 < min(valid)
        if flags:
            assert not {*side(rows, fold, "train", "g")} & {*side(rows, fold, "valid", "g")}
        else:
            assert max(train) + 3 == min(valid)
    assert sum(row["fold"] == "" for row in rows) == 40


def test_a_table_may_have_a_bom_crlf_and_blank_lines(scripts):
    (scripts.folder / "t.csv").write_bytes(b'\xef\xbb\xbfid,g\r\n\r\n1,"a,b"\r\n,\r\n2, c\r\n\r\n')
    summary = scripts.run("make_folds", "t.csv --id id --out folds.csv --group g --folds 2")
    assert (summary["rows"], summary["groups"]) == (2, 2)


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (b"", "", "t.csv:1: it needs a header"),
        (b"id;g\n1;2\n", "", "t.csv:1: the header must be column names with commas"),
        (b"key,g\n1,2\n", "", "t.csv:1: no column 'id'"),
        (b'id,g\n\n1,"a\nb"\n2\n', "", "t.csv:5: 1 fields"),
        (b"id,g\n1,a\n\n1,b\n", "", "t.csv:4: id '1' is also on line 2"),
        (b"id,g\n1,a\n2,\xe9\n", "", "t.csv:3: this is not UTF-8"),
        (b"id,g\n1,a\n2,\n", "--group g", "t.csv:3: 'g' is empty"),
        (b"id,g\n1,01/02/2024\n", "--time g", "t.csv:2: 'g' is '01/02/2024', not a date"),
        (b"id,g\n1,a\n2,a\n", "--group g", "too few groups"),
        (b"id,g\n1,1\n2,2\n", "--time g", "need 6 distinct times"),
        (b"id,g\n1,1\n2,2\n", "--out t.csv", "would overwrite"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(scripts, content, flags, message):
    (scripts.folder / "t.csv").write_bytes(content)
    assert message in scripts.run("make_folds", f"t.csv --id id --out f.csv {flags}", code=2)
    assert not (scripts.folder / "f.csv").exists()


def compare(scripts, gains, flags="--maximize"):
    scripts.table("a.csv", "fold,score", [(k, 10 * k) for k in range(len(gains))])
    scripts.table("b.csv", "fold,score", [(k, 10 * k + g) for k, g in enumerate(gains)][::-1])
    return scripts.run("compare_folds", f"a.csv b.csv {flags}")


@pytest.mark.parametrize(
    ("gains", "flags", "verdict"),
    [
        ([0.1, 0.2, 0.1, 0.3, 0.05], "--maximize", "better"),
        ([0.1, 0.2, 0.1, 0.3, 0.05], "--minimize", "worse"),
        ([0.1, 0.2, 0.1, 0.3, 0.05], "--maximize --tried 10", "unclear"),
        ([3, 0, 0, -0.1, 0], "--maximize", "unclear"),
        ([0, 0, 0], "--maximize", "unclear"),
        ([1, 1, 1], "--maximize", "better"),
    ],
)
def test_runs_are_paired_by_fold(scripts, gains, flags, verdict):
    assert compare(scripts, gains, flags)["verdict"] == verdict


@pytest.mark.parametrize(("folds", "critical"), [(2, 6.314), (3, 2.920), (5, 2.132), (10, 1.833)])
def test_the_p_value_is_that_of_students_table(scripts, folds, critical):
    spread = [1, -1] + [0] * (folds - 2)
    error = math.sqrt(2 / (folds - 1) * (1 / folds + 1 / (folds - 1)))
    result = compare(scripts, [critical * error + each for each in spread])
    assert result["p_value"] == pytest.approx(0.05, abs=1e-4)


def test_repeats_are_paired_and_other_folds_are_refused(scripts):
    rows = [(repeat, fold, repeat + fold) for repeat in range(2) for fold in range(3)]
    scripts.table("a.csv", "repeat,fold,score", rows[:-1])
    scripts.table("b.csv", "repeat,fold,score", rows)
    assert len(scripts.run("compare_folds", "b.csv b.csv --maximize")["gain_by_fold"]) == 6
    for files in ("a.csv b.csv", "b.csv a.csv"):
        refusal = scripts.run("compare_folds", f"{files} --maximize", code=2)
        assert "b.csv:7: repeat/fold '1/2' is not in a.csv" in refusal


def write_members(scripts, truth, members):
    scripts.table("truth.csv", "id,y", enumerate(truth))
    scripts.table("folds.csv", "id,fold", [(i, i % 5) for i in range(len(truth))])
    for number, member in enumerate(members):
        scripts.table(f"m{number}.csv", "id,prediction", [*enumerate(member)][::-1])
    return " ".join(f"m{number}.csv" for number in range(len(members))) + f" {BLEND}"


def noisy_members(scripts, rows, noises):
    generator = random.Random(1)
    truth = [generator.gauss(0, 1) for _ in range(rows)]
    members = [[y + generator.gauss(0, noise) for y in truth] for noise in noises]
    return write_members(scripts, truth, members)


def test_fitted_weights_are_used_when_members_differ_in_quality(scripts):
    result = scripts.run("blend", noisy_members(scripts, 1000, [1, 2, 8]) + " --metric rmse")
    assert result["use"] == "fitted"
    assert result["fitted"] < min(*result["members"].values(), result["plain_mean"])
    assert list(result["weights"].values()) == pytest.approx([0.8, 0.2, 0], abs=0.06)


def test_weights_that_fit_noise_lose_to_the_plain_mean_out_of_sample(scripts):
    result = scripts.run("blend", noisy_members(scripts, 40, [1] * 10) + " --metric rmse")
    assert result["use"] == "plain_mean" and result["fitted"] > result["plain_mean"]
    assert set(result["weights"].values()) == {0.1}


def test_a_blend_that_adds_nothing_gives_way_to_the_best_member(scripts):
    result = scripts.run("blend", noisy_members(scripts, 200, [9, 0.1, 9]) + " --metric rmse")
    assert result["fitted_against_plain"]["verdict"] == "better"
    assert (result["use"], [*result["weights"].values()]) == ("best_member", [0, 1, 0])


def test_the_best_member_is_chosen_without_the_fold_that_scores_it(scripts):
    lucky_once = [0 if i % 5 == 0 else 1.1 for i in range(50)]
    flags = write_members(scripts, [0] * 50, [lucky_once, [1] * 50]) + " --metric mae"
    result = scripts.run("blend", flags)
    assert result["members"]["m0.csv"] == pytest.approx(0.88)
    assert result["best_member"] == pytest.approx((1 + 4 * 1.1) / 5)


def test_ordered_weights_see_only_earlier_folds(scripts):
    right_at_first = [0 if i % 5 == 0 else 9 for i in range(50)]
    flags = write_members(scripts, [0] * 50, [right_at_first, [1] * 50]) + " --metric mae"
    by_fold = scripts.run("blend", f"{flags} --ordered")["weights_by_fold"]
    assert [weights["m0.csv"] for weights in by_fold] == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("auc", 0.875),
        ("auc --ranks", 0.875),
        ("accuracy", 0.75),
        ("mae", 0.325),
        ("rmse", math.sqrt(0.1425)),
        ("logloss", -math.log(0.9 * 0.6 * 0.4 * 0.8) / 4),
    ],
)
def test_each_metric(scripts, metric, expected):
    member = [0.1, 0.4, 0.4, 0.8] * 5
    flags = write_members(scripts, [0, 0, 1, 1] * 5, [member, member])
    result = scripts.run("blend", f"{flags} --metric {metric}")
    assert result["plain_mean"] == pytest.approx(expected)


def test_a_member_with_a_missing_row_or_no_probability_is_refused(scripts):
    flags = write_members(scripts, [0, 1] * 5, [[0.5] * 9, [0.5] * 10])
    assert "folds.csv:11: id '9' is not in m0" in scripts.run("blend", f"{flags} --metric mae", 2)
    flags = write_members(scripts, [0, 1] * 5, [[0.5] * 9 + [3], [0.5] * 10])
    assert "m0.csv:2: 'prediction' is 3" in scripts.run("blend", f"{flags} --metric logloss", 2)


def test_every_code_block_in_the_skills_runs_as_written(scripts):
    generator = random.Random(1)
    rows = [(i, i // 3, generator.random(), generator.randrange(2)) for i in range(200)]
    for folder in ("kapso_datasets", "prepared/folds"):
        (scripts.folder / folder).mkdir(parents=True)
    for name in ("train.csv", "kapso_datasets/train.csv"):
        scripts.table(name, "id,customer,x,target", rows)
    scripts.table("kapso_datasets/test.csv", "id,customer,x", [(900, 900, 0.5)])
    scripts.table("prepared/folds/folds.csv", "id,fold", [(i, g % 5) for i, g, *_ in rows])
    for name in ("trees", "linear", "net"):
        guesses = [(i, y + generator.gauss(0, 1)) for i, *_, y in rows]
        scripts.table(f"{name}.csv", "id,prediction", guesses)
    for name, score in (("parent", 1), ("change", 2)):
        scripts.table(f"{name}.csv", "fold,score", [(k, score) for k in range(5)])

    printed = {}
    for page in sorted(HARNESS.glob("skills/*/SKILL.md")):
        for block in re.findall(r"```\w*\n(.*?)```", page.read_text(), re.DOTALL):
            program, script, *flags = shlex.split(block.replace("\\\n", " "))
            assert program == "python3", page
            out, _ = scripts.python(script.replace("${PLUGIN_ROOT}", str(HARNESS)), *flags)
            printed[script.rpartition("/")[2]] = json.loads(out)
    assert len(printed.pop("make_folds.py")["folds"]) == 5
    assert printed.pop("compare_folds.py")["verdict"] == "better"
    assert printed.pop("leakage_scan.py")["findings"] == []
    blend = printed.pop("blend.py")
    assert blend["plain_mean"] > blend["best_member"] and not printed


def run_copied(scripts, skill, module, code):
    source = (HARNESS / "skills" / skill / "scripts" / f"{module}.py").read_text()
    (scripts.folder / f"{module}.py").write_text(source)
    return scripts.python("-c", f"from {module} import *\n{code}")


def test_a_target_encoding_never_holds_its_own_rows_label(scripts):
    code = "for y in 0, 9: print(encode_out_of_fold('abab', [y, 0, 4, 2], [0, 0, 1, 1], 1)[0])"
    code += "\nprint(fit_encoder('ab', [0, 4], 1)('unseen'))"
    out, _ = run_copied(scripts, "tabular-modeling", "target_encoding", code)
    assert out.split() == ["3.5", "3.5", "2.0"]


def test_the_run_log_prints_its_blocks_to_stderr(scripts):
    code = """with stage("load"):
        explore({"n": [*range(9), float("nan")], "c": ["a", "a", None], "none": []})
        error_analysis("wxyz", [1, 1, 1, 5], {"plan": "aabb"})
        print([group for group in range(1000) if in_sample(group, 0.1)])"""
    out, err = run_copied(scripts, "eda-discipline", "run_log", code)
    assert "n: 1 of 10 missing, 9 distinct; min to max by quarters 0 2 4 6 8\n" in err
    assert "c: 1 of 3 missing, 1 distinct; 'a' x2\n" in err
    assert "slice plan=b: 2 rows, mean 3, excess 2\nworst z: 5\n" in err and "stage load: " in err
    assert 70 < out.count(",") < 130
    assert out == run_copied(scripts, "eda-discipline", "run_log", code)[0]
