"""What editing an event does to its series."""

from collections.abc import Callable
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.operations.field_edits import contradiction
from rumbo.operations.project.editing import Edit
from rumbo.operations.project.event_selection import Choice, Scope, next_start
from rumbo.project import series
from rumbo.project.records import Event
from rumbo.project.recurrence import (
    FOREVER,
    Occurrence,
    instant_of,
    midnight,
    occurrence_at,
    rule_parts,
    rule_starts,
    wall_clock,
    write_rule,
)
from rumbo.project.workdays import ONE_DAY


def part_to_edit(edit: Edit, choice: Choice, scope: Scope) -> Event:
    if scope == "all" or choice.occurrence is None:
        return choice.event
    if scope == "following":
        return series.split(edit.state, choice.event, choice.place)
    edited = choice.occurrence.event
    return edited if edited.series else series.detach(edit.state, choice.event, choice.place)


def other_parts(edit: Edit, choice: Choice, scope: Scope) -> list[Event]:
    """The rest of a series that was split, as far as the scope reaches."""
    if scope == "one" or not series.is_series(choice.event):
        return []
    parts = [each for each in series.parts_of(edit.state, choice.event) if each.id != choice.event.id]
    return parts if scope == "all" else [each for each in parts if each.start > choice.event.start]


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


def retime(
    edit: Edit, event: Event, others: list[Event], choice: Choice, timing: Callable[[Event], Event], has_when: bool
) -> None:
    """Gives the event its new time, and moves the `others` of its series with it."""
    if not series.is_series(event):
        new = timing(event)
        if new.repeat and new.series:
            raise contradiction("--scope one", "--repeat")
        edit.state.put(series.starting_on_its_rule(new) if new.repeat else new)
        return
    anchor = choice.place if choice.occurrence else next_start(event, edit.state.now)
    was = replace(event, start=anchor, end=occurrence_at(event, anchor).end, repeat=None)
    moved = timing(was)
    rule = _without_end(moved.repeat) if moved.repeat and others else moved.repeat
    edit.state.put(series.retime(edit.state, event, anchor, Occurrence(moved.start, moved.end, moved), rule))
    for part in others:
        like = _moved_like(part, was, moved, has_when)
        edit.state.put(series.retime(edit.state, part, part.start, Occurrence(like.start, like.end, like), rule))
    if moved.repeat and others:
        _share_rule(edit, [each.id for each in sorted((event, *others), key=lambda each: each.start)], moved.repeat)


def _moved_like(part: Event, was: Event, moved: Event, has_when: bool) -> Event:
    """The part's first occurrence, as many days on. It keeps its own hour, length and zone unless those were set."""
    old, new = wall_clock(was, was.start), wall_clock(moved, moved.start)
    own, is_recast = wall_clock(part, part.start), moved.all_day != was.all_day
    takes_hour = is_recast or new.time() != old.time() or (has_when and new.date() == old.date())
    takes_length = is_recast or moved.end - moved.start != was.end - was.start
    shape = moved if takes_length or (takes_hour and part.all_day != moved.all_day) else part
    like = replace(part, zone=moved.zone if takes_hour or moved.zone != was.zone else part.zone, all_day=shape.all_day)
    hour = new.time() if takes_hour or shape.all_day != part.all_day else own.time()
    start = instant_of(like, datetime.combine(own.date() + (new.date() - old.date()), hour))
    return replace(like, start=start, end=occurrence_at(replace(shape, zone=like.zone), start).end)


def _without_end(rule: str) -> str:
    return write_rule({name: value for name, value in rule_parts(rule).items() if name not in ("COUNT", "UNTIL")})


def _share_rule(edit: Edit, ids: list[str], rule: str) -> None:
    """Each part follows the rule until the day of the next, and none goes on past the rule's own end."""
    parts = [edit.state.events[id_] for id_ in ids]
    ends = [midnight(series.day_of(each, each.start), ZoneInfo(each.zone)).astimezone(UTC) for each in parts[1:]]
    over = FOREVER
    if rule != _without_end(rule):
        first = parts[0]
        last = max(rule_starts(replace(first, repeat=rule), first.start, FOREVER), default=first.start)
        over = midnight(series.day_of(first, last) + ONE_DAY, ZoneInfo(first.zone)).astimezone(UTC)
    for part, end in zip(parts, [*ends, FOREVER], strict=True):
        if min(end, over) < FOREVER:
            series.end_before(edit.state, part, min(end, over))
