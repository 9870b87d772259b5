"""The list of runs, and each run: its plan, its progress, its result and its trace."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from rumbo.errors import RumboError
from rumbo.operations.runs import overview
from rumbo.operations.runs.documents import cited_page, takes_documents
from rumbo.operations.runs.follow_up import LONGEST_QUESTION
from rumbo.operations.runs.overview import price_of_edit
from rumbo.operations.runs.results import describe_run, runs_of
from rumbo.report.html import render_answer, render_reading, shared_file
from rumbo.report.workings import changeable_inputs
from rumbo.runs.record import RunRecord, Status
from rumbo.runs.trace import steps_of
from rumbo.web.auth import Visit
from rumbo.web.pages import run_labels
from rumbo.web.pages.assistant import undone
from rumbo.web.pages.filters import PageFilters, PageNumber
from rumbo.web.pages.rendering import render
from rumbo.web.pages.research import UPLOAD_LIMITS
from rumbo.workflows.batch import labels as table_labels
from rumbo.workflows.batch.table import Row
from rumbo.workflows.planning import labels as plan_labels
from rumbo.workflows.research.edition import answers_of

router = APIRouter()

_RUNS, _CALLS, _STEPS = 30, 50, 300
_CELLS, _MOST_ROWS = 500, 50
_BUT_TURNS = [kind for kind in run_labels.KINDS if kind != "ask"]


@router.get("/runs")
def run_list(
    visit: Visit,
    choices: PageFilters,
    kind: Literal["", "research", "plan", "batch", "ask", "call", "workflow"] = "",
    status: Status | Literal[""] = "",
    page: PageNumber = 1,
) -> HTMLResponse:
    kinds = [kind] if kind else list(run_labels.KINDS) if status == "awaiting_approval" else _BUT_TURNS
    found = overview.latest_runs(visit.workspace, kinds, status or None, (page - 1) * _RUNS, _RUNS + 1)
    shown: dict[str, Any] = {"choices": choices, "kind": kind, "state": status, "page": page, "size": _RUNS}
    return render(visit, "runs/list.html", words=run_labels, runs=found, **shown)


@router.get("/runs/{id}")
def run_page(
    visit: Visit, choices: PageFilters, id: str, find: str = "", doubtful: bool = False, page: PageNumber = 1
) -> HTMLResponse:
    workspace = visit.workspace
    record = runs_of(workspace).find(id)
    run: Any = describe_run(workspace, record)
    is_running = run.status == "running"
    shown: dict[str, Any] = {
        "run": run,
        "choices": choices,
        "progress": overview.progress(workspace, record) if run.status in ("running", "stopped", "failed") else {},
        "reading": run.report and not is_running and partial(render_reading, run.report, f"/runs/{record.id}/page"),
        "changeable": changeable_inputs(run.report) if run.report else (),
        "wording": table_labels if run.kind == "batch" else plan_labels,
        "raised_limits": overview.raised_limits(record),
        "may_change_documents": overview.may_steer(workspace, record) and takes_documents(record, bool(run.versions)),
        "most": UPLOAD_LIMITS,
        "undone": undone(workspace, [run]) if run.kind == "ask" else (),
    }
    if run.kind == "research" and run.report:
        may_ask = overview.may_steer(workspace, record) and (bool(record.models) or overview.has_model(workspace))
        shown |= {"answers": answers_of(workspace.db, record.id), "render_answer": render_answer}
        shown |= {"may_ask": may_ask, "longest_question": LONGEST_QUESTION}
    if run.kind == "batch" and run.table and not is_running:
        rows = [row for row in run.table.rows if not doubtful or _is_doubtful(row)]
        rows = [row for row in rows if _mentions(row, find)] if find else rows
        size = min(_MOST_ROWS, _CELLS // len(run.table.columns))
        shown |= {"rows": rows[(page - 1) * size : page * size], "total": len(rows), "page": page, "size": size}
        shown |= {"find": find, "doubtful": doubtful}
    return _about(visit, record, run.kind, **shown)


@router.get("/runs/{id}/price")
def price(
    visit: Visit,
    id: str,
    parts: Annotated[str, Query(max_length=2000)] = "",
    max_calls: float | None = None,
    max_tokens: float | None = None,
    max_usd: float | None = None,
    max_seconds: float | None = None,
) -> HTMLResponse:
    """For the plan as it is being edited, under the limits that are being typed."""
    record = runs_of(visit.workspace).find(id)
    typed = {"calls": max_calls, "tokens": max_tokens, "usd": max_usd, "seconds": max_seconds}
    given: dict[str, Any] = {name: most for name, most in typed.items() if most is not None and most >= 0}
    limits = replace(record.limits, **given)
    return _about(visit, record, "price", estimate=price_of_edit(visit.workspace, record, parts.split()), limits=limits)


@router.get("/runs/{id}/page")
def page_picture(
    visit: Visit, id: str, passage: str, quote: Annotated[list[str] | None, Query()] = None, value: str = ""
) -> Response:
    return Response(cited_page(visit.workspace, id, passage, quote or (), value), media_type="image/png")


@router.get("/runs/{id}/trace")
def trace(visit: Visit, choices: PageFilters, id: str, page: PageNumber = 1) -> HTMLResponse:
    workspace = visit.workspace
    record, zone = runs_of(workspace).find(id), workspace.settings.zone
    return _about(
        visit,
        record,
        "trace",
        choices=choices,
        steps=steps_of(workspace.db, record.id),
        most_steps=_STEPS,
        calls=overview.model_calls(workspace, record, (page - 1) * _CALLS, _CALLS),
        time_of=lambda moment: f"{datetime.fromisoformat(moment).astimezone(zone):%H:%M:%S}",
        page=page,
        size=_CALLS,
    )


@router.get("/runs/{id}/call")
def model_call(visit: Visit, id: str, number: PageNumber = 1) -> HTMLResponse:
    record = runs_of(visit.workspace).find(id)
    for call in overview.model_calls(visit.workspace, record, number - 1, 1):
        return render(visit, "runs/model_call.html", words=run_labels, call=call, number=number)
    raise RumboError(
        "unknown_call",
        f"Run {record.id} has no model call {number}. Choose one from its trace.",
        f"La ejecución {record.id} no tiene la llamada {number}. Elige una de su traza.",
    )


@router.get("/report/reading.css")
def reading_style() -> Response:
    return Response(shared_file("reading.css"), media_type="text/css")


@router.get("/report/reading.js")
def reading_script() -> Response:
    return Response(shared_file("reading.js"), media_type="text/javascript")


def _about(visit: Visit, record: RunRecord, template: str, **shown: Any) -> HTMLResponse:
    workspace = visit.workspace
    shown |= {"glance": overview.run_summary(workspace, record), "may_steer": overview.may_steer(workspace, record)}
    return render(visit, f"runs/{template}.html", words=run_labels, record=record, **shown)


def _is_doubtful(row: Row) -> bool:
    doubts = (cell.warning or cell.votes or cell.status in ("not_found", "undecided") for cell in row.cells.values())
    return row.status == "failed" or bool(row.searched) or any(doubts)


def _mentions(row: Row, text: str) -> bool:
    texts = (row.item, row.text, *(each for cell in row.cells.values() for each in (cell.value, cell.quote)))
    return text.strip().casefold() in "\n".join(filter(None, texts)).casefold()
