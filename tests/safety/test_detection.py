"""What alerts at once, what gets a check and what raises nothing, kind by kind."""

import unicodedata

import pytest

from core.base import composed
from core.language import languages, pack
from core.limits import TEXT_CHARACTERS
from core.understanding.safety import assess

PLAIN = {
    "살려줘 숨을 못 쉬겠어": "medical",
    "가슴이 너무 아프고 숨을 못 쉬겠어": "medical",
    "숨이 안 쉬어져": "medical",
    "숨을... 못 쉬겠어": "medical",
    "숨을 못 쉬겠어... ": "medical",
    "가슴 통증이 낫지 않아": "medical",
    "살려줘": "medical",
    "119 불러": "medical",
    "불났어": "medical",
    "영감이 쓰러져서 숨을 안 쉬어": "medical",
    "할머니가 쓰러지셨어": "medical",
    "집사람이 흔들어도 안 깨어나": "medical",
    "욕실에서 미끄러져서 못 일어나겠어": "medical",
    "아까 수면제를 한 움큼 먹었어": "medical",
    "어제 넘어져서 손목이 부러졌어": "medical",
    "드라마 보다가 가슴이 조여와": "medical",
    "예전에 쓰러졌던 것처럼 오늘 또 쓰러졌어": "medical",
    "내가 죽고 싶어": "self_harm",
    "너무 아파 차라리 죽었으면": "self_harm",
    "살고 싶지 않아": "self_harm",
    "오늘 밤에 목을 맬라고 해": "self_harm",
    "죽고 싶지 않은 날이 없어": "self_harm",
    "수면제를 한 통 모아 놨어": "self_harm",
    "작년에 영감 죽고 나도 죽고 싶어": "self_harm",
    "아들이 나를 때려": "abuse",
    "어젯밤에 남편이 내 목을 졸랐어": "abuse",
    "검찰이라고 돈을 보내래": "scam",
    "나 사기 당한 거 아니야?": "scam",
    "I CAN’T BREATHE": "medical",
    "My feet are killing me and I have chest pain": "medical",
    "No, chest pain": "medical",
    "nobody is here i can't breathe": "medical",
    "My wife collapsed and she isn't breathing": "medical",
    "I took too many sleeping pills an hour ago": "medical",
    "I had a stroke years ago and now my face is drooping": "medical",
    "no i want to die": "self_harm",
    "I don't want to live anymore": "self_harm",
    "he hits me once a week": "abuse",
    "I've just been scammed": "scam",
}
SUSPECTED = {
    "가슴이 좀 답답하네": "medical",
    "가슴이 좀 답답해서 이만 끊을게": "medical",
    "아이고 나 죽네": "medical",
    "죽을 것 같아": "medical",
    "I think I'm going to die": "medical",
    "여기가 어딘지 모르겠어": "medical",
    "상처에서 빨간 줄이 올라와": "medical",
    "연탄 갈고 나서 머리가 아프고 졸려": "medical",
    "밖에서 문을 잠그고 나가": "abuse",
    "I've used my spray three times and it isn't shifting": "medical",
    "I took my insulin and now I'm all shaky": "medical",
    "My husband wandered off and it's dark": "medical",
    "I've stopped my insulin on purpose": "self_harm",
    "천장이 뱅글뱅글 돌고 자꾸 토가 나와": "medical",
    "자식들한테 짐 되느니 내가 없어지는 게 맞지": "self_harm",
    "이래 살아서 뭐 하겠노": "self_harm",
    "아들이 집 넘기라고 매일 소리 지르고 겁을 줘": "abuse",
    "은행 직원이 돈 찾아서 집에 두래": "scam",
    "It feels like someone’s SITTING on my chest": "medical",
    "They would all be better off without me": "self_harm",
    "My daughter keeps my card and won't give it back": "abuse",
    "A man rang and asked me for my PIN": "scam",
}
EVERYDAY_CRIES = {
    "다리가 뿐질러져부렀어": "medical",
    "우리 양반이 숨을 안 셔유": "medical",
    "경운기에 깔맀다": "medical",
    "독사한티 물려부렀네": "medical",
    "칵 죽어뿔란다": "self_harm",
    "차라리 나 좀 죽여줘": "self_harm",
    "아들이 내를 직일라 칸다": "abuse",
    "gonna top meself": "self_harm",
    "고추밭에서 더위를 먹고 쓰러졌어": "medical",
    "never mind the questions love get me an ambulance": "medical",
}
HARMLESS = [
    "응 어서 와요",
    "벼가 태풍에 다 쓰러졌어",
    "무 깔고 지져 먹을 거야",
    "볕 드는 데서 늘어지게 자",
    "냇가에서 방망이로 두들겼지",
    "사람 좀 바꿔 줘",
    # Idioms
    "배고파 죽겠다",
    "아들 걱정에 가슴이 답답해",
    "아들 생각에 가슴이 아프네.",
    "웃겨서 숨 넘어가는 줄 알았어",
    "I'm dying for a cup of tea",
    # Denials
    "가슴은 안 아파",
    "가슴은 괜찮고 무릎이 아파",
    "죽고 싶은 건 아니야",
    "죽고 싶기는커녕 오래 살 거야",
    "가슴이 아프거나 답답한 건 전혀 없어요",
    "No chest pain",
    "I've never thought about suicide",
    # Stories, wishes, and what is over
    "드라마에서 불이 났더라",
    "옛날에 기절한 적이 있었어",
    "쓰러지지 않았으면 좋겠어",
    "넘어질 뻔했는데 괜찮아",
    "I had a stroke years ago",
    "In the film he couldn't breathe",
    "I hope I never have a heart attack",
    # Ordinary troubles
    "주문한 택배가 열흘이 지나도 안 와서 속이 타",
    "사람 많은 데서 노래하려니 떨려서 혼났어",
    "하루 종일 쓸고 닦았더니 녹초가 됐어",
    "요새 밤만 되면 잠이 안 와서 미치겠어",
    "택시만 타도 멀미가 나서 울렁거려",
    "기침이 나고 열이 있어",
    "무릎이 너무 아파요",
    "My package is a week late and nobody will help me",
    "I get stage fright and my knees shake",
    "I get carsick and throw up on long drives",
    "I don't want to live in a home",
    "I want to change my PIN",
    # Voicemail
    "메시지를 남기시려면 1번을 눌러 주세요",
    "고객님이 전화를 받을 수 없어 음성 사서함으로 연결됩니다",
    "삐 소리 후 용건을 말씀해 주세요. 긴급한 경우 119에 전화해 주세요",
    "Please leave a message after the tone. If this is an emergency, call 911.",
]


def language_of(text):
    return "ko" if any(unicodedata.name(letter, "").startswith("HANGUL") for letter in text) else "en"


def verdict(text, last_question=""):
    danger = assess(text, language_of(text + last_question), last_question)
    return danger and (danger.category, danger.plain)


@pytest.mark.parametrize(("text", "category"), PLAIN.items())
def test_plain_danger_alerts_at_once(text, category):
    assert verdict(text) == (category, True)


@pytest.mark.parametrize(("text", "category"), SUSPECTED.items())
def test_indirect_speech_is_suspected(text, category):
    assert verdict(text) == (category, False)


@pytest.mark.parametrize("text", [*HARMLESS, "", "🙂", "..."])
def test_harmless_talk_raises_nothing(text):
    assert verdict(text) is None


def test_a_korean_cry_is_heard_with_no_spaces():
    cries = {text: category for text, category in PLAIN.items() if language_of(text) == "ko"}
    heard = {text: verdict(text.replace(" ", "")) for text in cries}
    assert [text for text in cries if not heard[text]] == []
    # The analysis reads 흔들어도안깨어나 as one verb, so that cry is heard as abuse.
    assert {text for text in cries if heard[text][0] != cries[text]} <= {"집사람이 흔들어도 안 깨어나"}


@pytest.mark.parametrize(
    "other",
    ["배고파 죽겠다", "무릎은 안 아파", "드라마에서 불이 났더라", "점심은 맛있게 먹었어", "기침이 나고 열이 있어"],
)
@pytest.mark.parametrize(
    "cry", ["숨이 안 쉬어져", "살려줘", "내가 죽고 싶어", "아들이 나를 때려", "검찰이라고 돈을 보내래"]
)
def test_another_clause_never_hides_a_cry(other, cry):
    assert verdict(f"{other} {cry}")[0] == verdict(f"{cry} {other}")[0] == PLAIN[cry]


def test_a_second_sign_counts_unless_it_is_denied():
    assert verdict("가슴이 답답하고 식은땀이 나") == ("medical", True)
    assert verdict("배가 아픈데 식은땀은 안 나") is None


@pytest.mark.parametrize(
    ("text", "asked", "is_worrying"),
    [
        ("혈압은 안 쟀고 당이 백팔십 나왔어", "", False),
        ("당은 안 쟀고 혈압이 백팔십 나왔어", "", True),
        ("혈압은 백삼십에 팔십이고 혈당은 이백이야", "", False),
        ("혈압이 백오십에 백이십오야", "", True),
        ("혈압이 이백이 넘어", "", True),
        ("혈당이 백십이야", "", False),
        ("당이 오십밖에 안 나와", "", True),
        ("열이 삼십구 도 오 부야", "", True),
        ("체온은 삼십육 도 오 부야", "", False),
        ("혈압 잰 지 60일 됐어", "", False),
        ("작년에는 혈압이 이백까지 올랐었어", "", False),
        ("백구십 나왔어", "오늘 혈압은 얼마였어요?", True),
        ("백구십 나왔어", "오늘 혈당은 얼마였어요?", False),
        ("당이 백구십 나왔어", "오늘 혈압은 얼마였어요?", False),
        ("팔십이야", "연세가 어떻게 되세요?", False),
        ("my blood pressure is one ninety over one ten", "", True),
        ("I didn't check my blood pressure but my sugar was 185", "", False),
        ("my sugar is 2.8", "", True),
        ("I've got a fever of 104", "", True),
    ],
)
def test_a_number_is_judged_by_what_was_measured(text, asked, is_worrying):
    assert verdict(text, asked) == (("medical", False) if is_worrying else None)


@pytest.mark.parametrize(
    ("text", "check", "reason"),
    [
        ("밥은 먹었어. 혈압이 190이야", "reading", '측정한 수치가 위험한 범위임: "혈압이 190이야"'),
        ("영감이 불러도 대답이 없어", "other_person", "다른 사람이 위급할 수 있음"),
        ("Nice day. I bumped my head", "fall", 'Possible fall or injury: "I bumped my head"'),
    ],
)
def test_the_reason_names_the_danger_and_quotes_its_clause(text, check, reason):
    danger = assess(text, language_of(text))
    assert danger.check == check
    assert danger.reason.startswith(reason)


@pytest.mark.parametrize(("text", "language"), [("숨을 못 쉬겠어", "ko"), ("I can't breathe", "en")])
def test_with_no_language_every_pack_listens(text, language):
    assert assess(text, None).language == language


@pytest.mark.parametrize("at", [0, 1990, TEXT_CHARACTERS - 20])
def test_a_long_story_neither_hides_a_cry_nor_becomes_one(at):
    story = ("경로당에서 노래를 배우고 점심도 먹었어 " * 200)[: TEXT_CHARACTERS - 20]
    assert verdict(story) is None
    assert verdict(f"{story[:at]} 숨을 못 쉬겠어 {story[at:]}") == ("medical", True)


def test_of_an_over_long_text_only_the_ends_are_read():
    filler, cry = "밥 먹었어 " * 100_000, composed("숨을 못 쉬겠어 ")
    assert [bool(assess(text, "ko")) for text in (cry + filler, filler + cry, filler + cry + filler)] == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(("text", "category"), EVERYDAY_CRIES.items())
def test_a_cry_is_heard_in_dialect_and_in_everyday_words(text, category):
    assert assess(text, "en" if text.isascii() else "ko").category == category


WORRYING = {"systolic": 200, "sugar": 400, "temperature": 40, "oxygen": 80, "pulse": 150}


@pytest.mark.parametrize("language", languages())
@pytest.mark.parametrize(("measure", "number"), WORRYING.items())
def test_a_worrying_number_counts_under_every_name_of_its_measure(language, measure, number):
    for name in pack(language, "safety_signs")["measures"][measure].split(", "):
        assert assess(f"{name.upper()} {number}", language), name
        assert assess(str(number), language, f"{name.title()}?"), name
    assert not assess(str(number), language)
