"""The pieces that a plan is made of."""

from collections.abc import Sequence

from msgspec import Struct

from core.base import SlotValue
from core.scenario.models import Scenario, Text
from core.understanding.models import Question

NODE_WORDS = ("initial", "default", "skill_failed")


class Part(Struct, frozen=True):
    key: str
    """A `responses` key, or one of the language pack's own."""
    node: str
    """Whose `responses` and `verbatim` apply."""
    subject: str | None = None
    """The slot, intent, role or safety category that it is about."""
    values: tuple[SlotValue, ...] = ()
    """What the text quotes: a remembered fact, readings to choose from, or a checklist's items."""
    verbatim: bool = False
    text: Text | None = None
    """The author's text, where the plan has already chosen it."""


class Plan(Struct, frozen=True):
    parts: list[Part]
    question: Question | None
    says_goodbye: bool = False
    closing_question: Part | None = None
    """Said last if no part turns out to ask anything, so that the line does not go dead."""


class Recollection(Struct, frozen=True):
    """What was looked up for this turn, outside the slots."""

    fact: str | None = None
    """The answer to a short follow-up, from the recent turns or the memories."""
    memories: Sequence[str] = ()
    """What a memory search found."""
    missed: bool = False
    """The user asked about the past, and nothing is remembered."""


def authored(scenario: Scenario, node_id: str, key: str) -> Text | None:
    """The node's text for a key, else the scenario's."""
    own = scenario.graph.nodes[node_id].responses
    text: Text | None = getattr(own, key, None) or getattr(scenario.responses, key, None)
    return text
