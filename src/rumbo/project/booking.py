"""Finding a time for an event."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from msgspec.structs import replace

from rumbo.project.availability import SEARCH_REACH, Agenda, Slot, attendees
from rumbo.project.clashes import SERIES_REACH, find_clashes
from rumbo.project.records import Event
from rumbo.project.recurrence import FOREVER, rule_starts
from rumbo.project.state import State
from rumbo.project.stretches import Stretch

_SERIES_TRIES, _FULL_CHECKS = 200, 12


def slots_for(state: State, event: Event, start: datetime, end: datetime) -> Iterator[Slot]:
    """The times that suit all its participants. For a series: first occurrences whose repeats never clash."""
    end = min(end, start + SEARCH_REACH + SERIES_REACH)
    agenda = Agenda(state.events_around(start, FOREVER if event.repeat else end), state.country)
    agenda.release(event)
    people = attendees([state.people[id_] for id_ in event.participants], event.zone)
    slots = agenda.slots(people, event.end - event.start, start, end)
    if not event.repeat:
        yield from slots
        return
    moved = (replace(event, start=slot.start, end=slot.end, skipped=(), busy=True) for slot in slots)
    on_the_rule = (each for each in moved if any(rule_starts(each, each.start, each.start)))
    horizon = start + SERIES_REACH
    busy = agenda.busy(people, start, horizon)
    likely = (each for each in islice(on_the_rule, _SERIES_TRIES) if not _meets(each, busy, horizon))
    for each in islice(likely, _FULL_CHECKS):
        clashes = (find_clashes(p, [*agenda.events_of(p), each], {each.id}, [], state.now) for p in people)
        if not any(map(any, clashes)):
            yield Slot(each.start, each.end)


def _meets(series: Event, busy: list[Stretch], horizon: datetime) -> bool:
    """A quick look, which stops at the first overlap."""
    length = series.end - series.start
    for start in rule_starts(series, series.start, horizon):
        following = bisect_right(busy, start, key=lambda stretch: stretch[1])
        if following < len(busy) and busy[following][0] < start + length:
            return True
    return False
