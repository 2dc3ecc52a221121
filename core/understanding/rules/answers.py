"""Proposes what a short answer gives the slot that was asked: a yes or a no, "the second one", "I don't know"."""

from collections.abc import Iterator
from itertools import takewhile

from msgspec.structs import replace

from core.understanding.clauses import Span, analyse
from core.understanding.rules.acts import clear_answer, has_reservations
from core.understanding.rules.candidates import Candidate, Move, Sure
from core.understanding.rules.utterance import Utterance
from core.understanding.rules.vocabulary import SlotWords
from core.understanding.values import choose

_LONGEST_CHOICE = 3


def propose_chosen(said: Utterance) -> list[Candidate]:
    """The answer to "in the morning or in the evening?", or to "do you mean 8 PM?"."""
    context = said.context
    if not (said.pending and context.question and (options := context.question.options)):
        return []
    if len(options) == 1 and clear_answer(said) and not said.leftovers(said.whole):
        return [Candidate(said.pending, tuple(options), said.whole)]
    chosen = choose(said.text, options, context.scenario.language, context.now)
    sure = Sure.GUESSED if len(said.text.split()) > _LONGEST_CHOICE else Sure.STATED
    return [] if chosen is None else [Candidate(said.pending, (chosen,), said.whole, sure=sure)]


def propose_short_answers(said: Utterance) -> Iterator[Candidate]:
    each, context = said.pending, said.context
    if each is None or (context.question and len(context.question.options) == 1):
        return
    answer, is_bare = clear_answer(said), not said.leftovers(said.whole)
    if answer is False and said.find("refusal") and not said.words.occurs("offer", context.last_reply):
        # "싫어" turns down an offer. To "식사는 하셨어요?" it turns down the question.
        yield Candidate(each, (), said.whole, move="decline", sure=Sure.SHORT)
    elif answer is not None and each.slot.type in ("enum", "boolean", "checklist"):
        # To "아픈 데는 없으세요?", "네" means that there is none. "아니요" is used both ways.
        asked = analyse(context.last_reply, said.words.language)[-1:]
        agrees = said.words.script["yes_agrees_with_negative"] and any(clause.negated for clause in asked)
        # A "네" often only says that the question was heard, and the answer comes after it.
        rest = (c for c in said.clauses if c.stance == "fact" and not c.past_tense and not said.says_no_more(c.span))
        strays = each.asks_of_the_past and any(said.has_a_verb(clause.span) for clause in rest)
        doubtful = strays or has_reservations(said, strictly=not each.is_report) if answer else agrees
        if values := each.yes if answer and not agrees else each.no:
            yield Candidate(each, values, Span(0, 0), move="ask" if doubtful else "give", sure=Sure.SHORT)
    if (nothing := said.says_only("nothing", *said.places(each.topic))) or (answer is False and is_bare):
        move: Move = "ignore" if each.slot.required else "decline"
        yield Candidate(each, (), (nothing or [said.whole])[0], move=move, sure=Sure.GUESSED, explains=(said.whole,))
    if each.slot.type == "enum":
        yield from _by_place(said, each)


def _by_place(said: Utterance, each: SlotWords) -> Iterator[Candidate]:
    """ "The second one", of the values that the question listed, or a number that is itself a value."""
    context, question = said.context, said.context.last_reply.lower()
    for mention in said.mentions[-1:]:
        values = tuple(str(number) for number in mention.readings if str(number) in each.slot.synonyms)
        if mention.kind == "number" and values and not said.leftovers(said.whole, mention.span):
            yield Candidate(each, values, mention.span)
    places = sorted((question.rfind(text.lower()), value) for value, text in each.synonyms if text.lower() in question)
    listed = list(dict.fromkeys(value for _, value in places))
    if len(listed) > 1 and (chosen := choose(said.text, listed, context.scenario.language, context.now)):
        yield Candidate(each, (chosen,), said.clauses[-1].span, "choice", sure=Sure.GUESSED)


def for_items(said: Utterance, each: SlotWords, found: list[Candidate]) -> Iterator[Candidate]:
    """Gives a checklist's answers to the items named beside them; else to all the rest, or to those asked about."""
    places = [(item, span) for item, term in each.items for span in said.places([term])]
    places = [(item, span) for item, span in places if not any(o != span and o.holds(span) for _, o in places)]
    question, held = said.context.question, said.held.get(each.name)
    rest = [item for item in dict(each.items) if item not in dict(places)]
    unanswered = [item for item in rest if not (isinstance(held, dict) and item in held)]
    asked = [item for item in rest if item in question.items] if question and question.items else unanswered
    # In "와파린, 관절약 다 먹었어" the first clause only names an item.
    naming = [c for c in said.clauses if not c.negated and not said.leftovers(c.span, *(span for _, span in places))]
    for candidate in found:
        clause = said.clause_at(candidate.span)
        near = [clause, *takewhile(naming.__contains__, reversed(said.leading_to(clause)[:-1]))]
        near += [c for c in naming if c.span.start == clause.span.end + 1 and said.words.opens("list_link", c.text)]
        everything = said.find("all", clause)
        known = (candidate.span, *candidate.explains, *everything)
        beside = [(item, at) for item, at in places if said.clause_at(at) in near and candidate.sure != Sure.SHORT]
        items = [item for item, at in beside if at == candidate.span or not said.beside("excluded", at)]
        if candidate.move == "decline":
            yield candidate
        elif not items and everything and candidate.sure != Sure.SHORT:
            items = unanswered if places else asked or rest
        elif not places and each is said.pending:
            whole = said.whole if candidate.sure == Sure.SHORT else clause.span
            items = asked if len(asked) == 1 or said.says_no_more(whole, *known) else []
        yield from (replace(candidate, item=item, explains=known) for item in items)
