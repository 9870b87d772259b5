"""Who is not working on a day of the calendar, and why."""

from collections.abc import Sequence
from datetime import date, timedelta

from rumbo.messages import say
from rumbo.operations.project.results import Absence, PersonInfo
from rumbo.project.labels import listed
from rumbo.project.places import public_holidays

_MOST_NAMED = 3


def off_on(day: date, people: Sequence[PersonInfo]) -> list[str]:
    """A public holiday names people only if it is not everyone's."""
    on_holiday = [each.name for each in people if each.country and day in public_holidays(each.country, day.year)]
    away = [each.name for each in people if any(_touches(absence, day) for absence in each.time_off)]
    whose = "" if len(on_holiday) == len(people) else f": {listed(on_holiday, _MOST_NAMED)}"
    notes = [say("Holiday", "Festivo") + whose] if on_holiday else []
    return [*notes, say("Away: ", "Ausente: ") + str(listed(away, _MOST_NAMED))] if away else notes


def _touches(absence: Absence, day: date) -> bool:
    return absence.start.date() <= day <= (absence.end - timedelta(seconds=1)).date()
