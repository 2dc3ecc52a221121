"""Which keys each object of a file takes, and where a key that stands one level off belongs."""

from collections.abc import Iterator, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from msgspec import Struct
from pydantic import BaseModel

from core.scenario.conditions import AllOf, AnyOf, Comparison, Not
from core.scenario.documents import pointer

_CONDITIONS = (Comparison, AllOf, AnyOf, Not)


class Level(Struct, frozen=True):
    """An object on the way to a key."""

    model: Any
    value: dict[str, Any]
    path: str
    key: str
    """The one that the way takes from here."""


class Home(Struct, frozen=True):
    """Where a misplaced key would be read."""

    direction: str
    """It ends the sentence "move it …"."""
    path: str | None = None
    """The key's pointer once moved, if there is only one."""


@cache
def keys_of(model: Any) -> dict[str, Any]:
    """A model's keys as a file spells them, with their types."""
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        return {}
    hints = get_type_hints(model)
    return {info.alias or name: hints[name] for name, info in model.model_fields.items()}


def members_of(kind: Any) -> list[Any]:
    is_union = get_origin(kind) in (Union, UnionType)
    return [member for member in get_args(kind) if member is not NoneType] if is_union else [kind]


def homes(levels: Sequence[Level]) -> list[Home]:
    """The places next to the last level that take its key: under it, else around it, else beside it."""
    here, key = levels[-1], levels[-1].key
    if here.model not in _CONDITIONS and (under := [*_objects_under(here, key), *_entries_under(here, key)]):
        return under
    around = next((level for level in reversed(levels[:-1]) if level.model not in _CONDITIONS), None)
    if around is None:
        return []
    if key in keys_of(around.model) and key not in around.value:
        return [Home(f"up, beside `{around.key}`", around.path + pointer(key))]
    return list(_objects_under(around, key)) if here.path == around.path + pointer(around.key) else []


def _objects_under(level: Level, key: str) -> Iterator[Home]:
    for name, kind in keys_of(level.model).items():
        # Adding an optional object, such as a `skill`, would change what its holder is.
        held = level.value.get(name, None if NoneType in get_args(kind) else {})
        if isinstance(held, dict) and key not in held and any(key in keys_of(each) for each in members_of(kind)):
            yield Home(f"under `{name}`", level.path + pointer(name, key))


def _entries_under(level: Level, key: str) -> Iterator[Home]:
    for name, kind in keys_of(level.model).items():
        if get_origin(kind) in (list, dict) and key in keys_of(get_args(kind)[-1]):
            yield Home(f"into an entry of `{name}`")
