"""When people are free: inside their hours, off their holidays and time off, and between their events."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from rumbo.project.records import Event, Person
from rumbo.project.recurrence import occurrences
from rumbo.project.stretches import Stretch, merged, without
from rumbo.project.workdays import ONE_DAY, working_stretches

SEARCH_REACH = timedelta(days=366)
_NOBODY = ""
_STRIDE = timedelta(days=14)
_HALF_HOUR, _QUARTER_HOUR = timedelta(minutes=30), timedelta(minutes=15)
_MIDNIGHT = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Slot:
    start: datetime
    end: datetime

    def on_clock(self, zone: tzinfo | None) -> "Slot":
        return Slot(self.start.astimezone(zone), self.end.astimezone(zone))


def working_time(person: Person, start: datetime, end: datetime, country: str | None) -> list[Stretch]:
    """In UTC, for the person's days that touch the stretch."""
    zone = ZoneInfo(person.zone)
    first, last = start.astimezone(zone).date(), end.astimezone(zone).date()
    return merged(
        (begin.replace(tzinfo=zone).astimezone(UTC), finish.replace(tzinfo=zone).astimezone(UTC))
        for step in range((last - first).days + 1)
        for begin, finish in working_stretches(person, first + step * ONE_DAY, country)
    )


def next_quarter(now: datetime) -> datetime:
    instant = now.astimezone(UTC)
    return instant + (_MIDNIGHT - instant) % _QUARTER_HOUR


class Agenda:
    """The events that keep each person busy."""

    def __init__(self, events: Iterable[Event], country: str | None) -> None:
        self._country = country
        self._events: dict[str, dict[str, Event]] = defaultdict(dict)
        for event in events:
            self.book(event)

    def book(self, event: Event) -> None:
        for person in (event.participants or [_NOBODY]) if event.busy else ():
            self._events[person][event.id] = event

    def release(self, event: Event) -> None:
        for person in event.participants or [_NOBODY]:
            self._events[person].pop(event.id, None)

    def events_of(self, person: Person) -> Iterable[Event]:
        return self._events[person.id].values()

    def slots(self, people: Sequence[Person], length: timedelta, start: datetime, end: datetime) -> Iterator[Slot]:
        """The times that suit them all, in UTC: the start of each gap, then each half or quarter hour."""
        start, end = start.astimezone(UTC), end.astimezone(UTC)
        step = _HALF_HOUR if length >= _HALF_HOUR else _QUARTER_HOUR
        while start < end:
            stride_end = start + _STRIDE
            stride_end += (_MIDNIGHT - stride_end) % step
            for time, gap_end in self._gaps(people, start, min(end, stride_end + length)):
                while time + length <= gap_end and time < stride_end:
                    yield Slot(time, time + length)
                    time += step - (time - _MIDNIGHT) % step
            start = stride_end

    def busy(self, people: Sequence[Person], start: datetime, end: datetime) -> list[Stretch]:
        """When any of them is at an event, in UTC."""
        taken: list[Stretch] = []
        for person in people:
            zone = ZoneInfo(person.zone)
            for event in self.events_of(person):
                if event.all_day or event.repeat or event.extra:
                    spans = (each.on_clock(zone) for each in occurrences(event, start, end, zone))
                    taken += ((first.astimezone(UTC), last.astimezone(UTC)) for first, last in spans)
                elif start < event.end and event.start < end:
                    taken.append((event.start, event.end))
        return merged(each for each in taken if each[0] < each[1])

    def _gaps(self, people: Sequence[Person], start: datetime, end: datetime) -> list[Stretch]:
        taken = self.busy(people, start, end)
        for person in people:
            taken += without([(start, end)], working_time(person, start, end, self._country))
        return list(without([(start, end)], merged(taken)))


def attendees(people: Sequence[Person], zone: str) -> Sequence[Person]:
    """Those whose time counts. Events of nobody in particular share one calendar, with office hours."""
    return people or [Person(id=_NOBODY, name="", zone=zone)]
