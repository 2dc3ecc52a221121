"""Looks up the past: recent turns for a follow-up, and long-term memory when it is called for."""

import asyncio
from typing import Any

from msgspec import Struct, field

from core.base import digest
from core.dialogue.inputs import UserInput
from core.dialogue.parts import Recollection
from core.dialogue.reaction import slots_with_role
from core.dialogue.tracking import is_followup
from core.errors import Outage
from core.ports import Memory, MemoryQuery
from core.turn.context import TurnContext
from core.understanding.followups import fact_in, recent_fact
from core.understanding.models import Entity, Understanding
from core.understanding.rules import find_entities
from core.understanding.values import date_span

MOST_QUERIES = 3
_ANSWER_CHARACTERS = 1000
_QUIET_ACTS = ("goodbye", "thanks", "repeat", "help")


class Recalled(Struct, frozen=True):
    recollection: Recollection = field(default_factory=Recollection)
    searched: tuple[str, ...] = ()
    """The queries that were answered, for the cooldown."""


async def recall(turn: TurnContext, user_input: UserInput) -> Recalled:
    nlu, language, now = user_input.understanding, turn.setup.scenario.language, turn.setup.now
    if nlu is None:
        turn.journal.memory_skipped = "nothing was understood"
        return Recalled()
    role = (nlu.followup or "what") if is_followup(nlu) else None
    in_slots = role is not None and any(name in turn.state.slots for name in slots_with_role(turn.setup, role))
    fact = recent_fact(role, turn.state.history, language, now) if role and not in_slots else None
    open_role = None if in_slots or fact else role

    queries = _queries(turn, user_input, nlu, for_followup=open_role is not None)
    with turn.journal.timing("memory"):
        answers = await _search(turn, queries)
    found = list(dict.fromkeys(answer for answer in answers.values() if answer))
    if open_role:
        fact = fact_in(open_role, [*found, *_background(turn)], language, now)
    # What was found within the cooldown was not searched again, but it is not forgotten either.
    missed = nlu.recall and not found and turn.journal.memory_skipped != "cooldown"
    return Recalled(Recollection(fact, tuple(found), missed), tuple(answers))


def entities_of(turn: TurnContext, nlu: Understanding) -> list[Entity]:
    """The rules look for theirs only now, since few turns need any. A caller's own meaning is not added to."""
    if turn.message is None or turn.message.nlu is not None:
        return nlu.named_entities
    return find_entities(turn.text, turn.setup.scenario.language, turn.setup.now, nlu.named_entities)


def _providers(turn: TurnContext) -> list[Memory]:
    remembers = turn.setup.scenario.metadata.memory_rag.remember
    return [each for each in (turn.tools.maumon, turn.tools.built_in_memory if remembers else None) if each]


def _why_not_search(turn: TurnContext, nlu: Understanding) -> str | None:
    scenario, node = turn.setup.scenario, turn.setup.node(turn.state.node)
    reasons = {
        "not enabled": not scenario.metadata.memory_rag.enabled,
        "no user_id": turn.session.settings.user_id is None,
        "no provider": not _providers(turn),
        "not on this node": node.terminal or not node.params.memory,
        "a safety turn": bool(nlu.safety and scenario.safety.enabled),
        f"the act is {nlu.dialogue_act}": nlu.dialogue_act in _QUIET_ACTS,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _queries(
    turn: TurnContext, user_input: UserInput, nlu: Understanding, for_followup: bool
) -> dict[str, MemoryQuery]:
    turn.journal.memory_skipped = _why_not_search(turn, nlu)
    if turn.journal.memory_skipped:
        return {}
    if not ((entities := entities_of(turn, nlu)) or nlu.recall or for_followup):
        turn.journal.memory_skipped = "no entity and no recall"
        return {}
    scenario, state = turn.setup.scenario, turn.state
    said = user_input.text
    hides_something = said != turn.text
    names = [each for each in entities if each.text in said or not hides_something]
    dates = [each.text for each in names if each.type == "date"]
    if for_followup and state.history:
        said = f"{state.history[-1].user} {said}".strip()
    # With more entities than queries, a date gives way: it still narrows the others.
    texts = sorted([(each.text, each.type != "date") for each in names], key=lambda pair: not pair[1])
    texts = texts or [(said, False)]
    spans = (date_span(phrase, scenario.language, turn.setup.now) for phrase in (*dates, said))
    since, until = span = next(filter(None, spans), (None, None))

    user_id, cooldown = str(turn.session.settings.user_id), scenario.metadata.memory_rag.cooldown_turns
    queries = {
        digest(text, str(span))[:12]: MemoryQuery(user_id, text, scenario.language, since, until, is_name)
        for text, is_name in texts
        if text
    }
    fresh = [key for key in queries if key not in state.searched or state.turn + 1 - state.searched[key] > cooldown]
    if queries and not fresh:
        turn.journal.memory_skipped = "cooldown"
    return {key: queries[key] for key in fresh[:MOST_QUERIES]}


async def _search(turn: TurnContext, queries: dict[str, MemoryQuery]) -> dict[str, str | None]:
    """All at once, under one deadline. A query that failed is left out, so that the next turn may try it again."""
    if not queries:
        return {}
    timeout_s = turn.tools.settings.maumon_retrieval_timeout_ms / 1000
    deadline = min(turn.deadline, asyncio.get_running_loop().time() + timeout_s)
    asked = [(key, provider) for key in queries for provider in _providers(turn)]
    notes = await asyncio.gather(*(_ask(turn, provider, queries[key], deadline) for key, provider in asked))
    turn.journal.memory_queries += notes
    answers: dict[str, str | None] = {}
    for (key, _), note in zip(asked, notes, strict=True):
        if note["error"] is None:
            answers[key] = " ".join(filter(None, (answers.get(key), note["answer"]))) or None
    return answers


async def _ask(turn: TurnContext, provider: Memory, query: MemoryQuery, deadline: float) -> dict[str, Any]:
    answer = error = None
    try:
        async with asyncio.timeout_at(deadline), turn.interruption.ends():
            answer = (await provider.query(query, turn.journal.usage) or "").strip()[:_ANSWER_CHARACTERS] or None
    except (Outage, TimeoutError) as failure:
        error = turn.journal.failures["memory"] = str(failure) or "timed out"
    date_from, date_to = (day.isoformat() if day else None for day in (query.date_from, query.date_to))
    return {"query": query.text, "date_from": date_from, "date_to": date_to, "answer": answer, "error": error}


def _background(turn: TurnContext) -> list[str]:
    """The memories that the session began with, newest first."""
    memories: Any = turn.setup.user_metadata.get("memories") or []
    summaries = [each["summary"] for each in sorted(memories, key=lambda each: each["recorded_at"], reverse=True)]
    return [*turn.session.known_facts, *summaries]
