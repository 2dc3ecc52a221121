"""A view of a scenario file that is safe to read whatever its shape, so that one mistake hides no other."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from core.scenario.documents import pointer


class Flaws(Struct):
    """Where the file does not fit the models."""

    at: set[str] = set()
    above: set[str] = set()

    def add(self, path: str) -> None:
        self.at.add(path)
        if path:
            self.add_around(path.rpartition("/")[0])

    def add_around(self, path: str) -> None:
        """Something inside this path is wrong, but the rest of it can be read."""
        self.above.add(path)
        while path:
            path = path.rpartition("/")[0]
            self.above.add(path)


class Part(Struct):
    """A value and its pointer. Stepping into something that is not there gives a part whose value is None."""

    value: Any
    path: str = ""
    flaws: Flaws = field(default_factory=Flaws)
    broken: bool = False
    """It is already reported as malformed, missing or misspelt. What the author meant is unknown: conclude nothing."""

    def __getitem__(self, key: str) -> "Part":
        return self._child(key, self.value.get(key) if isinstance(self.value, dict) else None)

    def entries(self) -> Iterator[tuple[str, "Part"]]:
        if isinstance(self.value, dict):
            yield from ((key, self._child(key, value)) for key, value in self.value.items())

    def elements(self) -> Iterator["Part"]:
        if isinstance(self.value, list):
            yield from (self._child(index, value) for index, value in enumerate(self.value))

    def strings(self) -> Iterator["Part"]:
        """Every well-formed string at or under this part."""
        if self.text is not None:
            yield self
        for child in (*self.elements(), *(child for _, child in self.entries())):
            yield from child.strings()

    @property
    def text(self) -> str | None:
        return self.value if isinstance(self.value, str) and not self.broken else None

    @property
    def given(self) -> bool:
        return self.value is not None and not self.broken

    @property
    def absent(self) -> bool:
        return self.value is None and not self.broken

    @property
    def empty(self) -> bool:
        """Surely left out, false, or without items."""
        return not self.value and not self.broken

    @property
    def sound(self) -> bool:
        """It and everything in it fits the models."""
        return not self.broken and self.path not in self.flaws.above

    def _child(self, step: str | int, value: object) -> "Part":
        path = self.path + pointer(step)
        return Part(value, path, self.flaws, self.broken or path in self.flaws.at)
