"""The forecast's one pass: each task, in the plan's order, takes the first dates that its links and people allow.

A *time* is a `Moment` as one integer, which is several times quicker to compare and to look up.
"""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from heapq import heappop, heappush
from itertools import filterfalse

from msgspec import Struct

from rumbo.errors import RumboError
from rumbo.project.network import Network, is_checklist
from rumbo.project.planner import as_finish, edges_of, overdue_end, place, place_freely, work_end
from rumbo.project.records import CLOSED, LATEST, WHOLE_DAY, Duration, Link, Moment, Task
from rumbo.project.state import Records
from rumbo.project.workdays import Calendars, WorkCalendar

DAY = 512
_REMEMBERED = 20_000
_NEVER = LATEST.toordinal() * DAY

Dates = tuple[int, int, int, str | None, str | None]
"""A task's start and finish, when it was ready, the task that it waited for, and the person or resource between."""


def time_of(moment: Moment) -> int:
    return moment.day.toordinal() * DAY + moment.part


def moment_of(time: int) -> Moment:
    return Moment(date.fromordinal(time // DAY), time % DAY)


class Profile:
    """How much of a person or resource is taken: `loads[n]` from `times[n]` until the next."""

    def __init__(self, subject: str, capacity: int, calendar: WorkCalendar | None) -> None:
        self.subject, self.capacity, self._calendar = subject, capacity, calendar
        self.times, self.loads = [0, 2 * _NEVER], [0, 0]
        self.released_by: dict[int, str] = {}

    def taken_until(self, start: int, finish: int, room: int) -> int:
        """The end of the first stretch between those times with a load above `room`, or 0."""
        times, loads = self.times, self.loads
        index = bisect_right(times, start) - 1
        while loads[index] <= room:
            index += 1
            if times[index] >= finish:
                return 0
        while loads[index] > room:
            index += 1
        return times[index]

    def take(self, start: int, finish: int, amount: int, task: str) -> None:
        times, loads = self.times, self.loads
        if finish % DAY == WHOLE_DAY:  # Nights and days off are taken too, so that a full month is one stretch.
            finish = self._calendar.next_worked(finish // DAY) * DAY if self._calendar else finish + DAY - WHOLE_DAY
        self.released_by[finish] = task
        first = bisect_right(times, start) - 1
        if times[first] == start and not loads[first] and loads[first - 1] == amount and times[first + 1] > finish:
            times[first] = finish  # It follows on from the last.
            return
        first, last = self._cut(start), self._cut(finish)
        for index in range(first, last):
            loads[index] += amount
        for index in (last, first):
            if loads[index] == loads[index - 1]:
                del times[index], loads[index]

    def _cut(self, time: int) -> int:
        index = bisect_right(self.times, time)
        if self.times[index - 1] == time:
            return index - 1
        self.times.insert(index, time)
        self.loads.insert(index, self.loads[index - 1])
        return index


class Work:
    """What tasks of one length on the same people, resources and calendar have in common."""

    __slots__ = ("calendar", "length", "no_room", "placed", "takes_time", "uses", "whole_days")

    def __init__(self, calendar: WorkCalendar, length: Duration | None, uses: list[tuple[Profile, int]]) -> None:
        self.calendar, self.length = calendar, length
        self.takes_time = bool(length and length.amount)
        is_whole = length and length.unit == "days" and length.amount % 1 == 0 and not calendar.barred
        self.whole_days = int(length.amount) if length and is_whole else 0
        self.uses = uses if self.takes_time else []
        self.placed = calendar.placed.setdefault(length, {})
        self.no_room: tuple[int, int, Profile | None] = (0, 0, None)  # Loads only grow, so this stays true.

    def first_from(self, ready: int) -> tuple[int, int]:
        try:
            if self.whole_days:  # The usual case, which needs no arithmetic on parts of days.
                first = last = self.calendar.next_worked((ready - 1) // DAY)
                for _ in range(self.whole_days - 1):
                    last = self.calendar.next_worked(last)
                self.placed[ready] = first * DAY, last * DAY + WHOLE_DAY
            else:
                plan = place_freely(self.length, moment_of(ready), self.calendar)
                self.placed[ready] = time_of(plan.start), time_of(plan.finish)
        except RumboError:  # A queue that runs past the last year must not stop the project from being read.
            self.placed[ready] = _NEVER, _NEVER
        return self.placed[ready]

    def book(self, ready: int, after: str | None, id_: str) -> Dates:
        """Takes the first gap that holds all the work."""
        uses, placed, first = self.uses, self.placed, ready
        since, until, busy = self.no_room
        if since <= ready < until:
            first, ready = since, until
        else:
            busy = None
        while True:
            start, finish = placed.get(ready) or self.first_from(ready)
            for profile, amount in uses if start < finish else ():
                if free := profile.taken_until(start, finish, profile.capacity - amount):
                    ready, busy = free, profile
                    break
            else:
                break
        for profile, amount in uses if start < finish else ():
            profile.take(start, finish, amount, id_)
        if busy is None:
            return start, finish, ready, after, None
        self.no_room = first, ready, busy
        return start, finish, ready, busy.released_by[ready], busy.subject


class Placed(Struct):
    """`dates` has None for a task that is undated or cancelled.

    `working` are the open tasks that take time themselves, and `spans` say when they hold their people, where that may
    not be their whole length. `left` is in working days, for those that are `fixed`. `collisions` are the fixed tasks
    that overbook something, with the task that is already there.
    """

    dates: dict[str, Dates | None] = {}
    spans: dict[str, Dates] = {}
    working: set[str] = set()
    left: dict[str, float] = {}
    fixed: set[str] = set()
    overdue: set[str] = set()
    pinned_too_early: set[str] = set()
    collisions: list[tuple[str, str, str]] = []


class Placement:
    def __init__(self, records: Records, network: Network, calendars: Calendars, today: date) -> None:
        self.result = Placed()
        self.dates, self.spans, self.fixed = self.result.dates, self.result.spans, self.result.fixed
        self.work: dict[str, Work] = {}
        self._records, self._tasks, self._network, self.calendars = records, records.tasks, network, calendars
        self._today, self._now = today, today.toordinal() * DAY
        self._limits = records.policy.hour_limits(records.people)
        self._has_rules = bool(records.policy.rules)
        self._profiles: dict[str, Profile] = {}
        self._works: dict[tuple[object, ...], Work] = {}
        self._inherited: dict[str, tuple[tuple[Link, ...], int]] = {}
        self._checklists: set[str] = set()
        self._in_relays: set[str] = set()  # People whose work goes on in their days off, as a partner does it.
        self._run()
        self._check_pins()
        self.result.working.update(self.work)

    def _run(self) -> None:
        dates, children = self.dates, self._network.children
        to_do = []
        for task in self._tasks.values():
            if task.status in CLOSED:
                dates[task.id] = self._closed(task)
            else:
                to_do.append(task)
        to_do.sort(key=plan_order)
        teams = (task for task in to_do if len(task.assignees) > 1 and not self.calendars.of(task).together)
        self._in_relays = {each.person for task in teams for each in task.assignees}
        self._checklists = {id_ for id_ in children if is_checklist(self._tasks[id_], self._network)}
        for task in to_do:
            if (task.actual_start or task.pinned) and not self._is_phase(task):
                self._fix(task)
        # Phases and fixed work take nobody's turn, so they are dated as soon as what they wait for is.
        if first := self.fixed | {id_ for id_ in children if self._is_phase(self._tasks[id_])}:
            to_do.sort(key=lambda task: task.id not in first)
        self._date_in_turn(to_do)

    def _date_in_turn(self, tasks: list[Task]) -> None:
        """A task whose turn comes before that of one that it waits for goes straight after it."""
        dates, network = self.dates, self._network
        waiting: dict[str, list[tuple[int, Iterator[str]]]] = {}
        for turn, task in enumerate(tasks):
            if task.id in dates:
                continue
            if task.id in network.children or task.id in waiting or self._must_wait(task):
                released = [(turn, network.inputs(task))]
            else:
                dates[task.id] = self._date(task)
                continue
            while released:
                number, inputs = entry = heappop(released)
                if missing := next(filterfalse(dates.__contains__, inputs), None):
                    waiting.setdefault(missing, []).append(entry)
                    continue
                dates[tasks[number].id] = self._date(tasks[number])
                for each in waiting.pop(tasks[number].id, ()):
                    heappush(released, each)
        network.downstream(waiting)  # Any that are left are in a cycle, which this refuses.

    def _check_pins(self) -> None:
        for task in map(self._tasks.__getitem__, self.fixed):
            if not task.actual_start and (bounds := self._bounds(task, self.calendars.of(task))):
                start, finish, *_ = self.spans[task.id]
                if (bounds[1] and bounds[0] > start) or bounds[2] > finish:
                    self.result.pinned_too_early.add(task.id)

    def _must_wait(self, task: Task) -> bool:
        for link in task.after + self._from_above(task.parent)[0] if task.parent else task.after:
            if link.task not in self.dates:
                return True
        return False

    def _is_phase(self, task: Task) -> bool:
        """Whether it only spans its subtasks."""
        subtasks = map(self._tasks.__getitem__, self._network.children.get(task.id, ()))
        lasting = (each.planned or each.duration for each in subtasks if each.status != "cancelled")
        return task.id not in self._checklists and any(lasting)

    def _closed(self, task: Task) -> Dates | None:
        if (plan := edges_of(task)) is None:
            return None
        start, finish = time_of(plan.start), time_of(plan.finish)
        if not task.actual_finish:
            start, finish = min(start, self._now), min(finish, self._now)
        return start, finish, start, None, None

    def _work_of(self, task: Task) -> Work:
        key: tuple[object, ...] = (task.assignees, task.needs, task.duration)
        if self._has_rules or task.id in self.calendars.exempt:
            key += (self.calendars.of(task), *self._records.policy.limited_uses(task, self._limits))
        if (work := self._works.get(key)) is None:
            amounts = task.uses | self._records.policy.limited_uses(task, self._limits) if self._limits else task.uses
            uses = [(self._profile(id_), amount) for id_, amount in amounts.items()]
            uses = [(profile, min(amount, profile.capacity)) for profile, amount in uses]
            work = self._works[key] = Work(self.calendars.of(task), task.length, uses)
        return work

    def _profile(self, id_: str) -> Profile:
        if id_ not in self._profiles:
            if id_ in self._records.people:
                self._profiles[id_] = Profile(id_, 100, None if id_ in self._in_relays else self.calendars.usual(id_))
            else:
                self._profiles[id_] = Profile(id_, self._limits.get(id_) or self._records.resources[id_].capacity, None)
        return self._profiles[id_]

    def _fix(self, task: Task) -> None:
        """Started and pinned work waits for nobody. A pin whose day has passed holds no longer."""
        work = self._work_of(task)
        if task.actual_start:
            start, finish = self._under_way(task, task.actual_start, work)
        elif task.not_before and task.not_before >= self._today:
            plan = place(self._length(task, work), Moment(task.not_before, 0), work.calendar, fixed=True)
            start, finish = time_of(plan.start), time_of(plan.finish)
        else:
            return
        self.fixed.add(task.id)
        self.spans[task.id] = start, finish, start, None, None
        is_held = task.actual_start and self._network.finish_links(task)
        if (task.planned or task.duration) and not is_held and task.id not in self._network.children:
            self.dates[task.id] = self.spans[task.id]
        since = max(start, self._now)
        if work.takes_time:
            self.work[task.id] = work
            self.result.left[task.id] = work.calendar.days_between(moment_of(since), moment_of(finish))
        for profile, amount in work.uses if since < finish else ():
            if free := profile.taken_until(since, finish, profile.capacity - amount):
                self.result.collisions.append((task.id, profile.released_by[free], profile.subject))
            profile.take(since, finish, amount, task.id)

    def _under_way(self, task: Task, began: date, work: Work) -> tuple[int, int]:
        start = task.planned.start if task.planned and task.planned.start.day == began else Moment(began, 0)
        finish = work_end(task, start, work.calendar, self._today)
        if finish.day < self._today and work.takes_time:
            self.result.overdue.add(task.id)
            finish = overdue_end(task, work.calendar, self._today)
        return time_of(start), max(time_of(finish), self._now)

    def _length(self, task: Task, work: Work) -> Duration | None:
        return Duration(task.remaining.days) if task.remaining else work.length

    def _bounds(self, task: Task, calendar: WorkCalendar) -> tuple[int, str | None, int, str | None] | None:
        """When it may start, and after which task; when it may finish, and after which. None if nothing dates it."""
        ready, after, finish, last = self._now, None, 0, None
        links, floor = task.after, floor_of(task) if task.not_before or task.floor else 0
        if task.parent:
            inherited, above = self._from_above(task.parent)
            links, floor = links + inherited, max(floor, above)
        if task.actual_start:
            links = tuple(self._network.finish_links(task)) or links
        if floor > ready:
            ready = floor
        is_dated = task.duration or task.planned or floor
        for link in links:
            if (other := self.dates[link.task]) is None:
                continue
            is_dated, bound = True, other[1] if link.type[0] == "f" else other[0]
            if link.lag or link.type[1] == "f":
                bound = _bound(calendar, bound, link.lag, link.type[1] == "f")
            if link.type[1] == "f":
                if bound > finish:
                    finish, last = bound, link.task
            elif bound > ready or (bound == ready and not after and self._tasks[link.task].is_open):
                ready, after = bound, link.task
        return (ready, after, finish, last) if is_dated else None

    def _date(self, task: Task) -> Dates | None:
        id_, work = task.id, self._work_of(task)
        bounds = self._bounds(task, work.calendar)
        ready, after, finish, last = bounds or (self._now, None, 0, None)
        if id_ in self._network.children and (whole := self._parent(task, work, ready, after)):
            return (whole[0], finish, whole[2], last, None) if finish > whole[1] else whole
        if not bounds:
            return None
        if id_ in self.fixed:  # A started task can still be kept from finishing.
            own = self.spans[id_]
            return (own[0], finish, own[2], last, None) if task.actual_start and finish > own[1] else own
        if task.remaining and work.takes_time:
            work = Work(work.calendar, self._length(task, work), work.uses)
        if finish and (bound := _start_for(work.calendar, finish, work.length)) > ready:
            ready, after = bound, last
        if task.parent in self._checklists and task.parent:
            return self._item(task, self._tasks[task.parent], work, ready, after)
        if work.takes_time:
            self.work[id_] = work
        return work.book(ready, after, id_)

    def _from_above(self, parent: str) -> tuple[tuple[Link, ...], int]:
        if parent not in self._inherited:
            lineage = self._network.lineage(self._tasks[parent])
            links = tuple(link for each in lineage for link in each.after if link.type[1] == "s")
            self._inherited[parent] = links, max(map(floor_of, lineage))
        return self._inherited[parent]

    def _own_work(self, task: Task, ready: int, after: str | None) -> Dates:
        """That of a parent whose subtasks take no time. It starts with the first of them."""
        if task.id not in self.spans:
            work = self.work[task.id] = self._work_of(task)
            self.spans[task.id] = work.book(ready, after, task.id)
        return self.spans[task.id]

    def _item(self, task: Task, parent: Task, work: Work, ready: int, after: str | None) -> Dates:
        begun = self._own_work(parent, ready, after)
        if begun[0] <= ready:
            return work.book(ready, after, task.id)
        return *work.book(begun[0], None, task.id)[:2], *begun[2:]

    def _parent(self, task: Task, work: Work, ready: int, after: str | None) -> Dates | None:
        """None if its subtasks have no dates, so that it is a task like any other."""
        parts = [(dates, id_) for id_ in self._network.children[task.id] if (dates := self.dates[id_])]
        if not parts:
            return None
        last, id_ = max(parts, key=lambda each: each[0][1])
        if task.id in self._checklists:
            own = self._own_work(task, ready, after)
            return (own[0], last[1], own[2], id_, None) if last[1] > own[1] else own
        start = min(dates[0] for dates, _ in parts)
        return start, max(last[1], self._now), start, id_, None


@lru_cache(maxsize=_REMEMBERED)
def _bound(calendar: WorkCalendar, time: int, lag: float, is_finish: bool) -> int:
    moment = calendar.shift(moment_of(time), lag)
    return time_of(as_finish(moment, calendar) if is_finish else moment)


@lru_cache(maxsize=_REMEMBERED)
def _start_for(calendar: WorkCalendar, finish: int, length: Duration | None) -> int:
    return time_of(calendar.before(moment_of(finish), length or Duration(0)))


def floor_of(task: Task) -> int:
    day = max(task.not_before, task.floor) if task.not_before and task.floor else task.not_before or task.floor
    return day.toordinal() * DAY if day else 0


_UNPLANNED = Moment(LATEST, 0)


def plan_order(task: Task) -> tuple[date, int, int, date, int, str]:
    """By planned start; among those planned to start together, the most urgent and then the oldest."""
    day, part = task.planned.start if task.planned else _UNPLANNED
    return day, part, task.priority, task.due or LATEST, len(task.id), task.id
