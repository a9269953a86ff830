"""A conversation with one `hame capture record` process."""

import contextlib
import json
import os
import socket
import subprocess
import weakref
from collections.abc import Sequence

from ._program import Program, socket_pair
from .errors import HameError


class Recorder:
    def __init__(self, program: Program, capture: str) -> None:
        ours, theirs = socket_pair()
        with ours, theirs:
            # In a session of its own, so that it can still record a call that Ctrl-C cuts off.
            process = program.start(
                ["capture", "record", "--", capture],
                stdin=theirs,
                stdout=theirs,
                stderr=theirs,
                start_new_session=True,
            )
            self._socket = ours.dup()
        self.close = weakref.finalize(self, hang_up, self._socket, process, os.getpid())

    def store(self, lines: Sequence[bytes]) -> list[str]:
        """Returns why any lines were refused, and raises if the process has ended."""
        with contextlib.suppress(ConnectionError):  # its last words say why
            self._socket.sendall(b"".join(lines), socket.MSG_NOSIGNAL)
        said = b"\n"
        while said.count(b"\n{") < len(lines) or not said.endswith(b"\n"):
            if not (more := self._receive()):
                words = [line for line in said.splitlines() if not line.startswith(b"{")]
                reason = b" ".join(words).decode(errors="replace").strip()
                raise HameError(reason.removeprefix("hame: ") or "the recorder has ended")
            said += more
        return [json.loads(line)["error"] for line in said.splitlines() if line[:2] == b'{"']

    def _receive(self) -> bytes:
        try:
            return self._socket.recv(65536)
        except ConnectionError:
            return b""


def hang_up(ours: socket.socket, process: subprocess.Popen[bytes], owner: int) -> None:
    with ours:
        if os.getpid() == owner:  # a forked child shares the socket
            ours.shutdown(socket.SHUT_RDWR)
            process.wait()
