"""Who may use the server, in what role and with which tokens."""

from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Annotated, Any, get_args

from rumbo.errors import RumboError
from rumbo.messages import Language, Message
from rumbo.operations.accounts import tokens
from rumbo.operations.accounts.lookup import (
    DEFAULT_CAPS,
    W,
    account_of,
    find_account,
    open_accounts,
    own_person,
    person_for,
    workspace_of,
)
from rumbo.operations.core.access import require_role
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.signature import require_one_of, typed_text
from rumbo.operations.core.workspace import Role, Workspace
from rumbo.project.actors import account_named, all_accounts
from rumbo.project.names import name_key
from rumbo.store.account_tables import FIRST_OWNER, AccountRow, TokenRow, account_with
from rumbo.store.database import writing

_MOST_TOKENS = 100

Name = Annotated[str, About("The person's name", "El nombre de la persona")]
MonthlyUsd = Annotated[float | None, About("A member's cap in dollars (10)", "Tope de un miembro en dólares (10)")]
MonthlyTokens = Annotated[
    int | None,
    About("Their cap on local or free models (2000000)", "Su tope en modelos locales o gratuitos (2000000)"),
]
Lang = Annotated[Language | None, About("Their language (the server's)", "Su idioma (el del servidor)")]
Zone = Annotated[
    str | None,
    About("Their time zone, as in Europe/Madrid", "Su zona horaria, como Europe/Madrid", metavar="ZONE"),
]
Whose = Annotated[str | None, About("Whose (an owner can name anyone)", "De quién (un propietario puede elegir)")]


@dataclass(frozen=True)
class Account:
    """The caps bind members. What is spent is this month's, and the tokens are of local or free models."""

    id: str
    name: str
    role: Role
    lang: Language | None
    tz: str
    monthly_usd: float
    monthly_tokens: int
    spent_usd: float
    spent_tokens: int


@dataclass(frozen=True)
class Token:
    id: str
    account: str
    label: str
    created: datetime
    used: datetime | None


@dataclass(frozen=True)
class NewToken:
    """Shown once. `link` signs a browser in, once; it lacks the server's address unless `public_url` is set."""

    id: str
    account: str
    token: str
    link: str


def acting_as(workspace: W, account: str) -> W:
    """The workspace of the account that started a run, with the rights that it has now."""
    row = account_with(workspace.db, account)
    return workspace.with_settings(account=account).varied(role=row.role if row else "owner")


def describe_accounts(workspace: Workspace, *rows: Any) -> list[Account]:
    from rumbo.models.ledger import spent_this_month

    spent = spent_this_month(workspace.db)
    return [
        Account(
            row.id,
            row.name,
            row.role,
            row.lang,
            workspace_of(workspace, row).settings.zone.key,
            row.monthly_usd,
            row.monthly_tokens,
            *astuple(spent[row.id]),
        )
        for row in rows
    ]


@operation(
    "account add",
    Effect.WRITES,
    "Give someone an account, with a first token and a sign-in link.",
    "Da a alguien una cuenta, con un primer token y un enlace de acceso.",
)
def add_account(
    workspace: Workspace,
    name: Name,
    *,
    role: Annotated[Role, About("What they may do (member)", "Qué puede hacer (member)")] = "member",
    monthly_usd: MonthlyUsd = None,
    monthly_tokens: MonthlyTokens = None,
    lang: Lang = None,
    tz: Zone = None,
    reopen: Annotated[
        bool,
        About(
            "Reopen the closed account of that name, with its conversations and memories",
            "Reabre la cuenta cerrada con ese nombre, con sus conversaciones y recuerdos",
        ),
    ] = False,
) -> NewToken:
    name = typed_text(name, 100, "The name", "el nombre")
    values = DEFAULT_CAPS | _checked_values(role, monthly_usd, monthly_tokens, lang)
    db = workspace.db
    with writing(db):
        open_accounts(workspace)
        id_ = _closed_account(workspace, name) if reopen else _id_for(workspace, name)
        person = person_for(workspace, id_, name, role, tz)
        values |= {"name": name, "person": person, "removed": False, "signs_in": True}
        AccountRow.insert(id=id_, **values).on_conflict(conflict_target=[AccountRow.id], update=values).execute(db)
        _set_zone(workspace, find_account(workspace, name), tz)
        return add_token(workspace, account=name)


def _id_for(workspace: Workspace, name: str) -> str:
    """A new one, unless the name has been acting in a terminal: that person keeps what is theirs."""
    rows = all_accounts(workspace.db)
    id_ = account_named(workspace.db, rows, name)
    row = rows.get(id_)
    if (row and row.signs_in) or id_ == workspace.actor.id or name_key(name) == name_key(workspace.settings.me or ""):
        raise RumboError(
            "duplicate_name",
            f"“{name}” already has an account. For a new sign-in link, add a token to it.",
            f"«{name}» ya tiene cuenta. Para darle otro enlace de acceso, añádele un token.",
        )
    if row and name_key(row.name) != name_key(name):
        raise RumboError(
            "ambiguous_name",
            f"“{name}” acts in a terminal as “{row.name}”. Give the account that name, and they keep what is theirs.",
            f"«{name}» actúa en un terminal como «{row.name}». Da ese nombre a la cuenta y conservará lo suyo.",
        )
    return id_


def _closed_account(workspace: Workspace, name: str) -> str:
    _id_for(workspace, name)
    closed = [
        row
        for row in all_accounts(workspace.db).values()
        if row.removed and row.signs_in and name_key(row.name) == name_key(name)
    ]
    if len(closed) != 1:
        raise RumboError(
            "unknown_account",
            f"“{name}” does not name one closed account, so none was reopened.",
            f"«{name}» no identifica una sola cuenta cerrada, así que no se ha reabierto ninguna.",
        )
    return str(closed[0].id)


@operation(
    "account list",
    Effect.READS,
    "List the accounts, and what each has spent this month.",
    "Lista las cuentas y lo que ha gastado cada una este mes.",
    key="accounts",
)
def list_accounts(workspace: Workspace) -> list[Account]:
    return describe_accounts(workspace, *open_accounts(workspace))


@operation(
    "account edit",
    Effect.WRITES,
    "Change an account's role, cap, language or time zone.",
    "Cambia el rol, el tope, el idioma o la zona horaria de una cuenta.",
    key="account",
)
def edit_account(
    workspace: Workspace,
    name: Name,
    *,
    role: Annotated[Role | None, About("What they may do", "Qué puede hacer")] = None,
    monthly_usd: MonthlyUsd = None,
    monthly_tokens: MonthlyTokens = None,
    lang: Lang = None,
    tz: Zone = None,
) -> Account:
    values = _checked_values(role, monthly_usd, monthly_tokens, lang)
    with writing(workspace.db):
        row = find_account(workspace, name)
        if role not in (None, "owner"):
            _spare_first_owner(row)
        if role and row.id != FIRST_OWNER:
            values["person"] = person_for(workspace, row.id, row.name, role)
        if values:
            AccountRow.update(**values).where(AccountRow.id == row.id).execute(workspace.db)
        _set_zone(workspace, find_account(workspace, name), tz)
        return describe_accounts(workspace, find_account(workspace, name))[0]


def _set_zone(workspace: Workspace, account: AccountRow, tz: str | None) -> None:
    """Someone who works in the project has one zone, their person's. A viewer's is only how times are shown to them."""
    from rumbo.operations.project.people import edit_person
    from rumbo.project.places import read_zone

    zone = account.tz if tz is None else read_zone(tz).key
    if zone and account.role != "viewer" and (person := own_person(workspace_of(workspace, account))):
        edit_person(workspace, person.id, tz=zone, yes=True)
        zone = None
    AccountRow.update(tz=zone).where(AccountRow.id == account.id).execute(workspace.db)


@operation(
    "account remove",
    Effect.IRREVERSIBLE,
    "Close an account: revoke its tokens and disconnect its calendars. Its tasks and runs stay.",
    "Cierra una cuenta: revoca sus tokens y desconecta sus calendarios. Sus tareas y ejecuciones se conservan.",
    key="removed",
)
def remove_account(workspace: Workspace, name: Name) -> str:
    from rumbo.operations.notices.outbox import forget_subscription
    from rumbo.operations.sync.calendars import forget_calendars_of

    row = find_account(workspace, name)
    _spare_first_owner(row)
    forget_calendars_of(workspace, row.id)
    forget_subscription(workspace, row.id)
    with writing(workspace.db):
        TokenRow.delete().where(TokenRow.account == row.id).execute(workspace.db)
        AccountRow.update(removed=True, role="viewer").where(AccountRow.id == row.id).execute(workspace.db)
    return str(row.name)


@operation(
    "token add",
    Effect.WRITES,
    "Make a token and a sign-in link. They are shown only now.",
    "Crea un token y un enlace de acceso. Solo se muestran ahora.",
    role="member",
)
def add_token(
    workspace: Workspace,
    account: Whose = None,
    *,
    label: Annotated[str, About("What it is for", "Para qué es")] = "",
) -> NewToken:
    label = label.strip() and typed_text(label, 100, "The label", "la etiqueta")
    with writing(workspace.db):
        row = _own_or_named(workspace, account)
        if workspace.role != "owner" and len(list_tokens(workspace)) >= _MOST_TOKENS:
            raise RumboError(
                "too_many",
                f"You have {_MOST_TOKENS} tokens. Revoke one first.",
                f"Tienes {_MOST_TOKENS} tokens. Revoca alguno antes.",
            )
        made = tokens.issue_token(workspace.db, row.id, label)
    address = (workspace.settings.public_url or "").rstrip("/")
    return NewToken(made.id, row.name, made.token, f"{address}/sign-in#{made.code}")


@operation(
    "token list",
    Effect.READS,
    "List your tokens; an owner sees everyone's.",
    "Lista tus tokens; un propietario ve los de todos.",
    key="tokens",
    role="viewer",
)
def list_tokens(workspace: Workspace) -> list[Token]:
    rows = open_accounts(workspace) if workspace.role == "owner" else [account_of(workspace)]
    names, zone = {row.id: row.name for row in rows}, workspace.settings.zone
    query = TokenRow.select().where(TokenRow.account.in_(list(names))).order_by(TokenRow.created, TokenRow.id)
    return [
        Token(
            each.id,
            names[each.account],
            each.label,
            datetime.fromtimestamp(each.created, zone),
            each.used and datetime.fromtimestamp(each.used, zone),
        )
        for each in query.execute(workspace.db)
    ]


@operation(
    "token revoke",
    Effect.IRREVERSIBLE,
    "Revoke a token. The browsers that signed in with it are signed out.",
    "Revoca un token. Se cierra la sesión en los navegadores que entraron con él.",
    key="revoked",
    role="viewer",
)
def revoke_token(workspace: Workspace, id: Annotated[str, About("From the list", "El de la lista")]) -> Token:
    for token in list_tokens(workspace):
        if token.id == id.strip():
            TokenRow.delete().where(TokenRow.id == token.id).execute(workspace.db)
            return token
    raise RumboError(  # What was typed may be the token itself, so it is not repeated.
        "unknown_token",
        "No token has that id. See them with: rumbo token list",
        "Ningún token tiene ese id. Consúltalos con: rumbo token list",
    )


def _own_or_named(workspace: Workspace, name: str | None) -> AccountRow:
    own = account_of(workspace)
    if name is None or name_key(name) == name_key(own.name) or name == own.id:
        return find_account(workspace, own.name)
    require_role(workspace, "owner")
    return find_account(workspace, name)


def _checked_values(role: str | None, usd: float | None, most_tokens: int | None, lang: str | None) -> dict[str, Any]:
    from rumbo.project.records import check_range

    for flag, value, choices in (("--role", role, get_args(Role)), ("--lang", lang, get_args(Language))):
        if value is not None:
            require_one_of(flag, value, choices)
    cap = Message("the cap", "el tope")
    check_range("--monthly-usd", cap, usd or 0, 0, 10**6)
    check_range("--monthly-tokens", cap, most_tokens or 0, 0, 10**12)
    values = {"role": role, "monthly_usd": usd, "monthly_tokens": most_tokens, "lang": lang}
    return {name: value for name, value in values.items() if value is not None}


def _spare_first_owner(row: AccountRow) -> None:
    if row.id == FIRST_OWNER:
        raise RumboError(
            "bad_value",
            "“owner” is the account of whoever runs the server, and stays an owner. You can revoke its tokens.",
            "«owner» es la cuenta de quien ejecuta el servidor y no puede dejar de serlo. Puedes revocar sus tokens.",
        )
