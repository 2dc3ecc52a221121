"""Proposes intents: by an example said whole or within a clause, by a pattern, or by likeness to an example."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from operator import itemgetter

from core.language import pack
from core.scenario.conditions import END_INTENT
from core.scenario.models import NO_INTENT, Scenario
from core.scenario.patterns import search_each
from core.understanding.clauses import Span, analyse, matches
from core.understanding.rules.candidates import Candidate, Claim, Sure
from core.understanding.rules.lexicon import PUNCTUATION, WORD, Lexicon, lexicon, tidied
from core.understanding.rules.phrases import content_words, maybe_said, phrase_for
from core.understanding.rules.utterance import Utterance

_ALIKE, _NEAR_MISS, _MARGIN = 60, 40, 10
_LONGEST_PHRASE, _MOST_CLAUSES = 3, 6
_ASKING = ("question", "request", "wish")


def exact_intents(said: Utterance) -> list[str]:
    """The intents that have the whole utterance as an example."""
    letters = _letters(said.text, said.words)
    return list(dict.fromkeys(name for name, _, exact in _examples(said.context.scenario) if exact == letters))


def propose_intents(said: Utterance) -> Iterator[Candidate]:
    scenario, text, words = said.context.scenario, said.text, said.words
    declared = [(name, pattern) for name, intent in scenario.intents.items() for pattern in intent.patterns]
    searched = search_each((pattern for _, pattern in declared), text)
    found = [(name, Span(*m.span())) for (name, _), m in zip(declared, searched, strict=True) if m and m[0]]
    for name, (start, end) in product(scenario.opted_in_intents, {said.whole, *(each.span for each in said.clauses)}):
        pattern = words.compile("|".join(pack(words.language, "acts")["intents"][name]))
        found += [(name, span) for span in matches(pattern, text[start:end], start)]
    for name, span in found:
        # A pattern may hold a negation of its own, and "주차 안 되나요?" asks all the same.
        is_safe = said.clause_at(span).stance == "question" or any(map(span.overlaps, said.denials(span)))
        yield from [Candidate("intent", (name,), span)] if is_safe or not said.refusal_of(span) else []
    # Part of a sentence cannot tell "끊을게" from "담배 끊을게", so only a whole example ends a call.
    examples = tuple(map(itemgetter(1), _examples(scenario)))
    in_part, in_full = maybe_said(text, examples, words), maybe_said(text, examples, words, implied="")
    near = [(name, example) for name, example, _ in _examples(scenario) if name != END_INTENT and example in in_part]
    for name, example in near:
        yield from _within_a_clause(said, name, example) if name != NO_INTENT and example in in_full else ()
    yield from _by_likeness(said, near)


def _within_a_clause(said: Utterance, name: str, example: str) -> Iterator[Candidate]:
    if len(example.split()) > _LONGEST_PHRASE or any(said.words.covers(p, example) for p in ("yes", "no", "glue")):
        return
    phrase = phrase_for(example, said.words)
    [like] = phrase.like
    tells = like.stance == "fact" and like.time != "future" and phrase.term.is_verb
    claim: Claim = "as_said" if like.stance == "question" else "report" if tells else "choice"
    forbids = like.negated and like.stance == "request"
    for span in [] if phrase.generic else phrase.term.find(said.text):
        clause = said.clause_at(span)
        # The news in "합격했는데 많이 아파" is its second half.
        is_conceded = clause.past_tense and clause is not said.clauses[-1] and said.find("reservation", clause)
        # "못 가" tells of something, where "가지 마" forbids it.
        is_alike = clause.stance == "question" if claim == "as_said" else not (forbids and clause.stance == "fact")
        if said.is_main(span) and not is_conceded if tells else is_alike:
            yield Candidate("intent", (name,), span, claim, sure=Sure.IMPLIED, negated=like.negated, like=(like,))


def _by_likeness(said: Utterance, examples: list[tuple[str, str]]) -> Iterator[Candidate]:
    """By the best Dice overlap, in hundredths, of an example with the utterance or with a clause that asks."""
    scores, language = Counter[str](), said.words.language
    texts = {clause.text for clause in said.clauses[-_MOST_CLAUSES:] if clause.stance in _ASKING}
    # "June Park" asks nothing about parking.
    texts |= set() if said.pending and said.pending.is_a_persons_name else {said.text}
    heard = [(text, _features(text, said.words)) for text in texts if examples]
    for (text, ours), (name, example) in product(heard, examples):
        theirs = _example_features(example, said.words)
        # One syllable, such as the "끊" of "벌써 끊어?", is like too much else.
        if ours & theirs and len("".join(theirs)) > 1 and is_negative(text, language) == is_negative(example, language):
            # "예약할래요" overlaps well with "예약 취소", but lacks half of it.
            scores[name] = max(scores[name], 200 * len(ours & theirs) // (max(len(ours), len(theirs)) + len(theirs)))
    (name, best), (_, second) = [*scores.most_common(2), (NO_INTENT, 0), (NO_INTENT, 0)][:2]
    if best >= _ALIKE and best - second >= _MARGIN:
        yield Candidate("intent", (name,), said.whole, sure=Sure.GUESSED)
    elif best >= _NEAR_MISS and (name != NO_INTENT or best - second < _MARGIN):
        yield Candidate("intent", (name,), said.whole, move="ask", sure=Sure.GUESSED)


def is_negative(text: str, language: str) -> bool:
    """A question asks the same thing either way: "주차 안 되나요?"."""
    return sum(clause.negated and clause.stance != "question" for clause in analyse(tidied(text), language)) % 2 == 1


@lru_cache(maxsize=64)
def _examples(scenario: Scenario) -> list[tuple[str, str, str]]:
    texts = [(name, tidied(text).lower()) for name, intent in scenario.intents.items() for text in intent.examples]
    return [(name, text, _letters(text, lexicon(scenario.language))) for name, text in texts]


def _letters(text: str, words: Lexicon) -> str:
    """What is left when spacing, punctuation and politeness are ignored."""
    text = text.lower().strip(PUNCTUATION)
    return "".join(WORD.findall(words["courtesy"].sub("", text) or text)) or text


def _features(text: str, words: Lexicon) -> set[str]:
    """Its runs of letters, or its words."""
    size, features = words.script["gram"], set[str]()
    for word, is_verb in content_words(text, words, "glue" if size else "stop_word"):
        stem = word.removesuffix(words.script["verb_ending"]) if is_verb else word
        features.update([stem[at : at + size] for at in range(len(stem) - size + 1) if size] or [stem])
    return features


# What callers say is seldom said again, so keeping it would only fill the memory.
_example_features = lru_cache(maxsize=4096)(_features)
