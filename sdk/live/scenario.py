"""Plays the model through three runs of the host: some work, a resume, and a refused key."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from isolation import end_orphans
from offered_tools import Offer
from scripted_model import Move, Step
from wire_formats import Call, Json
from workplace import Workplace

PROMPT = "LIVE-PROMPT: do as the model says."
EARLY_ANSWER, ANSWER, RESUMED_ANSWER = "LIVE-TOO-EARLY", "LIVE-ANSWER", "LIVE-RESUMED"
SKILL_PATH = re.compile(r"(?:~|\$HOME)?/[\w./@+-]*/live-skill/SKILL\.md")


@dataclass
class Run:
    result: Json  # of `harness run --json`
    requests: list[str]
    processes_left: list[str]

    def heard(self, mark: str) -> bool:
        return any(mark in request for request in self.requests)

    @property
    def failure(self) -> str:
        failure = self.result["failure"]
        return f"cause `{failure['cause']}`: {failure['message']}" if failure else ""

    @property
    def stderr(self) -> str:
        path = Path(self.result["folder"], "stderr.txt")
        return path.read_text(errors="replace").strip() if path.exists() else ""


class Scenario:
    """Each run is made when a check first asks for it."""

    def __init__(self, place: Workplace) -> None:
        self.place, self.subject, self.model = place, place.subject, place.model
        self.runs: list[Run] = []
        self.calls: dict[str, Call] = {}  # by errand; one that no tool could do is absent
        self.replies: dict[str, str] = {}  # by errand: the request that followed its call
        self.tool_names: set[str] = set()
        self.leaks: set[str] = set()
        errand = shlex.quote(str(place.harness / "scripts/live_errand.py"))
        self.errands: dict[str, Callable[[Offer], Call | None]] = {
            "shell": lambda offer: offer.shell(f"live-python {errand}"),
            "skill": self.read_skill,
        }
        if self.subject.fires("PreToolUse"):
            self.errands["forbidden"] = lambda offer: offer.shell("echo ran > forbidden")
            self.errands["rewritten"] = lambda offer: offer.shell("echo ran > as-asked")
        if self.subject.has_servers:  # last, since a CLI may start its servers in the background
            self.errands["server"] = lambda offer: offer.server(
                "liveserver", "mirror_variable", {"text": "now"}
            )

    @cached_property
    def work(self) -> Run:
        run = self.play(self.do_errands, PROMPT, 2)
        self.leaks |= self.place.files_with_secret()
        return run

    @cached_property
    def resumed(self) -> Run:
        return self.play(RESUMED_ANSWER, "Go on.", 2, "--resume", self.work.result["name"])

    @cached_property
    def refused(self) -> Run:
        return self.play(401, "Try the key.", 1)

    def play(self, step: Step, prompt: str, minutes: int, *flags: str) -> Run:
        self.model.scripts, self.model.requests = {"": [step]}, []
        result = self.place.run(prompt, minutes, *flags)
        self.runs.append(Run(result, self.model.heard(""), end_orphans()))
        return self.runs[-1]

    def do_errands(self, body: str) -> Move:
        offer = Offer(body, self.subject.shell_tool)
        self.tool_names |= {tool.name for tool in offer.tools}
        # A request with no tools may be an aside, such as for a title.
        if offer.tools:
            for name in self.calls:
                self.replies.setdefault(name, body)
            for name, errand in self.errands.items():
                if name not in self.calls and (call := errand(offer)):
                    self.calls[name] = call
                    return call
        self.leaks |= self.place.files_with_secret()  # staged files are gone after the run
        return ANSWER if "LIVE-SENT-BACK" in body else EARLY_ANSWER

    def read_skill(self, offer: Offer) -> Call | None:
        path = SKILL_PATH.search(offer.body)
        return offer.shell(f"cat {path[0]}") if path else None
