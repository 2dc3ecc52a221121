"""Reads, ends and deletes sessions."""

from contextlib import suppress
from datetime import timedelta
from functools import partial

from msgspec.structs import replace

from core.api import Completion, SessionSummary, SessionView, Transcript
from core.dialogue.completion import ended_from_outside
from core.errors import SohriError, StoreUnavailable
from core.ports import Put
from core.service import transcripts
from core.service.access import log_access
from core.service.callers import BACKEND, Caller
from core.service.events import completion_writes, owed_alert_writes
from core.service.purging import purge
from core.service.records import live_session, not_found, session_key, session_record, tombstone
from core.service.runtime import Runtime
from core.session import Session
from core.turn.outcome import completion_of

_FINISH_PURGE_AFTER = timedelta(minutes=1)


def summary(session: Session) -> SessionSummary:
    return SessionSummary(
        session_id=session.id,
        scenario=session.scenario,
        user_id=session.settings.user_id,
        status="completed" if session.state.ended else "active",
        node=session.state.node,
        turn=session.state.turn,
        started_at=session.started_at,
        expires_at=session.expires_at,
    )


async def view(runtime: Runtime, session_id: str, caller: Caller) -> SessionView:
    session = await _read(runtime, session_id, caller)
    turn, completion = await transcripts.last_turn(runtime.store, session), None
    if turn is None:
        raise not_found()
    if session.state.ended:
        _, completion, _ = await completed(runtime, session, session.state.ended)
        completion = await transcripts.with_history(runtime.store, session, completion)
        turn = turn.model_copy(update={"completion": completion}) if turn.completion else turn
    log_access(caller, "read", "session", session.settings.user_id, session_id=session.id)
    return SessionView(**vars(summary(session)), slots=session.state.slots, completion=completion, last=turn)


async def transcript(runtime: Runtime, session_id: str, after: int | None, limit: int, caller: Caller) -> Transcript:
    session = await _read(runtime, session_id, caller)
    log_access(caller, "read", "turns", session.settings.user_id, session_id=session.id)
    return await transcripts.page(runtime.store, session, after, limit)


async def end(runtime: Runtime, session_id: str, caller: Caller, reason: str) -> Completion:
    async def is_active(session: Session) -> bool:
        return not session.state.ended

    async with runtime.locks.hold(
        session_id, lambda stored: live_session(stored, caller, runtime.clock()), is_active
    ) as hold:
        session, completion, events = await completed(runtime, hold.session, reason)
        if events:
            await hold.commit(session_record(session), *events)
    log_access(caller, "change" if events else "read", "session", session.settings.user_id, session_id=session.id)
    return await transcripts.with_history(runtime.store, session, completion)


async def delete(runtime: Runtime, session_id: str, caller: Caller) -> Completion:
    async def always(_: Session) -> bool:
        return True

    key = session_key(session_id)
    async with runtime.locks.hold(
        session_id, lambda stored: live_session(stored, caller, runtime.clock()), always
    ) as hold:
        session, completion, events = await completed(runtime, hold.session, "deleted")
        completion = await transcripts.with_history(runtime.store, session, completion)
        await hold.commit(tombstone(key, runtime.clock() + _FINISH_PURGE_AFTER), *events)
    log_access(caller, "erase", "session", session.settings.user_id, session_id=session.id)
    # The session is gone for every caller now, and the sweep removes whatever this cannot.
    with suppress(StoreUnavailable):
        await purge(runtime.store, key)
    return completion


async def end_for_erasure(runtime: Runtime, session_id: str) -> None:
    async def has_open_check(session: Session) -> bool:
        return session.state.check is not None

    try:
        async with runtime.locks.hold(
            session_id, partial(live_session, caller=BACKEND, now=None), has_open_check
        ) as hold:
            if hold.fence:
                session, _, events = await completed(runtime, hold.session, "deleted")
                await hold.commit(session_record(session), *events)
    except SohriError as error:
        if error.code != "session_not_found":
            raise


async def completed(runtime: Runtime, session: Session, reason: str) -> tuple[Session, Completion, list[Put]]:
    """The session as ended for this reason, and the writes that tell of it. One that had ended before needs none."""
    setup = session.setup(await runtime.catalog.by_hash(session.scenario.hash), runtime.clock())
    state, alert = ended_from_outside(session.state, reason)
    ended = session.model_copy(update={"state": state})
    completion = completion_of(setup, ended)
    assert completion
    if session.state.ended:
        return session, completion, []
    owed = await owed_alert_writes(runtime, ended, alert) if alert else []
    # What the user told belongs to the day of the call, however late the sweep comes.
    setup = replace(setup, now=session.local_time(session.active_at))
    return ended, completion, [*owed, *await completion_writes(runtime, ended, setup, completion)]


async def _read(runtime: Runtime, session_id: str, caller: Caller) -> Session:
    (stored,) = (await runtime.store.read(session_key(session_id))).found
    return live_session(stored, caller, runtime.clock())
