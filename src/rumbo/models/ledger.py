"""Every call to a model, stored before it is sent. Usage, the trace, replay and monthly caps all come from here.

Towards a member's cap, calls that cost money count in dollars, and those to local or free models in tokens.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from threading import Lock
from typing import Any
from uuid import uuid4

from peewee import AutoField, Database, DoubleField, IntegerField, Model, TextField, fn

from rumbo.errors import RumboError
from rumbo.models.errors import BudgetReached
from rumbo.models.limits import Cost, CostTotal, EmbeddingCost, Usage
from rumbo.models.providers import without_keys
from rumbo.store.account_tables import FIRST_OWNER, AccountRow, ChargeRow, account_with
from rumbo.store.database import writing

EMBEDDINGS = "embeddings"
"""The role of a request for vectors."""

_OPEN = "open"

# A call left open for longer has lost its process. It keeps its cost, and nobody waits for it.
_LONGEST_WAIT_SECONDS = 300


class CallRow(Model):
    id = AutoField()
    run = TextField()
    fingerprint = TextField(null=True)
    started = TextField()
    step = TextField()
    role = TextField()
    model = TextField()
    outcome = TextField()
    stop_reason = TextField(null=True)
    allowance = IntegerField()
    input_tokens = IntegerField()
    output_tokens = IntegerField()
    usd = DoubleField(null=True)
    seconds = DoubleField(null=True)
    request = TextField()
    reply = TextField(null=True)
    error = TextField(null=True)
    signed = TextField(null=True)

    class Meta:
        table_name = "model_call"


@dataclass(frozen=True)
class CallRecord:
    """One attempt. If it is open, or its reply never came, it carries the most that it could cost."""

    started: str
    step: str
    role: str
    model: str
    outcome: str
    stop_reason: str | None
    input_tokens: int
    output_tokens: int
    usd: float | None
    seconds: float | None
    request: list[dict[str, str]]
    reply: str | None
    error: str | None


@dataclass(frozen=True)
class PendingCall:
    """What is about to be asked, and of whom. Equal prompts have equal fingerprints."""

    fingerprint: str | None
    step: str
    role: str
    model: str
    request: list[dict[str, str]]


@dataclass(frozen=True)
class Reservation:
    call: int
    cost: Cost


@dataclass(frozen=True)
class Reply:
    """A whole reply, and the call that brought it."""

    call: int
    model: str
    text: str


class Ledger:
    """One run's calls. Any thread may use it. They count towards the monthly cap of the `payer`, an account's id."""

    def __init__(self, db: Database, run: str, payer: str = FIRST_OWNER) -> None:
        self._db = db
        self._payer = payer
        self.run = run
        self._counting = Lock()
        # SQLite has a writer sleep and try again, where a lock wakes it at once.
        self._writing = Lock()
        self._ended = CostTotal()
        self._open: dict[int, Cost] = {}
        self._newest = 0

    def usage(self) -> Usage:
        """Every attempt counts as a call; its tokens and money count once it has ended."""
        ended, open_ = self._count()
        usd = None if ended.usd is None or ended.unpriced_tokens else round(ended.usd, 9)
        return Usage(ended.plus(open_).calls, ended.input_tokens, ended.output_tokens, usd)

    def calls(self, part: slice | None = None) -> list[CallRecord]:
        """All of them but those for embeddings, or that `part` without reading the others' prompts."""
        names = [field.name for field in fields(CallRecord)]
        wanted = CallRow.role != EMBEDDINGS
        if part is not None:
            wanted = CallRow.id.in_([call for (call,) in self._rows(CallRow.id, where=wanted)[part]])
        rows = self._rows(*(getattr(CallRow, name) for name in names), where=wanted)
        records = [dict(zip(names, row, strict=True)) for row in rows]
        return [CallRecord(**record | {"request": json.loads(record["request"])}) for record in records]

    def capped_account(self) -> str | None:
        """The payer's name, if they have a monthly cap."""
        with self.connected():
            account = account_with(self._db, self._payer)
        return account.name if account and account.role != "owner" else None

    def release_abandoned(self) -> None:
        """Ends the calls that a dead process left open. They may be billed, so they keep their cost."""
        self._update(CallRow.outcome == _OPEN, outcome="abandoned")

    def reserve(self, entry: PendingCall, fit: Callable[[CostTotal, list[Cost]], Cost | None]) -> Reservation | None:
        """Opens a call at the cost that `fit` allows, given the ended and the open calls, in one step."""
        request = without_keys(json.dumps(entry.request, ensure_ascii=False))
        with self.connected(), self._writing, writing(self._db):
            cost = fit(*self._count())
            if cost is None or not fits_cap(self._db, self._payer, cost):
                return None
            query = CallRow.insert(
                **vars(entry) | vars(cost) | {"request": request},
                run=self.run,
                started=datetime.now().astimezone().isoformat(timespec="milliseconds"),
                outcome=_OPEN,
                allowance=cost.output_tokens,
            )
            call = query.execute(self._db)
            charge(self._db, self._payer, self.run, call, cost)
            return Reservation(call, cost)

    def settle(self, call: int, outcome: str, cost: Cost, seconds: float, **texts: str | None) -> None:
        """Ends a call. `texts` are its `stop_reason`, `reply`, `error` and what the provider `signed`."""
        values = {"outcome": outcome, "seconds": round(seconds, 3)} | vars(cost) | texts
        with self.connected(), self._writing, self._db.atomic():
            CallRow.update(**values).where(CallRow.run == self.run, CallRow.id == call).execute(self._db)
            settle_charge(self._db, self.run, call, cost)

    def mark_invalid(self, call: int, problem: str) -> None:
        self._update(CallRow.id == call, outcome="invalid", error=without_keys(problem))

    def reply_to(self, fingerprint: str) -> Reply | None:
        """An invalid reply is replayed too, so that a repair carries on from where it was."""
        whole = (CallRow.fingerprint == fingerprint) & CallRow.outcome.in_(("ok", "invalid"))
        rows = self._rows(CallRow.id, CallRow.model, CallRow.reply, where=whole)
        return Reply(*rows[0]) if rows else None

    def signed(self, calls: list[int]) -> dict[int, str]:
        """What providers signed in those of these calls that are this run's. It is in no trace."""
        return dict(self._rows(CallRow.id, CallRow.signed, where=CallRow.id.in_(calls) & CallRow.signed.is_null(False)))

    def cut_off_at(self, fingerprint: str, model: str) -> int:
        """The largest output allowance that has proved too small for this prompt, or 0."""
        cut = (CallRow.fingerprint == fingerprint) & (CallRow.model == model) & (CallRow.outcome == "cut_off")
        return max((allowance for (allowance,) in self._rows(CallRow.allowance, where=cut)), default=0)

    def forget(self, fingerprints: list[str]) -> None:
        """Lets these prompts start afresh. Their calls stay in the trace and in the usage."""
        self._update(CallRow.fingerprint.in_(fingerprints), fingerprint=None)

    def _count(self) -> tuple[CostTotal, list[Cost]]:
        """The ended calls and the open ones. An ended call's cost is final, so it is read only once."""
        # Written out because it runs twice a call, and building a query takes longer than running it.
        columns = "SELECT id, outcome, role, input_tokens, output_tokens, usd FROM model_call"
        columns += f" WHERE run = {self._db.param}"
        with self.connected(), self._counting:
            query = f"{columns} AND id > {self._newest}"
            if self._open:
                query += f" UNION ALL {columns} AND id IN ({','.join(map(str, self._open))})"
            rows = self._db.execute_sql(query, [self.run] * (1 + bool(self._open))).fetchall()
            self._newest = max([self._newest, *(row[0] for row in rows)])
            self._open = {call: _cost(*cost) for call, outcome, *cost in rows if outcome == _OPEN}
            self._ended = self._ended.plus(_cost(*cost) for _, outcome, *cost in rows if outcome != _OPEN)
            return self._ended, list(self._open.values())

    def _rows(self, *columns: Any, where: Any = True) -> list[tuple[Any, ...]]:
        # Sorted here: asked for an order, SQLite would walk the run's calls instead of looking one up.
        query = CallRow.select(CallRow.id, *columns).where(CallRow.run == self.run, where)
        with self.connected():
            return [row[1:] for row in sorted(self._db.execute(query).fetchall())]

    def _update(self, where: Any, **values: Any) -> None:
        with self.connected(), self._writing:
            CallRow.update(**values).where(CallRow.run == self.run, where).execute(self._db)

    @contextmanager
    def connected(self) -> Iterator[None]:
        """A thread that came without a connection leaves without one."""
        opened = self._db.connect(reuse_if_open=True)
        try:
            yield
        finally:
            if opened:
                self._db.close()


def _cost(role: str, input_tokens: int, output_tokens: int, usd: float | None) -> Cost:
    return (EmbeddingCost if role == EMBEDDINGS else Cost)(input_tokens, output_tokens, usd)


def ledger_of_a_command(db: Database, payer: str) -> Ledger:
    return Ledger(db, f"once-{uuid4().hex}", payer)


@dataclass(frozen=True)
class Spent:
    usd: float = 0
    unpriced_tokens: int = 0


class CapReached(BudgetReached):
    def __init__(self, account: AccountRow, priced: bool) -> None:
        usd, tokens = f"{account.monthly_usd:g}", account.monthly_tokens
        RumboError.__init__(
            self,
            "budget_reached",
            f"Going on could pass {account.name}'s monthly cap of {f'{usd} USD' if priced else f'{tokens} tokens'}. "
            "Ask an owner to raise it, then resume.",
            f"Seguir podría superar el tope mensual de {account.name}, "
            f"{usd.replace('.', ',') + ' USD' if priced else f'{tokens} tokens'}. "
            "Pide a quien administra Rumbo que lo suba y reanuda.",
            details={"limit": "cap"},
        )


def spent_this_month(db: Database, *only: Any) -> defaultdict[str, Spent]:
    """By account. Open calls count at the most that they could cost. Months are UTC's."""
    first = datetime.now(UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    sums = ChargeRow.select(ChargeRow.account, fn.SUM(ChargeRow.usd), fn.SUM(ChargeRow.unpriced_tokens))
    rows = db.execute(sums.where(ChargeRow.at >= int(first.timestamp()), *only).group_by(ChargeRow.account))
    return defaultdict(Spent, {key: Spent(round(usd, 9), int(tokens)) for key, usd, tokens in rows})


def fits_cap(db: Database, payer: str, cost: Cost) -> bool:
    """False if the call should wait for the payer's open ones. Ask it in the transaction that makes the charge."""
    account = account_with(db, payer)
    if account is None or account.role == "owner":
        return True
    theirs = ChargeRow.account == account.id
    if _leaves_room(account, spent_this_month(db, theirs)[account.id], cost):
        return True
    for_good = ChargeRow.settled | (ChargeRow.at < _now() - _LONGEST_WAIT_SECONDS)
    if _leaves_room(account, spent_this_month(db, theirs, for_good)[account.id], cost):
        return False
    raise CapReached(account, priced=bool(cost.usd))


def charge(db: Database, payer: str, run: str, call: int, cost: Cost) -> None:
    """Whoever cannot sign in is at a terminal, as the first owner is."""
    key = payer if (account := account_with(db, payer)) and account.signs_in else FIRST_OWNER
    ChargeRow.insert(run=run, call=call, account=key, at=_now(), settled=False, **_amounts(cost)).execute(db)


def settle_charge(db: Database, run: str, call: int, cost: Cost) -> None:
    ChargeRow.update(settled=True, **_amounts(cost)).where(ChargeRow.run == run, ChargeRow.call == call).execute(db)


def _leaves_room(account: AccountRow, spent: Spent, cost: Cost) -> bool:
    if account.role != "member":
        return False
    if not cost.usd:
        return bool(spent.unpriced_tokens + cost.tokens <= account.monthly_tokens)
    return bool(spent.usd + cost.usd <= account.monthly_usd)


def _amounts(cost: Cost) -> dict[str, float]:
    return {"usd": cost.usd or 0, "unpriced_tokens": 0 if cost.usd else cost.tokens}


def _now() -> int:
    return int(datetime.now(UTC).timestamp())
