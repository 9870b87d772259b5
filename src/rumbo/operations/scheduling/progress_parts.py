"""What a progress report says, worked out and worded by code: the finish, its causes, the work and the cost."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from heapq import nsmallest
from typing import TypeVar

from rumbo.language.money import money_text
from rumbo.messages import quoted, say
from rumbo.operations.scheduling.baselines import Baseline
from rumbo.operations.scheduling.odds import chance_text
from rumbo.operations.scheduling.progress_deadlines import chances_text, deadlines_text, project_deadlines
from rumbo.operations.scheduling.slip_labels import Explained, SlipWording, days_text
from rumbo.project.forecast.outlook import select
from rumbo.project.network import is_phase
from rumbo.project.records import Task
from rumbo.report.labels import figure, long_date
from rumbo.report.progress import PARTS, ProgressPart, ProgressStatement, SlipCause
from rumbo.scheduling.costs import Cost, cost_of, cost_text, gaps_text
from rumbo.scheduling.odds import odds_of
from rumbo.scheduling.replay import Reason, counts
from rumbo.scheduling.slip import Selection, Share, split_slip

T = TypeVar("T")

_MOST_LISTED, _MOST_CITED, _MOST_IN_A_LINE, _MOST_IDS = 8, 3, 3, 50


class Comparison:
    """The present against a baseline. `cited` are the entries that its statements rest on, each with its records."""

    def __init__(self, baseline: Baseline, selection: Selection) -> None:
        self.baseline, self.selection, self.snapshot = baseline, selection, baseline.snapshot
        self.replay, self.before, self.now = baseline.replay, baseline.forecast, baseline.snapshot.forecast
        self.words = SlipWording(self.replay, self.before, self.now, selection.project)
        self.tasks = selection.among(self.now.records.tasks)
        self.open = [task for task in self.tasks if task.is_open]
        self.finish_before, self.finish = baseline.finish(selection), selection.finish(self.now)
        project = self.now.records.projects.get(selection.project or "")
        projects = {task.project for task in self.open}
        project = project or (self.now.records.projects.get(next(iter(projects)) or "") if len(projects) == 1 else None)
        self.deadline = project.due if project else None
        self._deadlines = [] if project else project_deadlines(self.now, projects)
        self.p80 = self.chance = self.deadline_chance = None
        if self.now.finish(self.open):
            odds = odds_of(self.now)
            self.p80 = odds.finish(0.8, self.open)
            self.chance, self.deadline_chance = (
                odds.chance(day, self.open) if day else None for day in (self.finish_before, self.deadline)
            )
        self.cost_before, self.cost = (
            cost_of(each, selection.project, selection.among(each.records.tasks) if selection.person else None)
            if self.snapshot.sees_rates
            else None
            for each in (self.before, self.now)
        )
        self.outlook = select(self.now, *selection).outlook
        self.cited: dict[int, dict[str, None]] = defaultdict(dict)

    @cached_property
    def explained(self) -> list[Explained]:
        recomputed = self.selection.finish(self.before)
        if not (self.finish and self.finish_before and recomputed):
            return []
        shares = split_slip(self.replay, self.before, self.now, self.selection)
        if days := (recomputed - self.finish_before).days:
            shares.append(Share(Reason("basis"), days))
        return self.words.causes(shares)

    def causes(self) -> list[SlipCause]:
        return [
            SlipCause(
                share.days,
                each.text,
                share.reason.kind,
                share.ids[:_MOST_IDS],
                [self.replay.period.entries[index].id for index in dict.fromkeys(share.entries)][:_MOST_IDS],
            )
            for each in self.explained
            for share in [each.share]
        ]

    def parts(self, waiting: list[ProgressStatement], evidence_changed: Sequence[Task]) -> list[ProgressPart]:
        """`waiting` are the decisions that are not the project's own records."""
        blocked = [task for task in self.open if task.status == "blocked"]
        done, at_risk = self._done(), self._at_risk()
        headline = [*self._when(), *self._how_sure(), *self._why(), *self._how_much()]
        headline += self._work(len(done), len(at_risk), len(waiting) + len(blocked))
        stale = say("rests on something that its report no longer says", "se apoya en algo que su informe ya no dice")
        decisions = self._some(blocked, lambda task: self._about(task, say("is blocked", "está bloqueada"), "status"))
        parts = {
            "headline": headline,
            "causes": list(map(self._cause, self.explained)),
            "decisions": decisions + self._some(waiting, lambda each: each),
            "person": self._moved() if self.selection.person else [],
            "at_risk": self._some(at_risk, self._risk),
            "cost": self._costs(),
            "milestones": self._milestones(),
            "done": self._some(done, self._finished),
            "next": list(map(self._next, self._coming(at_risk[:_MOST_LISTED]))),
            "scope": self._scope(),
            "evidence": self._some(evidence_changed, lambda task: self._about(task, stale)),
        }
        return [ProgressPart(id_, str(PARTS[id_]), statements) for id_, statements in parts.items() if statements]

    def _cite(self, entries: Iterable[int], records: Sequence[str]) -> tuple[str, ...]:
        chosen = list(dict.fromkeys(entries))[:_MOST_CITED]
        for index in chosen:
            self.cited[index] |= dict.fromkeys(records[:_MOST_IDS])
        return tuple(self.replay.period.entries[index].id for index in chosen)

    def _behind(self, id_: str, *fields: str) -> tuple[str, ...]:
        """The change to those fields of a record, if they are not as they were."""
        change = self.replay.changes.get(id_)
        return (
            self._cite([self.replay.entry_of(id_, *fields)], [id_])
            if change and fields and change.touches(*fields)
            else ()
        )

    def _about(self, task: Task, text: str, *fields: str) -> ProgressStatement:
        people = (
            f" ({self.words.names(each.person for each in task.assignees)})"
            if task.assignees and not self.selection.person
            else ""
        )
        link = f"/tasks/{task.id}" if task.id in self.now.records.tasks else None
        return ProgressStatement(
            f"{self.words.name(task.id)}{people} {text}.", link=link, changes=self._behind(task.id, *fields)
        )

    def _some(self, items: Sequence[T], statement: Callable[[T], ProgressStatement]) -> list[ProgressStatement]:
        shown = items if len(items) == _MOST_LISTED + 1 else items[:_MOST_LISTED]
        more = figure(len(items) - len(shown))
        return [
            *map(statement, shown),
            *[ProgressStatement(say(f"And {more} more.", f"Y {more} más."))] * (more != "0"),
        ]

    def _when(self) -> Iterator[ProgressStatement]:
        label, finish, before = say("When", "Cuándo"), self.finish, self.finish_before
        if finish is None:
            yield ProgressStatement(say("No task has dates yet.", "Aún no hay tareas con fechas."), label, "—")
            return
        day = long_date(finish.isoformat())
        text = say(f"The forecast finish is {day}", f"El final previsto es el {day}")
        if self.selection.person:
            who = self.words.name(self.selection.person)
            text = say(f"{who}'s work is forecast to end on {day}", f"El trabajo de {who} terminaría el {day}")
        if not self.open:
            text = say(f"The work was finished on {day}", f"El trabajo terminó el {day}")
        name, then = self.baseline.name and quoted(self.baseline.name), self.words.day(self.baseline.day)
        en, es = (f"in {name.en}", f"en {name.es}") if name else (f"was forecast on {then}", f"lo previsto el {then}")
        if before is None:
            text += say(
                ". There is no earlier forecast to compare it with",
                ". No hay una previsión anterior con la que compararlo",
            )
        elif before == finish:
            text += say(f", as {en}", f", igual que {es}") * (not self._was_over)
        else:
            was = self.words.day(before)
            text += say(f", {_apart(finish, before)} than {en} ({was})", f", {_apart(finish, before)} que {es} ({was})")
        if self.deadline and self.open:
            due, gap = self.words.day(self.deadline), days_text(abs((finish - self.deadline).days))
            if finish > self.deadline:
                text += say(f". It misses the deadline of {due} by {gap}", f". Se pasa {gap} del plazo, el {due}")
            else:
                text += say(f". The deadline is {due}", f". El plazo es el {due}")
        text += deadlines_text(self._deadlines, self.words)
        yield ProgressStatement(f"{text}.", label, self.words.day(finish), "/project/gantt")

    @property
    def _was_over(self) -> bool:
        return not self.open and self.finish == self.finish_before and (self.finish or date.max) < self.baseline.day

    def _how_sure(self) -> Iterator[ProgressStatement]:
        if self.p80 is None:
            return
        day = self.words.day(self.p80)
        text = say(f"It is 80% sure to finish by {day}.", f"Hay un 80 % de probabilidad de terminar para el {day}.")
        if self.deadline_chance is not None:
            text += (
                say(" Chance of meeting the deadline: ", " De cumplir el plazo: ")
                + f"{chance_text(self.deadline_chance)}."
            )
        text += chances_text(self._deadlines, self.now, self.words)
        if self.chance is not None and self.finish_before and self.finish_before != self.deadline:
            was = self.words.day(self.finish_before)
            text += (
                say(f" Chance of finishing by {was}: ", f" De terminar para el {was}: ")
                + f"{chance_text(self.chance)}."
            )
        yield ProgressStatement(text, say("How sure", "Con qué certeza"), say(f"80% by {day}", f"80 % para el {day}"))

    def _why(self) -> Iterator[ProgressStatement]:
        if not (self.finish and self.finish_before) or self._was_over:
            return
        label, slip = say("Why", "Por qué"), (self.finish - self.finish_before).days
        if not self.explained:
            yield ProgressStatement(say("Nothing has moved the finish.", "Nada ha movido el final."), label, _signed(0))
            return
        most = _MOST_IN_A_LINE + (len(self.explained) == _MOST_IN_A_LINE + 1)
        largest = sorted(self.explained, key=lambda each: -abs(each.share.days))[:most]
        shown = [each for each in self.explained if each in largest]
        pieces = [(each.share.days, say("because ", "porque ") + each.clause) for each in shown]
        if rest := slip - sum(days for days, _ in pieces):
            pieces.append((rest, say("for other reasons", "por otras causas")))
        is_mixed = len({days > 0 for days, _ in pieces}) > 1

        def amount(days: int) -> str:
            if days < 0:
                return days_text(-days) + say(" gained", " menos")
            return days_text(days) + say(" lost", " más") * is_mixed

        text = "; ".join(f"{amount(days)} {why}" for days, why in pieces)
        if not any(each.share.entries for each in self.explained) and not self._has_news():
            since = self.words.day(self.baseline.day)
            text += say(
                f". No progress has been entered since {since}, so any that was made is not counted",
                f". No se ha anotado ningún avance desde el {since}, así que el que haya habido no cuenta",
            )
        changes = [id_ for each in shown for id_ in self._cite(each.share.entries[:1], each.share.records)]
        yield ProgressStatement(f"{text}.", label, _signed(slip), changes=tuple(dict.fromkeys(changes)))

    def _has_news(self) -> bool:
        changes = (each for id_, each in self.replay.changes.items() if id_ in self.now.records.tasks)
        return any(each.touches("status", "actual_start", "remaining") for each in changes)

    def _how_much(self) -> Iterator[ProgressStatement]:
        if cost := self.cost:
            amount = money_text(cost.total) if self.selection.person else str(cost_text(cost))
            text = say(f"The forecast cost is {amount}.", f"El coste previsto es de {amount}.")
            if before := self.cost_before:
                was, more = money_text(before.total), round(cost.total - before.total, 2)
                change = say(f" The total was {was}: {_more(more)}.", f" El total era de {was}: {_more(more)}.")
                text += change if more else say(" The total has not changed.", " El total no ha cambiado.")
            yield ProgressStatement(text, say("How much", "Cuánto"), money_text(round(cost.total)))

    def _work(self, done: int, at_risk: int, waiting: int) -> Iterator[ProgressStatement]:
        tasks = [task for task in self.tasks if self._is_work(task) and task.status != "cancelled"]
        ever, total, since = figure(sum(not task.is_open for task in tasks)), figure(len(tasks)), figure(done)
        text = say(
            f"{ever} of {total} {'tasks' if tasks[1:] else 'task'} done, {since} in this period.",
            f"{ever} de {total} {'tareas hechas' if tasks[1:] else 'tarea hecha'}, {since} en este periodo.",
        )
        if at_risk:
            text += say(f" Late or at risk: {figure(at_risk)}.", f" Con retraso o en riesgo: {figure(at_risk)}.")
        if waiting:
            text += say(f" Decisions waiting: {figure(waiting)}.", f" Decisiones pendientes: {figure(waiting)}.")
        if tasks:
            yield ProgressStatement(text, say("Work", "Trabajo"), say(f"{ever} of {total}", f"{ever} de {total}"))

    def _is_work(self, task: Task) -> bool:
        return not is_phase(task, self.now.network)

    def _cause(self, cause: Explained) -> ProgressStatement:
        share, subject = cause.share, cause.share.reason.subject
        link = f"/tasks/{subject}" if subject in self.now.records.tasks else None
        return ProgressStatement(
            cause.text, _signed(share.days), link=link, changes=self._cite(share.entries, share.records)
        )

    def _done(self) -> list[Task]:
        """Latest first. Not what came in already finished before the period, as in an import."""
        was, done = self.before.records.tasks, []
        for task in self.tasks:
            if task.status == "done" and self._is_work(task):
                old = was.get(task.id)
                if old.status != "done" if old else (task.actual_finish or date.min) >= self.baseline.day:
                    done.append(task)
        return sorted(done, key=lambda task: task.actual_finish or date.min, reverse=True)

    def _finished(self, task: Task) -> ProgressStatement:
        day = self.words.day(task.actual_finish or self.now.today)
        return self._about(task, say(f"was finished on {day}", f"se terminó el {day}"), "status")

    def _at_risk(self) -> list[Task]:
        """The overdue first, since they are the ones to ask about."""
        tasks = {
            task.id: task for task in (*self.outlook.late.tasks, *self.outlook.at_risk.tasks) if self._is_work(task)
        }
        return sorted(
            tasks.values(),
            key=lambda task: (task.id not in self.now.overdue, not task.due, self.now.days(task.id)[1] or date.max),
        )

    def _risk(self, task: Task) -> ProgressStatement:
        due, end = self.now.deadline(task), self.now.days(task.id)[1]
        if task.id in self.now.overdue:
            text = say(
                "has run past its time, and needs an update", "ha superado su duración, y falta saber cuánto le queda"
            )
        elif due and due < (end or self.now.today):
            day = self.words.day(due)
            text = say(
                f"{'was' if due < self.now.today else 'is'} due on {day}",
                f"{'vencía' if due < self.now.today else 'vence'} el {day}",
            )
            text += (
                say(f", and would end on {self.words.day(end)}", f" y terminaría el {self.words.day(end)}")
                if end
                else ""
            )
        elif task.id in self.now.pinned_too_early or not (task.planned and end):
            text = say("is pinned before what it waits for", "está fijada antes que aquello a lo que espera")
        else:
            was, day = self.words.day(task.planned.finish.day), self.words.day(end)
            text = say(
                f"was to end on {was}, and would now end on {day}", f"debía terminar el {was} y terminaría el {day}"
            )
        return self._about(task, text, "due", "duration", "remaining", "actual_start")

    def _coming(self, told: Sequence[Task]) -> list[Task]:
        """What is under way or starts soonest, less what has been `told` already."""
        apart = {task.id for task in told}
        tasks = (it for it in self.open if it.id not in apart and it.status != "blocked" and self._is_work(it))
        work = (task for task in tasks if task.takes_time or not task.duration)
        return nsmallest(_MOST_LISTED, work, key=lambda task: (self.now.days(task.id)[0] or date.max, task.priority))

    def _next(self, task: Task) -> ProgressStatement:
        start, end = (day and self.words.day(day) for day in self.now.days(task.id))
        if task.actual_start and end:
            text = say(f"is under way, until {end}", f"está en marcha, hasta el {end}")
        elif start == end:
            text = say(f"is on {end}", f"toca el {end}") if end else say("has no dates", "no tiene fechas")
        else:
            text = say(f"runs from {start} to {end}", f"va del {start} al {end}")
        return self._about(task, text, "actual_start", "remaining")

    def _milestones(self) -> list[ProgressStatement]:
        dated = [
            (end, task)
            for task in self.open
            if task.duration and not task.takes_time and (end := self.now.days(task.id)[1])
        ]
        return self._some(
            sorted(dated, key=lambda each: each[0]),
            lambda each: self._shifted(each[1], each[0], say("is on", "es el")),
        )

    def _shifted(self, task: Task, end: date, verb: str) -> ProgressStatement:
        text = f"{verb} {self.words.day(end)}"
        if was := self.baseline.days(task.id):
            text += f", {_apart(end, was[1]) if end != was[1] else say('as before', 'como antes')}"
        return self._about(task, text, "duration", "after", "not_before", "remaining")

    def _moved(self) -> list[ProgressStatement]:
        """Soonest first."""
        dated = ((self.now.days(task.id), task) for task in self.open if self._is_work(task))
        moved = [
            (end, task) for (_, end), task in dated if end and (was := self.baseline.days(task.id)) and was[1] != end
        ]
        return self._some(
            sorted(moved, key=lambda each: each[0]),
            lambda each: self._shifted(each[1], each[0], say("now ends on", "termina ahora el")),
        )

    def _scope(self) -> list[ProgressStatement]:
        """With nothing before, all the work would be new."""
        changed = []
        for change in self.replay.changes.values() if self.finish_before else ():
            was, now = (it if counts(it) else None for it in (change.before, change.after))
            had, has = (bool(each and self.selection.has(each)) for each in (was, now))
            if had != has and (task := now or was):
                if was and now and self.selection.person and was.assignees != now.assignees:
                    who = self.words.name(self.selection.person)
                    en, es = (
                        (f"was given to {who}", f"se asignó a {who}")
                        if has
                        else (f"was taken off {who}", f"se le quitó a {who}")
                    )
                else:
                    en, es = ("was added", "se añadió") if has else ("was dropped", "se quitó")
                changed.append((task, say(en, es), ("assignees", "project") if was and now else ("status",)))
        return self._some(changed, lambda each: self._about(each[0], each[1], *each[2]))

    def _costs(self) -> list[ProgressStatement]:
        if not (cost := self.cost):
            return []
        spent, left = money_text(cost.spent), money_text(cost.left)
        lines = [
            say(
                f"Work so far comes to {spent}, and the rest to {left}.",
                f"Lo hecho hasta ahora suma {spent}, y lo que queda, {left}.",
            )
        ]
        statements = [ProgressStatement(str(line)) for line in (*lines, gaps_text(cost)) if line]
        return statements + (self._dearer(self.cost_before, cost) if self.cost_before else [])

    def _dearer(self, before: Cost, now: Cost) -> list[ProgressStatement]:
        """The largest differences, and the rest in one, so that they add up."""
        ids = dict.fromkeys((*before.by_task, *now.by_task))
        more = {id_: it for id_ in ids if (it := round(now.by_task.get(id_, 0) - before.by_task.get(id_, 0), 2))}
        largest, statements = sorted(more, key=lambda id_: -abs(more[id_]))[: _MOST_LISTED - 2], []
        for id_ in largest:
            task = self.now.records.tasks.get(id_) or self.before.records.tasks[id_]
            old, new = (money_text(each.by_task.get(id_, 0)) for each in (before, now))
            changes = self._behind(id_, "cost", "duration", "assignees", "remaining", "status")
            changes += tuple(it for each in task.assignees for it in self._behind(each.person, "rate"))
            text = say(
                f"{self.words.name(id_)} went from {old} to {new}.", f"{self.words.name(id_)} pasa de {old} a {new}."
            )
            link = f"/tasks/{id_}" if id_ in self.now.records.tasks else None
            statements.append(
                ProgressStatement(text, _signed_money(more[id_]), link=link, changes=tuple(dict.fromkeys(changes)))
            )
        if rest := round(now.total - before.total - sum(map(more.__getitem__, largest)), 2):
            statements.append(ProgressStatement(say("All the other tasks.", "Las demás tareas."), _signed_money(rest)))
        return statements


def _apart(day: date, before: date) -> str:
    later = say("later", "más tarde") if day > before else say("sooner", "antes")
    return f"{days_text(abs((day - before).days))} {later}"


def _signed(days: int) -> str:
    return ("+" if days > 0 else "−" if days else "") + days_text(abs(days))


def _signed_money(amount: float) -> str:
    return ("+" if amount > 0 else "−") + money_text(abs(amount))


def _more(amount: float) -> str:
    return say("up by ", "sube ") + money_text(amount) if amount > 0 else say("down by ", "baja ") + money_text(-amount)
