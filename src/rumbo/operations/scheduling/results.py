"""A levelled plan as operations return it."""

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from rumbo.messages import quoted, say
from rumbo.operations.project.presenter import Presenter
from rumbo.operations.project.results import Notice, TaskInfo
from rumbo.project.forecast import Cause, ChainStep, Forecast
from rumbo.project.labels import day_text, listed
from rumbo.project.records import number_of
from rumbo.project.state import Records
from rumbo.scheduling.explanations import Chains, Reason
from rumbo.scheduling.scope import plan_of
from rumbo.scheduling.validation import overbookings, overrun_pins

if TYPE_CHECKING:
    from rumbo.scheduling.levelling import Levelled


@dataclass(slots=True)
class ScheduledTask(TaskInfo):
    """`slack` is the working days that it can slip without delaying the finish or a deadline."""

    slack: float


@dataclass(frozen=True)
class StepInfo:
    """Why a task starts no sooner. `through` and `away` are names."""

    task: str
    title: str
    cause: Cause
    after: str | None
    through: str | None
    away: list[str]


@dataclass(frozen=True)
class MissInfo:
    task: str
    due: date | None
    finish: date
    proven: bool
    reason: Reason
    message: str
    chain: list[StepInfo]


@dataclass(frozen=True)
class PlanInfo:
    """`optimal` is true when it is proven that no plan does better. `chain` sets the finish."""

    start: date
    finish: date | None
    optimal: bool
    tasks: list[ScheduledTask]
    chain: list[StepInfo]
    missed: list[MissInfo]


def step_infos(records: Records, chain: list[ChainStep]) -> list[StepInfo]:
    """A project's deadline, which levelling treats as a milestone, is left out."""
    return [
        StepInfo(
            step.task,
            records.name(step.task),
            step.cause,
            step.after,
            step.through and records.name(step.through),
            list(map(records.name, step.away)),
        )
        for step in chain
        if step.task not in records.projects
    ]


def cause_text(step: StepInfo, titles: dict[str, str]) -> str:
    other = titles.get(step.after or "", step.after)
    waits = (f"waits for {step.through}, busy with “{other}”", f"espera a {step.through}, que está con «{other}»")
    en, es = {
        "link": (f"follows “{other}”", f"va tras «{other}»"),
        "person": waits,
        "resource": (f"waits for {step.through}, used by “{other}”", f"espera a {step.through}, en uso en «{other}»"),
        "start": ("starts with the plan", "empieza con el plan"),
        "not_before": ("cannot start before its date", "no puede empezar antes de su fecha"),
        "pinned": ("is pinned", "está fijada"),
        "started": ("has started", "ya ha empezado"),
        "unmoved": ("stays where it was", "se queda donde estaba"),
    }[step.cause]
    away = ", ".join(step.away)
    return say(en, es) + (say(f"; time off for {away}", f"; ausencia de {away}") if away else "")


def plan_info(plan: "Levelled", show: Presenter, forecast: Forecast) -> PlanInfo:
    scope = plan.scope
    ids = [id_ for id_ in sorted(scope.open, key=number_of) if id_ not in scope.records.projects]
    tasks = [
        ScheduledTask(**vars(info), slack=slack if slack % 1 else int(slack))
        for info in show.tasks(map(plan.tasks.__getitem__, ids), scope.network, forecast)
        for slack in [plan.slack[info.id]]
    ]
    missed = [
        MissInfo(
            task.id,
            task.due,
            plan_of(task).finish.day,
            reason != "not_found",
            reason,
            str(text),
            step_infos(scope.records, chain),
        )
        for task, reason, text, chain in plan.misses
    ]
    chain = Chains(scope, plan.tasks, plan.slack).to_the_finish()
    return PlanInfo(scope.first, plan.finish, plan.is_best, tasks, step_infos(scope.records, chain), missed)


def plan_warnings(plan: "Levelled") -> list[Notice]:
    """What the levelling could not put right."""
    scope = plan.scope
    notices = [Notice("deadline_at_risk", miss.task.id, str(miss.text)) for miss in plan.misses]
    for task in overrun_pins(scope, plan.tasks):
        day = day_text(plan_of(task).start.day)
        text = say(
            f"“{task.name}” is pinned to {day.en}, and what it waits for is not ready by then.",
            f"«{task.name}» está fijada el {day.es}, y para entonces no está listo aquello que espera.",
        )
        notices.append(Notice("pinned_too_early", task.id, text))
    for each in overbookings(scope, plan.tasks):
        name, day = scope.name(each.subject), day_text(each.day)
        names = listed([quoted(scope.name(id_)) for id_ in each.tasks])
        text = say(
            f"{name} is overbooked from {day.en} by work that cannot be moved: {names.en}. Unpin or reassign some.",
            f"{name} tiene sobrecarga desde el {day.es} por trabajo que no se puede mover: {names.es}. "
            "Suelta o reasigna alguna.",
        )
        notices.append(Notice("overbooked", each.subject, text))
    leaves = (plan.tasks[id_] for id_ in scope.open if id_ not in scope.parents)
    if unsized := [
        quoted(task.name) for task in leaves if task.duration is None and task.parent not in scope.checklists
    ]:
        names = listed(unsized)
        text = say(
            f"With no duration, and so taking nobody's time: {names.en}. Give one with “rumbo task edit --days”.",
            f"Sin duración, y por tanto sin ocupar a nadie: {names.es}. Indícala con «rumbo task edit --days».",
        )
        notices.append(Notice("no_duration", None, text))
    return notices
