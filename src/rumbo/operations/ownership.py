"""What no change to the project may do to an account: take its person, or bring back a calendar's events without it."""

from peewee import Database

from rumbo.errors import RumboError
from rumbo.project.actors import Actor, all_accounts, enrol, keep_ties
from rumbo.project.records import Event, Person
from rumbo.project.state import State


def refuse_loose_ends(db: Database, state: State, *, is_undo: bool) -> None:
    if people := {id_: record for id_, record in state.removed().items() if isinstance(record, Person)}:
        for account in all_accounts(db).values():
            if account.is_invited and account.person in people:
                name = people[account.person].name
                raise RumboError(
                    "has_account",
                    f"{name} has an account, and stays among the people until an owner closes it.",
                    f"{name} tiene cuenta y seguirá entre las personas hasta que quien administra Rumbo la cierre.",
                )
    if is_undo and (back := {new.outside.calendar for old, new in state.changed(Event) if new.outside and not old}):
        from rumbo.exchange.sync.links import all_calendars

        if back - {"", *(calendar.connection for calendar in all_calendars(db))}:
            raise RumboError(
                "undo_blocked",
                "A disconnected calendar's events return only with it, so connect it again.",
                "Los eventos de un calendario desconectado solo vuelven con él, así que conéctalo de nuevo.",
                details={"blocked_by": None},
            )


def keep_accounts_tied(db: Database, actor: Actor, state: State) -> None:
    """Call it as the edits to `state` are committed."""
    enrol(db, actor)
    if changed := state.changed(Person):
        added = {new.id for old, new in changed if old is None}
        before = {id_: person for id_, person in state.people.items() if id_ not in added}
        keep_ties(db, before | {old.id: old for old, _ in changed if old}, state.people)
