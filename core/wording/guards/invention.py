"""Guards against what nobody gave the model: another language, a link, a number."""

import re
from collections.abc import Iterator
from functools import cache

from core.language import pack
from core.understanding.values import Mention, find_values
from core.wording.guards.context import GuardContext
from core.wording.guards.patterns import table

_LINK = re.compile(
    r"(?:https?://|www\.)[!-~]+|[\w.+-]+@[\w-]+(?:\.[a-z]+)+|(?<!\w)@\w{3,}"
    r"|\b[a-z0-9][a-z0-9-]+(?:\.[a-z0-9-]+)*\.(?-i:[a-z]{2,}|COM|ORG|NET)\b(?:/[!-~]*)?",
    re.IGNORECASE | re.ASCII,
)
_DIGITS = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_PHONE = re.compile(r"\d(?:[ ().-]{0,2}\d){6,}")
_CLOCK = re.compile(r"(?<![\d:])(\d\d?):(\d\d)(?::\d\d)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LONGEST_ACRONYM = 4
_FEWEST_WORDS_TO_TELL = 4
# "One moment" and "두 분" count nothing.
_MANNER_OF_SPEAKING = (0, 1, 2)
_DATE_FIELDS = ("year", "month", "day")
_COUNTED_FIELDS = (*_DATE_FIELDS, "hour", "days", "workdays", "systolic", "diastolic")
_RECENT_TURNS = 3
_LONGEST_READ = 1000


def wrong_language(sentence: str, context: GuardContext) -> str | None:
    language, words = context.language, pack(context.language, "guards")
    if sentence in context.authored:
        return None
    foreign = _foreign_words(language).findall(sentence)
    if foreign and not re.search(f"[{words['letters']}]", sentence):
        return "another language"
    if foreign:
        # An enum's values are names for the code, though the model sees them.
        names = {value for slot in context.scenario.slots.values() for value, said in slot.synonyms.items() if said}
        known = {*_foreign_words(language).findall(context.given.casefold()), *words.get("loanwords", ())} - names
        if any(word.casefold() not in known and not _is_acronym(word) for word in foreign):
            return "another language"
    if "common" in words and len(sentence.split()) >= _FEWEST_WORDS_TO_TELL:
        given = set(re.findall(r"\w{4,}", f"{context.authored} {context.facts} {context.user_said}".casefold()))
        if not re.search(words["common"], sentence, re.IGNORECASE) and given.isdisjoint(
            re.findall(r"\w+", sentence.casefold())
        ):
            return "another language"
    marks = table(language, "foreign").stop.search(sentence)
    return "another language" if marks and marks[0].casefold() not in context.given.casefold() else None


def unknown_link(sentence: str, context: GuardContext) -> str | None:
    links = [link.rstrip(".,!?)").casefold() for link in _LINK.findall(sentence)]
    if links or table(context.language, "spoken_link").finds(sentence):
        given = context.given.casefold()
        if not _LINK.search(given) or any(re.sub(r"^https?://", "", link) not in given for link in links):
            return "a link that nobody gave"
    return None


def unknown_number(sentence: str, context: GuardContext) -> str | None:
    sentence = _with_digits(sentence, context)
    if not table(context.language, "numerals").finds(sentence):
        return None
    sentence = table(context.language, "idioms").stop.sub(";", sentence)
    said = list(_ways_to_read(sentence, context))
    if not said:
        return None
    known = _numbers_in(_DATE.sub(" ", context.given)) | {0, *pack(context.language, "guards")["emergency_numbers"]}
    talk = [text for exchange in context.history[-_RECENT_TURNS:] for text in (exchange.user, exchange.bot)]
    # Numbers that were given in words take longer to read, so texts are read only until all is accounted for.
    for text in ("", context.user_said, context.authored, *talk, context.facts, context.instructions):
        mentions = find_values(_DATE.sub(" ", text[:_LONGEST_READ]), context.language, context.now)
        known |= {number for mention in mentions for number in _meant(mention)}
        known |= {number * 60 for mention in mentions if mention.unit == "hours" for number in _meant(mention)}
        if all(any(way <= known for way in ways) for ways in said):
            return None
    return "a number that nobody gave"


def _with_digits(sentence: str, context: GuardContext) -> str:
    """Writes out what the reader of values does not take as one number: "nine one one", "eighty-third"."""
    words = pack(context.language, "guards")
    for ordinal, cardinal in words.get("ordinals", {}).items():
        # An ordinal is as often a day of the month, which is given only within a date.
        day = rf"\b(\w+ty)-{ordinal}\b"
        if (found := re.search(day, sentence)) and _is_a_given_day(f"{found[1]}-{cardinal}", context):
            sentence = sentence.replace(found[0], ";")
        sentence = re.sub(day, rf"\1-{cardinal}", sentence)
    digits, digit, runs = _digit_words(context.language)

    def written(run: re.Match[str]) -> str:
        number = "".join(digits.get(each, each) for each in re.findall(rf"{digit}|\d", run[0].casefold()))
        given = re.sub(r"(?<=\d)[ ().-]+", "", f"{context.given} {words['emergency_numbers']}")
        return ";" if number in given else run[0]

    return runs.sub(written, sentence)


@cache
def _digit_words(language: str) -> tuple[dict[str, str], str, re.Pattern[str]]:
    """What each word stands for, a pattern for any of them, and one for a run of digits."""
    listed = pack(language, "guards")["digits"]
    digits = {word: str(value) for value, each in enumerate(listed) for word in each.split("|")}
    digit = "|".join(digits)
    return digits, digit, re.compile(rf"\b(?:{digit})(?:[ ,-]*(?:{digit})){{2,}}|{_PHONE.pattern}", re.IGNORECASE)


def _is_a_given_day(number: str, context: GuardContext) -> bool:
    days = {int(each[-2:]) for each in _DATE.findall(context.given)}
    return any(days & _meant(mention) for mention in find_values(number, context.language, context.now))


@cache
def _foreign_words(language: str) -> re.Pattern[str]:
    return re.compile(rf"[^\W\d_{pack(language, 'guards')['letters']}]+")


def _is_acronym(word: str) -> bool:
    return word.isascii() and (len(word) == 1 or (word.isupper() and len(word) <= _LONGEST_ACRONYM))


def _ways_to_read(sentence: str, context: GuardContext) -> Iterator[list[set[float]]]:
    """For each value in the sentence, the sets of numbers of which one must have been given: 3만 is 3 or 30000."""
    rest, numerals = sentence, table(context.language, "numerals")
    # The 8 of 2026-08-14 allows an August, and no eight o'clock.
    dated = _digits_in(" ".join(_DATE.findall(context.given)))
    for mention in find_values(sentence, context.language, context.now):
        words, meant = sentence[mention.start : mention.end], _meant(mention)
        if mention.kind in ("date", "datetime"):
            meant -= {mention.senses[0].get(name) for name in _DATE_FIELDS} & dated
        if digits := _digits_in(words):
            rest = rest.replace(words, " ", 1)
            yield [digits, meant if _meant(mention) else digits]
        elif mention.kind != "number":
            # "A quarter to seven" was given as 18:45.
            clocks = [_on_the_clock(str(each)) for each in mention.readings if mention.kind == "time"]
            yield [set() if mention.weak else meant, *filter(None, clocks)]
        elif not meant.issubset(_MANNER_OF_SPEAKING) and (not mention.weak or numerals.finds(words)):
            yield [meant, meant if mention.unit else set(map(_minute, meant))]
    yield from ([{number}] for number in _digits_in(rest))


def _meant(mention: Mention) -> set[float]:
    """The numbers that were said. "Tomorrow" says none."""
    if mention.kind == "phone":
        return {_subscriber(str(mention.readings[0]))}
    if mention.kind == "number":
        return {each for each in mention.readings[:1] if isinstance(each, int | float)}
    fields = mention.senses[0] if mention.senses else {}
    minutes = {_minute(fields["minute"])} if fields.get("minute") else set()
    return {fields[name] for name in _COUNTED_FIELDS if type(fields.get(name)) is int} | minutes


def _minute(number: float) -> float:
    """Kept apart from other numbers by its sign, so that half past two allows no charge of $30."""
    return -number


def _digits_in(text: str) -> set[float]:
    return {float(digits.replace(",", "")) for digits in _DIGITS.findall(text)}


def _numbers_in(given: str) -> set[float]:
    """With the forms in which they may be said: 23.4 as 23, 12.50 as twelve fifty, 19:00 as 7, any phone's grouping."""
    digits = {number for number in _digits_in(_CLOCK.sub(r"\1", given)) if number < float("inf")}
    rounded = {each for number in digits for each in (round(number), int(number), _minute(round(number % 1 * 100)))}
    return {*digits, *rounded, *_on_the_clock(given), *map(_subscriber, _PHONE.findall(given))}


def _on_the_clock(text: str) -> set[float]:
    return {each for hour, minute in _CLOCK.findall(text) for each in (int(hour) % 12 or 12, _minute(int(minute)))}


def _subscriber(phone: str) -> int:
    """The last digits, which stay the same with or without a country code."""
    return int(re.sub(r"\D", "", phone)[-7:] or 0)
