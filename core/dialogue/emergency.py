"""What a turn does to an open check or emergency, or how it opens one. It comes before tracking and routing."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from core.base import Frozen, SafetyCategory
from core.dialogue.inputs import Setup, UserInput
from core.dialogue.notes import clipped
from core.dialogue.parts import Part
from core.dialogue.state import Check, Emergency, Escalation, State
from core.dialogue.tracking import shows_ending
from core.scenario.models import HUMAN_INTENT
from core.understanding.concerns import Concern
from core.understanding.models import Understanding
from core.understanding.safety import Danger

MOST_TURNS = 20
MOST_SILENCES = 5
MOST_ESCALATIONS_OF_A_KIND = 2
_MOST_ASKINGS = 2
_TOPICS: dict[SafetyCategory, str] = {"medical": "health", "self_harm": "mood", "abuse": "living", "scam": "living"}

Then = Literal["route", "wait", "resume", "end"]


class SafetyAlert(Frozen):
    """What a carer is told besides the turn."""

    category: SafetyCategory
    escalation: Escalation | None = None
    """Why it is sent again while the emergency is open."""
    check: str | None = None
    """What became of the check that led to it: `yes`, `worrying`, `unclear`, `silence`, or why the session ended."""
    reason: str | None = None
    quote: str | None = None
    """The words that began the check or the emergency."""


class SafetyStep(Struct, frozen=True):
    heard: UserInput
    """What is left for tracking and routing."""
    check: Check | None = None
    emergency: Emergency | None = None
    alert: SafetyAlert | None = None
    parts: tuple[Part, ...] = ()
    """The reply begins with these."""
    then: Then = "route"
    """`wait` sets the scenario aside for this turn, and `resume` takes it up again."""
    cleared: Check | None = None
    reason: str | None = None
    """Why the scenario is set aside, if it is not for a check or an emergency."""

    @property
    def warns_of(self) -> SafetyCategory | None:
        """The category whose safety response is in the reply."""
        said = {part.subject for part in self.parts if part.key == "safety"}
        return next((category for category in _TOPICS if category in said), None)

    @property
    def concerns(self) -> list[Concern]:
        check = self.cleared
        return [Concern(topic=_TOPICS[check.category], quote=check.quote)] if check and check.quote else []


def safety_step(setup: Setup, before: State, heard: UserInput) -> SafetyStep:
    if heard.is_opening or not setup.scenario.safety.enabled:
        return SafetyStep(heard)
    if before.emergency:
        return _in_emergency(setup, before, before.emergency, heard)
    if before.check:
        return _after_check(before, before.check, heard)
    if category := _plain_danger(heard):
        return _alarm(before, heard, _first_alert(category, heard))
    if heard.danger and setup.scenario.safety.confirm:
        return _new_check(before, heard, heard.danger)
    if heard.danger:
        return _alarm(before, heard, _first_alert(heard.danger.category, heard))
    # An author's transition took the last turn, so no emergency is open, but the response must still be heard.
    return SafetyStep(heard, parts=_unheard_response(before))


def left_open(state: State, reason: str) -> tuple[State, SafetyAlert | None]:
    """The session ends. A check that never got its no is an emergency, and a carer must hear that one is left open."""
    if state.check:
        alert = _alert_after(state.check, reason)
        return state.but(check=None, emergency=_opened_by(alert)), alert
    if state.emergency:
        return state, _escalated(state.emergency, "silence" if reason == "abandoned" else "unresolved")
    return state, None


def _plain_danger(heard: UserInput) -> SafetyCategory | None:
    named = heard.understanding.safety if heard.understanding else None
    return named or (heard.danger.category if heard.danger and heard.danger.plain else None)


def _first_alert(category: SafetyCategory, heard: UserInput) -> SafetyAlert:
    reason = clipped(heard.danger.reason) if heard.danger else None
    return SafetyAlert(category=category, reason=reason, quote=clipped(heard.text) or None)


def _opened_by(alert: SafetyAlert) -> Emergency:
    return Emergency(category=alert.category, reason=alert.reason, quote=alert.quote)


def _alarm(before: State, heard: UserInput, alert: SafetyAlert) -> SafetyStep:
    """A safety turn. Routing still tries the author's transitions on `nlu.safety`."""
    nlu = (heard.understanding or Understanding()).model_copy(update={"safety": alert.category})
    response = _say(before, "safety", alert.category)
    return SafetyStep(replace(heard, understanding=nlu, fallback=None), None, _opened_by(alert), alert, (response,))


def _new_check(before: State, heard: UserInput, danger: Danger) -> SafetyStep:
    nlu = heard.understanding or Understanding()
    check = Check(
        category=danger.category,
        question=danger.check,
        reason=clipped(danger.reason),
        quote=clipped(heard.text),
        meant=Understanding(intent=nlu.intent, dialogue_act=nlu.dialogue_act, end_signal=nlu.end_signal),
    )
    return SafetyStep(heard, check, parts=(_asking(before, check),), then="wait")


def _after_check(before: State, check: Check, heard: UserInput) -> SafetyStep:
    answer = _answer_to(before, heard)
    if category := _plain_danger(heard):
        alert = _alert_after(check, "yes" if answer == "yes" else "worrying")
        return _alarm(before, without_meaning(heard), alert.model_copy(update={"category": category}))
    if answer == "no" and heard.danger and heard.danger.category != check.category:
        return replace(_new_check(before, without_meaning(heard), heard.danger), cleared=check)
    if answer == "no":
        relief = _say(before, "after_check", "cleared")
        return SafetyStep(resuming(heard, check.meant), parts=(relief,), then="resume", cleared=check)
    if answer == "unclear" and check.askings < _MOST_ASKINGS + before.cut_off:
        lead_in = () if before.cut_off else (_say(before, "after_check", "again"),)
        again = check.model_copy(update={"askings": check.askings + 1})
        return SafetyStep(without_meaning(heard), again, parts=(*lead_in, _asking(before, check)), then="wait")
    return _alarm(before, without_meaning(heard), _alert_after(check, answer))


def _answer_to(before: State, heard: UserInput) -> str:
    answer = heard.safety_reply
    if answer is None and heard.understanding:
        answer = {"affirm": "yes", "deny": "no"}.get(heard.understanding.dialogue_act)
    if answer == "worrying" or (heard.danger and answer not in ("yes", "no")):
        return "worrying"
    # A yes or no that was said over the question is no answer to it.
    if before.cut_off:
        return "unclear"
    if heard.fallback == "no_input":
        return "silence"
    return "unclear" if answer is None or (answer == "no" and heard.fallback) else answer


def _alert_after(check: Check, outcome: str) -> SafetyAlert:
    return SafetyAlert(category=check.category, check=outcome, reason=check.reason, quote=check.quote or None)


def _in_emergency(setup: Setup, before: State, was: Emergency, heard: UserInput) -> SafetyStep:
    danger, reply = _plain_danger(heard), heard.safety_reply
    if reply in (None, "other") and heard.understanding and heard.understanding.all_right:
        reply = "all_right"
    is_new = danger is not None and danger != was.category
    unheard = _unheard_response(before)
    if not (heard.fallback or is_new):
        if reply == "help_came":
            # Whoever came has the person's attention, so the next question waits for their next words.
            return SafetyStep(without_meaning(heard), parts=(_say(before, "emergency", reply),), then="wait")
        if reply == "all_right" and not (danger or heard.danger or (unheard and was.turns == 0)):
            relief = _say(before, "emergency", reply)
            return SafetyStep(resuming(heard, Understanding()), parts=(relief,), then="resume")

    why = "new_danger" if is_new else _why_escalate(heard)
    # No check can be asked now, so a suspicion of a kind that the carer has not heard of is sent as it is.
    news = danger if is_new else None
    if why == "repeated" and heard.danger and heard.danger.category not in before.alerts:
        why, news = "new_danger", heard.danger.category
    raises = why is not None and was.escalations.count(why) < MOST_ESCALATIONS_OF_A_KIND
    # A danger of another kind is news, however many came before it.
    alert = _first_alert(news, heard).model_copy(update={"escalation": why}) if news else None
    now = (_opened_by(alert) if is_new and alert else was).model_copy(
        update={
            "turns": was.turns + 1,
            "silences": was.silences + 1 if heard.fallback == "no_input" else 0,
            "escalations": [*was.escalations, why] if raises else was.escalations,
        }
    )
    alert = alert or (_escalated(now, why) if why and raises else None)
    told = _say(before, "told", "sending" if setup.alerts_have_receiver else "nobody")
    if now.turns >= MOST_TURNS or now.silences >= MOST_SILENCES:
        last_words = (told, _say(before, "bound", now.category))
        return SafetyStep(without_meaning(heard), None, now, _escalated(now, "unresolved"), last_words, "end")
    if is_new and alert:
        return replace(_alarm(before, heard, alert), emergency=now)
    parts = _staying(before, now, why, heard, (told,) if alert else ())
    return SafetyStep(heard if danger else without_meaning(heard), None, now, alert, parts, "wait")


def _why_escalate(heard: UserInput) -> Escalation | None:
    if heard.fallback == "no_input":
        return "silence"
    if heard.safety_reply == "called":
        # To name the ambulance sounds like a cry, but is no news.
        return None
    if heard.safety_reply in ("cannot_call", "plea"):
        return "plea" if heard.safety_reply == "plea" else "cannot_call"
    return "repeated" if heard.safety_reply == "worrying" or heard.danger or _plain_danger(heard) else None


def _staying(
    before: State, emergency: Emergency, why: Escalation | None, heard: UserInput, told: tuple[Part, ...]
) -> tuple[Part, ...]:
    unheard, nlu = _unheard_response(before), heard.understanding
    if why == "silence":
        return (*unheard, *told, _say(before, "emergency", why))
    if why in ("cannot_call", "plea"):
        return (*unheard, _say(before, why, emergency.category), *told)
    if heard.safety_reply == "called":
        return (_say(before, "emergency", "called"),)
    # Whoever needs an ambulance is not sent to another number on a suspicion.
    if why == "new_danger" and heard.danger and emergency.category != "medical":
        return (*unheard, _say(before, "safety", heard.danger.category), *told)
    if why or unheard or (nlu and nlu.dialogue_act == "repeat"):
        return (_say(before, "safety", emergency.category), *told)
    return (_say(before, "stay", emergency.category),)


def _escalated(emergency: Emergency, why: Escalation) -> SafetyAlert:
    return SafetyAlert(category=emergency.category, escalation=why, reason=emergency.reason, quote=emergency.quote)


def _unheard_response(before: State) -> tuple[Part, ...]:
    return (_say(before, "safety", before.warned),) if before.warned and before.cut_off else ()


def without_meaning(heard: UserInput) -> UserInput:
    """The words answer a question of the engine's own, so they fill no slot and confirm nothing."""
    return UserInput(None if heard.fallback else _with_wish_for_a_person(Understanding(), heard), heard.fallback)


def resuming(heard: UserInput, meant: Understanding) -> UserInput:
    """Routing goes on from what was meant before the check, unless the person now says goodbye."""
    rest = Understanding(dialogue_act="goodbye", end_signal=True) if shows_ending(heard.understanding) else meant
    return UserInput(_with_wish_for_a_person(rest, heard))


def _with_wish_for_a_person(nlu: Understanding, heard: UserInput) -> Understanding:
    """It means the same whatever was asked, and the author's alert on it must not be lost."""
    wishes = heard.understanding is not None and heard.understanding.intent == HUMAN_INTENT
    return nlu.model_copy(update={"intent": HUMAN_INTENT}) if wishes else nlu


def _asking(before: State, check: Check) -> Part:
    return replace(_say(before, "check", check.category), values=(check.question,))


def _say(before: State, key: str, subject: str) -> Part:
    return Part(key, before.node, subject, verbatim=True)
