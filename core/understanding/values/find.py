"""Finds the values in a sentence. Of phrases that overlap, the speaker meant the leftmost and then the longest."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from core.understanding.values.chart import Chart, chart_of
from core.understanding.values.mention import GUESS, IDIOM, Fields, Mention, Phrase, Prefer
from core.understanding.values.readings import kind_of, resolve

_VALUES = ("when", "phone", "number", "pressure", GUESS)
# How many characters away a word such as "dinner" still says which half of the day an hour is in.
_CUE_DISTANCE = 60
# A phrase of this many letters is no accident, even with no space around it.
_UNMISTAKABLE_LENGTH = 4
# How much politeness and punctuation may surround a phrase that counts only as a whole answer.
_ALONE_MARGIN = 20


def find_values(
    text: str, language: str, now: datetime, prefer: Prefer = "future", also: Sequence[str] = (), asked: str = ""
) -> list[Mention]:
    """Every value in composed (NFC) text, in order, including those that the speaker takes back.

    `also` names more symbols of the grammar to look for. The question that was `asked` may tell the half of the day.
    """
    chart, found = chart_of(text, language), []
    values = list(select(chart, (*_VALUES, *also)))
    has_an_hour = any("hour" in each.fields for phrases in values for each in phrases)
    cues = [best for best, *_ in select(chart, ("cue",))] if has_an_hour else []
    for phrases in values:
        best = phrases[0]
        senses = tuple(each.fields | _cue(each, cues, asked, language) for each in phrases)
        kind = "piece" if best.symbol in also and "value" not in best.fields else kind_of(best.fields)
        possible = () if kind == "piece" else resolve(senses[0], kind, now, prefer).possible
        unit = next((sense.get("unit") for sense in senses if "value" in sense), None)
        if possible or kind == "piece":
            doubtful = _is_doubtful(chart, best, now)
            found.append(Mention(kind, *chart.span(best), possible, unit, best.weak, doubtful, senses))
    return found


def select(chart: Chart, symbols: Sequence[str]) -> Iterator[list[Phrase]]:
    """For each chosen span in text order, its phrases of these symbols: by rank, then in the order of `symbols`."""
    order = {symbol: place for place, symbol in enumerate((IDIOM, *symbols))}
    taken_to = 0
    for start in (each for each in chart.starts if _may_start(chart.text, each, taken_to)):
        phrases = [
            phrase
            for phrase in chart.at(start, order)
            if "alone" not in phrase.fields or _is_whole_answer(chart, phrase)
        ]
        ends = [p.end for p in phrases if _starts_well(chart, p, start == taken_to) and _ends_well(chart, p, symbols)]
        if ends:
            taken_to = max(ends)
            longest = [phrase for phrase in phrases if phrase.end == taken_to]
            longest.sort(key=lambda phrase: (phrase.fields.get("rank", 0), order[phrase.symbol], phrase.weak))
            if not longest[0].void:
                yield [phrase for phrase in longest if not phrase.void]


def _is_whole_answer(chart: Chart, phrase: Phrase) -> bool:
    """Some words are a value only with nothing else around them: "sat", 오일."""
    before, after, edge = chart.text[: phrase.start], chart.text[phrase.end :], chart.grammar.edge
    is_short = max(len(before), len(after)) <= _ALONE_MARGIN
    return bool(is_short and edge("before_answer").fullmatch(before) and edge("after_answer").fullmatch(after))


def _may_start(text: str, start: int, taken_to: int) -> bool:
    """Not at the last syllable of another word, as in 편한 시간."""
    is_last = text[start - 1 : start].isalnum() and text[start + 1 : start + 2] == " " and not text[start].isascii()
    return start == taken_to or (start > taken_to and not is_last)


def _starts_well(chart: Chart, phrase: Phrase, follows_value: bool) -> bool:
    text, start = chart.text, phrase.start
    if not text[start - 1 : start].isalnum():
        return True
    if text[start - 1].isascii() or phrase.weak:
        return False
    if follows_value or text[start].isascii():
        return True
    return _is_unmistakable(text, phrase) or bool(chart.grammar.edge("lead_in").match(text, start - 1))


def _ends_well(chart: Chart, phrase: Phrase, symbols: Sequence[str]) -> bool:
    text, end = chart.text, phrase.end
    if not text[end : end + 1].isalnum() or chart.grammar.edge("copula" if phrase.weak else "particle").match(
        text, end
    ):
        return True
    # After a space, it is the first syllable of another word: 세 시 반찬.
    if phrase.weak or phrase.void or text[end - 1 : end + 1].isascii() or text[end - 2 : end - 1] == " ":
        return False
    goes_on = any(not following.weak for following in chart.at(end, symbols))
    return goes_on or text[phrase.start].isascii() or _is_unmistakable(text, phrase)


def _is_unmistakable(text: str, phrase: Phrase) -> bool:
    return "sure" in phrase.fields or len(text[phrase.start : phrase.end].replace(" ", "")) >= _UNMISTAKABLE_LENGTH


def _is_doubtful(chart: Chart, phrase: Phrase, now: datetime) -> bool:
    """Whether its rule says so, or it is a time in a zone that cannot be turned into the session's."""
    if "hour" not in phrase.fields:
        return "doubtful" in phrase.fields
    edge, text = chart.grammar.edge, chart.text
    before = edge("zone_before").search(text, max(phrase.start - _CUE_DISTANCE, 0), phrase.start)
    return bool(before or edge("zone_after").match(text, phrase.end) or ("zone" in phrase.fields and not now.tzinfo))


def _cue(phrase: Phrase, cues: list[Phrase], asked: str, language: str) -> Fields:
    """The part of the day that the nearest word tells, or else the question."""
    if "hour" not in phrase.fields:
        return {}
    near = [cue for cue in cues if max(cue.start - phrase.end, phrase.start - cue.end) <= _CUE_DISTANCE]
    near.sort(key=lambda cue: max(cue.start - phrase.end, phrase.start - cue.end))
    told = near or [best for best, *_ in select(chart_of(asked, language), ("cue",))][-1:]
    return {"cue": told[0].fields["part"]} if told else {}
