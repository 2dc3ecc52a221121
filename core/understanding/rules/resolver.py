"""The one place that decides among candidates. When in doubt it asks, or leaves the slot empty."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from core.base import SlotValue
from core.understanding.rules.candidates import Candidate, Resolution, Sure
from core.understanding.rules.utterance import Utterance
from core.understanding.rules.vocabulary import SlotWords
from core.understanding.rules.weighing import weighed_together

# The last few for a slot decide, and the rest would only cost time.
_MOST_CANDIDATES = 40


def resolve(said: Utterance, proposed: Iterable[Candidate]) -> Resolution:
    groups: defaultdict[tuple[SlotWords | str, str | None], list[Candidate]] = defaultdict(list)
    for candidate in sorted(proposed, key=lambda each: each.span):
        groups[candidate.target, candidate.item].append(candidate)
    groups.update({key: weighed_together(said, group[-_MOST_CANDIDATES:]) for key, group in groups.items()})
    giving = [each for group in groups.values() for each in group if each.move == "give"]
    result = Resolution()
    for (target, item), group in sorted(groups.items(), key=lambda each: each[0][0] is said.pending):
        rivals = [*giving, *(each for each in group if each.move == "refuse")]
        standing = [each for each in group if not any(_beats(rival, each) for rival in rivals)]
        if isinstance(target, SlotWords):
            _settle(said, target, item, standing, result)
        elif target == "intent":
            _settle_intent(standing, result)
        else:
            result.acts = {str(each.values[0]) for each in standing}
            result.explained += [each.span for each in standing]
    changed = [name for name, value in result.values.items() if said.held.get(name) != value]
    if result.missed and not changed:
        # It only answers an earlier question again, so this one is asked once more.
        result.values.clear()
    replaced = [name for name in changed if _replaces(result.values[name], said.held.get(name))]
    result.revises = bool(result.cleared or replaced) or not said.held.keys().isdisjoint(result.ambiguous)
    return result


def _beats(rival: Candidate, other: Candidate) -> bool:
    """Whether `rival` has the better right to words that both rest on."""
    if rival is other or not rival.span.overlaps(other.span):
        return False
    longer, ends = rival.span.holds(other.span) and rival.span != other.span, (("goodbye",), ("stop",))
    if rival.move == "refuse":
        # "심하게 아프진 않아" denies the whole synonym, and with it any shorter one for the same value.
        return longer and rival.values == other.values and not other.negated
    if rival.target is other.target:
        is_better = longer or (rival.span == other.span and rival.rank > other.rank)
        return is_better and rival.item == other.item and rival.sure >= other.sure
    if not isinstance(rival.target, SlotWords):
        # "That's all for today" chooses no day, and a mere likeness does not undo a goodbye.
        return rival.values in ends and (longer if isinstance(other.target, SlotWords) else other.sure == Sure.GUESSED)
    if other.target == "act":
        # The author's synonym wins over a built-in reading.
        return rival.rank > 0 and rival.span.holds(other.span) and other.values[0] not in ("yes", "no")
    # The "아침" of "내일 아침 일곱 시" is part of a time. A synonym of two slots goes to neither on a tie.
    return other.rank > 0 and (
        rival.target.is_measured if longer else rival.span == other.span and rival.rank >= other.rank
    )


def _settle_intent(group: list[Candidate], result: Resolution) -> None:
    ruled_out = [each.values for each in group if each.move in ("ignore", "refuse") and each.sure > Sure.GUESSED]
    meant = [c for c in group if c.move == "give" and (c.sure > Sure.GUESSED or c.values not in ruled_out)]
    result.near_miss = not meant and any(each.move == "ask" for each in group)
    if chosen := max(meant, key=lambda each: (each.sure, each.span.end - each.span.start), default=None):
        rivals = [each for each in meant if each.sure == chosen.sure and not chosen.span.holds(each.span)]
        result.intent = str(chosen.values[0])
        result.unsure |= any(each.values != chosen.values for each in rivals)
        result.explained += [chosen.span] if chosen.sure > Sure.GUESSED else []
        result.guessed |= chosen.sure == Sure.GUESSED


def _settle(said: Utterance, each: SlotWords, item: str | None, group: list[Candidate], result: Resolution) -> None:
    held, live = said.held.get(each.name), _live(said, each, group, result)
    offers, moves = [c for c in live if c.move in ("give", "ask")], {candidate.move for candidate in live}
    refused = [value for candidate in group if candidate.move == "refuse" for value in candidate.values]
    readings = _readings(said, each, offers, result) or (each.listing("dont_know")[:1] if "unknown" in moves else ())
    kept = held if isinstance(held, list) else []
    takes_back = any(candidate.move == "clear" for candidate in group) or (item is None and held in refused)
    if (takes_back and held is not None and not readings) or any(value in kept for value in refused):
        result.cleared.append(each.name)
        readings = [value for value in (*kept, *readings) if value not in refused and not takes_back]
    if each.slot.multiple and readings:
        result.values[each.name] = list(dict.fromkeys(map(str, readings)))
    elif len(readings) == 1 and "ask" not in moves:
        answers, [one] = result.values.get(each.name), readings
        earlier = answers if isinstance(answers, dict) else {}
        result.values[each.name] = one if item is None or isinstance(one, list | dict) else {**earlier, item: one}
    elif readings and item is None:
        result.ambiguous[each.name] = list(readings)
    elif not offers and item is None:
        result.partial.update((each.name, str(c.values[0])) for c in live if c.move == "begin")
        result.declined += [each.name] if moves & {"unknown", "decline"} else []
    _account(said, each, group, live[0].sure if live else None, result)


def _live(said: Utterance, each: SlotWords, group: list[Candidate], result: Resolution) -> list[Candidate]:
    """The surest of the candidates that the speaker has not taken back."""
    # The "아니" of "아니, 무릎이 아니라 허리야" goes with an earlier answer.
    mends = any(name in said.held for name in (*result.values, *result.cleared) if name != each.name)
    # "응, 밥 먹었어" is no yes about the medicine.
    strays = any(c.move in ("miss", "ignore") and said.clause_at(c.span).whose != "listener" for c in group if c.like)
    strays = strays or any(candidate.move == "miss" for candidate in group)
    live = [c for c in group if c.move in ("give", "ask", "unknown", "decline", "begin")]
    live = [c for c in live if c.sure != Sure.SHORT or not (mends or (strays and c.values == each.yes))]
    for at in range(len(live) - 1, 0, -1):
        if Sure.SHORT not in (live[at - 1].sure, live[at].sure) and said.repair_between(
            live[at - 1].span, live[at].span
        ):
            result.explained += [span for span in said.find("repair") if span.end <= live[at].span.start]
            live = [*live[: (at - 1) * each.slot.multiple], *live[at:]]
            break
    if live and live[-1].like and said.words.occurs("second_thoughts", said.after(live[-1].span)):
        # "괜찮아 아니 사실은…" takes the answer back, even if the new one is not understood.
        live[-1] = replace(live[-1], move="ask")
    best = max((candidate.sure for candidate in live), default=Sure.GUESSED)
    return [
        candidate for candidate in live if candidate.sure >= (min(best, Sure.IMPLIED) if each.slot.multiple else best)
    ]


def _readings(said: Utterance, each: SlotWords, offers: list[Candidate], result: Resolution) -> list[SlotValue]:
    """What is left of several values for one slot. If more than one is, the bot asks."""
    if len({str(offer.values) for offer in offers}) > 1 and offers[-1].claim == "report" and not each.slot.multiple:
        result.guessed = True
        # How things are counts for more than how they were, and a no takes back a yes.
        now = [offer for offer in offers if not said.clause_at(offer.span).past_tense]
        offers = offers[-1:] if offers[-1].values == each.no else offers if each.yes else now or offers
        if not each.yes and each.asks_about("health"):
            # Of two complaints, the value that the author listed last counts.
            scale = list(each.slot.synonyms)
            offers = [offer for offer in offers if not offer.negated or offer.values[0] == scale[-1]] or offers
            offers = [max(offers, key=lambda offer: scale.index(str(offer.values[0])))]
    values = [value for offer in offers for value in offer.values]
    return [value for at, value in enumerate(values) if value not in values[:at]]


def _account(said: Utterance, each: SlotWords, group: list[Candidate], best: Sure | None, result: Resolution) -> None:
    """Notes which words are explained, and how far the slot's reading can be trusted."""
    decided = result.has(each) or each.name in result.cleared
    used = [c for c in group if c.move not in ("ignore", "miss") and (decided or (c.move == "refuse" and c.values))]
    result.taken += [c.span for c in used if c.sure > Sure.SHORT and c.move in ("give", "ask", "refuse")]
    result.explained += [span for c in used if decided and c.sure > Sure.GUESSED for span in (c.span, *c.explains)]
    is_guessed = best == Sure.GUESSED or (best == Sure.IMPLIED and each.slot.type == "text")
    result.guessed |= is_guessed and each.name in result.values
    result.missed |= each is said.pending and not decided and any(c.move == "miss" for c in group)
    plain = any(c.sure == Sure.STATED and (c.values or c.move == "miss") and c.claim != "as_said" for c in group)
    if plain and best in (Sure.STATED, None) and each.name not in result.ambiguous:
        result.sure.add(each.name)


def _replaces(value: SlotValue, held: SlotValue | None) -> bool:
    """A list grows, and so do a checklist's answers."""
    if isinstance(held, dict) and isinstance(value, dict):
        return any(held.get(key, answer) != answer for key, answer in value.items())
    return held is not None and not isinstance(held, list)
