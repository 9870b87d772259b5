"""Who may sign in is not turned back with the rest of the data."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from peewee import Database

from rumbo.store.account_tables import AccountRow, SessionRow, TokenRow


@dataclass(frozen=True)
class Admitted:
    """An account that can sign in after a restore. One that `is_new` here comes with the backup's own tokens."""

    name: str
    role: str
    is_new: bool


def admitted_by(backup: Database, present: Database | None) -> list[Admitted]:
    now = {row.id: row for row in AccountRow.select().where(AccountRow.signs_in).execute(present)} if present else {}
    restored = ((row, now.get(row.id, row)) for row in AccountRow.select().order_by(AccountRow.name).execute(backup))
    return [
        Admitted(row.name, rights.role, row.id not in now)
        for row, rights in restored
        if rights.signs_in and not rights.removed
    ]


@contextmanager
def keeping_access(db: Database) -> Iterator[None]:
    """Around a restore. An account that is there before and after keeps its present role, caps, tokens and sessions."""
    accounts, tokens, sessions = (
        list(each.select().dicts().execute(db)) for each in (AccountRow, TokenRow, SessionRow)
    )
    yield
    kept = set()
    for account in (each for each in accounts if each["signs_in"]):
        rights = {name: account[name] for name in ("role", "removed", "signs_in", "monthly_usd", "monthly_tokens")}
        if AccountRow.update(**rights).where(AccountRow.id == account["id"]).execute(db):
            kept.add(account["id"])
    restored = TokenRow.select(TokenRow.id).where(TokenRow.account.in_(kept))
    SessionRow.delete().where(SessionRow.token.in_(restored)).execute(db)
    TokenRow.delete().where(TokenRow.account.in_(kept)).execute(db)
    theirs = {token["id"]: token for token in tokens if token["account"] in kept}
    for token in theirs.values():
        TokenRow.insert(**token).execute(db)
    for session in sessions:
        if session["token"] in theirs:
            SessionRow.insert(**session).execute(db)
