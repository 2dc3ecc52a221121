"""Cuts speech into clauses, and gives each the cues that stand in it: the pack's listed words and verb endings."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from core.understanding.clauses.clause import Span, matches
from core.understanding.clauses.morphology import NOUN, Token, folded, morphology, tokens
from core.understanding.clauses.words import listed

_PAUSE = re.compile(r"[;!?…。~\n]|,(?!\d{3}\b)|\.(?![a-z\d])")
_SENTENCE_END = re.compile(r"[.!?。\n]")
# Readers look at one clause at a time, so bounding a clause keeps their cost linear.
_MOST_WORDS = 40


class Piece(Struct):
    """A clause before it is read."""

    span: Span
    sentence: int
    words: list[Token]
    cues: dict[str, list[Span]] = {}

    def has(self, *labels: str) -> bool:
        return not self.cues.keys().isdisjoint(labels)

    def spans(self, *labels: str) -> list[Span]:
        return sorted([span for label in labels for span in self.cues.get(label, ())]) if self.has(*labels) else []

    def main(self, before: int | None = None) -> int:
        """Where the words after any relative clause begin: at 약 in 아들이 사 온 약 먹었어."""
        heads = [span.start for span in self.cues.get("head", ()) if before is None or span.start < before]
        return max(heads, default=self.span.start)


@lru_cache(maxsize=1024)
def _ending_labels(ending: str, language: str) -> list[str]:
    """What the longest listed end of a verb's ending means."""
    forms = morphology(language)
    bare = forms.pattern("polite_end").sub("", ending)
    ends = [(end.strip(), label) for label, entries in forms.data["endings"].items() for end in entries.split(",")]
    longest = max((end for end, _ in ends if end and bare.endswith(end)), key=len, default=None)
    return [label for end, label in ends if end == longest]


def _find_cues(text: str, language: str) -> list[tuple[Span, str]]:
    forms, said, lowered = morphology(language), tokens(text, language), folded(text)
    cues = [(span, label) for span, _, label in listed(language, "clauses", "cues").find(text)]
    for label in forms.data["cue_patterns"]:
        cues += [(span, label) for span in matches(forms.pattern(label), lowered)]
    cues += [(word.span, "negator") for word in said if word.kind != NOUN and word.lemma in forms.data["negators"]]
    # A set phrase hides the cues in it: 끄떡없어 denies nothing, and neither does 먹었는지 기억이 안 나.
    hidden = {(at, each) for span, label in cues for each in forms.data["hides"].get(label, ()) for at in range(*span)}
    return [(span, label) for span, label in cues if (span.start, label) not in hidden]


def _cuts(text: str, language: str, cues: list[tuple[Span, str]]) -> list[int]:
    """The offsets of the words that begin a clause."""
    data = morphology(language).data
    openers = {span.start for span, label in cues if label == "opener"}
    subjects = {span.start for span, label in cues if label == "new_subject"}
    inside = {at for span, label in cues if label in data["unbroken"] for at in range(span.start + 1, span.end)}
    cuts, length, begun = [0], 0, False
    for word, following in pairwise(tokens(text, language)):
        at, length = following.span.start, length + 1
        # Inside a word, only a clear ending counts: 이지영 is a name.
        finished = data["verb_ends_clause"] and word.is_verb and (at > word.span.end or len(word.ending) > 1)
        finished = finished and {"binds", "modifies"}.isdisjoint(_ending_labels(word.ending, language))
        begun = begun or word.is_verb or word.span.start in subjects
        opened = (at in openers or (begun and at in subjects)) and word.span.start not in openers
        paused = _PAUSE.search(text, word.span.end, at + 4)
        if ((finished or opened or (paused and paused.start() < at)) and at not in inside) or length >= _MOST_WORDS:
            cuts.append(at)
            length, begun = 0, False
    return cuts


def _add_verb_cues(piece: Piece, language: str, *, ends_sentence: bool) -> None:
    forms, bound = morphology(language), {span.start for span in piece.spans("bound_noun")}
    nouns = ((word, then) for word, then in pairwise(piece.words) if then.kind == NOUN and then.span.start not in bound)
    piece.cues["head"] = [then.span for word, then in nouns if "modifies" in _ending_labels(word.ending, language)]
    verbs = [word for word in piece.words if word.is_verb and word.span.start >= piece.main()]
    tense = ["past_tense"] if any(forms.pattern("past_ending").search(word.ending) for word in verbs) else []
    for word in verbs[-1:]:
        only_links = word.ending in forms.data["links_unless_last"] and not ends_sentence
        for label in ("verb", *tense, *(["contrast"] if only_links else _ending_labels(word.ending, language))):
            piece.cues.setdefault(label, []).append(word.span)


def cut(text: str, language: str) -> list[Piece]:
    cues = _find_cues(text, language)
    light = {at for span, label in cues if label == "afterthought" for at in range(*span)}
    cuts = _cuts(text, language, cues)
    groups: list[list[Token]] = [[] for _ in cuts]
    for word in tokens(text, language):
        groups[bisect_right(cuts, word.span.start) - 1].append(word)
    pieces: list[Piece] = []
    for (start, end), words in zip(pairwise([*cuts, len(text)]), groups, strict=True):
        span = Span(end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip()))
        last = pieces[-1] if pieces else None
        ended = bool(last and _SENTENCE_END.search(text, last.words[-1].span.end, start))
        if last and not ended and all(word.span.start in light for word in words) and len(last.words) < _MOST_WORDS:
            # 약은 안 먹어 원래: speech often adds a word after the verb.
            last.span, last.words = Span(last.span.start, span.end), last.words + words
        elif span.start < span.end:
            pieces.append(Piece(span, last.sentence + ended if last else 0, words))
    starts = [piece.span.start for piece in pieces]
    for span, label in cues:
        pieces[bisect_right(starts, span.end - 1) - 1].cues.setdefault(label, []).append(span)
    lasts = {piece.sentence: piece for piece in pieces}
    for piece in pieces:
        _add_verb_cues(piece, language, ends_sentence=lasts[piece.sentence] is piece)
    return pieces
