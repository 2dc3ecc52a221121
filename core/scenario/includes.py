"""Joins a scenario file with the files that it includes, so that what is validated and stored stands alone."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct

from core.base import composed
from core.scenario.documents import BrokenJson, JsonDocument, TooDeep, parse_json, pointer

BUNDLED = Path(str(files("scenarios")))
MOST_FILES = 32


class BadInclude(Exception):
    def __init__(self, file: str, path: str, code: str, message: str) -> None:
        super().__init__(message)
        self.file = file
        """The included file that holds the mistake; empty for the scenario's own."""
        self.path = path
        self.code = code


class Joined(Struct):
    value: Any = {}
    duplicates: list[tuple[str, str]] = []
    """Each repeated key's file and pointer."""
    _written_in: dict[str, str] = {}

    def file_of(self, path: str) -> str:
        """The included file that gave the value at a pointer, or the nearest one around it. Empty for the own file."""
        while path and path not in self._written_in:
            path = path.rpartition("/")[0]
        return self._written_in.get(path, "")

    def lay_over(self, file: str, content: dict[str, Any]) -> None:
        self._merge(self.value, content, "", file)

    def _merge(self, under: dict[str, Any], over: dict[str, Any], path: str, file: str) -> None:
        for written, value in over.items():
            key = composed(written)
            inner = path + pointer(key)
            # A condition is one thought: half of one over half of another would mean something that nobody wrote.
            if isinstance(value, dict) and isinstance(under.get(key), dict) and key != "ask_if":
                self._merge(under[key], value, inner, file)
            elif value is None and key in under:
                del under[key]
            elif isinstance(value, dict):
                under[key], self._written_in[inner] = {}, file
                self._merge(under[key], value, inner, file)
            else:
                under[key], self._written_in[inner] = value, file


def has_includes(value: object) -> bool:
    return isinstance(value, dict) and "include" in value


def joined(document: JsonDocument, folder: Path, read: list[Path] | None = None) -> Joined:
    """Raises `BadInclude`. `read` gathers every path that was looked at, for a caller that watches for changes."""
    result = Joined()
    done: set[Path] = set()

    def add(name: str, document: JsonDocument, folders: Iterable[Path], chain: tuple[Path, ...]) -> None:
        for index, included in enumerate(_names(name, document.value.get("include", []))):
            at = pointer("include", index)
            places = [each / included for each in folders]
            if read is not None:
                read.extend(places)
            path = next((place for place in places if _is_file(place)), None)
            if path is None:
                raise BadInclude(name, at, "unknown_include", f"there is no file `{included}`; mend the path")
            if path in chain or len(done) >= MOST_FILES:
                why = "includes itself in the end" if path in chain else f"is past the limit of {MOST_FILES} files"
                raise BadInclude(name, at, "invalid_include", f"`{included}` {why}; remove this")
            if path not in done:
                done.add(path)
                is_own = path == folder / included
                add(included, _document(included, path), folders if is_own else [BUNDLED], (*chain, path))
        result.duplicates += [(name, path) for path in document.duplicates]
        result.lay_over(name, {key: value for key, value in document.value.items() if key != "include"})

    add("", document, [folder, BUNDLED], ())
    return result


def _names(file: str, listed: object) -> list[str]:
    if not isinstance(listed, list) or not all(isinstance(name, str) for name in listed):
        raise BadInclude(file, "/include", "wrong_type", 'write a list of files here, such as ["parts/care.json"]')
    for index, name in enumerate(listed):
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or path.suffix != ".json" or not {"\\", ":"}.isdisjoint(name):
            message = "name a `.json` file in or under the scenario's folder, such as `parts/care.json`"
            raise BadInclude(file, pointer("include", index), "invalid_include", message)
    return listed


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def _document(name: str, path: Path) -> JsonDocument:
    try:
        document = parse_json(path.read_bytes())
    except OSError as error:
        raise BadInclude(name, "", "unreadable", f"this file cannot be read: {error.strerror}") from None
    except (BrokenJson, TooDeep) as error:
        raise BadInclude(name, "", "too_deep" if isinstance(error, TooDeep) else "invalid_json", str(error)) from None
    if not isinstance(document.value, dict):
        raise BadInclude(name, "", "wrong_type", "an included file holds one object, with keys of a scenario")
    return document
