"""The real SDK, exporting to a collector on loopback."""

import subprocess
import sys

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes as conventions
from starlette.responses import Response

from tests.support.calls import LISTENER, refusal, say, start
from tests.support.functions import ROOT, client_of
from tests.support.loopback import serving, stand_in

WORDS = "지난번에 내가 손녀 얘기를 했던가"


class Collector:
    def __init__(self):
        self.status, self.bodies = 200, []

    async def receive(self, request):
        assert request.url.path == "/v1/traces"
        self.bodies.append(await request.body())
        return Response(status_code=self.status)

    @property
    def spans(self):
        batches = [each for body in self.bodies for each in ExportTraceServiceRequest.FromString(body).resource_spans]
        return [span for batch in batches for scope in batch.scope_spans for span in scope.spans]


def attributes(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


@pytest.fixture
def collector():
    collector = Collector()
    with serving(stand_in(collector.receive)) as collector.url:
        yield collector


@pytest.fixture
def service(collector, make_service, model, monkeypatch):
    monkeypatch.setattr("core.telemetry.tracing.FLUSH_S", 20)
    return make_service(**model.settings, sohri_otlp_endpoint=collector.url, core_embedding_model="small")


@pytest.mark.parametrize("stream", [False, True])
async def test_a_turn_and_its_waits_have_arrived_when_it_is_answered(service, collector, model, stream):
    model.understanding = {"intent": "none", "dialogue_act": "question", "recall": True}
    wanted = {**LISTENER, "language": "ko", "metadata": {"memory_rag": {"enabled": True, "remember": True}}}
    session = await start(service, wanted, user_id="할머니")
    collector.bodies.clear()
    body = {"session_id": session, "message_input": {"text": WORDS}, "stream": stream}
    (await client_of(service).post("/v1/message", json=body)).raise_for_status()

    (turn,) = (span for span in collector.spans if not span.parent_span_id)
    waits = [span for span in collector.spans if span.parent_span_id == turn.span_id]
    assert (turn.name, attributes(turn)["gen_ai.conversation.id"]) == ("invoke_agent listener", session)
    assert {span.name for span in waits} >= {"read", "commit", "chat gpt-6-luna", "embeddings small", "retrieval sohri"}
    assert any(attributes(span).get("gen_ai.usage.output_tokens") for span in waits)
    used = {name for span in collector.spans for name in attributes(span) if name.startswith("gen_ai.")}
    assert used <= {value for value in vars(conventions).values() if isinstance(value, str)}
    assert not [word for word in (*WORDS.split(), "할머니") if word.encode() in b"".join(collector.bodies)]


async def test_skills_failures_and_refusals_are_named(service, collector, model):
    model.fault = "500"
    session = await start(service, "senimate_days")
    await say(service, session, WORDS)
    assert await refusal(say(service, "gone", WORDS)) == "session_not_found"
    errors = {(span.name, attributes(span).get("error.type")) for span in collector.spans}
    assert errors >= {
        ("execute_tool days", None),
        ("chat gpt-6-luna", "Unreachable"),
        ("invoke_agent", "session_not_found"),
    }


async def test_a_failing_collector_costs_no_turn_and_is_waited_for_once(service, collector, caplog, monkeypatch):
    monkeypatch.setattr("core.telemetry.tracing.FLUSH_S", 0)
    collector.status = 400
    assert (await say(service, await start(service), "hello")).turn == 1
    assert caplog.text.count("trace collector") == 1


def test_nothing_of_it_is_imported_while_it_is_off(tmp_path):
    script = "import main, sys; main.host().service; print([name for name in sys.modules if 'telemetry' in name])"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env={"PYTHONPATH": str(ROOT)}, capture_output=True, text=True
    )
    assert done.stdout.splitlines()[-1] == "[]"
