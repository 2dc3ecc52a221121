"""Takes an understanding into the state: slot values, declines, the confirmation and the counters."""

from msgspec import Struct
from pydantic import Field

from core import limits
from core.base import Frozen, SafetyCategory, SlotValue, json_bytes
from core.dialogue.checklists import all_items, items_left, with_items_left
from core.dialogue.inputs import Setup, UserInput
from core.dialogue.slots import emptied, is_done, is_filled, open_slots, unconfirmed, with_ask_if_applied
from core.dialogue.state import State, minus, plus
from core.dialogue.values import Unfit, Why, checked
from core.scenario.conditions import END_INTENT
from core.scenario.models import FOLLOWUP_INTENT, NO_INTENT, Scenario
from core.understanding.models import Understanding


class Rejection(Frozen):
    slot: str
    why: Why = Field(
        description="`too_long` is over 4,000 characters, or 128 KiB with the other values. `ambiguous` has several "
        "readings or a doubtful one. `locked` has been used by a skill that writes."
    )


class Tracked(Struct, frozen=True):
    state: State
    nlu: Understanding | None = None
    """As routing sees it; None on an opening or a fallback."""
    safety: SafetyCategory | None = None
    changed: frozenset[str] = frozenset()
    """Slots that were filled, changed or emptied."""
    taken: bool = False
    """A value was given and stored."""
    rejected: list[Rejection] = []
    passed: str | None = None
    confirms: bool = False
    progress: bool = False
    """It confirmed, or got one of the current node's slots done or nearer to done."""
    partial: dict[str, str] = {}
    """Values of which the rest is to be asked for."""

    @property
    def given(self) -> list[str]:
        """The slots that these words gave a fitting value, new or not."""
        refused = [each.slot for each in self.rejected]
        return minus([name for name, value in self.nlu.slots.items() if value is not None] if self.nlu else [], refused)


def shows_ending(nlu: Understanding | None) -> bool:
    return nlu is not None and (nlu.intent == END_INTENT or nlu.dialogue_act == "goodbye" or nlu.end_signal)


def is_followup(nlu: Understanding) -> bool:
    return nlu.intent == FOLLOWUP_INTENT or nlu.followup is not None


def has_answer(scenario: Scenario, nlu: Understanding) -> bool:
    return nlu.intent in scenario.intents and scenario.intents[nlu.intent].answer is not None


def is_aside(scenario: Scenario, nlu: Understanding | None) -> bool:
    return nlu is not None and (nlu.dialogue_act in ("repeat", "help") or is_followup(nlu) or has_answer(scenario, nlu))


def track(setup: Setup, before: State, heard: UserInput, *, set_aside: bool = False) -> Tracked:
    """With `set_aside`, a check or an emergency has the turn: values are taken in, but no question is settled."""
    state = _counted(before, heard)
    if heard.understanding is None:
        return Tracked(state)

    nlu = _without_unsure_values(_without_idle_off_topic(heard.understanding, heard), heard)
    safety = nlu.safety if setup.scenario.safety.enabled else None
    state, rejected = _with_values(setup, state, nlu)
    # A doubt gets one question. If the answer is as doubtful, the slot stays as it was.
    unsure = [name for name, options in heard.ambiguous.items() if len(options) > 1 or name not in before.doubted]
    rejected += [Rejection(slot=name, why="locked" if name in state.locked else "ambiguous") for name in unsure]
    partial = {name: words for name, words in heard.partial.items() if name not in state.locked}
    state = with_ask_if_applied(setup, _with_declines(setup, state, nlu), nlu)
    changed = frozenset(
        name for name in {*before.slots, *state.slots} if before.slots.get(name) != state.slots.get(name)
    )
    state = unconfirmed(setup, state, changed)

    corrects = nlu.dialogue_act == "correction" or bool(nlu.cleared) or not changed.isdisjoint(before.slots)
    unsettled = bool(safety or set_aside or rejected or partial)
    plain_reply = not (unsettled or corrects or nlu.off_topic or nlu.dialogue_act == "question")
    plain_reply = plain_reply and not is_aside(setup.scenario, nlu)
    adds_nothing = plain_reply and state.question is not None and nlu.dialogue_act != "affirm"
    state = _with_gathering(setup, state, changed, is_over=adds_nothing)
    asked = _asked_optional_slot(setup, state, nlu) if plain_reply else None
    passed = None
    if asked and asked not in changed:
        state = _with_items_skipped(setup, state, asked)
        if asked not in state.items_left:
            passed, state = asked, state.but(passed=plus(state.passed, asked))

    is_clear_yes = nlu.dialogue_act == "affirm" and not (unsettled or changed or heard.ambiguous)
    confirms = is_clear_yes and _was_read_back(setup, state)
    if confirms:
        state = state.but(confirmed=plus(state.confirmed, state.node))
        # "Yes, bye" must still book the table.
        nlu = nlu.model_copy(
            update={"end_signal": False, "intent": NO_INTENT if nlu.intent == END_INTENT else nlu.intent}
        )

    return Tracked(
        state,
        nlu,
        safety,
        changed,
        taken=not changed.isdisjoint(state.slots),
        rejected=rejected,
        passed=passed,
        confirms=confirms,
        progress=confirms or _came_on(setup, before, state, partial),
        partial=partial,
    )


def _came_on(setup: Setup, before: State, state: State, partial: dict[str, str]) -> bool:
    said_so_far, still_open = before.question.partial if before.question else "", open_slots(setup, state, state.node)
    return any(
        slot not in still_open
        or (slot in state.items_left and state.items_left[slot] != before.items_left.get(slot))
        or len(partial.get(slot, "")) > len(said_so_far)
        for slot in open_slots(setup, before, before.node)
    )


def _with_gathering(setup: Setup, state: State, changed: frozenset[str], is_over: bool) -> State:
    """A list of texts stays open until a reply adds nothing to it, or the node's turns run out."""
    node, slots = setup.node(state.node), setup.scenario.slots
    grown = (name for name in node.collect_slots if name in changed and name in state.slots)
    gathering = next((name for name in grown if slots[name].type == "text" and slots[name].multiple), None)
    gathering = gathering or (None if is_over else state.visit.gathering)
    if node.params.turn_limit_enabled and state.visit.turns >= node.params.max_turns:
        gathering = None
    return state if gathering == state.visit.gathering else state.but_visit(gathering=gathering)


def _counted(state: State, heard: UserInput) -> State:
    if heard.is_opening:
        return state
    return state.but(
        turn=state.turn + 1,
        fallback_streak=state.fallback_streak + 1 if heard.fallback else 0,
        silence_streak=state.silence_streak + 1 if heard.fallback == "no_input" else 0,
    ).but_visit(fallbacks=state.visit.fallbacks + 1 if heard.fallback else 0)


def _without_idle_off_topic(nlu: Understanding, heard: UserInput) -> Understanding:
    gives_slot = bool(heard.ambiguous or heard.partial) or any(value is not None for value in nlu.slots.values())
    if nlu.off_topic and (nlu.intent != NO_INTENT or gives_slot):
        return nlu.model_copy(update={"off_topic": False})
    return nlu


def _without_unsure_values(nlu: Understanding, heard: UserInput) -> Understanding:
    """What is doubtful or half said neither fills nor empties a slot, whatever else read it."""
    unsure = {*heard.ambiguous, *heard.partial}
    if unsure.isdisjoint([*nlu.slots, *nlu.cleared]):
        return nlu
    sure = {name: value for name, value in nlu.slots.items() if name not in unsure}
    return nlu.model_copy(update={"slots": sure, "cleared": minus(nlu.cleared, unsure)})


def _with_values(setup: Setup, state: State, nlu: Understanding) -> tuple[State, list[Rejection]]:
    rejected = []
    for name, slot in setup.scenario.slots.items():
        given, old = nlu.slots.get(name), state.slots.get(name)
        if given is None and name not in nlu.cleared:
            continue
        if name not in nlu.cleared and isinstance(old, list):
            given = [*old, *(given if isinstance(given, list) else [given])]
        items = all_items(setup, name)
        if items and isinstance(given, dict):
            given = {**old, **given} if isinstance(old, dict) and name not in nlu.cleared else given
            given = {item: given[item] for item in items if given.get(item) is not None}
        new = None if given is None else checked(given, slot, setup.now.date(), len(nlu.slots))
        if new == old:
            continue
        why = _objection(state, name, new)
        if why:
            rejected.append(Rejection(slot=name, why=why))
        elif new is None:
            state = emptied(setup, state, [name])
        elif not isinstance(new, Unfit):
            if items and isinstance(new, dict):
                still_to_ask = items if name in nlu.cleared else items_left(setup, state, name)
                state = with_items_left(setup, state, name, minus(still_to_ask, new))
            state = state.but(
                slots={**state.slots, name: new},
                declined=minus(state.declined, [name]),
                passed=minus(state.passed, [name]),
            )
    return state, rejected


def _objection(state: State, name: str, new: SlotValue | Unfit | None) -> Why | None:
    if name in state.locked:
        return "locked"
    if isinstance(new, Unfit):
        return new.why
    return "too_long" if json_bytes({**state.slots, name: new}) > limits.SLOT_VALUES_BYTES else None


def _with_declines(setup: Setup, state: State, nlu: Understanding) -> State:
    for name in nlu.declined:
        if not setup.scenario.slots[name].required and not is_filled(state, name):
            state = _with_items_skipped(setup, state, name)
            if name not in state.items_left and name not in state.slots:
                state = state.but(declined=plus(state.declined, name))
    return state


def _with_items_skipped(setup: Setup, state: State, name: str) -> State:
    """Of a checklist, only the items that were asked about go unanswered."""
    left = items_left(setup, state, name)
    asked = state.question.items if state.question and state.question.slot == name else left
    return with_items_left(setup, state, name, minus(left, asked)) if left else state


def _asked_optional_slot(setup: Setup, state: State, nlu: Understanding) -> str | None:
    question = state.question
    if question is None or question.slot is None or question.slot in nlu.declined:
        return None
    # "No" to "Do you mean Friday?" turns down that reading, not the question.
    if question.options and nlu.dialogue_act == "deny":
        return None
    return None if setup.scenario.slots[question.slot].required or is_done(state, question.slot) else question.slot


def _was_read_back(setup: Setup, state: State) -> bool:
    heard_it = state.question is not None and state.question.kind == "confirmation"
    return heard_it and not open_slots(setup, state, state.node)
