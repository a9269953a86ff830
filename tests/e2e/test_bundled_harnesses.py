"""What holds for the harnesses that ship with Hame."""

import re
import shutil

import pytest
from support import BUILD, ROOT

SOURCE = ROOT / "harnesses"
BUILT = BUILD / "share/hame/harnesses"
CONTESTS, MODELLING = NAMES = ["competitive-programming", "predictive-modelling"]
SHARED = "cv-protocol eda-discipline ensembling tabular-modeling task-type-playbooks"
AUDITORS = "score-auditor submission-auditor"
CONTEST_LISTS = {
    "setup.skills": "scorer-cli contest-preflight kaggle-cli hf-model-fetch",
    "ideation.skills": "heuristic-patterns task-type-playbooks olympiad-playbook "
    "contest-economics",
    "implementation.skills": "heuristic-patterns cpp-performance scorer-cli kaggle-cli "
    "contest-economics olympiad-playbook task-type-playbooks tabular-modeling cv-protocol "
    "ensembling eda-discipline",
    "implementation.agents": AUDITORS,
    "implementation.hooks": "require-scorer-run deny-shell-submit require-insurance",
    "verification.skills": "scorer-cli kaggle-cli cv-protocol",
    "verification.agents": AUDITORS,
    "feedback.skills": "heuristic-patterns contest-economics ensembling",
}
PAGES = "feedback guardrails ideation implementation learning setup verification"

BENCHMARK = r"(?:ALE|MLE|Rel)-?Bench|IOAI|ImageNet|CIFAR|MNIST|Titanic|(?-i:GLUE)"
METRIC = r"AUC|accuracy|RMSE|MAE|F1|log ?loss|performance|rating|percentile|(?:public|private) LB"
FIGURE = re.compile(
    "|".join(
        [
            r"\bahc ?\d+",
            rf"\b(?:{BENCHMARK})\b",
            rf"\b(?:{METRIC})(?: of| is| was| above| below)? (?:\d*\.\d+|\d{{2,}})",
            rf"\d(?:%|\.\d+) (?:{METRIC})\b",
            r"\b(?:scored|ranked|placed|finished) \d",
            r"\b\d+(?:st|nd|rd|th) place",
        ]
    ),
    re.IGNORECASE,
)


def benchmark_figures(harness):
    """Results, and the names of benchmarks."""
    return [
        f"{page.relative_to(harness)}: {found[0]}"
        for page in sorted(harness.rglob("*.md"))
        for found in FIGURE.finditer(" ".join(page.read_text().split()))
    ]


def lists_of(name):
    """A manifest's lists, in either of YAML's forms, by `module.kind`."""
    modules = (BUILT / name / "harness.yaml").read_text().split("\nmodules:")[1]
    return {
        f"{module}.{kind}": " ".join(re.findall(r"\w[\w-]*", names))
        for module, body in re.findall(r"^  (\w+):(.*(?:\n    .*)*)", modules, re.M)
        for kind, names in re.findall(r"^    (\w+):(.*(?:\n      .*)*)", body, re.M)
    }


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        (CONTESTS, "13 skills, 2 agents, 0 servers, 3 hooks"),
        (MODELLING, "6 skills, 1 agents, 0 servers, 2 hooks"),
    ],
)
def test_it_passes_its_check_by_name_with_no_warning(hame, name, parts):
    assert hame("harness", "check", name).stdout.startswith(f"check ok ({parts})\n")
    report = hame.json("harness", "check", name)
    assert (report["name"], report["findings"], report["needs"]) == (name, [], [])
    pages = {page.stem for page in (BUILT / name / "instructions").iterdir()}
    assert pages == {*PAGES.split(), *(["deployment"] if name == MODELLING else [])}
    assert not (BUILT / name / "requirements.txt").exists()


def test_the_list_shows_both_as_ready(hame):
    rows = [row.split() for row in hame("harness", "list").stdout.splitlines()[1:]]
    assert [(row[0], *row[-2:]) for row in rows] == [(name, "bundled", "ready") for name in NAMES]


def test_each_module_of_competitive_programming_has_its_parts():
    assert lists_of(CONTESTS) == CONTEST_LISTS


def test_predictive_modelling_keeps_the_web_out_of_two_modules():
    hooks = {key: names for key, names in lists_of(MODELLING).items() if key.endswith(".hooks")}
    both = "deny-web-tools deny-shell-fetch"
    assert hooks == {"implementation.hooks": both, "verification.hooks": both}


def test_a_shared_skill_has_one_source_and_ships_as_files():
    contests, modelling = ({p.name for p in (SOURCE / n / "skills").iterdir()} for n in NAMES)
    assert sorted(contests & modelling) == SHARED.split()
    for skill in SHARED.split():
        link = SOURCE / MODELLING / "skills" / skill
        assert link.is_symlink() and not link.readlink().is_absolute()
        assert link.resolve() == SOURCE / CONTESTS / "skills" / skill
    assert not [path for path in BUILT.rglob("*") if path.is_symlink()]


@pytest.mark.parametrize("name", NAMES)
def test_every_file_that_a_page_names_is_shipped(name):
    for page in (BUILT / name).rglob("*.md"):
        for path in re.findall(r"\$\{PLUGIN_ROOT\}/([\w./-]*\w)", page.read_text()):
            assert (BUILT / name / path).exists(), page


@pytest.mark.parametrize("name", NAMES)
def test_no_page_or_skill_holds_a_benchmarks_figure(name):
    assert benchmark_figures(BUILT / name) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "On ALE-Bench, a beam of\nwidth 300 is best.",
        "Use 12 folds, as at IOAI.",
        "Start as in ahc999.",
        "This won on MLE-bench.",
        "Expect an AUC of 0.91.",
        "This gives 94% accuracy.",
        "It took 3rd place.",
    ],
)
def test_a_planted_figure_is_caught(tmp_path, sentence):
    harness = shutil.copytree(BUILT / MODELLING, tmp_path / "h")
    with (harness / "skills/ensembling/SKILL.md").open("a") as skill:
        skill.write(sentence)
    [found] = benchmark_figures(harness)
    assert found.startswith("skills/ensembling/SKILL.md: ")
