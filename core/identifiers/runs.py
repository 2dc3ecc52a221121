"""Reads runs of digits, whether they are written, spelled out one by one or counted out in groups."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec import Struct

from core.language import languages, pack

_MARKS = r"[\s\u200b.,/·…()~_‐-―−－-]"
_LONGEST_PAUSE = 24


class Piece(Struct, frozen=True):
    start: int
    end: int
    digits: str
    is_word: bool


class Run(Struct, frozen=True):
    pieces: tuple[Piece, ...]

    @property
    def start(self) -> int:
        return self.pieces[0].start

    @property
    def end(self) -> int:
        return self.pieces[-1].end

    @property
    def digits(self) -> str:
        return "".join(piece.digits for piece in self.pieces)

    @property
    def groups(self) -> list["Run"]:
        """The stretches with no pause in them."""
        groups: list[list[Piece]] = []
        for piece in self.pieces:
            if groups and (groups[-1][-1].end, groups[-1][-1].is_word) == (piece.start, piece.is_word):
                groups[-1].append(piece)
            else:
                groups.append([piece])
        return [Run(tuple(group)) for group in groups]


def packs() -> dict[str, dict[str, Any]]:
    """People say numbers in another language than the call's, so every pack is used at once."""
    return {language: pack(language, "identifiers") for language in languages()}


def any_pack(key: str) -> str:
    return "|".join(f"(?:{words[key]})" for words in packs().values())


def runs_in(text: str) -> Iterator[Run]:
    piece_pattern, pause = _patterns()
    pieces: list[Piece] = []
    for match in piece_pattern.finditer(text):
        gap = text[pieces[-1].end : match.start()] if pieces else ""
        if len(gap) > _LONGEST_PAUSE or not pause.fullmatch(gap):
            yield Run(tuple(pieces))
            pieces = []
        pieces.append(Piece(*match.span(), _digits(match), is_word=not match["written"]))
    if pieces:
        yield Run(tuple(pieces))


def _digits(match: re.Match[str]) -> str:
    times = int(_table("repeats").get((match["repeat"] or "").lower(), 1))
    if match["written"]:
        return "".join(str(int(digit)) for digit in match["written"]) * times
    if match["digit"]:
        return str(_table("digits").get(match["digit"].lower(), 0)) * times
    values, total, units = _table("digits") | _table("amounts"), 0, 0
    for word in re.findall(_one_of("digits", "amounts"), match["counted"].lower()):
        value = int(values[word])
        total, units = (total + (units or 1) * value, 0) if value >= 10 else (total, value)
    return str(total + units) * times


@cache
def _table(name: str) -> dict[str, int | str]:
    return {word: value for words in packs().values() for word, value in words[name].items()}


@cache
def _one_of(*tables: str) -> str:
    words = [word for name in tables for word in _table(name)]
    return "|".join(rf"\b{word}\b" if word.isascii() else word for word in sorted(words, key=len, reverse=True))


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    repeat, digit = _one_of("repeats"), _one_of("digits")
    piece = rf"(?:(?P<repeat>{repeat}) )?(?:(?P<written>\d+)|(?P<counted>{any_pack('counted')})|(?P<digit>{digit}))"
    pause = rf"{_MARKS}{{0,4}}(?:(?:{any_pack('pause')}){_MARKS}{{0,4}}){{0,3}}"
    return re.compile(piece, re.IGNORECASE), re.compile(pause, re.IGNORECASE)
