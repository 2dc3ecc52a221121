"""Builds the service from the settings. This is the one place that knows the adapters."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace
from pydantic import SecretStr

from core import sdks
from core.adapters.http import Http
from core.adapters.maumon import Maumon
from core.adapters.openai import OpenAiApi
from core.adapters.secrets import Secrets
from core.adapters.skills import SkillRouter
from core.adapters.webhook import Webhook
from core.breaker import Breaker
from core.care import add_care
from core.care.dialer import Dialer
from core.errors import SohriError
from core.memory.keeper import Keeper
from core.memory.store import BuiltInMemory
from core.observing import Observer
from core.ports import Clock, Model, Secret, Skills, Store
from core.scenario.registry import Registry
from core.service import Service
from core.service.budget import Budget
from core.service.catalog import Catalog
from core.service.lock import Locks
from core.service.outbox import Outbox
from core.service.runtime import Runtime
from core.settings import Settings, listed
from core.skill_functions import FunctionSkills, SkillFunction
from core.turn.context import Tools
from core.understanding.tiers import Understander
from core.wording.guards import Guard

if TYPE_CHECKING:
    from core.adapters.asterisk import AsteriskDialer
    from core.adapters.twilio import TwilioDialer

# Nobody is waiting on the line while an ended call is turned into facts. It must fit in the outbox's claim.
_REMEMBERING_TIMEOUT_MS = 20_000


def real_time() -> datetime:
    return datetime.now(UTC)


def has_model(settings: Settings) -> bool:
    return sdks.has_model(settings)


def preload(settings: Settings, *, model: bool) -> None:
    sdks.preload(settings, model=model)


def build_models(settings: Settings, secrets: Secrets | None = None) -> OpenAiApi | None:
    return OpenAiApi(settings, (secrets or Secrets()).source) if has_model(settings) else None


def build_store(settings: Settings, secrets: Secrets | None = None) -> Store:
    if settings.store == "firestore":
        from core.adapters.firestore import FirestoreStore

        project, database = settings.google_cloud_project, settings.sohri_firestore_database
        return FirestoreStore(project, database, settings.firestore_emulator_host)
    if settings.store == "redis":
        try:
            from core.adapters.redis import RedisStore
        except ModuleNotFoundError:
            raise SohriError("store_unavailable", 'The Redis store is an extra: pip install ".[redis]".') from None
        return RedisStore((secrets or Secrets()).source(settings.redis_url.get_secret_value()))
    from core.adapters.sqlite import SqliteStore

    return SqliteStore(settings.sohri_db)


def build_webhook(settings: Settings, secrets: Secrets | None = None, http: Http | None = None) -> Webhook | None:
    if settings.sohri_webhook_url is None:
        return None
    url = (secrets or Secrets()).source(settings.sohri_webhook_url.get_secret_value())
    return Webhook(url, secret_list(settings.sohri_webhook_secret, secrets), http or Http())


def build_dialer(
    settings: Settings, secrets: Secrets, http: Http, clock: Clock = real_time
) -> "TwilioDialer | AsteriskDialer | None":
    if settings.sohri_dialer == "twilio":
        from core.adapters.twilio import TwilioDialer

        return TwilioDialer(settings, http, secrets.source, clock)
    if settings.sohri_dialer == "asterisk":
        from core.adapters.asterisk import AsteriskDialer

        return AsteriskDialer(settings, http, secrets.source)
    return None


@asynccontextmanager
async def open_dialer(settings: Settings) -> AsyncIterator["TwilioDialer | AsteriskDialer | None"]:
    """With connections of its own, for a request that the care service does not make."""
    http = Http()
    try:
        yield build_dialer(settings, Secrets(), http)
    finally:
        await http.close()


async def twilio_hang_up(settings: Settings, call_sid: str) -> None:
    from core.adapters.twilio import TwilioDialer

    async with open_dialer(settings) as dialer:
        if isinstance(dialer, TwilioDialer):
            await dialer.hang_up(call_sid)


def observer_class(settings: Settings) -> type[Observer]:
    """Apart from making one, which starts a thread, so that a server can check for the extra before it forks."""
    if settings.sohri_otlp_endpoint is None:
        return Observer
    try:
        from core.telemetry import Telemetry
    except ModuleNotFoundError:
        raise SohriError("invalid_request", 'SOHRI_OTLP_ENDPOINT needs an extra: pip install ".[otel]".') from None
    return Telemetry


def build_service(
    settings: Settings,
    *,
    clock: Clock = real_time,
    skills: Skills | None = None,
    store: Store | None = None,
    secrets: Secrets | None = None,
    model: Model | None = None,
    guards: Sequence[Guard] = (),
    skill_functions: Mapping[str, SkillFunction] | None = None,
    dialer: Dialer | None = None,
) -> Service:
    """Opens no connection: each client connects on first use, in the event loop that uses it."""
    secrets, http = secrets or Secrets(), Http()
    observer = observer_class(settings)(settings)
    store = observer.store(store or build_store(settings, secrets))
    models = build_models(settings, secrets)
    patient_models = build_models(
        settings.model_copy(update={"sohri_llm_timeout_ms": _REMEMBERING_TIMEOUT_MS}), secrets
    )
    in_turns, after_calls = model or models, model or patient_models
    model = Breaker(observer.model(in_turns)) if in_turns else None
    embedder = observer.embedder(models) if models and settings.core_embedding_model else None
    memory = BuiltInMemory(store, embedder, clock, settings.sohri_memory_retention_days)
    skills = skills or SkillRouter(settings, http, secrets.source)
    has_maumon = settings.maumon_base_url and settings.maumon_api_key

    tools = Tools(
        settings,
        Understander(model, embedder, settings),
        model,
        observer.skills(FunctionSkills(skill_functions, skills) if skill_functions else skills),
        observer.memory(Maumon(settings, http, secrets.source), "maumon") if has_maumon else None,
        observer.memory(memory, "sohri"),
        guards,
    )
    free_tools = replace(
        tools,
        understander=Understander(None, None, settings),
        model=None,
        built_in_memory=observer.memory(
            BuiltInMemory(store, None, clock, settings.sohri_memory_retention_days), "sohri"
        ),
    )
    catalog = Catalog(store, Registry(settings.sohri_scenarios), clock)
    budget = Budget(store, clock, settings.sohri_daily_tokens, settings.sohri_user_daily_tokens)
    runtime = Runtime(
        settings, clock, store, Locks(store, settings), catalog, budget, memory, tools, free_tools, observer
    )

    keeper = Keeper(memory, after_calls, settings.core_default_llm, embedder)
    outbox = Outbox(runtime, build_webhook(settings, secrets, http), keeper)
    closers = [each.close for each in (models, patient_models, http, store, observer) if each]
    service = Service(runtime, outbox, closers)
    add_care(service, runtime, lambda: dialer or build_dialer(settings, secrets, http, clock))
    return service


def secret(setting: SecretStr) -> Secret:
    """A setting that may be a reference."""
    return Secrets().source(setting.get_secret_value())


def secret_list(setting: SecretStr | None, secrets: Secrets | None = None) -> Secret | None:
    """A comma-separated setting, any item of which may be a reference."""
    if setting is None:
        return None
    items = list(map((secrets or Secrets()).source, listed(setting.get_secret_value())))

    async def joined() -> str:
        return ",".join([await item() for item in items])

    return joined
