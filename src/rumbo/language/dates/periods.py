"""Calendar arithmetic on whole days, and the dates of feasts. Weeks run from Monday, numbered as in ISO 8601."""

from collections.abc import Container
from datetime import MAXYEAR, MINYEAR, date, timedelta
from functools import cache
from typing import NamedTuple

from rumbo.language.dates.errors import Unreadable, out_of_range
from rumbo.language.dates.meaning import MONTHS_IN, Amount, Pick

_MONDAY, _THURSDAY, _FRIDAY, _SUNDAY = 0, 3, 4, 6

# A month and a day; with a weekday, the first such on or after that day.
_EVERYWHERE: dict[str, tuple[int, ...]] = {
    "new_year": (1, 1),
    "epiphany": (1, 6),
    "valentine": (2, 14),
    "womens": (3, 8),
    "patrick": (3, 17),
    "saint_joseph": (3, 19),
    "earth": (4, 22),
    "may_day": (5, 1),
    "saint_john": (6, 24),
    "hispanic": (10, 12),
    "halloween": (10, 31),
    "all_saints": (11, 1),
    "black_friday": (11, 23, _FRIDAY),
    "cyber_monday": (11, 26, _MONDAY),
    "immaculate": (12, 8),
    "christmas_eve": (12, 24),
    "christmas": (12, 25),
    "boxing_day": (12, 26),
    "new_years_eve": (12, 31),
}
_FROM_EASTER = {"holy_week": -6, "maundy_thursday": -3, "good_friday": -2, "easter": 0, "easter_monday": 1}
_BY_COUNTRY: dict[str, dict[str, tuple[int, ...]]] = {
    "independence": {"US": (7, 4), "MX": (9, 16), "AR": (7, 9), "CO": (7, 20), "CL": (9, 18), "PE": (7, 28)},
    "constitution": {"ES": (12, 6), "MX": (2, 5)},
    "labor": {"US": (9, 1, _MONDAY), "CA": (9, 1, _MONDAY)},
    "king": {"US": (1, 15, _MONDAY)},
    "presidents": {"US": (2, 15, _MONDAY)},
    "juneteenth": {"US": (6, 19)},
    "columbus": {"US": (10, 8, _MONDAY)},
    "veterans": {"US": (11, 11)},
    "memorial": {"US": (5, 25, _MONDAY)},
    "thanksgiving": {"US": (11, 22, _THURSDAY), "CA": (10, 8, _MONDAY)},
    "mothers": {"US": (5, 8, _SUNDAY), "ES": (5, 1, _SUNDAY), "MX": (5, 10), "AR": (10, 15, _SUNDAY)},
    "fathers": {"ES": (3, 19)} | dict.fromkeys(("US", "GB", "MX", "AR", "CO"), (6, 15, _SUNDAY)),
}


def feast_days(feast: str, year: int, country: str | None) -> tuple[date, date]:
    """Its first day, and the day after its last. In "labor/US" the country is the one to assume."""
    feast, _, assumed = feast.partition("/")
    if feast in _FROM_EASTER:
        from dateutil.easter import easter

        first = easter(year) + timedelta(_FROM_EASTER[feast])
    elif when := _EVERYWHERE.get(feast) or _BY_COUNTRY[feast].get((country or assumed)[:2].upper()):
        month, day, *weekday = when
        first = date(year, month, day)
        first += timedelta((weekday[0] - first.weekday()) % 7 if weekday else 0)
    else:
        raise Unreadable(
            "that feast's date depends on the country, and is not known for yours. Give the date",
            "la fecha de esa fiesta depende del país y no se conoce para el tuyo. Indica la fecha",
        )
    return first, first + timedelta(7 if feast == "holy_week" else 1)


ONE_DAY = timedelta(1)
_MOST_WORKDAYS = 5_000


class Span(NamedTuple):
    start: date
    end: date
    """Exclusive."""

    @property
    def last(self) -> date:
        return self.end - ONE_DAY


def days_from(start: date, count: int = 1) -> Span:
    return Span(start, start + timedelta(count))


def _month_start(day: date, later: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + later, 12)
    if not MINYEAR < year < MAXYEAR:
        raise out_of_range()
    return date(year, month + 1, 1)


def period(unit: str, day: date, offset: int = 0) -> Span:
    """The year, month, week… that holds the day, or the one `offset` from it."""
    if unit in MONTHS_IN:
        months = MONTHS_IN[unit]
        start = _month_start(day, offset * months - (day.month - 1) % months)
        return Span(start, _month_start(start, months))
    if unit == "fortnight":  # A «quincena»: the 1st to the 15th, or the rest of the month.
        months, second = divmod((day.day > 15) + offset, 2)
        month = period("month", day, months)
        middle = month.start.replace(day=16)
        return Span(middle, month.end) if second else Span(month.start, middle)
    if unit == "week":
        return days_from(day + timedelta(7 * offset - day.weekday()), 7)
    return days_from(day + timedelta(offset))


@cache
def _public_holidays(country: str | None) -> Container[date]:
    if not country:
        return ()
    from holidays import country_holidays

    code, _, region = country.upper().replace("_", "-").partition("-")
    try:
        return country_holidays(code, subdiv=region or None)
    except NotImplementedError:
        raise Unreadable(
            f"the public holidays of “{country}” are not known. Set RUMBO_COUNTRY to a code such as ES",
            f"no se conocen los festivos de «{country}». Pon en RUMBO_COUNTRY un código como ES",
        ) from None


def _is_workday(day: date, country: str | None) -> bool:
    return day.weekday() < 5 and day not in _public_holidays(country)


def moved(day: date, by: Amount, country: str | None) -> date:
    """A month after 31 January is the last day of February."""
    month = period("month", day, by.months)
    day = min(month.start + timedelta(day.day - 1), month.last) + timedelta(by.days)
    if abs(by.workdays) > _MOST_WORKDAYS:
        raise Unreadable(
            f"it counts more than {_MOST_WORKDAYS} working days. Give a date",
            f"cuenta más de {_MOST_WORKDAYS} días laborables. Indica una fecha",
        )
    step = ONE_DAY if by.workdays > 0 else -ONE_DAY
    for _ in range(abs(by.workdays)):
        day += step
        while not _is_workday(day, country):
            day += step
    return day


def _units_in(outer: Span, pick: Pick, country: str | None) -> list[Span]:
    days = [outer.start + timedelta(n) for n in range((outer.end - outer.start).days)]
    if pick.unit == "week":  # A week belongs to the month or year of its Thursday.
        return [period("week", day) for day in days if day.weekday() == 3]
    if pick.unit == "weekend":
        return [days_from(day, 2) for day in days if day.weekday() == 5]
    if pick.unit == "workday":
        return [days_from(day) for day in days if _is_workday(day, country)]
    if pick.unit == "day":
        return [days_from(day) for day in days if pick.weekday in (None, day.weekday())]
    return list(dict.fromkeys(period(pick.unit, day) for day in days[::15]))


def pick_from(outer: Span, pick: Pick, country: str | None) -> Span | None:
    """None if there is no such one, as with a 31st of April."""
    if pick.feast:
        return Span(*feast_days(pick.feast, outer.start.year, country))
    units = _units_in(outer, pick, country)
    first = pick.number - 1 if pick.number >= 0 else len(units) + pick.number - pick.count + 1
    if first < 0 or first + pick.count > len(units):
        return None
    return Span(units[first].start, units[first + pick.count - 1].end)


def _around_today(span: Span, edge: str, today: date) -> Span:
    if not span.start <= today < span.end:
        return span if edge == "rest" else edge_of(span, "early" if edge == "earlier" else "late", today)
    if edge == "earlier":
        return Span(span.start, today + ONE_DAY)
    middle = span.start + (span.end - span.start) // 2
    if (span.end - span.start).days > 31:
        middle = period("month", middle).start
    return Span(max(today, middle) if edge == "later" else today, span.end)


def edge_of(span: Span, edge: str, today: date) -> Span:
    """Its first, middle or last day, one of its thirds, or what is left of it. A week ends on Friday."""
    length = (span.end - span.start).days
    if edge in ("earlier", "later", "rest"):
        return _around_today(span, edge, today)
    if edge == "middle":
        return days_from(span.start + timedelta(2 if length == 7 else length // 2))
    if length == 7:
        first, count = {"start": (0, 1), "early": (0, 2), "mid": (1, 3), "late": (3, 2), "end": (4, 1)}[edge]
        return days_from(span.start + timedelta(first), count)
    if edge in ("start", "end"):
        return days_from(span.start if edge == "start" else span.last)
    if length > 31:
        months = round(length / 30.4)
        cuts = [_month_start(span.start, round(months * third / 3)) for third in (1, 2)]
    else:
        cuts = [span.start + timedelta(10 * third if length > 27 else length * third // 3) for third in (1, 2)]
    bounds = [span.start, *cuts, span.end]
    third = ("early", "mid", "late").index(edge)
    return Span(bounds[third], max(bounds[third + 1], bounds[third] + ONE_DAY))
