"""Works out, once for each clause, what it denies, when it holds, how sure it is and whose it is."""

from functools import lru_cache
from itertools import pairwise, takewhile

from msgspec.structs import replace

from core.understanding.clauses.clause import Clause, Negation, Span, Stance, Time, Whose
from core.understanding.clauses.cutting import Piece, cut
from core.understanding.clauses.morphology import NOUN, Morphology, folded, morphology

# When a clause has the cues of several, the first decides.
_STANCES: tuple[Stance, ...] = ("mistaken", "rhetorical", "doubt", "wish", "hearsay", "request", "question")
_OWNERS: dict[str, Whose] = {"i": "speaker", "you": "listener", "person": "other", "animal": "thing", "thing": "thing"}


@lru_cache(maxsize=64)
def analyse(text: str, language: str) -> tuple[Clause, ...]:
    """The clauses of NFC text, in order. Between them they hold every word."""
    forms, pieces, lowered = morphology(language), cut(text, language), folded(text)
    clauses: list[Clause] = []
    for at, piece in enumerate(pieces):
        before, earlier = (pieces[at - 1], clauses[-1]) if at else (Piece(piece.span, -1, []), Clause(piece.span, ""))
        subjects = _subjects(piece, forms)
        named = _named_owner(piece, lowered, forms)
        stance = _stance(piece, before, earlier)
        whose = named[1] if named else _dropped_owner(piece, stance, subjects, before, earlier)
        clause = Clause(
            piece.span,
            text[piece.span.start : piece.span.end],
            piece.sentence,
            negations=_negations(piece, forms),
            time=_time(piece, before, earlier),
            past_tense=piece.has("past_tense"),
            stance=stance,
            hedged=piece.has("hedge"),
            whose="story" if _is_story(piece, before, earlier) else whose,
            subjects=subjects or ((named[0],) if named else earlier.subjects if whose == earlier.whose else ()),
            figures=_figures(piece, before, pieces[max(at - 2, 0) : at + 2]),
        )
        clauses.append(clause)
    for at in reversed(range(len(pieces) - 1)):
        shared = _sharing_the_ending(pieces[at], clauses[at], pieces[at + 1], clauses[at + 1])
        over = _is_over(pieces[at], shared, pieces[at + 1], clauses[at + 1])
        clauses[at] = replace(shared, time="past") if over else shared
    return tuple(clauses)


def _negations(piece: Piece, forms: Morphology) -> tuple[Negation, ...]:
    found: list[Negation] = []
    for label, (starts_at, ends_at) in forms.data["negation"].items():
        for cue in (cue for cue in piece.spans(label) if not any(cue.overlaps(other.cue) for other in found)):
            scope = Span(_scope_start(piece, cue, starts_at), _scope_end(piece, cue, ends_at))
            # 피가 안 멈춰 denies the stopping and not the blood.
            kept = [span.start for span in piece.spans("lasting") if scope.holds(span) and starts_at != "subject"]
            unable = any(map(cue.overlaps, piece.spans("unable")))
            found.append(Negation(cue, Span(max(kept, default=scope.start), scope.end), unable))
    last = (cue for cue in piece.spans("not_yet")[-1:] if cue.end == piece.words[-1].span.end)
    return tuple(sorted(found) or (Negation(cue, Span(piece.span.start, cue.end)) for cue in last))


def _scope_start(piece: Piece, cue: Span, starts_at: str) -> int:
    # 도와줄 사람이 없어 denies the helping too, and 아픈 다리가 안 움직여 does not deny the pain.
    nouns = [word.span.start for word in piece.words if word.kind == NOUN and word.span.start < cue.start]
    start = (
        cue.start if starts_at == "cue" else piece.main(nouns[-1] if nouns and starts_at == "subject" else cue.start)
    )
    return max([start, *(span.end for span in piece.spans("scope_start") if span.end <= cue.start)])


def _scope_end(piece: Piece, cue: Span, ends_at: str) -> int:
    if ends_at == "clause":
        return min((span.start for span in piece.spans("scope_end") if span.start > cue.end), default=piece.span.end)
    # 안 챙겨 먹었어 is one verb.
    rest = [word for word in piece.words if word.span.start >= cue.end and ends_at == "verb"]
    chained = takewhile(lambda pair: pair[0].is_verb and not pair[0].tail and pair[1].is_verb, pairwise(rest))
    return max([cue.end, *(word.span.end for word in rest[:1]), *(word.span.end for _, word in chained)])


def _stance(piece: Piece, before: Piece, earlier: Clause) -> Stance:
    if piece.has("inquiry"):
        return "question"
    if piece.has("exclaims") and not piece.has("request"):
        return "fact"
    if piece.has("would") and piece.has("question_mark", "asks", "who") and not piece.has("request", "doubt"):
        return "rhetorical"
    # A cue inside a relative clause says nothing of the rest: 멎은 줄 알았던 피가 다시 나.
    if stance := next((each for each in _STANCES if any(span.end > piece.main() for span in piece.spans(each))), None):
        return stance
    # "Can I get a table and a high chair?" is one request.
    goes_on = before.sentence == piece.sentence and piece.has("and") and not piece.has("i", "mine")
    if goes_on and earlier.stance in {"request", "question", "wish", "condition"}:
        return earlier.stance
    if piece.has("question_mark") or (piece.has("asks") and not piece.has("link", "contrast", "asserts", "condition")):
        return "question"
    if earlier.stance == "condition" and piece.has("conjecture") and not piece.has("extreme"):
        return "condition"
    # 드세요 is a request only when nothing marks it as a question.
    return "request" if piece.has("bids") else "condition" if piece.has("condition") else "fact"


def _time(piece: Piece, before: Piece, earlier: Clause) -> Time:
    past_tense = piece.has("past_tense")
    # 작년에 수술한 데가 아파 is about today.
    may_be_past = past_tense or piece.has("link", "contrast") or not piece.has("verb")
    long_ago = may_be_past and any(span.start >= piece.main() or past_tense for span in piece.spans("long_ago"))
    if (long_ago or piece.has("ended")) and not piece.has("still", "now"):
        return "past"
    if piece.has("intends") or (piece.has("later") and not past_tense):
        return "future"
    # A tale of long ago goes on until a word or the tense brings it back.
    goes_on = earlier.time == "past" and before.sentence == piece.sentence
    if goes_on and past_tense and not piece.has("now", "recently", "still", "habit", "recovered"):
        return "past"
    return "habit" if piece.has("habit") else "now"


def _subjects(piece: Piece, forms: Morphology) -> tuple[Span, ...]:
    times = piece.spans("now", "recently", "long_ago", "later", "habit")
    marked = (word for word in piece.words if word.kind == NOUN and forms.pattern("subject_tail").fullmatch(word.tail))
    return tuple(Span(word.span.start, word.base_end) for word in marked if not any(t.holds(word.span) for t in times))


def _named_owner(piece: Piece, text: str, forms: Morphology) -> tuple[Span, Whose] | None:
    """The first person or thing that stands as the subject. In 내 아들이 and 나는 아들이 아파, that is the son."""
    stems = {word.span.end: word.base_end for word in piece.words}
    starts, main = {word.span.start for word in piece.words}, piece.main()
    named = [
        (span, whose)
        for label, whose in _OWNERS.items()
        for span in piece.spans(label)
        if forms.pattern("before_subject").search(text[piece.span.start : span.start])
        if (role := forms.pattern("as_subject").match(text, stems.get(span.end, span.end), piece.span.end))
        if role.end() in stems or role.end() in starts or not role[0]
        if role["topic"] or (span.start >= main and (label == "i" or not piece.has("about_speaker")))
    ]
    return min(named, key=lambda each: (each[1] == "speaker" and not piece.has("feeling"), each[0]), default=None)


def _dropped_owner(piece: Piece, stance: Stance, subjects: tuple[Span, ...], before: Piece, earlier: Clause) -> Whose:
    if piece.has("honours") and stance != "request":
        return "listener" if stance == "question" else "other"
    if stance == "hearsay" and not subjects:
        return "other"
    # 아들이 와서 밥을 먹었어: after something that touches the speaker, a dropped subject is the speaker again.
    touches = before.has("touches_speaker", "thing", "anyone") and not (before.has("ailment") and before.has("person"))
    returns = touches or piece.has("i", "mine", "feeling", "about_speaker")
    # What the speaker was told does not make the next clause the teller's: 먹지 말래서 안 먹었어.
    returns = returns or (earlier.stance == "hearsay" and not earlier.subjects)
    goes_on = earlier.stance != "question" and (before.sentence == piece.sentence or before.has("person", "animal"))
    return earlier.whose if earlier.whose in {"other", "thing"} and goes_on and not returns else "speaker"


def _is_story(piece: Piece, before: Piece, earlier: Clause) -> bool:
    if piece.has("story"):
        return piece.has("witnessed") or not piece.has("i")
    # It goes on only over a linking ending, so that a cry after a remark about the television is still heard.
    linked = (before.has("link", "contrast", "remedy") or piece.has("and")) and not before.has("watching")
    is_personal = piece.has("i", "mine", "now", "feeling", "request", "bids", "unable")
    return earlier.whose == "story" and linked and not is_personal


def _figures(piece: Piece, before: Piece, near: list[Piece]) -> tuple[Span, ...]:
    """In 배고파 죽겠다 the hunger is real, and only the second clause is a figure."""
    moved, laughs = (any(each.has(label) for each in near) for label in ("emotion", "laughter"))
    caused = before.has("cause") and before.sentence == piece.sentence
    figurative = {"idiom": True, "extreme": caused or laughs, "heart": moved or laughs, "convulsed": laughs}
    return tuple(piece.spans(*filter(figurative.get, figurative)))


def _sharing_the_ending(piece: Piece, clause: Clause, after: Piece, later: Clause) -> Clause:
    """Korean gives the tense and the source of a chain of clauses once, on the last verb."""
    if not piece.has("link") or piece.sentence != after.sentence or clause.past_tense:
        return clause
    if later.stance == "hearsay" and clause.stance == "fact" and not piece.has("i"):
        clause = replace(clause, stance="hearsay", whose=clause.whose if clause.subjects else later.whose)
    # 안 아프고 살면 좋겠어 is one wish, and 약 안 먹고 자면 one condition.
    joins = piece.has("and_then") and (clause.negated or piece.has("deed")) and not piece.has("unable")
    if joins and later.stance in ("wish", "condition") and not (clause.subjects or later.subjects):
        return replace(clause, stance=later.stance)
    if not after.has("now", "later", "recently", "long_ago") and clause.time != "future":
        clause = replace(clause, past_tense=later.past_tense)
    # 밥 먹고 먹을 거야 is all to come, unlike 아침 약은 먹고 저녁 약은 이따 먹어야지.
    contrasted = clause.subjects and later.subjects != clause.subjects
    is_to_come = later.time == "future" and piece.has("and_then") and piece.has("deed") and not contrasted
    return replace(clause, time="future") if is_to_come else clause


def _is_over(piece: Piece, clause: Clause, after: Piece, later: Clause) -> bool:
    """Whether the next clause says that this one's state has passed: 아팠는데 이젠 괜찮아."""
    if not piece.has("past_tense") or piece.has("remedy") or after.has("still") or later.stance != "fact":
        return False
    if piece.has("recently") and after.has("now") and clause.negated != later.negated:
        return True
    well = any(not later.negates(span) for span in after.spans("well", "recovered"))
    gone = later.negated and not after.has("well", "recovered", "deed", "unable", "lasting")
    is_state = clause.negated or not piece.has("deed")
    is_conceded = piece.has("contrast") and piece.has("ailment")
    turns = after.has("now", "recovered") or (is_conceded and (piece.has("recently") or not later.subjects))
    return is_state and ((well and turns) or (gone and after.has("now")))
