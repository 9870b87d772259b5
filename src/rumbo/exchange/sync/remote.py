"""What sync needs from an outside calendar, whoever runs it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Protocol

from msgspec import Struct

from rumbo.errors import RumboError
from rumbo.exchange.ical.entries import CalendarEntry
from rumbo.messages import Message


class Remote(Struct, frozen=True):
    """An entry as the calendar last showed it. `raw` is its own form of it, which edits start from.

    `mark` is the `mark_of` the UID that it was created with, by which Rumbo knows its own events again.
    """

    key: str
    version: str
    mark: str
    raw: str
    entry: CalendarEntry


@dataclass
class RemoteChanges:
    """What changed since a cursor. Only a listing of everything has `present`, the keys that are there."""

    cursor: str | None = None
    found: list[Remote] = field(default_factory=list)
    gone: set[str] = field(default_factory=set)
    present: set[str] | None = None
    remarks: list[Message] = field(default_factory=list)

    def add(self, key: str, read: Callable[[], Remote | None]) -> None:
        """`read` gives None for a cancelled entry. One that it cannot read is neither changed nor gone."""
        try:
            remote = read()
        except RumboError as error:
            self.remarks.append(error.text)
        else:
            self.found += [remote] if remote else []
            self.gone |= set() if remote else {key}


class CalendarSource(Protocol):
    def changes(self, cursor: str | None, known: Mapping[str, Remote]) -> RemoteChanges:
        """Whole or not at all: a listing that fails part of the way raises."""


class Provider(CalendarSource, Protocol):
    """A write raises `Refused` when it concerns that entry alone, and never overwrites a version unseen."""

    def create(self, uid: str, entry: CalendarEntry) -> Remote:
        """Invites nobody. Creating one UID twice leaves one entry."""

    def update(self, remote: Remote, entry: CalendarEntry) -> Remote:
        """Sends only what differs."""

    def invite(self, remote: Remote, added: Sequence[str], dropped: Sequence[str]) -> Remote: ...

    def delete(self, remote: Remote) -> None: ...


class Refused(RumboError):
    """One entry was not written. The text is the reason, as the end of a sentence."""

    def __init__(self, en: str, es: str) -> None:
        super().__init__("not_sent", en, es)


def changed_meanwhile() -> Refused:
    return Refused("it has just changed there. Sync again", "acaba de cambiar allí. Vuelve a sincronizar")


def not_yours() -> Refused:
    return Refused(
        "that calendar has only some occurrences of someone else's series",
        "ese calendario solo tiene algunas repeticiones de una serie ajena",
    )


def mark_of(uid: str) -> str:
    return sha256(uid.encode()).hexdigest()[:32]
