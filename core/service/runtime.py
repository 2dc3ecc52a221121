"""What the parts of the service share."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol

from msgspec import Struct

from core.api import SessionOptions
from core.memory.store import BuiltInMemory
from core.observing import Observer
from core.ports import Clock, Record, Store
from core.service.budget import Budget
from core.service.catalog import Catalog
from core.service.event_record import Event
from core.service.lock import Locks
from core.session import Enrolment, Session
from core.settings import Settings
from core.turn.context import Tools, TurnContext

EventHook = Callable[[Session, Event], Awaitable[Sequence[Record]]]
"""Gives records of its own for the commit that stores an alert or a completion. It may be asked more than once."""


class Extension(Protocol):
    """A service that is built on this one, as `core.care` is."""

    async def on_opening(self, session_id: str, options: SessionOptions) -> tuple[SessionOptions, Enrolment | None]:
        """For a session that has a user. It may be asked more than once."""

    async def sweep(self) -> dict[str, int]:
        """Its counts, for `Swept`."""

    async def export(self, user_id: str) -> dict[str, list[dict[str, Any]]]: ...

    async def erase(self, user_id: str) -> dict[str, int]: ...


class Runtime(Struct, frozen=True):
    settings: Settings
    clock: Clock
    store: Store
    locks: Locks
    catalog: Catalog
    budget: Budget
    memory: BuiltInMemory
    tools: Tools
    free_tools: Tools
    """The same without any model, for when the day's tokens are spent."""
    observer: Observer
    event_hooks: list[EventHook] = []
    extensions: list[Extension] = []
    running: dict[str, TurnContext] = {}
    """The turns that this process is running, by session, so that they can be interrupted."""
    languages: set[str] = set()
    """Those that this process has heard. With only one, a message can be analysed before its session is read."""

    @property
    def alerts_have_receiver(self) -> bool:
        return self.settings.sohri_webhook_url is not None
