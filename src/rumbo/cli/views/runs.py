"""Runs in the terminal, and the prompt at which a plan is approved, edited or cancelled."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from rumbo.cli.call import Call
from rumbo.cli.screen import YES, Screen
from rumbo.cli.views.kinds import view_of
from rumbo.cli.views.report import show_answer
from rumbo.errors import RumboError
from rumbo.language.words import fold
from rumbo.messages import say
from rumbo.operations.runs import lifecycle
from rumbo.operations.runs.follow_up import FollowUp
from rumbo.operations.runs.lifecycle import Exported, Listed
from rumbo.operations.runs.results import KIND_NAMES, Run
from rumbo.operations.runs.trace_labels import duration_text, outcome_text, step_text
from rumbo.runs.errors import STATUS_NAMES
from rumbo.runs.spending import describe_usage
from rumbo.runs.trace import Trace

if TYPE_CHECKING:
    from rumbo.operations.runs.graphs import Drawing

ONLY_SHOW = ("runs show",)
"""Showing a failed run is no failure."""

_COLOURS = {
    "awaiting_approval": "yellow",
    "running": "cyan",
    "done": "green",
    "stopped": "yellow",
    "failed": "red",
}
_DETAILS = 4


APPROVE = (*YES, "a", "approve", "aprobar")
CANCEL = ("c", "cancel", "cancelar")
LATER = ("l", "later", "luego")


def execute(call: Call) -> Any:
    """For any operation that starts or advances a run: a plan that waits is put to the person at once."""
    if call.operation.name == "runs edit" and (editable := _plan_to_edit(call)):
        return ask_for_approval(editable, call, first_choice="edit")
    result = call.run()
    if call.screen.can_ask and isinstance(result, Run) and call.operation.name not in ONLY_SHOW:
        return ask_for_approval(result, call)
    return result


def _plan_to_edit(call: Call) -> Run | None:
    """The run whose plan is to be opened in the editor: none if a plan was given, or nobody is at the prompt."""
    from rumbo.operations.runs.plan import PlanRun

    run = lifecycle.show_run(call.workspace, call.arguments["run"])
    is_editable = isinstance(run, PlanRun) and run.status in ("awaiting_approval", "done")
    return run if is_editable and call.screen.can_ask and "plan" not in call.arguments else None


def show_run(run: Run, screen: Screen) -> None:
    if run.status == "awaiting_approval":
        show_approval_commands(run, screen)
    elif run.status == "done" and not run.files:
        view_of(run).show_result(run, screen)
    _show_outcome(run, screen)


research = plan = batch = retry = approve_run = resume_run = cancel_run = edit_run = show_run


def show_approval_commands(run: Run, screen: Screen) -> None:
    """Under what waits for approval, unless the person has just seen that at the prompt."""
    view, version = view_of(run), f" --version {run.version}"
    if not screen.has_asked:
        view.show_plan(run, screen)
    for is_offered, label, command in (
        (True, say("Approve it:", "Apruébalo:"), f"approve {run.run}{version}"),
        (view.checks_edits, say("Edit it:", "Edítalo:"), f"edit {run.run}"),
        (view.takes_feedback(run), say("Change it:", "Cámbialo:"), f'revise {run.run} "…"'),
        (True, say("Refuse it:", "Recházalo:"), f"cancel {run.run}"),
    ):
        if is_offered:
            screen.line(f"{label:13}", (f"rumbo runs {command}", "bold"))


def revise_run(run: Run, screen: Screen) -> None:
    if run.status != "done":
        show_run(run, screen)
        return
    if run.unchanged:
        screen.line("• ", say("Nothing changed.", "No ha cambiado nada."))
    else:
        view_of(run).show_revised(run, screen)
    _show_outcome(run, screen)


refresh_run = revise_run


def assume_in_run(run: Run, screen: Screen) -> None:
    assert run.report
    view_of(run).show_revised(run, screen)
    outdated = [each.text for section in run.report.sections for each in section.sentences if each.outdated]
    if outdated:
        screen.line()
        screen.line(
            (
                say(
                    "To review, as they rested on the old figures",
                    "Por revisar, pues se apoyaban en las cifras anteriores",
                ),
                "bold",
            )
        )
        for text in outdated:
            screen.line("• ", text)
        feedback = say("Rewrite what is marked to review", "Reescribe lo marcado por revisar")
        screen.line((f'rumbo runs revise {run.run} "{feedback}"', "dim"))
    _show_outcome(run, screen)


def list_runs(runs: list[Listed], screen: Screen) -> None:
    if not runs:
        screen.line(
            say(
                'No runs yet. Start one: rumbo research "…"',
                'Aún no hay ejecuciones. Empieza una: rumbo research "…"',
            )
        )
        return
    screen.table(
        [
            say("Run", "Id"),
            say("Kind", "Tipo"),
            say("Started", "Inicio"),
            say("Status", "Estado"),
            say("Topic", "Tema"),
        ],
        [
            [
                each.run,
                str(KIND_NAMES[each.kind]),
                f"{each.created:%Y-%m-%d %H:%M}",
                (str(STATUS_NAMES[each.status]), _COLOURS.get(each.status, "dim")),
                each.topic,
            ]
            for each in runs
        ],
    )


def trace_run(trace: Trace, screen: Screen) -> None:
    entries = [(step.at, f"{step.section}: {step.stage}", "", step.details) for step in trace.steps]
    for call in trace.calls:
        spent = f"{call.input_tokens} → {call.output_tokens} tokens · {duration_text(call.seconds or 0)}"
        text = " · ".join([call.model, step_text(call.step), spent, outcome_text(call.outcome)])
        details = tuple(filter(None, [call.error]))
        entries.append((datetime.fromisoformat(call.started), text, "cyan", details))
    zone = trace.steps[0].at.tzinfo if trace.steps else None
    for at, text, style, details in sorted(entries, key=lambda entry: entry[0]):
        screen.line((f"{at.astimezone(zone):%H:%M:%S}  ", "dim"), (text, style))
        more = [f"… +{len(details) - _DETAILS}"] if len(details) > _DETAILS else []
        for detail in [*details[:_DETAILS], *more]:
            screen.line((detail, "dim"), indent=12)
    usage = trace.usage
    if usage.has_spent:
        screen.line(str(describe_usage(usage)))


def export_run(exported: Exported, screen: Screen) -> None:
    screen.line(say("Saved: ", "Guardado: "), (exported.file, "bold"))


def _show_outcome(run: Run, screen: Screen) -> None:
    usage, status = run.usage, str(STATUS_NAMES[run.status])
    spent = describe_usage(usage)
    screen.line()
    screen.line(
        (say(f"Run {run.run}: ", f"Ejecución {run.run}: "), "dim"),
        (status, _COLOURS.get(run.status, "dim")),
        (f" · {spent}" if usage.has_spent else "", "dim"),
    )
    for file in run.files:
        screen.line(say("Saved: ", "Guardado: "), (file, "bold"))
    view_of(run).show_next(run, screen)
    if run.error:
        screen.note(run.error.message, "red" if run.status == "failed" else "yellow")
        if run.status in ("stopped", "failed") and not run.error.code.startswith("nothing_"):
            screen.note(say("Go on with: ", "Continúa con: ") + f"rumbo runs resume {run.run}")
    if run.versions and run.status in ("stopped", "failed"):
        keep = say("Or keep the earlier version: ", "O quédate con la versión anterior: ")
        screen.note(f"{keep}rumbo runs cancel {run.run}")


def ask_run(follow_up: FollowUp, screen: Screen) -> None:
    show_answer(follow_up.answer, screen)
    screen.line()
    screen.line((str(describe_usage(follow_up.usage)), "dim"))


def graph(drawing: "Drawing", screen: Screen) -> None:
    click.echo(drawing.text)  # Wrapping would break its lines.


def ask_for_approval(run: Run, call: Call, first_choice: str = "") -> Run:
    """Asks until the plan is approved, cancelled or left for later."""
    screen, shown, edit = call.screen, 0, _EditorText()
    en, es = ("[e]dit, ", "[e]ditar, ") if view_of(run).extension else ("", "")
    if view_of(run).takes_feedback(run):
        en, es = f"{en}give [f]eedback, ", f"{es}[p]edir cambios, "
    if first_choice:
        version, run = run.version, _try_choice(first_choice, run, call, edit)
        shown = version if edit.text else 0
    while run.status == "awaiting_approval":
        if shown != run.version:
            view_of(run).show_plan(run, screen)
            shown, edit = run.version, _EditorText()
        choice = fold(
            screen.ask(
                say(
                    f"[a]pprove, {en}decide [l]ater or [c]ancel",
                    f"[a]probar, {es}decidir [l]uego o [c]ancelar",
                )
            )
        )
        if choice in (*LATER, "n", "no"):
            break
        run = _try_choice(choice, run, call, edit)
    return run


class _EditorText:
    """What was typed in the editor, so that a mistake in it does not lose the rest."""

    text: str | None = None


def _try_choice(choice: str, run: Run, call: Call, edit: _EditorText) -> Run:
    try:
        return _apply_choice(choice, run, call, edit)
    except RumboError as error:
        call.screen.warn(error.message)
        if run.status == "done":  # No prompt follows, from which to go back to the editor.
            if not call.screen.confirm(say("Edit it again?", "¿Lo editas de nuevo?")):
                raise RumboError("declined", "Nothing was changed.", "No se ha cambiado nada.") from None
            return _try_choice(choice, run, call, edit)
        return lifecycle.show_run(call.workspace, run.run)
    finally:
        call.screen.end_progress()


def _apply_choice(choice: str, run: Run, call: Call, edit: _EditorText) -> Run:
    workspace = call.workspace
    if choice in APPROVE:
        return lifecycle.approve_run(workspace, run.run, version=run.version)
    if choice in CANCEL:
        return lifecycle.cancel_run(workspace, run.run)
    if choice in ("e", "edit", "editar") and view_of(run).extension:
        return _approve_edit(run, call, edit)
    if choice in ("f", "feedback", "p", "pedir") and view_of(run).takes_feedback(run):
        feedback = call.screen.ask(say("What should change?", "¿Qué debe cambiar?"))
        return lifecycle.revise_run(workspace, run.run, feedback, version=run.version)
    return run


def _approve_edit(run: Run, call: Call, edit: _EditorText) -> Run:
    view = view_of(run)
    assert view.extension
    try:
        typed = click.edit(edit.text or view.plan_as_text(run), extension=view.extension)
    except click.ClickException as error:
        raise RumboError("no_editor", f"{error.message}. Set EDITOR.", f"{error.message}. Define EDITOR.") from None
    edit.text = typed or edit.text
    if typed and view.checks_edits:
        return lifecycle.edit_run(call.workspace, run.run, view.plan_from_text(typed), version=run.version)
    if not typed or not call.screen.confirm(say("Approve your edit?", "¿Apruebas tu versión?")):
        return run
    return lifecycle.approve_run(call.workspace, run.run, plan=view.plan_from_text(typed), version=run.version)
