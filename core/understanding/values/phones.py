"""Reads phone numbers, written or spoken digit by digit."""

import re
from collections.abc import Iterator, Mapping

from core.language import pack
from core.understanding.values.lexicon import Lexicon, after_spaces, compiled
from core.understanding.values.mention import IDIOM, Fields, Phrase

_WRITTEN = re.compile(r"[0-9]{1,16}")
_MOST_DIGITS = 16


class Phones:
    """How a language dictates phone numbers, from the `phones` table of its pack."""

    def __init__(self, language: str) -> None:
        self._language, self._table = language, pack(language, "numbers")["phones"]
        self._words: Lexicon[str] = Lexicon(self._table["words"].items())
        self._repeats: Lexicon[int] = Lexicon(self._table["repeats"].items())

    def at(self, text: str, start: int, numerals: Mapping[int, list[Phrase]]) -> Iterator[Phrase]:
        """The runs of digits from here that are shaped like a phone number, and the longest that could be a part."""
        digits, position, part, table = "", start, [], self._table
        while len(digits) < _MOST_DIGITS and (group := self._group(text, position, numerals)):
            if not digits and compiled(table["never"]).match(text, start):
                return
            end, digits, ending = group[0], digits + group[1], compiled(table["ending"])
            fields: Fields = {"phone": digits, "language": self._language}
            # A digit that is also an ending, like the 이 of 이요, counts if it fills a group of four after the prefix.
            if len(digits) > 1 and (len(digits) % 4 == 3 * digits.startswith("0") or not ending.match(text, position)):
                is_a_pair = len(digits) == 2 or (len(digits) <= 4 and "," in text[start:end])  # "Not 10, 12."
                part = [Phrase("phone_part", start, end, fields | {"alone": 1} if is_a_pair else fields)]
            if compiled(table["shape"]).fullmatch(digits):
                # Whoever spaces out single digits may put one more after the next space.
                onward = after_spaces(text, end) if len(group[1]) == 1 and text[position - 1] == " " else end
                # With a digit too many, nobody can tell which one it is.
                extra = None if (is_over := ending.match(text, onward)) else self._group(text, onward, numerals)
                yield Phrase(IDIOM, start, extra[0], {"rank": 1}) if extra else Phrase("phone", start, end, fields)
                if is_over:
                    return
            position = pause.end() if (pause := compiled(table["pause"]).match(text, end)) else end
        yield from part if len(digits) <= self._table["longest_part"] else ()

    def _group(self, text: str, position: int, numerals: Mapping[int, list[Phrase]]) -> tuple[int, str] | None:
        for end, times in self._repeats.at(text, position):
            digit = None if self._repeats.at(text, end + 1) else self._group(text, end + 1, numerals)
            return digit and (digit[0], digit[1] * times)
        if written := _WRITTEN.match(text, position):
            return written.end(), written[0]
        numbers = [(each.end, each.fields["value"]) for each in numerals.get(position, ()) if each.symbol != "short"]
        groups = [(end, str(value)) for end, value in numbers if value in range(self._table["largest_group"] + 1)]
        return next(reversed(self._words.at(text, position) or groups), None)


def joined_digits(known: Fields, said: Fields) -> Fields:
    """Digits go on from an unfinished number. Four replace the group of a whole one that they resemble, or either."""
    old, new, is_whole = known.get("phone", ""), said["phone"], e164(known) is not None
    if is_whole and len(new) == 4:
        groups = {old[:-4] + new: old[-4:], old[:-8] + new + old[-4:]: old[-8:-4]}
        alike = [number for number, group in groups.items() if sum(map(str.__eq__, group, new)) > 1] or [*groups]
        return said | {"phone": alike[0], "or_phone": alike[-1]}
    starts_again = is_whole or e164(said) or new.startswith(old[:3])
    return said if starts_again else said | {"phone": old[: -min(len(new), 4) if "again" in said else None] + new}


def e164(fields: Fields) -> str | None:
    """The stored form of a number that could be dialled, whether or not it is in service."""
    if "phone" not in fields or not re.fullmatch(
        pack(fields["language"], "numbers")["phones"]["shape"], fields["phone"]
    ):
        return None
    import phonenumbers

    try:
        number = phonenumbers.parse(fields["phone"], pack(fields["language"], "locale")["region"])
    except phonenumbers.NumberParseException:
        return None
    is_possible = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164) if is_possible else None
