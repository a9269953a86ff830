"""Completing a command line, and the examples that end each verb's help."""

import pytest
from support import TEST_PLUGINS, episode, lookup


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("com", "compile completion"),
        ("capture i", "import inspect"),
        ("package p", "pack proxy"),
        ("package proxy p.jdsl --s", "--shadow"),
        ("compile c --no", "--no-estimate"),
        ("build --host c", "claude-code codex command"),
        ("build --host=co", "--host=codex --host=command"),
        ("build --host = co", "codex command"),
        ("build --runner =", "local slurm"),
        ("compile ", "desk support"),
        ("--config c.yaml --plugin-dir d pa", "package"),
        ("plugin new ", "command host importer model pass runner stage"),
        ("capture import x --capture s", "support"),
        ("capture import ", ""),
        ("capture mcp -- touch --", ""),
        ("nothing of the kind ", ""),
    ],
)
def test_the_words_that_can_end_a_line(hame, line, expected):
    for capture in ("support", "desk"):
        hame.load([episode(lookup(1))], capture)
    assert hame("completion", "--", *line.split(" ")).stdout.split() == expected.split()


def test_other_peoples_verbs_are_completed(hame):
    hame.env["HAME_PLUGIN_PATH"] = str(TEST_PLUGINS)
    assert hame("completion", "--", "plugin", "gr").stdout == "greet\n"


def test_every_verb_has_help_that_ends_with_an_example(hame):
    verbs, without = [[]], []
    for verb in verbs:
        if verb and f"Examples:\n  hame {' '.join(verb)}" not in hame(*verb, "--help").stdout:
            without.append(verb)
        if verb != ["plugin", "new"]:  # what follows that is a kind
            verbs += [[*verb, word] for word in hame("completion", "--", *verb, "").stdout.split()]
    assert len(verbs) > 50
    # Only hosts call these.
    assert {verb[-1] for verb in without} == {"hook", "serve"} and len(without) == 4
