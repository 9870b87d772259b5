"""Taking the person's answer to a plan at the prompt."""

import click

from rumbo.cli.call import Call
from rumbo.cli.screen import YES
from rumbo.cli.views.kinds import view_of
from rumbo.errors import RumboError
from rumbo.language.words import fold
from rumbo.messages import say
from rumbo.operations.runs import lifecycle
from rumbo.operations.runs.results import Run

APPROVE = (*YES, "a", "approve", "aprobar")
CANCEL = ("c", "cancel", "cancelar")
LATER = ("l", "later", "luego")


def ask_for_approval(run: Run, call: Call, first_choice: str = "") -> Run:
    """Asks until the plan is approved, cancelled or left for later."""
    screen, shown, edit = call.screen, 0, _Edit()
    en, es = ("[e]dit, ", "[e]ditar, ") if view_of(run).extension else ("", "")
    if view_of(run).takes_feedback(run):
        en, es = f"{en}give [f]eedback, ", f"{es}[p]edir cambios, "
    if first_choice:
        version, run = run.version, _try(first_choice, run, call, edit)
        shown = version if edit.text else 0
    while run.status == "awaiting_approval":
        if shown != run.version:
            view_of(run).show_plan(run, screen)
            shown, edit = run.version, _Edit()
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
        run = _try(choice, run, call, edit)
    return run


class _Edit:
    """What was typed in the editor, so that a mistake in it does not lose the rest."""

    text: str | None = None


def _try(choice: str, run: Run, call: Call, edit: _Edit) -> Run:
    try:
        return _act(choice, run, call, edit)
    except RumboError as error:
        call.screen.warn(error.message)
        if run.status == "done":  # No prompt follows, from which to go back to the editor.
            if not call.screen.confirm(say("Edit it again?", "¿Lo editas de nuevo?")):
                raise RumboError("declined", "Nothing was changed.", "No se ha cambiado nada.") from None
            return _try(choice, run, call, edit)
        return lifecycle.show_run(call.workspace, run.run)
    finally:
        call.screen.end_progress()


def _act(choice: str, run: Run, call: Call, edit: _Edit) -> Run:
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


def _approve_edit(run: Run, call: Call, edit: _Edit) -> Run:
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
