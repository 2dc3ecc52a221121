"""Track, route and move: everything about a turn that code decides."""

from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from core import limits
from core.dialogue.alerts import with_alerts_noted, with_globals_noted
from core.dialogue.corrections import correction_target
from core.dialogue.emergency import SafetyAlert, SafetyStep, left_open, safety_step
from core.dialogue.flow import Arrival, Flow
from core.dialogue.inputs import Setup, UserInput, facts_of
from core.dialogue.notes import with_answer, with_concerns
from core.dialogue.opt_out import opt_out_step
from core.dialogue.routing import Limit, Route, limit_reached, route, standing_on
from core.dialogue.skills import SkillResults, with_skill_run
from core.dialogue.state import OtherParty, State, plus
from core.dialogue.tracking import Tracked, shows_ending, track
from core.dialogue.transitions import Attempt, is_on_safety_node
from core.understanding.concerns import Concern


class Decision(Struct, frozen=True):
    before: State
    state: State
    heard: UserInput
    tracked: Tracked
    route: Route
    limit: Limit | None
    arrivals: list[Arrival]
    alerts: list[str]
    attempts: list[Attempt]
    ran_skill: bool
    """The node that handled the turn has a skill result to speak."""
    safety: SafetyStep
    safety_alert: SafetyAlert | None
    concerns: list[Concern]


def decide(setup: Setup, before: State, heard: UserInput, results: SkillResults) -> Decision:
    """Raises `SkillNeeded` until `results` holds every call that the turn makes."""
    step, opt_out = opt_out_step(setup, before, heard, safety_step(setup, before, heard))
    set_aside = step.then in ("wait", "end")
    tracked = track(setup, before, step.heard, set_aside=set_aside)
    if step.cleared and step.cleared.progress:
        tracked = replace(tracked, progress=True)
    state = with_answer(setup, before, tracked.state, heard, tracked.given)
    state = state.but(opt_out=opt_out, other_party=_other_party(before, tracked))
    correction = correction_target(setup, before, state, tracked.changed)

    # A cry for help waits for no skill, and values that are about to be checked again are not sent to one.
    skill = None if tracked.safety or set_aside or correction else setup.node(state.node).skill
    if skill:
        state = with_skill_run(setup, state, skill, results)

    attempts: list[Attempt] = []
    # The question that a check or an emergency broke into is asked again, even on the node's last turn.
    limit = limit_reached(setup, state, step.heard, tracked) if step.then == "route" else None
    standing = standing_on(setup, state, tracked, limit)
    if set_aside:
        reason = step.reason or ("safety_check" if step.check else "emergency")
        chosen = Route(2, reason, "complete" if step.then == "end" else "stay")
    else:
        chosen = route(setup, state, tracked, standing, limit, correction, attempts)

    flow = Flow(setup, _before_moving(state, tracked, chosen, correction), results, attempts)
    flow.follow(chosen)
    state = flow.state if flow.arrivals or set_aside else _after_staying(flow.state, step.heard, tracked, limit)
    author_wins = (
        bool(tracked.safety)
        and not set_aside
        and (chosen.move != "stay" or is_on_safety_node(setup.scenario, standing))
    )
    state, safety_alert = _with_step_noted(state, step, tracked, author_wins), step.alert
    if state.turn >= limits.TURNS and not state.ended:
        state, owed = left_open(state.but(ended="session_limit"), "session_limit")
        safety_alert = safety_alert or owed

    # The walk may have emptied slots or run skills since the turn was routed.
    now = facts_of(setup, state, tracked.nlu, **{**standing.facts["system"], "visited": state.visited})
    state, of_globals = with_globals_noted(setup.scenario, state, standing.facts, now, tried=not set_aside)
    state, of_scenario = with_alerts_noted(setup.scenario, state, standing.facts, now)
    alerts = plus([safety_alert.category] if safety_alert else [], *of_globals, *flow.alerts, *of_scenario)
    concerns = [*step.concerns, *heard.concerns] if setup.scenario.safety.enabled else []
    state = with_concerns(state.but(alerts=plus(state.alerts, *alerts)), concerns)
    return Decision(
        before,
        state,
        heard,
        tracked,
        chosen,
        limit,
        flow.arrivals,
        alerts,
        attempts,
        skill is not None,
        step,
        safety_alert,
        concerns,
    )


def _other_party(before: State, tracked: Tracked) -> OtherParty | None:
    """Once a question has been answered, the person is taken to have come to the phone."""
    heard = next((each for each in get_args(OtherParty) if tracked.nlu and tracked.nlu.intent == each), None)
    if before.slots and not before.other_party:
        return None
    return heard or (None if tracked.taken else before.other_party)


def _with_step_noted(state: State, step: SafetyStep, tracked: Tracked, author_wins: bool) -> State:
    check = step.check.model_copy(update={"progress": True}) if step.check and tracked.progress else step.check
    return state.but(
        check=check,
        emergency=None if author_wins else step.emergency,
        warned=step.warns_of,
        doubted=[each.slot for each in tracked.rejected if each.why == "ambiguous"] if tracked.nlu else state.doubted,
    )


def _before_moving(state: State, tracked: Tracked, chosen: Route, correction: str | None) -> State:
    cut_short = chosen.move != "stay" and (chosen.row == 1 or chosen.digresses or shows_ending(tracked.nlu))
    return state.but(
        owed=None if chosen.move == "go_back" else correction,
        interrupted=plus(state.interrupted, tracked.passed) if tracked.passed and cut_short else state.interrupted,
    )


def _after_staying(state: State, heard: UserInput, tracked: Tracked, limit: Limit | None) -> State:
    if heard.fallback:
        return state.but_visit(fallbacks=0) if limit else state
    got_slot_done = tracked.progress and not tracked.confirms
    return state if tracked.safety or got_slot_done else state.but_visit(turns=state.visit.turns + 1)
