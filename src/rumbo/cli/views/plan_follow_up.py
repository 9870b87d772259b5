"""Editing and applying a plan in the terminal."""

from typing import Any

from rumbo.cli.call import Call
from rumbo.cli.views import outcomes, runs
from rumbo.cli.views.approval import ask_for_approval
from rumbo.operations.runs.lifecycle import show_run
from rumbo.operations.runs.plan import PlanRun

edit_run = runs.show_run
apply_run = outcomes.show_outcome


def conduct(call: Call) -> Any:
    if call.operation.name == "runs apply":
        return outcomes.conduct(call)
    run = show_run(call.workspace, call.arguments["run"])
    is_editable = isinstance(run, PlanRun) and run.status in ("awaiting_approval", "done")
    if "plan" in call.arguments or not (call.screen.can_ask and is_editable):
        return runs.conduct(call)
    return ask_for_approval(run, call, first_choice="edit")
