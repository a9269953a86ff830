"""A made-up user, with a home, a project and a harness, who runs sessions on the host."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from isolation import end_with_parent
from scripted_model import ScriptedModel
from wire_formats import Json

USUAL_VARIABLES = {
    "ANTHROPIC_BASE_URL": "{url}",
    "OPENAI_BASE_URL": "{url}/v1",
    "OPENAI_API_BASE": "{url}/v1",
    "GOOGLE_GEMINI_BASE_URL": "{url}",
    "CLAUDE_CODE_MAX_RETRIES": "0",  # or it, and CLIs built on it, retry a 401 for minutes
}
SECONDS_TO_REACH = 45
USUAL_KEYS = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"]


class CannotRun(Exception):
    pass


@dataclass
class Subject:
    """The adapter to check, and how its CLI is pointed at a model."""

    hame: str
    host: str
    facts: Json
    plugin: str
    options: dict[str, str]
    model: str
    variables: dict[str, str]
    home: str
    shell_tool: str  # TOOL:ARGUMENT, or ""

    @property
    def has_skills(self) -> bool:
        return bool(self.facts.get("skills_folder"))

    @property
    def has_servers(self) -> bool:
        return bool(self.facts.get("reach", {}).get("server"))

    def fires(self, event: str) -> bool:
        return event in self.facts.get("hook_events", [])


class Workplace:
    def __init__(self, subject: Subject, folder: Path, model: ScriptedModel) -> None:
        self.subject, self.folder, self.model, self.url = subject, folder, model, model.url
        self.project, self.harness = folder / "project", folder / "harness"
        self.secret = secrets.token_hex(12)
        for name in ("project", "home", "bin", "tmp"):
            (folder / name).mkdir()
        # Under a name of its own, so that a CLI in Python keeps its python3.
        (folder / "bin/live-python").symlink_to(os.path.realpath(sys.executable))
        self.write_harness()
        if subject.home:
            self.copy(Path(subject.home), folder / "home")

    def copy(self, source: Path, target: Path) -> None:
        for parent, _, names in os.walk(source, followlinks=True):
            for path in (Path(parent, name) for name in names):
                if path.is_file():
                    copy = target / path.relative_to(source)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(path.read_bytes().replace(b"{url}", self.url.encode()))
                    shutil.copymode(path, copy)

    def write_harness(self) -> None:
        self.copy(Path(__file__).parent / "harness", self.harness)
        parts = {
            "skills": ["live-skill"] if self.subject.has_skills else [],
            "mcp_servers": ["liveserver"] if self.subject.has_servers else [],
            # Hame fires Stop for a host that does not.
            "hooks": ["send-back", *(["deny"] if self.subject.fires("PreToolUse") else [])],
        }
        manifest = {
            "schema_version": 1,
            "name": "live-check",
            "version": "1.0.0",
            "description": "Checks a host adapter.",
            "modules": {"implementation": parts},
        }
        (self.harness / "harness.yaml").write_text(json.dumps(manifest))

    def environment(self) -> dict[str, str]:
        keys = self.subject.facts.get("keys", [])
        keys = [key for key in keys if key != "*"] + (USUAL_KEYS if "*" in keys else [])
        variables = {
            "HOME": str(self.folder / "home"),
            "HAME_HOME": str(self.folder / "hame"),
            "TMPDIR": str(self.folder / "tmp"),
            "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}",
            "LIVE_SECRET": self.secret,
        }
        variables |= dict.fromkeys(keys, "dummy-key") | USUAL_VARIABLES | self.subject.variables
        return {name: value.replace("{url}", self.url) for name, value in variables.items()}

    def run(self, prompt: str, minutes: int, *flags: str) -> Json:
        """The result of `harness run --json`."""
        subject = self.subject
        words = [subject.hame, "harness", "run", str(self.harness), prompt, "--json", *flags]
        words += ["--host", subject.host, "--dir", str(self.project), "--minutes", str(minutes)]
        words += ["--plugin", subject.plugin] if subject.plugin else []
        words += ["--model", subject.model] if subject.model else []
        for key, value in subject.options.items():
            words += ["--host-option", f"{key}={value.replace('{url}', self.url)}"]
        with subprocess.Popen(
            words,
            cwd=self.folder,
            env=self.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            preexec_fn=end_with_parent,
        ) as process:
            try:
                output, errors = process.communicate(timeout=SECONDS_TO_REACH)
            except subprocess.TimeoutExpired:
                if not self.model.requests:  # it may try its vendor's address for ever
                    process.terminate()
                output, errors = process.communicate()
        with contextlib.suppress(ValueError):
            if "status" in (result := json.loads(output)):
                return dict(result)
        why = errors.strip() or output.strip()
        raise CannotRun(f"`hame harness run` ended with status {process.returncode}: {why}")

    def payloads(self, event: str) -> list[Json]:
        """What the harness's hook for this event has been given."""
        log = self.project / f"{event}.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def files_with_secret(self) -> set[str]:
        found = set()
        for parent, _, names in os.walk(self.folder):
            for path in (Path(parent, name) for name in names):
                with contextlib.suppress(OSError):  # the CLI may be deleting it
                    is_plain = path.is_file() and not path.is_symlink()
                    if is_plain and self.secret.encode() in path.read_bytes():
                        found.add(str(path.relative_to(self.folder)))
        return found
