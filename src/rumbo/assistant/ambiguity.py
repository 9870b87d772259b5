"""Noticing that the model chose between records that the person's words fit equally well."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta

from rumbo.assistant.messages import RECORD_ID
from rumbo.assistant.tool_log import ToolCallRecord
from rumbo.language.words import STOP_WORDS, words
from rumbo.messages import say
from rumbo.project.labels import listed, stretch_text
from rumbo.project.names import candidates, name_key
from rumbo.project.records import Event, Person, Task
from rumbo.project.recurrence import extent
from rumbo.project.state import State

Named = Person | Task | Event

_KIND_OF_ARGUMENT: dict[str, type[Named]] = {
    **dict.fromkeys(("person", "people", "without", "assignee", "add_assignee", "unassign"), Person),
    **dict.fromkeys(("task", "tasks", "not_task", "after", "not_after", "parent"), Task),
    "event": Event,
}
_OCCURRENCE_OR_SHARE = re.compile(r"@\d.*|\s*:\s*\d+\s*%?$")
# One letter can be all that tells "Phase A" from "Phase B".
_LITTLE = {word for each in STOP_WORDS.values() for word in each if len(word) > 1}
_OF_ANY_RECORD = set(words("task tasks tarea tareas event evento"))
_WEEKDAYS = (
    *("monday lunes", "tuesday martes", "wednesday miercoles", "thursday jueves"),
    *("friday viernes", "saturday sabado", "sunday domingo"),
)
_NEAR_DAYS = {timedelta(0): "today hoy", timedelta(1): "tomorrow manana"}


def guesses(
    state: State, entries: Sequence[ToolCallRecord], request: str, earlier: str, in_hand: Collection[str]
) -> list[str]:
    """Each choice that the turn's writes made for the person, in words for them.

    `earlier` is what they said in the turns before, and `in_hand` the records that the last one changed.
    """
    chosen = {
        r.id: r for entry in entries if entry.nature != "read" and not entry.problem for r in _named(state, entry)
    }
    unresolved = [name for entry in entries if entry.candidates for _, name in _references(entry)]
    mentioned = _telling_words(" ".join([request, *unresolved]))
    said = _telling_words(f"{earlier} {request}")
    settled = {*in_hand, *RECORD_ID.findall(request)}
    found = []
    for record in (each for each in chosen.values() if each.id not in settled):
        if rivals := [each for each in _rivals(state, record, mentioned, said) if each.id not in chosen]:
            one, others = _shown(state, record), listed([_shown(state, each) for each in rivals])
            en, es = f"You could also have meant {others.en}", f"También podías referirte a {others.es}"
            found.append(say(f"The model chose {one}. {en}.", f"El modelo eligió {one}. {es}."))
    return found


def _references(entry: ToolCallRecord) -> Iterator[tuple[type[Named], str]]:
    for argument, value in entry.call.arguments.items():
        if kind := _KIND_OF_ARGUMENT.get(argument):
            yield from ((kind, str(each)) for each in (value if isinstance(value, list) else [value]))


def _named(state: State, entry: ToolCallRecord) -> Iterator[Named]:
    """A name that several records have was settled by the rules, and not by the model."""
    for kind, reference in _references(entry):
        found = candidates(kind, state.all(kind), _OCCURRENCE_OR_SHARE.sub("", reference).strip())
        yield from found if len(found) == 1 else ()


def _rivals(state: State, record: Named, mentioned: set[str], said: set[str]) -> Iterator[Named]:
    name = _telling_words(record.name)
    mention = {word for word in name & mentioned if len(word) > 1} - _OF_ANY_RECORD
    if not mention:  # "It", or "what is late": the model had something else to go by.
        return
    fit = said & _traits(state, record)
    for other in state.all(type(record)).values():
        is_alike = name_key(other.name) == name_key(record.name) if name <= said else mention <= {*words(other.name)}
        if is_alike and _is_a_choice(state, record, other) and fit <= _traits(state, other):
            yield other


def _is_a_choice(state: State, record: Named, other: Named) -> bool:
    if isinstance(record, Event) and isinstance(other, Event):
        return (other.series or other.id) != (record.series or record.id) and extent(other)[1] >= state.now
    return other.is_open if isinstance(other, Task) else True


def _traits(state: State, record: Named) -> set[str]:
    """The words by which someone might single it out."""
    texts, ties = [record.name], []
    if isinstance(record, Task):
        texts += record.tags
        ties = [record.project, record.parent, *(each.person for each in record.assignees)]
    elif isinstance(record, Event):
        start = record.start.astimezone(state.zone)
        texts += [_WEEKDAYS[start.weekday()], _NEAR_DAYS.get(start.date() - state.today, ""), str(start.day)]
        ties = [record.project, *record.participants]
    texts += [tied.name for tied in map(state.get, filter(None, ties)) if tied]
    return _telling_words(" ".join(texts))


def _telling_words(text: str) -> set[str]:
    return {*words(text)} - _LITTLE


def _shown(state: State, record: Named) -> str:
    if isinstance(record, Event):
        start, end = (each.astimezone(state.zone) for each in (record.start, record.end))
        return f"{record.name} ({record.id}, {stretch_text(start, end)})"
    return f"{record.name} ({record.id})"
