"""The plan of a reply: a reaction, the words of the nodes entered, then at most one question."""

from msgspec.structs import replace

from core.dialogue.decision import Decision
from core.dialogue.flow import Arrival
from core.dialogue.inputs import Setup
from core.dialogue.parts import NODE_WORDS, Part, Plan, Recollection, authored
from core.dialogue.questions import closing_question, question
from core.dialogue.reaction import moves_on, reaction, skill_words

_ABOUT_CERTAIN_VALUES = ("ask_items", "ask_rest", "choose", "doubt")
_OF_A_GENERAL_NODE = ("initial", "default", "follow_up", "again")


def make_plan(setup: Setup, decision: Decision, recollection: Recollection) -> Plan:
    step = decision.safety
    if decision.tracked.safety or step.then in ("wait", "end"):
        return Plan(list(step.parts), None)

    reacting = [*step.parts, *reaction(setup, decision, recollection)]
    entering = [part for arrival in decision.arrivals for part in _on_entering(setup, decision, arrival)]
    entering = [part for part in entering if part not in reacting]
    leaving, farewell = _on_leaving(setup, decision, [*reacting, *entering])
    asking = Plan([], None) if decision.state.ended else question(setup, decision, [*reacting, *entering])

    parts = [*reacting, *leaving, *entering, *farewell, *asking.parts]
    if all(part.key == "react" for part in parts):
        parts = [Part("greeting" if decision.heard.is_opening else "acknowledge", decision.before.node)]
    closes = _closes(setup, decision)
    last = None if closes or asking.question else closing_question(setup, decision, parts)
    return Plan(
        [_with_verbatim(setup, decision, part) for part in parts],
        asking.question,
        closes,
        _with_verbatim(setup, decision, last) if last else None,
    )


def _with_verbatim(setup: Setup, decision: Decision, part: Part) -> Part:
    # A skill node with no text of its own has only the model to speak its result.
    unwritten = part.key == "default" and not authored(setup.scenario, part.node, "default")
    verbatim = setup.node(part.node).params.verbatim or (decision.heard.is_opening and not unwritten)
    return replace(part, verbatim=True) if verbatim or (_is_fixed_question(setup, part) and not unwritten) else part


def _is_fixed_question(setup: Setup, part: Part) -> bool:
    """The next words are stored or routed on as its answer, so it must be the question that was asked."""
    node = setup.node(part.node)
    if part.key in _ABOUT_CERTAIN_VALUES or (part.key == "ask" and part.values):
        return True
    decides = part.key in ("ask", "ask_more", "what_to_change") or (
        part.key in _OF_A_GENERAL_NODE and node.routes_on_yes_or_no
    )
    return decides and not node.params.reword_question


def _on_entering(setup: Setup, decision: Decision, arrival: Arrival) -> list[Part]:
    node = setup.node(arrival.node)
    if arrival.resumed:
        return [skill_words(setup, decision.state, arrival.node)] if node.skill else []
    initial, default = (
        [Part(key, arrival.node)] if authored(setup.scenario, arrival.node, key) else []
        for key in ("initial", "default")
    )
    if node.skill:
        return [*initial, skill_words(setup, decision.state, arrival.node)]
    if node.collect_slots:
        return [] if arrival.passed or arrival.corrected else initial
    if not node.params.wait:
        return [*initial, *(replace(part, verbatim=True) for part in default)]
    return [] if arrival.passed else initial or default


def _closes(setup: Setup, decision: Decision) -> bool:
    """Whether the talk ends with this reply, or comes to a node that only waits for a last word."""
    last = setup.node(decision.state.node)
    return bool(decision.state.ended) or (bool(decision.arrivals) and last.terminal and not last.collect_slots)


def _on_leaving(setup: Setup, decision: Decision, said: list[Part]) -> tuple[list[Part], list[Part]]:
    """The words for leaving at a limit, and the goodbye."""
    state, handler = decision.state, decision.before.node
    last = setup.node(state.node)
    closes = _closes(setup, decision)
    has_own_goodbye = last.terminal and any(part.node == state.node and part.key in NODE_WORDS for part in said)
    said_before = state.visit.said_goodbye and decision.safety.then != "resume"
    if not moves_on(decision) or (closes and (has_own_goodbye or said_before)):
        return [], []
    # The pack's text for a limit leads on to the next topic, so it fits neither a greeting nor a goodbye.
    leads_on = not (closes or decision.heard.is_opening)
    comes_back = decision.route.digresses or decision.route.move == "go_back"
    at_limit = decision.limit and not comes_back and (leads_on or authored(setup.scenario, handler, "turn_limit"))
    leaving = [Part("turn_limit", handler)] if at_limit else []
    return leaving, [Part("farewell", state.node if last.responses.farewell else handler)] if closes else []
