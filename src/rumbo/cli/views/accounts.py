"""Accounts and tokens in the terminal."""

from collections.abc import Sequence

from click import echo

from rumbo.cli.screen import Screen
from rumbo.messages import say
from rumbo.operations.accounts.accounts import Account, NewToken, Token
from rumbo.operations.core.access import ROLE_NAMES


def add_token(made: NewToken, screen: Screen) -> None:
    screen.line(say(f"For {made.account}. They are shown only now.", f"Para {made.account}. Solo se muestran ahora."))
    screen.line()
    if made.link.startswith("/"):
        screen.line(
            say(
                "Sign-in link, for one use, after the server's address:",
                "Enlace de acceso, de un solo uso, tras la dirección del servidor:",
            )
        )
    else:
        screen.line(say("Sign-in link, for one use:", "Enlace de acceso, de un solo uso:"))
    echo(f"  {made.link}")  # Never wrapped, so that they can be copied.
    screen.line(
        say(
            f"Token {made.id}, for the API, MCP or the sign-in page:",
            f"Token {made.id}, para la API, MCP o la página de acceso:",
        )
    )
    echo(f"  {made.token}")


add_account = add_token


def list_accounts(accounts: Sequence[Account], screen: Screen) -> None:
    headings = say("Account|Role|USD this month|Tokens with no price", "Cuenta|Rol|USD este mes|Tokens sin precio")
    screen.table(headings.split("|"), map(_row, accounts))


def edit_account(account: Account, screen: Screen) -> None:
    list_accounts([account], screen)


def remove_account(name: str, screen: Screen) -> None:
    screen.line(say(f"{name} can no longer sign in.", f"{name} ya no puede iniciar sesión."))


def list_tokens(tokens: Sequence[Token], screen: Screen) -> None:
    if not tokens:
        screen.line(say("No tokens. Use “rumbo token add”.", "No hay tokens. Usa «rumbo token add»."))
        return
    headings = say("Id|Account|Label|Made|Last used", "Id|Cuenta|Etiqueta|Creado|Último uso").split("|")
    rows = [
        (each.id, each.account, each.label, str(each.created.date()), str(each.used.date()) if each.used else "")
        for each in tokens
    ]
    screen.table(headings, rows)


def revoke_token(token: Token, screen: Screen) -> None:
    screen.line(say(f"Revoked {token.account}'s token {token.id}.", f"Token {token.id} de {token.account} revocado."))


def _row(account: Account) -> list[str]:
    usd, tokens = f"{account.spent_usd:.2f}", str(account.spent_tokens)
    if account.role == "member":
        usd, tokens = f"{usd} / {account.monthly_usd:.2f}", f"{tokens} / {account.monthly_tokens}"
    return [account.name, str(ROLE_NAMES[account.role]), say(usd, usd.replace(".", ",")), tokens]
