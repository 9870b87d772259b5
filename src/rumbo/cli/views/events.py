"""Events, the agenda table and free times in the terminal."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby
from typing import TYPE_CHECKING

from rumbo.cli.screen import Screen, Span
from rumbo.cli.views.outcomes import execute, show_fields, show_outcome, show_readings
from rumbo.messages import say
from rumbo.operations.project.results import EventInfo
from rumbo.project.availability import Slot
from rumbo.project.intervals import merged
from rumbo.project.labels import day_text, stretch_text

if TYPE_CHECKING:
    from rumbo.operations.project.events import EventDetail

__all__ = ["execute"]

add_event = edit_event = remove_event = show_outcome


def list_events(events: Sequence[EventInfo], screen: Screen) -> None:
    if events:
        show_agenda(events, screen)
    else:
        screen.line(
            say(
                "No events on those days. --from and --to choose others.",
                "No hay eventos en esos días. Elige otros con --from y --to.",
            )
        )


def show_event(detail: "EventDetail", screen: Screen) -> None:
    event = detail.event
    show_readings(detail.readings, screen)
    screen.line((event.id, "cyan"), " ", (event.title, "bold"))
    values = vars(event) | {
        "dates": stretch_text(event.start, event.end, event.all_day),
        "tasks": [f"{id_} {title}" for id_, title in zip(event.tasks, detail.task_titles, strict=True)],
        "busy": None if event.busy else "no",
    }
    keys = ("dates", "repeat", "skipped", "tz", "participants", "place", "status", "busy", "tasks", "block")
    show_fields({key: values[key] for key in (*keys, "project")}, screen)
    if event.description:
        screen.line()
        screen.line(event.description, indent=2)


def free(slots: Sequence[Slot], screen: Screen) -> None:
    if not slots:
        screen.line(
            say(
                "No time still to come on those days suits everyone. Try later days or fewer --minutes.",
                "En esos días no queda ningún hueco común. Prueba con días posteriores o menos --minutes.",
            )
        )
        return
    first = stretch_text(slots[0].start, slots[0].end)
    screen.line(say("Earliest: ", "Primer hueco: "), (str(first), "bold"), (f" ({slots[0].start.tzinfo})", "dim"))
    days = groupby(merged((slot.start, slot.end) for slot in slots), lambda gap: gap[0].date())
    rows = [(str(day_text(day)), "  ".join(f"{a:%H:%M}–{b:%H:%M}" for a, b in gaps)) for day, gaps in days]
    screen.table([say("Day", "Día"), say("Free", "Libre")], rows)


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
