"""Listens for danger, decides whether there is something to understand, and has it understood."""

from collections.abc import Callable
from itertools import compress

from msgspec.structs import replace

from core.base import SafetyCategory
from core.dialogue.inputs import UserInput
from core.dialogue.state import State
from core.masking import MASK
from core.turn.context import TurnContext
from core.turn.privacy import masker_for, said_in_public
from core.understanding.concerns import Concern, find_concerns
from core.understanding.models import NluResult, Understanding
from core.understanding.resolving import resolved
from core.understanding.rules import understand_by_rules
from core.understanding.safety import Danger, answer_to_check, reply_in_emergency, suspected_by_model
from core.understanding.tiers import TierReport

# Whoever cuts in talks for longer than this, so the model's reading is kept and the next turn still does not wait.
_GRACE_S = 0.6


async def understand(turn: TurnContext, on_guess: Callable[[UserInput], None]) -> UserInput:
    if turn.message is None:
        return UserInput()
    guesses: list[tuple[NluResult, UserInput]] = []

    def guess(reading: NluResult) -> None:
        guesses.append((reading, given := _user_input(turn, reading, None)))
        on_guess(given)

    report = await _read(turn, guess)
    if report is None:
        return _user_input(turn, None, turn.danger)
    reading, danger = _weighed(turn, report.reading)
    turn.journal.understood = replace(report, reading=reading)
    turn.journal.failures |= report.failures
    for guessed, given in guesses:
        if not danger and replace(reading, tier=guessed.tier, complete=guessed.complete) == guessed:
            return given
    return _user_input(turn, reading, danger)


def safety_reply(state: State, text: str, language: str) -> str | None:
    """How the words answer the check or the emergency that is open, if one is."""
    if not text or not (state.check or state.emergency):
        return None
    return answer_to_check(text, language) if state.check else reply_in_emergency(text, language)


async def _read(turn: TurnContext, on_guess: Callable[[NluResult], None]) -> TierReport | None:
    """None if there is nothing to read: silence, or words that the recogniser doubts."""
    assert turn.message
    danger, can_check = turn.danger, turn.setup.scenario.safety.confirm or _is_about_safety(turn)
    # With no check to ask, a suspicion is an alarm, unless the caller has said what the words mean.
    if danger and (danger.plain or not (can_check or turn.message.nlu)):
        return TierReport(_cry_for_help(turn, danger.category))
    if turn.message.nlu is not None:
        return TierReport(resolved(turn.message.nlu, turn.listening, "caller"))
    if _is_silence(turn) or not _is_audible(turn):
        return None
    if danger or _is_about_safety(turn):
        # The reply must not be late, and a model could not clear a suspicion: a weak one overlooks real cries.
        return TierReport(turn.by_rules)
    try:
        async with turn.interruption.ends(_GRACE_S):
            return await turn.tools.understander.understand(
                turn.text,
                turn.listening,
                turn.journal.usage,
                by_rules=turn.by_rules,
                model_name=turn.session.settings.nlu_llm_choice,
                deadline=turn.deadline,
                on_guess=on_guess,
            )
    except TimeoutError:
        return TierReport(turn.by_rules, failures={"llm": "the user cut in before it answered"})


def _weighed(turn: TurnContext, reading: NluResult) -> tuple[NluResult, Danger | None]:
    """The reading, and the danger that the dialogue is to act on. What only a model sees is a suspicion."""
    scenario, nlu = turn.setup.scenario, reading.understanding
    if reading.tier == "model" and nlu.safety and scenario.safety.enabled:
        if scenario.safety.confirm:
            reading = replace(reading, understanding=nlu.model_copy(update={"safety": None}))
        return reading, suspected_by_model(nlu.safety, turn.text, scenario.language)
    is_overruled = reading.tier == "caller" and not (nlu.safety or scenario.safety.confirm or _is_about_safety(turn))
    return reading, None if is_overruled else turn.danger


def _cry_for_help(turn: TurnContext, category: SafetyCategory) -> NluResult:
    """No model is waited for. Values that the words plainly give are kept, but they answer no pending question."""
    if turn.message and turn.message.nlu is not None:
        return resolved(turn.message.nlu.model_copy(update={"safety": category}), turn.listening, "safety")
    context = replace(turn.listening, question=None)
    found = understand_by_rules(turn.text, context).understanding.slots if _is_audible(turn) else {}
    given = {name: value for name, value in found.items() if turn.setup.scenario.slots[name].type == "enum"}
    return NluResult(Understanding(slots=given, safety=category), "safety")


def _user_input(turn: TurnContext, reading: NluResult | None, danger: Danger | None) -> UserInput:
    """What the dialogue decides from. The user's words in it are masked."""
    scenario, nlu = turn.setup.scenario, reading.understanding if reading else None
    is_urgent = scenario.safety.enabled and bool((nlu and nlu.safety) or _is_about_safety(turn))
    if reading is None or (reading.understanding.dialogue_act == "unclear" and not is_urgent):
        given = UserInput(fallback="no_input" if reading is None and _is_silence(turn) else "not_understood")
    else:
        given = UserInput(nlu, ambiguous=reading.ambiguous, partial=reading.partial)
    is_button = bool(reading and reading.tier == "caller" and nlu and nlu.dialogue_act in ("affirm", "deny"))
    if given.fallback != "no_input" and not (is_button and turn.state.check):
        given = replace(given, danger=danger, safety_reply=safety_reply(turn.state, turn.text, scenario.language))
    if reading is not None:
        given = replace(given, about_calls=turn.about_calls)
    return _masked(turn, given, concerns_of(turn, reading) if reading and scenario.safety.enabled else [])


def concerns_of(turn: TurnContext, reading: NluResult) -> list[Concern]:
    # A bare "no" to a check is good news, unlike one to "Did you sleep well?".
    asked = "" if _is_about_safety(turn) or turn.state.cut_off else turn.listening.last_reply
    found = find_concerns(turn.text, turn.setup.scenario.language, asked) if turn.text else ()
    is_new = [
        all(each.topic != own.topic and each.quote not in own.quote for own in found) for each in reading.concerns
    ]
    return [*found, *compress(reading.concerns, is_new)]


def _masked(turn: TurnContext, given: UserInput, concerns: list[Concern]) -> UserInput:
    said = said_in_public(turn, given)

    def public(words: str) -> str:
        return words if said == turn.text else MASK if said == MASK else masker_for(turn, given).digits(words)

    return replace(
        given,
        text=said,
        danger=replace(given.danger, reason=public(given.danger.reason)) if given.danger else None,
        concerns=tuple(each.model_copy(update={"quote": public(each.quote)}) for each in concerns),
    )


def _is_silence(turn: TurnContext) -> bool:
    return not turn.text or (not turn.danger and turn.by_rules.silence)


def _is_audible(turn: TurnContext) -> bool:
    return turn.message is not None and turn.message.confidence > turn.session.settings.stt_confidence_threshold


def _is_about_safety(turn: TurnContext) -> bool:
    return bool(turn.state.check or turn.state.emergency)
