"""Which records the names and keys in a file stand for."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.exchange import dates, revisions
from rumbo.exchange.matching import Identity, match_rows, refuse_repeated_keys
from rumbo.exchange.omissions import Omissions
from rumbo.exchange.revisions import History
from rumbo.exchange.rows import (
    EventRow,
    Key,
    LinkRow,
    SourceRow,
    TaskRow,
)
from rumbo.exchange.vocabulary import status_called
from rumbo.project.labels import listed
from rumbo.project.names import candidates, checked, find, name_key, unknown
from rumbo.project.records import (
    Event,
    Origin,
    Person,
    Project,
    Resource,
    Task,
)
from rumbo.project.state import State

Named = TypeVar("Named", Person, Project, Resource)

AND = re.compile(r"(?:^|\s)(?:y|e(?=\s+[hH]?[iíIÍ])|and|[&+/])\s")


@contextmanager
def row_called(name: str) -> Iterator[None]:
    checked(name)
    try:
        yield
    except RumboError as error:
        en, es = f"In “{name}”: {error.text.en}", f"En «{name}»: {error.text.es}"
        raise RumboError(error.code, en, es, details=error.details) from None


def _keys(rows: Sequence[TaskRow | EventRow]) -> list[str]:
    """A row with no key is given one made of its title and its parent or its start."""
    seen: Counter[str] = Counter()
    keys = []
    for row in rows:
        with row_called(row.title):
            place = row.start if isinstance(row, EventRow) else row.parent or ""
            likeness = checked(f"{row.project or ''}/{place}") + f"/{name_key(row.title)}"
            seen[likeness] += row.key is None
            keys.append(f"{likeness}#{seen[likeness]}" if row.key is None else checked(str(row.key)))
    return keys


class References:
    def __init__(self, state: State, path: str, project: str | None, history: History) -> None:
        self.state, self._path, self.project, self.history = state, path, project, history
        self._by_name = {
            (kind, name_key(record.name)): record.id
            for kind in (Person, Project, Resource)
            for record in state.all(kind).values()
        }
        for person in state.people.values():
            if person.email:
                self._by_name.setdefault((Person, name_key(person.email)), person.id)
        self.omissions = Omissions()
        self.declared: dict[str, Person] = {}
        """The people before any row adds a stranger, so that the order of the rows decides nothing."""
        self._meant: dict[str, list[Person]] = {}
        self._keys: dict[tuple[type, str], str] = {}
        self._titles: dict[tuple[type, str], list[str]] = defaultdict(list)
        self._written: dict[type, list[str]] = defaultdict(list)
        self._stored: dict[tuple[type, str], dict[str, Any]] = defaultdict(dict)
        self._created = state.now.astimezone(UTC)

    def named(self, kind: type[Named], name: str) -> Named:
        """The person, project or resource of that name, added if there is none."""
        key = (kind, name_key(checked(name)))
        if key not in self._by_name:
            fields: dict[str, Any] = {"zone": self.state.zone.key} if kind is Person else {}
            record = kind(id=self.state.new_id(kind), name=revisions.tidy(name).strip(), **fields)
            self.state.add(record)
            self._by_name[key] = record.id
        return self.state.all(kind)[self._by_name[key]]

    def person(self, name: str) -> Person:
        """Part of a name is enough for someone who was in the project, or is among the file's people."""
        meant = self.meant_by(name)
        if len(meant) > 1:
            options = listed([each.name for each in meant])
            raise RumboError(
                "ambiguous_name",
                f"“{name}” could be several people: {options.en}. Write the full name, or add someone of that name.",
                f"«{name}» puede ser varias personas: {options.es}. Escribe el nombre entero o añade a esa persona.",
            )
        return meant[0] if meant else self.named(Person, name)

    def meant_by(self, name: str) -> list[Person]:
        if id_ := self._by_name.get((Person, name_key(checked(name)))):
            return [self.state.people[id_]]
        if name not in self._meant:
            is_numbered = any(map(str.isdigit, name))  # "3" is not the person whose id is p-3.
            addressed = [each for each in self.declared.values() if name_key(each.email) == name_key(name) != ""]
            self._meant[name] = addressed[:1] or ([] if is_numbered else candidates(Person, self.declared, name))
        return self._meant[name]

    def identify(
        self, kind: type[Task] | type[Event], rows: Sequence[TaskRow | EventRow], people: Sequence[Sequence[str]]
    ) -> list[tuple[str, Origin]]:
        """Each row's record, new or not, and its origin. `people` are the names in each row."""
        self._written[kind] += (row.title for row in rows)
        keys = _keys(rows)
        refuse_repeated_keys(keys, [row.title for row in rows])
        titles = {key: row.title for key, row in zip(keys, rows, strict=True)}
        stored: dict[str, Any] = self.state.all(kind)
        identities = []
        for row, key, names in zip(rows, keys, people, strict=True):
            with row_called(row.title):
                identities.append(self._of_row(row, key, names, titles) if stored else Identity(key, ""))
        for record in stored.values():
            self._stored[kind, name_key(record.name)][record.id] = record
        matches = match_rows(identities, stored, partial(self._of_record, stored), self._path, self.project)
        ids = [match.id or self.state.new_id(kind) for match in matches]
        for row, key, match, id_ in zip(rows, keys, matches, ids, strict=True):
            self._titles[kind, name_key(row.title)].append(id_)
            if row.key is not None:
                self._keys[kind, key] = id_
            if match.is_doubtful and kind is Task:
                self.omissions.note(
                    "Added as new, since they may not be the earlier tasks of the same title or number",
                    "Se añaden como nuevas, pues pueden no ser las tareas anteriores de igual título o número",
                    row.title,
                )
        return [(id_, match.origin) for id_, match in zip(ids, matches, strict=True)]

    def _of_row(self, row: TaskRow | EventRow, key: str, people: Sequence[str], titles: dict[str, str]) -> Identity:
        ids = (meant[0].id if (meant := self.meant_by(name)) else name_key(name) for name in people)
        project = name_key(row.project or "")
        is_word = not isinstance(row, SourceRow) and key.isalpha()
        identity = Identity(
            key,
            name_key(row.title),
            project=self._by_name.get((Project, project)) or self._renamed_projects.get(project, project),
            start=dates.day(row.start, self.state, is_timestamp=getattr(row, "timestamps", False)),
            people=frozenset(ids),
            notes=name_key(row.description or ""),
            created=dates.creation_time(row.created, self.state),
            has_own_id=row.key is not None and (is_word or getattr(row, "is_excerpt", False)),
        )
        if isinstance(row, EventRow):
            return identity if row.key is not None else dataclasses.replace(identity, has_own_id=True)
        return dataclasses.replace(
            identity,
            parent=name_key(titles.get(str(row.parent), str(row.parent or ""))),
            due=dates.day(row.due, self.state, is_timestamp=getattr(row, "timestamps", False)),
            is_closed=bool(row.actual_finish) or status_called(row.status or "") in ("done", "cancelled"),
        )

    def _of_record(self, stored: Mapping[str, Task | Event], id_: str) -> tuple[Identity, Identity]:
        def imported(id_: str) -> Any:
            return self.history.imported.get(id_, [stored.get(id_)])[-1]

        def identity(record: Task | Event, parent: Task | None) -> Identity:
            assert origin
            common = Identity(
                origin.key,
                name_key(record.name),
                project=record.project or "",
                notes=name_key(record.description),
                created=record.created,
            )
            if isinstance(record, Event):
                start = record.start.astimezone(ZoneInfo(record.zone)).date()
                return dataclasses.replace(common, start=start, people=frozenset(record.participants))
            return dataclasses.replace(
                common,
                parent=name_key(parent.name) if parent else "",
                due=record.due,
                start=record.not_before,
                people=frozenset(each.person for each in record.assignees),
                is_closed=not record.is_open,
            )

        now, was, origin = stored[id_], imported(id_), stored[id_].origin
        parents = (getattr(each, "parent", None) or "" for each in (was, now))
        return identity(was, imported(next(parents))), identity(now, self.state.tasks.get(next(parents)))

    @cached_property
    def _renamed_projects(self) -> dict[str, str]:
        """Projects' ids by the names that files gave them."""
        projects = self.state.all(Project)
        return {name_key(each.name): id_ for id_ in projects for each in self.history.imported.get(id_, ())}

    def reference(self, kind: type[Task] | type[Event], reference: Key) -> str:
        """A key in the file, else a title in the file, else something already in the project."""
        text = checked(str(reference))
        if (kind, text) in self._keys:
            return self._keys[kind, text]
        titled = self._titles.get((kind, name_key(text)), [])
        if len(titled) > 1:
            raise RumboError(
                "ambiguous_name",
                f"Several rows are called “{text}”. Give them keys, and refer to the key.",
                f"Hay varias filas llamadas «{text}». Ponles una clave (key) y usa esa clave.",
            )
        if titled:
            return titled[0]
        if text in self.state.all(kind):
            return text
        if namesakes := self._stored.get((kind, name_key(text))):
            return str(find(kind, namesakes, text, lambda each: getattr(each, "is_open", True)).id)
        raise unknown(kind, text, self._written[kind])

    def creation(self, row: TaskRow | EventRow) -> datetime:
        self._created += timedelta(microseconds=1)
        return dates.creation_time(row.created, self.state) or self._created

    def within_reach(self, row: SourceRow) -> SourceRow:
        """The row without the tasks that are neither in the file nor in an earlier import."""

        def reachable(key: Key) -> Key | None:
            found = key if (Task, str(key)) in self._keys else self._imported.get(str(key))
            if found is None:
                self.omissions.link_to(str(key))
            return found

        links = [each if isinstance(each, LinkRow) else LinkRow(each) for each in row.after or ()]
        after: list[LinkRow | Key] = [replace(each, task=key) for each in links if (key := reachable(each.task))]
        return replace(row, parent=row.parent and reachable(row.parent), after=after or None)

    @cached_property
    def _imported(self) -> dict[str, str]:
        """Tasks' ids by their key at the source. A short number could be any file's."""
        keys = ((task.origin.key, task.id) for task in self.state.tasks.values() if task.origin)
        return {key: id_ for key, id_ in keys if len(key) > 9 or not key.isdecimal()}
