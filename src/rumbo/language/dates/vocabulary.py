"""How a language's words are listed, the words that both share, and the written names of days and months.

A kind in lower case is a word with no value ("of"); a capitalised kind carries one ("Month").
A word may be of several kinds: the grammar settles which.
"""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from rumbo.language.dates.meaning import HOUR, Clock, DayPart, Moment
from rumbo.messages import Language

END_OF_DAY = Moment(clock=Clock((24 * HOUR - 1,)))
NOON = Clock((12 * HOUR,))
MIDNIGHT = Clock((24 * HOUR, 0))
MIDDAY = DayPart(12, 14, 11, 17)
NIGHT = DayPart(20, 24, 17, 29)
AM = DayPart(0, 12, 0, 12)
PM = DayPart(12, 24, 12, 24)
WORKDAYS = (0, 1, 2, 3, 4)
WEEKEND = (5, 6)


class Sense(NamedTuple):
    kind: str
    value: object


class Vocabulary:
    """Phrases are written in lower case, without accents, and parted by commas."""

    def __init__(self) -> None:
        self.senses: dict[str, list[Sense]] = {}

    def add(self, kind: str, phrases: str, value: object = True) -> None:
        for phrase in phrases.split(","):
            self.senses.setdefault(phrase.strip(), []).append(Sense(kind, value))

    def plain(self, **kinds: str) -> None:
        for kind, phrases in kinds.items():
            self.add(kind.rstrip("_"), phrases)

    def valued(self, kind: str, values: dict[str, object]) -> None:
        for phrases, value in values.items():
            self.add(kind, phrases, value)

    def named(self, kind: str, **values: str) -> None:
        for value, phrases in values.items():
            self.add(kind, phrases, value)

    def numbered(self, kind: str, entries: str | Iterable[str], first: int) -> None:
        """Entries in order; in a string they are parted by semicolons."""
        for number, phrases in enumerate(entries.split(";") if isinstance(entries, str) else entries, first):
            self.add(kind, phrases, number)

    def months(self, entries: str, never_first: str = "") -> None:
        """A month's name may come before its day, as in "March 3", but for the one that is `never_first`."""
        self.numbered("Month", entries, 1)
        self.numbered("LeadingMonth", entries, 1)
        if never_first:
            self.senses[never_first].pop()


def shared_vocabulary() -> Vocabulary:
    words = Vocabulary()
    words.plain(to="..", slash="/", colon=":", dot=".", plus="+", at="@", link="@", h="h")
    words.plain(utc="utc, gmt", quarter_mark="q", half_mark="h", week_mark="w", minute_mark="m")
    words.valued("Meridiem", {"am, a m": AM, "pm, p m": PM})
    words.named("Unit", hour="h, hr, hrs, hs", minute="min, mins", day="d")
    words.add("Zone", "utc, gmt, z", "UTC")
    for name in ("cet", "cest", "wet", "west", "eet", "eest", "bst", "jst", "aest", "aedt"):
        words.add("Zone", name, name)
    for region in "ecmp":
        for name in (f"{region}t", f"{region}st", f"{region}dt"):
            words.add("Zone", name, name)
    words.valued(
        "City",
        {
            "madrid, barcelona": "Europe/Madrid",
            "paris": "Europe/Paris",
            "berlin": "Europe/Berlin",
            "london, londres": "Europe/London",
            "lisbon, lisboa": "Europe/Lisbon",
            "canarias": "Atlantic/Canary",
            "new york, nueva york": "America/New_York",
            "chicago": "America/Chicago",
            "los angeles, san francisco": "America/Los_Angeles",
            "mexico city, ciudad de mexico, cdmx": "America/Mexico_City",
            "bogota, colombia": "America/Bogota",
            "lima, peru": "America/Lima",
            "buenos aires, argentina": "America/Argentina/Buenos_Aires",
            "santiago de chile, chile": "America/Santiago",
            "tokyo, tokio": "Asia/Tokyo",
        },
    )
    return words


_WEEKDAYS = {
    "en": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "es": "lunes martes miércoles jueves viernes sábado domingo",
}
_MONTHS = {
    "en": "January February March April May June July August September October November December",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
}


def weekday_name(weekday: int, language: Language) -> str:
    return _WEEKDAYS[language].split()[weekday]


def month_name(month: int, language: Language) -> str:
    return _MONTHS[language].split()[month - 1]


def day_name(day: date, language: Language, *, weekday: bool = True) -> str:
    parts = (str(day.day), month_name(day.month, language), str(day.year))
    written = (" de " if language == "es" else " ").join(parts)
    return f"{weekday_name(day.weekday(), language)} {written}" if weekday else written


def ordinal(number: int) -> str:
    """In English: 1st, 22nd, 13th."""
    suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
