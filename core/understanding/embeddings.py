"""The second tier: the utterance against each intent's description and examples."""

import asyncio
from operator import mul

from msgspec import Struct

from core.language import pack
from core.ports import Embedder, Usage
from core.scenario.models import BUILT_IN_INTENTS, NO_INTENT
from core.understanding.models import Context
from core.understanding.rules import is_negative

_MARGIN, _CANDIDATES, _SHORT_WORDS, _SCENARIOS_KEPT = 0.1, 3, 2, 16


class Similarity(Struct, frozen=True):
    decided: str | None = None
    candidates: tuple[str, ...] = ()
    score: float = 0.0
    nearest: str | None = None
    """The intent with that score, which may be `none`."""


class IntentMatcher:
    def __init__(self, embedder: Embedder, decide_at: float, suggest_at: float) -> None:
        self._embedder, self._decide_at, self._suggest_at = embedder, decide_at, suggest_at
        self._vectors: dict[str, asyncio.Task[list[list[float]]]] = {}

    async def match(self, text: str, context: Context, usage: Usage) -> Similarity:
        scenario, texts = context.scenario, [text]
        if set(scenario.intents) <= set(BUILT_IN_INTENTS):
            return Similarity()
        if len(text.split()) <= _SHORT_WORDS and context.history:
            texts.append(" ".join([*(f"{turn.user} {turn.bot}" for turn in context.history[-2:]), text]))
        lines = [(each, name) for name, i in scenario.intents.items() for each in (i.description, *i.examples)]
        lines = [(each, name) for each, name in lines if each.strip()]
        lines += [(each, NO_INTENT) for each in pack(scenario.language, "ordinary")["lines"]]
        examples = self._embedded_once(scenario.hash, [each for each, _ in lines], usage)
        vectors, known = await self._embedder.embed(texts, usage), await asyncio.shield(examples)
        scored = [[(sum(map(mul, v, k)), *line) for line, k in zip(lines, known, strict=True)] for v in vectors]

        score, example, best = max(scored[0])
        clear = score >= self._decide_at and all(score - s >= _MARGIN for s, _, name in scored[0] if name != best)
        # "해지 안 할래요" lies next to "해지할래요". For the same reason, similarity never ends a call.
        same_sense = is_negative(text, scenario.language) == is_negative(example, scenario.language)
        decided = best if clear and same_sense and best not in BUILT_IN_INTENTS else None
        # The turns before a short answer outweigh it, so they may suggest an intent but never decide one.
        ranked = sorted((each for scores in scored for each in scores), reverse=True)
        near = dict.fromkeys(name for s, _, name in ranked if s >= self._suggest_at and name != NO_INTENT)
        return Similarity(decided, tuple(near)[:_CANDIDATES], score, best)

    def _embedded_once(self, key: str, texts: list[str], usage: Usage) -> asyncio.Task[list[list[float]]]:
        """The task outlives a turn that cannot wait for it. One that fails is forgotten, and so tried again."""
        if (task := self._vectors.pop(key, None)) is None:
            task = asyncio.create_task(self._embedder.embed(texts, usage))
            task.add_done_callback(lambda done: (done.cancelled() or done.exception()) and self._vectors.pop(key, None))
        self._vectors = dict([*self._vectors.items(), (key, task)][-_SCENARIOS_KEPT:])
        return task
