"""Reading meeting notes: a model points at the lines that change the project, and code checks its words."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import count
from math import log
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from rumbo.errors import RumboError
from rumbo.language.dates import Reading, read_when
from rumbo.language.figures import read_figures
from rumbo.language.sentences import split_sentences
from rumbo.language.units import PERCENT
from rumbo.language.words import fold, terms, words
from rumbo.messages import Language, Message, current_language
from rumbo.models.gateway import Gateway
from rumbo.project.records import Duration, Project, Task, number_of
from rumbo.project.state import State
from rumbo.sources.document import Document
from rumbo.workflows.planning.step_parser import length_in
from rumbo.workflows.shared.prompts import LANGUAGE_NAMES, Prompt, ask_about, render

MOST_CHARACTERS = 300_000

Kind = Literal[
    "new", "reopened", "unblocked", "owner", "helper", "leaves", "after", "not_after", "length", "longer", "shorter",
    "starts", "delayed", "due", "started", "percent", "left", "expected", "blocked", "finished", "cancelled",
    "not_away", "was_away", "away",
]  # fmt: skip
"""In the order in which they are applied: a task's people and length come before the progress that is read by them."""

_DATES = ("started", "finished", "expected", "starts", "due", "away", "was_away", "not_away")
_PAST = ("started", "finished", "was_away")
_LENGTHS = ("left", "length", "longer", "shorter", "delayed")
_CONNECTORS = frozenset(("to", "from", "until", "the", "of", "on", "a", "al", "de", "del", "desde", "hasta", "el"))
_HALFWAY = re.compile(r"half[- ]?way|a medias", re.IGNORECASE)
# A reader takes a chat's unpunctuated messages for one wrapped paragraph.
_CHAT_STAMP = re.compile(
    r" (?=\[(?:[\d/.-]{6,10},? )?\d\d?:\d\d|[\d/.-]{6,10},? \d\d?:\d\d(?: ?[apAP]\.? ?[mM]\.?)? - )"
)
_STAMP_DAY = re.compile(r"\[?([\d/.-]{6,10}),? \d\d?:\d\d")
# Counted from another day in the text, where the grammar would count from the meeting's.
_FROM_ANOTHER_DAY = re.compile(
    r"(?:(?:the|a|al|el|la|a la) )?(?:(?:next|same) day|(?:following|previous) \w+|\w+ (?:siguiente|anterior)"
    r"|(?:\w+ )?(?:days?|weeks?|dias?|semanas?) (?:after|before|later|earlier|despues|antes|mas tarde))"
)
_RECENT = timedelta(days=90)
_MOST_TASKS = 500
_PROMPT = Path(__file__).with_suffix(".j2")


class Statement(BaseModel):
    lines: list[int]
    kind: Kind
    subject: str
    value: str


class _Question(BaseModel):
    lines: list[int]
    question: str


class _Written(BaseModel):
    line: int
    date: str


class Findings(BaseModel):
    written: _Written | None
    changes: list[Statement]
    questions: list[_Question]


@dataclass(frozen=True)
class Dating:
    """The moment from which a text's dates are read, and the `country` whose order of day and month they have."""

    now: datetime
    country: str | None
    is_known: bool


@dataclass(frozen=True)
class CheckedFindings:
    """Each of the `statements` comes with what is wrong with it, if anything."""

    dating: Dating
    statements: list[tuple[Statement, Message | None]]
    questions: list[_Question]


@dataclass(frozen=True)
class Minutes:
    """The text by paragraph and sentence. Its `lines` are numbered from 1, and end with the user's `answers`."""

    name: str
    language: Language
    paragraphs: list[list[str]]
    answers: Sequence[str]

    @classmethod
    def of(cls, name: str, document: Document, answers: Sequence[str]) -> "Minutes":
        if (size := sum(len(block.text) for block in document.blocks)) > MOST_CHARACTERS:
            raise RumboError(
                "too_long",
                f"{name} has {size} characters, and minutes may have {MOST_CHARACTERS}. Give one meeting's at a time.",
                f"{name} tiene {size} caracteres, y un acta admite {MOST_CHARACTERS}. Pasa una reunión cada vez.",
            )
        paragraphs = [
            [text] if block.kind == "row" else split_sentences(text, document.language)
            for block in document.blocks
            for text in _CHAT_STAMP.split(block.text)
        ]
        return cls(name, document.language, paragraphs, answers)

    @cached_property
    def lines(self) -> list[str]:
        return [line for paragraph in (*self.paragraphs, self.answers) for line in paragraph]

    def quote(self, numbers: Sequence[int]) -> str:
        known = sorted({number for number in numbers if 0 < number <= len(self.lines)})
        gaps = ("… " * (at > 0 and number - 1 != known[at - 1]) for at, number in enumerate(known))
        return " ".join(gap + self.lines[number - 1] for gap, number in zip(gaps, known, strict=True))

    def mentions(self, name: str) -> bool:
        return bool(given := set(words(name))) and given <= self._words

    def check(self, statement: Statement, dating: Dating) -> Reading | None:
        """Refuses a statement with no line, or whose date or amount is not in its lines or cannot be read.

        Returns its date, if it has one.
        """
        if not (quote := self.quote(statement.lines)):
            raise RumboError("bad_value", "No line says so.", "Ninguna línea lo dice.")
        kind, value = statement.kind, statement.value
        if kind not in (*_DATES, *_LENGTHS, "percent") or (kind in ("started", "finished") and not value):
            return None
        if not set(words(value)) - _CONNECTORS <= set(words(quote)):
            raise RumboError("bad_value", f"The line does not say “{value}”.", f"La línea no dice «{value}».")
        if kind in _DATES:
            if _FROM_ANOTHER_DAY.fullmatch(fold(value).strip()):
                raise RumboError("bad_value", f"“{value}”, from which day?", f"«{value}», ¿desde qué día?")
            now, past = dating.now, kind in _PAST
            reading = read_when(value, now=now, language=self.language, country=dating.country, past=past)
            if reading.repeat:
                raise RumboError("bad_value", f"Which days are “{value}”?", f"¿Qué días son «{value}»?")
            return reading
        if kind in _LENGTHS:
            length_of(value)
        else:
            self.percent(value)
        return None

    def checked(self, findings: Findings, today: Dating) -> "CheckedFindings":
        dating, statements = self._dated(findings, today), list[tuple[Statement, Message | None]]()
        for statement in findings.changes:
            try:
                self.check(statement, dating)
                statements.append((statement, None))
            except RumboError as error:
                statements.append((statement, error.text))
        return CheckedFindings(dating, statements, findings.questions)

    def _dated(self, findings: Findings, today: Dating) -> Dating:
        """By the day that the text gives as its own. A meeting is recent and past, which shows how it writes 3/4."""
        if today.is_known or not (written := findings.written):
            return today
        readings, said = [], Statement(lines=[written.line], kind="started", subject="", value=written.date)
        for country in dict.fromkeys((today.country, "GB", "US")):
            with suppress(RumboError):
                read = self.check(said, replace(today, country=country))
                if read and read.start.date() <= today.now.date():
                    readings.append(Dating(datetime.combine(read.start, today.now.timetz()), country, is_known=True))
        has_year = len(re.findall(r"\d+", written.date)) > 2
        return min(readings, key=lambda each: not has_year and today.now - each.now > _RECENT, default=today)

    def sent_on(self, numbers: Sequence[int]) -> str | None:
        """In a chat, the date of the message that has the last of those lines."""
        own = self.lines[: len(self.lines) - len(self.answers)]
        last = max((number for number in numbers if 0 < number <= len(own)), default=0)
        return next((found[1] for line in reversed(own[:last]) if (found := _STAMP_DAY.match(line))), None)

    def percent(self, value: str) -> float:
        share = re.sub(r"\bla (?=\w+ parte)", "una ", _HALFWAY.sub("50%", value))
        figures = read_figures(share, self.language)
        if [each.unit for each in figures] != [PERCENT] and not (figures and share.isdecimal()):
            raise RumboError("bad_value", f"How much is “{value}”?", f"¿Cuánto es «{value}»?")
        return round(figures[0].value, 1)

    @cached_property
    def _words(self) -> set[str]:
        return {word for line in self.lines for word in words(line)}


def length_of(value: str) -> Duration:
    if (length := length_in(value)) is None:
        raise RumboError("bad_value", f"How many days is “{value}”?", f"¿Cuántos días son «{value}»?")
    return length


@dataclass(frozen=True)
class KnownRecords:
    """The project in words. `tasks` are the likeliest to be meant, best first, of `task_count`."""

    people: list[str]
    projects: list[str]
    tasks: list[str]
    task_count: int


def known_records(minutes: Minutes, state: State, project: str | None) -> KnownRecords:
    tasks = [task for task in state.tasks.values() if project in (None, task.project)]
    projects = [f"{each.id} {each.name}" for each in state.all(Project).values() if project in (None, each.id)]
    likeliest = [_described(task, state, len(projects) > 1) for task in _most_like(minutes, tasks)[:_MOST_TASKS]]
    return KnownRecords([person.name for person in state.people.values()], projects, likeliest, len(tasks))


def read_minutes(gateway: Gateway, minutes: Minutes, known: KnownRecords, today: Dating) -> CheckedFindings:
    number = count(1)
    paragraphs = [" ".join(f"[{next(number)}] {line}" for line in each) for each in minutes.paragraphs]
    answers = [f"[{next(number)}] {each}" for each in minutes.answers]

    def prompt_for(tasks: Sequence[str]) -> Prompt:
        return render(
            _PROMPT,
            language=LANGUAGE_NAMES[current_language()],
            people=known.people,
            projects=known.projects,
            tasks=sorted(tasks, key=lambda each: number_of(each.split()[0])),
            is_partial=len(tasks) < known.task_count,
            name=minutes.name,
            paragraphs=paragraphs,
            answers=answers,
        )

    replies: list[CheckedFindings] = []

    def validate(findings: Findings) -> None:
        """The model may reword its statements once. What still fails becomes a question, and spoils nothing else."""
        replies.append(minutes.checked(findings, today))
        faults = [f"{each.kind} of {each.subject}: {fault.en}" for each, fault in replies[-1].statements if fault]
        if len(replies) == 1 and faults:
            advice = "Give each with other words of its lines, an amount with its unit, or make it a question."
            raise ValueError(" ".join([*faults, advice]))

    ask_about(
        gateway,
        "planner",
        known.tasks,
        prompt_for,
        lambda _: Findings,
        step="minutes",
        output_tokens=min(4000 + 40 * len(minutes.lines), 16_000),
        validate=validate,
    )
    return replies[-1]


def _most_like(minutes: Minutes, tasks: Sequence[Task]) -> list[Task]:
    """By their titles' rarer words in the text, and then work that is under way or about to be."""
    said = {term for line in minutes.lines for term in terms(line, minutes.language)}
    shared = {task.id: said.intersection(terms(task.name, minutes.language)) for task in tasks}
    titles = Counter(term for each in shared.values() for term in each)

    def rank(task: Task) -> tuple[object, ...]:
        likeness = sum(log(len(tasks) / titles[term]) for term in shared[task.id])
        start = task.planned.start.day.toordinal() if task.planned else 0
        return -likeness - 5 * (task.status == "in_progress"), not task.is_open, start

    return sorted(tasks, key=rank)


def _described(task: Task, state: State, with_project: bool) -> str:
    above = [task.project if with_project else None, task.parent]
    facts = [
        *(f"in {record.name}" for id_ in above if id_ and (record := state.get(id_))),
        task.status.replace("_", " "),
        ", ".join(state.people[each.person].name for each in task.assignees),
        f"{task.duration.amount:g} {task.duration.unit}" if task.duration else "",
        f"after {' '.join(link.task for link in task.after)}" if task.after else "",
    ]
    return f"{task.id} {' '.join(task.name.split())} ({'; '.join(filter(None, facts))})"
