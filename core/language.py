"""Reads the words that live in data: the language packs and the common prompts."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

import tomli

from core.base import composed

_PACKS = files("core") / "languages"
_SYLLABLES = re.compile(r"(?<!\\)\[([^\x00-\xff]{2,})([^\x00-\xff])\]")


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(pack.name for pack in _PACKS.iterdir() if pack.is_dir()))


@cache
def pack(language: str, part: str) -> dict[str, Any]:
    """One file of a pack, read on first use. Callers share the result and must not change it."""
    return tomli.loads(composed(pack_file(language, f"{part}.toml")))


def pack_file(language: str, name: str) -> str:
    return (_PACKS / language / name).read_text(encoding="utf-8-sig")


def compile_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """`re` builds a table of 65,536 entries for a class of syllables, so one is compiled as a choice among them."""
    # Without the `{1}`, it would turn the choice back into a class.
    return re.compile(_SYLLABLES.sub(lambda found: f"(?:{'|'.join(found[1])}|{found[2]}{{1}})", source), flags)


@cache
def prompts(job: str) -> dict[str, Any]:
    """What a model is told for one job, in every language: `core/prompts/JOB.toml`."""
    return tomli.loads((files("core") / "prompts" / f"{job}.toml").read_text(encoding="utf-8"))
