"""A member's monthly cap, over every call made for them by any run or process.

Calls with a known price count in dollars, and the others in tokens: an unknown price is not zero.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from peewee import Database, fn

from rumbo.errors import RumboError
from rumbo.models.failures import BudgetReached
from rumbo.models.tally import Cost
from rumbo.store.account_tables import FIRST_OWNER, AccountRow, ChargeRow, account_with

# A call left open for longer has lost its process. It keeps its cost, and nobody waits for it.
_LONGEST_WAIT_SECONDS = 300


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
    raise CapReached(account, priced=cost.usd is not None)


def charge(db: Database, payer: str, run: str, call: int, cost: Cost) -> None:
    """Whoever cannot sign in is at a terminal, as the first owner is."""
    key = payer if (account := account_with(db, payer)) and account.signs_in else FIRST_OWNER
    ChargeRow.insert(run=run, call=call, account=key, at=_now(), settled=False, **_amounts(cost)).execute(db)


def settle_charge(db: Database, run: str, call: int, cost: Cost) -> None:
    ChargeRow.update(settled=True, **_amounts(cost)).where(ChargeRow.run == run, ChargeRow.call == call).execute(db)


def _leaves_room(account: AccountRow, spent: Spent, cost: Cost) -> bool:
    if account.role != "member":
        return False
    if cost.usd is None:
        return bool(spent.unpriced_tokens + cost.tokens <= account.monthly_tokens)
    return bool(spent.usd + cost.usd <= account.monthly_usd)


def _amounts(cost: Cost) -> dict[str, float]:
    return {"usd": cost.usd or 0, "unpriced_tokens": cost.tokens if cost.usd is None else 0}


def _now() -> int:
    return int(datetime.now(UTC).timestamp())
