"""An author's words, found in speech in any conjugation and with either polarity."""

from collections import defaultdict
from functools import lru_cache

from msgspec import Struct

from core.base import SlotValue
from core.understanding.clauses import Clause, Span, Words, analyse, matches, tokens
from core.understanding.clauses.morphology import SPOKEN_WORD, folded, morphology
from core.understanding.clauses.words import beginnings, speech
from core.understanding.rules.lexicon import Lexicon, tidied


class Term(Struct, frozen=True):
    """A word in any of its forms, or a pattern of the pack."""

    source: str
    words: Lexicon
    is_verb: bool = False
    is_pattern: bool = False

    def find(self, text: str) -> list[Span]:
        if self.is_pattern:
            return matches(self.words.compile(self.source), text)
        return [found.span for found in _finder(self.source, self.words.language).find(text)]


@lru_cache(maxsize=8192)
def _finder(entry: str, language: str) -> Words:
    return Words({"": [entry]}, language)


class Phrase(Struct, frozen=True):
    """A way to say something. Its term is without its negation, so that "안 아파" also meets "아프진 않아"."""

    term: Term
    values: tuple[SlotValue, ...] = ()
    like: tuple[Clause, ...] = ()
    """The author's own wording. The pack's phrases have none."""
    negated: bool = False
    generic: bool = False
    """It says little until the topic is known: "a bit", "괜찮아"."""
    habit: str = ""
    """The "원래" of "원래 안 먹어요", which may stand anywhere."""


@lru_cache(maxsize=4096)
def phrase_for(text: str, words: Lexicon) -> Phrase:
    text, language = tidied(text.replace("_", " ")).lower(), words.language
    like, core = (Clause(Span(0, len(text)), text), *analyse(text, language))[-1], text
    for token in reversed(tokens(text, language)):
        start, end = token.span
        # "약 없어요" says that there is none, which "약 안 먹었어요" does not.
        if any(cue.holds(token.span) for cue, _, _ in like.negations) and not words.covers("absent", token.lemma):
            core = f"{core[:start]} {core[end:]}"
        elif token.is_verb and any(cue.start - 1 <= end <= cue.end for cue, _, _ in like.negations):
            core = core[:start] + token.lemma + core[end:]
    habit = [part for part in core.split()[:-1] if like.time == "habit" and analyse(part, language)[0].time == "habit"]
    entry = " ".join(part for part in core.split() if part not in habit).strip("?!.") or text
    term = Term(entry, words, is_verb=any(token.is_verb for token in tokens(entry, language)[-1:]))
    generic = all(words.covers("generic", word) for word in entry.split()) or words.covers("dont_know", text)
    return Phrase(term, (), (like,), like.negated, generic, "".join(habit[:1]))


def maybe_said(text: str, wordings: tuple[str, ...], words: Lexicon, implied: str | None = None) -> set[str]:
    """Those with a word that the text may have. Given `implied`, any other word must be there or in the text.

    It only looks at first letters, so that a first turn does not analyse a scenario's every synonym.
    """
    language, index = words.language, _by_beginning(wordings, words.language)
    heard = speech(text, language).beginnings - {""}
    near = {wording for each in heard & index.keys() for wording in index[each]}
    if implied is None or not near:
        return near
    known = heard.union(*_beginnings(implied, language).values())
    variable = morphology(language).data["variable_initials"]
    parts = ((each, _beginnings(each, language).items()) for each in near)
    return {each for each, its in parts if all(word[0] in variable or known.intersection(own) for word, own in its)}


@lru_cache(maxsize=2048)
def _by_beginning(wordings: tuple[str, ...], language: str) -> dict[str, list[str]]:
    index = defaultdict(list)
    for wording in wordings:
        for beginning in {each for word in SPOKEN_WORD.findall(folded(wording)) for each in beginnings(word, language)}:
            index[beginning].append(wording)
    return index


@lru_cache(maxsize=8192)
def _beginnings(text: str, language: str) -> dict[str, tuple[str, ...]]:
    return {word: beginnings(word, language) for word in SPOKEN_WORD.findall(folded(text))}


def content_words(text: str, words: Lexicon, ignoring: str = "stop_word") -> list[tuple[str, bool]]:
    """The dictionary form of each word that says what a text is about, and whether it is a verb."""
    return [
        (token.lemma, token.is_verb)
        for token in tokens(text, words.language)
        if not (words.covers("negation", token.lemma) or (token.kind == "adverb" and ignoring != "glue"))
        if not any(words.covers(ignoring, word) for word in (token.lemma, text[slice(*token.span)]))
    ]
