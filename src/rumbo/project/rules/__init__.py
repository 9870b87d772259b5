"""The project's rules. Cycles are checked in network.py, and the rules that users add in own_rules.py.

Invariants hold on every path. Guards stop a direct edit unless it is forced, and only warn on import and undo.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import msgspec

from rumbo.errors import RumboError, cause_of
from rumbo.language.money import MOST_MONEY
from rumbo.messages import Message, quoted
from rumbo.project.availability import (
    SEARCH_REACH,
    Agenda,
    Clash,
    Slot,
    find_clashes,
    next_quarter,
    slots_for,
    working_time,
)
from rumbo.project.intervals import end_before_start, without
from rumbo.project.labels import listed, stretch_text
from rumbo.project.names import checked, name_key, unknown
from rumbo.project.network import Network
from rumbo.project.places import check_year
from rumbo.project.records import (
    EARLIEST,
    KINDS,
    LATEST,
    MOST_DAYS,
    PLAIN_FIELDS,
    Event,
    Person,
    Project,
    Record,
    Resource,
    Rule,
    Task,
    TimeOff,
    check_range,
    references,
)
from rumbo.project.recurrence import Occurrence, extent, first_start
from rumbo.project.rules.own_rules import broken_rules
from rumbo.project.series import is_series
from rumbo.project.state import Change, Concern, State
from rumbo.project.workdays import holiday_on

LONGEST_NAME = 1_000
LONGEST_TEXT = 100_000
MOST_MINUTES = 366 * 24 * 60
MOST_UNITS = 1_000_000
MOST_RULES = 500


def check_invariants(state: State) -> None:
    """Refuses the first broken rule among the records that were added or edited."""
    for change in state.changes():
        if record := change.after:
            _check_text(record)
            for id_ in references(record):
                if state.get(id_) is None:
                    raise unknown(KINDS[id_[0]], id_, [])
    for kind in (Person, Resource, Project):
        if state.changed(kind):
            _check_names_differ(list(state.all(kind).values()))
    _check_amounts(state)
    for _, resource in state.changed(Resource):
        check_range(resource.name, Message("capacity", "la capacidad"), resource.capacity, 1, MOST_UNITS)
    tasks = state.tasks.values() if state.changed(Resource) else [task for _, task in state.changed(Task)]
    for task in tasks:
        _check_task(task, state)
    _check_rules(state)
    for old, event in state.changed(Event):
        _check_event(event)
        _check_repetition(old, event, state)
    for change in state.changes():
        if change.after:
            _check_types(change.after)


def _check_amounts(state: State) -> None:
    for _, person in state.changed(Person):
        check_range(person.name, Message("the rate", "la tarifa"), person.rate or 0, 0, MOST_MONEY)
    for _, project in state.changed(Project):
        check_range(project.name, Message("the budget", "el presupuesto"), project.budget or 0, 0, MOST_MONEY)


def length_of(minutes: int, name: str) -> timedelta:
    check_range(name, Message("the minutes", "el número de minutos"), minutes, 1, MOST_MINUTES)
    return timedelta(minutes=minutes)


def _check_text(record: Record) -> None:
    if not checked(record.name):
        raise RumboError("bad_value", "A title or name cannot be empty.", "Un título o un nombre no puede estar vacío.")
    short = (record.name, *getattr(record, "tags", ()))
    long = tuple(getattr(record, field, "") for field in ("description", "place", "email"))
    for texts, limit in ((short, LONGEST_NAME), (long, LONGEST_TEXT)):
        for text in texts:
            if len(checked(text)) > limit:
                raise RumboError(
                    "too_long",
                    f"“{text[:40]}…” has {len(text)} characters. Shorten it to {limit}.",
                    f"«{text[:40]}…» tiene {len(text)} caracteres. Acórtalo a {limit}.",
                )


def _check_types(record: Record) -> None:
    """A caller in Python can pass anything, and what is stored must load again."""
    try:
        msgspec.json.decode(msgspec.json.encode(record), type=type(record))
    except (msgspec.ValidationError, TypeError) as error:
        raise RumboError(
            "bad_value",
            f"“{record.name}” has a value that is not valid: {error}.",
            f"«{record.name}» tiene un valor no válido: {cause_of(error).es}.",
        ) from None


def _check_names_differ(records: list[Record]) -> None:
    seen: dict[str, Record] = {}
    for record in records:
        if (other := seen.setdefault(name_key(record.name), record)) is not record:
            command = f"rumbo {type(record).__name__.lower()} edit"
            raise RumboError(
                "duplicate_name",
                f"“{other.name}” already exists. Choose another name, or use “{command}”.",
                f"«{other.name}» ya existe. Elige otro nombre o usa «{command}».",
            )


def _check_task(task: Task, state: State) -> None:
    for name, _, _, plain in PLAIN_FIELDS:
        if plain.limits and (value := getattr(task, name)) is not None:
            check_range(task.name, plain.subject or plain.label, value, *plain.limits)
    _check_estimates(task)
    if task.duration and task.duration.unit == "days":
        check_range(task.name, Message("the days", "el número de días"), task.duration.amount, 0, MOST_DAYS)
    elif task.duration:
        hours = Message("the hours", "el número de horas")
        check_range(task.name, hours, task.duration.amount, 0, 8 * MOST_DAYS)
    for link in task.after:
        check_range(task.name, Message("a lag", "el desfase"), link.lag, -MOST_DAYS, MOST_DAYS)
    for assignment in task.assignees:
        check_range(task.name, Message("a share (%)", "la dedicación (%)"), assignment.share, 1, 100)
    for need in task.needs:
        resource = state.all(Resource)[need.resource]
        check_range(task.name, Message("an amount needed", "la cantidad"), need.amount, 1, MOST_UNITS)
        if need.amount > resource.capacity and task.is_open:
            raise RumboError(
                "over_capacity",
                f"“{task.name}” needs {need.amount} of “{resource.name}”, whose capacity is "
                f"{resource.capacity}. Lower the need or raise the capacity.",
                f"«{task.name}» necesita {need.amount} de «{resource.name}», cuya capacidad es "
                f"{resource.capacity}. Pide menos o sube la capacidad.",
            )
    stopped = (task.cancelled_on, *(day for stoppage in task.stoppages for day in stoppage))
    for day in filter(None, (task.not_before, task.due, task.actual_start, task.actual_finish, *stopped)):
        check_year(day)
    if task.actual_start and task.actual_finish and task.actual_finish < task.actual_start:
        raise end_before_start(task.name)
    if task.planned and check_year(task.planned.finish.day) < check_year(task.planned.start.day):
        raise end_before_start(task.name)


def _check_estimates(task: Task) -> None:
    check_range(task.name, Message("the days done", "el número de días hechos"), task.days_before_start, 0, MOST_DAYS)
    if task.remaining:
        left = Message("the days left", "el número de días restantes")
        check_range(task.name, left, task.remaining.days, 0, MOST_DAYS)
        check_year(task.remaining.on)
    if task.range:
        low, high = task.range.low, task.range.high
        if low > high:
            raise RumboError(
                "bad_value",
                f"“{task.name}”: the range {low:g}-{high:g} is upside down. Put the fewest first: {high:g}-{low:g}.",
                f"«{task.name}»: el rango {low:g}-{high:g} está al revés. Pon primero el mínimo: {high:g}-{low:g}.",
            )
        check_range(task.name, Message("a range's low end", "el mínimo del rango"), low, 0, MOST_DAYS)
        check_range(task.name, Message("a range's high end", "el máximo del rango"), high, 0.01, MOST_DAYS)


_PARTS_OF_A_RULE = {
    "freeze": {"first", "last"},
    "start": {"first"},
    "deadline": {"last"},
    "owner": {"people"},
    "not_owner": {"people"},
    "capacity": {"people", "hours"},
}


def _check_rules(state: State) -> None:
    for _, rule in state.changed(Rule):
        check_rule(rule)
        if len(state.all(Rule)) > MOST_RULES:
            raise RumboError(
                "too_many_rules",
                f"There can be at most {MOST_RULES} rules. Remove some that no longer matter.",
                f"Puede haber como mucho {MOST_RULES} reglas. Quita las que ya no importen.",
            )


def check_rule(rule: Rule) -> None:
    needed = _PARTS_OF_A_RULE.get(rule.kind, set())
    given = {name for name in ("first", "last", "people", "hours") if getattr(rule, name)}
    if given != needed or (rule.kind == "capacity" and rule.people[1:]):
        parts = ", ".join(sorted(needed)) or "-"
        raise RumboError(
            "bad_value",
            f"“{rule.name}” is not a whole rule of the kind “{rule.kind}”, which has just these: {parts}.",
            f"«{rule.name}» no es una regla completa del tipo «{rule.kind}», que lleva solo esto: {parts}.",
        )
    check_range(rule.name, Message("the hours", "el número de horas"), rule.hours or 0, 0, 8 * MOST_DAYS)
    check_range(rule.name, Message("the length of its work", "el largo de su trabajo"), len(rule.work), 0, LONGEST_NAME)
    if check_year(rule.first or EARLIEST) > check_year(rule.last or LATEST):
        raise end_before_start(rule.name)


def _check_event(event: Event) -> None:
    if event.end < event.start or (event.all_day and event.end == event.start):
        raise end_before_start(event.name)
    check_year(event.start.date())
    check_year(event.end.date())
    if event.block and not event.tasks:
        raise RumboError(
            "bad_value",
            f"The work block “{event.name}” is for no task. Name one with --task.",
            f"El bloque de trabajo «{event.name}» no es de ninguna tarea. Indica una con --task.",
        )


def _check_repetition(old: Event | None, event: Event, state: State) -> None:
    if event.repeat and Change(old, event).touches("repeat", "start", "zone"):
        first_start(event)
    if event.series and (is_series(event) or not is_series(state.events[event.series])):
        raise RumboError(
            "bad_value",
            f"“{event.name}” can be an edited occurrence only if it is a single event within a series.",
            f"«{event.name}» solo puede ser una repetición editada si es un evento único de una serie.",
        )


_TIMING = ("start", "end", "zone", "all_day", "repeat", "skipped", "extra", "participants", "busy")
_SLOTS_OFFERED = 3


def guard_concerns(state: State) -> list[Concern]:
    guards = (_duplicates, _finished_too_soon, _in_the_past, _clashes, _away, broken_rules)
    return [concern for guard in guards for concern in guard(state)]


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
    closed = state.policy.closed if state.changed(Event) else ()
    for event, person, when in _new_places(state):
        if not event.all_day and not _is_off((*person.time_off, *closed), person, when):
            working = working_time(person, when.start, when.end, state.policy)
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
    agenda = Agenda(around, state.policy)
    earlier = Agenda((c.before for c in changes if isinstance(c.before, Event)), state.policy)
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
    closed, on_closed_days = state.policy.closed if state.changed(Event) else (), set()
    for event, person, when in _new_places(state):
        # A series is bound to meet someone's holiday, and an all-day event may be that holiday.
        if is_series(event) or event.all_day or event.id in on_closed_days:
            continue
        if _is_off(closed, person, when):
            on_closed_days.add(event.id)
            text = Message(
                f"“{event.name}” falls when the company is closed.", f"«{event.name}» cae en un cierre de la empresa."
            )
            yield Concern("clash", event.id, text)
        elif _is_off(person.time_off, person, when):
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


def _is_off(time_off: Iterable[TimeOff], person: Person, when: Occurrence) -> bool:
    start, end = (edge.replace(tzinfo=None) for edge in when.on_clock(ZoneInfo(person.zone)))
    return any(off.start < end and off.end > start for off in time_off)


def _next_slots(state: State, id_: str) -> list[Slot]:
    event = next(event for _, event in state.changed(Event) if event.id == id_)
    start = max(event.start, next_quarter(state.now))
    slots = () if event.all_day else slots_for(state, event, start, start + SEARCH_REACH)
    return [slot.on_clock(state.zone) for slot in islice(slots, _SLOTS_OFFERED)]
