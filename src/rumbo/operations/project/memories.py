"""The assistant's memories and their storage. A model's changes stay staged until its draft is committed."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

import msgspec
from peewee import AutoField, BooleanField, Model, TextField

from rumbo.messages import say
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.results import ChangeInfo, Notice, Outcome
from rumbo.project.actors import actor_with, all_accounts, enrol
from rumbo.store.account_tables import FIRST_OWNER
from rumbo.store.database import writing

Kind = Literal["fact", "preference", "note"]


@dataclass(frozen=True)
class Memory:
    """`about` is its subject. A `shared` one is recalled for the whole team, and any other only for its `account`.

    `owner` is the name under which it was kept.
    """

    id: str
    text: str
    kind: Kind
    about: str
    by: Literal["person", "assistant"]
    owner: str
    shared: bool
    updated: datetime
    account: str


@dataclass(frozen=True)
class MemoryChange:
    before: Memory | None
    after: Memory | None

    @property
    def memory(self) -> Memory:
        memory = self.after or self.before
        assert memory is not None
        return memory

    @property
    def action(self) -> Literal["added", "changed", "removed"]:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    @property
    def info(self) -> ChangeInfo:
        """In the shape of a change to the project."""
        old, new = (vars(each) if each else {} for each in (self.before, self.after))
        differing = [name for name in ("text", "kind", "about", "shared") if old.get(name) != new.get(name)]
        before, after = ({name: each[name] for name in differing if each} for each in (old, new))
        return ChangeInfo(self.action, "memory", self.memory.id, self.memory.text, True, before, after)

    @property
    def description(self) -> str:
        """All that a model will be shown of it, so that what is approved is what is kept."""
        id_, text = self.memory.id, worded(self.memory)
        if self.before is None:
            return say(f"Remember “{text}” ({id_})", f"Recordar «{text}» ({id_})")
        if self.after is None:
            return say(f"Forget “{text}” ({id_})", f"Olvidar «{text}» ({id_})")
        old = worded(self.before)
        return say(f"Remember “{text}” instead of “{old}” ({id_})", f"Recordar «{text}» en vez de «{old}» ({id_})")


def worded(memory: Memory) -> str:
    return f"{memory.about}: {memory.text}" if memory.about else memory.text


class _Kept(Model):
    id = TextField(primary_key=True)
    owner = TextField()
    shared = BooleanField()
    body = TextField()

    class Meta:
        table_name = "memory"


class _Staged(Model):
    id = AutoField()
    draft = TextField()
    memory = TextField()
    applied = BooleanField()
    body = TextField()

    class Meta:
        table_name = "memory_change"


def memories_of(app: Workspace) -> list[Memory]:
    """Those of the person who is acting and the shared ones, as the draft leaves them, the newest first."""
    theirs = _Kept.owner.in_(_owners(app)) | _Kept.shared
    rows = _Kept.select(_Kept.id, _Kept.body).where(theirs).tuples().execute(app.db)
    found: dict[str, Memory | None] = {id_: msgspec.json.decode(body, type=Memory) for id_, body in rows}
    if app.draft:
        found |= {change.memory.id: change.after for change in staged(app, app.draft)}
    return sorted(filter(None, found.values()), key=lambda memory: memory.updated, reverse=True)


def make_change(app: Workspace, change: MemoryChange) -> None:
    """Applies it or, in a draft, stages it. Call it inside the transaction that read `before`."""
    if not app.draft:
        _apply(app, change)
        return
    id_ = change.memory.id
    if earlier := next((each for each in staged(app, app.draft) if each.memory.id == id_), None):
        change = replace(change, before=earlier.before)
        _Staged.delete().where(_Staged.draft == app.draft, _Staged.memory == id_).execute(app.db)
    if change.before or change.after:
        body = msgspec.json.encode(change).decode()
        _Staged.insert(draft=app.draft, memory=id_, applied=False, body=body).execute(app.db)


def staged(app: Workspace, draft: str) -> list[MemoryChange]:
    """The changes that wait under the draft."""
    return _changes(app, draft, applied=False)


def commit_staged(app: Workspace, draft: str) -> list[MemoryChange]:
    """Applies the draft's changes, once, and returns them. One to a memory changed meanwhile is dropped."""
    with writing(app.db):
        current = {memory.id: memory for memory in memories_of(app.varied(draft=None))}
        for change in staged(app, draft):
            row = (_Staged.draft == draft) & (_Staged.memory == change.memory.id)
            if current.get(change.memory.id) == change.before:
                _apply(app, change)
                _Staged.update(applied=True).where(row).execute(app.db)
        discard_staged(app, draft)
        return _changes(app, draft, applied=True)


def discard_staged(app: Workspace, draft: str) -> None:
    _Staged.delete().where(_Staged.draft == draft, ~_Staged.applied).execute(app.db)


def move_staged(app: Workspace, draft: str, to: str) -> None:
    """For a draft that is previewed again, under another id."""
    _Staged.update(draft=to).where(_Staged.draft == draft).execute(app.db)


def reversals(app: Workspace, change_set: str) -> list[MemoryChange]:
    """What takes back the acting person's memories that were saved with it, and have not been changed since."""
    saved = _changes(app, change_set, applied=True)
    return [MemoryChange(each.after, each.before) for each in saved if each.memory.account in _owners(app)]


def with_memories_undone(app: Workspace, undo: Outcome, change_set: str) -> Outcome:
    """Call it in the undo's transaction. The reversals are kept under its id, so that it can be undone in turn."""
    if not (undo.applied and undo.id):
        return undo
    for change in reversals(app, change_set):
        make_change(app.varied(draft=undo.id), change)
    notices = [Notice("memory", None, each.description) for each in commit_staged(app, undo.id)]
    return replace(undo, warnings=[*undo.warnings, *notices])


def _owners(app: Workspace) -> list[str]:
    """Until the first owner takes a name, a terminal has their memories under any name."""
    actor = app.actor
    at_terminal = app.role == "owner" and not actor.invited
    is_nameless = at_terminal and actor_with(all_accounts(app.db), FIRST_OWNER, None).ids == {FIRST_OWNER}
    return [*actor.ids, *([FIRST_OWNER] if is_nameless else [])]


def _changes(app: Workspace, draft: str, *, applied: bool) -> list[MemoryChange]:
    query = _Staged.select(_Staged.body).where(_Staged.draft == draft, _Staged.applied == applied).order_by(_Staged.id)
    return [msgspec.json.decode(body, type=MemoryChange) for (body,) in query.tuples().execute(app.db)]


def _apply(app: Workspace, change: MemoryChange) -> None:
    id_ = change.memory.id
    _Kept.delete().where(_Kept.id == id_).execute(app.db)
    _Staged.delete().where(_Staged.memory == id_, _Staged.applied).execute(app.db)  # They hold its old words.
    if memory := change.after:
        enrol(app.db, app.actor)
        body = msgspec.json.encode(memory).decode()
        _Kept.insert(id=id_, owner=memory.account, shared=memory.shared, body=body).execute(app.db)
