import subprocess

import pytest
from support import BUILD, Hame


@pytest.fixture(scope="session")
def deb():
    return max(BUILD.glob("hame_*.deb"), key=lambda path: path.stat().st_mtime)


@pytest.fixture(scope="session")
def prefix(deb, tmp_path_factory):
    root = tmp_path_factory.mktemp("deb")
    subprocess.run(["dpkg-deb", "--extract", deb, root], check=True)
    return root / "usr"


@pytest.fixture
def user(prefix, tmp_path):
    """Has the packaged Hame on a PATH with no agent CLI."""
    hame = Hame(tmp_path)
    hame.install("git", "g++", "as", "ld", "mktemp", "realpath", "dirname", "chmod", "head")
    (tmp_path / "bin/hame").symlink_to(prefix / "bin/hame")
    return hame
