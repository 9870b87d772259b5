"""The `research` command, and its kind of run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import msgspec

from rumbo.errors import RumboError
from rumbo.messages import Language
from rumbo.models.limits import Limits
from rumbo.operations.core import options as shared
from rumbo.operations.core.declaration import About, Effect, ToolPolicy, asks_for_web, operation
from rumbo.operations.core.options import (
    Approve,
    LimitOptions,
    Model,
    Out,
    Paths,
)
from rumbo.operations.core.overwriting import reserve
from rumbo.operations.core.signature import require_one_of, several, typed_text
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.documents import document_names
from rumbo.operations.runs.results import LeftOut, Run, RunKind, deliver, runs_of, summary_of
from rumbo.runs import errors
from rumbo.runs.record import Json, RunRecord
from rumbo.settings import Settings
from rumbo.workflows.research.edition import editions_of, small_model_in, unreadable_in
from rumbo.workflows.research.plan import Plan
from rumbo.workflows.research.request import DEPTHS, DepthName, ResearchRequest
from rumbo.workflows.shared.exports import note_export

if TYPE_CHECKING:
    from rumbo.runs.advance import Workflow

LONGEST_TOPIC = 4000


def _leaves_machine(arguments: Mapping[str, Any]) -> bool:
    """Research with no documents named searches the web."""
    return not arguments.get("docs") or asks_for_web(arguments)


@operation(
    "research",
    Effect.WRITES,
    "Plan a report on a topic, wait for your approval, then write it with every sentence traced to its source. "
    "With no model, write a brief of quotations.",
    "Planifica un informe sobre un tema, espera tu aprobación y lo escribe con cada frase ligada a su fuente. "
    "Sin modelo, escribe un dosier de citas.",
    role="member",
    tool=ToolPolicy(
        "planning a report on",
        "planificando un informe sobre",
        small="topic docs",
        starts_run=True,
        leaves_machine=_leaves_machine,
    ),
)
def research(
    workspace: Workspace,
    topic: Annotated[str, About("A question or a theme", "Una pregunta o un tema")],
    *,
    docs: Annotated[
        Paths,
        About("A folder or file to use (repeatable)", "Carpeta o archivo que usar (repetible)", metavar="PATH"),
    ] = (),
    web: Annotated[
        bool,
        About(
            "Search the web too; without --docs it is searched anyway",
            "Busca también en la web; sin --docs siempre se busca",
        ),
    ] = False,
    search: Annotated[
        str | None,
        About(
            "Web search providers, in order: a,b, or mcp:SERVER",
            "Buscadores web, por orden: a,b, o mcp:SERVIDOR",
            metavar="NAME",
        ),
    ] = None,
    urls: Annotated[
        Paths, About("A page to read (repeatable)", "Una página que leer (repetible)", "--url", "URL")
    ] = (),
    allow: Annotated[
        Paths,
        About(
            "Use only this domain (repeatable)",
            "Usa solo este dominio (repetible)",
            "--allow-domain",
            "DOMAIN",
        ),
    ] = (),
    block: Annotated[
        Paths,
        About(
            "Never use this domain (repeatable)",
            "Nunca uses este dominio (repetible)",
            "--block-domain",
            "DOMAIN",
        ),
    ] = (),
    since: Annotated[
        date | str | None,
        About("Only web sources from this date on", "Solo fuentes web desde esta fecha", metavar="WHEN"),
    ] = None,
    model: Model = None,
    lang: Annotated[
        Language | None,
        About("The report's language (default: the topic's)", "Idioma del informe (si no, el del tema)"),
    ] = None,
    outline: Annotated[
        str | Path | list[str] | None,
        About(
            "A file with one section title a line",
            "Archivo con un título de sección por línea",
            metavar="FILE",
        ),
    ] = None,
    depth: Annotated[
        DepthName, About("Breadth and rounds (default: standard)", "Amplitud y rondas (si no, standard)")
    ] = "standard",
    approve: Approve = False,
    out: Out = (),
    **ceilings: Unpack[LimitOptions],
) -> Run:
    from rumbo.language.words import detect_language
    from rumbo.models.choice import choose_models
    from rumbo.workflows.shared import plan_files

    settings = workspace.settings
    topic = typed_text(topic, LONGEST_TOPIC, "The topic", "el tema")
    require_one_of("depth", depth, list(DEPTHS))
    require_one_of("lang", lang or "en", ["en", "es"])
    if isinstance(outline, str | Path):
        titles = plan_files.read_outline(outline)
    else:
        titles = () if outline is None else plan_files.outline_from(outline)
    language = lang or detect_language(topic) or detect_language(" ".join(titles))
    request = ResearchRequest(
        topic=topic,
        language=language or settings.lang,
        depth=depth,
        outline=titles,
        docs=_folders(docs),
        web=web or bool(search) or not several(docs),
        urls=tuple(several(urls)),
        search=search,
        allow=tuple(several(allow)),
        block=tuple(several(block)),
        since=_past_day(since, settings),
        out=shared.destinations(out),
    )
    _require_usable_web(request, settings)
    refuse_overwriting_documents(workspace, request.docs, request.out)
    models, limits = choose_models(settings, model), shared.limits_given(**ceilings)
    if request.docs and not language:
        request = replace(request, language=_language_of_its_words(workspace, request) or settings.lang)
    record = runs_of(workspace).start(
        kind="research",
        subject=topic,
        request=request,
        models=models,
        limits=replace(Limits.from_settings(settings), **limits),
        unattended=approve,
        out=reserve(workspace, request.out, approve),
    )
    return deliver(workspace, record)


def _folders(docs: Paths) -> tuple[str, ...]:
    from rumbo.sources.index.walk import resolve_roots

    return resolve_roots(several(docs)) if several(docs) else ()


def refuse_overwriting_documents(workspace: Workspace, docs: Sequence[str], out: Sequence[str]) -> None:
    from rumbo.workflows.shared.exports import exported_files

    for path in map(Path, {*out} - exported_files(workspace.db)):
        if path.exists() and any(path.is_relative_to(root) for root in docs):
            raise RumboError(
                "out_is_a_source",
                f"{path} is one of the documents to read, and would be overwritten. Give --out another name.",
                f"{path} es uno de los documentos que hay que leer y se sobrescribiría. Indica otro nombre en --out.",
            )


def _language_of_its_words(workspace: Workspace, request: ResearchRequest) -> Language | None:
    """A few bare words («presupuesto anual») are in the language of the passages that have them."""
    from rumbo.sources.library import Library

    library = Library.open(workspace.settings, request.docs, workspace.on_progress, by_meaning=False)
    is_wording = any(map(library.rarity, request.topic.split()))
    languages = {hit.passage.language for hit in library.search(request.topic, 3)}
    return languages.pop() if is_wording and len(languages) == 1 else None


def _require_usable_web(request: ResearchRequest, settings: Settings) -> None:
    if request.web or request.urls:
        from rumbo.workflows.research.web_access import require_usable

        require_usable(settings, request)


def _past_day(since: date | str | None, settings: Settings) -> date | None:
    """A phrase that could be past or future ("March", «el lunes») means the past one here."""
    if not isinstance(since, str):
        return since.date() if isinstance(since, datetime) else since
    from rumbo.language.dates import read_when

    now = datetime.now(settings.zone)
    reading = read_when(since, now=now, language=settings.lang, country=settings.own_country, past=True)
    if reading.start <= now:
        return reading.start.date()
    raise RumboError(
        "since_in_future",
        f"--since “{since}” reads as {reading.start.date()}, which is still to come. Give a past date.",
        f"--since «{since}» se lee como {reading.start.date()}, que aún no ha llegado. Indica una fecha pasada.",
    )


@dataclass(frozen=True, kw_only=True)
class ResearchRun(Run):
    plan: Plan | None
    web: bool
    small_model: bool


class ResearchKind(RunKind):
    def workflow(self, workspace: Workspace, record: RunRecord) -> "Workflow":
        from rumbo.runs.advance import planned
        from rumbo.workflows.research.job import research_workflow

        return planned(research_workflow)

    def describe(self, workspace: Workspace, record: RunRecord) -> ResearchRun:
        editions = editions_of(workspace.db, record.id)
        versions = [each.report.version for each in editions]
        is_last_revision = record.status == "done" and editions[-1].lap == record.lap
        if editions and record.status == "done":
            unreadable = [LeftOut(each.source, each.reason) for each in editions[-1].report.unreadable]
        else:
            found = unreadable_in(workspace.db, record.id).get("latest") or ()
            unreadable = [LeftOut(each.source, str(each.reason)) for each in found]
        return ResearchRun(
            **summary_of(workspace, record),
            plan=editions[-1].plan if record.status == "done" else msgspec.convert(record.plan, Plan | None),
            report=editions[-1].report if editions else None,
            documents=document_names(workspace, record),
            unreadable=tuple(unreadable),
            versions=tuple(dict.fromkeys(versions)),
            unchanged=is_last_revision and versions[-1] in versions[:-1],
            web=record.request["web"],
            small_model=bool(small_model_in(workspace.db, record.id).get("latest")),
        )

    def edited_plan(self, edit: Any, record: RunRecord) -> Json:
        from rumbo.workflows.research.plan_files import edited_plan

        edited = edited_plan(edit, msgspec.convert(record.plan, Plan), record.subject)
        return msgspec.json.decode(msgspec.json.encode(edited), type=Json)

    def revision_request(self, workspace: Workspace, record: RunRecord, feedback: str | None) -> Json:
        if not editions_of(workspace.db, record.id):
            raise errors.no_report(record)
        return {"feedback": feedback} if feedback else {"refresh": True}

    def save(self, workspace: Workspace, record: RunRecord, path: str, version: int | None) -> int:
        from rumbo.report.export import write_report

        editions = editions_of(workspace.db, record.id)
        reports = [each.report for each in editions if version in (None, each.report.version)]
        if not reports:
            raise errors.no_report(record, version)
        report = reports[0] if version else reports[-1]
        write_report(report, Path(path))
        note_export(workspace.db, record.id, path)
        return report.version


KIND = ResearchKind()
