"""Keeping a plan's constraints in the project when it is applied: as rules, and as the project's deadline and budget.

As with its tasks, only what the plan has changed since it was last applied is carried over.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256

from msgspec.structs import replace
from peewee import Database

from rumbo.messages import Language, Message
from rumbo.project.actors import actor_of
from rumbo.project.names import candidates
from rumbo.project.records import Origin, Person, Project, Rule, Task
from rumbo.project.state import Concern, State
from rumbo.settings import Settings
from rumbo.workflows.planning.constraints import means_the_same
from rumbo.workflows.planning.plan import Constraint, Plan
from rumbo.workflows.planning.step_parser import FieldParser
from rumbo.workflows.planning.steps import steps_about


def person_called(state: State, name: str) -> Person | None:
    found = candidates(Person, state.people, name)
    return found[0] if len(found) == 1 else None


def reader_of(db: Database, state: State, settings: Settings, language: Language) -> FieldParser:
    people = [person.name for person in state.people.values()]
    me = actor_of(db, settings).person_among(state.people)
    freezes = (rule.last for rule in state.policy.rules if rule.kind == "freeze" and rule.last)
    ends = frozenset(day for day in freezes if day >= state.today)
    name = me.name if me else settings.me
    return FieldParser(state.now, language, settings.lang, settings.country, people, name, ends)


def rule_from(constraint: Constraint, state: State) -> Rule:
    """With no id or tasks. One about people who are not there is kept in words, unchecked."""
    rule, people = constraint.as_rule(), [person_called(state, name) for name in constraint.people]
    if None in people:
        return Rule(id="", name=rule.name, kind="other")
    return replace(rule, people=tuple(dict.fromkeys(person.id for person in people if person)))


@dataclass(frozen=True)
class RuleKeeper:
    """`ids` are the plan's tasks by step id, and `made` the rules that it has made, by key."""

    state: State
    project: str | None
    ids: Mapping[str, str]
    made: Mapping[str, Rule]
    origin: Callable[[str], Origin]
    language: Language

    def keep(self, plan: Plan, base: Plan) -> Iterator[Concern]:
        earlier = {_key(each): each for each in base.constraints}
        wanted = {_key(each): each for each in plan.constraints}
        for key in earlier.keys() - wanted.keys():
            if key in self.made:
                self.state.remove(self.made[key])
            else:
                self._set_on_project(earlier[key], None)
        for key, constraint in wanted.items():
            old = earlier.get(key)
            if key not in self.made and old and means_the_same(old, constraint):
                continue  # It is on the project, or a person has removed it.
            if key not in self.made and self._set_on_project(old, constraint):
                continue
            if constraint.kind == "budget":
                yield Concern("budget_kept", self.project or "", _BUDGET_KEPT)
            else:
                self.state.put(self._rule(constraint, plan, key))

    @property
    def _other_work(self) -> list[Task]:
        own = set(self.ids.values())
        return [task for task in self.state.tasks.values() if task.project == self.project and task.id not in own]

    def _set_on_project(self, old: Constraint | None, new: Constraint | None) -> bool:
        """Whether the project takes it. One that has other work keeps its own budget, and is given no deadline."""
        either = new or old
        assert either
        name = {("deadline", ""): "due", ("budget", ""): "budget"}.get((either.kind, either.work))
        if name is None or self.project is None:
            return False
        project = self.state.all(Project)[self.project]
        was, now = (each and (each.day or each.amount) for each in (old, new))
        present = getattr(project, name)
        is_the_plans = present == was and (was is not None or name == "budget")
        if is_the_plans or (new and (present == now or not any(task.is_open for task in self._other_work))):
            self.state.put(replace(project, **{name: now}))
            return True
        return False

    def _rule(self, constraint: Constraint, plan: Plan, key: str) -> Rule:
        def tasks_of(numbers: tuple[int, ...]) -> tuple[str, ...]:
            return tuple(self.ids[id_] for number in numbers if (id_ := plan.steps[number - 1].id) in self.ids)

        rule, goals = rule_from(constraint, self.state), [step.goal for step in plan.steps]
        rule = replace(rule, project=self.project, tasks=tasks_of(constraint.steps))
        if rule.kind == "order":
            first, then = (tasks_of(steps_about(work, goals, self.language)) for work in (rule.work, rule.then))
            rule = replace(rule, tasks=first, followers=tuple(id_ for id_ in then if id_ not in first))
        if old := self.made.get(key):
            rule = replace(rule, id=old.id, origin=old.origin, project=old.project, reach=old.reach, exempt=old.exempt)
        else:
            rule = self._within_reach(replace(rule, id=self.state.new_id(Rule), origin=self.origin(key)))
        return replace(rule, tasks=tuple(self.ids.values())) if rule.reach == "listed" and not rule.work else rule

    def _within_reach(self, rule: Rule) -> Rule:
        """A freeze or a skill binds the whole project. A plan's dates, team and hours leave its other work alone."""
        is_team = rule.kind == "owner" and not rule.work
        if rule.kind in ("order", "start", "deadline") or (is_team and (self._other_work or not self.project)):
            return replace(rule, reach="listed")
        if rule.kind == "capacity":
            return replace(rule, exempt=tuple(t.id for t in self._other_work if t.is_assigned_to(rule.people[0])))
        return rule


_BUDGET_KEPT = Message(
    "The project has other work and a budget of its own, which stays. Change it with “rumbo project edit”.",
    "El proyecto tiene más trabajo y su propio presupuesto, que se mantiene. Cámbialo con «rumbo project edit».",
)


def _key(constraint: Constraint) -> str:
    """The same for a constraint and for one that replaces it."""
    works = sorted((constraint.work.casefold(), constraint.then.casefold()))
    subject = ("order", *works) if constraint.kind == "order" else constraint.subject
    return sha256(repr(subject).encode()).hexdigest()[:8]
