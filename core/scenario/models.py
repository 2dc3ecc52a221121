"""The Scenario v2 format. These models are the one list of allowed keys: the schema and reference come from them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, JsonValue, StringConstraints

from core import limits
from core.base import Role, digest
from core.scenario.conditions import END_INTENT, Authored, Condition, comparisons, fields_read, slot_of
from core.scenario.templates import placeholders, strings_in

RESUME = "$resume"
FOLLOWUP_INTENT = "context_followup"
NO_INTENT = "none"
BUILT_IN_INTENTS = (END_INTENT, FOLLOWUP_INTENT, NO_INTENT)
HUMAN_INTENT = "wants_human"
OPT_IN_INTENTS = (HUMAN_INTENT, "voicemail", "someone_else")
"""Built in too, but heard only in a scenario that asks for them."""
MOST_ALERTS = 100
PRESSURES = ("systolic", "diastolic")

Name = Annotated[str, StringConstraints(pattern=r"^\w[\w -]*$", max_length=limits.NAME_CHARACTERS)]
NodeId = Annotated[str, StringConstraints(pattern=r"^[^$\x00-\x1f][^\x00-\x1f]*$", max_length=limits.NAME_CHARACTERS)]
Sentence = Annotated[str, StringConstraints(pattern=r"\S", max_length=limits.TEXT_CHARACTERS)]
Text = Sentence | Annotated[list[Sentence], Field(min_length=1)]
SlotType = Literal[
    "text", "integer", "number", "boolean", "enum", "date", "time", "datetime", "phone", "blood_pressure", "checklist"
]


def alternatives(text: Text | None) -> list[str]:
    return [text] if isinstance(text, str) else text or []


def _values_tested(field: str, conditions: Iterable[Condition]) -> list[JsonValue]:
    values = (each.value for condition in conditions for each in comparisons(condition) if each.field == field)
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


class Responses(Authored):
    """What the bot says. Each is a text, or a list of alternatives that are used in turn."""

    default: Text | None = Field(
        None, description="What a general or skill node says. On the entry node it begins the opening."
    )
    initial: Text | None = Field(
        None,
        description="Said on entering the node, in place of `default`. A node that does not wait says both. "
        "A task node that is only passed, or that a correction returns to, does not say it.",
    )
    confirmation: Text | None = Field(None, description="The read-back of a node with `confirm`.")
    follow_up: Text | None = Field(
        None,
        description="A general node's reply once it has said its `default`, and the reply to a message "
        "after the goodbye.",
    )
    empathy: Text | None = Field(
        None, description="Said on taking in a value, unless one of the slot's `reactions` fits."
    )
    sympathy: Text | None = Field(None, description="Said to a concern, in place of the pack's words for its topic.")
    ask_more: Text | None = Field(
        None,
        description="Asked after each addition to a `multiple` text slot, until nothing is added or "
        "`max_turns` is reached.",
    )
    go_on: Text | None = Field(None, description="Asked when a stay or sympathy would leave a reply with no question.")
    turn_limit: Text | None = Field(
        None, description="Said on leaving at a limit, unless a terminal node with its own text follows."
    )
    farewell: Text | None = Field(None, description="Said on ending, unless a terminal node has its own text.")
    no_input: Text | None = Field(None, description="The reply to silence.")
    not_understood: Text | None = Field(None, description="The reply to speech that was not understood.")
    answer: Text | None = Field(
        None,
        description="The reply to the user's question. The default says that the bot cannot help, "
        "and is left out when the turn also gives a value or follows a transition on `nlu.*`.",
    )
    acknowledge_request: Text | None = Field(
        None, description="The reply to a request. Its default is left out likewise."
    )
    alternative: Text | None = Field(None, description="The reply to a request for another choice.")
    help: Text | None = Field(None, description="The reply to a request for help with the question.")
    correction: Text | None = Field(None, description="The reply to a correction.")
    acknowledge_thanks: Text | None = Field(None, description="The reply to thanks.")
    repeat_question: Text | None = Field(None, description="Said before the bot repeats itself on request.")
    what_to_change: Text | None = Field(None, description="Asked when the user denies the read-back.")
    skill_failed: Text | None = Field(None, description="Said instead of `default` when the node's skill fails.")


class Params(Authored):
    """How a node behaves."""

    max_turns: int = Field(10, ge=1, le=limits.TURNS, description="The node is at its limit on this turn.")
    turn_limit_enabled: bool = Field(True, description="Whether `max_turns` applies.")
    max_fallback_retries: int | None = Field(
        None,
        ge=0,
        le=limits.FALLBACK_RETRIES,
        description="How often the bot asks again: 3, or 0 on a terminal node. "
        "The session's option wins, except on a terminal node.",
    )
    confirm: bool = Field(False, description="Read the slots back and wait for a yes.")
    wait: bool = Field(True, description="If false, the node says its `default` and routes on in the same turn.")
    verbatim: bool = Field(False, description="Say the authored text exactly, never reworded.")
    reword_question: bool = Field(False, description="Let the model reword the question too, not only the reaction.")
    memory: bool = Field(True, description="Whether long-term memory may be searched here.")


class Intent(Authored):
    """Something that the user may want."""

    description: str = Field("", description="What it means, for the model and the embedding tier.")
    examples: list[Sentence] = Field([], description="Sentences that show it.")
    patterns: list[Sentence] = Field([], description="Regular expressions that show it anywhere in the text.")
    answer: Text | None = Field(None, description="Said verbatim as an aside, before the talk goes on.")
    built_in: bool = Field(
        False,
        description="On `wants_human`, `voicemail` or `someone_else`: add to the built-in intent, not replace it.",
    )


class Reaction(Authored):
    """What to say to a value that meets a condition."""

    condition: Condition = Field(description="When it fits.")
    text: Text = Field(description="What to say.")


class Slot(Authored):
    """A value to gather."""

    type: SlotType = Field(description="Dates and times are stored as ISO 8601 local times, phones as E.164.")
    description: str = Field("", description="What it is.")
    ask: Text | None = Field(None, description="The question. A required slot needs one.")
    required: bool = Field(True, description="An optional slot is asked once and may be declined.")
    ask_if: Condition | None = Field(None, description="While this is false the slot is empty, unasked and not needed.")
    values: list[Sentence] | dict[Sentence, list[Sentence]] | None = Field(
        None,
        description="For `enum`: a list, or value → synonyms. A value is spoken as its first synonym. "
        "For `checklist`: the answers that an item can have, in place of true and false.",
    )
    multiple: bool = Field(False, description="For `enum` and `text`: hold a list, to which each answer adds.")
    items: str | None = Field(
        None,
        description="For `checklist`: the list to go through, such as `user.medicines`. Its first 30 items are used. "
        "In `ask`, `{items}` names all that are still open and `{item}` the next one. "
        "An optional checklist moves past the items whose question got no answer.",
    )
    reactions: dict[Sentence, Text] | list[Reaction] | None = Field(
        None, description="Said in place of `empathy`: value → text, or a list. The first that fits is said."
    )
    min: int | float | str | None = Field(
        None,
        description='The least value, such as 1, "2026-08-15", "today", "17:00" or "2026-08-15T17:00:00". '
        "On `text`, the least length.",
    )
    max: int | float | str | None = Field(None, description="The greatest, likewise; on `text`, the greatest length.")
    pattern: Sentence | None = Field(None, description="A regular expression that the whole value must match.")
    invalid: Text | None = Field(None, description="What to say when a value breaks a constraint.")
    prefer: Literal["future", "past"] = Field("future", description='How "Friday" or "March 3" is read.')
    role: Role | None = Field(None, description="The short follow-up question that this slot answers.")
    sensitive: bool = Field(False, description="Mask it in logs, traces, transcripts and the review queue.")

    @cached_property
    def synonyms(self) -> dict[str, list[str]]:
        """Each enum value with its synonyms, whichever way `values` was written."""
        return self.values if isinstance(self.values, dict) else {value: [] for value in self.values or []}


class Transition(Authored):
    """A condition, and either a `target` or `"action": "stay"`."""

    condition: Condition = Field(description="When it applies.")
    target: str | None = Field(None, description='The node to go to, or "$resume".')
    action: Literal["stay"] | None = Field(None, description="Stay on the current node.")
    name: Name | None = Field(None, description="Becomes the turn's `reason`.")
    resume: bool = Field(
        False, description='Makes it a digression: "$resume" comes back here. They nest up to four deep.'
    )
    clear: list[str] = Field([], description="Slots to empty for a new round.")
    alert: Name | None = Field(
        None,
        description="An alert to raise. Those of later transitions that also hold are raised too, "
        "except a catch-all behind a narrower transition with no alert. "
        "A global transition that reads only the state raises its alert even if something else wins the turn.",
    )

    @cached_property
    def fields(self) -> frozenset[str]:
        return fields_read(self.condition)

    @cached_property
    def sources(self) -> frozenset[str]:
        """Which of `nlu`, `slots`, `user`, `previous`, `skill` and `system` the condition reads."""
        return frozenset(field.partition(".")[0] for field in self.fields)

    @cached_property
    def tests_ending(self) -> bool:
        return any(comparison.mentions_ending for comparison in comparisons(self.condition))


class Alert(Authored):
    """An alert that is raised whatever the routing does."""

    name: Name = Field(description="The alert to raise.")
    description: str = Field("", max_length=limits.ID_CHARACTERS, description="What a carer reads.")
    condition: Condition = Field(description="It is raised each time that this becomes true.")


class Change(Authored):
    """Something across an enrolled person's calls that their carer should look at."""

    name: Name = Field(description="What reports and alerts call it.")
    description: str = Field("", max_length=limits.ID_CHARACTERS, description="What the carer reads.")
    condition: Condition = Field(description="Tested when a call ends, unless that call filled none of its slots.")
    calls: int = Field(1, ge=1, le=100, description="In how many calls in a row it must hold.")


class Skill(Authored):
    """A call whose result the node speaks."""

    name: Name = Field(description="The skill to call.")
    input: dict[str, JsonValue] = Field({}, description="Its input. A string may hold placeholders.")
    timeout_ms: int = Field(3000, ge=1, le=60_000, description="The longest wait for it.")
    writes: bool = Field(False, description="It changes something outside, so it succeeds at most once a round.")

    @cached_property
    def slots_read(self) -> frozenset[str]:
        return frozenset(each.slot for text in strings_in(self.input) for each in placeholders(text) if each.slot)


class Node(Authored):
    """A step of the conversation: a task node with `collect_slots`, a general node without."""

    description: str = Field(
        "", description="What the bot does here. It guides the model from the turn after the node is entered."
    )
    collect_slots: list[str] = Field([], description="Slots to gather, in asking order.")
    skill: Skill | None = Field(None, description="A call whose result the node speaks.")
    next_nodes: list[Transition] = Field([], description="Transitions, in order.")
    default_next: str | None = Field(None, description='Where to go once done. "$resume" returns from a digression.')
    terminal: bool = Field(False, description="With no transition taken here, the session completes.")
    params: Params = Field(default_factory=Params, description="How the node behaves.")
    responses: Responses = Field(default_factory=Responses.model_construct, description="Its authored text.")

    @cached_property
    def slots_read(self) -> frozenset[str]:
        """The slots that decide where this node leads or what its skill is asked."""
        tested = {slot for each in self.next_nodes for field in each.fields if (slot := slot_of(field))}
        return frozenset(tested) | (self.skill.slots_read if self.skill else frozenset())

    @cached_property
    def routes_on_yes_or_no(self) -> bool:
        acts = _values_tested("nlu.dialogue_act", (each.condition for each in self.next_nodes))
        return not self.collect_slots and ("affirm" in acts or "deny" in acts)


class Graph(Authored):
    """The nodes and the ways between them."""

    entry: str = Field(description="The first node.")
    nodes: dict[NodeId, Node] = Field(min_length=1, max_length=limits.NODES, description="Id → node.")
    global_transitions: list[Transition] = Field([], description="Transitions that apply on every node.")
    exit: str | None = Field(None, description="Where ending and giving up lead. Without it they complete the session.")


class Prompts(Authored):
    """Additions to the common prompts."""

    bot: str = Field("", description="Added to the wording prompt.")
    nlu: str = Field("", description="Added to the understanding prompt.")


class MemoryRag(Authored):
    """Long-term memory."""

    enabled: bool = Field(False, description="Search memories when the user names or recalls something.")
    remember: bool = Field(False, description="Keep dated facts from each ended session in the built-in store.")
    cooldown_turns: int = Field(5, ge=0, le=100, description="The same query does not run again for this many turns.")


class Metadata(Authored):
    """`memory_rag`, and any keys of the author's own."""

    model_config = ConfigDict(extra="allow")

    memory_rag: MemoryRag = Field(default_factory=MemoryRag, description="Long-term memory.")


class SafetyResponses(Authored):
    """What to say, verbatim, for each kind of alert. The language pack fills the gaps."""

    self_harm: Text | None = Field(None, description="The user may harm themselves.")
    medical: Text | None = Field(None, description="A medical emergency.")
    abuse: Text | None = Field(None, description="Someone is hurting or neglecting the user.")
    scam: Text | None = Field(None, description="Someone is defrauding the user.")


class Safety(Authored):
    """Alerts on a cry for help."""

    enabled: bool = Field(False, description="Check every text for safety phrases, and heed the model's `safety`.")
    confirm: bool = Field(False, description="Where danger is only suspected, ask one question before alerting.")
    responses: SafetyResponses = Field(default_factory=SafetyResponses.model_construct, description="The replies.")
    checks: SafetyResponses = Field(
        default_factory=SafetyResponses.model_construct,
        description="The questions for `confirm`. A yes must mean danger.",
    )


class Guards(Authored):
    """What a model's reply is checked for, besides the common guards."""

    forbidden: list[Sentence] = Field([], description="Words and phrases that a model's reply must not hold.")
    stop_medicine_advice: bool | None = Field(
        None, description="Whether a model's advice on medicines is stopped. By default it is where `safety` is on."
    )


class Scenario(Authored):
    """One bot: every question, tone and route."""

    json_schema: str | None = Field(None, alias="$schema", description="For editors.")
    include: list[str] = Field([], description="Files whose keys this one takes over, such as `parts/care.json`.")
    schema_version: Literal[2] = Field(description="Always 2.")
    slug: Name = Field(description="The name that sessions ask for.")
    version: str = Field(min_length=1, max_length=limits.NAME_CHARACTERS, description="The author's version.")
    language: str = Field(description="A language pack: `ko` or `en`.")
    description: str = Field("", description="For people.")
    bot_first: bool = Field(False, description="The bot speaks when the session is made.")
    idle_timeout_s: float | None = Field(
        None,
        gt=0,
        le=int(limits.SESSION_LIFE.total_seconds()),
        description="The sweep completes a session that is silent this long as `abandoned`.",
    )
    prompts: Prompts = Field(default_factory=Prompts, description="Additions to the common prompts.")
    intents: dict[Name, Intent] = Field({}, description="Name → intent. The three built-in ones may get examples.")
    slots: dict[Name, Slot] = Field({}, max_length=limits.SLOTS, description="Name → slot.")
    responses: Responses = Field(
        default_factory=Responses.model_construct, description="Defaults for every node's `responses`."
    )
    metadata: Metadata = Field(default_factory=Metadata, description="`memory_rag`, and keys of the author's own.")
    safety: Safety = Field(default_factory=Safety, description="Alerts on a cry for help.")
    guards: Guards = Field(default_factory=Guards.model_construct, description="More checks on a model's reply.")
    alerts: list[Alert] = Field([], max_length=MOST_ALERTS, description="Alerts that no routing can miss.")
    changes: list[Change] = Field([], max_length=MOST_ALERTS, description="Changes across calls that are worth a look.")
    hidden_from_model: list[str] = Field(
        [], description="Parts of `user_metadata` that no model is sent, such as `user.diagnosis`."
    )
    graph: Graph = Field(description="The nodes and the ways between them.")

    @cached_property
    def content(self) -> str:
        """The JSON that is stored: the same for files that differ only in layout or encoding."""
        return self.model_dump_json(by_alias=True, exclude_unset=True)

    @cached_property
    def hash(self) -> str:
        return digest(self.content)

    @cached_property
    def intent_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.intents, *BUILT_IN_INTENTS, *self.opted_in_intents]))

    @cached_property
    def opted_in_intents(self) -> tuple[str, ...]:
        """The `OPT_IN_INTENTS` that a condition names or that are declared `built_in`. An author's own one wins."""
        named = _values_tested("nlu.intent", self.conditions())
        return tuple(
            name for name in OPT_IN_INTENTS if (self.intents[name].built_in if name in self.intents else name in named)
        )

    def conditions(self) -> Iterator[Condition]:
        local = (transition for node in self.graph.nodes.values() for transition in node.next_nodes)
        yield from (transition.condition for transition in (*self.graph.global_transitions, *local))
        yield from (alert.condition for alert in self.alerts)
        for slot in self.slots.values():
            yield from [slot.ask_if] if slot.ask_if else []
            yield from [each.condition for each in slot.reactions] if isinstance(slot.reactions, list) else []

    def __hash__(self) -> int:
        # Lets `functools.lru_cache` keep what is derived from a scenario.
        return hash(self.hash)
