"""Runs a package's procedure on the caller's own functions."""

import contextlib
import json
import socket
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ._program import Json, Program, StrPath, command_line, record_of, socket_pair
from ._worker import as_json, serve
from .gateway import name_of
from .sink import TraceSink

Functions = Mapping[str, Callable[..., Any]] | Iterable[Callable[..., Any]]


@dataclass(frozen=True)
class RunResult:
    """How a run ended. It is true if that was a success."""

    status: Literal["success", "handoff", "failure"]
    reason: str | None
    node: str | None
    blackboard: Json
    calls: list[Json]
    model_calls: int
    episode_id: str | None

    def __bool__(self) -> bool:
        return self.status == "success"


def load_package(path: StrPath, *, program: StrPath | None = None) -> Package:
    """Opens a `.jdsl` archive, or a folder with the same files, and refuses a damaged one."""
    return Package(Program.find(program), Path(path).absolute())


class Package:
    def __init__(self, program: Program, path: Path) -> None:
        described = program.ask("package inspect", path).result()
        self._program = program
        self.path = path
        self.name: str = described["name"]
        self.inputs: list[Json] = described.get("inputs", [])
        self.tools: list[str] = described["required_capabilities"]
        self.listing: str = described["listing"]

    def __repr__(self) -> str:
        return f"<Package {self.name} at {self.path}>"

    def run(
        self,
        /,
        *,
        tools: Functions = (),
        predicates: Functions = (),
        mcp: StrPath | None = None,
        model: str | None = None,
        model_url: str | None = None,
        model_plugin: str | None = None,
        dry_run: bool = False,
        read_only: str | Sequence[str] = (),
        require_trusted: bool = False,
        max_calls: int | None = None,
        max_writes: int | None = None,
        max_model_calls: int | None = None,
        max_seconds: float | None = None,
        trace_sink: TraceSink | None = None,
        capture_id: str | None = None,
        episode_id: str | None = None,
        inputs: Mapping[str, object] | None = None,
        **more_inputs: object,
    ) -> RunResult:
        """Calls the functions in this thread. Any other keyword is an input."""
        program = self._program
        if trace_sink:
            trace_sink.flush()
            program = program.with_variables(trace_sink._program.variables)
        given = {**(inputs or {}), **more_inputs}
        bindings = {"tool": by_name(tools), "predicate": by_name(predicates)}
        ours, theirs = socket_pair()
        with ours, theirs:
            words = command_line(
                "package run",
                self.path,
                tools=f"fd:{theirs.fileno()}",
                mcp=mcp,
                model=model,
                model_url=model_url,
                model_plugin=model_plugin,
                dry_run=dry_run,
                read_only=read_only,
                require_trusted=require_trusted,
                max_calls=max_calls,
                max_writes=max_writes,
                max_model_calls=max_model_calls,
                max_seconds=max_seconds,
                capture=capture_id or (trace_sink and trace_sink.capture_id),
                episode=episode_id,
                input={name: self._spell(name, value) for name, value in given.items()},
            )
            answer = program.run(
                words,
                descriptors=[theirs.fileno()],
                meanwhile=lambda: serve_over(ours, theirs, bindings),
            )
        return record_of(RunResult, answer.document())

    def _spell(self, name: str, value: object) -> str:
        """The program reads an input as JSON only if it is declared, and not as a string."""
        text = json.dumps(value, default=as_json)
        if any(each["name"] == name and each.get("type") != "string" for each in self.inputs):
            return text
        return str(json.loads(text)) if text.startswith('"') else text


def by_name(functions: Functions) -> Mapping[str, Any]:
    if isinstance(functions, Mapping):
        return functions
    return {name_of(function): function for function in functions}


def serve_over(
    ours: socket.socket, theirs: socket.socket, bindings: dict[str, Mapping[str, Any]]
) -> None:
    """Until the program hangs up, which a run that is refused does at once."""
    theirs.close()
    with (
        contextlib.suppress(ConnectionError),
        ours.makefile("r", encoding="utf-8") as requests,
        ours.makefile("w", encoding="utf-8") as replies,
    ):
        serve(bindings, requests, replies)
