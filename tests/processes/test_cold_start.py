"""What a function's process leaves out as it starts, and that nothing needed is among it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.buildpack import build
from tests.support.functions import ROOT
from tests.support.loopback import free_port

pytestmark = pytest.mark.slow

UNUSED = {"openai.types.responses", "openai.types.chat", "google.cloud.firestore_v1.base_client"}
A_TURN = """
import asyncio, gc, json, sys
import main
from core.api import MessageInput, NewMessage

async def talk(service):
    said = MessageInput(text="요즘은 해가 짧아서 저녁이 금방 오더라고")
    opening = await service.start("senimate")
    turn = await service.message(NewMessage(session_id=opening.session_id, message_input=said))
    await service.close()
    print(json.dumps({"degraded": turn.degraded, "modules": list(sys.modules), "collects": gc.isenabled()}))

asyncio.run(talk(main.host.service))
"""


def last_line_of(code, folder, source=ROOT, **env):
    env = {**os.environ, "PYTHONPATH": str(source), "FUNCTION_TARGET": "message", **env}
    done = subprocess.run([sys.executable, "-B", "-c", code], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize(("azure", "fault"), [(False, None), (True, None), (False, "500"), (False, "break_off")])
def test_a_turn_loads_only_the_parts_of_the_sdks_that_it_uses(firestore_host, model, tmp_path, azure, fault):
    model.fault = fault
    dated = {"AZURE_OPENAI_ENDPOINT": model.url, "AZURE_OPENAI_KEY": "key", "AZURE_OPENAI_VERSION": "2024-10-21"}
    got = last_line_of(A_TURN, tmp_path, FIRESTORE_EMULATOR_HOST=firestore_host, **(dated if azure else model.env))
    assert got["degraded"] == (["llm"] if fault else [])
    assert model.asked("understanding")
    assert model.asked("wording")
    assert UNUSED.intersection(got["modules"]) == set()
    assert got["collects"]


def test_the_channel_to_google_needs_nothing_that_was_left_out(tmp_path):
    code = f"""
import asyncio, json, sys
import main
import google.auth
from core.adapters import firestore
from core.errors import StoreUnavailable

google.auth.default = lambda: (google.auth.credentials.AnonymousCredentials(), "demo")
firestore.ENDPOINT = "127.0.0.1:{free_port()}"
try:
    asyncio.run(firestore.FirestoreStore(None, "(default)", None).read())
except StoreUnavailable as error:
    print(json.dumps([error.message, list(sys.modules)]))
"""
    message, modules = last_line_of(code, tmp_path, SOHRI_STORE="firestore")
    assert "UNAVAILABLE" in message
    assert UNUSED.intersection(modules) == set()


def test_code_added_to_main_still_gets_the_whole_sdks(model, tmp_path):
    code = """
import json
import main
import openai
from google.cloud import firestore
from google.cloud.firestore_v1 import FieldFilter, types
from openai.types.chat import ChatCompletion

answer = openai.OpenAI().chat.completions.create(model="any", messages=[{"role": "user", "content": "Hi."}])
assert isinstance(answer, ChatCompletion) and firestore.FieldFilter is FieldFilter
assert not hasattr(openai, "no_such_name")
print(json.dumps([answer.choices[0].message.content, types.Document(name="a").name]))
"""
    model.reply = "Hello."
    assert last_line_of(code, tmp_path, SOHRI_STORE="firestore", **model.env) == ["Hello.", "a"]


def test_a_deployed_function_compiles_none_of_its_source(tmp_path):
    for package in ("core", "functions", "scenarios"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    code = """
import json, os, sys
compiled = []
sys.addaudithook(lambda event, arguments: event == "compile" and compiled.append(str(arguments[1])))
import functions.host
print(json.dumps([name for name in compiled if name.startswith(os.getcwd())]))
"""
    assert last_line_of(code, tmp_path, tmp_path) != []
    build(tmp_path)
    assert last_line_of(code, tmp_path, tmp_path) == []
