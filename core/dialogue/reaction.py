"""The first half of a plan: how the node that handled the turn reacts to what was said."""

from msgspec.structs import replace

from core.base import Act, Role
from core.dialogue.decision import Decision
from core.dialogue.fitting import sympathy, with_fitting_reaction
from core.dialogue.inputs import Setup
from core.dialogue.parts import Part, Recollection, authored
from core.dialogue.slots import is_done
from core.dialogue.state import State
from core.dialogue.tracking import has_answer, is_followup, shows_ending
from core.understanding.models import Understanding

_ACT_RESPONSES: dict[Act, str] = {
    "question": "answer",
    "request": "acknowledge_request",
    "request_alternative": "alternative",
    "help": "help",
    "correction": "correction",
    "thanks": "acknowledge_thanks",
    "repeat": "repeat_question",
}


def reaction(setup: Setup, decision: Decision, recollection: Recollection) -> list[Part]:
    node_id, nlu = decision.before.node, decision.tracked.nlu
    if decision.heard.is_opening:
        return _opening(setup, decision)
    if decision.safety.then == "resume":
        return [*_information(setup, decision, recollection), *_own_words(setup, decision)]
    if decision.state.ended and not decision.arrivals and decision.before.visit.said_goodbye:
        last_word = sympathy(decision) or [_follow_up(setup, node_id)]
        return [*_information(setup, decision, recollection), *_refusals(decision), *last_word]

    if nlu is None:
        reply = sympathy(decision) or ([] if moves_on(decision) else [Part(str(decision.heard.fallback), node_id)])
    else:
        reply = _information(setup, decision, recollection) or _response_to_act(setup, decision, nlu)
        if fitting := with_fitting_reaction(setup, decision, reply):
            reply = [*fitting, *_refusals(decision)]
        else:
            reply += _response_to_slots(setup, decision, nlu, already_reacted=bool(reply))
    own = _own_words(setup, decision)
    if nlu and [part.key for part in reply] == ["sympathy"] and not own:
        # Sympathy takes the place of an acknowledgement, not of what a general node has yet to say.
        return [*reply, *(part for part in _ordinary(setup, decision, nlu) if part.key == "default")]
    return [*reply, *own] if reply or own or nlu is None else _ordinary(setup, decision, nlu)


def moves_on(decision: Decision) -> bool:
    return bool(decision.arrivals or decision.state.ended)


def skill_words(setup: Setup, state: State, node_id: str) -> Part:
    skill = setup.node(node_id).skill
    result = state.skills.get(skill.name) if skill else None
    return Part("default" if result and result.ok else "skill_failed", node_id)


def slots_with_role(setup: Setup, role: Role) -> list[str]:
    return [name for name, slot in setup.scenario.slots.items() if slot.role == role]


def _opening(setup: Setup, decision: Decision) -> list[Part]:
    node_id = decision.before.node
    keys = [key for key in ("default", "initial") if authored(setup.scenario, node_id, key)]
    if decision.ran_skill:
        return [*(Part(key, node_id) for key in keys if key == "initial"), skill_words(setup, decision.state, node_id)]
    if setup.node(node_id).collect_slots:
        return [Part(key, node_id) for key in keys]
    return [Part(key, node_id) for key in keys[:1]]


def _information(setup: Setup, decision: Decision, recollection: Recollection) -> list[Part]:
    """Answers to what the user asked."""
    node_id, nlu = decision.before.node, decision.tracked.nlu
    if nlu is None:
        return []
    if has_answer(setup.scenario, nlu):
        return [Part("intent_answer", node_id, nlu.intent, verbatim=True)]
    if is_followup(nlu):
        role = nlu.followup or "what"
        if any(name in decision.state.slots for name in slots_with_role(setup, role)):
            return [Part("followup_answer", node_id, role)]
        if recollection.fact:
            return [Part("followup_answer", node_id, role, (recollection.fact,))]
        return [Part("followup_unknown", node_id, role)]
    if nlu.recall and recollection.memories:
        return [Part("remembered", node_id, values=(recollection.memories[0],))]
    return [Part("not_remembered", node_id)] if recollection.missed else []


def _response_to_act(setup: Setup, decision: Decision, nlu: Understanding) -> list[Part]:
    node_id, key = decision.before.node, _ACT_RESPONSES.get(nlu.dialogue_act)
    if key is None or (nlu.dialogue_act == "repeat" and moves_on(decision)):
        return []
    if nlu.dialogue_act == "repeat" and decision.before.last_said:
        return [Part(key, node_id), Part("again", node_id, values=(decision.before.last_said,), verbatim=True)]
    if authored(setup.scenario, node_id, key):
        return [Part(key, node_id)]
    # The pack's text for an act says that the bot cannot help, which is untrue of a turn that it acts on.
    transition, tracked = decision.route.transition, decision.tracked
    routed = moves_on(decision) and transition is not None and "nlu" in transition.sources
    if nlu.dialogue_act == "correction":
        return [Part(key, node_id)] if tracked.changed else []
    if nlu.dialogue_act == "thanks":
        return [Part(key, node_id)]
    return [] if routed or tracked.taken or tracked.rejected else [Part(key, node_id)]


def _response_to_slots(setup: Setup, decision: Decision, nlu: Understanding, already_reacted: bool) -> list[Part]:
    node_id, tracked = decision.before.node, decision.tracked
    refusals = _refusals(decision)
    # A node's empathy is written for its own question, and would jar after the reaction to something else.
    on_topic = not already_reacted or any(name in nlu.slots for name in setup.node(node_id).collect_slots)
    has_empathy = on_topic and authored(setup.scenario, node_id, "empathy") and nlu.dialogue_act != "correction"
    if tracked.taken and (has_empathy or not (already_reacted or refusals)):
        return [Part("empathy", node_id), *refusals]
    if refusals or already_reacted or moves_on(decision):
        return refusals
    needed = any(setup.scenario.slots[name].required and not is_done(decision.state, name) for name in nlu.declined)
    return [Part("needed", node_id)] if needed else []


def _refusals(decision: Decision) -> list[Part]:
    rejected = decision.tracked.rejected
    return [Part(each.why, decision.before.node, each.slot) for each in rejected if each.why != "ambiguous"]


def _own_words(setup: Setup, decision: Decision) -> list[Part]:
    """What the node has to say whatever the user said: a skill's result, or its words on entering, if still unsaid."""
    before, node = decision.before, setup.node(decision.before.node)
    initial, default = (
        [Part(key, before.node)] if authored(setup.scenario, before.node, key) else [] for key in ("initial", "default")
    )
    # When the user speaks first, no earlier reply has entered the first node.
    unentered = before.turn == 0 and not before.history
    if decision.ran_skill:
        return [*(initial if unentered else []), skill_words(setup, decision.state, before.node)]
    if node.collect_slots:
        return initial if unentered and not moves_on(decision) else []
    if unentered and not node.params.wait:
        return [*initial, *(replace(part, verbatim=True) for part in default)]
    if node.terminal and decision.state.ended and not decision.arrivals and not before.visit.said_default:
        return default or initial
    return initial if unentered and not default and not moves_on(decision) else []


def _ordinary(setup: Setup, decision: Decision, nlu: Understanding) -> list[Part]:
    node_id, tracked = decision.before.node, decision.tracked
    if moves_on(decision):
        closes = bool(decision.state.ended) or setup.node(decision.state.node).terminal
        # The next node's words are themselves the answer to a yes, a question, a request or a goodbye.
        if tracked.confirms or nlu.dialogue_act in ("question", "request") or (closes and shows_ending(nlu)):
            return []
        return [Part("react" if closes and decision.limit else "move_on", node_id)]
    if setup.node(node_id).collect_slots:
        if tracked.partial or tracked.rejected:
            return []
        return [Part("acknowledge" if tracked.progress or nlu.off_topic else "react", node_id)]
    if decision.before.visit.last_question and (nlu.off_topic or decision.before.cut_off):
        # That question comes again, and a reply asks only one.
        return [Part("acknowledge", node_id)]
    if not decision.before.visit.said_default and authored(setup.scenario, node_id, "default"):
        return [Part("default", node_id)]
    return [_follow_up(setup, node_id)]


def _follow_up(setup: Setup, node_id: str) -> Part:
    return Part("follow_up" if authored(setup.scenario, node_id, "follow_up") else "acknowledge", node_id)
