"""Starting a batch, and retrying its failed items."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path, PurePath
from typing import Annotated, Any

from rumbo.errors import RumboError
from rumbo.messages import Language
from rumbo.models.limits import Limits
from rumbo.operations.batch_runs import KIND, finished_table, needs_model, require_usable_routes
from rumbo.operations.core.arguments import require_one_of, several, typed_text
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.overwriting import Overwrite, reserve
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.parameters import (
    Approve,
    MaxCalls,
    MaxSeconds,
    MaxTokens,
    MaxUsd,
    Model,
    Paths,
    RunName,
    limits_given,
)
from rumbo.operations.runs.research import spare_the_documents
from rumbo.operations.runs.results import Run, deliver, runs_of
from rumbo.runs.record import Terms
from rumbo.settings import Settings
from rumbo.workflows.batch.plan import LONGEST_INSTRUCTION, MOST_VOTES, By, Request
from rumbo.workflows.batch.table import Row

Out = Annotated[
    Paths,
    About(
        "Save the table: .csv .xlsx .html .json (repeatable)",
        "Guarda la tabla: .csv .xlsx .html .json (repetible)",
        metavar="FILE",
    ),
]


@operation(
    "batch",
    Effect.WRITES,
    "Apply one instruction to many documents or table rows: propose the columns, try three, wait for approval, "
    "then fill in a table where each extracted value has its quote.",
    "Aplica una instrucción a muchos documentos o filas: propone las columnas, prueba con tres, espera la aprobación "
    "y rellena una tabla en la que cada dato extraído lleva su cita.",
)
def batch(
    workspace: Workspace,
    instruction: Annotated[str, About("What to do with each item", "Qué hacer con cada elemento")],
    *,
    docs: Annotated[
        Paths, About("A folder, a file or a table (repeatable)", "Carpeta, archivo o tabla (repetible)", metavar="PATH")
    ],
    columns: Annotated[
        Sequence[str],
        About("A column that you want (repeatable)", "Una columna que quieres (repetible)", "--column", "NAME"),
    ] = (),
    by: Annotated[
        By | None,
        About(
            "What an item is (default: a row if every file is a table)",
            "Qué es un elemento (si no, una fila cuando todos los archivos son tablas)",
        ),
    ] = None,
    votes: Annotated[
        int, About("Answer each item N times and take the majority", "Responde N veces y se queda con la mayoría")
    ] = 1,
    routes: Annotated[
        str | Path | list[dict[str, Any]] | None,
        About(
            "Kinds of item, each with its instruction and model: .toml or .json",
            "Tipos de elemento, cada uno con su instrucción y su modelo: .toml o .json",
            metavar="FILE",
        ),
    ] = None,
    fresh: Annotated[bool, About("Reuse nothing from earlier runs", "No reutiliza nada de otras ejecuciones")] = False,
    model: Model = None,
    lang: Annotated[
        Language | None,
        About("The table's language (default: the instruction's)", "Idioma de la tabla (si no, el de la instrucción)"),
    ] = None,
    max_calls: MaxCalls = None,
    max_tokens: MaxTokens = None,
    max_usd: MaxUsd = None,
    max_seconds: MaxSeconds = None,
    approve: Approve = False,
    out: Out = (),
) -> Run:
    from rumbo.language.words import detect_language
    from rumbo.models.choice import choose_models
    from rumbo.sources.index.walk import resolve_roots
    from rumbo.workflows.batch.plan_files import require_names, routes_from

    settings = workspace.settings
    instruction = typed_text(instruction, LONGEST_INSTRUCTION, "The instruction", "la instrucción")
    require_one_of("by", by or "row", ["document", "row"])
    require_one_of("lang", lang or "en", ["en", "es"])
    require_one_of("votes", str(votes), [str(count) for count in range(1, MOST_VOTES + 1)])
    limits = limits_given(max_calls, max_tokens, max_usd, max_seconds)
    request = Request(
        instruction=instruction,
        language=lang or detect_language(instruction) or settings.lang,
        docs=resolve_roots(several(docs) or [""]),
        by=by,
        columns=tuple(" ".join(name.split()) for name in several(columns)),
        routes=routes_from(routes) if routes else (),
        votes=votes,
        fresh=fresh,
        out=KIND.destinations(out),
        open_limits=tuple(name for name in _at_their_defaults(settings) if name not in limits),
    )
    require_names(request.columns)
    require_usable_routes(workspace, request.routes)
    spare_the_documents(workspace, request.docs, request.out)
    models = choose_models(settings, model)
    if models is None and (not request.columns or request.routes or votes > 1):
        raise needs_model()
    record = runs_of(workspace).start(
        kind="batch",
        subject=instruction,
        request=request,
        models=models,
        limits=replace(Limits.from_settings(settings), **limits),
        unattended=approve,
        out=reserve(workspace, request.out, approve),
    )
    return deliver(workspace, record)


@operation(
    "retry",
    Effect.WRITES,
    "Redo the failed items of a finished batch, and nothing else.",
    "Repite los elementos fallidos de un lote terminado, y nada más.",
    person_only=True,
)
def retry(
    workspace: Workspace,
    run: RunName,
    *,
    items: Annotated[
        Sequence[str],
        About("Only this item, by name or id (repeatable)", "Solo este, por nombre o id (repetible)", "--item", "ITEM"),
    ] = (),
    max_calls: MaxCalls = None,
    max_tokens: MaxTokens = None,
    max_usd: MaxUsd = None,
    max_seconds: MaxSeconds = None,
    out: Out = (),
    yes: Overwrite = False,
) -> Run:
    runs = runs_of(workspace)
    record = runs.find(run)
    table = finished_table(workspace, record)
    if not table.failed:
        raise RumboError(
            "nothing_to_retry",
            f"No item of run {record.id} has failed. To pick up changed files: rumbo runs refresh {record.id}",
            f"No ha fallado ningún elemento de la ejecución {record.id}. "
            f"Para releer los archivos que cambiaron: rumbo runs refresh {record.id}",
        )
    named = [id for name in several(items) for id in _named(name, table.failed)]
    errand = {"version": table.version, "retry": named}
    limits = limits_given(max_calls, max_tokens, max_usd, max_seconds)
    terms = Terms(limits, reserve(workspace, KIND.destinations(out), yes))
    return deliver(workspace, runs.start_revision(record.id, errand, terms))


def _at_their_defaults(settings: Settings) -> list[str]:
    """The limits that the settings leave as Rumbo has them."""
    defaults = asdict(Limits.from_settings(Settings(home=settings.home)))
    usual = (name for name, amount in asdict(Limits.from_settings(settings)).items() if amount == defaults[name])
    return [name for name in usual if f"max_{name}" not in settings.chosen]


def _named(name: str, failed: Sequence[Row]) -> list[str]:
    if ids := [
        row.id for row in failed if name in (row.id, row.item, row.source, row.locator, PurePath(row.source).name)
    ]:
        return ids
    names = "; ".join(row.item for row in failed[:10]) + ("…" if len(failed) > 10 else "")
    raise RumboError(
        "unknown_item",
        f"No failed item is called “{name}”. These failed: {names}",
        f"Ningún elemento fallido se llama «{name}». Fallaron estos: {names}",
    )
