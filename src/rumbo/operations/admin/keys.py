"""Keys and model addresses typed in the settings page: a file in the home folder, readable by the user alone.

Providers read the environment, so that is where they are put. What the environment already has prevails.
"""

import os
from dataclasses import dataclass
from threading import Lock
from typing import Literal
from urllib.parse import unquote, urlsplit

import msgspec

from rumbo.atomic_write import save_file
from rumbo.errors import RumboError
from rumbo.models.providers import PROVIDERS
from rumbo.settings import Settings

_SHORTEST_REAL_KEY = 16
_lock = Lock()
_put_in_environment: set[str] = set()


@dataclass(frozen=True)
class Service:
    label: str
    key_variables: tuple[str, ...]
    url_variables: tuple[str, ...] = ()


@dataclass(frozen=True)
class KeyState:
    """Where a service's key comes from, and never the key."""

    service: str
    label: str
    key: Literal["environment", "saved"] | None
    address: str | None


SERVICES = {name: Service(each.label, each.key_variables, each.url_variables) for name, each in PROVIDERS.items()} | {
    "tavily": Service("Tavily", ("TAVILY_API_KEY",)),
    "brave": Service("Brave", ("BRAVE_API_KEY",)),
    "openalex": Service("OpenAlex", ("OPENALEX_API_KEY",)),
}


def use_saved_keys(settings: Settings) -> None:
    """A saved key and address go in together or not at all, so that no key reaches a server it was not meant for."""
    with _lock:
        saved = _saved(settings)
        wanted = {
            variables[0]: value
            for name, service in SERVICES.items()
            if name in saved and not _set_outside(service.key_variables)
            for variables, value in zip((service.key_variables, service.url_variables), saved[name], strict=True)
            if value and not _set_outside(variables)
        }
        for variable in _put_in_environment - wanted.keys():
            os.environ.pop(variable, None)
        os.environ.update(wanted)
        _put_in_environment.clear()
        _put_in_environment.update(wanted)


def save_key(settings: Settings, name: str, key: str, address: str) -> None:
    """Replaces both: a new address never inherits the old key. With neither, the service is forgotten."""
    service, key, address = SERVICES[name], key.strip(), address.strip()
    if fixed := _set_outside(service.key_variables + (service.url_variables if address else ())):
        raise set_in_environment(fixed)
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise RumboError(
            "bad_value",
            "That holds characters that no key has. Copy the key again.",
            "Eso contiene caracteres que no lleva ninguna clave. Vuelve a copiarla.",
        )
    if address:
        require_address(address if service.url_variables else "")
    with _lock:
        saved = {each: pair for each, pair in (_saved(settings) | {name: (key, address)}).items() if any(pair)}
        settings.folder(settings.keys_file.parent.name)
        save_file(settings.keys_file, msgspec.json.encode(saved), private=True)
    use_saved_keys(settings)


def set_in_environment(variable: str) -> RumboError:
    return RumboError(
        "set_in_environment",
        f"{variable} is set in the server's environment, which prevails. Make the change there.",
        f"{variable} está definida en el entorno del servidor y prevalece. Haz el cambio allí.",
    )


def require_address(address: str) -> None:
    try:
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in address
    except ValueError:
        usable = False
    if not usable or not address.isprintable():
        raise RumboError(
            "bad_address",
            "Write the address as http://127.0.0.1:8080 or https://example.org, with no user or password.",
            "Escribe la dirección como http://127.0.0.1:8080 o https://example.org, sin usuario ni contraseña.",
        )


def key_states(settings: Settings) -> list[KeyState]:
    saved = dict.fromkeys(SERVICES, ("", "")) | _saved(settings)
    return [
        KeyState(
            name,
            service.label,
            "environment" if _set_outside(service.key_variables) else "saved" if saved[name][0] else None,
            saved[name][1] or None,
        )
        for name, service in SERVICES.items()
    ]


def known_secrets(settings: Settings) -> set[str]:
    """What must never leave the server."""
    keys = {os.environ.get(variable, "").strip() for each in SERVICES.values() for variable in each.key_variables}
    password = unquote(urlsplit(settings.database_url or "").password or "")
    return {secret for secret in (*keys, password) if len(secret) >= _SHORTEST_REAL_KEY}


def _set_outside(variables: tuple[str, ...]) -> str | None:
    outside = (name for name in variables if name not in _put_in_environment)
    return next((name for name in outside if os.environ.get(name, "").strip()), None)


def _saved(settings: Settings) -> dict[str, tuple[str, str]]:
    path = settings.keys_file
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, tuple[str, str]])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, msgspec.DecodeError):
        raise RumboError(
            "bad_setting",
            f"Cannot read {path}. Delete it, and type the keys again in the settings page.",
            f"No se puede leer {path}. Bórralo y vuelve a escribir las claves en la página de ajustes.",
        ) from None
