"""What a turn is decided from, besides the state."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from pydantic import JsonValue

from core.base import SlotValue
from core.dialogue.previous import Previous
from core.dialogue.state import State
from core.scenario.conditions import Facts
from core.scenario.models import Node, Scenario
from core.understanding.concerns import Concern
from core.understanding.models import Understanding
from core.understanding.opt_out import AboutCalls
from core.understanding.safety import Danger

Fallback = Literal["no_input", "not_understood"]


class Setup(Struct, frozen=True):
    scenario: Scenario
    now: datetime
    """The session's clock, in its time zone."""
    user_metadata: Mapping[str, JsonValue] = {}
    max_fallback_retries: int | None = None
    alerts_have_receiver: bool = False
    """Only then may the bot say that someone is being told."""
    previous: Previous | None = None
    is_enrolled: bool = False
    """The person gets calls from the care service, and so can ask for no more."""
    was_in_danger: bool = False
    """One of their recent calls raised a safety alert."""

    def node(self, node_id: str) -> Node:
        return self.scenario.graph.nodes[node_id]


class UserInput(Struct, frozen=True):
    """The gate's verdict: an understanding, a fallback, or with neither, the opening."""

    understanding: Understanding | None = None
    fallback: Fallback | None = None
    ambiguous: Mapping[str, list[SlotValue]] = {}
    """Slots with several readings, or with one that is doubtful."""
    partial: Mapping[str, str] = {}
    """Slots of which only a part was said, with the words so far."""
    text: str = ""
    """The user's words. Here and below, sensitive values are already masked."""
    danger: Danger | None = None
    safety_reply: str | None = None
    """How the words answer the open check or emergency: a `CheckAnswer` or an `EmergencyReply`."""
    concerns: tuple[Concern, ...] = ()
    about_calls: AboutCalls | None = None

    @property
    def is_opening(self) -> bool:
        return self.understanding is None and self.fallback is None


def facts_of(setup: Setup, state: State, nlu: Understanding | None = None, **about_node: Any) -> Facts:
    """What conditions and placeholders read. `about_node` adds the `system` fields that only routing knows."""
    return {
        "nlu": vars(nlu) if nlu else {},
        "slots": state.slots,
        "user": setup.user_metadata,
        "previous": vars(setup.previous) if setup.previous else {},
        "skill": {name: {**result.data, "ok": result.ok} for name, result in state.skills.items()},
        "system": {
            "turn": state.turn,
            "node_turns": state.visit.turns,
            "fallback_count": state.visit.fallbacks,
            "consecutive_no_input": state.silence_streak,
            "visited": state.visited,
            **about_node,
        },
    }
