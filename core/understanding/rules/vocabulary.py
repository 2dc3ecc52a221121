"""The words by which a scenario's slots can be recognised, worked out once for each scenario."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from operator import itemgetter

from msgspec.structs import replace
from pydantic import JsonValue

from core.base import SlotValue
from core.language import pack
from core.scenario.conditions import lookup
from core.scenario.metadata import checklist_items
from core.scenario.models import Scenario, alternatives
from core.scenario.templates import fill, placeholders
from core.understanding.clauses import Clause, Span, analyse, tokens
from core.understanding.models import Context
from core.understanding.rules.lexicon import lexicon, tidied
from core.understanding.rules.phrases import Phrase, Term, content_words, maybe_said, phrase_for
from core.understanding.values import units_in

# By a slot's role, or by the kind that its name shows.
_ENTITIES = {"place": ("place", "city"), "venue": ("place",), "what": ("event",), "time": ("date",)}
_KINDS = {"place": "place", "city": "place", "person": "person", "event": "what"}
_LONGEST_LABEL, _LONGEST_FACT = 3, 60


class SlotWords:
    def __init__(self, scenario: Scenario, name: str, question: str, items: tuple[tuple[str, str], ...]) -> None:
        """`question` is the authored ones, filled in for this user. `items` pairs a checklist's with their names."""
        self.scenario, self.name, self.question = scenario, name, question
        self.slot, self.words = slot, words = scenario.slots[name], lexicon(scenario.language)
        self.items = [(item, Term(text.lower(), words)) for item, text in items]
        self.title = name.replace("_", " ").replace("-", " ")
        self.wording = f"{self.title}. {slot.description}. {question}"
        self.is_measured = slot.type not in ("enum", "boolean", "checklist", "text")
        self.units = units_in(self.wording, words.language) if slot.type in ("integer", "number") else frozenset()
        self.synonyms = [(value, text) for value, texts in slot.synonyms.items() for text in (*texts, value)]
        # What a yes and a no stand for, where anything does.
        self.yes = self.listing("plain_yes") if slot.synonyms else (True,)
        self.no = self.listing("plain_no") if slot.synonyms else (False,)
        # What anyone would call a slot of its type, role or unit.
        labels, kinds = words.grammar["labels"], [slot.type, *sorted(self.units), slot.type == "text" and slot.role]
        self.labels = [Term(labels[kind], words, is_pattern=True) for kind in kinds if kind in labels]
        # The entities that a text slot takes. "Me and my wife" names a person, but gives no name.
        by_title = pack(words.language, "entities")["slot_entities"].items()
        is_a_name = words.occurs("name_slot", self.title)
        kind = next((k for k, source in by_title if words.compile(source).search(self.title)), None)
        kind = kind or (None if is_a_name else slot.role)
        self.entity_kinds: tuple[str, ...] = _ENTITIES.get(kind, (kind,)) if kind else ()
        # `place`, `person`, `what` or `name`, for a text slot that takes a few words rather than a story.
        self.kind = _KINDS.get(self.entity_kinds[0]) if kind else "name" if is_a_name else None
        self.is_a_persons_name = self.kind == "name" and not words.occurs("thing_name_slot", self.title)
        self._wordings = cache(self._wordings_of)

    @cached_property
    def asked(self) -> tuple[Clause, ...]:
        """The clauses of its questions, as the answers that they expect would be."""
        clauses = analyse(self.question, self.words.language)
        return tuple(replace(c, stance="fact") for c in [c for c in clauses if c.stance == "question"] or clauses)

    @cached_property
    def asks_of_the_past(self) -> bool:
        return any(clause.past_tense for clause in self.asked)

    def asks_about(self, matter: str) -> bool:
        return self.words.occurs(f"asks_about_{matter}", self.question)

    @cached_property
    def is_report(self) -> bool:
        """It asks how things are or were, so that a wish is no answer. Any other slot offers a choice."""
        if not self.question or self.words.occurs("offer", self.question):
            return False
        told = (value for value, text in self.synonyms if phrase_for(text, self.words).term.is_verb)
        is_plain = bool(self.yes) or self.asks_of_the_past or self.asks_about("health")
        return is_plain or 2 * len(set(told)) > len(self.slot.synonyms)

    @cached_property
    def topic(self) -> list[Term]:
        """Every word that the author used of it, and their kin. To ask of one medicine is not to ask of the rest."""
        kin = {Term(key, self.words, is_pattern=True): value for key, value in self.words.grammar["kin"].items()}
        kin = {term: value for term, value in kin.items() if term.find(self.wording)}
        # "먹었어" is no yes to "약을 거르셨어요?".
        verbs = [verb for value in kin.values() for verb in value.get("verbs", ()) if not self.asks_about("a_lapse")]
        own = [*self._terms(self.wording), *(Term(verb, self.words, is_verb=True) for verb in verbs)]
        kinds = [Term(value["kinds"], self.words, is_pattern=True) for value in kin.values() if "kinds" in value]
        things = self.asked_of([term for term in own if term.is_verb and kinds])
        is_specific = self.items or (things and not any(term.find(thing) for term in kin for thing in things))
        return list(dict.fromkeys([*own, *kin, *([term for _, term in self.items] if is_specific else kinds)]))

    @cached_property
    def verbs(self) -> list[Term]:
        return [term for term in self.topic if term.is_verb]

    @cached_property
    def nouns(self) -> list[Term]:
        return [term for term in self.topic if not term.is_verb]

    @cached_property
    def called(self) -> list[Term]:
        """What the author calls it. A slot with an English name is known to a Korean by its short description."""
        text = f"{self.title}. {self.slot.description * (len(self.slot.description.split()) <= _LONGEST_LABEL)}"
        return [*self._terms(text), *(term for term in self.nouns if term.is_pattern and term.find(text))]

    def own(self, terms: Iterable[Term]) -> list[Term]:
        """Those of its words that no other slot has."""
        return [term for term in terms if _uses(self.scenario)[term] <= 1]

    def asked_of(self, verbs: Iterable[Term]) -> list[str]:
        return list(self.objects(self.question, (span for verb in verbs for span in verb.find(self.question))))

    def objects(self, text: str, verbs: Iterable[Span]) -> Iterator[str]:
        """What each verb is done to: the nearest word that is no adverb, unless that says how, when or where."""
        said, follow = tokens(text, self.words.language), self.words.script["objects_follow"]
        said = tuple(t for t in said if t.kind != "adverb" and not self.words.covers("adverb", text[slice(*t.span)]))
        for start, end in verbs:
            after, before = [t for t in said if t.span.start >= end], [t for t in said if t.span.end <= start]
            words = (text[slice(*t.span)] for t in (after[:1] if follow else before[-1:]) if follow or not t.is_verb)
            yield from (word for word in words if not self.words.covers("oblique", word))

    def listing(self, pattern: str) -> tuple[SlotValue, ...]:
        """The enum values that have one of the pack's set phrases as a synonym."""
        return tuple(
            dict.fromkeys(v for v, text in self.synonyms if self.words.covers(pattern, text.replace("_", " ")))
        )

    def phrases_like(self, text: str) -> list[Phrase]:
        """The ways to answer that are worth looking for in a text: the author's synonyms, and then the pack's."""
        said = maybe_said(text, tuple(map(itemgetter(1), self.synonyms)), self.words, self.wording.lower())
        near = (pair for pair in self.synonyms if pair[1] in said)
        return [*dict.fromkeys(phrase for pair in near for phrase in self._wordings(*pair)), *self._replies]

    def _wordings_of(self, value: str, synonym: str) -> list[Phrase]:
        """An answer may drop the topic, as in "(약이) 떨어졌어요", or add it to a degree: "조금 (아파)"."""
        if self.words.covers("plain_yes", synonym) or self.words.covers("plain_no", synonym):
            return []
        phrase = replace(phrase_for(synonym, self.words), values=(value,))
        term = phrase.term
        topic, rest = term.source.partition(" ")[::2] if term.is_verb else term.source.rpartition(" ")[::-2]
        if rest and any(noun.find(topic) for noun in self.nouns) and not any(verb.find(topic) for verb in self.verbs):
            return [phrase, replace(phrase, term=replace(term, source=rest), generic=True)]
        graded = [f"{synonym} {verb.source}" for verb in self.verbs if self.words.covers("degree", synonym)]
        return [phrase, *(replace(phrase, term=Term(each, self.words, True), generic=False) for each in graded)]

    @cached_property
    def _replies(self) -> list[Phrase]:
        """A yes-or-no question is answered by its own words, and by the pack's replies to its kind of question."""
        if not (self.yes and self.no):
            return []
        # What a deed is done to reports only when it is denied: "약은 아직".
        deed = self.is_report and bool(self.verbs)
        found = [Phrase(noun, self.no if deed else self.yes, negated=deed, generic=True) for noun in self.nouns]
        for asking, replies in self.words.grammar["replies" if self.is_report else "replies_to_offers"].items():
            for kind, source in replies.items() if self.words.compile(asking).search(self.question) else ():
                values = self.yes if kind.endswith("yes") else self.no
                found.append(Phrase(Term(source, self.words, True, True), values, generic=kind.startswith("bare")))
        return [*found, *(Phrase(verb, self.yes) for verb in self.verbs)]

    def _terms(self, text: str) -> list[Term]:
        return [Term(word, self.words, is_verb) for word, is_verb in content_words(text, self.words, "aimless")]


def slots_of(context: Context) -> Mapping[str, SlotWords]:
    """A slot whose question or items come from `user_metadata` is worked out for this user."""
    common, personal = _for_anyone(context.scenario)
    return common | {name: _for_user(context.scenario, name, context.user_metadata) for name in personal}


@lru_cache(maxsize=64)
def _for_anyone(scenario: Scenario) -> tuple[dict[str, SlotWords], list[str]]:
    asks = {name: " ".join(alternatives(slot.ask)) for name, slot in scenario.slots.items()}
    personal = [name for name, slot in scenario.slots.items() if slot.items or any(placeholders(asks[name]))]
    return {name: _for_user(scenario, name, {}) for name in scenario.slots}, personal


def _for_user(scenario: Scenario, name: str, metadata: Mapping[str, JsonValue]) -> SlotWords:
    slot, facts = scenario.slots[name], {"user": metadata}
    asks = fill(" ".join(alternatives(slot.ask)), lambda at: str(lookup(facts, at.field) or " ")[:_LONGEST_FACT])
    items = tuple((item, text) for item, said in checklist_items(slot, metadata).items() for text in (item, *said))
    return _slot_words(scenario, name, tidied(asks), items)


_slot_words = lru_cache(maxsize=1024)(SlotWords)


@lru_cache(maxsize=64)
def _uses(scenario: Scenario) -> Counter[Term]:
    return Counter(term for each in _for_anyone(scenario)[0].values() for term in each.topic)
