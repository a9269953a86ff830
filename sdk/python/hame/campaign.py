"""What goes into a campaign, and what comes out."""

from dataclasses import dataclass, field
from pathlib import Path

from ._program import Json, Program, StrPath, record_of
from .errors import HameError


@dataclass(frozen=True)
class Brief:
    """A brief's file. `Hame.build` has the program read it again, and check it."""

    path: Path
    text: str

    @classmethod
    def read(cls, path: StrPath) -> Brief:
        file = Path(path).absolute()
        try:
            return cls(file, file.read_text("utf-8-sig", "replace"))
        except OSError as error:
            raise HameError(f"cannot read the brief {file}: {error.strerror}") from None


@dataclass(frozen=True)
class HarnessRef:
    name: str
    version: str
    hash: str
    source: str


@dataclass(frozen=True)
class Request:
    """What a session asks of the user. `Hame.reply` answers it."""

    campaign: str
    id: int
    session: str
    key: str
    hit: str
    tried: str
    fix: str
    next_steps: str


@dataclass(frozen=True)
class Learned:
    """What `Hame.learn` added to a bank. `commit` is None if it had the campaign already."""

    bank: str
    commit: str | None
    cards: list[Json]
    left_out: list[str]
    procedure: str | None
    no_procedure: str | None


@dataclass(frozen=True)
class Solution:
    """A campaign as it stood when it was opened. What it has not delivered is None."""

    path: Path
    state: str
    stop_reason: str | None
    harness: HarnessRef | None
    metric: str | None
    branch: str | None
    commit: str | None
    score: float | None
    standard_error: float | None
    start_score: float | None
    p_value: float | None
    holdout: Json | None
    verification: Json | None
    attempts: list[Json] = field(repr=False)
    trace: Json = field(repr=False)

    @classmethod
    def open(cls, path: StrPath, *, program: StrPath | None = None) -> Solution:
        return solution_from(path, Program.find(program).ask("trace", path).result())

    def __fspath__(self) -> str:
        return str(self.path)

    def explain(self) -> str:
        """A few rows for a person to read."""
        harness, verdict, holdout = self.harness, self.verification, self.holdout
        rows = {
            "Campaign": self.path,
            "State": self.state,
            "Stopped": self.stop_reason and f"{self.trace['stop_message']} ({self.stop_reason})",
            "Attempts": str(len(self.attempts)),
            "Delivered": self.branch or "nothing yet",
            "Score": self.branch and f"{number(self.score)} (start: {number(self.start_score)})",
            "Note": self.branch and self.trace["solution"]["note"],
            "Holdout": holdout and (holdout["failure"] or number(holdout["score"])),
            "Harness": harness and f"{harness.name} {harness.version} ({harness.hash[:12]})",
            "Verified": verdict and f"{verdict['verdict']}: {verdict['summary']}",
        }
        return "\n".join(f"{name + ':':<11}{one_line(row)}" for name, row in rows.items() if row)


def solution_from(path: StrPath, trace: Json) -> Solution:
    delivered = trace["solution"] or {}
    return record_of(
        Solution,
        delivered | trace,
        path=Path(path).absolute(),
        harness=trace["harness"] and record_of(HarnessRef, trace["harness"]),
        start_score=delivered.get("start", {}).get("score"),
        trace=trace,
    )


def number(score: float | None) -> str:
    return "none" if score is None else f"{score:.10g}"


def one_line(value: object) -> str:
    """Agents wrote some of this, so it may have line breaks and a terminal's escapes."""
    return "".join(each if each.isprintable() else " " for each in str(value))
