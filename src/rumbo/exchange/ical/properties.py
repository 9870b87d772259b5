"""Parses iCalendar text, its properties' values, and the IANA zone that each TZID stands for."""

import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import icalendar
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from rumbo.errors import RumboError
from rumbo.files.text import decode
from rumbo.messages import say
from rumbo.project.rules import LONGEST_NAME, LONGEST_TEXT

Component = Any
"""icalendar's components hold values of many classes under the same keys."""

MALFORMED = (ValueError, TypeError, AttributeError, LookupError, OverflowError)
"""What icalendar raises, as late as when a value is used, for text that breaks the standard."""

_TIME_LINE = r"(?im)^((?:DTSTART|DTEND|DUE|EXDATE|RDATE|RECURRENCE-ID)(?:;[^\r]{0,200}?)?"
_SLIPS = (
    # A zone such as "(UTC+01:00) Madrid, Paris", without the quotation marks that its colon calls for.
    (re.compile(_TIME_LINE + r';TZID=)(\([^";\r]{1,200})(?=:\d{8})'), r'\1"\2"'),
    # A date or a time as it is written everywhere else, and a time with no seconds.
    (re.compile(_TIME_LINE + r":)(\d{4})-(\d\d)-(\d\d)(?:(T\d\d):(\d\d)(?::(\d\d))?)?(?=Z?\r)"), r"\1\2\3\4\5\6\7"),
    (re.compile(_TIME_LINE + r":\d{8}T\d{4})(?=Z?\r)"), r"\g<1>00"),
)


def parse(data: bytes, name: str) -> Component:
    """One calendar with the components of all those in the text."""
    # A line may be folded in the middle of a character.
    text = decode(re.sub(rb"\r?\n[ \t]", b"", data), None)
    # Spaces end the lines of a text that was pasted, and mean something only where a line is folded.
    text = "\r\n".join(line.rstrip(" \t\r") for line in re.sub(r"\r?\n[ \t]", "", text).strip().split("\n"))
    for slip, mended in _SLIPS:
        text = slip.sub(mended, text)
    capitals = text.upper()
    if not capitals.startswith("BEGIN:VCALENDAR"):
        en, es = "it does not start with BEGIN:VCALENDAR", "no empieza por BEGIN:VCALENDAR"
    elif "BEGIN:" in capitals.rpartition("END:VCALENDAR")[2]:
        en, es = "it is cut short, before END:VCALENDAR", "está cortado antes de END:VCALENDAR"
    else:
        try:
            with warnings.catch_warnings(action="ignore"):
                whole = re.sub(r"(?is)(.*END:VCALENDAR).*", r"\1\r\n", text, count=1).encode(errors="replace")
                first, *others = icalendar.Calendar.from_ical(whole, multiple=True)
        except (*MALFORMED, RecursionError) as error:
            en = str(error)[:200]
            line = re.search(r"into parts: '([^']+)", en)
            es = f"no se entiende la línea «{line[1]}»" if line else f"tiene un error de formato ({en})"
        else:
            first.subcomponents += [each for other in others for each in other.subcomponents]
            return first
    raise RumboError(
        "bad_file",
        f"{name} is not a valid iCalendar file: {en}. Export it again.",
        f"{name} no es un archivo iCalendar válido: {es}. Vuelve a exportarlo.",
    )


def children(calendar: Component, kind: str) -> list[Component]:
    return [each for each in calendar.subcomponents if each.name == kind]


def every(component: Component, name: str) -> list[Any]:
    values = component.get(name, [])
    return values if isinstance(values, list) else [values]


def one(component: Component, name: str) -> Any:
    return next(iter(every(component, name)), None)


def text_of(component: Component, name: str) -> str:
    value = one(component, name)
    return "" if value is None else storable(str(value))


def storable(text: str) -> str:
    return re.sub("[\x00\ud800-\udfff]", "", text).strip()[:LONGEST_TEXT]


def title_from(text: str) -> str:
    return storable(text)[:LONGEST_NAME].strip() or say("(no title)", "(sin título)")


def address_of(attendee: Any) -> str:
    """The e-mail address in lower case, or "" where there is none."""
    text = str(attendee).strip().lower()
    address = str(attendee.params.get("EMAIL", "")).lower()
    if text.startswith("mailto:") or not address:
        address = text.removeprefix("mailto:")
    return storable(address) if re.fullmatch(r"[^\s:/]+@\S+", address) else ""


def people_in(component: Component, *properties: str) -> dict[str, str]:
    """Each person's name by their address, or by that name. Rooms and those who declined are not there."""
    people = {}
    for each in (each for name in properties for each in every(component, name)):
        name = storable(str(each.params.get("CN", "")))[: LONGEST_NAME // 2]
        kind, answer = (str(each.params.get(key, "")).upper() for key in ("CUTYPE", "PARTSTAT"))
        if (key := address_of(each) or name) and kind not in ("ROOM", "RESOURCE") and answer != "DECLINED":
            people[key] = name or key
    return people


_OFFSET = re.compile(r"(?:UTC|GMT) ?([+-])(\d\d?)(?:[:.]?(\d\d))?")


def named_zone(name: str) -> ZoneInfo | None:
    """By an IANA name, a Windows name, or an IANA name behind a vendor's prefix."""
    steps = name.strip(' "').lower().split("/")
    keys = (_known_names().get("/".join(steps[first:])) for first in range(len(steps)))
    return next((ZoneInfo(key) for key in keys if key), None)


class Zones:
    """One calendar's zones. `unknown` gathers the names that had to be read on the `default` clock."""

    def __init__(self, definitions: Iterable[Any], default: ZoneInfo) -> None:
        self.default = default
        self.unknown: dict[str, None] = {}
        self._definitions = {str(each.get("TZID")): each for each in definitions}
        self._own_clocks: dict[str, tzinfo] = {}
        self._found: dict[tuple[str, int], tzinfo] = {}

    def localised(self, name: str, time: datetime) -> datetime:
        """In a ZoneInfo, unless no IANA zone keeps the hours that the calendar defines."""
        local = time.replace(tzinfo=self._clock(name, time.year))
        defined = time.replace(tzinfo=self._own_clocks.get(name, local.tzinfo))
        return local if local.utcoffset() == defined.utcoffset() else defined

    def _clock(self, name: str, year: int) -> tzinfo:
        if (name, year) not in self._found:
            clock = named_zone(name) or self._defined(name, year) or self._described(name, year)
            if clock is None:
                self.unknown[name] = None
            self._found[name, year] = clock or self.default
        return self._found[name, year]

    def _defined(self, name: str, year: int) -> tzinfo | None:
        if name not in self._definitions:
            return None
        if name not in self._own_clocks:
            self._own_clocks[name] = self._definitions[name].to_tz(lookup_tzid=False)
        defined = self._own_clocks[name]
        # Programs write today's rules as if they had always held, so an old year may match no zone.
        for when in (year, datetime.now(UTC).year):
            noons = [datetime(when, 1, 1, 12, tzinfo=defined) + timedelta(weeks=week) for week in range(52)]
            offsets = [(noon, noon.utcoffset()) for noon in noons]
            for zone in (*_cities_in(name), self.default, *map(ZoneInfo, WINDOWS_TO_OLSON.values())):
                if all(noon.replace(tzinfo=zone).utcoffset() == offset for noon, offset in offsets):
                    return zone
        return defined

    def _described(self, name: str, year: int) -> tzinfo | None:
        """As in "(UTC+01:00) Amsterdam, Berlin, Bern"."""
        if not (match := _OFFSET.search(name)):
            return next(_cities_in(name), None)
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0)) * int(f"{match[1]}1")
        usual = (WINDOWS_TO_OLSON[each] for each in WINDOWS_TO_OLSON if each.removesuffix(" Standard Time") in name)
        for zone in (*_cities_in(name), *map(ZoneInfo, usual)):
            if offset in (datetime(year, month, 1, tzinfo=zone).utcoffset() for month in (1, 7)):
                return zone
        return timezone(offset)


@cache
def _known_names() -> dict[str, str]:
    windows = {name.lower(): key for name, key in WINDOWS_TO_OLSON.items()}
    return windows | {key.lower(): key for key in available_timezones() - {"localtime"}}


def _cities_in(name: str) -> Iterator[ZoneInfo]:
    cities = {key.rpartition("/")[2]: zone for key, zone in sorted(_known_names().items()) if "/" in key}
    for word in re.split(r"[,/)]", name.lower()):
        if zone := cities.get(word.strip().replace(" ", "_")):
            yield ZoneInfo(zone)
