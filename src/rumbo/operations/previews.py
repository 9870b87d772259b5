"""Changes that were previewed and still wait for a yes."""

from dataclasses import dataclass
from typing import Annotated

from rumbo.errors import RumboError
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.changes import CHANGES_SHOWN, Entry, MostChanges, entry_of
from rumbo.operations.project.editing import editing
from rumbo.operations.project.snapshot import Look, looking
from rumbo.project.journal import Summary
from rumbo.project.names import checked

PreviewId = Annotated[str, About("The preview's id", "El id de la vista previa")]


@dataclass(frozen=True)
class Discarded:
    id: str


@operation(
    "preview list",
    Effect.READS,
    "List your previews that wait for a yes, latest first.",
    "Lista tus vistas previas que esperan un sí, de más a menos reciente.",
    key="previews",
    person_only=True,
)
def list_previews(app: Workspace) -> list[Entry]:
    with looking(app) as look:
        # The assistant's drafts are approved with the turn that made them.
        waiting = (each for each in look.journal.previews(look.me, CHANGES_SHOWN) if each.count)
        return [entry_of(look, each) for each in waiting if each.change_set.proposal.action != "ask"]


@operation(
    "preview show",
    Effect.READS,
    "Show all that a preview would change.",
    "Muestra todo lo que cambiaría una vista previa.",
    key="preview",
    person_only=True,
)
def show_preview(app: Workspace, id: PreviewId, *, changes: MostChanges = None) -> Entry:
    with looking(app) as look:
        return entry_of(look, _own_preview(look, id, changes))


@operation("preview discard", Effect.WRITES, "Drop a preview.", "Descarta una vista previa.", person_only=True)
def discard_preview(app: Workspace, id: PreviewId) -> Discarded:
    with editing(app, "preview discard") as edit:
        draft = _own_preview(edit, id, 0).change_set
        edit.journal.discard(draft.id)
        return Discarded(draft.id)


def _own_preview(look: Look, id_: str, most_changes: int | None) -> Summary:
    summary = look.journal.summary(checked(id_), most_changes)
    found = summary.change_set
    if found.applied or not look.me.owns(found.account):
        raise RumboError(
            "unknown_preview",
            f"{found.id} has been applied, or is someone else's preview. “rumbo preview list” shows yours.",
            f"{found.id} ya se ha aplicado o es de otra persona. «rumbo preview list» muestra tus vistas previas.",
        )
    return summary
