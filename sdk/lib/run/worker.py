"""Runs a user's tools for `hame package run`: a JSON line in and a JSON line out, on fd 3."""

import contextlib
import dataclasses
import importlib.util
import inspect
import io
import json
import os
import signal
import sys
import threading
from collections import UserString
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence, Set, ValuesView
from typing import Any, TextIO

Json = dict[str, Any]
SCHEMA_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}


def load(path: str) -> dict[str, Mapping[str, Any]]:
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    spec = importlib.util.spec_from_file_location("hame_tools", path)
    if spec is None or spec.loader is None:
        raise ImportError("it is not a Python file")
    module = sys.modules["hame_tools"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not isinstance(getattr(module, "TOOLS", None), Mapping):
        raise ImportError('it has no TOOLS; add TOOLS = {"name": function}')
    return {"tool": module.TOOLS, "predicate": getattr(module, "PREDICATES", {})}


def function_of(entry: Any) -> Any:
    """jdsl wraps a function in an object that also has its description."""
    return entry if callable(entry) else getattr(entry, "function", getattr(entry, "fn", None))


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    options: Json = {}
    if sys.version_info >= (3, 14):
        import annotationlib

        # An annotation may now name what only a type checker imports.
        options["annotation_format"] = annotationlib.Format.FORWARDREF
    return inspect.signature(function, **options).parameters


def describe(entry: Any) -> Json:
    function = function_of(entry)
    properties: Json = {}
    required = []
    for name, parameter in parameters_of(function).items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        annotation = getattr(parameter.annotation, "__name__", str(parameter.annotation))
        properties[name] = {"type": SCHEMA_TYPES[annotation]} if annotation in SCHEMA_TYPES else {}
        if parameter.default is parameter.empty:
            required.append(name)
    return {
        "description": getattr(entry, "description", None) or inspect.getdoc(function) or "",
        "schema": {"type": "object", "properties": properties, "required": required},
    }


def call(function: Callable[..., Any], arguments: Json) -> Any:
    # A native jdsl trace names positional arguments _arg0, _arg1 and so on.
    positional: list[Any] = []
    while (name := f"_arg{len(positional)}") in arguments:
        positional.append(arguments.pop(name))
    result = function(*positional, **arguments)
    return wait_for(result) if inspect.isawaitable(result) else result


def wait_for(pending: Awaitable[Any]) -> Any:
    import asyncio  # here, because importing it takes longer than most runs
    from concurrent.futures import ThreadPoolExecutor

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        if not hasattr(this_thread, "loop"):
            this_thread.loop = asyncio.new_event_loop()
    else:  # the caller's loop, as in a notebook, is waiting for this very call
        with ThreadPoolExecutor(1) as other_thread:
            return other_thread.submit(wait_for, pending).result()
    return this_thread.loop.run_until_complete(pending)


this_thread = threading.local()


def as_json(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="backslashreplace")
    if hasattr(value, "tolist"):
        return value.tolist()
    is_items = isinstance(value, Iterator | Set | Sequence | ValuesView)
    return (
        list(value) if is_items and not isinstance(value, io.IOBase | UserString) else str(value)
    )


def answer(bindings: dict[str, Mapping[str, Any]], request: Json) -> Any:
    if request["kind"] == "describe":
        return describe(bindings["tool"][request["name"]])
    result = call(function_of(bindings[request["kind"]][request["name"]]), request["arguments"])
    return bool(result) if request["kind"] == "predicate" else result


def load_failure(error: BaseException, path: str) -> str:
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == os.path.abspath(path)]
    line = error.lineno if isinstance(error, SyntaxError) else (lines or [None])[-1]
    return f"{path}{f':{line}' if line else ''}: {type(error).__name__}: {error}"


def serve(bindings: dict[str, Mapping[str, Any]], requests: TextIO, replies: TextIO) -> None:
    """Until the requests end. The Python SDK serves its caller's functions with this too."""
    bound = {
        kind: [name for name, entry in table.items() if callable(function_of(entry))]
        for kind, table in bindings.items()
    }
    print(json.dumps({"value": bound}), file=replies, flush=True)
    for line in requests:
        try:
            reply = json.dumps({"value": answer(bindings, json.loads(line))}, default=as_json)
        except (Exception, SystemExit) as error:
            reply = json.dumps({"error": f"{type(error).__name__}: {error}"})
        print(reply, file=replies, flush=True)


def serve_file(path: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.set_inheritable(3, False)
    with open(3, encoding="utf-8") as requests, open(3, "w", closefd=False) as replies:
        try:
            bindings = load(os.path.abspath(path))
        except (Exception, SystemExit) as error:
            print(json.dumps({"error": load_failure(error, path)}), file=replies)
            return
        serve(bindings, requests, replies)


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):  # the run has ended
        serve_file(sys.argv[1])
