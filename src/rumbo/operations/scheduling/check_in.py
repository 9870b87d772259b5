"""The check-in: asking people about the tasks that decide the finish and have had no news."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal, NamedTuple

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.options import Force, InProject, Limit, Yes, part_of
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.editing import editing
from rumbo.operations.project.results import Listing, Outcome, TaskInfo
from rumbo.operations.project.snapshot import Snapshot, read_snapshot
from rumbo.operations.project.task_options import TaskName
from rumbo.project.actors import all_accounts
from rumbo.project.forecast import Forecast, per_dates, per_forecast
from rumbo.project.planner import work_end
from rumbo.project.progress import days_worked, with_progress, with_status
from rumbo.project.records import MOST_DAYS, Moment, Remaining, Task, check_range, number_of
from rumbo.project.workdays import ONE_DAY

STALE_AFTER = 3
"""Working days with no news."""

Reason = Literal["overdue", "not_started", "no_news"]
Answer = Literal["on-track", "done", "more", "not-started"]


@dataclass(frozen=True)
class Question:
    """`since` is the day of its last news, or on which it was to start.

    `expected` is when it ends, or should have ended, if it is on track.
    """

    task: TaskInfo
    reason: Reason
    since: date
    expected: date


@operation(
    "check-in list",
    Effect.READS,
    "List your tasks that decide the finish and have had no news.",
    "Lista tus tareas que deciden el final y de las que no hay noticias.",
    key="questions",
    role="viewer",
    tool=ProjectTool("seeing what needs news", "mirando de qué faltan noticias"),
)
def list_check_ins(
    app: Workspace,
    *,
    person: Annotated[str | None, About("This person's instead", "Las de esta persona", metavar="PERSON")] = None,
    project: InProject = None,
    limit: Limit = None,
) -> Listing[Question]:
    with read_snapshot(app) as snapshot:
        forecast, is_theirs = snapshot.forecast, _asked_of(app, snapshot, person)
        stale = [each for each in _stale_and_deciding(forecast, snapshot.project(project)) if is_theirs(each.task)]
        questions = (
            Question(snapshot.show.task(task), reason, since, expected_finish(task, forecast))
            for task, reason, since in part_of(stale, 0, limit)
        )
        return Listing(questions, total=len(stale))


@operation(
    "check-in answer",
    Effect.WRITES,
    "Say how a task is going. With on-track or more, it is taken to have begun as planned.",
    "Indica cómo va una tarea. Con on-track o more, se entiende que empezó cuando tocaba.",
    role="member",
)
def answer_check_in(
    app: Workspace,
    task: TaskName,
    answer: Annotated[Answer, About("How it is going", "Cómo va")],
    *,
    days: Annotated[
        float | None, About("With more: working days beyond those expected", "Con more: días laborables de más")
    ] = None,
    project: InProject = None,
    force: Force = False,
    yes: Yes = False,
) -> Outcome:
    if (answer == "more") != (days is not None):
        raise RumboError(
            "bad_value",
            "Give --days with the answer “more”, and with no other.",
            "Indica --days con la respuesta «more», y con ninguna otra.",
        )
    with editing(app, "check-in", yes=yes, force=force) as edit:
        edit.unremarkable = ("overbooked",)  # The forecast has the others wait.
        edit.state.put(answered(edit.task(task, edit.project(project)), edit.forecast, answer, days))
        return edit.conclude()


def _asked_of(app: Workspace, snapshot: Snapshot, person: str | None) -> Callable[[Task], bool]:
    """A person is asked about their own tasks, and an owner also about those that nobody else can answer for."""
    own = {each.id for each in (snapshot.myself() if person is None else [snapshot.person(person)])}
    is_owner = person is None and app.role == "owner"
    accounts = all_accounts(app.db).values() if is_owner else ()
    answering = {each.person for each in accounts if each.is_invited and each.role != "viewer"}

    def is_theirs(task: Task) -> bool:
        people = {each.person for each in task.assignees}
        return bool(people & own) or (is_owner and people.isdisjoint(answering))

    return is_theirs


class _Stale(NamedTuple):
    task: Task
    reason: Reason
    since: date


@per_forecast
def _stale_and_deciding(forecast: Forecast, project: str | None) -> list[_Stale]:
    """The longest silent first. Every visit to Today asks."""
    deciding = map(forecast.records.tasks.__getitem__, deciding_tasks(forecast, project))
    stale = (_Stale(task, *found) for task in deciding if (found := staleness(task, forecast)))
    return sorted(stale, key=lambda each: (each.since, number_of(each.task.id)))


@per_dates
def deciding_tasks(forecast: Forecast, project: str | None) -> list[str]:
    """The work on the chains that set the finish of that project, or of each. Where two chains tie, both count."""
    waiting = forecast.ending_last(project)
    found = dict.fromkeys(waiting)
    while waiting:
        for id_ in _held_up_by(waiting.pop(), forecast):
            if id_ not in found:
                found[id_] = None
                waiting.append(id_)
    return list(filter(forecast.is_work, found))


def _held_up_by(id_: str, forecast: Forecast) -> Iterator[str]:
    """What the forecast has it wait for, and whatever else it waits for that ends no sooner."""
    tasks, network = forecast.records.tasks, forecast.network
    if not tasks[id_].is_open:
        return
    if id_ in network.children and not forecast.is_work(id_):
        last, rivals = forecast.days(id_)[1], network.children[id_]
    elif after := forecast.waits_for(id_):
        yield after
        rivals = [link.task for link in network.links(tasks[id_]) if link.type == "fs" and link.task != after]
        last = forecast.days(after)[1] if rivals else None
    else:
        return
    yield from (each for each in rivals if last and (finish := forecast.days(each)[1]) and finish >= last)


def staleness(task: Task, forecast: Forecast) -> tuple[Reason, date] | None:
    """Why the task needs news, and since when. None if it has had some lately, or could not have begun yet."""
    today, reported = forecast.today, task.remaining and task.remaining.on
    if not (began := task.actual_start):
        if not task.planned or task.planned.start.day >= today or forecast.network.waiting_on(task):
            return None
        began = _earliest_start(task, forecast)
    since = max(began, reported or began)
    if task.id in forecast.overdue:
        return "overdue", since
    # Counted no further back than any absence could matter.
    silent = days_worked(forecast.calendars.of(task), max(since, today - 60 * ONE_DAY), today - ONE_DAY)
    if task.actual_start:
        return ("no_news", since) if silent >= STALE_AFTER else None
    return ("not_started", began) if silent >= (STALE_AFTER if reported else 1) else None


def _earliest_start(task: Task, forecast: Forecast) -> date:
    """Its planned start, or the day on which its last prerequisite was finished."""
    tasks = forecast.records.tasks
    freed = [tasks[link.task].actual_finish for link in forecast.network.links(task) if link.type == "fs"]
    day = max([task.planned.start.day if task.planned else forecast.today, *filter(None, freed)])
    return forecast.calendars.of(task).working_day(day)


def expected_finish(task: Task, forecast: Forecast) -> date:
    """By its last news, or else by the saved plan. Unlike the forecast's, the day may have passed."""
    plan, calendar = forecast.plan(task.id), forecast.calendars.of(task)
    assert plan is not None
    if task.id in forecast.overdue:
        return work_end(task, plan.start, calendar, forecast.today).day
    if task.actual_start or not task.planned or task.planned.start.day >= forecast.today:
        return plan.finish.day
    start = Moment(_earliest_start(task, forecast), 0)
    return work_end(replace(task, remaining=None), start, calendar, forecast.today).day


def answered(task: Task, forecast: Forecast, answer: Answer, more: float | None) -> Task:
    today, calendar = forecast.today, forecast.calendars.of(task)
    if answer == "done":
        return with_status(task, "done", today)
    if not forecast.is_work(task.id):
        raise RumboError(
            "bad_value",
            f"“{task.name}” has no work left of its own: it is closed, a milestone or a parent, or has no length.",
            f"A «{task.name}» no le queda trabajo propio: está cerrada, es un hito o una fase, o no tiene duración.",
        )
    if answer == "not-started":
        if task.actual_start:
            raise RumboError(
                "bad_value",
                f"“{task.name}” has started. To take that back, set its status to pending.",
                f"«{task.name}» ya ha empezado. Para corregirlo, ponla como pendiente.",
            )
        return replace(task, remaining=Remaining(forecast.left(task.id), today, 0))
    if not task.actual_start and _earliest_start(task, forecast) > today:
        raise RumboError(
            "bad_value",
            f"“{task.name}” is not due to start yet. Change its --days, or start it, with “rumbo task edit”.",
            f"A «{task.name}» aún no le toca empezar. Cambia sus --days, o empiézala, con «rumbo task edit».",
        )
    expected = expected_finish(task, forecast)
    if more is not None:
        check_range(task.name, Message("the days", "el número de días"), more, 0.01, MOST_DAYS)
    elif not days_worked(calendar, today, expected):
        raise RumboError(
            "bad_value",
            f"“{task.name}” should have ended already. Say that it is done, or how many more days it needs.",
            f"«{task.name}» ya debería haber terminado. Indica que está hecha o cuántos días más necesita.",
        )
    left = min(forecast.left(task.id), days_worked(calendar, today, expected))
    if not task.actual_start:
        task = replace(task, actual_start=_earliest_start(task, forecast))
    return with_progress(task, calendar, today, left + (more or 0), None)
