"""People and resources in the terminal."""

from collections.abc import Sequence
from datetime import UTC, datetime

from rumbo.cli.screen import Screen
from rumbo.cli.views.outcomes import execute, show_outcome
from rumbo.messages import say
from rumbo.operations.project.change_labels import value_text
from rumbo.operations.project.results import PersonInfo, ResourceInfo
from rumbo.settings import load_settings

__all__ = ["execute"]

add_person = edit_person = time_off = remove_person = show_outcome

add_resource = edit_resource = remove_resource = show_outcome


def list_people(people: Sequence[PersonInfo], screen: Screen) -> None:
    if not people:
        screen.line(say("Nobody yet. Use “rumbo person add”.", "Aún no hay nadie. Usa «rumbo person add»."))
        return
    screen.table(
        say("Id|Name|Time zone|Hours|Holidays", "Id|Nombre|Zona horaria|Horario|Festivos").split("|"),
        [(each.id, each.name, each.tz, value_text("hours", each.hours), each.country or "—") for each in people],
    )
    if note := load_settings().country_note:
        how = say("Set RUMBO_COUNTRY to another, or to none.", "Define RUMBO_COUNTRY con otro país, o con none.")
        screen.line((f"{note} {how}", "dim"))
    elif not any(each.country for each in people):
        en = "Public holidays count as working days until you set RUMBO_COUNTRY, as in US or ES-MD."
        screen.line(
            (say(en, "Los festivos cuentan como laborables hasta que definas RUMBO_COUNTRY, como ES-MD o MX."), "dim")
        )
    for person in people:
        if coming := [absence for absence in person.time_off if absence.end > datetime.now(UTC)]:
            away = say(f"{person.name} is away: ", f"{person.name} se ausenta: ")
            screen.line((away, "dim"), value_text("time_off", coming))


def list_resources(resources: Sequence[ResourceInfo], screen: Screen) -> None:
    if resources:
        headings = say("Id|Resource|Capacity", "Id|Recurso|Capacidad").split("|")
        screen.table(headings, [(each.id, each.name, str(each.capacity)) for each in resources])
    else:
        screen.line(say("No resources. Use “rumbo resource add”.", "No hay recursos. Usa «rumbo resource add»."))
