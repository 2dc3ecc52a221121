"""What one turn runs with, and its notes on how it went."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from msgspec import Struct, field

from core.api import MessageInput
from core.base import Degraded
from core.dialogue.inputs import Setup
from core.dialogue.state import State
from core.ports import Memory, Model, Skills, Usage
from core.session import Session
from core.settings import Settings
from core.turn.interruption import Interruption
from core.turn.screening import screened
from core.understanding.models import Context, NluResult
from core.understanding.opt_out import AboutCalls, about_calls
from core.understanding.rules import understand_by_rules
from core.understanding.safety import Danger, assess
from core.understanding.tiers import TierReport, Understander
from core.wording.guards import Guard
from core.wording.prompt import Prompt


class Tools(Struct, frozen=True):
    settings: Settings
    understander: Understander
    model: Model | None
    skills: Skills
    maumon: Memory | None
    built_in_memory: Memory
    guards: Sequence[Guard] = ()
    """The program's own, run after the built-in ones."""


class Journal(Struct):
    began: float = field(default_factory=time.perf_counter)
    usage: Usage = field(default_factory=Usage)
    failures: dict[Degraded, str] = {}
    stage_ms: dict[str, float] = {}
    understood: TierReport | None = None
    skill_calls: list[dict[str, Any]] = []
    memory_skipped: str | None = None
    memory_queries: list[dict[str, Any]] = []
    prompt: Prompt | None = None
    speculation: str | None = None
    filtered: bool = False
    """A provider's content filter refused one of the turn's prompts."""

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            self.stage_ms[stage] = round(self.stage_ms.get(stage, 0) + (time.perf_counter() - began) * 1000, 2)


class TurnContext(Struct, frozen=True, dict=True):
    tools: Tools
    session: Session
    setup: Setup
    state: State
    """As the user knows it: without what they cut off."""
    message: MessageInput | None
    """None on the opening."""
    deadline: float
    """In the event loop's time. Past it, the turn finishes with authored text."""
    journal: Journal = field(default_factory=Journal)
    message_id: str | None = None
    debug: bool = False
    interruption: Interruption = field(default_factory=Interruption)

    @cached_property
    def text(self) -> str:
        """What was said, without identifying numbers. Nothing in a turn reads the message's own text."""
        return screened(self.message.text.strip(), self.listening) if self.message else ""

    @property
    def listening(self) -> Context:
        setup, state = self.setup, self.state
        return Context(
            setup.scenario, setup.now, state.node, state.question, state.slots, state.history, setup.user_metadata
        )

    @cached_property
    def by_rules(self) -> NluResult:
        return understand_by_rules(self.text, self.listening)

    @cached_property
    def about_calls(self) -> AboutCalls | None:
        """What an enrolled person says of being called again."""
        if not (self.setup.is_enrolled and self.text):
            return None
        return about_calls(self.text, self.listening, was_asked=self.state.is_confirming_opt_out)

    @cached_property
    def danger(self) -> Danger | None:
        """What Sohri's own detection finds in the words, if the scenario has safety on."""
        scenario = self.setup.scenario
        if not (scenario.safety.enabled and self.text):
            return None
        return assess(self.text, scenario.language, self.listening.last_reply)
