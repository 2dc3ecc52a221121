"""Understands an utterance by the cheapest tier that can: rules, then embeddings, then the model."""

import asyncio
from collections.abc import Callable

from msgspec import Struct, field
from msgspec.structs import replace

from core.base import Degraded
from core.errors import Filtered, Outage
from core.ports import Embedder, Model, Usage
from core.scenario.models import NO_INTENT, alternatives
from core.settings import Settings
from core.understanding.by_model import step_of, understanding_messages
from core.understanding.embeddings import IntentMatcher, Similarity
from core.understanding.grounding import Grounding
from core.understanding.models import Context, NluResult
from core.understanding.rules import find_entities, understand_by_rules


class TierReport(Struct):
    reading: NluResult
    asked_model: bool = False
    similarity: Similarity = field(default_factory=Similarity)
    failures: dict[Degraded, str] = {}
    filtered: bool = False
    """The provider's content filter refused the prompt."""


class Understander:
    def __init__(self, model: Model | None, embedder: Embedder | None, settings: Settings) -> None:
        self._model, self._name = model, settings.core_nlu_llm or settings.core_default_llm
        # The model waits for the embeddings, so slow ones are dropped early.
        self._embedding_timeout_s = settings.sohri_llm_timeout_ms / 1000 / 4
        thresholds = settings.sohri_embedding_decide, settings.sohri_embedding_suggest
        self._matcher = IntentMatcher(embedder, *thresholds) if embedder else None

    async def understand(
        self,
        text: str,
        context: Context,
        usage: Usage,
        *,
        by_rules: NluResult | None = None,
        model_name: str | None = None,
        deadline: float | None = None,
        on_guess: Callable[[NluResult], None] = lambda _: None,
    ) -> TierReport:
        """`on_guess` gets the rules' best reading before any wait begins. `deadline` is in the event loop's time."""
        guess = by_rules or understand_by_rules(text, context)
        if self._model and _answers_other_words(guess, context):
            guess = replace(_without(guess, context.pending), complete=False)
        report = TierReport(guess)
        if guess.complete or not (self._model or self._matcher):
            return report
        on_guess(guess)
        if self._matcher:
            try:
                async with asyncio.timeout_at(deadline), asyncio.timeout(self._embedding_timeout_s):
                    report.similarity = await self._matcher.match(text, context, usage)
            except (Outage, TimeoutError) as failure:
                report.failures["embeddings"] = str(failure) or "timed out"
            report.reading = guess = _with_intent(guess, report.similarity.decided, context)
        # An intent is all that embeddings can tell. A slot, an entity or a cry for help may be there too.
        is_watched, language = context.scenario.safety.enabled, context.scenario.language
        has_more = guess.tier != "embeddings" or is_watched or guess.understanding.slots
        if self._model and (has_more or find_entities(text, language, context.now)):
            report.asked_model, likely = True, report.similarity.candidates
            messages, schema = understanding_messages(text, context, likely), step_of(context).schema
            try:
                async with asyncio.timeout_at(deadline):
                    found = await self._model.structured(
                        model_name or self._name, messages, "understanding", schema, usage
                    )
                report.reading = Grounding(text, context, guess, likely).reading(found)
            except (Outage, TimeoutError) as failure:
                report.filtered = isinstance(failure, Filtered)
                if isinstance(failure, Filtered) and failure.self_harm and is_watched:
                    report.reading = replace(guess.meaning(safety="self_harm"), tier="model")
                else:
                    report.failures["llm"] = str(failure) or "timed out"
        return report


def _with_intent(reading: NluResult, intent: str | None, context: Context) -> NluResult:
    """Similarity fills in an intent. It does not overrule a tier that can see negation."""
    nlu = reading.understanding
    if intent is None or nlu.intent not in (NO_INTENT, intent) or nlu.dialogue_act == "unclear":
        return reading
    if context.pending and context.scenario.slots[context.pending].type == "text":
        # The rules take any words as a pending text slot's value, but these were about something else.
        reading = _without(reading, context.pending)
    return replace(reading.meaning(intent=intent, off_topic=False), tier="embeddings", unsure=False)


def _answers_other_words(guess: NluResult, context: Context) -> bool:
    """Whether a bare yes or no filled a slot whose question a model reworded. The rules know only the author's."""
    name, nlu, scenario = context.pending, guess.understanding, context.scenario
    if name not in nlu.slots or name in guess.sure or nlu.dialogue_act not in ("affirm", "deny"):
        return False
    endings = [ask.rpartition("}")[2].strip() for ask in alternatives(scenario.slots[name].ask)]
    may_differ = scenario.graph.nodes[context.node].params.reword_question
    return may_differ and not any(ending in context.last_reply for ending in endings)


def _without(reading: NluResult, slot: str | None) -> NluResult:
    return reading.meaning(slots={name: value for name, value in reading.understanding.slots.items() if name != slot})
