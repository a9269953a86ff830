import socket

import pytest
from clis import CLIS, PROGRAMS
from scripted_model import ScriptedModel
from support import Hame


@pytest.fixture(autouse=True)
def only_loopback():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("real agent CLIs run only with no network; use `./dev test hosts`", 1)


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(params=CLIS, ids=lambda cli: cli.name)
def cli(request):
    return request.param


@pytest.fixture
def hame(tmp_path, cli, model):
    """A user who has the CLI, set up for the scripted model, and a project."""
    user = Hame(tmp_path)
    user.install("node", "rg", "git", "ps", "pgrep")
    cli.configure(user, model.url)
    config = f"hosts: {{{cli.name}: {{program: {PROGRAMS / cli.program}, model: {cli.model}}}}}"
    user.write(".config/hame/config.yaml", config)
    return user
