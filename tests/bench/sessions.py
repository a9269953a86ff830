"""A harness of a usual size, and sessions whose host only prints a recorded stream."""

import json
import shutil
from pathlib import Path

DATA = Path(__file__).resolve().parents[1] / "data"
HOSTS = ("claude-code", "codex", "gemini-cli", "opencode")


def write_harness(folder: Path, skills: int) -> Path:
    """With a server, a delegate and hooks. Each skill has 8 kB of text, and two more files."""
    shutil.copytree(DATA / "probe", folder)
    names = ["greet", *(f"skill-{number}" for number in range(1, skills))]
    body = "Measure first, and then decide what to change.\n" * 170
    for name in names:
        (folder / "skills" / name / "scripts").mkdir(parents=True)
        front = f"---\nname: {name}\ndescription: {'When to use it. ' * 15}\nlicense: MIT\n---\n"
        (folder / "skills" / name / "SKILL.md").write_text(front + body)
        (folder / "skills" / name / "scripts/run.py").write_text(body)
        (folder / "skills" / name / "reference.md").write_text(body)
    manifest = (folder / "harness.yaml").read_text().replace("[greet]", json.dumps(names))
    # Running hooks is not staging, so they are listed for another module.
    (folder / "harness.yaml").write_text(manifest.replace("    hooks:", "  setup:\n    hooks:"))
    servers = folder / "mcp.json"
    servers.write_text(servers.read_text().replace("PROBE_SECRET", "PROBE_SECRET:-"))
    return folder


def run_words(folder: Path, harness: str, host: str) -> list[str]:
    program = folder / f"{host}.sh"
    program.write_text(f"#!/bin/sh\nexec cat '{DATA}/hosts/{host}/done.jsonl'\n")
    program.chmod(0o755)
    project = folder / f"project-{host}"
    shutil.rmtree(folder / "state/sessions", ignore_errors=True)
    project.mkdir(exist_ok=True)
    host_flags = ["--host", host, "--host-option", f"program={program}"]
    return ["harness", "run", harness, "Go", "--dir", str(project), *host_flags]
