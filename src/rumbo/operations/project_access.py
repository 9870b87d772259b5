"""How operations reach the project: a consistent look, or an edit that becomes a change set."""

import dataclasses
import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, TypeVar

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.operations.declaration import About
from rumbo.operations.project_results import Notice, Outcome, Presenter
from rumbo.operations.workspace import Workspace
from rumbo.project.changes import Change, named_first
from rumbo.project.decoded import DecodedStorage
from rumbo.project.journal import ChangeSet, Journal, Proposal
from rumbo.project.names import candidates, checked, find, name_key, nearest
from rumbo.project.phrases import Phrases
from rumbo.project.records import Person, Project, Task
from rumbo.project.state import State
from rumbo.store.database import reading, writing

if TYPE_CHECKING:
    from rumbo.project.review import Review

Yes = Annotated[bool, About("Apply without asking", "Aplica sin preguntar")]
Force = Annotated[bool, About("Go ahead despite a guard, with a warning", "Sigue adelante pese a un aviso")]
InProject = Annotated[str | None, About("The project", "El proyecto", metavar="NAME")]
Description = Annotated[str | None, About("Description", "Descripción")]
Limit = Annotated[int | None, About("At most this many", "Como mucho, estas")]
Offset = Annotated[int, About("Skip this many", "Salta estas")]
T = TypeVar("T")


def current_time() -> datetime:
    return datetime.now(UTC)


def local_time_of(app: Workspace) -> datetime:
    return current_time().astimezone(app.settings.zone)


def several(values: Sequence[str]) -> Sequence[str]:
    """A caller in Python may give one value where a list is expected."""
    return [values] if isinstance(values, str) else values


def part_of(items: list[T], offset: int, limit: int | None) -> list[T]:
    return items[max(offset, 0) :][: None if limit is None else max(limit, 0)]


class Look:
    """The project at one moment, and the means to find what the user names in it."""

    def __init__(self, app: Workspace) -> None:
        self.me = app.settings.me and checked(app.settings.me)
        self.journal = Journal(app.db, self.me, DecodedStorage)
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
        self.phrases = Phrases(self.state)
        self.show = Presenter(self.state)

    def task(self, reference: str, project: str | None = None) -> Task:
        """Among namesakes, the one in that project (an id), and then the open one."""
        in_project = [lambda task: task.project == project] if project else []
        return find(Task, self.state.tasks, reference, *in_project, lambda task: task.is_open)

    def person(self, reference: str) -> Person:
        if self._is_me(reference):
            reference = self.me or reference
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
        return [self.person(self.me)] if self.me and candidates(Person, self.state.people, self.me) else []

    def project(self, reference: str | None) -> str | None:
        return None if reference is None else find(Project, self.state.all(Project), reference).id

    def _see_through(self, draft: ChangeSet) -> None:
        from rumbo.project.drafts import Drafted, replay
        from rumbo.project.review import review

        below = self.state
        replay(below, draft)
        if draft.proposal.based_on != self.journal.revision():
            review(below, forced=True, bare=bool(draft.proposal.reverts))
        self._drafted = below.changes()
        self.state = State(Drafted(below, self.journal.storage), below.now, below.zone, below.country)

    def _is_me(self, reference: str) -> bool:
        return name_key(reference) in ("me", "yo") and not candidates(Person, self.state.people, reference)


class Edit(Look):
    """Edits to `state` that `conclude` checks, completes, and either commits or keeps as a draft."""

    def __init__(self, app: Workspace, action: str, yes: bool, force: bool) -> None:
        super().__init__(app)
        self.notices: list[Notice] = []
        self.question: RumboError | None = None
        self.unremarkable: tuple[str, ...] = ()  # The codes of concerns that are not worth a warning here.
        self._action, self._yes, self._force = action, yes, force
        self._seen = app.seen

    def warn(self, code: str, id_: str | None, en: str, es: str) -> None:
        self.notices.append(Notice(code, id_, say(en, es)))

    def project_or_new(self, reference: str | None) -> str | None:
        """Naming a project for the first time creates it."""
        projects = self.state.all(Project)
        if reference is None or candidates(Project, projects, checked(reference)):
            return self.project(reference)
        project = Project(id=self.state.new_id(Project), name=reference.strip())
        if projects and (similar := nearest(reference, [each.name for each in projects.values()], 80)):
            self.warn(
                "similar_name",
                project.id,
                f"“{project.name}” is a new project. If you meant “{similar}”, use “rumbo undo”.",
                f"«{project.name}» es un proyecto nuevo. Si querías decir «{similar}», usa «rumbo undo».",
            )
        self.state.add(project)
        return project.id

    def conclude(self, *, always_ask: bool = False, reverts: str | None = None) -> Outcome:
        from rumbo.project.review import review

        self._refuse_if_stale()
        reviewed = review(self.state, forced=self._force, bare=bool(reverts))
        if not reviewed.changes and not reverts:
            return self._outcome(reviewed, None, applied=False)
        if self.draft:
            return self._join(self.draft, reviewed, reverts)
        proposal = Proposal(
            action=self._action,
            changes=reviewed.changes,
            named=reviewed.named,
            asked=reviewed.asked,
            forced=self._force,
            reverts=reverts,
        )
        if self._yes or not (always_ask or reviewed.reaches_further):
            return self._commit(self.journal.new_id(), proposal, reviewed)
        further = len(reviewed.changes) - reviewed.named
        if always_ask:
            return self._ask(proposal, reviewed, "This is a preview.", "Esto es una vista previa.")
        en = f"This would also change {further} other item{'s' * (further > 1)}."
        es = f"Esto cambiaría también {further} elemento{'s' * (further > 1)} más."
        return self._ask(proposal, reviewed, en, es)

    def conclude_draft(self, draft: ChangeSet) -> Outcome:
        """Commits the draft, whose edits have been made again, if they still come to the same."""
        from rumbo.project.review import review

        was = draft.proposal
        bare = bool(was.reverts) or was.based_on == self.journal.revision()
        reviewed = review(self.state, forced=was.forced, bare=bare, excused=was.excused)
        changes, named = named_first(reviewed.changes, {change.record.id for change in was.changes[: was.named]})
        reviewed = dataclasses.replace(reviewed, changes=changes, named=named)
        proposal = replace(was, changes=changes, named=named, asked=reviewed.asked)
        shown = {change.record.id: change for change in draft.proposal.changes}
        if not reviewed.changes:
            return self._outcome(reviewed, None, applied=False)
        if len(shown) == len(reviewed.changes) and all(
            change.record.id in shown and change.is_like(shown[change.record.id]) for change in reviewed.changes
        ):
            return self._commit(draft.id, proposal, reviewed)
        en = f"The project has changed since {draft.id} was previewed; this is what it would do now."
        es = f"El proyecto ha cambiado desde la vista previa {draft.id}; esto es lo que haría ahora."
        return self._ask(proposal, reviewed, en, es)

    def _refuse_if_stale(self) -> None:
        edited = {change.record.id: change.before for change in self.state.changes() if change.before}
        if self._seen is not None and (id_ := self.journal.changed_after(self._seen, edited)):
            raise RumboError(
                "stale_edit",
                f"“{edited[id_].name}” has changed since you read it. Look at it again, then repeat your edit.",
                f"«{edited[id_].name}» ha cambiado desde que lo leíste. Vuelve a mirarlo y repite el cambio.",
                details={"id": id_},
            )

    def _join(self, draft: ChangeSet, reviewed: "Review", reverts: str | None) -> Outcome:
        from rumbo.project.drafts import joined, refuse_mixed_undo

        if draft.applied:
            raise RumboError(
                "already_applied",
                f"{draft.id} has been applied, so nothing more can join it.",
                f"{draft.id} ya se ha aplicado y no admite más cambios.",
            )
        if draft.proposal.reverts or (reverts and self._drafted):
            raise refuse_mixed_undo()
        proposal = joined(draft.proposal, self._drafted, reviewed, self.journal.revision())
        if reverts:
            proposal = replace(
                proposal, action="undo", asked=reviewed.asked, reverts=reverts, forced=True, based_on=None
            )
        self.journal.keep_draft(draft.id, proposal, self.me, self.state.now)
        return self._outcome(reviewed, draft.id, applied=False)

    def _commit(self, id_: str, proposal: Proposal, reviewed: "Review") -> Outcome:
        self.journal.commit(id_, proposal, self.me, self.state.now)
        return self._outcome(reviewed, id_, applied=True)

    def _ask(self, proposal: Proposal, reviewed: "Review", en: str, es: str) -> Outcome:
        id_ = self.journal.new_id()
        self.journal.keep_draft(id_, proposal, self.me, self.state.now)
        preview = self._outcome(reviewed, id_, applied=False)
        self.question = RumboError(
            "needs_confirmation",
            f"{en} Nothing has been saved: apply it with “rumbo confirm {id_}”.",
            f"{es} No se ha guardado nada: aplícalo con «rumbo confirm {id_}».",
            details={"id": id_},
            result=vars(preview),
        )
        return preview

    def _outcome(self, reviewed: "Review", id_: str | None, applied: bool) -> Outcome:
        concerns = (each for each in reviewed.concerns if each.code not in self.unremarkable)
        notices = [Notice(each.code, each.subject, str(each.text)) for each in concerns]
        changes = self.show.changes(reviewed.changes, reviewed.named)
        return Outcome(applied, id_, changes, self.notices + notices, self.phrases.echoes)


def revision(app: Workspace) -> int:
    """Read it before the project, and give it back as `Workspace.seen` with an edit."""
    return Journal(app.db).revision()


@contextmanager
def looking(app: Workspace) -> Iterator[Look]:
    with reading(app.db), _collecting_no_garbage():
        yield Look(app)


@contextmanager
def editing(app: Workspace, action: str, *, yes: bool = False, force: bool = False) -> Iterator[Edit]:
    """One transaction. A change that needs a yes is raised as a question once its draft is safely stored."""
    with writing(app.db):
        edit = Edit(app, action, yes, force)
        yield edit
    if edit.question:
        raise edit.question


@contextmanager
def _collecting_no_garbage() -> Iterator[None]:
    """Listing thousands of records would have Python search the whole process for garbage, and find none."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
