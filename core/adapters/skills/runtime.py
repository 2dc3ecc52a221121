"""Calls the Skill Runtime. The wire format is this project's assumption, never run against the real service."""

from dataclasses import asdict
from urllib.parse import quote

from msgspec import Struct
from pydantic import JsonValue

from core.adapters.http import Http
from core.errors import Outage
from core.ports import Secret, SkillCall


class SkillRuntime(Struct, frozen=True):
    url: str
    """With `{name}` where the skill's name goes."""
    key: Secret | None
    http: Http
    timeout_s: float

    async def invoke(self, call: SkillCall) -> dict[str, JsonValue]:
        url = self.url.replace("{name}", quote(call.name, safe=""))
        headers = {"Idempotency-Key": call.idempotency_key}
        if self.key:
            headers["X-API-Key"] = await self.key()
        context = asdict(call.context) | {"date_time": call.context.date_time.isoformat()}
        body: dict[str, JsonValue] = {"input": call.input, "context": context}
        match await self.http.json("The Skill Runtime", url, body=body, headers=headers, timeout_s=self.timeout_s):
            case {"ok": True, "data": dict(data)}:
                return data
            case {"ok": True} as answer if answer.get("data") is None:
                return {}
            case {"ok": False}:
                raise Outage(f"The Skill Runtime reports that {call.name!r} failed.")
            case _:
                raise Outage("The Skill Runtime's answer needs a boolean `ok` and an object `data`.")
