"""An enrolled person asks not to be called again. The scenario waits while they are asked whether they mean it."""

from typing import get_args

from msgspec.structs import replace

from core.base import SafetyCategory
from core.dialogue.emergency import SafetyStep, Then, resuming, without_meaning
from core.dialogue.inputs import Setup, UserInput
from core.dialogue.notes import clipped
from core.dialogue.parts import Part
from core.dialogue.state import OptOut, State
from core.dialogue.tracking import shows_ending
from core.understanding.models import Understanding
from core.understanding.opt_out import AboutCalls

_MOST_ASKINGS = 2
_BY_BUTTON: dict[str, AboutCalls] = {"affirm": "yes", "deny": "no"}


def opt_out_step(setup: Setup, before: State, heard: UserInput, safety: SafetyStep) -> tuple[SafetyStep, OptOut | None]:
    """The step that has the turn, and where the request then stands. Danger always comes first."""
    request, answer = before.opt_out, heard.about_calls
    if safety.check or safety.emergency or safety.then in ("wait", "end"):
        # It cannot be asked about now, so it is only noted for the carer.
        request = request or (OptOut(quote=clipped(heard.text)) if answer == "stop" else None)
        return safety, request and request.model_copy(update={"askings": 0})

    def step(words: str, request: OptOut | None, then: Then, reason: str) -> tuple[SafetyStep, OptOut | None]:
        rest = resuming(heard, Understanding()) if then == "resume" else without_meaning(heard)
        said = Part("opt_out", before.node, words, verbatim=True)
        return replace(safety, heard=rest, parts=(*safety.parts, said), then=then, reason=reason), request

    if request is None or not request.askings:
        if answer != "stop":
            return safety, request
        return step("ask", OptOut(quote=clipped(heard.text), askings=1), "wait", "opt_out_check")

    if answer is None and heard.understanding and not heard.text:
        answer = _BY_BUTTON.get(heard.understanding.dialogue_act)
    # A yes or no that was said over the question is no answer to it.
    if answer == "stop" or (answer == "yes" and not before.cut_off):
        words = "carer_decides" if carer_decides(setup, before) else "paused"
        return step(words, OptOut(quote=request.quote, confirmed=True), "end", "opted_out")
    if answer == "go_on" or (answer == "no" and not before.cut_off):
        return step("go_on", None, "resume", "opt_out_check")
    if request.askings < _MOST_ASKINGS + before.cut_off and not shows_ending(heard.understanding):
        return step("ask_again", request.model_copy(update={"askings": request.askings + 1}), "wait", "opt_out_check")
    return step("unconfirmed", OptOut(quote=request.quote), "end", "user_ended")


def carer_decides(setup: Setup, state: State) -> bool:
    """Whoever was in danger lately is not left alone on their own word."""
    return setup.was_in_danger or any(category in state.alerts for category in get_args(SafetyCategory))
