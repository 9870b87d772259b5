"""A batch as a job for the plan → approve → fan out → synthesise graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from threading import Lock
from typing import Any

import msgspec
from langgraph.graph import StateGraph

from rumbo.errors import RumboError
from rumbo.messages import Message, speaking
from rumbo.models.errors import BadReply
from rumbo.models.limits import Limits
from rumbo.runs.context import RunContext
from rumbo.runs.record import Estimate, Json, RunRecord
from rumbo.workflows.batch import expected_calls, planner
from rumbo.workflows.batch.items import Content, Inventory, digest_of, take_inventory
from rumbo.workflows.batch.labels import TABLE
from rumbo.workflows.batch.plan import BatchRequest, Plan
from rumbo.workflows.batch.questions import spread
from rumbo.workflows.batch.synthesis import figures_of, notes_on, remarks_on
from rumbo.workflows.batch.table import Preview, Row, Scope, Synthesis, Table, previews, table_of, tables
from rumbo.workflows.batch.worker import AnswerCache, Worker
from rumbo.workflows.patterns import Block, orchestrate
from rumbo.workflows.shared.cost import limits_for
from rumbo.workflows.shared.exports import exported_files
from rumbo.workflows.shared.fan_out import approved_fan_out

TRIAL = 3
_MOST_REFRESHED_UNSEEN = 20
_SAMPLES = {"document": 3, "row": 12}
_NO_MODEL = Message(
    "No model was used: each cell is the field or sentence that has its column's words, and may not be the answer.",
    "No se usó ningún modelo: cada celda es el campo o la frase que tiene las palabras de su columna, "
    "y puede no ser la respuesta.",
)
_NO_REMARKS = Message(
    "The model gave no usable reading of the table.", "El modelo no dio una lectura útil de la tabla."
)


@contextmanager
def batch_workflow(context: RunContext) -> Iterator[StateGraph[Any]]:
    yield approved_fan_out(Batch(context), at_once=_worker_count(context))


def is_a_large_refresh(record: RunRecord, scope: Scope) -> bool:
    """The price that was approved says nothing of a folder that has since grown, or been rewritten."""
    is_refresh = record.errand is not None and not record.errand.keys() & {"retry", "feedback"}
    return is_refresh and record.models is not None and scope.items - scope.reused > _MOST_REFRESHED_UNSEEN


def _worker_count(context: RunContext) -> int:
    """More than the calls at once, so that a call is always ready when another ends.

    With no model there is nothing to wait for, and more workers would only get in each other's way.
    """
    return 2 * context.settings.concurrency if context.gateway else 1


class Batch:
    """A later lap keeps the plan and rereads the files; or retries some failed items; or follows feedback."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._request = msgspec.convert(context.record.request, BatchRequest)
        self._errand = context.record.errand or {}
        self._answers = AnswerCache(context, self._request)
        self._inventories = context.artifacts("inventory", Inventory)
        self._contents = context.artifacts("content", Content)
        self._workers: dict[str, Worker] = {}
        self._lock = Lock()

    def survey(self) -> None:
        if "retry" in self._errand:
            inventory = self._inventory_of(self._errand["version"])
        else:
            self._begin(Message("reading the files", "leyendo los archivos"))
            results = {*self._request.out, *exported_files(self._context.db)}
            inventory = take_inventory(
                self._context.settings, self._request, results, self._contents.put, self._context.follow_reading
            )
        self._inventories.put({str(self._context.record.lap): inventory})

    def plan(self, earlier: Json | None, feedback: list[str]) -> tuple[Json, Estimate]:
        self._begin(Message("choosing the columns", "eligiendo las columnas"), *feedback[-1:])
        same_as, plan = self._columns(msgspec.convert(earlier, Plan | None), feedback)
        worker = self._worker(msgspec.to_builtins(plan))
        self._spare_unnamed_failures(worker)
        calls_before = self._context.ledger.usage().calls
        trial = self._try(worker) if feedback or not self._errand or "feedback" in self._errand else []
        left, questions = list(worker.left().values()), worker.questions
        items, known = self._inventory.items, self._answers.known(set(worker.keys.values()))
        budget = questions.budget(None) if questions else None
        scope = Scope(
            items=len(items),
            by=self._inventory.by,
            reused=sum(key in known and known[key].lap != self._context.record.lap for key in worker.keys.values()),
            long=sum(item.tokens > budget for item in items) if budget else 0,
            votes=self._request.votes,
            same_columns_as=same_as,
            unreadable=self._inventory.unreadable,
        )
        previews(self._context.db, self._context.record.id).put({"latest": Preview(scope, tuple(trial))})
        estimate = Estimate()
        if questions:
            made = self._context.ledger.calls(slice(calls_before, None))
            estimate = expected_calls.estimate(self._context, questions, left, trial, made, self._request.votes)
            self._make_room(estimate, scope)
        self._context.note("plan", "Plan", Message("ready", "listo"), [column.name for column in plan.columns])
        return msgspec.to_builtins(plan), estimate

    def ready(self, plan: Json) -> list[str]:
        """The pieces of work are workers that share one queue, so that none is idle while an item waits."""
        return [f"hand {n}" for n in range(min(self._worker(plan).line_up(), _worker_count(self._context)))]

    def work(self, plan: Json, item: str) -> None:
        self._worker(plan).work_through_the_line()

    def synthesise(self, plan: Json) -> None:
        whole, record, language = self._worker(plan).plan, self._context.record, self._request.language
        self._context.begin("table", TABLE.in_(language), Message("summing up", "resumiendo"))
        table = Table(
            **vars(whole),
            language=language,
            version=record.lap,
            by=self._inventory.by,
            headings=self._inventory.headings,
            rows=tuple(self._answers.rows(whole, self._inventory.items)),
            unreadable=self._inventory.unreadable,
        )
        if self._last and table.says_the_same_as(self._last):
            table = replace(table, version=self._last.version)
        with speaking(language):
            table = replace(table, synthesis=self._synthesis(table))
        tables(self._context.db, record.id).put({str(table.version): table})
        self._context.note("table", TABLE.in_(language), Message("ready", "lista"))

    @cached_property
    def _inventory(self) -> Inventory:
        return self._inventory_of(self._context.record.lap)

    def _inventory_of(self, lap: int) -> Inventory:
        inventory = self._inventories.get(str(lap))
        assert inventory
        return inventory

    @cached_property
    def _last(self) -> Table | None:
        """The table that this lap sets out from."""
        return table_of(self._context.db, self._context.record.id, self._errand.get("version", 0))

    def _worker(self, plan: Json) -> Worker:
        with self._lock:
            if (name := digest_of(plan)) not in self._workers:
                whole = msgspec.convert(plan, Plan)
                self._workers[name] = Worker(self._context, self._request, self._inventory, whole, self._answers)
            return self._workers[name]

    def _columns(self, earlier: Plan | None, feedback: list[str]) -> tuple[str | None, Plan]:
        """The plan, and the earlier run that it comes from, if any."""
        if self._last:
            earlier, feedback = earlier or self._last.plan, [*filter(None, [self._errand.get("feedback")]), *feedback]
            if not feedback:
                return None, earlier
        if not earlier and (last := self._answers.last_plan(self._inventory)):
            return last
        if self._context.gateway is None:
            return None, planner.as_named(self._request, earlier)
        digests = [item.digest for item in spread(self._inventory.items, _SAMPLES[self._inventory.by])]
        samples = list(self._contents.some(digests).values())
        return None, planner.propose(self._context.gateway, self._request, self._inventory, samples, earlier, feedback)

    def _try(self, worker: Worker) -> list[Row]:
        """The trial's answers are kept. If every item fails there is nothing to approve, and resuming tries again."""
        self._begin(Message("trying a few items", "probando con unos pocos elementos"))
        items, left = spread(self._inventory.items, TRIAL), worker.left()
        keys = [key for key in dict.fromkeys(worker.keys[item.id] for item in items) if key in left]
        attempts: Block[Worker, list[RumboError | None]] = orchestrate(
            lambda _: keys, Worker.attempt, lambda _, each: each
        )
        failures = attempts(worker)
        if len(keys) == len({worker.keys[item.id] for item in items}) and failures[0] and all(failures):
            raise failures[0]
        for key, failure in zip(keys, failures, strict=True):
            if failure:
                worker.mark_failed(key, failure)
        return self._answers.rows(worker.plan, items)

    def _spare_unnamed_failures(self, worker: Worker) -> None:
        if (named := self._errand.get("retry")) and (last := self._last):
            retried = {worker.keys[id] for id in named}
            spared = {worker.keys[row.id]: row.error or "" for row in last.failed}
            self._answers.failures.put({key: error for key, error in spared.items() if key not in retried})

    def _make_room(self, estimate: Estimate, scope: Scope) -> None:
        """Raises the limits that no person has set. That on money rises only in a plan that a person will see."""
        record, set_here = self._context.record, self._context.artifacts("limits", Limits)
        last = set_here.get("latest")
        names = [n for n in self._request.open_limits if not last or getattr(last, n) == getattr(record.limits, n)]
        is_seen = not record.is_auto_approved or is_a_large_refresh(record, scope)
        limits = limits_for(estimate, record.limits, [n for n in names if n != "usd" or is_seen])
        # A limit that the person has since set stays theirs, however often the plan changes.
        set_here.put({"latest": replace(last or limits, **{name: getattr(limits, name) for name in names})})
        if limits != record.limits:
            self._context.change_limits(limits)
            self._workers.clear()

    def _synthesis(self, table: Table) -> Synthesis:
        figures, notes, gateway = tuple(figures_of(table)), tuple(notes_on(table)), self._context.gateway
        if gateway is None:
            return Synthesis(figures, notes=(str(_NO_MODEL), *notes))
        if len(table.rows) - len(table.failed) < 2:
            return Synthesis(figures, notes=notes)
        key = digest_of(self._context.record.models, [(row.item, row.text, row.cells) for row in table.rows])
        kind: Any = tuple[str, ...]
        remarks = self._answers.inherited("remarks", kind, [key]).get(key)
        try:
            if remarks is None:
                remarks = remarks_on(gateway, table, figures, self._context.now().date())
        except BadReply:
            return Synthesis(figures, notes=(*notes, str(_NO_REMARKS)))
        self._context.artifacts("remarks", kind).put({key: remarks})
        return Synthesis(figures, remarks, notes)

    def _begin(self, stage: Message, *details: str) -> None:
        self._context.begin("plan", "Plan", stage, details)
