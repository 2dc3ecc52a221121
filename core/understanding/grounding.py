"""Adds to the rules' reading what a model found, as far as the user's own words bear it out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from core.base import composed
from core.errors import Outage
from core.language import pack
from core.scenario.conditions import END_INTENT
from core.scenario.metadata import checklist_items
from core.scenario.models import FOLLOWUP_INTENT, NO_INTENT, OPT_IN_INTENTS, Intent
from core.understanding.by_model import choices_of, step_of
from core.understanding.clauses import Clause, Span, Words, analyse, tokens
from core.understanding.concerns import Concern, find_concerns
from core.understanding.models import MOST_ENTITIES, Context, Entity, NluResult, Question, Understanding
from core.understanding.rules import is_negative, understand_by_rules
from core.understanding.rules.vocabulary import slots_of
from core.understanding.values import find_values, read_value

_LONGEST_NAME, _LONGEST_QUOTE, _MOST_FINDINGS = 5, 200, 30
_ASKING = ("question", "request")


class Quote(NamedTuple):
    """A finding whose words are in the utterance. `name` is a slot's, or a kind with its colon, such as `act:`."""

    name: str
    option: str
    number: str
    span: Span
    words: str
    clauses: list[Clause]


def shares_a_word(text: str, others: Iterable[str], language: str) -> bool:
    return any(topic_words(text, language) & topic_words(other, language) for other in others)


@cache
def _cue_words(name: str, language: str) -> Words:
    return Words({name: pack(language, "grounding")["cues"][name]}, language)


@lru_cache(maxsize=512)
def topic_words(text: str, language: str) -> frozenset[str]:
    ignored = pack(language, "grounding")["function_words"].split()
    return frozenset(each.lemma for each in tokens(text, language)).difference(ignored)


class Grounding:
    """It never takes away what the rules read. Where the model disagrees, the bot asks."""

    def __init__(self, text: str, context: Context, guess: NluResult, likely_intents: Sequence[str] = ()) -> None:
        self._text, self._context, self._guess, self._likely = text, context, guess, likely_intents
        self._scenario, self._language, self._pending = context.scenario, context.scenario.language, context.pending
        self._slots: dict[str, Any] = dict(guess.understanding.slots)
        self._doubtful, self._step = dict(guess.ambiguous), step_of(context)

    def reading(self, answer: dict[str, Any]) -> NluResult:
        if not isinstance(found := answer.get("found"), list):
            raise Outage("the understanding broke its schema")
        quotes = [q for each in found[:_MOST_FINDINGS] if isinstance(each, dict) for q in self._located(each)]
        settled = {*self._guess.sure, *self._guess.ambiguous, *self._guess.partial, *self._guess.understanding.declined}
        for name in (name for name in self._step.slots if name not in settled):
            self._take(name, [q for q in quotes if q.name == name and len(q.words) < _LONGEST_QUOTE])
        reading, concerns = self._guess.meaning(slots=self._slots), dict[str, Concern]()
        for quote in quotes:
            reading = reading.meaning(**self._meaning(quote, reading.understanding))
            for clause in (each for each in quote.clauses if quote.name == "concern:" and each.is_own_fact):
                # A weak model takes any talk of oneself for a trouble.
                if any(each.unable for each in clause.negations) or self._has_cue("concern", clause):
                    concerns.setdefault(quote.option, Concern(topic=quote.option, quote=clause.text[:_LONGEST_QUOTE]))
        return replace(reading, tier="model", complete=True, concerns=(*concerns.values(),), ambiguous=self._doubtful)

    def _located(self, finding: dict[str, Any]) -> Iterator[Quote]:
        """Spacing, punctuation and case may differ, but "Tom" is not in "tomorrow"."""
        said, label, number = (composed(str(finding.get(key, ""))) for key in ("said", "means", "number"))
        letters = [letter for letter in said if letter.isalnum()]
        pattern = r"(?i)(?<![a-z0-9])" + r"[\W_]*".join(letters) + r"(?![a-z])"
        match = re.search(pattern, self._text) if 0 < len(letters) <= len(self._text) else None
        if match and label in self._step.labels:
            span, (name, *option) = Span(*match.span()), re.split("=|(?<=:)", label, maxsplit=1)
            clauses = [each for each in analyse(self._text, self._language) if each.span.overlaps(span)]
            yield Quote(name, "".join(option), number, span, match[0], clauses)

    def _take(self, name: str, quotes: list[Quote]) -> None:
        slot, guessed, held = self._scenario.slots[name], self._slots.get(name), self._context.slots.get(name)
        # To dispute the rules, a model must point at the clause that they misread.
        quotes = [each for each in quotes if (guessed is None or len(each.clauses) == 1) and self._tells(each)]
        read = [(q.span, *((self._chosen(q), True) if choices_of(slot) else self._read(q))) for q in quotes]
        # The same words cannot mean two things of one slot.
        offers = [(v, sure) for at, v, sure in read if v and all(w in (v, []) for s, w, _ in read if s.overlaps(at))]
        values = [value for each, _ in offers for value in each]
        if values and slot.type == "checklist":
            self._slots[name] = {item: answer for each in [*values, guessed or {}] for item, answer in each.items()}
        elif values and slot.multiple:
            self._slots[name] = list(dict.fromkeys(item for each in [guessed or [], *values] for item in each))
        elif slot.type == "text" and guessed is not None:
            self._slots[name] = next((value for value in values if value in guessed), guessed)
        elif values := [value for at, value in enumerate(values) if value not in (guessed, held, *values[:at])]:
            # Asked for the time, a user would take "Do you mean 8?" to be about the time, and say yes.
            is_in_question = self._pending in (None, name) or self._names(name, self._text)
            act = self._guess.understanding.dialogue_act
            is_open = held is None or name == self._pending or (act == "correction" and slot.type == "text")
            if len(values) == 1 and offers[0][1] and guessed is None and is_open:
                self._slots[name] = values[0]
            elif held is None or (is_in_question and act != "affirm"):
                self._doubtful[name] = [self._slots.pop(name), *values] if guessed is not None else values
        if offers and name != self._pending and self._names(name, self._text):
            # The rules take any words for the text that was asked, but these name another slot.
            self._slots = {other: value for other, value in self._slots.items() if value != self._text}

    def _tells(self, quote: Quote) -> bool:
        """Only the speaker's own facts say how they are. A choice may also be wished, proposed or made for another."""
        words = slots_of(self._context)[quote.name]
        if quote.option and words.is_report:
            return any(each.is_own_fact or each.stance == "rhetorical" for each in quote.clauses)
        meant = [c for c in quote.clauses if c.whose != "story" and c.stance not in ("doubt", "mistaken", "condition")]
        meant = [c for c in meant if quote.name == self._pending or not (quote.option and c.negated)]
        return any(not c.negates(quote.span) and (c.time != "past" or words.slot.prefer == "past") for c in meant)

    def _chosen(self, quote: Quote) -> list[Any]:
        """Code cannot check an indirect answer. It must at least be an answer, and not be about something else."""
        slot, question = self._scenario.slots[quote.name], self._context.question
        value = quote.option if slot.synonyms else quote.option == "true"
        is_asked = quote.name == self._pending and not self._is_taken(quote)
        if slot.type == "checklist":
            items = checklist_items(slot, self._context.user_metadata)
            words = Words({item: [item, *said] for item, said in items.items()}, self._language)
            named = [found.name for found in words.find(quote.words)]
            named = named or (question.items if question and is_asked else [])
            return [dict.fromkeys(named, value)] if named else []
        is_about_it = is_asked or self._names(quote.name, quote.words, quote.option)
        return [[value] if slot.multiple else value] if is_about_it else []

    def _read(self, quote: Quote) -> tuple[list[Any], bool]:
        """The model only points at words. The rules read them as that slot's answer: its values, and whether sure."""
        name, context, slot = quote.name, self._context, self._scenario.slots[quote.name]
        # A model quotes too much. In "The Mill in Leeds", the name ends before the words of another slot.
        for value in (str(v) for n, v in self._guess.understanding.slots.items() if n != name and slot.type == "text"):
            before, cut, _ = quote.words.partition(value)
            telling = topic_words(before, self._language)
            told_to = [each.span.end for each in tokens(before, self._language) if each.lemma in telling]
            end = max(told_to, default=0) if cut else len(before)
            quote = quote._replace(words=before[:end], span=Span(quote.span.start, quote.span.start + end))
        if name != self._pending:
            if self._is_taken(quote) or (slot.type == "text" and not self._is_a_name(quote, name)):
                return [], False
            context = replace(context, question=Question(kind="slot", slot=name), history=())
        mentions = (Span(each.start, each.end) for each in find_values(self._text, self._language, context.now))
        starts, ends = zip(quote.span, *filter(quote.span.overlaps, mentions), strict=True)
        reading = understand_by_rules(self._text[min(starts) : max(ends)], context)
        values = [reading.understanding.slots[name]] if name in reading.understanding.slots else []
        if name == self._pending and quote.number and slot.type in ("integer", "number"):
            return (implied := list(read_value(quote.number, slot, self._language, context.now))), implied == values
        return values or list(reading.ambiguous.get(name, ())), bool(values)

    def _names(self, name: str, text: str, choice: str = "") -> bool:
        words = slots_of(self._context)[name]
        return shares_a_word(text, [words.wording, *words.slot.synonyms.get(choice, ())], self._language)

    def _is_taken(self, quote: Quote) -> bool:
        """Whether the rules read the same words as something else: another slot, an intent or another trouble."""
        guessed, language = self._guess.understanding.slots, self._language
        alone = understand_by_rules(quote.words, replace(self._context, question=None, history=())).understanding
        rivals = {other for other, value in guessed.items() if other in alone.slots or value == quote.words}
        question = slots_of(self._context)[quote.name].question
        asked_about = {each.topic for each in find_concerns(pack(language, "speech")["no"], language, question)}
        troubles = {each.topic for each in find_concerns(quote.words, language)}
        return bool(rivals - {quote.name} or alone.intent != NO_INTENT or (troubles and not troubles & asked_about))

    def _is_a_name(self, quote: Quote, label: str = "") -> bool:
        """A few words with no verb, which say more than what kind of thing is meant."""
        said = tokens(quote.words, self._language)
        own = topic_words(quote.words, self._language) - topic_words(label.replace("_", " "), self._language)
        return bool(own) and len(said) <= _LONGEST_NAME and not any(token.is_verb for token in said)

    def _meaning(self, quote: Quote, nlu: Understanding) -> dict[str, Any]:
        """The fields of the understanding that a label other than a slot's changes."""
        meant = [c for c in quote.clauses if c.time != "past" and c.whose != "story" and not c.negates(quote.span)]
        asks = any(each.stance in _ASKING for each in meant)
        refuses = any(each.negated or each.stance in ("doubt", "request") for each in meant)
        unexplained = nlu.intent == NO_INTENT and not (nlu.slots or nlu.declined or nlu.end_signal or self._doubtful)
        unexplained &= nlu.dialogue_act in ("inform", *_ASKING)
        answers = not asks and (self._context.question is None or self._pending is not None)
        fits_the_act = {
            "affirm": answers and any(self._has_cue("affirm", each) for each in meant),
            "deny": answers and refuses,
            "decline": refuses and self._pending,
            "off_topic": True,
            "unclear": not any(token.is_verb for token in tokens(self._text, self._language)),
        }
        match quote.name, (option := quote.option):
            case "danger:", _ if any(not (each.figures or each.stance == "mistaken") for each in meant):
                return {"safety": nlu.safety or option}
            case "entity:", _ if self._is_a_name(quote) and not any(quote.words in e.text for e in nlu.named_entities):
                entity = Entity.model_validate({"text": quote.words[:_LONGEST_QUOTE], "type": option})
                return {"named_entities": [*nlu.named_entities, entity][:MOST_ENTITIES]}
            case "retract:", _ if refuses and option in self._context.slots and option not in self._guess.sure:
                return {"cleared": sorted({*nlu.cleared, option})} if self._names(option, quote.words) else {}
            case "intent:", _ if nlu.intent == NO_INTENT and any(self._shows(option, c, unexplained) for c in meant):
                return {"intent": option, "end_signal": option == END_INTENT, "off_topic": False}
            case "followup:", _ if unexplained and asks and not topic_words(quote.words, self._language):
                return {"intent": FOLLOWUP_INTENT, "followup": option, "dialogue_act": "question"}
            case "act:", _ if unexplained and fits_the_act.get(option, asks):
                declines = {"declined": [self._pending], "off_topic": False} if option == "decline" else None
                return declines or ({option: True} if option in ("recall", "off_topic") else {"dialogue_act": option})
        return {}

    def _shows(self, name: str, clause: Clause, unexplained: bool) -> bool:
        if name in (END_INTENT, *OPT_IN_INTENTS) and self._has_cue(name, clause):
            return name != END_INTENT or (unexplained and clause.whose != "other" and not clause.past_tense)
        intent, language = self._scenario.intents.get(name) or Intent(), self._language
        alike = [each for each in intent.examples if is_negative(each, language) == is_negative(clause.text, language)]
        stances = [last.stance for each in intent.examples for last in analyse(each, language)[-1:]]
        inquiry = set(stances) == {"question"}
        if name == END_INTENT or clause.stance in ("hearsay", "mistaken") or (inquiry and clause.stance not in _ASKING):
            return False
        if name in self._likely or (unexplained and shares_a_word(clause.text, alike, language)):
            return True
        # With no word in common, it may lead the talk away only from a step that has asked nothing.
        is_open = self._context.question is None and not self._scenario.graph.nodes[self._context.node].terminal
        is_aside = intent.answer is not None and clause.stance in _ASKING
        is_of_its_kind = clause.stance != "fact" or 2 * stances.count("fact") >= len(stances)
        return unexplained and name not in OPT_IN_INTENTS and is_of_its_kind and (is_aside or is_open)

    def _has_cue(self, name: str, clause: Clause) -> bool:
        cues = _cue_words(name, self._language).find(self._text)
        return any(clause.span.holds(cue.span) and not clause.negates(cue.span) for cue in cues)
