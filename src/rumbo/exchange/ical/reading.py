"""VEVENTs as entries. Where real calendars bend the standard, this reads what they mean."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from hashlib import sha256
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.exchange.ical.entries import CalendarEntry, falls_on, with_exceptions, with_rule
from rumbo.exchange.ical.properties import (
    MALFORMED,
    Component,
    Zones,
    address_of,
    children,
    every,
    named_zone,
    one,
    people_in,
    text_of,
    title_from,
)
from rumbo.messages import Message, quoted
from rumbo.project.labels import listed
from rumbo.project.places import check_year
from rumbo.project.records import Event
from rumbo.project.recurrence import FOREVER, instant_of, midnight, occurrence_at, rule_starts, wall_clock
from rumbo.project.series import is_series
from rumbo.project.workdays import ONE_DAY

_MOST_SPELLED_OUT = 1_000


def by_uid(calendar: Component, kind: str) -> dict[str, list[Component]]:
    """One that has no UID gets one from its title and start, so that it too is known the next time."""
    groups: dict[str, list[Component]] = defaultdict(list)
    alike: Counter[str] = Counter()
    for each in children(calendar, kind):
        if not (uid := text_of(each, "UID")):
            start = one(each, "DTSTART")
            likeness = sha256(f"{text_of(each, 'SUMMARY')}{start and start.to_ical()}".encode()).hexdigest()[:32]
            alike[likeness] += 1
            uid = f"{likeness}-{alike[likeness]}"
        groups[uid].append(each)
    return groups


def latest(components: list[Component]) -> Component:
    return max(components, key=sequence_of)


def sequence_of(component: Component) -> int:
    number = one(component, "SEQUENCE")
    return int(number) if isinstance(number, int) else 0


class EventReader:
    """Reads one calendar. Whole days, and times with no zone, go on the clock of `zone`."""

    def __init__(self, calendar: Component, zone: ZoneInfo) -> None:
        self._zone = zone
        self._home = named_zone(text_of(calendar, "X-WR-TIMEZONE"))
        self._zones = Zones(children(calendar, "VTIMEZONE"), self._home or zone)
        self._remarks: dict[Message, dict[str, None]] = defaultdict(dict)

    def entry(self, components: list[Component]) -> CalendarEntry | None:
        """The entry of one UID, or None if it is cancelled. Raises `unreadable_event`."""
        try:
            return self._entry(components)
        except (*MALFORMED, RumboError):
            title = title_from(text_of(components[0], "SUMMARY"))
            raise RumboError(
                "unreadable_event",
                f"“{title}” was left out: its dates are missing or not valid.",
                f"Se ha omitido «{title}»: le faltan las fechas o no son válidas.",
            ) from None

    def remark(self, name: str, en: str, es: str) -> None:
        self._remarks[Message(en, es)][name] = None

    def remarks(self) -> Iterator[Message]:
        """What was not read quite as written."""
        for name in self._zones.unknown:
            zone = self._zones.default.key
            self.remark(name, f"Unknown time zone, read as {zone}", f"Zona horaria desconocida, leída como {zone}")
        for text, names in self._remarks.items():
            shown = listed([quoted(name) for name in names])
            yield Message(f"{text.en}: {shown.en}.", f"{text.es}: {shown.es}.")

    def moment(self, holder: Any, value: Any = None, floating: tzinfo | None = None) -> date:
        """A property's day, or its time with a zone."""
        value = value or holder.dt
        if not isinstance(value, datetime):
            return check_year(value)
        check_year(value.date())
        if holder.params.get("VALUE") == "DATE" and value.time() == time():
            return value.date()
        if name := holder.params.get("TZID"):
            return self._zones.localised(str(name), value)
        if value.tzinfo:
            return value.astimezone(self._home or UTC)
        return value.replace(tzinfo=floating or self._zones.default)

    def place_of(self, component: Component, series: Event) -> datetime:
        """When the occurrence that this component edits was due, on the series' clock."""
        return self._due(series, one(component, "RECURRENCE-ID"), None)

    def exclusions(self, component: Component, series: Event) -> list[datetime]:
        return [self._due(series, each, day.dt) for each in every(component, "EXDATE") for day in each.dts]

    def _entry(self, components: list[Component]) -> CalendarEntry | None:
        masters = [each for each in components if "RECURRENCE-ID" not in each]
        edits = sorted((each for each in components if "RECURRENCE-ID" in each), key=sequence_of)
        master = latest(masters) if masters else None
        if master is not None and _is_cancelled(master):
            return None
        main = self._holder(edits) if master is None else self._repeating(self._event(master), master)
        if main is None:
            return None
        if len({text_of(each, "SUMMARY") for each in masters}) > len(set(map(sequence_of, masters))):
            self.remark(main.name, "Only one of the events that share a UID", "Solo uno de los eventos de igual UID")
        exceptions = {} if master is None else dict(self._periods(master, main))
        exceptions |= self._edited(main, edits, -1 if master is None else sequence_of(master))
        if master is not None:
            exceptions |= dict.fromkeys(self.exclusions(master, main))
        if not is_series(main):
            main = replace(main, extra=tuple(instant_of(main, wall) for wall in sorted(exceptions)))
        return with_exceptions(main, exceptions, partial=master is None)

    def _edited(self, series: Event, edits: list[Component], sequence: int) -> dict[datetime, Event | None]:
        own: dict[datetime, Event | None] = {}
        onwards = []
        for each in edits:
            wall = self.place_of(each, series)
            # Thunderbird leaves behind, rule and all, the edits of a series' earlier shape.
            if "RRULE" in each and sequence_of(each) < sequence and not falls_on(series, wall):
                continue
            own[wall] = None if _is_cancelled(each) else self._event(each, series)
            if str(one(each, "RECURRENCE-ID").params.get("RANGE")).upper() == "THISANDFUTURE":
                onwards.append(wall)
        return {due: event for wall in sorted(onwards) for due, event in self._later(series, wall, own[wall])} | own

    def _later(self, series: Event, wall: datetime, edit: Event | None) -> Iterator[tuple[datetime, Event | None]]:
        """An edit of "this and the following" as an edit of each."""
        first = instant_of(series, wall)
        starts = list(islice(rule_starts(series, first, FOREVER), _MOST_SPELLED_OUT + 1))
        if len(starts) > _MOST_SPELLED_OUT:
            en = f"A change to all later occurrences reaches only {_MOST_SPELLED_OUT}"
            es = f"Un cambio de todas las repeticiones siguientes solo alcanza a {_MOST_SPELLED_OUT}"
            self.remark(series.name, en, es)
        for start in (*starts[:_MOST_SPELLED_OUT], *(each for each in series.extra if each > first)):
            due = wall_clock(series, start)
            if edit is None:
                yield due, None
            else:
                moved = occurrence_at(edit, instant_of(edit, wall_clock(edit, edit.start) + (due - wall)))
                yield due, replace(edit, start=moved.start, end=moved.end)

    def _holder(self, edits: list[Component]) -> Event:
        """A series for occurrences that came without theirs."""
        due = min(
            (self.moment(one(each, "RECURRENCE-ID")) for each in edits),
            key=lambda each: f"{each:%Y%m%d%H%M%S}",
        )
        return replace(self._timed(due, None), name=title_from(text_of(edits[0], "SUMMARY")))

    def _event(self, component: Component, series: Event | None = None) -> Event:
        start = self.moment(one(component, "DTSTART" if "DTSTART" in component else "RECURRENCE-ID"))
        event = self._timed(start, self._end(component, start))
        check_year(event.start.date())
        check_year(event.end.date())
        shown_as = {text_of(component, name).upper() for name in ("TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS")}
        organiser = one(component, "ORGANIZER")
        attending = ("ORGANIZER", "ATTENDEE") if "ATTENDEE" in component else ()
        return replace(
            event,
            name=series.name if series and "SUMMARY" not in component else title_from(text_of(component, "SUMMARY")),
            zone=self._zone.key if event.zone == "UTC" and "RRULE" not in component else event.zone,
            description=text_of(component, "DESCRIPTION"),
            place=text_of(component, "LOCATION"),
            status="tentative" if text_of(component, "STATUS").upper() == "TENTATIVE" else "confirmed",
            busy=shown_as.isdisjoint({"TRANSPARENT", "FREE"}),
            participants=tuple(people_in(component, *attending)),
            organiser=None if organiser is None else address_of(organiser) or None,
        )

    def _end(self, component: Component, start: date) -> date | None:
        if "DTEND" in component:
            return self.moment(one(component, "DTEND"), floating=getattr(start, "tzinfo", None))
        if "DURATION" not in component:
            return None
        length: timedelta = one(component, "DURATION").dt
        if not isinstance(start, datetime):
            return (midnight(start, self._zone) if length.seconds else start) + length
        return (start + timedelta(length.days)).astimezone(UTC) + timedelta(seconds=length.seconds)

    def _timed(self, start: date, end: date | None) -> Event:
        if not isinstance(start, datetime) and not isinstance(end, datetime):
            days = (start, max(end or start, start + ONE_DAY))
            first, last = (midnight(day, self._zone).astimezone(UTC) for day in days)
            return Event(id="", name="", start=first, end=last, zone=self._zone.key, all_day=True)
        clock = getattr(start, "tzinfo", self._zone)
        edges = (each if isinstance(each, datetime) else midnight(each, clock) for each in (start, end or start))
        first, last = sorted(each.astimezone(UTC) for each in edges)
        return Event(id="", name="", start=first, end=last, zone=clock.key if isinstance(clock, ZoneInfo) else "UTC")

    def _repeating(self, event: Event, component: Component) -> Event | None:
        series, extra = event, set[datetime]()
        rules = dict.fromkeys(_written(each) for each in every(component, "RRULE"))
        for rule in filter(None, rules):
            try:
                ruled = with_rule(event, rule)
            except (RumboError, ValueError):
                en, es = "Only the first occurrence, as Rumbo", "Solo la primera repetición, pues Rumbo"
                self.remark(event.name, f"{en} cannot follow the rule", f"{es} no puede seguir la regla")
                continue
            if ruled is None and len(rules) == 1 and "RDATE" not in component:
                return None
            if ruled and series.repeat:
                extra.update(islice(rule_starts(ruled, event.start, FOREVER), _MOST_SPELLED_OUT))
                extra.discard(event.start)
            else:
                series = ruled or series
        if series.repeat and series.zone == "UTC" and one(component, "DTSTART").params.get("TZID", "UTC") != "UTC":
            en, es = (
                "Repeats at a fixed UTC hour, as no known zone fits",
                "Se repite a una hora UTC fija, sin zona conocida",
            )
            self.remark(event.name, en, es)
        for holder in every(component, "RDATE"):
            starts = (each.dt[0] if isinstance(each.dt, tuple) else each.dt for each in holder.dts)
            extra.update(instant_of(series, self._wall(series, holder, each)) for each in starts)
        return replace(series, extra=tuple(sorted({*series.extra, *extra})))

    def _periods(self, component: Component, series: Event) -> Iterator[tuple[datetime, Event | None]]:
        """Added dates that have a length of their own."""
        for holder in every(component, "RDATE"):
            for first, last in (each.dt for each in holder.dts if isinstance(each.dt, tuple)):
                wall = self._wall(series, holder, first)
                usual = CalendarEntry(series).regular(wall)
                own = replace(usual, end=usual.start + abs(last if isinstance(last, timedelta) else last - first))
                if own != usual and not series.all_day:
                    yield wall, own

    def _wall(self, series: Event, holder: Any, value: Any) -> datetime:
        """A plain date means the series' usual hour that day."""
        moment = self.moment(holder, value, ZoneInfo(series.zone))
        if not isinstance(moment, datetime):
            return datetime.combine(moment, wall_clock(series, series.start).time())
        if series.all_day:  # Given in UTC, it is the midnight of some other zone.
            in_utc = "TZID" not in holder.params and (value or holder.dt).tzinfo
            return midnight((moment.astimezone(UTC) + ONE_DAY / 2 if in_utc else moment).date(), None)
        return wall_clock(series, moment)

    def _due(self, series: Event, holder: Any, value: Any) -> datetime:
        """Programs name an occurrence by its hour in the wrong zone, too, or by the midnight before it."""
        value = value or holder.dt
        readings = [self._wall(series, holder, value)]
        if isinstance(value, datetime) and not series.all_day:
            readings += [value.replace(tzinfo=None), wall_clock(series, value.replace(tzinfo=UTC))]
            readings += [self._wall(series, holder, value.date())] if value.time() == time() else []
            for wall in readings if series.repeat else ():
                if falls_on(series, wall):
                    return wall
        return readings[0]


def _is_cancelled(component: Component) -> bool:
    return text_of(component, "STATUS").upper() == "CANCELLED"


def _written(rule: Any) -> str:
    text = rule.to_ical()
    return str(text.decode() if isinstance(text, bytes) else text).replace("\\", "")
