"""A turn as a kind of run: starting one in a conversation, cancelling it, and erasing a conversation's."""

from dataclasses import replace
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Self

from rumbo.assistant.tool_log import ToolLog, drop_draft
from rumbo.assistant.transcripts import Transcript, find_conversation
from rumbo.assistant.turn import Turn, TurnRequest
from rumbo.assistant.turn_summary import describe_turn
from rumbo.errors import RumboError
from rumbo.gc_tuning import tune_for_long_running
from rumbo.messages import speaking
from rumbo.models.choice import choose_models
from rumbo.models.ledger import CallRow
from rumbo.models.limits import Limits
from rumbo.operations.core.options import Paths
from rumbo.operations.core.signature import several, typed_text
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.runs.lifecycle import cancel_run
from rumbo.operations.runs.results import RunKind, runs_of
from rumbo.project.names import checked
from rumbo.runs.locks import RunBusy
from rumbo.runs.record import Json, RunRecord
from rumbo.runs.repository import RunRow
from rumbo.store.database import writing
from rumbo.tools.approval import named_in, working_folder

if TYPE_CHECKING:
    from rumbo.runs.advance import Workflow

LONGEST_REQUEST = 20_000


class TurnKind(RunKind):
    def workflow(self, workspace: Workspace, record: RunRecord) -> "Workflow":
        from rumbo.assistant.workflow import turn_workflow

        return turn_workflow(workspace)

    def describe(self, workspace: Workspace, record: RunRecord) -> Turn:
        return describe_turn(workspace, record)

    def cancelled(self, workspace: Workspace, record: RunRecord) -> None:
        abandon(workspace, record)

    def edited_plan(self, edit: Any, record: RunRecord) -> Json:
        raise RumboError(
            "not_editable",
            f'The assistant\'s changes cannot be edited. Say what to change: rumbo runs revise {record.id} "…"',
            f'Los cambios del asistente no se editan. Di qué cambiar: rumbo runs revise {record.id} "…"',
        )

    def revision_request(self, workspace: Workspace, record: RunRecord, feedback: str | None) -> Json:
        go_on = f'rumbo ask --conversation {record.request["conversation"]} "…"'
        raise RumboError(
            "not_awaiting_approval",
            f"Turn {record.id} is not waiting for an answer. Go on with: {go_on}",
            f"El turno {record.id} no espera respuesta. Continúa con: {go_on}",
        )


KIND = TurnKind()


class Session:
    _in_chat = False
    _context = ""

    def __init__(
        self, workspace: Workspace, conversation: str | None, yes: bool, docs: Paths, model: str | None, limits: Json
    ) -> None:
        settings = workspace.settings
        if not (models := choose_models(settings, model)):
            raise _no_model()
        self.models = models
        self._workspace, self._yes, self._model = workspace, yes, model
        self._limits = replace(Limits.from_settings(settings), **limits)
        self._docs: tuple[str, ...] = ()
        if several(docs):
            from rumbo.sources.index.walk import resolve_roots

            self._docs = resolve_roots(several(docs))
        self.conversation: str = (
            find_conversation(workspace.db, workspace.actor, conversation).id if conversation else token_hex(4)
        )
        self._transcript = Transcript(workspace.db, self.conversation)
        self._hooks = self._transcript.hooks(workspace)

    def ask(self, request: str, *, stream: bool = True) -> Turn:
        """One turn. An earlier one that still waits, or has stopped, is cancelled by it."""
        with speaking(self._workspace.settings.lang):
            typed_text(request, LONGEST_REQUEST, "The request", "la petición")
            request, latest = checked(request), self.latest()
            if latest and latest.status == "running":
                raise _busy(latest)
            if latest and latest.status not in ("done", "cancelled"):
                cancel_run(self._workspace, latest.run)
            terms = self._terms(request, latest, stream)
            record = runs_of(self._workspace).start(
                kind="ask",
                subject=request,
                request=terms,
                models=self.models,
                limits=self._limits,
                unattended=False,
            )
            self._transcript.join(record)  # A queue may not have begun it yet.
            return describe_turn(self._workspace, record)

    def latest(self) -> Turn | None:
        """The conversation's last turn, as it stands."""
        for run in self._transcript.runs(latest=1):
            return describe_turn(self._workspace, runs_of(self._workspace).find(run))
        return None

    def _terms(self, request: str, latest: Turn | None, stream: bool) -> TurnRequest:
        workspace = self._workspace
        earlier = runs_of(workspace).find(latest.run).request["docs"] if latest else []
        named = named_in(request) if workspace.role == "owner" else []
        docs = tuple(dict.fromkeys([*earlier, *self._docs, *named]))
        here = () if workspace.hand_over else tuple(working_folder())  # A server's own folder is nobody's choice.
        context, self._context = self._context, ""
        return TurnRequest(self.conversation, self._yes, docs, here, self._model, self._in_chat, context, stream)


class Chat(Session):
    """Many turns between one SessionStart and one SessionEnd. `warnings` are what those hooks had to say."""

    _in_chat = True
    warnings: tuple[str, ...] = ()

    def __enter__(self) -> Self:
        tune_for_long_running()
        verdict = self._hooks.fire("SessionStart", source="resume" if self._transcript.length() else "startup")
        if verdict.stop:
            raise RumboError("stopped_by_hook", verdict.stop, verdict.stop)
        self._context, self.warnings = verdict.context, verdict.messages
        return self

    def __exit__(self, *_: object) -> None:
        self.warnings = self._hooks.fire("SessionEnd", reason="prompt_input_exit").messages


def _no_model() -> RumboError:
    return RumboError(
        "no_model",
        "The assistant needs a model, and none is set. Run “rumbo setup”, or set RUMBO_MODEL to provider:name, "
        "with that provider's key (ollama:NAME needs none). Tasks, calendars and research work without one.",
        "El asistente necesita un modelo y no hay ninguno. Ejecuta «rumbo setup» o define RUMBO_MODEL como "
        "proveedor:nombre, con la clave de ese proveedor (ollama:NOMBRE no la necesita). "
        "Las tareas, los calendarios y la investigación funcionan sin modelo.",
    )


def _busy(turn: Turn) -> RumboError:
    return RumboError(
        "conversation_busy",
        f"The assistant is still working on your last request. Wait for it, or use: rumbo runs cancel {turn.run}",
        f"El asistente sigue con tu petición anterior. Espera o usa: rumbo runs cancel {turn.run}",
    )


def abandon(workspace: Workspace, record: RunRecord) -> None:
    from rumbo.runs.advance import thread_of
    from rumbo.runs.checkpoints import open_checkpoints

    drop_draft(workspace, ToolLog(workspace.db, record.id).turn_record())
    with open_checkpoints(workspace.settings, workspace.db) as saver:
        saver.delete_thread(thread_of(record))


def erase(workspace: Workspace, transcript: Transcript) -> None:
    """What its model calls cost stays in the ledger, without their words."""
    records = [runs_of(workspace).find(run) for run in transcript.runs()]
    for record in records:
        if record.status == "running":
            raise RunBusy(record.id)
        if record.status != "done":
            abandon(workspace, record)
    with writing(workspace.db):
        transcript.remove()
        for record in records:
            wordless = CallRow.update(request="[]", reply=None, signed=None, error=None, fingerprint=None)
            wordless.where(CallRow.run == record.id).execute(workspace.db)
            RunRow.delete().where(RunRow.id == record.id).execute(workspace.db)
