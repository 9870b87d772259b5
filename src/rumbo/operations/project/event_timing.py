"""Setting an event's time from what the user typed, and what that does to its series."""

import dataclasses
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.operations.project.editing import Edit, contradiction
from rumbo.operations.project.event_selection import EventSelection, Scope, next_start
from rumbo.project import series
from rumbo.project.availability import SEARCH_REACH, Slot, next_quarter, slots_for
from rumbo.project.labels import listed, stretch_text
from rumbo.project.phrases import When
from rumbo.project.places import in_utc, read_zone
from rumbo.project.records import USUAL_LENGTH, Event
from rumbo.project.recurrence import (
    FOREVER,
    Occurrence,
    first_start,
    instant_of,
    midnight,
    occurrence_at,
    rule_parts,
    rule_starts,
    wall_clock,
    write_rule,
)
from rumbo.project.rules import length_of
from rumbo.project.series import day_of
from rumbo.project.workdays import ONE_DAY

if TYPE_CHECKING:
    from rumbo.language.dates import Reading


def with_time(
    edit: Edit,
    event: Event,
    *,
    when: When | None,
    minutes: int | None,
    all_day: bool,
    tz: str | None,
    repeat: str | None,
    is_new: bool = False,
) -> Event:
    """The event with what was given of its time, and with the rule that was given, if any, as `repeat`."""
    if all_day and minutes is not None:
        raise contradiction("--all-day", "--minutes")
    length = USUAL_LENGTH if event.all_day else event.end - event.start
    length = length if minutes is None else length_of(minutes, event.name)
    zone = read_zone(tz) if tz is not None else None
    reading = _reading(edit, event, when, zone, is_new)
    if when is not None and not zone and not is_new and reading.start.tzinfo == edit.state.zone:
        zone = ZoneInfo(event.zone)  # Typed on the reader's clock, for an event that keeps its own.
    zone = zone or _zone_of(reading.start, edit.state.zone)
    if repeat is not None and reading.repeat:
        raise contradiction(f"“{when}”", "--repeat")
    rule = reading.repeat if repeat is None else edit.phrases.rule(repeat, reading.start.astimezone(zone))
    event = replace(event, zone=zone.key, repeat=rule)
    if is_new and repeat is not None and "=" not in repeat:  # An RFC 5545 rule counts from its start.
        reading = _from_first_match(event, reading)
    if all_day or (event.all_day and reading.all_day and minutes is None):
        return _whole_days(event, reading, as_typed=all_day or reading.exact)
    start = reading.start.astimezone(UTC).replace(microsecond=0)
    event = replace(event, start=start, end=start + length, all_day=False)
    if reading.end is None:
        return event
    if minutes is None and reading.exact and not reading.all_day:
        return replace(event, end=reading.end.astimezone(UTC))
    # "Every weekday" asks for no first day in particular, so it may begin after one that is full.
    leeway = SEARCH_REACH if reading.repeat and reading.all_day else timedelta()
    slot = _first_slot(edit, event, reading.end.astimezone(UTC) + leeway, reading)
    return replace(event, start=slot.start, end=slot.end)


def _reading(edit: Edit, event: Event, when: When | None, zone: ZoneInfo | None, is_new: bool) -> "Reading":
    from rumbo.language.dates import Reading

    if when is None:  # A new zone keeps the hour on the clock.
        zone = zone or ZoneInfo(event.zone)
        start, end = (wall_clock(event, edge).replace(tzinfo=zone) for edge in (event.start, event.end))
        if event.all_day:
            return Reading(start, end, True)
        return Reading(in_utc(start, zone).astimezone(zone))
    now = edit.state.now.astimezone(zone or edit.state.zone)
    day = day_of(event, event.start) if event.all_day else event.start.astimezone(now.tzinfo).date()
    return edit.phrases.read(when, now, day=None if is_new else day)


def _from_first_match(event: Event, reading: "Reading") -> "Reading":
    """Asked for from a Tuesday, "every other Monday" begins on the next Monday, and counts from there."""
    parts = rule_parts(event.repeat or "")
    if not parts.pop("INTERVAL", None):
        return reading
    first = first_start(replace(event, start=reading.start.astimezone(UTC), repeat=write_rule(parts), all_day=False))
    if first < (reading.end or reading.start):
        return reading
    later = day_of(event, first) - day_of(event, reading.start)
    return dataclasses.replace(reading, start=reading.start + later, end=reading.end and reading.end + later)


def _zone_of(start: datetime, readers: ZoneInfo) -> ZoneInfo:
    """The zone that a typed time names. A bare offset is the reader's own zone wherever that fits it."""
    if isinstance(start.tzinfo, ZoneInfo):
        return start.tzinfo
    offset = start.utcoffset() or timedelta()
    hours, rest = divmod(offset, timedelta(hours=1))
    if rest or not -12 <= hours <= 14 or offset == start.astimezone(readers).utcoffset():
        return readers
    return ZoneInfo(f"Etc/GMT{-hours:+}" if hours else "UTC")


def _whole_days(event: Event, reading: "Reading", as_typed: bool) -> Event:
    first = reading.start.date()
    days = max(ONE_DAY, reading.end.date() - first if reading.end and reading.all_day else ONE_DAY)
    if days == ONE_DAY and not as_typed and first != day_of(event, event.start):  # A move keeps its length.
        days = timedelta(round((event.end - event.start) / ONE_DAY))
    start, end = (midnight(day, ZoneInfo(event.zone)).astimezone(UTC) for day in (first, first + days))
    return replace(event, start=start, end=end, all_day=True)


def _first_slot(edit: Edit, event: Event, end: datetime, reading: "Reading") -> Slot:
    state, start = edit.state, event.start
    if event.repeat and (first := first_start(event)) >= end:
        start, end = first, first + (end - start)
    if end > state.now:  # A range that is over is left for the guard against the past.
        start = max(start, next_quarter(state.now))

    def first_between(opens: datetime, closes: datetime) -> Slot | None:
        return next((s for s in slots_for(state, event, opens, closes) if reading.allows(s.start, s.end)), None)

    if slot := first_between(start, end):
        return slot
    later = first_between(end, end + SEARCH_REACH)
    later = later and later.on_clock(state.zone)
    minutes = (event.end - event.start) // timedelta(minutes=1)
    who = listed([state.people[id_].name for id_ in event.participants] or [Message("a meeting", "una reunión")])
    time = stretch_text(later.start, later.end) if later else None
    offer = Message(f" Next free: {time.en}.", f" Próximo hueco: {time.es}.") if time else Message("", "")
    raise RumboError(
        "no_free_slot",
        f"There are no {minutes} free minutes of working time then for {who.en}.{offer.en} "
        "Give a wider range or an exact time, or use --all-day.",
        f"No hay {minutes} minutos libres de jornada en esas fechas para {who.es}.{offer.es} "
        "Indica un tramo más amplio o una hora exacta, o usa --all-day.",
        details={"slots": [later] if later else []},
    )


def part_to_edit(edit: Edit, choice: EventSelection, scope: Scope) -> Event:
    if scope == "all" or choice.occurrence is None:
        return choice.event
    if scope == "following":
        return series.split(edit.state, choice.event, choice.place)
    edited = choice.occurrence.event
    return edited if edited.series else series.detach(edit.state, choice.event, choice.place)


def other_parts(edit: Edit, choice: EventSelection, scope: Scope) -> list[Event]:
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


def move_with_series(edit: Edit, named: Event, moved: bool, resized: bool) -> None:
    """An occurrence with a time of its own keeps it, unless it is the one by which its series is changed."""
    if named.series and named.replaces and (moved or resized):
        parent = edit.state.events[named.series]
        start = named.replaces if moved else named.start
        end = occurrence_at(parent, start).end
        edit.state.put(replace(named, start=start, end=end, zone=parent.zone, all_day=parent.all_day))


def retime(
    edit: Edit,
    event: Event,
    others: list[Event],
    choice: EventSelection,
    timing: Callable[[Event], Event],
    has_when: bool,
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
