"""Spoken answers to enums and booleans, in the bundled scenarios and in small ones with few synonyms."""

import json
import re
from datetime import timedelta
from functools import cache
from pathlib import Path

import pytest

from core.scenario.registry import Registry
from core.understanding.models import Context, Question
from core.understanding.rules import understand_by_rules
from core.understanding.rules.lexicon import lexicon
from core.understanding.rules.phrases import maybe_said
from tests.rules.conftest import MONDAY, scenario

HERE = Path(__file__).parent
SMALL = json.loads((HERE / "answers.json").read_text(encoding="utf-8"))
SECTIONS = re.findall(r"\[(\w+) (\S+)\]\n((?:.+\n)+)", (HERE / "answers.txt").read_text(encoding="utf-8"))
HELD = {"pain_area": {"pain_level": "moderate"}, "was_hurt": {"had_fall": True}}


@cache
def named(name):
    if name not in SMALL:
        return Registry(None).get(name)
    return scenario(name[-2:], {slot: {**fields, "required": False} for slot, fields in SMALL[name].items()})


def read(name, slot, text, held=None):
    graph = named(name).graph
    node = next((each for each in graph.nodes if slot in graph.nodes[each].collect_slots), graph.entry)
    question = None if slot == "-" else Question(kind="slot", slot=slot)
    held = HELD.get(slot, {}) if held is None else held
    return understand_by_rules(text, Context(named(name), MONDAY + timedelta(days=4), node, question, held))


def shown(slots, asked):
    if slots.keys() - {asked}:
        return str(slots)
    value = slots.get(asked, "-")
    return "+".join(sorted(value)) if isinstance(value, list) else str(value).lower()


@pytest.mark.parametrize(("name", "slot", "lines"), SECTIONS, ids=[f"{name}.{slot}" for name, slot, _ in SECTIONS])
def test_an_answer_fills_its_slot_rightly_and_no_other(name, slot, lines):
    rows = (line.split(": ", 1) for line in lines.splitlines())
    heard = {
        (text, right): shown(read(name, slot, text).understanding.slots, slot)
        for right, texts in rows
        for text in texts.split(" / ")
    }
    assert {text: got for (text, right), got in heard.items() if got not in right.split("|")} == {}


@pytest.mark.parametrize(
    ("name", "slot", "text", "options"),
    [
        ("senimate", "had_meal", "네 배가 고프네요", [True]),
        ("senimate", "sleep_quality", "못 잤어 잘 잤어", ["poor", "good"]),
        ("senimate", "pain_level", "괜찮아 아니 사실은 좀 거시기혀 가지고", ["none"]),
        ("order_ko", "drink", "주스는 너무 달아", ["주스"]),
    ],
)
def test_a_doubtful_answer_is_asked_about(name, slot, text, options):
    reading = read(name, slot, text)
    assert (reading.understanding.slots, reading.ambiguous) == ({}, {slot: options})


def test_a_part_that_has_healed_is_not_a_sore_one():
    slots = read("senimate", "pain_area", "무릎은 수술하고 다 나았고 요새는 허리가 말썽이야").understanding.slots
    assert slots["pain_area"] == ["back"]


def test_a_forgotten_pill_does_not_take_back_the_meal():
    slots = read("senimate", "had_meal", "밥은 먹었는데 약을 깜빡했네").understanding.slots
    assert slots == {"had_meal": True, "medication": "missed"}


def test_a_degree_grades_any_word_for_pain():
    assert read("senimate", "pain_level", "심하게 쑤셔요").understanding.slots == {"pain_level": "severe"}


def test_a_person_can_be_asked_for_after_other_words():
    assert read("senimate", "-", "아니 그건 아니고 사람 좀 바꿔 줘").understanding.intent == "wants_human"


@pytest.mark.parametrize(
    ("language", "synonym", "text"),
    [
        ("en", "can't cope", "i really can’t cope"),
        ("en", "ate well", "i eat well"),
        ("en", "check-up", "a check-up"),
        ("ko", "추워요", "춥네"),
        ("ko", "배불러요", "배부르다"),
        ("ko", "몰라요", "모르지"),
    ],
)
def test_the_quick_look_at_first_letters_keeps_a_synonym_that_is_said(language, synonym, text):
    assert maybe_said(text, (synonym, "zebra"), lexicon(language), implied="") == {synonym}


def test_pain_on_every_day_is_not_read_as_none():
    assert read("senimate", "pain_level", "안 아픈 날이 없어").understanding.slots.get("pain_level") != "none"


def test_an_example_that_forbids_is_not_met_by_telling_of_the_same_deed():
    assert read("senimate", "daily_activity", "비 와서 산책은 못 가고 마늘 깠어").understanding.intent == "none"
    assert read("senimate", "-", "아직 가지 마").understanding.intent == "keep_talking"


@pytest.mark.parametrize("text", ["저는 딸인데요", "아 저 며느리예요", "네 아들입니다", "할머니 안 계신데요"])
def test_someone_else_answers_the_phone(text):
    assert read("senimate", "-", text).understanding.intent == "someone_else"


def test_a_question_about_a_lapse_is_not_answered_yes_by_the_deed():
    asking = scenario("ko", {"skipped": {"type": "boolean", "ask": "오늘 약을 빼먹으셨어요?"}})
    context = Context(asking, MONDAY, "ask", Question(kind="slot", slot="skipped"))
    heard = [understand_by_rules(text, context).understanding.slots for text in ("다 먹었어", "빼먹었어")]
    assert heard == [{}, {"skipped": True}]
