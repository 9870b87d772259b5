"""A batch, as a kind of run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from rumbo.errors import RumboError
from rumbo.operations.core.arguments import several
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.run_kinds import Kind
from rumbo.operations.runs.documents import document_names
from rumbo.operations.runs.parameters import Paths
from rumbo.operations.runs.results import LeftOut, Run, summary_of
from rumbo.runs.errors import STATUS_NAMES
from rumbo.runs.record import Answer, Json, RunRecord
from rumbo.workflows.batch.plan import Plan, Route
from rumbo.workflows.batch.table import Row, Scope, Table, outages, previews, table_of, tables

if TYPE_CHECKING:
    from rumbo.runs.advance import Workflow


@dataclass(frozen=True, kw_only=True)
class BatchRun(Run):
    """`trial` has the rows that were tried for the plan. While a revision waits, `table` is the earlier one."""

    plan: Plan | None
    scope: Scope | None
    trial: tuple[Row, ...]
    table: Table | None


class Batch(Kind):
    def workflow(self, workspace: Workspace, record: RunRecord) -> "Workflow":
        from rumbo.runs.advance import planned
        from rumbo.workflows.batch.job import batch_workflow, is_a_large_refresh

        def needs_a_person(now: RunRecord, plan: Json) -> bool:
            return is_a_large_refresh(now, previews(workspace.db, now.id).all()["latest"].scope)

        return planned(batch_workflow, needs_a_person)

    def describe(self, workspace: Workspace, record: RunRecord) -> BatchRun:
        preview, table = previews(workspace.db, record.id).get("latest"), table_of(workspace.db, record.id, record.lap)
        is_done = record.status == "done"
        covered = table if is_done or not preview else preview.scope
        return BatchRun(
            **summary_of(workspace, record),
            plan=table.plan if table and is_done else msgspec.convert(record.plan, Plan | None),
            scope=preview.scope if preview else None,
            trial=preview.trial if preview and (not table or record.status == "awaiting_approval") else (),
            table=table,
            report=None,
            documents=document_names(workspace, record),
            unreadable=tuple(LeftOut(each.source, each.reason) for each in covered.unreadable) if covered else (),
            versions=tuple(sorted(map(int, tables(workspace.db, record.id).stored_keys()))),
            unchanged=bool(is_done and record.errand and table and table.version < record.lap),
        )

    def answer(self, workspace: Workspace, record: RunRecord, edit: Any, feedback: str | None) -> Answer:
        from rumbo.workflows.batch.plan_files import edited_plan

        if edit is None:
            return Answer(feedback)
        plan = edited_plan(edit, msgspec.convert(record.plan, Plan))
        if record.models is None and (plan.routes or any(column.kind != "extracted" for column in plan.columns)):
            raise needs_model()
        require_usable_routes(workspace, plan.routes)
        return Answer(plan=msgspec.json.decode(msgspec.json.encode(plan), type=Json))

    def errand(self, workspace: Workspace, record: RunRecord, feedback: str | None) -> Json:
        """Other columns mean paying for every item again, so the person sees a trial and the price first."""
        revision = {"feedback": feedback, "asks": True} if feedback else {}
        return {"version": finished_table(workspace, record).version, **revision}

    def left_by_outage(self, workspace: Workspace, record: RunRecord) -> Json | None:
        table, items = finished_table(workspace, record), {*outages(workspace.db, record.id, record.lap).all().values()}
        ids = [row.id for row in table.failed if row.id in items]
        return {"version": table.version, "retry": ids} if ids else None

    def destinations(self, out: Paths) -> tuple[str, ...]:
        from rumbo.report.export import check_destination
        from rumbo.workflows.batch.export import SUFFIXES

        return tuple(dict.fromkeys(str(check_destination(path, SUFFIXES).resolve()) for path in several(out)))

    def spare_sources(self, workspace: Workspace, record: RunRecord, path: str) -> None:
        from rumbo.operations.runs.research import spare_the_documents

        spare_the_documents(workspace, record.request["docs"], [path])

    def save(self, workspace: Workspace, record: RunRecord, path: str, version: int | None) -> int:
        from rumbo.workflows.batch.export import write_table
        from rumbo.workflows.research.edition import note_export

        table = finished_table(workspace, record, version)
        write_table(table, Path(path))
        note_export(workspace.db, record.id, path)
        return table.version


def finished_table(workspace: Workspace, record: RunRecord, version: int | None = None) -> Table:
    db = workspace.db
    if table := table_of(db, record.id, record.lap) if version is None else tables(db, record.id).get(str(version)):
        return table
    status, which = STATUS_NAMES[record.status], "" if version is None else f" {version}"
    raise RumboError(
        "no_table",
        f"Run {record.id} has no table{which} (status: {status.en}). See: rumbo runs show {record.id}",
        f"La ejecución {record.id} no tiene tabla{which} (estado: {status.es}). Consulta: rumbo runs show {record.id}",
    )


def require_usable_routes(workspace: Workspace, routes: Sequence[Route]) -> None:
    from rumbo.operations.core.access import require_usable_by

    for model in filter(None, (route.model for route in routes)):
        require_usable_by(workspace, model)


def needs_model() -> RumboError:
    return RumboError(
        "needs_model",
        "No model is set. Without one, a batch can only quote the sentence or field that has each column's words: "
        "name the columns with --column, and leave out votes and routes. To choose a model: rumbo setup",
        "No hay modelo. Sin él, un lote solo puede citar la frase o el campo que tenga las palabras de cada columna: "
        "nombra las columnas con --column y no uses votos ni rutas. Para elegir un modelo: rumbo setup",
    )


KIND = Batch()
