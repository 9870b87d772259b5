"""Bringing a calendar's changes into the project. Neither side's version is ever lost."""

from datetime import datetime

from msgspec.structs import replace

from rumbo.exchange.ical.entries import Entries, Entry, Part, differences, falls_on, overlay, uid_of, with_exceptions
from rumbo.exchange.sync.links import Calendar, Link
from rumbo.exchange.sync.remote import Listing, Remote, mark_of
from rumbo.messages import Message, say
from rumbo.project.changes import Concern
from rumbo.project.invariants import LONGEST_NAME
from rumbo.project.records import Event, Outside
from rumbo.project.state import State


class Merger:
    """Edits `state` and `links`, which must be saved in one transaction."""

    def __init__(self, state: State, calendar: Calendar, links: dict[str, Link]) -> None:
        self.state, self.calendar, self.links = state, calendar, links
        self.entries = Entries(state)
        self.concerns: list[Concern] = []

    def belongs(self, event: Event) -> bool:
        """Whether the event came from this calendar, or is one of the project's that its owner attends."""
        if event.outside:
            return event.outside.calendar == self.calendar.connection
        return not self.calendar.person or self.calendar.person in event.participants

    def event_of(self, link: Link) -> Event | None:
        event = self.state.events.get(link.event)
        return event if event and not event.series and self.belongs(event) else None

    def merge(self, listing: Listing) -> bool:
        """False if the listing was not believed, and the next must be whole again."""
        by_key = {link.remote.key: link for link in self.links.values() if link.remote}
        interrupted = {link.mark: link for link in self.links.values() if not link.remote}
        own = {
            mark_of(uid_of(event)): event
            for event in (self.entries if listing.found else ())
            if not event.outside and event.id not in self.links and self.belongs(event)
        }
        for remote in listing.found:
            if link := by_key.get(remote.key) or interrupted.pop(remote.mark, None):
                self._changed(link, remote)
            elif event := own.pop(remote.mark, None):
                self._met_again(event, remote)
            else:
                self._add(remote)
        absent = set() if listing.present is None else by_key.keys() - listing.present - listing.gone
        for key in sorted((listing.gone & by_key.keys()) | (absent if listing.present else set())):
            self._deleted(by_key[key])
        if doubted := bool(absent and not listing.present):
            self.tell(
                "empty_listing",
                "",
                f"“{self.calendar.name}” came back empty, so nothing was deleted. If it really is empty, "
                "disconnect it and connect it again.",
                f"«{self.calendar.name}» ha llegado vacío, así que no se ha eliminado nada. Si de verdad lo está, "
                "desconéctalo y vuelve a conectarlo.",
            )
        return not doubted

    def restore(self, link: Link) -> None:
        """Makes the event what the calendar says again."""
        assert link.remote is not None
        if event := self.event_of(link):
            self.entries.put(event, link.remote.entry)
            self.links[link.event] = replace(link, ours=link.remote.entry, sending=None)
        else:
            del self.links[link.event]
            team_event = self.state.events.get(link.event)
            self._add(link.remote, tasks=team_event.tasks if team_event else ())

    def keep_copy(self, event: Event) -> Event:
        """Rumbo's version, as an event that only its owner reads and that goes to no calendar."""
        entry, suffix = self.entries.of(event), say(" (Rumbo's version)", " (versión de Rumbo)")
        main, *edits = (
            replace(each, name=each.name[: LONGEST_NAME - len(suffix)] + suffix) for each in (entry.main, *entry.edits)
        )
        return self.entries.put(self._private("", event.tasks), Entry(main, tuple(edits)))

    def tell(self, code: str, subject: str, en: str, es: str) -> None:
        self.concerns.append(Concern(code, subject, Message(en, es)))

    def _private(self, calendar: str, tasks: tuple[str, ...]) -> Event:
        outside, person = Outside(self.calendar.owner, calendar), self.calendar.person
        return self.entries.new(outside=outside, participants=(person,) if person else (), tasks=tasks)

    def _add(self, remote: Remote, tasks: tuple[str, ...] = ()) -> None:
        event = self.entries.put(self._private(self.calendar.connection, tasks), remote.entry)
        self.links[event.id] = Link(event.id, self.entries.of(event), remote)

    def _met_again(self, event: Event, remote: Remote) -> None:
        """One of the project's own events is there already, and nothing says which version is the later."""
        if not self.calendar.read_only:
            if parts := differences(self.entries.of(event), remote.entry):
                self._conflict(event)
                event = self.entries.put(event, overlay(self.entries.of(event), remote.entry, parts))
            self.links[event.id] = Link(event.id, self.entries.of(event), remote)

    def _changed(self, link: Link, remote: Remote) -> None:
        ours = link.ours
        theirs = differences(link.remote.entry if link.remote else ours, remote.entry)
        if link.sending:
            echoes = theirs - differences(link.sending, remote.entry)
            ours, theirs = overlay(ours, link.sending, echoes), theirs - echoes
        link = self.links[link.event] = replace(link, ours=ours, remote=remote, sending=None)
        if not theirs:
            return
        if (event := self.event_of(link)) is None:
            self.restore(link)
            name, where = remote.entry.main.name, self.calendar.name
            self.tell(
                "conflict",
                "",
                f"“{name}” was removed here but edited in “{where}”, so it is back.",
                f"«{name}» se eliminó aquí, pero se editó en «{where}», así que se ha recuperado.",
            )
            return
        local = self.entries.of(event)
        mine, unlike = differences(ours, local), differences(local, remote.entry)
        if _moved_under(mine, theirs, unlike) or _cut_under(local, remote.entry, theirs & unlike):
            theirs |= {part for part in unlike if isinstance(part, datetime) or part in ("time", "rule")}
        if mine & theirs & unlike:
            self._conflict(event)
        self.entries.put(event, overlay(local, remote.entry, theirs & unlike))
        self.links[link.event] = replace(link, ours=overlay(ours, remote.entry, theirs))

    def _conflict(self, event: Event) -> None:
        copy, where = self.keep_copy(event), self.calendar.name
        self.tell(
            "conflict",
            event.id,
            f"“{event.name}” changed both here and in “{where}”. It now has that calendar's version, "
            f"and the other is kept as “{copy.name}”. Remove that once you have chosen.",
            f"«{event.name}» ha cambiado aquí y en «{where}». Tiene ahora la versión de ese calendario, "
            f"y la otra se guarda como «{copy.name}». Elimínala cuando hayas elegido.",
        )

    def _deleted(self, link: Link) -> None:
        del self.links[link.event]
        if (event := self.event_of(link)) is None:
            return
        owner, where = self.calendar.person, self.calendar.name
        if differences(link.ours, self.entries.of(event)):
            self.tell(
                "conflict",
                event.id,
                f"“{event.name}” was deleted in “{where}” but edited here, so it stays.",
                f"«{event.name}» se eliminó en «{where}», pero se editó aquí, así que se conserva.",
            )
        elif owner and not event.outside and set(event.participants) != {owner}:
            for each in (event, *self.entries.edits(event)):
                self.state.put(replace(each, participants=tuple(id_ for id_ in each.participants if id_ != owner)))
            self.tell(
                "left_meeting",
                event.id,
                f"“{event.name}” was deleted in “{where}”. You no longer attend, and it stays for the others.",
                f"«{event.name}» se eliminó en «{where}». Ya no asistes, y se mantiene para los demás.",
            )
        else:
            self.entries.remove(event)


def unsent(event_id: str, uid: str, entry: Entry) -> Link:
    """The link of an event about to be created. Its exceptions may take further requests."""
    return Link(event_id, with_exceptions(entry.main, {}), mark=mark_of(uid), sending=entry)


def _moved_under(mine: set[Part], theirs: set[Part], unlike: set[Part]) -> bool:
    """Whether one side moved the series while the other changed its occurrences, which then have no place."""
    touched = [any(isinstance(part, datetime) or part == "rule" for part in side) for side in (mine, theirs)]
    return "time" in unlike and (("time" in theirs and touched[0]) or ("time" in mine and touched[1]))


def _cut_under(local: Entry, remote: Entry, taken: set[Part]) -> bool:
    """Whether merging would leave one side's exceptions outside the other side's rule."""
    merged = overlay(local, remote, taken)
    return any(
        not falls_on(merged.main, wall) and falls_on(side.main, wall)
        for side in (local, remote)
        for wall in side.exceptions().keys() & merged.exceptions().keys()
    )
