"""A task's status, the actual dates that go with it, what is left of it, its range, and what phases take from it."""

import re
from collections.abc import Container
from datetime import date
from math import sqrt

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.language.words import words
from rumbo.messages import Message
from rumbo.project.names import checked
from rumbo.project.network import Network, is_checklist
from rumbo.project.records import MOST_DAYS, Duration, Range, Remaining, Status, Task, check_range
from rumbo.project.workdays import ONE_DAY, WorkCalendar

_SPELLINGS: dict[Status, tuple[str, ...]] = {
    "pending": ("pendiente", "todo", "to do", "por hacer"),
    "in_progress": ("in progress", "en progreso", "en curso", "started", "doing"),
    "blocked": ("bloqueada", "bloqueado"),
    "done": ("completada", "completado", "completed", "hecha", "hecho", "terminada", "terminado"),
    "cancelled": ("canceled", "cancelada", "cancelado"),
}
_STATUSES = {spelling: status for status, others in _SPELLINGS.items() for spelling in (status, *others)}
_DAYS = r"(\d{1,9}(?:[.,]\d{1,9})?)\s*(?:d|days?|d[ií]as?)?"
_RANGE = rf"(?i)(?:from|between|de|entre)?\s*{_DAYS}\s*(?:[-–—]|\.\.|to|and|a|y)\s*{_DAYS}"


def read_status(text: str) -> Status:
    if status := _STATUSES.get(" ".join(words(checked(text)))):
        return status
    raise RumboError(
        "bad_value",
        f"“{text}” is not a status. Use pending, in_progress, blocked, done or cancelled.",
        f"«{text}» no es un estado. Usa pendiente, en_progreso, bloqueada, completada o cancelada.",
    )


def implied_status(task: Task, network: Network, today: date, reopened: Container[str]) -> Task:
    """A phase or a milestone with the status that the tasks within it or before it give it. Others are unchanged."""
    if task.status in ("cancelled", "blocked"):
        return task
    if subtasks := [network.tasks[id_] for id_ in network.children.get(task.id, ())]:
        return _phase(task, subtasks, network, today)
    if not task.duration or task.takes_time or task.assignees:  # Someone who is named has still to sign it off.
        return task
    links = list(network.links(task))
    if not task.is_open:
        return with_status(task, "pending", today) if any(link.task in reopened for link in links) else task
    days = [*(network.tasks[link.task].actual_finish for link in links), task.not_before]
    reached = max(filter(None, days), default=today)
    is_reached = network.is_cleared(task) and reached <= today and all(link.lag <= 0 for link in links)
    return with_status(task, "done", max(reached, task.actual_start or reached)) if is_reached else task


def _phase(task: Task, subtasks: list[Task], network: Network, today: date) -> Task:
    begun = [
        day for each in subtasks if each.status != "cancelled" and (day := each.actual_start or each.actual_finish)
    ]
    first = min(filter(None, [*begun, task.actual_start]), default=None)
    if any(each.is_open for each in subtasks) or is_checklist(task, network):
        if task.status == "done" and is_checklist(replace(task, status="pending"), network):
            return task
        if begun:
            return replace(task, status="in_progress", actual_start=first, actual_finish=None)
        return task if task.is_open else with_status(task, "pending", today)
    awaited = (network.tasks[link.task] for link in task.after if link.type[1] == "f")
    is_held = network.waiting_on(task) or any(each.is_open for each in awaited)
    if not task.is_open or is_held or not any(each.status == "done" for each in subtasks):
        return task
    last = max(filter(None, [*(each.actual_finish for each in subtasks), first]), default=today)
    return replace(task, status="done", actual_start=first, actual_finish=last)


def with_status(task: Task, status: Status, day: date) -> Task:
    """The task with that status since `day`."""
    if status == task.status:
        return task
    started = {"pending": None, "in_progress": task.actual_start or day}.get(status, task.actual_start)
    return replace(
        task,
        status=status,
        actual_start=started,
        actual_finish=day if status == "done" else None,
        cancelled_on=day if status == "cancelled" and started else None,
        remaining=task.remaining if status in ("in_progress", "blocked") else None,
        days_before_start=task.days_before_start if started else 0,
        stoppages=_stoppages(task, status, day) if started else (),
    )


def _stoppages(task: Task, status: Status, day: date) -> tuple[tuple[date, date | None], ...]:
    ended = tuple((first, end or day) for first, end in task.stoppages if first < (end or day))
    return (*ended, (day, None)) if status == "blocked" else ended


def with_stoppage(task: Task, day: date) -> Task:
    """For a task that was blocked before it was known to have begun."""
    is_unnoted = task.status == "blocked" and task.actual_start and all(end for _, end in task.stoppages)
    return replace(task, stoppages=(*task.stoppages, (day, None))) if is_unnoted else task


def with_progress(
    task: Task, calendar: WorkCalendar, day: date, remaining: float | None, percent: float | None
) -> Task:
    """The task as reported on `day`: any progress starts it, and nothing left finishes it. `remaining` comes first."""
    check_progress(task.name, remaining, percent)
    if remaining == 0 or (remaining is None and percent == 100):
        return with_status(task, "done", day)
    length = length_in_days(task, calendar)
    if remaining is None:
        if not percent and not (length and task.actual_start):
            return task if task.is_open else with_status(task, "pending", day)
        if not task.duration:
            raise RumboError(
                "bad_value",
                f"“{task.name}” has no length to take a per cent of. Give it --days, or use --remaining.",
                f"«{task.name}» no tiene duración de la que sacar un porcentaje. Dale --days o usa --remaining.",
            )
        remaining = length * (100 - (percent or 0)) / 100
    _refuse_milestone(task)
    started = task.actual_start or day
    spent = days_worked(calendar, started, day - ONE_DAY)
    if percent is None:
        percent = min(99, round(100 - 100 * remaining / max(length, spent + remaining)))
    return replace(
        task if task.status == "blocked" else with_status(task, "in_progress", day),
        actual_start=started,
        days_before_start=task.days_before_start if spent else max(0, round(length - remaining, 6)),
        duration=task.duration or Duration(min(spent + remaining, MOST_DAYS)),
        remaining=Remaining(round(remaining, 6), day, percent),
    )


def check_progress(name: str, remaining: float | None, percent: float | None) -> None:
    if remaining is not None:
        check_range(name, Message("the days left", "el número de días restantes"), remaining, 0, MOST_DAYS)
    if percent is not None:
        check_range(name, Message("the per cent done", "el porcentaje de avance"), percent, 0, 100)


def is_phase(task: Task, network: Network) -> bool:
    """A task with a length of its own and only a checklist under it is work like any other."""
    has_parts = any(network.tasks[id_].status != "cancelled" for id_ in network.children.get(task.id, ()))
    return has_parts and not is_checklist(replace(task, status="pending"), network)


def refuse_phase(task: Task, network: Network) -> None:
    if is_phase(task, network):
        below = [network.tasks[id_] for id_ in network.children[task.id]]
        example = next((each for each in below if each.is_open), below[0]).name
        raise RumboError(
            "bad_value",
            f"“{task.name}” is a parent: its progress and range come from its subtasks. "
            f"Give them on those, such as “{example}”.",
            f"«{task.name}» tiene subtareas, y de ellas salen su avance y su rango. "
            f"Indícalos en ellas, por ejemplo en «{example}».",
        )


def length_in_days(task: Task, calendar: WorkCalendar) -> float:
    """Hours count in usual working days of its people."""
    if not (length := task.length) or length.unit == "days":
        return length.amount if length else 0
    each = ([sum(end - start for start, end in day) for day in own.person.hours] for own in calendar.members)
    week = [minutes for day in zip(*each, strict=True) if (minutes := min(day) if calendar.together else max(day))]
    return length.amount * 60 * len(week) / sum(week)


def days_worked(calendar: WorkCalendar, first: date, last: date) -> int:
    return sum(bool(calendar.minutes_on(first + step * ONE_DAY)) for step in range((last - first).days + 1))


def read_range(text: str) -> Range:
    if not (match := re.fullmatch(_RANGE, checked(text).strip())):
        raise RumboError(
            "bad_value",
            f"Cannot read “{text[:40]}” as a range. Give the fewest and the most working days, like 6-20.",
            f"No entiendo el rango «{text[:40]}». Indica el mínimo y el máximo de días laborables, como 6-20.",
        )
    return Range(*(float(each.replace(",", ".")) for each in match.groups()))


def with_range(task: Task, days: Range) -> Task:
    """A task with no length gets the range's geometric mean, since work overruns by more than it underruns."""
    _refuse_milestone(task)
    middle = sqrt(days.low * days.high) or days.high / 2
    whole = round(middle) if days.low <= round(middle) <= days.high and middle >= 1 else round(middle, 2)
    return replace(task, range=days, duration=task.duration or Duration(whole))


def _refuse_milestone(task: Task) -> None:
    if task.duration and not task.duration.amount:
        raise RumboError(
            "bad_value",
            f"“{task.name}” is a milestone: it takes no time, and is either done or not. Give it --days first.",
            f"«{task.name}» es un hito: no lleva tiempo, y está cumplido o no. Dale antes --days.",
        )
