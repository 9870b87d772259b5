"""How operations read the project: one consistent snapshot, which also finds records by name."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from rumbo.errors import RumboError
from rumbo.gc_tuning import gc_paused
from rumbo.operations.core.access import acts_as_owner
from rumbo.operations.core.signature import several
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.presenter import Presenter
from rumbo.project.forecast import Forecast
from rumbo.project.journal import ChangeSet, Journal
from rumbo.project.names import candidates, find, name_key
from rumbo.project.phrases import Phrases
from rumbo.project.record_cache import DecodedStorage
from rumbo.project.records import Person, Project, Task
from rumbo.project.state import Change, State
from rumbo.store.database import reading

if TYPE_CHECKING:
    from rumbo.scheduling.costs import Cost


def current_time() -> datetime:
    return datetime.now(UTC)


def local_time_of(app: Workspace) -> datetime:
    return current_time().astimezone(app.settings.zone)


class Snapshot:
    """The project at one moment, and the means to find what the user names in it."""

    def __init__(self, app: Workspace) -> None:
        self.me = app.actor
        self.sees_rates = acts_as_owner(app)
        self.journal = Journal(app.db, self.me, DecodedStorage, self.sees_rates)
        zone = app.settings.zone
        if zone.key in (None, "local"):  # Events and people keep their zone by name.
            raise RumboError(
                "unknown_zone",
                "This system does not name its time zone. Set RUMBO_TZ to one such as Europe/Madrid.",
                "Este sistema no dice cuál es su zona horaria. Indica una en RUMBO_TZ, como Europe/Madrid.",
            )
        self.state = State(self.journal.storage, current_time(), zone, app.settings.country)
        self.draft = self.journal.get(app.draft) if app.draft else None
        self._drafted: list[Change] = []
        if self.draft and not self.draft.applied:
            self._see_through(self.draft)
        self.phrases = Phrases(self.state, app.settings.own_country)
        self.show = Presenter(self.state)

    @property
    def forecast(self) -> Forecast:
        return self.show.forecast

    def cost(self, project: str | None) -> "Cost | None":
        """Only for an owner: from two totals, anyone could work out a rate."""
        from rumbo.scheduling.costs import cost_of

        return cost_of(self.forecast, project) if self.sees_rates else None

    def task(self, reference: str, project: str | None = None) -> Task:
        """Among namesakes, the one in that project (an id), and then the open one."""
        in_project = [lambda task: task.project == project] if project else []
        return find(Task, self.state.tasks, reference, *in_project, lambda task: task.is_open)

    def person(self, reference: str) -> Person:
        if self._is_me(reference) and self.me.name:
            if myself := self.myself():
                return myself[0]
            taken = self.me.reserved | self.me.released
            others = {id_: each for id_, each in self.state.people.items() if id_ not in taken}
            return find(Person, {} if self.me.invited else others, self.me.name)
        return find(Person, self.state.people, reference)

    def people(self, references: Sequence[str]) -> list[Person]:
        """Each person once. "Ana, Luis" is two people, unless it is somebody's name."""
        names = [
            name
            for reference in several(references)
            for name in ([reference] if candidates(Person, self.state.people, reference) else reference.split(","))
        ]
        return list({person.id: person for person in map(self.person, names)}.values())

    def myself(self) -> list[Person]:
        """The person who is acting, if they are one of the project's people."""
        return [person] if self.me.name and (person := self.me.person_among(self.state.people)) else []

    def project(self, reference: str | None) -> str | None:
        return None if reference is None else find(Project, self.state.all(Project), reference).id

    def _see_through(self, draft: ChangeSet) -> None:
        from rumbo.project.review import DraftSource, replay, review

        below = self.state
        self.draft = replay(below, draft)
        if draft.proposal.based_on != self.journal.revision():
            review(below, forced=True, bare=bool(draft.proposal.reverts))
        self._drafted = below.changes()
        self.state = State(DraftSource(below, self.journal.storage), below.now, below.zone, below.country)

    def _is_me(self, reference: str) -> bool:
        return name_key(reference) in ("me", "yo") and not candidates(Person, self.state.people, reference)


def revision(app: Workspace) -> int:
    """Read it before the project, and give it back as `Workspace.seen` with an edit."""
    return Journal(app.db).revision()


_shared: ContextVar[tuple[Workspace, Snapshot] | None] = ContextVar("shared_snapshot", default=None)


@contextmanager
def read_snapshot(app: Workspace) -> Iterator[Snapshot]:
    if (shared := _shared.get()) and shared[0] is app:
        yield shared[1]
        return
    with reading(app.db), gc_paused():
        yield Snapshot(app)


@contextmanager
def shared_snapshot(app: Workspace) -> Iterator[Snapshot]:
    """The reads of that workspace within it all get this one, so they agree and load the project once."""
    with read_snapshot(app) as snapshot:
        token = _shared.set((app, snapshot))
        try:
            yield snapshot
        finally:
            _shared.reset(token)
