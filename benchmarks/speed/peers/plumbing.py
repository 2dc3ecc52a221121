"""The least that Sohri's design allows: its store's three round trips and two model calls at once, with no dialogue."""

import asyncio
import os
from functools import cache

import calls
from functions_framework import aio

from core.adapters.firestore import FirestoreStore
from core.ports import ABSENT, Key, Put, Record, SetLease

STATE = "가" * 800


@cache
def store():
    return FirestoreStore(os.environ["GOOGLE_CLOUD_PROJECT"], "(default)", os.environ["FIRESTORE_EMULATOR_HOST"])


async def _ask(instructions, text, **options):
    body = {"model": calls.MODEL, "messages": calls.messages(instructions, user_said=text), **options}
    return await calls.client.post("/chat/completions", body=body, cast_to=object)


@aio.http
async def message(request):
    body = await request.json()
    text, session, turn = (
        body["message_input"]["text"],
        Key("sessions", body["session_id"]),
        Key("turns", body["message_id"]),
    )

    stored, _ = (await store().read(session, turn)).found
    fence = await store().commit(SetLease(session, turn.id, stored.version) if stored else Put(Record(session, "")))
    _, worded = await asyncio.gather(_ask(calls.UNDERSTAND, text, response_format=calls.LAYOUT), _ask(calls.WORD, text))
    reply = worded["choices"][0]["message"]["content"]
    await store().commit(Put(Record(session, STATE + turn.id), fence), Put(Record(turn, text + reply), ABSENT))
    return {"reply": reply}
