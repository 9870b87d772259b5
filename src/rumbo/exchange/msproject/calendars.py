"""Project's calendars as people's hours and time off, and back."""

import re

from rumbo.exchange.msproject.schema import Node, add, fill
from rumbo.exchange.omissions import Omissions
from rumbo.exchange.rows import Stretch
from rumbo.files.archive import Element
from rumbo.project.records import WeekHours
from rumbo.project.stretches import merged

_DAY = 24 * 60
_USUAL_DAY = ((8 * 60, 12 * 60), (13 * 60, 17 * 60))
_USUAL_WEEK: WeekHours = (_USUAL_DAY,) * 5 + ((), ())
_DAY_TYPES = (2, 3, 4, 5, 6, 7, 1)
"""From Monday. Type 0 is how Project 2003 writes an exception."""


class Calendars:
    def __init__(self, project: Node, omissions: Omissions) -> None:
        self._calendars = {each.text("UID"): each for each in project.all("Calendars", "Calendar")}
        self._omissions = omissions

    def __contains__(self, uid: str) -> bool:
        return uid in self._calendars

    def week(self, uid: str) -> WeekHours:
        week = list(_USUAL_WEEK)
        for calendar in self._lineage(uid):
            for day in calendar.all("WeekDays", "WeekDay"):
                if day.whole("DayType") in _DAY_TYPES:
                    hours = (_working_times(day) or _USUAL_DAY) if day.flag("DayWorking") else ()
                    week[_DAY_TYPES.index(day.whole("DayType"))] = hours
        return tuple(week)

    def time_off(self, uid: str) -> list[Stretch]:
        stretches = []
        for calendar in self._lineage(uid):
            old_style = [day for day in calendar.all("WeekDays", "WeekDay") if not day.whole("DayType")]
            for exception in old_style + calendar.all("Exceptions", "Exception"):
                repeats = exception.whole("Type", 1) != 1 or exception.whole("Period", 1) > 1
                if exception.flag("DayWorking"):
                    self._omissions.kind("days with special hours", "días con horario especial")
                elif repeats:
                    self._omissions.kind("days off that repeat", "días libres periódicos")
                else:
                    days = [(period.day("FromDate"), period.day("ToDate")) for period in exception.all("TimePeriod")]
                    stretches += [Stretch(first, last) for first, last in days if first and last and first <= last]
            if calendar.all("WorkWeeks", "WorkWeek"):
                self._omissions.kind("weeks with special hours", "semanas con horario especial")
        return stretches

    def _lineage(self, uid: str) -> list[Node]:
        """The base calendar, then the one that derives from it."""
        calendar = self._calendars.get(uid)
        base = calendar and self._calendars.get(calendar.text("BaseCalendarUID"))
        return [each for each in (base, calendar) if each]


def _working_times(day: Node) -> tuple[tuple[int, int], ...]:
    times = [each for each in day.all("WorkingTimes", "WorkingTime") if each.text("FromTime") and each.text("ToTime")]
    stretches = [(_minute(each, "FromTime"), _minute(each, "ToTime")) for each in times]
    return tuple(merged((start, end if end > start else _DAY) for start, end in stretches))


def _minute(node: Node, name: str) -> int:
    if not (found := re.match(r"([01]?\d|2[0-4]):([0-5]\d)", node.text(name))):
        raise node.refusal(name)
    return (int(found[1]) * 60 + int(found[2])) % _DAY


def write_week(calendar: Element, week: WeekHours) -> None:
    days = add(calendar, "WeekDays")
    for day_type, hours in sorted(zip(_DAY_TYPES, week, strict=True)):
        day = add(days, "WeekDay", DayType=day_type, DayWorking=bool(hours))
        times = add(day, "WorkingTimes") if hours else None
        for start, end in hours:
            add(times, "WorkingTime", FromTime=_clock(start), ToTime=_clock(end))


def write_days_off(calendar: Element, stretches: list[Stretch]) -> None:
    exceptions = add(calendar, "Exceptions") if stretches else None
    for stretch in stretches:
        exception = add(exceptions, "Exception", EnteredByOccurrences=False)
        add(exception, "TimePeriod", FromDate=f"{stretch.start}T00:00:00", ToDate=f"{stretch.end}T23:59:00")
        fill(exception, Occurrences=1, Type=1, DayWorking=False)


def _clock(minute: int) -> str:
    return f"{minute // 60 % 24:02}:{minute % 60:02}:00"
