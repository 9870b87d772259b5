"""Turning meeting notes or an e-mail into one previewed change set."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

from rumbo.errors import RumboError
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.options import InProject, Yes
from rumbo.operations.core.signature import several
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.editing import editing
from rumbo.operations.project.results import Outcome
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.paths import typed_path
from rumbo.project.phrases import When


@operation(
    "minutes",
    Effect.WRITES,
    "Update the project from meeting notes or an e-mail, after a preview that quotes each line.",
    "Actualiza el proyecto con un acta o un correo, tras una vista previa que cita cada línea.",
    role="member",
)
def minutes(
    app: Workspace,
    file: Annotated[str | Path, About("Notes or an e-mail, in any format", "Un acta o un correo", metavar="FILE")],
    *,
    on: Annotated[When | None, About("Its date, if it has none", "Su fecha, si no la lleva", metavar="WHEN")] = None,
    answer: Annotated[
        Sequence[str] | str, About("Settle a question that it raised", "Aclara una duda planteada", metavar="TEXT")
    ] = (),
    project: InProject = None,
    model: Annotated[str | None, About("provider:name", "proveedor:nombre", metavar="MODEL")] = None,
    yes: Yes = False,
) -> Outcome:
    from rumbo.models.choice import choose_models
    from rumbo.models.gateway import outside_a_run
    from rumbo.models.limits import Limits
    from rumbo.sources.ocr import Ocr
    from rumbo.sources.readers import read_file

    settings, path = app.settings, typed_path(file)
    if not (models := choose_models(settings, model)):
        raise RumboError(
            "no_model",
            "Reading minutes needs a model. Choose one with “rumbo setup”, --model or RUMBO_MODEL.",
            "Para leer un acta hace falta un modelo. Elige uno con «rumbo setup», --model o RUMBO_MODEL.",
        )
    from rumbo.operations.project.minutes_edits import MinutesEdit
    from rumbo.workflows.minutes import Dating, Minutes, known_records, read_minutes

    document = read_file(path, Ocr.of(settings, app.on_progress))
    text = Minutes.of(path.name, document, [each for each in map(str.strip, several(answer)) if each])
    with read_snapshot(app) as snapshot:
        day = None if on is None else snapshot.phrases.recent_day(on)
        project, now = snapshot.project(project), snapshot.state.now
        known = known_records(text, snapshot.state, project)
    gateway, _ = outside_a_run(settings, app.db, models, Limits.from_settings(settings), app.actor.id)
    today = Dating(datetime.combine(day or now, now.timetz()), settings.own_country or settings.country, bool(day))
    findings = read_minutes(gateway, text, known, today)
    with editing(app, "minutes", yes=yes, force=True) as edit:
        for each in document.unreadable:
            en, es = f"{each.source} was not read: ", f"No se ha leído {each.source}: "
            edit.warn("unreadable", None, en + each.reason.en, es + each.reason.es)
        MinutesEdit(edit, text, findings, project).make()
        return edit.conclude(always_ask=True)
