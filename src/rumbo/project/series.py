"""Editing a series: one occurrence, this and the following, or all."""

from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.project.records import Event
from rumbo.project.recurrence import (
    Occurrence,
    first_start,
    instant_of,
    occurrence_at,
    rule_parts,
    rule_starts,
    wall_clock,
    write_rule,
)
from rumbo.project.state import State

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_SECOND = timedelta(seconds=1)


def is_series(event: Event) -> bool:
    return bool(event.repeat or event.extra)


def exceptions(state: State, series: Event) -> list[Event]:
    """The occurrences of the series that were edited on their own."""
    return [event for event in state.events.values() if event.series == series.id]


def parts_of(state: State, series: Event) -> list[Event]:
    """The series with all that it was split from or into, earliest first."""
    first = series.split_from or series.id
    parts = (each for each in state.events.values() if first in (each.id, each.split_from) and not each.series)
    return sorted(parts, key=lambda each: each.start)


def detach(state: State, series: Event, start: datetime) -> Event:
    """Makes one occurrence an event of its own, to be edited."""
    skip(state, series, start)
    single = replace(
        series,
        id=state.new_id(Event),
        start=start,
        end=occurrence_at(series, start).end,
        repeat=None,
        skipped=(),
        extra=(),
        series=series.id,
        replaces=start,
        split_from=None,
        origin=None,
    )
    state.add(single)
    return single


def skip(state: State, series: Event, start: datetime) -> None:
    state.put(replace(series, skipped=tuple(sorted({*series.skipped, start}))))


def end_before(state: State, series: Event, start: datetime) -> None:
    """Removes that occurrence and the following, and keeps the earlier ones."""
    later = [event for event in exceptions(state, series) if event.replaces and event.replaces >= start]
    for event in later:
        state.remove(event)
    if start <= series.start:
        state.remove(series)
    else:
        state.put(_head(series, start))


def split(state: State, series: Event, start: datetime) -> Event:
    """Cuts the series in two at that occurrence, and returns the later part."""
    if start <= series.start:
        return series
    # The cut may fall on an added date, which must not become the rule's first.
    regular = next(rule_starts(series, start, start + timedelta(days=3660)), None)
    skipped = [each for each in series.skipped if each >= start]
    if regular and _is_displaced(series, regular):
        # Starting there would give every later one that hour, so the rule starts one sooner and skips it.
        regular = max(rule_starts(series, series.start, regular - _SECOND), default=regular)
        skipped.insert(0, regular)
    parts = rule_parts(series.repeat or "")
    if "COUNT" in parts:
        done = sum(1 for _ in rule_starts(series, series.start, (regular or start) - _SECOND))
        parts["COUNT"] = str(int(parts["COUNT"]) - done)
    tail = replace(
        series,
        id=state.new_id(Event),
        start=regular or start,
        end=occurrence_at(series, regular or start).end,
        repeat=write_rule(parts) if regular else None,
        skipped=tuple(skipped),
        extra=tuple(each for each in series.extra if each >= start),
        split_from=series.split_from or series.id,
        origin=None,
    )
    for event in exceptions(state, series):
        if event.replaces and event.replaces >= start:
            state.put(replace(event, series=tail.id))
    state.put(_head(series, start))
    state.add(tail)
    return tail


def retime(state: State, series: Event, anchor: datetime, moved: Occurrence, rule: str | None) -> Event:
    """Moves the whole series as its occurrence at `anchor` has moved, and gives it `rule` if there is one.

    `moved.event` has the new zone. Skipped and edited occurrences keep their place in the series.
    """
    target = moved.event
    shift = wall_clock(target, moved.start) - wall_clock(series, anchor)

    def shifted(instant: datetime) -> datetime:
        return instant_of(target, wall_clock(series, instant) + shift)

    start = shifted(series.start)
    new = replace(
        target,
        start=start,
        end=occurrence_at(replace(target, start=moved.start, end=moved.end), start).end,
        repeat=rule or (series.repeat and _shifted_rule(series, wall_clock(target, start), shifted)),
        extra=tuple(map(shifted, series.extra)),
        skipped=(),
    )
    fits = not _leaves_the_workweek(series, new) and _gives(new, start) and _gives(new, shifted(anchor))
    if rule:
        new = starting_on_its_rule(new)
    elif new.repeat and not fits:
        raise RumboError(
            "bad_repeat",
            f"The new date does not fit how “{series.name}” repeats ({series.repeat}). Give --repeat too.",
            f"La nueva fecha no encaja en la repetición de «{series.name}» ({series.repeat}). Indica también --repeat.",
        )
    new = replace(new, skipped=tuple(each for each in map(shifted, series.skipped) if _gives(new, each)))
    for event in exceptions(state, series):
        assert event.replaces is not None
        place = shifted(event.replaces)
        times: dict[str, Any] = {}
        if (event.start, event.end) == occurrence_at(series, event.replaces)[:2] and place in new.skipped:
            times = {"start": place, "end": occurrence_at(new, place).end}
            times |= {"zone": new.zone, "all_day": new.all_day}
        # One that has no place in the new rule lives on as a single event.
        belongs = (
            {"replaces": place} if place in new.skipped else {"replaces": None, "series": None, "split_from": None}
        )
        state.put(replace(event, **times, **belongs))
    return new


def starting_on_its_rule(series: Event) -> Event:
    first = occurrence_at(series, first_start(series))
    return replace(series, start=first.start, end=first.end)


def label(series: Event, start: datetime) -> str:
    """An occurrence's id: the series' id and its date there, with the time if a day can hold several."""
    crowded = series.extra or _has_own_hours(series)
    return f"{series.id}@{wall_clock(series, start):{'%Y-%m-%dT%H:%M' if crowded else '%Y-%m-%d'}}"


def day_of(event: Event, instant: datetime) -> date:
    return instant.astimezone(ZoneInfo(event.zone)).date()


def _gives(series: Event, start: datetime) -> bool:
    return start in series.extra or any(rule_starts(series, start, start))


def _leaves_the_workweek(old: Event, new: Event) -> bool:
    """Nobody who moves "every weekday" by a day means Tuesday to Saturday, unless its zone changes too."""
    before, after = (set(rule_parts(each.repeat or "").get("BYDAY", "").split(",")) for each in (old, new))
    return before == set(_WEEKDAYS[:5]) != after and old.zone == new.zone


def _is_displaced(series: Event, start: datetime) -> bool:
    """Whether the clocks skip that occurrence's hour, so that it has another."""
    return not _has_own_hours(series) and wall_clock(series, start).time() != wall_clock(series, series.start).time()


def _has_own_hours(series: Event) -> bool:
    return any(part in (series.repeat or "") for part in ("HOURLY", "BYHOUR", "BYMINUTE", "BYSECOND"))


def _head(series: Event, cut: datetime) -> Event:
    parts = rule_parts(series.repeat or "")
    if any(rule_starts(series, cut, cut + timedelta(days=3660))):
        parts.pop("COUNT", None)
        parts["UNTIL"] = _until_text(series, cut - _SECOND)
    return replace(
        series,
        repeat=write_rule(parts) or None,
        skipped=tuple(each for each in series.skipped if each < cut),
        extra=tuple(each for each in series.extra if each < cut),
    )


def _until_text(series: Event, last: datetime) -> str:
    return f"{day_of(series, last):%Y%m%d}" if series.all_day else f"{last:%Y%m%dT%H%M%SZ}"


def _shifted_rule(series: Event, new: datetime, shifted: Callable[[datetime], datetime]) -> str:
    """The series' rule for when its first occurrence is at the wall-clock time `new`."""
    old = wall_clock(series, series.start)
    parts = rule_parts(series.repeat or "")
    days = (new.date() - old.date()).days
    weekdays = parts.get("BYDAY", "").split(",")
    if days % 7 and set(weekdays) <= set(_WEEKDAYS) and "BYSETPOS" not in parts:
        parts["BYDAY"] = ",".join(_WEEKDAYS[(_WEEKDAYS.index(day) + days) % 7] for day in weekdays)
        if len(weekdays) > 1 and parts.get("INTERVAL", "1") != "1":
            parts["WKST"] = _WEEKDAYS[(_WEEKDAYS.index(parts.get("WKST", "MO")) + days) % 7]
    for name, unit in (("BYMONTHDAY", "day"), ("BYHOUR", "hour"), ("BYMINUTE", "minute")):
        if parts.get(name) == str(getattr(old, unit)):
            parts[name] = str(getattr(new, unit))
    if "UNTIL" in parts and new != old:
        # The last occurrence moves with the others, and must not fall off the end.
        last = max(rule_starts(series, series.start, series.start + timedelta(days=36600)))
        parts["UNTIL"] = f"{shifted(last):%Y%m%dT%H%M%SZ}"
    return write_rule(parts)
