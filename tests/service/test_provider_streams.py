"""The ways in which servers really write a stream of events."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from starlette.responses import StreamingResponse

from core.errors import Outage, Unreachable
from core.ports import Usage
from core.settings import Settings
from core.wiring import build_models
from tests.support.loopback import serving, stand_in

DONE = "data: [DONE]\n\n"
STALL = None


def event(content=None, finish_reason=None):
    choice = {"delta": {"content": content}, "finish_reason": finish_reason}
    return f"data: {json.dumps({'choices': [choice]}, ensure_ascii=False)}\n\n"


@asynccontextmanager
async def provider(*chunks, content_type="text/event-stream"):
    """Yields a way to ask it for a reply, and the client's port of each request."""
    ports = []

    async def body():
        for chunk in chunks:
            await asyncio.sleep(120 if chunk is STALL else 0)
            yield chunk

    async def answer(request):
        ports.append(request.client.port)
        return StreamingResponse(body(), headers={"Content-Type": content_type})

    async def reply():
        return "".join([piece async for piece in api.stream("any", [{"role": "user", "content": "네"}], Usage())])

    with serving(stand_in(answer)) as url:
        api = build_models(
            Settings(_env_file=None, openai_base_url=url, sohri_llm_timeout_ms=60_000, sohri_lease_ms=240_000)
        )
        try:
            yield reply, ports
        finally:
            await api.close()


WHOLE = event("안녕") + event("하세요", "stop") + DONE


@pytest.mark.parametrize(
    "chunks",
    [
        [WHOLE],
        [WHOLE.replace("\n", "\r\n")],
        [WHOLE.replace("data: ", "data:")],
        [": keep-alive\n\n", "event: ping\n\n", 'data: {"choices": []}\n\n', WHOLE],
        [bytes([byte]) for byte in WHOLE.encode()],
        [WHOLE.removesuffix(DONE)],
        [WHOLE, STALL],
    ],
    ids=["at once", "CRLF", "no space", "keep-alives", "byte by byte", "no end mark", "left open"],
)
async def test_a_reply_reads_the_same(chunks):
    async with provider(*chunks) as (reply, _), asyncio.timeout(30):
        assert await reply() == "안녕하세요"


async def test_a_stream_with_the_wrong_label_is_read_all_the_same():
    async with provider(WHOLE, content_type="text/plain; charset=latin-1") as (reply, _):
        assert await reply() == "안녕하세요"


async def test_a_line_separator_in_the_text_does_not_end_its_event():
    async with provider(event("가\u2028나", "stop"), DONE) as (reply, _):
        assert await reply() == "가\u2028나"


async def test_an_error_in_mid_stream_is_an_outage_that_does_not_quote_it():
    async with provider(event("안녕"), 'data: {"error": {"message": "my secret prompt"}}\n\n') as (reply, _):
        with pytest.raises(Unreachable) as raised:
            await reply()
    assert "secret" not in str(raised.value)


async def test_a_stream_that_ends_before_its_reply_is_an_outage():
    async with provider(event("안녕"), DONE) as (reply, _):
        with pytest.raises(Outage):
            await reply()


async def test_the_next_reply_uses_the_same_connection(monkeypatch):
    # A busy test machine may take longer than the usual wait for a stream's last bytes.
    monkeypatch.setattr("core.adapters.openai._DRAIN_S", 30)
    async with provider(WHOLE) as (reply, ports):
        await reply(), await reply()
    assert ports[0] == ports[1]
