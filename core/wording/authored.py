"""Turns a plan into authored text: the node's, else the scenario's, else the language pack's."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from core import limits
from core.base import digest
from core.dialogue.checklists import items_to_ask
from core.dialogue.inputs import Setup, facts_of
from core.dialogue.parts import Part, Plan, authored
from core.dialogue.state import State
from core.language import pack
from core.scenario.conditions import lookup, slot_of
from core.scenario.metadata import shows_hidden
from core.scenario.models import Text, alternatives
from core.scenario.templates import ITEM_FIELDS, Placeholder, fill, placeholders
from core.wording.sentences import is_question, sentences_of
from core.wording.speech import Speech

_LISTS_REMEMBERED = 24
_CHOICES_SAID = 8
_REFUSALS = ("wrong_type", "not_a_choice", "below_min", "above_max", "pattern", "too_long")
_OF_SAFETY = ("after_check", "told", "stay", "plea", "cannot_call", "emergency", "bound")
_REACTIONS = ("sympathy", "reaction", "empathy")
_BOUNDS = {
    "below_min": {"text": "too_short", "date": "too_early", "time": "too_early", "datetime": "too_early"},
    "above_max": {"text": "too_long", "date": "too_late", "time": "too_late", "datetime": "too_late"},
}


class Line(Struct, frozen=True):
    part: Part
    text: str
    """Empty for a part that only a model can word."""
    hidden: bool = False
    """It says a value that is hidden from the model."""
    holes: tuple[str, ...] = ()
    """The fields of its placeholders that had no value."""


class Script:
    """The authored lines of one reply, and the rotation of alternatives that saying them leaves."""

    def __init__(self, setup: Setup, state: State, plan: Plan) -> None:
        self._setup = setup
        self._scenario = setup.scenario
        self._state = state
        self._slots = state.slots
        self._facts = facts_of(setup, state)
        self._speech = Speech(setup.scenario.language, setup.now.date())
        self._pack = pack(setup.scenario.language, "responses")
        self.rotation = dict(state.rotation)
        lines = self._with_one_sympathy([self._line(part) for part in plan.parts])
        if plan.closing_question and not any(is_question(each) for line in lines for each in self._sentences(line)):
            lines.append(self._line(plan.closing_question))
        self.lines = _within_length(lines)
        if not any(line.text for line in self.lines):
            stand_in = Part("acknowledge", state.node, verbatim=all(part.verbatim for part in plan.parts))
            self.lines.append(self._line(stand_in))

    def _line(self, part: Part) -> Line:
        line = self._filled_in(self._authors_text(part), part)
        # An author's text can come out empty, when it is only a placeholder without a value.
        return line if line.text else self._filled_in(self._packs_text(part), part)

    def _sentences(self, line: Line) -> list[str]:
        return sentences_of(line.text, self._scenario.language)

    def _with_one_sympathy(self, lines: list[Line]) -> list[Line]:
        """Where a later line has sympathy of its own, the reaction keeps only what else it says."""

        def is_sympathy(text: str) -> bool:
            return any(sign in text.lower() for sign in self._pack["signs_of_sympathy"])

        kept = []
        for index, line in enumerate(lines):
            if line.part.key in _REACTIONS and any(is_sympathy(later.text) for later in lines[index + 1 :]):
                rest = [each for each in self._sentences(line) if not is_sympathy(each)]
                kept += [replace(line, text=" ".join(rest))] if rest and line.part.key != "sympathy" else []
            else:
                kept.append(line)
        return kept

    def _filled_in(self, text: Text | None, part: Part) -> Line:
        options = alternatives(text) or [""]
        template = self._next_of(self._fullest(options, part) if part.key == "confirmation" else options, part)
        holes: list[str] = []

        def say(placeholder: Placeholder) -> str:
            if (spoken := self._spoken(placeholder, part)) is None:
                holes.append(placeholder.field)
            return spoken or ""

        said = fill(template, say).strip()[: limits.REPLY_CHARACTERS // 2]
        hidden = any(self._is_hidden(placeholder, part) for placeholder in placeholders(template))
        return Line(replace(part, verbatim=True) if hidden else part, said, hidden, tuple(holes))

    def _is_hidden(self, placeholder: Placeholder, part: Part) -> bool:
        scenario = self._scenario
        if not scenario.hidden_from_model:
            return False
        field = placeholder.field
        named = [part.subject if field in ITEM_FIELDS else slot_of(field.removeprefix("previous."))]
        if placeholder.field == "value" and part.key == "confirmation":
            named = [*self._setup.node(part.node).collect_slots]
        lists = [items for name in named if name and (items := scenario.slots[name].items)]
        return any(shows_hidden(scenario, field) for field in (placeholder.field, *lists))

    def _authors_text(self, part: Part) -> Text | None:
        subject = part.subject or ""
        if part.text:
            return part.text
        if part.key == "intent_answer":
            return self._scenario.intents[subject].answer
        if part.key == "ask":
            return self._scenario.slots[subject].ask
        if part.key in _REFUSALS:
            return self._scenario.slots[subject].invalid
        if part.key in ("safety", "check"):
            safety = self._scenario.safety
            response: Text | None = getattr(safety.responses if part.key == "safety" else safety.checks, subject)
            return response
        return authored(self._scenario, part.node, part.key)

    def _packs_text(self, part: Part) -> Text:
        key, subject = part.key, str(part.subject)
        if key == "check" or key in _OF_SAFETY:
            words: dict[str, Text] = pack(self._scenario.language, "safety_words")[key]
            return words.get(str(part.values[0]), words[subject]) if part.values else words[subject]
        if key == "ask_rest":
            subject = self._scenario.slots[subject].type
        elif key == "ask" and part.values:
            key = "ask_items"
        elif key in _BOUNDS:
            key = _BOUNDS[key].get(self._scenario.slots[str(part.subject)].type, key)
        elif key == "confirmation" and not self._quoted_by(part):
            key = "confirmation_of_nothing"
        text: Text | dict[str, Text] = self._pack.get(key, "")
        return text.get(subject) or text["other"] if isinstance(text, dict) else text

    def _fullest(self, options: list[str], part: Part) -> list[str]:
        """A read-back varies only among the alternatives that say the most slots: the yes must cover them."""
        usable = [option for option in options if self._has_its_values(option, part)]
        counts = {option: len({each.slot for each in placeholders(option) if each.slot}) for option in usable}
        most = max(counts.values(), default=0)
        return [option for option in usable if counts[option] == most] or options

    def _has_its_values(self, template: str, part: Part) -> bool:
        return all(self._spoken(each, part) for each in placeholders(template))

    def _next_of(self, options: list[str], part: Part) -> str:
        """The next alternative in turn that has all of its values, or else the last one."""
        if len(options) == 1:
            return options[0]
        name = digest(options)[:8]
        start = self.rotation.pop(name, 0)
        usable = (index for index in range(start, len(options)) if self._has_its_values(options[index], part))
        chosen = next(usable, len(options) - 1)
        self.rotation = dict([*self.rotation.items(), (name, (chosen + 1) % len(options))][-_LISTS_REMEMBERED:])
        return options[chosen]

    def _spoken(self, placeholder: Placeholder, part: Part) -> str | None:
        if placeholder.field == "value":
            text = self._quoted_by(part)
        elif placeholder.field in ITEM_FIELDS:
            items = list(map(str, part.values)) or items_to_ask(self._setup, self._state, str(part.subject))
            text = self._speech.listing(items[:1] if placeholder.field == "item" else items)
        elif placeholder.field == "slot":
            text = self._scenario.slots[str(part.subject)].description or str(part.subject).replace("_", " ")
        elif (value := lookup(self._facts, placeholder.field)) is None:
            return None
        else:
            slot = slot_of(placeholder.field.removeprefix("previous."))
            text = self._of_slot(slot, value) if slot else self._speech.value(value)
        text = text[: limits.TEXT_CHARACTERS]
        return text + self._speech.particle(text, placeholder.particle) if text and placeholder.particle else text

    def _of_slot(self, name: str, value: Any) -> str:
        return self._speech.slot_value(value, self._scenario.slots[name])

    def _quoted_by(self, part: Part) -> str:
        """The `{value}` of the pack's own texts."""
        subject = part.subject or ""
        match part.key:
            case "choose" | "doubt":
                return self._speech.either([self._of_slot(subject, option) for option in part.values])
            case "not_a_choice":
                return self._of_slot(subject, list(self._scenario.slots[subject].synonyms)[:_CHOICES_SAID])
            case "below_min" | "above_max":
                slot = self._scenario.slots[subject]
                bound = slot.min if part.key == "below_min" else slot.max
                return self._of_slot(subject, self._setup.now.date().isoformat() if bound == "today" else bound)
            case "confirmation":
                return self._speech.listing(self._filled(self._setup.node(part.node).collect_slots))
            case "followup_answer" if not part.values:
                return " ".join(self._filled([n for n, slot in self._scenario.slots.items() if slot.role == subject]))
            case _:
                return str(part.values[0])

    def _filled(self, names: list[str]) -> list[str]:
        return [self._of_slot(name, self._slots[name]) for name in names if name in self._slots]


def _within_length(lines: list[Line]) -> list[Line]:
    """A long chain of nodes can say more than a turn's record holds. The end has the question, so it stays."""
    room, kept = limits.REPLY_CHARACTERS, []
    for line in reversed(lines):
        room -= len(line.text) + 1
        if room < 0:
            break
        kept.append(line)
    return kept[::-1]
