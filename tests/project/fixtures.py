"""A project on each database, on a day that never changes."""

from datetime import datetime
from functools import partial

import pytest

from rumbo import Rumbo, RumboError
from rumbo.operations.project import changes, events, people, projects, resources, snapshot, tasks, transfer
from rumbo.operations.scheduling import status
from rumbo.project.records import KINDS
from rumbo.project.storage import Storage

MODULES = (tasks, events, people, resources, projects, changes, status, transfer)
FRIDAY_NOON = "2031-02-28T12:00+01:00"


class Team:
    """The project's operations as methods of one workspace."""

    def __init__(self, **settings):
        self.app = Rumbo(**settings)

    def __getattr__(self, name):
        return partial(next(getattr(each, name) for each in MODULES if name in vars(each)), self.app)

    def task(self, title):
        return self.show_task(title).task

    def dates(self, title):
        """Its planned days, as "03-03..03-05"."""
        task = self.task(title)
        return task.start and f"{task.start:%m-%d}..{task.finish:%m-%d}"

    def times(self, start="2031-03-01", end="2031-04-30", **filters):
        return [f"{each.start:%m-%d %H:%M}" for each in self.list_events(start=start, end=end, **filters)]

    def records(self):
        return [record for kind in KINDS.values() for record in Storage(self.app.db).load(kind)]


@pytest.fixture
def clock(monkeypatch):
    """Sets the time. It starts on Friday 28 February 2031; Madrid's clocks change on 30 March."""

    def set_to(time):
        monkeypatch.setattr(snapshot, "current_time", lambda: datetime.fromisoformat(time))

    set_to(FRIDAY_NOON)
    return set_to


@pytest.fixture
def team(database, clock):
    team = Team()
    team.add_person("María")
    team.add_person("Luis")
    yield team
    team.app.db.close()


def refusal(code, action, *arguments, **options):
    with pytest.raises(RumboError) as caught:
        action(*arguments, **options)
    assert caught.value.code == code, caught.value.message
    return caught.value
