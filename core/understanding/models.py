"""What understanding takes in and gives out."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Self

from msgspec import Struct
from msgspec.structs import replace
from pydantic import Field, JsonValue

from core.base import Act, Frozen, Incoming, Role, SafetyCategory, SlotValue
from core.scenario.models import NO_INTENT, Scenario, alternatives
from core.understanding.concerns import Concern

Tier = Literal["caller", "safety", "rules", "embeddings", "model"]
MOST_ENTITIES = 20


class Entity(Frozen):
    text: str = Field(min_length=1, max_length=200, description="The words that name it.")
    type: Literal["person", "place", "food", "event", "thing", "date"] = Field(description="What it is.")


class Understanding(Incoming):
    """What the user meant."""

    intent: str = Field(NO_INTENT, description="One of the scenario's intents, or a built-in one.")
    dialogue_act: Act = Field("inform", description="What the utterance does, such as agreeing or asking.")
    slots: dict[str, JsonValue] = Field({}, description="Name → value. `null` means not mentioned and never erases.")
    # `fail_fast`: a body can hold 400,000 wrong items, and an error for each would take hundreds of megabytes.
    declined: list[str] = Field([], fail_fast=True, description="Slots that the user will not give.")
    cleared: list[str] = Field([], fail_fast=True, description="Slots whose value the user takes back.")
    end_signal: bool = Field(False, description="The user wants to end the conversation.")
    off_topic: bool = Field(False, description="The words have nothing to do with the current step.")
    recall: bool = Field(False, description="The user asks about an earlier conversation.")
    followup: Role | None = Field(None, description='What a short question such as "where?" asks for.')
    named_entities: list[Entity] = Field([], max_length=MOST_ENTITIES, description="Names to search memories for.")
    safety: SafetyCategory | None = Field(None, description="The kind of danger that the user is in.")
    all_right: bool = Field(False, description="The person is all right. It ends an open emergency with no text sent.")


class Question(Frozen):
    """What the bot is waiting to hear."""

    kind: Literal["slot", "confirmation", "what_to_change"]
    slot: str | None = None
    options: list[SlotValue] = []
    """The readings that the user was asked to choose from. A single one is a doubtful value, and needs a yes."""
    partial: str = ""
    """The words of a value that the user has begun ("10월"), which their next words may complete."""
    items: list[str] = []
    """The items of a checklist that were asked about. A bare yes or no answers exactly these."""


class Exchange(Frozen):
    """One recent turn, masked and clipped."""

    user: str
    bot: str
    entities: list[Entity] = []
    """Those that a model or the caller named. The rules find theirs again in the text."""
    withheld: list[Literal["user", "assistant"]] = []
    """Whose words no model is sent: a provider's filter would refuse them, or they hold hidden metadata."""

    @property
    def for_prompt(self) -> dict[str, str]:
        return {who: text for who, text in (("user", self.user), ("assistant", self.bot)) if who not in self.withheld}


class Context(Struct, frozen=True):
    """Everything that an utterance is read against."""

    scenario: Scenario
    now: datetime
    """The session's clock, in its time zone."""
    node: str
    question: Question | None = None
    slots: Mapping[str, SlotValue] = {}
    history: Sequence[Exchange] = ()
    user_metadata: Mapping[str, JsonValue] = {}

    @property
    def pending(self) -> str | None:
        return self.question.slot if self.question else None

    @property
    def last_reply(self) -> str:
        """What the bot said last. With no history, the authored question of the pending slot stands in."""
        slot = self.scenario.slots.get(self.pending or "")
        return self.history[-1].bot if self.history else " ".join(alternatives(slot.ask)[:1]) if slot else ""


class NluResult(Struct, frozen=True):
    """An understanding whose slot values are in their stored form wherever they could be read."""

    understanding: Understanding
    tier: Tier
    complete: bool = True
    """False for a best guess: the rules did not account for the whole utterance."""
    ambiguous: Mapping[str, list[SlotValue]] = {}
    """Slots with several readings, or a doubtful one. They are left out of the understanding, and the bot asks."""
    unsure: bool = False
    """A near miss or a tie, worth an author's review."""
    partial: Mapping[str, str] = {}
    """Slots of which only a part was said, with the words so far. The next question keeps them."""
    sure: frozenset[str] = frozenset()
    """Slots whose reading by the rules stands against a model's: a value, or words that must not give one."""
    silence: bool = False
    """The text is what a recogniser writes when it hears nothing, so the turn counts as no input."""
    concerns: tuple[Concern, ...] = ()
    """The troubles that a model found. `find_concerns` has its own."""

    def meaning(self, **fields: Any) -> Self:
        return replace(self, understanding=self.understanding.model_copy(update=fields))
