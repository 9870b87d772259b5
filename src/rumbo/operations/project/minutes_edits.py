"""The edits that minutes ask for. Code reads each one's date, amount and name, and asks about any that it cannot."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import get_args
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.language.words import words
from rumbo.messages import Message, quoted
from rumbo.operations.project.editing import Edit, joined
from rumbo.operations.project.people import record_time_off
from rumbo.operations.project.task_options import with_length
from rumbo.project.journal import ChangeSet
from rumbo.project.labels import day_text, listed
from rumbo.project.names import candidates, checked, name_key
from rumbo.project.network import Network
from rumbo.project.phrases import Echo, Phrases
from rumbo.project.progress import days_worked, length_in_days, refuse_phase, with_progress, with_status
from rumbo.project.records import Assignment, Duration, Link, Moment, Person, Project, Task
from rumbo.project.rules import check_invariants
from rumbo.project.state import State
from rumbo.project.workdays import ONE_DAY
from rumbo.workflows.minutes import CheckedFindings, Kind, Minutes, Statement, length_of

_TITLE = re.compile(r"^(?:(?:el|la) )?(?:\w{2,4}\.|mrs?|ms|dr|don|doña|señora?|D\.ª) +(?=\w)", re.IGNORECASE)
_DAYS_AHEAD = 300  # Any further, a day with no year has more likely just gone by.
_LONGEST_CHAT, _MOST_RECALLED = timedelta(days=90), 500
_OPEN_ENDED = re.compile(r"(?:from|as of|as from|starting|desde|a partir del?) ", re.IGNORECASE)


class MinutesEdit:
    def __init__(self, edit: Edit, text: Minutes, findings: CheckedFindings, project: str | None) -> None:
        self._edit, self._state, self._text, self._findings = edit, edit.state, text, findings
        self._project = project
        self._new: dict[str, str] = {}
        self._reassigned: set[str] = set()
        self._nicknames: dict[str, str] = {}
        self._dating = findings.dating
        self._echoes: list[Echo] = []
        self._read_from(self._dating.now.date())

    def make(self) -> None:
        for question in self._findings.questions:
            self._ask(question.lines, Message(question.question, question.question))
        order = get_args(Kind)
        for statement, fault in sorted(self._findings.statements, key=lambda each: order.index(each[0].kind)):
            if fault:
                self._ask(statement.lines, fault)
            else:
                self._try(statement)
        self._place_new_tasks()
        self._explain()

    def _try(self, statement: Statement) -> None:
        before = {each.record.id: each for each in self._state.changes()}
        self._read_from(self._day_of(statement))
        try:
            if statement.kind in ("away", "was_away", "not_away"):
                self._note_absence(statement)
            else:
                self._put(self._edited(statement))
        except RumboError as error:
            self._ask(statement.lines, error.text)
            return
        self._echoes += self._phrases.echoes
        quote = self._text.quote(statement.lines)
        for change in (each for each in self._state.changes() if each != before.get(each.record.id)):
            quotes = self._edit.quotes.setdefault(change.record.id, [])
            if not any(quote in each for each in quotes):
                quotes[:] = [*(each for each in quotes if each not in quote), quote]

    def _read_from(self, day: date) -> None:
        now = datetime.combine(day, self._dating.now.timetz())
        state = State(self._edit.journal.storage, now, self._state.zone)
        self._day, self._phrases = day, Phrases(state, self._dating.country, self._text.language)

    def _day_of(self, statement: Statement) -> date:
        """A chat runs over days, and each message's "tomorrow" is its own."""
        day = self._dating.now.date()
        if stamp := self._text.sent_on(statement.lines):
            with suppress(RumboError):
                if day - _LONGEST_CHAT <= (sent := self._phrases.first_day(stamp)) <= self._state.today:
                    return sent
        return day

    def _put(self, record: Task | Project) -> None:
        """Leaves the project as it was if the record breaks a rule."""
        state, old = self._state, self._state.get(record.id)
        state.put(record)
        try:
            check_invariants(state)
            if isinstance(record, Task) and isinstance(old, Task) and record.after != old.after:
                Network(state.tasks).downstream([record.id])
        except RumboError:
            (state.put if old else state.remove)(old or record)
            raise

    def _edited(self, statement: Statement) -> Task | Project:
        kind, value = statement.kind, statement.value.strip()
        if kind == "new":
            return self._added(statement.subject, checked(value))
        if kind == "due" and (project := self._state.all(Project).get(statement.subject)):
            return replace(project, due=self._day_ahead(value, self._phrases.last_day))
        task = self._task(statement.subject)
        if kind in ("longer", "shorter", "delayed"):
            self._refuse_if_counted(task, statement)
        if kind in ("owner", "helper", "leaves"):
            return self._with_person(task, kind, self._person(value))
        if kind in ("after", "not_after"):
            other = self._task(value).id
            kept = tuple(link for link in task.after if link.task != other)
            is_new = kind == "after" and kept == task.after
            return replace(task, after=(*kept, Link(other)) if is_new else task.after if kind == "after" else kept)
        if kind in ("length", "longer", "shorter"):
            return self._with_length(task, kind, length_of(value))
        if kind in ("starts", "delayed"):
            return self._with_start(task, kind, value)
        if kind == "due":
            return replace(task, due=self._day_ahead(value, self._phrases.last_day))
        if kind in ("percent", "left", "expected"):
            return self._with_progress(task, kind, value)
        return self._with_status(task, kind, value)

    def _added(self, label: str, title: str) -> Task:
        """The same minutes again add nothing."""
        same = (task for task in self._state.tasks.values() if name_key(task.name) == name_key(title))
        task = next((each for each in same if each.is_open and self._project in (None, each.project)), None) or Task(
            id=self._state.new_id(Task), name=title, created=self._state.now.astimezone(UTC), project=self._project
        )
        self._new[label] = task.id
        return task

    def _with_person(self, task: Task, kind: Kind, person: Person) -> Task:
        if kind == "leaves":
            return replace(task, assignees=tuple(each for each in task.assignees if each.person != person.id))
        stored = self._state.original(task) or task
        own = next((each for each in stored.assignees if each.person == person.id), Assignment(person.id))
        if kind == "owner" and task.id not in self._reassigned:
            self._reassigned.add(task.id)
            task = replace(task, assignees=())
        return replace(task, assignees=joined(task.assignees, [own], lambda each: each.person))

    def _with_length(self, task: Task, kind: Kind, length: Duration) -> Task:
        refuse_phase(task, Network(self._state.tasks))
        if kind == "length":
            return with_length(task, length)
        if not task.duration:
            raise _unclear(
                f"“{task.name}” has no length. How long is it?", f"«{task.name}» no tiene duración. ¿Cuánto dura?"
            )
        days = self._in_days(task, length) * (1 if kind == "longer" else -1)
        if task.remaining:
            return replace(task, remaining=replace(task.remaining, days=task.remaining.days + days))
        if length.unit == task.duration.unit == "hours":
            return with_length(task, Duration(task.duration.amount + length.amount * days / abs(days or 1), "hours"))
        return with_length(task, Duration(self._in_days(task, task.duration) + days))

    def _with_start(self, task: Task, kind: Kind, value: str) -> Task:
        if task.actual_start:
            raise _unclear(
                f"“{task.name}” has already begun. How much of it is left?",
                f"«{task.name}» ya ha empezado. ¿Cuánto le queda?",
            )
        if kind == "starts":
            return replace(task, not_before=self._day_ahead(value, self._phrases.first_day), planned=None)
        calendar, planned = self._state.calendars().of(task), task.planned.start.day if task.planned else self._day
        later = calendar.shift(Moment(max(planned, self._day), 1), self._in_days(task, length_of(value)))
        return replace(task, not_before=later.day, planned=None)

    def _with_progress(self, task: Task, kind: Kind, value: str) -> Task:
        refuse_phase(task, Network(self._state.tasks))
        self._refuse_if_outdated(task)
        calendar = self._state.calendars().of(task)
        if kind == "percent":
            return with_progress(task, calendar, self._day, None, self._text.percent(value))
        if kind == "left":
            return with_progress(task, calendar, self._day, self._in_days(task, length_of(value)), None)
        days = days_worked(calendar, self._day, self._day_ahead(value, self._phrases.last_day))
        return with_progress(task, calendar, self._day, max(days, 1), None)

    def _with_status(self, task: Task, kind: Kind, value: str) -> Task:
        is_dated = bool(value) and kind in ("started", "finished")
        day = self._phrases.recent_day(value) if is_dated else self._day
        if day > self._day:
            raise _unclear(
                f"“{value}” is after the day of this text. When was it?",
                f"«{value}» es posterior al día de este texto. ¿Cuándo fue?",
            )
        if kind == "finished":
            last = self._last_worked(task, day, value) if is_dated else day
            if task.actual_finish and is_dated and not day <= task.actual_finish <= last:
                return replace(task, actual_finish=last)
            return with_status(task, "done", last)
        if kind == "cancelled":
            if task.status == "done":
                raise _unclear(
                    f"“{task.name}” is already done. Is another task meant?",
                    f"«{task.name}» ya está hecha. ¿Se trata de otra tarea?",
                )
            return with_status(task, "cancelled", day)
        if kind != "reopened":
            self._refuse_if_outdated(task)
        if kind == "blocked":
            return with_status(task, "blocked", day)
        if kind == "started":
            return replace(with_status(task, "in_progress", day), actual_start=task.actual_start or day)
        return with_status(task, "in_progress" if task.actual_start else "pending", day)

    def _last_worked(self, task: Task, first: date, value: str) -> date:
        """Of "last week", the text supports only that the task was done by its end."""
        reading, calendar = self._phrases.read(value, past=True), self._state.calendars().of(task)
        days = (first + ONE_DAY * number for number in range(((reading.end or reading.start) - reading.start).days))
        return max((day for day in days if day <= self._day and calendar.minutes_on(day)), default=first)

    def _refuse_if_counted(self, task: Task, statement: Statement) -> None:
        """ "Two days more" would add up each time that its file was read, or a reply quoted it."""
        quote = self._text.quote(statement.lines)
        for entry in self._earlier_minutes:
            if any(quote in each for each in entry.proposal.quotes.get(task.id, ())):
                raise _unclear(
                    f"This was applied to “{task.name}” in {entry.id}. Is it meant again?",
                    f"Esto ya se aplicó a «{task.name}» en {entry.id}. ¿Hay que repetirlo?",
                )

    @cached_property
    def _earlier_minutes(self) -> list[ChangeSet]:
        journal = self._edit.journal
        entries = (each.change_set for each in journal.latest(_MOST_RECALLED, 0, 1))
        return [each for each in entries if each.proposal.quotes and not journal.as_redone(each).undone_by]

    def _refuse_if_outdated(self, task: Task) -> None:
        if not task.is_open:
            raise _unclear(f"“{task.name}” is closed. Is it reopened?", f"«{task.name}» está cerrada. ¿Se reabre?")
        if task.remaining and task.remaining.on > self._day:
            day = day_text(task.remaining.on)
            raise _unclear(
                f"“{task.name}” has a later update, of {day.en}, which is kept. Is that right?",
                f"«{task.name}» tiene un avance posterior, del {day.es}, que se conserva. ¿Es correcto?",
            )

    def _note_absence(self, statement: Statement) -> None:
        person = None if statement.subject == "everyone" else self._person(statement.subject)
        zone = ZoneInfo(person.zone) if person else self._state.zone
        off = self._phrases.time_off(statement.value, zone, past=statement.kind == "was_away")
        self._refuse_if_far(off.start.date(), statement.value)
        if _OPEN_ENDED.match(statement.value) and off.end - off.start == ONE_DAY:
            raise _unclear("Until which day?", "¿Hasta qué día?")
        try:
            record_time_off(self._edit, person, off, remove=statement.kind == "not_away")
        except RumboError as error:
            if error.code != "not_there":  # Days that are called off may never have been recorded.
                raise

    def _task(self, reference: str) -> Task:
        if task := self._state.tasks.get(self._new.get(reference, reference)):
            return task
        raise _unclear("Which task is this about?", "¿De qué tarea se trata?")

    def _person(self, name: str) -> Person:
        """A model may explain a nickname, as in "Lola (Dolores Campos)". It never chooses between namesakes."""
        people, (called, _, meant) = self._state.people, name.removesuffix(")").partition(" (")
        if not (said := " ".join(filter(self._text.mentions, _TITLE.sub("", called).split()))):
            raise _unclear("Who is meant?", "¿De quién se trata?")
        found = candidates(Person, people, said)
        alike = found or [each for each in people.values() if _is_short_for(said, each.name)]
        if len(alike) > 1:
            names = listed([each.name for each in alike])
            raise _unclear(f"Which {said}: {names.en}?", f"¿Qué {said}: {names.es}?")
        # An initial may go with a surname, but a first name that merely begins another is not that one.
        by_initial = alike if "." in said else []
        explained = candidates(Person, people, meant or _TITLE.sub("", called)) or by_initial
        if len(explained) != 1 or alike not in ([], explained):
            raise _unclear(
                f"Who is “{called}”? Nobody in the project has that name.",
                f"¿Quién es «{called}»? Nadie del proyecto se llama así.",
            )
        if not found:
            self._nicknames[said] = explained[0].name
        return explained[0]

    def _in_days(self, task: Task, length: Duration) -> float:
        return length_in_days(replace(task, duration=length), self._state.calendars().of(task))

    def _day_ahead(self, value: str, read: Callable[[str], date]) -> date:
        self._refuse_if_far(day := read(value), value)
        return day

    def _refuse_if_far(self, day: date, value: str) -> None:
        if (day - self._day).days > _DAYS_AHEAD and not self._text.mentions(str(day.year)):
            raise _unclear(f"Of which year is “{value}”?", f"¿De qué año es «{value}»?")

    def _place_new_tasks(self) -> None:
        """In the project that the other changes are about, if they are about one."""
        changed = self._state.changed(Task)
        about = [old for old, _ in changed if old] or [task for task in self._state.tasks.values() if task.planned]
        if len(projects := {task.project for task in about if self._state.original(task)}) == 1:
            for task in (new for old, new in changed if not old and not new.project):
                self._state.put(replace(task, project=next(iter(projects))))

    def _explain(self) -> None:
        edit = self._edit
        edit.phrases.echoes += {(each.phrase, each.meaning): each for each in self._echoes}.values()
        if taken := ", ".join(f"{said} → {name}" for said, name in self._nicknames.items()):
            edit.warn("nicknames", None, f"Names taken as: {taken}.", f"Nombres interpretados: {taken}.")
        for echo in filter(self._is_doubtful, edit.phrases.echoes):
            others = "; ".join(echo.alternatives)
            en = f"“{echo.phrase}” is taken as {echo.meaning}. Or is it {others}?"
            edit.warn("unclear", None, en, f"«{echo.phrase}» se toma como {echo.meaning}. ¿O es {others}?")
        if not self._state.changes() and not any(each.code == "unclear" for each in edit.notices):
            en, es = (
                "These minutes have nothing to do, or nothing new.",
                "Esta acta no trae nada que hacer, o nada nuevo.",
            )
            edit.warn("nothing_to_do", None, en, es)
        elif not self._dating.is_known:
            en = "No date could be read in the text, so it is read as today's. If it is not, give its date with --on."
            edit.warn(
                "undated",
                None,
                en,
                "No se ha podido leer la fecha del texto, que se toma como de hoy. Si no lo es, indícala con --on.",
            )

    def _is_doubtful(self, echo: Echo) -> bool:
        is_numeric = bool(re.search(r"\d[/.-]\d", echo.phrase))
        return bool(echo.alternatives) and not (is_numeric and (self._dating.country or self._text.language == "es"))

    def _ask(self, lines: Sequence[int], question: Message) -> None:
        quote = quoted(self._text.quote(lines)) if self._text.quote(lines) else Message("", "")
        en, es = f"{quote.en} {question.en}".strip(), f"{quote.es} {question.es}".strip()
        if not any(each.message in (en, es) for each in self._edit.notices):
            self._edit.warn("unclear", None, en, es)


def _is_short_for(said: str, name: str) -> bool:
    return all(any(own.startswith(word) for own in words(name)) for word in words(said))


def _unclear(en: str, es: str) -> RumboError:
    return RumboError("unclear", en, es)
