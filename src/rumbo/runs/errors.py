"""Why something cannot be done to a run in its present state."""

from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.runs.record import RunRecord, Status, StopReason

STATUS_NAMES: dict[Status, Message] = {
    "awaiting_approval": Message("awaiting approval", "pendiente de aprobación"),
    "running": Message("running", "en marcha"),
    "done": Message("done", "terminada"),
    "stopped": Message("stopped", "detenida"),
    "failed": Message("failed", "fallida"),
    "cancelled": Message("cancelled", "cancelada"),
}


def not_awaiting_approval(run: RunRecord) -> RumboError:
    status = STATUS_NAMES[run.status]
    return RumboError(
        "not_awaiting_approval",
        f"Run {run.id} has no plan awaiting approval (status: {status.en}). See: rumbo runs show {run.id}",
        f"La ejecución {run.id} no tiene ningún plan por aprobar (estado: {status.es}). "
        f"Consulta: rumbo runs show {run.id}",
    )


def plan_changed(run: RunRecord, seen: int) -> RumboError:
    return RumboError(
        "plan_changed",
        f"The plan is at version {run.version}, not {seen}. Read it first: rumbo runs show {run.id}",
        f"El plan va por la versión {run.version}, no la {seen}. Léelo antes: rumbo runs show {run.id}",
    )


def cancelled(run: RunRecord) -> RumboError:
    return RumboError(
        "run_cancelled",
        f"Run {run.id} was cancelled and cannot be resumed. Start a new one.",
        f"La ejecución {run.id} se canceló y no se puede reanudar. Empieza otra.",
    )


def already_done(run: RunRecord) -> RumboError:
    return RumboError(
        "run_done",
        f"Run {run.id} has finished; there is nothing to cancel.",
        f"La ejecución {run.id} ya ha terminado; no hay nada que cancelar.",
    )


def no_report(run: RunRecord, version: int | None = None) -> RumboError:
    status = STATUS_NAMES[run.status]
    en, es = (
        (f"version {version} of its report", f"versión {version} del informe") if version else ("report", "informe")
    )
    return RumboError(
        "no_report",
        f"Run {run.id} has no {en} (status: {status.en}). See: rumbo runs show {run.id}",
        f"La ejecución {run.id} no tiene {es} (estado: {status.es}). Consulta: rumbo runs show {run.id}",
    )


def being_revised(run: RunRecord) -> RumboError:
    return RumboError(
        "run_busy",
        f"Run {run.id} has a revision under way. Let it finish, or cancel it, and try again.",
        f"La ejecución {run.id} tiene una revisión en marcha. Deja que termine, o cancélala, y vuelve a intentarlo.",
    )


def documents_fixed(run: RunRecord) -> RumboError:
    status = STATUS_NAMES[run.status]
    return RumboError(
        "documents_fixed",
        f"Run {run.id} cannot take other documents (status: {status.en}). "
        "A report or a table can, once it is finished, has failed or awaits approval.",
        f"La ejecución {run.id} no admite otros documentos (estado: {status.es}). "
        "Los admiten un informe o una tabla que hayan terminado, hayan fallado o esperen aprobación.",
    )


def keeps_being_lost(run: RunRecord) -> StopReason:
    return StopReason(
        "worker_lost",
        Message(
            f"Work on this run was cut short {run.attempts} times. Check the workers' memory and their connection "
            f"to the database, then: rumbo runs resume {run.id}",
            f"El trabajo en esta ejecución se ha cortado {run.attempts} veces. Revisa la memoria de los procesos y "
            f"su conexión con la base de datos, y luego: rumbo runs resume {run.id}",
        ),
    )


def no_worker(run: RunRecord, machine: str | None) -> StopReason:
    en, es = (f" on {machine}, which has its files", f" en {machine}, que tiene sus archivos") if machine else ("", "")
    return StopReason(
        "no_worker",
        Message(
            f"No server or worker is running{en}. The run goes on when one starts, or with: rumbo runs resume {run.id}",
            f"No hay ningún servidor ni «rumbo worker» en marcha{es}. La ejecución seguirá cuando arranque uno, "
            f"o con: rumbo runs resume {run.id}",
        ),
    )
