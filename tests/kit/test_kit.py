"""Plugins built outside the tree, against an installed Hame that has since been moved."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


def run(*words, cwd=None):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def build_and_test(prefix, source, build, *settings):
    run("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", *settings)
    run("cmake", "--build", build, "--parallel", os.cpu_count())
    return run("env", f"HOME={build}", "ctest", "--test-dir", build, "--output-on-failure", "-j2")


@pytest.mark.parametrize(
    "settings",
    [
        ["-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_CXX_COMPILER=clang++-22"],
        ["-DCMAKE_CXX_FLAGS=-D_GLIBCXX_USE_CXX11_ABI=0"],
    ],
    ids=["clang", "the other string"],
)
def test_the_examples_work_from_another_toolchain(prefix, tmp_path, settings):
    examples = prefix / "share/hame/sdk-examples"
    assert "100% tests passed out of 16" in build_and_test(prefix, examples, tmp_path, *settings)
    has_new_strings = b"__cxx1112basic_string" in (tmp_path / "stage-example.so").read_bytes()
    assert has_new_strings == ("clang" in settings[0])
    assert all(len(path.read_text().splitlines()) < 100 for path in examples.glob("*/example.c*"))


@pytest.mark.parametrize(
    "page", sorted(ROOT.glob("docs/plugins/*.md")), ids=lambda page: page.stem
)
def test_each_kinds_tutorial_builds_tests_and_uses_a_new_plugin(prefix, tmp_path, page):
    script = re.search(r"```sh\n(.*?)```", page.read_text(), re.S)[1]
    tools = tmp_path / "toolchain"
    tools.mkdir()
    for name in ("cc", "c++", "cmake", "ctest"):
        (tools / name).symlink_to(shutil.which(name))
    environment = ["env", "-i", f"HOME={tmp_path}", f"PATH={prefix}/bin:{tools}:/usr/bin:/bin"]
    assert "100% tests passed out of 2" in run(*environment, "bash", "-exc", script, cwd=tmp_path)


def test_the_pass_that_writes_habits_into_a_package_can_be_replaced(prefix, tmp_path):
    hame = ["env", "-i", f"HOME={tmp_path}", prefix / "bin/hame"]
    run(*hame, "plugin", "new", "pass", "mine", cwd=tmp_path)
    stock = (ROOT / "plugins/passes/enclose/enclose.cpp").read_text()
    (tmp_path / "mine/mine.cpp").write_text(stock.replace('"enclose"', '"mine"'))
    with (tmp_path / "mine/CMakeLists.txt").open("a") as build_file:
        build_file.write("target_link_libraries(pass-mine PRIVATE hame::archive)\n")
    run("cmake", "-S", "mine", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    run(*hame, "capture", "import", ROOT / "tests/data/store-1/log.jsonl", "-c", "c")
    mine = ["--plugin", "build/pass-mine.so", "--replace", "enclose=mine"]
    run(*hame, "compile", "c", *mine, "--out", "p.jdsl", cwd=tmp_path)
    assert '"mine"' in run(*hame, "package", "inspect", "p.jdsl", "--json", cwd=tmp_path)
