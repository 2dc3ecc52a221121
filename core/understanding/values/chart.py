"""Finds the phrases of a grammar in a text.

A rule gathers the fields of its parts and fails if two of them set the same one. That bounds a phrase's length, and so
the work at each position.
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from core.understanding.values.grammar import RANGES, Binding, Rule, Step, grammar
from core.understanding.values.lexicon import after_spaces, compiled, folded
from core.understanding.values.mention import Fields, Phrase, without

# Latin words and runs of digits are entered only at their first character.
_STARTS = re.compile(r"[a-z]+|[0-9]+|[^ ]")
# Doubts about a phrase on its own, which are lifted once it combines with another.
_DOUBTS = ("weak", "alone")
# Marks that several parts of a phrase may carry. They add up.
_MARKS = ("rank", "sure", "heads", *_DOUBTS)


class Chart:
    """The phrases of one text, by where they start once its fillers are taken out."""

    def __init__(self, text: str, language: str) -> None:
        self.grammar, text = grammar(language), folded(text)
        fillers = {place for match in self.grammar.edge("filler").finditer(text) for place in range(*match.span())}
        self._places = [place for place in range(len(text)) if place not in fillers]
        self.text = "".join(text[place] for place in self._places)
        self.starts = [match.start() for match in _STARTS.finditer(self.text)]
        self._phrases: dict[int, list[Phrase]] = {}
        self._numerals = {start: list(self.grammar.numerals.at(self.text, start)) for start in self.starts}
        # From the end, so that whatever may follow a phrase is known.
        for start in reversed(self.starts):
            self._phrases[start] = self._grown(self._first_phrases(start))

    def at(self, start: int, symbols: Collection[str]) -> list[Phrase]:
        return [each for each in self._phrases.get(start, ()) if each.symbol in symbols]

    def span(self, phrase: Phrase) -> tuple[int, int]:
        """Where the phrase stands in the text as it was given."""
        return self._places[phrase.start], self._places[phrase.end - 1] + 1

    def _first_phrases(self, start: int) -> list[Phrase]:
        text, grammar = self.text, self.grammar
        phrases = [Phrase(symbol, start, end, {}) for end, symbol in grammar.words.at(text, start)]
        for pattern, rule in grammar.layouts if "0" <= text[start] <= "9" else ():
            if match := compiled(pattern).match(text, start):
                fields = {name: int(digits) for name, digits in match.groupdict().items() if digits}
                if all(value in RANGES[name] for name, value in fields.items() if name in RANGES):
                    phrases.append(Phrase(rule.symbol, start, match.end(), fields | rule.constants))
        return [*phrases, *self._numerals[start], *grammar.phones.at(text, start, self._numerals)]

    def _grown(self, phrases: list[Phrase]) -> list[Phrase]:
        """Adds every phrase that begins with one of these, and with those in turn."""
        seen = set()
        for phrase in (each for each in phrases if each.symbol in self.grammar.first_step.onward):
            for rule, end, fields in self._matches(self.grammar.first_step, phrase, {}, 0):
                key = (rule.symbol, end, frozenset(fields.items()))
                grown = Phrase(rule.symbol, phrase.start, end, fields)
                hesitates = "fluent" in rule.constants and len(range(*self.span(grown))) > end - phrase.start
                if key not in seen and not hesitates:
                    seen.add(key)
                    phrases.append(grown)
        return phrases

    def _matches(self, step: Step, phrase: Phrase, before: Fields, parts: int) -> Iterator[tuple[Rule, int, Fields]]:
        """The rules that can be completed by taking `phrase` at `step`, after `parts` meaningful phrases."""
        parts, position = parts + bool(phrase.fields), after_spaces(self.text, phrase.end)
        for binding, onward in step.onward[phrase.symbol].items():
            followers = self.at(position, onward.onward) if onward.onward else []
            if not (onward.rules or followers) or (fields := _merged(before, _bound(phrase.fields, binding))) is None:
                continue
            fields = without(fields, *_DOUBTS) if parts > 1 else fields
            for rule in onward.rules:
                may_end = all(self._begins(symbol, position) == wanted for symbol, wanted in rule.comes_next.items())
                if may_end and (complete := _merged(fields, rule.constants)) is not None:
                    yield rule, phrase.end, complete
            for following in followers:
                yield from self._matches(onward, following, fields, parts)

    def _begins(self, symbol: str, position: int) -> bool:
        is_a_pause = symbol == "pause" and not self.text[position : position + 1].isalnum()
        return is_a_pause or bool(self.at(position, [symbol]))


# Safety, the rules and the grounding all read one turn's text.
chart_of = lru_cache(maxsize=4)(Chart)


def _bound(fields: Fields, binding: Binding | None) -> Fields | None:
    if binding is None:
        return fields
    name, allowed = binding
    bound = {name: fields["value"] + 100 * fields.get("hundreds", 0)}
    if "or_value" in fields:
        bound[f"or_{name}"] = fields["or_value"]
    return bound if allowed is None or all(type(each) is int and each in allowed for each in bound.values()) else None


def _merged(first: Fields, second: Fields | None) -> Fields | None:
    if second is None or not first:
        return second
    merged = first | second
    for name in first.keys() & second.keys():
        if name not in _MARKS:
            return None
        merged[name] = first[name] + second[name]
    return merged
