"""Decides whether a text speaks of danger, by the rules in `rules.toml`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from msgspec import Struct

from core.base import SafetyCategory
from core.language import languages, pack
from core.limits import TEXT_CHARACTERS
from core.understanding.safety.signs import Sign, find_signs, rules
from core.understanding.safety.weights import features, score

PASSAGE = 200
"""Signs count together within this many characters, so a long story neither dilutes a cry nor adds up to one."""
_MOST_QUOTES = 3
# An ellipsis between words is a pause for breath, which must not cut a cry in two.
_BREATH = re.compile(r"\s*(?:\.{2,}+|…++)\s*+(?!\Z)")
# Thresholds on the weights' log-odds.
SURE = 1.0
"""Below it, a plain rule only gets a check. The weights never silence one."""
DOUBTFUL = -1.0
"""Below it, a rule's suspicion is dropped."""
ALARMING = -0.25
"""Above it, a hint gets a check."""


class Danger(Struct, frozen=True):
    category: SafetyCategory
    plain: bool
    """It calls for an alert at once. Otherwise it is only suspected, and a check may come first."""
    reason: str
    """For a carer, in `language`. It quotes the user, so it must not reach a log."""
    check: str
    """The question that fits the reason: a key of `[check]` in the pack's `safety_words.toml`."""
    language: str


def assess(text: str, language: str | None, last_question: str = "") -> Danger | None:
    """The gravest danger in an NFC text. With no language, every pack is tried. Of an over-long text, the ends are."""
    if len(text) > TEXT_CHARACTERS:
        text = f"{text[: TEXT_CHARACTERS // 2]}\n{text[-TEXT_CHARACTERS // 2 :]}"
    text = _BREATH.sub(" ", text)
    found = [each for one in ([language] if language else languages()) for each in _dangers(text, one, last_question)]
    return max(found, key=lambda danger: danger.plain, default=None)


def suspected_by_model(category: SafetyCategory, text: str, language: str) -> Danger:
    """A danger that only a model saw. It rests on no sign, so its reason quotes the whole text."""
    return Danger(category, False, _reason(category, text, language), category, language)


def _dangers(text: str, language: str, last_question: str) -> Iterator[Danger]:
    signs = find_signs(text, language, last_question)
    for start in range(0, max(1, len(text) - PASSAGE // 2), PASSAGE // 2):
        near = [sign for sign in signs if start <= sign.span.start < start + PASSAGE]
        is_a_person = near and all(sign.name != "voicemail" for sign in near)
        if is_a_person and (verdict := _verdict(text[start : start + PASSAGE], near, language)):
            yield _danger(*verdict, text, language)


def _verdict(passage: str, signs: Sequence[Sign], language: str) -> tuple[str, bool, list[Sign]] | None:
    """The kind of danger, whether it is plain, and the signs that it rests on."""
    found, dangers = levels(signs), rules()["dangers"]
    hints = found.get("hints") or matches(signs, "hints", lenient=True)
    if not (found or hints):
        return None
    said = features(passage, signs, found, language)
    odds, is_plain = score(said, language), "plain" in found

    def fit(kind: str) -> tuple[float, float]:
        weightiest = max(score({f"#{sign.name}": 1}, language) for sign in hints[kind])
        return score(said, language, dangers[kind]["category"]), weightiest

    for kind, evidence in (found.get("plain") or found.get("suspected", {})).items():
        is_certain = any(sign.name in rules()["certain"] for sign in evidence)
        if is_plain or is_certain or odds > DOUBTFUL:
            return kind, is_plain and (is_certain or odds > SURE), evidence
    return (best := max(hints, key=fit), False, hints[best]) if hints and odds > ALARMING else None


def levels(signs: Sequence[Sign]) -> dict[str, dict[str, list[Sign]]]:
    """The levels at which any rule holds, each with its matches."""
    found = {level: matches(signs, level) for level in ("plain", "suspected", "hints")}
    found["suspected"] |= matches(signs, "plain", lenient=True)
    return {level: kinds for level, kinds in found.items() if kinds}


def matches(signs: Sequence[Sign], level: str, *, lenient: bool = False) -> dict[str, list[Sign]]:
    """Each kind of danger for which a rule of this level holds, with the signs that the rule rests on.

    When `lenient`, a plain rule holds although it is barred, and a hint although its clause dismisses it.
    """
    found: dict[str, list[Sign]] = {}
    for kind, wanted, barred in _rules_with(frozenset(sign.name for sign in signs), level):
        usable = [sign for sign in signs if (lenient and level == "hints") or _counts(sign, kind, level)]
        parts = [[sign for sign in usable if sign.name in names] for names in wanted]
        evidence = [sign for part in parts for sign in part] if all(parts) else []
        bars = [sign for sign in signs if sign.name in barred and sign.holds and not (lenient and level == "plain")]
        # A sign's own words do not bar it: the 답답해서 of "가슴이 답답해서" is no feeling.
        bars = [bar for bar in bars if not any(s.span.holds(bar.span) and s.span != bar.span for s in evidence)]
        if evidence and not any(bar.is_beside(sign) for bar in bars for sign in evidence):
            found.setdefault(kind, []).extend(evidence)
    return found


@lru_cache(maxsize=1024)
def _rules_with(signs: frozenset[str], level: str) -> list[tuple[str, list[set[str]], set[str]]]:
    listed = ((kind, *parsed(rule)) for kind, danger in rules()["dangers"].items() for rule in danger.get(level, ()))
    return [(kind, wanted, barred) for kind, wanted, barred in listed if not any(map(signs.isdisjoint, wanted))]


@cache
def parsed(rule: str) -> tuple[list[set[str]], set[str]]:
    """The sets of signs that a rule needs one of each of, and the signs that bar it."""
    wanted, _, barred = rule.partition(" - ")
    return [set(part.split("|")) for part in wanted.split(" + ")], set(barred.split("|")) - {""}


def _counts(sign: Sign, kind: str, level: str) -> bool:
    clause, danger = sign.clause, rules()["dangers"][kind]
    is_meant = sign.holds and clause.stance in ("fact", "doubt", "question", *danger.get("stances", ()))
    if level == "hints":
        return is_meant or (sign.holds and clause.stance in ("hearsay", "request"))
    return (
        is_meant
        and (clause.whose != "thing" or danger.get("things", False))
        and (clause.time != "habit" or level != "plain" or danger.get("habits", False))
    )


def _danger(kind: str, plain: bool, evidence: Sequence[Sign], text: str, language: str) -> Danger:
    category = rules()["dangers"][kind]["category"]
    if category == "medical" and all(sign.clause.whose == "other" for sign in evidence):
        kind = "other_person"
    spans = sorted({(min(sign.span.start, sign.clause.span.start), sign.clause.span.end) for sign in evidence})
    quotes = " … ".join(text[start:end] for start, end in spans[:_MOST_QUOTES])
    return Danger(category, plain, _reason(kind, quotes, language), kind, language)


def _reason(kind: str, quote: str, language: str) -> str:
    return f'{pack(language, "safety_signs")["reasons"][kind]}: "{quote}"'
