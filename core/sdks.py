"""Which SDKs the settings call for. It imports none of the engine, so that a server can load them before it forks."""

from importlib import import_module

from core.settings import Settings


def has_model(settings: Settings) -> bool:
    return bool(settings.azure_openai_endpoint or settings.openai_api_key or settings.openai_base_url)


def preload(settings: Settings, *, model: bool) -> None:
    """Imports what the first request will need of the SDKs, so that an instance which starts idle is ready for it."""
    if settings.store == "firestore":
        import_module("core.adapters.firestore")
    if model and has_model(settings):
        import_module("openai")
