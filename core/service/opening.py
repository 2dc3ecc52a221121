"""Makes a session, and stores it together with its opening."""

import asyncio
import uuid
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from core import limits
from core.api import SessionOptions, Turn
from core.base import composed, digest
from core.dialogue.flow import starting_state
from core.dialogue.inputs import Setup
from core.errors import Conflict, Outage, SohriError, StoreUnavailable, refusal_of
from core.language import pack
from core.ports import ABSENT, Key, Put, Record, Write
from core.scenario.models import Scenario
from core.service.callers import Caller
from core.service.catalog import reference
from core.service.commits import TurnWrites, turn_context, within_allowance, writes_of
from core.service.lock import pause
from core.service.rates import count_new_session
from core.service.records import TurnRecord, is_tombstone, session_key, turn_key
from core.service.runtime import Runtime
from core.service.transcripts import with_history
from core.session import Enrolment, Session, SessionSettings, zone
from core.stored import Versioned, decode, user_hash
from core.turn.context import Journal
from core.turn.events import Committed
from core.turn.outcome import Outcome, turn_of
from core.turn.run import run_turn
from core.turn.trace import log_turn

_BACKEND_OPTIONS = ("llm_choice", "nlu_llm_choice", "start_node", "debug")
_ATTEMPTS = 5


class Claim(Versioned):
    """Ties a `request_id` to a session's id before the opening runs, so that every try sends skills the same key."""

    session_id: str
    opened: bool = False


async def start(runtime: Runtime, wanted: str | Scenario, options: SessionOptions, caller: Caller) -> Turn:
    options = _permitted(wanted, options, caller)
    if options.request_id is None:
        scenario = await _admitted(runtime, wanted, options, caller)
        return await _open(runtime, uuid.uuid4().hex, scenario, options)

    key = Key("requests", digest("request", caller.is_backend, options.user_id, options.request_id))
    async with runtime.locks.in_order(key):
        for _ in range(_ATTEMPTS):
            with suppress(Conflict):
                return await _start_once(runtime, key, wanted, options, caller)
    raise StoreUnavailable


async def _start_once(
    runtime: Runtime, key: Key, wanted: str | Scenario, options: SessionOptions, caller: Caller
) -> Turn:
    def recorded(claim: Claim) -> Record:
        user = None if options.user_id is None else user_hash(options.user_id)
        return Record(key, claim.model_dump_json(), user=user, expires_at=runtime.clock() + limits.SESSION_LIFE)

    (stored,) = (await runtime.store.read(key)).found
    claim, version = (decode(Claim, stored), stored.version) if stored else (None, ABSENT)
    if claim and claim.opened and (opening := await _stored_opening(runtime, claim.session_id, wanted)):
        return opening
    scenario = await _admitted(runtime, wanted, options, caller)
    if claim is None or claim.opened:
        claim = Claim(session_id=uuid.uuid4().hex)
        version = await runtime.store.commit(Put(recorded(claim), version))
    fulfilled = Put(recorded(Claim(session_id=claim.session_id, opened=True)), version)
    return await _open(runtime, claim.session_id, scenario, options, fulfilled)


def _permitted(wanted: str | Scenario, options: SessionOptions, caller: Caller) -> SessionOptions:
    if caller.is_backend:
        return options
    if isinstance(wanted, Scenario):
        caller.must_be_backend("an inline scenario")
    for name in _BACKEND_OPTIONS:
        if getattr(options, name):
            caller.must_be_backend(f"`{name}`")
    caller.must_be(options.user_id or caller.user_id)
    return options.model_copy(update={"user_id": caller.user_id})


async def _admitted(runtime: Runtime, wanted: str | Scenario, options: SessionOptions, caller: Caller) -> Scenario:
    scenario = wanted if isinstance(wanted, Scenario) else await runtime.catalog.current(wanted, options.user_id)
    if options.start_node and composed(options.start_node) not in scenario.graph.nodes:
        problem = f"The scenario has no node {options.start_node!r}."
        raise SohriError("invalid_request", f"start_node: {problem}", [{"path": "/start_node", "message": problem}])
    if caller.user_id is not None:
        await count_new_session(runtime, caller.user_id)
    return scenario


async def _stored_opening(runtime: Runtime, session_id: str, wanted: str | Scenario) -> Turn | None:
    stored, opening = (await runtime.store.read(session_key(session_id), turn_key(session_id, None))).found
    if stored is None or opening is None or is_tombstone(stored):
        return None
    session = decode(Session, stored)
    if session.expires_at <= runtime.clock():
        return None
    # Only the slug counts: a retry may carry a later `date_time`, or meet a newer version of its scenario.
    slug = wanted.slug if isinstance(wanted, Scenario) else composed(wanted)
    if slug != session.scenario.slug:
        message = f"This request_id already started a session of {session.scenario.slug!r}. Make a new one."
        raise refusal_of("/request_id", "request_id_reused", message)
    turn = decode(TurnRecord, opening).turn.model_copy(update={"replayed": True})
    return await with_history(runtime.store, session, turn)


async def _open(runtime: Runtime, session_id: str, scenario: Scenario, options: SessionOptions, *claim: Write) -> Turn:
    journal = Journal()
    facts, (options, enrolment) = await asyncio.gather(
        _known_facts(runtime, scenario, options.user_id, journal), _extended(runtime, session_id, options)
    )
    session = _new_session(session_id, scenario, options, runtime.clock(), facts, enrolment)
    context = replace(turn_context(runtime, session, scenario, journal, None), debug=options.debug)
    context, allowance = await within_allowance(runtime, context)

    async def commit(turn: Turn, outcome: Outcome | None) -> Turn:
        await runtime.catalog.keep(scenario)
        await _commit(runtime, await writes_of(runtime, context, turn, outcome, allowance), claim)
        return await with_history(runtime.store, session, turn)

    if not (scenario.bot_first if options.bot_first is None else options.bot_first):
        silent = await commit(turn_of(context, None), None)
        log_turn(context, silent, None)
        return silent
    *_, last = [event async for event in run_turn(context, commit)]
    assert isinstance(last, Committed)
    return last.turn


async def _commit(runtime: Runtime, opening: TurnWrites, claim: tuple[Write, ...]) -> None:
    """A commit whose outcome is unknown is tried once more, unless the opening's record shows that it landed."""
    writes = (Put(opening.session, ABSENT), Put(opening.turn), *opening.more, *claim)
    try:
        await runtime.store.commit(*writes)
    except (Conflict, StoreUnavailable):
        await pause(3)
        (seen,) = (await runtime.store.read(opening.turn.key)).found
        if seen and seen.record.body == opening.turn.body:
            return
        try:
            await runtime.store.commit(*writes)
        except Conflict:
            if claim:
                raise
            raise StoreUnavailable from None


async def _extended(
    runtime: Runtime, session_id: str, options: SessionOptions
) -> tuple[SessionOptions, Enrolment | None]:
    enrolment = None
    for extension in runtime.extensions if options.user_id else ():
        options, found = await extension.on_opening(session_id, options)
        enrolment = enrolment or found
    return options, enrolment


async def _known_facts(runtime: Runtime, scenario: Scenario, user_id: str | None, journal: Journal) -> list[str]:
    if user_id is None or not scenario.metadata.memory_rag.remember:
        return []
    try:
        with journal.timing("memory"):
            return await runtime.memory.newest(user_id, scenario.language)
    except Outage as outage:
        journal.failures["memory"] = str(outage)
        return []


def _new_session(
    session_id: str,
    scenario: Scenario,
    options: SessionOptions,
    now: datetime,
    known_facts: list[str],
    enrolment: Enrolment | None,
) -> Session:
    locale = pack(scenario.language, "locale")
    starts_at = datetime.fromisoformat(options.date_time) if options.date_time else None
    offset = starts_at.utcoffset() if starts_at else None
    time_zone = options.time_zone or (locale["time_zone"] if offset is None else int(offset.total_seconds()))
    if starts_at and offset is None:
        starts_at = starts_at.replace(tzinfo=zone(time_zone))
    chosen = {name: getattr(options, name) for name in SessionSettings.model_fields if hasattr(options, name)}
    previous = options.previous and options.previous.fitted_to(scenario)
    derived = {
        "previous": previous,
        "locale": options.locale or locale["locale"],
        "time_zone": time_zone,
        "clock_shift_s": (starts_at - now).total_seconds() if starts_at else 0,
    }
    local_time = (starts_at or now).astimezone(zone(time_zone))
    setup = Setup(scenario, local_time, options.user_metadata, options.max_fallback_retries, previous=previous)
    return Session(
        id=session_id,
        scenario=reference(scenario),
        settings=SessionSettings.model_validate(chosen | derived),
        started_at=now,
        active_at=now,
        expires_at=now,
        idle_timeout_s=scenario.idle_timeout_s,
        state=starting_state(setup, composed(options.start_node or scenario.graph.entry)),
        known_facts=known_facts,
        enrolment=enrolment,
    )
