"""The speaker's own present troubles, in their own words. The topics and their words are in `concerns.toml`."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from core.base import Frozen
from core.language import compile_pattern, pack
from core.understanding.clauses import Clause, Span, Words, analyse, matches

_LONGEST_QUOTE = 200
_ILLS = {"troubles", "diagnoses", "passing", "vague", "belongings", "losses"}
_TOLD = {*_ILLS, "wellbeing", "matters", "parts", "whenever", "figures"}
_ANSWERS = {"yes", "no", "some", "poorly", "passing", "vague"}


class Concern(Frozen):
    topic: str
    """One of `topics(language)`."""
    quote: str


class _Cue(NamedTuple):
    span: Span
    table: str
    topic: str


class _Said:
    def __init__(self, clause: Clause, cues: list[_Cue]) -> None:
        # Only the knowing is denied in "I don't know why I'm so tired".
        meant = [n for n in clause.negations if not any(c.table == "puzzled" and c.span.holds(n.cue) for c in cues)]
        clause = replace(clause, negations=tuple(meant))
        self.clause, self.cues = clause, [cue for cue in cues if not any(_hides(each, cue) for each in cues)]
        self.eased = any(cue.table == "relief" and not clause.negates(cue.span) for cue in self.cues)
        judged = (cue for cue in self.cues if cue.table in {"adverse", "relief", "adequate"})
        self.amiss = any((cue.table == "adverse") != clause.negates(cue.span) for cue in judged)

    def has(self, *tables: str) -> bool:
        return any(cue.table in tables for cue in self.cues)


def topics(language: str) -> tuple[str, ...]:
    return tuple(pack(language, "concerns")["topics"])


@lru_cache(maxsize=64)
def find_concerns(text: str, language: str, last_question: str = "") -> tuple[Concern, ...]:
    """At most one for each topic, in the order said. After `last_question`, a bare "no" can be one."""
    turn = _read(text, language)
    needs_question = any(said.has(*_ANSWERS) or (said.clause.whose == "other" and said.has(*_TOLD)) for said in turn)
    earlier = _read(last_question, language) if needs_question else []
    asked = [each for each in earlier if each.clause.stance == "question"][-2:]
    raised = {cue.topic for each in asked for cue in each.cues if cue.table in {"asked", "troubles", "clinic"}}
    found: dict[str, list[Clause]] = defaultdict(list)
    for at, said in enumerate(turn):
        near = [each for each in turn[max(at - 2, 0) : at + 3] if each.clause.sentence == said.clause.sentence]
        around = {(cue.table, cue.topic) for each in near for cue in each.cues}
        for cue in said.cues if _is_how_things_are(said, near) else ():
            weighty = cue.table == "passing" and ("weight", "") in around
            counts = cue.table not in {"passing", "vague"} or weighty or cue.topic in raised
            stands = counts and ("excuses", cue.topic) not in around and _holds(cue, said)
            if stands and _is_own(cue, said, asked + turn[: at + 1][-3:]):
                found[cue.topic].append(said.clause)
    if not found and turn and (topic := _troubled_answer(turn, asked)):
        found[topic].append(turn[0].clause)
    return tuple(Concern(topic=topic, quote=_quote(text, turn, each)) for topic, each in found.items())


def _read(text: str, language: str) -> list[_Said]:
    words, patterns = _lexicon(language)
    found, turn = [(span, name) for span, _, name in words.find(text)], []
    for clause in analyse(text, language):
        cues = [(span, name) for span, name in found if clause.span.holds(span)]
        cues += [(span, name) for name in patterns for span in matches(patterns[name], clause.text, clause.span.start)]
        turn.append(_Said(clause, [_Cue(span, *name.split(" ")) for span, name in cues]))
    return turn


@cache
def _lexicon(language: str) -> tuple[Words, dict[str, re.Pattern[str]]]:
    """Each is named by its table and its topic."""
    data, people = pack(language, "concerns"), {"person": pack(language, "clauses")["cues"]["person"]}
    lists = {name: "|".join(words.split()) for name, words in data["lists"].items()}
    topics = {**data["topics"], "": data["any_topic"] | people}
    tables = {f"{table} {name}": each.format_map(lists) for name in topics for table, each in topics[name].items()}
    patterns = {name.replace("_regex", ""): compile_pattern(tables[name], re.I) for name in tables if "_regex" in name}
    return Words(
        {name: tables[name].split(",") for name in tables if "_regex" not in name}, language, exact=True
    ), patterns


def _hides(outer: _Cue, cue: _Cue) -> bool:
    """A phrase hides the words in it: 마음이 아파 is no pain, and 머리 감았어 is no trouble with the head."""
    longer = outer.table in {"troubles", "whenever"} and outer.span != cue.span
    maskable = cue.topic or cue.table in {"adverse", "adequate"}
    masked = (longer or outer.table == "harmless") if maskable else longer and cue.table == "relief"
    return (masked or (outer.table, cue.table) == ("teller", "person")) and outer.span.holds(cue.span)


def _is_how_things_are(said: _Said, near: list[_Said]) -> bool:
    """It is not over, a general truth, a question to the bot, or what would follow if things were otherwise."""
    at, clause = near.index(said), said.clause
    ifs = [each for each in near[:at][-1:] if each.clause.stance == "condition" and not each.has("whenever")]
    supposed = any(each.clause.negated or each.has("maxim") or said.has("maxim") for each in ifs)
    mended = clause.past_tense and any(each.eased and each.clause.past_tense for each in near[at + 1 :])
    unreal = clause.stance == "condition" or (clause.stance == "question" and not said.has("wondering"))
    return not (clause.time == "past" or said.has("general") or unreal or supposed or mended)


def _is_own(cue: _Cue, said: _Said, recent: list[_Said]) -> bool:
    if (whose := said.clause.whose) != "other":
        return whose == "speaker" or (whose == "thing" and cue.table == "belongings")
    # "They say it is gout" is about the speaker, unless someone else was just named.
    reported = said.clause.stance == "hearsay" or any(each.has("teller") for each in recent)
    clinical = any(each.has("clinic", "diagnoses", "parts") for each in recent)
    another = any(each.clause.whose == "other" and each.has("person") for each in recent)
    return cue.table == "losses" or (reported and clinical and not another)


def _holds(cue: _Cue, said: _Said) -> bool:
    clause = said.clause
    denied, figure = clause.negates(cue.span), any(span.overlaps(cue.span) for span in clause.figures)
    if cue.table in {"whenever", "figures"}:
        return not denied and (figure or cue.table == "whenever")
    if clause.time == "future" or clause.stance == "request" or figure:
        return False
    # A wish, a retort and a wrong belief each show that the opposite is so.
    absent = denied != (clause.stance in {"wish", "rhetorical", "mistaken"})
    if cue.table in _ILLS:
        guessed = any(each.table == "guess" and each.span.start < cue.span.end for each in said.cues)
        return not absent and (denied or not (said.eased or (guessed and not clause.negated)))
    if cue.table == "wellbeing":
        return absent and not said.has("not_yet", "by_choice")
    if cue.table == "matters":
        return said.amiss and not said.eased and clause.stance in {"fact", "hearsay"}
    # People seldom speak of a part of the body unless something is wrong with it.
    explained = said.eased or said.has("troubles", "diagnoses", "wellbeing", "by_choice")
    return cue.table == "parts" and clause.stance in {"fact", "hearsay"} and not explained


def _troubled_answer(turn: list[_Said], asked: list[_Said]) -> str | None:
    """The topic of the question, when a short answer to it says that all is not well."""
    tables = {cue.table for each in turn for cue in each.cues}
    explained = tables & {"relief", "not_yet", "wellbeing", "troubles"} or any(e.clause.time == "future" for e in turn)
    is_an_answer = len(turn) <= 3 and turn[0].clause.stance != "request"
    for question in () if explained or not is_an_answer else reversed(asked):
        topic, plain = {cue.table: cue.topic for cue in question.cues}, not question.clause.negated
        # To "몸에 불편한 점 있으세요?" a no is good news.
        if trouble := topic.get("troubles") or ("adverse" in topic and topic.get("asked")):
            agrees = turn[0].has("some") or (plain and turn[0].has("yes"))
            return trouble if agrees and not any(each.clause.negated for each in turn) else None
        if "asked" in topic:
            return topic["asked"] if "poorly" in tables or (plain and turn[0].has("no")) else None
    return None


def _quote(text: str, turn: list[_Said], telling: list[Clause]) -> str:
    """The sentences that tell of it, or as much from its first clause on as fits."""
    spans = [each.clause.span for each in turn if telling[0].sentence <= each.clause.sentence <= telling[-1].sentence]
    start = spans[0].start if spans[-1].end - spans[0].start <= _LONGEST_QUOTE else telling[0].span.start
    ends = [span.end for span in spans if start < span.end <= start + _LONGEST_QUOTE]
    return text[start : max(ends, default=start + _LONGEST_QUOTE)]
