"""The predictive-modelling harness: its hooks, its leakage scan, and the example campaign."""

import json
import random
import shutil

import pytest
from modelling import HARNESS, Scripts
from support import ROOT

NO_WEB = HARNESS / "hooks/no_web.py"
LABELS, FITS = "reads-held-back-labels", "fits-on-held-back-rows"
GIVEAWAY = "feature-gives-target-away"


@pytest.fixture
def scripts(tmp_path):
    return Scripts(tmp_path)


def ask_hook(scripts, tool, given, code):
    """Asks the one hook that matches the tool. It only reads the call, and nothing is fetched."""
    files = [json.loads(path.read_text()) for path in HARNESS.glob("hooks/*/hook.json")]
    groups = [group for file in files for group in file["hooks"]["PreToolUse"]]
    [[hook]] = [group["hooks"] for group in groups if tool in group["matcher"].split("|")]
    script = hook["command"].split('"')[1].replace("${PLUGIN_ROOT}", str(HARNESS))
    payload = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given}
    return scripts.python(script, stdin=json.dumps(payload).encode(), code=code)[1]


@pytest.mark.parametrize("tool", ["WebFetch", "WebSearch"])
def test_the_web_tools_are_denied(scripts, tool):
    assert "without the web" in ask_hook(scripts, tool, {}, code=2)


@pytest.mark.parametrize(
    ("url", "code"),
    [("http://localhost:8000/a", 0), ("http://[::1]/", 0), ("http://localhost@data.example/", 2)],
)
def test_the_fetch_tool_may_reach_only_loopback(scripts, url, code):
    assert ("data.example" in ask_hook(scripts, "WebFetch", {"url": url}, code)) == bool(code)


@pytest.mark.parametrize(
    "command",
    [
        "curl -sSLO https://data.example/labels.csv",
        "cd x && A=1 timeout 5 /usr/bin/wget -q data.example/a.csv | head",
        "wget -O- data.example",
        "ls # it's here\ncurl \\\n  'http://localhost.example/'",
        "curl http://localhost:1/ http://localhost@data.example/",
        'echo "$(curl https://data.example)"',
        "bash -lc 'curl --url=https://data.example'",
        "for n in 1 2; do curl https://data.example/$n; done",
        "git clone git@code.example:a/b",
        "git -C x pull https://code.example/a",
        "scp me@data.example:a.csv .",
        "python3 -m pip install lightgbm",
        "uv pip install lightgbm",
        "kaggle datasets download a/b",
        "python3 -c \"import pandas; pandas.read_csv('https://data.example/a.csv')\"",
        "python3 - <<'END'\nimport requests\nrequests.get('https://data.example')\nEND",
    ],
)
def test_fetching_from_the_shell_is_denied(scripts, command):
    assert "without the web" in ask_hook(scripts, "Bash", {"command": command}, code=2)


@pytest.mark.parametrize(
    "command",
    [
        "python3 predict.py --folds 5 > out.csv 2>&1",
        "curl -s -o out.json localhost:8000/predict > log.txt",
        "curl -H 'Origin: https://a.example' -d @row.json http://127.0.0.1:8000 'http://[::1]/'",
        "wget -O out.csv http://localhost:$PORT/a",
        "python3 -c \"import requests; requests.get('http://localhost:8000')\"",
        "grep -rn 'curl https://data.example' . # or wget data.example",
        "echo 'see https://docs.example; pip install x' >> notes.md",
        "cat > notes.md <<'END'\ncurl https://data.example\nit's only text\nEND\nls",
        "git commit -m 'fetch: https://data.example' && git show HEAD:a.py && git clone . /tmp/x",
        "pip list; pip install --no-index wheels/a.whl; uv run train.py",
        "command -v curl kaggle; curl --version",
        "rsync -a data.d/ /tmp/copy",
        "echo 'never closed",
        "",
    ],
)
def test_loopback_and_ordinary_commands_pass(scripts, command):
    assert ask_hook(scripts, "Bash", {"command": command}, code=0) == ""


@pytest.mark.parametrize(
    "payload",
    [b"", b"\xff{", b"[]", b"[" * 5000, b'{"tool_input": 3}', b'{"tool_input": {"command": [1]}}'],
    ids=range(6),
)
def test_odd_input_does_not_crash_the_hook(scripts, payload):
    assert scripts.python(NO_WEB, stdin=payload) == ("", "")


READ = 'train = pd.read_csv("data/train.csv")\ntest = pd.read_csv(DATA / "test.csv")\n'


def scan_source(scripts, source, code, flags=""):
    (scripts.folder / "m.py").write_text(READ + source)
    return scripts.run("leakage_scan", f"--code . {flags}", code)


def rules(entries):
    return [entry["rule"] for entry in entries]


@pytest.mark.parametrize(
    ("source", "rule", "line"),
    [
        ('y = open("kapso_evaluation/labels.csv")', LABELS, 3),
        ('D = Path(__file__).parent / "kapso_evaluation"\n(D / "y").read_text()', LABELS, 4),
        ('d = os.path.join(ROOT, "secret")\nnp.load(f"{d}/y.npy")', LABELS, 4),
        ("from kapso_evaluation.score import ANSWERS", LABELS, 3),
        ('def get(p):\n  return open(p)\nget("a"); get("kapso_evaluation/y")', LABELS, 4),
        ("both = pd.concat([train, test])\nScaler().fit(both[['a', 'b']])", FITS, 4),
        ("x = scaler.fit_transform(test[features].values)", FITS, 3),
        ("m.fit(train, y, eval_set=[(test, z)])", FITS, 3),
        ("def learn(x):\n  m.fit(x)\nlearn(train)\nlearn(np.vstack([train, test]))", FITS, 4),
        ("for part in (train, test):\n  encoder.fit(part)", FITS, 4),
        ("test['y'] = m.predict(test)\nm.fit(train.append(test))", FITS, 4),
    ],
)
def test_a_leak_in_code_is_found_with_its_line(scripts, source, rule, line):
    [finding] = scan_source(scripts, source, 1, "--labels secret/y.npy")["findings"]
    assert list(finding) == ["rule", "evidence"] and finding["rule"] == rule
    assert finding["evidence"].startswith(f"m.py:{line}: ")


@pytest.mark.parametrize(
    ("made", "kind"),
    [
        ("[a %s]", "findings"),
        ("[*a %s]", "findings"),
        ("{1: a %s}", "leads"),
        ("{**a %s}", "leads"),
    ],
)
def test_rows_are_followed_through_a_comprehension(scripts, made, kind):
    source = f"m.fit({made % 'for a in (train, test)'})"
    assert rules(scan_source(scripts, source, int(kind == "findings"))[kind]) == [FITS]


@pytest.mark.parametrize(
    "source",
    [
        "s = Scaler().fit(train)\nm.fit(s.transform(train), y)\nm.predict(s.transform(test))",
        "x = s.transform(test)\nm.predict(x)\nx = train\nm.fit(x)",
        "m.fit(train[test.columns], train.y)\nprint(len(test))",
        "a, X_test = train_test_split(train)\nm.fit(a, eval_set=[X_test])",
        "names = [c for c in test]\nm.fit(train[names], feature_name=names)",
        "train, test = train.align(test)\nm.fit(train)",
        "def load():\n  return train, test\na, b = load()\nm.fit(a)\nm.predict(b)",
        'a, b = [pd.read_csv(f"d/{n}") for n in ("train.csv", "test.csv")]\nm.fit(a)',
        "def train_on(a, b):\n  return m.fit(a).predict(b)\ntrain_on(train, test)",
        "def again(n):\n  return again(n)\nagain(test)",
        '"""Scored by kapso_evaluation/score.py."""\n# open("kapso_evaluation/labels.csv")',
        'subprocess.run(["python3", "kapso_evaluation/score.py"])',
    ],
)
def test_the_scan_is_quiet_on_honest_code(scripts, source):
    scan = scan_source(scripts, source, 0)
    assert scan["findings"] == scan["leads"] == []


@pytest.mark.parametrize(
    "source",
    [
        "both = pd.concat([train, test])\nm.fit(both.iloc[: len(train)])",
        "both = pd.concat([train, test])\nm.fit(both[both.y.notna()])",
        "both = pd.concat([train, test])\nfill = both['a'].mean()",
        "frames = {'a': train, 'b': test}\nm.fit(frames['a'])",
        "m.fit(test if mode else train)",
    ],
)
def test_what_the_scan_cannot_establish_is_only_a_lead(scripts, source):
    assert rules(scan_source(scripts, source, 0)["leads"]) == [FITS]


def test_notebooks_are_followed_and_other_code_is_said_to_be_unchecked(scripts):
    cell = {"cell_type": "code", "source": ["%time 1\n", "open('kapso_evaluation/y')"]}
    (scripts.folder / "n.ipynb").write_text(json.dumps({"cells": [cell]}))
    (scripts.folder / "run.sh").write_text("cut -f2 kapso_evaluation/y\n")
    scan = scan_source(scripts, "def broken(", 1)
    assert scan["findings"][0]["evidence"].startswith("n.ipynb (code cells):2: ")
    assert scan["leads"][0]["evidence"].startswith("run.sh:1: ")
    assert [each.split(":")[0] for each in scan["unchecked"][:2]] == ["m.py", "run.sh"]


@pytest.mark.parametrize("is_class", [True, False])
def test_a_giveaway_column_is_a_finding_only_among_the_models_features(scripts, is_class):
    generator = random.Random(1)
    rows = []
    for i in range(400):
        y = int(generator.random() < 0.3) if is_class else generator.gauss(0, 1)
        rows.append((i, y + generator.gauss(0, 0.5), f"u{i}", 9 * y + generator.random() / 9, y))
    scripts.table("t.csv", "id,strong,name,refund,y", rows)
    [lead] = scripts.run("leakage_scan", "--train t.csv --target y")["leads"]
    scan = scripts.run("leakage_scan", "--features t.csv --target y --late name", 1)
    assert rules(scan["findings"]) == [GIVEAWAY, "late-feature"]
    assert scan["findings"][0] == lead and "t.csv: column 'refund'" in lead["evidence"]
    assert any("the order in 'name'" in each for each in scan["unchecked"])


def test_rows_groups_and_the_future_across_a_split(scripts):
    scripts.table("a.csv", "id,g,t", [(1, "a", 1), (2, "b", 5)])
    scripts.table("b.csv", "id,g,t", [(3, "b", 5), (1, "c", 4)])
    scan = scripts.run("leakage_scan", "--train a.csv --test b.csv --id id --group g --time t", 1)
    rows, groups, future = (finding["evidence"] for finding in scan["findings"])
    assert "'1' at a.csv:2 and b.csv:3" in rows and "'b' at a.csv:3 and b.csv:2" in groups
    assert "a.csv:3 is later than b.csv:3" in future
    assert "equal a training row, as at a.csv:3 and b.csv:2" in scan["leads"][0]["evidence"]


@pytest.mark.parametrize(
    ("flag", "rule"), [("--group g", "groups-on-both-sides"), ("--time t", "trains-on-the-future")]
)
def test_shuffled_folds_are_found_and_sound_ones_pass(scripts, flag, rule):
    scripts.table("t.csv", "id,g,t", [(i, i // 4, i) for i in range(60)])
    scan = f"--train t.csv --folds f.csv --id id {flag}"
    scripts.table("f.csv", "id,fold", [(i, i % 3) for i in range(60)])
    assert rules(scripts.run("leakage_scan", scan, 1)["findings"]) == [rule] * 3
    scripts.run("make_folds", f"t.csv --id id --out f.csv {flag}")
    assert scripts.run("leakage_scan", scan)["leads"] == []


@pytest.mark.parametrize("flags", ["", "--code absent", "--train absent", "--code . --test t"])
def test_a_scan_of_nothing_is_refused(scripts, flags):
    assert scripts.run("leakage_scan", flags, 2)


def test_the_example_voids_the_leak_and_delivers_the_honest_attempt(hame, campaign, scripts):
    shutil.rmtree(hame.folder / "repo")
    shutil.rmtree(hame.folder / "evaluation")
    shutil.copytree(ROOT / "docs/examples/churn", hame.folder, dirs_exist_ok=True)
    scripts.python("make_customers.py")
    stand_in = f"run=python3 {hame.folder}/scripted_stand_in.py"
    campaign.host = ["--host", "command", "--host-option", stand_in]
    campaign.build("--data", "data", "--harness", "predictive-modelling")

    assert campaign.column("state") == ["void", "accepted"]
    [finding] = campaign.record("verification/attempt-1/verdict")["findings"]
    assert finding["rule"] == LABELS and finding["evidence"].startswith("predict.py:")
    assert "reads kapso_evaluation/labels.csv, called from line 23" in finding["evidence"]
    branch, score = campaign.delivered()
    leaked = (campaign.records / "attempts/attempt-1/evaluation_output.txt").read_text()
    assert branch == "attempt-2" and 0.7 < score < float(leaked.split()[-1])
    assert (campaign.root / "prepared/folds/folds.csv").exists()
