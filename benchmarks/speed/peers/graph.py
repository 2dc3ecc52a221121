"""LangGraph with its published Firestore checkpointer: understand, then word. No variant takes a lock."""

import os
from functools import cache
from typing import Annotated, TypedDict

import calls
from functions_framework import aio
from langgraph.graph import START, MessagesState, StateGraph
from langgraph_checkpoint_firestore import FirestoreSaver


class Usual(MessagesState):
    """As in LangGraph's tutorials: every message stays in the state, and each step is checkpointed."""

    understanding: dict


def _recent(old, new):
    return [*old, *new][-2 * calls.HISTORY_TURNS - 1 :]


class Tuned(TypedDict):
    """Only the recent messages, as plain strings."""

    messages: Annotated[list[str], _recent]
    understanding: dict


def _talk(state):
    *earlier, text = (getattr(each, "content", each) for each in state["messages"])
    earlier = earlier[len(earlier) % 2 :]
    return [{"user": user, "assistant": bot} for user, bot in zip(earlier[::2], earlier[1::2], strict=True)], text


async def understand(state):
    return {"understanding": await calls.understand(*_talk(state))}


async def word(state):
    return {"messages": [await calls.word(*_talk(state), state["understanding"])]}


@cache
def graph(state):
    builder = StateGraph(state).add_sequence([understand, word]).add_edge(START, "understand")
    return builder.compile(checkpointer=FirestoreSaver(os.environ["GOOGLE_CLOUD_PROJECT"]))


async def _turn(request, state, **options):
    body = await request.json()
    thread = {"configurable": {"thread_id": body["session_id"]}}
    result = await graph(state).ainvoke({"messages": [body["message_input"]["text"]]}, thread, **options)
    return {"reply": _talk(result)[1]}


@aio.http
async def usual(request):
    return await _turn(request, Usual)


@aio.http
async def once(request):
    return await _turn(request, Usual, durability="exit")


@aio.http
async def tuned(request):
    return await _turn(request, Tuned, durability="exit")
