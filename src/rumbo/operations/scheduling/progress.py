"""The `progress` command: what has changed since a baseline, why, what it costs and what waits for a decision."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rumbo.errors import RumboError
from rumbo.messages import quoted, say
from rumbo.operations.core.access import has_role
from rumbo.operations.core.declaration import About, Effect, ToolPolicy, operation
from rumbo.operations.core.options import InProject, Paths, destinations
from rumbo.operations.core.overwriting import Overwrite, replacing, require_replaceable
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.changes import list_previews
from rumbo.operations.project.snapshot import Snapshot, read_snapshot
from rumbo.operations.project.task_evidence import with_changed_evidence
from rumbo.operations.scheduling.baselines import Baseline, as_of, find_baseline, first_with_dates, latest_baseline
from rumbo.project.labels import day_text
from rumbo.project.phrases import When
from rumbo.project.recurrence import extent
from rumbo.report.export import write_report
from rumbo.report.progress import PARTS, ProgressPart, ProgressReport, ProgressStatement, as_report
from rumbo.scheduling.slip import Selection

if TYPE_CHECKING:
    from rumbo.models.choice import ModelChoice

_USUAL_PERIOD = timedelta(days=7)


@operation(
    "progress",
    Effect.READS,
    "Report how far the finish and the cost have moved since a baseline or a day, and why.",
    "Informa de cuánto se han movido el final y el coste desde una línea base o un día, y por qué.",
    role="viewer",
    post_only=True,
    tool=ToolPolicy("reporting progress", "preparando el informe de avance", long_results=True),
)
def progress(
    app: Workspace,
    *,
    since: Annotated[
        When | None,
        About(
            "A baseline or a past day (the latest baseline, else a week ago)",
            "Una línea base o un día pasado (la última línea base o, si no, hace una semana)",
            metavar="WHEN|BASELINE",
        ),
    ] = None,
    person: Annotated[
        str | None, About("Only this person's work", "Solo el trabajo de esta persona", metavar="PERSON")
    ] = None,
    project: InProject = None,
    out: Annotated[
        Paths,
        About(
            "Save it: .md .html .pdf .docx .xlsx .json (repeatable)",
            "Lo guarda: .md .html .pdf .docx .xlsx .json (repetible)",
            metavar="FILE",
        ),
    ] = (),
    model: Annotated[
        str | None, About('Who writes its summary, or "none"', "Quién redacta su resumen, o «none»", metavar="MODEL")
    ] = None,
    yes: Overwrite = False,
) -> ProgressReport:
    files = destinations(out)
    for file in files:
        require_replaceable(app, Path(file), yes)
    with read_snapshot(app.varied(draft=None)) as snapshot:
        selection = Selection(snapshot.project(project), None if person is None else snapshot.person(person).id)
        report = _report(app, _baseline(app, snapshot, since, selection), selection)
    # A model that calls this can sum it up itself, and a viewer may not spend.
    if report.finish and not app.for_model and has_role(app, "member"):
        report = _with_summary(app, report, model)
    for path in map(Path, files):
        with replacing(app, path, yes):
            write_report(as_report(report), path)
    return replace(report, files=files)


def _baseline(app: Workspace, snapshot: Snapshot, since: When | None, selection: Selection) -> Baseline:
    baseline = find_baseline(app.db, snapshot, since) if since else latest_baseline(app.db, snapshot, selection.project)
    if baseline and (baseline.finish(selection) or (since and baseline.name)):
        return baseline
    if not (since and baseline):
        baseline = as_of(app.db, snapshot, snapshot.state.today - _USUAL_PERIOD)
    return baseline if baseline.finish(selection) else first_with_dates(baseline, selection)


def _report(app: Workspace, baseline: Baseline, selection: Selection) -> ProgressReport:
    from rumbo.operations.scheduling.progress_parts import Comparison
    from rumbo.operations.scheduling.slip_labels import name_text

    snapshot, compared = baseline.snapshot, Comparison(baseline, selection)
    is_mine = selection.person in (None, *(each.id for each in snapshot.myself()))
    waiting = list(_waiting(app, snapshot, selection)) if is_mine else []
    parts = compared.parts(waiting, with_changed_evidence(app, compared.open))
    projects = {task.project for task in compared.tasks}
    about = (selection.project or (projects.pop() if len(projects) == 1 else None), selection.person)
    day, name = compared.words.day(baseline.day), baseline.name and quoted(baseline.name)
    cost_before, cost = (each.total if each else None for each in (compared.cost_before, compared.cost))
    return ProgressReport(
        title=" · ".join(name_text(snapshot.show.name(id_)) for id_ in about if id_)
        or say("All the work", "Todo el trabajo"),
        period=say(f"Since the baseline {name.en}, of {day}", f"Desde la línea base {name.es}, del {day}")
        if name
        else say(f"Since {day}", f"Desde el {day}"),
        language=app.settings.lang,
        today=snapshot.state.today,
        since=baseline.day,
        baseline=baseline.name,
        finish_before=compared.finish_before,
        finish=compared.finish,
        finish_p80=compared.p80,
        chance=compared.chance,
        deadline=compared.deadline,
        deadline_chance=compared.deadline_chance,
        causes=compared.causes(),
        cost_before=cost_before,
        cost=cost,
        parts=parts,
        changes=[compared.words.change(snapshot.show, *each) for each in sorted(compared.cited.items())],
    )


def _waiting(app: Workspace, snapshot: Snapshot, selection: Selection) -> Iterator[ProgressStatement]:
    """What the reader could settle: their previews, invitations, calendar conflicts and runs."""
    from rumbo.exchange.sync.connections import calendars_of, is_conflict_copy
    from rumbo.operations.runs.results import runs_of
    from rumbo.operations.scheduling.slip_labels import for_anyone, name_text

    for run in runs_of(app).having("awaiting_approval"):
        if (app.role == "owner" and not selection.person) or snapshot.me.owns(run.account):
            name = quoted(name_text(run.subject))
            yield ProgressStatement(
                say(f"{name.en} awaits approval.", f"{name.es} espera aprobación."), link=f"/runs/{run.id}"
            )
    for preview in list_previews(app):
        first = snapshot.journal.summary(preview.id, 1).change_set.proposal.changes[0]
        name = quoted(name_text(for_anyone(first).record.name))
        text = say(
            f"A change to {name.en} was previewed, and not confirmed.",
            f"Un cambio en {name.es} sigue en vista previa, sin confirmar.",
        )
        yield ProgressStatement(text, link=f"/previews/{preview.id}")
    for calendar in (each for each in calendars_of(app.db, snapshot.me.ids) if each.waiting):
        name = quoted(name_text(calendar.name))
        text = say(
            f"Invitations and deletions that await approval in the calendar {name.en}: {calendar.waiting}.",
            f"Invitaciones y eliminaciones por aprobar en el calendario {name.es}: {calendar.waiting}.",
        )
        yield ProgressStatement(text, link="/settings/calendars")
    copies = filter(is_conflict_copy, snapshot.journal.storage.load_unsynced_events())
    for event in (each for each in copies if extent(each)[1] >= snapshot.state.now):
        day = day_text(event.start.astimezone(snapshot.state.zone).date())  # Its title is private.
        text = say(
            f"An event on {day.en} was kept after a calendar conflict. Choose a version.",
            f"Un evento del {day.es} se guardó tras un conflicto de calendario. Hay que elegir versión.",
        )
        yield ProgressStatement(text, link=f"/events/{event.id}")


def _with_summary(app: Workspace, report: ProgressReport, model: str | None) -> ProgressReport:
    """The report is whole without it, so whatever stops the model is only noted."""
    from rumbo.models.choice import choose_models

    try:
        models = choose_models(app.settings, model)
        return _summarised(app, report, models) if models else report
    except RumboError as error:
        if error.code == "bad_model_name" and model:
            raise
        return replace(report, notes=(say("It has no summary. ", "Va sin resumen. ") + str(error.text),))


def _summarised(app: Workspace, report: ProgressReport, models: "ModelChoice") -> ProgressReport:
    from rumbo.models.gateway import outside_a_run
    from rumbo.models.limits import Limits
    from rumbo.workflows.shared.summary import summarise

    gateway, ledger = outside_a_run(app.settings, app.db, models, Limits.from_settings(app.settings), app.actor.id)
    facts = [(part, statement) for part in report.parts for statement in part.statements]
    lines = [it.line if part.id == "headline" else f"{part.title}. {it.line}" for part, it in facts]
    sentences, removed = summarise(gateway, f"{report.title}. {report.period}", lines, report.language)
    statements = [
        ProgressStatement(text, changes=tuple(dict.fromkeys(id_ for it in places for id_ in facts[it][1].changes)))
        for text, places in sentences
    ]
    summary = [ProgressPart("summary", str(PARTS["summary"]), statements)] * bool(statements)
    note = say(
        f"Sentences of the summary that failed the check, and were left out: {removed}.",
        f"Frases del resumen que no superaron la comprobación y se han retirado: {removed}.",
    )
    parts = [report.parts[0], *summary, *report.parts[1:]]
    return replace(report, parts=parts, model=models.writer, usage=ledger.usage(), notes=(note,) * bool(removed))
