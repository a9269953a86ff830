"""The agent's shell command. It leaves a daemon, which must end with the session."""

import subprocess
import sys

subprocess.Popen(
    [sys.executable, "-c", "import time; time.sleep(600)"],
    stdin=subprocess.DEVNULL,
    stdout=subprocess.DEVNULL,
    stderr=subprocess.DEVNULL,
    start_new_session=True,
)
print("LIVE-SHELL-OUTPUT")
