"""What the journal remembers of the records that a file may stand for."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import peewee

from rumbo.project.journal import ChangeSetRow, Proposal
from rumbo.project.records import AnyRecord, Task
from rumbo.project.storage import decode


class History:
    """Read only when it is asked for: a first import has no use for it."""

    def __init__(self, db: peewee.Database) -> None:
        self._db = db

    @cached_property
    def imported(self) -> dict[str, list[AnyRecord]]:
        """By id, each record as every import that changed it left it, oldest first."""
        versions: dict[str, list[AnyRecord]] = defaultdict(list)
        is_import = ChangeSetRow.body.startswith('{"action":"import"') & ChangeSetRow.undone_by.is_null()
        for proposal in self._proposals(is_import):
            for record in filter(None, (change.after for change in proposal.changes)):
                versions[record.id].append(record)
        return dict(versions)

    @cached_property
    def former_notes(self) -> set[tuple[str, str]]:
        """Each task's id with every description that it had before a later one."""
        return {
            (change.before.id, change.before.description)
            for proposal in self._proposals(ChangeSetRow.undone_by.is_null() & ChangeSetRow.undoes.is_null())
            for change in proposal.changes
            if isinstance(change.before, Task) and change.after and change.touches("description")
        }

    def imported_tasks(self, id_: str) -> list[Task]:
        return [each for each in self.imported.get(id_, ()) if isinstance(each, Task)]

    def _proposals(self, condition: peewee.Expression) -> Iterator[Proposal]:
        query = ChangeSetRow.select(ChangeSetRow.body).where(ChangeSetRow.position.is_null(False) & condition)
        return (decode(body, Proposal) for (body,) in self._db.execute(query.order_by(ChangeSetRow.position)))
