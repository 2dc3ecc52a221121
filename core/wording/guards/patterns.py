"""The tables of a pack's `guards.toml`, each compiled only once a sentence holds its `cue`."""

import re
from functools import cache, cached_property, reduce
from operator import getitem
from typing import Any

from core.language import compile_pattern, pack

_PART = re.compile(r"\{([a-z_]+)\}")
_OUTSIDE_BRACKETS = re.compile(r"(\[[^\]]*\]|\(\?<[!=][^)]*\))| \??")


class Table:
    def __init__(self, words: dict[str, Any], entry: dict[str, Any]) -> None:
        self._entry, self._parts = entry, {**words["parts"], **entry.get("parts", {})}
        self._spaces_are_optional = words.get("optional_spaces", False)
        self._cue = self._compiled(entry["cue"]) if "cue" in entry else None

    @cached_property
    def stop(self) -> re.Pattern[str]:
        return self._compiled(self._entry["stop"])

    @cached_property
    def _unless(self) -> list[re.Pattern[str]]:
        return [self._compiled(each) for each in self._entry.get("unless", ())]

    def has_its_cue(self, sentence: str) -> bool:
        return self._cue is None or self._cue.search(sentence) is not None

    def finds(self, sentence: str) -> re.Match[str] | None:
        """The first `stop` pattern that is left once the stretches that `unless` matches are taken out."""
        sentence = sentence.replace("’", "'")
        if not (self.has_its_cue(sentence) and self.stop.search(sentence)):
            return None
        for excuse in self._unless:
            sentence = excuse.sub(";", sentence)
        return self.stop.search(sentence)

    def _compiled(self, pattern: str | list[str]) -> re.Pattern[str]:
        source = _expanded(pattern, self._parts)
        if self._spaces_are_optional:
            source = _OUTSIDE_BRACKETS.sub(lambda match: match[1] or " ?", source)
        return compile_pattern(source, re.IGNORECASE)


@cache
def table(language: str, *path: str) -> Table:
    words = pack(language, "guards")
    return Table(words, reduce(getitem, path, words))


def _expanded(pattern: str | list[str], parts: dict[str, Any]) -> str:
    joined = pattern if isinstance(pattern, str) else "|".join(pattern)
    return _PART.sub(lambda match: f"(?:{_expanded(parts[match[1]], parts)})", joined)
