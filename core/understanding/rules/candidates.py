"""What slots, intents and acts propose, and what the resolver makes of it."""

from enum import IntEnum
from typing import Literal

from msgspec import Struct

from core.base import SlotValue
from core.understanding.clauses import Clause, Span
from core.understanding.rules.vocabulary import SlotWords

Claim = Literal["report", "choice", "as_said"]
"""What its clause must be: the speaker's own fact, something that they opt for, or anything."""
Move = Literal["give", "ask", "begin", "refuse", "clear", "decline", "unknown", "ignore", "miss"]
"""`ask` is a doubtful value, `begin` a part of one, `ignore` words that give none, and `miss` another's answer."""


class Sure(IntEnum):
    GUESSED = 1
    """Any words at all, or a likeness."""
    SHORT = 2
    """A bare yes or no."""
    IMPLIED = 3
    STATED = 4


class Candidate(Struct, frozen=True):
    target: SlotWords | Literal["intent", "act"]
    values: tuple[SlotValue, ...]
    """Several are readings to choose between."""
    span: Span
    claim: Claim = "as_said"
    move: Move = "give"
    sure: Sure = Sure.STATED
    negated: bool = False
    """It is meant when those words are denied, as "안 아파" is."""
    opposite: tuple[SlotValue, ...] = ()
    """What is meant when the polarity is the other one."""
    like: tuple[Clause, ...] = ()
    """The author's own wording. A clause may be of the same stance, time or person."""
    rank: int = 0
    """Of two that rest on the same words, the higher stands."""
    item: str | None = None
    explains: tuple[Span, ...] = ()
    """Other words that it accounts for."""


class Resolution(Struct):
    values: dict[str, SlotValue] = {}
    ambiguous: dict[str, list[SlotValue]] = {}
    partial: dict[str, str] = {}
    cleared: list[str] = []
    declined: list[str] = []
    sure: set[str] = set()
    intent: str | None = None
    acts: set[str] = set()
    taken: list[Span] = []
    """The words that gave or refused a slot's value."""
    explained: list[Span] = []
    guessed: bool = False
    """A model might read it better, even if every word is accounted for."""
    unsure: bool = False
    near_miss: bool = False
    """It is rather like an intent's example."""
    missed: bool = False
    """It answers a question that was not asked."""
    revises: bool = False
    """A value that was held is changed or taken back."""

    @property
    def found_any(self) -> bool:
        return bool(self.values or self.ambiguous or self.partial or self.cleared or self.declined)

    def has(self, each: SlotWords) -> bool:
        return any(each.name in found for found in (self.values, self.ambiguous, self.partial, self.declined))
