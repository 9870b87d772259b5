"""Which records the names and keys in a file stand for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, TypeVar

from msgspec.structs import replace

from rumbo.errors import RumboError
from rumbo.exchange import file_dates, revisions
from rumbo.exchange.matching import Identity, match_rows
from rumbo.exchange.omissions import Omissions
from rumbo.exchange.rows import (
    EventRow,
    Key,
    LinkRow,
    SourceRow,
    TaskRow,
)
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
from rumbo.project.wording import listed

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


class References:
    def __init__(self, state: State, path: str, project: str | None) -> None:
        self.state, self._path, self.project = state, path, project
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
        meant = self._meant_by(name)
        if len(meant) > 1:
            options = listed([each.name for each in meant])
            raise RumboError(
                "ambiguous_name",
                f"“{name}” could be several people: {options.en}. Write the full name, or add someone of that name.",
                f"«{name}» puede ser varias personas: {options.es}. Escribe el nombre entero o añade a esa persona.",
            )
        return meant[0] if meant else self.named(Person, name)

    def apart(self, names: str) -> list[str]:
        """The names in "Ana y Luis", unless it is someone's, as "Ortega y Gasset" may be."""
        return [names] if self._meant_by(names) else [part for part in AND.split(names) if part.strip()]

    def _meant_by(self, name: str) -> list[Person]:
        if id_ := self._by_name.get((Person, name_key(checked(name)))):
            return [self.state.people[id_]]
        if name not in self._meant:
            is_numbered = any(map(str.isdigit, name))  # "3" is not the person whose id is p-3.
            addressed = [each for each in self.declared.values() if name_key(each.email) == name_key(name) != ""]
            self._meant[name] = addressed[:1] or ([] if is_numbered else candidates(Person, self.declared, name))
        return self._meant[name]

    def identify(
        self, kind: type[Task] | type[Event], rows: Sequence[TaskRow | EventRow], contexts: list[str]
    ) -> list[tuple[str, Origin]]:
        self._written[kind] += (row.title for row in rows)
        identities = []
        for row, context in zip(rows, contexts, strict=True):
            with row_called(row.title):
                key = None if row.key is None else checked(str(row.key))
                created = file_dates.creation_time(row.created, self.state)
                identities.append(Identity(key, row.title, checked(context), created))
        stored: dict[str, Any] = self.state.all(kind)
        for record in stored.values():
            self._stored[kind, name_key(record.name)][record.id] = record
        matches = [
            (id_ or self.state.new_id(kind), origin)
            for id_, origin in match_rows(identities, stored, self._path, self.project)
        ]
        for identity, (id_, _) in zip(identities, matches, strict=True):
            self._titles[kind, name_key(identity.title)].append(id_)
            if identity.key is not None:
                self._keys[kind, identity.key] = id_
        return matches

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
        return file_dates.creation_time(row.created, self.state) or self._created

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
