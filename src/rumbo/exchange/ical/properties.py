"""Parsing iCalendar text, and the plain values of a component's properties."""

import re
import warnings
from typing import Any

import icalendar

from rumbo.errors import RumboError
from rumbo.files.decoding import decode
from rumbo.messages import say
from rumbo.project.invariants import LONGEST_NAME, LONGEST_TEXT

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
