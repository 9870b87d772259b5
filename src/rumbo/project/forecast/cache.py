"""Remembers forecasts by all that their dates depend on, so that an edit to anything else does not make one again.

A command lives for one read, so commands also keep the last few dates in files, which spares even a small project
the loading of its public holidays. The files hold only ids and dates, and are named by a hash of the records.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import date
from hashlib import sha256
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, TypeVar

from msgspec import DecodeError
from msgspec.msgpack import decode, encode

from rumbo.atomic_write import save_file
from rumbo.errors import RumboError
from rumbo.project.forecast.placement import Placed, Placement
from rumbo.project.network import Network
from rumbo.project.privacy import without_rate
from rumbo.project.records import Person, Task
from rumbo.project.state import Records
from rumbo.project.workdays import Calendars

T = TypeVar("T")

REMEMBERED = 3
_AT_A_TIME = 200
_RULED_BY = ("name", "tags")
_DATELESS = ("origin", "created", "description", "evidence", "cost")
_DATING = [name for name in Task.__struct_fields__ if name not in _DATELESS + _RULED_BY]  # So a new field counts.


class Memo:
    """Each value is worked out once. Requests that come together wait for the first, and do not repeat its work."""

    def __init__(self) -> None:
        self._values: dict[object, Any] = {}
        self._locks: dict[object, Lock] = {}

    def get(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._values:
            with self._locks.setdefault(key, Lock()):
                if key not in self._values:
                    self._values[key] = make()
        value: T = self._values[key]
        return value


class Dated(NamedTuple):
    """What forecasts with the same dates share. One that was read from a file has no `placement`."""

    placed: Placed
    placement: Placement | None
    memo: Memo


_folder: ContextVar[Path | None] = ContextVar("forecast_folder", default=None)
_placements: list[tuple[bytes, Dated]] = []
_calendars: list[tuple[object, Calendars]] = []


@contextmanager
def kept_in(folder: Path) -> Iterator[None]:
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def calendars_of(records: Records, today: date) -> Calendars:
    key = _people(records), records.policy, records.events, today if records.events else None
    calendars = next((each for known, each in _calendars[:] if known == key), None) or records.calendars(today)
    _calendars[:] = [(key, calendars)]
    return calendars


def afresh(records: Records, network: Network, today: date) -> Dated:
    placement = Placement(records, network, calendars_of(records, today), today)
    return Dated(placement.result, placement, Memo())


def remembered(records: Records, network: Network, today: date) -> Dated:
    tasks = [
        t
        for t in records.tasks.values()
        if (t.planned or t.duration or t.after or t.parent or t.not_before or t.floor or t.actual_start)
        or (t.id in network.children or t.id in network.dependents or len(t.assignees) > 1)
    ]
    key = _digest(records, tasks, today)
    if found := next((each for known, each in _placements[:] if known == key), None):
        return found
    file = folder / _name_for(key) if (folder := _folder.get()) and tasks else None
    if file:
        with suppress(OSError, DecodeError):
            return Dated(decode(file.read_bytes(), type=Placed), None, Memo())
    made = afresh(records, network, today)
    _placements[:] = [(key, made), *_placements][:REMEMBERED]
    if file:
        _keep(made.placed, file)
    return made


def _people(records: Records) -> list[Person]:
    """The same for owners, who see rates, and for everyone else."""
    return list(map(without_rate, records.people.values()))


def _digest(records: Records, tasks: list[Task], today: date) -> bytes:
    fields = attrgetter(*_DATING, *(_RULED_BY if records.policy.rules else ()))
    digest = sha256(encode((today, _people(records), records.resources, records.policy, records.events)))
    for first in range(0, len(tasks), _AT_A_TIME):  # Fresh memory costs more than the hashing.
        digest.update(encode(list(map(fields, tasks[first : first + _AT_A_TIME]))))
    return digest.digest()


def _name_for(key: bytes) -> str:
    """Another version of Rumbo, or of the public holidays, may date the same records otherwise."""
    holidays = find_spec("holidays")
    assert holidays is not None
    sources = [Path(str(holidays.origin)), *sorted(Path(__file__).parent.parent.rglob("*.py"))]
    installed = [(each.st_mtime_ns, each.st_ctime_ns) for each in map(Path.stat, sources)]
    return sha256(encode((installed, key))).hexdigest()


def _keep(result: Placed, file: Path) -> None:
    with suppress(OSError, RumboError):  # The next command then works it out again.
        file.parent.mkdir(exist_ok=True)
        for old in sorted(file.parent.iterdir(), key=lambda each: -each.stat().st_mtime_ns)[REMEMBERED - 1 :]:
            old.unlink()
        save_file(file, encode(result), private=True)
