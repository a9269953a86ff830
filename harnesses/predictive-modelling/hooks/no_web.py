"""Denies the web tools, and shell commands that plainly fetch from another machine.

It reads only the text of a call. It stops a habit, and is no firewall.
"""

import ipaddress
import json
import re
import sys
from pathlib import PurePath

from shell_commands import commands_in

REASON = (
    "This session works without the web, so that no outside data or labels reach the model: {}. "
    "Use kapso_datasets/, prepared/ and what is installed. If something is missing, ask the user."
)
URL = re.compile(r"\b(?:https?|ftps?|ssh|git|s3|gs|hf|wss?)://[^\s'\"<>)]+", re.IGNORECASE)
HOST = re.compile(r"(?:[\w+]+://)?(?:[^/@\s]*@)?(\[[^\]]*\]|[^/:?#\s]*)")
BARE_ADDRESS = re.compile(r"(?:[\w.-]+@)?[\w-]+(?:\.[\w-]+)+(?:[:/?].*)?")
REMOTE_PATH = re.compile(r"(?:[\w.-]+@)?[\w.-]+:.*")
CODE_FETCHES = re.compile(r"urlopen|urlretrieve|requests\.|httpx\.|fetch\(|read[_.]\w+\(|download")
INTERPRETER = re.compile(r"python[\d.]*|node|Rscript|ruby|perl|julia")
INSTALLER = re.compile(r"pip[\d.]*|pipx|uv|poetry|conda|(micro)?mamba|npm|yarn|apt(-get)?|cargo")

SHELLS = {"sh", "bash", "dash", "zsh", "eval"}
KEYWORDS = {"if", "then", "else", "elif", "while", "until", "do", "!", "{"}
WRAPPERS = {"env", "sudo", "time", "timeout", "nice", "nohup", "exec", "command", "xargs"}
FETCHERS = {"curl", "wget", "aria2c", "http", "https", "lynx", "w3m", "nc", "ssh", "sftp", "ftp"}
# Their options whose value may look like an address and is none.
VALUE_OPTION = re.compile(
    r"-[a-zA-Z]*[odHFTAm]|--(output|data|header|form|json|upload|user-agent|post|max-time)[\w-]*"
)
INSTALLS = {"install", "download", "add", "create", "update", "upgrade", "sync", "ci"}
OFFLINE = {"--no-index", "--offline"}
HUBS = {"kaggle", "hf", "huggingface-cli", "gdown", "gh", "gsutil"}
GIT_FETCHES = {"clone", "fetch", "pull", "ls-remote", "submodule"}


def is_remote(address: str) -> bool:
    found = HOST.match(address)
    host = found[1].strip("[]").lower() if found else ""
    if not host or host == "localhost" or host.endswith(".localhost") or "$" in host:
        return False
    try:
        number = ipaddress.ip_address(host)
    except ValueError:
        return True
    return not (number.is_loopback or number.is_unspecified)


def first_remote(addresses: list[str]) -> str | None:
    return next((f"it reaches {each[:80]}" for each in addresses if is_remote(each)), None)


def unwrapped(words: list[str]) -> list[str]:
    """Without the assignments, keywords and wrappers that come before the program."""
    for at, word in enumerate(words):
        if word == "command" and words[at + 1 : at + 2] in (["-v"], ["-V"]):
            break
        if word not in KEYWORDS | WRAPPERS and not re.fullmatch(r"\w+=.*|-.*|[\d.]+[smh]?", word):
            return words[at:]
    return []


def fetch_in_code(code: str) -> str | None:
    return first_remote(URL.findall(code)) if CODE_FETCHES.search(code) else None


def fetch_in_command(words: list[str], given: str = "") -> str | None:
    """Why a command fetches, if it does. `given` is its standard input."""
    path, *rest = unwrapped(words) or [""]
    program = PurePath(path).name
    plain = [word for word in rest if not word.startswith("-")]
    if program in SHELLS:
        return fetch_in_script(
            "\n".join([" ".join(rest)] if program == "eval" else [*plain, given])
        )
    if INTERPRETER.fullmatch(program):
        if rest[:1] == ["-m"]:
            return fetch_in_command(rest[1:])
        return fetch_in_code("\n".join([*rest, given]))
    if {"--help", "--version"} & {*rest}:
        return None
    if program in FETCHERS:
        addresses = [
            word
            for before, word in zip(["", *rest], rest, strict=False)
            if not VALUE_OPTION.fullmatch(before) and (program, before[-1:]) != ("wget", "O")
        ]
        urls = [word for word in addresses if URL.match(word.removeprefix("--url="))]
        urls = [word.removeprefix("--url=") for word in urls]
        return first_remote(urls or list(filter(BARE_ADDRESS.fullmatch, addresses)))
    if program in ("scp", "rsync") or (program == "git" and GIT_FETCHES & {*plain[:2]}):
        return first_remote(list(filter(REMOTE_PATH.fullmatch, plain)))
    if INSTALLER.fullmatch(program):
        if plain[:1] == ["run"]:
            return fetch_in_command(rest[rest.index("run") + 1 :])
        if INSTALLS & {*plain[:2]} and not OFFLINE & {*rest}:
            return f"{program} would contact a package registry"
    return f"{program} is a client of an online service" if program in HUBS and plain else None


def fetch_in_script(script: str) -> str | None:
    reasons = (fetch_in_command(each.words, each.given) for each in commands_in(script))
    return next(filter(None, reasons), None)


def objection(payload: object) -> str | None:
    match payload:
        case {"tool_name": "WebFetch", "tool_input": {"url": str() as url}}:
            return first_remote([url])
        case {"tool_name": "WebFetch" | "WebSearch" as tool}:
            return f"{tool} is switched off"
        case {"tool_input": {"command": str() as script}}:
            return fetch_in_script(script)
        case {"tool_input": {"command": list() as words}}:
            return fetch_in_command(list(map(str, words)))
    return None


def main() -> int:
    try:
        reason = objection(json.loads(sys.stdin.buffer.read().decode(errors="replace")))
    except (ValueError, RecursionError):
        return 0
    if reason:
        print(REASON.format(reason), file=sys.stderr)
    return 2 if reason else 0


if __name__ == "__main__":
    sys.exit(main())
