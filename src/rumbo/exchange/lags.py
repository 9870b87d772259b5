"""Lags that a file gives in elapsed time or in per cent, as the working days that Rumbo keeps."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from msgspec.structs import replace

from rumbo.exchange.clock import moment_at, time_of
from rumbo.exchange.rows import SourceLink
from rumbo.project.planning import Planner
from rumbo.project.records import WHOLE_DAY, Link, Moment, Task
from rumbo.project.state import State
from rumbo.project.workdays import ONE_DAY, Calendars, WorkCalendar

_MOST_ROUNDS = 20
_LONGEST_DAYS = 3660


def settle_lags(state: State, links: Mapping[str, Sequence[tuple[str, SourceLink]]], imported: Sequence[str]) -> None:
    """`links` gives each follower's prerequisites by id. A lag depends on dates, which depend on earlier lags."""
    calendars = Calendars(state.people, state.country)
    for _ in range(_MOST_ROUNDS if links else 0):
        planner = Planner(state.tasks, calendars, state.today)
        planner.settle(imported)
        changed = False
        for id_, given in links.items():
            task = state.tasks[id_]
            lags = {(each, link.type): _lag(link, planner.tasks[each], calendars.of(task)) for each, link in given}
            after = tuple(Link(each.task, each.type, lags.get((each.task, each.type), each.lag)) for each in task.after)
            changed |= after != task.after
            state.put(replace(task, after=after))
        if not changed:
            return


def _lag(link: SourceLink, before: Task, calendar: WorkCalendar) -> float:
    plan = before.planned
    if link.unit == "percent":
        if length := before.duration:
            days = length.amount * (60 / WHOLE_DAY if length.unit == "hours" else 1)
        else:
            days = _worked(calendar, plan.start, plan.finish) if plan else 0
        return round(days * link.lag / 100, 6)
    if not plan or abs(link.lag) > _LONGEST_DAYS:
        return round(link.lag * 5 / 7, 6)
    anchor = plan.finish if link.type[0] == "f" else plan.start
    end = moment_at(time_of(anchor) + timedelta(days=link.lag))
    return _worked(calendar, anchor, end) if anchor <= end else -_worked(calendar, end, anchor)


def _worked(calendar: WorkCalendar, start: Moment, end: Moment) -> float:
    days = (start.day + number * ONE_DAY for number in range((end.day - start.day).days + 1))
    parts = (
        (end.part if day == end.day else WHOLE_DAY) - (start.part if day == start.day else 0)
        for day in days
        if calendar.minutes_on(day)
    )
    return round(sum(parts) / WHOLE_DAY, 6)
