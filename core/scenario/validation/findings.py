"""What validation finds, and the wording that its checks share."""

import unicodedata
from collections.abc import Collection, Iterable

from msgspec import Struct

from core import limits
from core.base import Frozen, to_json
from core.scenario.models import Scenario

# Each takes a kilobyte to report, and a small file can hold 300,000.
MOST_PROBLEMS = 5000
_LISTED = 14
_QUOTED_CHARACTERS = 80
# Comparing every unknown name with every known one is quadratic, so a file gets this many characters' worth.
_GUESSING_BUDGET = 300_000


class Problem(Frozen):
    path: str
    """A JSON pointer; empty for the whole file."""
    code: str
    message: str


class Report(Struct, frozen=True):
    scenario: Scenario | None
    """None unless there are no errors."""
    errors: list[Problem] = []
    warnings: list[Problem] = []

    @property
    def valid(self) -> bool:
        return not self.errors


class Findings:
    """Collects the problems of one file."""

    def __init__(self) -> None:
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []
        self._guessing_left = _GUESSING_BUDGET

    def error(self, path: str, code: str, message: str) -> None:
        if len(self.errors) < MOST_PROBLEMS:
            self.errors.append(Problem(path=path, code=code, message=message))

    def warn(self, path: str, code: str, message: str) -> None:
        if len(self.warnings) < MOST_PROBLEMS:
            self.warnings.append(Problem(path=path, code=code, message=message))

    def unknown(self, path: str, code: str, noun: str, name: str, known: Collection[str]) -> str | None:
        """Reports a name that is not among the known ones, and returns the one that was probably meant."""
        meant = self.closest(name, known)
        if meant is not None:
            advice = f"did you mean {quoted(meant)}?"
        elif not known:
            advice = "the scenario has none, so add it or remove this"
        elif len(known) <= _LISTED:
            advice = f"use {one_of(known)}"
        else:
            advice = f"use one of the {len(known)} that exist, or remove this"
        self.error(path, code, f"unknown {noun} {quoted(name)}; {advice}")
        return meant

    def closest(self, name: str, known: Collection[str]) -> str | None:
        from difflib import get_close_matches

        cost = (len(name) + 1) * len(known)
        if cost > self._guessing_left or len(name) > 2 * limits.NAME_CHARACTERS:
            return None
        self._guessing_left -= cost
        spellings = {_letters(each): each for each in known if len(each) <= 2 * limits.NAME_CHARACTERS}
        matches = get_close_matches(_letters(name), spellings, n=1, cutoff=0.66)
        return spellings[matches[0]] if matches else None


def _letters(name: str) -> str:
    # A slip in a Korean name changes one letter of a syllable, so syllables are compared taken apart.
    return unicodedata.normalize("NFD", name).casefold()


def quoted(value: object) -> str:
    text = value if isinstance(value, str) and value.isprintable() and value else to_json(value)
    return f"`{text[:_QUOTED_CHARACTERS]}…`" if len(text) > _QUOTED_CHARACTERS else f"`{text}`"


def one_of(names: Iterable[str]) -> str:
    *others, last = map(quoted, names)
    return f"{', '.join(others)} or {last}" if others else last


def described(value: object) -> str:
    """A JSON value as a message names it: a string shows its quotes, so that "3" is told from 3."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return quoted(to_json(value))
