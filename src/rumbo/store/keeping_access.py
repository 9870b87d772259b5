"""Who may sign in is not turned back with the rest of the data."""

from collections.abc import Iterator
from contextlib import contextmanager

from peewee import Database

from rumbo.store.account_tables import AccountRow, SessionRow, TokenRow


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
