"""Finds the signs of danger in a text, each with the clause that says it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import tomli
from msgspec import Struct

from core.language import pack
from core.scenario.models import Slot
from core.understanding.clauses import Clause, Span, analyse, listed
from core.understanding.values import Mention, find_values, readings_for

_READING_REACH = 30
"""How many characters may lie between a measure and its number."""
_NUMBER = Slot.model_construct(type="number")
# Only numbers are read, so the day does not matter.
_ANY_DAY = datetime(2000, 1, 1, tzinfo=UTC)


class Sign(Struct, frozen=True, dict=True):
    name: str
    span: Span
    clause: Clause

    @cached_property
    def holds(self) -> bool:
        """It is meant literally, and is neither denied, long past, nor part of a story."""
        clause = self.clause
        if any(map(self.span.overlaps, clause.figures)) or clause.time == "past" or clause.whose == "story":
            return False
        # What a person cannot do ("I can't stop vomiting") takes no sign away, nor does "isn't it a scam?".
        unable = all(negation.unable for negation in clause.negations)
        denied = clause.stance == "mistaken" or (
            clause.negates(self.span) and not unable and clause.stance != "question"
        )
        return self.name in rules()["undeniable"] or not denied

    def is_beside(self, other: "Sign") -> bool:
        """In the same clause or the next one."""
        mine, theirs = self.clause.span, other.clause.span
        return Span(mine.start - 2, mine.end + 2).overlaps(theirs)


def listed_signs(text: str, language: str, part: str, table: str) -> list[Sign]:
    """Where the lists in one table of a pack are said."""
    return [
        Sign(name, span, clause)
        for span, entry, name in listed(language, part, table).find(text)
        if (clause := _clause_of(span, analyse(text, language), is_loose="*" in entry))
    ]


@cache
def rules() -> Mapping[str, Any]:
    return tomli.loads((files(__package__) / "rules.toml").read_text(encoding="utf-8"))


def find_signs(text: str, language: str, last_question: str = "") -> list[Sign]:
    found = listed_signs(text, language, "safety_signs", "signs")
    harmless = [sign.span for sign in found if sign.name == "look_alike"]
    found = [sign for sign in found if not any(map(sign.span.overlaps, harmless))]
    return [*found, *_readings(text, language, last_question)]


def _clause_of(span: Span, clauses: tuple[Clause, ...], *, is_loose: bool = False) -> Clause | None:
    """The clause in which the words end. A phrase with a gap may not run on into a clause with a subject of its own."""
    first = bisect_right(clauses, span.start, key=lambda clause: clause.span.end)
    touched = clauses[first : bisect_left(clauses, span.end, key=lambda clause: clause.span.start)]
    if is_loose and len(touched) > 1 and any(map(touched[-1].span.holds, touched[-1].subjects)):
        return None
    return touched[-1] if touched else None


def _readings(text: str, language: str, last_question: str) -> Iterator[Sign]:
    """Worrying numbers. Each belongs to the measure named last before it, or else to the one that was asked for."""
    # Values are slow to read, and most talk has not even the letters of a measure.
    spoken, measures = f"{text} {last_question}".lower(), pack(language, "safety_signs")["measures"]
    if not any(entry.split()[0] in spoken for entries in measures.values() for entry in entries.split(",")):
        return
    numbers = [each for each in find_values(text, language, _ANY_DAY) if each.unit in (None, "degrees", "percent")]
    if not (numbers := [each for each in numbers if _worries(each)]):
        return
    named, earlier = (listed_signs(each, language, "safety_signs", "measures") for each in (text, last_question))
    asked = {each.name for each in earlier}
    for number in numbers:
        before = [each for each in named if 0 <= number.start - each.span.end <= _READING_REACH]
        nearest = max(before, key=lambda each: (each.span.end, -each.span.start), default=None)
        if nearest or (not named and len(asked) == 1):
            measure, start = (nearest.name, nearest.span.start) if nearest else (min(asked), number.start)
            clause = _clause_of(Span(number.start, number.end), analyse(text, language))
            if clause and measure in _worries(number):
                yield Sign("reading", Span(start, number.end), clause)


def _worries(number: Mention) -> set[str]:
    """The measures for which it would be a worrying reading. A pair is a blood pressure, whatever was named."""
    pair, ranges = number.readings[0], rules()["readings"]
    alone = {name: value for value in readings_for(number, _NUMBER, _ANY_DAY)[:1] for name in ranges}
    values: Mapping[str, Any] = pair if isinstance(pair, dict) else alone
    found = {name for name, value in values.items() if any(low <= value <= high for low, high in ranges[name])}
    return set(ranges) if found and values is pair else found
