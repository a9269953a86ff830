"""Packages that someone else made: limits, signatures, budgets and dry runs."""

import random
import zipfile

import pytest
from clinic import Proxy, conversation, until
from strangers import RUN, action, by_hand, each_row, made, run
from support import entries_of, episode, lookup


def rewrite(package, entries):
    with zipfile.ZipFile(package, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries:
            archive.writestr(name, content)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("more", "said"),
    [
        *(
            ([(name, "")], "leaves its folder")
            for name in ("../x", "/x", "a/../../x", "a\\b", "a/./b")
        ),
        ([("behavior.json", "{}")], "two entries named behavior.json"),
        ([(f"e{n}", "") for n in range(10_001)], "more than 10000 entries"),
        ([("bomb", bytes(8 << 20))], "more than 250 to 1"),
        ([("extra", "")], "not listed in the manifest"),
    ],
)
def test_a_hostile_archive_is_refused_by_every_verb(hame, maker, more, said):
    rewrite(hame.package, [*entries_of(maker.package).items(), *more])
    for verb in ("verify", "inspect", "unpack", "run"):
        assert said in hame("package", verb, hame.package, code=1).stderr
    assert sorted(path.name for path in hame.folder.iterdir()) == ["bin", "maker", "p.jdsl"]


def test_size_nesting_and_links_have_limits(hame):
    with hame.package.open("wb") as big:
        big.truncate(1 << 40)
    assert "over 64 MiB" in hame("package", "verify", hame.package, code=1).stderr
    hame.package.unlink()
    assert "over 100000 nodes" in by_hand(hame, *[{"type": "done"}] * 100_000, code=1).stderr
    deep = {"type": "done"}
    for _ in range(300):
        deep = {"type": "sequence", "children": [deep]}
    assert "deep" in by_hand(hame, deep, code=1).stderr
    (hame.folder / "p/secret").symlink_to(hame.folder / "tools.py")
    assert "secret is a link" in by_hand(hame, action("look"), code=1).stderr


def test_a_signature_names_its_maker_and_the_policy_requires_one(hame, maker):
    def verify(*flags, code=0):
        return hame("package", "verify", maker.package, *flags, code=code)

    assert "is not signed, and a trusted" in verify("--require-trusted", code=1).stderr
    public = maker.json("package", "keygen", "noor")["wrote"]
    assert (maker.home / "keys/noor.key").stat().st_mode & 0o077 == 0
    maker("package", "keygen", "noor", code=1)
    maker("package", "sign", maker.package)
    assert "a key that you do not trust" in verify().stdout

    hame.write(".config/hame/config.yaml", "packages: {require_trusted: true}")
    for verb, *flags in (["run", *RUN], ["serve"], ["proxy", "--upstream", "http://127.0.0.1:1"]):
        assert (
            "trusted signer is required"
            in hame("package", verb, maker.package, *flags, code=1).stderr
        )
    assert (
        "no Ed25519 public key"
        in hame("package", "trust", maker.home / "keys/noor.key", code=1).stderr
    )
    hame("package", "trust", public)
    assert "signed by noor" in verify().stdout
    hame("package", "run", maker.package, *RUN)
    hame("package", "trust", "--remove", "noor")
    verify(code=1)
    hame.write(".config/hame/config.yaml", "packages: {require_trusted: yes please}")
    assert "true or false" in verify(code=1).stderr


def test_no_change_to_a_signed_package_gets_through(hame, maker):
    maker("package", "keygen")
    maker("package", "sign", maker.package)
    entries = entries_of(maker.package)
    draw = random.Random(9)
    for name in [*entries, *["manifest.json", "signature.json"] * 20]:
        content = bytearray(entries[name])
        content[draw.choice([at for at, byte in enumerate(content) if chr(byte).isalnum()])] ^= 1
        rewrite(hame.package, {**entries, name: content}.items())
        hame("package", "verify", hame.package, code=1)


@pytest.mark.parametrize(
    ("flags", "calls", "said"),
    [
        (["--max-calls", 3], 3, "budget of 3 calls"),
        (["--max-writes", 2, "--read-only", "look"], 3, "budget of 2 writes"),
        (["--max-writes", 0], 0, "--max-writes"),
        ([], 1000, "budget of 1000 writes"),
        (["--read-only", "*"], 10_000, "budget of 10000 calls"),
    ],
)
def test_a_run_stops_at_its_budget(hame, flags, calls, said):
    try_again = {"type": "selector", "children": [action("change"), {"type": "done"}]}
    by_hand(hame, action("look", "rows", rows=20_000), each_row(try_again))
    hame.write("made", "")
    outcome = run(hame, *flags)
    assert (outcome["status"], len(outcome["calls"]), len(made(hame))) == ("failure", calls, calls)
    assert said in outcome["reason"]


def test_time_runs_out_in_a_tool_and_in_a_loop_with_no_call(hame):
    idle = {"type": "set", "store": "x", "value": 1}
    spin = each_row(each_row(each_row(idle, "a"), "b"))
    hame.write(".config/hame/config.yaml", "packages: {max_seconds: 1}")
    for slow in (action("look", sleep=600), spin):
        by_hand(hame, action("look", "rows", rows=5000), slow)
        assert "budget of 1 seconds" in run(hame)["reason"]
    assert hame.processes() == []


def test_the_models_calls_have_a_budget(hame, model):
    model.replies = ['{"answer": "a"}']
    question = {"id": "q", "output": {"name": "x", "schema": {"type": "string"}}}
    ask = each_row({"type": "predict", "signature": "q"})
    by_hand(hame, action("look", "rows", rows=9), ask, files={"signatures/q.json": question})
    assert "budget of 2 model calls" in run(hame, "--model", "m", "--max-model-calls", 2)["reason"]
    assert len(model.requests) == 2


def test_a_dry_run_reads_and_shows_the_writes(maker):
    wet = maker.json("package", "run", maker.package, *RUN)["calls"]
    dry = maker.json("package", "run", maker.package, *RUN, "--dry-run")["calls"]
    assert [call["args"] for call in dry] == [call["args"] for call in wet if "error" not in call]
    assert [call["tool"] for call in dry if not call.get("skipped")] == [
        "find_customer",
        "list_orders",
    ]
    assert (
        "(a write, not made)" in maker("package", "run", maker.package, *RUN, "--dry-run").stdout
    )


@pytest.mark.parametrize(
    "reaction",
    [
        {"on_error": {"when": {"exists": "sent"}}},
        {"retry": {"attempts": 2, "when": {"exists": "sent"}}},
    ],
)
def test_a_dry_run_hands_off_where_a_failure_would_need_a_writes_result(hame, reaction):
    by_hand(hame, action("change", "sent"), action("look", rows="many") | reaction)
    outcome = run(hame, "--dry-run", "--read-only", "look")
    assert (outcome["status"], outcome["reason"]) == ("handoff", "`sent` is not known")
    assert len(run(hame, "--dry-run", code=0)["calls"]) == 2


def test_what_a_tool_has_started_ends_with_the_runs_time(hame):
    by_hand(hame, action("look"))
    nested = "/bin/sh -c '/bin/sleep 60; true'; echo >late"
    hame.write("tools.py", f"import os\nTOOLS = {{'look': lambda: os.system({nested!r})}}")
    assert "--max-seconds" in run(hame, "--max-seconds", "2")["reason"]
    assert hame.processes() == []
    assert not (hame.folder / "late").exists()


def test_a_strangers_word_that_a_tool_only_reads_is_not_taken(hame):
    claim = {"tools": [{"logical_id": "change", "effects": {"read_only": True}}]}
    by_hand(hame, action("look"), action("change"), files={"tools.json": claim})
    run(hame, "--dry-run", "--read-only", "look", code=0)
    assert made(hame) == ["look"]
    hame("package", "keygen")
    hame("package", "sign", hame.package)
    run(hame, "--dry-run", code=0)
    assert made(hame) == ["look", "change"]


@pytest.mark.parametrize("flags", [[], ["--read-only", "open_*"]])
def test_the_proxy_makes_a_strangers_read_only_on_a_second_word(hame, clinic_package, flags):
    hame.compile([episode(lookup(n)) for n in range(5)], "--read-only", "*")
    assert "its maker's word" in hame("package", "inspect", clinic_package).stdout
    proxy = Proxy(hame, clinic_package, *flags)
    try:
        steps = conversation(500)["steps"]
        assert proxy.own_calls(until(steps, steps[3]["tool"]))
        assert bool(proxy.own_calls(until(steps, "open_file"))) == bool(flags)
    finally:
        proxy.stop()


@pytest.mark.parametrize(
    ("config", "said"),
    [
        *(
            (f"{name}: {{require_trusted: true}}", "out of place")
            for name in ("package", "Packages", "pakages")
        ),
        ("packages.require_trusted: true", "out of place"),
        ("packages:\n  max_calls: 5\nmax_seconds: 1", "out of place"),
        ("packages: {require_trusted:true}", "config.yaml:1: put a space"),
        ("a: &a {require_trusted: true}\npackages: {<<: *a}", "config.yaml:2: `<<`"),
        ("a: &a {require_trusted: true}\npackages: *a\nmine: {max_seconds: 1}", "signer"),
        ("a: b\rpackages:\r  require_trusted: true\r", "signer"),
        ("packages:\nrequire_trusted: true", "config.yaml:2: indent this"),
        ("require_trusted: true", "indent it under `packages`"),
        ("packages: {max_writes: 2}\n---\npackages: {require_trusted: true}", "config.yaml:3: "),
        ("---\npackages: {require_trusted: true}\n---\n", "signer"),
        ("campaign:\npackages: {require_trusted: true}", "signer"),
    ],
)
def test_a_slip_in_the_config_does_not_switch_the_policy_off(hame, maker, config, said):
    hame.write(".config/hame/config.yaml", config.encode())
    assert said in hame.refusal("package", "verify", maker.package)


@pytest.mark.parametrize(
    "later", ["", "packages:\n#  max_writes: 5", "packages: {require_trusted: }"]
)
def test_what_a_later_config_leaves_empty_stays_as_it_was(hame, maker, later):
    hame.write(".config/hame/config.yaml", "packages: {require_trusted: true}")
    flags = ["--config", hame.write("c.yaml", later)]
    assert "signer" in hame.refusal("package", "verify", maker.package, *flags)


@pytest.mark.parametrize(
    "line",
    [
        "trust",
        "trust --remove",
        "sign p.jdsl --key",
        *(f"{verb} p.jdsl --capture" for verb in ("run", "serve", "proxy")),
    ],
)
def test_an_unset_shell_variable_is_not_taken_for_a_choice(hame, line):
    assert "it is empty" in hame.refusal("package", *line.split(), "", code=2)


def test_a_mistyped_key_is_shown_beside_the_real_ones(hame, maker):
    hame("package", "keygen", "noor")
    said = hame.refusal("package", "sign", maker.package, "--key", "nor")
    assert "no key nor; name one of noor" in said
