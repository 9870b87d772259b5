"""Choosing a model and how to search, and testing that what was chosen works."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, Any

from rumbo.errors import RumboError, cause_of
from rumbo.messages import Message, say
from rumbo.models.choice import FoundProvider, find_providers, means_none, parse_model, usable_model
from rumbo.models.prices import (
    given_prices,
    how_to_price,
    may_cost_unseen,
    parse_priced,
    price_entries,
    read_price,
    with_price,
)
from rumbo.models.providers import PROVIDERS, holds_key, without_secrets
from rumbo.operations.admin.keys import require_address
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.workspace import Workspace
from rumbo.progress import Progress
from rumbo.settings import Settings, save_settings

MODEL_SETTINGS = ("model", "planner_model", "writer_model", "grader_model", "fallback_model")
SEARCH_SETTINGS = ("search", "searxng_url", "contact")


@dataclass(frozen=True)
class Setup:
    """The choices now in force. `found` is filled when nothing was chosen, to choose from."""

    model: str | None
    planner_model: str | None
    writer_model: str | None
    grader_model: str | None
    fallback_model: str | None
    prices: str
    embeddings: str | None
    search: str | None
    searxng_url: str | None
    contact: str | None
    config_file: Path
    saved: list[str]
    found: list[FoundProvider]
    warnings: list[str]


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


@dataclass(frozen=True)
class Diagnosis:
    ok: bool
    checks: list[Check]


def _model(en: str, es: str) -> About:
    return About(en, es, metavar="M")


@operation(
    "setup",
    Effect.WRITES,
    "Choose a model, search by meaning and web search. Finds keys in the environment and a local Ollama, "
    "and saves your choice, never a key.",
    "Elige modelo, búsqueda por significado y buscador web. Busca claves en el entorno y un Ollama local, "
    "y guarda tu elección, nunca una clave.",
)
def setup(
    workspace: Workspace,
    *,
    model: Annotated[str | None, _model("provider:name, or none", "proveedor:nombre, o none")] = None,
    planner_model: Annotated[str | None, _model("Another model to plan", "Otro modelo para planificar")] = None,
    writer_model: Annotated[str | None, _model("Another model to write", "Otro modelo para redactar")] = None,
    grader_model: Annotated[str | None, _model("Another model to grade", "Otro modelo para evaluar")] = None,
    fallback_model: Annotated[
        str | None, _model("The model to use when another is down", "El modelo de reserva si otro falla")
    ] = None,
    prices: Annotated[
        str | None,
        About(
            "Dollars for a million tokens in and out: 2/10 for the model, a list such as azure:a=2/10,openai:b=0, "
            "or none",
            "Dólares por millón de tokens de entrada y de salida: 2/10 para el modelo, una lista como "
            "azure:a=2/10,openai:b=0, o none",
        ),
    ] = None,
    embeddings: Annotated[
        str | Path | None,
        _model(
            "Search by meaning: recommended, none, a Hugging Face model, a folder or provider:name",
            "Búsqueda por significado: recommended, none, un modelo de Hugging Face, una carpeta o proveedor:nombre",
        ),
    ] = None,
    search: Annotated[
        str | None, About("Web search providers, in order, or none", "Buscadores web, por orden, o none")
    ] = None,
    searxng_url: Annotated[str | None, About("A SearXNG server, or none", "Un servidor SearXNG, o none")] = None,
    contact: Annotated[
        str | None,
        About(
            "Your e-mail address or URL, sent to the sites that are searched and read, or none",
            "Tu correo o una URL, que se envía a los sitios donde se busca y se lee, o none",
        ),
    ] = None,
) -> Setup:
    models = zip(MODEL_SETTINGS, (model, planner_model, writer_model, grader_model, fallback_model), strict=True)
    changes: dict[str, Any] = {name: _chosen(text, _model_name) for name, text in models if text is not None}
    if "model" in changes and _leaves_its_grader(workspace.settings, changes["model"]):
        changes.setdefault("grader_model", None)
    if prices is not None:
        changes["prices"] = _prices(prices, replace(workspace.settings, **changes))
    if embeddings is not None:
        changes["embeddings"] = _chosen(str(embeddings), _embeddings_name)
    web = zip(SEARCH_SETTINGS, (search, searxng_url, contact), strict=True)
    changes |= {name: _chosen(text, str) for name, text in web if text is not None}
    search_warnings = check_search(workspace.settings, changes)
    if changes:
        save_settings(workspace.settings, **{name: value or None for name, value in changes.items()})
        workspace.settings = replace(workspace.settings, **changes)
    return Setup(
        **{
            name: getattr(workspace.settings, name)
            for name in (*MODEL_SETTINGS, "prices", "embeddings", *SEARCH_SETTINGS)
        },
        config_file=workspace.settings.config_file,
        saved=list(changes),
        found=[] if changes else find_providers(),
        warnings=_warnings(changes, workspace.settings) + search_warnings,
    )


def _chosen(text: str, read: Callable[[str], str]) -> str | None:
    if holds_key(text):
        raise RumboError(
            "key_not_saved",
            "That looks like a key. Keys stay in the environment and are never saved: give a model's name.",
            "Eso parece una clave. Las claves se quedan en el entorno y nunca se guardan: indica un modelo.",
        )
    return None if means_none(text) or not text.strip() else read(text.strip())


def _model_name(text: str) -> str:
    return str(parse_model(text))


def _leaves_its_grader(settings: Settings, model: str | None) -> bool:
    """The grader that was suggested with a provider's model must not go on sending passages to that provider."""
    for provider in PROVIDERS.values():
        prefix = f"{provider.name}:"
        if settings.grader_model == f"{prefix}{provider.cheaper}":
            return (settings.model or "").startswith(prefix) and not (model or "").startswith(prefix)
    return False


def _prices(text: str, settings: Settings) -> str:
    """The setting with these prices added. The price "none" takes a model's away, and alone it takes all."""
    if _chosen(text, str) is None:
        return ""
    prices = given_prices(settings)
    for name, price in price_entries(text):
        if not (name := name or settings.model or ""):
            raise RumboError(
                "bad_price",
                "Say which model has that price, as in azure:main=2/10.",
                "Indica de qué modelo es ese precio, como en azure:main=2/10.",
            )
        if means_none(price):
            prices.pop(parse_priced(name).short, None)
        else:
            prices[parse_priced(name).short] = read_price(price)
    return ", ".join(f"{name}={'/'.join(map(_plain, price))}" for name, price in prices.items())


def _plain(amount: float) -> str:
    return f"{amount:.9f}".rstrip("0").rstrip(".")


def lacks_price(name: str, settings: Settings) -> bool:
    """Whether a model that can be called would be refused under a limit in dollars."""
    with suppress(RumboError):
        return may_cost_unseen(with_price(usable_model(name), settings))
    return False


def _embeddings_name(text: str) -> str:
    from rumbo.sources.embeddings import RECOMMENDED_MODEL, require_extra

    require_extra()  # Without it, every later search would fail.
    if text.lower() in ("recommended", "recomendado"):
        return RECOMMENDED_MODEL
    return str(Path(text).absolute()) if os.path.isdir(text) else text  # noqa: PTH112 - never raises


def check_search(settings: Settings, changes: dict[str, Any]) -> list[str]:
    """Refuses web search settings that cannot work. A key that is yet to be set is only warned of."""
    if not changes.keys() & SEARCH_SETTINGS:
        return []
    from rumbo.sources.web import Web, WebOptions
    from rumbo.sources.web.transport import is_contact

    if changes.get("contact") and not is_contact(changes["contact"]):
        raise RumboError(
            "bad_value",
            "The contact must be an e-mail address or a URL, such as ana@example.org.",
            "El contacto debe ser un correo o una URL, como ana@example.org.",
        )
    if changes.get("searxng_url"):
        require_address(changes["searxng_url"])
    warnings = []
    changed = replace(replace(settings, **changes), fetch_allow="")
    for provider in (changed.search or "").split(",") if changes.keys() & {"search", "searxng_url"} else ():
        try:
            with Web(changed, WebOptions(provider=provider)):
                pass
        except RumboError as error:
            if error.code != "missing_key":
                raise
            warnings.append(error.message)
    return warnings


def _warnings(changes: dict[str, Any], settings: Settings) -> list[str]:
    warnings = []
    roles = {role: name for role in ("planner", "writer", "grader") if (name := getattr(settings, f"{role}_model"))}
    if "model" in changes and not changes["model"] and roles:
        name, options = next(iter(roles.values())), " ".join(f"--{role}-model none" for role in roles)
        warnings.append(
            say(
                f"{name} is still chosen, and takes the model's place. To use none: rumbo setup {options}",
                f"{name} sigue elegido y hace de modelo. Para no usar ninguno: rumbo setup {options}",
            )
        )
    for name, value in changes.items():
        variable = f"RUMBO_{name.upper()}"
        if os.environ.get(variable) not in (None, "", value):
            warnings.append(
                say(
                    f"{variable} is set, and overrides what was saved.",
                    f"{variable} está definida y prevalece sobre lo guardado.",
                )
            )
        if value and name in MODEL_SETTINGS:
            try:
                usable_model(value)
            except RumboError as error:
                warnings.append(error.message)
            if lacks_price(value, settings):
                how = how_to_price(parse_model(value))
                warnings.append(
                    say(
                        f"{value} has no known price, so it is refused to members and under a dollar limit. {how.en}",
                        f"{value} no tiene precio conocido: no se usa para miembros ni con límite en dólares. {how.es}",
                    )
                )
    return list(dict.fromkeys(warnings))


@operation(
    "doctor",
    Effect.READS,
    "Test the settings and the model. Tries a schema and a tool on each model chosen, in three tiny calls.",
    "Prueba los ajustes y el modelo. Ensaya un esquema y una herramienta en cada modelo, con tres llamadas mínimas.",
    post_only=True,
)
def doctor(workspace: Workspace) -> Diagnosis:
    named = filter(None, (getattr(workspace.settings, name) for name in MODEL_SETTINGS))
    models = [name for name in dict.fromkeys(named) if not means_none(name)]
    tests: list[tuple[str, Callable[[Workspace], str]]] = [
        ("home", _test_home),
        ("database", _test_database),
        *(("model", partial(_test_model, name=name)) for name in models or [None]),
        ("embeddings", _test_embeddings),
        ("search", _test_search),
    ]
    checks = []
    for name, test in tests:
        try:
            checks.append(Check(name, True, test(workspace)))
        except RumboError as error:
            checks.append(Check(name, False, without_secrets(str(error.text))))
    return Diagnosis(all(check.ok for check in checks), checks)


def _test_home(workspace: Workspace) -> str:
    home = workspace.settings.folder()
    try:
        TemporaryFile(dir=home).close()
    except OSError as error:
        raise RumboError(
            "home_unwritable",
            f"Cannot write in {home}: {cause_of(error).en}. Set RUMBO_HOME to another folder.",
            f"No se puede escribir en {home}: {cause_of(error).es}. Indica otra carpeta en RUMBO_HOME.",
        ) from None
    return f"{home} ({workspace.settings.zone.key}) {workspace.settings.country_note or ''}".strip()


def _test_database(workspace: Workspace) -> str:
    from peewee import PeeweeException

    from rumbo.store.database import writing

    try:
        with writing(workspace.db):
            on_server = workspace.settings.database_url
            verdict = "ok" if on_server else workspace.db.execute_sql("PRAGMA quick_check(1)").fetchone()[0]
    except PeeweeException as error:
        verdict = str(error)
    if verdict != "ok":
        raise RumboError(
            "database_unavailable",
            f"The database cannot be used: {verdict}",
            f"No se puede usar la base de datos: {verdict}",
        )
    return "PostgreSQL" if workspace.settings.database_url else "SQLite"


def _test_model(workspace: Workspace, name: str | None) -> str:
    if name is None:
        return say(
            "None: reports quote their sources. Choose one with rumbo setup.",
            "Ninguno: los informes citan sus fuentes literalmente. Elige uno con rumbo setup.",
        )
    from rumbo.models.health_check import try_model

    model = str(usable_model(name))
    workspace.on_progress(Progress("doctor", model, Message("testing", "probando")))
    return try_model(workspace.settings, workspace.db, model)


def _test_embeddings(workspace: Workspace) -> str:
    name = workspace.settings.embeddings
    if not name:
        return say("None: search is by words only.", "Ninguno: se busca solo por palabras.")
    from rumbo.sources.embeddings import require_extra

    require_extra()
    from rumbo.sources.embeddings.loader import load_encoder

    workspace.on_progress(Progress("doctor", name, Message("testing", "probando")))
    size = load_encoder(name, workspace.settings, workspace.on_progress).encode_query("hello").size
    return say(f"{name} gives vectors of {size} numbers.", f"{name} da vectores de {size} números.")


def _test_search(workspace: Workspace) -> str:
    from rumbo.sources.web import Web, WebOptions

    with Web(workspace.settings, WebOptions()) as web:
        names = ", ".join(web.providers)
    state = say(f"{names} (configured; no query was sent)", f"{names} (configurado; no se envió ninguna consulta)")
    if "wikipedia" in web.providers and not workspace.settings.contact:
        state += say(
            ". Wikipedia allows more searches after rumbo setup --contact EMAIL.",
            ". Wikipedia admite más búsquedas tras rumbo setup --contact CORREO.",
        )
    return state
