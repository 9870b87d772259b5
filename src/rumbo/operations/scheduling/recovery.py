"""How to recover a deadline that is at risk."""

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Annotated

from rumbo.errors import RumboError
from rumbo.language.decimals import decimal_text
from rumbo.messages import say
from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.options import InProject, Yes
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.editing import editing
from rumbo.operations.project.results import Outcome
from rumbo.operations.project.snapshot import Snapshot, read_snapshot
from rumbo.operations.scheduling.odds import SURE_ENOUGH, DeadlineOdds
from rumbo.project.forecast import Forecast
from rumbo.project.phrases import Echo, When

if TYPE_CHECKING:
    from rumbo.scheduling.odds import Deadline
    from rumbo.scheduling.recovery import Step, Trial


@dataclass(frozen=True)
class RecoveryOption:
    """`finish` and `chance` are the deadline's, with it applied. `days_gained` are calendar days."""

    key: str
    kind: str
    text: str
    finish: date
    days_gained: int
    chance: float
    meets_deadline: bool


@dataclass(frozen=True)
class Recovery:
    """`finish` is the forecast for the work that the deadline is on."""

    deadline: DeadlineOdds | None
    finish: date | None
    options: list[RecoveryOption]
    note: str
    readings: list[Echo]


@operation(
    "recovery list",
    Effect.READS,
    "Suggest small changes that would help a deadline at risk.",
    "Sugiere cambios pequeños que ayudarían a un plazo en riesgo.",
    role="member",
    tool=ProjectTool("looking for ways to recover", "buscando cómo recuperar el plazo"),
)
def list_recoveries(
    app: Workspace,
    *,
    task: Annotated[str | None, About("This task's deadline", "El plazo de esta tarea", metavar="TASK")] = None,
    by: Annotated[When | None, About("Aim for this day instead", "Apunta a este otro día", metavar="WHEN")] = None,
    project: InProject = None,
) -> Recovery:
    from rumbo.scheduling.recovery import Search

    with read_snapshot(app) as snapshot:
        readings = snapshot.phrases.echoes
        if (deadline := _deadline(snapshot, task, by, snapshot.project(project))) is None:
            note = say(
                "No dated work has a deadline ahead. Give a day to aim for with --by.",
                "Ningún trabajo con fechas tiene un plazo por delante. Indica un día con --by.",
            )
            return Recovery(None, None, [], note, readings)
        search = Search(snapshot.state, deadline, SURE_ENOUGH)
        now = search.now
        is_safe = not now.late and now.chance >= SURE_ENOUGH
        options = [] if is_safe else [_option(trial, now) for trial in search.options()]
    odds = DeadlineOdds(deadline.id, deadline.title, deadline.due, now.chance)
    return Recovery(odds, now.finish, options, _note(options, is_safe), readings)


@operation(
    "recovery apply",
    Effect.WRITES,
    "Preview a suggested change.",
    "Previsualiza un cambio sugerido.",
    role="member",
    tool=ProjectTool("recovering the deadline", "recuperando el plazo", always_previewed=True),
)
def apply_recovery(
    app: Workspace, key: Annotated[str, About("Its key in the list", "Su clave en la lista")], *, yes: Yes = False
) -> Outcome:
    from rumbo.scheduling.recovery import read_key, take

    with editing(app, "recovery apply", yes=yes) as edit:
        take(edit.state, read_key(str(key)))
        return edit.conclude(always_ask=True)


def _deadline(snapshot: Snapshot, task: str | None, by: When | None, project: str | None) -> "Deadline | None":
    """Unless one is named, the one that the forecast misses by most, or else the least likely.

    One that has passed cannot be saved, so it comes after any that is ahead and at risk.
    """
    from rumbo.scheduling.odds import Deadline, deadlines_of, odds_of

    forecast, day = snapshot.forecast, None if by is None else snapshot.phrases.last_day(by)
    if task is not None:
        named = snapshot.task(task, project)
        if not ((due := day or forecast.deadline(named)) and forecast.finish([named])):
            raise RumboError(
                "bad_value",
                f"“{named.name}” must be open, with dates, and have a deadline or a day given with --by.",
                f"«{named.name}» debe estar abierta, con fechas, y tener un plazo o un día indicado con --by.",
            )
        return Deadline(named.id, named.name, due, [named])
    tasks = [each for each in snapshot.state.tasks.values() if each.is_open and project in (None, each.project)]
    if forecast.finish(tasks) is None:
        return None
    if day:
        title = snapshot.show.name(project) if project else say("All the work", "Todo el trabajo")
        return Deadline(project, title, day, tasks)

    def danger(each: Deadline) -> tuple[bool, int, float]:
        late = max(((forecast.finish(each.tasks) or each.due) - each.due).days, 0)
        chance = odds_of(forecast).chance(each.due, each.tasks)
        return each.due >= forecast.today and (late > 0 or chance < SURE_ENOUGH), late, -chance

    return max(deadlines_of(forecast, tasks), key=danger, default=None)


def _option(trial: "Trial", now: "Trial") -> RecoveryOption:
    from rumbo.scheduling.recovery import key_of

    return RecoveryOption(
        key_of(trial.steps),
        "combined" if len(trial.steps) > 1 else trial.steps[0].kind,
        " ".join(_step_text(step, now.forecast) for step in trial.steps),
        trial.finish,
        (now.finish - trial.finish).days,
        trial.chance,
        not trial.late,
    )


def _step_text(step: "Step", forecast: Forecast) -> str:
    name, *others = map(forecast.records.name, step.ids)
    count, s = step.amount, "s" * (step.amount > 1)
    match step.kind:
        case "order":
            return say(f"Leave “{name}” until after “{others[0]}”.", f"Deja «{name}» para después de «{others[0]}».")
        case "start":
            return say(f"Let “{name}” start before its date.", f"Deja que «{name}» empiece antes de su fecha.")
        case "person":
            old, new = others
            return say(f"Give “{name}” to {new} instead of {old}.", f"Pasa «{name}» de {old} a {new}.")
        case "share":
            return say(f"Put {others[0]} on “{name}” full time.", f"Dedica a {others[0]} por completo a «{name}».")
        case "resource":
            return say(f"Get {count} more of “{name}”.", f"Consigue {count} más de «{name}».")
        case "overlap":
            return say(
                f"Start “{name}” {count} working day{s} before “{others[0]}” ends.",
                f"Empieza «{name}» {count} día{s} laborable{s} antes de que acabe «{others[0]}».",
            )
    before, after = (decimal_text(forecast.left(step.ids[0]) - cut) for cut in (0, count))
    return say(
        f"Cut “{name}” from {before} working days to {after}.",
        f"Recorta «{name}» de {before} días laborables a {after}.",
    )


def _note(options: list[RecoveryOption], is_safe: bool) -> str:
    if is_safe:
        return say("It is not at risk.", "No está en riesgo.")
    if not any(each.meets_deadline for each in options):
        return say(
            "No small change that was tried is enough. Level the whole plan with “rumbo schedule”, drop some work, "
            "or move the deadline.",
            "Ningún cambio pequeño de los probados basta. Nivela todo el plan con «rumbo schedule», quita trabajo "
            "o mueve el plazo.",
        )
    return say(
        "These keep the project's rules and put no other deadline at risk. Only you know who can do what.",
        "Respetan las reglas del proyecto y no ponen en riesgo otro plazo. Solo tú sabes quién puede hacer qué.",
    )
