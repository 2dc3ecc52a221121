"""Finds text that names a slot which may stay empty, and has no alternative to give way to."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from core.scenario.conditions import slot_of
from core.scenario.templates import fill, placeholders
from core.scenario.validation.findings import Findings, quoted
from core.scenario.validation.outline import Outline
from core.scenario.validation.parts import Part
from core.scenario.validation.walks import reachable

_ANY_NODE = "$any"


class _Text(Struct, frozen=True):
    part: Part
    nodes: Collection[str] = (_ANY_NODE,)
    """Those that say it."""
    tested: Collection[str] = ()
    """Fields that are looked at before it is said."""
    is_read_back: bool = False


def check_holes(outline: Outline, findings: Findings) -> None:
    gaps = _Gaps(outline)
    for text in _texts(outline):
        options = list(text.part.strings()) if text.part.sound else []
        # A read-back takes any alternative that has its values. Other text comes round to its last one.
        if not options or (text.is_read_back and not all(gaps.in_option(each, text) for each in options)):
            continue
        if slot := gaps.in_option(options[-1], text):
            message = (
                f"{quoted(slot)} may stay empty, which leaves a hole in this sentence; "
                'end the alternatives with one that does without it: ["with it", "without it"]'
            )
            findings.warn(options[-1].path, "empty_placeholder", message)


def _texts(outline: Outline) -> Iterator[_Text]:
    root = outline.root
    for key, text in (*root["responses"].entries(), *root["safety"]["responses"].entries()):
        yield _Text(text, is_read_back=key == "confirmation")
    for _, intent in root["intents"].entries():
        yield _Text(intent["answer"])
    askers: dict[str, list[str]] = {}
    for name, stop in outline.stops.items():
        collected = [slot.value for slot in stop.part["collect_slots"].strings()]
        for slot_name in collected:
            askers.setdefault(slot_name, []).append(name)
        for key, text in stop.part["responses"].entries():
            just_given = [f"slots.{collected[0]}"] if key == "empathy" and len(collected) == 1 else []
            yield _Text(text, [name], just_given, is_read_back=key == "confirmation")
    for name, slot in root["slots"].entries():
        for key in ("ask", "invalid"):
            yield _Text(slot[key], askers.get(name, ()), _fields_in(slot["ask_if"]))


def _fields_in(condition: Part) -> set[str]:
    fields = (each.value for each in condition.strings() if each.path.endswith(("/field", "/value_from")))
    return {f"slots.{slot}" if (slot := slot_of(field)) else field for field in fields}


class _Gaps:
    """Where a slot may be empty. An author who routes on a slot, or on what its `ask_if` reads, is trusted."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._slots = dict(outline.root["slots"].entries())
        self._empty_at: dict[str, set[str]] = {}

    def in_option(self, option: Part, text: _Text) -> str | None:
        """The first slot that can leave a hole in this alternative."""
        named = [each.slot for each in placeholders(option.value)]
        # Text that comes out empty gives way to the language pack's.
        if len(named) == 1 and not fill(option.value, lambda _: "").strip():
            return None
        return next((slot for slot in dict.fromkeys(named) if slot and self._may_be_empty(slot, text)), None)

    def _may_be_empty(self, slot: str, text: _Text) -> bool:
        if slot not in self._slots:
            return False
        telling = {f"slots.{slot}", *_fields_in(self._slots[slot]["ask_if"])}
        if slot not in self._empty_at:
            self._empty_at[slot] = self._reached_without(self._slots[slot], telling)
        return telling.isdisjoint(text.tested) and not self._empty_at[slot].isdisjoint(text.nodes)

    def _reached_without(self, slot: Part, telling: set[str]) -> set[str]:
        """The nodes that a call can come to with the slot empty and none of the telling fields tested."""
        outline = self._outline
        if slot["required"].value is not False and not slot["ask_if"].given:
            # Only by leaving early does the user get past a required slot.
            return {each.value for each in outline.graph["exit"].strings()}
        everywhere = [way.rule for way in outline.global_ways if way.rule]
        starts = [rule.target for rule in everywhere if rule.target and telling.isdisjoint(rule.fields)]
        edges = {
            name: [*(rule.target for rule in stop.rules if rule.target), *stop.default_next]
            for name, stop in outline.stops.items()
            if all(way.rule and telling.isdisjoint(way.rule.fields) for way in stop.ways)
        }
        return {_ANY_NODE, *reachable([*outline.entry_and_exit, *starts], edges)}
