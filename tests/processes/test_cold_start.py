"""What a function's process leaves out as it starts, and that nothing needed is among it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.buildpack import build
from tests.support.functions import ROOT

pytestmark = pytest.mark.slow

A_TURN = """
import asyncio, gc, json, sys
import main
from core.api import MessageInput, NewMessage

async def talk(service):
    said = MessageInput(text="요즘은 해가 짧아서 저녁이 금방 오더라고")
    opening = await service.start("senimate")
    loaded = "openai" in sys.modules
    turn = await service.message(NewMessage(session_id=opening.session_id, message_input=said))
    await service.close()
    print(json.dumps({"loaded_for_the_opening": loaded, "degraded": turn.degraded, "collects": gc.isenabled()}))

asyncio.run(talk(main.host().service))
"""


def last_line_of(code, folder, source=ROOT, **env):
    env = {**os.environ, "PYTHONPATH": str(source), "FUNCTION_TARGET": "message", **env}
    done = subprocess.run([sys.executable, "-B", "-c", code], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_an_opening_does_not_load_the_models_sdk_and_a_turn_does(firestore_host, model, tmp_path):
    patient = {"SOHRI_LLM_TIMEOUT_MS": "60000", "SOHRI_LEASE_MS": "120000", **model.env}
    got = last_line_of(A_TURN, tmp_path, FIRESTORE_EMULATOR_HOST=firestore_host, FUNCTION_TARGET="api", **patient)
    assert got == {"loaded_for_the_opening": False, "degraded": [], "collects": True}
    assert model.asked("understanding")
    assert model.asked("wording")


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


def test_the_server_holds_none_of_the_engine_and_its_worker_loads_it_unasked(tmp_path):
    code = """
import gc, json, os, sys
import main

def has_the_engine():
    return "core.service" in sys.modules

if os.fork() == 0:
    os._exit(0 if has_the_engine() and gc.isenabled() else 1)
print(json.dumps({"server": has_the_engine(), "worker": os.wait()[1] == 0}))
"""
    assert last_line_of(code, tmp_path) == {"server": False, "worker": True}
