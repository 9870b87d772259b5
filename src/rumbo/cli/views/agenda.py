"""Occurrences as a table, day by day."""

from collections.abc import Sequence
from datetime import timedelta

from rumbo.cli.screen import Screen, Span
from rumbo.messages import say
from rumbo.operations.project.results import EventInfo
from rumbo.project.labels import day_text


def show_agenda(events: Sequence[EventInfo], screen: Screen) -> None:
    rows: list[list[Span]] = []
    for earlier, event in zip((None, *events), events, strict=False):
        same_day = earlier and earlier.start.date() == event.start.date()
        title = f"{event.title} {say('(tentative)', '(provisional)')}" if event.status == "tentative" else event.title
        day = "" if same_day else str(day_text(event.start))
        rows.append([day, _clock(event), title, ", ".join(event.participants), (event.id, "dim")])
    screen.table(say("Day|Time|Event|With|Id", "Día|Hora|Evento|Con|Id").split("|"), rows)


def _clock(event: EventInfo) -> str:
    days = (event.end.date() - event.start.date()) // timedelta(days=1)
    if event.all_day:
        return say("all day", "todo el día") if days == 1 else say(f"{days} days", f"{days} días")
    return f"{event.start:%H:%M}–{event.end:%H:%M}" + (f" +{days}" if days else "")
