"""Weighs candidates against their clauses: whose they are, when, how they are meant, and whether they are denied."""

from itertools import pairwise

from msgspec.structs import replace

from core.understanding.clauses import Clause, Span
from core.understanding.rules.candidates import Candidate, Sure
from core.understanding.rules.utterance import Utterance
from core.understanding.rules.vocabulary import SlotWords

_REVERSING = ("rhetorical", "mistaken")


def weighed(said: Utterance, candidate: Candidate) -> Candidate:
    weigh = {"report": _as_report, "choice": _as_choice}.get(candidate.claim)
    return weigh(said, candidate, said.clause_at(candidate.span)) if weigh and candidate.move != "miss" else candidate


def weighed_together(said: Utterance, group: list[Candidate]) -> list[Candidate]:
    """A refusal of one value takes in those listed with it: "any day but Friday or Saturday"."""
    group = [weighed(said, each) for each in group]
    between = (said[Span(first.span.end, second.span.start)].strip() for first, second in pairwise(group))
    links = [(at, at + 1) for at, text in enumerate(between) if said.words.covers("list_link", text)]
    for source, other in [*links, *((second, first) for first, second in reversed(links))]:
        if group[source].move == "refuse" and group[other].move == "give":
            group[other] = replace(group[other], move="refuse")
    return group


def _as_report(said: Utterance, candidate: Candidate, clause: Clause) -> Candidate:
    like, each, ignored = candidate.like, candidate.target, replace(candidate, move="ignore")
    stance = "fact" if any(clause.stance == other.stance for other in like) else clause.stance
    time = "now" if any(clause.time == other.time for other in like) else clause.time
    if (clause.figures and not any(other.figures for other in like)) or not _is_theirs(said, candidate, clause):
        return ignored
    if stance == "doubt" and each is said.pending:
        return replace(candidate, move="unknown", sure=Sure.IMPLIED)
    is_a_deed = isinstance(each, SlotWords) and each.asks_about("today") and candidate.values == each.yes
    if stance == "fact" and time == "future" and is_a_deed and each is said.pending:
        # Asked whether they ate today, "이따 먹을 거야" says that they have not.
        return _with_polarity(replace(candidate, sure=Sure.IMPLIED), denied=True)
    if stance not in ("fact", *_REVERSING) or time in ("past", "future"):
        return ignored
    meant = _with_polarity(candidate, (len(said.denials(candidate.span)) % 2 == 1) != (stance in _REVERSING))
    # "크게 다친 건 아니야" denies only how much.
    graded = (scope for cue, scope, _ in clause.negations if cue.start >= candidate.span.end)
    degrees = (at for at in said.find("graded", clause) if at.end <= candidate.span.start)
    if meant.move == "give" and not candidate.negated and next(graded, None) and next(degrees, None):
        return replace(meant, move="ask")
    # "아픈 것 같아" is how people speak of pain, but "먹은 것 같아" is not knowing whether they did.
    return replace(meant, move="ask") if clause.hedged and is_a_deed and meant is candidate else meant


def _is_theirs(said: Utterance, candidate: Candidate, clause: Clause) -> bool:
    """Someone else counts only if the author speaks of them: "아들 왔어요", "보일러는 잘 돌아가요?"."""
    named = [candidate.span, *candidate.explains]
    is_authored = any(clause.whose == other.whose for other in candidate.like)
    return clause.whose == "speaker" or (is_authored and all(any(map(s.overlaps, named)) for s in clause.subjects[:1]))


def _as_choice(said: Utterance, candidate: Candidate, clause: Clause) -> Candidate:
    span = candidate.span
    asks = candidate.target != "intent" and said.inquires(clause, span, *(each.span for each in said.mentions))
    supposes = clause.stance == "condition" and not said.words.occurs("proposal", clause.text)
    is_foreign = candidate.like and clause.stance in ("fact", "hearsay") and not _is_theirs(said, candidate, clause)
    if asks or supposes or (is_foreign and clause.whose in ("other", "thing")) or clause.stance == "mistaken":
        return replace(candidate, move="ignore", sure=Sure.GUESSED)
    is_measured = isinstance(candidate.target, SlotWords) and candidate.target.is_measured
    if clause.stance == "doubt" and is_measured and not said.says_no_more(clause.span, span):
        # "추석 전인지 후인지" chooses no day, though "maybe four" does choose.
        candidate = replace(candidate, move="ask")
    if refusal := said.refusal_of(span):
        candidate = replace(candidate, explains=(*candidate.explains, refusal))
    return _with_polarity(candidate, bool(refusal or (candidate.like and any(map(span.overlaps, said.cues(clause))))))


def _with_polarity(candidate: Candidate, denied: bool) -> Candidate:
    if denied == candidate.negated:
        return candidate
    if candidate.opposite:
        return replace(candidate, values=candidate.opposite, rank=candidate.rank - 1)
    # "아파" does not turn down the value that "안 아파" stands for: it only fails to say it.
    return replace(candidate, move="refuse", values=() if candidate.negated else candidate.values)
