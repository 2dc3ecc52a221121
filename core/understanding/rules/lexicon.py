"""A language's patterns, by name. Each is compiled when it is first used, for the cold start."""

import re
from functools import cache, lru_cache
from typing import Any

from core.language import compile_pattern, pack

WORD = re.compile(r"[^\W_]+")
PUNCTUATION = " .,!?;:…~\"“”'。"
NEARBY = 30
_PARTS = ("grammar", "acts", "endings", "entities")
_REFERENCE = re.compile(r"\{([a-z_]+)\}")


def tidied(text: str) -> str:
    return " ".join(text.replace("’", "'").split())


class Lexicon:
    def __init__(self, language: str) -> None:
        self.language = language
        self.grammar: dict[str, Any] = pack(language, "grammar")
        self.script: dict[str, Any] = self.grammar["script"]
        listed = (each for part in _PARTS for each in pack(language, part)["patterns"].items())
        self._sources = {name: [source] if isinstance(source, str) else source for name, source in listed}
        self._joined = {name: "|".join(items) for name, items in self._sources.items()}
        self.compile, self.covers = cache(self._compile), lru_cache(maxsize=2048)(self._covers)

    def __getitem__(self, name: str) -> re.Pattern[str]:
        """A pattern that the language has no use for matches nothing."""
        return self.compile(self._joined.get(name, "(?!)"))

    def occurs(self, name: str, text: str) -> bool:
        return self[name].search(text) is not None

    def opens(self, name: str, text: str) -> bool:
        return self[name].match(text) is not None

    def _covers(self, name: str, text: str) -> bool:
        """Item by item, so that a list within a list is compiled once."""
        items = ((each, _REFERENCE.fullmatch(each)) for each in self._sources.get(name, ()))
        return any(
            self.covers(inner[1], text) if inner else self.compile(each).fullmatch(text) for each, inner in items
        )

    def _compile(self, source: str) -> re.Pattern[str]:
        while _REFERENCE.search(source):
            source = _REFERENCE.sub(lambda name: f"(?:{self._joined[name[1]]})", source)
        for written, meant in self.script["rewrite"].items():
            source = source.replace(written, meant)
        return compile_pattern(f"{self.script['before']}(?:{source}){self.script['after']}", re.IGNORECASE)


lexicon = cache(Lexicon)
