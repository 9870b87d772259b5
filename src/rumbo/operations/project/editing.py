"""An operation's edit of the project, which becomes a change set: committed, or stored as a preview."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace
from peewee import Database

from rumbo.errors import RumboError
from rumbo.messages import say
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.results import Notice, Outcome
from rumbo.operations.project.snapshot import Snapshot
from rumbo.project.actors import Actor, all_accounts, enrol, keep_ties
from rumbo.project.forecast import forecast_of
from rumbo.project.journal import ChangeSet, Proposal
from rumbo.project.names import candidates, checked, nearest
from rumbo.project.records import PLAN_SOURCE, Event, Person, Project, Task
from rumbo.project.state import Concern, State, named_first
from rumbo.store.database import writing

if TYPE_CHECKING:
    from rumbo.project.review import Review


class Edit(Snapshot):
    """Edits to `state` that `conclude` checks, completes, and either commits or keeps as a draft."""

    def __init__(self, app: Workspace, action: str, yes: bool, force: bool) -> None:
        super().__init__(app)
        self.notices: list[Notice] = []
        self.quotes: dict[str, list[str]] = {}
        self.question: RumboError | None = None
        self.unremarkable: tuple[str, ...] = ()  # The codes of concerns that are not worth a warning here.
        self._action, self._yes, self._force = action, yes, force
        self._seen, self._db = app.seen, app.db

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
        refuse_breaking_accounts(self._db, self.state, is_undo=bool(reverts))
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
            quotes=self.quotes,
        )
        needs_a_yes = always_ask or reviewed.reaches_further
        if needs_a_yes and self._yes:
            self.journal.discard_previews_of(proposal, self.me)
        if self._yes or not needs_a_yes:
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
        self.quotes = was.quotes
        refuse_breaking_accounts(self._db, self.state, is_undo=bool(was.reverts))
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

    def budget_concerns(self) -> list[Concern]:
        """Only for an owner: by moving a budget until it warns, anyone could find a rate."""
        state = self.state
        if not self.sees_rates or all(each.budget is None for each in state.all(Project).values()):
            return []
        from rumbo.scheduling.costs import broken_budgets

        return list(broken_budgets(self.forecast, lambda: forecast_of(state.unedited().records(), state.today)))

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
        from rumbo.project.review import joined, refuse_mixed_undo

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
        update_accounts(self._db, self.me, self.state)
        self.journal.commit(id_, proposal, self.me, self.state.now)
        if not proposal.reverts and (task := _applied_step(proposal)):
            from rumbo.operations.scheduling.baselines import keep_applied_plan

            keep_applied_plan(self._db, self, id_, task)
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
        concerns = (
            each for each in (*reviewed.concerns, *self.budget_concerns()) if each.code not in self.unremarkable
        )
        notices = [Notice(each.code, each.subject, str(each.text)) for each in concerns]
        changes = self.show.changes(reviewed.changes, reviewed.named, self.quotes)
        return Outcome(applied, id_, changes, self.notices + notices, self.phrases.echoes)


def _applied_step(proposal: Proposal) -> Task | None:
    """A task that applying a plan made or revised, whichever command, confirmation or assistant's turn did it."""
    tasks = (
        each.after
        for each in proposal.changes
        if isinstance(each.after, Task) and each.after.origin and each.touches("origin")
    )
    return next((task for task in tasks if task.origin and task.origin.source.startswith(PLAN_SOURCE)), None)


@contextmanager
def editing(app: Workspace, action: str, *, yes: bool = False, force: bool = False) -> Iterator[Edit]:
    """One transaction. A change that needs a yes is raised as a question once its draft is safely stored."""
    with writing(app.db):
        edit = Edit(app, action, yes, force)
        yield edit
    if edit.question:
        raise edit.question


T = TypeVar("T")


def joined(old: Iterable[T], new: Iterable[T], identity: Callable[[T], str]) -> tuple[T, ...]:
    """Both, with a new item taking the place of an old one of the same identity."""
    return tuple({identity(item): item for item in (*old, *new)}.values())


def minus(owner: str, old: Sequence[T], unwanted: dict[str, str], identity: Callable[[T], str]) -> tuple[T, ...]:
    """`unwanted` gives each identity's name, to refuse one that is not there."""
    for missing in unwanted.keys() - set(map(identity, old)):
        raise RumboError(
            "not_there",
            f"“{unwanted[missing]}” cannot be taken off “{owner}”, because it is not there.",
            f"No se puede quitar «{unwanted[missing]}» de «{owner}», porque no figura ahí.",
        )
    return tuple(item for item in old if identity(item) not in unwanted)


def contradiction(one: str, other: str) -> RumboError:
    return RumboError(
        "bad_value", f"Give {one} or {other}, not both.", f"Indica {one} o {other}, pero no las dos cosas."
    )


def refuse_breaking_accounts(db: Database, state: State, *, is_undo: bool) -> None:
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
        from rumbo.exchange.sync.connections import all_calendars

        if back - {"", *(calendar.connection for calendar in all_calendars(db))}:
            raise RumboError(
                "undo_blocked",
                "A disconnected calendar's events return only with it, so connect it again.",
                "Los eventos de un calendario desconectado solo vuelven con él, así que conéctalo de nuevo.",
                details={"blocked_by": None},
            )


def update_accounts(db: Database, actor: Actor, state: State) -> None:
    """Call it as the edits to `state` are committed."""
    enrol(db, actor)
    if changed := state.changed(Person):
        added = {new.id for old, new in changed if old is None}
        before = {id_: person for id_, person in state.people.items() if id_ not in added}
        keep_ties(db, before | {old.id: old for old, _ in changed if old}, state.people)
