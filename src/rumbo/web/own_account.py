"""What a visitor does with their own account, which only the server has."""

from typing import Annotated, Literal

from rumbo.errors import RumboError
from rumbo.messages import Language
from rumbo.operations.accounts import accounts
from rumbo.operations.accounts.lookup import account_of
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.sync.calendars import TYPED_SECRET, Connected, connect_calendar


@operation("me show", Effect.READS, "Show your account.", "Muestra tu cuenta.", key="account", role="viewer")
def show_me(workspace: Workspace) -> accounts.Account:
    return accounts.describe_accounts(workspace, account_of(workspace))[0]


@operation(
    "me edit",
    Effect.WRITES,
    "Choose your language or your time zone.",
    "Elige tu idioma o tu zona horaria.",
    key="account",
    role="viewer",
)
def edit_me(
    workspace: Workspace,
    *,
    lang: Annotated[Language | None, About("Language", "Idioma")] = None,
    tz: accounts.Zone = None,
) -> accounts.Account:
    return accounts.edit_account(workspace, account_of(workspace).id, lang=lang, tz=tz)


@operation(
    "me connect",
    Effect.WRITES,
    "Connect a calendar of yours, by CalDAV or by its secret address.",
    "Conecta un calendario tuyo, por CalDAV o por su dirección secreta.",
    role="member",
)
def connect_my_calendar(
    workspace: Workspace,
    kind: Annotated[Literal["caldav", "url"], About("caldav, or url (read-only)", "caldav, o url (solo lectura)")],
    address: Annotated[str, About("The server's or the calendar's address", "Dirección del servidor o del calendario")],
    *,
    user: Annotated[str | None, About("Your CalDAV user", "Tu usuario de CalDAV")] = None,
    password: Annotated[str, About("Your CalDAV password", "Tu contraseña de CalDAV")] = "",
    name: Annotated[str | None, About("What to call it", "Cómo llamarlo")] = None,
    read_only: Annotated[bool, About("Never write to it", "No escribe nunca en él")] = False,
) -> Connected:
    secret = password if kind == "caldav" else address
    if not secret.strip():  # The server's own RUMBO_CALENDAR_SECRET would be sent instead.
        raise RumboError("secret_needed", "Give the calendar's password.", "Indica la contraseña del calendario.")
    typed = TYPED_SECRET.set(secret)
    try:
        shown = address if kind == "caldav" else None
        return connect_calendar(workspace, kind, shown, user=user, name=name, read_only=read_only)
    finally:
        TYPED_SECRET.reset(typed)
