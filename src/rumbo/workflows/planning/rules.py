"""Whether a dated plan keeps each kind of constraint."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from rumbo.language.decimals import decimal_text
from rumbo.messages import Language, say
from rumbo.project.names import name_key
from rumbo.project.records import Person
from rumbo.project.state import State
from rumbo.project.wording import day_text
from rumbo.workflows.planning.handover import Handover
from rumbo.workflows.planning.matching import steps_about
from rumbo.workflows.planning.plan import Constraint, Finding, Plan, Step, Verdict
from rumbo.workflows.planning.tasks import hours_of, is_a_pace, most_hours_on, person_called

_ROUNDING = 1e-6


@dataclass(frozen=True)
class Judgement:
    problems: Sequence[Finding] = ()
    unchecked: Sequence[Finding] = ()

    @property
    def verdict(self) -> Verdict:
        return "broken" if self.problems else "unchecked" if self.unchecked else "kept"


@dataclass(frozen=True)
class Rules:
    state: State
    plan: Plan
    handover: Handover
    language: Language

    def judge(self, constraint: Constraint) -> Judgement:
        if constraint.kind == "other":
            en = f"Code cannot check “{constraint.text}”."
            return _open("not_checkable", (), en, f"El código no puede comprobar «{constraint.text}».")
        for work in filter(None, (constraint.work, constraint.then)):
            if not self._about(work):
                en = f"No step is about “{work}”, so this was not checked: {constraint.meaning}."
                es = f"Ningún paso trata de «{work}», así que no se ha comprobado: {constraint.meaning}."
                return _open("no_such_step", (), en, es)
        numbers = constraint.steps or tuple(number for number, _ in self.plan.numbered())
        match constraint.kind:
            case "order":
                return self._order(constraint)
            case "deadline":
                return self._deadline(constraint, numbers)
            case "capacity":
                return self._capacity(constraint)
            case "owner" | "not_owner":
                return Judgement(list(self._wrong_owners(constraint, numbers)))
            case _:  # The scheduler starts nothing sooner.
                return Judgement()

    def lateness(self, numbers: Sequence[int], due: date) -> Iterator[Finding]:
        """One finding, for the step that ends last."""
        finish, number = max((self.plan.steps[number - 1].finish or date.min, number) for number in numbers)
        if finish <= due:
            return
        task = self.handover.tasks[self.plan.steps[number - 1].id]
        proven = (each for each in self.handover.misses if each.task.id == task.id and each.reason != "not_found")
        if (miss := next(proven, None)) and task.due == due:
            yield Finding("deadline", (number,), str(miss.text))
            return
        end, limit = day_text(finish), day_text(due)
        en = f"“{task.name}” ends on {end} and is due on {limit}, given the other work that its people have."
        es = f"«{task.name}» termina el {end} y vence el {limit}, contando con el resto del trabajo de cada cual."
        yield Finding("deadline", (number,), say(en, es))

    def _about(self, work: str) -> tuple[int, ...]:
        return steps_about(work, [step.goal for step in self.plan.steps], self.language)

    def _order(self, constraint: Constraint) -> Judgement:
        first, then = self._about(constraint.work), self._about(constraint.then)
        if not (pairs := [(one, other) for one in first for other in then if one not in then or other not in first]):
            en = f"The same step does both things, so this was not checked: {constraint.meaning}."
            es = f"Un mismo paso hace las dos cosas, así que no se ha comprobado: {constraint.meaning}."
            return _open("no_such_step", first, en, es)
        problems = []
        for one, other in pairs:
            if one != other and one not in self.plan.all_before(other):
                en = f"Step {other} must wait for step {one}, and does not: {constraint.meaning}."
                es = f"El paso {other} debe esperar al paso {one}, y no lo hace: {constraint.meaning}."
                problems.append(Finding("order", (one, other), say(en, es)))
        return Judgement(problems)

    def _deadline(self, constraint: Constraint, numbers: Sequence[int]) -> Judgement:
        assert constraint.day
        if problems := list(self.lateness(numbers, constraint.day)):
            return Judgement(problems)
        needed = {*numbers, *(each for number in numbers for each in self.plan.all_before(number))}
        return self._unless_unsized(constraint, sorted(needed))

    def _capacity(self, constraint: Constraint) -> Judgement:
        person = person_called(self.state, constraint.people[0])
        theirs = [number for number, step in self.plan.numbered() if person and self._works_on(step.id, person.id)]
        hours = sum(hours_of(self.plan.steps[number - 1], person) for number in theirs if person)
        if not is_a_pace(constraint) and hours > (constraint.hours or 0) + _ROUNDING:
            name, listed = constraint.people[0], ", ".join(map(str, theirs))
            given, limit = decimal_text(hours), decimal_text(constraint.hours or 0)
            en = f"{name} has {limit} h in all, and is given {given} h (steps: {listed})."
            es = f"{name} tiene {limit} h en total, y se le asignan {given} h (pasos: {listed})."
            return Judgement([Finding("capacity", tuple(theirs), say(en, es))])
        if person is None:
            en = f"“{constraint.people[0]}” is nobody in the plan or the project: {constraint.meaning}."
            return _open("no_such_person", (), en, f"«{constraint.people[0]}» no es nadie del plan ni del proyecto.")
        on_top = self._with_meetings(constraint, person, theirs) if is_a_pace(constraint) else None
        return on_top or self._unless_unsized(constraint, theirs)

    def _with_meetings(self, constraint: Constraint, person: Person, numbers: Sequence[int]) -> Judgement | None:
        """Tasks are stretched to fit the hours of a day or a week. Meetings cannot be, and come on top."""
        steps, limit = {n: self.plan.steps[n - 1] for n in numbers}, (constraint.hours or 0) + _ROUNDING
        held: dict[tuple[date, ...], list[int]] = defaultdict(list)
        for number, step in steps.items():
            if day := step.booked and step.booked.date():
                week = tuple(day + timedelta(each - day.weekday()) for each in range(7))
                held[week if constraint.per == "week" else (day,)].append(number)
        doubt = None
        for days, meetings in held.items():
            hours, listed = sum(steps[number].hours or 0 for number in meetings), ", ".join(map(str, meetings))
            if hours > limit:
                given = decimal_text(hours)
                en = f"Meetings alone take {given} h (steps: {listed}), against this: {constraint.meaning}."
                es = f"Solo las reuniones llevan {given} h (pasos: {listed}), en contra de esto: {constraint.meaning}."
                return Judgement([Finding("capacity", tuple(meetings), say(en, es))])
            if hours + sum(most_hours_on(day, person, steps.values()) for day in days) > limit:
                en = f"The tasks keep to “{constraint.meaning}”, but meetings come on top (steps: {listed})."
                es = f"Las tareas respetan «{constraint.meaning}», pero las reuniones van aparte (pasos: {listed})."
                doubt = doubt or _open("meetings_on_top", tuple(meetings), en, es)
        return doubt

    def _works_on(self, step: str, person: str) -> bool:
        task, event = self.handover.tasks.get(step), self.handover.meetings.get(step)
        return person in (event.participants if event else [each.person for each in task.assignees] if task else ())

    def _wrong_owners(self, constraint: Constraint, numbers: Sequence[int]) -> Iterator[Finding]:
        named = set(map(self._key, constraint.people))
        for number in numbers:
            step = self.plan.steps[number - 1]
            is_barred = constraint.kind == "not_owner"
            if wrong := ", ".join(name for name in self._taking_part(step) if (self._key(name) in named) == is_barred):
                en = f"Step {number} is given to {wrong}, against this: {constraint.meaning}."
                es = f"El paso {number} se asigna a {wrong}, en contra de esto: {constraint.meaning}."
                yield Finding("owner", (number,), say(en, es))
            elif not (step.owners or is_barred) and constraint.work and step.kind == "task":
                en = f"Step {number} has no owner: {constraint.meaning}."
                yield Finding(
                    "owner", (number,), say(en, f"El paso {number} no tiene responsable: {constraint.meaning}.")
                )

    def _taking_part(self, step: Step) -> Sequence[str]:
        """A meeting that names nobody is booked for everyone."""
        event = self.handover.meetings.get(step.id)
        return step.owners or [self.state.people[id_].name for id_ in (event.participants if event else ())]

    def _key(self, name: str) -> str:
        return person.id if (person := person_called(self.state, name)) else name_key(name)

    def _unless_unsized(self, constraint: Constraint, numbers: Sequence[int]) -> Judgement:
        steps = [self.plan.steps[number - 1] for number in numbers]
        if all(step.is_sized for step in steps) and self.handover.tasks:
            return Judgement()
        en = f"Some durations or dates are missing, so this was not checked in full: {constraint.meaning}."
        es = f"Faltan duraciones o fechas, así que esto no se ha comprobado del todo: {constraint.meaning}."
        return _open("incomplete", tuple(numbers), en, es)


def _open(code: str, steps: tuple[int, ...], en: str, es: str) -> Judgement:
    return Judgement(unchecked=[Finding(code, steps, say(en, es))])
