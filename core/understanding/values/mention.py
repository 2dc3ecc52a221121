"""What the rest of the package passes around."""

from typing import Any, Literal

from msgspec import Struct

from core.base import Scalar
from core.understanding.clauses import Span

Kind = Literal["number", "date", "time", "datetime", "phone", "blood_pressure", "piece"]
Prefer = Literal["future", "past"]
Reading = int | float | str | dict[str, Scalar]
# What a phrase says before the calendar is consulted: {"week_offset": 1, "weekday": 4}. The English pack lists them.
Fields = dict[str, Any]
# Words that look like a value and are none. They take their span, so that nothing else can.
IDIOM = "idiom"
# What words mean only as the answer to a question: "7" as an hour.
GUESS = "guess"


def without(fields: Fields, *names: str) -> Fields:
    return {name: value for name, value in fields.items() if name not in names}


class Phrase(Struct, frozen=True):
    """A stretch of text that the grammar recognises as `symbol`."""

    symbol: str
    start: int
    end: int
    fields: Fields

    @property
    def weak(self) -> bool:
        return self.symbol == GUESS or "weak" in self.fields or "alone" in self.fields

    @property
    def void(self) -> bool:
        return self.symbol == IDIOM or "void" in self.fields


class Mention(Struct, frozen=True):
    """A value in a text. `start` and `end` take in its counter and leave out trailing particles."""

    kind: Kind
    start: int
    end: int
    # Every possible reading in stored form, likeliest first. A piece, such as 10월, has none by itself.
    readings: tuple[Reading, ...]
    # The class of a number's counter: "people", "money", "days"...
    unit: str | None = None
    # A value only if one was asked for, like "one" in "that one".
    weak: bool = False
    # The reading needs a yes before it is stored, like a time in a zone that is not known.
    doubtful: bool = False
    # All that the same words can mean, for `readings_for`: "7" is also an hour and a day of the month.
    senses: tuple[Fields, ...] = ()

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)
