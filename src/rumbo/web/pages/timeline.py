"""The Gantt chart's page, and where its bars, arrows and dates go, in pixels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from typing import Literal, NamedTuple

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from rumbo.operations.core.access import require_role
from rumbo.operations.project.changes import show_preview
from rumbo.operations.project.people import list_closed_days
from rumbo.operations.project.results import ClosureInfo, TaskInfo
from rumbo.operations.project.snapshot import local_time_of, read_snapshot
from rumbo.operations.scheduling.baselines import Bar, list_baselines
from rumbo.operations.scheduling.recovery import list_recoveries
from rumbo.operations.scheduling.schedule import Chart, gantt
from rumbo.operations.scheduling.status import status
from rumbo.project.network import nested
from rumbo.project.places import check_year
from rumbo.project.progress import days_worked
from rumbo.web.auth import Visit
from rumbo.web.pages.filters import PageFilters, PageNumber
from rumbo.web.pages.rendering import render

Zoom = Literal["days", "weeks", "months"]

ROW = 34
_DAY_WIDTHS: dict[Zoom, float] = {"days": 22, "weeks": 10, "months": 4}
_NARROWEST, _COMFORTABLE, _WIDEST = 1_500, 900, 12_000
_ROOM_AFTER, _ELBOW, _DIAMOND, _LABEL = 260, 7, 16, 110
_NEAR = timedelta(days=21)

router = APIRouter()

_ROWS = 60


class Strip(NamedTuple):
    """Other days of a task, drawn thin beside its bar."""

    start: date
    finish: date
    x: float
    width: float


@dataclass(frozen=True)
class GanttBar:
    """It lies on the forecast's days. `saved` are the plan's, where they differ."""

    task: TaskInfo
    depth: int
    x: float
    width: float
    y: int
    shape: Literal["work", "parent", "milestone", "point"]
    critical: bool
    saved: Strip | None
    baseline: Strip | None


class GanttLayout:
    """The chart spans its tasks, and today if that is near. A zoom that would make it too wide gives way."""

    def __init__(self, chart: Chart, today: date, zoom: Zoom | None) -> None:
        self._baseline = chart.baseline.bars if chart.baseline else {}
        days = [day for task in chart.tasks for day in (task.forecast.start, task.forecast.finish) if day]
        first, last = min(days), max(days)
        others: list[TaskInfo | Bar] = [*chart.tasks, *self._baseline.values()]
        near = [
            day for each in others for day in (each.start, each.finish) if day and first - _NEAR < day < last + _NEAR
        ]
        first, last = min([first, *near]), max([last, *near])
        first = min(first, today) if first - today < _NEAR else first
        self.first = first - timedelta(days=2)
        self.monday = self.first - timedelta(days=self.first.weekday())
        length = (last - self.first).days + 1
        fitting = [each for each, width in _DAY_WIDTHS.items() if width * length <= _WIDEST]
        self.zooms: list[Zoom] = fitting or ["months"]
        usual: Zoom = next((each for each in self.zooms if _DAY_WIDTHS[each] * length <= _COMFORTABLE), "months")
        self.zoom = zoom if zoom in self.zooms else usual
        self.day_width = min(_DAY_WIDTHS[self.zoom], _WIDEST / length)
        self.width = round(max(length * self.day_width + _ROOM_AFTER, _NARROWEST))
        self.last = self.first + timedelta(days=self.width / self.day_width)
        self.height = ROW * len(chart.tasks)
        self._before = {step.task: step.after for step in chart.chain}
        parents = {task.parent for task in chart.tasks}
        self.bars = [
            self._bar(task, depth, row, task.id in parents) for row, (task, depth) in enumerate(nested(chart.tasks))
        ]

    def x(self, day: date) -> float:
        return round((day - self.first).days * self.day_width, 1)

    def label_x(self, bar: GanttBar) -> float:
        """Beside the bar, or past its deadline's flag when that is in the way."""
        end = bar.x + bar.width
        flag = self.x(bar.task.due) + self.day_width if bar.task.due else 0
        return (flag + _ELBOW if end - _ELBOW <= flag < end + _LABEL else end) + _ELBOW

    def periods(self) -> list[date]:
        """The first day of each week, month or year, as the scale allows."""
        if self.zoom == "days":
            return self.ticks()[::7]
        years = range(self.first.year, self.last.year + 1)
        if self.day_width < _DAY_WIDTHS["months"] / 2:
            return [date(year, 1, 1) for year in years[:: len(years) // 100 + 1]]
        months = (date(year, month, 1) for year in years for month in range(1, 13))
        return [day for day in months if self.first.replace(day=1) <= day <= self.last]

    def ticks(self) -> list[date]:
        step = {"days": 1, "weeks": 7}.get(self.zoom)
        return (
            [self.monday + timedelta(days) for days in range(0, (self.last - self.monday).days, step)] if step else []
        )

    def closed(self, closures: Iterable[ClosureInfo]) -> Iterator[Strip]:
        """The whole days of each closure that are on the chart."""
        for each in closures:
            first = max(each.start.date() + timedelta(each.start.time() > time()), self.first)
            last = min(each.end.date() - timedelta(1), self.last)
            if first <= last and (strip := self._strip(first, last)):
                yield strip

    def arrows(self) -> Iterator[tuple[str, str]]:
        """Each dependency's path and kind. A `handover` is a critical wait for a person or a resource."""
        bars = {bar.task.id: bar for bar in self.bars}
        for bar in self.bars:
            ties = {link.task: link.type for link in bar.task.links}
            holder = self._before.get(bar.task.id)
            for id_, tie in ({holder: "fs"} | ties if holder else ties).items():
                if id_ in bars:
                    kind = "link" if id_ != holder else "critical" if id_ in ties else "critical handover"
                    yield _path(bars[id_], bar, tie), kind

    def _bar(self, task: TaskInfo, depth: int, row: int, is_parent: bool) -> GanttBar:
        own = self._strip(task.forecast.start, task.forecast.finish)
        assert own is not None
        x, width, y, critical = own.x, own.width, row * ROW + ROW // 2, task.id in self._before
        saved, kept = self._strip(task.start, task.finish), self._baseline.get(task.id)
        strips = saved if saved != own else None, self._strip(kept.start, kept.finish) if kept else None
        if is_parent or task.days or task.hours or own.start != own.finish:
            return GanttBar(task, depth, x, width, y, "parent" if is_parent else "work", critical, *strips)
        shape: Literal["milestone", "point"] = "point" if task.days is task.hours is None else "milestone"
        return GanttBar(task, depth, x + (width - _DIAMOND) / 2, _DIAMOND, y, shape, critical, *strips)

    def _strip(self, start: date | None, finish: date | None) -> Strip | None:
        if start is None or finish is None:
            return None
        return Strip(start, finish, self.x(start), max(self.x(finish) + self.day_width - self.x(start), 4))


def _path(before: GanttBar, after: GanttBar, tie: str) -> str:
    leaves, out = (before.x + before.width, 1) if tie[0] == "f" else (before.x, -1)
    arrives, into = (after.x, 1) if tie[1] == "s" else (after.x + after.width, -1)
    down = 1 if after.y > before.y else -1
    drop = min(leaves - min(before.width / 2, _ELBOW), after.x - 2 * _ELBOW + 3)
    drop = max(drop - before.y // ROW % 3 * 4, min(drop, before.x + 3))  # Staggered, so that few share a line.
    if tie == "fs" and drop >= before.x:  # It leaves from under its bar, clear of the names beside it.
        return f"M{drop} {before.y}V{after.y}H{arrives}"
    between = after.y - down * ROW // 2
    return f"M{leaves} {before.y}h{out * _ELBOW}V{between}H{arrives - into * (_ELBOW + 3)}V{after.y}H{arrives}"


@router.get("/project/gantt")
def timeline(
    visit: Visit,
    choices: PageFilters,
    zoom: Zoom | None = None,
    page: PageNumber = 1,
    baseline: str = "",
    preview: str = "",
) -> HTMLResponse:
    """With a `preview`, the chart as it would be."""
    workspace = visit.workspace
    baselines = list_baselines(workspace)
    if preview:
        workspace = workspace.varied(draft=show_preview(workspace, preview, changes=0).id)
    chart = gantt(
        workspace,
        project=choices.project,
        person=choices.person,
        baseline=baseline if baseline in ("none", *(each.name for each in baselines)) else None,
        no_odds=True,
        limit=_ROWS,
        offset=(page - 1) * _ROWS,
    )
    drawing = GanttLayout(chart, local_time_of(workspace).date(), zoom) if chart.tasks else None
    return render(
        visit,
        "project/gantt.html",
        choices=choices,
        chart=chart,
        drawing=drawing,
        closed=list(drawing.closed(list_closed_days(workspace))) if drawing else [],
        baselines=baselines,
        page=page,
        size=_ROWS,
    )


@router.get("/tasks/{id}/remaining")
def remaining(visit: Visit, id: str, until: date | None = None) -> dict[str, int]:
    """The report that ends started work on that day. Its length stays, so that the odds learn from the overrun."""
    with read_snapshot(visit.workspace) as look:
        calendar, today = look.forecast.calendars.of(look.task(id)), look.state.today
        return {"remaining": max(days_worked(calendar, today, check_year(until or today)), 1)}


@router.get("/project/recover")
def recover(visit: Visit, choices: PageFilters) -> HTMLResponse:
    require_role(visit.workspace, "member")
    return render(visit, "project/recover.html", recovery=list_recoveries(visit.workspace, project=choices.project))


@router.get("/project/odds")
def odds(visit: Visit, choices: PageFilters) -> HTMLResponse:
    found = status(visit.workspace, person=choices.person, project=choices.project, limit=0)
    return render(visit, "project/odds.html", choices=choices, outlook=found)
