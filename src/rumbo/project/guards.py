"""Rules that stop a direct edit unless it is forced, and are only reported on import and undo."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from zoneinfo import ZoneInfo

from rumbo.errors import RumboError
from rumbo.messages import Message, quoted
from rumbo.project.availability import SEARCH_REACH, Agenda, Slot, next_quarter, working_time
from rumbo.project.booking import slots_for
from rumbo.project.changes import Change, Concern
from rumbo.project.clashes import Clash, find_clashes
from rumbo.project.names import name_key
from rumbo.project.network import Network
from rumbo.project.records import Event, Person, Task
from rumbo.project.recurrence import Occurrence, extent
from rumbo.project.series import is_series
from rumbo.project.state import State
from rumbo.project.stretches import without
from rumbo.project.wording import listed, stretch_text
from rumbo.project.workdays import holiday_on

_TIMING = ("start", "end", "zone", "all_day", "repeat", "skipped", "extra", "participants", "busy")
_SLOTS_OFFERED = 3


def guard_concerns(state: State) -> list[Concern]:
    return [*_duplicates(state), *_finished_too_soon(state), *_in_the_past(state), *_clashes(state), *_away(state)]


def refuse(state: State, concerns: list[Concern]) -> RumboError:
    """The refusal for the first concern. A clash names all who clash, and offers the next free slots."""
    first = concerns[0]
    if first.code != "clash":
        return first.refusal()
    texts = [concern.text for concern in concerns if concern.code == "clash"][:5]
    slots = _next_slots(state, first.subject)
    times = listed([stretch_text(slot.start, slot.end) for slot in slots])
    offer = Message(f" Next free: {times.en}.", f" Próximos huecos: {times.es}.") if slots else Message("", "")
    return RumboError(
        "clash",
        f"{' '.join(text.en for text in texts)}{offer.en} Pick another time, or use --force.",
        f"{' '.join(text.es for text in texts)}{offer.es} Elige otra hora o usa --force.",
        details={"slots": slots},
    )


def outside_hours(state: State) -> Iterator[Concern]:
    """Worth a warning and no more: people do meet outside their hours."""
    for event, person, when in _new_places(state):
        if not event.all_day and not _is_away(person, when):
            working = working_time(person, when.start, when.end, state.country)
            if any(without([when[:2]], working)):
                yield Concern("outside_hours", event.id, _why_not_working(person, when, state.country))


def _why_not_working(person: Person, when: Occurrence, country: str | None) -> Message:
    start, end = when.on_clock(ZoneInfo(person.zone))
    title, local = when.event.name, stretch_text(start, end)
    if holiday_on(person, start.date(), country):
        return Message(
            f"“{title}” falls on a public holiday for {person.name} ({local.en}).",
            f"«{title}» cae en día festivo para {person.name} ({local.es}).",
        )
    return Message(
        f"“{title}” is outside {person.name}'s working time ({local.en}, {person.zone}).",
        f"«{title}» cae fuera de la jornada de {person.name} ({local.es}, {person.zone}).",
    )


def _duplicates(state: State) -> Iterator[Concern]:
    def place(task: Task | None) -> tuple[str | None, str | None, str] | None:
        return (task.project, task.parent, name_key(task.name)) if task and task.is_open else None

    arrivals = {task.id: task for old, task in state.changed(Task) if task.is_open and place(old) != place(task)}
    if not arrivals:
        return
    names = {name_key(task.name) for task in arrivals.values()}
    taken = {place(t): t for t in state.tasks.values() if name_key(t.name) in names and t.id not in arrivals}
    for task in arrivals.values():
        if (other := taken.setdefault(place(task), task)) is not task:
            text = Message(
                f"There is already an open task called “{other.name}” ({other.id}).",
                f"Ya hay una tarea abierta llamada «{other.name}» ({other.id}).",
            )
            advice = Message(
                "Edit that one or choose another title, or use --force.",
                "Edita esa o elige otro título, o usa --force.",
            )
            yield Concern("duplicate", task.id, text, advice)


def _finished_too_soon(state: State) -> Iterator[Concern]:
    finished = [t for old, t in state.changed(Task) if t.status == "done" and (not old or old.status != "done")]
    if not finished:
        return
    network = Network(state.tasks)
    for task in finished:
        ids = [link.task for link in task.after if link.type == "ff"]
        ids += [link.task for link in task.after if link.type == "sf" and not state.tasks[link.task].actual_start]
        ids += [*network.waiting_on(task), *network.children.get(task.id, ())]
        if waiting := [state.tasks[id_] for id_ in dict.fromkeys(ids) if state.tasks[id_].is_open]:
            names = listed([quoted(each.name) for each in waiting])
            text = Message(f"“{task.name}” is still waiting for {names.en}.", f"«{task.name}» aún espera a {names.es}.")
            advice = Message("Finish that first, or use --force.", "Termina eso antes o usa --force.")
            yield Concern("open_prerequisites", task.id, text, advice)


def _in_the_past(state: State) -> Iterator[Concern]:
    changed = state.changed(Event)
    cut_series = [old for old, event in changed if old and is_series(old) and old != event]
    for old, event in changed:
        if old and (old.start == event.start or (is_series(old) and old.start < state.now)):
            continue
        if not old and cut_series and (event.replaces in (event.start, None)):
            continue  # Part of a series that was already there.
        start, end = Occurrence(event.start, event.end, event).on_clock(state.zone)
        if end <= state.now if event.all_day else event.start < state.now.replace(second=0):
            when = stretch_text(start, end, event.all_day)
            text = Message(
                f"“{event.name}” is in the past ({when.en}).", f"«{event.name}» queda en el pasado ({when.es})."
            )
            advice = Message("Pick a later time, or use --force.", "Elige una hora posterior o usa --force.")
            yield Concern("in_the_past", event.id, text, advice)


def _clashes(state: State) -> Iterator[Concern]:
    changes = [c for c in state.changes() if isinstance(c.record, Event) and c.touches(*_TIMING)]
    edited = [c.after for c in changes if isinstance(c.after, Event)]
    if not (booked := [event for event in edited if event.busy and event.participants]):
        return
    extents = [extent(event) for event in booked]
    around = state.events_around(min(first for first, _ in extents), max(last for _, last in extents))
    agenda = Agenda(around, state.country)
    earlier = Agenda((c.before for c in changes if isinstance(c.before, Event)), state.country)
    ids = {event.id for event in edited}
    found: dict[tuple[str, str], list[Clash]] = defaultdict(list)
    for id_ in dict.fromkeys(person for event in booked for person in event.participants):
        person = state.people[id_]
        events, before = list(agenda.events_of(person)), list(earlier.events_of(person))
        for clash in find_clashes(person, events, ids, before, state.now):
            same = found[clash.new.event.id, clash.other.event.id]
            if not same or same[-1].person is not person:
                same.append(clash)
    for clashes in found.values():
        yield _describe_clash(clashes, state.zone)


def _describe_clash(clashes: list[Clash], zone: ZoneInfo) -> Concern:
    _, new, other = clashes[0]
    who = listed([clash.person.name for clash in clashes])
    when = stretch_text(*other.on_clock(zone), other.event.all_day)
    text = Message(
        f"“{new.event.name}” clashes with “{other.event.name}” ({when.en}) for {who.en}.",
        f"«{new.event.name}» coincide con «{other.event.name}» ({when.es}) para {who.es}.",
    )
    return Concern("clash", new.event.id, text)


def _away(state: State) -> Iterator[Concern]:
    for event, person, when in _new_places(state):
        # A series is bound to meet someone's holiday, and an all-day event may be that holiday.
        if not is_series(event) and not event.all_day and _is_away(person, when):
            text = Message(
                f"“{event.name}” falls in {person.name}'s time off.",
                f"«{event.name}» coincide con una ausencia de {person.name}.",
            )
            yield Concern("clash", event.id, text)


def _new_places(state: State) -> Iterator[tuple[Event, Person, Occurrence]]:
    """Each person who is newly expected somewhere."""
    for old, event in state.changed(Event):
        if event.busy and (event.end > state.now or is_series(event)):
            retimed = Change(old, event).touches("start", "end")
            if not old and event.series and event.replaces == event.start:
                old, retimed = state.events[event.series], False
            for id_ in event.participants:
                if retimed or not old or id_ not in old.participants:
                    yield event, state.people[id_], Occurrence(event.start, event.end, event)


def _is_away(person: Person, when: Occurrence) -> bool:
    start, end = (edge.replace(tzinfo=None) for edge in when.on_clock(ZoneInfo(person.zone)))
    return any(off.start < end and off.end > start for off in person.time_off)


def _next_slots(state: State, id_: str) -> list[Slot]:
    event = next(event for _, event in state.changed(Event) if event.id == id_)
    start = max(event.start, next_quarter(state.now))
    slots = () if event.all_day else slots_for(state, event, start, start + SEARCH_REACH)
    return [slot.on_clock(state.zone) for slot in islice(slots, _SLOTS_OFFERED)]
