"""The .deb: what it depends on, its scripts, its demo and its completions."""

import re
import shutil
import subprocess

import pytest


def output(*words, **options):
    return subprocess.check_output(list(map(str, words)), text=True, **options)


def test_it_depends_on_every_library_that_it_links(deb, prefix):
    depends = set(re.findall(r"(?:^|, )([\w.+-]+)", output("dpkg-deb", "--field", deb, "Depends")))
    binaries = [*prefix.glob("bin/*"), *prefix.glob("lib/hame/plugins/*.so")]
    libraries = set(re.findall(r"NEEDED +(\S+)", output("objdump", "-p", *binaries)))
    assert len(libraries) > 10
    for library in libraries - {path.name for path in prefix.glob("lib/hame/runtime/*")}:
        owners = re.findall(r"(?m)^([\w.+-]+):", output("dpkg", "--search", f"*/{library}"))
        assert depends.intersection(owners), library
    assert {"bubblewrap", "git", "python3"} <= depends


def test_it_runs_on_the_cpp_runtime_that_it_carries(prefix):
    found = dict(re.findall(r"(\S+) => (\S+)", output("ldd", prefix / "bin/hame")))
    for library in ("libstdc++.so.6", "libgcc_s.so.1"):
        assert (prefix / "lib/hame/runtime" / library).samefile(found[library])


@pytest.mark.parametrize("abi", ["3.0", "4.0"])
def test_the_profile_is_put_in_place_where_apparmor_knows_its_rule(deb, prefix, tmp_path, abi):
    output("dpkg-deb", "--control", deb, tmp_path / "scripts")
    profiles = tmp_path / "etc/apparmor.d"
    (profiles / "abi").mkdir(parents=True)
    (profiles / "abi" / abi).touch()
    environment = {"DPKG_ROOT": str(tmp_path), "PATH": "/usr/bin:/bin"}
    output(tmp_path / "scripts/postinst", "configure", env=environment)
    assert (profiles / "hame").is_symlink() == (abi == "4.0")
    if abi == "4.0":
        profile = prefix / (profiles / "hame").readlink().relative_to("/usr")
        assert "profile hame /usr/bin/hame" in profile.read_text()
    output(tmp_path / "scripts/prerm", "remove", env=environment)
    assert not (profiles / "hame").is_symlink()


def test_both_demos_run(user, prefix):
    (user.folder / "bin/hame").unlink()
    shown = user(program=prefix / "share/hame/examples/demo.sh").stdout
    assert "Status: success\n" in shown
    assert "Delivered: attempt-7" in shown
    assert (user.folder / "demo-report.html").exists()


SHELLS = {
    "bash": "source {share}/bash-completion/completions/hame; COMP_WORDS=(hame capture i); "
    'COMP_CWORD=2; _hame hame; echo "${{COMPREPLY[@]}}"',
    "zsh": "fpath=({share}/zsh/vendor-completions); autoload _hame; words=(hame capture i); "
    "CURRENT=3; compadd() {{ echo ${{(P)2}} }}; _hame",
    "fish": "source {share}/fish/vendor_completions.d/hame.fish; complete -C 'hame capture i'",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_each_shell_completes(user, prefix, shell):
    script = SHELLS[shell].format(share=prefix / "share")
    assert user("-c", script, program=shutil.which(shell)).stdout.split() == ["import", "inspect"]
