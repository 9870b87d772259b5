"""What planning one project does to the others, which share its people and resources."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace as with_fields
from datetime import date

from msgspec.structs import replace

from rumbo.messages import quoted, say
from rumbo.operations.project.results import Notice
from rumbo.project.forecast import Forecast, adopted
from rumbo.project.labels import day_text
from rumbo.project.state import Records

_MOST_ROUNDS = 4


def adopted_in_turn(forecast: Forecast, records: Records, members: Iterable[str]) -> Records:
    """Adopts the forecast of those tasks, and of any other that would then go ahead of them.

    People take tasks in the order of the saved plan, so one left with an outdated start would jump their queue, and
    the plan adopted would not be the forecast that was shown.
    """
    ids = dict.fromkeys(members)
    for _ in range(_MOST_ROUNDS):
        if not (others := [task.id for task in forecast.differing(forecast.open) if task.id not in ids]):
            break
        moving = (task for task in forecast.open if task.id in ids and forecast.is_dated(task.id))
        moved = {task.id: replace(task, planned=forecast.plan(task.id)) for task in moving}
        trial = Forecast(with_fields(records, tasks=records.tasks | moved), forecast.today)
        if not (jumping := [id_ for id_ in others if trial.plan(id_) != forecast.plan(id_)]):
            break
        ids |= dict.fromkeys(forecast.network.reach(jumping))
    else:
        return adopted(records, forecast.today)
    return adopted(records, forecast.today, ids)


def other_project_warnings(before: Forecast, after: Forecast, project: str | None) -> Iterator[Notice]:
    """For each other project whose saved dates or forecast finish change. Tasks with no project count as one."""
    if project is None:
        return
    moved = Counter(task.project for task in after.open if task.planned != before.records.tasks[task.id].planned)
    saved_before, saved_after = _saved_finishes(before), _saved_finishes(after)
    projects = after.records.projects
    for id_ in (*projects, None):
        was, now = (each.days(last)[1] if (last := each.last_tasks().get(id_)) else None for each in (before, after))
        if id_ == project or not (moved[id_] or was != now):
            continue
        name = str(quoted(projects[id_].name)) if id_ else say("the work with no project", "el trabajo sin proyecto")
        text = say(
            f"This also affects {name}, through shared people, resources or links.",
            f"Esto cambia también {name}, por las personas, los recursos o las dependencias en común.",
        )
        if count := moved[id_]:
            text += say(f" Its tasks with new dates: {count}.", f" Tareas suyas con fechas nuevas: {count}.")
        text += _shift(say("Its saved plan", "Su plan guardado"), saved_before.get(id_), saved_after.get(id_))
        text += _shift(say("Its forecast", "Su previsión"), was, now)
        yield Notice("other_project", id_, text)


def _saved_finishes(forecast: Forecast) -> dict[str | None, date]:
    days = defaultdict(list)
    for task in forecast.open:
        if task.planned:
            days[task.project].append(task.planned.finish.day)
    return {id_: max(own) for id_, own in days.items()}


def _shift(what: str, was: date | None, now: date | None) -> str:
    if not (was and now) or was == now:
        return ""
    old, new = day_text(was), day_text(now)
    return say(
        f" {what} will end on {new.en} instead of {old.en}.", f" {what} terminará el {new.es} en vez del {old.es}."
    )
