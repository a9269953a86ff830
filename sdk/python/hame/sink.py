"""Takes steps from any thread, and stores them in the background."""

import collections
import logging
import os
import threading
import weakref

from ._program import Program
from ._recorder import Recorder

BATCH = 64  # few enough for their answers to fit in a socket's buffer
LARGEST_BACKLOG = 256 << 20  # bytes
LINGER = 0.02  # seconds for which the writer waits for more


class TraceSink:
    """Where a gateway or a run records. `HarnessStore.sink` gives one."""

    def __init__(self, program: Program, capture_id: str) -> None:
        self.capture_id = capture_id
        self._program = program
        self._reset()
        with sinks_lock:
            sinks.add(self)

    def _reset(self) -> None:
        self._changed = threading.Condition()
        self._backlog: collections.deque[bytes] = collections.deque()
        self._bytes_given = self._bytes_done = 0
        self._is_writing = self._has_warned = self._has_ended = False
        self._recorder: Recorder | None = None

    def flush(self) -> None:
        """Waits until all that was recorded so far is in the store."""
        with self._changed:
            given = self._bytes_given
            self._changed.wait_for(lambda: self._bytes_done >= given)

    def close(self) -> None:
        """Flushes, and ends the recording process. A later step starts another."""
        with self._changed:
            self._changed.wait_for(lambda: self._bytes_done >= self._bytes_given)
            recorder, self._recorder = self._recorder, None
        if recorder:
            recorder.close()

    def _add(self, line: bytes) -> None:
        with self._changed:
            if self._bytes_given - self._bytes_done > LARGEST_BACKLOG:
                raise BufferError("the store does not keep up")
            if not self._is_writing:
                # It is no daemon, so Python does not exit before the backlog is stored.
                threading.Thread(target=self._write, name="hame-sink", daemon=False).start()
                self._is_writing = True
            self._backlog.append(line)
            self._bytes_given += len(line)
            self._changed.notify_all()

    def _write(self) -> None:
        while batch := self._next_batch():
            try:
                self._store(batch)
            finally:
                with self._changed:
                    self._bytes_done += sum(map(len, batch))
                    self._changed.notify_all()

    def _next_batch(self) -> list[bytes]:
        with self._changed:
            self._is_writing = self._changed.wait_for(lambda: bool(self._backlog), LINGER)
            return [self._backlog.popleft() for _ in range(min(BATCH, len(self._backlog)))]

    def _store(self, batch: list[bytes]) -> None:
        if self._has_ended:
            return
        try:
            self._recorder = self._recorder or Recorder(self._program, self.capture_id)
            for refusal in self._recorder.store(batch):
                self._warn(refusal)
        except Exception as error:
            self._has_ended = True
            self._warn(error)

    def _warn(self, why: object) -> None:
        with self._changed:
            is_first, self._has_warned = not self._has_warned, True
        if is_first:  # not through `warnings`, which a filter can make raise
            logging.getLogger("hame").warning(
                "hame: not all calls are recorded in %s: %s", self.capture_id, why
            )


sinks: weakref.WeakSet[TraceSink] = weakref.WeakSet()
sinks_lock = threading.Lock()


def sinks_of(capture_id: str) -> list[TraceSink]:
    """All in this process, whichever `HarnessStore` made them."""
    with sinks_lock:
        return [sink for sink in sinks if sink.capture_id == capture_id]


def leave_recorders_to_parent() -> None:
    global sinks_lock
    sinks_lock = threading.Lock()
    for sink in sinks:
        sink._reset()


os.register_at_fork(after_in_child=leave_recorders_to_parent)
