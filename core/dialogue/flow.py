"""Carries a route out: enters nodes, passes through those that do not wait, digresses and returns."""

from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from core.dialogue.corrections import beyond, cut_back_to, gone_back_to, routed_on
from core.dialogue.inputs import Setup
from core.dialogue.routing import Route, route_onward, standing_on
from core.dialogue.skills import SkillResults, with_skill_run
from core.dialogue.slots import emptied, is_finished, with_ask_if_applied
from core.dialogue.state import Bookmark, State, Visit, minus, plus
from core.dialogue.transitions import Attempt
from core.scenario.models import RESUME, Transition
from core.understanding.models import Understanding

BOOKMARKS = 4


class Arrival(Struct, frozen=True):
    node: str
    resumed: bool = False
    """An earlier visit goes on, so its words were already said."""
    corrected: bool = False
    """A correction brought the flow back to it."""
    passed: bool = False
    """It did not wait for the user."""


def starting_state(setup: Setup, node_id: str) -> State:
    tasks = [node_id] if setup.node(node_id).collect_slots else []
    state = State(visit=Visit(node=node_id), visited=[node_id], trail=[node_id], tasks=tasks)
    return with_ask_if_applied(setup, state, Understanding())


class Flow:
    """One turn's walk over the graph. It starts from a state and leaves a new one in `state`."""

    def __init__(self, setup: Setup, state: State, results: SkillResults, attempts: list[Attempt]) -> None:
        self.state = state
        self.arrivals: list[Arrival] = []
        self.alerts: list[str] = []
        self._setup = setup
        self._results = results
        self._attempts = attempts
        self._origin = state.visit
        self._reason = ""
        self._retracing: frozenset[str] = frozenset()

    def follow(self, first: Route) -> None:
        self._reason = first.reason
        route: Route | None = first
        while route:
            route = self._step(route)

    def _step(self, route: Route) -> Route | None:
        if route.transition:
            self._apply(route.transition)
            self._note_alerts(route, route.transition)
        if route.is_the_nodes_choice:
            self.state = routed_on(self.state, route.target)
        match route.move:
            case "stay":
                return None
            case "complete":
                self.state = self.state.but(ended=route.reason)
                return None
            case "give_up":
                return self._give_up()
            case "go_back":
                return self._go_back(str(route.target))
            case "go":
                return self._resume() if route.target == RESUME else self._go(str(route.target), route.transition)
            case _:
                assert_never(route.move)

    def _apply(self, transition: Transition) -> None:
        if transition.name:
            self._reason = transition.name
        if not set(transition.clear).isdisjoint(self.state.locked):
            self.state = self.state.but(locked=[], written=[], round=self.state.round + 1)
        if transition.clear:
            self.state = with_ask_if_applied(self._setup, emptied(self._setup, self.state, transition.clear))

    def _note_alerts(self, route: Route, transition: Transition) -> None:
        early = self.state.visit.alerted
        # A global transition that tests only the state raises its alert on becoming true, taken or not.
        is_news = "nlu" in transition.sources or (route.row != 1 and transition.alert not in early)
        if transition.alert and is_news:
            self.alerts = plus(self.alerts, transition.alert)
        if others := minus(route.other_alerts, early):
            self.alerts = plus(self.alerts, *others)
            self.state = self.state.but_visit(alerted=plus(early, *others))

    def _go(self, target: str, transition: Transition | None) -> Route | None:
        starts_over = bool(self._setup.node(target).collect_slots or (transition and transition.clear))
        if transition and transition.resume:
            self._bookmark(self.state.owed)
        elif starts_over and target not in self.state.side_trips:
            self.state = cut_back_to(self.state, target)
        # A correction that routes on to where the user was goes on with that visit.
        return self._enter(target, self._origin if self._retracing and target == self._origin.node else None)

    def _give_up(self) -> Route | None:
        way_out = self._setup.scenario.graph.exit
        if way_out is None or way_out in self.state.visited or self._setup.node(self.state.node).terminal:
            return Route(0, self._reason, "complete")
        return self._enter(way_out)

    def _go_back(self, target: str) -> Route | None:
        self._retracing = frozenset(self.state.trail)
        if target in self.state.side_trips:
            # That branch ends in `$resume`, which needs somewhere to return to.
            self._bookmark(None)
        else:
            self.state = gone_back_to(self.state, target)
        return self._enter(target, routes_on=True)

    def _bookmark(self, owed: str | None) -> None:
        bookmarks = [*self.state.bookmarks, Bookmark(visit=self.state.visit, owed=owed)]
        self.state = self.state.but(bookmarks=bookmarks[-BOOKMARKS:], owed=None)

    def _resume(self) -> Route | None:
        if not self.state.bookmarks:
            return self._give_up()
        *rest, mark = self.state.bookmarks
        side_trips = plus(self.state.side_trips, *beyond(self.state, mark.visit.node))
        self.state = self.state.but(bookmarks=rest, side_trips=side_trips)
        owed = next((node for node in self.state.trail if node in (mark.owed, self.state.owed)), None)
        if owed is None:
            return self._enter(mark.visit.node, mark.visit)
        self._origin = mark.visit
        self.state = self.state.but(visit=mark.visit)
        return self._go_back(owed)

    def _enter(self, node_id: str, resumed: Visit | None = None, routes_on: bool = False) -> Route | None:
        if any(arrival.node == node_id for arrival in self.arrivals):
            return Route(0, "loop", "complete")
        self._arrive(node_id, resumed)
        node = self._setup.node(node_id)
        if node.skill:
            self.state = with_skill_run(self._setup, self.state, node.skill, self._results)

        if node.collect_slots:
            passes = is_finished(self._setup, self.state, node_id)
        else:
            passes = routes_on or not node.params.wait or node.skill is not None
        standing = replace(standing_on(self._setup, self.state), corrected=routes_on)
        onward = route_onward(self._setup, standing, self._attempts) if passes else None
        passed = onward is not None and onward.move != "stay"
        self.arrivals.append(Arrival(node_id, resumed is not None, node_id in self._retracing, passed))
        return onward

    def _arrive(self, node_id: str, resumed: Visit | None) -> None:
        state, collects = self.state, self._setup.node(node_id).collect_slots
        if cut_short := [slot for slot in state.interrupted if slot in collects]:
            state = state.but(passed=minus(state.passed, cut_short), interrupted=minus(state.interrupted, cut_short))
        if state.owed and state.bookmarks and not self._retracing:
            # The flow moves on inside a digression, whose `$resume` now owes the return.
            *rest, mark = state.bookmarks
            state = state.but(bookmarks=[*rest, Bookmark(visit=mark.visit, owed=mark.owed or state.owed)])
        state = state.but(
            visit=resumed.model_copy(update={"fallbacks": 0}) if resumed else Visit(node=node_id),
            visited=plus(state.visited, node_id),
            trail=plus(state.trail, node_id),
            tasks=plus(state.tasks, node_id) if collects else state.tasks,
            entered_by=self._reason,
            owed=None,
        )
        self.state = with_ask_if_applied(self._setup, state) if collects else state
