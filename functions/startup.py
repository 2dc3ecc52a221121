"""What a process does before it serves. It loads no scenario, no store and none of the engine."""

import logging
import os
from pathlib import Path

from dotenv import dotenv_values
from starlette.convertors import PathConvertor, register_url_convertor

from core.errors import SohriError
from core.sdks import preload
from core.settings import Settings, read_settings
from functions.logs import keep_access_log, log_as_json

log = logging.getLogger("sohri")

_PREFIX = "SOHRI_"


class _AnyPath(PathConvertor):
    regex = "(?s:.*)"


def start_process(log_level: str = "INFO") -> Settings:
    """Exits with a message if a setting is wrong."""
    try:
        settings = read_settings()
        keep_access_log(settings.sohri_access_log)
        if settings.sohri_otlp_endpoint:
            from core.wiring import observer_class

            observer_class(settings)
    except SohriError as error:
        raise SystemExit(error.message) from None
    # functions-framework's own catch-all route misses a path with an escaped line break, which a user id may hold.
    register_url_convertor("path", _AnyPath())
    log_as_json(settings.google_cloud_project, log_level)
    # functions-framework makes this gunicorn's heartbeat limit. An idle instance gets no CPU and would be killed.
    os.environ["CLOUD_RUN_TIMEOUT_SECONDS"] = "0"
    for warning in warnings_about(settings):
        log.warning(warning)
    if target := os.environ.get("FUNCTION_TARGET"):
        # An opening needs no model, and must not wait for its SDK.
        preload(settings, model=target == "message")
    return settings


def warnings_about(settings: Settings) -> list[str]:
    warnings = unknown_settings()
    # The bundled check-in calls can always be started, so there always is such a scenario.
    if settings.sohri_webhook_url is None:
        warnings.append(
            "Scenarios with safety on, such as senimate, have nowhere to send their alerts. "
            "The alerts are kept until SOHRI_WEBHOOK_URL is set."
        )
    return warnings


def unknown_settings() -> list[str]:
    file = Settings.model_config.get("env_file")
    in_file = dotenv_values(file, encoding="utf-8-sig") if isinstance(file, str) and Path(file).is_file() else {}
    known = [name.upper() for name in Settings.model_fields]
    given = {name.upper() for name in (*os.environ, *in_file)}
    return [_unknown(name, known) for name in sorted(given.difference(known)) if name.startswith(_PREFIX)]


def _unknown(name: str, known: list[str]) -> str:
    from difflib import get_close_matches

    advice = "".join(f" Did you mean {match}?" for match in get_close_matches(name, known, n=1, cutoff=0.75))
    return f"{name} is not a setting, and is ignored.{advice}"
