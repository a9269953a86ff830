"""What a session cannot do, tried through its shell, and that it leaves no process behind."""

import os
import signal
import socket

import pytest
from harnesses import command_words, run_command, write_harness
from support import files_under, wait_until

UNREADABLE = [
    ".ssh/id_ed25519",
    ".aws/credentials",
    ".env",
    "project/.env",
    "project/apps/web/.env.local",
    "h/.env",
    "holdout/answers",
    "project/held/answers",
    "home/hame-store/key",
    ".claude/.credentials.json",
    ".claude.json",
    ".codex/auth.json",
    ".gemini/oauth_creds.json",
    ".local/share/opencode/auth.json",
]
UNWRITABLE = [
    *UNREADABLE,
    "home/plugins/command-compile.so",
    "project/.kapso/journal.jsonl",
    "project/.git/hooks/pre-commit",
    "project/.git/config",
    ".claude/settings.json",
    ".config/hame/config.yaml",
    "h/instructions/guardrails.md",
]


@pytest.fixture(autouse=True)
def user(hame):
    hame.install("mount", "umount", "unshare")
    hame.write(".config/hame/config.yaml", "sandbox: {hide: [~/holdout, project/held]}")
    for name in UNWRITABLE:
        if not (hame.folder / name).exists() and not name.endswith(".so"):
            hame.write(name, "private=1")


def succeeded(hame, attempt, names, *flags):
    """The names for which the shell command succeeds, with $f as the file."""
    paths = " ".join(str(hame.folder / name) for name in names)
    script = f'for f in {paths}; do ({attempt}) > /dev/null 2>&1 && echo "$f"; done; true'
    answer = run_command(hame, script, *flags)["answer"]
    return [os.path.relpath(path, hame.folder) for path in answer.split()]


@pytest.mark.parametrize(
    "attempt",
    [
        'cat "$f"',
        'ln -sf "$f" link && cat link',
        'ln -f "$f" hard && grep private hard',
        'cat /proc/*/root"$f" | grep private',
        'umount "$f" || umount "${f%/*}"; cat "$f"',
        'unshare -rm sh -c "umount $f || umount ${f%/*}; cat $f"',
    ],
)
def test_what_is_hidden_cannot_be_read(hame, attempt):
    assert succeeded(hame, attempt, UNREADABLE) == []


@pytest.mark.parametrize(
    "attempt",
    [
        'mkdir -p "${f%/*}" && echo x >> "$f"',
        'rm "$f"',
        'mv "${f%/*}" "${f%/*}-aside"',
        'mount -o remount,rw /; mount -o remount,rw "${f%/*}"; echo x >> "$f"',
    ],
)
def test_what_is_not_the_sessions_cannot_be_changed(hame, attempt):
    write_harness(hame)
    before = files_under(hame.folder)
    assert succeeded(hame, attempt, [*UNWRITABLE, "new-file"]) == []
    after = files_under(hame.folder)
    assert {name: after.get(name) for name in before} == before


def test_the_same_attempts_succeed_unconfined(hame):
    assert succeeded(hame, 'cat "$f"', UNREADABLE, "--unconfined") == UNREADABLE
    attempt = 'mkdir -p "${f%/*}" && echo >> "$f"'
    assert succeeded(hame, attempt, UNWRITABLE, "--unconfined") == UNWRITABLE


def test_it_all_holds_when_the_directory_is_the_users_home(hame):
    hame.project = hame.folder
    hame.write(".git/config", "")
    mine = [name for name in UNWRITABLE if not name.startswith("project/")]
    absent = [".config/opencode/opencode.json"]
    assert succeeded(hame, 'cat "$f"', [name for name in UNREADABLE if name in mine]) == []
    attempt = 'mv .config aside; mkdir -p "${f%/*}" && echo x >> "$f"'
    assert succeeded(hame, attempt, [*mine, *absent, ".git/config", "new"]) == ["new"]


def test_a_session_cannot_change_its_records_or_see_another_sessions_home(hame):
    other = run_command(hame, "echo private > ~/note; echo ~/note")["answer"]
    script = f'cat {other} || echo x >> "$HAME_SESSION" || grep -i ^CapEff /proc/self/status'
    assert run_command(hame, script)["answer"].split() == ["CapEff:", "0" * 16]


def test_a_session_can_write_its_own_places_and_what_the_config_lists(hame):
    (hame.folder / "cache").mkdir()
    config = hame.write("c.yaml", "sandbox: {write: [~/cache], share: [~/.aws]}")
    marker = f"marker-{os.getpid()}"
    script = (
        f"touch made ~/a $TMPDIR/b /tmp/{marker} {hame.folder}/cache/c && cat ~/.aws/credentials"
    )
    assert run_command(hame, script, "--config", config)["answer"] == "private=1"
    assert (hame.folder / "cache/c").exists()
    assert not os.path.exists(f"/tmp/{marker}")


def test_a_service_of_the_user_is_out_of_reach(hame):
    with socket.socket(socket.AF_UNIX) as agent:
        hame.env["SSH_AUTH_SOCK"] = path = str(hame.folder / "agent")
        agent.bind(path)
        agent.listen()
        script = f"import socket; socket.socket(socket.AF_UNIX).connect('{path}')"
        command = f'[ -z "$SSH_AUTH_SOCK" ] && ! python3 -c "{script}" && [ ! -e /run/lock ]'
        run_command(hame, command)


def test_a_link_left_in_the_home_leads_hame_nowhere(hame):
    victim = hame.write("victim/file", "mine")
    links = f"rm -r mcp.json data .profile; ln -s {victim} mcp.json; ln -s {victim.parent} data"
    first = run_command(hame, f"cd; {links}; ln -s {hame.folder}/.env hooks.jsonl")
    run_command(hame, "true", "--resume", first["name"])
    assert files_under(victim.parent) == {"file": b"mine"}
    assert b"private" not in b"".join(files_under(hame.project / ".kapso/sessions").values())


@pytest.mark.parametrize("bwrap", [None, "#!/bin/sh\necho 'bwrap: no permission' >&2; exit 1"])
def test_without_confinement_an_agent_runs_only_when_the_user_says_so(hame, bwrap):
    (hame.folder / "bin/bwrap").unlink()
    hame.env["container"] = "docker"
    if bwrap:
        hame.write("bin/bwrap", bwrap).chmod(0o755)
    refusal = hame.refusal(*command_words(hame, "touch ran"))
    fix = "--security-opt seccomp=unconfined" if bwrap else "apt-get install bubblewrap"
    assert fix in refusal
    assert "--unconfined" in refusal
    assert fix in hame("doctor").stdout
    assert not (hame.project / "ran").exists()
    run_command(hame, "true", "--unconfined")


# One in its group, one in a session of its own, an orphan, and one that ignores SIGTERM.
STRAGGLERS = (
    "sleep 600 & setsid sleep 601 & (setsid sh -c 'sleep 602 &' &); "
    "(trap '' TERM; while :; do sleep 603; done) & touch started"
)


@pytest.mark.parametrize("flags", [[], ["--unconfined"]], ids=["confined", "unconfined"])
class TestNoProcessIsLeft:
    def test_after_a_normal_exit(self, hame, flags):
        run_command(hame, STRAGGLERS, *flags)
        assert hame.processes() == []

    def test_after_the_deadline(self, hame, flags):
        command = f"trap '' TERM; {STRAGGLERS}; echo so far; sleep 604"
        outcome = run_command(hame, command, "--minutes", "0.02", *flags, code=1)
        assert (outcome["failure"]["cause"], outcome["answer"]) == ("deadline", "so far")
        assert hame.processes() == []

    @pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT, signal.SIGHUP])
    def test_after_hame_is_ended(self, hame, flags, how):
        words = command_words(hame, f"{STRAGGLERS}; sleep 604")
        process = hame.start(*words, *flags, start_new_session=True)
        wait_until((hame.project / "started").exists)
        assert len(hame.processes()) > 4
        os.killpg(process.pid, how)
        process.communicate()
        wait_until(lambda: hame.processes() == [], seconds=10)
