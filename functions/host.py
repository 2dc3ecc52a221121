"""One process: its settings, its service, and an app for each HTTP function."""

import logging
import re
from functools import cached_property

from starlette.types import ASGIApp

from core.errors import Outage
from core.service import Service
from core.settings import Settings
from core.wiring import build_service, secret_list
from functions.app import build_app
from functions.callers import Doorkeeper
from functions.logs import switch_logs_back_on
from functions.routes import Target
from functions.startup import start_process

log = logging.getLogger("sohri")

_EVENT_DOCUMENT = re.compile(r"(?:^|/)events/([0-9a-f]{40})$")


class Host:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.doorkeeper = Doorkeeper(settings, secret_list(settings.sohri_api_keys))
        self._apps: dict[Target, ASGIApp] = {}

    @cached_property
    def service(self) -> Service:
        """Made on the first request: the server forks after the import, and each worker needs its own."""
        switch_logs_back_on()
        return build_service(self.settings)

    def respond(self, target: Target) -> ASGIApp:
        """functions-framework calls whatever a handler returns as an ASGI app."""
        if target not in self._apps:
            self._apps[target] = build_app(target, self.service, self.doorkeeper)
        return self._apps[target]

    async def deliver(self, document: str) -> None:
        """Raising makes the trigger try again. Whatever it lets go of is left to the sweep."""
        outbox = self.service.outbox
        if not (match := _EVENT_DOCUMENT.search(document)):
            log.warning("The deliver function was triggered by something other than an event.")
        elif await outbox.on_trigger(match[1]):
            raise Outage(f"The event {match[1]} is not delivered yet.")


def start_host(log_level: str = "INFO") -> Host:
    return host_for(start_process(log_level))


def host_for(settings: Settings) -> Host:
    """Warns if it lets in everyone or no one."""
    host = Host(settings)
    if host.doorkeeper.is_open:
        log.warning("This local run is open to every caller. Set SOHRI_API_KEYS or SOHRI_FIREBASE_PROJECT to close it.")
    elif host.doorkeeper.is_shut:
        log.error("Every request is refused until SOHRI_API_KEYS or SOHRI_FIREBASE_PROJECT is set.")
    return host
