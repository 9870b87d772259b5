"""Taking a change back, unless later ones stand on it."""

from collections.abc import Iterable

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.project.changes import Change
from rumbo.project.journal import ChangeSet
from rumbo.project.records import Record, Task, references
from rumbo.project.state import State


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
    if not (isinstance(before, Task) and isinstance(current, Task)) or before.planned == current.planned:
        return change
    return Change(replace(before, planned=current.planned), after and replace(after, planned=current.planned))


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
