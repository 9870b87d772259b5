"""Baselines, which are forecasts kept under a name, and finding the one, or the past day, to compare with."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from itertools import count
from typing import Annotated

import msgspec
import peewee

from rumbo.errors import RumboError
from rumbo.messages import one_line, quoted
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.snapshot import Snapshot
from rumbo.project.forecast import Forecast, forecast_of
from rumbo.project.labels import listed
from rumbo.project.names import checked, name_key
from rumbo.project.period import period_since
from rumbo.project.phrases import When
from rumbo.project.records import Project, Task
from rumbo.project.recurrence import midnight
from rumbo.project.storage import decode
from rumbo.project.workdays import ONE_DAY
from rumbo.scheduling.replay import Replay
from rumbo.scheduling.slip import Selection, finished_on
from rumbo.store.database import reading, writing

LONGEST_NAME = 100
_NONE = ("none", "ninguna")

BaselineName = Annotated[str, About("The baseline's name", "El nombre de la línea base")]
_Bars = dict[str, tuple[date, date]]


class BaselineRow(peewee.Model):
    """The records behind it are those of the journal's `revision`. `bars` are the dates that they gave then."""

    number = peewee.IntegerField(primary_key=True)
    name = peewee.TextField()
    revision = peewee.IntegerField()
    body = peewee.TextField()
    bars = peewee.TextField()

    class Meta:
        table_name = "project_baseline"


class _Details(msgspec.Struct, frozen=True):
    """One that the change set `applied` kept is about its plan's `project`, though it has the dates of all.

    `finishes` are by project, with "" for all.
    """

    day: date
    saved: datetime
    account: str
    author: str | None
    applied: str | None
    project: str | None
    finishes: dict[str, date | None]
    tasks: int


@dataclass(frozen=True)
class BaselineInfo:
    """`finish` is the forecast's on that `day`. One that applying a plan kept is about that plan's `project`."""

    name: str
    day: date
    saved: datetime
    author: str | None
    project: str | None
    finish: date | None
    tasks: int


@dataclass(frozen=True)
class Bar:
    start: date
    finish: date


@dataclass(frozen=True)
class BaselineBars:
    """A past day has no `name`. `bars` are by task id."""

    name: str | None
    day: date
    finish: date | None
    bars: dict[str, Bar]


@dataclass(frozen=True)
class Baseline:
    """What the present is compared with: a saved baseline, or with no `name` the forecast as it was on a past day."""

    db: peewee.Database
    snapshot: Snapshot
    day: date
    revision: int
    name: str | None = None
    finishes: dict[str, date | None] = field(default_factory=dict)

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.snapshot.state, period_since(self.db, self.snapshot.journal, self.revision), self.day)

    @cached_property
    def forecast(self) -> Forecast:
        return forecast_of(self.replay.before, self.replay.first_day)

    @cached_property
    def _saved(self) -> _Bars:
        bars: _Bars = decode(
            BaselineRow.select(BaselineRow.bars).where(BaselineRow.name == self.name).scalar(self.db), _Bars
        )
        return bars

    def days(self, id_: str) -> tuple[date, date] | None:
        if self.name:
            return self._saved.get(id_)
        start, finish = self.forecast.days(id_)
        return (start, finish) if start and finish else None

    def finish(self, selection: Selection) -> date | None:
        if self.name and not selection.person:
            return self.finishes.get(selection.project or "")
        tasks = selection.among(self.replay.before.tasks)
        ends = (days[1] for task in tasks if task.is_open and (days := self.days(task.id)))
        return max(ends, default=None) or finished_on(tasks)


@operation(
    "baseline save",
    Effect.WRITES,
    "Keep today's forecast under a name, to compare with later.",
    "Guarda la previsión de hoy con un nombre, para comparar más adelante.",
    role="member",
)
def save_baseline(app: Workspace, name: BaselineName) -> BaselineInfo:
    name = one_line(checked(name))
    if not name_key(name) or len(name) > LONGEST_NAME or name_key(name) in _NONE:
        raise RumboError(
            "bad_value",
            f"A baseline needs a name of 1 to {LONGEST_NAME} characters, other than “none”.",
            f"Una línea base necesita un nombre de 1 a {LONGEST_NAME} caracteres, que no sea «ninguna».",
        )
    with writing(app.db):
        snapshot = Snapshot(app.varied(draft=None))
        if taken := _rows(app.db).get(name_key(name)):
            raise RumboError(
                "duplicate_name",
                f"There is already a baseline “{taken.name}”, and it stays as it was saved. "
                "Give another name, or remove that one first.",
                f"Ya hay una línea base «{taken.name}», y se queda como se guardó. "
                "Indica otro nombre o elimínala antes.",
            )
        if snapshot.forecast.finish() is None:
            raise RumboError(
                "nothing_to_save",
                "No open task has dates, so there is no forecast to keep. Give tasks --days first.",
                "Ninguna tarea abierta tiene fechas, así que no hay previsión que guardar. Dales antes --days.",
            )
        _insert(app.db, snapshot, name)
        return _info(snapshot, _rows(app.db)[name_key(name)])


@operation(
    "baseline list",
    Effect.READS,
    "List the baselines, latest first.",
    "Lista las líneas base, de más a menos reciente.",
    key="baselines",
    role="viewer",
)
def list_baselines(app: Workspace) -> list[BaselineInfo]:
    with reading(app.db):
        snapshot = Snapshot(app)
        return [_info(snapshot, row) for row in _rows(app.db).values()]


@operation(
    "baseline remove",
    Effect.IRREVERSIBLE,
    "Remove a baseline. Its day can still be compared with.",
    "Elimina una línea base. Se puede seguir comparando con su día.",
    role="member",
)
def remove_baseline(app: Workspace, name: BaselineName) -> BaselineInfo:
    with writing(app.db):
        snapshot, rows = Snapshot(app), _rows(app.db)
        if (row := rows.get(name_key(checked(name)))) is None:
            raise _unknown(name, rows.values(), or_day=False)
        if app.role != "owner" and not snapshot.me.owns(row.details.account):
            raise RumboError(
                "forbidden",
                f"Only the person who saved “{row.name}”, or an owner, can remove it.",
                f"Solo puede eliminar «{row.name}» quien la guardó o quien administra Rumbo.",
            )
        BaselineRow.delete().where(BaselineRow.name == row.name).execute(app.db)
        return _info(snapshot, row)


def keep_applied_plan(db: peewee.Database, snapshot: Snapshot, change_set: str, task: Task) -> None:
    """Call it once a plan's change set is committed. `task` is one of the plan's."""
    project = snapshot.state.all(Project).get(task.project or "")
    stem = f"{one_line(project.name)[: LONGEST_NAME - 20] if project else 'Plan'} {snapshot.state.today}"
    taken, names = _rows(db), (f"{stem} ({number})" if number > 1 else stem for number in count(1))
    _insert(db, snapshot, next(name for name in names if name_key(name) not in taken), change_set, task.project)


def latest_baseline(db: peewee.Database, snapshot: Snapshot, project: str | None) -> Baseline | None:
    """Not one that was kept for another project's plan, or for a plan that has been undone."""
    journal = snapshot.journal
    for row in _rows(db).values():
        applied = row.details.applied and journal.as_redone(journal.summary(row.details.applied, 0).change_set)
        if not applied or (project in (None, row.details.project) and not applied.undone_by):
            return row.baseline(db, snapshot)
    return None


def find_baseline(db: peewee.Database, snapshot: Snapshot, given: When) -> Baseline:
    """The baseline of that name, or else the past day that it names."""
    rows = _rows(db)
    if isinstance(given, str) and (row := rows.get(name_key(checked(given)))):
        return row.baseline(db, snapshot)
    try:
        day = snapshot.phrases.past_day(given)
    except RumboError:
        raise _unknown(str(given), rows.values(), or_day=True) from None
    if day > snapshot.state.today:
        raise RumboError(
            "bad_value",
            f"{day} has not come yet. Give a past day or a baseline's name.",
            f"El {day} aún no ha llegado. Indica un día pasado o el nombre de una línea base.",
        )
    return as_of(db, snapshot, day)


def as_of(db: peewee.Database, snapshot: Snapshot, day: date) -> Baseline:
    """As that day began."""
    return Baseline(db, snapshot, day, snapshot.journal.revision_before(midnight(day, snapshot.state.zone)))


def first_with_dates(baseline: Baseline, selection: Selection) -> Baseline:
    """For a day before the work was entered: the end of the day on which it was, unless that is today."""
    replay, snapshot = baseline.replay, baseline.snapshot
    dated = (id_ for id_, each in replay.changes.items() if _is_dated_in(each.after, selection))
    if (first := min((replay.period.writes[id_][0][0] for id_ in dated), default=None)) is None:
        return baseline
    day = replay.period.entries[first].at.astimezone(snapshot.state.zone).date()
    if day >= snapshot.state.today:
        return baseline
    return Baseline(baseline.db, snapshot, day, as_of(baseline.db, snapshot, day + ONE_DAY).revision)


def bars_for(
    app: Workspace, snapshot: Snapshot, given: When | None, project: str | None, ids: list[str]
) -> BaselineBars | None:
    """What a chart draws under those tasks: by default the latest baseline, and with "none" nothing."""
    if isinstance(given, str) and name_key(given) in _NONE:
        return None
    baseline = find_baseline(app.db, snapshot, given) if given else latest_baseline(app.db, snapshot, project)
    if baseline is None:
        return None
    bars = {id_: Bar(*days) for id_ in ids if (days := baseline.days(id_))}
    return BaselineBars(baseline.name, baseline.day, baseline.finish(Selection(project)), bars)


def _is_dated_in(task: object, selection: Selection) -> bool:
    return isinstance(task, Task) and bool(task.planned) and selection.has(task)


@dataclass(frozen=True)
class _Row:
    name: str
    revision: int
    details: _Details

    def baseline(self, db: peewee.Database, snapshot: Snapshot) -> Baseline:
        return Baseline(db, snapshot, self.details.day, self.revision, self.name, self.details.finishes)


def _rows(db: peewee.Database) -> dict[str, _Row]:
    """Latest first, by the key of their name."""
    query = BaselineRow.select(BaselineRow.name, BaselineRow.revision, BaselineRow.body)
    rows = db.execute(query.order_by(BaselineRow.number.desc()))
    return {name_key(name): _Row(name, revision, decode(body, _Details)) for name, revision, body in rows}


def _insert(
    db: peewee.Database, snapshot: Snapshot, name: str, applied: str | None = None, project: str | None = None
) -> None:
    state, me = snapshot.state, snapshot.me
    forecast = forecast_of(state.records(), state.today)
    bars = {id_: days for id_ in state.tasks if all(days := forecast.days(id_))}
    finishes = {id_: Selection(id_ or None).finish(forecast) for id_ in ("", *state.all(Project))}
    details = _Details(state.today, state.now, me.id, me.name, applied, project, finishes, len(bars))
    BaselineRow.insert(
        number=(BaselineRow.select(peewee.fn.MAX(BaselineRow.number)).scalar(db) or 0) + 1,
        name=name,
        revision=snapshot.journal.revision(),
        body=msgspec.json.encode(details).decode(),
        bars=msgspec.json.encode(bars).decode(),
    ).execute(db)


def _info(snapshot: Snapshot, row: _Row) -> BaselineInfo:
    it = row.details
    project = snapshot.state.all(Project).get(it.project or "")
    finish = it.finishes[it.project or ""]
    saved = it.saved.astimezone(snapshot.state.zone).replace(microsecond=0)
    return BaselineInfo(row.name, it.day, saved, it.author, project.name if project else None, finish, it.tasks)


def _unknown(name: str, rows: Iterable[_Row], *, or_day: bool) -> RumboError:
    names = listed([quoted(row.name) for row in rows])
    en = f"The baselines are {names.en}." if names.en else "None has been saved: use “rumbo baseline save NAME”."
    es = f"Las líneas base son {names.es}." if names.es else "No hay ninguna: usa «rumbo baseline save NOMBRE»."
    name = name[:LONGEST_NAME]
    return RumboError(
        "unknown_baseline",
        f"“{name}” is not a baseline{', nor a day' * or_day}. {en}",
        f"«{name}» no es una línea base{' ni un día' * or_day}. {es}",
    )
