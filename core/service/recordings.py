"""Stored conversations, with what it takes to play them again."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from itertools import pairwise

from msgspec import Struct
from pydantic import JsonValue

from core.api import MessageInput, SessionOptions
from core.errors import SohriError
from core.masking import MASK
from core.ports import Overdue
from core.scenario.models import Scenario
from core.service.access import log_access
from core.service.callers import Caller
from core.service.records import TurnRecord, is_tombstone, live_session, session_key
from core.service.runtime import Runtime
from core.service.transcripts import turn_records
from core.session import Session
from core.stored import decode
from core.understanding.models import Understanding
from core.understanding.resolving import unknown_names

SESSIONS_SEARCHED = 10_000
_FOREVER = datetime(2200, 1, 1, tzinfo=UTC)


class Recording(Struct, frozen=True):
    session: Session
    turns: list[TurnRecord]
    """The opening first."""
    sensitive: frozenset[str]
    """The sensitive slots of the scenario that it ran."""

    @property
    def options(self) -> SessionOptions:
        settings, opening = self.session.settings, self.turns[0].turn
        same = {"locale", "location", "latitude", "longitude", "user_metadata", "max_fallback_retries"}
        return SessionOptions(
            **settings.model_dump(include={*same, "stt_confidence_threshold", "previous"}),
            time_zone=settings.time_zone if isinstance(settings.time_zone, str) else None,
            date_time=self.session.local_time(self.session.started_at).isoformat(),
            bot_first=opening.reply is not None,
        )

    @property
    def skill_data(self) -> dict[str, dict[str, JsonValue] | None]:
        """The last result of each skill, which is all that a session keeps."""
        return {name: result.data if result.ok else None for name, result in self.session.state.skills.items()}

    def messages(self, scenario: Scenario) -> Iterator[MessageInput]:
        """A button that names an intent or a slot which this scenario lacks is sent as its words."""
        for before, record in pairwise(self.turns):
            text, nlu = record.masked_text or "", record.nlu
            given = {name: value for name, value in record.turn.slots.items() if before.turn.slots.get(name) != value}
            # A masked value cannot be read again, and format 1 kept nothing of a button but the values that it gave.
            if given and (self.sensitive & set(given) or MASK in text or not (text or nlu)):
                nlu = Understanding.model_validate({**vars(nlu or Understanding()), "slots": given})
            if nlu and any(unknown_names(nlu, scenario)):
                nlu = None
            yield MessageInput(text=text, confidence=record.confidence, nlu=nlu, heard_text=record.heard_text)


async def read_recordings(
    runtime: Runtime, slug: str, session_ids: Collection[str] | None, most: int, caller: Caller
) -> list[Recording]:
    """The named sessions, or else the slug's latest in which the user said something."""
    sessions = await _named(runtime, session_ids, caller) if session_ids else await _latest(runtime, slug, most)
    recordings = []
    for session in sessions:
        if session.scenario.slug != slug:
            raise SohriError("invalid_request", f"Session {session.id} ran {session.scenario.slug!r}, not {slug!r}.")
        log_access(caller, "read", "turns", session.settings.user_id, session_id=session.id)
        slots = (await runtime.catalog.by_hash(session.scenario.hash)).slots
        # There are none if the user was erased a moment ago.
        if turns := await turn_records(runtime.store, session.id):
            recordings.append(Recording(session, turns, frozenset(name for name in slots if slots[name].sensitive)))
    return recordings


async def _named(runtime: Runtime, session_ids: Collection[str], caller: Caller) -> list[Session]:
    found = (await runtime.store.read(*map(session_key, dict.fromkeys(session_ids)))).found
    return [live_session(stored, caller, runtime.clock()) for stored in found]


async def _latest(runtime: Runtime, slug: str, most: int) -> list[Session]:
    """No index lists sessions by scenario, so all of them are read."""
    found, now = (
        await runtime.store.find(Overdue("sessions", "expires_at", _FOREVER, SESSIONS_SEARCHED)),
        runtime.clock(),
    )
    sessions = [decode(Session, stored) for stored in found if not is_tombstone(stored)]
    fitting = [each for each in sessions if each.scenario.slug == slug and each.state.turn and now < each.expires_at]
    return sorted(fitting, key=lambda session: session.started_at)[-most:]
