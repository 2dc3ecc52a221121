"""A language's word forms, and speech cut into words, with the spaces that a recogniser dropped put back."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from core.base import composed
from core.language import compile_pattern, pack, pack_file
from core.understanding.clauses.clause import Span

NOUN, ADVERB, VERB = "noun", "adverb", "verb"
SPOKEN_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_CLASSES = (NOUN, ADVERB, VERB)
_LONGEST_FORM, LONGEST_TAIL, _LONGEST_CHANGE = 6, 7, 7
# The cheapest way to cut a word wins. A known piece costs the logarithm of its rank, and these come on top.
_PIECE, _ENDING, _UNKNOWN, _UNKNOWN_LETTER, _EXPECTED_VERB, _MISFIT = 4.0, 1.5, 8.0, 6.5, 6.0, 5.0


class Token(NamedTuple):
    span: Span
    lemma: str
    kind: str
    """`noun`, `adverb`, or the base that a verb stands in, as the pack's `[tails]` name it."""
    tail: str
    """The particles or endings after the base."""

    @property
    def is_verb(self) -> bool:
        return self.kind not in {NOUN, ADVERB}

    @property
    def base_end(self) -> int:
        return self.span.end - len(self.tail)

    @property
    def ending(self) -> str:
        """The same for every verb: 아파서 and 먹어서 both end in 어서."""
        return self.kind + self.tail if self.is_verb else ""


class Morphology:
    def __init__(self, language: str) -> None:
        self.language = language
        self.data: dict[str, Any] = pack(language, "clauses")
        self.alike = {word: group.split() for group in self.data["alike"] for word in group.split()}
        self.pattern = cache(lambda name: compile_pattern(self._source(name)))
        self.lemmas, self.cut = lru_cache(maxsize=4096)(self._lemmas), lru_cache(maxsize=2048)(self._cut)
        self.tail_lengths = lru_cache(maxsize=2048)(self._tail_lengths)
        # A line has one kind's words of one first letter. They stay in it, in a tenth of the memory of a table.
        self._lines, own = defaultdict[str, dict[str, str]](dict), self.data["dictionary"]
        for line in pack_file(language, "clauses_words.txt").splitlines()[1:]:
            kind, _, words = line.partition(" ")
            self._lines[kind][words[0]] = f" {words} "
        self._own: dict[tuple[str, str], int] = {
            (word, kind): own["rank"] for kind in _CLASSES for word in own[kind].split()
        }
        self._dropped = set(own["dropped"].split())
        irregular = ((word, *each) for word, bases in self.data["irregular"].items() for each in bases.items())
        self._irregular = {form: (word, kind) for word, kind, forms in irregular for form in forms.split()}

    def rank(self, word: str, kind: str) -> int:
        """How common it is as a noun, an adverb, a verb or a deed. 0 if it is not in the dictionary."""
        line, own = self._lines[kind].get(word[:1], ""), self._own.get((word, kind), 0)
        if (at := line.find(f" {word}=")) < 0 or (word in self._dropped and kind in _CLASSES):
            return own
        return min(rank := int(line[at + len(word) + 2 : line.find(" ", at + 1)]), own or rank)

    def _source(self, name: str) -> str:
        source = self.data["patterns" if name in self.data["patterns"] else "tails"][name]
        return re.sub(r"\{(\D+?)\}", lambda part: f"(?:{self._source(part[1])})", source)

    @cached_property
    def _stems(self) -> dict[str, list[tuple[str, str, tuple[str, ...]]]]:
        """By the last letters of a base: those of its stem, its kind, and the stems that follow a longer rule."""
        rules, stems = {_letters(last): bases for last, bases in self.data["conjugation"].items()}, defaultdict(list)
        for last, bases in rules.items():
            longer = tuple(other for other in rules if other != last and other.endswith(last))
            for kind, form in ((kind, form) for kind, forms in bases.items() for form in forms.split(" ")):
                for name, closing in {kind: "", **self.data["derived"].get(kind, {})}.items():
                    stems[_letters(form + closing)].append((last, name, longer))
        return stems

    def _lemmas(self, form: str) -> tuple[tuple[str, str], ...]:
        """Each verb, real or not, that would have this base, with its kind: 추워 leads to 춥다 and to 추우다."""
        letters = unicodedata.normalize("NFD", form)
        verbs = [
            (composed(letters[:at] + last) + self.data["lemma_ending"], kind)
            for at in range(max(len(letters) - _LONGEST_CHANGE, 0), len(letters) + 1)
            for last, kind, longer in self._stems.get(letters[at:], ())
            if not (letters[:at] + last).endswith(longer)
        ]
        return (*verbs, self._irregular[form]) if form in self._irregular else tuple(verbs)

    def is_listed(self, word: str) -> bool:
        return bool(self.rank(word, NOUN) or self.rank(word, ADVERB))

    def _tail_lengths(self, kind: str, rest: str) -> tuple[int, ...]:
        """How much of the rest of a word can be the tail of a base of this kind."""
        return tuple(length for length in range(len(rest) + 1) if self.pattern(kind).fullmatch(rest, 0, length))

    def _pieces(self, word: str, start: int) -> Iterator[tuple[float, str, str, int, int]]:
        """Every word that could begin at `start`: its cost, lemma and kind, and the ends of its base and its tail."""
        stops = range(start + 1, min(start + _LONGEST_FORM, len(word)) + 1) if self.data["joins_words"] else [len(word)]
        for stop, form in ((stop, word[start:stop]) for stop in stops):
            readings = ((form, ADVERB), (form, NOUN), *self.lemmas(form))
            known = [
                (lemma, kind, math.log(rank) + self.data["costs"].get(kind, 0))
                for lemma, kind in readings
                if (rank := self.rank(lemma, kind if kind in _CLASSES else VERB))
            ]
            for lemma, kind, cost in (*known, (form, NOUN, _UNKNOWN + _UNKNOWN_LETTER * len(form))):
                for length in self.tail_lengths(kind, word[stop : stop + LONGEST_TAIL]):
                    yield cost + _ENDING * math.sqrt(length), lemma, kind, stop, stop + length
                # A dialect's ending may be in no table, but a long base is a verb all the same.
                if kind in self.data["fit"]["any_ending"] and stop - start > 1 and len(word) - stop <= _LONGEST_FORM:
                    yield cost + _UNKNOWN + _UNKNOWN_LETTER * (len(word) - stop) / 2, lemma, kind, stop, len(word)

    def _misfits(self, token: Token, form: str, before: Token | None) -> int:
        """Counts what speaks against a reading. The pack's `[fit]` gives the reasons."""
        fit, short = self.data["fit"], len(form + token.tail) == 1
        if form in self.data["negators"] and token.kind != ADVERB and token.tail[:1] in fit["verbs_after_negator"]:
            return 3
        if token.lemma == fit["copula"]:
            return 3 * (not before or (short and (bool(before.tail) or not self.is_listed(before.lemma))))
        if token.is_verb:
            joins = not before or before.lemma in self.data["negators"] or token.lemma in fit["suffix_verbs"]
            return (short and not joins) or token.tail in fit["rare_endings"]
        closed = len(unicodedata.normalize("NFD", form[-1])) == 3
        hides_verb = token.tail.startswith(fit["and_doing"]) and self.rank(form, "deed") > 0
        hides_verb = hides_verb or (not self.is_listed(form) and bool(self.pattern("made_a_verb").search(form)))
        misplaced = before is not None and form in fit["first_only"]
        return (token.tail in fit["after_vowel" if closed else "after_consonant"]) + 3 * (hides_verb or misplaced)

    def _cut(self, word: str, verb_expected: bool) -> tuple[Token, ...]:
        best: dict[int, tuple[float, tuple[Token, ...]]] = {0: (0.0, ())}
        for start in range(len(word) if self.data["joins_words"] else 1):
            for cost, lemma, kind, stop, end in self._pieces(word, start):
                cost += best[start][0] + _PIECE - _EXPECTED_VERB * (verb_expected and kind not in {NOUN, ADVERB})
                if cost < (to_beat := best.get(end, (math.inf,))[0]):
                    token = Token(Span(start, end), lemma, kind, word[stop:end])
                    cost += _MISFIT * self._misfits(token, word[start:stop], (None, *best[start][1])[-1])
                    if cost < to_beat:
                        best[end] = cost, (*best[start][1], token)
        return best[len(word)][1]


morphology = cache(Morphology)


def folded(text: str) -> str:
    """Lower case, with every offset kept."""
    return text.replace("İ", "i").replace("’", "'").lower()


@lru_cache(maxsize=256)
def tokens(text: str, language: str) -> tuple[Token, ...]:
    """The words of `text` in their dictionary forms: 밥안먹었어 is 밥, 안 and 먹다."""
    forms, text = morphology(language), folded(text)
    expected = {match.start() for match in forms.pattern("verb_expected").finditer(text)}
    return tuple(
        Token(Span(word.start() + start, word.start() + end), lemma, kind, tail)
        for word in SPOKEN_WORD.finditer(text)
        for (start, end), lemma, kind, tail in forms.cut(word[0], word.start() in expected)
    )


def _letters(text: str) -> str:
    """Hangul taken apart, so that an ending can join a syllable. A lone consonant is one that closes a syllable."""
    for lone in re.findall("[ㄱ-ㅣ]", text):
        name = unicodedata.name(lone).replace("LETTER", "JONGSEONG" if lone < "ㅏ" else "JUNGSEONG")
        text = text.replace(lone, unicodedata.lookup(name))
    return unicodedata.normalize("NFD", text)
