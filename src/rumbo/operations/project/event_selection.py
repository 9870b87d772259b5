"""Which event the user means, which of its occurrences, and how far an edit reaches."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from rumbo.errors import RumboError
from rumbo.operations.project.results import EventInfo
from rumbo.operations.project.snapshot import Snapshot
from rumbo.project.names import find
from rumbo.project.phrases import When
from rumbo.project.records import Event
from rumbo.project.recurrence import FOREVER, Occurrence, extent, midnight, occurrences, rule_starts
from rumbo.project.series import exceptions, is_series, label, parts_of
from rumbo.project.workdays import ONE_DAY

Scope = Literal["one", "following", "all"]

_OCCURRENCE = re.compile(r"(e-\d+)@(\d{4}-\d\d-\d\d(?:T\d\d:\d\d)?)")


@dataclass(frozen=True)
class EventSelection:
    """`occurrence` is None for a single event or a whole series. Its own event may be an edited one."""

    event: Event
    occurrence: Occurrence | None

    @property
    def place(self) -> datetime:
        """The occurrence's start as the series' rule gives it."""
        assert self.occurrence is not None
        return self.occurrence.event.replaces or self.occurrence.start

    def scope(self, asked: Scope | None) -> Scope:
        if asked and asked not in get_args(Scope):
            raise RumboError(
                "bad_value", "The scope must be one, following or all.", "El alcance debe ser one, following o all."
            )
        if not is_series(self.event):
            return "all"
        if self.occurrence or asked in (None, "all"):
            return asked or ("one" if self.occurrence else "all")
        raise RumboError(
            "which_occurrence",
            f"“{self.event.name}” repeats. Say which occurrence with --on DATE, or use its id from “rumbo event list”.",
            f"«{self.event.name}» se repite. Indica qué repetición con --on FECHA, o usa su id de «rumbo event list».",
        )


def choose(snapshot: Snapshot, reference: str, on: When | None) -> EventSelection:
    events = snapshot.state.events
    if match := _OCCURRENCE.fullmatch(str(reference).strip()):
        series = find(Event, events, match[1])
        day = snapshot.phrases.first_day(match[2][:10])
        near = _on_day(snapshot, series, day, ZoneInfo(series.zone), as_ruled=True)
        return _only(series, [o for o in near if label(series, o.event.replaces or o.start) == match[0]], day)
    day_named = None if on is None else snapshot.phrases.first_day(on)
    event = find(
        Event,
        events,
        reference,
        lambda each: not day_named or bool(_on_day(snapshot, each, day_named, snapshot.state.zone)),
        lambda each: not each.series,
        lambda each: extent(each)[1] >= snapshot.state.now,
        lambda each: not _has_part_before(snapshot, each),
    )
    if event.series:
        return EventSelection(events[event.series], Occurrence(event.start, event.end, event))
    if day_named is None:
        return EventSelection(event, None)
    choice = _only(event, _on_day(snapshot, event, day_named, snapshot.state.zone), day_named)
    return choice if is_series(event) else EventSelection(event, None)


def next_start(series: Event, now: datetime) -> datetime:
    return next(rule_starts(series, now.astimezone(UTC), FOREVER), series.start)


def occurrence_info(snapshot: Snapshot, occurrence: Occurrence, loaded: dict[str, Event] | None = None) -> EventInfo:
    """`loaded` are events at hand, to look for an edited occurrence's series before loading them all."""
    event = occurrence.event
    if event.series and event.replaces:
        series = (loaded or {}).get(event.series) or snapshot.state.events[event.series]
        return snapshot.show.occurrence(occurrence, label(series, event.replaces), series.id)
    if is_series(event):
        return snapshot.show.occurrence(occurrence, label(event, occurrence.start), event.id)
    return snapshot.show.event(event)


def _has_part_before(snapshot: Snapshot, event: Event) -> bool:
    """A series that was split is still one: its name means the part that is running."""
    earlier = (each for each in parts_of(snapshot.state, event) if each.start < event.start and each.name == event.name)
    return any(extent(each)[1] >= snapshot.state.now for each in earlier)


def _on_day(snapshot: Snapshot, event: Event, day: date, zone: ZoneInfo, as_ruled: bool = False) -> list[Occurrence]:
    """Those that start that day. `as_ruled` looks for edited ones where the series had them."""
    start, end = midnight(day, zone), midnight(day + ONE_DAY, zone)
    found = [o for o in occurrences(event, start, end, zone) if o.on_clock(zone)[0] >= start]
    for each in exceptions(snapshot.state, event) if is_series(event) else ():
        edited = Occurrence(each.start, each.end, each)
        if start <= (each.replaces if as_ruled and each.replaces else edited.on_clock(zone)[0]) < end:
            found.append(edited)
    return found


def _only(event: Event, found: list[Occurrence], day: date) -> EventSelection:
    if len(found) == 1:
        return EventSelection(event, found[0])
    if found:
        raise RumboError(
            "which_occurrence",
            f"“{event.name}” happens more than once on {day}. Use the id from “rumbo event list”.",
            f"«{event.name}» ocurre más de una vez el {day}. Usa el id de «rumbo event list».",
        )
    raise RumboError(
        "unknown_event",
        f"“{event.name}” does not happen on {day}. “rumbo event list” shows when it does.",
        f"«{event.name}» no ocurre el {day}. «rumbo event list» muestra cuándo.",
    )
