"""Dropping what a turn left unsaved, and erasing a conversation."""

from rumbo.assistant.logbook import Logbook, Page
from rumbo.assistant.transcripts import Transcript
from rumbo.models.ledger import Call
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.memory.staging import discard_staged
from rumbo.operations.project.drafts import discard_draft
from rumbo.operations.runs.results import runs_of
from rumbo.runs.locks import RunBusy
from rumbo.runs.record import RunRecord
from rumbo.runs.tables import RunRow
from rumbo.store.database import writing


def drop_draft(workspace: Workspace, page: Page) -> None:
    """A draft that has been committed stays in the journal."""
    if page.draft:
        discard_draft(workspace, page.draft)
        discard_staged(workspace, page.draft)


def abandon(workspace: Workspace, record: RunRecord) -> None:
    from rumbo.runs.checkpoints import open_checkpoints
    from rumbo.runs.planned import thread_of

    drop_draft(workspace, Logbook(workspace.db, record.id).page())
    with open_checkpoints(workspace.settings, workspace.db) as saver:
        saver.delete_thread(thread_of(record))


def erase(workspace: Workspace, transcript: Transcript) -> None:
    """What its model calls cost stays in the ledger, without their words."""
    records = [runs_of(workspace).find(run) for run in transcript.runs()]
    for record in records:
        if record.status == "running":
            raise RunBusy(record.id)
        if record.status != "done":
            abandon(workspace, record)
    with writing(workspace.db):
        transcript.remove()
        for record in records:
            wordless = Call.update(request="[]", reply=None, signed=None, error=None, fingerprint=None)
            wordless.where(Call.run == record.id).execute(workspace.db)
            RunRow.delete().where(RunRow.id == record.id).execute(workspace.db)
