"""Showing how a date phrase is read."""

from dataclasses import dataclass
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

from rumbo.errors import RumboError
from rumbo.messages import Language
from rumbo.operations.core.declaration import About, Effect, ProjectTool, operation
from rumbo.operations.core.workspace import Workspace

if TYPE_CHECKING:
    from rumbo.language.dates import Reading


@dataclass(frozen=True)
class When:
    start: datetime
    end: datetime | None
    all_day: bool
    repeat: str | None
    reading: str
    alternatives: list["When"]


@operation(
    "when",
    Effect.READS,
    "Show how a date, a time, a range or a repetition is read.",
    "Muestra cómo se lee una fecha, una hora, un intervalo o una repetición.",
    role="viewer",
    tool=ProjectTool("reading the date", "leyendo la fecha", outside_text="never"),
)
def when(
    workspace: Workspace,
    phrase: Annotated[
        str, About("Such as “next Tuesday at 4pm”", "Por ejemplo, «el próximo martes a las 4 de la tarde»")
    ],
    *,
    now: Annotated[
        str | datetime | None,
        About(
            "Read it as of this time, in ISO 8601",
            "La lee como si fuera este momento, en ISO 8601",
            metavar="ISO",
        ),
    ] = None,
    lang: Annotated[
        Language | None,
        About("Language of the echo, and of dates like 3/4", "Idioma del eco y de fechas como 3/4"),
    ] = None,
    past: Annotated[bool, About("It has happened already", "Ya ha ocurrido")] = False,
    day: Annotated[
        str | None, About("The day of a time that names none", "El día de una hora que no lo indica", metavar="ISO")
    ] = None,
) -> When:
    from rumbo.language.dates import read_when

    settings = workspace.settings
    language = lang or settings.lang
    moment, on = _moment("--now", now, settings.zone), _moment("--day", day, settings.zone).date() if day else None
    reading = read_when(phrase, now=moment, language=language, country=settings.own_country, past=past, day=on)
    return _shown(reading, language)


def _moment(option: str, now: str | datetime | None, zone: ZoneInfo) -> datetime:
    if now is None:
        return datetime.now(zone)
    if isinstance(now, str):
        try:
            now = datetime.fromisoformat(now.strip().upper())
        except ValueError:
            raise _bad_time(option, str(now)) from None
    if not 1900 <= now.year < 3000:
        raise _bad_time(option, now.isoformat())
    if now.tzinfo is None:
        return now.replace(tzinfo=zone)
    # A bare offset knows nothing of clock changes; the user's zone does, if that is where it comes from.
    local = now.astimezone(zone)
    return local if isinstance(now.tzinfo, timezone) and local.utcoffset() == now.utcoffset() else now


def _bad_time(option: str, now: str) -> RumboError:
    return RumboError(
        "not_understood",
        f"“{now}” is not a time for {option}. Write it like 2031-03-03T10:00:00+01:00.",
        f"«{now}» no vale para {option}. Escríbelo como 2031-03-03T10:00:00+01:00.",
    )


def _shown(reading: "Reading", language: Language) -> When:
    from rumbo.language.dates import describe

    alternatives = [_shown(other, language) for other in reading.alternatives]
    return When(reading.start, reading.end, reading.all_day, reading.repeat, describe(reading, language), alternatives)
