"""The fields that conditions and placeholders can read, and the type of each."""

from collections.abc import Collection, Mapping
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from core.base import Act, SafetyCategory
from core.scenario.models import BUILT_IN_INTENTS, OPT_IN_INTENTS, PRESSURES, SlotType
from core.scenario.validation.findings import Findings, one_of, quoted
from core.scenario.validation.parts import Part


class FieldType(Struct, frozen=True):
    kind: SlotType | Literal["any"]
    description: str = ""
    choices: Collection[str] | None = None
    """An enum's values, if they are known."""
    noun: str = "value"
    """What one of the choices is called."""
    multiple: bool = False
    has_items: bool = False
    """A checklist: a list of answers as a whole, and one answer under each item's name."""


ANY = FieldType("any")
FIXED_FIELDS: Mapping[str, FieldType] = {
    "nlu.intent": FieldType("enum", "This turn's intent: a declared or a built-in one.", noun="intent"),
    "nlu.dialogue_act": FieldType("enum", "This turn's act.", get_args(Act), "act"),
    "nlu.end_signal": FieldType("boolean", "The user seems to want to end the talk."),
    "nlu.off_topic": FieldType("boolean", "The turn has no intent, gives no slot and is beside the point."),
    "nlu.safety": FieldType("enum", "The kind of cry for help, if this turn holds one.", get_args(SafetyCategory)),
    "system.turn": FieldType("integer", "User messages so far, this one included; 0 on the opening."),
    "system.node_turns": FieldType(
        "integer",
        "1 on the first turn that a node handles, the opening included. One more after each stay, except after a "
        "fallback, a safety turn, or a turn that got one of this node's slots done.",
    ),
    "system.turn_limit_reached": FieldType(
        "boolean",
        "The limit is enabled and `node_turns` has reached `max_turns`. Never on a fallback, or on a turn that gets "
        "one of this node's slots done or confirms.",
    ),
    "system.fallback_count": FieldType("integer", "Fallback turns in a row on this node, this one included."),
    "system.fallback_exhausted": FieldType("boolean", "`fallback_count` is over the retry budget."),
    "system.consecutive_no_input": FieldType("integer", "Silent turns in a row, across nodes, this one included."),
    "system.slots_complete": FieldType("boolean", "This node's slots are done and, if it asks for that, confirmed."),
    "system.visited": FieldType("enum", "Ids of the nodes entered so far.", noun="node", multiple=True),
    "previous.date": FieldType("date", "The day of the person's last answered call. A first call has no `previous`."),
    "previous.days_ago": FieldType("integer", "How many days ago that was."),
    "previous.scenario": FieldType("text", "That call's slug."),
    "previous.concerns": FieldType("enum", "The topics of the concerns told in it.", noun="topic", multiple=True),
    "previous.alerts": FieldType("enum", "The alerts that it raised.", noun="alert", multiple=True),
}
OPEN_FIELDS: Mapping[str, FieldType] = {
    "slots.NAME": FieldType("any", "A slot, after this turn's updates. It has the slot's type."),
    "slots.NAME.PART": FieldType("any", "A blood pressure's `systolic` or `diastolic`, or one item of a checklist."),
    "previous.slots.NAME": FieldType("any", "That slot as the last call left it, unless it is `sensitive`."),
    "user.PATH": FieldType("any", "The session's `user_metadata`, such as `user.risk_level`."),
    "skill.NAME.ok": FieldType("boolean", "Whether that skill's latest call succeeded."),
    "skill.NAME.PATH": FieldType("any", "The data of that call. A number in a path steps into a list."),
}


class Names:
    """What a file declares. A registry too broken to read is None, and then no name is held against it."""

    def __init__(self, root: Part, findings: Findings) -> None:
        self._findings = findings
        slots, nodes, intents = root["slots"], root["graph"]["nodes"], root["intents"]
        self._slots = None if slots.broken else {name: _slot_type(slot) for name, slot in slots.entries()}
        self._slot_fields = {name: f"slots.{name}" for name in self._slots or ()}
        fixed = {field.partition(".")[2]: field for field in FIXED_FIELDS}
        self._all_fields = fixed | self._slot_fields
        self._nodes = None if nodes.broken else dict(nodes.entries())
        built_in = (*BUILT_IN_INTENTS, *OPT_IN_INTENTS)
        self._intents = None if intents.broken else dict.fromkeys([*(intents.value or ()), *built_in])
        called = [node["skill"]["name"] for node in (self._nodes or {}).values()]
        unreadable = nodes.broken or any(name.broken for name in called)
        self._skills = None if unreadable else dict.fromkeys(name.text for name in called if name.text)

    def check_slot(self, name: str, path: str) -> FieldType:
        if self._slots is not None and name not in self._slots:
            self._findings.unknown(path, "unknown_slot", "slot", name, self._slots)
        return (self._slots or {}).get(name, ANY)

    def check_field(self, field: str, path: str) -> FieldType:
        """The type of a condition's field. An unknown one is reported, and then taken to hold anything."""
        if field == "nlu.intent":
            return FieldType("enum", choices=self._intents, noun="intent")
        if field == "system.visited":
            return FieldType("enum", choices=self._nodes, noun="node", multiple=True)
        found = FIXED_FIELDS.get(field) or self._check_open(field, path)
        if found is None:
            self._report(field, path, "field", self._all_fields)
        return found or ANY

    def check_placeholder(self, field: str, path: str) -> None:
        is_previous = field in FIXED_FIELDS and field.startswith("previous.")
        if not is_previous and self._check_open(field, path) is None:
            self._report(field, path, "placeholder", self._slot_fields)

    def _check_open(self, field: str, path: str) -> FieldType | None:
        steps = field.split(".")
        match steps if all(steps) else []:
            case ["slots", name]:
                return self.check_slot(name, path)
            case ["slots", name, *inside]:
                return self._check_inside(name, ".".join(inside), path)
            case ["previous", "slots", _, *_]:
                return self._check_open(field.removeprefix("previous."), path)
            case ["user", _, *_]:
                return ANY
            case ["skill", name, first, *rest]:
                self._check_skill(name, path)
                return OPEN_FIELDS["skill.NAME.ok"] if first == "ok" and not rest else ANY
        return None

    def _check_inside(self, name: str, step: str, path: str) -> FieldType:
        whole = (self._slots or {}).get(name)
        if whole and whole.has_items:
            return replace(whole, multiple=False, has_items=False)
        if whole and whole.kind == "blood_pressure":
            if step not in PRESSURES:
                self._findings.unknown(path, "unknown_field", "part of a blood pressure", step, PRESSURES)
            return FieldType("integer")
        return ANY if whole is ANY else self.check_slot(f"{name}.{step}", path)

    def _check_skill(self, name: str, path: str) -> None:
        if self._skills is None or name in self._skills:
            return
        meant = self._findings.closest(name, self._skills)
        advice = f"did you mean {quoted(meant)}?" if meant else "give a node that `skill`, or remove this"
        self._findings.error(path, "unknown_skill", f"no node calls the skill {quoted(name)}; {advice}")

    def _report(self, field: str, path: str, noun: Literal["field", "placeholder"], known: dict[str, str]) -> None:
        """`known` holds fields by their last step, since the first is often left out or mistaken."""
        meant = known.get(field.rpartition(".")[2]) or self._findings.closest(field, known.values())
        if meant and meant.startswith("slots.") and field.startswith("previous."):
            meant = f"previous.{meant}"
        if meant:
            advice = f"did you mean {quoted(meant)}?"
        elif noun == "placeholder":
            advice = "use `{slots.NAME}`, `{user.PATH}` or `{skill.NAME.PATH}`, or `{{` for a brace"
        else:
            siblings = [each for each in FIXED_FIELDS if each.partition(".")[0] == field.partition(".")[0]]
            advice = f"use {one_of(siblings or ['nlu.NAME', 'system.NAME', *OPEN_FIELDS])}"
        self._findings.error(path, f"unknown_{noun}", f"unknown {noun} {quoted(field)}; {advice}")


def _slot_type(slot: Part) -> FieldType:
    if slot["type"].broken or slot["multiple"].broken:
        return ANY
    kind, values = slot["type"].value, slot["values"]
    choices = dict.fromkeys(values.value) if values.sound and values.value else None
    if kind == "checklist":
        return FieldType("boolean" if values.absent else "enum", choices=choices, multiple=True, has_items=True)
    multiple = kind in ("enum", "text") and not slot["multiple"].empty
    return FieldType(kind, choices=choices if kind == "enum" else None, multiple=multiple)
