"""What is known of each item, under a key of everything that its answer depends on, so that none is paid for twice."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import msgspec

from rumbo.runs.artifacts import Artifacts
from rumbo.runs.context import RunContext
from rumbo.runs.record import RunRecord
from rumbo.runs.repository import newest_runs
from rumbo.workflows.batch.choosing import spread
from rumbo.workflows.batch.items import Content, Inventory, Item, digest_of
from rumbo.workflows.batch.plan import Plan, Request
from rumbo.workflows.batch.table import Cell, Row, outages

T = TypeVar("T")

_MOST_EARLIER_RUNS = 20


@dataclass(frozen=True)
class Answer:
    """`lap` is that of this run which paid for it, or 0 if an earlier run did."""

    lap: int
    cells: dict[str, Cell] = field(default_factory=dict)
    route: str | None = None
    searched: tuple[int, int] | None = None


class Answers:
    """Earlier runs are the same person's batches with the same instruction, finished or not."""

    def __init__(self, context: RunContext, request: Request) -> None:
        self._context = context
        self._request = request
        self._answers = context.artifacts("answer", Answer)
        self.failures = context.artifacts(f"failure/{context.record.lap}", str)
        self.outages = outages(context.db, context.record.id, context.record.lap)
        # What an outage failed before the run last paused gets one more try.
        self.to_retry = set(self.outages.stored_keys())

    def keys(self, plan: Plan, items: Collection[Item]) -> dict[str, str]:
        """By item id."""
        models = self._context.record.models
        asked = (models.writer, models.grader if plan.routes else None) if models else None
        terms = digest_of(plan, asked, self._request.votes, self._request.language)
        return {item.id: digest_of(terms, item.digest) for item in items}

    def put(self, key: str, answer: Answer) -> None:
        self._answers.put({key: answer})

    def known(self, keys: Collection[str]) -> dict[str, Answer]:
        known = self._answers.some(keys)
        inherited = self.inherited("answer", Answer, [key for key in keys if key not in known])
        inherited = {key: replace(answer, lap=0) for key, answer in inherited.items()}
        self._answers.put(inherited)
        return known | inherited

    def inherited(self, kind: str, of: type[T], keys: Collection[str]) -> dict[str, T]:
        found: dict[str, T] = {}
        for run in self._earlier:
            found |= Artifacts(self._context.db, run.id, kind, of).some([key for key in keys if key not in found])
        return found

    def last_plan(self, inventory: Inventory) -> tuple[str, Plan] | None:
        """The newest run of this very command on this material, and its plan, with any edits that the person made."""
        ours, digests = self._request, [item.digest for item in spread(inventory.items, 20)]
        for run in self._earlier:
            theirs = msgspec.convert(run.request, Request)
            is_same = all(getattr(ours, key) == getattr(theirs, key) for key in ("columns", "routes", "by", "language"))
            if not (run.plan and is_same and bool(run.models) == bool(self._context.gateway)):
                continue
            if theirs.docs == ours.docs or Artifacts(self._context.db, run.id, "content", Content).some(digests):
                return run.id, msgspec.convert(run.plan, Plan)
        return None

    def rows(self, plan: Plan, items: Collection[Item]) -> list[Row]:
        """Those of the items that are answered or have failed."""
        keys = self.keys(plan, items)
        known, failures = self.known(set(keys.values())), self.failures.some(set(keys.values()))
        contents = self._context.artifacts("content", Content).some({item.digest for item in items if item.locator})
        rows = []
        for item in items:
            row = Row(id=item.id, item=item.name, source=item.source, locator=item.locator)
            if item.locator:
                row = replace(row, text=contents[item.digest].text, fields=contents[item.digest].filled)
            if answer := known.get(keys[item.id]):
                cells = {
                    name: replace(cell, locator=item.locator) if cell.quote and item.locator else cell
                    for name, cell in answer.cells.items()
                }
                reused = answer.lap != self._context.record.lap
                rows.append(replace(row, cells=cells, route=answer.route, searched=answer.searched, reused=reused))
            elif error := failures.get(keys[item.id]):
                rows.append(replace(row, status="failed", error=error))
        return rows

    @cached_property
    def _earlier(self) -> list[RunRecord]:
        ours = self._context.record

        def is_alike(run: RunRecord) -> bool:
            return run.id != ours.id and (run.kind, run.subject, run.account) == (ours.kind, ours.subject, ours.account)

        return [] if self._request.fresh else newest_runs(self._context.db, _MOST_EARLIER_RUNS, is_alike)
