"""What a calendar must be sent, and which of it needs a person's approval."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import msgspec
from msgspec.structs import replace

from rumbo.exchange.ical.entries import Entry, differences, overlay, uid_of
from rumbo.exchange.sync.links import Link
from rumbo.exchange.sync.merging import Merger, unsent
from rumbo.exchange.sync.remote import Provider, mark_of
from rumbo.project.records import Event
from rumbo.project.recurrence import FOREVER, extent, rule_parts, rule_starts

Action = Literal["create", "update", "delete", "delete_occurrences", "invite"]
_COMPARED_SPAN = timedelta(days=3653, hours=12)


@dataclass(frozen=True)
class Step:
    """`entry` is the event as Rumbo has it, or last had it. `guests` are all whom it should have."""

    action: Action
    event: str
    entry: Entry
    uid: str = ""
    guests: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()

    @property
    def needs_approval(self) -> bool:
        return self.action not in ("create", "update")

    def token(self, calendar: str) -> str:
        """Names exactly this step, so that an approval cannot serve for another."""
        return mark_of(calendar + msgspec.json.encode(self).decode())


def plan_steps(merger: Merger, elsewhere: set[str] | None) -> list[Step]:
    """`elsewhere` are the events in its owner's other calendars, or None if new events do not go to this one."""
    links, state = merger.links, merger.state
    for link in [each for each in links.values() if not each.remote and not merger.event_of(each)]:
        del links[link.event]  # It never arrived, and is no longer wanted.
    for event in () if merger.calendar.read_only else merger.entries:
        if event.id not in links and merger.belongs(event):
            due = elsewhere is not None and event.id not in elsewhere and extent(event)[1] > state.now
            if due or event.outside:
                links[event.id] = unsent(event.id, uid_of(event), merger.entries.of(event))
    return [step for link in list(links.values()) for step in _steps_for(merger, link)]


def withdraw(merger: Merger, step: Step) -> None:
    """Takes the calendar's side instead of making the step."""
    link = merger.links[step.event]
    if step.action == "invite":
        merger.links[step.event] = replace(link, invited=step.guests)
        return
    if link.remote is None:
        del merger.links[step.event]
        return
    if (event := merger.event_of(link)) and merger.calendar.read_only and step.action == "update":
        merger.keep_copy(event)
    merger.restore(link)
    if merger.calendar.read_only:
        name, where = link.remote.entry.main.name, merger.calendar.name
        merger.tell(
            "read_only",
            step.event if event else "",
            f"“{where}” is read-only, so “{name}” is back as it is there.",
            f"«{where}» es de solo lectura, así que «{name}» vuelve a estar como allí.",
        )


def announce(step: Step, link: Link) -> Link:
    """The link to save before the step is made."""
    if step.action == "create":
        return replace(unsent(step.event, step.uid, step.entry), invited=link.invited)
    return replace(link, sending=step.entry) if step.action in ("update", "delete_occurrences") else link


def perform(step: Step, link: Link, provider: Provider) -> Link | None:
    """Makes the step, and returns the link to save.

    Of what the calendar answers, only the parts sent are believed: the rest may hold someone's new change,
    which the next listing must still find to be new.
    """
    if step.action == "create":
        return replace(link, ours=step.entry, remote=provider.create(step.uid, step.entry), sending=None)
    assert link.remote is not None
    theirs = link.remote.entry
    if step.action == "delete":
        provider.delete(link.remote)
        return None
    if step.action == "invite":
        remote = provider.invite(link.remote, step.added, step.dropped)
        entry = replace(theirs, main=replace(theirs.main, participants=remote.entry.main.participants))
        return replace(link, remote=replace(remote, entry=entry), invited=step.guests)
    parts = differences(link.ours, step.entry)
    remote = provider.update(link.remote, replace(overlay(theirs, step.entry, parts), partial=theirs.partial))
    remote = replace(remote, entry=overlay(theirs, remote.entry, parts))
    return replace(link, ours=step.entry, remote=remote, sending=None)


def _steps_for(merger: Merger, link: Link) -> Iterator[Step]:
    if (event := merger.event_of(link)) is None:
        yield Step("delete", link.event, link.ours)
        return
    entry = merger.entries.of(event)
    if link.remote is None:
        yield Step("create", event.id, entry, uid_of(event))
    elif parts := differences(link.ours, entry):
        theirs = link.remote.entry
        loses = _loses_occurrences(theirs, overlay(theirs, entry, parts), "time" in parts)
        yield Step("delete_occurrences" if loses else "update", event.id, entry)
    if not merger.calendar.read_only:
        yield from _invitation(merger, link, event, entry)


def _invitation(merger: Merger, link: Link, event: Event, entry: Entry) -> Iterator[Step]:
    people, owner = merger.state.people, merger.calendar.person
    mine = {None, people[owner].email.lower() if owner else None, merger.calendar.user.lower()}
    there = link.remote.entry.main if link.remote else entry.main
    guests = tuple(sorted({people[id_].email.lower() for id_ in event.participants} - {"", *mine}))
    if guests == link.invited or not {event.organiser, there.organiser} <= mine:
        return
    added = tuple(each for each in guests if each not in (*link.invited, *there.participants))
    dropped = tuple(each for each in link.invited if each not in guests and each in there.participants)
    if not added and not dropped:
        merger.links[event.id] = replace(link, invited=guests)
    elif extent(event)[1] > merger.state.now:
        yield Step("invite", event.id, entry, guests=guests, added=added, dropped=dropped)


def _loses_occurrences(old: Entry, new: Entry, moved: bool) -> bool:
    """A series that only moves has as many occurrences as before, at other times."""
    if _is_endless(old) and not _is_endless(new):
        return True
    span = _COMPARED_SPAN + max(
        (each - e.main.start for e in (old, new) for each in e.main.skipped), default=timedelta()
    )
    before, after = _starts(old, span), _starts(new, span)
    return len(after) < len(before) if moved else not before <= after


def _is_endless(entry: Entry) -> bool:
    return bool(entry.main.repeat) and rule_parts(entry.main.repeat or "").keys().isdisjoint({"COUNT", "UNTIL"})


def _starts(entry: Entry, span: timedelta) -> set[datetime]:
    main = entry.main
    return {*rule_starts(main, main.start, min(main.start + span, FOREVER)), *main.extra} - {*entry.removed()}
