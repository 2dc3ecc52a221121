"""Words a turn's plan: by the model where it may and can, and by the authored text otherwise."""

from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from types import TracebackType
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from core.dialogue.decision import Decision, decide
from core.dialogue.inputs import UserInput
from core.dialogue.parts import Plan, Recollection
from core.dialogue.plan import make_plan
from core.dialogue.skills import SkillNeeded
from core.errors import Filtered, Outage
from core.masking import Masker
from core.turn.context import TurnContext
from core.turn.privacy import masker_for
from core.wording.authored import Line, Script
from core.wording.draft import Draft
from core.wording.editor import Editor, Stopped
from core.wording.guards import GuardContext
from core.wording.prompt import Layout, Prompt, lay_out, wording_prompt
from core.wording.sentences import sentences_of


class Reply(Struct, frozen=True):
    """A reply, ready to be worded."""

    plan: Plan
    script: Script
    layout: Layout
    prompt: Prompt | None
    masker: Masker
    user_said: str
    """Masked."""


class Speaker:
    """Holds the turn's one draft, and cancels it on the way out."""

    def __init__(self, turn: TurnContext) -> None:
        self._turn = turn
        self._language = turn.setup.scenario.language
        self._draft: Draft | None = None
        self._guessed: tuple[Decision, Reply] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._draft:
            self._draft.cancel()

    def speculate(self, guess: UserInput) -> None:
        """Starts wording the plan that the guess leads to. A plan that needs a skill is never guessed at."""
        turn = self._turn
        if turn.tools.settings.sohri_speculation and turn.tools.model:
            with suppress(SkillNeeded):
                with turn.journal.timing("route"):
                    decision = decide(turn.setup, turn.state, guess, {})
                reply = self.prepare(decision, Recollection())
                self._guessed = decision, reply
                self._draft = self._start(reply.prompt) if reply.prompt else None

    def foreseen(self, user_input: UserInput) -> Decision | None:
        """The decision that was guessed at, if the guess was right in every part."""
        return self._guessed[0] if self._guessed and self._guessed[0].heard == user_input else None

    def prepare(self, decision: Decision, recollection: Recollection) -> Reply:
        turn = self._turn
        # The filter would refuse the same words again.
        turn.journal.filtered = bool(turn.journal.understood and turn.journal.understood.filtered)
        is_as_guessed = recollection == Recollection() and not turn.journal.filtered
        if self._guessed and self._guessed[0] is decision and is_as_guessed:
            return self._guessed[1]
        plan = make_plan(turn.setup, decision, recollection)
        script = Script(turn.setup, decision.state, plan)
        masker, user_said = masker_for(turn, decision.heard), decision.heard.text
        layout, prompt = lay_out(self._marked(script.lines), masker), None
        if layout.reworded and turn.tools.model and not turn.journal.filtered:
            memories = self._memories(recollection)
            prompt = wording_prompt(turn.setup, decision, layout, user_said, memories, masker)
        return Reply(plan, script, layout, prompt, masker, user_said)

    async def say(self, reply: Reply) -> AsyncIterator[str]:
        draft, layout = self._draft_for(reply.prompt), reply.layout
        for sentence in self._authored(layout.before):
            yield sentence
        if draft:
            async for sentence in self._reworded(draft, reply):
                yield sentence
        for sentence in self._authored(layout.after if draft else [*layout.reworded, *layout.after]):
            yield sentence

    async def _reworded(self, draft: Draft, reply: Reply) -> AsyncIterator[str]:
        """The model's sentences as far as they pass, then whatever of the authored text is still owed."""
        turn, is_whole = self._turn, False
        editor = Editor(reply.plan, reply.layout, self._guard_context(reply, draft.prompt), turn.tools.guards)
        try:
            async for sentence in draft.sentences():
                if editor.passes(sentence):
                    yield sentence
            if question := editor.reworded_question():
                yield question
            is_whole = True
        except Stopped as stopped:
            draft.cancel()
            turn.journal.failures["guard"] = str(stopped)
        except Outage as outage:
            turn.journal.failures["llm"] = str(outage)
            turn.journal.filtered = isinstance(outage, Filtered)
        for sentence in editor.still_owed(is_whole):
            yield sentence

    def _guard_context(self, reply: Reply, prompt: Prompt) -> GuardContext:
        setup, state = self._turn.setup, self._turn.state
        return GuardContext(
            setup.scenario,
            setup.now,
            reply.user_said,
            history=state.history,
            authored=reply.masker.text(" ".join(line.text for line in reply.script.lines)),
            facts=prompt.facts,
            instructions=f"{setup.scenario.prompts.bot}\n{setup.node(state.node).description}",
            skills=prompt.data.get("skills", {}),
            closing=reply.plan.says_goodbye or state.visit.said_goodbye,
        )

    def _marked(self, lines: list[Line]) -> list[Line]:
        """What is said again may hold a hidden value, since it comes from an earlier reply."""
        if not any("assistant" in exchange.withheld for exchange in self._turn.state.history):
            return lines
        return [replace(line, hidden=True) if line.part.key == "again" else line for line in lines]

    def _memories(self, recollection: Recollection) -> list[str]:
        """A search mostly finds what the session began with. That must not change the prompt, or the guess is lost."""
        known = self._turn.session.known_facts
        told = {sentence for text in known for sentence in sentences_of(text, self._language)}
        news = [text for text in recollection.memories if not told.issuperset(sentences_of(text, self._language))]
        return [*known, *news]

    def _draft_for(self, prompt: Prompt | None) -> Draft | None:
        journal, guessed = self._turn.journal, self._draft
        if guessed and prompt and guessed.prompt.asks_the_same_as(prompt):
            journal.speculation = "used"
        else:
            if guessed:
                journal.speculation = "discarded"
                guessed.cancel()
            self._draft = self._start(prompt) if prompt else None
        journal.prompt = self._draft.prompt if self._draft else None
        return self._draft

    def _start(self, prompt: Prompt) -> Draft:
        turn = self._turn
        assert turn.tools.model
        name = turn.session.settings.llm_choice or turn.tools.settings.core_default_llm
        pieces = turn.tools.model.stream(name, prompt.messages, turn.journal.usage)
        return Draft(prompt, pieces, self._language, turn.deadline)

    def _authored(self, lines: Iterable[Line]) -> list[str]:
        return [sentence for line in lines for sentence in sentences_of(line.text, self._language)]
