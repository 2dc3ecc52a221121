"""A refused message that is a cry for help still gets words to speak, and its alert or a line for the alarm."""

import asyncio
import logging
import re
from contextlib import suppress
from typing import Self, get_args

from msgspec import Struct
from msgspec.structs import replace

from core import limits
from core.base import SafetyCategory, composed
from core.dialogue.emergency import SafetyAlert, safety_step
from core.dialogue.inputs import Setup, UserInput
from core.dialogue.parts import Plan
from core.errors import Conflict, ErrorCode, SafetyNotice, SohriError
from core.identifiers import masked
from core.language import languages, pack
from core.masking import Masker
from core.ports import ABSENT, Put, SetLease
from core.scenario.models import alternatives
from core.service.callers import Caller
from core.service.commits import setup_of
from core.service.cry_ledger import Cry, Ledger, ledger_key, ledger_write
from core.service.events import alert_writes
from core.service.records import TurnRecord, live_session, not_found, session_key, turn_key
from core.service.runtime import Runtime
from core.session import Session
from core.stored import decode
from core.turn.gate import safety_reply
from core.understanding.models import Understanding
from core.understanding.safety import Danger, assess
from core.wording.authored import Script

log = logging.getLogger("sohri")

# The person is waiting for the words, and a store that has just failed has taken seconds already.
_STORE_S, _FAILING_STORE_S = 4.0, 1.5
_CHARACTERS_READ = 4 * limits.TEXT_CHARACTERS
_CHARACTERS_READ_FOR_STRANGERS = 400
_OVERLAP = 200
_SESSION_ID = re.compile("[0-9a-f]{32}")


class Refused(Struct, frozen=True):
    """What can be made out of a message, however wrong the rest of it is."""

    session_id: str | None
    message_id: str | None
    text: str
    named: SafetyCategory | None
    """The danger that a button names."""

    @classmethod
    def of(cls, body: object, most_characters: int) -> Self:
        said = _field(body, "message_input")
        text, named = _text(_field(said, "text")), _field(_field(said, "nlu"), "safety")
        if len(text) > most_characters:
            text = f"{text[: most_characters // 2]}\n{text[-most_characters // 2 :]}"
        ids = [_text(_field(body, name))[: limits.ID_CHARACTERS + 1] or None for name in ("session_id", "message_id")]
        category = next((each for each in get_args(SafetyCategory) if each == named), None)
        return cls(ids[0], ids[1], masked(composed(text).strip()), category)


async def notice_for(runtime: Runtime, body: object, code: ErrorCode, caller: Caller | None) -> SafetyNotice | None:
    """None unless the message is a cry. With no caller, nobody knows who sent it, and the store is not touched."""
    try:
        refused = Refused.of(body, _CHARACTERS_READ if caller else _CHARACTERS_READ_FOR_STRANGERS)
        return await _notice(runtime, refused, code, caller) if refused.text or refused.named else None
    except Exception:
        log.exception("A refused message could not be checked for danger.")
        return None


async def _notice(runtime: Runtime, refused: Refused, code: ErrorCode, caller: Caller | None) -> SafetyNotice | None:
    patience_s = _FAILING_STORE_S if code == "store_unavailable" else _STORE_S
    known, notice = False, None
    with suppress(SohriError, TimeoutError):
        if caller and refused.session_id:
            async with asyncio.timeout(patience_s):
                (stored,) = (await runtime.store.read(session_key(refused.session_id))).found
                session = live_session(stored, caller, now=None)
                setup = setup_of(runtime, session, await runtime.catalog.by_hash(session.scenario.hash))
            # Reading a long text takes time too, which must not count against the store.
            known, cry = True, _in_session(refused, session, setup)
            if cry is None:
                return None
            alert, reply = cry
            notice = SafetyNotice(category=alert.category, reply=reply, alerted=False)
            async with asyncio.timeout(patience_s):
                alerted = await _raise_once(runtime, session, setup, refused, code, alert)
            return notice.model_copy(update={"alerted": alerted})
    if notice := notice if known else _in_any_language(refused):
        _log(notice, code, refused)
    return notice


async def _raise_once(
    runtime: Runtime, session: Session, setup: Setup, refused: Refused, code: ErrorCode, alert: SafetyAlert
) -> bool:
    """Whether the alert is stored. The session is not written, so a turn that holds its lease is not disturbed."""
    store, cry = runtime.store, Cry.of(session, refused.message_id, refused.text, runtime.clock())
    keys = (ledger_key(session), cry.alert_key, session_key(session.id), turn_key(session.id, session.last_message_id))
    while True:
        stored, raised, still_there, last = (await store.read(*keys)).found
        if raised or (ledger := Ledger.of(stored)).holds(cry):
            return True
        if still_there is None:
            raise not_found()
        if ledger.is_full(cry.at):
            fields = {"event": "cry_refused", "category": alert.category, "refused": code, "session_id": session.id}
            log.warning("This session's refused cries have raised all the alerts they may.", extra={"fields": fields})
            return False
        event, *more = await alert_writes(
            runtime,
            session,
            cry.alert_key,
            [alert.category],
            alert,
            text=_public(refused.text, session, setup),
            turn=decode(TurnRecord, last).turn if last else None,
            refused={"code": code, "message_id": refused.message_id},
        )
        # Erasing a user removes their turns before their events, so with this no words can be left behind.
        fence = [SetLease(last.record.key, None, last.version)] if last else []
        with suppress(Conflict):
            await store.commit(ledger_write(session, stored, cry), Put(event.record, ABSENT), *fence, *more)
            return True


def _in_session(refused: Refused, session: Session, setup: Setup) -> tuple[SafetyAlert, str] | None:
    """What the turn would have raised and said. No check can follow a refusal, so a suspicion is enough."""
    state, language = session.state, setup.scenario.language
    if not setup.scenario.safety.enabled:
        return None
    if danger := _danger(refused.text, language, state.history[-1].bot if state.history else ""):
        danger = replace(danger, plain=True, reason=_public(danger.reason, session, setup))
    if state.emergency:
        # Its bounds belong to the conversation. Refusals have their own.
        state = state.but(emergency=state.emergency.model_copy(update={"turns": 0, "escalations": []}))
    given = UserInput(
        Understanding(safety=refused.named),
        text=_public(refused.text, session, setup),
        danger=danger,
        safety_reply=safety_reply(state, _ends(refused.text), language),
    )
    step = safety_step(setup, state, given)
    if step.alert is None or step.alert.check == "unclear":
        return None
    # The words are chosen before the alert is stored, so they say nothing of who is told.
    plan = Plan([part for part in step.parts if part.key != "told"], None)
    return step.alert, " ".join(line.text for line in Script(setup, state, plan).lines)


def _in_any_language(refused: Refused) -> SafetyNotice | None:
    danger = _danger(refused.text, None, "")
    if (category := danger.category if danger else refused.named) is None:
        return None
    words = [pack(each, "responses")["safety"][category] for each in ([danger.language] if danger else languages())]
    return SafetyNotice(category=category, reply=" ".join(alternatives(each)[0] for each in words), alerted=False)


def _danger(text: str, language: str | None, last_question: str) -> Danger | None:
    """A text over the limit is read in pieces that overlap."""
    size = limits.TEXT_CHARACTERS
    found = [assess(text[at : at + size], language, last_question) for at in range(0, len(text), size - _OVERLAP)]
    return max(filter(None, found), key=lambda danger: danger.plain, default=None)


def _public(text: str, session: Session, setup: Setup) -> str:
    masker = Masker(setup.scenario, setup.now.date(), session.state.slots)
    return _ends(masker.digits(text) if masker.sensitive else text)


def _ends(text: str) -> str:
    half = limits.TEXT_CHARACTERS // 2
    return text if len(text) <= 2 * half else f"{text[: half - 1]}…{text[-half:]}"


def _log(notice: SafetyNotice, code: ErrorCode, refused: Refused) -> None:
    # Anyone at all can send an unauthenticated request, so that must not be a way to ring the alarm.
    event, level = (
        ("cry_refused", logging.WARNING) if code == "unauthenticated" else ("alert_undelivered", logging.ERROR)
    )
    session_id = refused.session_id if _SESSION_ID.fullmatch(refused.session_id or "") else None
    fields = {"event": event, "category": notice.category, "refused": code, "session_id": session_id}
    log.log(level, "A cry for help was refused, and no alert could be stored.", extra={"fields": fields})


def _field(value: object, name: str) -> object:
    return value.get(name) if isinstance(value, dict) else getattr(value, name, None)


def _text(value: object) -> str:
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
