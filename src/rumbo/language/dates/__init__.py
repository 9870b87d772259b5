"""Date phrases in Spanish and English, read by code.

lexer and the vocabularies → parser and grammar → meaning → resolving, ranges and series → Reading → echo.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime

from rumbo.language.dates.echo import describe, describe_repeat
from rumbo.language.dates.errors import Unreadable, out_of_range
from rumbo.language.dates.interpreter import meanings, too_long
from rumbo.language.dates.meaning import YEARS, Moment, Range, Reading, Series
from rumbo.language.dates.recurrence import checked, is_rule, occurrences, rule_from
from rumbo.language.dates.resolver import Resolver, range_readings
from rumbo.language.dates.times import day_start
from rumbo.messages import Language

__all__ = ["Reading", "describe", "describe_repeat", "read_repeat", "read_when"]

_MOST_CHARACTERS = 400


def read_when(
    phrase: str,
    *,
    now: datetime,
    language: Language,
    country: str | None = None,
    past: bool = False,
    day: date | None = None,
) -> Reading:
    """The likeliest reading of a phrase in either language, or in ISO 8601, at the aware time `now`.

    `language` and `country` settle 3/4; the country's public holidays are not working days.
    With `past`, "March" or "Monday" is the latest that has begun, not the next.
    With `day`, a time that names no day is on that one.
    Raises RumboError "not_understood", or "no_such_time" for an hour that the clocks skip.
    """
    with _refusing(phrase):
        resolver = Resolver(now.replace(microsecond=0), country, past=past)
        on_the_day = Resolver(day_start(day, now.tzinfo), country) if day else resolver
        readings: list[Reading] = []
        refusal = None
        for meaning in meanings(phrase, "When", language, country):
            if not readings and _is_swapped(meaning) and refusal:
                continue
            try:
                found = _resolve(meaning, on_the_day if _is_only_a_time(meaning) else resolver)
                readings += [replace(each, exact=_is_exact(meaning)) for each in found[: 1 if readings else None]]
            except Unreadable as error:
                if error.code == "no_such_time" and not readings:
                    raise
                refusal = refusal or error
        if refusal and not readings:
            raise refusal
        first, *others = _distinct(readings)
        return replace(first, alternatives=tuple(others))


def read_repeat(phrase: str, *, start: datetime, language: Language, country: str | None = None) -> str:
    """A phrase or an RFC 5545 rule, as the checked RRULE value of a series that begins at `start`."""
    with _refusing(phrase):
        if is_rule(phrase):
            return checked(phrase, start)
        return rule_from(meanings(phrase, "Repetition", language, country)[0], Resolver(start, country))


@contextmanager
def _refusing(phrase: str) -> Iterator[None]:
    try:
        if len(phrase) > _MOST_CHARACTERS:
            raise too_long()
        yield
    except Unreadable as cause:
        raise cause.about(phrase) from None
    except OverflowError:
        raise out_of_range().about(phrase) from None


def _is_swapped(meaning: Moment | Range | Series) -> bool:
    """Such a reading is an alternative, never a way round a date that is wrong as written."""
    return any(isinstance(side, Moment) and side.swapped for side in (meaning, *meaning))


def _is_only_a_time(meaning: Moment | Range | Series) -> bool:
    return isinstance(meaning, Moment) and not (meaning.dated or meaning.from_now)


def _is_exact(meaning: Moment | Range | Series) -> bool:
    if isinstance(meaning, Range):
        ends = (meaning.first, meaning.last)
        return (all(end.clock for end in ends) or not any(end.timed for end in ends)) and not meaning.window
    time = (meaning.time or Moment()) if isinstance(meaning, Series) else meaning
    return bool(time.timed and (time.until or time.length)) and not time.window


def _resolve(meaning: Moment | Range | Series, resolver: Resolver) -> list[Reading]:
    if isinstance(meaning, Series):
        return occurrences(meaning, resolver)
    return range_readings(resolver, meaning) if isinstance(meaning, Range) else resolver.moment(meaning)


def _distinct(readings: list[Reading]) -> list[Reading]:
    seen: dict[object, Reading] = {}
    for reading in readings:
        if reading.start.year not in YEARS or (reading.end or reading.start).year not in YEARS:
            raise out_of_range()
        key = (
            reading.start.timestamp(),
            reading.end and reading.end.timestamp(),
            reading.all_day,
            reading.repeat,
        )
        seen.setdefault(key, reading)
    return list(seen.values())
