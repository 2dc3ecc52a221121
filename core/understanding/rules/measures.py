"""Proposes the one value that stands, of all the numbers, dates and times that were said for a slot."""

from collections.abc import Iterator
from enum import IntEnum

from msgspec.structs import replace

from core.base import SlotValue
from core.language import pack
from core.understanding.clauses import Span
from core.understanding.rules.candidates import Candidate, Move
from core.understanding.rules.lexicon import PUNCTUATION
from core.understanding.rules.placing import COUNTS, MOMENTS, is_plain, mentions_in, placed, repairs, with_ending
from core.understanding.rules.utterance import Utterance
from core.understanding.rules.vocabulary import SlotWords
from core.understanding.rules.weighing import weighed
from core.understanding.values import Mention, readings_for
from core.understanding.values.joining import YEAR
from core.understanding.values.slots import gathered

_MOST_PIECES, _MOST_LINKING_WORDS = 6, 1


class _Weight(IntEnum):
    ASIDE = 0
    """It is refused, asked about, or of another matter."""
    DOUBTFUL = 1
    """It may be a day on which they cannot: "I see the dentist on Monday"."""
    EARLIER = 2
    """It is how things were, or usually are."""
    TOLD = 3
    PLAIN = 4


def propose_measures(said: Utterance) -> Iterator[Candidate]:
    found = placed(said)
    for each in dict(found):
        mentions = [mention for taker, mention in found if taker is each]
        yield from _candidates(said, each, mentions) if each else [Candidate("act", ("unplaced",), mentions[-1].span)]


def _candidates(said: Utterance, each: SlotWords, mentions: list[Mention]) -> Iterator[Candidate]:
    """Every mention that stands proposes the same value, so that the resolver knows all their words to be explained."""
    weights: dict[Span, _Weight] = {}
    standing, rivals, doubted = [], list[Mention](), []
    for last, mention in zip([None, *mentions], mentions, strict=False):
        mending = [Span(last.end, mention.start)] if last and repairs(said, last, mention) else []
        labels = said.places([*each.labels, *each.called], said.clause_at(mention.span))
        values = readings_for(mention, each.slot, said.context.now, said.held.get(each.name))
        span = _with_spent_denials(said, last, mention) if last else mention.span
        candidate = Candidate(each, values, span, "choice", explains=(*labels, *mending))
        listed = [m for m in mentions if said.words.covers("list_link", said.text[mention.end : m.start].strip())]
        is_given = weighed(said, candidate).move == "give" and not any(said.refusal_of(m.span) for m in listed)
        # Of "from two to four" the start is meant, unless it is a change.
        follows = last and not mending and len(said.text[last.end : mention.start].split()) <= _MOST_LINKING_WORDS
        ends = follows and mention.kind in MOMENTS and said.beside("stretch", mention.span)
        weights[mention.span] = weight = _weight(said, each, mention) if is_given and not ends else _Weight.ASIDE
        if not weight:
            yield replace(candidate, claim="as_said", move="ignore") if is_given else candidate
            continue
        if weight == _Weight.DOUBTFUL or mention.doubtful or said.beside("unsure", mention.span):
            doubted.append(mention)
        weights[mention.span] = max(weight, weights[last.span]) if last and mending else weight
        standing.append(candidate)
        rivals = [*(other for other in rivals if not (mending and other is last)), mention]
    if best := [mention for mention in rivals if weights[mention.span] == max(weights.values())]:
        # A weightier mention replaces what it names. "Not next Friday, Saturday" still tells the week.
        kept = [
            m for m in mentions if weights[m.span] or (m.kind in (best[0].kind, "datetime") and m.end < best[0].end)
        ]
        kept = [m for m in kept if m in best or not (said.clause_at(m.span).past_tense and _is_of_another_day(said, m))]
        values, move = _outcome(said, each, sorted(kept, key=lambda mention: weights[mention.span]), best)
        # "Not Monday, but at three" does not say that it is today.
        days = [m for m in mentions if m.kind == "date" and best[-1].kind == "time"]
        is_doubted = best[-1] in doubted or any(day in doubted or not weights[day.span] for day in days[-1:])
        is_doubted |= best == mentions and each.slot.type in ("date", "datetime") and _recalls(said, best[-1], values)
        move = "ask" if move == "give" and is_doubted else move
        yield from (replace(one, values=values, move=move) for one in standing)


def _recalls(said: Utterance, mention: Mention, values: tuple[SlotValue, ...]) -> bool:
    """ "지난번엔 7월 10일이었어" does not name next July. English tense is read too loosely for this: "Sat at 5"."""
    clause, is_to_come = said.clause_at(mention.span), any(str(v) > said.context.now.isoformat() for v in values)
    is_past = clause.past_tense and bool(said.words.script["verb_ending"])
    return is_to_come and is_past and not said.find("arranged", clause)


def _with_spent_denials(said: Utterance, last: Mention, mention: Mention) -> Span:
    """In "five no six" and "not five six", the denial is of the five. Within a candidate's words it is harmless."""
    cues = [cue for cue in said.denials(mention.span) if cue.end <= mention.start]
    spent = all(cue.end + 1 == last.start or said.words.covers("repair", said[cue]) for cue in cues)
    is_listed = said.words.covers("list_link", said.text[last.end : mention.start].strip())
    return Span(min(cues).start, mention.end) if cues and spent and not is_listed else mention.span


def _outcome(
    said: Utterance, each: SlotWords, mentions: list[Mention], best: list[Mention]
) -> tuple[tuple[SlotValue, ...], Move]:
    """The value that the mentions make together, those to ask between, or the words of one that is only begun."""
    now, question, clause = said.context.now, said.context.question, said.clause_at(best[-1].span)
    words = question.partial.split("; ") if question and question.partial and each is said.pending else []
    begun, held = [m for piece in words for m in mentions_in(said, piece)], None if words else said.held.get(each.name)
    values, fields = gathered([*begun, *mentions], each.slot, now, held)
    either = said.find("either")
    alike = [readings_for(m, each.slot, now, held) for m in best if either or m.kind == best[-1].kind != "piece"]
    if (either and len(best) > 1) or len({str(readings) for readings in alike if readings}) > 1:
        # "Two in the morning and one at night" is neither two nor one.
        return (sum(alike, ()), "ask") if any(alike) and (either or each.slot.type in MOMENTS) else ((), "ignore")
    if each.slot.type in COUNTS:
        periods = [said.words.compile(each) for each in pack(said.words.language, "entities")["periods"].values()]
        asked, given = ({period for period in periods if period.search(text)} for text in (each.wording, clause.text))
        # A month's income is not a year's. Words are refused, and so the slot's `invalid` says what is wanted.
        values = (clause.text.strip(PUNCTUATION),) if asked and given and asked.isdisjoint(given) else values
        return values, "give" if values else "ignore"
    if values and (YEAR & fields.keys() or not said.words.occurs("asks_for_a_year", each.wording)):
        return values, "give"
    # With its ending, so that 백삼십이요 reads the same again.
    words += [said[with_ending(said, mention)] for mention in mentions]
    may_begin = fields and held is None and (each is said.pending or said.is_open_here(each))
    return (("; ".join(words[-_MOST_PIECES:]),), "begin") if may_begin else ((), "ignore")


def _weight(said: Utterance, each: SlotWords, mention: Mention) -> _Weight:
    clause, is_a_moment = said.clause_at(mention.span), each.slot.type in MOMENTS
    # Where a slot asks what the matter is, any matter's day is the one.
    is_a_diary = any(other.kind == "what" for other in said.slots.values())
    is_stale = not is_a_moment and _is_of_another_day(said, mention)
    if _is_of_another_matter(said, each, mention, is_a_diary) or (is_stale and each.asks_about("today")):
        return _Weight.ASIDE
    looks_back = each.asks_of_the_past or each.slot.prefer == "past"
    # What was changed, as in 26일로 미뤘어, is how things now stand.
    is_still_so = looks_back or not clause.past_tense or bool(said.find("correction", clause))
    is_current = clause.time != "habit" and is_still_so and not is_stale
    # Only where something is being agreed on does "I work on Monday" speak against the day.
    books = not looks_back and any(said.words.occurs("booking", other.wording) for other in said.slots.values())
    is_arranged = bool(said.find("arranged", clause))
    # "We used to come on Sundays" and "my neighbour had a table for six" book nothing.
    if books and (clause.time == "past" or (clause.past_tense and clause.whose == "other" and clause.subjects)):
        return _Weight.DOUBTFUL if is_arranged and each is said.pending else _Weight.ASIDE
    # A denial that is of no other value may be of this one: "Saturday won't work".
    denials = [scope for cue, scope, _ in clause.negations if cue in said.cues(clause) and clause.stance == "fact"]
    if is_a_moment and any(not any(scope.overlaps(other.span) for other in said.mentions) for scope in denials):
        return _Weight.DOUBTFUL if is_a_diary else _Weight.ASIDE
    if is_plain(said, each, mention):
        return _Weight.PLAIN if is_current else _Weight.EARLIER
    is_foreign = clause.whose == "other" and not said.words.occurs("asks_about_others", each.wording)
    is_chosen = clause.stance in ("request", "wish", "question") or said.find("choosing", clause)
    # "In San Jose on the 12th" and "four people tomorrow" are all about the task.
    kinds = {kind for kind, at in [*said.named, *((m.unit, m.span) for m in said.mentions)] if clause.span.holds(at)}
    wanted = {kind for e in said.slots.values() if e is not each for kind in (*e.entity_kinds, *e.units)}
    task = " ".join(other.wording for other in said.slots.values()).lower()
    is_its_subject = any(len(said[subject]) > 3 and said[subject] in task for subject in clause.subjects)
    is_on_task = is_its_subject or kinds & wanted - {"person", "date"}
    is_told = is_a_diary or is_on_task or is_chosen or is_arranged or not (books or is_foreign)
    # "I need 2 high chairs" is no party of two.
    is_bare = mention.kind == "number" and not (mention.unit or said.beside("counting", mention.span))
    is_bare = is_bare and not said.places(each.topic, clause)
    overwrites = each.name in said.held and not said.correcting
    if is_told if is_a_moment else not is_bare and (is_chosen or is_on_task or not overwrites):
        return _Weight.TOLD if is_current else _Weight.EARLIER
    is_unasked = said.pending not in (None, each) and not said.places(each.topic, clause)
    return _Weight.ASIDE if is_unasked or (is_foreign and each is not said.pending) else _Weight.DOUBTFUL


def _is_of_another_day(said: Utterance, mention: Mention) -> bool:
    """By the day named last before it in its clause, or else after it: "eight yesterday", 어제는 팔 점 오늘은 오 점."""
    clause, today = said.clause_at(mention.span).span, said.context.now.date().isoformat()
    days = [(m.span, str(m.readings[0])[:10]) for m in said.mentions if m.kind in ("date", "datetime") and not m.weak]
    days = sorted(e for e in [*days, *((s, "") for kind, s in said.named if kind == "period")] if clause.holds(e[0]))
    return any(day < today for _, day in [each for each in days if each[0] < mention.span][-1:] or days[:1])


def _is_of_another_matter(said: Utterance, each: SlotWords, mention: Mention, is_a_diary: bool) -> bool:
    """A son's age, a debt, one of the party, a remark about today, or a limit: "before 8" is not 8."""
    span, words, clause = mention.span, said.words, said.clause_at(mention.span)
    if said.beside("another_matter", span):
        return not is_a_diary and not any(words.occurs("matters", other.wording) for other in said.slots.values())
    if "people" in each.units:
        return bool(said.beside("a_part", span)) and not words.occurs("age_group", each.wording)
    if each.slot.type not in MOMENTS:
        is_foreign = clause.whose == "other" and not words.occurs("asks_about_others", each.wording)
        is_not_now = clause.time == "past" or (clause.time == "future" and "age" in each.units)
        return (is_foreign or is_not_now) and mention.unit not in ("items", "nights") and each.slot.type != "phone"
    # "내일 여덟 시 전에" is still tomorrow.
    is_a_limit = said.beside("limit", span) or words.occurs("limit_within", said[span])
    if is_a_limit and (each.slot.type, mention.kind) != ("date", "datetime"):
        return not words.occurs("asks_for_a_limit", each.wording)
    is_asked = each is said.pending or said.reviewing
    if len(said.mentions) > 1 and words.covers("passing_time", said[span]):
        return True
    if each.slot.prefer == "past":
        return clause.time == "future" or not (is_asked or said.places(each.topic))
    is_idle = clause.stance not in ("request", "wish") and not said.correcting and said.leftovers(clause.span, span)
    is_casual = is_idle and words.covers("casual_time", said[span]) and len(said.mentions) == 1 and not said.named
    return not is_asked and bool(is_casual or (clause.past_tense and not said.find("arranged", clause)))
