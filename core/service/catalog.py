"""Which scenario a slug stands for now, and changing that: publishing, trials and rollback."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from msgspec import Struct

from core.api import LiveScenario, Published, RolledBack, ScenarioEntry, ScenarioRef
from core.base import composed, digest
from core.errors import Conflict, SohriError, StoreUnavailable, refusal_of
from core.ports import ABSENT, Clock, Delete, Key, Listing, Put, Record, Store, Write
from core.scenario.models import Scenario
from core.scenario.registry import BUNDLED, Registry, accepted
from core.scenario.validation import Problem, Report
from core.service.access import log_access
from core.service.callers import BACKEND, Caller
from core.service.contents import Contents
from core.service.versions import WHOLE, History, is_in_trial
from core.stored import decode, every

FRESH_FOR = timedelta(seconds=30)
_ALL = "all"
_ATTEMPTS = 5
_SHORTEST_HASH = 6


class _Slug(Struct, frozen=True):
    """What the store held for a slug."""

    read_at: datetime
    versions: tuple[str, str]
    """Of the live scenario's record and of the history's."""
    history: History
    live: Scenario | None
    trial: Scenario | None


class Catalog:
    def __init__(self, store: Store, registry: Registry, clock: Clock) -> None:
        self.registry = registry
        self._store = store
        self._clock = clock
        self._slugs: dict[str, _Slug] = {}
        contents = Contents(store, clock)
        self.by_hash, self.keep = contents.get, contents.keep

    async def current(self, slug: str, user_id: str | None = None) -> Scenario:
        """What a new session of this user gets. With no user, each session draws its own side of a trial."""
        slug = composed(slug)
        known = self._slugs.get(slug)
        if known is None or abs(self._clock() - known.read_at) >= FRESH_FOR:
            known = await self._read(slug)
        trial = known.history.trial
        if trial and known.trial and is_in_trial(slug, user_id or uuid.uuid4().hex, trial.percent):
            return known.trial
        return known.live or self.registry.get(slug)

    async def published(self, slug: str) -> Scenario | None:
        """Asks the store, whatever is cached."""
        return (await self._read(slug)).live

    async def history(self, slug: str) -> History:
        return (await self._read(composed(slug))).history

    async def live(self, slug: str) -> LiveScenario:
        slug = composed(slug)
        known = await self._read(slug)
        if known.live is None and slug not in self.registry.paths():
            raise SohriError("not_found", f"There is no scenario {slug[:80]!r}.")
        scenario = known.live or self.registry.get(slug)
        entry = _entry(scenario, "published" if known.live else self._source_of(slug))
        document = scenario.model_dump(mode="json", by_alias=True, exclude_unset=True)
        return LiveScenario(**vars(entry), scenario=document, trial=known.history.trial)

    async def version(self, slug: str, name: str) -> Scenario:
        """By its number, of which the latest counts, or by the start of its hash."""
        slug, name = composed(slug), composed(name)
        known = await self._read(slug)
        from_file = [self.registry.get(slug)] if self._file_of(slug) else []
        choices = [*reversed(known.history.publishings), *map(reference, from_file)]
        by_number = [each for each in choices if each.version == name]
        by_hash = [each for each in choices if len(name) >= _SHORTEST_HASH and each.hash.startswith(name)]
        found = next(iter(by_number or by_hash), None)
        if found is None:
            numbers = ", ".join(dict.fromkeys(each.version for each in choices)) or "none"
            raise SohriError("not_found", f"{slug[:80]!r} has no version {name[:80]!r}. It has: {numbers}.")
        at_hand = [each for each in (known.live, *from_file) if each and each.hash == found.hash]
        return at_hand[0] if at_hand else await self._archived(found.hash)

    async def publish(self, slug: str, report: Report, percent: int = WHOLE, caller: Caller = BACKEND) -> Published:
        scenario = accepted(report)
        if scenario.slug != composed(slug):
            raise SohriError(
                "invalid_request", f"The scenario's slug is {scenario.slug!r}: publish it under that name."
            )
        if not 1 <= percent <= WHOLE:
            raise refusal_of("/percent", "invalid_request", "percent must be from 1 to 100.")

        def change(known: _Slug) -> History:
            if percent < WHOLE and not (known.live or self._file_of(scenario.slug)):
                message = "Nothing is live under this slug for the other users. Publish the first version whole."
                raise refusal_of("/percent", "invalid_request", message)
            return known.history.with_published(reference(scenario), percent, self._clock(), caller.name)

        history = await self._change(scenario.slug, change, scenario)
        log_access(caller, "change", "scenario", scenario=scenario.slug, hash=scenario.hash, percent=percent)
        warnings = [*self._reused_number(scenario, history), *report.warnings]
        return Published(**vars(reference(scenario)), percent=percent, warnings=warnings)

    async def rollback(self, slug: str, caller: Caller = BACKEND) -> RolledBack:
        slug, undone = composed(slug), []

        def change(known: _Slug) -> History:
            if not known.history.standing:
                raise SohriError("not_found", f"{slug[:80]!r} has no publishing to undo.")
            undone.append(known.history.standing[-1].model_copy(update={"rolled_back_at": self._clock()}))
            return known.history.rolled_back(self._clock())

        try:
            history = await self._change(slug, change)
        except StoreUnavailable:
            message = "The store did not answer. Read the scenario's versions before you roll back again."
            raise StoreUnavailable(message) from None
        log_access(caller, "change", "scenario", scenario=slug, rolled_back=undone[-1].hash)
        live = history.live or self._file_of(slug)
        return RolledBack(undone=undone[-1], live=live and reference(live), trial=history.trial)

    async def replace(self, old: Scenario, new: Scenario, caller: Caller) -> None:
        """Puts other content into every publishing of `old`, so that no rollback brings `old` back."""
        await self._change(old.slug, lambda known: known.history.with_replaced(old.hash, new.hash), new)
        log_access(caller, "change", "scenario", scenario=old.slug, hash=new.hash, replaced=old.hash)

    async def entries(self) -> list[ScenarioEntry]:
        """Every scenario that a session can start. A file with errors is not one."""
        found = {}
        for slug in self.registry.paths():
            if scenario := self._file_of(slug):
                found[slug] = _entry(scenario, self._source_of(slug))
        async for stored in every(self._store, Listing("published", "group", _ALL)):
            entry = _entry(decode(Scenario, stored), "published")
            found[entry.slug] = entry
        return [found[slug] for slug in sorted(found)]

    async def _read(self, slug: str) -> _Slug:
        read_at, known = self._clock(), self._slugs.get(slug)
        live, log = (await self._store.read(_live_key(slug), _history_key(slug))).found
        versions = (live.version if live else ABSENT, log.version if log else ABSENT)
        if known and known.versions == versions:
            history, scenario, trial = known.history, known.live, known.trial
        else:
            history = decode(History, log) if log else History()
            scenario = decode(Scenario, live) if live else None
            if live and scenario and (history.live is None or history.live.hash != scenario.hash):
                # Format 1 published without a history.
                history = history.with_published(reference(scenario), WHOLE, live.written_at, None)
            trial = await self._archived(history.trial.hash) if history.trial else None
        found = _Slug(read_at, versions, history, scenario, trial)
        # Callers choose slugs, so only real ones are remembered.
        if known or live or slug in self.registry.paths():
            self._slugs[slug] = found
        return found

    async def _change(self, slug: str, change: Callable[[_Slug], History], new: Scenario | None = None) -> History:
        """Stores the changed history with the content that it makes live, unless someone else was first."""
        for _ in range(_ATTEMPTS):
            known = await self._read(slug)
            history = change(known)
            if history is known.history:
                return history
            at_hand = {each.hash: each for each in (known.live, new) if each and each.hash in history.hashes}
            writes: list[Write] = [Put(Record(_history_key(slug), history.model_dump_json()), known.versions[1])]
            writes += [Put(Record(_archive_key(each.hash), each.content)) for each in at_hand.values()]
            writes += [Delete(_archive_key(each)) for each in known.history.hashes - history.hashes]
            key = _live_key(slug)
            if history.live:
                live = at_hand.get(history.live.hash) or await self._archived(history.live.hash)
                writes.append(Put(Record(key, live.content, group=_ALL, rank=int(key.id[:12], 16)), known.versions[0]))
            elif known.live:
                writes.append(Delete(key, known.versions[0]))
            with suppress(Conflict):
                await self._store.commit(*writes)
                self._slugs.pop(slug, None)
                return history
        raise StoreUnavailable

    async def _archived(self, content_hash: str) -> Scenario:
        (stored,) = (await self._store.read(_archive_key(content_hash))).found
        if stored is None:
            raise StoreUnavailable("A published version of this scenario is missing from the store.")
        return decode(Scenario, stored)

    def _reused_number(self, scenario: Scenario, history: History) -> list[Problem]:
        others = [each for each in (*history.publishings, self._file_of(scenario.slug)) if each]
        if not any(each.version == scenario.version and each.hash != scenario.hash for each in others):
            return []
        message = f"version {scenario.version!r} is in use for other content; only the hash tells the two apart"
        return [Problem(path="/version", code="version_reused", message=message)]

    def _file_of(self, slug: str) -> Scenario | None:
        path = self.registry.paths().get(slug)
        return self.registry.report(path).scenario if path else None

    def _source_of(self, slug: str) -> str:
        return "bundled" if self.registry.path(slug).parent == BUNDLED else "folder"


def reference(scenario: Scenario | ScenarioRef) -> ScenarioRef:
    return ScenarioRef(slug=scenario.slug, version=scenario.version, hash=scenario.hash)


def _entry(scenario: Scenario, source: str) -> ScenarioEntry:
    about = {"language": scenario.language, "description": scenario.description, "source": source}
    return ScenarioEntry.model_validate({**vars(reference(scenario)), **about})


def _live_key(slug: str) -> Key:
    return Key("published", digest("published", slug))


def _history_key(slug: str) -> Key:
    return Key("published", digest("history", slug))


def _archive_key(content_hash: str) -> Key:
    return Key("published", digest("version", content_hash))
