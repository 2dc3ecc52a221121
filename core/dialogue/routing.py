"""The routing table: the first row that applies decides. docs/turns.md lists the rows by these numbers."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from core.dialogue.inputs import Setup, UserInput, facts_of
from core.dialogue.slots import is_done, is_finished, lacks_confirmation, open_slots
from core.dialogue.state import State
from core.dialogue.tracking import Tracked, is_aside, shows_ending
from core.dialogue.transitions import Attempt, Standing, alerts_passed_over, first_global, first_local
from core.scenario.models import Transition

DEFAULT_FALLBACK_RETRIES = 3
LAST_FALLBACK = 12
# Global transitions come before row 4, so some could hand a silent caller around for ever. Past this they cannot.
LAST_FALLBACK_FOR_GLOBALS = 2 * LAST_FALLBACK

Limit = Literal["turn_limit", "fallback_exhausted"]


class Route(Struct, frozen=True):
    row: int
    reason: str
    move: Literal["stay", "go", "go_back", "give_up", "complete"] = "stay"
    target: str | None = None
    transition: Transition | None = None
    other_alerts: tuple[str, ...] = ()
    """Of the transitions that held too, after the one taken."""

    @property
    def digresses(self) -> bool:
        return self.transition is not None and self.transition.resume

    @property
    def is_the_nodes_choice(self) -> bool:
        """The node picks the way on, as opposed to a stay, a digression, a goodbye or a global rule."""
        on_goodbye = self.transition is not None and self.transition.tests_ending
        return self.row in (8, 12, 13) and self.move != "stay" and not (self.digresses or on_goodbye)


def along(setup: Setup, standing: Standing, transition: Transition, row: int, unnamed: str) -> Route:
    way = Route(row, transition.name or unnamed, "go" if transition.target else "stay", transition.target, transition)
    return replace(
        way, other_alerts=tuple(alerts_passed_over(setup.scenario, standing, transition, is_global=row == 1))
    )


def limit_reached(setup: Setup, state: State, heard: UserInput, tracked: Tracked) -> Limit | None:
    node = setup.node(state.node)
    if heard.fallback:
        budgets = (
            (node.params.max_fallback_retries, 0)
            if node.terminal
            else (setup.max_fallback_retries, node.params.max_fallback_retries, DEFAULT_FALLBACK_RETRIES)
        )
        budget = next(each for each in budgets if each is not None)
        return "fallback_exhausted" if state.visit.fallbacks > budget else None
    used_up = node.params.turn_limit_enabled and state.visit.turns >= node.params.max_turns
    return "turn_limit" if used_up and not tracked.progress else None


def standing_on(setup: Setup, state: State, tracked: Tracked | None = None, limit: Limit | None = None) -> Standing:
    """For the node that handles the turn; without `tracked`, for one that the flow is passing through."""
    finished = is_finished(setup, state, state.node)
    nlu = tracked.nlu if tracked else None
    facts = facts_of(
        setup,
        state,
        nlu,
        turn_limit_reached=limit == "turn_limit",
        fallback_exhausted=limit == "fallback_exhausted",
        slots_complete=finished,
    )
    return Standing(
        state.node,
        facts,
        understood=nlu is not None,
        at_limit=limit is not None,
        collecting=not finished and limit is None,
        terminal=setup.node(state.node).terminal,
        safety=bool(tracked and tracked.safety),
        held=state.held,
    )


def route(
    setup: Setup,
    state: State,
    tracked: Tracked,
    standing: Standing,
    limit: Limit | None,
    correction: str | None,
    attempts: list[Attempt],
) -> Route:
    scenario, node, nlu = setup.scenario, setup.node(state.node), tracked.nlu
    streak = state.fallback_streak if node.params.turn_limit_enabled else 0
    may_linger = not limit and not tracked.progress

    if streak < LAST_FALLBACK_FOR_GLOBALS and (transition := first_global(scenario, standing, attempts)):
        return along(setup, standing, transition, 1, "global_transition")
    if tracked.safety:
        return Route(2, "safety")
    if shows_ending(nlu) and not node.terminal and not _ending_is_routed(setup, state):
        return Route(3, "user_ended", "give_up")
    if streak >= LAST_FALLBACK:
        return Route(4, "fallback_exhausted", "complete")
    if state.visit.fallbacks and not limit:
        return Route(5, "fallback")
    if correction:
        return Route(6, "correction", "go_back", correction)
    if nlu and nlu.off_topic and node.collect_slots and may_linger:
        return Route(7, "off_topic_guard")
    if transition := first_local(scenario, standing, attempts):
        return along(setup, standing, transition, 8, "transition" if transition.target else "stay")
    if is_aside(scenario, nlu) and may_linger:
        return Route(9, "aside")
    if standing.collecting:
        return Route(10, "collecting")
    if limit and _lacks_essentials(setup, state):
        return Route(11, limit, "give_up")
    if node.default_next:
        attempts.append(Attempt(state.node, None, "taken"))
        return Route(12, limit or "default_next", "go", node.default_next)
    if node.terminal:
        return Route(13, "terminal_node", "complete")
    if limit and node.params.turn_limit_enabled:
        return Route(14, limit, "give_up")
    return Route(15, "stay")


def route_onward(setup: Setup, standing: Standing, attempts: list[Attempt]) -> Route | None:
    """Where a node that does not wait sends the flow: rows 8, 12 and 13 alone."""
    node = setup.node(standing.node)
    if transition := first_local(setup.scenario, standing, attempts):
        return along(setup, standing, transition, 8, "transition")
    if node.default_next:
        attempts.append(Attempt(standing.node, None, "taken"))
        return Route(12, "default_next", "go", node.default_next)
    return Route(13, "terminal_node", "complete") if node.terminal else None


def _ending_is_routed(setup: Setup, state: State) -> bool:
    transitions = (*setup.scenario.graph.global_transitions, *setup.node(state.node).next_nodes)
    return any(transition.tests_ending for transition in transitions)


def _lacks_essentials(setup: Setup, state: State) -> bool:
    missing = (slot for slot in open_slots(setup, state, state.node) if not is_done(state, slot))
    required = any(setup.scenario.slots[slot].required for slot in missing)
    return required or lacks_confirmation(setup, state, state.node)
