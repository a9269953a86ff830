"""A solution that runs as a service."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._program import Answer, Json, Program, StrPath, command_line
from ._worker import as_json
from .errors import HameError

# A value of None is left for the program to find, in the environment or .env.
Environment = Mapping[str, str | None]


class Deployment:
    """From `Hame.deploy` or `Hame.deployments`. The service outlives this process."""

    def __init__(
        self, program: Program, campaign: StrPath, record: Json, env: Environment | None = None
    ) -> None:
        self._program = program
        self._env = dict(env or {})
        self.campaign = Path(campaign).absolute()
        self.number: int = record["number"]
        self.target: str = record["target"]
        self.branch: str = record["branch"]
        self.url: str | None = record["url"] or None

    def __repr__(self) -> str:
        return f"<Deployment {self.number} of {self.branch}, on {self.target}>"

    def call(self, request: object) -> Any:
        """Sends a request as JSON, and returns the reply."""
        words = self._words(call="-")
        return self._program.run(words, json.dumps(request, default=as_json)).result()

    def status(self) -> str:
        """Its state now, by a health check: `running`, `stopped`, `failed` and so on."""
        for record in self._program.run(self._words(status=True)).result()["deployments"]:
            return str(record["state"])
        raise HameError(f"{self.campaign} no longer has deployment {self.number}")

    def logs(self) -> str:
        return str(self._program.run(self._words(logs=True)).result()["log"])

    def stop(self) -> None:
        self._program.run(self._words(stop=True)).result()

    def start(self, env: Environment | None = None) -> None:
        """Starts it with no session. `env` is added to the values that this object was given."""
        self._env |= env or {}
        program, names = pass_environment(self._program, self._env)
        if not env and self.status() == "running":
            names = []  # naming any would restart it
        self.url = running(program.run(self._words(start=True, env=names)))["url"] or None

    def _words(self, **action: object) -> list[str]:
        return command_line("deploy", self.campaign, deployment=self.number, **action)


def pass_environment(program: Program, env: Environment) -> tuple[Program, list[str]]:
    """Values go in the environment, since other users can read a command line."""
    values = {name: str(value) for name, value in env.items() if value is not None}
    # The program takes an empty variable for an unset one.
    names = [f"{name}=" if values.get(name) == "" else name for name in env]
    return program.with_variables(values), names


def running(answer: Answer) -> Json:
    record: Json = answer.document()
    if answer.code != 0:
        raise HameError(f"deployment {record['number']} failed: {record['failure']}")
    return record
