import re
import unicodedata

import pytest

from core.language import compile_pattern
from core.understanding.clauses import Words, analyse, tokens


def found(entry, text, **options):
    language = "en" if entry.isascii() else "ko"
    spans = [each.span for each in Words({"list": [entry]}, language, **options).find(text)]
    return [clause.negates(span) for clause in analyse(text, language) for span in spans if clause.span.holds(span)]


@pytest.mark.parametrize(
    ("entry", "said", "not_said"),
    [
        ("아프다", "아파/아팠어요/아픈 데/아퍼유/허리아파서/편찮으셔/아프당께", "아파트"),
        ("춥다", "추워/추운 날/춥네/추웠지", "추석"),
        ("걷다", "걸었어/걷고 왔어/걸을 만해", "걱정"),
        ("자다", "잤어/잘 자요/주무셨어요/잘 때", "잘 먹었어/자식/자주"),
        ("힘들다", "힘드네/힘든 날/힘듭니다", "힘이 나"),
        ("모르다", "몰라/몰랐어/모르겠어", "모래"),
        ("긋다", "그었어", "그래"),
        ("먹었어요", "먹었지/드셨어요/묵었다/뭇다", "먹구름"),
        ("넘어졌다", "넘어졌어/넘어졌응께", "넘어질까 봐"),
        ("못 참겠어요", "못 참겠네/못참겄다", "못 참았어"),
        ("쌩쌩해요", "쌩쌩해/쌩쌩하네", "쌩쌩 달려"),
        ("좋아", "좋네/좋지", "조용해"),
        ("살 만해", "살 만하네", "살았어"),
        ("배우자", "배우자가", "배웠어"),
        ("마실", "마실 갔어", "말았어"),
        ("운동하다", "운동했어/운동을 좀 했지", "운동화"),
        ("약", "약은/약먹었어/약이요", "약속/예약/약간"),
        ("다리", "다리가/왼쪽다리", "기다리는 중"),
        ("가슴이 답답하다", "가슴이 너무 답답해/가슴 답답해요/가슴도 어 좀 답답하고", "가슴은 괜찮고 집이 답답해"),
        ("숨을 못 쉬다", "숨을... 못 쉬겠어/숨못쉬어/숨을 쉴 수가 없어/숨을 쉬지 못해/숨이 안 쉬어져", "숨을 쉬어"),
        ("안먹었어요", "안 먹었어/먹지 않았어", "먹었어"),
        ("목|어깨 * 결리다", "어깨가 며칠 전부터 결려/목이 결리네", "허리가 결려"),
        ("hurt", "it hurts/HURTING", "hurtle"),
        ("fall", "I fell/I have fallen/falls", "fallow"),
        ("pills", "a pill/my pills", "pillow"),
        ("walking", "I walked/a walk", "wall"),
        ("bee", "bees", "being"),
        ("can't breathe", "I cannot breathe/couldn’t really breathe/unable to breathe/cant breathe", "I can breathe"),
    ],
)
def test_an_entry_is_found_in_its_forms_and_nowhere_else(entry, said, not_said):
    assert {text: found(entry, text) for text in said.split("/")} == {text: [False] for text in said.split("/")}
    assert [text for text in not_said.split("/") if found(entry, text)] == []


@pytest.mark.parametrize(
    ("entry", "text"),
    [("가슴이 답답하다", "가슴이 안 답답해"), ("운동하다", "운동은 안 했어"), ("chest hurt", "my chest doesn't hurt")],
)
def test_a_negation_between_the_words_of_a_phrase_denies_it(entry, text):
    assert found(entry, text) == [True]


def test_an_exact_entry_stands_for_itself_alone():
    assert found("먹었어", "먹을 거야")
    assert not found("먹었어", "먹을 거야", exact=True)


def test_an_entry_may_be_saved_as_separate_letters():
    assert found(unicodedata.normalize("NFD", "아프다"), "아파요")


@pytest.mark.parametrize("entry", ["", " ", "*", "|", "-", "* *", "(", "다", "못"])
def test_an_odd_entry_is_not_found_in_other_words(entry):
    assert not Words({"list": [entry]}, "ko").find("무릎이 아파요")


def test_a_word_is_found_with_its_particle_for_each_list_that_has_it():
    text = "밥은 먹었고 약은 안 먹었어"
    found = Words({"medicine": ["약"], "things": ["약", "밥"]}, "ko").find(text)
    named = [(text[slice(*each.span)], each.name) for each in found]
    assert named == [("밥은", "things"), ("약은", "medicine"), ("약은", "things")]


def test_lost_spaces_are_put_back():
    assert [word.lemma for word in tokens("밥은먹었고약은안먹었어", "ko")] == ["밥", "먹다", "약", "안", "먹다"]


@pytest.mark.parametrize("negator", ["안", "안 ", "못", "못 "])
def test_a_negation_is_heard_before_a_verb_that_it_could_join(negator):
    verbs = ["가", "가요", "와요", "나네", "자요", "자고", "돼", "하고", "나가", "보여", "타요", "편해", "때려"]
    assert [verb for verb in verbs if not analyse(f"요즘 {negator}{verb}", "ko")[0].negated] == []


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("-지 않다", "아프진 않아"),
        ("못 일어나다", "일어날 수가 없어"),
        ("몇 번 넘어지다", "두 번 넘어졌어"),
        ("약을 거르다", "약 걸렀어"),
    ],
)
def test_a_list_finds_an_entry_in_the_first_text_that_it_is_shown(entry, text):
    assert [each.entry for each in Words({"list": [entry]}, "ko", exact=True).find(text)] == [entry]


@pytest.mark.parametrize(
    "source", ["아[파프픈]+", "(?<![은는이])가", "[^은는이]", "[가-다라마]", r"\[은는이]", "[은는이]{2}+이?"]
)
def test_a_packs_pattern_matches_as_it_is_written(source):
    text = "아파프 아픈 이가 내가 [은는이] 은는이 나라"
    assert compile_pattern(source).findall(text) == re.findall(source, text) != []
