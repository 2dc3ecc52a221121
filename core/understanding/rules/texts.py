"""Proposes values for text slots, from the words that no other slot has taken."""

from collections.abc import Iterator
from difflib import get_close_matches

from core.scenario.patterns import matches_whole, search_each
from core.understanding.clauses import Span
from core.understanding.rules.candidates import Candidate, Resolution, Sure
from core.understanding.rules.lexicon import PUNCTUATION
from core.understanding.rules.trimming import is_a_remark, is_marked, parts_between, trimmed, with_modifiers
from core.understanding.rules.utterance import Utterance
from core.understanding.rules.vocabulary import SlotWords

_MOST_PLACES = 8


def propose_named_texts(said: Utterance, result: Resolution) -> Iterator[Candidate]:
    """Values that show which slot they are for: by its pattern, its name, its old value, or an entity of its kind."""
    taken = list(result.taken)
    slots = sorted(said.of_type("text"), key=lambda each: (each is not said.pending, not said.is_open_here(each)))
    patterned = {each: each.slot.pattern.removeprefix("^").removesuffix("$") for each in slots if each.slot.pattern}
    # One search shares one time budget among all the patterns.
    searched = search_each((rf"(?<![a-z\d])(?-i:{body})(?![a-z\d])" for body in patterned.values()), said.text)
    matches = {each: [Span(*match.span())] for each, match in zip(patterned, searched, strict=True) if match}
    for each in slots:
        refused, label = _refused_value(said, each), _label(said, each, taken)
        yield from (Candidate(each, (said.held[each.name],), span, "choice") for span in refused[:1])
        if each.slot.pattern:
            parts = [span for span in matches.get(each, ()) if _is_distinctive(said, each, span, taken)]
        elif not (parts := _own_name(said, each, taken)):
            # "The food is awful" names no food, so only a name, or a slot in question, takes any words.
            takes_any = bool(refused) or bool(label and (said.reviewing or each is said.pending or each.kind == "name"))
            cut = [*taken, *refused, *(Span(0, span.end) for span in label)]
            span = _by_entity(said, each, cut, expected=each is said.pending or bool(refused or label))
            span = span or (_words_for(said, each, result, cut, bool(refused)) if takes_any else None)
            parts = [span] if span else []
        if parts:
            taken.append(whole := Span(parts[0].start, parts[-1].end))
            value = (" " if said[whole].isascii() else "").join(said[part] for part in parts)
            sure = Sure.STATED if each.slot.pattern and each is said.pending else Sure.IMPLIED
            yield Candidate(each, (value,), whole, sure=sure, explains=tuple(label))


def propose_free_text(said: Utterance, result: Resolution, beside_an_intent: bool) -> Iterator[Candidate]:
    """The words that answer a text slot's question, when nothing in them shows which slot it is for."""
    each = said.pending
    if not each or each.slot.type != "text" or result.has(each) or beside_an_intent or said.says_only("nothing"):
        return
    mends = result.revises or (said.correcting and not said.held.keys().isdisjoint(result.values))
    if result.found_any and (mends or (each.kind != "what" and said.says_no_more(said.whole, *result.explained))):
        return  # The rest merely goes with the other slots' values, as in "make it five people instead".
    if span := _words_for(said, each, result, result.taken if each.kind and not each.slot.pattern else []):
        # "보건소" is a late answer to "where?", while "교회 사람들" are people.
        places = [place for kind, place in said.named if kind in ("place", "city") and each.kind == "person"]
        is_a_place = any(span.holds(place) and place.end == span.end for place in places)
        squeezed = said[span].replace(" ", "")
        value = squeezed if each.slot.pattern and matches_whole(each.slot.pattern, squeezed) else said[span]
        yield Candidate(each, (value,), span, move="miss" if is_a_place else "give", sure=Sure.GUESSED)


def is_in_a_name(said: Utterance, choice: SlotWords, value: str, span: Span) -> bool:
    """A caller who shares a name with one of the choices has not chosen it: "Mark Jones" picks no stylist."""
    words, pending, clause = said.words, said.pending, said.clause_at(span)
    if words.occurs("gives_a_name", said.text[clause.span.start : span.start].rstrip()):
        return any(each.is_a_persons_name for each in said.slots.values())
    if not (pending and pending.is_a_persons_name) or clause.stance in ("request", "wish") or said.find("correction"):
        return False
    name = trimmed(said, pending, clause.span)
    if not (name and name.holds(span)) or is_a_remark(said, pending, name):
        return False
    is_given_name = any(words.covers("given_name", text) for meant, text in choice.synonyms if meant == value)
    return is_given_name or (name != span and words.covers("plain_name", said[name]))


def _refused_value(said: Utterance, each: SlotWords) -> list[Span]:
    """Where the slot's present value is said, and then the words that turn it down: "병원 말고", "딸은 빼 줘"."""
    held = said.held.get(each.name)
    at = said.text.lower().find(held.lower()) if isinstance(held, str) else -1
    span = Span(at, at + len(str(held)))
    if at < 0 or span.end > len(said.text) or said.text[at - 1 : at].isalnum() or not (no := said.refusal_of(span)):
        return []
    return [span, no, *(scope for _, scope, _ in said.clause_at(span).negations)]


def _is_distinctive(said: Utterance, each: SlotWords, span: Span, taken: list[Span]) -> bool:
    """A pattern of plain words or digits would match most sentences, so it needs the slot to be asked or named."""
    text, clause = said[span], said.clause_at(span)
    expected = each is said.pending or (said.places(each.called, clause) and not said.inquires(clause, span))
    stands_out = "@" in text or (any(map(str.isdigit, text)) and (expected or not (text.isdigit() or " " in text)))
    return bool(stands_out) and not any(map(span.overlaps, taken)) and not said.refusal_of(span)


def _label(said: Utterance, each: SlotWords, taken: list[Span]) -> list[Span]:
    """The "my name is" or "장소는" before its value."""
    terms = [*each.own(each.called), *each.labels, *(each.nouns if each is said.pending else ())]
    for label in said.places(terms)[:_MOST_PLACES]:
        clause, naming = said.clause_at(label), said.beside("naming", label)
        leads = naming and said.says_no_more(Span(clause.span.start, label.start), *said.find("correction", clause))
        if naming and leads and not (any(map(label.overlaps, taken)) or said.inquires(clause) or clause.negated):
            return [Span(label.start, naming.end)]
    return []


def _own_name(said: Utterance, each: SlotWords, taken: list[Span]) -> list[Span]:
    """The parts of a name within a sentence: as asked for, before anyone has asked, or once it was misheard."""
    if each is said.pending and each.is_a_persons_name:
        matches = list(said.words["spoken_name"].finditer(said.text, _restart(said)))
    elif each in [other for other in said.of_type("text") if other.kind == "name"][:1]:
        held = str(said.held.get(each.name, "")).lower()
        mends = held and (said.correcting or said.find("restart"))
        matches = list(said.words["own_name"].finditer(said.text)) if mends or not held else []
        # With no capital to show that it is a name, it must sound like the one that was misheard.
        again = [(m, m[m.lastindex or 0]) for m in said.words["true_name"].finditer(said.text) if mends]
        matches += [match for match, name in again if not name.islower() or get_close_matches(name, [held], 1, 0.5)]
    else:
        return []
    found = ([Span(*span) for span in match.regs[1:] if span[0] >= 0] for match in matches)
    free = (parts for parts in found if not any(map(parts[0].overlaps, taken)) and not said.refusal_of(parts[0]))
    return next((parts for parts in free if len(parts) > 1 or not is_a_remark(said, each, parts[0])), [])


def _by_entity(said: Utterance, each: SlotWords, taken: list[Span], expected: bool) -> Span | None:
    named = said.named if each.entity_kinds else []
    spans = [span for kind, span in named if kind in each.entity_kinds and not any(map(span.overlaps, taken))]
    spans = [
        span
        for span in spans[-_MOST_PLACES:]
        if not said.inquires(clause := said.clause_at(span), span) and not said.refusal_of(span)
        if clause.stance != "condition" and clause.time != "past" and (expected or _may_replace(said, each, span))
        if not span.end < _restart(said) <= spans[-1].start
    ]
    if not spans:
        return None
    marked = next((said.clause_at(span) for span in spans if is_marked(said, each, span)), None)
    chosen = spans[-1] if said.correcting else next(span for span in spans if marked in (None, said.clause_at(span)))
    for span in spans:
        # "딸이랑 사위" is one answer, and so is "부산 해운대 호텔".
        link = said[Span(chosen.end, span.start)].strip()
        if span.start >= chosen.end and (not link or said.words.covers("list_link", link)):
            chosen = Span(chosen.start, span.end)
    return with_modifiers(said, each, chosen, taken, expected)


def _may_replace(said: Utterance, each: SlotWords, span: Span) -> bool:
    """ "서울대병원", said by itself, tells which "병원" was meant."""
    if (held := said.held.get(each.name)) is None or said.correcting:
        return True
    narrows = each.kind == "place" and said[span].endswith(str(held)) and not said.leftovers(said.whole, span)
    return narrows or bool(said.find("request_alternative") or said.find("proposal"))


def _words_for(
    said: Utterance, each: SlotWords, result: Resolution, cut: list[Span], instead: bool = False
) -> Span | None:
    """A story is all that is told. A name, a place or a purpose is the first thing, unless it is taken back."""
    # "치과 가는 거" is a purpose, even though it also gives the place.
    shared = [named.span for named in said.named if named.kind != "date" and each.kind == "what" and not instead]
    is_short = bool(each.kind or each.slot.pattern or instead)
    cut = [Span(0, _restart(said) if is_short else 0), *(span for span in cut if not any(map(span.overlaps, shared)))]
    # A name may look like a word that says nothing: "Will".
    fillers = all(said.words.covers("filler", word.strip(PUNCTUATION)) for word in said.text.split())
    is_alone = not (result.found_any or said.phrases or fillers or instead)
    aims = [span for span in shared if not said.words.opens("after_place", said.text[span.end :])]
    parts = [part for part in parts_between(said, cut) if not said.inquires(said.clause_at(part))]
    parts = [
        part for part in parts if is_alone or said.leftovers(part, *result.explained) or any(map(part.holds, aims))
    ]
    if not is_short:
        return trimmed(said, each, Span(parts[0].start, parts[-1].end)) if parts else None
    for part in parts:
        clause, start = said.clause_at(part), max(span.end for span in cut if not span.start)
        follows_a_value = each.kind != "what" and bool(said[Span(max(clause.span.start, start), part.start)].strip())
        span = (
            trimmed(said, each, part)
            if instead or not (clause.negated or clause.time == "past" or follows_a_value)
            else None
        )
        signs = ("correction", "retraction", "sentence", "alone") if each.name in said.held else ()
        if span and not is_a_remark(said, each, span) and not any(said.words.occurs(s, said[span]) for s in signs):
            return span
    return None


def _restart(said: Utterance) -> int:
    """Where the speaker begins again: "Tom, no wait, Lisa"."""
    ends = [match.end() for match in said.words["restart"].finditer(said.text)][-_MOST_PLACES:]
    return max((end for end in ends if said.leftovers(Span(end, said.whole.end))), default=0)
