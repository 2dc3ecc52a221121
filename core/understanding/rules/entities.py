"""The people, places, foods, events, things and dates that a text names."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from core.understanding.clauses import Span, analyse
from core.understanding.models import MOST_ENTITIES, Entity
from core.understanding.rules.lexicon import Lexicon, lexicon, tidied
from core.understanding.values import Mention, find_values

_KINDS = ("period", "city", "place", "event", "person", "food", "thing")
_MARKED = ("place", "person")
_TYPES = {"city": "place", "period": "date"}
_LONGEST_ENTITY = 200


class Named(NamedTuple):
    kind: str
    """An entity type, `city` or `period`."""
    span: Span


def find_entities(text: str, language: str, now: datetime, told: Sequence[Entity] = ()) -> list[Entity]:
    """Without what the speaker denies, as in "not Friday, Saturday", and with the others that a model `told` of."""
    text, words = tidied(text), lexicon(language)
    denied = [scope for clause in analyse(text, language) for _, scope, _ in clause.negations]
    named = find_named(text, words, find_values(text, language, now))
    found = {text[slice(*span)][:_LONGEST_ENTITY]: kind for kind, span in named if not any(map(span.overlaps, denied))}
    own = [Entity.model_validate({"text": said, "type": _TYPES.get(kind, kind)}) for said, kind in found.items()]
    return [*own, *(each for each in told if not any(each.text in said for said in found))][:MOST_ENTITIES]


def find_named(text: str, words: Lexicon, mentions: Sequence[Mention]) -> list[Named]:
    """In the order said. Of two that overlap, a date wins, and then the longer."""
    moments = [each.span for each in mentions if each.kind in ("date", "time", "datetime") and not each.weak]
    dates = [Named("date", span) for span in moments if not words.covers("casual_time", text[slice(*span)])]
    known = [Named(kind, Span(*match.span("it"))) for kind in _KINDS for match in words[kind].finditer(text)]
    # Any word with a marker such as "에서" may be one, if no pattern above knows it as something else.
    marked = [Named(kind, Span(*m.span("it"))) for kind in _MARKED for m in words[f"marked_{kind}"].finditer(text)]
    kept: dict[int, Named] = {}
    for named in [*dates, *sorted(known, key=lambda each: each.span.start - each.span.end), *marked]:
        if kept.keys().isdisjoint(range(*named.span)):
            kept |= dict.fromkeys(range(*named.span), named)
    return sorted(set(kept.values()), key=lambda each: each.span)
