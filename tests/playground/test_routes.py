import json
import subprocess
import sys

import pytest

from core.scenario.registry import BUNDLED
from tests.scenario.builders import END, act, go, scenario
from tests.support.functions import ROOT, client_of

PATHS = ["/playground", "/playground/static/main.js", "/playground/scenarios", "/playground/scenarios/senimate"]
KEY = {"X-API-Key": "k" * 32}
DRAFT = scenario({"a/b": {"next_nodes": [go("end", act("deny"))], "default_next": "end"}, "end": END}, slug="안부 전화")


async def listed(client):
    return {entry["slug"]: entry for entry in (await client.get("/playground/scenarios")).json()["scenarios"]}


async def test_an_open_local_run_serves_it_under_a_strict_policy(make_service):
    client = client_of(make_service())
    for path in PATHS:
        response = await client.get(path)
        assert response.status_code == 200
        policy = dict(rule.split(" ", 1) for rule in response.headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == "'none'"
        assert set(policy.values()) == {"'none'", "'self'"}
    assert (await client.get("/playground/", follow_redirects=True)).url.path == "/playground"


@pytest.mark.parametrize(
    ("target", "settings", "status"),
    [
        ("api", {"k_service": "api"}, 401),
        ("api", {"k_service": "api", "sohri_api_keys": KEY["X-API-Key"]}, 404),
        ("api", {"sohri_api_keys": KEY["X-API-Key"]}, 404),
        ("api", {"sohri_firebase_project": "demo-sohri"}, 404),
        ("session", {}, 404),
        ("message", {}, 404),
        ("admin", {}, 404),
    ],
)
async def test_it_is_off_everywhere_else(make_service, target, settings, status):
    client = client_of(make_service(**settings), target, headers=KEY)
    assert [(await client.get(path)).status_code for path in PATHS] == [status] * len(PATHS)


def test_a_closed_function_does_not_import_it():
    program = """
import sys
from starlette.testclient import TestClient
from core.settings import Settings
from functions.host import Host
for keys in ("k" * 32, None):
    host = Host(Settings(_env_file=None, sohri_store="sqlite", sohri_db=":memory:", sohri_api_keys=keys))
    TestClient(host.respond("api")).get("/playground")
    print("functions.playground" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "True"]


@pytest.mark.parametrize("name", ["nothing.js", "..%2F__init__.py", "%2E%2E"])
async def test_only_its_own_files_are_served(make_service, name):
    response = await client_of(make_service()).get(f"/playground/static/{name}")
    assert (response.status_code, response.json()["error"]["code"]) == (404, "not_found")


async def test_a_file_with_errors_is_listed_with_them_and_not_drawn(make_service, tmp_path):
    (tmp_path / "draft.json").write_text(json.dumps(scenario({"a": {"default_next": "edn"}, "end": END})))
    client = client_of(make_service(sohri_scenarios=tmp_path))
    entries = await listed(client)
    assert set(entries) == {"test", *(path.stem for path in BUNDLED.glob("*.json"))}
    assert (entries["test"]["file"], entries["test"]["hash"]) == ("draft.json", None)
    assert [error["path"] for error in entries["test"]["errors"]] == ["/graph/nodes/a/default_next"]
    assert (await client.get("/playground/scenarios/test")).json()["error"]["code"] == "invalid_scenario"
    assert (await client.get("/playground/scenarios/other")).json()["error"]["code"] == "unknown_scenario"


async def test_the_trace_the_outline_and_the_drawing_name_a_transition_alike(make_service, tmp_path):
    (tmp_path / "draft.json").write_text(json.dumps(DRAFT | {"bot_first": True}))
    client = client_of(make_service(sohri_scenarios=tmp_path))
    drawn = (await client.get("/playground/scenarios/안부 전화")).json()
    turn = (await client.post("/v1/session", json={"scenario": "안부 전화", "debug": True})).json()
    paths = ["/graph/nodes/a~1b/next_nodes/0", "/graph/nodes/a~1b/default_next"]
    assert [each["path"] for each in turn["trace"]["transitions"]] == [way["path"] for way in drawn["ways"]] == paths
    assert all(f'data-transition="{path}"' in drawn["svg"] for path in paths)


async def test_a_published_scenario_is_the_one_listed_and_drawn(make_service, tmp_path):
    (tmp_path / "draft.json").write_text(json.dumps(DRAFT))
    client = client_of(make_service(sohri_scenarios=tmp_path))
    published = (await client.put("/v1/scenarios/안부 전화", json=DRAFT | {"version": "2"})).json()
    entry, drawn = (await listed(client))["안부 전화"], (await client.get("/playground/scenarios/안부 전화")).json()
    assert (entry["source"], entry["file"]) == ("published", "draft.json")
    assert entry["hash"] == drawn["hash"] == published["hash"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_problem_has_the_line_of_its_key_or_of_the_object_that_lacks_it(make_service, tmp_path, encoding):
    ways = [go("end", act("deny")), go("edn", act("affirm")), {"target": "end"}]
    document = scenario({'a/"b": [,': {"next_nodes": ways, "description": "끝 }"}, "end": END})
    text = json.dumps(document, indent="\t", ensure_ascii=False)
    (tmp_path / "draft.json").write_text(text, encoding, newline="\r\n")
    errors = (await listed(client_of(make_service(sohri_scenarios=tmp_path))))["test"]["errors"]
    at = {error["path"].partition("next_nodes")[2][:2]: text.splitlines()[error["line"] - 1 :] for error in errors}
    assert '"target": "edn"' in at["/1"][0]
    assert [line.strip() for line in at["/2"][:3]] == ["{", '"target": "end"', "}"]
