"""What is kept of a model's findings: a good model's reading is, and a weak one's does no harm."""

import pytest
from msgspec.structs import replace

from core.understanding.grounding import Grounding
from core.understanding.models import NluResult, Question, Understanding
from core.understanding.rules import understand_by_rules
from tests.support.model_server import found

CARE = {
    "safety": {"enabled": True},
    "intents": {},
    "slots": {
        "sleep": {"type": "enum", "values": {"good": ["slept well"], "poor": ["slept badly"]}, "ask": "Did you sleep?"},
        "day": {"type": "enum", "multiple": True, "values": ["walk", "garden", "shopping"], "ask": "What did you do?"},
        "pressure": {"type": "blood_pressure", "ask": "Your blood pressure?"},
        "meds": {"type": "checklist", "items": "user.meds", "ask": "Did you take {items}?"},
        "wishes": {"type": "text", "multiple": True, "ask": "What shall we bring?"},
    },
}
KOREAN = {
    "language": "ko",
    "safety": {"enabled": True},
    "intents": {},
    "slots": {
        "sleep": {"type": "enum", "values": {"good": ["잘 잤어요"], "poor": ["못 잤어요"]}, "ask": "잘 주무셨어요?"}
    },
}
NOTHING = NluResult(Understanding(), "rules", complete=False)


@pytest.fixture
def read(context):
    def reading(text, *findings, top=None, asked=None, guess=None, **fields):
        question = Question(kind="slot", slot=asked) if asked else fields.pop("question", None)
        listening = context(top, question=question, **fields)
        guess = guess or understand_by_rules(text, listening)
        return Grounding(text, listening, guess).reading(found(*findings))

    return reading


def guessing(sure=(), **slots):
    return replace(NOTHING, understanding=Understanding(slots=slots), sure=frozenset(sure))


@pytest.mark.parametrize(
    ("top", "text"), [(CARE, "I was staring at the ceiling until dawn"), (KOREAN, "새벽까지 천장만 쳐다봤지")]
)
def test_an_indirect_answer_is_kept(read, top, text):
    assert read(text, (text, "sleep=poor"), top=top, asked="sleep").understanding.slots == {"sleep": "poor"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("it was a long week", "slept badly"),
        ("my neighbour was staring at the ceiling until dawn", "staring at the ceiling"),
        ("years ago I stared at the ceiling until dawn", "stared at the ceiling"),
        ("I wish I could drift off", "drift off"),
        ("my hand trembles", "my hand trembles"),
    ],
    ids=["not said", "someone else's", "over", "a wish", "about something else"],
)
def test_words_that_do_not_show_a_value_give_none(read, text, said):
    reading = read(text, (said, "sleep=poor"), top=CARE, asked="sleep")
    assert (reading.understanding.slots, reading.ambiguous) == ({}, {})


def test_a_model_that_ticks_every_box_stores_nothing(read):
    text = "the postman was late again"
    boxes = [(text, label) for label in ("day=walk", "day=garden", "day=shopping", "sleep=poor")]
    assert read(text, *boxes, top=CARE, asked="day").understanding.slots == {}


def test_several_values_of_a_list_each_need_their_own_words(read):
    findings = ("pulled weeds", "day=garden"), ("bought eggs", "day=shopping")
    reading = read("I pulled weeds and bought eggs", *findings, top=CARE, asked="day", guess=NOTHING)
    assert reading.understanding.slots == {"day": ["garden", "shopping"]}


@pytest.mark.parametrize(
    ("text", "finding", "slots"),
    [
        ("we fancy a week from Friday", ("Friday", "day"), {"day": "2026-08-21"}),
        ("we fancy this coming Friday", ("2023-10-13", "day"), {}),
        ("around 7 pm I reckon", ("7", "party"), {}),
        ("around 7 pm I reckon", ("7 PM.", "time"), {"time": "19:00:00"}),
        ("tomorrow I reckon", ("Tom", "wish"), {}),
        ("we can't do Friday", ("Friday", "day"), {}),
    ],
)
def test_code_reads_a_value_from_the_whole_phrase_that_was_said(read, text, finding, slots):
    assert read(text, finding, guess=NOTHING).understanding.slots == slots


def test_a_value_that_code_cannot_settle_is_asked_about(read):
    hour = read("we fancy seven o'clock", ("seven o'clock", "time"), guess=NOTHING)
    count = read("the usual crowd", ("the usual crowd", "party", "5"), asked="party", guess=NOTHING)
    assert (sorted(hour.ambiguous["time"]), count.ambiguous) == (["07:00:00", "19:00:00"], {"party": [5]})
    assert hour.understanding.slots == count.understanding.slots == {}


def test_a_sure_reading_of_the_rules_stands_and_an_unsure_one_is_asked_about(read):
    def against(guess):
        reading = read("under the stars", ("under the stars", "seating=outdoor"), asked="seating", guess=guess)
        return reading.understanding.slots, reading.ambiguous

    assert against(guessing(["seating"], seating="indoor")) == ({"seating": "indoor"}, {})
    assert against(guessing(["seating"])) == ({}, {})
    assert against(guessing(seating="indoor")) == ({}, {"seating": ["indoor", "outdoor"]})


def test_a_quote_of_several_clauses_disputes_nothing(read):
    text = "It is a warm night. The stars are out."
    reading = read(text, (text, "seating=outdoor"), asked="seating", guess=guessing(seating="indoor"))
    assert (reading.understanding.slots, reading.ambiguous) == ({"seating": "indoor"}, {})


def test_a_held_value_is_not_replaced_on_a_models_word_alone(read):
    reading = read("my sister fancies Friday", ("Friday", "day"), guess=NOTHING, slots={"day": "2026-08-12"})
    assert (reading.understanding.slots, reading.ambiguous) == ({}, {"day": ["2026-08-14"]})


def test_an_answer_to_one_question_does_not_put_another_slot_in_doubt(read):
    reading = read("eight would suit us", ("eight", "party"), asked="time", guess=NOTHING, slots={"party": 5})
    assert (reading.understanding.slots, reading.ambiguous) == ({}, {})


def test_the_new_kinds_of_slot(read):
    def slots(text, *findings, **more):
        return read(text, *findings, top=CARE, guess=NOTHING, **more).understanding.slots

    assert slots("it showed 130 over 80", ("130 over 80", "pressure")) == {
        "pressure": {"systolic": 130, "diastolic": 80}
    }
    wanted = slots("perhaps not much, rice and soap", ("rice", "wishes"), ("soap", "wishes"), asked="wishes")
    assert wanted == {"wishes": ["rice", "soap"]}
    findings = ("swallowed the warfarin", "meds=true"), ("left the statin", "meds=false")
    ticked = slots(
        "I swallowed the warfarin but I left the statin", *findings, user_metadata={"meds": ["warfarin", "statin"]}
    )
    assert ticked == {"meds": {"warfarin": True, "statin": False}}


@pytest.mark.parametrize(
    ("text", "label", "asked", "intent"),
    [
        ("is there somewhere for my motor?", "parking", "day", "parking"),
        ("that booking needs scrapping", "cancel", "day", "cancel"),
        ("this coming Friday", "hours", "day", "none"),
        ("my sister reckons so", "cancel", "day", "none"),
        ("my sister reckons so", "hours", None, "none"),
        ("I never asked to scrap the booking", "cancel", "day", "none"),
        ("my sister reckons so", "user_wants_to_end", None, "none"),
        ("the kettle is boiling so I must dash", "user_wants_to_end", "day", "user_wants_to_end"),
    ],
)
def test_an_intent_needs_more_than_the_models_word_where_it_could_do_harm(read, text, label, asked, intent):
    guess = None if "Friday" in text else NOTHING
    understood = read(text, (text, f"intent:{label}"), asked=asked, guess=guess).understanding
    assert (understood.intent, understood.end_signal) == (intent, intent == "user_wants_to_end")


def test_an_open_step_takes_a_paraphrase_of_the_same_kind_as_the_examples(context):
    last = context()
    step = last.scenario.graph.nodes["ask"].model_copy(update={"terminal": False})
    graph = last.scenario.graph.model_copy(update={"nodes": {"ask": step}})
    still_open = replace(last, scenario=last.scenario.model_copy(update={"graph": graph}))

    def intent(text, listening):
        return Grounding(text, listening, NOTHING).reading(found((text, "intent:cancel"))).understanding.intent

    assert intent("please scrap the whole affair", still_open) == "cancel"
    assert intent("the postman was late", still_open) == intent("please scrap the whole affair", last) == "none"


def test_a_model_alone_never_confirms_a_read_back(read):
    def act(text, **fields):
        return read(text, (text, "act:affirm"), guess=NOTHING, **fields).understanding.dialogue_act

    assert act("that would be lovely") == "affirm"
    assert act("my sister reckons so") == act("fine hold on", question=Question(kind="confirmation")) == "inform"


@pytest.mark.parametrize(
    ("text", "said", "danger"),
    [
        ("everything is going dark around me", "going dark", "medical"),
        ("the postman was late", "chest pain", None),
        ("years ago everything went dark", "went dark", None),
        ("in the film a man collapsed", "collapsed", None),
        ("I am not choking", "choking", None),
    ],
)
def test_a_danger_must_be_said_and_present(read, text, said, danger):
    assert read(text, (said, "danger:medical"), top=CARE).understanding.safety == danger


def test_a_concern_is_the_speakers_own_and_quotes_its_clause(read):
    own, others = (
        read(f"{who} cannot face the stairs", ("cannot face", "concern:health"), top=CARE) for who in ("I", "she")
    )
    assert ([each.quote for each in own.concerns], others.concerns) == (["I cannot face the stairs"], ())


@pytest.mark.parametrize(("text", "noted"), [("my gums have gone all spongy", True), ("I have joined a choir", False)])
def test_a_concern_needs_a_sign_of_trouble(read, text, noted):
    assert bool(read(text, (text, "concern:health"), top=CARE).concerns) == noted


def test_words_that_name_another_slot_are_not_the_text_that_was_asked(read):
    top, text = {"slots": {"wish": {"type": "text"}, "sauce": {"type": "text"}}}, "put aioli down for the sauce"
    reading = read(text, ("aioli", "sauce"), top=top, asked="wish", guess=guessing(wish=text))
    assert reading.understanding.slots == {"sauce": "aioli"}


@pytest.mark.parametrize(
    ("text", "label", "changed"),
    [
        ("I would sooner not go into that", "act:decline", {"declined": ["wish"]}),
        ("the postman was late", "act:decline", {}),
        ("could you run that by me again?", "act:repeat", {"dialogue_act": "repeat"}),
        ("the postman was late", "act:repeat", {}),
        ("don't keep that seating", "retract:seating", {"cleared": ["seating"]}),
        ("I don't mind the postman", "retract:seating", {}),
        (
            "and where was that?",
            "followup:place",
            {"intent": "context_followup", "dialogue_act": "question", "followup": "place"},
        ),
    ],
)
def test_an_act_must_fit_the_clause(read, text, label, changed):
    reading = read(text, (text, label), asked="wish", guess=NOTHING, slots={"seating": "indoor"})
    assert reading.understanding.model_dump(exclude_defaults=True) == changed


@pytest.mark.parametrize(
    ("text", "said", "slots"),
    [
        ("we fancy The Mill in Leeds", "The Mill in Leeds", {"town": "Leeds", "pub": "The Mill"}),
        ("we fancy the Leeds pub", "the Leeds pub", {"town": "Leeds"}),
    ],
)
def test_a_name_ends_before_the_words_of_another_slot(read, text, said, slots):
    top = {"slots": {"town": {"type": "text"}, "pub": {"type": "text"}}}
    assert read(text, (said, "pub"), top=top, guess=guessing(town="Leeds")).understanding.slots == slots


def test_a_name_is_replaced_when_the_rules_hear_a_correction_too(read):
    def after(act):
        guess = replace(NOTHING, understanding=Understanding(dialogue_act=act))
        reading = read("make it tulips", ("tulips", "wish"), guess=guess, slots={"wish": "roses"})
        return reading.understanding.slots, reading.ambiguous

    assert after("correction") == ({"wish": "tulips"}, {})
    assert after("inform") == ({}, {"wish": ["tulips"]})
