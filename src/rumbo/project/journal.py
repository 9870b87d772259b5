"""Change sets in the database: previews that await confirmation, the journal of those applied, and undo."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
import peewee
from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.project.actors import Actor
from rumbo.project.privacy import redacted, refuse_setting_rates, with_rates
from rumbo.project.records import AnyRecord, Person, Record, Task, number_of, references
from rumbo.project.state import Change, State
from rumbo.project.storage import RecordRow, Storage, decode

_DRAFT_LIFE = timedelta(days=30)


class ChangeSetRow(peewee.Model):
    """`position` is its place in the journal, and null for a draft. `author` is the name that `account` had then."""

    number = peewee.IntegerField(primary_key=True)
    position = peewee.IntegerField(null=True)
    author = peewee.TextField(null=True)
    account = peewee.TextField()
    at = peewee.BigIntegerField()  # Microseconds, to tell an entry from the one that a restore took from its place.
    undoes = peewee.IntegerField(null=True)
    undone_by = peewee.IntegerField(null=True)
    body = peewee.TextField()

    class Meta:
        table_name = "project_change_set"


class Proposal(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What an operation, named by `action`, does. The first `named` changes are the ones it was asked for.

    A draft keeps those as they were `asked`, before the rules added to them, so it can be checked again.
    A draft of several edits asks for all its changes, as worked out at revision `based_on`; `excused` are the
    guards that its edits overrode, and `overwrites` the records in which it replaces what was saved after its edit.
    `quotes` are the lines of a document that its changes come from, by record. Only its author is shown them.
    """

    action: str
    changes: list[Change]
    named: int
    asked: list[Change] = []
    forced: bool = False
    reverts: str | None = None
    based_on: int | None = None
    excused: list[tuple[str, str]] = []
    overwrites: list[str] = []
    quotes: dict[str, list[str]] = {}


class ChangeSet(msgspec.Struct, frozen=True):
    id: str
    author: str | None
    at: datetime
    proposal: Proposal
    applied: bool
    undone_by: str | None
    account: str


class Summary(msgspec.Struct, frozen=True):
    """A change set with only the first few of its `count` changes."""

    change_set: ChangeSet
    count: int


class Unread(msgspec.Struct):
    """A proposal whose changes are still JSON: an import may hold tens of thousands."""

    action: str
    changes: list[msgspec.Raw]
    named: int
    reverts: str | None = None
    quotes: dict[str, list[str]] = {}


class _Id(msgspec.Struct, gc=False):
    id: str


class Touched(msgspec.Struct, gc=False):
    """A change, of which only the id has been decoded."""

    before: _Id | None = None
    after: _Id | None = None

    @property
    def id(self) -> str:
        record = self.after or self.before
        assert record is not None
        return record.id


class _Written(msgspec.Struct):
    changes: list[Touched]


def touched_by(body: str) -> list[Touched]:
    """By an entry of the journal."""
    written: _Written = decode(body, _Written)
    return written.changes


class Journal:
    def __init__(
        self, db: peewee.Database, me: Actor | None = None, storage: type[Storage] = Storage, sees_rates: bool = False
    ) -> None:
        self._db = db
        self.storage = storage(db, me.ids if me else (), sees_rates)

    def new_id(self) -> str:
        return f"c-{self.storage.next_number('c')}"

    def keep_draft(self, id_: str, proposal: Proposal, author: Actor, now: datetime) -> None:
        self._refuse_unseen_rates(id_, proposal)
        expired = ChangeSetRow.position.is_null() & (ChangeSetRow.at < _stamp(now - _DRAFT_LIFE))
        ChangeSetRow.delete().where(expired).execute(self._db)
        self.discard(id_)
        self._insert(id_, proposal, author, now)

    def discard(self, draft: str) -> None:
        unapplied = (ChangeSetRow.number == number_of(draft)) & ChangeSetRow.position.is_null()
        ChangeSetRow.delete().where(unapplied).execute(self._db)

    def discard_previews_of(self, proposal: Proposal, author: Actor) -> None:
        """For a command that was previewed, and then repeated with a yes instead of being confirmed."""
        for draft in [each.change_set for each in self.previews(author, 0)]:
            if draft.proposal.action == proposal.action and _gist(self.get(draft.id).proposal) == _gist(proposal):
                self.discard(draft.id)

    def revision(self) -> int:
        """How many change sets have been applied."""
        return ChangeSetRow.select(peewee.fn.MAX(ChangeSetRow.position)).scalar(self._db) or 0

    def revision_before(self, moment: datetime) -> int:
        earlier = ChangeSetRow.select(peewee.fn.MAX(ChangeSetRow.position)).where(ChangeSetRow.at < _stamp(moment))
        return earlier.scalar(self._db) or 0

    def changed_after(self, revision: int, ids: Collection[str]) -> str | None:
        """One of those records, if any, that was written after that revision."""
        later = ChangeSetRow.select(ChangeSetRow.number).where(ChangeSetRow.position > revision)
        rows = RecordRow.select(RecordRow.kind, RecordRow.number).where(RecordRow.revision.in_(later))
        return next((id_ for kind, number in self._db.execute(rows) if (id_ := f"{kind}-{number}") in ids), None)

    def commit(self, id_: str, proposal: Proposal, author: Actor, now: datetime) -> None:
        """Writes the changes and their entry, which replaces the draft of the same id."""
        number = number_of(id_)
        self._refuse_unseen_rates(id_, proposal)
        proposal = self._with_rates_kept(proposal)
        self.storage.save(proposal.changes, number)
        self.discard(id_)
        undoes = None
        if proposal.reverts:
            reverted = ChangeSetRow.number == number_of(proposal.reverts)
            ChangeSetRow.update(undone_by=number).where(reverted).execute(self._db)
            # Undoing an undo makes the change again, so it is the next one to undo.
            if ChangeSetRow.select(ChangeSetRow.undoes).where(reverted).scalar(self._db) is None:
                undoes = number_of(proposal.reverts)
        entry = msgspec.structs.replace(proposal, asked=[], based_on=None, excused=[], overwrites=[])
        self._insert(id_, entry, author, now, position=self.revision() + 1, undoes=undoes)

    def get(self, reference: str) -> ChangeSet:
        return next(self._select(self._named(reference)))

    def summary(self, reference: str, most_changes: int | None) -> Summary:
        return next(self._summaries(self._named(reference), most_changes))

    def latest(self, limit: int, offset: int, most_changes: int) -> Iterator[Summary]:
        return self._summaries(_applied().limit(limit).offset(offset), most_changes)

    def previews(self, author: Actor, most_changes: int) -> Iterator[Summary]:
        """The author's drafts, latest first."""
        drafts = ChangeSetRow.select().where(ChangeSetRow.position.is_null() & _by(author))
        return self._summaries(drafts.order_by(ChangeSetRow.number.desc()), most_changes)

    def standing(self, author: Actor, limit: int) -> Iterator[ChangeSet]:
        """The author's changes that are neither undone nor an undo, latest first."""
        standing = ChangeSetRow.undoes.is_null() & ChangeSetRow.undone_by.is_null()
        return self._select(_applied().where(_by(author) & standing).limit(limit))

    def as_redone(self, entry: ChangeSet) -> ChangeSet:
        """The same changes under the id that last made them, which is another if their undo was undone."""
        latest = entry
        while latest.undone_by and (again := self.get(latest.undone_by).undone_by):
            latest = self.get(again)
        return msgspec.structs.replace(latest, proposal=entry.proposal)

    def later_than(self, id_: str) -> Iterator[ChangeSet]:
        """The later entries that still have an effect, latest first."""
        position = ChangeSetRow.select(ChangeSetRow.position).where(ChangeSetRow.number == number_of(id_))
        later = _applied().where(ChangeSetRow.position > position.scalar(self._db))
        # An undo of something later than this entry only cancels it out.
        cancelling = ChangeSetRow.undoes.is_null(False) & (ChangeSetRow.undoes > number_of(id_))
        yield from self._select(later.where(ChangeSetRow.undone_by.is_null() & ~cancelling))

    def _refuse_unseen_rates(self, id_: str, proposal: Proposal) -> None:
        if not self.storage.sees_rates:
            refuse_setting_rates(id_, self._stored_changes(id_), is_undo=bool(proposal.reverts))
            if proposal.reverts:
                refuse_setting_rates(proposal.reverts, self._stored_changes(proposal.reverts), is_undo=True)

    def _with_rates_kept(self, proposal: Proposal) -> Proposal:
        """An edit keeps the rates that its author cannot see, and a person who is brought back has theirs again."""
        if not any(isinstance(change.record, Person) for change in proposal.changes):
            return proposal
        undone = self._stored_changes(proposal.reverts) if proposal.reverts else []
        people = [change.before for change in undone if change.after is None]
        people += [] if self.storage.sees_rates else self.storage.stored(Person)
        rates = {each.id: each.rate for each in people if isinstance(each, Person)}
        return replace(proposal, changes=[with_rates(change, rates) for change in proposal.changes])

    def _stored_changes(self, id_: str) -> list[Change]:
        """With nothing hidden, so never to be shown."""
        body = ChangeSetRow.select(ChangeSetRow.body).where(ChangeSetRow.number == number_of(id_)).scalar(self._db)
        return decode(body, Proposal).changes if body else []

    def _named(self, reference: str) -> Any:
        if match := re.fullmatch(r"(?:c-?|#)?([0-9]{1,9})", reference.strip(), re.IGNORECASE):
            query = ChangeSetRow.select().where(ChangeSetRow.number == int(match[1]))
            if query.exists(self._db):
                return query
        raise RumboError(
            "unknown_change",
            f"There is no change “{reference}”. “rumbo history” lists those applied; previews last 30 days.",
            f"No existe el cambio «{reference}». «rumbo history» lista los aplicados; "
            "las vistas previas duran 30 días.",
        )

    def _insert(self, id_: str, proposal: Proposal, author: Actor, now: datetime, **more: Any) -> None:
        body = msgspec.json.encode(_with_each_record(proposal, redacted)).decode()
        row = ChangeSetRow.insert(
            number=number_of(id_), author=author.name, account=author.id, at=_stamp(now), body=body, **more
        )
        row.execute(self._db)
        self.storage.keep_numbers()

    def _select(self, query: Any) -> Iterator[ChangeSet]:
        for row in list(query.namedtuples().execute(self._db)):
            yield self._change_set(row, decode(row.body, Proposal))

    def _summaries(self, query: Any, most_changes: int | None) -> Iterator[Summary]:
        for row in list(query.namedtuples().execute(self._db)):
            whole = decode(row.body, Unread)
            first = [decode(change, Change) for change in whole.changes[: most_changes and max(most_changes, 0)]]
            proposal = Proposal(
                action=whole.action, changes=first, named=whole.named, reverts=whole.reverts, quotes=whole.quotes
            )
            yield Summary(self._change_set(row, proposal), len(whole.changes))

    def _change_set(self, row: Any, proposal: Proposal) -> ChangeSet:
        if proposal.quotes and row.account not in self.storage.reader:
            proposal = replace(proposal, quotes={})
        return ChangeSet(
            f"c-{row.number}",
            row.author,
            moment_of_stamp(row.at),
            _with_each_record(proposal, self.storage.as_seen),
            row.position is not None,
            f"c-{row.undone_by}" if row.undone_by else None,
            row.account,
        )


def _by(author: Actor) -> Any:
    return ChangeSetRow.account.in_(list(author.ids))


def _gist(proposal: Proposal) -> list[tuple[object, ...]]:
    """What was asked for. A record that is added gets another id each time."""
    return [
        (each.before.id, each.after is None, each.fields())
        if each.before
        else (each.record.prefix, each.record.name, getattr(each.record, "start", None))
        for each in proposal.asked
    ]


def _with_each_record(proposal: Proposal, turn: Callable[[AnyRecord | None], AnyRecord | None]) -> Proposal:
    changes, asked = (
        [Change(turn(change.before), turn(change.after)) for change in each]
        for each in (proposal.changes, proposal.asked)
    )
    return msgspec.structs.replace(proposal, changes=changes, asked=asked)


def _applied() -> Any:
    applied = ChangeSetRow.position.is_null(False)
    return ChangeSetRow.select().where(applied).order_by(ChangeSetRow.position.desc())


def _stamp(moment: datetime) -> int:
    return round(moment.timestamp() * 10**6)


def moment_of_stamp(stamp: int) -> datetime:
    return datetime.fromtimestamp(stamp // 10**6, UTC)


def revert(state: State, target: ChangeSet, inverse: Iterable[Change], later: Iterable[ChangeSet]) -> None:
    """Takes `target` back with its `inverse`. `later` are the changes made since, latest first."""
    if not target.applied:
        raise RumboError(
            "not_applied",
            f"{target.id} is only a preview, so there is nothing to undo.",
            f"{target.id} es solo una vista previa, así que no hay nada que deshacer.",
        )
    if target.undone_by:
        raise RumboError(
            "already_undone",
            f"{target.id} was already undone. To make it again, use “rumbo undo {target.undone_by}”.",
            f"{target.id} ya se deshizo. Para rehacerlo, usa «rumbo undo {target.undone_by}».",
        )
    inverse = [_keeping_later_dates(change, state) for change in inverse]
    for change in inverse:
        if not change.holds_for(state.get(change.record.id)):
            raise _blocked(target, change.record, change.record.id, later)
    state.apply(inverse)
    if gone := state.removed():
        for record in (*state.tasks.values(), *state.events.values()):
            for id_ in gone.keys() & references(record):
                raise _blocked(target, gone[id_], record.id, later, user=record)
    for change in inverse:
        for id_ in references(restored) if (restored := state.get(change.record.id)) else ():
            if state.get(id_) is None:
                raise _blocked(target, change.record, id_, later)


def _keeping_later_dates(change: Change, state: State) -> Change:
    """Planned dates are worked out, so a task that was pushed since is no obstacle: it stays where it is."""
    before, after, current = change.before, change.after, state.get(change.record.id)
    if not (isinstance(before, Task) and isinstance(current, Task)):
        return change
    later = {name: new for name, (_, new) in Change(before, current).fields().items() if name in ("planned", "floor")}
    return Change(replace(before, **later), after and replace(after, **later))


def _blocked(
    target: ChangeSet, record: Record, culprit: str, later: Iterable[ChangeSet], user: Record | None = None
) -> RumboError:
    """`culprit` is the record whose later change is in the way."""

    def concerns_it(change: Change) -> bool:
        return change.record.id == culprit

    blocker = next((each for each in later if any(map(concerns_it, each.proposal.changes))), None)
    if user:
        en = f"it would remove “{record.name}”, which “{user.name}” now depends on"
        es = f"quitaría «{record.name}», de lo que ahora depende «{user.name}»"
    elif culprit == record.id:
        en, es = f"“{record.name}” has changed since", f"«{record.name}» ha cambiado desde entonces"
    else:
        gone = next(filter(concerns_it, blocker.proposal.changes)).record.name if blocker else culprit
        en = f"“{record.name}” needs “{gone}”, which has been removed since"
        es = f"«{record.name}» necesita «{gone}», que ya no existe"
    advice_en, advice_es = "Make the change by hand.", "Haz el cambio a mano."
    if blocker:
        advice_en = f"Undo {blocker.id} first, or make the change by hand."
        advice_es = f"Deshaz antes {blocker.id} o haz el cambio a mano."
    return RumboError(
        "undo_blocked",
        f"Cannot undo {target.id}: {en}. {advice_en}",
        f"No se puede deshacer {target.id}: {es}. {advice_es}",
        details={"blocked_by": blocker.id if blocker else None},
    )
