"""Turns calls of Python functions into the lines that `hame capture record` takes."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ._program import Json
from ._worker import as_json, parameters_of

ArgumentNamer = Callable[[Sequence[Any], Mapping[str, Any]], Json]


def argument_namer(function: Callable[..., Any]) -> ArgumentNamer:
    """Names arguments so that a run can pass them again: `_arg0` and so on go by position."""
    try:
        parameters = list(parameters_of(function).values())
    except TypeError, ValueError:
        parameters = []
    skipped = 1 if parameters and parameters[0].name in ("self", "cls") else 0
    names = [
        f"_arg{index}" if each.kind is each.POSITIONAL_ONLY else each.name
        for index, each in enumerate(parameters[skipped:])
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
    ]

    def name(positional: Sequence[Any], keywords: Mapping[str, Any]) -> Json:
        values = positional[skipped:]
        keys = names if len(values) <= len(names) else [f"_arg{n}" for n in range(len(values))]
        return {**dict(zip(keys, values, strict=False)), **keywords}

    return name


def untouched(value: Any) -> Any:
    """Reading an iterator would take its items from the caller."""
    return str(value) if isinstance(value, Iterator) else as_json(value)


encode = json.JSONEncoder(default=untouched, allow_nan=False, ensure_ascii=False).encode


def line_of(step: Json) -> bytes:
    try:
        text = encode(step)
    except Exception:
        text = encode(mended(step))
    return text.encode(errors="replace") + b"\n"


def mended(value: Any, within: tuple[int, ...] = ()) -> Any:
    """The value, with text in place of each part that JSON cannot hold."""
    try:
        return json.loads(encode(value))
    except Exception:
        if id(value) in within:
            return "..."
    within = (*within, id(value))
    if isinstance(value, Mapping):
        return {text_of(key): mended(each, within) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [mended(each, within) for each in value]
    return text_of(value)


def text_of(value: object) -> str:
    try:
        return str(value)
    except Exception:
        return f"<{type(value).__name__}>"
