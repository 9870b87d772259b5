"""How tasks wait for each other, through links and through subtasks."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain, repeat
from operator import attrgetter
from typing import Protocol, TypeVar

from rumbo.errors import RumboError
from rumbo.project.records import Link, Task, number_of

DEEPEST = 50
_MOST_SHOWN = 12
_linked, _parent = attrgetter("task"), attrgetter("parent")


class _Nestable(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def parent(self) -> str | None: ...


N = TypeVar("N", bound=_Nestable)


class Network:
    """A task waits for its own prerequisites and those of the tasks above it, and for its subtasks."""

    def __init__(self, tasks: Mapping[str, Task]) -> None:
        self.tasks = tasks
        self.children: dict[str, list[str]] = defaultdict(list)
        self.dependents: dict[str, list[str]] = defaultdict(list)
        self._inherited: dict[str, tuple[Link, ...]] = {}
        for task in tasks.values():
            if task.parent:
                self.children[task.parent].append(task.id)
            for link in task.after:
                self.dependents[link.task].append(task.id)

    def lineage(self, task: Task) -> list[Task]:
        """The task, then its parent, and so on."""
        line = [task]
        while task.parent:
            task = self.tasks[task.parent]
            if any(each is task for each in line):
                raise _cycle([*line[line.index(task) :], task])
            line.append(task)
            if len(line) > DEEPEST:
                raise RumboError(
                    "too_deep",
                    f"“{line[0].name}” would be more than {DEEPEST} levels deep. Give it a higher parent.",
                    f"«{line[0].name}» quedaría a más de {DEEPEST} niveles. Cuélgala de una tarea más alta.",
                )
        return line

    def family(self, ids: Iterable[str]) -> set[str]:
        """Those tasks and all their subtasks."""
        found = set(ids)
        pending = list(found)
        while pending:
            new = [child for child in self.children.get(pending.pop(), ()) if child not in found]
            found.update(new)
            pending += new
        return found

    def links(self, task: Task) -> tuple[Link, ...]:
        """Its own, then those of the tasks above it."""
        if not task.parent:
            return task.after
        if (above := self._inherited.get(task.parent)) is None:
            above = self._inherited[task.parent] = tuple(link for each in self.lineage(task)[1:] for link in each.after)
        return task.after + above

    def finish_links(self, task: Task) -> list[Link]:
        """Those that keep it from finishing. Work begun out of turn cannot end before what it was to follow."""
        links = [link for link in task.after if link.type[1] == "f"]
        subtasks = map(self.tasks.__getitem__, self.children.get(task.id, ()))  # They are held in its place.
        if task.actual_start and task.is_open and all(each.status == "cancelled" for each in subtasks):
            skipped = (link for link in self.links(task) if link.type == "fs" and self.tasks[link.task].is_open)
            links += [Link(link.task, "ff", min(link.lag, 0)) for link in skipped]
        return links

    def waiting_on(self, task: Task) -> list[str]:
        """The open tasks that must finish, or start, before this one can start."""
        if not (task.after or task.parent):
            return []
        return [
            link.task
            for link in self.links(task)
            if (before := self.tasks[link.task]).is_open
            and (link.type == "fs" or (link.type == "ss" and before.actual_start is None))
        ]

    def inputs(self, task: Task) -> Iterator[str]:
        return chain(map(_linked, self.links(task)), self.children.get(task.id, ()))

    def inputs_first(self, task: Task, known: Container[str]) -> Iterator[Task]:
        """The task, after all that it waits for, less the `known`. The caller adds each to those. Refuses a cycle."""
        path = {} if task.id in known else {task.id: self.inputs(task)}
        while path:
            id_ = next(reversed(path))
            for each in path[id_]:
                if each in path:
                    raise _cycle([self.tasks[step] for step in (*list(path)[list(path).index(each) :], each)])
                if each not in known:
                    path[each] = self.inputs(self.tasks[each])
                    break
            else:
                path.popitem()
                yield self.tasks[id_]

    def is_cleared(self, task: Task) -> bool:
        """Whether something comes before it or is part of it, and all of that is closed."""
        inputs = [self.tasks[id_] for id_ in self.inputs(task)]
        return any(each.status == "done" for each in inputs) and not any(each.is_open for each in inputs)

    def reach(self, ids: Iterable[str]) -> set[str]:
        """Those tasks and all that wait for them."""
        reached = set(ids)
        pending = list(reached)
        while pending:
            task = self.tasks[pending.pop()]
            if task.parent or task.id in self.dependents:
                followers = self.family(self.dependents.get(task.id, ())) | ({task.parent} if task.parent else set())
                pending += followers - reached
                reached |= followers
        return reached

    def downstream(self, ids: Iterable[str]) -> list[str]:
        """Their `reach`, each task after its inputs. Refuses a cycle."""
        reached = self.reach(ids)
        graph = {
            id_: [each for each in self.inputs(self.tasks[id_]) if each in reached]
            for id_ in sorted(reached, key=number_of)
        }
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            raise _cycle([self.tasks[id_] for id_ in error.args[1]]) from None


def is_checklist(parent: Task, network: Network) -> bool:
    """Whether it is open, and work of its own."""
    return parent.is_open and not is_phase(parent, network)


def is_phase(parent: Task, network: Network) -> bool:
    """Whether it only groups its subtasks. One that takes time, when none of them does, is work of its own."""
    if parent.id not in network.children:
        return False

    def may_last(tasks: Iterable[str]) -> Iterator[object]:
        for task in map(network.tasks.__getitem__, tasks):
            if task.status != "cancelled":
                yield task.takes_time
                yield from may_last(network.children.get(task.id, ()))

    return not parent.takes_time or any(may_last(network.children[parent.id]))


def nested(tasks: Sequence[N]) -> Iterator[tuple[N, int]]:
    """Each task with its depth, subtasks under their parent when it is listed too."""
    if not any(map(_parent, tasks)):
        return zip(tasks, repeat(0))
    listed = {task.id for task in tasks}
    children: dict[str | None, list[N]] = defaultdict(list)
    for task in tasks:
        children[task.parent if task.parent in listed else None].append(task)

    def below(parent: str | None, depth: int) -> Iterator[tuple[N, int]]:
        for task in children[parent]:
            yield task, depth
            if task.id in children:
                yield from below(task.id, depth + 1)

    return below(None, 0)


def _cycle(tasks: list[Task]) -> RumboError:
    names = [task.name for task in tasks]
    path = " → ".join(names if len(names) <= _MOST_SHOWN else [*names[: _MOST_SHOWN - 3], "…", *names[-2:]])
    nested = any(task.parent for task in tasks)
    en = " A subtask waits for all that its parent waits for, and a parent for its subtasks." * nested
    es = " Una subtarea espera lo mismo que su tarea madre, y esta espera a sus subtareas." * nested
    return RumboError(
        "cycle",
        f"These tasks would wait for each other in a cycle: {path}.{en} Drop one of the links.",
        f"Estas tareas se esperarían unas a otras en un ciclo: {path}.{es} Quita una de las dependencias.",
        details={"cycle": [task.id for task in tasks]},
    )
