"""How each kind of run looks in the terminal. The module named after a kind has its VIEW."""

from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any, Generic, TypeVar

from rumbo.cli.screen import Screen
from rumbo.messages import say
from rumbo.operations.runs.results import Run
from rumbo.operations.runs.trace_labels import duration_text
from rumbo.runs.spending import describe_range, describe_spending, limit_warning

R = TypeVar("R", bound=Run)

_MOST_UNREADABLE = 10


class RunView(ABC, Generic[R]):
    extension: str | None = None
    """Of the text that the plan is edited as. With none, the prompt offers no edit."""
    checks_edits = False
    """Whether an edit comes back as the plan's next version, to be seen with its review before it is approved."""

    def takes_feedback(self, run: R) -> bool:
        return True

    @abstractmethod
    def show_plan(self, run: R, screen: Screen) -> None:
        """What waits for approval, with its price."""

    @abstractmethod
    def show_result(self, run: R, screen: Screen) -> None:
        """What a finished run made, when it was not saved to a file."""

    def show_revised(self, run: R, screen: Screen) -> None:
        """A finished run, just after `runs revise` or `runs refresh`."""
        self.show_result(run, screen)

    def show_next(self, run: R, screen: Screen) -> None:
        """Under the status line, in any status: warnings, and what can be done with the result."""

    def plan_as_text(self, run: R) -> str:
        raise NotImplementedError

    def plan_from_text(self, text: str) -> Any:
        """What `runs approve` takes as its `plan`."""
        raise NotImplementedError


def view_of(run: Run) -> RunView[Any]:
    view: RunView[Any] = import_module(f"{__name__}.{run.kind}").VIEW
    return view


def show_unreadable(run: Run, screen: Screen) -> None:
    for each in run.unreadable[:_MOST_UNREADABLE]:
        screen.line((each.text, "yellow"))
    if (rest := len(run.unreadable) - _MOST_UNREADABLE) > 0:
        screen.line((say(f"{rest} more could not be read.", f"No se pudieron leer otros {rest}."), "yellow"))


def show_price(run: Run, screen: Screen) -> None:
    """The estimate of a run that has a model, and whether its limits can hold it."""
    estimate = run.estimate
    duration = duration_text(estimate.seconds)
    spending = describe_spending(estimate.calls, estimate.tokens, estimate.usd)
    screen.line(say(f"Estimate with {run.model}", f"Estimación con {run.model}") + f": {spending} · {duration}")
    if spread := describe_range(estimate):
        screen.line((str(spread), "dim"))
    if estimate.usd is None:
        unpriced = say(
            "With no known price, --max-usd cannot stop it; --max-tokens can.",
            "Sin precio conocido, --max-usd no puede pararla; --max-tokens sí.",
        )
        screen.line((unpriced, "dim"))
    if warning := limit_warning(run.kind, estimate, run.limits):
        screen.warn(str(warning))
