"""Projects in the terminal, and the commands that fill or write out a whole one: import, export and applying a plan."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rumbo.cli.call import Call
from rumbo.cli.screen import Screen
from rumbo.cli.views import outcomes
from rumbo.cli.views.outcomes import show_outcome
from rumbo.language.money import money_text
from rumbo.messages import say

if TYPE_CHECKING:
    from rumbo.operations.project.projects import ProjectSummary
    from rumbo.operations.project.rules import RuleSummary
    from rumbo.operations.project.transfer import Exported

add_project = edit_project = remove_project = import_file = apply_run = show_outcome
add_rule = remove_rule = show_outcome


def execute(call: Call) -> Any:
    if call.operation.name == "export":
        return call.run()
    if call.operation.name == "import":  # From Python an import applies at once; a command shows it first.
        return outcomes.execute(call, yes=call.arguments.get("yes", False))
    return outcomes.execute(call)


def export_file(result: "Exported", screen: Screen) -> None:
    counts = say(
        f"people: {result.people}, tasks: {result.tasks}, events: {result.events}",
        f"personas: {result.people}, tareas: {result.tasks}, eventos: {result.events}",
    )
    screen.line(say(f"Wrote {result.path}", f"Se ha escrito {result.path}"), (f" ({counts})", "dim"))
    for warning in result.warnings:
        screen.warn(f"! {warning.message}")


def list_projects(projects: "Sequence[ProjectSummary]", screen: Screen) -> None:
    if projects:
        en, es = (
            "Id|Project|Open|Done|Finish|Due|Cost|Budget",
            "Id|Proyecto|Abiertas|Completadas|Fin|Vence|Coste|Presupuesto",
        )
        rows = list(map(_project_row, projects))
        used = [at for at in range(len(rows[0])) if at < 5 or any(row[at][0] for row in rows)]
        screen.table([say(en, es).split("|")[at] for at in used], [[row[at] for at in used] for row in rows])
        for each in projects:
            if each.costs and each.costs.gaps:
                screen.line((f"{each.name}. {each.costs.gaps}", "dim"))
    else:
        screen.line(say("No projects. Use “rumbo project add”.", "No hay proyectos. Usa «rumbo project add»."))


def _project_row(project: "ProjectSummary") -> list[tuple[str, str]]:
    plain = (project.id, project.name, str(project.open_tasks), str(project.done_tasks), str(project.finish or ""))
    cost, budget = ("" if each is None else money_text(each) for each in (project.cost, project.budget))
    is_partial, is_over = (bool(project.costs.gaps), bool(project.costs.over)) if project.costs else (False, False)
    due = (str(project.due or ""), "red" * project.at_risk)
    return [*((text, "") for text in plain), due, ("≥ " * is_partial + cost, "red" * is_over), (budget, "")]


def list_rules(rules: "Sequence[RuleSummary]", screen: Screen) -> None:
    if not rules:
        screen.line(say("No rules. Use “rumbo rule add”.", "No hay reglas. Usa «rumbo rule add»."))
    for rule in rules:
        is_kept = rule.checked and (rule.examples or not rule.work)
        mark = ("✗", "red") if rule.breaches else ("✓", "green") if is_kept else ("?", "yellow")
        nowhere = say("all projects", "todos los proyectos") if rule.everywhere else say("no project", "sin proyecto")
        notes = [rule.project or nowhere, *([] if rule.checked else [say("not checked", "sin comprobar")])]
        screen.line(mark, " ", (rule.id, "cyan"), " ", (rule.meaning, "bold"), (f"  {' · '.join(notes)}", "dim"))
        if rule.work:
            titles = ", ".join([*rule.examples, *["…"] * (rule.covers > len(rule.examples))])
            screen.line((titles or say("no open task yet", "aún sin tareas abiertas"), "dim"), indent=4)
        for breach in rule.breaches:
            screen.line((breach, "red"), indent=4)
