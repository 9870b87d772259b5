"""Several edits as one change set. On `app.varied(draft=id)`, reads see the draft and writes join it."""

from rumbo.operations.changes import confirm
from rumbo.operations.project_access import looking
from rumbo.operations.project_editing import editing
from rumbo.operations.project_results import Outcome
from rumbo.operations.workspace import Workspace
from rumbo.project.journal import Journal, Proposal
from rumbo.store.database import writing


def open_draft(app: Workspace, action: str = "ask") -> str:
    """The id of a new, empty draft. `action` is what `history` will call it."""
    with editing(app.varied(draft=None), action) as edit:
        id_ = edit.journal.new_id()
        empty = Proposal(action=action, changes=[], named=0, based_on=edit.journal.revision())
        edit.journal.keep_draft(id_, empty, edit.me, edit.state.now)
    return id_


def preview_draft(app: Workspace, id_: str) -> Outcome:
    """The changes that the draft holds or, once `applied`, that the journal has under its id."""
    with looking(app.varied(draft=None)) as look:
        draft = look.journal.get(id_)
        changes = look.show.changes(draft.proposal.changes, draft.proposal.named)
        return Outcome(draft.applied, draft.id, changes, [], [])


def commit_draft(app: Workspace, id_: str) -> Outcome:
    """Checks the draft again and commits it, once. If it would now do something else, that is asked anew."""
    return confirm(app.varied(draft=None, seen=None), id_)


def discard_draft(app: Workspace, id_: str) -> None:
    with writing(app.db):
        Journal(app.db).discard(id_)
