"""Stops waiting on a model that keeps failing, for a short while."""

import time
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from typing import Any

from msgspec import Struct

from core.errors import Outage, Unreachable
from core.ports import Message, Model, Usage

FAILURES = 4
PAUSE_S = 10.0


class _Trouble(Struct):
    failures: int = 0
    paused_until: float = 0.0


class Breaker:
    """A `Model` in front of another. Refusals and nonsense do not count: one user's words can cause those."""

    def __init__(self, model: Model, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._model = model
        self._monotonic = monotonic
        self._troubles: dict[str, _Trouble] = {}

    def warm(self) -> None:
        self._model.warm()

    async def structured(
        self, model: str, messages: Sequence[Message], name: str, schema: dict[str, Any], usage: Usage
    ) -> dict[str, Any]:
        self._admit(model)
        try:
            answer = await self._model.structured(model, messages, name, schema, usage)
        except Unreachable:
            self._failed(model)
            raise
        self._troubles.pop(model, None)
        return answer

    async def stream(self, model: str, messages: Sequence[Message], usage: Usage) -> AsyncGenerator[str]:
        self._admit(model)
        try:
            async with aclosing(self._model.stream(model, messages, usage)) as pieces:
                async for piece in pieces:
                    yield piece
        except Unreachable:
            self._failed(model)
            raise
        self._troubles.pop(model, None)

    def _admit(self, model: str) -> None:
        trouble = self._troubles.get(model)
        if trouble is None or trouble.failures < FAILURES:
            return
        if self._monotonic() < trouble.paused_until:
            raise Outage("the model is paused after repeated failures")
        # This call is the one probe; the others go on without the model until it has answered.
        trouble.paused_until = self._monotonic() + PAUSE_S

    def _failed(self, model: str) -> None:
        trouble = self._troubles.setdefault(model, _Trouble())
        trouble.failures += 1
        trouble.paused_until = self._monotonic() + PAUSE_S
