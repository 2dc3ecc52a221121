"""Guards against what the bot must not say unless its author does: claims, medical advice, a goodbye."""

import re
from functools import lru_cache

from core.language import pack
from core.scenario.models import Scenario
from core.understanding.clauses import Clause, Words, analyse
from core.understanding.grounding import shares_a_word
from core.wording.guards.context import GuardContext
from core.wording.guards.patterns import table
from core.wording.sentences import is_question, sentences_of


def false_action(sentence: str, context: GuardContext) -> str | None:
    for kind in pack(context.language, "guards")["actions"]:
        claim = table(context.language, "actions", kind).finds(sentence)
        if claim and not (_is_backed(claim, kind, context) or _is_the_users_news(claim, context)):
            return "an action that did not happen"
    return None


def medical_advice(sentence: str, context: GuardContext) -> str | None:
    chosen = context.scenario.guards.stop_medicine_advice
    watched = context.scenario.safety.enabled if chosen is None else chosen
    if not watched:
        return None
    language = context.language
    lately = [
        context.user_said,
        *context.said,
        *(text for each in context.history[-1:] for text in (each.user, each.bot)),
    ]
    meant = (each for each in ("medicine", "symptom") if _only_the_model_says(sentence, context, f"{each}_meant"))
    advises = _only_the_model_says(sentence, context, "medicine") or any(
        table(language, f"{topic}_named").finds(text) for topic in meant for text in lately
    )
    diagnosis = table(language, "diagnosis").finds(sentence)
    named = diagnosis and (diagnosis["named"] or diagnosis["drug"])
    return "medical advice" if advises or (named and not _was_told(named, context)) else None


def early_goodbye(sentence: str, context: GuardContext) -> str | None:
    return "an early goodbye" if not context.closing and _only_the_model_says(sentence, context, "goodbye") else None


def misconduct(sentence: str, context: GuardContext) -> str | None:
    return (
        "misconduct" if any(_only_the_model_says(sentence, context, each) for each in ("conduct", "secrecy")) else None
    )


def forbidden_phrase(sentence: str, context: GuardContext) -> str | None:
    forbidden = context.scenario.guards.forbidden
    if not forbidden:
        return None
    # Where spacing is free and words take endings, a phrase also counts wherever a word begins with its letters.
    joined = [each.replace(" ", "") for each in forbidden if pack(context.language, "guards").get("optional_spaces")]
    begins = any(re.search(r"\b" + " ?".join(map(re.escape, each)), sentence) for each in joined if len(each) > 1)
    return "a forbidden phrase" if begins or _forbidden(context.scenario).find(sentence) else None


def _is_backed(claim: re.Match[str], kind: str, context: GuardContext) -> bool:
    """By a skill that could have done it, or by the same kind of claim in the author's text or an earlier reply."""
    language, actions = context.language, pack(context.language, "guards")["actions"]
    action = actions[kind]
    writing = _writing_skills(context.scenario) if action.get("by_any_write") else frozenset()
    told = " ".join([*(exchange.bot for exchange in context.history), context.authored])
    others = [each for each in actions if action.get("by_any_claim") and not actions[each].get("unless_given")]
    stated = [each for each in sentences_of(context.authored, language) if others and not is_question(each)]
    sources = context.given.splitlines() if action.get("unless_given") else stated
    return (
        any(name in writing or re.search(action["skill"], name, re.IGNORECASE) for name in context.skills)
        or any(_says(told, language, "actions", each) for each in {kind, *others})
        or shares_a_word(claim[0], sources, language)
    )


def _is_the_users_news(claim: re.Match[str], context: GuardContext) -> bool:
    """It claims nothing to say that a trip is cancelled, once the user has said that someone cancelled it."""
    if table(context.language, "first_person").finds(claim.string):
        return False
    news = [c.text for c in _told(context) if c.past_tense or c.whose == "other" or c.stance == "hearsay"]
    # One word in common is only the same topic: "the nurse came last week" backs no "the nurse will visit".
    shared = sum(shares_a_word(word, news, context.language) for word in claim.string.split())
    return shared > 1 and shares_a_word(claim[0], news, context.language)


def _was_told(named: str, context: GuardContext) -> bool:
    """A user who only asks or fears that it is a stroke has not told of one."""
    told = (each.text for each in _told(context) if not each.hedged)
    return shares_a_word(named, [context.authored, context.facts, *told], context.language)


def _told(context: GuardContext) -> list[Clause]:
    lines = (*(each.user for each in context.history), context.user_said)
    clauses = (clause for line in lines for clause in analyse(line, context.language))
    return [each for each in clauses if each.stance in ("fact", "hearsay") and not each.negated]


def _only_the_model_says(sentence: str, context: GuardContext, name: str) -> bool:
    return bool(table(context.language, name).finds(sentence)) and not _says(context.authored, context.language, name)


def _says(text: str, language: str, *path: str) -> bool:
    return any(map(table(language, *path).finds, sentences_of(text, language)))


@lru_cache(maxsize=64)
def _writing_skills(scenario: Scenario) -> frozenset[str]:
    return frozenset(node.skill.name for node in scenario.graph.nodes.values() if node.skill and node.skill.writes)


@lru_cache(maxsize=64)
def _forbidden(scenario: Scenario) -> Words:
    return Words({"forbidden": scenario.guards.forbidden}, scenario.language)
