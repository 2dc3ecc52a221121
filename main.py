"""The deployable functions: `functions-framework --target NAME`."""

import gc
from typing import Any

from cloudevents.http.event import CloudEvent
from functions_framework import aio
from starlette.requests import Request

# Imports make many objects and no garbage, so the collector is kept away from them, now and later.
gc.disable()

from functions.host import start_host  # noqa: E402

host = start_host()

gc.freeze()
gc.set_threshold(20_000)
gc.enable()


@aio.http
async def session(request: Request) -> Any:
    return host.respond("session")


@aio.http
async def message(request: Request) -> Any:
    return host.respond("message")


@aio.http
async def admin(request: Request) -> Any:
    return host.respond("admin")


@aio.http
async def api(request: Request) -> Any:
    return host.respond("api")


@aio.cloud_event
async def deliver(event: CloudEvent) -> None:
    await host.deliver(event.get("document") or event.get("subject") or "")
