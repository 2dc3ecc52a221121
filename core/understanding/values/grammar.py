"""Builds a language's grammar from the rules in its packs. docs/values.md describes their notation."""

import re
from collections import defaultdict
from functools import cache, cached_property

from msgspec import Struct

from core.language import pack
from core.understanding.values.lexicon import Lexicon, compiled
from core.understanding.values.mention import Fields
from core.understanding.values.numerals import Numerals
from core.understanding.values.phones import Phones

# The whole numbers that a field can take, unless its rule narrows them.
RANGES = {
    "year": range(1000, 3000),
    "short_year": range(100),
    "month": range(1, 13),
    "day": range(1, 32),
    "nth": range(1, 6),
    "hour": range(25),
    **dict.fromkeys(("minute", "second", "minutes_to"), range(60)),
    "systolic": range(60, 281),
    "diastolic": range(30, 281),
}
_LOOKS = {"&<": True, "!<": False}
# The field that takes a phrase's `value`, and the numbers that it may be.
Binding = tuple[str, range | None]


class Rule(Struct, frozen=True):
    """What a complete match becomes, and what must or must not come after it."""

    symbol: str
    constants: Fields
    comes_next: dict[str, bool]


# The elements of a rule that are still to be matched.
Path = tuple[list[str], Rule]


class Step:
    """A place in the trie of all rules, which grows only as far as texts lead."""

    def __init__(self, paths: list[Path]) -> None:
        self.paths, self.rules = paths, [rule for rest, rule in paths if all(each[-1] == "?" for each in rest)]

    @cached_property
    def onward(self) -> dict[str, dict[Binding | None, "Step"]]:
        """The ways on, by the next phrase's symbol."""
        ways: dict[str, dict[Binding | None, list[Path]]] = defaultdict(dict)
        for rest, rule in self.paths:
            for at, wording in enumerate(each.removesuffix("?") for each in rest):
                # The quote keeps a set of words apart from the rules' symbols.
                names, *bound = wording[1:-1].split(":") if wording[0] == "<" else [""]
                for symbol in names.split("|") if names else [f"'{wording}"]:
                    ways[symbol].setdefault(_binding(*bound) if bound else None, []).append((rest[at + 1 :], rule))
                if wording == rest[at]:
                    break
        return {symbol: {binding: Step(paths) for binding, paths in its.items()} for symbol, its in ways.items()}


class Grammar:
    """Everything that one language says about values."""

    def __init__(self, language: str) -> None:
        parts = numbers, _ = pack(language, "numbers"), pack(language, "dates")
        self.numerals, self.phones = Numerals(numbers["numerals"]), Phones(language)
        self._edges: dict[str, str] = numbers["edges"]
        layouts = [(symbol, each.split()) for part in parts for symbol, own in part["layouts"].items() for each in own]
        self.layouts = [(pattern, _path(symbol, rest)[1]) for symbol, (pattern, *rest) in layouts]
        paths = [_path(symbol, each.split()) for part in parts for symbol, own in part["rules"].items() for each in own]
        wordings = dict.fromkeys(f"'{each.removesuffix('?')}" for rest, _ in paths for each in rest if each[0] != "<")
        self.words = Lexicon((word, each) for each in wordings for word in each[1:].split("|"))
        self.first_step = Step(paths)

    def edge(self, name: str) -> re.Pattern[str]:
        return compiled(self._edges[name])


grammar = cache(Grammar)


def _binding(name: str, limits: str = "") -> Binding:
    least, _, greatest = limits.partition("-")
    return name, range(int(least), int(greatest) + 1) if limits else RANGES.get(name)


def _path(symbol: str, elements: list[str]) -> Path:
    pairs = (each.split("=") for each in elements if "=" in each)
    fields = {name: text if text[0].isalpha() else float(text) if "." in text else int(text) for name, text in pairs}
    rule = Rule(symbol, fields, {each[2:-1]: _LOOKS[each[:2]] for each in elements if each[:2] in _LOOKS})
    return [each for each in elements if "=" not in each and each[:2] not in _LOOKS], rule
