"""The project as it stood at an earlier revision, and the steps that lead from there to now.

The steps are what differs in the end, so a change that was undone or typed back is none. They come in the order in
which things happened: work by its actual dates and an absence by its first day, however late they were entered.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeGuard

from msgspec.structs import replace

from rumbo.project.intervals import merged, without
from rumbo.project.period import Period
from rumbo.project.records import (
    AnyRecord,
    Closure,
    Event,
    Moment,
    Person,
    Project,
    Resource,
    Rule,
    Task,
    TimeOff,
    number_of,
)
from rumbo.project.state import Change, R, Records, State
from rumbo.project.workdays import ONE_DAY, Calendars, takes_days

_OfATask = Literal["work", "start", "waited", "reopened", "added", "split", "dropped"]
_OfAField = Literal["estimate", "dependency", "reassigned", "needs", "date", "moved", "priority", "order"]
Kind = _OfATask | _OfAField | Literal["absence", "back", "event", "hours", "closed", "rule", "capacity", "basis"]
World = dict[str, AnyRecord | None]

_TASK_FIELDS: dict[Kind, tuple[str, ...]] = {
    "priority": ("priority", "due"),
    "order": ("floor", "name", "tags"),  # A title or a tag can bring a task under a rule.
    "estimate": ("duration",),
    "dependency": ("after",),
    "reassigned": ("assignees",),
    "needs": ("needs",),
    "date": ("not_before", "pinned"),
    "moved": ("parent", "project"),
}
_PROGRESS = ("status", "actual_start", "actual_finish", "remaining", "stoppages")
_MOST_APART = 3


class Reason(NamedTuple):
    """`subject` is a record's id, or a change set's for many tasks at once. `detail` is a stretch of time off, or
    the person or resource that a task waited for."""

    kind: Kind
    subject: str = ""
    detail: TimeOff | str | None = None


ORDER = Reason("order")


class Write(NamedTuple):
    """A whole record, None to remove it, or some of its fields. `entry` is the index of the entry behind it."""

    id: str
    value: AnyRecord | dict[str, Any] | None
    reason: Reason
    entry: int


class Blockage(NamedTuple):
    """From `first` until just before `end`, which is None while it lasts. One that the period found has no `entry`."""

    first: date
    end: date | None
    entry: int | None


class _Timed(NamedTuple):
    """What `is_work` takes effect as its day ends."""

    write: Write
    day: date
    is_work: bool


@dataclass
class Step:
    """After it, today is `day`. It has no `reason` if it is the day before ending, with the work done on that day.

    `plans` is the entry whose planned dates, which give the order of work, take effect with it.
    """

    day: date
    reason: Reason | None
    writes: list[Write] = field(default_factory=list)
    plans: int | None = None


class _Source:
    def __init__(self, records: Iterable[AnyRecord | None]) -> None:
        self._kinds: dict[type, list[Any]] = defaultdict(list)
        for record in records:
            self._kinds[type(record)].append(record)

    def load(self, kind: type[R]) -> Sequence[R]:
        return self._kinds[kind]

    def load_events(self, start: datetime, end: datetime, least: timedelta) -> Sequence[Event]:
        return self._kinds[Event]

    def load_task_events(self) -> Sequence[Event]:
        return self._kinds[Event]

    def next_number(self, prefix: str) -> int:
        raise TypeError("The past cannot be edited")


class Replay:
    """From the records that `period` found, on `first_day`, to those of `state`. `changes` are the net ones, by id."""

    def __init__(self, state: State, period: Period, first_day: date) -> None:
        self.state, self.period, self.first_day = state, period, min(first_day, state.today)
        now = state.records()
        kinds = (now.tasks, now.people, now.resources, now.projects, state.all(Closure), state.all(Rule))
        world: World = {id_: record for kind in kinds for id_, record in kind.items()}
        world |= {event.id: event for event in now.events}
        self.changes: dict[str, Change] = {}
        for id_, writes in period.writes.items():
            before = None if id_ in period.added else period.change(*writes[0]).before
            if not isinstance(before, Task | Person | Resource | Project | Closure | Rule):
                before = before if isinstance(before, Event) and takes_days(before) else None
            if before != world.get(id_):
                self.changes[id_] = Change(before, world.get(id_))
                world[id_] = before
        self._world = {id_: world[id_] for id_ in sorted(world, key=number_of)}
        self._undone = period.undone()
        self._relinked = [
            id_ for id_, each in self.changes.items() if id_[0] == "t" and each.touches("after", "parent")
        ]
        self._entries: dict[tuple[str, tuple[str, ...]], int] = {}
        self.before = self.records(self._world)

    def entry_of(self, id_: str, *fields: str) -> int:
        """The latest entry that changed one of those fields of the record, or that wrote it at all."""
        if (id_, fields) not in self._entries:
            every = self.period.writes[id_]
            writes = [each for each in reversed(every) if each[0] not in self._undone] or every[-1:]
            # Most writes only push a task, so those that named it are decoded first.
            writes.sort(key=lambda each: each[1] >= self.period.entries[each[0]].named)
            found = (each for each in writes if len(writes) == 1 or self.period.change(*each).touches(*fields))
            self._entries[id_, fields] = next(found, writes[0])[0]
        return self._entries[id_, fields]

    def last_version(self, id_: str) -> Task | None:
        """The task as it is, or as it was when it was dropped."""
        task = self.state.tasks.get(id_)
        if counts(task) or id_ not in self.changes:
            return task
        earlier = (self.period.change(*each).before for each in reversed(self.period.writes[id_]))
        return next(filter(counts, earlier), task)

    def blockages(self, id_: str) -> list[Blockage]:
        """They are read from the journal: a task keeps only those since it began, and not who entered them."""
        task = self.before.tasks.get(id_)
        found = [Blockage(self.first_day, None, None)] if task and task.status == "blocked" else []
        for index, place in self.period.writes.get(id_, ()):
            if index not in self._undone and place < self.period.entries[index].named:
                after, was_blocked = self.period.change(index, place).after, bool(found and not found[-1].end)
                if (is_blocked := isinstance(after, Task) and after.status == "blocked") and not was_blocked:
                    found.append(Blockage(self._day_of(index), None, index))
                elif was_blocked and not is_blocked:
                    found[-1] = found[-1]._replace(end=self._day_of(index))
        return found

    def first_world(self) -> World:
        """People and resources that come later are there from the start, so that no step names one that is not."""
        later = {id_: each.after for id_, each in self.changes.items() if not each.before and id_[0] in "prj"}
        return self._world | later

    def after(self, world: World, steps: Iterable[Step]) -> World:
        world, plans = dict(world), dict[str, tuple[int, int]]()
        for step in steps:
            for id_, value, _, _ in step.writes:
                if not isinstance(value, dict):
                    world[id_] = value
                elif record := world[id_]:
                    world[id_] = replace(record, **value)
            if step.plans is not None:
                plans |= {id_: (step.plans, place) for place, id_ in enumerate(self.period.entries[step.plans].ids)}
        for id_, write in plans.items():
            if isinstance(task := world.get(id_), Task):
                is_last = write == self.period.writes[id_][-1]
                then = self.state.tasks.get(id_) if is_last else self.period.change(*write).after
                if isinstance(then, Task):
                    world[id_] = replace(task, planned=then.planned)
        return world

    def records(self, world: World) -> Records:
        """Links to tasks that have not come yet, or have gone, are left out."""
        whole = dict(world)
        for task in (each for id_ in self._relinked if isinstance(each := world[id_], Task)):
            after = tuple(link for link in task.after if world.get(link.task))
            whole[task.id] = replace(task, after=after, parent=task.parent if world.get(task.parent or "") else None)
        return State(_Source(whole.values()), self.state.now, self.state.zone, self.state.country).records()

    def steps(self) -> list[Step]:
        today, edits = self.state.today, dict[tuple[date, int, Reason], Step]()
        days = (self.first_day + ONE_DAY * (number + 1) for number in range((today - self.first_day).days))
        endings = {day: Step(day, None) for day in days}
        for write, day, is_work in self._with_bulk_joined([each for id_ in self.changes for each in self._writes(id_)]):
            if is_work and day + ONE_DAY in endings:
                endings[day + ONE_DAY].writes.append(write)
            else:
                day = min(max(day, self.first_day), today)
                edits.setdefault((day, write.entry, write.reason), Step(day, write.reason)).writes.append(write)
        last_of = {key[:2]: step for key, step in edits.items()}
        for index, entry in enumerate(self.period.entries):
            if index not in self._undone and any(id_[0] == "t" and id_ in self.changes for id_ in entry.ids):
                day = self._day_of(index)
                (last_of.get((day, index)) or edits.setdefault((day, index, ORDER), Step(day, ORDER))).plans = index
        timed = [(key[:2], step) for key, step in edits.items()] + [((day, -1), step) for day, step in endings.items()]
        return [*(step for _, step in sorted(timed, key=lambda each: each[0])), Step(today, ORDER)]

    def _day_of(self, entry: int) -> date:
        day = self.period.entries[entry].at.astimezone(self.state.zone).date()
        return min(max(day, self.first_day), self.state.today)

    def _with_bulk_joined(self, writes: list[_Timed]) -> Iterator[_Timed]:
        """The tasks that one change set adds or drops are one reason, if they are more than a few."""
        together = defaultdict(set)
        for write, _, _ in writes:
            if write.reason.kind in ("added", "dropped") and write.reason.subject == write.id:
                together[write.reason.kind, write.entry].add(write.reason)
        joined = {
            reason: Reason(kind, self.period.entries[entry].id)
            for (kind, entry), reasons in together.items()
            if len(reasons) > _MOST_APART
            for reason in reasons
        }
        for each in writes:
            reason = joined.get(each.write.reason)
            yield each._replace(write=each.write._replace(reason=reason)) if reason else each

    def _edit(self, id_: str, value: Any, reason: Reason, *fields: str, by: date | None = None) -> _Timed:
        """On the day when it was entered, or `by` an earlier one."""
        entry = self.entry_of(id_, *fields)
        return _Timed(Write(id_, value, reason, entry), min(self._day_of(entry), by or date.max), False)

    def _writes(self, id_: str) -> Iterator[_Timed]:
        change = self.changes[id_]
        match change.before, change.after:
            case (Task() | None) as old, (Task() | None) as new:
                yield from self._task_writes(id_, old, new)
            case Person() as old, Person() as new:
                if change.touches(*(fields := ("hours", "country", "zone"))):
                    yield self._edit(id_, _some(new, fields), Reason("hours", id_), *fields)
                yield from self._absences(old, new)
            case Resource() as old, Resource() as new if old.capacity != new.capacity:
                yield self._edit(id_, new, Reason("capacity", id_), "capacity")
            case _ if isinstance(record := change.record, Closure | Event):
                reason = Reason("closed" if isinstance(record, Closure) else "event", id_)
                yield self._edit(id_, change.after, reason, *change.fields(), by=record.start.date())
            case _ if isinstance(change.record, Rule):
                yield self._edit(id_, change.after, Reason("rule", id_), *change.fields())

    def _absences(self, old: Person, new: Person) -> Iterator[_Timed]:
        was, now = (merged((off.start, off.end) for off in each.time_off) for each in (old, new))
        stretches: list[tuple[Kind, TimeOff]] = [("absence", TimeOff(*each)) for each in without(now, was)]
        stretches += [("back", TimeOff(*each)) for each in without(was, now)]
        writes = self.period.writes[new.id] if stretches else []
        changes = [(each[0], self.period.change(*each)) for each in writes if each[0] not in self._undone]
        timed = []
        for kind, off in stretches:
            entered = (index for index, it in reversed(changes) if _is_off(it.before, off) != _is_off(it.after, off))
            entry = next(entered, writes[-1][0])
            timed.append((max(min(self._day_of(entry), off.start.date()), self.first_day), entry, kind, off))
        for day, entry, kind, off in sorted(timed, key=lambda each: each[:2]):
            stretch = [(off.start, off.end)]
            was = merged([*was, *stretch]) if kind == "absence" else list(without(was, stretch))
            value = {"time_off": tuple(TimeOff(*each) for each in was)}
            yield _Timed(Write(new.id, value, Reason(kind, new.id, off), entry), day, False)

    def _task_writes(self, id_: str, old: Task | None, new: Task | None) -> Iterator[_Timed]:
        if not counts(new):
            if counts(old):
                dropped = self._edit(id_, new, Reason("dropped", id_), "status")
                # What was done before it was dropped still took its days.
                last = self.last_version(id_) or old
                for each in self._progress(old, last) if Change(old, last).touches(*_PROGRESS) else ():
                    yield each._replace(is_work=each.is_work and each.day < dropped.day)
                yield dropped
            return
        if not counts(old):
            fields = ("status",) if old else [name for names in _TASK_FIELDS.values() for name in names]
            old = replace(new, status="pending", actual_start=None, actual_finish=None, remaining=None)
            yield self._edit(id_, old, self._addition(new), *fields, by=self._began(new))
        if not (differing := Change(old, new).fields().keys() - {"planned"}):
            return
        for kind, names in _TASK_FIELDS.items():
            if not differing.isdisjoint(names):
                reason = ORDER if kind == "order" else self._links(old, new) if kind == "dependency" else None
                yield self._edit(id_, _some(new, names), reason or Reason(kind, id_), *names, by=new.actual_finish)
        if not differing.isdisjoint(_PROGRESS):
            yield from self._progress(old, new)

    def _addition(self, task: Task) -> Reason:
        """The first subtasks of a task take the place of its own length."""
        parent = self.before.tasks.get(task.parent or "")
        is_split = parent and parent.takes_time and task.takes_time and parent.id not in self._phases
        return Reason("split", parent.id) if parent and is_split else Reason("added", task.id)

    @cached_property
    def _phases(self) -> set[str | None]:
        return {task.parent for task in self.before.tasks.values() if task.takes_time}

    def _links(self, old: Task, new: Task) -> Reason | None:
        """A link that came or went with its task is part of adding or dropping that."""
        other = {link.task for link in set(old.after) ^ set(new.after)}
        if len(other) == 1 and (change := self.changes.get(id_ := other.pop())):
            if not change.before and isinstance(change.after, Task):
                return self._addition(change.after)
            return None if change.after else Reason("dropped", id_)
        return None

    def _progress(self, old: Task, new: Task) -> Iterator[_Timed]:
        id_, work = new.id, Reason("work", new.id)
        if new.is_open and (not old.is_open or (old.actual_start and not new.actual_start)):
            yield self._edit(id_, _some(new, _PROGRESS), Reason("reopened", id_), *_PROGRESS)
            return
        began = old.actual_start if old.actual_start and not new.actual_start else self._began(new)
        if began and began != old.actual_start and old.is_open and (new.actual_start or began < self.state.today):
            reason, value = Reason("start", id_), {"status": "in_progress", "actual_start": began}
            yield _Timed(Write(id_, value, reason, self.entry_of(id_, "actual_start", "status")), began, True)
        if not new.is_open:
            write = Write(id_, _some(new, _PROGRESS), work, self.entry_of(id_, *_PROGRESS))
            yield _Timed(write, new.actual_finish or self._day_of(write.entry), True)
        elif new.remaining != old.remaining:
            day = new.remaining.on if new.remaining else None
            yield self._edit(id_, _some(new, _PROGRESS), work, "remaining", by=day)
        elif new.stoppages != old.stoppages:
            yield self._edit(id_, _some(new, _PROGRESS), work, "status")

    def _began(self, task: Task) -> date | None:
        """Work that was only ever marked as done is taken to have lasted its estimate, if its links left it room."""
        if task.actual_start or not (finish := task.actual_finish) or not task.takes_time or not task.length:
            return task.actual_start or task.actual_finish
        start = self._calendars.of(task).before(Moment(finish + ONE_DAY, 0), task.length)
        linked = (self.last_version(link.task) for link in task.after if link.type == "fs")
        return min(finish, max([start.day, *(it.actual_finish + ONE_DAY for it in linked if it and it.actual_finish)]))

    @cached_property
    def _calendars(self) -> Calendars:
        return self.state.calendars()


def counts(task: AnyRecord | None) -> TypeGuard[Task]:
    """Whether it is a task that is part of the work."""
    return isinstance(task, Task) and task.status != "cancelled"


def _some(record: AnyRecord, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


def _is_off(person: AnyRecord | None, stretch: TimeOff) -> bool:
    return isinstance(person, Person) and any(off.start <= stretch.start < off.end for off in person.time_off)
