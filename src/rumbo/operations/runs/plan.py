"""Starting a plan."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rumbo.errors import RumboError
from rumbo.messages import Language
from rumbo.models.limits import Limits
from rumbo.operations.core.arguments import require_one_of, several, typed_text
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.overwriting import reserve
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.plan_runs import PlanRun
from rumbo.operations.project.snapshot import Look, looking
from rumbo.operations.runs import parameters as shared
from rumbo.operations.runs.parameters import Approve, MaxCalls, MaxSeconds, MaxTokens, MaxUsd, Model, Out, Paths
from rumbo.operations.runs.results import deliver, runs_of
from rumbo.paths import typed_path
from rumbo.project.names import checked
from rumbo.project.phrases import When
from rumbo.runs import errors
from rumbo.runs.repository import means_last
from rumbo.workflows.planning.plan import Constraint, Request
from rumbo.workflows.research.edition import editions_of

if TYPE_CHECKING:
    from rumbo.report.structure import Report

LONGEST_GOAL = 4000


@operation(
    "plan",
    Effect.WRITES,
    "Turn a goal into steps, check them against your constraints, people and calendars, wait for your approval, "
    "then write a proposal. With no model, check and schedule your own list of steps.",
    "Convierte una meta en pasos, los coteja con tus restricciones, personas y agendas, espera tu aprobación y "
    "redacta una propuesta. Sin modelo, revisa y programa tu propia lista de pasos.",
)
def plan(
    workspace: Workspace,
    goal: Annotated[str, About("What to achieve, and any constraints", "Qué lograr, y con qué restricciones")],
    *,
    from_run: Annotated[
        str | None, About("Start from this run's report", "Parte del informe de esta ejecución", "--from", "RUN")
    ] = None,
    outline: Annotated[
        str | Path | list[str] | dict[str, Any] | None,
        About(
            "Your own steps, as a list or a table: .txt .md .csv .xlsx .docx .json",
            "Tus propios pasos, en lista o en tabla: .txt .md .csv .xlsx .docx .json",
            metavar="FILE",
        ),
    ] = None,
    deadline: Annotated[When | None, About("The last day for it all", "Último día para todo", metavar="WHEN")] = None,
    start: Annotated[When | None, About("The first day (today)", "El primer día (hoy)", metavar="WHEN")] = None,
    constraints: Annotated[
        Sequence[str],
        About(
            "As in “only Ana can sign” or “Luis has 10 hours a week” (repeatable)",
            "Como «solo Ana puede firmar» o «Luis tiene 10 horas a la semana» (repetible)",
            "--constraint",
        ),
    ] = (),
    project: Annotated[str | None, About("The project for its tasks", "Proyecto de sus tareas", metavar="NAME")] = None,
    model: Model = None,
    lang: Annotated[
        Language | None, About("The plan's language (default: the goal's)", "Idioma del plan (si no, el de la meta)")
    ] = None,
    max_calls: MaxCalls = None,
    max_tokens: MaxTokens = None,
    max_usd: MaxUsd = None,
    max_seconds: MaxSeconds = None,
    approve: Approve = False,
    out: Out = (),
) -> PlanRun:
    from rumbo.language.words import detect_language
    from rumbo.models.choice import choose_models
    from rumbo.workflows.planning.constraints import constraints_in, constraints_in_goal, merged, overridden, title_of
    from rumbo.workflows.planning.edits import outline_of
    from rumbo.workflows.planning.matching import identified
    from rumbo.workflows.planning.outline import Outline
    from rumbo.workflows.planning.reviewer import reader_of

    settings = workspace.settings
    goal = typed_text(goal, LONGEST_GOAL, "The goal", "el objetivo")
    stated = [typed_text(each, LONGEST_GOAL, "A constraint", "el requisito") for each in several(constraints)]
    require_one_of("lang", lang or "en", ["en", "es"])
    source, report = _report_of(workspace, from_run) if from_run is not None else (None, None)
    models, limits = choose_models(settings, model), shared.limits_given(max_calls, max_tokens, max_usd, max_seconds)
    if models is None and outline is None:
        raise _nothing_to_plan_with()
    language = lang or detect_language(goal) or (report.language if report else settings.lang)
    with looking(workspace) as look:
        reader, dates = reader_of(workspace.db, look.state, settings, language), _dates(look, start, deadline)
    own = Outline(()) if outline is None else outline_of(outline, reader)
    goals = [step.goal for step in own.steps]
    reader = reader.knowing(name for step in own.steps for name in step.owners)
    said = [
        *constraints_in_goal(goal, reader, goals),
        *own.constraints,
        *(each for text in stated for each in constraints_in(text, reader, goals)),
        *dates,
    ]
    standing = merged((), said, language)
    request = Request(
        goal=goal,
        language=language,
        constraints=standing,
        outline=identified(own.steps, ()),
        unread=(*own.unread, *overridden(said, standing, language)),
        report=source,
        project=project and checked(project),
    )
    record = runs_of(workspace).start(
        kind="plan",
        subject=title_of(goal),
        request=request,
        models=models,
        limits=replace(Limits.from_settings(settings), **limits),
        unattended=approve,
        out=reserve(workspace, _destinations(out, outline), approve),
    )
    run = deliver(workspace, record)
    assert isinstance(run, PlanRun)
    return run


def _report_of(workspace: Workspace, name: str) -> tuple[str, "Report"]:
    """Here "last" is the newest research, whatever has run since."""
    runs = runs_of(workspace)
    newest = runs.newest(1, lambda each: each.kind == "research") if means_last(name) else []
    record = newest[0] if newest else runs.find(name)
    if record.kind != "research":
        raise RumboError(
            "not_a_report",
            f"Run {record.id} is not research, and --from takes a research run. See: rumbo runs list",
            f"La ejecución {record.id} no es una investigación, que es lo que admite --from. Consulta: rumbo runs list",
        )
    if not (editions := editions_of(workspace.db, record.id)):
        raise errors.no_report(record)
    return record.id, editions[-1].report


def _destinations(out: Paths, outline: object) -> tuple[str, ...]:
    files = shared.destinations(out)
    if isinstance(outline, str | Path) and str(typed_path(outline).resolve()) in files:
        raise RumboError(
            "out_is_a_source",
            f"{outline} is your outline, and would be overwritten. Give --out another name.",
            f"{outline} es tu lista de pasos y se sobrescribiría. Indica otro nombre en --out.",
        )
    return files


def _dates(look: Look, start: When | None, deadline: When | None) -> list[Constraint]:
    found = [] if start is None else [Constraint(kind="start", text=str(start), day=look.phrases.first_day(start))]
    if deadline is not None:
        found.append(Constraint(kind="deadline", text=str(deadline), day=look.phrases.last_day(deadline)))
    return found


def _nothing_to_plan_with() -> RumboError:
    return RumboError(
        "no_model",
        "No model is set, so the steps must be yours: write one a line in a file, such as “Get quotes (3 days, Ana)”, "
        "and add --outline FILE. To choose a model: rumbo setup",
        "No hay modelo, así que los pasos los pones tú: escribe uno por línea en un archivo, como «Pedir presupuestos "
        "(3 días, Ana)», y añade --outline ARCHIVO. Para elegir un modelo: rumbo setup",
    )
