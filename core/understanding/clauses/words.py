"""Finds listed words and phrases in speech, in any of their forms. docs/understanding.md explains how to write them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain
from threading import Lock
from typing import NamedTuple

from msgspec import Struct

from core.base import composed
from core.language import pack
from core.understanding.clauses.clause import Span
from core.understanding.clauses.morphology import (
    ADVERB,
    LONGEST_TAIL,
    NOUN,
    VERB,
    Morphology,
    Token,
    folded,
    morphology,
    tokens,
)

Step = tuple[str, ...]
"""The words of which a phrase needs one at some place."""
Steps = tuple[Step, ...]
_ANY = ("*",)
_LONGEST_GAP = 3
# Dots may be a pause for breath: 숨을... 못 쉬겠어.
_SPACE = re.compile(r"(?:[ …-]|\.{2,})+")


class Found(NamedTuple):
    span: Span
    """Where a negation comes between its words, as in 가슴이 안 답답해, only the part after that."""
    entry: str
    name: str
    """Of the list that has the entry."""


class _Hit(Struct):
    word: str
    start: int
    kind: str
    ends: list[int]
    """The end of its base, and then each place where its tail could end."""


class _Phrase(Struct, eq=False):
    entry: str
    name: str
    steps: Steps


class Words:
    def __init__(self, lists: Mapping[str, Iterable[str]], language: str, *, exact: bool = False) -> None:
        """With `exact`, a conjugated word such as 살려줘 stands for itself alone."""
        self._forms, self._exact, self._lock = morphology(language), exact, Lock()
        # An entry is read only once a text has its first letters, so that a first turn reads few of a long list.
        self._unread: dict[str, list[tuple[str, str]]] = defaultdict(list)
        variable = self._forms.data["variable_initials"]
        for item in [(entry.strip(), name) for name, entries in lists.items() for entry in entries]:
            part, *others = item[0].lower().split() or [""]
            if exact and part[:1] in variable:
                part = next((each for each in others if each[0] not in variable), part)
            for beginning in _beginnings(part.split("|"), self._forms) if exact else beginnings(part, language):
                self._unread[beginning].append(item)
        self._phrases: dict[str, list[_Phrase]] = defaultdict(list)
        self._filed: set[tuple[str, str]] = set()

    def find(self, text: str) -> list[Found]:
        """In the order of the text, overlaps included."""
        said, found = speech(text, self._forms.language), dict[tuple[int, str, str], Span]()
        with self._lock:
            for entry, name in set(chain(*map(self._unread.pop, self._unread.keys() & said.beginnings))) - self._filed:
                self._filed.add((entry, name))
                for phrase in (_Phrase(entry, name, each) for each in self._read(_plain(entry, self._forms)) if each):
                    for word in max(phrase.steps, key=self._rarity):
                        self._phrases[word].append(phrase)
            begun = set(chain(*map(self._phrases.__getitem__, self._phrases.keys() & said.words)))
        for each in [each for each in begun if not said.first_words.isdisjoint(each.steps[0])]:
            for start, span in () if any(map(said.words.isdisjoint, each.steps)) else said.spans(each.steps):
                key, whole = (start, each.entry, each.name), Span(start, span.end) if each.entry[0] == "-" else span
                found[key] = max(whole, found.get(key, whole))
        return sorted({Found(span, entry, name) for (_, entry, name), span in found.items()})

    def _rarity(self, step: Step) -> int:
        """The length of its shortest stem. A phrase is filed under its rarest step, so that few texts meet it."""
        ending, variable = self._forms.data["lemma_ending"], self._forms.data["variable_initials"]
        return min(len(word.removesuffix(ending)) * (word[:1] not in variable) for word in step)

    def _read(self, parts: list[str]) -> list[Steps]:
        """An entry as the sequences of words that say it."""
        if not parts:
            return [()]
        forms, (part, *rest) = self._forms, parts
        words = {form for word in part.split("|") for form in self._spellings(word, last=not rest)}
        # A noun and the verb after it may stand apart: 운동을 좀 했지.
        compounds = [match for word in words if (match := forms.pattern("compound").fullmatch(word))]
        heads: list[Steps] = [(tuple(words.difference(match[0] for match in compounds)),)]
        heads += [((match[1],), (match[2],)) for match in compounds]
        found = [head + tail for tail in self._read(rest) for head in heads if head[0]]
        for wording in (each for word in part.split("|") for each in forms.data["rewordings"].get(word, ())):
            verbs = "|".join(self._lemma(word) for each in rest[:1] for word in each.split("|"))
            if verbs or "_" not in wording:
                found += self._read([*wording.replace("_", verbs).split(), *rest["_" in wording :]])
        return found

    def _spellings(self, word: str, *, last: bool) -> set[str]:
        """The ways to take a listed word: as it is, in its dictionary form, or without its particle."""
        forms, joins = self._forms, self._forms.data["joins_words"]
        bare = word if (last and joins) or forms.is_listed(word) else forms.pattern("loose_ending").sub("", word)
        return {word, bare, word if joins and not last else self._lemma(word)}

    def _lemma(self, word: str) -> str:
        """The dictionary form of a conjugated verb. Any other word stays as it is."""
        forms = self._forms
        if self._exact or forms.pattern("fixed_form").search(word):
            return word
        if kept := forms.pattern("kept_ending").match(word):
            return f"{kept[0]}{forms.data['lemma_ending']}"
        last = next(reversed(tokens(word, forms.language)), None)
        if last and last.is_verb and last.span.end == len(word) and last.ending not in forms.data["fit"]["noun_like"]:
            # 배우자 is a noun, though it could be "let's learn".
            return word if last.tail and forms.is_listed(word) else word[: last.span.start] + last.lemma
        return word


@cache
def listed(language: str, part: str, table: str) -> Words:
    """The lists in one table of a pack, in which `{name}` stands for one of its `groups`."""
    data = pack(language, part)
    lists = {name: re.split("[,\n]", each.format_map(data.get("groups", {}))) for name, each in data[table].items()}
    return Words(lists, language, exact=True)


def _plain(entry: str, forms: Morphology) -> list[str]:
    return forms.pattern("joined_negator").sub(r"\1 ", folded(composed(entry))).split()


def _beginnings(words: list[str], forms: Morphology) -> set[str]:
    """A text that has one of these words, as it is spelt, has a word with one of these first two letters."""
    loose, reworded = forms.pattern("loose_ending"), forms.data["rewordings"]
    words = words + [word[0] for word in words if len(word) == 2 and loose.search(word, 1)]
    return {"" if word in reworded or word[:1] in reworded else word[:2] for word in words}


@lru_cache(maxsize=4096)
def beginnings(choices: str, language: str) -> tuple[str, ...]:
    """The same for any of their forms. Every text has the beginning ""."""
    forms = morphology(language)
    words = "".join(_plain(choices, forms)[:1]).split("|")
    for base, rest in {(word[:at], word[at:]) for word in words for at in (1, 2, 3, len(word))}:
        # Nearly any syllable is the base of some verb, so after one the rest must be an ending.
        verbs = (each for each in forms.lemmas(base) if base[1:] or forms.rank(each[0], VERB))
        words += [verb for verb, kind in verbs if base[1:] or len(rest) in forms.tail_lengths(kind, rest)]
    return tuple(_beginnings(words, forms))


class _Speech:
    """One text, as every list of words sees it."""

    def __init__(self, text: str, language: str) -> None:
        forms, said, text = morphology(language), tokens(text, language), folded(text)
        self.forms, self.text, self.joins_words = forms, text, bool(forms.data["joins_words"])
        self.token_at: dict[int, Token] = {at: word for word in said for at in range(*word.span)}
        # Where each word could stand, and each end of a verb's ending, as a list spells them.
        places: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
        # One letter inside a word can only go on with a phrase, and most places are of that sort.
        inner: list[tuple[str, int]] = []
        for token in said:
            first, end = token.span
            for start in range(first, end) if self.joins_words else [first]:
                rest = text[start : start + forms.data["longest_word"]].partition(" ")[0]
                inner += [(rest[0], start)] if start > first else []
                for stop in range(start + 1 + (start > first), start + len(rest) + 1):
                    self._note(places, text[start:stop], start)
            bare = forms.pattern("polite_end").sub("", ending) if (ending := token.ending) else ""
            for at in range(len(bare)):
                places[f"-{bare[at:]}"].append((max(end - len(ending) + at, first), end, NOUN))
        self.first_words = self._with_alike(places)
        for letter, start in inner:
            self._note(places, letter, start)
        self._places, self.words = places, self._with_alike(places)
        self.beginnings = {"", *[word[:2] for word in self.words]}
        self._hits: dict[Step, dict[int, list[_Hit]]] = {}

    def _note(self, places: dict[str, list[tuple[int, int, str]]], form: str, start: int) -> None:
        places[form].append((start, stop := start + len(form), NOUN))
        for word, kind in self.forms.lemmas(form):
            places[word].append((start, stop, kind))

    def _with_alike(self, places: Mapping[str, object]) -> set[str]:
        return {*_ANY, *places}.union(*map(self.forms.alike.__getitem__, self.forms.alike.keys() & places.keys()))

    def hits(self, words: Step) -> dict[int, list[_Hit]]:
        """By their start, the places where one of these listed words may stand."""
        if words in self._hits:
            return self._hits[words]
        forms, hits = self.forms, defaultdict(list)
        for word in {each for said in self.words.intersection(words) for each in forms.alike.get(said, [said])}:
            is_a_verb = word in self._places and bool(forms.pattern("lemma").fullmatch(word))
            for start, stop, kind in [each for each in self._places.get(word, ()) if is_a_verb == (each[2] != NOUN)]:
                rest, token = self.text[stop : stop + LONGEST_TAIL].partition(" ")[0], self.token_at.get(stop)
                ends = [stop + length for length in forms.tail_lengths(kind, rest)]
                # Dialects have endings that no table lists.
                ends += [token.span.end] if token and token.kind == kind and token.base_end == stop else []
                if ends:
                    hits[start].append(_Hit(word, start, kind, [stop, *([stop] if word[0] == "-" else sorted(ends))]))
        return self._hits.setdefault(words, hits)

    def spans(self, steps: Steps) -> list[tuple[int, Span]]:
        """Each place where a phrase begins, with its span."""
        return [
            (hit.start, span)
            for hit in chain(*self.hits(steps[0]).values())
            # A phrase may be written as one verb: 재미 없다 as 재미없다.
            if self.opens(hit) or (steps[1:] and hit.kind == NOUN and self.token_at[hit.start].span.start == hit.start)
            for span in self.follow(hit, steps[1:], hit.start)
        ]

    def opens(self, hit: _Hit) -> bool:
        """Whether the word is really there, and not a piece or a twin of another: 다리 in 기다리다, 자다 in 잘."""
        token = self.token_at[hit.start]
        if hit.word.startswith("-") or not self.joins_words:
            return True
        known = token.is_verb or self.forms.is_listed(token.lemma)
        if hit.start > token.span.start:
            # The last part of a compound, as 두통 is of 편두통.
            alike = (hit.kind != NOUN) == token.is_verb and hit.ends[0] == token.base_end
            return hit.ends[0] - hit.start > 1 and (alike or not known)
        if hit.kind != NOUN:
            fits = hit.ends[0] >= token.base_end or hit.kind in self.forms.data["fit"]["any_ending"]
            return (token.is_verb and fits) or not known or hit.ends[-1] > token.span.end
        return not token.is_verb or hit.ends[0] >= token.base_end

    def follow(self, hit: _Hit, rest: Steps, first: int) -> Iterator[Span]:
        """Each way to find the rest of a phrase that began at `first`."""
        if not rest:
            whole = [end for end in hit.ends[1:] if end not in self.token_at or self.token_at[end].span.start == end]
            # A longer word may run into the next: 무릎 in 무릎통증.
            runs_on = hit.ends[0] - hit.start > 1 and (hit.kind == NOUN or hit.ends[-1] > hit.ends[0])
            yield from [Span(first, (whole or hit.ends)[-1])] if whole or (runs_on and self.joins_words) else []
            return
        wild = rest[0] == _ANY and len(rest) > 1
        for at, negated in (each for end in set(hit.ends) for each in self._gap(end, wild, hit.word.startswith("-"))):
            for then in self.hits(rest[wild]).get(at, ()):
                # 참 and 잘 are spelt like forms of 차다 and 자다.
                if then.kind not in self.forms.data["fit"]["noun_like"] or self.opens(then):
                    yield from self.follow(then, rest[1 + wild :], at if negated else first)

    def _gap(self, at: int, wild: bool, tight: bool) -> Iterator[tuple[int, bool]]:
        """Where the next word of a phrase may stand, and whether a negation comes before it."""
        negated = False
        for _ in range(_LONGEST_GAP + 1):
            at = pause.end() if (pause := _SPACE.match(self.text, at)) else at
            yield at, negated
            if not (token := self.token_at.get(at)) or token.span.start != at:
                return
            word = self.text[at : token.span.end]
            negates = bool(self.forms.pattern("negator").fullmatch(word))
            light = not tight and (token.kind == ADVERB or self.forms.pattern("between").fullmatch(word))
            if not (wild or negates or light):
                return
            at, negated = token.span.end, negated or negates


speech = lru_cache(maxsize=8)(_Speech)
