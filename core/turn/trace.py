"""How a turn came about: its log line, and its trace for `"debug": true`. Sensitive values are masked."""

import logging
import time
from typing import Any

from msgspec.structs import asdict
from pydantic_core import to_jsonable_python

from core.api import Turn
from core.dialogue.routing import standing_on
from core.dialogue.transitions import Attempt
from core.masking import MASK, Masker
from core.scenario.conditions import Facts, comparisons, lookup
from core.scenario.documents import pointer
from core.scenario.models import Graph, Transition
from core.turn.context import TurnContext
from core.turn.outcome import Outcome
from core.turn.recall import entities_of
from core.understanding.by_model import understanding_messages

log = logging.getLogger("sohri")

_LOGGED = (
    "session_id",
    "turn",
    "node",
    "reason",
    "status",
    "fallback",
    "alerts",
    "checking",
    "interrupted",
    "degraded",
)


def log_turn(context: TurnContext, turn: Turn, outcome: Outcome | None) -> None:
    if not log.isEnabledFor(logging.INFO):
        return
    journal = context.journal
    fields = {
        "event": "turn",
        "scenario": context.session.scenario.slug,
        "scenario_version": context.session.scenario.version,
        **{name: getattr(turn, name) for name in _LOGGED},
        "tier": journal.understood.reading.tier if journal.understood else None,
        "speculation": journal.speculation,
        "is_degraded": bool(turn.degraded),
        "failures": journal.failures,
        "tokens": vars(journal.usage),
        "stage_ms": journal.stage_ms,
        "duration_ms": round((time.perf_counter() - journal.began) * 1000, 2),
    }
    if context.tools.settings.sohri_log_text and outcome:
        fields |= {"text": outcome.reply.user_said, "reply": outcome.masked_reply}
    log.info("turn", extra={"fields": fields})


def trace_of(turn: TurnContext, outcome: Outcome) -> dict[str, Any]:
    journal, decision, masker = turn.journal, outcome.decision, outcome.reply.masker
    understood, before = journal.understood, decision.before
    return {
        "nlu": _understanding(turn, outcome),
        "tier": understood.reading.tier if understood else None,
        "similarity": asdict(understood.similarity) if understood and understood.similarity.score else None,
        "row": decision.route.row,
        "transitions": [_attempt(turn.setup.scenario.graph, each) for each in decision.attempts],
        "conditions": _conditions(turn, outcome),
        "entered": [arrival.node for arrival in decision.arrivals],
        "plan": [
            {
                "key": line.part.key,
                "node": line.part.node,
                "subject": line.part.subject,
                "verbatim": line.part.verbatim,
                "holes": list(line.holes),
                "text": _plan_text(
                    line.text, line.part.key == "choose" and line.part.subject in masker.sensitive, outcome
                ),
            }
            for line in outcome.reply.script.lines
        ],
        "counters": {
            "node_turns": before.visit.turns,
            "fallback_count": decision.tracked.state.visit.fallbacks,
            "consecutive_no_input": decision.state.silence_streak,
            "limit": decision.limit,
            "declined": decision.state.declined,
            "confirmed": decision.state.confirmed,
            "locked": decision.state.locked,
        },
        "skills": masker.anywhere(journal.skill_calls),
        "memory": {"skipped": journal.memory_skipped, "queries": masker.anywhere(journal.memory_queries)},
        "prompts": masker.anywhere(_prompts(turn, outcome)),
        "speculation": journal.speculation,
        "failures": journal.failures,
        "tokens": {**vars(journal.usage)},
        "stage_ms": journal.stage_ms,
    }


def _conditions(turn: TurnContext, outcome: Outcome) -> dict[str, dict[str, Any]]:
    """By pointer, what each condition had before it on the nodes that the turn was on, whether or not it was tried."""
    graph, decision, found = turn.setup.scenario.graph, outcome.decision, {}
    at_first = standing_on(turn.setup, decision.tracked.state, decision.tracked, decision.limit).facts
    facts_on: dict[str | None, Facts] = dict.fromkeys((None, decision.before.node), at_first)
    facts_on |= {each.node: each.facts for each in decision.attempts if each.facts}
    for node, facts in facts_on.items():
        steps = ("global_transitions",) if node is None else ("nodes", node, "next_nodes")
        for index, transition in enumerate(graph.global_transitions if node is None else graph.nodes[node].next_nodes):
            found[pointer("graph", *steps, index)] = _values(transition, facts, outcome.reply.masker)
    return found


def _values(transition: Transition, facts: Facts, masker: Masker) -> dict[str, Any]:
    def public(field: str) -> Any:
        value = to_jsonable_python(lookup(facts, field))
        is_secret = value is not None and not masker.sensitive.isdisjoint(field.split("."))
        return MASK if is_secret else masker.anywhere(value)

    return {field: public(field) for each in comparisons(transition.condition) for field in each.fields}


def _plan_text(text: str, quotes_unsettled_secret: bool, outcome: Outcome) -> str:
    return MASK if quotes_unsettled_secret else outcome.reply.masker.text(text)


def _understanding(turn: TurnContext, outcome: Outcome) -> dict[str, Any] | None:
    if turn.journal.understood is None:
        return None
    nlu, reply = turn.journal.understood.reading.understanding, outcome.reply
    entities = [each for each in entities_of(turn, nlu) if reply.user_said == turn.text or each.text in reply.user_said]
    return {
        **nlu.model_dump(mode="json"),
        "slots": reply.masker.slots(nlu.slots),
        "named_entities": reply.masker.anywhere([vars(each) for each in entities]),
    }


def _prompts(turn: TurnContext, outcome: Outcome) -> dict[str, Any]:
    understood, prompts = turn.journal.understood, {}
    if understood and understood.asked_model:
        said, candidates = outcome.reply.user_said, understood.similarity.candidates
        prompts["understanding"] = understanding_messages(said, turn.listening, candidates)
    if turn.journal.prompt:
        prompts["wording"] = turn.journal.prompt.messages
    return prompts


def _attempt(graph: Graph, attempt: Attempt) -> dict[str, Any]:
    node, index = attempt.node, attempt.index
    if node is not None and index is None:
        path, name, target = pointer("graph", "nodes", node, "default_next"), None, graph.nodes[node].default_next
    else:
        assert index is not None
        steps = ("global_transitions",) if node is None else ("nodes", node, "next_nodes")
        transition = (graph.global_transitions if node is None else graph.nodes[node].next_nodes)[index]
        path, name, target = pointer("graph", *steps, index), transition.name, transition.target
    return {"node": node, "index": index, "path": path, "name": name, "target": target, "verdict": attempt.verdict}
