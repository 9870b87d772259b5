"""Serving MCP to the program that started this one."""

import logging
from secrets import token_hex
from threading import Thread
from typing import TYPE_CHECKING, Annotated, Any

from rumbo.gc_tuning import tune_for_long_running
from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.options import Paths
from rumbo.operations.core.signature import several
from rumbo.operations.core.workspace import Workspace
from rumbo.progress import ignore

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server


@operation(
    "mcp",
    Effect.WRITES,
    "Serve the operations to an MCP client, over standard input and output.",
    "Sirve las operaciones a un cliente MCP, por la entrada y la salida estándar.",
    served=False,
)
def serve_mcp(
    workspace: Workspace,
    *,
    docs: Annotated[
        Paths,
        About(
            "A folder that the client may read without asking (repeatable; default: this one)",
            "Carpeta que el cliente puede leer sin preguntar (repetible; si no, la actual)",
            metavar="PATH",
        ),
    ] = (),
) -> None:
    import anyio

    from rumbo.mcp.server import INSTRUCTIONS, build_server
    from rumbo.sources.index.walk import resolve_roots
    from rumbo.tools.approval import configured_folders, working_folder
    from rumbo.tools.hooks import Hooks

    folders = [*resolve_roots(several(docs)), *configured_folders(workspace)] or working_folder()
    session = f"mcp-{token_hex(5)}"
    hooks = Hooks(workspace, session)
    quiet = workspace.varied(on_progress=ignore).with_settings(documents="")
    served = quiet.varied(
        hand_over=lambda run: Thread(target=_resume_in_background, args=(quiet, run), daemon=True).start()
    )
    readable = ", ".join(folders)
    started = hooks.fire("SessionStart", source="startup")
    instructions = [INSTRUCTIONS, readable and f"The user's documents are in: {readable}", started.context]
    server = build_server(
        lambda request: served, session=session, folders=folders, instructions="\n".join(filter(None, instructions))
    )
    tune_for_long_running()
    try:
        anyio.run(_serve, server)
    finally:
        for message in (*started.messages, *hooks.fire("SessionEnd", reason="other").messages):
            logging.getLogger(__name__).warning("%s", message)


async def _serve(server: "Server[Any]") -> None:
    from mcp.server.stdio import stdio_server

    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def _resume_in_background(workspace: Workspace, run: str) -> None:
    """Resuming takes the run off the queue, so that it shows as interrupted if the client ends this process."""
    from rumbo.operations.runs.lifecycle import resume_run

    try:
        with workspace.db.connection_context():
            resume_run(workspace, run)
    except Exception as error:  # The run itself records what went wrong.
        logging.getLogger(__name__).warning("%s: %s", run, error)
