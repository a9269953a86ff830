import socket

import pytest
from campaigns import Campaign
from cluster import Cluster
from support import Hame, wait_until


@pytest.fixture(scope="session")
def running_cluster(tmp_path_factory):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("the cluster runs only with no network; use `./dev test slurm`", 1)
    cluster = Cluster(tmp_path_factory.mktemp("slurm"))
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def cluster(running_cluster):
    yield running_cluster
    running_cluster.set_queue("UP")
    running_cluster("scancel", "--user=root")
    wait_until(lambda: running_cluster.jobs() == [])


@pytest.fixture
def hame(tmp_path, cluster):
    user = Hame(tmp_path)
    user.install("sbatch", "squeue", "scancel")
    user.env["SLURM_CONF"] = cluster.env["SLURM_CONF"]
    return user


@pytest.fixture
def campaign(hame):
    on_slurm = Campaign(hame)
    on_slurm.inputs += ["--runner", "slurm"]
    return on_slurm
