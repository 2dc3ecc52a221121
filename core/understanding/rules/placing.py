"""Works out which slot each number, date, time, phone number and blood pressure, or piece of one, was said for."""

from functools import lru_cache

from msgspec.structs import replace

from core.understanding.clauses import Span
from core.understanding.rules.lexicon import WORD, tidied
from core.understanding.rules.revisions import named_slots
from core.understanding.rules.utterance import Utterance
from core.understanding.rules.vocabulary import SlotWords
from core.understanding.values import Mention, find_values, readings_for
from core.understanding.values.slots import bears_on, within_limits

MOMENTS, COUNTS, _PEOPLE = ("date", "time", "datetime"), ("integer", "number"), "people"
# Slots of one family compete for a mention, while "Friday at 7" fills both a date and a time.
_DAYS, _HOURS = ("date", "datetime"), ("time", "datetime")
_FAMILIES = {"number": [COUNTS], "date": [_DAYS], "time": [_HOURS], "datetime": [_DAYS, _HOURS]}
# Later values replace earlier ones, so a long list loses nothing by being read from its end.
_MOST_MENTIONS = 24
# A "pardon?" may come between a question and its answer.
_MOST_TURNS_BACK = 3
_LIKELY_CHANGE, _LONGEST_ENDING = 2, 4

Placed = list[tuple[SlotWords | None, Mention]]
"""In the order said. A number that fits several slots equally has none."""


@lru_cache(maxsize=8)
def mentions_in(said: Utterance, text: str) -> list[Mention]:
    """With pieces of values, and with "me and my wife" as one number where one slot counts everybody."""
    counting = [each for each in said.of_type(*COUNTS) if _PEOPLE in each.units]
    counts_all = len(counting) == 1 and not said.words.occurs("age_group", counting[0].wording)
    asked = said.pending.question if said.pending else ""
    also = ["piece", *["party"] * counts_all, *["change"] * (not said.words.occurs("asks_for_a_change", asked))]
    # Any two numbers look like a piece of a phone number, so one is looked for only where it is likely.
    if said.pending in said.of_type("phone") or any(each.kind == "phone" for each in said.mentions):
        also += ["phone_part", "phone_again"]
    elif said.correcting and all(each.kind == "number" and not each.unit for each in said.mentions):
        also += ["phone_part"] * any(each.name in said.held for each in said.of_type("phone"))
    return find_values(text, said.words.language, said.context.now, "future", also, asked)[-_MOST_MENTIONS:]


def placed(said: Utterance) -> Placed:
    found: Placed = []
    heard = mentions_in(said, said.text) if any(each.is_measured for each in said.slots.values()) else []
    # "네" is a yes before it is four, and the "한" of "한 삼천 정도" only means "about".
    heard = [m for m in heard if m.unit or not (m.weak and any(other.start == m.end + 1 for other in heard))]
    # The 오시 of "아홉 시에 오시라고 해요" is a verb, and no five o'clock.
    heard = [m for m in heard if not (m.weak and len(heard) > 1 and said.has_a_verb(Span(m.start, m.start + 1)))]
    for mention in (heard := [m for m in heard if not said.is_phrase(Span(m.end - 1, m.end))]):
        able = [each for each in said.slots.values() if each.is_measured and _could_take(said, each, mention)]
        mended = [e for e, last in found if e in able and last is found[-1][1] and repairs(said, last, mention)]
        families = ([e for e in able if e.slot.type in each] for each in _FAMILIES.get(mention.kind, [[mention.kind]]))
        takers = dict.fromkeys(each for slots in families for each in _by_kind(said, mention, slots, found, mended))
        if takers or mended or len(expected := _expected(said, mention, able, found, heard)) <= 1:
            found += [(each, mention) for each in takers or mended[-1:] or expected]
        else:
            # "Do you mean 8 PM?" says which slot it is about, and "do you mean 8?" would not.
            clocks = [each for each in expected if each.slot.type == "time"]
            found.append((clocks[0] if len(clocks) == 1 else None, replace(mention, doubtful=True)))
    return found or _for_the_last_number(said)


def repairs(said: Utterance, last: Mention, mention: Mention) -> bool:
    """Whether it takes the place of the last one: "five, no, six", "we were five, so now six"."""
    if said.beside("stretch", mention.span) and not said.correcting:
        return False
    follows_from = said.beside("so", mention.span) or any("moves" in sense for sense in mention.senses)
    return bool(follows_from) or said.repair_between(last.span, mention.span)


def is_plain(said: Utterance, each: SlotWords, mention: Mention) -> bool:
    """Whether its clause says nothing but values, and what this one is for."""
    clause = said.clause_at(mention.span)
    known = [span for name in ("repair", "correction", "choosing", "softener") for span in said.find(name, clause)]
    known += [with_ending(said, other) for other in mentions_in(said, said.text)]
    return said.says_no_more(clause.span, *known, *said.places([*each.topic, *each.labels], clause), *said.cues(clause))


def with_ending(said: Utterance, mention: Mention) -> Span:
    """With the particle or ending on its word, in whatever dialect."""
    ending = WORD.match(said.text, mention.end, mention.end + _LONGEST_ENDING)
    return Span(mention.start, ending.end() if ending else mention.end)


def _could_take(said: Utterance, each: SlotWords, mention: Mention) -> bool:
    """Not if it counts something else, or is the hour in the story that a text slot asked for."""
    pending, question, unit = said.pending, said.context.question, _unit(said, mention)
    if unit and (unit not in (each.units or [unit]) if each.slot.type in COUNTS else unit != mention.unit):
        return False
    may_be_a_day = mention.kind != "number" or unit or said[mention.span].isdigit() or (question and question.partial)
    if not any(bears_on(s, each.slot) for s in mention.senses) or (each.slot.type == "date" and not may_be_a_day):
        return False
    in_passing = mention.weak or (pending is not None and pending.slot.type == "text" and not pending.kind)
    return not in_passing or each.name not in said.held or said.correcting or is_plain(said, each, mention)


def _unit(said: Utterance, mention: Mention) -> str | None:
    """ "For four" counts people, unless it answers "what time?"."""
    if mention.unit or mention.kind != "number" or not said.beside("counting", mention.span):
        return mention.unit
    is_an_hour = said.pending in said.of_type("time") and not any(each.kind in _HOURS for each in said.mentions)
    return _PEOPLE if not is_an_hour and any(_PEOPLE in each.units for each in said.slots.values()) else None


def _by_kind(
    said: Utterance, mention: Mention, slots: list[SlotWords], found: Placed, mended: list[SlotWords]
) -> list[SlotWords]:
    """By its nearest word, a refusal before it, the question, its held value, and then the order of the open slots."""
    span, clause, is_counted = mention.span, said.clause_at(mention.span), _unit(said, mention) is not None
    if mention.kind == "number" or mention.weak:
        named = {} if mention.weak or mended else named_slots(said, slots, clause)
        slots = [each for each in slots if (is_counted and each.units) or each in named]
    # A word before the value counts as nearer than one after it.
    own = [(each, at) for each in slots for at in said.places(each.own(each.topic), clause) if not at.overlaps(span)]
    own.sort(key=lambda each: max(span.start - each[1].end, each[1].start - span.end + 4))
    earlier = {each: last for each, last in found if each in slots}
    # A day that nobody asked for is one to come.
    unfilled = [e for e in slots if e not in earlier and e.name not in said.held and e.slot.prefer == "future"]
    unfilled = [each for each in unfilled if said.is_open_here(each)] or unfilled
    in_order = len(unfilled) in (1, sum(other.kind == mention.kind for other in said.mentions))
    return [
        *(each for each, _ in own),
        *(each for each, last in earlier.items() if each in mended or said.refusal_of(last.span)),
        *(each for each in slots if each is said.pending and each not in earlier),
        *(each for each in slots if said.held.get(each.name) in readings_for(mention, each.slot, said.context.now)),
        *(unfilled if in_order else ()),
        *(each for each in slots if each in earlier or len(slots) == 1),
    ][:1]


def _expected(
    said: Utterance, mention: Mention, able: list[SlotWords], found: Placed, mentions: list[Mention]
) -> list[SlotWords]:
    """The slots for a bare "7" or a piece: the one that was asked, or those whose value it may correct."""
    pending, is_bare = said.pending, mention.kind == "number" and not mention.unit
    # A number in a longer sentence may still answer the question, if it is the only one.
    loose = able if mention.kind == "piece" else [pending] * (len(mentions) == 1 and pending in said.of_type(*COUNTS))
    able = [each for each in able if (each in loose and not mention.weak) or is_plain(said, each, mention)]
    held = [each for name in said.held for each in able if each.name == name]
    if mention.weak and said.words.occurs("pointing", said.before(mention.span)):
        return []
    # "No, I meant five" mends the last answer. "Make it five", to "what time?", is an answer itself.
    is_latest = said.answer is False and any(e.name == list(said.held)[-1] and e.slot.type != "date" for e in held)
    mends = bool(held) and bool(said.find("i_meant") or is_latest)
    if pending in able and (pending in held or not mends):
        return [pending]
    if not (mends or said.correcting):
        # The 저녁 of "목요일 저녁에" waits for the hour, where the day and the time are two slots.
        follows_a_day = mention.kind == "piece" and any(last.kind == "date" for _, last in found[-1:])
        return [each for each in able if each.slot.type == "time" and each not in held and follows_a_day][:1]
    if mention.weak and said.answer is not False and not said.find("correction") and said[mention.span] != said.text:
        return []  # "Good one" counts nothing.
    named = [*named_slots(said, able, said.clause_at(mention.span))]
    slots = _narrowed(said, named or held, [each for each in mentions if each.kind == "number"] if is_bare else [])
    return slots if said.reviewing and is_bare else slots[-1:]


def _narrowed(said: Utterance, slots: list[SlotWords], numbers: list[Mention]) -> list[SlotWords]:
    """The held slots that bare numbers are likeliest to be about: "6 instead of 4", "yes, 4", "make it 6"."""
    now, mends = said.context.now, said.answer is False or bool(said.find("correction"))
    values = {e: [v for n in numbers for v in readings_for(n, e.slot, now, said.held.get(e.name))[:1]] for e in slots}
    counts = {each: float(str(v)) for each in slots for v in values[each] if each.slot.type in COUNTS}
    # For four at 7, "make it 6" is a larger party, while "make it 8" may well be a later hour.
    is_later = any(str(v) > str(said.held.get(e.name)) for e in slots if e.slot.type == "time" for v in values[e])
    near = [each for each in counts if abs(counts[each] - float(str(said.held.get(each.name, 0)))) <= _LIKELY_CHANGE]
    for likelier in (
        [each for each in slots if each.slot.type != "date"],
        [each for each in slots if (said.held.get(each.name) in values[each]) == (len(numbers) > 1 or not mends)],
        [each for each in slots if all(within_limits(value, each.slot, now) for value in values[each])],
        [each for each in slots if each.slot.type not in _HOURS or not any(12 < n < 100 for n in counts.values())],
        near if said.find("resizing") and not is_later else [],
    ):
        slots = [each for each in slots if each in likelier] or slots
    return slots


def _for_the_last_number(said: Utterance) -> Placed:
    """The answer to "do you mean 8 PM?" or "what should I change?", asked about a number that fitted several slots."""
    question = said.context.question
    if not question or not (len(question.options) == 1 or question.kind == "what_to_change") or said.mentions:
        return []
    earlier = said.context.history[-(_MOST_TURNS_BACK if question.options else 1) :]
    numbers = [m for each in earlier for m in mentions_in(said, tidied(each.user)) if m.kind == "number" and not m.unit]
    slots = _narrowed(said, [each for each in said.of_type(*COUNTS, "time") if each.name in said.held], numbers[-1:])
    named = named_slots(said, slots)
    meant = [*named] or [e for e in slots if e is not said.pending and question.options and said.answer is False]
    is_clear = len(meant) == 1 and said.says_no_more(said.whole, *named.get(meant[0], ()))
    return [(each, replace(m, start=0, end=said.whole.end)) for each in meant for m in numbers[-1:] if is_clear]
