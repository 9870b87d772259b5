"""Listing, confirming and discarding previews, undoing a change, and the history of changes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from rumbo.errors import RumboError
from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.options import Offset, Yes
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.editing import Edit, editing, refuse_breaking_accounts
from rumbo.operations.project.memories import with_memories_undone
from rumbo.operations.project.results import ChangeInfo, Outcome
from rumbo.operations.project.snapshot import Snapshot, read_snapshot
from rumbo.operations.sync.sync import confirm_sync, is_approval
from rumbo.project.comments import refuse_removing_others, refuse_restoring_others
from rumbo.project.journal import ChangeSet, Summary, revert
from rumbo.project.names import checked
from rumbo.project.privacy import refuse_restoring_private_events
from rumbo.project.review import replay

CHANGES_SHOWN = 20
_MOST_PASSED_OVER = 30

MostChanges = Annotated[int | None, About("At most this many of its changes", "Como mucho, estos cambios suyos")]


@dataclass(frozen=True)
class Entry:
    """One change set. It made `count` changes; a list of entries gives the first few of each."""

    id: str
    at: datetime
    author: str | None
    action: str
    undoes: str | None
    undone_by: str | None
    count: int
    changes: list[ChangeInfo]


@operation(
    "confirm",
    Effect.WRITES,
    "Apply a previewed change exactly, or show it again if it has gone stale.",
    "Aplica tal cual un cambio previsualizado, o lo muestra de nuevo si ha quedado desfasado.",
    role="member",
)
def confirm(app: Workspace, id: Annotated[str, About("The preview's id", "El id de la vista previa")]) -> Outcome:
    if is_approval(id):
        return confirm_sync(app, checked(id))
    with editing(app, "confirm") as edit:
        draft = edit.journal.get(checked(id))
        proposal = draft.proposal
        if draft.applied:
            return _applied_already(edit, draft)
        if proposal.reverts:
            target = edit.journal.get(proposal.reverts)
            revert(edit.state, target, proposal.asked, edit.journal.later_than(target.id))
            _refuse_what_is_not_theirs(edit, target)
            return with_memories_undone(app, edit.conclude_draft(draft), target.id)
        _refuse_second_import(edit, draft)
        return edit.conclude_draft(replay(edit.state, draft))


@operation(
    "undo",
    Effect.WRITES,
    "Undo your last change, or the one named. Undoing an undo makes the change again.",
    "Deshace tu último cambio, o el que indiques. Deshacer un «undo» lo rehace.",
    role="member",
    tool=ProjectTool("undoing a change", "deshaciendo un cambio", small=""),
)
def undo(
    app: Workspace,
    id: Annotated[str | None, About("A change's id, from history", "El id de un cambio, de history")] = None,
    *,
    yes: Yes = False,
) -> Outcome:
    with editing(app, "undo", yes=yes, force=True) as edit:
        target = next(edit.journal.standing(edit.me, 1), None) if id is None else edit.journal.get(checked(id))
        if target is None:
            raise RumboError(
                "nothing_to_undo",
                "You have no change to undo. To undo someone else's, give its id from “rumbo history”.",
                "No tienes cambios que deshacer. Para deshacer uno ajeno, indica su id de «rumbo history».",
            )
        target = edit.journal.as_redone(target)
        try:
            _take_back(app, edit, target)
        except RumboError as error:
            if id is None and not error.details.get("blocked_by"):
                raise _offering_earlier(app, error) from None
            raise
        return with_memories_undone(app, edit.conclude(reverts=target.id), target.id)


def _take_back(app: Workspace, snapshot: Snapshot, target: ChangeSet) -> None:
    inverse = [change.reversed() for change in target.proposal.changes]
    revert(snapshot.state, target, inverse, snapshot.journal.later_than(target.id))
    refuse_breaking_accounts(app.db, snapshot.state, is_undo=True)
    _refuse_what_is_not_theirs(snapshot, target)


def _refuse_what_is_not_theirs(snapshot: Snapshot, undone: ChangeSet) -> None:
    """An undo lets nobody do what they could not do directly, whoever previewed it."""
    refuse_removing_others(snapshot.state, snapshot.me)
    refuse_restoring_others(snapshot.state, snapshot.me, undone.account)
    refuse_restoring_private_events(snapshot.state)


def _offering_earlier(app: Workspace, error: RumboError) -> RumboError:
    """For a last change that stays for good. Passing over it unasked would take back something that nobody named."""
    en, es = f"Your last change cannot be undone. {error.text.en}", f"Tu último cambio no se deshace. {error.text.es}"
    snapshot = Snapshot(app)
    for earlier in map(snapshot.journal.as_redone, list(snapshot.journal.standing(snapshot.me, _MOST_PASSED_OVER))[1:]):
        try:
            _take_back(app, Snapshot(app), earlier)
        except RumboError:
            continue
        if shown := snapshot.show.changes(earlier.proposal.changes[:1], 1):
            en += f" Before that you changed “{shown[0].name}”. Take that back with “rumbo undo {earlier.id}”."
            es += f" Antes cambiaste «{shown[0].name}». Deshazlo con «rumbo undo {earlier.id}»."
            return RumboError(error.code, en, es, details=error.details | {"earlier": earlier.id})
    return RumboError(error.code, en, es, details=error.details)


@operation(
    "history",
    Effect.READS,
    "Show who changed what, latest first.",
    "Muestra quién cambió qué.",
    key="history",
    role="viewer",
    tool=ProjectTool("looking at the history", "consultando el historial"),
)
def history(
    app: Workspace,
    id: Annotated[str | None, About("One change, in full", "Un solo cambio, entero")] = None,
    *,
    limit: Annotated[int, About("How many (20)", "Cuántos (20)")] = 20,
    offset: Offset = 0,
    changes: MostChanges = None,
) -> list[Entry]:
    with read_snapshot(app) as snapshot:
        if id is None:
            latest = snapshot.journal.latest(
                min(max(limit, 0), 10**9), min(max(offset, 0), 10**9), changes or CHANGES_SHOWN
            )
            return [entry_of(snapshot, each) for each in latest]
        summary = snapshot.journal.summary(checked(id), changes)
        found = summary.change_set
        if not found.applied:
            raise RumboError(
                "not_applied",
                f"{found.id} is a preview. Apply it with “rumbo confirm {found.id}”.",
                f"{found.id} es una vista previa. Aplícala con «rumbo confirm {found.id}».",
            )
        return [entry_of(snapshot, summary)]


def is_undone(app: Workspace, id_: str) -> bool:
    """False again once its undo has been undone."""
    with read_snapshot(app) as snapshot:
        return bool(snapshot.journal.as_redone(snapshot.journal.summary(id_, 0).change_set).undone_by)


def entry_of(snapshot: Snapshot, summary: Summary) -> Entry:
    change_set, proposal = summary.change_set, summary.change_set.proposal
    return Entry(
        change_set.id,
        change_set.at.astimezone(snapshot.state.zone),
        change_set.author,
        proposal.action,
        proposal.reverts,
        change_set.undone_by,
        summary.count,
        snapshot.show.changes(proposal.changes, proposal.named, proposal.quotes),
    )


def _refuse_second_import(edit: Edit, draft: ChangeSet) -> None:
    added = [change.record for change in draft.proposal.asked if not change.before and change.record.origin]
    for kind in {type(record) for record in added}:
        there = {record.origin for record in edit.state.all(kind).values()}
        for record in (each for each in added if isinstance(each, kind) and each.origin in there):
            raise RumboError(
                "stale",
                f"{draft.id} cannot be applied: “{record.name}” has been added since. Run the command again.",
                f"No se puede aplicar {draft.id}: «{record.name}» ya se ha añadido. Repite la orden.",
            )


def _applied_already(edit: Edit, applied: ChangeSet) -> Outcome:
    if applied.undone_by:
        raise RumboError(
            "already_undone",
            f"{applied.id} was applied and then undone. To make it again, use “rumbo undo {applied.undone_by}”.",
            f"{applied.id} se aplicó y luego se deshizo. Para rehacerlo, usa «rumbo undo {applied.undone_by}».",
        )
    edit.warn("already_applied", None, f"{applied.id} was already applied.", f"{applied.id} ya estaba aplicado.")
    changes = edit.show.changes(applied.proposal.changes, applied.proposal.named)
    return Outcome(True, applied.id, changes, edit.notices, [])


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
    role="viewer",
)
def list_previews(app: Workspace) -> list[Entry]:
    with read_snapshot(app) as snapshot:
        # The assistant's drafts are approved with the turn that made them.
        waiting = (each for each in snapshot.journal.previews(snapshot.me, CHANGES_SHOWN) if each.count)
        return [entry_of(snapshot, each) for each in waiting if each.change_set.proposal.action != "ask"]


@operation(
    "preview show",
    Effect.READS,
    "Show all that a preview would change.",
    "Muestra todo lo que cambiaría una vista previa.",
    key="preview",
    role="viewer",
)
def show_preview(app: Workspace, id: PreviewId, *, changes: MostChanges = None) -> Entry:
    with read_snapshot(app) as snapshot:
        return entry_of(snapshot, _own_preview(snapshot, id, changes))


@operation("preview discard", Effect.WRITES, "Drop a preview.", "Descarta una vista previa.", role="member")
def discard_preview(app: Workspace, id: PreviewId) -> Discarded:
    with editing(app, "preview discard") as edit:
        draft = _own_preview(edit, id, 0).change_set
        edit.journal.discard(draft.id)
        return Discarded(draft.id)


def _own_preview(snapshot: Snapshot, id_: str, most_changes: int | None) -> Summary:
    summary = snapshot.journal.summary(checked(id_), most_changes)
    found = summary.change_set
    if found.applied or not snapshot.me.owns(found.account):
        raise RumboError(
            "unknown_preview",
            f"{found.id} has been applied, or is someone else's preview. “rumbo preview list” shows yours.",
            f"{found.id} ya se ha aplicado o es de otra persona. «rumbo preview list» muestra tus vistas previas.",
        )
    return summary
