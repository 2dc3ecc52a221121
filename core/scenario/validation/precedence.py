"""Finds the transitions that never get their turn, and those that get it too early."""

from collections.abc import Iterator

from msgspec import Struct

from core.scenario.conditions import BACKGROUND, Comparison, Operator
from core.scenario.models import Transition
from core.scenario.validation.fields import FIXED_FIELDS
from core.scenario.validation.findings import Findings
from core.scenario.validation.implication import Prover
from core.scenario.validation.outline import Outline, Stop, Way


class Shadow(Struct, frozen=True):
    path: str
    warning: tuple[str, str] | None
    """The code and message, unless the author loses nothing."""
    total: bool = True
    """False if it can still be taken on some node."""


def check_precedence(outline: Outline, findings: Findings) -> None:
    for shadow in shadows(outline):
        if shadow.warning:
            findings.warn(shadow.path, *shadow.warning)
    prover = _prover(outline)
    for stop in outline.stops.values():
        default_next = stop.part["default_next"]
        if default_next.text == stop.id and not stop.passes:
            message = "this enters the node again and again; remove it to stay, or name another node"
            findings.warn(default_next.path, "self_transition", message)
        for way in stop.ways if stop.part["params"]["confirm"].value is True else ():
            if way.rule and _bypasses_confirmation(way.rule, stop, outline, prover):
                message = "this can leave before the user says yes; also require `system.slots_complete` to be true"
                findings.warn(way.part.path, "bypasses_confirm", message)


def shadows(outline: Outline) -> Iterator[Shadow]:
    prover = _prover(outline)
    yield from _global_shadows(outline, prover)
    for stop in outline.stops.values():
        yield from _node_shadows(stop, outline, prover)


def _prover(outline: Outline) -> Prover:
    declared = outline.root["slots"].entries()
    slots = {f"slots.{name}" for name, slot in declared if slot["multiple"].empty and slot["items"].absent}
    return Prover(slots | {name for name, field in FIXED_FIELDS.items() if not field.multiple})


def _global_shadows(outline: Outline, prover: Prover) -> Iterator[Shadow]:
    earlier: list[Transition] = []
    for path, rule in _well_formed(outline.global_ways):
        prover.spend(len(earlier))
        if prover.spent:
            return
        # Only a global transition that tests `nlu.*` fires on every turn on which it holds.
        rivals = [each for each in earlier if "nlu" in each.sources and _tried_whenever(each, rule)]
        rivals = [each for each in rivals if "nlu.safety" in each.fields or "nlu.safety" not in rule.fields]
        if _covers(rivals, rule, prover):
            # A rival is skipped on its own target, and on terminal nodes if it tests a sign of ending.
            alike = [each for each in rivals if each.target == rule.target and each.tests_ending <= rule.tests_ending]
            yield Shadow(path, _shadowed_by("an earlier global"), total=_covers(alike, rule, prover))
        earlier.append(rule)


def _node_shadows(stop: Stop, outline: Outline, prover: Prover) -> Iterator[Shadow]:
    everywhere = [] if prover.spent or not stop.ways else _globals_tried_on(stop, outline)
    safety_is_on = outline.root["safety"]["enabled"].value is True
    earlier: list[Transition] = []
    for path, rule in _well_formed(stop.ways):
        if rule.target == stop.id:
            message = 'a transition to its own node is skipped; use `"action": "stay"`, or name another node'
            yield Shadow(path, ("self_transition", message))
            continue
        prover.spend(len(earlier) + len(outline.global_ways))
        if prover.spent:
            continue
        own_rivals = [each for each in earlier if _tried_whenever(each, rule) and not _waits_longer(each, rule, stop)]
        global_rivals = [each for each in everywhere if _tried_whenever(each, rule)]
        if safety_is_on and prover.implies(rule.condition, _comparison("nlu.safety", "exists")):
            message = "a safety turn heeds only global transitions; move this to `graph.global_transitions`"
            yield Shadow(path, ("shadowed_transition", message))
        elif _covers(own_rivals, rule, prover):
            yield Shadow(path, _shadowed_by("an earlier"))
        elif _covers(global_rivals + own_rivals, rule, prover):
            twins = [each for each in global_rivals if _effect(each) == _effect(rule)]
            yield Shadow(path, None if _covers(twins, rule, prover) else _shadowed_by("a global"))
        earlier.append(rule)


def _well_formed(ways: list[Way]) -> Iterator[tuple[str, Transition]]:
    return ((way.part.path, way.rule) for way in ways if way.rule)


def _globals_tried_on(stop: Stop, outline: Outline) -> list[Transition]:
    return [
        rule
        for _, rule in _well_formed(outline.global_ways)
        if "nlu" in rule.sources and rule.target != stop.id and not (stop.terminal and rule.tests_ending)
    ]


def _tried_whenever(earlier: Transition, later: Transition) -> bool:
    """A stay is skipped at a limit, and a test of `nlu.*` on an opening or a fallback."""
    if earlier.action and not later.action:
        return False
    return "nlu" not in earlier.sources or "nlu" in later.sources


def _waits_longer(earlier: Transition, later: Transition, stop: Stop) -> bool:
    """One that reads only the `BACKGROUND` is skipped until the node's slots are done."""
    return stop.collects and earlier.sources <= BACKGROUND and not later.sources <= BACKGROUND


def _covers(rivals: list[Transition], rule: Transition, prover: Prover) -> bool:
    return prover.implies_any(rule.condition, [each.condition for each in rivals])


def _effect(rule: Transition) -> tuple[object, ...]:
    return rule.target, rule.resume, rule.clear, rule.alert


def _shadowed_by(which: str) -> tuple[str, str]:
    return "shadowed_transition", f"{which} transition matches whenever this one does; narrow that one, or remove this"


def _comparison(field: str, operator: Operator, value: bool | None = None) -> Comparison:
    return Comparison.model_construct(field=field, operator=operator, value=value)


def _bypasses_confirmation(rule: Transition, stop: Stop, outline: Outline, prover: Prover) -> bool:
    if rule.target in (None, stop.id) or rule.resume or rule.sources <= BACKGROUND:
        return False
    abandons = rule.tests_ending or rule.target == outline.graph["exit"].text
    if abandons and rule.target != stop.part["default_next"].text:
        return False
    return not prover.implies(rule.condition, _comparison("system.slots_complete", "equals", True))
