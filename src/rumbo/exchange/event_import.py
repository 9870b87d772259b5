"""Merges imported rows into events. Private events are their importer's alone, and exported as busy time."""

from collections.abc import Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.exchange import dates
from rumbo.exchange.references import References, row_called
from rumbo.exchange.rows import (
    EventRow,
)
from rumbo.messages import Message
from rumbo.project.actors import Actor
from rumbo.project.phrases import Phrases
from rumbo.project.places import read_zone
from rumbo.project.privacy import redacted, seen_by
from rumbo.project.records import (
    USUAL_LENGTH,
    Event,
    Origin,
    Outside,
    Project,
    Task,
    edited,
)
from rumbo.project.recurrence import midnight
from rumbo.project.rules import length_of
from rumbo.project.series import skip, starting_on_its_rule
from rumbo.project.state import State
from rumbo.project.workdays import ONE_DAY


def merge_events(names: References, rows: Sequence[EventRow], me: Actor) -> None:
    people = [row.participants or () for row in rows]
    for row, (id_, origin) in zip(rows, names.identify(Event, rows, people), strict=True):
        with row_called(row.title):
            event = names.state.events.get(id_) or _new_event(names, id_, origin, row)
            if is_beyond_a_file(event, row.title):
                continue
            event = _repeating(names, _timed(names, _attended(names, event, row), row), row)
            names.state.put(made_private(event, me, names.state) if row.private else event)
    for event in list(names.state.events.values()):
        if event.series and event.replaces:
            skip(names.state, names.state.events[event.series], event.replaces)


def _new_event(names: References, id_: str, origin: Origin, row: EventRow) -> Event:
    if row.start is None:
        raise RumboError("bad_file", "“start” is missing.", "Falta «start».")
    created, zone = names.creation(row), names.state.zone.key
    return Event(
        id=id_,
        name="",
        origin=origin,
        created=created,
        start=created,
        end=created + USUAL_LENGTH,
        zone=zone,
        project=names.project,
    )


def _attended(names: References, event: Event, row: EventRow) -> Event:
    if row.participants is not None:
        people = dict.fromkeys(names.person(name).id for name in row.participants)
        event = replace(event, participants=tuple(people))
    if row.tasks is not None:
        event = replace(event, tasks=tuple(dict.fromkeys(names.reference(Task, key) for key in row.tasks)))
    return edited(
        event,
        name=row.title,
        description=row.description,
        project=row.project and names.named(Project, row.project).id,
        place=row.place,
        status=row.status,
        busy=row.show_as and row.show_as == "busy",
        block=row.block,
        organiser=row.organiser,
    )


def _timed(names: References, event: Event, row: EventRow) -> Event:
    zone = read_zone(row.tz or event.zone)
    if row.start is None:
        return replace(event, zone=zone.key)
    start = dates.day_or_time(row.start, names.state, zone)
    if not isinstance(start, datetime):
        last = dates.day(row.end, names.state) or start
        first, end = (midnight(day, zone).astimezone(UTC) for day in (start, last + ONE_DAY))
        return replace(event, start=first, end=end, zone=zone.key, all_day=True)
    if row.end is not None:
        end = dates.instant(row.end, names.state, zone)
    else:
        usual = USUAL_LENGTH if event.all_day else event.end - event.start
        end = start + (usual if row.minutes is None else length_of(row.minutes, row.title))
    return replace(event, start=start, end=end, zone=zone.key, all_day=False)


def _repeating(names: References, event: Event, row: EventRow) -> Event:
    zone = ZoneInfo(event.zone)

    def instants(texts: list[str] | None) -> tuple[datetime, ...] | None:
        return None if texts is None else tuple(sorted({_start_on(names, text, event) for text in texts}))

    if (row.series is None) != (row.replaces is None):
        raise RumboError("bad_file", "“series” and “replaces” go together.", "«series» y «replaces» van juntos.")
    event = edited(
        event,
        repeat=row.repeat and Phrases(names.state).rule(row.repeat, event.start.astimezone(zone)),
        skipped=instants(row.skipped),
        extra=instants(row.extra),
        series=None if row.series is None else names.reference(Event, row.series),
        replaces=row.replaces and dates.instant(row.replaces, names.state, zone),
    )
    return starting_on_its_rule(event) if event.repeat else event


def _start_on(names: References, text: str, series: Event) -> datetime:
    """A plain date means the series' usual hour that day."""
    zone = ZoneInfo(series.zone)
    value = dates.day_or_time(text, names.state, zone)
    if isinstance(value, datetime):
        return value
    return datetime.combine(value, series.start.astimezone(zone).time(), zone).astimezone(UTC)


_STAND_INS = ("Busy", "Ocupado", "Free", "Libre")


def made_private(event: Event, me: Actor, state: State) -> Event:
    """It comes from no calendar, and takes its owner's time."""
    person = me.person_among(state.people)
    participants = dict.fromkeys([*([person.id] if person else []), *event.participants])
    return replace(event, outside=Outside(me.id, ""), participants=tuple(participants), organiser=None)


def is_beyond_a_file(event: Event, title: str) -> bool:
    """Whether it is a calendar's or someone else's, or the file has only the stand-in for its title."""
    return bool(event.outside and (event.outside.calendar or event.outside.hidden or title in _STAND_INS))


def hide_private(state: State, project: str | None) -> list[Message]:
    """Leaves the reader's own events in the working copy as others see them."""
    own = [each for each in state.events.values() if each.outside and not each.outside.hidden]
    for event in own:
        state.put(seen_by(redacted(event), ()))
    count = sum(project in (None, each.project) for each in own)
    hidden = Message(
        f"Your private events ({count}) were written as “Busy”. To include what they say, add --private.",
        f"Tus eventos privados ({count}) se han escrito como «Ocupado». Para incluir lo que dicen, añade --private.",
    )
    return [hidden] if count else []
