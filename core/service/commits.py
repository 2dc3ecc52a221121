"""What a turn starts from, and everything that its commit must hold."""

import asyncio
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from core import limits
from core.api import MessageInput, Turn
from core.base import digest
from core.dialogue.inputs import Setup
from core.identifiers import masked, without_numbers
from core.masking import MASK, Masker
from core.ports import Put, Record
from core.scenario.models import Scenario
from core.service.budget import Allowance
from core.service.events import turn_event_writes
from core.service.records import TurnRecord, session_record, turn_record
from core.service.review_items import review_items_of_turn
from core.service.runtime import Runtime
from core.session import Session
from core.turn.context import Journal, TurnContext
from core.turn.history import as_heard, masked_as_heard
from core.turn.outcome import Outcome
from core.turn.screening import said_before


class TurnWrites(Struct, frozen=True):
    session: Record
    turn: Record
    more: list[Put]
    """Events, review items and counters."""


def setup_of(runtime: Runtime, session: Session, scenario: Scenario) -> Setup:
    return replace(session.setup(scenario, runtime.clock()), alerts_have_receiver=runtime.alerts_have_receiver)


def turn_context(
    runtime: Runtime, session: Session, scenario: Scenario, journal: Journal, message: MessageInput | None
) -> TurnContext:
    tools, setup, state = runtime.tools, setup_of(runtime, session, scenario), session.state
    if tools.model is None:
        journal.failures["llm"] = "no model is set"
    elif runtime.budget.exhausted:
        tools = runtime.free_tools
        journal.failures["llm"] = journal.failures["budget"] = "the day's tokens are spent"
    if message and message.heard_text is not None:
        state = as_heard(state, message.heard_text, Masker(scenario, setup.now.date(), state.slots))
    deadline = asyncio.get_running_loop().time() + runtime.settings.turn_deadline_s
    context = TurnContext(tools, session, setup, state, message, deadline, journal)
    runtime.observer.note(context)
    return context


async def within_allowance(runtime: Runtime, context: TurnContext) -> tuple[TurnContext, Allowance]:
    """The turn without any model, if its user has spent their tokens for the day."""
    if context.tools.model is None:
        return context, Allowance()
    allowance = await runtime.budget.for_user(context.session.settings.user_id, context.session.id)
    if not allowance.exhausted:
        return context, allowance
    context.journal.failures["llm"] = context.journal.failures["budget"] = "this user's tokens are spent for the day"
    return replace(context, tools=runtime.free_tools), allowance


async def writes_of(
    runtime: Runtime, context: TurnContext, turn: Turn, outcome: Outcome | None, allowance: Allowance
) -> TurnWrites:
    """With no outcome, of an opening in which the bot says nothing."""
    session, now = outcome.session if outcome else context.session, runtime.clock()
    lives_until = now + timedelta(seconds=runtime.settings.sohri_session_ttl_s)
    session = session.model_copy(
        update={"active_at": now, "expires_at": min(lives_until, session.started_at + limits.SESSION_LIFE)}
    )
    record = _record(context, turn, outcome)
    more = [
        *(await turn_event_writes(runtime, context, session, turn, outcome) if outcome else []),
        *(review_items_of_turn(context, outcome, now) if outcome else []),
        *runtime.budget.spend(context.journal.usage),
        *allowance.spend(context.journal.usage),
    ]
    return TurnWrites(session_record(session), turn_record(session, record), more)


def is_input_of(record: TurnRecord, message: MessageInput) -> bool:
    return any(record.input_digest == input_digest(message, mask) for mask in (masked, without_numbers))


def input_digest(message: MessageInput, mask: Callable[[str], str]) -> str:
    # Without defaults, so that a field added by a later version does not make a retry look like other input.
    given = message.model_dump(mode="json", exclude_defaults=True)
    # A masked number could be found again by hashing every number in its place.
    return digest(given | ({"text": mask(message.text)} if message.text else {}))


def _record(context: TurnContext, turn: Turn, outcome: Outcome | None) -> TurnRecord:
    given, usage = context.message, context.journal.usage
    mask: Callable[[str], str] = masked
    if given and outcome and MASK in outcome.reply.user_said:
        # A retry cannot know what was said before, so a part that only that gives away is left out with every number.
        mask = masked if masked(given.text) == masked(given.text, said_before(context.listening)) else without_numbers
    return TurnRecord(
        turn=turn,
        input_digest=input_digest(given, mask) if given else None,
        sentence_lengths=[len(sentence) for sentence in outcome.sentences] if outcome else [],
        masked_text=outcome.reply.user_said if outcome and given else None,
        masked_reply=outcome.masked_reply if outcome else None,
        withheld=[*outcome.state.history[-1].withheld] if outcome else [],
        tokens=(usage.input, usage.output) if usage.input or usage.output else None,
        **(_for_replay(context, given, outcome.reply.masker) if outcome and given else {}),
    )


def _for_replay(context: TurnContext, given: MessageInput, masker: Masker) -> dict[str, Any]:
    """The rest of the input, without its sensitive values."""
    heard_text, nlu, history = given.heard_text, given.nlu, context.session.state.history
    if heard_text is not None:
        heard_text = masked_as_heard(heard_text[: limits.REPLY_CHARACTERS], history[-1].bot if history else "", masker)
    if nlu is not None:
        public = {name: masker.anywhere(value) for name, value in nlu.slots.items() if name not in masker.sensitive}
        nlu = nlu.model_copy(update={"slots": public, "named_entities": []})
        nlu = nlu if len(nlu.model_dump_json()) <= limits.TEXT_CHARACTERS else None
    return {"confidence": given.confidence, "heard_text": heard_text, "nlu": nlu}
