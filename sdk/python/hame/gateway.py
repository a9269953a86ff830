"""Records the calls of plain Python functions."""

import contextlib
import contextvars
import functools
import inspect
import itertools
import uuid
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, cast, overload

from ._program import Json
from ._steps import argument_namer, line_of, text_of
from .sink import TraceSink

call_numbers = itertools.count(1)


class ToolGateway:
    """Wraps tools, so that their calls become an episode. It never changes what they do."""

    def __init__(self, sink: TraceSink, episode_id: str | None = None) -> None:
        self.sink = sink
        self._episode = contextvars.ContextVar("episode", default=episode_id or new_episode())

    @property
    def episode_id(self) -> str:
        return self._episode.get()

    @contextlib.contextmanager
    def episode(self, episode_id: str | None = None) -> Iterator[str]:
        """Within the block, this thread or task records into another episode."""
        before = self._episode.set(episode_id or new_episode())
        try:
            yield self.episode_id
        finally:
            self._episode.reset(before)

    def user(self, text: str) -> None:
        """Records what the user said, which shows the compiler where values come from."""
        self._record({"episode_id": self.episode_id, "role": "user", "content": text})

    def assistant(self, text: str) -> None:
        self._record({"episode_id": self.episode_id, "role": "assistant", "content": text})

    @overload
    def wrap[Tool: Callable[..., Any]](
        self, function: Tool, /, *, name: str | None = None
    ) -> Tool: ...
    @overload
    def wrap[Tool: Callable[..., Any]](
        self, /, *, name: str | None = None
    ) -> Callable[[Tool], Tool]: ...

    def wrap(self, function: Any = None, /, *, name: str | None = None) -> Any:
        """The function, recorded under `name` or its own. It is a decorator too."""
        if function is None:
            return functools.partial(self.wrap, name=name)
        tool = name or name_of(function)
        named = argument_namer(function)

        @functools.wraps(function)
        def recorded(*positional: Any, **keywords: Any) -> Any:
            call = {"episode_id": self.episode_id, "id": str(next(call_numbers)), "tool": tool}
            self._record({**call, "args": named(positional, keywords)})
            try:
                result = function(*positional, **keywords)
            except BaseException as error:
                self._record_failure(call, error)
                raise
            if inspect.iscoroutine(result):
                return self._awaited(call, result)
            self._record({**call, "result": result})
            return result

        @functools.wraps(function)
        async def recorded_async(*positional: Any, **keywords: Any) -> Any:
            return await recorded(*positional, **keywords)

        return recorded_async if inspect.iscoroutinefunction(function) else recorded

    async def _awaited(self, call: Json, pending: Awaitable[Any]) -> Any:
        try:
            result = await pending
        except BaseException as error:
            self._record_failure(call, error)
            raise
        self._record({**call, "result": result})
        return result

    def _record_failure(self, call: Json, error: BaseException) -> None:
        self._record({**call, "error": f"{type(error).__name__}: {text_of(error)}"})

    def _record(self, step: Json) -> None:
        try:
            self.sink._add(line_of(step))
        except Exception as error:
            self.sink._warn(error)


def name_of(function: Callable[..., Any]) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return cast(str, getattr(function, "__name__", type(function).__name__))


def new_episode() -> str:
    return f"ep_{uuid.uuid4().hex[:12]}"
