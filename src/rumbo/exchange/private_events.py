"""Private events in files: imported as their importer's alone, and exported as busy time unless asked for."""

from msgspec.structs import replace

from rumbo.messages import Message
from rumbo.project.actors import Actor
from rumbo.project.privacy import seen_by, veiled
from rumbo.project.records import Event, Outside
from rumbo.project.state import State

_STAND_INS = ("Busy", "Ocupado", "Free", "Libre")


def made_private(event: Event, me: Actor, state: State) -> Event:
    """It comes from no calendar, and takes its owner's time."""
    person = me.person_among(state.people)
    participants = dict.fromkeys([*([person.id] if person else []), *event.participants])
    return replace(event, outside=Outside(me.id, ""), participants=tuple(participants), organiser=None)


def is_beyond_a_file(event: Event, title: str) -> bool:
    """Whether it is a calendar's or someone else's, or the file has only the stand-in for its title."""
    return bool(event.outside and (event.outside.calendar or event.outside.hidden or title in _STAND_INS))


def hide_private(state: State, project: str | None) -> list[Message]:
    """Leaves the reader's own events in the working copy as others see them."""
    own = [each for each in state.events.values() if each.outside and not each.outside.hidden]
    for event in own:
        state.put(seen_by(veiled(event), ()))
    count = sum(project in (None, each.project) for each in own)
    hidden = Message(
        f"Your private events ({count}) were written as “Busy”. To include what they say, add --private.",
        f"Tus eventos privados ({count}) se han escrito como «Ocupado». Para incluir lo que dicen, añade --private.",
    )
    return [hidden] if count else []
