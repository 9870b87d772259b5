"""Conversations in the database. A turn's messages are stored once, so a conversation grows by what is said."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
from peewee import SQL, AutoField, BooleanField, Database, Model, TextField

from rumbo.assistant.messages import ChatMessage, for_hooks
from rumbo.errors import RumboError
from rumbo.operations.core.workspace import Workspace
from rumbo.project.actors import Actor
from rumbo.runs.record import RunRecord
from rumbo.runs.repository import means_last
from rumbo.store.database import writing
from rumbo.tools.hooks import Hooks

_LONGEST_TITLE = 80


class ConversationRow(Model):
    id = TextField(primary_key=True)
    owner = TextField()
    title = TextField()
    updated = TextField()
    tainted = BooleanField()
    digest = TextField()

    class Meta:
        table_name = "conversation"


class TurnRow(Model):
    id = AutoField()
    run = TextField()
    conversation = TextField()
    messages = TextField()

    class Meta:
        table_name = "conversation_turn"


@dataclass(frozen=True)
class Digest:
    """What stands in for the turns up to number `through`. The model wrote `summary`; code kept the rest."""

    through: int = 0
    summary: str = ""
    saved: tuple[str, ...] = ()
    unfinished: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class PastTurn:
    number: int
    run: str
    messages: list[ChatMessage]


def conversations_of(db: Database, owner: Actor, limit: int) -> list[ConversationRow]:
    theirs = ConversationRow.select().where(ConversationRow.owner.in_(list(owner.ids)))
    return list(theirs.order_by(ConversationRow.updated.desc()).limit(limit).execute(db))


def find_conversation(db: Database, owner: Actor, name: str) -> ConversationRow:
    """The person's conversation whose id is, or alone starts with, `name`. "last" is the latest."""
    name = name.strip()
    found = conversations_of(db, owner, 1) if means_last(name) else []
    if name.isalnum() and not found:
        named = (ConversationRow.owner.in_(list(owner.ids))) & ConversationRow.id.startswith(name)
        found = list(ConversationRow.select().where(named).limit(2).execute(db))
    if len(found) == 1:
        return found[0]
    raise RumboError(
        "unknown_conversation",
        f"“{name}” does not name one conversation of yours. See them with: rumbo conversation list",
        f"«{name}» no identifica ninguna conversación tuya. Consúltalas con: rumbo conversation list",
    )


@dataclass(frozen=True)
class Transcript:
    db: Database
    id: str

    def join(self, record: RunRecord) -> None:
        """Adds the turn, once. The first turn creates the conversation."""
        now = datetime.now(UTC).isoformat()
        title = " ".join(record.subject.split())[:_LONGEST_TITLE]
        fields = {"owner": record.account, "title": title, "updated": now, "tainted": False, "digest": "{}"}
        with writing(self.db):
            ConversationRow.insert(id=self.id, **fields).on_conflict_ignore().execute(self.db)
            TurnRow.insert(run=record.id, conversation=self.id, messages="[]").on_conflict_ignore().execute(self.db)
            self._set(updated=now)

    def keep(self, run: str, messages: list[ChatMessage]) -> None:
        TurnRow.update(messages=msgspec.json.encode(messages).decode()).where(TurnRow.run == run).execute(self.db)

    def runs(self, latest: int | None = None) -> list[str]:
        """Its turns, or the latest few, oldest first."""
        query = TurnRow.select(TurnRow.run).where(TurnRow.conversation == self.id).order_by(TurnRow.id.desc())
        return [row.run for row in query.limit(latest).execute(self.db)][::-1]

    def length(self) -> int:
        return int(TurnRow.select(SQL("1")).where(TurnRow.conversation == self.id).count(self.db))

    def before(self, run: str) -> str | None:
        """The latest earlier turn that reached the model."""
        query = TurnRow.select(TurnRow.run).where(self._heard_before(run)).order_by(TurnRow.id.desc())
        earlier: str | None = query.limit(1).scalar(self.db)
        return earlier

    def between(self, number: int, run: str) -> list[PastTurn]:
        """The turns after that number and before that run that reached the model."""
        rows = (
            TurnRow.select().where(self._heard_before(run), TurnRow.id > number).order_by(TurnRow.id).execute(self.db)
        )
        return [PastTurn(row.id, row.run, msgspec.json.decode(row.messages)) for row in rows]

    def messages(self, latest: int | None = None) -> list[ChatMessage]:
        """All that has been said in its turns, or in the latest few."""
        query = TurnRow.select(TurnRow.messages).where(TurnRow.conversation == self.id).order_by(TurnRow.id.desc())
        turns = [msgspec.json.decode(row.messages) for row in query.limit(latest).execute(self.db)]
        return [said for turn in reversed(turns) for said in turn]

    def hooks(self, workspace: Workspace) -> Hooks:
        """The user's hooks, with this conversation as their session."""
        return Hooks(workspace, self.id, lambda: for_hooks(self.messages()))

    def digest(self) -> Digest:
        return msgspec.json.decode(self._get(ConversationRow.digest), type=Digest)

    def keep_digest(self, digest: Digest) -> None:
        self._set(digest=msgspec.json.encode(digest).decode())

    def is_tainted(self) -> bool:
        """Whether it has ever read outside text. Nothing clears it: a summary can carry an instruction too."""
        return bool(self._get(ConversationRow.tainted))

    def taint(self) -> None:
        self._set(tainted=True)

    def remove(self) -> None:
        ConversationRow.delete().where(ConversationRow.id == self.id).execute(self.db)

    def _heard_before(self, run: str) -> Any:
        until = TurnRow.select(TurnRow.id).where(TurnRow.run == run).scalar(self.db)
        return (TurnRow.conversation == self.id) & (TurnRow.id < until) & (TurnRow.messages != "[]")

    def _get(self, column: TextField | BooleanField) -> str:
        value: str = ConversationRow.select(column).where(ConversationRow.id == self.id).scalar(self.db)
        return value

    def _set(self, **values: object) -> None:
        ConversationRow.update(**values).where(ConversationRow.id == self.id).execute(self.db)
