"""The options that describe an event, or choose among events."""

from collections.abc import Sequence
from typing import Annotated, Literal

from rumbo.operations.core.declaration import About
from rumbo.operations.project.event_selection import Scope
from rumbo.project.phrases import When
from rumbo.project.records import EventStatus

EventName = Annotated[str, About("The event's id or title", "El id o el título del evento")]
Minutes = Annotated[int | None, About("How long it lasts (60)", "Cuánto dura (60)")]
People = Annotated[Sequence[str], About("Someone who attends", "Alguien que asiste", "--with", "PERSON")]
WithoutMe = Annotated[bool, About("You (RUMBO_ME) do not attend", "Tú (RUMBO_ME) no asistes")]
Tasks = Annotated[Sequence[str], About("A task that it is about", "Una tarea de la que trata", "--task", "TASK")]
Repeat = Annotated[
    str | None, About("“every Monday”, or an RFC 5545 rule", "«cada lunes», o una regla RFC 5545", metavar="RULE")
]
AllDay = Annotated[bool, About("It takes whole days", "Ocupa días enteros")]
Zone = Annotated[str | None, About("Its time zone, if not yours", "Su zona horaria, si no es la tuya", metavar="ZONE")]
Place = Annotated[str | None, About("Place or link", "Lugar o enlace")]
Firmness = Annotated[EventStatus | None, About("Whether it is settled", "Si es firme o provisional")]
ShowAs = Annotated[
    Literal["busy", "free"] | None, About("Whether it takes people's time (busy)", "Si ocupa a la gente (busy)")
]
On = Annotated[When | None, About("The day of an occurrence", "El día de una repetición", metavar="WHEN")]
Reach = Annotated[
    Scope | None,
    About("In a series: that occurrence, from it on, or all", "En una serie: esa vez, desde esa, o todas"),
]
From = Annotated[When | None, About("First day (today)", "Primer día (hoy)", "--from", "DATE")]
To = Annotated[When | None, About("Last day, included", "Último día, incluido", "--to", "DATE")]
WHEN = About(
    "A time; or a day or range, to book its first free slot",
    "Una hora; o un día o tramo, para reservar su primer hueco",
    metavar="WHEN",
)
