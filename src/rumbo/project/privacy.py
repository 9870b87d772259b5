"""What only some may read: people's rates, and what the events from someone's own calendar say.

Such events are stored as plain busy time. Rates are taken off the records as they are read, and put back as they
are written, so nothing that is worked out for a member can depend on one.
"""

from collections.abc import Container, Iterable, Mapping
from typing import TypeVar

from msgspec.structs import asdict, replace

from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.project.records import Details, Event, Person, Record
from rumbo.project.state import Change, State

R = TypeVar("R", bound=Record | None)


def redacted(record: R) -> R:
    if not isinstance(record, Event) or not record.outside or record.outside.hidden:
        return record
    outside = replace(record.outside, hidden=Details(record.name, record.description, record.place, record.status))
    return replace(record, name="Busy", description="", place="", status="confirmed", outside=outside)


def seen_by(record: R, reader: Container[str]) -> R:
    """`reader` holds the ids of the account that is acting."""
    if not isinstance(record, Event) or not record.outside or not (hidden := record.outside.hidden):
        return record
    if record.outside.owner not in reader:
        return replace(record, name=say("Busy", "Ocupado") if record.busy else say("Free", "Libre"))
    return replace(record, **asdict(hidden), outside=replace(record.outside, hidden=None))


def without_rate(record: R) -> R:
    return replace(record, rate=None) if isinstance(record, Person) and record.rate is not None else record


def with_rates(change: Change, rates: Mapping[str, float | None]) -> Change:
    if (id_ := change.record.id) not in rates:
        return change
    return Change(*(each and replace(each, rate=rates[id_]) for each in (change.before, change.after)))


def refuse_setting_rates(id_: str, changes: Iterable[Change], *, is_undo: bool) -> None:
    """For someone who cannot see rates. They may undo the adding of a person, as they may remove one."""
    for change in changes:
        is_set = isinstance(change.after, Person) and change.after.rate != getattr(change.before, "rate", None)
        if is_set and (change.before or not is_undo):
            raise RumboError(
                "forbidden",
                f"{id_} changes someone's rate, so only an owner can apply it or undo it.",
                f"{id_} cambia la tarifa de alguien: solo quien administra Rumbo puede aplicarlo o deshacerlo.",
            )


def refuse_edits_by_others(changes: Iterable[Change]) -> None:
    """Its links to tasks are the team's: they go when a task does, and come back on undo."""
    for event in (change.before for change in changes if change.fields().keys() != {"tasks"}):
        if isinstance(event, Event) and event.outside and event.outside.hidden:
            raise _not_yours(event)


def refuse_restoring_private_events(state: State) -> None:
    """Someone else's, unless they went with a person who returns too."""
    people = {new.id for old, new in state.changed(Person) if old is None}
    for old, event in state.changed(Event):
        if old is None and event.outside and event.outside.hidden and people.isdisjoint(event.participants):
            raise _not_yours(event)


def _not_yours(event: Event) -> RumboError:
    return RumboError(
        "not_yours",
        f"{event.id} is from someone else's calendar. Only they can change it.",
        f"{event.id} es del calendario de otra persona. Solo ella puede cambiarlo.",
    )
