"""A batch in the terminal."""

from textwrap import shorten
from typing import Any

from rumbo.cli.screen import Screen, Span
from rumbo.cli.views.kinds import RunView, show_price, show_unreadable
from rumbo.messages import cut_short, say
from rumbo.operations.runs.batch import BatchRun
from rumbo.runs.spending import describe_spending, describe_usage
from rumbo.workflows.batch import labels
from rumbo.workflows.batch.plan import Plan
from rumbo.workflows.batch.table import Cell, Row, Scope, Table

_MOST_ROWS = 20
_LONGEST_CELL = 60
_COLOURS = {"quoted": "green", "not_found": "dim", "judged": "magenta", "written": "magenta", "undecided": "yellow"}


class BatchView(RunView[BatchRun]):
    extension = ".toml"

    def takes_feedback(self, run: BatchRun) -> bool:
        return bool(run.model)

    def show_plan(self, run: BatchRun, screen: Screen) -> None:
        assert run.plan
        assert run.scope
        version = say(f"  plan, version {run.version}", f"  plan, versión {run.version}")
        screen.line((run.plan.instruction, "bold"), (version, "dim"))
        screen.line()
        _show_columns(run.plan, screen)
        screen.line()
        screen.line((say("Trial", "Prueba"), "bold"))
        for row in run.trial:
            _show_row(row, run.plan, screen)
        screen.line()
        _show_scope(run.scope, screen)
        show_unreadable(run, screen)
        if run.model:
            show_price(run, screen)
            if run.table:
                spent = describe_usage(run.usage)
                screen.line(say(f"That includes what is already spent: {spent}", f"Incluye lo ya gastado: {spent}"))
            most = describe_spending(run.limits.calls, run.limits.tokens, run.limits.usd)
            minutes = round(run.limits.seconds / 60)
            screen.line((say("It stops at: ", "Se detiene en: ") + f"{most} · {minutes} min", "dim"))
        else:
            screen.line(
                say(
                    "No model is set, so each cell is the field or sentence that has its column's words, at no cost. "
                    "To choose one: rumbo setup",
                    "No hay modelo, así que cada celda es el campo o la frase que tiene las palabras de su columna, "
                    "sin coste. Para elegir uno: rumbo setup",
                )
            )
        screen.line()

    def show_result(self, run: BatchRun, screen: Screen) -> None:
        assert run.table
        table = run.table
        headings = [
            each.name if each.kind == "extracted" else f"{each.name} ({labels.KINDS[each.kind]})"
            for each in table.columns
        ]
        rows = [
            [row.item, *(_brief(row.cells.get(column.name)) for column in table.columns)]
            for row in table.rows[:_MOST_ROWS]
        ]
        screen.table([str(labels.ITEM), *headings], rows)
        if (rest := len(table.rows) - _MOST_ROWS) > 0:
            screen.line((say(f"… and {rest} more", f"… y {rest} más"), "dim"))

    def show_next(self, run: BatchRun, screen: Screen) -> None:
        if not (run.table and run.status == "done"):
            return
        _show_synthesis(run.table, screen)
        screen.line()
        if reused := sum(row.reused for row in run.table.rows):
            count = labels.counted(reused, run.table.by)
            screen.line((say(f"Unchanged, and not paid for again: {count}", f"Sin cambios ni coste: {count}"), "dim"))
        if run.table.failed:
            screen.line(say("Retry what failed: ", "Repite lo que falló: "), (f"rumbo retry {run.run}", "bold"))
        if run.files and all(file.lower().endswith(".csv") for file in run.files):
            only = say(
                "A CSV holds only the rows. With the synthesis: ", "Un CSV solo lleva las filas. Con la síntesis: "
            )
            screen.line((f"{only}rumbo runs export {run.run} {say('table', 'tabla')}.xlsx", "dim"))
        if not run.files:
            save = say("Save it, with its quotes: ", "Guárdala, con sus citas: ")
            screen.line((f"{save}rumbo runs export {run.run} {say('table', 'tabla')}.xlsx", "dim"))

    def plan_as_text(self, run: BatchRun) -> str:
        from rumbo.workflows.batch.plan_files import plan_as_toml

        assert run.plan
        return plan_as_toml(run.plan)

    def plan_from_text(self, text: str) -> Any:
        from rumbo.workflows.shared.plan_files import read_toml

        return read_toml(text)


def _show_columns(plan: Plan, screen: Screen) -> None:
    for number, column in enumerate(plan.columns, 1):
        screen.line(f"{number:>2}. ", (column.name, "bold"), (f"  {labels.KINDS[column.kind]}", "dim"))
        for detail in filter(None, [column.description, " | ".join(column.choices)]):
            screen.line(detail, indent=4)
    if plan.guidance:
        screen.line(say("Also: ", "Además: ") + plan.guidance)
    for route in plan.routes:
        details = " → ".join(filter(None, [route.when, route.instruction]))
        screen.line(f"{labels.ROUTE} ", (route.name, "bold"), f": {details}", (f"  {route.model or ''}", "dim"))


def _show_row(row: Row, plan: Plan, screen: Screen) -> None:
    screen.line((row.item, "bold"), (f"  {labels.ROUTE}: {row.route}" if row.route else "", "dim"), indent=2)
    if row.text:
        screen.line((shorten(row.text, 200, placeholder="…"), "dim"), indent=4)
    if note := labels.note_on(row):
        screen.line((note, "yellow"), indent=4)
    for column in plan.columns:
        if cell := row.cells.get(column.name):
            kind = "" if column.kind == "extracted" else f"  {labels.KINDS[column.kind]}"
            screen.line(f"{column.name}: ", (labels.value_of(cell), _COLOURS[cell.status]), (kind, "dim"), indent=4)
            quote = say(f"“{cell.quote}”", f"«{cell.quote}»") if cell.quote not in (None, cell.value) else None
            if ground := " · ".join(filter(None, [quote, None if row.locator else cell.locator, cell.reason])):
                screen.line((ground, "dim"), indent=6)
            for doubt in labels.doubts_about(cell):
                screen.line((doubt, "yellow"), indent=6)


def _show_scope(scope: Scope, screen: Screen) -> None:
    parts = [
        labels.counted(scope.items, scope.by),
        scope.reused and say(f"{scope.reused} unchanged, at no cost", f"{scope.reused} sin cambios ni coste"),
        scope.long
        and say(f"{scope.long} too long to read whole, to be searched", f"{scope.long} con búsqueda, por extensión"),
        scope.votes > 1 and say(f"{scope.votes} votes each", f"{scope.votes} votos por elemento"),
    ]
    screen.line(say("In all: ", "En total: ") + " · ".join(str(part) for part in parts if part))
    if earlier := scope.same_columns_as:
        same = say(
            f"The columns are those of run {earlier}. --fresh starts over.",
            f"Las columnas son las de la ejecución {earlier}. Con --fresh se empieza de cero.",
        )
        screen.line((same, "dim"))


def _show_synthesis(table: Table, screen: Screen) -> None:
    for title, lines in labels.parts_of(table.synthesis):
        screen.line()
        screen.line((title, "bold"))
        for line in lines:
            screen.line("• ", line)


def _brief(cell: Cell | None) -> Span:
    text = cut_short(labels.value_of(cell), _LONGEST_CELL)
    if cell is None:
        return text, "red"
    return (f"{text} (?)", "yellow") if labels.doubts_about(cell) else (text, _COLOURS[cell.status])


VIEW = BatchView()
