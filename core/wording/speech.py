"""Says values the language's way: dates, numbers, lists, and the particle that fits."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

from msgspec import Struct

from core.language import pack
from core.scenario.models import Slot

_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_YEAR_GOES_WITHOUT_SAYING_DAYS = 183
_WEEKDAY_MATTERS_YEARS = 5
_GROUPED_FROM = 10_000
_FINAL_CONSONANTS = range(0x11A8, 0x11C3)
_FINAL_RIEUL = 0x11AF


class Speech(Struct, frozen=True):
    language: str
    today: date

    @property
    def _words(self) -> dict[str, Any]:
        return pack(self.language, "speech")

    def slot_value(self, value: Any, slot: Slot) -> str:
        if isinstance(value, list):
            return self.listing([self.slot_value(item, slot) for item in value])
        match slot.type:
            case "enum":
                return next(iter(slot.synonyms.get(value, [])), str(value))
            case "date" | "datetime" if len(value) == len("2026-08-15"):
                return self._date(date.fromisoformat(value))
            case "datetime":
                moment = datetime.fromisoformat(value)
                return str(
                    self._words["datetime"].format(date=self._date(moment.date()), time=self._time(moment.time()))
                )
            case "time":
                return self._time(time.fromisoformat(value))
            case "phone":
                return self._phone(value)
            case "blood_pressure" if isinstance(value, dict):
                return str(self._words["blood_pressure"].format_map(value))
            case "checklist" if isinstance(value, dict):
                layout = self._words["item_answer"]
                answers = {item: self.slot_value(answer, slot) for item, answer in value.items()}
                return self.listing([layout.format(item=item, answer=answer) for item, answer in answers.items()])
            case "checklist" if slot.values:
                return next(iter(slot.synonyms.get(value, [])), str(value))
            case "text":
                return str(value)
            case _:
                return self.value(value)

    def value(self, value: Any) -> str:
        """Any JSON value, such as one from a skill or from `user_metadata`."""
        if isinstance(value, bool):
            return str(self._words["yes" if value else "no"])
        if isinstance(value, int | float):
            return self._number(value)
        if isinstance(value, list | dict):
            items = value.values() if isinstance(value, dict) else value
            return self.listing([self.value(item) for item in items if item is not None])
        if _ISO_DATE.fullmatch(value):
            with suppress(ValueError):
                return self._date(date.fromisoformat(value))
        return str(value)

    def listing(self, items: Sequence[str]) -> str:
        most = str(self._words["list_separator"]).join(items[:-1])
        return str(self._words["list_last_separator"]).join(filter(None, [most, *items[-1:]]))

    def either(self, items: Sequence[str]) -> str:
        return str(self._words["or_separator"]).join(items)

    def particle(self, word: str, pair: str) -> str:
        forms = next(
            forms for key, forms in self._words["particles"].items() if {*key.split("/")} == {*pair.split("/")}
        )
        last = next((letter for letter in reversed(word) if letter.isalnum()), " ").lower()
        sound = ord(unicodedata.normalize("NFD", self._words["endings"].get(last, last))[-1])
        return str(forms[2 if sound == _FINAL_RIEUL else 0 if sound in _FINAL_CONSONANTS else 1])

    def _date(self, day: date) -> str:
        words = self._words
        obvious_year = day.year == self.today.year or abs((day - self.today).days) <= _YEAR_GOES_WITHOUT_SAYING_DAYS
        long_ago = self.today.year - day.year > _WEEKDAY_MATTERS_YEARS
        layout: str = words["date" if obvious_year else "date_long_ago" if long_ago else "date_with_year"]
        month, weekday = words["months"][day.month - 1], words["weekdays"][day.weekday()]
        return layout.format(year=day.year, month=month, day=day.day, weekday=weekday)

    def _time(self, moment: time) -> str:
        layout: str = self._words["time" if moment.minute else "whole_hour"]
        half = self._words["halves"][moment.hour // 12]
        return layout.format(half=half, hour=moment.hour % 12 or 12, minute=moment.minute)

    def _number(self, number: float) -> str:
        if number < 0:
            return str(self._words["negative"].format(number=self._number(-number)))
        if number != int(number):
            return f"{number:.6f}".rstrip("0").rstrip(".")
        whole, groups = int(number), self._words["number_groups"]
        if whole < _GROUPED_FROM:
            return str(whole)
        if whole >= _GROUPED_FROM ** len(groups):
            return f"{whole:,}"
        counts = [(whole // _GROUPED_FROM**place % _GROUPED_FROM, name) for place, name in enumerate(groups)]
        return " ".join(f"{count}{name}" for count, name in reversed(counts) if count)

    def _phone(self, e164: str) -> str:
        import phonenumbers

        try:
            number = phonenumbers.parse(e164)
        except phonenumbers.NumberParseException:
            return e164
        at_home = number.country_code == phonenumbers.country_code_for_region(pack(self.language, "locale")["region"])
        layout = phonenumbers.PhoneNumberFormat.NATIONAL if at_home else phonenumbers.PhoneNumberFormat.INTERNATIONAL
        return phonenumbers.format_number(number, layout)
