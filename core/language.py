"""Reads the words that live in data: the language packs and the common prompts."""

from functools import cache
from importlib.resources import files
from typing import Any

import tomli

from core.base import composed

_PACKS = files("core") / "languages"


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(pack.name for pack in _PACKS.iterdir() if pack.is_dir()))


@cache
def pack(language: str, part: str) -> dict[str, Any]:
    """One file of a pack, read on first use. Callers share the result and must not change it."""
    return tomli.loads(composed(pack_file(language, f"{part}.toml")))


def pack_file(language: str, name: str) -> str:
    return (_PACKS / language / name).read_text(encoding="utf-8-sig")


@cache
def prompts(job: str) -> dict[str, Any]:
    """What a model is told for one job, in every language: `core/prompts/JOB.toml`."""
    return tomli.loads((files("core") / "prompts" / f"{job}.toml").read_text(encoding="utf-8"))
