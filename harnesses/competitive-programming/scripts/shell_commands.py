"""Splits shell text into the simple commands that it would run. Nothing is expanded."""

import re
from dataclasses import dataclass, field

BLANK = re.compile(r"(?:[ \t\r]|\\\r?\n)+|#.*")
REDIRECTION = re.compile(r"(?:\d*|&)(<<<|<<-?|[<>]+[&|]?)[ \t]*")
OPERATOR = re.compile(r"\|\||\|&?|[;&()\n]")
SINGLE_QUOTED = re.compile(r"\$?'([^']*)'?")
BACKQUOTED = re.compile(r"`((?:[^`\\]|\\.)*)`?", re.DOTALL)
ESCAPE = re.compile(r"\\(?:\r?\n|(.))")
ESCAPE_IN_QUOTES = re.compile(r'\\(?:\r?\n|([$`"\\]))')
ENDS_A_WORD = " \t\r\n;&|()<>"
UNKNOWN = "$_"  # stands for the output of a command substitution


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    given: str = ""  # its here-document or here-string
    upstream: "Command | None" = None  # the command that is piped into it


class Reader:
    def __init__(self, text: str, found: list[Command]) -> None:
        self.text, self.at, self.found = text, 0, found

    def take(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        if match := re.compile(pattern).match(self.text, self.at):
            self.at = match.end()
        return match

    def script(self, nested: bool = False) -> None:
        """Reads to the end, or to the parenthesis that closes a substitution."""
        command, depth = Command(), 0
        documents: list[tuple[Command, str, bool]] = []
        while self.at < len(self.text) and not (nested and depth < 0):
            if self.take(BLANK):
                continue
            if redirection := self.take(REDIRECTION):
                quoted = self.text.startswith(("'", '"', "\\"), self.at)
                target = self.word()
                if redirection[1] == "<<<":
                    command.given = target
                elif redirection[1].startswith("<<"):
                    documents.append((command, target, quoted))
            elif operator := self.take(OPERATOR):
                depth += {"(": 1, ")": -1}.get(operator[0], 0)
                while operator[0] == "\n" and documents:
                    self.document(*documents.pop(0))
                if command.words:
                    self.found.append(command)
                    command = Command(upstream=command if operator[0] in ("|", "|&") else None)
            else:
                command.words.append(self.word())
        if command.words:
            self.found.append(command)

    def document(self, command: Command, marker: str, quoted: bool) -> None:
        body = self.take(rf"(?sm)(.*?)(?:^\t*{re.escape(marker)}\r?$|\Z)")
        text = body[1] if body else ""
        command.given = text if quoted else Reader(text, self.found).until("")

    def word(self) -> str:
        parts = []
        while self.at < len(self.text) and self.text[self.at] not in ENDS_A_WORD:
            if literal := self.take(SINGLE_QUOTED):
                parts.append(literal[1])
            elif self.take('"'):
                parts.append(self.until('"'))
            else:
                parts.append(self.piece(ESCAPE))
        return "".join(parts)

    def until(self, quote: str) -> str:
        """Reads text in which only substitutions and some escapes are special."""
        parts = []
        while self.at < len(self.text) and not (quote and self.take(quote)):
            parts.append(self.piece(ESCAPE_IN_QUOTES))
        return "".join(parts)

    def piece(self, escape: re.Pattern[str]) -> str:
        if escaped := self.take(escape):
            return escaped[1] or ""
        if self.take(r"\$\("):
            self.script(nested=True)
            return UNKNOWN
        if inner := self.take(BACKQUOTED):
            Reader(inner[1], self.found).script()
            return UNKNOWN
        self.at += 1
        return self.text[self.at - 1]


def commands_in(text: str) -> list[Command]:
    found: list[Command] = []
    Reader(text, found).script()
    return found
