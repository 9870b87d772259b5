"""A calendar entry (an event or a whole series) as other calendars know it, its recurrence rule and its diffs."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from rumbo.language.dates import read_repeat
from rumbo.project.records import LATEST, Event, Task
from rumbo.project.recurrence import FOREVER, instant_of, occurrence_at, rule_parts, rule_starts, wall_clock, write_rule
from rumbo.project.series import is_series
from rumbo.project.state import State

_MOST_COUNTED = 10_000


def with_rule(event: Event, text: str) -> Event | None:
    """The event repeating by that rule, or None if it ends before it starts. Refuses a rule Rumbo cannot follow."""
    parts = {name: value.strip() for name, value in rule_parts(text.upper()).items() if value and name[:2] != "X-"}
    count, until = int(parts.pop("COUNT", 0)), parts.pop("UNTIL", "")
    start = event.start.astimezone(ZoneInfo(event.zone))
    endless = read_repeat(write_rule(parts), start=start, language="en")
    endings = [f";COUNT={count}"] if 0 < count <= _MOST_COUNTED else []
    if until and int(until[:4]) <= LATEST.year:
        if event.all_day or "T" not in until:
            until = f"{until[:8]}T235959"
        last = datetime.fromisoformat(until)
        last = (last if last.tzinfo else last.replace(tzinfo=start.tzinfo)).astimezone(FOREVER.tzinfo)
        if last < event.start:
            return None
        endings.append(f";UNTIL={last:%Y%m%dT%H%M%SZ}")
    options = [replace(event, repeat=endless + ending) for ending in endings or [""]]
    series = options[0]
    if len(options) > 1 and max(rule_starts(series, event.start, FOREVER), default=last) > last:
        series = options[1]  # It has both ends, against the standard: the earlier holds.
    first = next(rule_starts(series, event.start, FOREVER), None)
    if first is None:
        return event
    # The start is an occurrence even where the rule does not give it.
    return series if first == event.start else replace(series, extra=(event.start,))


def standard_rule(event: Event) -> str:
    """The rule of an all-day series must end on a date."""
    parts = rule_parts(event.repeat or "")
    if event.all_day and parts.get("UNTIL", "").endswith("Z"):
        parts["UNTIL"] = f"{wall_clock(event, datetime.fromisoformat(parts['UNTIL'])):%Y%m%d}"
    return write_rule(parts)


UID_SOURCE = "ical"
"""The source of a record whose origin's key is a UID, which is the same in every file."""

UNREMARKABLE = ("in_the_past", "outside_hours")
"""Warnings that are not given: a calendar holds the past, and evenings, as a matter of course."""

PLAIN = ("name", "description", "place", "status", "busy")
_TIME = ("start", "end", "zone", "all_day")
_CARRIED = (*PLAIN, *_TIME, "repeat", "skipped", "extra", "replaces")

Part = str | datetime
"""What changes as one: a plain field, "time", "rule", or the occurrence due at a time on the series' clock."""


class CalendarEntry(Struct, frozen=True, omit_defaults=True):
    """Its events have no ids, and their participants are e-mail addresses, or names where there is none.

    A `partial` entry holds only some occurrences of someone else's series, and `main` is made up to hold them.
    """

    main: Event
    edits: tuple[Event, ...] = ()
    partial: bool = False

    def exceptions(self) -> dict[datetime, Event | None]:
        """The edited occurrences and, as None, the removed ones."""
        removed: dict[datetime, Event | None] = {wall_clock(self.main, each): None for each in self.main.skipped}
        return removed | {wall_clock(self.main, each.replaces): each for each in self.edits if each.replaces}

    def removed(self) -> list[datetime]:
        return sorted(set(self.main.skipped) - {each.replaces for each in self.edits})

    def regular(self, wall: datetime) -> Event:
        """The occurrence as the series alone would give it."""
        start, end, _ = occurrence_at(self.main, instant_of(self.main, wall))
        return replace(self.main, start=start, end=end, repeat=None, skipped=(), extra=(), replaces=start)


def with_exceptions(main: Event, exceptions: dict[datetime, Event | None], partial: bool = False) -> CalendarEntry:
    places = {instant_of(main, wall): exceptions[wall] for wall in sorted(exceptions)} if is_series(main) else {}
    edits = tuple(replace(event, replaces=place) for place, event in places.items() if event)
    return CalendarEntry(replace(main, skipped=tuple(places)), edits, partial)


def falls_on(series: Event, wall: datetime) -> bool:
    start = instant_of(series, wall)
    return start in series.extra or any(rule_starts(series, start, start))


def changed_fields(old: Event | None, new: Event) -> set[str]:
    after = _comparable(new)
    return {name for name, value in _comparable(old).items() if value != after[name]} if old else set(after)


def differences(old: CalendarEntry, new: CalendarEntry) -> set[Part]:
    before, after = old.exceptions(), new.exceptions()
    parts: set[Part] = {*changed_fields(old.main, new.main), *(before.keys() ^ after.keys())}
    for wall in before.keys() & after.keys():
        one, other = before[wall], after[wall]
        if changed_fields(one, other) if other else one:
            parts.add(wall)
    return parts


def overlay(base: CalendarEntry, source: CalendarEntry, parts: Collection[Part]) -> CalendarEntry:
    """`base` with those parts as `source` has them."""
    names = [name for name in PLAIN if name in parts] + [*_TIME] * ("time" in parts)
    main = replace(base.main, **{name: getattr(source.main, name) for name in names})
    ruling = (source if "rule" in parts else base).main
    extra = tuple(instant_of(main, wall_clock(ruling, each)) for each in ruling.extra)
    if ruling.repeat and ruling.start in ruling.extra and main.start != ruling.start:
        extra = (main.start, *(each for each in extra if each != ruling.start))  # A start that is off the rule.
    exceptions = {wall: event for wall, event in base.exceptions().items() if wall not in parts}
    exceptions |= {wall: event for wall, event in source.exceptions().items() if wall in parts}
    return with_exceptions(replace(main, repeat=ruling.repeat, extra=extra), exceptions, source.partial)


def uid_of(record: Event | Task) -> str:
    """The UID that it came with, or one that no other database gives."""
    if record.origin and record.origin.source == UID_SOURCE:
        return record.origin.key
    moment = f"{record.created.astimezone(UTC):%Y%m%dT%H%M%S%f}" if record.created else ""
    return f"{record.id}-{moment}@rumbo"


class ProjectCalendar:
    """The project's events, read and written a whole series at a time."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._edits: dict[str, list[Event]] = defaultdict(list)
        for event in state.events.values():
            if event.series:
                self._edits[event.series].append(event)

    def __iter__(self) -> Iterator[Event]:
        return iter([event for event in self._state.events.values() if not event.series])

    def edits(self, event: Event) -> list[Event]:
        return self._edits[event.id]

    def of(self, event: Event) -> CalendarEntry:
        return CalendarEntry(_filled(_BLANK, event), tuple(_filled(_BLANK, each) for each in self.edits(event)))

    def new(self, **fields: Any) -> Event:
        """An event for `put` to fill."""
        return replace(_BLANK, id=self._state.new_id(Event), created=self._state.now.astimezone(UTC), **fields)

    def put(self, event: Event, entry: CalendarEntry) -> Event:
        """Gives the event what the entry says, and keeps what only Rumbo knows, such as its tasks."""
        main = _filled(event, entry.main)
        self._state.put(main)
        former = {each.replaces: each for each in self._edits.pop(main.id, [])}
        for edit in entry.edits:
            shell = former.pop(edit.replaces, None)
            shell = shell or replace(main, id=self._state.new_id(Event), series=main.id, origin=None)
            self._edits[main.id].append(_filled(shell, edit))
            self._state.put(self._edits[main.id][-1])
        for each in former.values():
            self._state.remove(each)
        return main

    def remove(self, event: Event) -> None:
        for each in (event, *self._edits.pop(event.id, [])):
            self._state.remove(each)


_BLANK = Event(id="", name="", start=datetime.fromtimestamp(0, UTC), end=datetime.fromtimestamp(0, UTC), zone="UTC")


def _filled(event: Event, source: Event) -> Event:
    return replace(event, **{name: getattr(source, name) for name in _CARRIED})


def _comparable(event: Event) -> dict[str, object]:
    """Leaves out what is only spelling: the zone of a single event or of whole days, the order of a rule."""
    time: tuple[object, ...] = (event.start, event.end, is_series(event) and event.zone)
    if event.all_day:
        time = (wall_clock(event, event.start), wall_clock(event, event.end))
    rule = rule_parts(standard_rule(event)).items() - {("INTERVAL", "1"), ("WKST", "MO")}
    extra = {wall_clock(event, each) for each in event.extra if each != event.start or not event.repeat}
    fields = {name: getattr(event, name) for name in PLAIN}
    texts = {name: getattr(event, name).replace("\r\n", "\n").strip() for name in ("description", "place")}
    return fields | texts | {"time": time, "rule": ({(name, *sorted(v.split(","))) for name, v in rule}, extra)}
