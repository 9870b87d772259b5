"""`rumbo worker` writes a line for each thing that happens, as a log does."""

import signal
from datetime import datetime

from rumbo.cli.call import Call
from rumbo.progress import Progress


def conduct(call: Call) -> None:
    def log(progress: Progress) -> None:
        now = datetime.now(call.workspace.settings.zone)
        call.screen.note(f"{now:%Y-%m-%d %H:%M:%S}  {progress.label}: {progress.stage}")

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A container's first process has no default for it.
    call.operation.function(call.workspace.varied(on_progress=log))
