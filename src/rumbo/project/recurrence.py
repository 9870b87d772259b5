"""The occurrences of an event. A series is worked out on its own zone's clock, so it keeps its hour."""

from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from rumbo.errors import RumboError
from rumbo.project.records import LATEST, Event

FOREVER = datetime.combine(LATEST, time(), UTC)
_PERIODS = {"DAILY": timedelta(days=1), "WEEKLY": timedelta(weeks=1)}


class Occurrence(NamedTuple):
    """Times are in UTC."""

    start: datetime
    end: datetime
    event: Event

    def on_clock(self, zone: tzinfo) -> tuple[datetime, datetime]:
        """Its start and end for someone in that zone. An all-day event has the same dates everywhere."""
        if not self.event.all_day:
            return self.start.astimezone(zone), self.end.astimezone(zone)
        first, last = wall_clock(self.event, self.start).date(), wall_clock(self.event, self.end).date()
        return midnight(first, zone), midnight(last, zone)


def midnight(day: date, zone: tzinfo | None) -> datetime:
    return datetime.combine(day, time(), zone)


def wall_clock(event: Event, instant: datetime) -> datetime:
    local = instant.astimezone(ZoneInfo(event.zone)).replace(tzinfo=None)
    return midnight(local.date(), None) if event.all_day else local  # Some clock changes skip midnight.


def instant_of(event: Event, wall: datetime) -> datetime:
    """As in RFC 5545, a time that a clock change skips is read with the offset in force before it."""
    return wall.replace(tzinfo=ZoneInfo(event.zone)).astimezone(UTC)


def occurrence_at(event: Event, start: datetime) -> Occurrence:
    if event.all_day:
        days = wall_clock(event, event.end) - wall_clock(event, event.start)
        return Occurrence(start, instant_of(event, wall_clock(event, start) + days), event)
    return Occurrence(start, start + (event.end - event.start), event)


def occurrences(event: Event, start: datetime, end: datetime, zone: tzinfo) -> list[Occurrence]:
    """Those that overlap the stretch for someone in `zone`, in order."""
    start, end = start.astimezone(UTC), end.astimezone(UTC)
    if event.repeat or event.extra:
        first, last = start - (event.end - event.start) - _margin(event), end + _margin(event)
        starts = {*rule_starts(event, first, last), *event.extra} - set(event.skipped)
        near = [occurrence_at(event, each) for each in sorted(starts)]
    else:
        near = [Occurrence(event.start, event.end, event)]
    spans = (each.on_clock(zone) if event.all_day else each[:2] for each in near)
    return [each for each, (a, b) in zip(near, spans, strict=True) if a < end and (b > start or a >= start)]


def rule_starts(event: Event, first: datetime, last: datetime) -> Iterator[datetime]:
    """The starts that the event's rule gives from `first` to `last`, skipped ones too."""
    if not event.repeat:
        yield from [event.start] if first <= event.start <= last else []
        return
    from dateutil.rrule import rrulestr

    parts = rule_parts(event.repeat)
    if "UNTIL" in parts:
        last = min(last, _until(event, parts.pop("UNTIL")))
    origin = own_start = wall_clock(event, event.start)
    if "COUNT" not in parts and parts["FREQ"] in _PERIODS:
        period = _PERIODS[parts["FREQ"]] * int(parts.get("INTERVAL", 1))
        origin += period * max(0, (first - event.start) // period - 1)
    for wall in rrulestr(write_rule(parts), dtstart=origin.replace(fold=0)):
        instant = event.start if wall == own_start else instant_of(event, wall)
        if instant > last:
            return
        if instant >= first:
            yield instant


@lru_cache(maxsize=1024)
def _last_start(event: Event) -> datetime:
    parts = rule_parts(event.repeat or "")
    if "UNTIL" in parts:
        return _until(event, parts["UNTIL"])
    return max(rule_starts(event, event.start, FOREVER), default=event.start) if "COUNT" in parts else FOREVER


def extent(event: Event) -> tuple[datetime, datetime]:
    """A stretch that holds all its occurrences, for people in any zone."""
    starts = (event.start, *event.extra, _last_start(event) if event.repeat else event.start)
    return min(starts) - _margin(event), max(starts) + (event.end - event.start) + _margin(event)


def _margin(event: Event) -> timedelta:
    """Days are read on each person's own clock, and clocks differ by up to 26 hours."""
    return timedelta(days=2 if event.all_day else 0)


def first_start(event: Event) -> datetime:
    """When the series really begins: its own start may not fit its rule. Refuses an unusable rule."""
    from rumbo.language.dates import read_repeat
    from rumbo.language.dates.recurrence import is_rule

    if event.repeat and is_rule(event.repeat):
        read_repeat(event.repeat, start=event.start.astimezone(ZoneInfo(event.zone)), language="en")
        for start in rule_starts(event, event.start, FOREVER):
            return start
    raise RumboError(
        "bad_repeat",
        f"“{event.name}” would never happen: “{event.repeat}” gives no date from its start on.",
        f"«{event.name}» no ocurriría nunca: «{event.repeat}» no da ninguna fecha desde su inicio.",
    )


def rule_parts(rule: str) -> dict[str, str]:
    return {name: value for name, _, value in (part.partition("=") for part in rule.split(";") if part)}


def write_rule(parts: Mapping[str, str]) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items())


def _until(event: Event, text: str) -> datetime:
    """UNTIL is in UTC, on the event's clock, or a date, which is included."""
    limit = datetime.fromisoformat(text if "T" in text else f"{text}T235959")
    if limit.year > LATEST.year:
        return FOREVER
    return limit if limit.tzinfo else instant_of(event, limit)
