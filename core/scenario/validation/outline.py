"""What routing needs to know of a file, taken from the parts of it that are well formed."""

from functools import cached_property
from typing import Any

from msgspec import Struct

from core.scenario.conditions import AllOf, AnyOf, Comparison, Condition, Not
from core.scenario.models import Transition
from core.scenario.validation.parts import Part


class Way(Struct, frozen=True):
    """A transition in its place."""

    part: Part
    rule: Transition | None
    """None if it is malformed."""


class Stop(Struct, frozen=True, dict=True):
    """A node. Where a key is malformed, it is taken the way that raises no further problem."""

    id: str
    part: Part
    ways: list[Way]
    terminal: bool
    collects: bool
    passes: bool
    """It routes on by itself, in the turn that enters it."""

    @cached_property
    def rules(self) -> list[Transition]:
        return [way.rule for way in self.ways if way.rule]

    @cached_property
    def default_next(self) -> list[str]:
        """As a list of one or none, to join other targets."""
        return [target.value for target in self.part["default_next"].strings()]


class Outline(Struct, frozen=True, dict=True):
    root: Part
    stops: dict[str, Stop]
    global_ways: list[Way]

    @property
    def graph(self) -> Part:
        return self.root["graph"]

    @property
    def entry_and_exit(self) -> list[str]:
        """The nodes that a session gets to without any transition."""
        return [name for key in ("entry", "exit") if (name := self.graph[key].text)]

    @cached_property
    def stays_anywhere(self) -> bool:
        """Whether a global transition may hold a session on its node."""
        return any(way.rule is None or way.rule.action for way in self.global_ways)


def outline_of(root: Part) -> Outline:
    stops = {name: _stop(name, node) for name, node in root["graph"]["nodes"].entries()}
    return Outline(root, stops, _ways(root["graph"]["global_transitions"]))


def _stop(name: str, node: Part) -> Stop:
    collects = not node["collect_slots"].empty
    passes = node["skill"].given or (node["params"]["wait"].value is False and not collects)
    return Stop(name, node, _ways(node["next_nodes"]), not node["terminal"].empty, collects, passes)


def _ways(transitions: Part) -> list[Way]:
    return [Way(part, _rule(part) if part.sound else None) for part in transitions.elements()]


def _rule(transition: Part) -> Transition | None:
    if transition["target"].given == transition["action"].given:
        return None
    return Transition.model_construct(**transition.value | {"condition": _condition(transition["condition"].value)})


def _condition(checked: dict[str, Any]) -> Condition:
    # Constructed, since validating these again would build a second set of validators at each cold start.
    if "all" in checked:
        return AllOf.model_construct(all=[_condition(part) for part in checked["all"]])
    if "any" in checked:
        return AnyOf.model_construct(any=[_condition(part) for part in checked["any"]])
    if "not" in checked:
        return Not.model_construct(negated=_condition(checked["not"]))
    return Comparison.model_construct(**checked)
