"""Outgoing HTTP for the adapters: one pool, a total deadline, a bounded answer, and `Outage` for every failure."""

import asyncio
import base64
import logging
import zlib
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from importlib import import_module
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from pydantic import JsonValue

from core import limits
from core.base import to_json
from core.errors import Outage, Refused
from core.scenario.documents import BrokenJson, TooDeep, parse_json

if TYPE_CHECKING:
    import httpx

_GZIP = zlib.MAX_WBITS | 16
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class NotSent(Outage):
    """No connection was made, so the service never saw the request."""


class Http:
    """`service` names the other side in error messages, which never hold a URL, a header or a body."""

    def __init__(self) -> None:
        self._client: httpx.AsyncClient | None = None
        self._opening = asyncio.Lock()

    async def json(
        self,
        service: str,
        url: str,
        *,
        timeout_s: float,
        body: Mapping[str, JsonValue] | None = None,
        form: Mapping[str, str] | None = None,
        params: Mapping[str, str | float] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> dict[str, JsonValue]:
        """The JSON object that answers a GET, or a POST if there is a body or a form."""
        text = None if body is None else to_json(body)
        if form is not None:
            text, headers = urlencode(form), {**_FORM, **(headers or {})}
        async with self._exchange(service, url, text, params or {}, headers or {}, timeout_s) as response:
            content = await _bounded_content(service, response)
        try:
            answer = parse_json(content).value
        except (BrokenJson, TooDeep):
            answer = None
        if not isinstance(answer, dict):
            raise Outage(f"{service} did not answer with a usable JSON object.")
        return answer

    async def post(self, service: str, url: str, body: str, *, headers: Mapping[str, str], timeout_s: float) -> None:
        """Sends JSON text exactly as given. Only the answer's status is read."""
        async with self._exchange(service, url, body, {}, headers, timeout_s):
            pass

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()

    @asynccontextmanager
    async def _exchange(
        self,
        service: str,
        url: str,
        body: str | None,
        params: Mapping[str, str | float],
        headers: Mapping[str, str],
        timeout_s: float,
    ) -> AsyncIterator["httpx.Response"]:
        method, content_type = ("GET", {}) if body is None else ("POST", {"Content-Type": "application/json"})
        sent = content_type | _sendable(service, headers)
        try:
            async with asyncio.timeout(timeout_s):
                client = await self._pool()
                target = _with_params(url, params)
                async with client.stream(method, target, content=body, headers=sent) as response:
                    if not response.is_success:
                        message = f"{service} answered with status {response.status_code}."
                        raise Refused(message, response.status_code, _retry_after_s(response))
                    yield response
        except Outage:
            raise
        except TimeoutError:
            raise Outage(f"{service} did not answer within {timeout_s:g} s.") from None
        except Exception as error:
            # A bad URL or key surfaces as many types, from several libraries, whose messages quote it.
            import httpx

            kind = NotSent if isinstance(error, httpx.ConnectError) else Outage
            raise kind(f"The call to {service} failed ({type(error).__name__}).") from None

    async def _pool(self) -> "httpx.AsyncClient":
        async with self._opening:
            if self._client is None:
                # Not in the thread: a model call that finds `httpx` half imported fails.
                import_module("httpx")
                # The certificates take long enough to stall other callers' turns.
                self._client = await asyncio.to_thread(_new_client)
            return self._client


def basic_auth(user: str, password: str) -> dict[str, str]:
    return {"Authorization": f"Basic {base64.b64encode(f'{user}:{password.strip()}'.encode()).decode()}"}


def _new_client() -> "httpx.AsyncClient":
    from http.cookiejar import CookieJar, DefaultCookiePolicy

    import httpx

    logging.getLogger("httpx").addFilter(_is_no_request_line)
    return httpx.AsyncClient(
        timeout=None,
        follow_redirects=False,
        headers={"Accept": "application/json", "Accept-Encoding": "gzip"},
        # A cookie set in one user's call must not travel with another's.
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        # With a cap, one stalled service could take every connection from a safety alert.
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=20),
    )


def _is_no_request_line(record: logging.LogRecord) -> bool:
    """httpx logs each whole URL at INFO, and ours hold keys and the places that users name."""
    return record.levelno > logging.INFO


def _sendable(service: str, headers: Mapping[str, str]) -> dict[str, str]:
    """A stored key often ends in a newline, and httpcore would log the value that it refuses."""
    stripped = {name: value.strip() for name, value in headers.items()}
    for name, value in stripped.items():
        if not (value.isascii() and value.isprintable()):
            raise Outage(f"{service} was not called: {name} must be printable ASCII.")
    return stripped


def _retry_after_s(response: "httpx.Response") -> float | None:
    """The header holds either seconds or a date."""
    from email.utils import parsedate_to_datetime

    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


def _with_params(url: str, params: Mapping[str, str | float]) -> "httpx.URL":
    import httpx

    return httpx.URL(url).copy_merge_params(params) if params else httpx.URL(url)


async def _bounded_content(service: str, response: "httpx.Response") -> bytes:
    most = limits.SKILL_RESPONSE_BYTES
    content = b""
    # Raw, because httpx would inflate a whole chunk, to a thousand times its size, before it could be measured.
    async for chunk in response.aiter_raw():
        content += chunk
        if len(content) > most:
            break
    else:
        if response.headers.get("Content-Encoding") == "gzip":
            content = zlib.decompressobj(_GZIP).decompress(content, most + 1)
    if len(content) > most:
        raise Outage(f"{service} answered with more than {most} bytes.")
    return content
