"""OAuth sign-in with each vendor's own library. What it returns is the secret to keep."""

import json
import logging
import sys
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from rumbo.errors import RumboError
from rumbo.exchange.sync.http import secure
from rumbo.messages import Message, say

AUTHORITY = "https://login.microsoftonline.com"
_GOOGLE_SCOPES = ["https://www.googleapis.com/auth/calendar.events"]
_MICROSOFT_SCOPES = ["Calendars.ReadWrite"]
_GOOGLE_SECRET = ("refresh_token", "token_uri", "client_id", "client_secret")
_PATIENCE_SECONDS = 300


def sign_in_to_google(client_file: Path) -> str:
    """In a browser, which comes back to a port on this computer."""
    with _library("Google"):
        from google_auth_oauthlib.flow import InstalledAppFlow

        try:
            flow = InstalledAppFlow.from_client_secrets_file(client_file, _GOOGLE_SCOPES)
        except (OSError, ValueError, TypeError):
            raise RumboError(
                "bad_value",
                "--client must be the JSON file of a desktop OAuth client, from the Google Cloud console.",
                "--client debe ser el archivo JSON de un cliente OAuth de escritorio, de la consola de Google Cloud.",
            ) from None
        secure(flow.client_config["token_uri"])
        flow.oauth2session.max_redirects = 0
        with redirect_stdout(sys.stderr):
            credentials = flow.run_local_server(
                host="127.0.0.1",
                port=0,
                timeout_seconds=_PATIENCE_SECONDS,
                open_browser=_has_browser(),
                authorization_prompt_message=say("Sign in at {url}", "Identifícate en {url}"),
                success_message=say("You can close this window.", "Ya puedes cerrar esta ventana."),
                prompt="consent",  # Without it, a second sign-in gets no refresh token.
            )
        return json.dumps({name: getattr(credentials, name) for name in _GOOGLE_SECRET})


def google_bearer(secret: str) -> Callable[[], str]:
    with _library("Google"):
        from google.auth.transport.requests import Request
        from google.oauth2.credentials import Credentials

        credentials: Any = Credentials(None, **json.loads(secret))  # type: ignore[no-untyped-call]

    def bearer() -> str:
        if not credentials.valid:
            with _library("Google"), _session() as session:
                credentials.refresh(Request(session))
        return f"Bearer {credentials.token}"

    return bearer


def sign_in_to_microsoft(client: str, tenant: str, show: Callable[[Message], None]) -> str:
    """With a code, typed in a browser on any device."""
    with _library("Microsoft"):
        application = _microsoft_application(client, tenant, None)
        flow = application.initiate_device_flow(_MICROSOFT_SCOPES)
        address, code = flow["verification_uri"], flow["user_code"]
        show(Message(f"Open {address} and enter the code {code}", f"Abre {address} y escribe el código {code}"))
        if "access_token" not in application.acquire_token_by_device_flow(flow):
            raise _denied("Microsoft")
        return json.dumps([client, tenant, application.token_cache.serialize()])


def microsoft_bearer(secret: str, keep: Callable[[str], None]) -> Callable[[], str]:
    """Microsoft replaces the refresh token as it is used, and `keep` gets each new secret."""
    with _library("Microsoft"):
        client, tenant, cache = json.loads(secret)
        application = _microsoft_application(client, tenant, cache)

    def bearer() -> str:
        with _library("Microsoft"):
            result = application.acquire_token_silent(_MICROSOFT_SCOPES, application.get_accounts()[0])
            if application.token_cache.has_state_changed:
                keep(json.dumps([client, tenant, application.token_cache.serialize()]))
            return f"Bearer {result['access_token']}"

    return bearer


def _microsoft_application(client: str, tenant: str, saved: str | None) -> Any:
    import msal

    cache = msal.SerializableTokenCache()
    cache.deserialize(saved)
    authority = f"{AUTHORITY}/{tenant}"
    return msal.PublicClientApplication(
        client, authority=authority, token_cache=cache, http_client=_session(), instance_discovery=False
    )


def _session() -> Any:
    """A redirect would carry the tokens in a request's body to wherever it pointed."""
    import requests

    session: Any = requests.Session()
    session.max_redirects = 0
    session.request = partial(session.request, timeout=60)
    return session


def _has_browser() -> bool:
    try:
        return bool(webbrowser.get())
    except webbrowser.Error:
        return False


@contextmanager
def _library(vendor: str) -> Iterator[None]:
    """These libraries put tokens in their debugging logs, and may in their errors."""
    for name in ("oauthlib", "requests_oauthlib", "google_auth_oauthlib", "google.auth", "google.oauth2", "msal"):
        logging.getLogger(name).setLevel(logging.ERROR)
    try:
        yield
    except ImportError:
        raise RumboError(
            "missing_extra",
            f'{vendor} calendars need an extra: pip install ".[calendars]" in Rumbo\'s folder.',
            f'Los calendarios de {vendor} necesitan un extra: pip install ".[calendars]" en la carpeta de Rumbo.',
        ) from None
    except RumboError:
        raise
    except Exception:
        raise _denied(vendor) from None


def _denied(vendor: str) -> RumboError:
    return RumboError(
        "calendar_denied",
        f"Could not sign in to {vendor}. Check the connection, or sign in again with “rumbo calendar connect”.",
        f"No se ha podido iniciar sesión en {vendor}. Revisa la conexión o repite «rumbo calendar connect».",
    )
