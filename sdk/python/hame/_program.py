"""Finds the `hame` program, and runs its verbs."""

import dataclasses
import json
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from .errors import HameError

Json = dict[str, Any]
StrPath = str | os.PathLike[str]


def text_of(value: object) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def flags(**values: object) -> Iterator[str]:
    """Words in which no value can be taken for a flag. A list or a mapping repeats its flag."""
    for name, value in values.items():
        flag = "--" + name.replace("_", "-")
        if value is None or value is False:
            continue
        if value is True:
            yield flag
        elif isinstance(value, Mapping):
            yield from (f"{flag}={key}={text_of(each)}" for key, each in value.items())
        elif isinstance(value, Sequence) and not isinstance(value, str):
            for each in value:
                yield from flags(**{name: each})
        else:
            # With nothing after its `=`, a flag would take the next word.
            yield from [f"{flag}={text}"] if (text := text_of(value)) else [flag, ""]


def record_of[Record](kind: type[Record], document: Json, **others: Any) -> Record:
    """The dataclass `kind`, with its fields from `document`. A missing one is None."""
    return kind(**{name: document.get(name) for name in kind.__annotations__} | others)


@dataclasses.dataclass(frozen=True)
class Answer:
    code: int
    output: str

    def document(self) -> Any:
        """What a verb printed about its work, whether or not that went well."""
        try:
            document = json.loads(self.output)
        except ValueError:
            raise self.failure() from None
        if self.code != 0 and isinstance(document, dict) and "error" in document:
            raise HameError(document["error"])
        return document

    def result(self) -> Any:
        """The document of a verb that succeeded."""
        document = self.document()
        if self.code != 0:
            raise self.failure()
        return document

    def failure(self) -> HameError:
        if self.code < 0:
            return HameError(f"hame was killed by signal {-self.code}")
        return HameError(f"hame exited with {self.code} and no answer; its stderr may say why")


@dataclasses.dataclass(frozen=True)
class Program:
    path: str
    options: tuple[str, ...] = ()
    variables: Mapping[str, str] = dataclasses.field(default_factory=dict, repr=False)

    @classmethod
    def find(cls, given: StrPath | None = None) -> Program:
        name = os.fspath(given or os.environ.get("HAME_PROGRAM") or "hame")
        if path := shutil.which(os.path.expanduser(name)):
            return cls(os.path.abspath(path))
        raise HameError(
            f"cannot find the program {name!r}, which this package does not include; "
            "put `hame` on PATH, or give its path as $HAME_PROGRAM or as program="
        )

    def with_variables(self, variables: Mapping[str, str]) -> Program:
        return dataclasses.replace(self, variables={**self.variables, **variables})

    def start(self, words: Sequence[str], **how: Any) -> subprocess.Popen[bytes]:
        command = [self.path, *self.options, *words]
        try:
            return subprocess.Popen(command, env={**os.environ, **self.variables}, **how)
        except (OSError, ValueError) as error:
            raise HameError(f"cannot start {self.path}: {error}") from None

    def run(
        self,
        words: Sequence[str],
        stdin: str = "",
        descriptors: Sequence[int] = (),
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Answer:
        """Runs to its end, with our stderr. No pipe can fill up during `meanwhile`."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
            given.write(stdin.encode())
            given.seek(0)
            process = self.start(words, stdin=given, stdout=printed, pass_fds=descriptors)
            try:
                meanwhile()
                process.wait()
            finally:
                stop(process)
            printed.seek(0)
            return Answer(process.returncode, printed.read().decode(errors="replace"))

    def ask(self, verb: str, /, *operands: StrPath, **options: object) -> Answer:
        return self.run(command_line(verb, *operands, **options))


def command_line(verb: str, /, *operands: StrPath, **options: object) -> list[str]:
    words = [text_of(each) for each in operands]
    fence = ["--"] if any(word.startswith("-") for word in words) else []
    return [*verb.split(), "--json", *flags(**options), *fence, *words]


def socket_pair() -> tuple[socket.socket, socket.socket]:
    """Two ends that block, whatever `socket.setdefaulttimeout` says."""
    ends = socket.socketpair()
    for end in ends:
        end.setblocking(True)
    return ends


def stop(process: subprocess.Popen[bytes]) -> None:
    """Lets it end cleanly, unless Ctrl-C comes again."""
    try:
        # It may have had SIGINT from the terminal, and a second one would kill it.
        process.terminate()
        process.wait()
    finally:
        process.kill()
        process.wait()
