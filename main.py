"""The deployable functions: `functions-framework --target NAME`."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from cloudevents.http.event import CloudEvent
from functions_framework import aio
from starlette.requests import Request

if TYPE_CHECKING:
    from functions.host import Host


@contextmanager
def _importing() -> Iterator[None]:
    """Imports make many objects and no garbage, so the collector is kept away from them, now and later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


# Pydantic would search every installed package for plugins, which is slow, and would show them what users say.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")

with _importing():
    from functions.startup import start_process

    settings = start_process()


@cache
def host() -> "Host":
    with _importing():
        from functions.host import host_for

        return host_for(settings)


# The worker loads the engine as soon as it is forked. Loaded before that, most of it would be in memory twice.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=host)


@aio.http
async def session(request: Request) -> Any:
    return host().respond("session")


@aio.http
async def message(request: Request) -> Any:
    return host().respond("message")


@aio.http
async def admin(request: Request) -> Any:
    return host().respond("admin")


@aio.http
async def api(request: Request) -> Any:
    return host().respond("api")


@aio.cloud_event
async def deliver(event: CloudEvent) -> None:
    await host().deliver(event.get("document") or event.get("subject") or "")
