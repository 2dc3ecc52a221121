from datetime import datetime

import pytest

from core.api import MessageInput, NewMessage, SessionOptions
from core.understanding.followups import recent_fact
from core.understanding.models import Entity, Exchange


@pytest.mark.parametrize(
    ("role", "turns", "fact"),
    [
        ("time", [("내일 병원에 세 시에 가", "네.")], "내일 세 시"),
        ("time", [("금요일 아니고 토요일에 검진이야", "네.")], "토요일"),
        ("time", [("모레 가고 금요일에 와", "네.")], "모레"),
        ("time", [("모레 검진이야", "어제는 잘 주무셨어요?")], "모레"),
        ("time", [("응", "어제는 잘 주무셨어요?")], None),
        ("time", [("모레 검진이야", "네."), ("고마워", "금요일에 다시 전화드릴게요. 괜찮으세요?")], "금요일"),
        ("place", [("경로당 갔어", "네."), ("스타벅스에서 만났어", "네.")], "스타벅스"),
        ("place", [("경로당 갔어", "네."), ("응", "네."), ("그래", "네.")], "경로당"),
        ("place", [("경로당 갔어", "네."), ("응", "네."), ("그래", "네."), ("응", "네.")], None),
        ("person", [("순자랑 같이 갔어", "네.")], "순자"),
        ("person", [("고추랑 상추 심었어", "네.")], None),
        ("what", [("딸이랑 김치찌개 먹었어", "네.")], "김치찌개"),
    ],
)
def test_the_fact_comes_from_the_latest_of_three_turns(role, turns, fact):
    history = [Exchange(user=user, bot=bot) for user, bot in turns]
    assert recent_fact(role, history, "ko", datetime(2026, 8, 10)) == fact


@pytest.mark.parametrize("scenario", ["calendar_event", "general_conversation"])
async def test_when_is_answered_and_where_is_asked_with_no_model(make_service, scenario):
    service = make_service()
    session = (await service.start(scenario, SessionOptions())).session_id
    messages = (MessageInput(text=text) for text in ("11월 18일 오전 6시 40분에 검진이 있습니다", "언제?", "어디서?"))
    _, when, where = [await service.message(NewMessage(session_id=session, message_input=each)) for each in messages]
    assert "11월 18일" in when.reply
    assert "오전 6시 40분" in when.reply
    assert "장소는 아직 몰라요" in where.reply
    assert where.reply.endswith("?")


@pytest.mark.parametrize(("said", "fact"), [("한빛마을 다녀왔어", "한빛마을"), ("한빛마을 경로당 다녀왔어", "경로당")])
def test_a_place_that_only_the_model_knew_counts_after_those_that_the_rules_know(said, fact):
    history = [Exchange(user=said, bot="네.", entities=[Entity(text="한빛마을", type="place")])]
    assert recent_fact("place", history, "ko", datetime(2026, 8, 10)) == fact


async def test_a_trace_names_the_entities_though_no_memory_was_searched(make_service):
    service = make_service()
    session = (await service.start("general_conversation", SessionOptions())).session_id
    turn = await service.message(
        NewMessage(session_id=session, message_input={"text": "딸이랑 시장에 갔어"}, debug=True)
    )
    assert turn.trace["memory"]["queries"] == []
    assert [each["text"] for each in turn.trace["nlu"]["named_entities"]] == ["딸", "시장"]
