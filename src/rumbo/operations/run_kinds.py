"""What each kind of run adds to the operations that all runs share."""

from abc import ABC, abstractmethod
from importlib import import_module
from typing import TYPE_CHECKING, Any

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.operations.core.workspace import Workspace
from rumbo.runs import errors
from rumbo.runs.record import Answer, Json, RunRecord

if TYPE_CHECKING:
    from rumbo.operations.runs.parameters import Paths
    from rumbo.operations.runs.results import Run
    from rumbo.runs.advance import Workflow

# Each module has a KIND. They are named, not imported, so that a command loads only the one that it needs.
_MODULES = {
    "research": "rumbo.operations.research_runs",
    "plan": "rumbo.operations.plan_runs",
    "batch": "rumbo.operations.batch_runs",
    "workflow": "rumbo.operations.runs.user_workflows",
    "ask": "rumbo.assistant.turn_runs",
    "call": "rumbo.mcp.waiting_calls",
}
KIND_NAMES = {
    "research": Message("Report", "Informe"),
    "plan": Message("Plan", "Plan"),
    "batch": Message("Table", "Tabla"),
    "ask": Message("Assistant", "Asistente"),
    "call": Message("Another agent's request", "Petición de otro agente"),
    "workflow": Message("Workflow", "Flujo de trabajo"),
}


class Kind(ABC):
    @abstractmethod
    def workflow(self, workspace: Workspace, record: RunRecord) -> "Workflow":
        """What advances the run."""

    @abstractmethod
    def describe(self, workspace: Workspace, record: RunRecord) -> "Run":
        """The run with its plan and its result."""

    def edited_plan(self, edit: Any, record: RunRecord) -> Json:
        """The person's own version of the plan, from a file or a mapping, once it is checked."""
        raise RumboError(
            "not_editable",
            f"Run {record.id} has no plan to edit. Approve it as it is, or cancel it.",
            f"La ejecución {record.id} no tiene un plan que editar. Apruébala tal cual o cancélala.",
        )

    def answer(self, workspace: Workspace, record: RunRecord, edit: Any, feedback: str | None) -> Answer:
        """What a waiting run is told: feedback, or else approval, perhaps of an edit."""
        return Answer(feedback, None if edit is None else self.edited_plan(edit, record))

    def cancelled(self, workspace: Workspace, record: RunRecord) -> None:  # noqa: B027
        """Drops whatever a cancelled run would leave behind."""

    def errand(self, workspace: Workspace, record: RunRecord, feedback: str | None) -> Json:
        """What another lap of a finished run is to do: follow the feedback or, with none, reread the sources."""
        raise errors.no_report(record)

    def left_by_outage(self, workspace: Workspace, record: RunRecord) -> Json | None:
        """The errand that would redo what an outage kept out of a finished run's result, if it kept anything out."""
        return None

    def destinations(self, out: "Paths") -> tuple[str, ...]:
        """Absolute paths that the result can be written to."""
        from rumbo.operations.runs.parameters import destinations

        return destinations(out)

    def spare_sources(self, workspace: Workspace, record: RunRecord, path: str) -> None:  # noqa: B027
        """Refuses a file that the result must not replace, even with the person's consent."""

    def save(self, workspace: Workspace, record: RunRecord, path: str, version: int | None) -> int:
        """Writes that version of the result, or the latest, and says which it was."""
        raise errors.no_report(record, version)


def kind_of(record: RunRecord) -> Kind:
    kind: Kind = import_module(_MODULES[record.kind]).KIND
    return kind
