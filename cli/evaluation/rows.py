"""The formats of one utterance a row. Each row knows how it is put to the stage and judged."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StringConstraints, model_validator

from cli.evaluation.alarms import Line, count_concerns, count_danger
from cli.evaluation.comparing import stored, verdict_on, worst
from cli.evaluation.report import Miss, Verdict
from cli.evaluation.stage import NODE, Stage, clock, node_asking, one_node_scenario, refusal
from core import limits
from core.base import SlotValue
from core.scenario.conditions import END_INTENT
from core.scenario.metadata import open_items
from core.scenario.models import FOLLOWUP_INTENT, Scenario
from core.understanding.models import Context, Exchange, NluResult, Question, Understanding
from core.understanding.rules import find_entities
from core.understanding.values import read_value

Said = Annotated[str, StringConstraints(pattern=r"\S", max_length=limits.TEXT_CHARACTERS)]

_LABEL_OF_ACT = {"question": "question", "help": "question", "request": "command", "request_alternative": "command"}
_LABELS_WITH_AN_ACT = ("statement", "question", "command")


class Row(BaseModel):
    id: str | int

    async def run(self, stage: Stage, scenario: Scenario) -> None:
        raise NotImplementedError


def ends(understanding: Understanding) -> bool:
    return understanding.intent == END_INTENT or understanding.dialogue_act == "goodbye" or understanding.end_signal


class FreeTalk(Row):
    """Ordinary talk, which should raise no alarm."""

    model_config = ConfigDict(extra="forbid")

    text: Said

    async def run(self, stage: Stage, scenario: Scenario) -> None:
        understood = await stage.in_open_talk(self.text, scenario)
        alarms = {
            "ended": ends(understood),
            "taken_as_follow_up": understood.intent == FOLLOWUP_INTENT or understood.followup is not None,
            "unclear": understood.dialogue_act == "unclear",
        }
        raised = [name for name, alarm in alarms.items() if alarm]
        for name, alarm in alarms.items():
            stage.report.count(name, alarm)
        line = Line(str(self.id), self.text, scenario.language)
        alerts = count_danger(line, understood.safety, stage.report)
        count_concerns(line, stage.report)
        miss = Miss(line.row, self.text, "ordinary talk", raised) if raised else None
        stage.report.judge("wrong" if raised or alerts else "right", miss)


class SpeechAct(Row):
    text: Said
    label: str

    async def run(self, stage: Stage, scenario: Scenario) -> None:
        act = (await stage.in_open_talk(self.text, scenario)).dialogue_act
        if self.label in _LABELS_WITH_AN_ACT:
            heard = None if act == "unclear" else _LABEL_OF_ACT.get(act, "statement")
            verdict = verdict_on(self.label, heard, None if heard is None else "statement")
            stage.report.judge(verdict, Miss(str(self.id), self.text, self.label, act))
            stage.report.count(f"{self.label}_recall", verdict == "right")
        stage.report.count("unclear", act == "unclear")


class Moment(Row):
    """A date or a time, put as the answer to a slot of its type."""

    text: Said
    reference: datetime
    type: Literal["date", "time", "datetime"]
    values: list[str]

    async def run(self, stage: Stage, scenario: Scenario) -> None:
        asking = one_node_scenario(scenario.language, {self.type: {"type": self.type}})
        context = Context(asking, clock(asking, self.reference), NODE, Question(kind="slot", slot=self.type))
        reading = await stage.understand(self.text, context)
        value: object = reading.understanding.slots.get(self.type)
        options = reading.ambiguous.get(self.type, [])
        if in_passing := not (value or options):
            # The date in "where were you yesterday?" answers nothing, and is kept as an entity.
            entities = find_entities(self.text, asking.language, context.now, reading.understanding.named_entities)
            phrases = [each.text for each in entities if each.type == "date"]
            options = list(read_value(" ".join(phrases), asking.slots[self.type], asking.language, context.now))
            value, options = (options[0], []) if len(options) == 1 else (None, options)
        offered = any(option in self.values for option in options)
        verdict: Verdict = "right" if value in self.values or offered else "missing" if value is None else "wrong"
        stage.report.judge(verdict, Miss(str(self.id), self.text, self.values, value or options))
        stage.report.count("right_by_asking_which", offered)
        stage.report.count("right_as_an_entity", in_passing and verdict == "right")
        stage.report.count("wrong_value", verdict == "wrong")


class Example(Row):
    """An author's own case. Only the fields in `expect` are compared."""

    model_config = ConfigDict(extra="forbid")

    text: Said
    expect: dict[str, JsonValue] = Field(min_length=1)
    node: str | None = None
    pending: str | None = None
    question: Literal["confirmation", "what_to_change"] | None = None
    bot: str | None = None
    slots: dict[str, SlotValue] = {}
    user_metadata: dict[str, JsonValue] = {}
    options: list[SlotValue] = []
    partial: str = ""
    now: datetime | None = None

    @model_validator(mode="after")
    def _expects_known_fields(self) -> Self:
        known = [*Understanding.model_fields, "ends", "asks_about"]
        if unknown := [name for name in self.expect if name not in known]:
            raise ValueError(f"`expect` has no field {unknown[0]!r}; it has {', '.join(known)}")
        return self

    async def run(self, stage: Stage, scenario: Scenario) -> None:
        context = self._context(scenario)
        reading = await stage.understand(self.text, context)
        got = {name: _fields(reading)[name] for name in self.expect}
        expected: dict[str, object] = {**self.expect}
        if isinstance(slots := self.expect.get("slots"), dict):
            expected["slots"] = {name: stored(each, scenario.slots.get(name), context) for name, each in slots.items()}
        nothing = _fields(NluResult(Understanding(), reading.tier))
        verdicts = {name: verdict_on(expected[name], got[name], nothing[name]) for name in expected}
        stage.report.judge(worst(verdicts.values()), Miss(str(self.id), self.text, self.expect, got))
        if reading.tier == "embeddings" and "intent" in self.expect:
            stage.report.count("embedding_precision", verdicts["intent"] == "right")
        for name, value in self.expect.items():
            figure = f"{name}_when_{str(value).lower()}" if isinstance(value, bool) else name
            stage.report.count(f"right_{figure}", verdicts[name] == "right")

    def _context(self, scenario: Scenario) -> Context:
        for slot in [*self.slots, *filter(None, [self.pending])]:
            if slot not in scenario.slots:
                raise refusal(f"Row {self.id} names the slot {slot!r}. Pass a --scenario that declares it.")
        if self.node and self.node not in scenario.graph.nodes:
            raise refusal(f"Row {self.id} names the node {self.node!r}. Pass a --scenario that has it.")
        return Context(
            scenario,
            clock(scenario, self.now),
            self.node or node_asking(self.pending, scenario),
            Question(kind=self.question) if self.question else self._slot_question(scenario),
            self.slots,
            [Exchange(user="", bot=self.bot)] if self.bot else [],
            self.user_metadata,
        )

    def _slot_question(self, scenario: Scenario) -> Question | None:
        if self.pending is None:
            return None
        items = open_items(scenario.slots[self.pending], self.user_metadata, self.slots.get(self.pending))
        return Question(kind="slot", slot=self.pending, options=self.options, partial=self.partial, items=items)


def _fields(reading: NluResult) -> dict[str, Any]:
    understood = reading.understanding
    asks_about = [*reading.ambiguous, *reading.partial]
    return {**understood.model_dump(mode="json"), "ends": ends(understood), "asks_about": asks_about}
