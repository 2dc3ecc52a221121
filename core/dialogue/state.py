"""Where a conversation stands between two turns."""

from collections.abc import Iterable
from typing import Any, Literal, Self, TypeVar

from pydantic import Field, JsonValue

from core.base import Frozen, SafetyCategory, SlotValue
from core.understanding.concerns import Concern
from core.understanding.models import Exchange, Question, Understanding

T = TypeVar("T")
Escalation = Literal["cannot_call", "plea", "silence", "repeated", "new_danger", "unresolved"]
OtherParty = Literal["voicemail", "someone_else"]


class SkillResult(Frozen):
    ok: bool
    data: dict[str, JsonValue] = {}


class Visit(Frozen):
    """What belongs to one stay on a node. Entering a node starts a new one; `$resume` brings the old one back."""

    node: str
    turns: int = 1
    """`system.node_turns` of the next turn."""
    fallbacks: int = 0
    said_default: bool = False
    said_goodbye: bool = False
    last_question: str | None = None
    """The last question that was for no slot, to ask again after a fallback or an aside."""
    gathering: str | None = None
    """A `multiple` text slot that has a value, and stays open for as long as the user adds to it."""
    alerted: list[str] = []
    """Alerts of transitions that held but were not taken. Taking one later does not raise it again."""


class Bookmark(Frozen):
    """Where a digression returns to."""

    visit: Visit
    owed: str | None = None
    """The node that a correction made meanwhile sends the flow back to instead."""


class Check(Frozen):
    """A suspected danger that the person has been asked about."""

    category: SafetyCategory
    question: str
    """A key of the language pack's checks."""
    reason: str
    quote: str
    meant: Understanding
    """The rest of what those words meant, which is routed once the check is cleared."""
    progress: bool = False
    """They also got one of the node's slots done."""
    askings: int = 1


class Emergency(Frozen):
    """Open from a safety alert until the person is all right or help has come."""

    category: SafetyCategory
    reason: str | None = None
    quote: str | None = None
    turns: int = 0
    silences: int = 0
    escalations: list[Escalation] = []


class OptOut(Frozen):
    """An enrolled person's wish not to be called again."""

    quote: str
    askings: int = 0
    """How often they have been asked to confirm it, while that question is open."""
    confirmed: bool = False


class Answer(Frozen):
    """What the user said to one question. Sensitive values are masked."""

    turn: int = Field(description="The turn whose reply asked it.")
    question: str
    slot: str | None = Field(description="The slot that was asked for, if any.")
    text: str = Field("", description="The user's own words. Empty for silence, or for a button with no text.")
    value: SlotValue | None = Field(None, description="What the answer put in the slot, or null if it gave nothing.")


class State(Frozen):
    visit: Visit
    turn: int = 0
    fallback_streak: int = 0
    silence_streak: int = 0
    question: Question | None = None

    slots: dict[str, SlotValue] = {}
    declined: list[str] = []
    passed: list[str] = []
    """Optional slots whose question was answered without a value."""
    interrupted: list[str] = []
    """Passed slots whose question was cut short by a goodbye or a digression. Coming back asks it again."""
    unneeded: list[str] = []
    """Slots whose `ask_if` is false."""
    items_left: dict[str, list[int]] = {}
    """For each checklist that is begun and not finished, the places in its list of the items still to ask."""
    doubted: list[str] = []
    """Slots whose doubtful reading the last reply asked about."""
    confirmed: list[str] = []
    """Nodes whose read-back got its yes."""

    skills: dict[str, SkillResult] = {}
    written: list[str] = []
    """Nodes whose `writes` skill has succeeded in this round."""
    locked: list[str] = []
    round: int = 0

    visited: list[str] = []
    trail: list[str] = []
    """The nodes that a correction may go back to, in the order they were entered."""
    side_trips: list[str] = []
    """The part of the trail that lay in digressions, which have ended."""
    old_branch: list[str] = []
    """The way that the flow took before a correction, from the last node that it has come through again."""
    tasks: list[str] = []
    """The task nodes that count for the outcome."""
    bookmarks: list[Bookmark] = []
    owed: str | None = None
    """The node that a correction sends the flow back to, when the turn that made it had to stay."""
    held: list[int] = []
    """Global transitions whose condition is already true, and so cannot become true."""
    announced: list[int] = []
    """Those that became true after a turn was routed. Their alert is out, and they fire on the next turn."""
    alerting: list[int] = []
    """The scenario's own `alerts` whose condition is already true."""
    entered_by: str | None = None
    alerts: list[str] = []
    ended: str | None = None
    """The completion's reason."""

    check: Check | None = None
    emergency: Emergency | None = None
    warned: SafetyCategory | None = None
    """The last reply held this safety response, which is said again if it was cut off."""
    concerns: list[Concern] = []
    answers: list[Answer] = []
    opt_out: OptOut | None = None
    other_party: OtherParty | None = None
    """Who seems to be on the line instead of the person."""

    history: list[Exchange] = []
    last_said: str | None = None
    """What "say that again" repeats: the last real reply, unless it ended in a task's question."""
    asked_by: int = 0
    """How many letters and digits of the last reply must be heard for its question to count as asked."""
    cut_off: bool = False
    """The user did not hear the last reply's question."""
    rotation: dict[str, int] = {}
    """Which alternative comes next, for the lists used lately."""
    searched: dict[str, int] = {}
    """The turn on which each recent memory query ran."""

    @property
    def node(self) -> str:
        return self.visit.node

    @property
    def is_confirming_opt_out(self) -> bool:
        return bool(self.opt_out and self.opt_out.askings)

    def but(self, **changes: Any) -> Self:
        # Most steps of a turn leave an empty field empty, and a copy is slow.
        is_idle = not any(changes.values()) and changes.items() <= vars(self).items()
        return self if is_idle else self.model_copy(update=changes)

    def but_visit(self, **changes: Any) -> Self:
        return self.but(visit=self.visit.model_copy(update=changes))


def plus(items: Iterable[T], *more: T) -> list[T]:
    """An ordered set with more in it."""
    return list(dict.fromkeys([*items, *more]))


def minus(items: Iterable[T], unwanted: Iterable[T]) -> list[T]:
    gone = set(unwanted)
    return [item for item in items if item not in gone]
