"""Tracks whether a client has read outside text, after which its changes need approval."""

from time import time
from typing import Protocol

from peewee import DoubleField, Model, TextField

from rumbo.operations.core.workspace import Workspace
from rumbo.store.database import writing

QUIET_SECONDS = 3600


class Exposure(Protocol):
    def has_read(self) -> bool: ...

    def note(self) -> None: ...


class ProcessExposure:
    """Over stdio, the process is the conversation."""

    _has_read = False

    def has_read(self) -> bool:
        return self._has_read

    def note(self) -> None:
        self._has_read = True


class ExposureRow(Model):
    account = TextField(primary_key=True)
    at = DoubleField()

    class Meta:
        table_name = "mcp_exposure"


class AccountExposure:
    """HTTP has no conversation, and any server may take the next call. So it lasts until the account falls quiet."""

    def __init__(self, workspace: Workspace) -> None:
        self._db, self._account = workspace.db, workspace.actor.id

    def has_read(self) -> bool:
        recent = (ExposureRow.account == self._account) & (ExposureRow.at > time() - QUIET_SECONDS)
        return bool(ExposureRow.select().where(recent).exists(self._db))

    def note(self) -> None:
        row = ExposureRow.insert(account=self._account, at=time())
        with writing(self._db):
            row.on_conflict(conflict_target=[ExposureRow.account], preserve=[ExposureRow.at]).execute(self._db)
