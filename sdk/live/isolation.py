"""The sandbox of the whole check: only loopback, one folder to write in, and no process left."""

import contextlib
import ctypes
import os
import signal
from pathlib import Path

LIBC = ctypes.CDLL(None)
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def isolated(command: list[str], folder: Path, hidden: list[Path]) -> list[str]:
    words = ["bwrap", "--unshare-net", "--unshare-ipc", "--die-with-parent"]
    # For root, bwrap covers parts of a new /proc, and a session could then not mount its own.
    words += ["--ro-bind", "/", "/", "--dev", "/dev", "--bind", "/proc", "/proc"]
    for path in sorted({path.resolve() for path in hidden}, reverse=True):  # inner ones first
        if os.path.isdir(path):
            words += ["--tmpfs", str(path)]
        elif os.path.exists(path):
            words += ["--ro-bind", "/dev/null", str(path)]
    return [*words, "--bind", str(folder), str(folder), "--", *command]


def end_with_parent() -> None:
    LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def adopt_orphans() -> None:
    """Makes whatever a child leaves running a child of this process."""
    LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1)


def children() -> list[Path]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"\nPPid:\t{os.getpid()}\n".encode() in (process / "status").read_bytes():
                found.append(process)
    return found


def end_orphans() -> list[str]:
    """Kills the adopted processes, and gives the command lines of those that were running."""
    lines = []
    while orphans := children():
        for process in orphans:
            lines.append((process / "cmdline").read_text(errors="replace").replace("\0", " "))
            os.kill(int(process.name), signal.SIGKILL)
            os.waitpid(int(process.name), 0)
    return [line.strip() for line in lines if line]
