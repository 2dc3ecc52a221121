"""Reads the words while the turn waits on the store. Reading changes nothing but caches, so it needs no lease."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from core.turn.context import TurnContext
from core.turn.gate import concerns_of
from core.understanding.clauses import analyse

_LONGEST_ANALYSED_AHEAD = 200


def analyse_ahead(text: str, language: str) -> None:
    """While the session is being read, with a guess at its language."""
    # No rate limit has been checked yet, so only a short text is worth the risk.
    if 0 < len(text) <= _LONGEST_ANALYSED_AHEAD:
        _once_sent(lambda: analyse(text, language))


def read_ahead(turn: TurnContext) -> None:
    """While the lease is being taken."""
    if turn.message and turn.message.nlu is None:
        is_watched = turn.setup.scenario.safety.enabled
        _once_sent(lambda: (turn.danger, turn.by_rules, is_watched and concerns_of(turn, turn.by_rules)))


def _once_sent(work: Callable[[], object]) -> None:
    """It waits two rounds of the loop, in which gRPC sends the request."""

    def run() -> None:
        # The turn meets the same failure, and reports it without the user's words.
        with suppress(Exception):
            work()

    loop = asyncio.get_running_loop()
    loop.call_soon(loop.call_soon, run)
