"""Finds known words in a text, without the cost of compiling them into a regular expression."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from operator import itemgetter
from typing import Generic, TypeVar

T = TypeVar("T")
_IN_A_WORD = re.compile("[a-z]{2}")
_PLAIN_MARKS = {"’": "'", "‘": "'", "–": "-", "—": "-", "−": "-", "‐": "-", "〜": "~"}


# A pack's pattern is compiled when it is first needed, for the cold start.
compiled = cache(re.compile)


class Lexicon(Generic[T]):
    """Words by their first two letters. An underscore in a word stands for a space that may be missing."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._words: defaultdict[str, dict[str, list[T]]] = defaultdict(dict)
        for word, entry in entries:
            self._words[word.partition("_")[0][:2]].setdefault(word, []).append(entry)
        self._initials = {letters[:1] for letters in self._words}

    def at(self, text: str, start: int) -> list[tuple[int, T]]:
        """The words that begin at `start`, shortest first, each with its end. Latin words must be whole."""
        if text[start : start + 1] not in self._initials:
            return []
        near = self._words.get(text[start], {}) | self._words.get(text[start : start + 2], {})
        found = [(end, each) for word in near if (end := _end_of(word, text, start)) for each in near[word]]
        return sorted(found, key=itemgetter(0))


def _end_of(word: str, text: str, end: int) -> int | None:
    for part in word.split("_"):
        if not text.startswith(part, end := end + text.startswith(" ", end)):
            return None
        end += len(part)
    return None if _IN_A_WORD.match(text, end - 1) else end


def after_spaces(text: str, position: int) -> int:
    """Skips a few spaces. A longer gap parts two phrases, which also keeps the work linear."""
    gap = text[position : position + 4]
    return position + len(gap) - len(gap.lstrip(" "))


def folded(text: str) -> str:
    """The text in lower case with plain digits, spaces and marks. Every character keeps its offset."""
    return "".join(map(_fold, text))


@lru_cache(maxsize=2048)
def _fold(character: str) -> str:
    plain = " " if character.isspace() else unicodedata.normalize("NFKC", character).lower()
    # A power or a bullet is not part of a number.
    plain = plain if len(plain) == 1 and not plain.isdigit() else character
    return str(int(character)) if character.isdecimal() else _PLAIN_MARKS.get(character, plain)
