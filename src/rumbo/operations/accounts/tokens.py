"""Tokens, the one-use links that stand for them, and the browser sessions opened with either."""

import time
from dataclasses import dataclass
from hashlib import sha256
from secrets import token_hex, token_urlsafe
from typing import Any

from peewee import Database

from rumbo.errors import RumboError
from rumbo.store.account_tables import AccountRow, AttemptsRow, SessionRow, TokenRow
from rumbo.store.database import writing

DAY = 86_400
SESSION_SECONDS = 30 * DAY
LINK_SECONDS = 7 * DAY
MOST_FAILURES, MOST_WRONG_TOKENS, FAILURE_SECONDS = 10, 20, 300
_USE_NOTED_EVERY = 3600


@dataclass(frozen=True)
class Secrets:
    """Known only at the moment of issue."""

    id: str
    token: str
    code: str


def issue_token(db: Database, account: str, label: str) -> Secrets:
    made = Secrets(token_hex(4), "rumbo_" + token_urlsafe(32), token_urlsafe(32))
    digests = {"digest": _digest(made.token), "link_digest": _digest(made.code)}
    TokenRow.insert(id=made.id, account=account, label=label, created=_now(), **digests).execute(db)
    return made


def forget_idle_tokens(db: Database, account: str, label: str) -> None:
    """Those that no open session can depend on."""
    long_ago = _now() - SESSION_SECONDS - _USE_NOTED_EVERY
    idle = (TokenRow.used < long_ago) | (TokenRow.used.is_null() & (TokenRow.created < long_ago))
    TokenRow.delete().where(TokenRow.account == account, TokenRow.label == label, idle).execute(db)


def token_holder(db: Database, token: str, address: str) -> AccountRow | None:
    """A right token always works, so that nobody can shut out the others at their address."""
    digest = _digest(token)
    if account := _holder(db, TokenRow.digest == digest):
        return account
    # A script that repeats its revoked token counts once, and goes on being told what is wrong.
    attempt, recent = f"{address} {digest[:16]}", AttemptsRow.since > _now() - FAILURE_SECONDS
    query = AttemptsRow.select().where(AttemptsRow.address.startswith(f"{address} "), recent)
    tried = {row.address: row.since for row in query.execute(db)}
    if attempt not in tried:
        if len(tried) >= MOST_WRONG_TOKENS:
            raise _too_many(max(min(tried.values()) + FAILURE_SECONDS - _now(), 1))
        _note_failure(db, attempt)
    return None


def session_holder(db: Database, session: str) -> AccountRow | None:
    live = SessionRow.select(SessionRow.token).where(SessionRow.digest == _digest(session), SessionRow.expires > _now())
    return _holder(db, TokenRow.id.in_(live))


def open_session(db: Database, secret: str, address: str) -> str:
    """Takes a token, or a link's code, which it spends. Failures are counted by the caller's address."""
    digest, session, now = _digest(secret), token_urlsafe(32), _now()
    fresh_link = (TokenRow.link_digest == digest) & (TokenRow.created > now - LINK_SECONDS)
    _refuse_after_failures(db, address)  # A flood is turned away without taking the write lock.
    with writing(db):
        _refuse_after_failures(db, address)
        token = TokenRow.select(TokenRow.id).where((TokenRow.digest == digest) | fresh_link).scalar(db)
        if token:
            TokenRow.update(link_digest=None).where(TokenRow.link_digest == digest).execute(db)
            SessionRow.delete().where(SessionRow.expires <= now).execute(db)
            SessionRow.insert(digest=_digest(session), token=token, expires=now + SESSION_SECONDS).execute(db)
            return session
        _note_failure(db, address)
    raise RumboError(
        "unauthorized",
        "That link or token is not valid. A link works once, within a week: ask an owner for a new one.",
        "Ese enlace o token no es válido. Un enlace sirve una sola vez y caduca en una semana: "
        "pide otro a quien administra Rumbo.",
    )


def close_session(db: Database, session: str) -> None:
    SessionRow.delete().where(SessionRow.digest == _digest(session)).execute(db)


def _refuse_after_failures(db: Database, address: str) -> None:
    spent = AttemptsRow.select(AttemptsRow.since).where(
        AttemptsRow.address == address, AttemptsRow.failures >= MOST_FAILURES
    )
    if (wait := (spent.scalar(db) or 0) + FAILURE_SECONDS - _now()) > 0:
        raise _too_many(wait)


def _note_failure(db: Database, address: str) -> None:
    with writing(db):
        AttemptsRow.delete().where(AttemptsRow.since <= _now() - FAILURE_SECONDS).execute(db)
        AttemptsRow.insert(address=address, since=_now(), failures=1).on_conflict(
            conflict_target=[AttemptsRow.address], update={AttemptsRow.failures: AttemptsRow.failures + 1}
        ).execute(db)


def _too_many(wait: int) -> RumboError:
    return RumboError(
        "too_many_attempts",
        f"Too many failed sign-ins from this address. Try again in {-(-wait // 60)} min.",
        f"Demasiados intentos fallidos desde esta dirección. Vuelve a probar en {-(-wait // 60)} min.",
        details={"retry_after": wait},
    )


def _holder(db: Database, which: Any) -> AccountRow | None:
    holders = AccountRow.select(AccountRow, TokenRow.id.alias("token"), TokenRow.used)
    for account in holders.join(TokenRow, on=TokenRow.account == AccountRow.id).where(which).objects().execute(db):
        if (account.used or 0) < _now() - _USE_NOTED_EVERY:
            TokenRow.update(used=_now()).where(TokenRow.id == account.token).execute(db)
        holder: AccountRow = account
        return holder
    return None


def _digest(secret: str) -> str:
    """Secrets are 256 random bits, so a fast hash with no salt is enough."""
    return sha256(secret.strip().encode(errors="replace")).hexdigest()


def _now() -> int:
    return int(time.time())
