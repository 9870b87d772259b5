"""Dates and times of day in files. Nobody sees an echo, so a date that the country does not settle is refused."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from rumbo.errors import RumboError
from rumbo.project.phrases import Phrases
from rumbo.project.places import check_year, in_utc
from rumbo.project.records import OFFICE_HOURS, WHOLE_DAY, Moment
from rumbo.project.recurrence import midnight
from rumbo.project.state import State


def day_or_time(text: str, state: State, zone: ZoneInfo) -> date | datetime:
    """A day, or a time in UTC. `zone` is the clock of a time that gives none."""
    try:
        exact = datetime.fromisoformat(text)
    except ValueError:
        phrases = Phrases(state)
        reading = phrases.read(_by_country(text, state.country), state.now.astimezone(zone))
        if reading.alternatives or reading.repeat:
            readings = " / ".join((phrases.echoes[0].meaning, *phrases.echoes[0].alternatives))
            raise RumboError(
                "ambiguous_date",
                f"“{text}” is not one certain date ({readings}). Write it as YYYY-MM-DD.",
                f"«{text}» no es una fecha inequívoca ({readings}). Escríbela como AAAA-MM-DD.",
            ) from None
        return reading.start.date() if reading.all_day else in_utc(reading.start, zone)
    return check_year(exact.date()) if len(text) <= len("2031-03-03") else in_utc(exact, zone)


def _by_country(text: str, country: str | None) -> str:
    """With its month by name, where the country says which figure that is."""
    from rumbo.language.dates.interpreter import puts_month_first
    from rumbo.language.dates.vocabulary import month_name

    found = re.fullmatch(r"(0?[1-9]|1[0-2])[-/.](0?[1-9]|1[0-2])[-/.](\d{4}\b.*)", text.strip())
    if not (found and country):
        return text
    month, day = (found[1], found[2]) if puts_month_first(country) else (found[2], found[1])
    return f"{day} {month_name(int(month), 'en')} {found[3]}"


def day(text: str | None, state: State, *, is_timestamp: bool = False) -> date | None:
    """The day as it is written, whatever time follows it. A timestamp's is the one on the reader's clock."""
    if text is None:
        return None
    try:
        exact = datetime.fromisoformat(text)
        check_year(exact.date())
        return exact.astimezone(state.zone).date() if is_timestamp and exact.tzinfo else exact.date()
    except ValueError:
        value = day_or_time(text, state, state.zone)
    return value.astimezone(state.zone).date() if isinstance(value, datetime) else value


def instant(text: str, state: State, zone: ZoneInfo) -> datetime:
    value = day_or_time(text, state, zone)
    return value if isinstance(value, datetime) else midnight(value, zone).astimezone(UTC)


def creation_time(text: str | None, state: State) -> datetime | None:
    """To the microsecond, which is what tells an exported record from another database's."""
    if text is None:
        return None
    whole = instant(text, state, state.zone)
    try:
        return whole.replace(microsecond=datetime.fromisoformat(text).microsecond)
    except ValueError:
        return whole


OFFICE_DAY = OFFICE_HOURS[0]


def time_of(moment: Moment) -> datetime:
    """On a day of office hours."""
    return datetime.combine(moment.day, time()) + timedelta(minutes=OFFICE_DAY[0][0] + moment.part)


def moment_at(when: datetime, hours: Sequence[tuple[int, int]] = OFFICE_DAY) -> Moment:
    minute = when.hour * 60 + when.minute
    worked = sum(min(max(minute - start, 0), end - start) for start, end in hours)
    return Moment(when.date(), round(WHOLE_DAY * worked / sum(end - start for start, end in hours)))
