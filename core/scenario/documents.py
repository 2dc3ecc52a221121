"""Reads JSON strictly: what comes out can be stored and sent on, and what cannot is refused with its place."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from core import limits

_SURROGATE = re.compile("[\ud800-\udfff]")
_SCALAR_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|-?Infinity|NaN|-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?')
_NUMBER_TOO_LARGE = "this number is too large; write it as a string"

Steps = tuple[str | int, ...]


class BrokenJson(ValueError):
    """The data is not JSON that can be kept. Lines and columns count from 1; the message quotes none of the data."""

    def __init__(self, message: str, line: int, column: int) -> None:
        super().__init__(f"line {line}, column {column}: {message}")
        self.message = message
        self.line = line
        self.column = column


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"the JSON is nested more than {limits.BODY_DEPTH} deep; flatten it")


class JsonDocument(Struct, frozen=True):
    value: Any
    duplicates: tuple[str, ...] = ()
    """Pointers to the keys that an object holds more than once. The last value is the one kept."""


class _Unfit(ValueError):
    """Python's parser let a value through that JSON does not have."""


def pointer(*steps: str | int) -> str:
    """A JSON pointer (RFC 6901)."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def parse_json(data: bytes | str) -> JsonDocument:
    """Raises `BrokenJson` or `TooDeep`, and nothing else."""
    # Each object is kept beside its repeated keys, so that no other can take its id.
    repeats: dict[int, tuple[object, list[str]]] = {}

    def build(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        built = dict(pairs)
        if len(built) < len(pairs):
            repeats[id(built)] = built, [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]
        return built

    if isinstance(data, str):
        data = data.removeprefix("\ufeff")
    try:
        value = json.loads(data, object_pairs_hook=build)
        _check(value, depth=1)
    except (RecursionError, TooDeep):
        raise TooDeep from None
    except json.JSONDecodeError as error:
        raise _syntax_error(error) from None
    except UnicodeDecodeError as error:
        read = error.object[: error.start].decode(error.encoding, "replace")
        raise _broken("this is not Unicode text; save it as UTF-8", read, len(read)) from None
    except ValueError:
        raise _first_unfit_token(data) from None
    return JsonDocument(value, _duplicates(value, repeats) if repeats else ())


def scalar_fault(value: object) -> str | None:
    """Why a string or a float cannot be written as UTF-8 JSON, if it cannot."""
    if isinstance(value, str) and not value.isascii() and _SURROGATE.search(value):
        return "this string holds half of a surrogate pair; write the whole character"
    if isinstance(value, float) and not math.isfinite(value):
        return "JSON has no NaN or infinite numbers; write a finite number or null"
    return None


def _check(value: object, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth > limits.BODY_DEPTH:
            raise TooDeep
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            _check(item, depth + 1)
    elif scalar_fault(value):
        raise _Unfit


def _broken(message: str, text: str, position: int) -> BrokenJson:
    return BrokenJson(message, text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position))


def _syntax_error(error: json.JSONDecodeError) -> BrokenJson:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    message = error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
    if not error.doc.strip():
        message = "there is no JSON here"
    elif not after:
        message = "the JSON ends too early; close every bracket"
    elif before.endswith(",") and after[0] in "]}":
        return _broken("JSON allows no trailing comma; remove it", error.doc, len(before) - 1)
    elif after.startswith(("//", "/*", "#")):
        message = "JSON allows no comments; remove this one"
    elif after.startswith("```"):
        message = "this is a Markdown code fence; keep only the JSON inside it"
    elif after[0] in "'‘’“”":
        message = 'JSON strings take straight double quotes (")'
    return _broken(message, error.doc, error.pos)


def _first_unfit_token(data: bytes | str) -> BrokenJson:
    """The parser gives no position for these, so the text is read again, one scalar at a time."""
    text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "surrogatepass")
    faults = ((_token_fault(token[0]), token.start()) for token in _SCALAR_TOKEN.finditer(text))
    return next(_broken(fault, text, position) for fault, position in faults if fault)


def _token_fault(token: str) -> str | None:
    try:
        return scalar_fault(json.loads(token))
    except ValueError:
        return _NUMBER_TOO_LARGE


def _duplicates(root: object, repeats: dict[int, tuple[object, list[str]]]) -> tuple[str, ...]:
    def walk(value: object, steps: Steps) -> Iterator[str]:
        if id(value) in repeats:
            yield from (pointer(*steps, key) for key in repeats[id(value)][1])
        if isinstance(value, dict | list):
            for step, item in value.items() if isinstance(value, dict) else enumerate(value):
                if isinstance(item, dict | list):
                    yield from walk(item, (*steps, step))

    # Many duplicates under one huge key would otherwise make gigabytes of pointers from a small body.
    found, room = [], limits.BODY_BYTES
    for path in walk(root, ()):
        found.append(path)
        room -= len(path)
        if room < 0:
            break
    return tuple(found)
