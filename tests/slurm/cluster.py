"""A real Slurm cluster of one node, with all its files in one folder."""

import os
import socket
import subprocess

from support import wait_until

SETTINGS = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
MessageTimeout=3
KillWait=2
GresTypes=gpu
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=2000 Gres=gpu:1
PartitionName=main Nodes=node Default=YES
PartitionName=other Nodes=node
"""


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.daemons = {}
        self.env = {"PATH": "/usr/sbin:/usr/bin:/bin", "SLURM_CONF": str(folder / "slurm.conf")}
        host = socket.gethostname().split(".")[0]
        (folder / "slurm.conf").write_text(SETTINGS.format(host=host, folder=folder))
        (folder / "gres.conf").write_text("Name=gpu File=/dev/zero\n")
        (folder / "munge.key").write_bytes(os.urandom(64))
        (folder / "munge.key").chmod(0o600)
        (folder / "state").mkdir()
        (folder / "spool").mkdir()

    def start(self):
        # With 127.0.0.1 alone, getaddrinfo takes the machine to have no IPv4.
        self("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
        files = [f"--{name}-file={self.folder}/munge.{name}" for name in ("key", "pid", "seed")]
        self.launch(
            "munged", "--foreground", "--force", f"--socket={self.folder}/munge.socket", *files
        )
        wait_until((self.folder / "munge.socket").exists)
        self.launch("slurmctld", "-D")
        self.launch("slurmd", "-D", "-N", "node")
        wait_until(lambda: self("sinfo", "-h", "-p", "main", "-o", "%t", check=False) == "idle")

    def launch(self, name, *flags):
        with (self.folder / f"{name}.log").open("a") as log:
            self.daemons[name] = subprocess.Popen(
                [name, *flags], env=self.env, stdout=log, stderr=log
            )

    def end(self, name):
        daemon = self.daemons.pop(name)
        daemon.terminate()
        daemon.wait()

    def stop(self):
        for name in reversed(list(self.daemons)):
            self.end(name)

    def __call__(self, *words, check=True):
        run = subprocess.run(words, env=self.env, capture_output=True, text=True, check=check)
        return run.stdout.strip()

    def jobs(self):
        """The state of each job that has not ended."""
        return self("squeue", "-h", "-o", "%T").split()

    def set_queue(self, state):
        self("scontrol", "update", "PartitionName=main", f"State={state}")
