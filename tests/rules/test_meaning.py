import json
from datetime import datetime
from pathlib import Path

import pytest

from core.understanding.rules import find_entities

DATA = Path(__file__).parents[2] / "benchmarks" / "data"


@pytest.mark.parametrize(
    ("scenario", "act", "texts"),
    [
        (
            "예약",
            "affirm",
            ["네", "네네 맞아요", "그려", "오냐", "응 그래", "예, 그렇게 해 주세요", "ㅇㅇ", "네맞아요"],
        ),
        ("예약", "deny", ["아니요", "아녀", "싫어", "아닌데요", "틀렸어요"]),
        ("예약", "question", ["거기 몇 층이에요", "카드도 되나요", "문 열었니", "메뉴 좀 알려줘", "네 근데 비싸요?"]),
        ("예약", "request", ["불 좀 꺼 줘", "문자로 보내 주세요"]),
        ("예약", "request_alternative", ["다른 거 없어요?"]),
        ("예약", "help", ["어떻게 하는 거예요?", "도와주세요"]),
        ("예약", "repeat", ["뭐라고?", "네?", "잘 안 들려", "다시 말해 줘"]),
        ("예약", "thanks", ["고마워요", "정말 감사합니다"]),
        ("예약", "greeting", ["안녕하세요", "여보세요", "여보세요?", "안녕"]),
        ("예약", "goodbye", ["안녕히 계세요"]),
        ("예약", "unclear", ["음...", "ㅁㄴㅇ", "...", "어..."]),
        ("예약", "inform", ["그냥 그래", "ㅋㅋ", "밥", "우리 어머니", "어디 좀 다녀왔어", "네 근데 좀 그렇네"]),
        ("table", "affirm", ["yes", "Yeah, that's right.", "sounds good", "ok thanks", "no problem"]),
        ("table", "deny", ["no", "No thanks", "that's not right", "nope"]),
        ("table", "question", ["do you take cards", "what's on the menu", "yes but is it expensive"]),
        ("table", "request", ["Could you text me", "send me the menu"]),
        ("table", "request_alternative", ["anything else?"]),
        ("table", "help", ["help", "what can I say?"]),
        ("table", "repeat", ["pardon?", "can you say that again", "what?"]),
        ("table", "thanks", ["thank you so much"]),
        ("table", "greeting", ["hello", "hey", "good morning"]),
        ("table", "unclear", ["umm", "???", "sdfghj"]),
        ("table", "inform", ["yes but not there", "right after work", "my dog is ill"]),
    ],
)
def test_dialogue_acts(hear, scenario, act, texts):
    acts = {text: hear(scenario, text, "confirmation").understanding.dialogue_act for text in texts}
    assert acts == dict.fromkeys(texts, act)


@pytest.mark.parametrize(
    ("scenario", "text", "intent"),
    [
        ("예약", "주차되나요", "ask_parking"),
        ("예약", "혹시 거기 주차장은 있나요", "ask_parking"),
        ("예약", "그런데 연회비는 얼마인가요?", "ask_fee"),
        ("예약", "수수료도 내야 해요?", "ask_fee"),
        ("예약", "주차는 안 되나요", "ask_parking"),
        ("예약", "예약 취소할래요", "cancel"),
        ("예약", "예약을 취소하고 싶지 않아요", "none"),
        ("예약", "해지 안 할래요", "none"),
        ("예약", "예약하고 싶어요", "none"),
        ("care", "아직 끊지 마", "keep_talking"),
        ("table", "do you have parking", "ask_parking"),
        ("table", "Is there a park nearby", "none"),
        ("table", "please cancel the booking", "cancel"),
        ("table", "I don't want to cancel my booking", "none"),
        ("table", "don't call it off", "none"),
        ("table", "I want to make a booking", "none"),
    ],
)
def test_intents(hear, scenario, text, intent):
    assert hear(scenario, text).understanding.intent == intent


@pytest.mark.parametrize(("scenario", "language"), [("예약", "ko"), ("table", "en")])
def test_wishes_to_stop_end_the_call_and_look_alikes_never_do(hear, scenario, language):
    rows = map(json.loads, (DATA / f"endings_{language}.jsonl").read_text(encoding="utf-8").splitlines())
    ends = {True: [], False: []}
    for row in rows:
        ends[row["expect"]["ends"]].append(hear(scenario, row["text"]).understanding.intent == "user_wants_to_end")
    assert sum(ends[True]) >= 0.9 * len(ends[True])
    assert not any(ends[False])


@pytest.mark.parametrize("text", ["오늘은 이걸로 됐어요", "좋은 하루 되십시오", "자러 갑니다", "그럼 내일 봐요"])
def test_an_ending_with_none_of_the_usual_words_ends_the_call(hear, text):
    assert hear("예약", text).understanding.intent == "user_wants_to_end"


def test_yes_and_goodbye_confirms_a_read_back(hear):
    understood = hear("table", "yes, bye", "confirmation").understanding
    assert (understood.dialogue_act, understood.end_signal) == ("affirm", True)


@pytest.mark.parametrize(
    ("scenario", "text", "role"),
    [
        ("calendar", "어디서?", "place"),
        ("calendar", "언제요", "time"),
        ("calendar", "그게 몇 시라고?", "time"),
        ("calendar", "누구랑?", "person"),
        ("calendar", "뭐였어?", "what"),
        ("table", "where?", "place"),
        ("table", "When was that again?", "time"),
        ("table", "with whom", "person"),
    ],
)
def test_short_follow_ups_are_decided_by_rule(hear, scenario, text, role):
    reading = hear(scenario, text, "place")
    assert (reading.understanding.intent, reading.understanding.followup) == ("context_followup", role)
    assert reading.complete


@pytest.mark.parametrize(
    ("scenario", "text", "recall"),
    [
        ("care", "기억나?", True),
        ("care", "내가 지난번에 뭐라고 했지?", True),
        ("care", "기억이 안 나", False),
        ("table", "Do you remember my dog?", True),
        ("table", "I don't remember", False),
    ],
)
def test_recall(hear, scenario, text, recall):
    assert hear(scenario, text).understanding.recall is recall


@pytest.mark.parametrize(
    ("scenario", "asked", "text", "complete"),
    [
        ("예약", "confirmation", "네", True),
        ("예약", "party", "세 명이요", True),
        ("예약", "party", "세 명 아니고 네 명", True),
        ("예약", "party", "주차 되나요?", True),
        ("care", "ate", "안 먹었어요", True),
        ("care", "pain_level", "많이 아프진 않아", True),
        ("table", "day", "Friday at 7pm please", True),
        ("예약", "party", "세 명인데 한 명은 아기예요", False),
        ("예약", "name", "홍길동", False),
        ("예약", "confirmation", "네 가슴이 답답해요", False),
        ("care", "ate", "안 먹었어 죽고 싶어", False),
        ("care", None, "그냥 그래", False),
        ("table", "day", "Friday if it is sunny", False),
        ("table", "confirmation", "yes but", False),
    ],
)
def test_a_reading_is_complete_only_when_every_word_is_accounted_for(hear, scenario, asked, text, complete):
    assert hear(scenario, text, asked).complete is complete


@pytest.mark.parametrize(
    ("scenario", "asked", "text", "off_topic"),
    [
        ("table", "party", "My neighbour bought a noisy parrot", True),
        ("table", "party", "not many", False),
        ("table", "wish", "let me think", True),
        ("table", "wish", "My neighbour bought a noisy parrot", False),
        ("예약", "party", "우리 손주가 축구를 참 잘해", True),
        ("care", "ate", "우리 손주가 축구를 참 잘해", False),
    ],
)
def test_off_topic_needs_a_whole_sentence_and_a_required_slot(hear, scenario, asked, text, off_topic):
    assert hear(scenario, text, asked).understanding.off_topic is off_topic


@pytest.mark.parametrize(
    ("language", "text", "entities"),
    [
        ("ko", "11월 18일 오전 6시 40분에 검진이 있습니다", {"11월 18일 오전 6시 40분": "date", "검진": "event"}),
        ("ko", "김 선생님이랑 병원에서 만났어", {"김 선생님": "person", "병원": "place"}),
        ("ko", "오늘 딸이랑 김치찌개 먹었어", {"딸": "person", "김치찌개": "food"}),
        ("ko", "무릎이 쑤셔", {"무릎": "thing"}),
        ("ko", "네", {}),
        ("ko", "그냥 그래", {}),
        ("ko", "약간 딸꾹질이 나", {}),
        (
            "en",
            "I met my daughter at the library on Friday",
            {"my daughter": "person", "the library": "place", "Friday": "date"},
        ),
        ("en", "I am fine now", {}),
    ],
)
def test_entities(language, text, entities):
    assert {each.text: each.type for each in find_entities(text, language, datetime(2026, 8, 10))} == entities
