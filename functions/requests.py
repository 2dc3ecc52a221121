"""Reads a request's body and query, and refuses by name whatever does not fit."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, TypeVar
from urllib.parse import unquote

from msgspec import Struct, field
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field
from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request

from core import limits
from core.client import Sohri
from core.errors import SohriError
from core.parsing import parsed
from core.scenario.documents import BrokenJson, JsonDocument, TooDeep, parse_json
from core.service import Caller, Service

M = TypeVar("M", bound=BaseModel)

_UNESCAPED_PLUS = re.compile(r"(?<=\d:\d\d) (?=\d\d:?\d\d$)|(?<=\.\d{3}) |(?<=\.\d{6}) ")


def _with_plus(text: str) -> str:
    """In a query an offset's `+` arrives as a space unless the client escaped it."""
    return _UNESCAPED_PLUS.sub("+", text)


def _aware(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Moment = Annotated[datetime, BeforeValidator(_with_plus), AfterValidator(_aware)]


class TurnsQuery(BaseModel, defer_build=True):
    after: int | None = Field(None, ge=-1, le=10**9, description="Only later turns. Default: from the opening.")
    limit: int = Field(limits.PAGE, ge=1, description="A page holds 100 at most.")


class SessionsQuery(BaseModel, defer_build=True):
    since: Moment | None = Field(
        None, description="Only sessions that started then or later. UTC unless it has an offset."
    )


class ReviewQuery(BaseModel, defer_build=True):
    scenario: str | None = Field(None, description="Only this slug's items.")
    limit: int = Field(limits.PAGE, ge=1, le=1000)


class Call(Struct, frozen=True):
    request: Request
    caller: Caller
    service: Service
    _received: bytearray = field(default_factory=bytearray)

    @property
    def bot(self) -> Sohri:
        return Sohri.of(self.service)

    def param(self, name: str) -> str:
        return unquote(self.request.path_params[name])

    def query(self, kind: type[M]) -> M:
        return parsed(kind, {name: value for name, value in self.request.query_params.items() if value})

    async def body(self, kind: type[M]) -> M:
        return parsed(kind, (await self.document()).value)

    async def optional_body(self, kind: type[M]) -> M:
        data = await self._data()
        return parsed(kind, _document(data).value if data.strip() else {})

    async def document(self) -> JsonDocument:
        return _document(await self._data())

    async def add_safety(self, refusal: SohriError, *, is_permitted: bool) -> None:
        """For a message that never reached the service. A body that is too large is read as far as it was taken."""
        if not is_permitted:
            with suppress(SohriError):
                await self._data()
        with suppress(ValueError, RecursionError):
            body = _leniently(self._received.decode("utf-8-sig", "ignore"))
            await self.service.add_safety(refusal, body, self.caller if is_permitted else None)

    async def _data(self) -> bytes:
        try:
            async for chunk in self.request.stream():
                self._received.extend(chunk)
                if len(self._received) > limits.BODY_BYTES:
                    raise SohriError("too_large", "The body is larger than 1 MiB.")
        except ClientDisconnect:
            raise SohriError("invalid_json", "The body was cut off.") from None
        return bytes(self._received)


def _leniently(text: str) -> object:
    try:
        return from_json(text, allow_partial="trailing-strings")
    except ValueError:
        # This one takes half an emoji, and a line break that was not escaped.
        return json.loads(text, strict=False)


def _document(data: bytes) -> JsonDocument:
    try:
        return parse_json(data)
    except BrokenJson as error:
        place = {"line": error.line, "column": error.column}
        raise SohriError("invalid_json", f"The body is not valid JSON: {error}.", [place]) from None
    except TooDeep:
        raise SohriError("too_large", f"The body is nested more than {limits.BODY_DEPTH} deep.") from None
