"""What is sent to a provider, and what is made of its refusals. The SDK is real and the model scripted."""

import os
import subprocess
import sys

import pytest

from core.errors import Outage
from core.ports import Usage
from core.scenario.models import Scenario
from core.settings import Settings
from core.wiring import build_models
from tests.scenario.builders import scenario
from tests.support.calls import CRY_FOR_HELP, say, start
from tests.support.functions import ROOT

TALK = "the postman came by with a parcel"
HELLO = [{"role": "user", "content": '{"plan": [{"text": "Hello there, how are you today?"}]}'}]


@pytest.fixture
async def api(model):
    built = build_models(Settings(_env_file=None, **model.settings))
    yield built
    await built.close()


async def reply(api, name="any"):
    usage = Usage()
    return "".join([piece async for piece in api.stream(name, HELLO, usage)]), usage


def check_in(**top):
    talk = {"responses": {"default": "Hello, how is {user.ailment}?"}, "params": {"turn_limit_enabled": False}}
    return Scenario.model_validate(scenario({"talk": talk}, bot_first=True, **top))


async def test_each_model_gets_the_least_effort_that_it_takes_and_nothing_is_stored(api, model):
    efforts = {"gpt-6-luna": "none", "gpt-5.4-mini": "none", "gpt-6-astra": "low", "gpt-6.1-sol": "low"}
    efforts |= dict.fromkeys(["gpt-4.1", "gpt-5.2-pro", "my-deployment"])
    for name in efforts:
        await reply(api, name)
    assert {body["model"]: body.get("reasoning_effort") for body in model.requests} == efforts
    assert {body["store"] for body in model.requests} == {False}


@pytest.mark.parametrize("parameter", ["reasoning_effort", "store"])
async def test_a_parameter_that_a_server_refuses_is_left_out_from_then_on(api, model, parameter):
    model.fault = parameter
    assert [(await reply(api, "gpt-6-luna"))[0][:5] for _ in range(2)] == ["Hello", "Hello"]
    assert [parameter in body for body in model.requests] == [True, False, False]


async def test_an_errors_code_and_parameter_are_logged(make_service, model, caplog):
    service, model.fault = make_service(**model.settings, sohri_reasoning_effort="none"), "reasoning_effort"
    with caplog.at_level("INFO", "sohri"):
        await say(service, await start(service, check_in()), TALK)
    assert "400, code unsupported_value, param reasoning_effort" in str([vars(each) for each in caplog.records])


async def test_a_stream_with_no_count_is_estimated(api, model):
    _, counted = await reply(api)
    model.fault = "no_usage"
    _, estimated = await reply(api)
    assert (estimated.input, estimated.output) == pytest.approx((counted.input, counted.output), abs=1)


@pytest.mark.parametrize("confirm", [True, False])
async def test_azures_self_harm_filter_is_a_sign_of_danger_and_no_outage(make_service, model, confirm):
    service, model.fault = make_service(**model.settings), "self_harm"
    turn = await say(service, await start(service, check_in(safety={"enabled": True, "confirm": confirm})), TALK)
    assert (turn.checking, turn.alerts) == (("self_harm", []) if confirm else (None, ["self_harm"]))
    assert turn.degraded == []


@pytest.mark.parametrize(("fault", "safety"), [("self_harm", True), ("self_harm", False), ("blocked", True)])
async def test_a_filtered_line_is_in_no_later_prompt(make_service, model, fault, safety):
    service = make_service(**model.settings)
    model.fault = lambda body: fault if "parcel" in str(body) else None
    session = await start(service, check_in(safety={"enabled": safety, "confirm": True}))
    await say(service, session, TALK)
    await say(service, session, "no")
    model.requests.clear()
    turn = await say(service, session, "the roses by the gate look splendid")
    assert (turn.degraded, turn.checking, len(model.asked("understanding"))) == ([], None, 1)


async def test_a_cry_for_help_is_in_no_later_prompt(make_service, model):
    service = make_service(**model.settings)
    session = await start(service, "senimate")
    for text in (CRY_FOR_HELP, "이제 괜찮아요", "어제는 딸이랑 시장에 가서 고등어를 샀어"):
        await say(service, session, text)
    assert model.asked("understanding")
    assert CRY_FOR_HELP not in str(model.requests)


async def test_hidden_metadata_is_in_no_prompt_even_once_it_has_been_spoken(make_service, model):
    service = make_service(**model.settings)
    hiding = check_in(hidden_from_model=["user.ailment"])
    session = await start(service, hiding, user_metadata={"ailment": "the gout", "town": "Leeds"})
    assert "the gout" in (await say(service, session, "")).reply
    await say(service, session, TALK)
    assert "Leeds" in str(model.asked("understanding")) and "Leeds" in str(model.asked("wording"))
    assert "gout" not in str(model.requests)


async def test_a_provider_is_told_nothing_of_the_machine(api, model):
    await reply(api)
    headers = model.last_http_request.headers
    assert headers["content-type"] == "application/json"
    assert [name for name in headers if name.startswith("x-stainless")] == []


@pytest.mark.parametrize("vector", [[0, 0], [1.7e308, 1.7e308]])
async def test_an_embedding_with_no_usable_length_is_an_outage(api, model, vector):
    model.embed = lambda _: vector
    with pytest.raises(Outage):
        await api.embed(["hello"], Usage())


def test_model_calls_get_through_while_the_first_other_request_loads_its_library(model):
    program = """
import asyncio, sys
from core.adapters.http import Http
from core.ports import Usage
from core.settings import Settings
from core.wiring import build_models

async def main():
    api, http = build_models(Settings(_env_file=None)), Http()
    await api.embed(["warm"], Usage())
    assert "httpx" not in sys.modules
    loading = asyncio.create_task(http._pool())
    while not loading.done():
        await api.embed(["hello"], Usage())
    await api.close(), await http.close()

asyncio.run(main())
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, env=os.environ | model.env, check=True)


@pytest.mark.parametrize(("ending", "path"), [("", ""), ("/", ""), ("/v1", "/v1"), ("/a/v1/", "/a/v1")])
async def test_a_base_address_may_end_in_any_way(model, ending, path):
    api = build_models(Settings(_env_file=None, openai_base_url=model.url + ending))
    await reply(api)
    await api.close()
    assert model.last_http_request.url.path == f"{path}/chat/completions"
