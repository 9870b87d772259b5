"""Who organises a team meeting. Only their calendar invites people to it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

import peewee

from rumbo.exchange.sync.connections import Calendar, all_calendars, links_of
from rumbo.project.actors import actor_with, all_accounts
from rumbo.project.journal import ChangeSetRow, touched_by
from rumbo.project.records import Event
from rumbo.project.state import State


@dataclass(frozen=True)
class Organiser:
    """`invited` are the guests that their calendar has, and `sent` the meeting's title and start there.

    Google and Microsoft `deliver` invitations. A CalDAV server may only store the guests.
    """

    person: str
    addresses: frozenset[str]
    invited: frozenset[str] = field(default_factory=frozenset)
    sent: tuple[str, datetime] | None = None
    delivers: bool = False


def addresses_of(state: State, person: str, user: str = "") -> frozenset[str]:
    email = state.people[person].email if person in state.people else ""
    return frozenset(each.lower() for each in (email, user) if each)


def other_organisers(db: peewee.Database, state: State, calendar: Calendar) -> dict[str, Organiser]:
    """For each team meeting that someone else than this calendar's owner organises, who does.

    That is whoever added it, if they attend, unless another attendee's calendar has sent the invitations.
    """
    meetings = {
        event.id: event
        for event in state.events.values()
        if not (event.outside or event.series or event.organiser)
        if len(event.participants) > 1 and (not calendar.person or calendar.person in event.participants)
    }
    if not meetings:
        return {}
    authors = _authors(db, state, meetings.values()) if calendar.person else {}
    found = {id_: Organiser(person, addresses_of(state, person)) for id_, person in authors.items()}
    for each in all_calendars(db):
        for id_, link in links_of(db, each, meetings).items():
            there = link.remote.entry.main if link.remote and link.invited and not link.invitation else None
            is_first = not (id_ in found and found[id_].sent) or each.person == authors.get(id_)
            if there and there.participants and is_first:
                addresses, guests = addresses_of(state, each.person, each.user), frozenset(there.participants)
                found[id_] = Organiser(each.person, addresses, guests, (there.name, there.start), each.kind != "caldav")
    return {id_: each for id_, each in found.items() if each.person != calendar.person}


def _authors(db: peewee.Database, state: State, events: Collection[Event]) -> dict[str, str]:
    """The person who added each event, or the series that it was split from, if they attend it."""
    wanted, rows, people = {event.split_from or event.id for event in events}, all_accounts(db), dict[str, str]()
    entries = ChangeSetRow.select(ChangeSetRow.account, ChangeSetRow.author, ChangeSetRow.body)
    entries = entries.where(ChangeSetRow.position.is_null(False), ChangeSetRow.body.contains('"e-'))
    for account, name, body in db.execute(entries.order_by(ChangeSetRow.position)).fetchall():
        written = {each.id for each in touched_by(body) if each.after}
        if added := written & wanted:
            actor = actor_with(rows, account, name)
            person = state.people.get(actor.person or "") or actor.person_among(state.people)
            people |= dict.fromkeys(added, person.id if person else "")
            wanted -= added
        if not wanted:
            break
    authors = ((event, people.get(event.split_from or event.id, "")) for event in events)
    return {event.id: person for event, person in authors if person in event.participants}
