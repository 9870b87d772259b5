"""What editing an event does to its series."""

from collections.abc import Callable

from msgspec.structs import replace

from rumbo.operations.event_choice import Choice, Scope, next_start
from rumbo.operations.field_edits import contradiction
from rumbo.operations.project_editing import Edit
from rumbo.project import series
from rumbo.project.records import Event
from rumbo.project.recurrence import Occurrence, occurrence_at


def part_to_edit(edit: Edit, choice: Choice, scope: Scope) -> Event:
    if scope == "all" or choice.occurrence is None:
        return choice.event
    if scope == "following":
        return series.split(edit.state, choice.event, choice.place)
    edited = choice.occurrence.event
    return edited if edited.series else series.detach(edit.state, choice.event, choice.place)


def stop_repeating(edit: Edit, event: Event) -> None:
    if event.series:
        raise contradiction("--scope one", "--clear repeat")
    for each in series.exceptions(edit.state, event):
        edit.state.remove(each)
    edit.state.put(replace(event, repeat=None, extra=(), skipped=()))


def bring_along(edit: Edit, named: Event, moved: bool, resized: bool) -> None:
    """An occurrence with a time of its own keeps it, unless it is the one by which its series is changed."""
    if named.series and named.replaces and (moved or resized):
        parent = edit.state.events[named.series]
        start = named.replaces if moved else named.start
        end = occurrence_at(parent, start).end
        edit.state.put(replace(named, start=start, end=end, zone=parent.zone, all_day=parent.all_day))


def retimed(edit: Edit, event: Event, choice: Choice, timing: Callable[[Event], Event]) -> Event:
    if not series.is_series(event):
        new = timing(event)
        if new.repeat and new.series:
            raise contradiction("--scope one", "--repeat")
        return series.starting_on_its_rule(new) if new.repeat else new
    anchor = choice.place if choice.occurrence else next_start(event, edit.state.now)
    moved = timing(replace(event, start=anchor, end=occurrence_at(event, anchor).end, repeat=None))
    return series.retime(edit.state, event, anchor, Occurrence(moved.start, moved.end, moved), moved.repeat)
