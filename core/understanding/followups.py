"""Finds the fact that a short follow-up ("어디서?") asks for, in recent turns or in memories."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from core.base import Role
from core.understanding.models import Entity, Exchange
from core.understanding.rules import find_entities
from core.understanding.values import find_values

RECENT_TURNS = 3
_QUESTION = re.compile(r"(?<![^.!?])[^.!?]*+\?")
_TYPES = {"place": ["place"], "time": ["date"], "person": ["person"], "what": ["event", "food", "thing"]}


def recent_fact(role: Role, history: Sequence[Exchange], language: str, now: datetime) -> str | None:
    """From the latest turn that has one. Within a turn the user's words come first, since a reply only echoes them."""
    for exchange in history[: -RECENT_TURNS - 1 : -1]:
        named = find_entities(exchange.user, language, now, exchange.entities)
        # The "yesterday" of the bot's "did you sleep well yesterday?" is not a fact.
        if fact := _fact(role, named, language, now) or fact_in(role, [_QUESTION.sub("", exchange.bot)], language, now):
            return fact
    return None


def fact_in(role: Role, texts: Iterable[str], language: str, now: datetime) -> str | None:
    facts = (_fact(role, find_entities(text, language, now), language, now) for text in texts)
    return next(filter(None, facts), None)


def _fact(role: Role, entities: Sequence[Entity], language: str, now: datetime) -> str | None:
    found = [entity.text for kind in _TYPES[role] for entity in entities if entity.type == kind]
    # A day and an hour can come as two entities, and "when?" asks for both.
    kinds = [[mention.kind for mention in find_values(text, language, now)] for text in found[:2] if role == "time"]
    return " ".join(found[: 2 if kinds == [["date"], ["time"]] else 1]) or None
