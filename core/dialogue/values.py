"""Whether a value fits its slot."""

import re
from datetime import date, datetime, time
from typing import Any, Literal, assert_never

from msgspec import Struct
from pydantic import JsonValue

from core import limits
from core.base import SlotValue
from core.scenario.models import PRESSURES, Slot
from core.scenario.patterns import matches_whole

Why = Literal["wrong_type", "not_a_choice", "below_min", "above_max", "pattern", "too_long", "ambiguous", "locked"]

_E164 = re.compile(r"\+[1-9][0-9]{5,14}")
# Apps read JSON numbers as doubles, which hold no larger integer exactly.
_LARGEST = 2**53
# Wide enough for any living person, so that only a mishearing is refused.
_HUMAN_PRESSURES = {"systolic": range(40, 301), "diastolic": range(20, 201)}
_MOMENTS: dict[str, type[date] | type[time]] = {"date": date, "time": time, "datetime": datetime}


class Unfit(Struct, frozen=True):
    why: Why


def checked(value: JsonValue, slot: Slot, today: date, among: int = 1) -> SlotValue | Unfit:
    """The value as it is stored, of `among` given at once. The understanding stage has read any spoken form."""
    stored = typed(value, slot)
    if stored is None:
        return Unfit("not_a_choice" if slot.type == "enum" else "wrong_type")
    items: list[SlotValue] = [*stored] if isinstance(stored, list) else [stored]
    if any(isinstance(item, str) and len(item) > limits.TEXT_CHARACTERS for item in items):
        return Unfit("too_long")
    if slot.min is not None and any(_against(item, slot, slot.min, today) < 0 for item in items):
        return Unfit("below_min")
    if slot.max is not None and any(_against(item, slot, slot.max, today) > 0 for item in items):
        return Unfit("above_max")
    if slot.pattern and not all(matches_whole(slot.pattern, str(item), among) for item in items):
        return Unfit("pattern")
    return stored


def typed(value: Any, slot: Slot) -> SlotValue | None:
    is_number = type(value) in (int, float) and abs(value) <= _LARGEST
    match slot.type:
        case "text":
            return _texts(value if slot.multiple and isinstance(value, list) else [value], slot)
        case "boolean":
            return value if isinstance(value, bool) else None
        case "integer":
            return int(value) if is_number and value == int(value) else None
        case "number":
            return value if is_number else None
        case "enum":
            return _chosen(value if isinstance(value, list) else [value], slot)
        case "date" | "time" | "datetime":
            return _moment(value, slot)
        case "phone":
            return value if isinstance(value, str) and _E164.fullmatch(value) else None
        case "blood_pressure":
            return _pressure(value)
        case "checklist":
            return _answers(value, slot)
        case _:
            assert_never(slot.type)


def _texts(items: list[Any], slot: Slot) -> SlotValue | None:
    if not items or not all(isinstance(item, str) and item.strip() for item in items):
        return None
    distinct: list[str] = list(dict.fromkeys(item.strip() for item in items))
    return distinct if slot.multiple else distinct[0]


def _pressure(value: Any) -> SlotValue | None:
    if not isinstance(value, dict) or value.keys() != set(PRESSURES):
        return None
    if not all(type(value[part]) in (int, float) and value[part] in _HUMAN_PRESSURES[part] for part in PRESSURES):
        return None
    return {part: int(value[part]) for part in PRESSURES} if value["systolic"] > value["diastolic"] else None


def _answers(value: Any, slot: Slot) -> SlotValue | None:
    def fits(answer: object) -> bool:
        return isinstance(answer, str) and answer in slot.synonyms if slot.values else isinstance(answer, bool)

    return dict(value) if isinstance(value, dict) and value and all(map(fits, value.values())) else None


def _chosen(items: list[Any], slot: Slot) -> SlotValue | None:
    if not items or not all(isinstance(item, str) and item in slot.synonyms for item in items):
        return None
    distinct: list[str] = list(dict.fromkeys(items))
    if slot.multiple:
        return distinct
    return distinct[0] if len(distinct) == 1 else None


def _moment(value: Any, slot: Slot) -> str | None:
    try:
        moment = _MOMENTS[slot.type].fromisoformat(value)
    except (TypeError, ValueError):
        return None
    if isinstance(moment, datetime | time):
        return None if moment.tzinfo else moment.isoformat(timespec="seconds")
    return moment.isoformat()


def _against(value: SlotValue, slot: Slot, bound: Any, today: date) -> int:
    """Below zero when the value is under the bound, above zero when it is over."""
    measure: Any = len(str(value)) if slot.type == "text" else value
    if slot.type in _MOMENTS:
        bound = today.isoformat() if bound == "today" else bound
        # A bound that is a bare date takes in that whole day.
        kind = date if slot.type == "datetime" and len(bound) == len("2026-08-15") else _MOMENTS[slot.type]
        measure, bound = kind.fromisoformat(measure[:10] if kind is date else measure), kind.fromisoformat(bound)
    return int(measure > bound) - int(measure < bound)
