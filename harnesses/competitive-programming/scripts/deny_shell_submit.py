"""Denies a submission that is typed in the shell, where the task root has a procedure for it.

It guards against habit, not against intent: it reads the command, and no file that it runs.
"""

import ast
import os
import re
import textwrap
from typing import Any

from contest_hook import DATA, decide
from shell_commands import UNKNOWN, Command, commands_in

PROCEDURE = DATA / "SUBMISSION.md"

# What follows one of these is only text. Any other program may run its arguments, as `env` does.
TAKES_TEXT = {"echo", "printf", "grep", "egrep", "rg", "git", "man", "which", "hame"}
SHELLS = {"sh", "bash", "dash", "zsh", "ksh"}
PYTHON = re.compile(r"i?python[\d.]*|pypy[\d.]*")
SHELL_VARIABLE = re.compile(r"\$(\w+|\{\w+\})")
SUBMITTING_CALL = re.compile(r"competition_submit(_cli|_code)?|competitions_submissions_submit")
SUBMITTING_SDK_CALL = re.compile(r"competition_api_client\.create_(code_)?submission$")
SHELL_CALLS = {"system", "popen", "Popen", "run", "call", "check_call", "check_output"}
SUBMITTING_URL = re.compile(r"kaggle\.com/.*(/submissions/submit|/Create(Code)?Submission)")


def cli_submits(arguments: list[str]) -> bool:
    verbs = [word for word in arguments if not word.startswith("-")][:2]
    wants_help = {"-h", "--help"} & set(arguments)
    return verbs in (["competitions", "submit"], ["c", "submit"]) and not wants_help


def stdin_of(command: Command) -> str:
    """What the command reads, as far as the text shows it."""
    if command.given or not command.upstream:
        return command.given
    program, *arguments = command.upstream.words
    if program in ("echo", "printf"):
        return " ".join(word for word in arguments if not word.startswith("-"))
    return stdin_of(command.upstream) if program in ("cat", "tee") else ""


def code_for(arguments: list[str], command: Command) -> str:
    """The code that an interpreter gets, after -c or else on its stdin."""
    for at, word in enumerate(arguments):
        if re.fullmatch(r"-[A-Za-z]*c[a-z]*", word):
            return next((code for code in arguments[at:] if not code.startswith("-")), "")
    return stdin_of(command)


def literal(node: ast.AST) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(map(literal, node.values))
    if isinstance(node, ast.BinOp):
        return literal(node.left) + literal(node.right)
    return str(node.value) if isinstance(node, ast.Constant) else UNKNOWN


def node_submits(node: ast.AST) -> bool:
    if isinstance(node, ast.List | ast.Tuple):
        return command_submits(Command([literal(each) for each in node.elts]))
    if not isinstance(node, ast.Call):
        return False
    called = ast.unparse(node.func)
    name = called.rpartition(".")[2]
    if name in SHELL_CALLS and node.args:
        return shell_submits(literal(node.args[0]))
    return bool(SUBMITTING_CALL.fullmatch(name) or SUBMITTING_SDK_CALL.search(called))


def python_submits(code: str) -> bool:
    try:
        tree = ast.parse(SHELL_VARIABLE.sub("_", textwrap.dedent(code)))
    except (SyntaxError, ValueError):
        return False
    return any(map(node_submits, ast.walk(tree)))


def command_submits(command: Command) -> bool:
    for at, word in enumerate(command.words):
        program, arguments = os.path.basename(word), command.words[at + 1 :]
        if program in TAKES_TEXT:
            return False
        if (
            (("kaggle" in program or program.startswith("$")) and cli_submits(arguments))
            or (program in SHELLS and shell_submits(code_for(arguments, command)))
            or (program == "eval" and shell_submits(" ".join(arguments)))
            or (PYTHON.fullmatch(program) and python_submits(code_for(arguments, command)))
            or (program in ("curl", "wget") and any(map(SUBMITTING_URL.search, arguments)))
        ):
            return True
    return False


def shell_submits(text: str) -> bool:
    return any(map(command_submits, commands_in(text)))


def objection(event: dict[str, Any]) -> str | None:
    typed = event.get("tool_input", {}).get("command")
    if not (PROCEDURE.is_file() and isinstance(typed, str) and shell_submits(typed)):
        return None
    return (
        "This would submit to the contest directly, spending quota that every lane shares and "
        f"leaving no record in the ledger. Nothing in the command was run. Follow {PROCEDURE}; "
        "the usual way is `hame contest submit FILE --message TEXT`."
    )


if __name__ == "__main__":
    decide(objection)
