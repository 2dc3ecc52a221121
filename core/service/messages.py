"""One message: lock → load → turn → commit."""

import time
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing

from msgspec.structs import replace

from core.api import NewMessage, Turn
from core.errors import SohriError
from core.parsing import parsed
from core.ports import ABSENT, Put, Stored
from core.scenario.documents import pointer
from core.service.callers import Caller
from core.service.commits import is_input_of, turn_context, within_allowance, writes_of
from core.service.cries import notice_for
from core.service.lock import Hold
from core.service.rates import one_more_message
from core.service.records import TurnRecord, live_session, turn_key
from core.service.runtime import Runtime
from core.service.transcripts import with_history
from core.session import Session
from core.stored import decode
from core.turn.ahead import analyse_ahead, read_ahead
from core.turn.context import Journal, TurnContext
from core.turn.events import TurnEvent, after_commit
from core.turn.interruption import Interruption
from core.turn.outcome import Outcome
from core.turn.run import run_turn
from core.understanding.resolving import unknown_names


async def answer(
    runtime: Runtime, given: NewMessage | object, caller: Caller, interruption: Interruption
) -> AsyncGenerator[TurnEvent]:
    message = given
    try:
        message = given if isinstance(given, NewMessage) else parsed(NewMessage, given)
        # With an id from the start, a turn whose commit is in doubt can still be told from another.
        message = message if message.message_id else message.model_copy(update={"message_id": uuid.uuid4().hex})
        async for event in _under_lock(runtime, message, caller, interruption):
            yield event
    except SohriError as refusal:
        refusal.safety = await notice_for(runtime, message, refusal.code, caller)
        raise
    except Exception as failure:
        if notice := await notice_for(runtime, message, "internal", caller):
            internal = SohriError("internal", "Something went wrong on our side.")
            internal.safety = notice
            raise internal from failure
        raise


async def _under_lock(
    runtime: Runtime, message: NewMessage, caller: Caller, interruption: Interruption
) -> AsyncGenerator[TurnEvent]:
    if message.debug:
        caller.must_be_backend("`debug`")
    message_id, journal = message.message_id, Journal()
    context: TurnContext | None = None

    async def admit(session: Session) -> bool:
        nonlocal context
        admitted = await _admitted(runtime, session, message, caller, journal)
        context = replace(admitted, message_id=message_id, debug=message.debug, interruption=interruption)
        read_ahead(context)
        runtime.languages.add(context.setup.scenario.language)
        return True

    await _interrupt_the_turn_before(runtime, message, caller)
    await runtime.budget.refresh()
    if len(runtime.languages) == 1 and message.message_input.nlu is None:
        analyse_ahead(message.message_input.text.strip(), *runtime.languages)
    async with runtime.locks.hold(
        message.session_id,
        lambda stored: live_session(stored, caller, runtime.clock()),
        admit,
        unless_stored=turn_key(message.session_id, message_id),
    ) as hold:
        journal.stage_ms["lock"] = round((time.perf_counter() - journal.began) * 1000, 2)
        if hold.already_done:
            events = _replay(runtime, hold.session, hold.already_done, message)
        else:
            assert context, "a lease is taken only on the session as it was last admitted"
            events = _run(runtime, hold, context)
        async with aclosing(events):
            async for event in events:
                yield event


async def _run(runtime: Runtime, hold: Hold, context: TurnContext) -> AsyncGenerator[TurnEvent]:
    context, allowance = await within_allowance(runtime, context)

    async def commit(turn: Turn, outcome: Outcome) -> Turn:
        writes = await writes_of(runtime, context, turn, outcome, allowance)
        # Even a store that showed the session without this record cannot make a message run twice.
        await hold.commit(writes.session, Put(writes.turn, ABSENT), *writes.more, witness=writes.turn)
        return await with_history(runtime.store, hold.session, turn)

    runtime.running[hold.session.id] = context
    try:
        async for event in run_turn(context, commit):
            yield event
    finally:
        del runtime.running[hold.session.id]


async def _replay(runtime: Runtime, session: Session, stored: Stored, message: NewMessage) -> AsyncGenerator[TurnEvent]:
    record = decode(TurnRecord, stored)
    if not is_input_of(record, message.message_input):
        raise SohriError("message_id_reused", "This message_id was already used with other input. Make a new one.")
    turn = await with_history(runtime.store, session, record.turn.model_copy(update={"replayed": True}))
    for event in after_commit(turn, record.sentences):
        yield event


async def _interrupt_the_turn_before(runtime: Runtime, message: NewMessage, caller: Caller) -> None:
    """A new message that says how much was heard does not wait for the rest, if this process is wording it."""
    running, heard_text = runtime.running.get(message.session_id), message.message_input.heard_text
    if running is None or heard_text is None or running.message_id == message.message_id:
        return
    caller.must_be(running.session.settings.user_id)
    if message.after_turn is not None:
        follows_it = message.after_turn == running.state.turn + 1
    else:
        # A late copy of an earlier message speaks of an earlier reply.
        follows_it = not (await runtime.store.read(turn_key(message.session_id, message.message_id))).found[0]
    if follows_it:
        running.interruption.cut(heard_text)


async def _admitted(
    runtime: Runtime, session: Session, message: NewMessage, caller: Caller, journal: Journal
) -> TurnContext:
    """Refuses before the lease is taken, so that a refused message changes nothing."""
    if session.state.ended:
        raise SohriError("session_completed", "This session has completed. Start a new one.")
    if message.after_turn not in (None, session.state.turn):
        latest = session.state.turn
        raise SohriError("out_of_order", f"The latest turn is {latest}.", [{"path": "/after_turn", "turn": latest}])
    if not caller.is_backend:
        session = session.model_copy(update={"messages": one_more_message(session.messages, runtime.clock())})
    scenario = await runtime.catalog.by_hash(session.scenario.hash)
    if message.message_input.nlu:
        problems = [
            {"path": pointer("message_input", "nlu", field), "message": _lacks(field, name)}
            for field, name in unknown_names(message.message_input.nlu, scenario)
        ]
        if problems:
            raise SohriError("invalid_request", problems[0]["message"], [*problems[:20]])
    return turn_context(runtime, session, scenario, journal, message.message_input)


def _lacks(field: str, name: str) -> str:
    return f"The scenario has no {'intent' if field == 'intent' else 'slot'} {name[:80]!r}."
