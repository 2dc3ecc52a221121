"""The wording prompt: the static parts first, for providers' prefix caches, then the turn as quoted data."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from msgspec import Struct

from core.base import to_json
from core.dialogue.decision import Decision
from core.dialogue.inputs import Setup
from core.language import pack, prompts
from core.masking import MASK, Masker
from core.ports import Message
from core.scenario.metadata import shows_hidden, visible_metadata
from core.wording.authored import Line

_FACTS = ("user_metadata", "today", "memories", "skills", "slots")


class Layout(Struct, frozen=True):
    """One model call words the first stretch of lines that may be reworded. The rest is said as authored."""

    before: list[Line]
    reworded: list[Line]
    after: list[Line]


class Prompt(Struct, frozen=True):
    instructions: str
    data: dict[str, Any]

    @property
    def messages(self) -> list[Message]:
        return [{"role": "system", "content": self.instructions}, {"role": "user", "content": to_json(self.data)}]

    @property
    def facts(self) -> str:
        """The values that it gives, besides the talk and the plan."""
        return "\n".join(_leaves([self.data.get(name) for name in _FACTS]))

    def asks_the_same_as(self, other: "Prompt") -> bool:
        """Word for word, so a draft that was begun on a guess has seen nothing that the real prompt lacks."""
        return self is other or self.messages == other.messages


def lay_out(lines: Sequence[Line], masker: Masker) -> Layout:
    def may_be_reworded(line: Line) -> bool:
        # The model never sees a sensitive value, so it cannot word a line that says one.
        return not (line.part.verbatim or line.hidden) and masker.text(line.text) == line.text

    before = list(takewhile(lambda line: not may_be_reworded(line), lines))
    reworded = list(takewhile(may_be_reworded, lines[len(before) :]))
    return Layout(before, reworded, list(lines[len(before) + len(reworded) :]))


def wording_prompt(
    setup: Setup, decision: Decision, layout: Layout, user_said: str, memories: Sequence[str], masker: Masker
) -> Prompt:
    common, scenario = prompts("wording"), setup.scenario
    before, state, node = decision.before, decision.state, setup.node(decision.before.node)
    sections = [common["rules"].format(language=pack(scenario.language, "locale")["name"])]
    if scenario.prompts.bot:
        sections.append(f"{common['scenario_heading']}\n{scenario.prompts.bot}\n")
    if node.description:
        sections.append(f"{common['node_heading']}\n{node.description}\n")

    steps = common["steps"]
    turns_left = max(0, node.params.max_turns - before.visit.turns) if node.params.turn_limit_enabled else None
    optional = {
        "user_metadata": visible_metadata(scenario, setup.user_metadata),
        "today": setup.now.date().isoformat(),
        "history": [exchange.for_prompt for exchange in before.history],
        "memories": list(memories),
        "skills": masker.anywhere({name: result.data for name, result in state.skills.items() if result.ok}),
        "turns_left": turns_left,
        "user_said": user_said,
        "said_before": _around(layout.before, masker),
        "said_after": _around(layout.after, masker),
    }
    data = {
        **{name: value for name, value in optional.items() if value or value == 0},
        "slots": _slots(setup, decision, user_said, masker),
        "plan": [{"do": steps.get(line.part.key, common["any_step"]), "text": line.text} for line in layout.reworded],
    }
    return Prompt("\n".join(sections), data)


def _slots(setup: Setup, decision: Decision, user_said: str, masker: Masker) -> dict[str, Any]:
    """Free text that was just given is pointed to, not quoted: rules and models cut it differently."""
    scenario = setup.scenario
    held = decision.state.slots.items()
    slots = masker.slots(
        {name: each for name, each in held if not shows_hidden(scenario, scenario.slots[name].items or "")}
    )
    for name in decision.tracked.changed:
        slot, value = scenario.slots[name], slots.get(name)
        if slot.type == "text" and not slot.sensitive and isinstance(value, str) and value in user_said:
            slots[name] = prompts("wording")["just_said"]
    # By name, since rules and models also give slots in different orders.
    return dict(sorted(slots.items()))


def _around(lines: Sequence[Line], masker: Masker) -> str:
    """A read-back is only named, since it quotes that free text."""
    read_back = prompts("wording")["read_back"]
    texts = (read_back if line.part.key == "confirmation" else MASK if line.hidden else line.text for line in lines)
    return masker.text(" ".join(texts))


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)
