"""A user's own workflow in the terminal."""

import json
from typing import Any

from rumbo.cli.screen import Screen
from rumbo.cli.views.kinds import RunView
from rumbo.operations.runs.user_workflows import WorkflowRun


class WorkflowView(RunView[WorkflowRun]):
    def show_plan(self, run: WorkflowRun, screen: Screen) -> None:
        assert run.plan
        screen.line((run.plan.question, "bold"), (f"  {run.topic}", "dim"))
        _show(run.plan.details, screen)
        screen.line()

    def show_result(self, run: WorkflowRun, screen: Screen) -> None:
        _show(run.result, screen)


def _show(value: Any, screen: Screen) -> None:
    if isinstance(value, dict):
        for name, each in value.items():
            screen.line((f"{name}: ", "dim"), _text(each))
    elif value is not None:
        screen.line(_text(value))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


VIEW = WorkflowView()
