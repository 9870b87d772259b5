"""Authenticates a request by its token or cookie. A route gets the result as `visit: Visit`."""

import hmac
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from rumbo.operations.accounts import tokens
from rumbo.operations.accounts.lookup import name_first_owner, workspace_of
from rumbo.operations.core.workspace import Role, Workspace
from rumbo.operations.project.snapshot import revision
from rumbo.store.account_tables import FIRST_OWNER


@dataclass(frozen=True)
class Visitor:
    """`workspace` acts as the account, in its language. `revision` was read before anything that the route reads.

    `csrf` is empty for a bearer token, which no other site can make a browser send.
    """

    workspace: Workspace
    account: str
    csrf: str
    revision: int

    @property
    def role(self) -> Role:
        return self.workspace.role


def cookie_name(request: Request) -> str:
    """Browsers share cookies between the ports of a host, where two Rumbos may run."""
    return f"rumbo_session_{request.url.port or ''}".rstrip("_")


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def authenticate(workspace: Workspace, request: Request) -> Visitor | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    session = request.cookies.get(cookie_name(request), "")
    if scheme.lower() == "bearer":
        account, csrf = tokens.token_holder(workspace.db, token, address_of(request)), ""
    else:
        account = tokens.session_holder(workspace.db, session) if session else None
        csrf = hmac.new(session.encode(), b"csrf", "sha256").hexdigest()
    if account is None:
        return None
    if account.id == FIRST_OWNER and workspace.settings.me:
        name_first_owner(workspace, workspace.settings.me)
    return Visitor(workspace_of(workspace, account), account.name, csrf, revision(workspace))


async def _visit(request: Request) -> Visitor:
    visitor: Visitor = request.state.visit
    return visitor


Visit = Annotated[Visitor, Depends(_visit)]
