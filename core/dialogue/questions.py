"""The end of a plan: the one question that the reply asks."""

from msgspec.structs import replace

from core.base import SlotValue
from core.dialogue.checklists import all_items, asks_with, items_to_ask
from core.dialogue.decision import Decision
from core.dialogue.inputs import Setup
from core.dialogue.parts import NODE_WORDS, Part, Plan
from core.dialogue.reaction import moves_on, slots_with_role
from core.dialogue.slots import is_done, lacks_confirmation, open_slots
from core.dialogue.state import State
from core.dialogue.tracking import is_aside
from core.understanding.models import Question


def question(setup: Setup, decision: Decision, said: list[Part]) -> Plan:
    node_has_spoken = any(part.key in NODE_WORDS and part.node == decision.state.node for part in said)
    return (
        _to_choose(setup, decision)
        or _for_the_rest(setup, decision)
        or _for_unknown_fact(setup, decision, said)
        or _for_task(setup, decision)
        or Plan([] if node_has_spoken else _again(setup, decision, said), None)
    )


def _to_choose(setup: Setup, decision: Decision) -> Plan | None:
    """Which of several readings is meant, or whether a doubtful one is."""
    state, earlier = decision.state, decision.before.question
    heard = decision.safety.heard.ambiguous
    ambiguous = {each.slot: heard[each.slot] for each in decision.tracked.rejected if each.slot in heard}
    if earlier and earlier.slot and earlier.options and _is_interlude(setup, decision) and not moves_on(decision):
        ambiguous.setdefault(earlier.slot, earlier.options)
    for name, options in ambiguous.items():
        if not _is_asked_now(setup, decision, name):
            continue
        slot = setup.scenario.slots[name]
        if slot.type in ("boolean", "checklist"):
            # "Do you mean no?" has no clear answer, so the question itself comes again.
            again = _for_slot(setup, state, name, options[0])
            return replace(again, parts=[Part("once_more", state.node, name), *again.parts])
        key = "doubt" if len(options) == 1 and slot.type in ("enum", "text") else "choose"
        return Plan([Part(key, state.node, name, tuple(options))], Question(kind="slot", slot=name, options=options))
    return None


def _for_the_rest(setup: Setup, decision: Decision) -> Plan | None:
    earlier, partial = decision.before.question, dict(decision.tracked.partial)
    if earlier and earlier.slot and earlier.partial and _is_interlude(setup, decision) and not moves_on(decision):
        partial.setdefault(earlier.slot, earlier.partial)
    for name, words in partial.items():
        if _is_asked_now(setup, decision, name):
            return Plan([Part("ask_rest", decision.state.node, name)], Question(kind="slot", slot=name, partial=words))
    return None


def _is_asked_now(setup: Setup, decision: Decision, slot: str) -> bool:
    """A slot that a later node collects can wait for its own question."""
    state = decision.state
    here = (*setup.node(state.node).collect_slots, *setup.node(decision.before.node).collect_slots, *state.slots)
    return slot in here and slot not in state.locked and slot not in state.unneeded


def _for_unknown_fact(setup: Setup, decision: Decision, said: list[Part]) -> Plan | None:
    state, nlu = decision.state, decision.tracked.nlu
    if nlu is None or moves_on(decision) or not any(part.key == "followup_unknown" for part in said):
        return None
    role = nlu.followup or "what"
    for slot in slots_with_role(setup, role):
        if slot not in state.unneeded and slot not in state.locked:
            return _for_slot(setup, state, slot)
    # A task's own question must not be lost to one whose answer has no slot to go into.
    return None if setup.node(state.node).collect_slots else Plan([Part("followup_ask", state.node, role)], None)


def _for_task(setup: Setup, decision: Decision) -> Plan | None:
    state, tracked, earlier = decision.state, decision.tracked, decision.before.question
    collects = setup.node(state.node).collect_slots
    refused = [each.slot for each in tracked.rejected if each.why != "locked" and each.slot not in state.unneeded]
    pending = [earlier.slot] if earlier and earlier.slot and not is_done(state, earlier.slot) else []
    wanted = [*refused, *(pending if _is_interlude(setup, decision) else []), *open_slots(setup, state, state.node)]
    for slot in wanted:
        if slot == state.visit.gathering and slot not in refused and not _says_yes(decision):
            return Plan([Part("ask_more", state.node, slot)], Question(kind="slot", slot=slot))
        # A refused correction is asked about wherever it was made, or the old value would stand unnoticed.
        if slot in collects or (slot in state.slots and not moves_on(decision) and not setup.node(state.node).terminal):
            return _for_slot(setup, state, slot)
    if not lacks_confirmation(setup, state, state.node):
        return None
    if earlier and not decision.arrivals and not tracked.changed and _wants_a_change(setup, decision, earlier):
        return Plan([Part("what_to_change", state.node)], Question(kind="what_to_change"))
    return Plan([Part("confirmation", state.node, verbatim=True)], Question(kind="confirmation"))


def _says_yes(decision: Decision) -> bool:
    nlu = decision.tracked.nlu
    return nlu is not None and nlu.dialogue_act == "affirm" and not decision.tracked.changed


def _for_slot(setup: Setup, state: State, name: str, doubtful: SlotValue | None = None) -> Plan:
    slot, key = setup.scenario.slots[name], "ask"
    items = items_to_ask(setup, state, name)
    if items and isinstance(doubtful, dict):
        items = [item for item in all_items(setup, name) if item in doubtful] or items
        items = items[:1] if asks_with(slot, "item") else items
    if items != all_items(setup, name) and not (asks_with(slot, "item") or asks_with(slot, "items")):
        key = "ask_items"
    return Plan([Part(key, state.node, name, tuple(items))], Question(kind="slot", slot=name, items=items))


def _wants_a_change(setup: Setup, decision: Decision, earlier: Question) -> bool:
    if earlier.kind == "what_to_change":
        return _is_interlude(setup, decision)
    nlu = decision.tracked.nlu
    return earlier.kind == "confirmation" and nlu is not None and nlu.dialogue_act in ("deny", "correction")


def _is_interlude(setup: Setup, decision: Decision) -> bool:
    """A fallback, an aside or an off-topic remark: the question before it still stands."""
    nlu = decision.tracked.nlu
    return bool(decision.heard.fallback or (nlu and nlu.off_topic)) or is_aside(setup.scenario, nlu)


def _again(setup: Setup, decision: Decision, said: list[Part]) -> list[Part]:
    """A general node's last question, where the talk needs it again."""
    state, text = decision.state, decision.state.visit.last_question
    was_broken_off = state.cut_off or decision.safety.then == "resume" or _is_interlude(setup, decision)
    needed = decision.arrivals[-1].resumed if decision.arrivals else was_broken_off
    if not needed or not text or any(part.key == "again" and text in str(part.values[0]) for part in said):
        return []
    return [Part("again", state.node, values=(text,))]


def closing_question(setup: Setup, decision: Decision, parts: list[Part]) -> Part | None:
    """What to ask if the parts turn out to hold no question."""
    state = decision.state
    if not _must_ask(setup, decision, parts):
        return None
    # A yes to "Anything else?" must not be routed as a yes to the node's own question.
    if setup.node(state.node).routes_on_yes_or_no and state.visit.last_question:
        return Part("again", state.node, values=(state.visit.last_question,))
    return Part("go_on", state.node)


def _must_ask(setup: Setup, decision: Decision, parts: list[Part]) -> bool:
    """The flow stays for a reason that the node's own words were not written for."""
    if decision.arrivals or decision.heard.is_opening:
        return False
    transition = decision.route.transition
    is_held = transition is not None and (decision.route.row == 1 or transition.alert is not None)
    has_nothing_to_collect = bool(setup.node(decision.state.node).collect_slots) and transition is None
    return (
        is_held
        or has_nothing_to_collect
        or decision.safety.then == "resume"
        or any(part.key == "sympathy" for part in parts)
    )
