"""OpenAI, Azure OpenAI and servers that speak their API, through the `openai` SDK.

The SDK takes a second to import, so it is loaded in a thread, and only once a model is wanted.
"""

import asyncio
import json
import math
import re
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import TYPE_CHECKING, Any

from msgspec import Struct, convert
from msgspec.json import encode

from core.errors import Filtered, Outage, Unreachable
from core.ports import Message, Secret, Usage
from core.scenario.documents import BrokenJson, TooDeep, parse_json
from core.settings import Settings

if TYPE_CHECKING:
    from httpx2 import Response
    from openai import APIStatusError, AsyncOpenAI, DefaultAsyncHttpxClient

# These think for seconds before their first word unless told not to. The first pattern that fits gives the least
# effort that the model takes. Other models refuse the parameter.
_LEAST_EFFORT = {r".*-(pro|chat)\b": None, r"gpt-(5\.[0-9]+(?!.*codex)|6-(luna|sol))": "none", r"gpt-[6-9]": "low"}
# Some servers refuse these, and a request works without them.
_DISPENSABLE = ("reasoning_effort", "store")
# Headers of the SDK's own statistics, which no server needs and which take a tenth of a call's processor time.
_STATISTICS = ("Lang", "Package-Version", "OS", "Arch", "Runtime", "Runtime-Version", "Async", "Retry-Count")
_IDENTIFIER = re.compile(r"[\w.\[\]-]{1,64}", re.ASCII)
_BYTES_A_TOKEN = 4
_REPLY_TOKENS = 400
_EMBEDDING_BATCH = 512
# A caller speaks for longer than the SDK's 5 s, after which each turn would wait for a new TLS handshake.
_KEEP_CONNECTIONS_S = 60
# A connection can be used again only if its stream was read to the end, which is worth a short wait.
_DRAIN_S = 0.1


class _Text(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Text | None = None
    delta: _Text | None = None
    finish_reason: str | None = None


class _Tokens(Struct):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Vector(Struct):
    index: int
    embedding: list[float]


class _Answer(Struct):
    """The little that is read of a completion, a chunk or an embeddings list. The SDK checks none of it."""

    choices: list[_Choice] = []
    data: list[_Vector] = []
    usage: _Tokens | None = None
    error: object = None


class OpenAiApi:
    """Implements `Model` and `Embedder`.

    Requests go through the client's `post`: the typed resources take longer to import, and more time on each call.
    """

    def __init__(self, settings: Settings, secret: Callable[[str], Secret]) -> None:
        self._settings = settings
        key = settings.azure_openai_key if settings.azure_openai_endpoint else settings.openai_api_key
        # The SDK wants a key even for a local server that checks none.
        self._key = secret(key.get_secret_value() if key else "none")
        self._timeout_s = settings.sohri_llm_timeout_ms / 1000
        self._loading: asyncio.Future[DefaultAsyncHttpxClient] | None = None
        self._keyed: AsyncOpenAI | None = None
        self._refused: set[tuple[str, str]] = set()

    def warm(self) -> None:
        self._loading = self._loading or asyncio.get_running_loop().run_in_executor(None, _new_pool)

    async def close(self) -> None:
        if self._loading:
            await (await self._loading).aclose()

    async def structured(
        self, model: str, messages: Sequence[Message], name: str, schema: dict[str, Any], usage: Usage
    ) -> dict[str, Any]:
        layout = {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}}
        client = await self._client()
        with _as_outages():
            async with asyncio.timeout(self._timeout_s):
                response = await self._chat(client, model, messages, {"response_format": layout})
            choice = next(iter(_read(response.content, usage).choices), _Choice())
        try:
            answer = parse_json(_content(choice, choice.message)).value
        except (BrokenJson, TooDeep):
            raise Outage("the model's JSON was broken") from None
        if not isinstance(answer, dict):
            raise Outage("the model's JSON was not an object")
        return answer

    async def stream(self, model: str, messages: Sequence[Message], usage: Usage) -> AsyncGenerator[str]:
        client, now = await self._client(), asyncio.get_running_loop().time
        from httpx2 import EventSource

        streaming = {"stream": True, "stream_options": {"include_usage": True}, "max_completion_tokens": _REPLY_TOKENS}
        deadline, finished = now() + self._timeout_s, False
        with _as_outages():
            async with asyncio.timeout_at(deadline):
                response = await self._chat(client, model, messages, streaming)
        # Not every server labels its stream as one.
        response.headers["Content-Type"], response.encoding = "text/event-stream", "utf-8"
        events, counted, written = aiter(EventSource(response)), Usage(), ""
        try:
            with _as_outages():
                while True:
                    async with asyncio.timeout_at(deadline):
                        if (event := await anext(events, None)) is None:
                            break
                    if event.data.startswith("[DONE]"):
                        deadline = now() + _DRAIN_S
                    elif event.data and (choice := next(iter(_read(event.data, counted).choices), None)):
                        finished = finished or choice.finish_reason is not None
                        if piece := _content(choice, choice.delta):
                            written += piece
                            yield piece
                            # Chunks without words must not keep a caller waiting.
                            deadline = now() + self._timeout_s
        except Unreachable:
            # Only the token count follows the last word, and the reply is whole without it.
            if not finished:
                raise
        finally:
            # A stream that is cut short never gets to its count, and some servers send none. It is billed all the same.
            usage.input += counted.input or _estimate("".join(message["content"] for message in messages))
            usage.output += counted.output or _estimate(written)
            await response.aclose()
        if not finished:
            raise Outage("the reply broke off")

    async def embed(self, texts: Sequence[str], usage: Usage) -> list[list[float]]:
        client, vectors = await self._client(), []
        for start in range(0, len(texts), _EMBEDDING_BATCH):
            batch = list(texts[start : start + _EMBEDDING_BATCH])
            body = {"model": self._settings.core_embedding_model, "input": batch, "encoding_format": "float"}
            with _as_outages():
                async with asyncio.timeout(self._timeout_s):
                    rows = _read((await _post(client, "/embeddings", body)).content, usage).data
            vectors += [_unit(row.embedding) for row in sorted(rows, key=lambda row: row.index)]
        if len(vectors) != len(texts) or len({len(vector) for vector in vectors}) > 1:
            raise Outage("the embeddings did not match the texts")
        return vectors

    async def _chat(
        self, client: "AsyncOpenAI", model: str, messages: Sequence[Message], more: dict[str, Any]
    ) -> "Response":
        from openai import BadRequestError

        least = next((effort for names, effort in _LEAST_EFFORT.items() if re.match(names, model)), None)
        body = {"model": model, "messages": list(messages), "reasoning_effort": least, "store": False, **more}
        body = {name: value for name, value in body.items() if value is not None and (model, name) not in self._refused}
        if chosen := self._settings.sohri_reasoning_effort:
            body["reasoning_effort"] = chosen
        try:
            return await _post(client, "/chat/completions", body)
        except BadRequestError as error:
            # An Azure deployment's name does not say what it takes, so a refusal is believed and remembered.
            if error.param not in _DISPENSABLE or error.param not in body or body[error.param] == chosen:
                raise
            self._refused.add((model, error.param))
        return await self._chat(client, model, messages, more)

    async def _client(self) -> "AsyncOpenAI":
        self.warm()
        assert self._loading
        pool, key = await asyncio.shield(self._loading), await self._key()
        if self._keyed is None or self._keyed.api_key != key:
            self._keyed = self._new_client(pool, key)
        return self._keyed

    def _new_client(self, pool: "DefaultAsyncHttpxClient", key: str) -> "AsyncOpenAI":
        """On the loop's thread: the SDK looks into `httpx`, and fails if it finds that half imported."""
        from openai import AsyncAzureOpenAI, AsyncOpenAI

        settings = self._settings
        common: dict[str, Any] = {"api_key": key, "http_client": pool}
        if not settings.azure_openai_endpoint:
            return AsyncOpenAI(base_url=settings.openai_base_url or "https://api.openai.com/v1", **common)
        if settings.azure_openai_version in (None, "v1"):
            resource = settings.azure_openai_endpoint.rstrip("/").removesuffix("/openai/v1")
            return AsyncOpenAI(base_url=f"{resource}/openai/v1/", **common)
        return AsyncAzureOpenAI(
            azure_endpoint=settings.azure_openai_endpoint, api_version=settings.azure_openai_version, **common
        )


def _new_pool() -> "DefaultAsyncHttpxClient":
    from openai import DEFAULT_CONNECTION_LIMITS, DefaultAsyncHttpxClient

    limits = copy(DEFAULT_CONNECTION_LIMITS)
    limits.keepalive_expiry = _KEEP_CONNECTIONS_S
    return DefaultAsyncHttpxClient(limits=limits)


async def _post(client: "AsyncOpenAI", path: str, body: dict[str, Any]) -> "Response":
    """Tries once more at once. The SDK's own retries would sleep away the time that a caller can wait."""
    from httpx2 import Response
    from openai import APIConnectionError, AsyncAzureOpenAI, InternalServerError, omit

    # The SDK is slow to join addresses and to write JSON, but Azure's dated API needs it to do both.
    is_dated = isinstance(client, AsyncAzureOpenAI)
    url = path if is_dated else str(client.base_url).rstrip("/") + path
    given: dict[str, Any] = {"body": body} if is_dated else {"content": encode(body)}

    # Every wait is limited here, so the SDK's own timers would only cost time.
    given["options"] = {"max_retries": 0, "timeout": None, "headers": {f"X-Stainless-{n}": omit for n in _STATISTICS}}

    async def send() -> Response:
        return await client.post(url, **given, cast_to=Response, stream=bool(body.get("stream")))

    try:
        return await send()
    except (APIConnectionError, InternalServerError):
        return await send()


@contextmanager
def _as_outages() -> Iterator[None]:
    """Errors lose their cause, since a server's message can quote the prompt or the key."""
    try:
        yield
    except Outage:
        raise
    except TimeoutError:
        raise Unreachable("the model timed out") from None
    except (ValueError, RecursionError):
        raise Outage("the model's answer could not be read") from None
    except Exception as error:
        from openai import APIStatusError

        if isinstance(error, APIStatusError):
            raise _outage(error) from None
        raise Unreachable(f"the model's connection failed ({type(error).__name__})") from None


def _outage(error: "APIStatusError") -> Outage:
    """Of the body, only the code and the parameter are told, and only where they look like names."""
    named = {"code": error.code, "param": error.param}
    details = [f"{name} {value}" for name, value in named.items() if value and _IDENTIFIER.fullmatch(str(value))]
    message = ", ".join([f"the model's server answered {error.status_code}", *details])
    match error.body:
        case {"innererror": {"content_filter_result": {"self_harm": {"filtered": True}}}}:
            return Filtered(message, self_harm=True)
        case {"code": "content_filter"}:
            return Filtered(message)
    return Unreachable(message) if error.status_code >= 500 or error.status_code == 429 else Outage(message)


def _estimate(text: str) -> int:
    return math.ceil(len(text.encode(errors="ignore")) / _BYTES_A_TOKEN)


def _read(data: bytes | str, usage: Usage) -> _Answer:
    answer = convert(json.loads(data), _Answer, strict=False)
    if answer.error:
        raise Unreachable("the model's server reported an error")
    if answer.usage:
        usage.input += answer.usage.prompt_tokens
        usage.output += answer.usage.completion_tokens
    return answer


def _content(choice: _Choice, text: _Text | None) -> str:
    if text and text.refusal:
        raise Outage("the model refused")
    if choice.finish_reason in ("length", "content_filter"):
        raise Outage(f"the model stopped early: {choice.finish_reason}")
    # JSON can carry half of a surrogate pair, which no store accepts.
    return (text.content or "").encode(errors="ignore").decode() if text else ""


def _unit(vector: list[float]) -> list[float]:
    length = math.hypot(*vector)
    if not 0 < length < math.inf:
        raise Outage("an embedding was empty or not finite")
    return [part / length for part in vector]
