"""Gathers every candidate in an utterance, has them resolved, and reports the reading."""

from msgspec.structs import replace

from core.scenario.conditions import END_INTENT, comparisons
from core.scenario.models import FOLLOWUP_INTENT, NO_INTENT
from core.understanding.models import Context, NluResult, Understanding
from core.understanding.rules.acts import dialogue_act, followup_role, is_off_topic, propose_acts
from core.understanding.rules.answers import for_items, propose_chosen, propose_short_answers
from core.understanding.rules.candidates import Candidate, Resolution, Sure
from core.understanding.rules.intents import exact_intents, propose_intents
from core.understanding.rules.lexicon import WORD, lexicon, tidied
from core.understanding.rules.measures import propose_measures
from core.understanding.rules.resolver import resolve
from core.understanding.rules.revisions import propose_revisions
from core.understanding.rules.states import propose_states
from core.understanding.rules.texts import propose_free_text, propose_named_texts
from core.understanding.rules.utterance import Utterance

_UNCLEAR = NluResult(Understanding(dialogue_act="unclear"), "rules")
_ENDINGS = frozenset({"goodbye", "stop"})


def understand_by_rules(text: str, context: Context) -> NluResult:
    """The rules' best reading. It is `complete` only when they account for every word."""
    words = lexicon(context.scenario.language)
    heard = tidied(words["invented"].sub(" ", tidied(text)))
    if not heard or (heard != tidied(text) and not WORD.search(heard)):
        return replace(_UNCLEAR, silence=bool(text.strip()))
    said = Utterance(heard, context)
    if role := followup_role(said):
        return NluResult(Understanding(intent=FOLLOWUP_INTENT, dialogue_act="question", followup=role), "rules")
    reading = _reading(said, _resolved(said))
    is_noise = not WORD.search(heard) or words.covers("noise", heard)
    is_meant = not is_noise or reading.complete or reading.understanding.intent != NO_INTENT or said.mentions
    return reading if is_meant else _UNCLEAR


def _resolved(said: Utterance) -> Resolution:
    """A text slot takes the words that are left, so its candidates follow from what the others resolve to."""
    # The author's exact example of another intent, or of none, overrules the language pack's endings.
    exact, recalls = exact_intents(said), said.find("recall")
    candidates = propose_acts(said, may_end=exact in ([], [END_INTENT]))
    # "내가 무릎 아프다고 했었나?" asks what is remembered, and an intent's answer would hide that.
    inexact = () if recalls and said.context.scenario.metadata.memory_rag.enabled else propose_intents(said)
    intents = [Candidate("intent", (name,), said.whole) for name in exact] or inexact
    candidates += [each for each in intents if not _is_a_parting_remark(said, each.values[0])]
    if (short := [] if recalls else propose_chosen(said)) or recalls:
        return resolve(said, [*candidates, *short])
    found = [*propose_measures(said), *propose_revisions(said), *propose_short_answers(said)]
    if any(each.target == "act" and each.values[0] in _ENDINGS for each in candidates):
        # The 그래 of "그래 오늘은 여기까지 하자" answers nothing.
        found = [each for each in found if each.sure != Sure.SHORT]
    candidates += [each for each in found if each.target not in said.of_type("checklist")]
    for slot in said.of_type("enum", "boolean", "checklist"):
        own, is_a_list = list(propose_states(said, slot)), slot.slot.type == "checklist"
        candidates += for_items(said, slot, [*own, *(c for c in found if c.target is slot)]) if is_a_list else own
    result = resolve(said, candidates)
    if named := list(propose_named_texts(said, result)):
        result = resolve(said, candidates := [*candidates, *named])
    is_aside = result.intent not in (None, NO_INTENT) or bool(result.acts & {"repeat", "help", *_ENDINGS})
    free = list(propose_free_text(said, result, is_aside))
    return resolve(said, [*candidates, *free]) if free else result


def _reading(said: Utterance, result: Resolution) -> NluResult:
    act, intent = dialogue_act(said, result), result.intent or NO_INTENT
    ends = bool(result.acts & _ENDINGS) or intent == END_INTENT
    if intent in (NO_INTENT, END_INTENT):
        intent = END_INTENT if ends and not (act == "affirm" and said.reviewing) else NO_INTENT
    understanding = Understanding(
        intent=intent,
        dialogue_act=act,
        slots=result.values,
        declined=result.declined,
        cleared=result.cleared,
        end_signal=ends,
        off_topic=intent == NO_INTENT and not (ends or result.near_miss) and is_off_topic(said, result, act),
        recall="recall" in result.acts,
    )
    mending = said.find("correction") if result.found_any else []
    meaningful = result.found_any or ends or result.intent or act not in ("inform", "question", "request", "correction")
    explained = bool(meaningful) and not said.leftovers(said.whole, *result.explained, *mending)
    explained = explained and (act != "question" or result.intent is not None)
    unsure = result.unsure or "unplaced" in result.acts or (result.near_miss and not explained and not result.found_any)
    complete = explained and not result.guessed and not unsure
    return NluResult(understanding, "rules", complete, result.ambiguous, unsure, result.partial, frozenset(result.sure))


def _is_a_parting_remark(said: Utterance, name: object) -> bool:
    """After the goodbye a question still gets its answer, but a remark does not open the talk again."""
    graph, declared = said.context.scenario.graph, said.context.scenario.intents.get(str(name))
    node, asks = graph.nodes[said.context.node], any(each.stance in ("question", "request") for each in said.clauses)
    tested = (c.value for each in (*node.next_nodes, *graph.global_transitions) for c in comparisons(each.condition))
    is_remark = node.terminal and not (node.collect_slots or asks) and declared and declared.answer is not None
    return bool(is_remark) and not any(name in (value if isinstance(value, list) else [value]) for value in tested)
