"""What the headline of a progress report on several projects says of their deadlines."""

from collections.abc import Container, Sequence
from datetime import date
from typing import NamedTuple

from rumbo.messages import say
from rumbo.operations.scheduling.odds import chance_text
from rumbo.operations.scheduling.slip_labels import SlipWording, days_text
from rumbo.project.forecast import Forecast
from rumbo.project.forecast.outlook import select
from rumbo.report.labels import figure
from rumbo.scheduling.odds import odds_of

_MOST_NAMED = 3


class ProjectDeadline(NamedTuple):
    """`late` is in calendar days, and negative for time to spare."""

    project: str
    due: date
    late: int
    has_passed: bool


def project_deadlines(forecast: Forecast, projects: Container[str | None]) -> list[ProjectDeadline]:
    """The missed first, and of those, the ones that can still be saved. Then the tightest."""
    found = [
        ProjectDeadline(id_, due, (finish - due).days, due < forecast.today)
        for id_, due in forecast.project_dues.items()
        if id_ and id_ in projects and (finish := forecast.finish_of(id_))
    ]
    return sorted(found, key=lambda each: (each.late <= 0, each.has_passed, -each.late))


def deadlines_text(deadlines: Sequence[ProjectDeadline], words: SlipWording) -> str:
    """It goes on from a sentence that has no full stop yet."""
    text = ""
    for each in deadlines[:_MOST_NAMED]:
        name, due, gap = words.name(each.project), words.day(each.due), days_text(abs(each.late))
        if each.late > 0:
            text += say(
                f". {name} misses its deadline of {due} by {gap}", f". {name} se pasa {gap} de su plazo, el {due}"
            )
        else:
            text += say(f". {name} is forecast to meet its deadline of {due}", f". {name} cumpliría su plazo, el {due}")
    if more := sum(each.late > 0 for each in deadlines[_MOST_NAMED:]):
        text += say(". Other projects that miss theirs: ", ". Otros proyectos que se pasan del suyo: ") + figure(more)
    return text


def chances_text(deadlines: Sequence[ProjectDeadline], forecast: Forecast, words: SlipWording) -> str:
    text = ""
    for each in (each for each in deadlines[:_MOST_NAMED] if not each.has_passed):
        name = words.name(each.project)
        chance = chance_text(odds_of(forecast).chance(each.due, select(forecast, each.project).tasks))
        text += say(f" Chance of {name} meeting its deadline: {chance}.", f" De que {name} cumpla su plazo: {chance}.")
    return text
