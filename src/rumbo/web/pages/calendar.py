"""The calendar, one event, and finding a time."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from rumbo.errors import RumboError
from rumbo.operations.accounts.lookup import own_person
from rumbo.operations.project.events import free, list_events, show_event
from rumbo.operations.project.snapshot import local_time_of
from rumbo.project.records import EARLIEST, LATEST
from rumbo.web.pages.calendar_layout import Period, View, days_of
from rumbo.web.pages.choices import Choosing
from rumbo.web.pages.days_off import off_on
from rumbo.web.pages.rendering import render
from rumbo.web.visits import Visit

router = APIRouter()

People = Annotated[list[str] | None, Query()]
_SLOTS = 200


@router.get("/calendar")
def calendar(visit: Visit, choices: Choosing, view: View = "week", day: date | None = None) -> HTMLResponse:
    day = day or local_time_of(visit.workspace).date()
    period = Period.around(min(max(day, EARLIEST.replace(month=3)), LATEST.replace(month=10)), view)
    people = [choices.person] if choices.person else []
    events = list_events(
        visit.workspace,
        start=period.first.isoformat(),
        end=period.last.isoformat(),
        people=people,
        project=choices.project,
    )
    days = days_of(period, events)
    shown = [each for each in choices.people if choices.person in (None, each.id)]
    off = {each.day: off_on(each.day, shown) for each in days}
    is_empty = not (events or any(off.values()))
    return render(
        visit, "calendar/calendar.html", choices=choices, period=period, days=days, off=off, is_empty=is_empty
    )


@router.get("/calendar/free")
def find_a_time(
    visit: Visit, choices: Choosing, people: People = None, minutes: int | None = None, when: str = ""
) -> HTMLResponse:
    if minutes is None:  # Nothing has been chosen yet.
        people = [me.id] if (me := own_person(visit.workspace)) else []
    asked = {"people": people or [], "minutes": minutes or 60, "when": when}
    try:
        slots = free(
            visit.workspace,
            people=people or [],
            minutes=minutes or 60,
            start=when or None,
            without_me=True,
            limit=_SLOTS,
        )
    except RumboError as error:
        return render(visit, "calendar/free.html", choices=choices, asked=asked, slots=[], problem=error.message)
    return render(visit, "calendar/free.html", choices=choices, asked=asked, slots=slots, problem=None)


@router.get("/events/new")
def new_event(
    visit: Visit, choices: Choosing, when: str = "", minutes: str = "", people: People = None
) -> HTMLResponse:
    invited = [each for each in choices.people if each.id in (people or ()) or each.id == choices.person]
    if not invited and (me := own_person(visit.workspace)):
        invited = [each for each in choices.people if each.id == me.id]
    given = {"when": when, "minutes": minutes, "participants": [each.name for each in invited]}
    return render(visit, "calendar/new_event.html", choices=choices, given=given)


@router.get("/events/{id}")
def event(visit: Visit, choices: Choosing, id: str) -> HTMLResponse:
    return render(visit, "calendar/event.html", choices=choices, detail=show_event(visit.workspace, id))
