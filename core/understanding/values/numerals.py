"""Reads numerals in digits, in words or in both: "1,200", "twenty-first", "3만 5천"."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from core.understanding.values.lexicon import Lexicon, after_spaces, compiled
from core.understanding.values.mention import Phrase

_DIGITS, _ORDINAL = "digits", "ordinal"
# Fifteen digits are what a JSON number holds exactly.
_WRITTEN = re.compile(r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,4}|[0-9]{1,15})(?:\.[0-9]{1,9})?(?![0-9])")
_LARGEST = 10**15


class _Word(NamedTuple):
    system: str
    value: int | Decimal
    # What follows adds to this word only if it is smaller than this: 10 after "twenty", 0 after "twelve".
    room: int = 0
    multiplies: bool = False


class Numerals:
    """A language's number words, from the `numerals` table of its pack."""

    def __init__(self, table: dict[str, Any]) -> None:
        self._table, scales = table, table["scales"]
        listed = ((word, system, value) for system, words in table["words"].items() for word, value in words.items())
        words = [(word, _Word(system, value, 10 * (word in table["tens"]))) for word, system, value in listed]
        words += [(word, _Word(table["scale_system"], value, value, True)) for word, value in scales.items()]
        self._words = Lexicon(words)
        self._unsaid_scales = {scales[said]: scales[unsaid] for said, unsaid in table["unsaid"].items()}

    def at(self, text: str, start: int) -> Iterator[Phrase]:
        """Every numeral that begins here, not just the longest: the last 일 of 이십일 may mean "day"."""
        parts: list[_Word] | None = []
        position, table = start, self._table
        while (found := self._word_at(text, position)) and (parts := _extended(parts or [], found[1])):
            end, word = found
            value = self._total(parts)
            if value >= _LARGEST or (position > start and compiled(table["never_continues"]).match(text, position)):
                return
            if position > start and compiled(table["perhaps_continues"]).match(text, position):
                yield Phrase(word.system, start, end, {"value": int(value - word.value), "or_value": int(value)})
                return
            weak = {"weak": 1} if compiled(table["weak"]).fullmatch(text, start, end) else {}
            yield Phrase(
                word.system, start, end, {"value": int(value) if value == int(value) else float(value), **weak}
            )
            if word.system == _ORDINAL:
                return
            joiner = compiled(table["joiner"]).match(text, end)
            position = joiner.end() if joiner else after_spaces(text, end)

    def _total(self, parts: list[_Word]) -> int | Decimal:
        """People leave the last scale unsaid: 일억 이천 is 120 million."""
        first, rest = parts[0], sum(part.value for part in parts[1:])
        unsaid: int = self._unsaid_scales.get(first.room, 1)
        return first.value + rest * (unsaid if rest < unsaid and parts[-1].multiplies else 1)

    def _word_at(self, text: str, position: int) -> tuple[int, _Word] | None:
        if written := _WRITTEN.match(text, position):
            return written.end(), _Word(_DIGITS, Decimal(written[0].replace(",", "")))
        return next(reversed(self._words.at(text, position)), None)


def _extended(parts: list[_Word], word: _Word) -> list[_Word] | None:
    """The summands of a numeral after one more word, or None if the word cannot continue it."""
    if word.multiplies:
        smaller = [part for part in parts if part.value < word.value]
        if any(part.system not in (_DIGITS, word.system) for part in smaller):
            return None
        parts = parts[: len(parts) - len(smaller)]
        word = word._replace(value=word.value * (sum(part.value for part in smaller) if smaller else 1))
    if parts and not 0 < word.value < parts[-1].room:
        return None
    return [*parts, word]
