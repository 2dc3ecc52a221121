"""Tries a list of transitions, and notes why each was or was not taken."""

from collections.abc import Collection
from typing import Literal

from msgspec import Struct

from core.scenario.conditions import BACKGROUND, Facts, holds
from core.scenario.models import Scenario, Transition
from core.scenario.validation.implication import Prover

Verdict = Literal[
    "taken",
    "condition_false",
    "aims_at_current_node",
    "stay_at_limit",
    "stay_after_correction",
    "no_understanding",
    "still_collecting",
    "already_ending",
    "safety_turn",
    "already_true",
]


class Attempt(Struct, frozen=True):
    node: str | None
    """None for a global transition."""
    index: int | None
    """None for `default_next`."""
    verdict: Verdict
    facts: Facts | None = None
    """What its condition could read."""


class Standing(Struct, frozen=True):
    """How things stand on a node, as far as its transitions are concerned."""

    node: str
    facts: Facts
    understood: bool = False
    at_limit: bool = False
    collecting: bool = False
    terminal: bool = False
    safety: bool = False
    corrected: bool = False
    held: Collection[int] = ()


def first_global(scenario: Scenario, standing: Standing, attempts: list[Attempt]) -> Transition | None:
    for index, transition in enumerate(scenario.graph.global_transitions):
        verdict = _global_skip(transition, index, standing) or _verdict(transition, standing)
        attempts.append(Attempt(None, index, verdict, standing.facts))
        if verdict == "taken":
            return transition
    return None


def first_local(scenario: Scenario, standing: Standing, attempts: list[Attempt]) -> Transition | None:
    for index, transition in enumerate(scenario.graph.nodes[standing.node].next_nodes):
        verdict = _verdict(transition, standing)
        attempts.append(Attempt(standing.node, index, verdict, standing.facts))
        if verdict == "taken":
            return transition
    return None


def alerts_passed_over(scenario: Scenario, standing: Standing, taken: Transition, *, is_global: bool) -> list[str]:
    """The alerts of the later transitions in the same list, which hold too."""
    listed = scenario.graph.global_transitions if is_global else scenario.graph.nodes[standing.node].next_nodes
    place = next(index for index, each in enumerate(listed) if each is taken)
    alerts = []
    for index, later in enumerate(listed[place + 1 :], place + 1):
        if not later.alert or (is_global and ("nlu" not in later.sources or _global_skip(later, index, standing))):
            continue
        if _verdict(later, standing) == "taken" and (taken.alert or not _is_otherwise(later, taken)):
            alerts.append(later.alert)
    return alerts


def _is_otherwise(later: Transition, taken: Transition) -> bool:
    """A catch-all holds whenever the case before it does, and its alert is meant for the other cases."""
    return later.sources == {"system"} or Prover(()).implies(taken.condition, later.condition)


def is_on_safety_node(scenario: Scenario, standing: Standing) -> bool:
    """Whether a global transition on `nlu.safety` would lead to the node that the flow is already on."""
    on_safety = (each for each in scenario.graph.global_transitions if "nlu.safety" in each.fields)
    return any(each.target == standing.node and holds(each.condition, standing.facts) for each in on_safety)


def true_state_globals(scenario: Scenario, facts: Facts) -> list[int]:
    """The global transitions that test no understanding and hold now. They fire only on becoming true."""
    return [
        index
        for index, transition in enumerate(scenario.graph.global_transitions)
        if "nlu" not in transition.sources and holds(transition.condition, facts)
    ]


def _global_skip(transition: Transition, index: int, standing: Standing) -> Verdict | None:
    if standing.safety and "nlu.safety" not in transition.fields:
        return "safety_turn"
    if standing.terminal and transition.tests_ending:
        return "already_ending"
    if index in standing.held and holds(transition.condition, standing.facts):
        return "already_true"
    return None


def _verdict(transition: Transition, standing: Standing) -> Verdict:
    if transition.target == standing.node:
        return "aims_at_current_node"
    if transition.action == "stay" and standing.at_limit:
        return "stay_at_limit"
    if transition.action == "stay" and standing.corrected and transition.sources == {"system"}:
        # It would wait for an answer that was already given.
        return "stay_after_correction"
    if "nlu" in transition.sources and not standing.understood:
        return "no_understanding"
    if standing.collecting and transition.sources <= BACKGROUND:
        return "still_collecting"
    return "taken" if holds(transition.condition, standing.facts) else "condition_false"
