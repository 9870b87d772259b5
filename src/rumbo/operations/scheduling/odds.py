"""The odds as `status` and `gantt` return them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from heapq import nsmallest
from typing import TYPE_CHECKING, Annotated

from rumbo.language.decimals import decimal_text
from rumbo.messages import Message, quoted, say
from rumbo.operations.core.declaration import About
from rumbo.project.forecast import Forecast, per_forecast
from rumbo.project.forecast.outlook import select
from rumbo.project.labels import listed
from rumbo.project.phrases import When
from rumbo.project.records import Task

if TYPE_CHECKING:
    from rumbo.scheduling.odds import Odds

By = Annotated[When | None, About("Give the chance by this day", "Da la probabilidad para este día", metavar="WHEN")]
NoOdds = Annotated[bool, About("Skip the odds", "Omite las probabilidades")]

SURE_ENOUGH = 0.8
"""A deadline with a smaller chance is worth recovering."""
_MOST_DEADLINES, _MOST_DECIDING, _MOST_NAMED = 20, 5, 3


@dataclass(frozen=True)
class DeadlineOdds:
    """`id` is a task's or a project's."""

    id: str | None
    title: str
    due: date
    chance: float


@dataclass(frozen=True)
class DecidingTask:
    """`share` is that of the samples in which it is on the chain that sets the finish."""

    id: str
    title: str
    share: float


@dataclass(frozen=True)
class OddsInfo:
    """`deadlines` are the least likely, and `basis` says where the spread comes from and what is left out."""

    by: date | None
    deadlines: list[DeadlineOdds]
    deciding: list[DecidingTask]
    basis: str


@dataclass(frozen=True, kw_only=True)
class WithOdds:
    """The finish that is as likely as not, the one that is 80% sure, and the `chance` (0 to 1) of `odds.by`."""

    finish_p50: date | None = None
    finish_p80: date | None = None
    chance: float | None = None
    odds: OddsInfo | None = None


def odds_for(forecast: Forecast, project: str | None, person: str | None, by: date | None) -> WithOdds:
    """Of a project's open tasks, a person's, or all. With no `by`, the chance is that of the project's deadline."""
    chosen = select(forecast, project, person)
    tasks = chosen.tasks
    if chosen.finish is None:
        return WithOdds(chance=1 if by and not tasks else None)
    from rumbo.scheduling.odds import odds_of

    odds, by = odds_of(forecast), by or (forecast.records.projects[project].due if project else None)
    deciding = [
        DecidingTask(id_, forecast.records.name(id_), share) for id_, share in odds.deciding(tasks)[:_MOST_DECIDING]
    ]
    basis = " ".join([basis_text(odds, forecast, deciding), *_unknowns(forecast, tasks)])
    deciding.sort(key=lambda each: -each.share)
    return WithOdds(
        finish_p50=odds.finish(0.5, tasks),
        finish_p80=odds.finish(0.8, tasks),
        chance=odds.chance(by, tasks) if by else None,
        odds=OddsInfo(by, _least_likely(forecast, project, person)[:], deciding, basis),
    )


@per_forecast
def _least_likely(forecast: Forecast, project: str | None, person: str | None) -> list[DeadlineOdds]:
    from rumbo.scheduling.odds import deadlines_of, odds_of

    odds, deadlines = odds_of(forecast), deadlines_of(forecast, select(forecast, project, person).tasks)
    chances = ((odds.chance(each.due, each.tasks), each) for each in deadlines)
    least = nsmallest(_MOST_DEADLINES, chances, key=lambda pair: (pair[0], pair[1].due))
    return [DeadlineOdds(each.id, each.title, each.due, chance) for chance, each in least]


def basis_text(odds: "Odds", forecast: Forecast, deciding: Sequence[DecidingTask]) -> str:
    """It speaks of the project whose tasks decide the finish."""
    from rumbo.scheduling.odds.spread import ENOUGH

    if not deciding:
        return say("No task with a length decides the finish.", "Ninguna tarea con duración decide el final.")
    spread = odds.spreads[forecast.records.tasks[deciding[0].id].project]
    low, bias, high = (decimal_text(round(each, 1)) for each in (spread.low, spread.bias, spread.high))
    if spread.is_learnt:
        return say(
            f"Going by {spread.finished} finished tasks, one with no range takes about {bias} times its estimate "
            f"({low} to {high} times, in 8 cases out of 10).",
            f"Según {spread.finished} tareas terminadas, una sin rango dura unas {bias} veces lo estimado "
            f"(de {low} a {high} veces, en 8 de cada 10 casos).",
        )
    return say(
        f"A task with no range is assumed to take {low} to {high} times its estimate, in 8 cases out of 10, "
        f"until {ENOUGH} have been started and finished.",
        f"Se supone que una tarea sin rango dura de {low} a {high} veces lo estimado, en 8 de cada 10 casos, "
        f"hasta que haya {ENOUGH} empezadas y terminadas.",
    )


def _unknowns(forecast: Forecast, tasks: Sequence[Task]) -> Iterator[str]:
    """What no date can allow for, and so makes them all too early."""
    if unsized := [task for task in tasks if not task.duration and _stands_alone(task, forecast)]:
        names, s = _named(unsized), len(unsized) > 1
        yield say(
            f"{names.en} {'have' if s else 'has'} no length, so no time is allowed for {'them' if s else 'it'}.",
            f"{names.es} no tiene{'n' * s} duración, así que no se le{'s' * s} cuenta tiempo.",
        )
    if blocked := [task for task in tasks if task.status == "blocked" and not forecast.network.waiting_on(task)]:
        names, s = _named(blocked), len(blocked) > 1
        yield say(
            f"{names.en} {'are' if s else 'is'} blocked, and taken to be freed today.",
            f"{names.es} está{'n' * s} bloqueada{'s' * s}, y se supone que se desbloquea{'n' * s} hoy.",
        )


def _stands_alone(task: Task, forecast: Forecast) -> bool:
    """Neither a phase nor an item on the checklist of a task that has a length."""
    return task.id not in forecast.network.children and not (task.parent and task.parent in forecast.work)


def _named(tasks: Sequence[Task]) -> Message:
    if len(tasks) > _MOST_NAMED:
        return Message(f"{len(tasks)} tasks", f"{len(tasks)} tareas")
    return listed([quoted(task.name) for task in tasks])


def chance_text(chance: float) -> str:
    """Sampling proves nothing certain, or impossible."""
    if not 0.01 <= chance <= 0.99:
        return say("under 1%", "menos del 1 %") if chance < 0.01 else say("over 99%", "más del 99 %")
    return percent_text(chance)


def percent_text(share: float) -> str:
    return say(f"{share:.0%}", f"{round(100 * share)} %")
