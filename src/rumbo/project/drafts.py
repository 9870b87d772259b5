"""A draft of several edits: what its author sees meanwhile, and what it comes to."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.project.changes import Change, named_first
from rumbo.project.journal import ChangeSet, Proposal
from rumbo.project.records import AnyRecord, Event
from rumbo.project.review import Review
from rumbo.project.state import R, Source, State


class Drafted:
    """The records of a working copy, as the source of another, for which its edits count as stored."""

    def __init__(self, copy: State, stored: Source) -> None:
        self._copy = copy
        self._stored = stored

    def load(self, kind: type[R]) -> list[R]:
        return list(self._copy.all(kind).values())

    def load_events(self, start: datetime, end: datetime) -> list[Event]:
        return self._copy.events_around(start, end)

    def next_number(self, prefix: str) -> int:
        return self._stored.next_number(prefix)


def replay(state: State, draft: ChangeSet) -> ChangeSet:
    """Makes the draft's edits again, on the project as it is now. Returns it with what it `overwrites` there."""
    overwrites = [*draft.proposal.overwrites]
    for change in draft.proposal.asked:
        if change.before and state.get(change.before.id) is None:
            raise RumboError(
                "stale",
                f"{draft.id} cannot be applied: “{change.before.name}” has been removed since the preview.",
                f"No se puede aplicar {draft.id}: «{change.before.name}» se eliminó tras la vista previa.",
            )
        if change.before and _overwrites(change, state.get(change.before.id)):
            overwrites.append(change.before.id)
    state.apply(draft.proposal.asked)
    return replace(draft, proposal=replace(draft.proposal, overwrites=list(dict.fromkeys(overwrites))))


def _overwrites(change: Change, current: AnyRecord | None) -> bool:
    """Planned dates are worked out, and nobody's edit."""
    since = Change(change.before, current).fields().keys() - {"planned"}
    if change.after is None:
        return bool(since)
    return any(name in since and getattr(current, name) != new for name, (_, new) in change.fields().items())


def joined(draft: Proposal, so_far: Sequence[Change], edit: Review, revision: int) -> Proposal:
    """The draft, whose changes at that revision are `so_far`, with one more edit."""
    net = {change.record.id: change for change in so_far}
    for change in edit.changes:
        net[change.record.id] = Change(net.get(change.record.id, change).before, change.after)
    named = {change.record.id for change in (*draft.changes[: draft.named], *edit.changes[: edit.named])}
    changes, count = named_first([each for each in net.values() if each.before != each.after], named)
    excused = [*draft.excused, *((each.code, each.subject) for each in edit.overridden)]
    return replace(draft, changes=changes, named=count, asked=changes, excused=excused, based_on=revision)


def refuse_mixed_undo() -> RumboError:
    return RumboError(
        "undo_not_alone",
        "An undo cannot be combined with other changes. Ask for it by itself.",
        "Deshacer no se puede combinar con otros cambios. Pídelo por separado.",
    )
