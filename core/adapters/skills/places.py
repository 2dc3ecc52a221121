"""Reads a place from what someone said, with the language pack's table."""

import re
from functools import cache

from msgspec import Struct

from core.base import composed
from core.language import pack

LONGEST_TEXT = 200


class Place(Struct, frozen=True):
    name: str
    """As it is spoken."""
    latitude: float
    longitude: float
    within: str | None = None
    is_province: bool = False


def known_place(text: str, language: str) -> Place | None:
    """The most exact place of the table that the text names. A province tells namesakes apart."""
    table, mentions = _table(language)
    named = [place for mention in mentions.finditer(_meant(text, language)) for place in table[mention[1]]]
    names = {place.name for place in named}
    return min(named, key=lambda place: (place.within not in names, place.is_province), default=None)


def bare_name(text: str, language: str) -> str:
    """The text without the talk around the place's name."""
    talk = pack(language, "places")["talk"]
    return re.sub(talk, "", _meant(text, language).rstrip(" .!?"), flags=re.IGNORECASE).strip(" ,")


def _meant(text: str, language: str) -> str:
    """What is left after the speaker has corrected themselves."""
    tidy = " ".join(composed(text[:LONGEST_TEXT]).split())
    return re.split(pack(language, "places")["correction"], tidy, flags=re.IGNORECASE)[-1].strip()


@cache
def _table(language: str) -> tuple[dict[str, list[Place]], re.Pattern[str]]:
    """Places by the word for them, and a pattern that finds those words."""
    words = pack(language, "places")
    table: dict[str, list[Place]] = {}
    for name, region in words["regions"].items():
        latitude, longitude = region["at"]
        place = Place(name, latitude, longitude, is_province=region.get("province", False))
        for word in (name, *region.get("also", ())):
            table.setdefault(word, []).append(place)
    for name, region in words["regions"].items():
        for town, (latitude, longitude) in region.get("towns", {}).items():
            # A namesake is spoken with its province, and heard without.
            table.setdefault(town.split()[-1], []).append(Place(town, latitude, longitude, within=name))
    any_name = "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
    return table, re.compile(f"(?:{words['before_name']})({any_name})(?={words['after_name']}|{any_name})")
