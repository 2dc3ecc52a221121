"""What a turn came to: the session after it, and the Turn that its caller gets."""

from collections.abc import Iterable
from typing import get_args

from msgspec import Struct
from pydantic import JsonValue

from core import limits
from core.api import Choice, Completion, ExpectsConfirmation, ExpectsSlot, Turn
from core.base import Degraded, Scalar, json_bytes
from core.dialogue.completion import report
from core.dialogue.decision import Decision
from core.dialogue.inputs import Setup
from core.dialogue.state import State
from core.session import Session
from core.turn.context import TurnContext
from core.turn.history import after_speaking, as_heard, heard_part, masked_as_heard, with_withheld
from core.turn.speaker import Reply
from core.wording.sentences import sentences_of
from core.wording.speech import Speech

_CHOICES_BYTES = 32 * limits.KIB


class Outcome(Struct, frozen=True):
    session: Session
    decision: Decision
    reply: Reply
    sentences: list[str]
    """What counts as said."""
    masked_reply: str
    interrupted: bool

    @property
    def state(self) -> State:
        return self.session.state


def outcome_of(
    turn: TurnContext, decision: Decision, reply: Reply, worded: list[str], is_whole: bool, searched: Iterable[str]
) -> Outcome:
    """`worded` is the reply as far as it got. It is not whole if the user cut in before its end."""
    language, masker = turn.setup.scenario.language, reply.masker
    # Of a reply that was stopped, the authored text tells what it was going to ask.
    said = worded if is_whole else [each for line in reply.script.lines for each in sentences_of(line.text, language)]
    state = with_withheld(after_speaking(decision, reply, said, searched, language), reply, turn.journal.filtered)
    masked_reply = masker.text(" ".join(said))

    # A goodbye is sent only after the commit, so none of it was cut off, and the user is still owed it.
    heard_text = None if state.ended else turn.interruption.heard_text
    if heard_text is not None:
        said = heard_part(worded, heard_text)
        masked_reply = masked_as_heard(" ".join(said), masker.text(" ".join(worded)), masker)
        state = as_heard(state, " ".join(said) if is_whole else masked_reply, masker, is_whole)
        if not is_whole or said != worded:
            before = decision.state.visit
            state = state.but_visit(said_default=before.said_default, said_goodbye=before.said_goodbye)

    changes = {
        "state": state,
        "last_message_id": turn.message_id,
        "last_changed": sorted(decision.tracked.changed),
        "fallbacks": turn.session.fallbacks + bool(decision.heard.fallback),
    }
    return Outcome(turn.session.model_copy(update=changes), decision, reply, said, masked_reply, heard_text is not None)


def turn_of(turn: TurnContext, outcome: Outcome | None) -> Turn:
    """With no outcome, the opening of a session in which the user speaks first."""
    session = outcome.session if outcome else turn.session
    state, decision = session.state, outcome.decision if outcome else None
    return Turn(
        session_id=session.id,
        message_id=turn.message_id,
        turn=state.turn,
        reply=" ".join(outcome.sentences) if outcome else None,
        reply_node=decision.before.node if decision else None,
        node=state.node,
        reason=decision.route.reason if decision else None,
        status="completed" if state.ended else "active",
        closing=outcome is not None and turn.setup.node(state.node).terminal and not _is_over_or_held(state),
        slots=state.slots,
        rejected=decision.tracked.rejected if decision else [],
        expects=None if state.ended else _expects(turn.setup, state),
        fallback=decision.heard.fallback if decision else None,
        alerts=decision.alerts if decision else [],
        checking=state.check.category if state.check else None,
        emergency=state.emergency.category if state.emergency else None,
        escalation=decision.safety_alert.escalation if decision and decision.safety_alert else None,
        concerns=decision.concerns if decision else [],
        interrupted=outcome is not None and outcome.interrupted,
        degraded=[name for name in get_args(Degraded) if name in turn.journal.failures],
        replayed=False,
        completion=completion_of(turn.setup, session),
    )


def _is_over_or_held(state: State) -> bool:
    """An app waits only briefly after a goodbye, which is too short for someone in danger to answer."""
    return bool(state.ended or state.check or state.emergency or state.is_confirming_opt_out)


def completion_of(setup: Setup, session: Session) -> Completion | None:
    ended = report(setup, session.state)
    return Completion(**vars(ended)) if ended else None


def _expects(setup: Setup, state: State) -> ExpectsSlot | ExpectsConfirmation | None:
    question = state.question
    if state.check or state.is_confirming_opt_out:
        return ExpectsConfirmation()
    if question is None or question.slot is None:
        return ExpectsConfirmation() if question and question.kind == "confirmation" else None
    name, slot = question.slot, setup.scenario.slots[question.slot]
    speech = Speech(setup.scenario.language, setup.now.date())
    if slot.type == "checklist" and not question.options:
        # One tap gives the same answer for every item that was just asked about.
        answers: list[Scalar] = [*slot.synonyms] or [True, False]
        each_item = slot.model_copy(update={"type": "enum" if slot.synonyms else "boolean"})
        offers = [(speech.slot_value(each, each_item), dict.fromkeys(question.items, each)) for each in answers]
        choices = [Choice(label=label, nlu=_giving(name, value)) for label, value in offers]
    else:
        values = question.options or ([True, False] if slot.type == "boolean" else list(slot.synonyms))
        choices = [Choice(label=speech.slot_value(value, slot), nlu=_giving(name, value)) for value in values]
    if choices and json_bytes([vars(choice) for choice in choices]) > _CHOICES_BYTES:
        # No screen shows that many, and every turn's record would hold them.
        choices = []
    return ExpectsSlot(slot=name, type=slot.type, choices=choices)


def _giving(slot: str, value: object) -> dict[str, JsonValue]:
    return {"slots": {slot: value}}  # type: ignore[dict-item]
