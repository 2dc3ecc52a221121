"""Checks a file against the models, and puts what pydantic says into an author's terms."""

from collections import defaultdict
from typing import Any, get_args, get_origin

from msgspec import Struct
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from core.scenario.conditions import AllOf, AnyOf, Comparison, Not
from core.scenario.documents import pointer
from core.scenario.models import Params, Responses, Scenario
from core.scenario.validation.findings import MOST_PROBLEMS, Findings, described, one_of, quoted
from core.scenario.validation.keys import Home, Level, homes, keys_of, members_of
from core.scenario.validation.normal_form import Unreadable
from core.scenario.validation.parts import Flaws

_EXPECTED = {
    "string_type": "a string",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "an object",
    "model_type": "an object",
}
_BOUNDS = {
    "greater_than": ("out_of_range", "use a number above {gt:.10g}"),
    "greater_than_equal": ("out_of_range", "use {ge} or more"),
    "less_than_equal": ("out_of_range", "use {le:.10g} or less"),
    "too_short": ("empty", "this is empty; add at least one entry"),
    "string_too_short": ("empty", "this is empty; write something"),
    "too_long": ("too_large", "this has {actual_length} entries; keep at most {max_length}"),
    "string_too_long": ("too_large", "this is too long; keep it to {max_length} characters"),
}
_KEY_NOUNS: dict[Any, str] = {Params: "param", Responses: "response"}


class _Misfit(Struct, frozen=True):
    """One of pydantic's errors, placed in the file."""

    error: ErrorDetails
    path: str
    levels: list[Level]
    """The objects that the path leads through."""
    expected: Any
    in_key: bool


def check_shape(value: Any, findings: Findings) -> tuple[Scenario | None, Flaws]:
    flaws = Flaws()
    try:
        return Scenario.model_validate(value), flaws
    except ValidationError as failure:
        if failure.error_count() > MOST_PROBLEMS:
            advice = "this has too many mistakes to list; compare it with a scenario that works"
            raise Unreadable("", "too_large", advice) from None
        misfits = [_place(error, value) for error in failure.errors(include_url=False)]
    # Unknown keys go first: a required key that is only misspelt is not also missing.
    for misfit in misfits:
        if misfit.error["type"] == "extra_forbidden":
            _report_unknown_key(misfit, findings, flaws)
    wrong_types: dict[str, list[_Misfit]] = defaultdict(list)
    for misfit in misfits:
        if misfit.error["type"] in _EXPECTED:
            wrong_types[misfit.path].append(misfit)
        elif misfit.error["type"] != "extra_forbidden":
            _report_value(misfit, findings, flaws)
    _report_types(wrong_types, findings, flaws)
    return None, flaws


def _place(error: ErrorDetails, root: Any) -> _Misfit:
    """Follows an error's location through the types, which tell a union's tag from a key of the same spelling."""
    location = error["loc"]
    # The marker of an error in a key could also be a key; then the input is not the key before it.
    in_key = location[-1:] == ("[key]",) and location[-2:-1] == (error["input"],)
    kinds: list[Any] = [Scenario]
    path, value, levels = "", root, []
    for step in location[:-1] if in_key else location:
        if len(kinds) > 1:
            kinds = [kind for kind in kinds if kind.__name__ == str(step).partition("[")[0]] or [None]
            continue
        owner = kinds[0]
        if keys_of(owner):
            levels.append(Level(owner, value, path, str(step)))
        path += pointer(step)
        value = value.get(step) if isinstance(value, dict) else value[step]
        kinds = members_of(get_args(owner)[-1] if get_origin(owner) else keys_of(owner).get(str(step)))
    return _Misfit(error, path, levels, kinds[0], in_key)


def _report_unknown_key(misfit: _Misfit, findings: Findings, flaws: Flaws) -> None:
    here = misfit.levels[-1]
    keys = keys_of(here.model)
    meant = findings.closest(here.key, [each for each in keys if each not in here.value])
    if here.model is Comparison and not keys.keys() & here.value.keys():
        advice = "a condition has `field` and `operator`, or is one of `all`, `any` and `not`"
        intended = [here.path + pointer(each) for each in keys]
    else:
        places = homes(misfit.levels)
        advice = _key_advice(here, places, meant)
        intended = [home.path for home in places if home.path] + ([here.path + pointer(meant)] if meant else [])
    noun = _KEY_NOUNS.get(here.model, "key")
    findings.error(misfit.path, "unknown_key", f"unknown {noun} {quoted(here.key)}; {advice}")
    for path in (misfit.path, *intended):
        flaws.add(path)


def _key_advice(here: Level, places: list[Home], meant: str | None) -> str:
    guesses = [f"move it {' or '.join(home.direction for home in places)}"] if places else []
    guesses += [f"did you mean {quoted(meant)}?"] if meant else []
    if guesses:
        return ", or ".join(guesses)
    if here.model in (AllOf, AnyOf, Not):
        return f"{one_of(keys_of(here.model))} stands alone in its condition, so move this inside it"
    return f"nothing reads it, so remove it or use {one_of(keys_of(here.model))}"


def _report_value(misfit: _Misfit, findings: Findings, flaws: Flaws) -> None:
    kind, path = misfit.error["type"], misfit.path
    if kind == "missing":
        if path not in flaws.at:
            findings.error(path, "missing_key", f"{quoted(misfit.error['loc'][-1])} is required; add it")
    elif kind == "literal_error":
        _report_choice(misfit, findings)
    elif kind == "string_pattern_mismatch":
        findings.error(path, *_pattern_advice(misfit))
    elif kind in _BOUNDS:
        code, advice = _BOUNDS[kind]
        findings.error(path, code, advice.format_map(misfit.error["ctx"]))
    else:
        findings.error(path, "invalid_value", misfit.error["msg"])
    # What stands under a bad name, or in an object with too many entries, can still be checked.
    if misfit.in_key or kind == "too_long":
        flaws.add_around(path.rpartition("/")[0] if misfit.in_key else path)
    else:
        flaws.add(path)


def _report_choice(misfit: _Misfit, findings: Findings) -> None:
    key, given, choices = str(misfit.error["loc"][-1]), misfit.error["input"], get_args(misfit.expected)
    code = "unknown_operator" if key == "operator" else "invalid_value"
    if isinstance(given, str) and isinstance(choices[0], str):
        findings.unknown(misfit.path, code, key, given, choices)
    else:
        findings.error(misfit.path, code, f"`{key}` cannot be {described(given)}; use {one_of(choices)}")


def _pattern_advice(misfit: _Misfit) -> tuple[str, str]:
    name = misfit.error["input"]
    if not name.strip():
        return "empty", "this is blank; write something or remove it"
    if misfit.path.startswith("/graph/nodes/") and misfit.in_key:
        return "invalid_name", f"rename {quoted(name)}: an id cannot start with `$` or hold a control character"
    return (
        "invalid_name",
        f"rename {quoted(name)}: use letters, digits and `_`, with `-` or spaces between them",
    )


def _report_types(wrong_types: dict[str, list[_Misfit]], findings: Findings, flaws: Flaws) -> None:
    """A union fails once for each member. If one member got past the type, only its complaint counts."""
    for path in sorted(wrong_types, key=len, reverse=True):
        if path in flaws.at or path in flaws.above:
            continue
        expected = dict.fromkeys(_EXPECTED[misfit.error["type"]] for misfit in wrong_types[path])
        if "a number" in expected:
            expected.pop("a whole number", None)
        found = described(wrong_types[path][0].error["input"])
        findings.error(path, "wrong_type", f"write {' or '.join(expected)} here, not {found}")
        flaws.add(path)
