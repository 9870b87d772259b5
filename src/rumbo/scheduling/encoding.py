"""Writing a project as a problem for the search."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from rumbo.project.records import WHOLE_DAY, Duration, Link, Moment, Task
from rumbo.scheduling import problem as p
from rumbo.scheduling.problem import Array
from rumbo.scheduling.scope import Scope, Tasks, plan_of, takes_time, uses
from rumbo.scheduling.timeline import Timeline

_NO_WORK = Duration(0)


@dataclass(frozen=True)
class _Arc:
    source: int
    to_finish: bool = False
    lag: float = 0


@dataclass
class _Node:
    task: Task
    kind: int
    release: Moment
    arcs: list[_Arc] = field(default_factory=list)
    due: Moment | None = None
    rank: int = 0
    work: Task | None = None
    """The task whose work starts here: this one, or the parent that it leads."""

    @property
    def duration(self) -> Duration:
        return (self.work and self.work.duration) or _NO_WORK


class Graph:
    """A node for each date that the search can alter.

    What cannot move has no node: its effect on the rest is in their earliest dates, their `release`.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.nodes: list[_Node] = []
        self.starts: dict[str, int] = {}
        self.finishes: dict[str, int] = {}
        self.is_exact = True
        for id_ in scope.order:
            task = scope.unlimited[id_]
            if id_ in scope.movable:
                self._add_movable(task)
            elif id_ in scope.parents and task.status != "cancelled":
                self._add_parent(task)
            elif task.is_open and task.actual_start and not task.pinned:
                self._add_finish(task, self._arcs(task, "f"))
            elif task.is_open and not task.actual_start:
                for edge, moment in (("s", plan_of(task).start), ("f", plan_of(task).finish)):
                    if arcs := self._arcs(task, edge):
                        self._add(_Node(task, p.LATEST_OF, Moment(date.min, 0), arcs, due=moment))

    def _add(self, node: _Node) -> int:
        self.nodes.append(node)
        return 2 * len(self.nodes) - 2

    def _add_movable(self, task: Task) -> None:
        arcs, lead = self._arcs(task, "sf"), self.scope.leads.get(task.parent or "")
        if task.parent and lead == task.id:
            self._add_lead(task, self.scope.unlimited[task.parent], arcs)
            return
        arcs += [_Arc(self.starts[lead])] if lead else []
        work = task if takes_time(task) else None
        node = _Node(task, _kind(task), plan_of(task).start, arcs, _deadline(task), task.priority, work)
        self.starts[task.id] = self._add(node)
        self.finishes[task.id] = self.starts[task.id] + 1

    def _add_lead(self, task: Task, parent: Task, arcs: list[_Arc]) -> None:
        self.is_exact = False
        to_start = [_Arc(arc.source, lag=arc.lag) for arc in arcs]
        self.starts[task.id] = self._add(_Node(task, _kind(parent), plan_of(task).start, to_start, work=parent))
        self._add_finish(task, [_Arc(self.starts[task.id])])

    def _add_parent(self, task: Task) -> None:
        subtasks = self.scope.subtasks(task, self.scope.unlimited)
        arcs = [_Arc(self.finishes[each.id]) for each in subtasks if each.id in self.finishes]
        arcs += [_Arc(self.starts[self.scope.leads[task.id]] + 1)] if task.id in self.scope.leads else []
        self._add_finish(task, arcs + self._arcs(task, "f"))
        fixed = [plan_of(each).start for each in subtasks if each.id not in self.starts]
        if subtasks and plan_of(task).start not in fixed:
            self.is_exact &= not fixed
            arcs = [_Arc(self.starts[each.id]) for each in subtasks if each.id in self.starts]
            self.starts[task.id] = self._add(_Node(task, p.EARLIEST_OF, plan_of(task).start, arcs))

    def _add_finish(self, task: Task, arcs: list[_Arc]) -> None:
        if arcs:
            node = _Node(task, p.LATEST_OF, plan_of(task).finish, arcs, _deadline(task), task.priority)
            self.finishes[task.id] = self._add(node) + 1

    def _arcs(self, task: Task, edges: str) -> list[_Arc]:
        return [
            _Arc(source, link.type[1] == "f", link.lag)
            for link in self.scope.links(task)
            if link.type[1] in edges and (source := self._source(link)) is not None
        ]

    def _source(self, link: Link) -> int | None:
        task = self.scope.tasks[link.task]
        if task.status == "done" and task.actual_finish:
            return None
        return (self.starts if link.type[0] == "s" else self.finishes).get(link.task)


def _kind(task: Task) -> int:
    if task.duration is None or not task.duration.amount:
        return p.MILESTONE if task.duration else p.UNSIZED
    return p.WHOLE_DAYS if task.duration.unit == "days" and task.duration.amount % 1 == 0 else p.WORK


def _deadline(task: Task) -> Moment | None:
    return Moment(task.due, WHOLE_DAY) if task.due and task.is_open else None


class Encoding:
    """The graph over the first `length` days."""

    def __init__(self, graph: Graph, length: int) -> None:
        self.graph = graph
        scope, nodes = graph.scope, graph.nodes
        calendar = scope.calendars.of
        work_paces = [(n.duration.unit, frozenset([calendar(n.task), calendar(n.work or n.task)])) for n in nodes]
        day_paces = [("days", frozenset([calendar(node.task)])) for node in nodes]
        edges = [edge for _, plan in scope.fixed_loads for edge in (plan.start, plan.finish)]
        edges += [node.release for node in nodes]
        also = {edge.day for edge in edges}
        self.timeline = line = Timeline(scope.first, length, [*work_paces, *day_paces], also)
        self.day_rows = [line.rows[pace] for pace in day_paces]
        work = [(node.duration, line.rows[pace]) for node, pace in zip(nodes, work_paces, strict=True)]
        lags = [(Duration(abs(arc.lag)), self.day_rows[n]) for n, node in enumerate(nodes) for arc in node.arcs]
        line.divide(work + lags, edges)
        self.is_exact = graph.is_exact and line.is_exact

        self.users: dict[str, dict[int, int]] = defaultdict(dict)
        for number, node in enumerate(nodes):
            for id_, amount in uses(node.work).items() if node.work else ():
                self.users[id_][number] = amount
        self.problem = self._problem([row for _, row in work])

    def _problem(self, rows: list[int]) -> p.Problem:
        line, scope, nodes = self.timeline, self.graph.scope, self.graph.nodes
        table = np.zeros(len(nodes), p.NODE)
        table["work"], table["row"] = [line.work(node.duration) for node in nodes], rows
        table["kind"], table["rank"] = [node.kind for node in nodes], [node.rank for node in nodes]
        table["due"] = [line.time(node.due) if node.due else p.NEVER for node in nodes]
        table["due_day"] = [node.due.day.toordinal() if node.due else 0 for node in nodes]
        arcs = [
            (arc.source, 2 * number + arc.to_finish, self.day_rows[number], True, line.work(Duration(arc.lag)))
            for number, node in enumerate(nodes)
            for arc in node.arcs
        ]
        needs: list[list[tuple[int, int]]] = [[] for _ in nodes]
        for resource, users in enumerate(self.users.values()):
            for number, amount in users.items():
                needs[number].append((resource, amount))
        left = self._left_by_fixed_work()
        free, packed = p.pack(left, needs, table)
        days = np.array([day.toordinal() for day in line.days])
        forward = p.indexed(p.Side(table, np.array(arcs, p.ARC), packed, line.pace, free, days, line.ticks_a_day))
        release = np.array([line.time(node.release) for node in nodes], np.int32)
        plans = [scope.tasks[node.task.id].planned if node.kind < p.LATEST_OF else None for node in nodes]
        home = np.array([line.time(plan.start) if plan else -1 for plan in plans], np.int32)
        home |= table["kind"] < p.MILESTONE
        home[(home < release) | [bool(plan and plan.start.day < scope.first) for plan in plans]] = -1
        last = max(plan_of(scope.unlimited[id_]).finish for id_ in scope.open)
        least = max([line.time(last), *self._time_to_get_through(forward.nodes, release, left)])
        return p.Problem(forward, p.mirrored(forward), release, home, least)

    def _left_by_fixed_work(self) -> Array:
        line, numbers = self.timeline, {id_: number for number, id_ in enumerate(self.users)}
        capacities = np.array([self.graph.scope.capacity[id_] for id_ in numbers], np.int32)
        left = capacities[:, None].repeat(line.ticks, axis=1)
        for task, plan in self.graph.scope.fixed_loads:
            for id_, amount in uses(task).items():
                if id_ in numbers:
                    stretch = left[numbers[id_], line.tick_holding(plan.start) : line.time(plan.finish) // 2]
                    stretch -= stretch.clip(max=amount)
        return left

    def _time_to_get_through(self, nodes: Array, release: Array, left: Array) -> list[int]:
        """For each person and resource, the soonest that all its work could be done with no idle moment."""
        line, times = self.timeline, []
        for users, free in zip(self.users.values(), left, strict=True):
            numbers = np.array(sorted(users, key=lambda number: -release[number]))
            rows = nodes["row"][numbers]
            load = nodes["fewest_ticks"][numbers].astype(np.int64) * [users[number] for number in numbers]
            worked = line.pace[np.unique(rows)].any(axis=0).repeat(line.ticks_a_day)
            supply = np.concatenate([[0], (free * worked).cumsum()])
            times.append(2 * int(supply.searchsorted((supply[release[numbers] // 2] + load.cumsum()).max())))
        return times

    def release_at(self, tasks: Tasks) -> Array:
        """The times at which the nodes start in that plan, as far as they are tasks that may move."""
        nodes, release = self.graph.nodes, self.problem.release
        starts = [self.timeline.time(plan_of(tasks[node.task.id]).start) for node in nodes]
        return np.where(self.problem.forward.nodes["kind"] < p.LATEST_OF, starts, release).astype(release.dtype)

    def starts(self, times: Array) -> dict[str, Moment]:
        """Where each task starts. A milestone that has left its place is left for its links to date."""
        starts = {}
        for node, time, home in zip(self.graph.nodes, times[::2].tolist(), self.problem.home.tolist(), strict=True):
            if node.kind < p.UNSIZED:
                starts[node.task.id] = self.timeline.start(time)
            elif time == home:
                starts[node.task.id] = plan_of(self.graph.scope.tasks[node.task.id]).start
        return starts
