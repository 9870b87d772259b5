"""A process that only works on queued runs."""

from threading import Event

from rumbo.messages import Message, say
from rumbo.operations.core.declaration import Effect, operation
from rumbo.operations.core.workspace import Workspace
from rumbo.progress import Progress, ignore


@operation(
    "worker",
    Effect.WRITES,
    "Work on the runs that servers put in the queue, until it is stopped. Stopping it loses nothing.",
    "Atiende las ejecuciones que los servidores ponen en la cola, hasta que lo pares. Al pararlo no se pierde nada.",
    person_only=True,
)
def work(workspace: Workspace) -> None:
    from rumbo.operations.runs.queue import running_queue
    from rumbo.runs.errors import STATUS_NAMES
    from rumbo.runs.record import RunRecord

    def tell(record: RunRecord) -> None:
        workspace.on_progress(Progress(record.id, record.id, STATUS_NAMES[record.status], finished=True))

    with running_queue(workspace.varied(on_progress=ignore), tell):
        ready = Message("waiting for runs (Ctrl-C stops it)", "esperando ejecuciones (Ctrl-C lo detiene)")
        workspace.on_progress(Progress("worker", say("Worker", "Proceso de trabajo"), ready, finished=True))
        forever = Event()
        while not forever.wait(1):  # Windows delivers Ctrl-C only between waits.
            pass
