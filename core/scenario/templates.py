"""Authored text with `{slots.NAME}`, `{user.PATH}`, `{previous.PATH}` and `{skill.NAME.PATH}` placeholders."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from core.scenario.conditions import slot_of

ITEM_FIELDS = ("items", "item")
"""In a checklist's own texts: the items in question, and the first of them."""
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


class Placeholder(Struct, frozen=True):
    field: str
    particle: str | None = None
    """The pair in `{slots.city:은/는}`."""

    @property
    def slot(self) -> str | None:
        return slot_of(self.field)


def _placeholder(inside: str) -> Placeholder:
    field, colon, particle = inside.partition(":")
    return Placeholder(field.strip(), particle.strip() if colon else None)


def placeholders(template: str) -> Iterator[Placeholder]:
    return (_placeholder(match[1]) for match in _BRACES.finditer(template) if match[1] is not None)


def has_stray_brace(template: str) -> bool:
    """Whether a `{` opens a placeholder that never closes."""
    return any(match[0] == "{" for match in _BRACES.finditer(template))


def fill(template: str, say: Callable[[Placeholder], str]) -> str:
    """One pass, so a value that looks like a placeholder stays text."""
    return _BRACES.sub(lambda match: match[0][0] if match[1] is None else say(_placeholder(match[1])), template)


def strings_in(value: object) -> Iterator[str]:
    """Every template in a skill's input, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
