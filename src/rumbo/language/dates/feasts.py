"""The dates of feasts that people use as landmarks."""

from datetime import date, timedelta

from rumbo.language.dates.refusals import Unreadable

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
