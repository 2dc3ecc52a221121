"""Seeded and quick. `FUZZ_EXAMPLES=20000 pytest tests/values/test_properties.py` is the long run."""

import os
import re
from datetime import date, datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.base import composed
from core.language import languages, pack
from core.scenario.models import Slot
from core.understanding.values import choose, date_span, find_values, read_value, readings_for
from core.understanding.values.slots import gathered

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 100)), derandomize=True, deadline=None, database=None)
NOW = datetime(2026, 8, 14, 10)
SLOTS = {name: Slot(type=name) for name in ("integer", "number", "date", "time", "datetime", "phone", "blood_pressure")}
STORED = {"date": date.fromisoformat, "time": time.fromisoformat, "datetime": datetime.fromisoformat}
NATIVE_TENS = ["", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔"]
NATIVE_UNITS = ["", "한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉"]
SYMBOLS = ["when", "date", "number", "guess", "period", "pick", "piece", "pressure", "party", "change"]
spaces = st.sampled_from(["", " "])


def sino(number, space=""):
    for word, scale in {"억": 10**8, "만": 10**4, "천": 1000, "백": 100, "십": 10}.items():
        if number >= scale:
            count, rest = divmod(number, scale)
            return ("" if count == 1 and word != "억" else sino(count)) + word + space + sino(rest, space)
    return " 일이삼사오육칠팔구"[number].strip()


def native(number):
    return "스무" if number == 20 else NATIVE_TENS[number // 10] + NATIVE_UNITS[number % 10]


def phrases(language):
    """Text that follows the pack's own rules, with numbers of any size in them: random text would seldom parse."""
    numbers, dates = pack(language, "numbers"), pack(language, "dates")
    rules = numbers["rules"] | dates["rules"]
    numerals = [word for words in numbers["numerals"]["words"].values() for word in words]
    numerals += numbers["numerals"]["scales"]
    numeral = st.one_of(
        st.integers(0, 32).map(str),
        st.sampled_from(numerals),
        st.from_regex(r"[0-9]{1,17}([-./:,][0-9]{1,4}){0,2}", fullmatch=True),
    )

    def expand(draw, symbol, depth):
        if symbol not in rules or depth > 6:
            return [draw(numeral)]
        words = []
        for element in draw(st.sampled_from(rules[symbol])).split():
            if "=" in element or element[0] in "&!" or (element.endswith("?") and draw(st.booleans())):
                continue
            choice = draw(st.sampled_from(re.sub(r"^<|(:.*)?>$", "", element.removesuffix("?")).split("|")))
            words += expand(draw, choice, depth + 1) if element[0] == "<" else [choice.replace("_", " ")]
        return words

    @st.composite
    def phrase(draw):
        symbol = draw(st.sampled_from(SYMBOLS))
        return draw(st.sampled_from([" ", " ", ""])).join(expand(draw, symbol, 0))

    return st.lists(phrase() | st.text(max_size=4), min_size=1, max_size=3).map(" ".join).map(composed)


TEXTS = {language: phrases(language) for language in languages()}


@pytest.mark.parametrize("language", languages())
@fuzz
@given(data=st.data(), now=st.datetimes(), prefer=st.sampled_from(["future", "past"]))
def test_any_text_gives_well_formed_values_or_none(language, data, now, prefer):
    text = data.draw(TEXTS[language])
    end = 0
    for mention in find_values(text, language, now, prefer):
        assert end <= mention.start < mention.end <= len(text)
        end = mention.end
        for name, slot in SLOTS.items():
            for value in readings_for(mention, slot, now):
                assert name != "integer" or type(value) is int
                assert name not in STORED or STORED[name](value).isoformat() == value
    span = date_span(text, language, now)
    assert span is None or span[0] <= span[1]
    assert choose(text, ["07:00:00", "19:00:00"], language, now) in (None, "07:00:00", "19:00:00")


HELD = {
    "integer": 30_000,
    "date": "2026-12-24",
    "time": "22:00:00",
    "datetime": "2026-12-24T22:00:00",
    "phone": "+821012345678",
    "blood_pressure": {"systolic": 130, "diastolic": 80},
}


@pytest.mark.parametrize("language", languages())
@settings(fuzz, max_examples=fuzz.max_examples // 2)
@given(data=st.data(), name=st.sampled_from(sorted(HELD)))
def test_any_two_texts_join_into_well_formed_values_or_none(language, data, name):
    first, second, slot = data.draw(TEXTS[language]), data.draw(TEXTS[language]), SLOTS[name]
    also = ["piece", "party", "change", "phone_part", "phone_again"]
    mentions = [each for text in (first, second) for each in find_values(text, language, NOW, also=also)]
    values = gathered(mentions, slot, NOW)[0] + gathered(mentions, slot, NOW, HELD[name])[0]
    values += read_value(second, slot, language, NOW, HELD[name])
    for value in values:
        assert type(value) is type(HELD[name])
        assert name not in STORED or STORED[name](value).isoformat() == value


@fuzz
@given(number=st.integers(100, 10**8) | st.integers(1, 9999).map(lambda count: count * 10**4), space=spaces)
def test_sino_korean_amounts_round_trip(number, space):
    assert read_value(f"{sino(number, space)} 원이요", SLOTS["integer"], "ko", NOW) == (number,)


@pytest.mark.parametrize("space", ["", " "])
def test_every_native_korean_age_round_trips(space):
    for age in range(1, 100):
        assert read_value(f"{native(age)}{space}살이에요", SLOTS["integer"], "ko", NOW) == (age,)


@fuzz
@given(moment=st.datetimes(datetime(1900, 1, 1), datetime(2099, 1, 1)), space=spaces)
def test_moments_round_trip(moment, space):
    expected = (moment.isoformat(timespec="minutes") + ":00",)
    month = {6: "유", 10: "시"}.get(moment.month, sino(moment.month))
    words = [sino(moment.year), "년", f"{month}월", sino(moment.day), "일", "오전" if moment.hour < 12 else "오후"]
    words += [native(moment.hour % 12 or 12), "시", *([sino(moment.minute), "분"] if moment.minute else [])]
    assert read_value(space.join(words) + "에요", SLOTS["datetime"], "ko", NOW) == expected
    assert read_value(f"{moment:%A, %B %d, %Y at %I:%M %p}", SLOTS["datetime"], "en", NOW) == expected


@fuzz
@given(digits=st.text("0123456789", min_size=8, max_size=8), space=spaces, ending=st.sampled_from(["", "요", "이에요"]))
def test_dictated_mobile_numbers_round_trip(digits, space, ending):
    said = digits.translate(str.maketrans("0123456789", "공일이삼사오육칠팔구"))
    text = space.join(["공일공", said[:4], said[4:]]) + ending
    assert read_value(text, SLOTS["phone"], "ko", NOW) == (f"+8210{digits}",)


@pytest.mark.parametrize("word", ["세", "일", "뒤에", "1 "])
def test_a_long_run_of_a_values_words_does_not_overflow_the_stack(word):
    text = f"{word * 1000}. 내일 세 시"
    assert find_values(text, "ko", NOW, also=["phone_part"])[-1].readings[0] == "2026-08-15T15:00:00"
