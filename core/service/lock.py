"""The turn lock: a lease on the session's record, taken and given up by conditional writes."""

import asyncio
import random
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from weakref import WeakValueDictionary

from msgspec import Struct

from core.errors import Conflict, SohriError, StoreUnavailable
from core.ports import Key, Put, Record, SetLease, Store, Stored, Write
from core.service.records import is_tombstone, not_found, session_key
from core.session import Session
from core.settings import Settings
from core.stored import NewerData

# A store that is down must give its 503 within 15 s, on top of the 3 s that one call to it may take.
_RETRY_STORE_S = 1.0
_SETTLE_DOUBT_S = 5.0


class Hold(Struct):
    """A session as it was read, with the lease on it if there was work to do."""

    store: Store
    session: Session
    already_done: Stored | None = None
    fence: str | None = None
    """The version that the lease's write made. Any later write changes it."""

    async def commit(self, session: Record, *more: Write, witness: Record | None = None) -> None:
        """Stores everything and gives up the lease. If the outcome is unknown, finding `witness` tells."""
        assert self.fence, "a commit needs the lease"
        writes = (Put(session, self.fence), *more)
        try:
            await self.store.commit(*writes)
        except (Conflict, StoreUnavailable):
            try:
                async with asyncio.timeout(_SETTLE_DOUBT_S):
                    await self._settle(writes, witness or session)
            except TimeoutError:
                raise StoreUnavailable from None
        self.fence = None

    async def release(self) -> None:
        if self.fence:
            with suppress(Conflict, StoreUnavailable):
                await self.store.commit(SetLease(session_key(self.session.id), None, self.fence))

    async def _settle(self, writes: tuple[Write, ...], witness: Record) -> None:
        key = session_key(self.session.id)
        while True:
            with suppress(Conflict, StoreUnavailable):
                current, seen = (await self.store.read(key, witness.key)).found
                if current is None or current.version != self.fence:
                    self.fence = None
                elif seen is None or witness.key == key:
                    await self.store.commit(*writes)
                    return
                if seen and seen.record.body == witness.body:
                    return
                raise not_found() if current is None or is_tombstone(current) else _busy()
            await pause(3)


class Locks:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._wait_s = settings.sohri_lock_wait_ms / 1000
        self._lease = timedelta(milliseconds=settings.sohri_lease_ms)
        self._queues: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(
        self,
        session_id: str,
        load: Callable[[Stored | None], Session],
        admit: Callable[[Session], Awaitable[bool]],
        *,
        unless_stored: Key | None = None,
        wait_s: float | None = None,
    ) -> AsyncIterator[Hold]:
        """`load` and `admit` may refuse. `admit` is asked once nobody holds the lease: is there work to do?"""
        key = session_key(session_id)
        give_up_at = asyncio.get_running_loop().time() + (self._wait_s if wait_s is None else wait_s)
        async with self.in_order(key, give_up_at):
            hold = await self._take(key, load, admit, unless_stored, give_up_at)
            try:
                yield hold
            finally:
                await hold.release()

    @asynccontextmanager
    async def in_order(self, key: Key, give_up_at: float | None = None) -> AsyncIterator[None]:
        """Work on one record that meets in this process waits here, instead of racing in the store."""
        queue = self._queues.setdefault(key, asyncio.Lock())
        try:
            async with asyncio.timeout_at(give_up_at or asyncio.get_running_loop().time() + self._wait_s):
                await queue.acquire()
        except TimeoutError:
            raise _busy() from None
        try:
            yield
        finally:
            queue.release()

    async def _take(
        self,
        key: Key,
        load: Callable[[Stored | None], Session],
        admit: Callable[[Session], Awaitable[bool]],
        unless_stored: Key | None,
        give_up_at: float,
    ) -> Hold:
        now = asyncio.get_running_loop().time
        token, attempt, retry_until = secrets.token_hex(12), 0, None
        while True:
            try:
                snapshot = await self._store.read(*filter(None, (key, unless_stored)))
                stored, done = (*snapshot.found, None)[:2]
                session = load(stored)
                assert stored
                if done:
                    return Hold(self._store, session, already_done=done)
                if stored.lease == token:
                    # An earlier try landed, though its answer did not arrive.
                    return Hold(self._store, session, fence=stored.version)
                if stored.lease is None or stored.written_at + self._lease <= snapshot.read_at:
                    if not await admit(session):
                        return Hold(self._store, session)
                    fence = await self._store.commit(SetLease(key, token, stored.version))
                    return Hold(self._store, session, fence=fence)
                # The store is back, so a later hiccup in a long wait gets its own retries.
                retry_until = None
            except Conflict:
                pass
            except NewerData:
                raise
            except StoreUnavailable:
                retry_until = retry_until or min(now() + _RETRY_STORE_S, give_up_at)
                if now() >= retry_until:
                    raise
            if now() >= give_up_at:
                raise _busy()
            await pause(attempt := attempt + 1)


async def pause(attempt: int) -> None:
    await asyncio.sleep(random.uniform(0.5, 1) * min(0.02 * attempt, 0.2))


def _busy() -> SohriError:
    return SohriError("session_busy", "Another request is using this session. Send the same request again.")
