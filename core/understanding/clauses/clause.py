"""What the analysis says of one clause."""

import re
from typing import Literal, NamedTuple

from msgspec import Struct

Time = Literal["now", "past", "future", "habit"]
Stance = Literal["fact", "doubt", "wish", "hearsay", "question", "rhetorical", "mistaken", "condition", "request"]
Whose = Literal["speaker", "listener", "other", "thing", "story"]


class Span(NamedTuple):
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


def matches(pattern: re.Pattern[str], text: str, offset: int = 0) -> list[Span]:
    return [Span(offset + match.start(), offset + match.end()) for match in pattern.finditer(text)]


class Negation(NamedTuple):
    cue: Span
    scope: Span
    unable: bool = False
    """It says "cannot" (못, 수 없다) rather than "does not"."""


class Clause(Struct, frozen=True):
    """Every span counts from the start of the whole text."""

    span: Span
    text: str
    sentence: int = 0
    negations: tuple[Negation, ...] = ()
    time: Time = "now"
    """`now` includes a recent past, such as 어제 넘어졌어. `past` is long ago, or said to be over."""
    past_tense: bool = False
    stance: Stance = "fact"
    hedged: bool = False
    """A fact that is softened with "I think" or 것 같아."""
    whose: Whose = "speaker"
    subjects: tuple[Span, ...] = ()
    """Its subject and topic words without their particles. They lie in an earlier clause when this one drops them."""
    figures: tuple[Span, ...] = ()
    """The words in it that are not meant literally."""

    @property
    def negated(self) -> bool:
        """Two negations of one thing cancel out."""
        return sum(each.scope.overlaps(self.negations[-1].scope) for each in self.negations) % 2 == 1

    def negates(self, span: Span) -> bool:
        """Whether the words at `span` are denied. A negation among those words is part of what they say."""
        return sum(scope.overlaps(span) and not span.holds(cue) for cue, scope, _ in self.negations) % 2 == 1

    @property
    def is_own_fact(self) -> bool:
        """The speaker says, and means literally, that this is how things are with them."""
        return self.stance == "fact" and self.whose == "speaker" and self.time in {"now", "habit"} and not self.figures
