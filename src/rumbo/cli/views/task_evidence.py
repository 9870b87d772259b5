"""A task's evidence in the terminal."""

from collections.abc import Sequence

from rumbo.cli.screen import Screen
from rumbo.cli.views.outcomes import conduct
from rumbo.cli.views.outcomes import show_outcome as mark_task_reviewed
from rumbo.messages import say
from rumbo.operations.project.task_evidence import EvidenceInfo

__all__ = ["conduct", "mark_task_reviewed"]


def show_evidence(task: str, evidence: Sequence[EvidenceInfo], screen: Screen) -> None:
    if evidence:
        screen.line((say("Evidence", "Evidencia"), "bold"), (f"  rumbo runs show {evidence[0].run}", "dim"))
    for each in evidence:
        screen.line("• ", each.text, indent=2)
        for place in dict.fromkeys(", ".join(filter(None, (c.source, c.locator))) for c in each.citations):
            screen.line((place, "dim"), indent=4)
        if each.now:
            screen.line((say("The report now says: ", "Ahora el informe dice: ") + each.now, "yellow"), indent=4)
        elif each.changed:
            screen.line((say("The report no longer cites this.", "El informe ya no lo cita."), "yellow"), indent=4)
    if any(each.changed for each in evidence):
        screen.line(
            say("When you have seen to it: ", "Cuando lo hayas revisado: "), (f"rumbo task reviewed {task}", "bold")
        )
