"""A levelled plan in the terminal: what moves, the chart, and what sets the finish."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.cli.views.gantt import draw_chart
from rumbo.cli.views.outcomes import OTHER_HOURS, after_asking, and_more, show_changes, show_outcome, show_readings
from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.operations.project.results import ChangeInfo, Outcome
from rumbo.operations.scheduling.results import StepInfo, cause_text
from rumbo.operations.scheduling.schedule import Chart, Schedule, WhatIf
from rumbo.project.labels import day_text

_MOST_CHANGES, _MOST_ROWS, _MOST_STEPS, _MOST_WARNINGS = 15, 40, 12, 10


def conduct(call: Call) -> Any:
    try:
        return call.run()
    except RumboError as error:
        if error.code != "needs_confirmation" or call.screen.as_json:
            raise
        preview = Schedule(**error.result)
        _show_plan(preview, call.screen)
        error.result = vars(_bare(preview))
        return after_asking(call, error)


def schedule(result: Schedule | None, screen: Screen) -> None:
    if result:
        _show_plan(result, screen)
        show_outcome(_bare(result), screen)


def what_if(result: WhatIf, screen: Screen) -> None:
    _show_plan(result, screen)
    screen.line((say("Only a supposition: nothing was saved.", "Solo es un supuesto: no se ha guardado nada."), "dim"))


def gantt(chart: Chart, screen: Screen) -> None:
    show_readings(chart.readings, screen)
    draw_chart(chart.tasks, screen, window=(chart.start, chart.end))
    if not chart.tasks:
        screen.line(
            say(
                "No open task has dates there. “rumbo schedule” gives them dates.",
                "No hay tareas abiertas con fechas ahí. «rumbo schedule» les pone fechas.",
            )
        )


def _bare(result: Schedule) -> Outcome:
    """All that is left to say once the plan has been shown."""
    return Outcome(result.applied, result.id, [], [], [])


def _show_plan(plan: Schedule | WhatIf, screen: Screen) -> None:
    show_readings(plan.readings, screen)
    if plan.finish is None:
        screen.line(say("There are no open tasks.", "No hay tareas abiertas."))
        return
    _show_moves(plan.changes, screen)
    draw_chart(plan.tasks, screen, critical={step.task for step in plan.chain}, most=_MOST_ROWS)
    screen.line()
    _show_chain(plan.chain, screen)
    for warning in plan.warnings[:_MOST_WARNINGS]:
        screen.warn(f"! {warning.message}")
    if (more := len(plan.warnings) - _MOST_WARNINGS) > 0:
        screen.warn(and_more(more))
    finish = day_text(plan.finish)
    before = plan.baseline_finish if isinstance(plan, WhatIf) else None
    verdict = (
        say("No plan does better.", "No hay un plan mejor.")
        if plan.optimal
        else say("It is the best plan found.", "Es el mejor plan encontrado.")
    )
    headline = say(f"Finishes on {finish.en}", f"Termina el {finish.es}") + _difference(plan.finish, before)
    screen.line((f"{headline}.", "bold"), " ", verdict)


def _difference(finish: date, before: date | None) -> str:
    if before is None:
        return ""
    if finish == before:
        return say(", as it would anyway", ", igual que sin ese cambio")
    days, was = abs((finish - before).days), day_text(before)
    en, es = ("later", "después") if finish > before else ("sooner", "antes")
    s = "s" * (days > 1)
    return say(f", {days} day{s} {en} than {was.en}", f", {days} día{s} {es} del {was.es}")


def _show_moves(changes: Sequence[ChangeInfo], screen: Screen) -> None:
    tasks = (change for change in changes if change.kind == "task")
    if moves := sorted(tasks, key=lambda change: "start" not in change.after):
        headings = say("Id|Task|Was|New dates", "Id|Tarea|Antes|Fechas nuevas").split("|")
        same = str(OTHER_HOURS)
        rows = [
            ((c.id, "cyan"), c.name, (_days(c.before, ""), "dim"), _days(c.after, same)) for c in moves[:_MOST_CHANGES]
        ]
        screen.table(headings, rows)
        if len(moves) > len(rows):
            screen.line((and_more(len(moves) - len(rows)), "dim"))
        screen.line()
    events = [change for change in changes if change.kind == "event"]
    for heading, group in (
        (
            say("Meetings that follow their task", "Reuniones que siguen a su tarea"),
            [c for c in events if c.before and c.after],
        ),
        (say("Work blocks", "Bloques de trabajo"), [c for c in events if not (c.before and c.after)]),
    ):
        if group:
            screen.line((heading, "bold"))
            show_changes(group, screen, _MOST_CHANGES)
            screen.line()


def _days(fields: dict[str, Any], if_unchanged: str) -> str:
    if "start" not in fields:
        return if_unchanged
    start, finish = fields["start"], fields["finish"]
    return "—" if start is None else str(start) if start == finish else f"{start} – {finish}"


def _show_chain(chain: Sequence[StepInfo], screen: Screen) -> None:
    screen.line((say("What sets the finish", "Qué marca el final"), "bold"))
    titles, hidden = {step.task: step.title for step in chain}, len(chain) - _MOST_STEPS
    for index, step in enumerate(chain):
        if hidden < 2 or not _MOST_STEPS // 2 <= index < _MOST_STEPS // 2 + hidden:
            title = " ".join(step.title.split())
            screen.line((step.task, "cyan"), f" {title}", (f"  {cause_text(step, titles)}", "dim"), indent=2)
        elif index == _MOST_STEPS // 2:
            screen.line((say(f"… {hidden} more …", f"… {hidden} más …"), "dim"), indent=2)
    screen.line()
