"""Events from someone's own calendar are stored as plain busy time. Only their owner reads what they say."""

from collections.abc import Container, Iterable
from typing import TypeVar

from msgspec.structs import asdict, replace

from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.project.records import Details, Event, Record
from rumbo.project.state import Change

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


def refuse_edits_by_others(changes: Iterable[Change]) -> None:
    """Its links to tasks are the team's: they go when a task does, and come back on undo."""
    for event in (change.before for change in changes if change.fields().keys() != {"tasks"}):
        if isinstance(event, Event) and event.outside and event.outside.hidden:
            raise RumboError(
                "not_yours",
                f"{event.id} is from someone else's calendar. Only they can change it.",
                f"{event.id} es del calendario de otra persona. Solo ella puede cambiarlo.",
            )
