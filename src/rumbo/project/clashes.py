"""Finding who an edit would book twice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from rumbo.project.records import Event, Person
from rumbo.project.recurrence import Occurrence, extent, occurrences
from rumbo.project.series import is_series
from rumbo.project.stretches import Stretch, merged

SERIES_REACH = timedelta(days=2 * 366)
"""Two series are compared for this long after the later one starts. A single event always counts."""

_NEARBY = timedelta(days=30)


class Clash(NamedTuple):
    person: Person
    new: Occurrence
    other: Occurrence


class _Booking(NamedTuple):
    start: datetime
    end: datetime
    occurrence: Occurrence


def find_clashes(
    person: Person, events: Sequence[Event], edited: set[str], earlier: Sequence[Event], now: datetime
) -> Iterator[Clash]:
    """The overlaps in a person's `events` that involve one of the `edited`.

    Time that the `earlier` versions of the edited events already took raises no new clash.
    """
    windows = _windows(events, edited, now)
    held: dict[Stretch, int] = defaultdict(int)
    for booking in _bookings(person, earlier, windows):
        held[booking[:2]] += 1
    longest: _Booking | None = None
    longest_new: _Booking | None = None
    for booking in sorted(_bookings(person, events, windows), key=lambda each: each[:2]):
        is_new = False
        if booking.occurrence.event.id in edited:
            held[booking[:2]] -= 1
            is_new = held[booking[:2]] < 0
        if is_new and longest and longest.end > booking.start:
            yield Clash(person, booking.occurrence, longest.occurrence)
        elif longest_new and longest_new.end > booking.start:
            yield Clash(person, longest_new.occurrence, booking.occurrence)
        if longest is None or booking.end > longest.end:
            longest = booking
        if is_new and (longest_new is None or booking.end > longest_new.end):
            longest_new = booking


def _windows(events: Sequence[Event], edited: set[str], now: datetime) -> list[Stretch]:
    """Where series must be written out to find every clash."""
    windows = []
    for event in events:
        first, last = extent(event)
        if is_series(event):
            first = max(first, min(now, last))
            last = min(last, first + SERIES_REACH)
        windows.append((event, first, last + _NEARBY))
    any_series_edited = any(is_series(event) and event.id in edited for event in events)
    return merged((first, last) for event, first, last in windows if any_series_edited or event.id in edited)


def _bookings(person: Person, events: Iterable[Event], windows: Sequence[Stretch]) -> Iterator[_Booking]:
    zone = ZoneInfo(person.zone)
    for event in events:
        found = {event.start: Occurrence(event.start, event.end, event)}
        if is_series(event):
            first, last = extent(event)
            near = (window for window in windows if window[0] <= last and window[1] >= first)
            found = {each.start: each for window in near for each in occurrences(event, *window, zone)}
        for each in found.values():
            start, end = (edge.astimezone(UTC) for edge in each.on_clock(zone)) if event.all_day else each[:2]
            if start < end:
                yield _Booking(start, end, each)
