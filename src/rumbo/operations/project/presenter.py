"""Turns records and their changes into the results that operations return."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import time
from typing import Any
from zoneinfo import ZoneInfo

from rumbo.operations.project.results import (
    Absence,
    ChangeInfo,
    ClosureInfo,
    CommentInfo,
    Days,
    EventInfo,
    LinkInfo,
    PersonInfo,
    ProjectInfo,
    RangeInfo,
    ResourceInfo,
    RuleInfo,
    TaskInfo,
)
from rumbo.project.comments import author_of, mentioned_in, pieces, text_of
from rumbo.project.forecast import Forecast, forecast_of
from rumbo.project.network import Network
from rumbo.project.policy import rule_text
from rumbo.project.records import (
    EARLIEST,
    AnyRecord,
    Closure,
    Comment,
    Event,
    Person,
    Project,
    Resource,
    Rule,
    Task,
    TimeOff,
)
from rumbo.project.recurrence import Occurrence
from rumbo.project.state import Change, Records, State
from rumbo.project.workdays import write_hours

_WORKED_OUT = (
    "id",
    "key",
    "created",
    "late",
    "at_risk",
    "waiting_on",
    "after",
    "forecast",
    "days_left",
    "overdue",
    "project_due",
)
_NO_FORECAST = Forecast(Records({}, {}), EARLIEST)
_TELLING_ZEROS = (("days", 0), ("rate", 0), ("budget", 0), ("busy", False), ("checked", False))


class _Names(dict[str, str]):
    """Those of records, looked up when first asked for. One that is gone may have a `former` name."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.former: dict[str, str] = {}

    def __missing__(self, id_: str) -> str:
        record = self._state.get(id_)
        return self.setdefault(id_, record.name if record else self.former.get(id_, id_))


class Presenter:
    """Remembers names, so it is for use once the edits are made."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._forecast: tuple[Records, Forecast] | None = None
        self._names = _Names(state)

    def name(self, id_: str) -> str:
        return self._names[id_]

    @property
    def forecast(self) -> Forecast:
        records = self._state.records()
        if self._forecast is None or self._forecast[0] is not records:
            self._forecast = records, forecast_of(records, self._state.today)
        return self._forecast[1]

    def task(self, task: Task) -> TaskInfo:
        return self.tasks([task])[0]

    def tasks(
        self, tasks: Iterable[Task], network: Network | None = None, forecast: Forecast | None = None
    ) -> list[TaskInfo]:
        """With the project's forecast, unless given another. With a `network`, the open ones say what they wait on."""
        forecast, infos = forecast or self.forecast, []
        late, at_risk, days_of, dues = forecast.late, forecast.at_risk, forecast.days, forecast.project_dues
        names, created, local = self._names, None, self._state.now
        for task in tasks:
            # Set one by one: with this many fields, a call of the class would take longer than all the rest.
            infos.append(info := object.__new__(TaskInfo))
            info.id = id_ = task.id
            info.title, info.description, info.tags = task.name, task.description, [*task.tags]
            info.status, info.priority, info.cost = task.status, task.priority, task.cost
            info.parent, info.project = task.parent, task.project and names[task.project]
            info.shares, info.needs = {}, {}
            for each in task.assignees:
                info.shares[names[each.person]] = each.share
            for need in task.needs:
                info.needs[names[need.resource]] = need.amount
            info.assignees, info.after, info.links = [*info.shares], [], []
            for link in task.after:
                info.after.append(link.task)
                info.links.append(LinkInfo(link.task, link.type, _plain(link.lag)))
            info.waiting_on = (
                network.waiting_on(task) if network and (task.after or task.parent) and task.is_open else []
            )
            info.days = info.hours = info.start = info.finish = None
            if task.duration and task.duration.unit == "days":
                info.days = _plain(task.duration.amount)
            elif task.duration:
                info.hours = _plain(task.duration.amount)
            if task.planned:
                info.start, info.finish = task.planned.start[0], task.planned.finish[0]
            info.range = RangeInfo(_plain(task.range.low), _plain(task.range.high)) if task.range else None
            info.not_before, info.floor, info.pinned = task.not_before, task.floor, task.pinned
            info.due, info.project_due = task.due, dues.get(task.project)
            info.actual_start, info.actual_finish = task.actual_start, task.actual_finish
            info.remaining = info.percent = info.reported = info.days_left = None
            if left := task.remaining:
                info.remaining, info.percent, info.reported = _plain(left.days), _plain(left.percent), left.on
            first, last = days_of(id_)
            info.forecast, info.late, info.at_risk = Days(first, last), id_ in late, id_ in at_risk
            info.overdue = False
            if task.actual_start and task.is_open:
                info.days_left, info.overdue = _plain(forecast.left(id_)), id_ in forecast.overdue
            if task.created != created:  # Tasks that were imported or planned together share it.
                created, local = task.created, task.created.astimezone(self._state.zone)
            info.created, info.key = local, task.origin.key if task.origin else None
        return infos

    def event(self, event: Event) -> EventInfo:
        """A single event, or a series by its first occurrence."""
        return self.occurrence(Occurrence(event.start, event.end, event), event.id, event.series)

    def occurrence(self, occurrence: Occurrence, id_: str, series: str | None) -> EventInfo:
        event, zone = occurrence.event, self._state.zone
        start, end = occurrence.on_clock(zone)
        return EventInfo(
            id=id_,
            title=event.name,
            start=start,
            end=end,
            all_day=event.all_day,
            participants=[self.name(person) for person in event.participants],
            tasks=list(event.tasks),
            place=event.place,
            status=event.status,
            busy=event.busy,
            block=event.block,
            tz=event.zone,
            repeat=event.repeat,
            skipped=[each.astimezone(zone) for each in event.skipped] if id_ == event.id else [],
            series=series,
            project=event.project and self.name(event.project),
            description=event.description,
        )

    def comment(self, comment: Comment) -> CommentInfo:
        people = self._state.people
        text = text_of(comment, people)
        return CommentInfo(
            comment.id,
            comment.task,
            text,
            author_of(comment, people),
            comment.created.astimezone(self._state.zone),
            [person.name for person in mentioned_in(comment, people)],
            [piece.address for piece in pieces(text) if piece.address],
            bool(comment.origin),
        )

    def person(self, person: Person) -> PersonInfo:
        country = self._state.country if person.country is None else person.country
        absences = [_absence(off, person) for off in person.time_off]
        hours = write_hours(person.hours)
        return PersonInfo(
            person.id, person.name, person.zone, hours, country or None, person.email, absences, person.rate
        )

    def resource(self, resource: Resource) -> ResourceInfo:
        return ResourceInfo(resource.id, resource.name, resource.capacity)

    def project(self, project: Project) -> ProjectInfo:
        return ProjectInfo(project.id, project.name, project.description, project.due, project.budget)

    def closure(self, closure: Closure) -> ClosureInfo:
        start, end = (edge.replace(tzinfo=self._state.zone) for edge in (closure.start, closure.end))
        return ClosureInfo(closure.id, closure.name, start, end, start.time() == end.time() == time())

    def rule(self, rule: Rule) -> RuleInfo:
        people = list(map(self.name, rule.people))
        return RuleInfo(
            id=rule.id,
            kind=rule.kind,
            text=rule.name,
            meaning=str(rule_text(rule, people)),
            checked=rule.kind != "other",
            project=rule.project and self.name(rule.project),
            everywhere=rule.reach == "everywhere",
            work=rule.work,
            people=people,
            first=rule.first,
            last=rule.last,
            most_hours=rule.hours and _plain(rule.hours),
            per=rule.per if rule.hours else None,
            tasks=[*rule.tasks, *rule.followers],
            exempt=list(rule.exempt),
        )

    def changes(
        self, changes: Sequence[Change], named: int, quotes: Mapping[str, list[str]] | None = None
    ) -> list[ChangeInfo]:
        self._names.former |= {change.record.id: change.record.name for change in changes}
        shown = [self._change(change, index < named) for index, change in enumerate(changes)]
        for each in shown if quotes else ():
            each.quotes.extend((quotes or {}).get(each.id, ()))
        return shown

    def _change(self, change: Change, requested: bool) -> ChangeInfo:
        record, before, after = change.record, self._keys(change.before), self._keys(change.after)
        if isinstance(record, Comment):
            before, after = ({key: each[key] for key in ("task", "text") if each} for each in (before, after))
        elif before and after:
            differing = [key for key in after if before[key] != after[key] and key not in _WORKED_OUT]
            if {"start", "end", "finish"}.intersection(differing):
                differing += [key for key in ("start", "end", "finish", "all_day") if key in after]
            before, after = {key: before[key] for key in differing}, {key: after[key] for key in differing}
            if evidence := change.fields().get("evidence"):
                before["evidence"], after["evidence"] = ([each.text for each in side] for side in evidence)
        else:
            before, after = _filled(before), _filled(after)
            if isinstance(record, Task) and record.evidence:
                (after or before)["evidence"] = [each.text for each in record.evidence]
        action: Any = "added" if change.before is None else "removed" if change.after is None else "changed"
        titles = {id_: name for id_ in (*_ids_in(before), *_ids_in(after)) if (name := self.name(id_)) != id_}
        kind = type(record).__name__.lower()
        return ChangeInfo(action, kind, record.id, record.name, requested, before, after, titles)

    def _keys(self, record: AnyRecord | None) -> dict[str, Any]:
        if isinstance(record, Task):
            return vars(self.tasks([record], forecast=_NO_FORECAST)[0])
        return vars(getattr(self, type(record).__name__.lower())(record)) if record else {}


def _filled(keys: dict[str, Any]) -> dict[str, Any]:
    return {k: value for k, value in keys.items() if (value or (k, value) in _TELLING_ZEROS) and k not in _WORKED_OUT}


def _ids_in(keys: dict[str, Any]) -> list[str]:
    ids = [*(link.task for link in keys.get("links", ())), *keys.get("tasks", ()), *keys.get("exempt", ())]
    return [*ids, *filter(None, (keys.get("parent"), keys.get("series"), keys.get("task")))]


def _plain(number: float) -> float:
    return int(number) if number % 1 == 0 else number


def _absence(off: TimeOff, person: Person) -> Absence:
    return Absence(*(edge.replace(tzinfo=ZoneInfo(person.zone)) for edge in (off.start, off.end)))
