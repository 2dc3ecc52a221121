"""Proposes values for enums, booleans and checklists, where their words are said of what the question asks."""

from collections.abc import Iterator

from msgspec.structs import replace

from core.understanding.clauses import Span
from core.understanding.concerns import find_concerns
from core.understanding.rules.candidates import Candidate, Sure
from core.understanding.rules.phrases import Phrase
from core.understanding.rules.texts import is_in_a_name
from core.understanding.rules.utterance import Utterance
from core.understanding.rules.vocabulary import SlotWords

# The last few decide, and the rest would only cost time.
_MOST_HITS = 30


def propose_states(said: Utterance, each: SlotWords) -> Iterator[Candidate]:
    found = [(span, phrase) for phrase in each.phrases_like(said.text) for span in said.places([phrase.term])]
    found = sorted(found, key=lambda pair: pair[0])[-_MOST_HITS:]
    for hit in (_Hit(said, each, phrase, span, [at for at, _ in found]) for span, phrase in found):
        if not hit.is_meant() or is_in_a_name(said, each, str(hit.phrase.values[0]), hit.span):
            continue
        if not (hit.is_of_another_thing() or hit.is_of_another_day()):
            yield hit.candidate()
        elif hit.clause.past_tense and each is said.pending and hit.term.is_verb:
            # To "오늘 약은 드셨어요?", neither "밥 먹었어" nor "어제는 먹었어" is an answer.
            yield Candidate(each, (), hit.span, "report", "miss")


class _Hit:
    """One of a slot's phrases, where it is said."""

    def __init__(self, said: Utterance, each: SlotWords, phrase: Phrase, span: Span, hits: list[Span]) -> None:
        self.said, self.each, self.phrase, self.term, self.span = said, each, phrase, phrase.term, span
        self.clause = clause = said.clause_at(span)
        self.known = (*said.places(each.topic, clause), *said.cues(clause), *filter(clause.span.holds, hits))
        self.nouns = said.places(each.nouns, clause)

    def candidate(self) -> Candidate:
        said, each, phrase, term, span = self.said, self.each, self.phrase, self.term, self.span
        named = any(not place.overlaps(span) for place in said.places(each.own(each.topic), self.clause))
        standing = 8 * bool(phrase.habit) + 4 * named + 2 * (each is said.pending) + said.is_open_here(each)
        rank = 16 * standing + 2 * min(len(term.source.split()), 7) if phrase.like else -(not term.is_pattern)
        # A negation within one of the pack's patterns is part of what it says: "조금밖에 못 먹었어".
        negated = phrase.negated or (term.is_pattern and any(map(span.overlaps, said.cues(self.clause))))
        opposite = each.no if phrase.values == each.yes else () if phrase.like or phrase.generic else each.yes
        sure = Sure.IMPLIED if phrase.generic or said.find("not_due", self.clause) else Sure.STATED
        meant = Candidate(each, phrase.values, span, "report" if each.is_report else "choice", "give", sure, negated)
        opposite, like = () if negated or each.slot.multiple else opposite, (*phrase.like, *each.asked)
        meant = replace(meant, opposite=opposite, like=like, rank=rank, explains=self.known)
        if each.slot.multiple and not term.is_verb and (dropped := said.beside("dropped", span)):
            # One of a list is also denied by "허리는 괜찮고" and by "무릎은 빼 줘".
            return replace(meant, move="refuse", claim="as_said", explains=(dropped,))
        is_a_part = each.slot.multiple and each.asks_about("health") and not term.is_verb
        if is_a_part and self.clause.is_own_fact and not self._is_bare() and said.has_a_verb(self.clause.span):
            # In "다리 건너 한의원에 다녀" nothing is wrong with a leg, so it counts only if no other part is named.
            return meant if find_concerns(self.clause.text, said.words.language) else replace(meant, sure=Sure.GUESSED)
        # "주스는 너무 달아" may not be a choice of it.
        is_a_remark = not each.is_report and self.clause.stance == "fact" and said.beside("remarked", span)
        return replace(meant, move="ask", sure=Sure.IMPLIED) if is_a_remark and not self._is_bare() else meant

    def is_meant(self) -> bool:
        """Whether the words are said of this slot: "날씨가 좋아" is no mood, and "눈이 오네" names no sore eye."""
        said, each, clause = self.said, self.each, self.clause
        if self.phrase.habit not in clause.text.lower() or not (self._is_told() if each.is_report else self._chooses()):
            return False
        # "둘 다 먹었어" also answers the one other open question that it can be said of.
        others = said.of_type("enum", "boolean") if said.find("both") else []
        pair = [other for other in others if said.is_open_here(other) and said.places(other.verbs)]
        if each is not said.pending and not (len(pair) == 2 and each in pair and said.pending in pair):
            return self._is_volunteered()
        # The 없어 of "안 아픈 날이 없어" is not said of the pain.
        is_named = not all(map(self.span.overlaps, self.nouns)) and len(said.cues(clause)) < 2
        is_named = is_named and (self.term.is_verb or not each.is_report)
        is_current = each.asks_of_the_past or not (clause.past_tense and each.is_report)
        return not self.phrase.generic or (is_current and not self._follows_an_if() and (is_named or self._is_bare()))

    def is_of_another_thing(self) -> bool:
        """ "비가 와" is no visit, "빨래가 밀렸어" no housework, "아침 먹었어" no lunch, "약 빼고 다" no pill."""
        said, each, nouns = self.said, self.each, self.said.places(self.each.nouns)
        if each.yes and self.term.is_verb and not each.items and any(said.beside("excluded", noun) for noun in nouns):
            return True
        asked, told = ({*said.words["meal_time"].findall(text.lower())} for text in (each.question, self.clause.text))
        if each.yes and each.asks_about("today") and asked and told and asked.isdisjoint(told):
            return True
        if self.nouns or each.asks_about("health") or self.clause.whose != "speaker":
            return False
        # A topic lasts into the next clause, but the 속 of "속이 쓰려서 안 먹었어" is not what went uneaten.
        subjects = [
            s for s in self.clause.subjects[-1:] if self.clause.span.holds(s) or not said.beside("nominative", s)
        ]
        subjects = [span for span in subjects if not said.says_no_more(span, *nouns, *said.find("all"))]
        if each.items or each.asks_about("meals") or (each.yes and each.asked_of(each.verbs)):
            verbs = sorted(said.places(each.verbs, self.clause))[-1:] or [self.span] * self.term.is_verb
            objects = (word for word in each.objects(said.text, verbs) if word in self.clause.text)
            things = [*(said[span] for span in subjects), *objects][-1:]
            # No list holds every food.
            others = (t for t in things if not each.asks_about("meals") or said.words.covers("no_meal", t))
            return not each.asks_about("quality") and any(thing[0] != self.term.source[0] for thing in others)
        is_loose = not self.phrase.like or (each.slot.multiple and each.is_report and not self.term.is_verb)
        return is_loose and any(self.clause.span.holds(s) and said.beside("nominative", s) for s in subjects)

    def is_of_another_day(self) -> bool:
        """A clause in the past tense takes over the day of the one that leads into it."""
        said, each, clause = self.said, self.each, self.clause
        told = said[Span(said.leading_to(clause)[-1 - clause.past_tense :][0].span.start, clause.span.end)]
        # "왜 못 드셨어요?" is about the same day as the question whose verb it repeats.
        alike = [said.pending] if said.pending and set(each.verbs) & set(said.pending.verbs) else []
        days = (day for slot in (each, *alike) for day in ("lately", "last_night", "today") if slot.asks_about(day))
        return each.is_report and said.words.occurs(f"not_{next(days, 'lately')}", told)

    def _follows_an_if(self) -> bool:
        """ "약 먹으면 괜찮아" does not say how things are."""
        return self.each.is_report and any(c.stance == "condition" for c in self.said.leading_to(self.clause)[-2:])

    def _is_bare(self) -> bool:
        things = self.said.find("thing", self.clause) if self.phrase.like else []
        return self.said.says_no_more(self.clause.span, *self.known, *things)

    def _is_told(self) -> bool:
        """A verb must be what its clause says, and say as much as the question asks."""
        said, each, clause, asked = self.said, self.each, self.clause, self.each is self.said.pending
        if self.term.is_verb and clause.stance == "fact" and not said.is_main(self.span):
            return False
        # "약은 저녁에 먹는 거야" does not say what was done today, nor "수면제 먹고 잤어" how well.
        is_untimely = each.asks_of_the_past and not (clause.past_tense or said.find("ongoing", clause))
        is_ungraded = each.asks_about("quality") and self.span in said.places(each.verbs)
        is_vague = (is_untimely and (each.asks_about("today") or not asked)) or is_ungraded
        around = (other.span for other in said.clauses if other is clause or not said.places(each.verbs, other))
        is_all = (said.says_no_more(other, self.span, *said.places(each.topic)) for other in around)
        return not is_vague or not clause.is_own_fact or clause.negated or (asked and all(is_all))

    def _chooses(self) -> bool:
        """Neither "커피는 아까 마셨어" nor "와서 뭐 해" chooses anything."""
        said, each, clause = self.said, self.each, self.clause
        if clause.stance != "fact":
            is_unsure = clause.stance == "doubt" and each is said.pending
            return not ((is_unsure and each.yes) or (self.term.is_verb and clause.stance == "question"))
        if self.term in each.verbs and not (clause.negated or clause.time == "future"):
            return not clause.past_tense and said.says_no_more(said.whole, *said.places(each.topic))
        return not clause.past_tense or self.term.is_pattern or bool(said.find("arranged", clause))

    def _is_volunteered(self) -> bool:
        """Unasked, the words must show which slot they are for."""
        said, each, clause, phrase, term = self.said, self.each, self.clause, self.phrase, self.term
        asked, held = said.pending.topic if said.pending else [], str(said.held.get(each.name))
        named = said.places(
            (n for n in each.own(each.nouns if each.is_report else each.called) if n not in asked), clause
        )
        # "허리도 아파" does not take back an earlier "많이 아파".
        is_vaguer = any(value == held and text.lower().endswith(f" {term.source}") for value, text in each.synonyms)
        if (each.asks_of_the_past and self._follows_an_if()) or (is_vaguer and not (phrase.negated or each.yes)):
            return False
        if each.yes and each.asks_about("today"):
            # "고기는 안 먹어" does not say what was done, nor "깜빡했어" what was forgotten.
            return bool(named and (clause.past_tense or said.find("not_yet")))
        if phrase.generic or not phrase.like:
            is_taken = each.is_report or term.is_verb or phrase.like or said.find("having", clause)
            return bool(named and is_taken) or (each.is_report and term in each.own(each.verbs))
        # The "시원찮아" of an answer about a meal is said of the meal.
        is_lone = said.pending and each.is_report and " " not in term.source and not clause.subjects
        is_slight = is_lone if term.is_verb else each.slot.ask_if or len(term.source) <= said.words.script["short_noun"]
        is_expected = said.reviewing or (each.name in said.held and said.correcting) or said.places(each.topic)
        return not is_slight or bool(is_expected) or not said.leftovers(said.whole, self.span)
