"""An utterance with its clauses, values and set phrases, and the question that it follows. Nothing here changes."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import takewhile

from core.understanding.clauses import Clause, Span, analyse, matches, tokens
from core.understanding.models import Context
from core.understanding.rules.entities import Named, find_named
from core.understanding.rules.lexicon import NEARBY, PUNCTUATION, WORD, lexicon
from core.understanding.rules.phrases import Term, content_words
from core.understanding.rules.vocabulary import SlotWords, slots_of
from core.understanding.values import Mention, find_values

_SET_PHRASES = ("dont_know", "decline", "stalling", "repeat", "help", "thanks", "greeting")
_LONGEST_ANSWER, _MOST_MENTIONS = 8, 24


class Utterance:
    def __init__(self, text: str, context: Context) -> None:
        language, question = context.scenario.language, context.question
        self.text, self.context, self.words = text, context, lexicon(language)
        self.whole = Span(0, len(text))
        self.clauses = analyse(text, language) or (Clause(self.whole, text),)
        self.slots = slots_of(context)
        self.held = context.slots
        self.pending = self.slots.get(context.pending or "")
        self.reviewing = question is not None and question.kind in ("confirmation", "what_to_change")
        self._starts = [clause.span.start for clause in self.clauses]
        self._places = cache(self._find_term)
        # Set phrases with their names, the yes or no among them.
        self.phrases: dict[Span, str] = {}
        for span, name in [*((at, each) for each in _SET_PHRASES for at in self.find(each)), *self._answers()]:
            self.phrases |= {} if self.is_phrase(span) else {span: name}
        # The last yes or no, however it is qualified.
        self.answer = [None, *(name == "yes" for name in self.phrases.values() if name in ("yes", "no"))][-1]
        self.correcting = self.reviewing or self.answer is False or bool(self.find("correction"))

    @cached_property
    def mentions(self) -> list[Mention]:
        """Values are slow to read, and most small talk is understood without them."""
        return find_values(self.text, self.words.language, self.context.now)[-_MOST_MENTIONS:]

    @cached_property
    def named(self) -> list[Named]:
        return find_named(self.text, self.words, self.mentions)

    @cached_property
    def _backdrops(self) -> list[Span]:
        return matches(self.words["backdrop"], self.text)

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def of_type(self, *types: str) -> list[SlotWords]:
        return [each for each in self.slots.values() if each.slot.type in types]

    def is_open_here(self, each: SlotWords) -> bool:
        node = self.context.scenario.graph.nodes.get(self.context.node)
        return node is not None and each.name in node.collect_slots and each.name not in self.held

    def find(self, name: str, clause: Clause | None = None) -> list[Span]:
        """Where a pattern of the pack occurs. Its `^` and `$` mean the ends of a clause."""
        clauses = [clause] if clause else self.clauses
        return [span for each in clauses for span in matches(self.words[name], each.text, each.span.start)]

    def places(self, terms: Iterable[Term], clause: Clause | None = None) -> list[Span]:
        """Where a slot's words are said, other than as a backdrop."""
        return [span for term in terms for span in self._places(term) if not clause or clause.span.overlaps(span)]

    def clause_at(self, span: Span) -> Clause:
        return self.clauses[max(bisect_right(self._starts, max(span.start, span.end - 1)) - 1, 0)]

    def leading_to(self, clause: Clause) -> list[Clause]:
        """The last few clauses of its sentence, ending with itself."""
        end = bisect_right(self._starts, clause.span.start)
        return [each for each in self.clauses[max(end - 4, 0) : end] if each.sentence == clause.sentence]

    def before(self, span: Span) -> str:
        return self.text[max(0, span.start - NEARBY) : span.start].rstrip()

    def after(self, span: Span) -> str:
        return self.text[span.end : span.end + NEARBY].lstrip()

    def beside(self, name: str, span: Span) -> Span | None:
        """The pack's `NAME_before` just before the span, or its `NAME_after` just after."""
        if match := self.words[f"{name}_before"].search(self.before(span)):
            return Span(max(0, span.start - NEARBY) + match.start(), span.start)
        tails = [len(token.tail) for token in tokens(self.text, self.words.language) if token.span.end == span.end]
        after = self.text[span.end : span.end + NEARBY]
        # A word is found with its particle, which the pattern may look for.
        for at in (span.end + len(after) - len(after.lstrip(", ")), *(span.end - tail for tail in tails if tail)):
            if match := self.words[f"{name}_after"].match(self.text, at, at + NEARBY):
                return Span(span.end, max(match.end(), span.end))
        return None

    def is_phrase(self, span: Span) -> bool:
        return any(map(span.overlaps, self.phrases))

    def leftovers(self, span: Span, *known: Span) -> list[str]:
        """The words of `span` that carry meaning, and are neither set phrases nor `known`."""
        letters = list(self[span])
        for start, end in filter(span.overlaps, (*known, *self.phrases)):
            for at in range(max(start, span.start), min(end, span.end)):
                letters[at - span.start] = " "
        words = ((word[0], span.start + word.start()) for word in WORD.finditer("".join(letters)))
        rest = (
            word for word, at in words if not (self.text[at - 1 : at].isalnum() and self.words.covers("suffix", word))
        )
        return [word for word in rest if not self.words.covers("glue", word)]

    def says_no_more(self, span: Span, *known: Span) -> bool:
        """Whether the `leftovers` are all words that do not change the subject."""
        words = (word for word in self.leftovers(span, *known) if not self.words.covers("aimless", word))
        return not any(content_words(word, self.words, "aimless") for word in words)

    def says_only(self, name: str, *known: Span) -> list[Span]:
        spans = self.find(name)
        return spans if spans and not self.leftovers(self.whole, *spans, *known) else []

    def has_a_verb(self, span: Span) -> bool:
        return any(token.is_verb and span.overlaps(token.span) for token in tokens(self.text, self.words.language))

    def is_main(self, verb: Span) -> bool:
        """Whether it is what its clause says, unlike the "아플" of "많이 아플 때야" and the "eat" of "I must eat"."""
        clause = self.clause_at(verb)
        is_last = self.says_no_more(Span(verb.end, clause.span.end), *self.cues(clause))
        return (is_last or clause.hedged or not self.words.script["verb_ending"]) and not self.beside("governed", verb)

    def inquires(self, clause: Clause, *values: Span) -> bool:
        """Whether it asks about something. "How about Sunday?" offers a value, and so does a hesitant "7 pm?"."""
        near = reversed(self.leading_to(clause))
        since = takewhile(lambda each: each.stance != "request" and not self.words.occurs("proposal", each.text), near)
        return any(each.stance == "question" and self.leftovers(each.span, *values) for each in since)

    def refusal_of(self, span: Span) -> Span | None:
        """The words that turn down a choice: "not Friday", "금요일은 안 돼요", "커피는 됐어요"."""
        clause = self.clause_at(span)
        proposes = clause.stance == "question" and self.words.occurs("proposal", clause.text)
        cues = self.denials(span) if clause.negates(span) and not proposes else []
        return self.beside("excluded", span) or self.beside("refused", span) or next(iter(cues), None)

    def denials(self, span: Span) -> list[Span]:
        """The negations that reach it or lie in it. The "not" of "not sure" denies nothing else."""
        reaching = (cue for cue, scope, _ in self.clause_at(span).negations if any(map(span.overlaps, (cue, scope))))
        return [cue for cue in reaching if self.is_phrase(span) or not self.is_phrase(cue)]

    def cues(self, clause: Clause) -> list[Span]:
        """Its negations, but for those of set phrases."""
        return [cue for cue, _, _ in clause.negations if not self.is_phrase(cue)]

    def repair_between(self, first: Span, second: Span) -> bool:
        between = self[Span(first.end, second.start)].strip()
        return len(between) <= NEARBY and self.words.occurs("repair", between)

    def _find_term(self, term: Term) -> list[Span]:
        """ "밥 먹기 전에" tells of no meal, and "병원에서 준 거" of no visit."""
        is_a_reply = term.is_pattern and term.is_verb
        parts = [each.span for each in self.clauses] if is_a_reply else [self.whole]
        spans = [Span(part.start + start, part.start + end) for part in parts for start, end in term.find(self[part])]
        # An author or the pack may list such words themselves.
        hidden = spans and [each for each in self._backdrops if self[each].lower() not in term.source]
        return [
            s for s in spans if not any(b.start <= s.start < b.end and not (is_a_reply and s.holds(b)) for b in hidden)
        ]

    def _answers(self) -> list[tuple[Span, str]]:
        """The yeses and noes that it opens with, or else closes with. The "네" of "네 시에" is a value."""
        answers, at = list[tuple[Span, str]](), 0
        while len(answers) < _LONGEST_ANSWER and (word := WORD.search(self.text, at)):
            at = word.start()
            ends = [(m.end(), name) for name in ("filler", "yes", "no") if (m := self.words[name].match(self.text, at))]
            ends = [(end, name) for end, name in ends if name != "filler" or not self.text[end : end + 1].isalnum()]
            if not ends:
                break
            at, name = max(ends)
            answers.append((Span(word.start(), at), name))
        if any(name != "filler" for _, name in answers):
            values = [each.span for each in self.mentions if each.unit or each.kind != "number"]
            answers = list(takewhile(lambda each: not any(map(each[0].overlaps, values)), answers))
        last, answers = self.clauses[-1], [each for each in answers if each[1] != "filler"]
        is_apart = last.stance != "question" and self.before(last.span).endswith((",", "."))
        closing = (name for name in ("yes", "no") if is_apart and self.words.covers(name, last.text.strip(PUNCTUATION)))
        return answers or [(last.span, name) for name in closing]
