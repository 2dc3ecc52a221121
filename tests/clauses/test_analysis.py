"""What the analysis says of each clause. A word in brackets picks the clause that a row is about."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.understanding.clauses import Span, analyse


def language_of(text):
    return "en" if text.isascii() else "ko"


def marked(row):
    text = row.replace("[", "").replace("]", "")
    span = Span(row.index("["), row.index("]") - 1)
    return next(clause for clause in analyse(text, language_of(text)) if clause.span.holds(span)), span


def rows(table):
    return [(row.strip(), expected) for expected, lines in table.items() for row in lines.split("/")]


@pytest.mark.parametrize(
    "cut",
    [
        "와파린은 안 먹었고 |관절약은 먹었어",
        "밥은먹었고|약은안먹었어요",
        "밥은 먹었고 |약은 아직",
        "산책하고 |밥 먹었어",
        "밥하고 약은 먹었어",
        "약은 안 먹어 원래",
        "먹었는지 안 먹었는지 기억이 안 나",
        "냉장고 안에 라면 있어",
        "다음 주 어 금요일",
        "커피 말고 |녹차 주세요",
        "전화번호는 010-1234-5678이에요",
        "6 |not 4",
        "it doesn't. |Change it",
        "No, |at 7.30 p.m. on March 3, 2026",
        "it's not indigestion |this is my heart",
        "I had toast and tea |and took my pills",
        "last year I had a stroke",
    ],
)
def test_speech_is_cut_into_clauses(cut):
    said = analyse(cut.replace("|", ""), language_of(cut))
    assert [clause.text for clause in said] == [part.strip() for part in cut.split("|")]


@pytest.mark.parametrize(
    ("row", "denied"),
    rows(
        {
            True: """[아프거나] 답답한 건 없어 /
            안 [괜찮아요] / 하나도 안[아퍼]유 / [아프]진 않고 좀 뻐근해 / [통증]은 없어 / [아픈] 데 없어 /
            잠을 잘못[자]요 / 약은 몬 [묵었다] / 안 챙겨 [먹었어] / [약]은 아직이야 / [커피] 말고 녹차 /
            운동 안[하고] 잤어 / 잠이 안[와] / [죽고 싶은] 생각은 안 들어 / [통증]은 싹 사라졌어 / 피가 안 [멈춰] /
            [밥]하고 약은 안 먹었어 / can't say I'm [fine] / I don't think I [took] it / no I have no [pain] /
            anything but [Italian] / no chest pain no trouble [breathing] / I didnt [sleep] well""",
            False: """안방에서 안경을 [찾았어] / 못에 [찔렸어] / 불안해서 [깼어] / 안 [아픈] 데가 없어 /
            안 [먹은] 건 아니야 / 아프진 않고 좀 [뻐근해] / [피]가 안 멈춰 / [아픈] 다리가 안 움직여 /
            당이 [오십]밖에 안 나와 /
            [무릎] 때문에 못 나가 / 아니 [먹었어] / [끄떡]없어 / 잘못 [먹어서] 체했어 / [먹었는지] 기억이 안 나 /
            [죽고 싶다는] 말을 할 데가 없어 / no I [took] it / [6] not 4 / I can't stop [bleeding] /
            I can't sleep with this [pain] / my [knee] isn't good""",
        }
    ),
)
def test_a_negation_reaches_only_what_it_denies(row, denied):
    clause, span = marked(row)
    assert clause.negates(span) is denied


def test_two_negations_cancel_out_only_when_they_deny_one_thing():
    assert not analyse("안 아픈 데가 없어", "ko")[0].negated
    assert analyse("no pain no fever", "en")[0].negated


def test_cannot_is_told_from_does_not():
    assert [analyse(text, "ko")[0].negations[0].unable for text in ("못 자", "잘 수가 없어", "안 자")] == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("row", "time"),
    rows(
        {
            "now": """감기 걸렸었는데 다 [나았어] /
            어제 화장실에서 [넘어졌어] / 작년에 수술한 데가 [아파] / 예전부터 [아팠어] /
            [아팠는데] 지금도 아파 / 아침 약은 [먹고] 저녁 약은 이따 먹어야지 / 약 [먹었더니] 괜찮아졌어 /
            작년에 넘어져서 허리가 [아파] / [아파서] 병원 갈 거야 / I [took] it this morning /
            it has [hurt] since last year""",
            "past": """지난달엔 어깨가 [아팠는데] 이젠 살 만해 / [아팠는데] 지금은 안 아파 /
            젊을 때 허리를 [다쳤지] / 어제는 못 [잤는데] 오늘은 푹 잤어 / 몇 년 전에 사기를 [당했어] /
            [아팠다가] 나았어 / I used to have back [pain] / I had a [stroke] in 1998 /
            My back [hurt] but it's okay now""",
            "future": """밥 [먹고] 먹을 거야 / 나중에 [먹으려고] 해 / [먹어야지] / 아직 [먹기] 전이야 /
            I'll [take] it later""",
            "habit": "약은 안 [먹어] 원래 / 맨날 [걸어] / I usually [walk]",
        }
    ),
)
def test_time(row, time):
    assert marked(row)[0].time == time


@pytest.mark.parametrize(
    ("row", "stance"),
    rows(
        {
            "fact": """[네] 명 / 병원 [가야] 돼 /
            그냥 [있었지] 뭐 / 몇 번 [깼어] / 어디 [아픈] 데는 없어 / 왜 이렇게 [아픈지] 모르겠어 /
            잘 [잔] 것 같아 / 푹 [잤네], 그쪽은 잘 잤나 / 멎은 줄 알았던 피가 다시 [나] / 방금 [일어나요] /
            I have lost all [hope]""",
            "doubt": """[먹었는지] 가물가물해 / [먹었나] 모르겠네 / [먹은] 것 같기도 하고 /
            I'm not sure if I [took] it / maybe I [took] it""",
            "wish": "안 [아프면] 좋겠어 / [자고] 싶어 / I wish it didn't [hurt]",
            "hearsay": "많이 [아프대] / [아파서] 입원했대 / [당뇨]래 / the doctor told me it is [high]",
            "question": "푹 잤네, 그쪽은 잘 [잤나] / 오늘 [날씨] 어때 / [날씨] 알려줘 / [7 pm]? / did I [take] it",
            "rhetorical": """잘 [자긴] 뭘 잘 자 / 누가 나를 [때리겠어] / 잠이 [와야] 말이지 /
            how could I [sleep] with this noise""",
            "mistaken": """[먹은] 줄 알았는데 그대로 있네 / [넘어질] 뻔했어 / I thought I [took] it /
            I should have [taken] it""",
            "condition": """운동을 해야 몸이 [튼튼해져] / 커피 마시면 잠이 안 [올] 것 같아 /
            [아프면] 병원 가야지 / [넘어질까] 봐 조심해 / if I [fall] I'll call""",
            "request": "[녹차] 주세요 / 불 좀 [켜줘] / Can I get a table and a high [chair]?",
        }
    ),
)
def test_stance(row, stance):
    assert marked(row)[0].stance == stance


@pytest.mark.parametrize(
    ("row", "whose"),
    rows(
        {
            "speaker": """티비에서 드라마 보다가 [쓰러졌어] / 티비에 [부딪혔어] / 드라마에서 죽더라 숨이 안 [쉬어져] /
            I [tripped] on the television cable / I was watching a film on tv and [collapsed] /
            무릎이 [아파] / 아들이 사 온 약 [먹었어] / 딸이 와서 같이 밥 [먹었어] /
            딸이랑 [산책했어] / 엄마가 [보고] 싶어 / 영감은 먹었는데 나는 안 [먹었어] / 아들이 아파서 [걱정]이야 /
            밤새 티비 [봤어] / 친구 [만났어] / my daughter brought soup and I [ate] it / I [walked] with my son""",
            "other": """옆집 할머니가 많이 [아프대] / 영감이 쓰러져서 숨을 안 [쉬어] /
            아들은 밥도 안 먹고 잠도 못 [자] / 할머니 무릎이 [아파] / 내 동생이 [다쳤어] /
            my daughter's knee [hurts] / My neighbour fell and can't [get] up""",
            "listener": "그쪽은 잘 [잤나] / 식사는 [하셨어요]? / did you [sleep]",
            "thing": "배터리가 [죽었어] / 강아지가 아파서 밥을 안 [먹어] / the phone [died]",
            "story": "드라마에서 사람이 쓰러져서 [죽었어] / 꿈에 물에 [빠졌어] / a man [collapsed] on the news",
        }
    ),
)
def test_whose(row, whose):
    assert marked(row)[0].whose == whose


def test_a_dropped_subject_is_carried_on():
    text = "와파린은 안 먹고 그냥 뒀어"
    assert [[text[start:end] for start, end in each.subjects] for each in analyse(text, "ko")] == [
        ["와파린"],
        ["와파린"],
    ]


@pytest.mark.parametrize(
    ("row", "figurative"),
    rows(
        {
            True: """배고파 [죽겠다] / 아들 생각하면 가슴이 [아파] / 하도 웃어서 배가 [아파] /
            he is a [pain] in the neck""",
            False: """가슴이 [아파] 죽겠어 / 계단 오르면 가슴이 [아파] / 농담 아니야 가슴이 [아파] /
            힘들어서 [죽고] 싶어 / i'm not joking i want to [die]""",
        }
    ),
)
def test_figures_of_speech(row, figurative):
    assert bool(marked(row)[0].figures) is figurative


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"안못 .,?\n-'İ7😀", "아파", "먹었고", "아들이", "아직", "지 않", "not", "my son", " and I"])
    ),
    st.sampled_from(["ko", "en"]),
)
def test_the_clauses_are_slices_that_hold_every_word(parts, language):
    text = "".join(parts)
    clauses = analyse(text, language)
    assert all(clause.text == text[clause.span.start : clause.span.end] for clause in clauses)
    assert "".join("".join(clause.text for clause in clauses).split()) == "".join(text.split())


def test_a_clause_is_bounded_even_when_nothing_ends_it():
    assert max(len(clause.text.split()) for clause in analyse("사과 " * 300, "ko")) <= 40
