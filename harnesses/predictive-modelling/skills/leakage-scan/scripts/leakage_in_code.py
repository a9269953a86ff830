"""Follows paths and held-back data through source code, without running it."""

import ast
import json
import os
import re
import tokenize
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from leakage_evidence import Evidence

EVALUATOR = "kapso_evaluation"
NOT_THE_SOLUTION = {EVALUATOR, "kapso_datasets", "prepared", "node_modules", "site-packages"}
OTHER_SOURCES = {".sh", ".r", ".jl", ".sql", ".c", ".cc", ".cpp", ".rs", ".go", ".java", ".js"}
READS_LABELS = "reads-held-back-labels"
FITS_HELD_BACK = "fits-on-held-back-rows"

READ = re.compile(r"open|read|load|(read|load|scan)_\w+|loadtxt|genfromtxt|fromfile|copy(file|2)")
FIT = re.compile(r"fit|fit_\w+|partial_fit|train|cross_val\w+")
JOIN = re.compile(r"concat|concatenate|vstack|row_stack|append|extend|merge|join|union|chain")
STATISTIC = re.compile(r"f?mean|median|std|var|quantile|value_counts|qcut|factorize|Counter")
PATH = re.compile(r"\w*Path|str|join|joinpath|resolve|absolute|abspath|format|r?glob|iterdir")
RUN = re.compile(r"run|call|check_call|check_output|system|Popen")
SELECT = {"drop", "dropna", "query", "filter", "head", "tail", "sample", "take", "get", "pop"}
NO_ROWS = {"columns", "shape", "dtypes", "dtype", "fieldnames", "len", "keys", "print", "range"}
DATA_KEYWORD = re.compile(r"[Xxy]|data|dtrain|evals|\w+_sets?|\w+_data|[Xy]_\w+")
MOST_WORDS = 32


@dataclass(frozen=True)
class Value:
    """What is known of an expression."""

    words: tuple[str, ...] = ()  # the parts of the path that it may be
    held_back: str = ""  # where held-back rows in it were read
    other_rows: bool = False
    sure: bool = True
    items: "tuple[Value, ...] | None" = None

    @property
    def has_rows(self) -> bool:
        return bool(self.held_back) or self.other_rows

    def rows(self) -> "Value":
        return replace(self, words=(), items=None)

    def part(self) -> "Value":
        """A part of a mixture may be just its training rows."""
        return replace(self, items=None, sure=self.sure and not self.other_rows)


def merged(values: Iterable[Value]) -> Value:
    values = list(values)
    held = [value for value in values if value.held_back]
    return Value(
        words=tuple(word for value in values for word in value.words)[-MOST_WORDS:],
        held_back=held[0].held_back if held else "",
        other_rows=any(value.other_rows for value in values),
        sure=any(value.sure for value in held) if held else all(value.sure for value in values),
    )


def sequence(items: list[Value]) -> Value:
    return replace(merged(items), items=tuple(items) if len(items) <= MOST_WORDS else None)


def either(values: list[Value]) -> Value:
    """One of several, as after a branch."""
    if len(set(values)) == 1:
        return values[0]
    is_sure = all(value.held_back and value.sure for value in values)
    return replace(merged(values), sure=is_sure)


Scope = dict[str, Value]


@dataclass(frozen=True)
class Forbidden:
    labels: list[str]
    held_back: list[str]

    def labels_in(self, words: Iterable[str]) -> str:
        path = f"/{'/'.join(words)}/"
        return next((each for each in self.labels if f"/{each.strip('/')}/" in path), "")

    def is_held_back(self, words: Iterable[str]) -> bool:
        if self.held_back:
            return any(word in self.held_back for word in words)
        return any(re.fullmatch(r"(test|holdout)\.[\w.]+", word) for word in words)


class Flow:
    """Walks one file in the order in which it would run, into the functions that it defines."""

    def __init__(self, name: str, source: str, forbidden: Forbidden, evidence: Evidence) -> None:
        self.name, self.forbidden, self.evidence = name, forbidden, evidence
        self.lines = source.split("\n")
        self.tree = ast.parse(source)
        self.definitions = [n for n in ast.walk(self.tree) if isinstance(n, ast.FunctionDef)]
        self.functions = {n.name: n for n in self.tree.body if isinstance(n, ast.FunctionDef)}
        self.globals: Scope = {}
        self.results: dict[tuple[ast.FunctionDef, tuple[tuple[str, Value], ...]], Value] = {}
        self.returns: dict[ast.FunctionDef, list[Value]] = {}  # of the calls under way
        self.call_lines: list[int] = []

    def scan(self) -> None:
        self.run(self.tree.body, self.globals)
        for function in self.definitions:
            if all(function is not entered for entered, _ in self.results):
                self.enter(function, [], {})

    def note(self, rule: str, node: ast.expr | ast.stmt, what: str, sure: bool) -> None:
        code = self.lines[node.lineno - 1].strip()[:160]
        what += "".join(f", called from line {line}" for line in reversed(self.call_lines))
        self.evidence.add(rule, f"{self.name}:{node.lineno}: {what}: {code}", sure=sure)

    def run(self, nodes: Iterable[ast.AST], scope: Scope) -> None:
        for node in nodes:
            match node:
                case ast.FunctionDef():
                    pass
                case ast.Import() | ast.ImportFrom():
                    module = getattr(node, "module", None) or ""
                    for alias in node.names:
                        if path := self.forbidden.labels_in(f"{module}.{alias.name}".split(".")):
                            self.note(READS_LABELS, node, f"imports from {path}", True)
                case ast.Assign():
                    value = self.value(node.value, scope)
                    for target in node.targets:
                        self.bind(target, value, scope)
                case ast.AnnAssign(value=ast.expr() as given):
                    self.bind(node.target, self.value(given, scope), scope)
                case ast.AugAssign():
                    both = merged(self.value(each, scope) for each in (node.target, node.value))
                    self.bind(node.target, both, scope)
                case ast.withitem(optional_vars=ast.expr() as target):
                    self.bind(target, self.value(node.context_expr, scope), scope)
                case ast.For():
                    for _ in self.turns(node.target, node.iter, scope):
                        self.run(node.body, scope)
                    self.run(node.orelse, scope)
                case ast.If():
                    self.value(node.test, scope)
                    other = dict(scope)
                    self.run(node.body, scope)
                    self.run(node.orelse, other)
                    for name, value in other.items():
                        scope[name] = either([scope.get(name, value), value])
                case ast.Return(value=ast.expr() as given) if self.returns:
                    value = self.value(given, scope)
                    next(reversed(self.returns.values())).append(value)
                case ast.expr():
                    self.value(node, scope)
                case _:
                    self.run(ast.iter_child_nodes(node), scope)

    def bind(self, target: ast.expr, value: Value, scope: Scope) -> None:
        if isinstance(target, ast.Name):
            scope[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            size = len(target.elts)
            items = value.items if value.items and len(value.items) == size else None
            for each, item in zip(target.elts, items or [value.part()] * size, strict=True):
                self.bind(each, item, scope)

    def turns(self, target: ast.expr, source: ast.expr, scope: Scope) -> Iterator[None]:
        """Binds a loop's variable to each known item in turn."""
        value = self.value(source, scope)
        for item in value.items or [value]:
            self.bind(target, item, scope)
            yield

    def value(self, node: ast.expr, scope: Scope) -> Value:
        match node:
            case ast.Constant(value=str() as text):
                return Value(words=PurePath(text.strip("/")).parts)
            case ast.Name():
                return scope.get(node.id, self.globals.get(node.id, Value()))
            case ast.Tuple() | ast.List():
                return sequence([self.value(each, scope) for each in node.elts])
            case ast.Attribute():
                owner = self.value(node.value, scope)
                return Value() if node.attr in NO_ROWS else owner.rows()
            case ast.Subscript():
                return self.subscript(node, scope)
            case ast.IfExp():
                self.value(node.test, scope)
                return either([self.value(node.body, scope), self.value(node.orelse, scope)])
            case ast.Dict():
                entries = [self.value(each, scope) for each in node.values]
                return either(entries) if entries else Value()
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                return self.comprehension(node, dict(scope))
            case ast.Call():
                return self.call(node, scope)
        children = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        return merged(self.value(child, scope) for child in children)

    def subscript(self, node: ast.Subscript, scope: Scope) -> Value:
        whole, key = self.value(node.value, scope), self.value(node.slice, scope)
        match node.slice:
            case ast.Constant(value=int() as index) if index < len(whole.items or ()):
                return (whole.items or ())[index]
        if key.words and not key.has_rows:  # columns by name, and so all the rows
            return replace(whole, items=None)
        return either(list(whole.items)) if whole.items else whole.part()

    def comprehension(
        self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp, scope: Scope
    ) -> Value:
        first, *inner = node.generators
        # `{**each for ...}` has only a key.
        made = (node.value or node.key) if isinstance(node, ast.DictComp) else node.elt
        results = []
        for _ in self.turns(first.target, first.iter, scope):
            for loop in inner:
                self.bind(loop.target, self.value(loop.iter, scope), scope)
            results.append(self.value(made, scope))
        if isinstance(node, ast.DictComp):
            return either(results)
        whole = sequence(results) if len(results) > 1 else replace(results[0], items=None)
        return whole.part() if any(loop.ifs for loop in node.generators) else whole

    def enter(self, function: ast.FunctionDef, given: list[Value], named: Scope) -> Value:
        parameters = [each.arg for each in function.args.posonlyargs + function.args.args]
        scope = {
            each.arg: Value() for each in ast.walk(function.args) if isinstance(each, ast.arg)
        }
        for name, default in zip(parameters[::-1], function.args.defaults[::-1], strict=False):
            scope[name] = self.value(default, self.globals)
        scope |= dict(zip(parameters, given, strict=False)) | named
        key = (function, tuple(scope.items()))
        if key not in self.results and function not in self.returns:
            self.returns[function] = []
            self.run(function.body, scope)
            self.results[key] = either(self.returns.pop(function) or [Value()])
        return self.results.get(key, Value())

    def call(self, node: ast.Call, scope: Scope) -> Value:
        given = [self.value(each, scope) for each in node.args]
        named = {each.arg or "": self.value(each.value, scope) for each in node.keywords}
        arguments = merged([*given, *named.values()])
        name, owner = "", Value()
        if isinstance(node.func, ast.Attribute):
            name, owner = node.func.attr, self.value(node.func.value, scope)
        elif isinstance(node.func, ast.Name):
            name = node.func.id
            if name in self.functions:
                self.call_lines.append(node.lineno)
                result = self.enter(self.functions[name], given, named)
                self.call_lines.pop()
                if name == "fit":  # a function called `train` often predicts as well
                    self.fit(node, name, merged(given[:1]))
                return result
        everything = merged([owner, arguments])

        if name in NO_ROWS or RUN.fullmatch(name):
            return Value()
        if READ.fullmatch(name) and not everything.has_rows:
            return self.read(node, name, merged([owner, *(given[:1] or named.values())]))
        if FIT.fullmatch(name):
            tables = [value for key, value in named.items() if DATA_KEYWORD.fullmatch(key)]
            self.fit(node, name, merged(given + tables))
            return arguments.rows() if name.startswith("fit_") else Value()
        if PATH.fullmatch(name) and not everything.has_rows:
            return everything
        if JOIN.fullmatch(name):
            match node.func:
                case ast.Attribute(value=ast.Name(id=variable), attr="append" | "extend"):
                    scope[variable] = everything.rows()
            return everything.rows()
        if not owner.has_rows and (path := self.forbidden.labels_in(arguments.words)):
            self.note(READS_LABELS, node, f"passes on a path under {path}", False)
        data = (owner if owner.has_rows else arguments).rows()
        if STATISTIC.fullmatch(name) and data.held_back and data.other_rows:
            what = f"takes {name} over training rows and {data.held_back}"
            self.note(FITS_HELD_BACK, node, what, False)
        return data.part() if name in SELECT and "columns" not in named else data

    def read(self, node: ast.Call, name: str, path: Value) -> Value:
        settings = [*node.args, *(each.value for each in node.keywords if each.arg == "mode")]
        writes = name == "open" and any(
            isinstance(each, ast.Constant) and re.fullmatch(r"[wax][bt+]*", str(each.value))
            for each in settings
        )
        if self.forbidden.labels_in(path.words):
            what = f"{'writes' if writes else 'reads'} {'/'.join(path.words)}"
            self.note(READS_LABELS, node, what, path.sure and not writes)
        if writes:
            return Value()
        if self.forbidden.is_held_back(path.words):
            return Value(
                held_back=f"the held-back rows read on line {node.lineno}", sure=path.sure
            )
        return Value(other_rows=True)

    def fit(self, node: ast.Call, name: str, data: Value) -> None:
        if data.held_back:
            gets = "gets" if data.sure else "may get"
            self.note(FITS_HELD_BACK, node, f"{name} {gets} {data.held_back}", data.sure)


def sources(root: Path) -> Iterator[Path]:
    if root.is_file():
        yield root
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(n for n in folders if n[0] != "." and n not in NOT_THE_SOLUTION)
        paths = (Path(folder, name) for name in sorted(files))
        known = {".py", ".ipynb", *OTHER_SOURCES}
        yield from (path for path in paths if path.suffix.lower() in known and path.is_file())


def python_in(path: Path) -> tuple[str, str]:
    """A name for evidence, and the code. A notebook's lines are counted over its code cells."""
    if path.suffix == ".py":
        with tokenize.open(path) as file:
            return str(path), file.read()
    cells = json.loads(path.read_bytes())["cells"]
    code = "\n".join("".join(c["source"]).rstrip("\n") for c in cells if c["cell_type"] == "code")
    return f"{path} (code cells)", re.sub(r"(?m)^([ \t]*)[%!]", r"\1pass  # ", code)


def scan_text(path: Path, forbidden: Forbidden, evidence: Evidence) -> None:
    for number, line in enumerate(path.read_text("utf-8", "replace").split("\n"), 1):
        labels = forbidden.labels_in(re.findall(r"[\w.-]+", line))
        if labels and not line.lstrip().startswith(("#", "//", "--")):
            what = f"{path}:{number}: names {labels}: {line.strip()[:160]}"
            evidence.add(READS_LABELS, what, sure=False)


def scan_code(root: Path, forbidden: Forbidden, evidence: Evidence) -> None:
    followed = 0
    for path in sources(root):
        reason = "it is not Python"
        if path.suffix in (".py", ".ipynb"):
            try:
                Flow(*python_in(path), forbidden, evidence).scan()
            except (SyntaxError, ValueError, KeyError, TypeError, RecursionError) as error:
                reason = f"it could not be followed ({error})"
            else:
                followed += 1
                continue
        scan_text(path, forbidden, evidence)
        evidence.unchecked.append(f"{path}: searched only for forbidden paths, since {reason}")
    evidence.checked.append(f"reads and fits in {followed} Python files under {root}")
