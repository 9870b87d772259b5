"""Google's and Microsoft's events are put into iCalendar's terms, so that one reader makes sense of all."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from zoneinfo import ZoneInfo

from rumbo.exchange.ical.entries import CalendarEntry
from rumbo.exchange.ical.properties import MALFORMED, Component, parse
from rumbo.exchange.ical.reading import EventReader
from rumbo.exchange.ical.writing import add_person, assign, new_calendar
from rumbo.exchange.sync.http import Server, unexpected
from rumbo.messages import Message

Json = dict[str, Any]


def component(values: Json, recurrence: Iterable[str], organiser: str | None, guests: Iterable[str]) -> Component:
    """`recurrence` are iCalendar lines. `organiser` is None for the calendar's owner."""
    lines = ["BEGIN:VCALENDAR", "BEGIN:VEVENT", *recurrence, "END:VEVENT", "END:VCALENDAR"]
    event = parse("\r\n".join(lines).encode(), "recurrence").subcomponents[0]
    for name, value in values.items():
        assign(event, name, value)
    for role, email in (("ORGANIZER", organiser), *(("ATTENDEE", each) for each in guests)):
        if email:
            add_person(event, role, email)
    return event


def entry_from(components: list[Component], zone: ZoneInfo, remarks: list[Message]) -> CalendarEntry | None:
    reader = EventReader(new_calendar(), zone)
    entry = reader.entry(components)
    remarks += reader.remarks()
    return entry


@contextmanager
def understood(server: Server) -> Iterator[None]:
    """Turns a reply that lacks what the vendor's specification promises into a failure of that calendar."""
    try:
        yield
    except MALFORMED:
        raise unexpected(server.url.host) from None
