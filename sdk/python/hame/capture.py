"""The capture store, and the life of a capture."""

import json
from pathlib import Path

from ._program import Json, Program, StrPath
from .errors import HameError
from .sink import TraceSink, sinks_of


class HarnessStore:
    """The store under `root`, as $JDSL_HARNESS_HOME names it; by default the program's own."""

    def __init__(self, root: StrPath | None = None, *, program: StrPath | None = None) -> None:
        self.root = None if root is None else Path(root).expanduser().absolute()
        moved = {"JDSL_HARNESS_HOME": str(self.root)} if self.root else {}
        self._program = Program.find(program).with_variables(moved)
        self._sinks: dict[str, TraceSink] = {}

    def sink(self, capture_id: str) -> TraceSink:
        """The capture is made by the first step, if it is new."""
        return self._sinks.setdefault(capture_id, TraceSink(self._program, capture_id))

    def captures(self) -> list[Json]:
        for sink in list(self._sinks.values()):
            sink.flush()
        return list(self._program.ask("capture list").result())

    def _flushed(self, capture_id: str) -> Program:
        for sink in sinks_of(capture_id):
            sink.flush()
        return self._program


class CaptureCoordinator:
    """Each method sees all that this process has recorded before it."""

    def __init__(self, store: HarnessStore) -> None:
        self.store = store

    def start(
        self,
        *,
        capture_id: str | None = None,
        host: str = "jdsl",
        adapter: str = "runtime",
        note: str | None = None,
    ) -> str:
        """Starts a capture, and returns its id."""
        answer = self.store._program.ask(
            "capture start", capture=capture_id, host=host, adapter=adapter, note=note
        )
        return str(answer.result()["capture_id"])

    def mark_outcome(
        self,
        capture_id: str,
        episode_id: str,
        *,
        reward: float | None = None,
        verdict: str | None = None,
    ) -> None:
        """Labels an episode. A reward of 1 or more is a success, as is the verdict `pass`."""
        number = None if reward is None else float(reward)
        self.store._flushed(capture_id).ask(
            "capture outcome", capture_id, episode_id, reward=number, verdict=verdict
        ).result()

    def finish(self, capture_id: str) -> None:
        """Closes the capture to new steps. Labels can still be added."""
        for sink in sinks_of(capture_id):
            sink.close()
        self.store._program.ask("capture finish", capture_id).result()

    def lineage(self, capture_id: str) -> Json:
        """Value flows, candidates and retries, as `hame capture inspect` finds them."""
        return dict(self.store._flushed(capture_id).ask("capture inspect", capture_id).result())

    def summary(self, capture_id: str) -> Json:
        """`events`, `episodes`, `fidelity`, and `outcomes` by episode."""
        # No verb prints this, but the control plane has it.
        call = {"name": "jdsl_capture_summary", "arguments": {"capture_id": capture_id}}
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        answer = self.store._flushed(capture_id).run(["harness", "mcp"], line + "\n")
        result = answer.result()["result"]
        if result.get("isError"):
            raise HameError(result["content"][0]["text"])
        return dict(json.loads(result["content"][0]["text"]))
