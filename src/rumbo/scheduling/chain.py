"""Why a task ends when it does: the tasks, people and dates that hold it, one behind another."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime, time
from functools import cached_property
from typing import Literal, NamedTuple

from rumbo.project.records import WHOLE_DAY, Duration, Moment, Task
from rumbo.project.workdays import ONE_DAY
from rumbo.scheduling.scope import Scope, Tasks, plan_of, uses
from rumbo.scheduling.validation import finish_of, link_bound

Cause = Literal["link", "person", "resource", "start", "not_before", "pinned", "started", "unmoved"]
_ENDS_TRIED = 10


class Step(NamedTuple):
    """What a task waits for: the task `after`, by a link or `through` a person or resource; or a date.

    `away` are its people whose time off delays it further.
    """

    task: str
    cause: Cause
    after: str | None = None
    through: str | None = None
    away: tuple[str, ...] = ()


class Chains:
    """Without `slack` it explains a plan in which tasks do not compete."""

    def __init__(self, scope: Scope, tasks: Tasks, slack: Mapping[str, float] | None) -> None:
        self._scope, self._tasks, self._slack = scope, tasks, slack or {}
        self._compete = slack is not None
        self._steps: dict[str, Step] = {}  # Chains to different tasks mostly run together.

    @cached_property
    def _queues(self) -> dict[str, list[tuple[Moment, str]]]:
        """For each person and resource, the tasks that take them, in order of finish."""
        queues = defaultdict(list)
        for task, plan in self._scope.loads(self._tasks) if self._compete else ():
            for subject in uses(task):
                queues[subject].append((plan.finish, task.id))
        return {subject: sorted(queue) for subject, queue in queues.items()}

    def to_the_finish(self) -> list[Step]:
        finish, network = finish_of(self._scope, self._tasks), self._scope.network
        ending = {t.id for t in self._scope.to_do if (plan := self._tasks[t.id].planned) and plan.finish.day == finish}
        last = [self._tasks[id_] for id_ in reversed(network.downstream(ending)) if id_ in ending]
        last.sort(key=lambda task: plan_of(task).finish, reverse=True)
        chains = []
        for task in last[:_ENDS_TRIED]:
            chains.append(self.to(task.id))
            if chains[-1][0].cause != "unmoved":
                return chains[-1]
        return chains[0] if chains else []

    def to(self, id_: str) -> list[Step]:
        """The steps that lead to that task's finish, the earliest first."""
        steps: dict[str, Step] = {}
        current: str | None = self._part_that_sets(self._tasks[id_], "f").id
        while current and current not in steps:
            if current not in self._steps:
                self._steps[current] = self._step(self._tasks[current])
            steps[current] = self._steps[current]
            current = steps[current].after
        return list(reversed(steps.values()))

    def _part_that_sets(self, task: Task, edge: str) -> Task:
        """The subtask that gives a parent its start or its finish."""
        if task.parent and self._scope.leads.get(task.parent) == task.id:
            return self._tasks[task.parent]
        if task.id in self._scope.checklists or task.id not in self._scope.network.children:
            return task
        for each in self._scope.subtasks(task, self._tasks):
            own, whole = plan_of(each), plan_of(task)
            if own.start == whole.start if edge == "s" else own.finish == whole.finish:
                return self._part_that_sets(each, edge)
        return task

    def _step(self, task: Task) -> Step:
        if not self._scope.can_move(task.id):
            return self._fixed_step(task)
        start = plan_of(task).start
        for holds in (self._links_and_dates(task), self._rivals(task)):
            by_slack = sorted(holds, key=lambda each: self._slack.get(each[1].after or "", 0)) if self._slack else holds
            for ready, step in by_slack:
                if ready >= start or self._first_chance(task, ready) >= start:
                    away = self._away(task, ready)
                    return step._replace(away=away) if away else step
        return Step(task.id, "unmoved")

    def _fixed_step(self, task: Task) -> Step:
        """A parent or a started task can still be kept from finishing."""
        for link in () if task.pinned or not task.is_open else task.after:
            bound = link_bound(self._scope, self._tasks, task, link)
            if link.type[1] == "f" and bound and bound >= plan_of(task).finish:
                return Step(task.id, "link", self._part_that_sets(self._tasks[link.task], link.type[0]).id)
        return Step(task.id, "started" if task.actual_start else "pinned" if task.pinned else "unmoved")

    def _links_and_dates(self, task: Task) -> Iterator[tuple[Moment, Step]]:
        """Those that keep the task from starting sooner, each with the moment at which it lets go."""
        scope = self._scope
        lead = self._tasks[scope.leads.get(task.id, task.id)]
        for link in scope.links(lead):
            if (bound := link_bound(scope, self._tasks, lead, link)) and self._tasks[link.task].is_open:
                if link.type[1] == "f":
                    bound = scope.calendars.of(task).before(bound, lead.duration or Duration(0))
                yield bound, Step(task.id, "link", self._part_that_sets(self._tasks[link.task], link.type[0]).id)
        yield Moment(scope.first, 0), Step(task.id, "start")
        for each in scope.network.lineage(lead):
            if each.not_before:
                yield Moment(each.not_before, 0), Step(task.id, "not_before")

    def _rivals(self, task: Task) -> Iterator[tuple[Moment, Step]]:
        """Likewise, the tasks that have its people or resources just before it."""
        scope, start = self._scope, plan_of(task).start
        for subject in uses(task) if task.duration and task.duration.amount else ():
            queue = self._queues.get(subject, [])
            index = bisect_right(queue, start, key=lambda each: each[0])
            for finish, other in queue[max(0, index - _ENDS_TRIED) : index]:
                yield finish, Step(task.id, "person" if subject in scope.people else "resource", other, subject)

    def _first_chance(self, task: Task, ready: Moment) -> Moment:
        """The latest that a task starts when nothing holds it after that moment."""
        duration, (day, part) = task.duration, ready
        if part == WHOLE_DAY or (part and duration and duration.unit == "days" and duration.amount % 1 == 0):
            day, part = day + ONE_DAY, 0
        # The search may round part days up, by less than an eighth of a day.
        return Moment(self._scope.calendars.of(task).working_day(day), part and part + WHOLE_DAY // 8 - 1)

    def _away(self, task: Task, ready: Moment) -> tuple[str, ...]:
        people = [person for each in task.assignees if (person := self._scope.people[each.person]).time_off]
        if not people:
            return ()
        since = ready.day + ONE_DAY * (ready.part == WHOLE_DAY)
        first, last = datetime.combine(since, time()), datetime.combine(plan_of(task).finish.day, time.max)
        return tuple(each.id for each in people if any(off.start < last and off.end > first for off in each.time_off))
