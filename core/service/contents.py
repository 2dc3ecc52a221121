"""Scenarios by their hash, so that a session runs to its end on the content that it began with."""

import asyncio
from collections import OrderedDict
from contextlib import suppress
from datetime import datetime, timedelta

from msgspec import Struct, field

from core import limits
from core.errors import Conflict, StoreUnavailable
from core.ports import ABSENT, Clock, Key, Put, Record, Store
from core.scenario.models import Scenario
from core.stored import decode

_SCENARIOS_KEPT = 64
# A session is completed some time after it expires, and needs its scenario for that.
_NEEDED_FOR = limits.SESSION_LIFE + timedelta(days=1)
_RENEWED_EVERY = timedelta(days=1)
# A store may be emptied under a running instance, as a developer's is.
_TRUSTED_FOR = timedelta(seconds=30)


class _Cached(Struct):
    scenario: Scenario
    seen_at: datetime | None = None
    """When the store was last known to hold it for long enough."""
    saving: asyncio.Lock = field(default_factory=asyncio.Lock)


class Contents:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._cache: OrderedDict[str, _Cached] = OrderedDict()

    async def get(self, content_hash: str) -> Scenario:
        if content_hash in self._cache:
            return self._cached(content_hash, self._cache[content_hash].scenario).scenario
        (stored,) = (await self._store.read(Key("contents", content_hash))).found
        if stored is None:
            raise StoreUnavailable("The scenario that this session began with is missing from the store.")
        return self._cached(content_hash, decode(Scenario, stored)).scenario

    async def keep(self, scenario: Scenario) -> None:
        """Makes the content outlive a session that starts now. However many start, it is written once a day."""
        cached, key = self._cached(scenario.hash, scenario), Key("contents", scenario.hash)
        async with cached.saving:
            now = self._clock()
            if cached.seen_at and abs(now - cached.seen_at) < _TRUSTED_FOR:
                return
            while not await self._renewed(key, scenario, now + _NEEDED_FOR):
                pass
            cached.seen_at = now

    async def _renewed(self, key: Key, scenario: Scenario, needed_until: datetime) -> bool:
        (stored,) = (await self._store.read(key)).found
        if stored and stored.record.expires_at and stored.record.expires_at >= needed_until:
            return True
        record = Record(key, scenario.content, expires_at=needed_until + _RENEWED_EVERY)
        with suppress(Conflict):
            await self._store.commit(Put(record, stored.version if stored else ABSENT))
            return True
        return False

    def _cached(self, content_hash: str, scenario: Scenario) -> _Cached:
        cached = self._cache.setdefault(content_hash, _Cached(scenario))
        self._cache.move_to_end(content_hash)
        if len(self._cache) > _SCENARIOS_KEPT:
            self._cache.popitem(last=False)
        return cached
